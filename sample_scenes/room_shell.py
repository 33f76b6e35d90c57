"""The floor, the rug, and the two walls with what hangs on them."""

import random
from itertools import pairwise

import numpy as np
from materials import (
    BRASS,
    CHARCOAL,
    CLAY_PAINT,
    FLOORBOARDS,
    LINEN,
    MUSTARD,
    OAK,
    OATMEAL,
    PLASTER,
    SKY,
    TEAL,
    TERRACOTTA,
    TRIM,
    WALNUT,
    Material,
    Part,
)
from shapes import board, box, frame, lathe, loft, tube

HALF_WIDTH = 3.62
HALF_DEPTH = 2.87
WALL_HEIGHT = 2.6
WALL_THICKNESS = 0.12
FLOOR_THICKNESS = 0.12
RUG_THICKNESS = 0.008
SILL_HEIGHT = 0.95
LINTEL_HEIGHT = 2.2

# A disc in a picture: colour, centre across, centre up, radius.
Disc = tuple[Material, float, float, float]


def floor() -> list[Part]:
    """Staggered boards whose tops are at z = 0, on a slab that shows through the hairline joints."""
    chance = random.Random(7)
    joint = 0.001
    parts = [(WALNUT, box((-HALF_WIDTH, HALF_WIDTH), (-HALF_DEPTH, HALF_DEPTH), (-FLOOR_THICKNESS, -0.002)))]
    for row, (front, back) in enumerate(pairwise(np.linspace(-HALF_DEPTH, HALF_DEPTH, 29))):
        first_end = -HALF_WIDTH + 0.35 + (row * 0.618 % 1) * 1.5
        ends = [-HALF_WIDTH, *np.arange(first_end, HALF_WIDTH - 0.3, 1.8), HALF_WIDTH]
        for left, right in pairwise(ends):
            plank = box((left + joint, right - joint), (front + joint, back - joint), (-0.02, 0))
            parts.append((chance.choice(FLOORBOARDS), plank))
    return parts


def rug() -> list[Part]:
    """Nested bands, each a hair above the last so that none flickers through another."""
    bands = [(LINEN, 0.0), (TERRACOTTA, 0.13), (LINEN, 0.16), (OATMEAL, 0.22), (LINEN, 0.36)]
    parts = []
    for number, (wool, inset) in enumerate(bands):
        top = RUG_THICKNESS - 0.0005 * (len(bands) - 1 - number)
        bottom = 0.0005 * number
        band = board((2.6 - 2 * inset, 1.95 - 2 * inset, top - bottom), 0.45 - inset, chamfer=0.001)
        parts.append((wool, band.moved(z=bottom)))
    return parts


def walls() -> list[Part]:
    # Each wall is modelled with its room side in the plane y = 0, facing -Y.
    back = [
        *_wall_with_window(CLAY_PAINT, (-HALF_WIDTH + WALL_THICKNESS, HALF_WIDTH), (1.85, 3.15)),
        *_picture(-1.63, 1.68, (0.76, 0.96), [(TERRACOTTA, -0.05, 0.12, 0.24), (CHARCOAL, 0.13, -0.2, 0.13)]),
        *_picture(-0.73, 1.68, (0.76, 0.96), [(TEAL, 0.04, -0.11, 0.25), (MUSTARD, -0.1, 0.19, 0.16)]),
    ]
    left = [
        *_wall_with_window(PLASTER, (-HALF_DEPTH, HALF_DEPTH), (-0.2, 1.5)),
        *_curtains(-0.2, 1.5),
        *_picture(
            -1.65, 1.8, (0.9, 0.6), [(MUSTARD, -0.17, 0, 0.18), (TERRACOTTA, 0.08, 0, 0.14), (TEAL, 0.26, 0, 0.08)]
        ),
    ]
    return [(material, solid.moved(y=HALF_DEPTH - WALL_THICKNESS)) for material, solid in back] + [
        (material, solid.turned("z", 90).moved(x=-HALF_WIDTH + WALL_THICKNESS)) for material, solid in left
    ]


def _wall_with_window(paint: Material, ends: tuple[float, float], jambs: tuple[float, float]) -> list[Part]:
    left, right = jambs
    middle = (left + right) / 2
    opening = np.array([left, right, SILL_HEIGHT, LINTEL_HEIGHT])
    outward = np.array([-1, 1, -1, 1])
    return [
        (paint, frame((*ends, 0, WALL_HEIGHT), list(opening), (0, WALL_THICKNESS))),
        (TRIM, box((ends[0] + 0.002, ends[1] - 0.002), (-0.016, 0.005), (0, 0.1))),
        (TRIM, frame(list(opening + 0.05 * outward), list(opening - 0.01 * outward), (-0.015, 0.11))),
        (TRIM, frame(list(opening), list(opening - 0.05 * outward), (0.04, 0.1))),
        (TRIM, box((middle - 0.025, middle + 0.025), (0.042, 0.098), (SILL_HEIGHT, LINTEL_HEIGHT))),
        (TRIM, box((left, right), (0.05, 0.09), (1.8, 1.825))),
        (TRIM, box((left - 0.08, right + 0.08), (-0.04, 0.02), (SILL_HEIGHT - 0.055, SILL_HEIGHT - 0.02))),
        (SKY, box(jambs, (0.065, 0.075), (SILL_HEIGHT, LINTEL_HEIGHT))),
    ]


def _curtains(left: float, right: float) -> list[Part]:
    rail_height = LINTEL_HEIGHT + 0.17
    rail_y = -0.085
    parts = [(BRASS, tube([(left - 0.4, rail_y, rail_height), (right + 0.4, rail_y, rail_height)], 0.011))]
    parts += [
        (BRASS, tube([(x, rail_y, rail_height), (x, 0.01, rail_height)], 0.008)) for x in (left - 0.37, right + 0.37)
    ]
    pleats = [(x, rail_y + 0.028 * np.sin(x * 2 * np.pi / 0.1)) for x in np.linspace(-0.2, 0.2, 41)]
    section = [(-0.003, 0.03), (0.003, 0.03), (0.003, rail_height + 0.03), (-0.003, rail_height + 0.03)]
    cloth = loft([[(x, y + offset, z) for offset, z in section] for x, y in pleats])
    return [*parts, (OATMEAL, cloth.moved(left - 0.13)), (OATMEAL, cloth.moved(right + 0.13))]


def _picture(x: float, z: float, size: tuple[float, float], discs: list[Disc]) -> list[Part]:
    across = size[0] / 2
    up = size[1] / 2
    edge = np.array([-across, across, -up, up])
    parts = [
        (OAK, frame(list(edge), list(edge - 0.022 * np.sign(edge)), (-0.03, 0.002))),
        (TRIM, box((-across + 0.01, across - 0.01), (-0.012, 0.001), (-up + 0.01, up - 0.01))),
    ]
    for layer, (colour, disc_x, disc_z, radius) in enumerate(discs):
        disc = lathe([(radius, 0.01), (radius, 0.014 + 0.002 * layer)], segments=40)
        parts.append((colour, disc.turned("x", 90).moved(disc_x, 0, disc_z)))
    return [(material, solid.moved(x, 0, z)) for material, solid in parts]
