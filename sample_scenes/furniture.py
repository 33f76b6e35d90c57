"""Seats and tables. Each stands on z = 0 and faces -Y."""

from itertools import product

import numpy as np
from materials import BRASS, DEEP_TEAL, LEATHER, MUSTARD, OAK, TEAL, TERRACOTTA, WALNUT, Material, Part
from shapes import board, box, cushion, lathe, leg, loft, tube

SIDES = (-1, 1)
DINING_TABLE_HEIGHT = 0.75
COFFEE_TABLE_HEIGHT = 0.36


def sofa() -> list[Part]:
    """Three seats 0.43 high and 0.52 deep, with 1.8 between the armrests."""
    seat = cushion((0.604, 0.68, 0.17), 0.045, bulge=(0, 0.006, 0.014))
    back = cushion((0.6, 0.21, 0.48), 0.065, bulge=(0, 0.03, 0.006)).turned("x", -12)
    arm = cushion((0.19, 0.88, 0.47), 0.07, bulge=(0.008, 0, 0))
    parts = [
        (WALNUT, board((2.1, 0.8, 0.04), 0.04).moved(z=0.13)),
        (DEEP_TEAL, cushion((1.9, 0.84, 0.13), 0.03).moved(z=0.22)),
        (DEEP_TEAL, cushion((2.0, 0.16, 0.6), 0.06).moved(y=0.37, z=0.46)),
        *_splayed_legs(WALNUT, (0.96, 0.32), 0.14, splay=0.025, radius=0.028),
    ]
    parts += [(DEEP_TEAL, arm.moved(side * 0.995, 0, 0.39)) for side in SIDES]
    for x in (-0.6, 0.0, 0.6):
        parts += [(TEAL, seat.moved(x, -0.11, 0.345)), (TEAL, back.moved(x, 0.19, 0.63))]
    return parts


def armchair() -> list[Part]:
    """A seat 0.43 high, with 0.58 between armrests whose tops are 0.24 above it."""
    back = cushion((0.57, 0.17, 0.54), 0.055, bulge=(0, 0.022, 0.005)).turned("x", -13)
    parts = [
        (WALNUT, board((0.63, 0.63, 0.045), 0.02).moved(y=-0.02, z=0.245)),
        (MUSTARD, cushion((0.58, 0.64, 0.155), 0.045, bulge=(0, 0.006, 0.014)).moved(y=-0.05, z=0.3525)),
        (MUSTARD, back.moved(y=0.225, z=0.66)),
    ]
    parts += [(WALNUT, tube([(-0.3, y, z), (0.3, y, z)], 0.016)) for y, z in ((0.3, 0.56), (0.335, 0.76))]
    for side in SIDES:
        x = side * 0.325
        parts += [
            (WALNUT, board((0.07, 0.68, 0.028), 0.03, chamfer=0.007).moved(x, 0, 0.642)),
            (WALNUT, leg((x, -0.32, 0), (x, -0.26, 0.645), 0.016, 0.025)),
            (WALNUT, leg((x, 0.37, 0), (x, 0.21, 0.645), 0.016, 0.025)),
            (WALNUT, leg((side * 0.295, 0.25, 0.27), (side * 0.295, 0.34, 0.8), 0.018, 0.018)),
        ]
    return parts


def dining_chair() -> list[Part]:
    """A spindle-back chair with a seat 0.45 high."""

    def on_back_rail(x: float) -> float:
        return 0.27 - 1.1 * x**2

    section = [(-0.01, -0.04), (0.006, -0.04), (0.018, 0.034), (0.011, 0.04), (0.002, 0.034)]
    rail = loft([[(x, on_back_rail(x) + y, 0.81 + z) for y, z in section] for x in np.linspace(-0.23, 0.23, 11)])
    parts = [
        (WALNUT, board((0.46, 0.46, 0.032), 0.09, chamfer=0.008).moved(z=0.418)),
        (WALNUT, rail),
        (WALNUT, tube([(-0.18, 0, 0.24), (0.18, 0, 0.24)], 0.009)),
        *_splayed_legs(WALNUT, (0.16, 0.16), 0.425, splay=0.045, radius=0.02),
    ]
    parts += [(WALNUT, tube([(side * 0.18, -0.18, 0.24), (side * 0.18, 0.18, 0.24)], 0.009)) for side in SIDES]
    for x in np.linspace(-0.19, 0.19, 6):
        parts.append((WALNUT, leg((x * 0.85, on_back_rail(x) - 0.06, 0.44), (x, on_back_rail(x), 0.78), 0.01, 0.007)))
    return parts


def bench() -> list[Part]:
    return [
        (LEATHER, cushion((1.28, 0.37, 0.07), 0.025, bulge=(0, 0, 0.004)).moved(z=0.415)),
        (WALNUT, board((1.3, 0.38, 0.035), 0.04).moved(z=0.355)),
        *_splayed_legs(WALNUT, (0.54, 0.125), 0.36, splay=0.04, radius=0.025),
    ]


def pouf() -> list[Part]:
    quarter = np.linspace(0, np.pi / 2, 6)
    lower = [(0.17 + 0.08 * np.sin(angle), 0.12 - 0.12 * np.cos(angle)) for angle in quarter]
    upper = [(0.17 + 0.08 * np.cos(angle), 0.33 + 0.09 * np.sin(angle)) for angle in quarter]
    return [(TERRACOTTA, lathe([*lower, (0.256, 0.22), *upper], segments=80, ribs=16, rib_depth=0.06))]


def dining_table() -> list[Part]:
    underside = DINING_TABLE_HEIGHT - 0.035
    return [
        (WALNUT, board((1.55, 0.86, 0.035), 0.12, chamfer=0.008).moved(z=underside)),
        (WALNUT, box((-0.62, 0.62), (-0.3, 0.3), (underside - 0.05, underside + 0.005))),
        *_splayed_legs(WALNUT, (0.61, 0.29), underside + 0.005, splay=0.06, radius=0.036),
    ]


def chest() -> list[Part]:
    """A chest of drawers 1.3 high: too tall to sit at or on."""
    parts = [
        (OAK, board((1.06, 0.5, 1.27), 0.01)),
        (WALNUT, board((1.1, 0.52, 0.03), 0.015).moved(z=1.27)),
    ]
    for bottom in np.linspace(0.08, 1.02, 5):
        parts.append((WALNUT, box((-0.49, 0.49), (-0.26, -0.24), (bottom, bottom + 0.21))))
        parts.append((BRASS, box((-0.09, 0.09), (-0.28, -0.25), (bottom + 0.12, bottom + 0.135))))
    return parts


def coffee_table() -> list[Part]:
    underside = COFFEE_TABLE_HEIGHT - 0.03
    return [
        (OAK, board((1.05, 0.54, 0.03), 0.24, chamfer=0.008).moved(z=underside)),
        *_splayed_legs(OAK, (0.33, 0.14), underside + 0.005, splay=0.05, radius=0.025),
    ]


def _splayed_legs(
    material: Material, reach: tuple[float, float], height: float, splay: float, radius: float
) -> list[Part]:
    x, y = reach
    return [
        (material, leg((i * (x + splay), j * (y + splay), 0), (i * x, j * y, height), radius * 0.6, radius))
        for i, j in product(SIDES, SIDES)
    ]
