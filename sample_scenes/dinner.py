"""Build the sample dining room, behind a shut door: python sample_scenes/dinner.py

The guests wait in the hall, at negative y. `dinner.shot.json` is the shot that is played in it.
"""

from pathlib import Path

import furniture
import kitchen
import props
from glb_writer import Thing, write_glb
from materials import CERAMIC, CLAY_PAINT, FLOORBOARDS, MUSTARD, OAK, PLASTER, TERRACOTTA, WALNUT, Part
from shapes import board, box, cushion, lathe

WIDTH = (-2.6, 2.8)
HALL_END = -3.2
BACK_WALL = 4.9
TABLE = (0.6, 2.7)
SIDEBOARD = (1.2, -0.32)
SIDEBOARD_HEIGHT = 0.85
# The front wall is cut low beside the door, as a stage set's is, so that a camera sees both rooms.
CUT_WALL_HEIGHT = 1.1


def shell() -> list[Thing]:
    left, right = kitchen.DOORWAY
    across = (-0.05, 0.05)
    front = [
        box((WIDTH[0], left), across, (0.0, kitchen.WALL_HEIGHT)),
        box((right, right + 0.25), across, (0.0, kitchen.WALL_HEIGHT)),
        box((right + 0.25, WIDTH[1]), across, (0.0, CUT_WALL_HEIGHT)),
        box(kitchen.DOORWAY, across, (kitchen.DOOR_HEIGHT + 0.03, kitchen.WALL_HEIGHT)),
    ]
    back = box(WIDTH, (BACK_WALL, BACK_WALL + 0.1), (0.0, kitchen.WALL_HEIGHT))
    side = box((WIDTH[0] - 0.1, WIDTH[0]), (HALL_END, BACK_WALL + 0.1), (0.0, kitchen.WALL_HEIGHT))
    return [
        kitchen.in_place("Floor", [(FLOORBOARDS[0], box(WIDTH, (HALL_END, BACK_WALL + 0.1), (-0.1, 0.0)))]),
        kitchen.in_place("Walls", [*((PLASTER, wall) for wall in (*front, side)), (CLAY_PAINT, back)]),
    ]


def sideboard() -> list[Part]:
    top = board((1.2, 0.44, 0.03), 0.015).moved(z=SIDEBOARD_HEIGHT - 0.03)
    return [(OAK, board((1.16, 0.4, SIDEBOARD_HEIGHT - 0.03), 0.01)), (WALNUT, top)]


def dish() -> list[Part]:
    """A casserole with a lid, for two hands."""
    knob = lathe([(0.012, 0.0), (0.022, 0.018), (0.018, 0.026)]).moved(z=0.135)
    return [
        (TERRACOTTA, cushion((0.34, 0.22, 0.115), 0.035).moved(z=0.0575)),
        (CERAMIC, cushion((0.32, 0.2, 0.03), 0.012).moved(z=0.122)),
        (MUSTARD, knob),
    ]


def dinner() -> list[Thing]:
    x, y = TABLE
    chair = furniture.dining_chair()
    return [
        *shell(),
        *kitchen.door(),
        Thing("Table", furniture.dining_table(), (x, y, 0)),
        Thing("FarChair", chair, (x, y + 0.56, 0), 0),
        Thing("NearChair", chair, (x, y - 0.56, 0), 180),
        Thing("LeftChair", chair, (x - 0.98, y, 0), 90),
        Thing("RightChair", chair, (x + 0.98, y, 0), -90),
        Thing("Sideboard", sideboard(), (*SIDEBOARD, 0)),
        Thing("Dish", dish(), (SIDEBOARD[0], SIDEBOARD[1] - 0.06, SIDEBOARD_HEIGHT)),
        Thing("Plant", props.plant(), (WIDTH[1] - 0.4, BACK_WALL - 0.4, 0)),
        Thing("Lamp", props.lamp(), (WIDTH[0] + 0.4, BACK_WALL - 0.4, 0)),
    ]


if __name__ == "__main__":
    write_glb(dinner(), Path(__file__).with_suffix(".glb"))
