"""Things to pick up, and things that only dress the room. Each stands on z = 0 and faces -Y."""

from itertools import cycle, product

import numpy as np
from materials import (
    BRASS,
    CARDBOARD,
    CERAMIC,
    CHARCOAL,
    LAMPSHADE,
    LEAF,
    LINEN,
    MUSTARD,
    OAK,
    OATMEAL,
    SOIL,
    TAPE,
    TEAL,
    TERRACOTTA,
    WALNUT,
    YOUNG_LEAF,
    Material,
    Part,
)
from shapes import Solid, board, box, lathe, leg, loft, tube

GOLDEN_ANGLE_DEGREES = 137.5


def cardboard_box() -> list[Part]:
    # The tape and label stand proud of the card, and together with it make 0.40 x 0.32 x 0.30.
    return [
        (CARDBOARD, box((-0.1995, 0.1995), (-0.1595, 0.16), (0, 0.2995))),
        (TAPE, box((-0.2, 0.2), (-0.028, 0.028), (0.21, 0.3))),
        (LINEN, box((0.04, 0.16), (-0.16, -0.15), (0.06, 0.14))),
    ]


def mug() -> list[Part]:
    cup = lathe([(0.032, 0), (0.04, 0.01), (0.042, 0.095), (0.037, 0.095), (0.035, 0.012)], segments=20)
    handle = [(0.039 + 0.03 * np.sin(angle), 0, 0.05 + 0.027 * np.cos(angle)) for angle in np.linspace(0, np.pi, 9)]
    return [(CERAMIC, cup), (CERAMIC, tube(handle, 0.006))]


def book() -> list[Part]:
    return [
        (TERRACOTTA, box((-0.08, 0.08), (-0.115, 0.115), (0, 0.003))),
        (TERRACOTTA, box((-0.08, 0.08), (-0.115, 0.115), (0.029, 0.032))),
        (TERRACOTTA, box((-0.082, -0.078), (-0.115, 0.115), (0.001, 0.031))),
        (LINEN, box((-0.079, 0.076), (-0.111, 0.111), (0.002, 0.03))),
    ]


def vase() -> list[Part]:
    return [(CERAMIC, _urn(0.26))]


def lamp() -> list[Part]:
    shade = lathe([(0.17, 1.6), (0.235, 1.29), (0.24, 1.29), (0.175, 1.61)], segments=32)
    return [
        (CHARCOAL, lathe([(0.15, 0), (0.15, 0.02), (0.14, 0.028)], segments=32)),
        (BRASS, leg((0, 0, 0.02), (0, 0, 1.605), 0.012, 0.01)),
        (LAMPSHADE, shade),
    ]


def plant() -> list[Part]:
    pot = lathe([(0.13, 0), (0.17, 0.06), (0.2, 0.22), (0.195, 0.38), (0.18, 0.38), (0.18, 0.32)])
    parts = [(CERAMIC, pot), (SOIL, lathe([(0.184, 0.31), (0.184, 0.345)]))]
    for number, age in enumerate(np.linspace(1, 0, 19)):
        height = 1.4 - 0.78 * age
        reach = 0.07 + 0.12 * age
        heading = number * GOLDEN_ANGLE_DEGREES
        path = [(0.03 + (reach - 0.03) * t**3, 0, 0.33 + (height - 0.33) * t) for t in np.linspace(0, 1, 6)]
        stalk = tube(path, 0.006, segments=5)
        blade = _leaf(0.42 - 0.06 * age).turned("y", -72 + 46 * age).moved(reach, 0, height - 0.005)
        green = YOUNG_LEAF if number % 3 == 0 else LEAF
        parts += [(LEAF, stalk.turned("z", heading)), (green, blade.turned("z", heading))]
    return parts


def shelf() -> list[Part]:
    """An open bookcase over a low cupboard."""
    cupboard = 0.56
    lower = 0.95
    middle = 1.34
    top = 1.73
    parts = [(OAK, board((1.0, 0.32, 0.025), 0.015).moved(z=z - 0.025)) for z in (lower, middle, top)]
    parts.append((OAK, board((1.0, 0.32, cupboard - 0.14), 0.015).moved(z=0.14)))
    parts += [
        (WALNUT, leg((x, y, 0), (x, y, top + 0.04), 0.016, 0.016)) for x, y in product((-0.5, 0.5), (-0.14, 0.14))
    ]
    for x in (-0.238, 0.238):
        parts += [
            (LINEN, box((x - 0.232, x + 0.232), (-0.168, -0.15), (0.165, cupboard - 0.025))),
            (BRASS, tube([(x / 5, -0.19, 0.42), (x / 5, -0.16, 0.42)], 0.012)),
        ]
    return [
        *parts,
        *_book_row(-0.45, cupboard, [TEAL, LINEN, TERRACOTTA, CHARCOAL, OATMEAL, MUSTARD, LINEN, TEAL, WALNUT, LINEN]),
        *_book_row(0.08, lower, [OATMEAL, TERRACOTTA, LINEN, MUSTARD, TEAL, LINEN, CHARCOAL, TERRACOTTA]),
        *_book_row(-0.45, middle, [LINEN, MUSTARD, CHARCOAL, TEAL, OATMEAL, TERRACOTTA]),
        (
            CHARCOAL,
            lathe([(0.05, 0), (0.1, 0.035), (0.125, 0.09), (0.117, 0.09), (0.05, 0.015)]).moved(0.26, 0, cupboard),
        ),
        (TERRACOTTA, _urn(0.24).moved(-0.26, 0, lower)),
        (CERAMIC, _urn(0.27).moved(0.3, 0, middle)),
        (TEAL, _urn(0.17).moved(0.13, -0.03, middle)),
    ]


def _book_row(left: float, z: float, covers: list[Material]) -> list[Part]:
    sizes = cycle([(0.04, 0.26), (0.03, 0.24), (0.052, 0.28), (0.034, 0.22), (0.045, 0.25)])
    parts = []
    for cover, (thickness, height) in zip(covers, sizes, strict=False):
        parts.append((cover, box((left, left + thickness), (0.1 - 0.8 * height, 0.1), (z, z + height))))
        left += thickness + 0.002
    return parts


def _urn(height: float) -> Solid:
    outside = [(0.15, 0), (0.22, 0.1), (0.27, 0.27), (0.26, 0.44), (0.19, 0.61), (0.12, 0.74), (0.1, 0.87), (0.125, 1)]
    mouth = [(0.1, 1), (0.07, 0.8)]
    return lathe([(radius * height, z * height) for radius, z in outside + mouth], segments=20)


def _leaf(length: float) -> Solid:
    """A drooping blade along +X, folded at its midrib."""
    rings = []
    for t in np.linspace(0, 1, 9):
        half_width = 0.004 + 0.22 * length * np.sin(np.pi * t**0.85) ** 0.8
        x = length * t
        z = -0.3 * length * t**2
        edge = z + 0.3 * half_width
        rings.append([(x, -half_width, edge), (x, 0, z - 0.003), (x, half_width, edge), (x, 0, z + 0.003)])
    return loft(rings)
