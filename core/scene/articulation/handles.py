"""Where a hand takes a door or a drawer."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats
from ..joints import JointKind
from ..model import Scene
from .anatomy import Anatomy
from .fittings import SIDES
from .panels import OUT, UP, Panel
from .relief import HANDLE_HEIGHT, Grip, HandleKind

_FROM_THE_EDGE = 0.03
_FROM_A_CORNER = 0.08
_FROM_A_JAMB = 0.1
_HAND_WIDTH = 0.1


@dataclass(frozen=True, eq=False)
class Handle:
    """In the world, as the part stands now."""

    position: Floats
    """The middle of what the hand closes on. An edge's lies on the face."""
    outward: Floats
    """The panel's normal on this side."""
    along: Floats | None
    """The direction of a bar, a lever or an edge. A knob has none."""
    length: float
    thickness: float
    stand_off: float
    """From the panel's face to `position`."""
    kind: HandleKind


def handles_of(scene: Scene, part: str) -> list[Handle]:
    """There is always one. Those on the side that the part opens towards come first."""
    anatomy = Anatomy(scene, part)
    panel = anatomy.panel_now
    handles = [_in_world(panel, grip) for grip in anatomy.grips or [_edge(anatomy, is_behind=False)]]
    if anatomy.is_room_door:
        behind = anatomy.grips_behind or [_edge(anatomy, is_behind=True)]
        handles += [_in_world(panel.from_behind(), grip) for grip in behind]
    return handles


def _in_world(panel: Panel, grip: Grip) -> Handle:
    return Handle(
        position=panel.point_world(grip.position),
        outward=panel.direction_world(OUT),
        along=None if grip.along is None else panel.direction_world(grip.along),
        length=grip.length,
        thickness=grip.thickness,
        stand_off=grip.stand_off,
        kind=grip.kind,
    )


def _edge(anatomy: Anatomy, *, is_behind: bool) -> Grip:
    """By the edge that moves most or, on a sliding door, stays uncovered, and as near the hip as that reaches."""
    panel = anatomy.shut.from_behind() if is_behind else anatomy.shut
    pivot, axis = anatomy.axis_in(panel)
    if anatomy.joint.kind is JointKind.HINGE:
        away = axis * (pivot @ axis) - pivot
    else:
        away = UP if anatomy.is_drawer else -axis
    side = max(SIDES, key=lambda one: one @ away)
    inset = _FROM_A_JAMB if anatomy.is_room_door or anatomy.is_sliding else _FROM_THE_EDGE
    position = panel.edge_at(side) - side * min(inset, panel.half.min() / 2)
    if side[0] and abs(panel.to_world[2, 1]) > 1 / 2:
        reach = max(panel.half[1] - _FROM_A_CORNER, 0.0)
        position[1] = np.clip(HANDLE_HEIGHT - anatomy.opening.over_the_floor - panel.half[1], -reach, reach)
    along = np.abs(np.cross(side, OUT))
    return Grip(HandleKind.EDGE, position, along, length=_HAND_WIDTH, thickness=panel.thickness, stand_off=0.0)
