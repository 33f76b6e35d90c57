"""The kinds of handle, with how each looks and what its tooltip says."""

from enum import StrEnum
from typing import NamedTuple

Colour = tuple[float, float, float]

ACCEPTED: Colour = (0.3, 0.85, 0.45)
REJECTED: Colour = (1.0, 0.25, 0.2)
STALE: Colour = (0.65, 0.65, 0.65)
SOCKET: Colour = (1.0, 0.68, 0.12)
FLOOR: Colour = (0.25, 0.8, 0.85)
ROUTE: Colour = (0.3, 0.55, 1.0)
JOINT: Colour = (0.95, 0.95, 0.95)
PINNED: Colour = (0.95, 0.4, 0.95)


class Handle(StrEnum):
    SEAT = "seat"
    FACING = "facing"
    FLOOR_RADIUS = "floor_radius"
    APPROACH_RADIUS = "approach_radius"
    START = "start"
    PELVIS = "pelvis"
    LEFT_FOOT = "left_foot"
    RIGHT_FOOT = "right_foot"
    LEFT_HAND = "left_hand"
    RIGHT_HAND = "right_hand"


class Look(NamedTuple):
    """A regular polygon, with its radius in pixels."""

    corners: int
    radius: float
    colour: Colour
    tooltip: str


REGIONS_OF: dict[str, dict[Handle, str]] = {
    "sit": {Handle.FLOOR_RADIUS: "front_floor_region", Handle.APPROACH_RADIUS: "approach_region"},
    "pickup": {Handle.APPROACH_RADIUS: "approach_region"},
    "place": {Handle.FLOOR_RADIUS: "release_region", Handle.APPROACH_RADIUS: "front_approach_region"},
    "carry": {},
}
_LIFT = "Shift lifts it, and Ctrl snaps it to a surface"
LOOKS = {
    Handle.SEAT: Look(24, 9, SOCKET, "Move the socket. On furniture it follows the surface. Shift moves it freely"),
    Handle.FACING: Look(24, 6.5, SOCKET, "Turn the way that the person faces. Ctrl turns in steps of 5°"),
    Handle.FLOOR_RADIUS: Look(
        24, 5.5, FLOOR, "Size the region that the feet stay in, or that an object is put down in"
    ),
    Handle.APPROACH_RADIUS: Look(24, 5.5, ROUTE, "Size the region in which the walk may end"),
    Handle.START: Look(24, 8, ROUTE, "Move the start of the walk"),
    Handle.PELVIS: Look(4, 7.5, JOINT, f"Move and pin the pelvis. {_LIFT}"),
    Handle.LEFT_FOOT: Look(4, 7, JOINT, f"Move and pin the left foot. {_LIFT}"),
    Handle.RIGHT_FOOT: Look(4, 7, JOINT, f"Move and pin the right foot. {_LIFT}"),
    Handle.LEFT_HAND: Look(4, 7, JOINT, "Move and pin the left hand. Ctrl snaps it to a surface"),
    Handle.RIGHT_HAND: Look(4, 7, JOINT, "Move and pin the right hand. Ctrl snaps it to a surface"),
}
