"""Build the sample utility room, at which the three example interactions are made: python sample_scenes/utility_room.py

Each thing faces -Y.
"""

from pathlib import Path

import numpy as np
from glb_writer import Thing, write_glb
from materials import BRASS, CERAMIC, FLOORBOARDS, OAK, PLASTER, TEAL, TRIM, Part
from shapes import Points, board, box, cushion, lathe, loft, tube

WALL = 1.5
"""The y of the face that everything stands against."""
SIDES = (-1, 1)


def cupboard(width: float = 0.9, height: float = 0.72, depth: float = 0.42) -> list[Part]:
    """Two doors on a plinth, with its back at y = 0."""
    front = -depth
    parts = [
        (OAK, box((-width / 2 + 0.03, width / 2 - 0.03), (front + 0.06, 0.0), (0.0, 0.07))),
        (OAK, box((-width / 2 + 0.01, width / 2 - 0.01), (front + 0.025, 0.0), (0.07, height - 0.025))),
        (OAK, board((width, depth, 0.025), 0.008).moved(y=front / 2, z=height - 0.025)),
    ]
    knob = lathe([(0.006, 0.0), (0.006, 0.012), (0.015, 0.018), (0.013, 0.028)], segments=12).turned("x", 90)
    for side in SIDES:
        door = cushion((width / 2 - 0.03, 0.018, height - 0.125), 0.003)
        parts += [
            (TEAL, door.moved(side * (width / 4 - 0.008), front + 0.016, height / 2 + 0.022)),
            (BRASS, knob.moved(side * 0.05, front + 0.008, 0.7 * height)),
        ]
    return parts


def basin(width: float = 0.6, height: float = 0.85, depth: float = 0.46) -> list[Part]:
    """A bowl on a pedestal, with a tap, and its back at y = 0."""

    def ring(inset: float, behind: float, drop: float) -> Points:
        angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
        circle = np.c_[np.cos(angles), np.sin(angles)]
        outline = np.sign(circle) * np.abs(circle) ** 0.5 * (width / 2 - inset, (depth - inset - behind) / 2)
        return np.c_[outline - (0.0, (depth - inset + behind) / 2), np.full(len(angles), height - drop)]

    outside = [ring(0.12, 0.02, 0.19), ring(0.02, 0.0, 0.1), ring(0.0, 0.0, 0.01), ring(0.008, 0.0, 0.0)]
    inside = [ring(0.04, 0.1, 0.0), ring(0.06, 0.115, 0.08), ring(0.14, 0.17, 0.14)]
    spout = [(0.0, -0.05, 0.0), (0.0, -0.05, 0.12), (0.0, -0.07, 0.16), (0.0, -0.12, 0.17), (0.0, -0.16, 0.14)]
    return [
        (CERAMIC, loft([*outside, *inside])),
        (CERAMIC, lathe([(0.11, 0.0), (0.085, 0.08), (0.085, height - 0.3), (0.11, height - 0.18)]).moved(y=-0.15)),
        (BRASS, tube(spout, 0.011).moved(z=height)),
    ]


def switch(width: float = 0.085, height: float = 0.085) -> list[Part]:
    """A plate with a rocker, around its middle, and with its back at y = 0."""
    return [
        (BRASS, cushion((width, 0.008, height), 0.003).moved(y=-0.004)),
        (TRIM, cushion((0.6 * width, 0.008, 0.6 * height), 0.003).moved(y=-0.01)),
    ]


def at_the_wall(name: str, parts: list[Part], x: float, bottom: float = 0.0) -> Thing:
    depth = np.ptp(np.concatenate([solid.vertices[:, 1] for _, solid in parts]))
    return Thing(name, parts, (x, WALL - depth / 2, bottom))


def shell() -> list[Thing]:
    return [
        Thing("Floor", [(FLOORBOARDS[0], box((-2.4, 2.4), (-1.6, 1.6), (0.0, 0.1)))], (0, 0, -0.1)),
        Thing("Wall", [(PLASTER, box((-2.4, 2.4), (0.0, 0.1), (0.0, 2.5)))], (0, WALL + 0.05, 0)),
    ]


def utility_room() -> list[Thing]:
    return [
        *shell(),
        at_the_wall("LowCupboard", cupboard(), -1.3),
        at_the_wall("Basin", basin(), 0.3),
        at_the_wall("WallSwitch", switch(), 1.6, bottom=1.11),
    ]


if __name__ == "__main__":
    write_glb(utility_room(), Path(__file__).with_suffix(".glb"))
