"""The kinds of handle, with how each looks and what its tooltip says."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from ...core.interactions.catalogue import interaction_named
from ...core.interactions.interaction import RegionRole

Colour = tuple[float, float, float]

ACCEPTED: Colour = (0.3, 0.85, 0.45)
REJECTED: Colour = (1.0, 0.25, 0.2)
STALE: Colour = (0.65, 0.65, 0.65)
SOCKET: Colour = (1.0, 0.68, 0.12)
FLOOR: Colour = (0.25, 0.8, 0.85)
ROUTE: Colour = (0.3, 0.55, 1.0)
JOINT: Colour = (0.95, 0.95, 0.95)
PINNED: Colour = (0.95, 0.4, 0.95)
SWING: Colour = (0.75, 0.6, 1.0)


class Handle(StrEnum):
    """The values are those of the drag operator, where the anchor of any interaction is called the seat."""

    ANCHOR = "seat"
    FACING = "facing"
    FLOOR_RADIUS = "floor_radius"
    APPROACH_RADIUS = "approach_radius"
    START = "start"
    PELVIS = "pelvis"
    LEFT_FOOT = "left_foot"
    RIGHT_FOOT = "right_foot"
    LEFT_HAND = "left_hand"
    RIGHT_HAND = "right_hand"
    APPROACH = "approach"
    LEFT_KNEE = "left_knee"
    RIGHT_KNEE = "right_knee"
    LEFT_ELBOW = "left_elbow"
    RIGHT_ELBOW = "right_elbow"
    CHEST = "chest"
    GAZE = "gaze"

    @property
    def is_hand(self) -> bool:
        return self in (Handle.LEFT_HAND, Handle.RIGHT_HAND)


class JointHandle(StrEnum):
    """Those of a door's or a drawer's joint."""

    PIVOT = "joint_pivot"
    AXIS = "joint_axis"
    SHUT = "joint_shut"
    MOST = "joint_most"
    LEAST = "joint_least"


class SpotHandle(StrEnum):
    """Those of an actor in a shot."""

    START = "actor_start"
    HEADING = "actor_heading"
    GOAL = "actor_goal"


AnyHandle = Handle | JointHandle | SpotHandle


class Look(NamedTuple):
    """A regular polygon, with its radius in pixels."""

    corners: int
    radius: float
    colour: Colour
    tooltip: str


REGION_ROLES = {
    Handle.FLOOR_RADIUS: (RegionRole.FEET, RegionRole.RELEASE),
    Handle.APPROACH_RADIUS: (RegionRole.APPROACH,),
}
"""The handles that size a region, and the roles that such a region may have."""
_DISC = 24
_DIAMOND = 4
_HEXAGON = 6
_LIFT = "Shift lifts it, and Ctrl snaps it to a surface"
_TRIANGLE = 3
_IN_STEPS = "Ctrl goes in steps"
_FREELY = "Shift moves it freely, and Ctrl snaps it to a surface"


def _swung(part: str) -> Look:
    """These are small, so that those of the feet, the hands and the pelvis stand out."""
    return Look(corners=_DISC, radius=3.2, colour=JOINT, tooltip=f"Swing and pin the {part}. {_FREELY}")


LOOKS: dict[AnyHandle, Look] = {
    Handle.ANCHOR: Look(
        corners=_DISC,
        radius=9,
        colour=SOCKET,
        tooltip="Move the socket. On furniture it follows the surface. Shift moves it freely",
    ),
    Handle.FACING: Look(
        corners=_DISC,
        radius=6.5,
        colour=SOCKET,
        tooltip="Turn the way that the person faces. Ctrl turns in steps of 5°",
    ),
    Handle.FLOOR_RADIUS: Look(
        corners=_DISC,
        radius=5.5,
        colour=FLOOR,
        tooltip="Size the region that the feet stay in, or that an object is put down in",
    ),
    Handle.APPROACH_RADIUS: Look(
        corners=_DISC, radius=5.5, colour=ROUTE, tooltip="Size the region in which the walk may end"
    ),
    Handle.APPROACH: Look(
        corners=_HEXAGON, radius=6.5, colour=ROUTE, tooltip="Move the region in which the walk may end"
    ),
    Handle.START: Look(corners=_DISC, radius=8, colour=ROUTE, tooltip="Move the start of the walk"),
    Handle.PELVIS: Look(corners=_DIAMOND, radius=7.5, colour=JOINT, tooltip=f"Move and pin the pelvis. {_LIFT}"),
    Handle.LEFT_FOOT: Look(corners=_DIAMOND, radius=7, colour=JOINT, tooltip=f"Move and pin the left foot. {_LIFT}"),
    Handle.RIGHT_FOOT: Look(corners=_DIAMOND, radius=7, colour=JOINT, tooltip=f"Move and pin the right foot. {_LIFT}"),
    Handle.LEFT_HAND: Look(
        corners=_DIAMOND, radius=7, colour=JOINT, tooltip="Move and pin the left hand. Ctrl snaps it to a surface"
    ),
    Handle.RIGHT_HAND: Look(
        corners=_DIAMOND, radius=7, colour=JOINT, tooltip="Move and pin the right hand. Ctrl snaps it to a surface"
    ),
    Handle.LEFT_KNEE: _swung("left knee"),
    Handle.RIGHT_KNEE: _swung("right knee"),
    Handle.LEFT_ELBOW: _swung("left elbow"),
    Handle.RIGHT_ELBOW: _swung("right elbow"),
    Handle.CHEST: _swung("chest")._replace(tooltip="Lean and pin the chest. Shift moves it freely"),
    Handle.GAZE: Look(
        corners=_TRIANGLE, radius=5.5, colour=JOINT, tooltip="Move what the person looks at. Ctrl puts it on an object"
    ),
    JointHandle.PIVOT: Look(
        corners=_HEXAGON, radius=7.5, colour=SWING, tooltip="Move the hinge. It snaps to a corner, unless Shift is held"
    ),
    JointHandle.AXIS: Look(
        corners=_TRIANGLE, radius=8, colour=SWING, tooltip="Aim the axis. It snaps to an edge, unless Shift is held"
    ),
    JointHandle.SHUT: Look(corners=_DIAMOND, radius=8, colour=SWING, tooltip=f"Say where it shuts. {_IN_STEPS}"),
    JointHandle.MOST: Look(corners=_DISC, radius=8, colour=SWING, tooltip=f"Set how far it opens. {_IN_STEPS}"),
    JointHandle.LEAST: Look(
        corners=_DISC, radius=5.5, colour=SWING, tooltip=f"Set how far it opens the other way. {_IN_STEPS}"
    ),
    SpotHandle.START: Look(corners=_DISC, radius=9, colour=ROUTE, tooltip="Move the actor's start"),
    SpotHandle.HEADING: Look(corners=_TRIANGLE, radius=7, colour=ROUTE, tooltip="Turn the actor at their start"),
    SpotHandle.GOAL: Look(corners=_HEXAGON, radius=9, colour=SOCKET, tooltip="Move the end of the walk"),
}


def regions_of(action: str) -> Mapping[Handle, str]:
    """The name of each region of an interaction that a handle sizes."""
    regions = interaction_named(action).regions
    return {handle: region.name for handle, roles in REGION_ROLES.items() for region in regions if region.role in roles}
