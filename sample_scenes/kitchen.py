"""Build the sample kitchen, behind a shut door: python sample_scenes/kitchen.py

Everything is modelled where it stands. The hall is at negative y, and no joint is given.
"""

from pathlib import Path

import furniture
import numpy as np
from glb_writer import Thing, write_glb
from materials import BRASS, CERAMIC, CHARCOAL, FLOORBOARDS, LEAF, OAK, PLASTER, TEAL, TRIM, Part
from shapes import Solid, Vector, board, box, cushion, lathe, tube

WIDTH = (-2.0, 2.0)
HALL_END = -2.2
BACK_WALL = 3.0
DOORWAY = (-1.3, -0.4)
WALL_HEIGHT = 2.4
DOOR_HEIGHT = 2.05
SHELF_HEIGHT = 1.0
Span = tuple[float, float]


def in_place(name: str, parts: list[Part]) -> Thing:
    corners = np.concatenate([solid.vertices for _, solid in parts])
    x, y, _ = (corners.min(axis=0) + corners.max(axis=0)) / 2
    return Thing(name, parts, (x, y, corners[:, 2].min()))


def bar(first: Vector, last: Vector, stand_off: float = 0.045) -> list[Part]:
    """A handle on two posts, in front of a face that looks along -Y."""
    ends = np.array([first, last])
    out = np.array([0.0, -stand_off, 0.0])
    posts = (tube([foot, foot + out], 0.005) for foot in ends + 0.1 * (ends[::-1] - ends))
    return [(BRASS, solid) for solid in (tube(ends + out, 0.008), *posts)]


def carcass(x: Span, y: Span, z: Span, shelves: tuple[float, ...], thickness: float) -> list[Solid]:
    """A box that is open towards -Y."""
    inner = (x[0] + thickness, x[1] - thickness)
    levels = (z[0] + thickness, *shelves, z[1])
    return [
        box((x[0], inner[0]), y, z),
        box((inner[1], x[1]), y, z),
        box(inner, (y[1] - thickness, y[1]), z),
        *(box(inner, (y[0], y[1] - thickness), (top - thickness, top)) for top in levels),
    ]


def shell() -> list[Thing]:
    left, right = DOORWAY
    walls = [
        box((WIDTH[0], left), (-0.05, 0.05), (0.0, WALL_HEIGHT)),
        box((right, WIDTH[1]), (-0.05, 0.05), (0.0, WALL_HEIGHT)),
        box(DOORWAY, (-0.05, 0.05), (DOOR_HEIGHT + 0.03, WALL_HEIGHT)),
        box(WIDTH, (BACK_WALL, BACK_WALL + 0.1), (0.0, WALL_HEIGHT)),
    ]
    return [
        in_place("Floor", [(FLOORBOARDS[0], box(WIDTH, (HALL_END, BACK_WALL + 0.1), (-0.1, 0.0)))]),
        in_place("Walls", [(PLASTER, wall) for wall in walls]),
    ]


def door() -> list[Thing]:
    left, right = DOORWAY
    jambs = [box(x, (-0.06, 0.06), (0.0, DOOR_HEIGHT)) for x in ((left, left + 0.03), (right - 0.03, right))]
    head = box(DOORWAY, (-0.06, 0.06), (DOOR_HEIGHT, DOOR_HEIGHT + 0.03))
    leaf: list[Part] = [(TEAL, box((left + 0.033, right - 0.033), (0.02, 0.06), (0.008, DOOR_HEIGHT - 0.003)))]
    for face, out in ((0.02, -0.05), (0.06, 0.05)):
        neck = (right - 0.1, face + out, 1.02)
        leaf.append((BRASS, tube([(right - 0.1, face, 1.02), neck], 0.009)))
        leaf.append((BRASS, tube([neck, (right - 0.22, face + out, 1.02)], 0.009)))
    return [in_place("DoorFrame", [(TRIM, solid) for solid in (*jambs, head)]), in_place("Door", leaf)]


def fridge() -> list[Thing]:
    x = (1.1, 1.75)
    front = BACK_WALL - 0.6
    body = carcass(x, (front, BACK_WALL - 0.02), (0.0, 1.7), (0.55, SHELF_HEIGHT), 0.03)
    panel = cushion((0.65, 0.05, 1.66), 0.012).moved(sum(x) / 2, front - 0.027, 0.87)
    handle = bar((x[0] + 0.06, front - 0.052, 0.95), (x[0] + 0.06, front - 0.052, 1.3))
    bottle = lathe([(0.033, 0.0), (0.035, 0.01), (0.035, 0.15), (0.013, 0.2), (0.013, 0.24)])
    return [
        in_place("Fridge", [(CERAMIC, solid) for solid in body]),
        in_place("FridgeDoor", [(CERAMIC, panel), *handle]),
        in_place("Bottle", [(LEAF, bottle.moved(1.36, front + 0.09, SHELF_HEIGHT))]),
    ]


def counter() -> list[Thing]:
    x = (-0.1, 0.5)
    front = BACK_WALL - 0.56
    body = carcass(x, (front, BACK_WALL - 0.02), (0.0, 0.87), (0.1, 0.68), 0.018)
    top = board((0.62, 0.6, 0.03), 0.008).moved(sum(x) / 2, BACK_WALL - 0.3, 0.87)
    across = (x[0] + 0.003, x[1] - 0.003)
    face = (front - 0.02, front - 0.001)
    tray = carcass((x[0] + 0.025, x[1] - 0.025), (0.0, 0.13), (front - 0.001, front + 0.48), (), 0.012)
    upright = [Solid(solid.vertices[:, [0, 2, 1]] * (1, 1, -1) + (0, 0, 0.82), solid.faces) for solid in tray]
    drawer = [(TEAL, box(across, face, (0.675, 0.865))), *((OAK, solid) for solid in upright)]
    cupboard = [(TEAL, box(across, face, (0.1, 0.67)))]
    return [
        in_place("Counter", [*((OAK, solid) for solid in body), (CHARCOAL, top)]),
        in_place("Drawer", [*drawer, *bar((0.11, face[0], 0.78), (0.29, face[0], 0.78), 0.035)]),
        in_place("CupboardDoor", [*cupboard, *bar((0.44, face[0], 0.46), (0.44, face[0], 0.62), 0.035)]),
    ]


def kitchen() -> list[Thing]:
    return [*shell(), *door(), *fridge(), *counter(), Thing("Chair", furniture.dining_chair(), (-1.45, 2.5, 0), 20)]


if __name__ == "__main__":
    write_glb(kitchen(), Path(__file__).with_suffix(".glb"))
