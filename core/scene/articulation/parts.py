"""A panel as a drawer, a sliding door or a hinged one, if what lies around it allows that."""

from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Floats, vec3
from ..joints import Joint, JointKind
from .fittings import SHALLOWEST_BOX, SIDES
from .fronts import Front
from .hinging import Hinge, as_it_stands, marked_hinge, with_a_working_pivot
from .openings import DEEPEST_CUPBOARD, Opening
from .panels import OUT, Panel
from .relief import FULL_STAND_OFF, HandleKind
from .shells import Shell
from .sliding import Slide

GUESS = "guess"
"""The `source` of a joint that nothing but a panel's place on its carcass speaks for."""

THICKEST_LEAF = 0.075
NOT_FURNITURE = {"window", "windows", "picture", "painting", "radiator", "curtain"}
_DOOR_SWING = np.radians(110)
_FLAP_SWING = np.radians(90)
_DRAWER_TRAVEL = 0.8  # of its depth
_DEPTH_OF_A_BLOCK = 0.4
_LONGEST_TRAVEL = 0.5
_LEAST_PULLED_OUT = 0.02
_NARROWEST_DOOR = 0.18
_LOWEST_DOOR = 0.15
_TALLEST_THICK_DOOR = 2.25
_THINNEST_WALL = 0.055
_LEAST_COVERED = 0.35  # as by a glazed door's frame alone, but not by a stool's legs
_NARROWEST_DRAWER = 0.14
_HANDLE_HEIGHTS = (0.3, 0.75)  # of a room door's


@dataclass(frozen=True, eq=False)
class Part:
    """Its joint is in the world's frame, and has the range of its kind. The first shell is the main panel's."""

    shells: tuple[Shell, ...]
    joint: Joint
    shut: Panel
    is_room_door: bool = False
    hinge_side: Floats | None = None


def as_drawer(front: Front, source: str = "geometry") -> Part | None:
    panel = front.panel
    if panel.is_tall or panel.width < _NARROWEST_DRAWER:
        return None
    value = front.opening.pulled_out(front.box_depth) if front.box_depth else 0.0
    value = value if value >= _LEAST_PULLED_OUT else 0.0
    axis_world = panel.direction_world(OUT)
    joint = Joint(JointKind.SLIDE, vec3(panel.centre_world), vec3(axis_world), (0.0, 0.0), value, source=source)
    shut = panel.moved(joint.moves_world(np.eye(4), 0.0))
    opening = Opening(front.scenery, shut)
    if front.box_depth:
        # A tray on a table has only what it stands on.
        if not (opening.is_seated[3] and opening.is_seated.sum() >= 2 and opening.is_exposed):
            return None
    elif not (_closes_a_cupboard(front, opening) or (opening.is_exposed and opening.is_a_sleeve(SHALLOWEST_BOX))):
        return None
    is_hollow = SHALLOWEST_BOX <= opening.depth <= DEEPEST_CUPBOARD
    depth = front.box_depth or (opening.depth if is_hollow else _DEPTH_OF_A_BLOCK)
    travel = max(min(_DRAWER_TRAVEL * depth, _LONGEST_TRAVEL), value)
    return Part(front.shells(has_box=True), replace(joint, range=(0.0, travel)), shut)


def as_sliding(front: Front, slide: Slide) -> Part | None:
    panel = front.panel
    joint = Joint(
        kind=JointKind.SLIDE,
        pivot=vec3(panel.centre_world),
        axis=vec3(panel.direction_world(slide.way)),
        range=(0.0, slide.travel),
        value=slide.value,
    )
    shut = panel.moved(joint.moves_world(np.eye(4), 0.0))
    opening = Opening(front.scenery, shut)
    is_room_door = opening.is_passage and bool(opening.is_seated[3] or front.grips)
    if not is_room_door and not _closes_a_cupboard(front, opening):
        return None
    return Part(front.shells(is_room_door=is_room_door), joint, shut, is_room_door)


def as_hinged(front: Front, side: Floats, source: str = "geometry", *, is_vouched_for: bool = False) -> Part | None:
    panel = front.panel
    if panel.width < _NARROWEST_DOOR or panel.height < _LOWEST_DOOR or not (panel.is_upright or side[1]):
        return None
    hinge = as_it_stands(front, side)
    opening = Opening(front.scenery, hinge.shut(panel))
    if side[0] and opening.has_a_door_size and (opening.is_passage or front.is_two_sided):
        return _room_door(front, hinge, opening) if is_vouched_for or _is_a_room_door(front, hinge, opening) else None
    if hinge.turn < 0 or not _closes_a_cupboard(front, opening):
        return None
    joint = with_a_working_pivot(front, hinge).joint_world(panel)
    swing = max(_DOOR_SWING if side[0] else _FLAP_SWING, hinge.turn)
    joint = replace(joint, range=(0.0, swing), source=GUESS if source == GUESS else joint.source)
    return Part(front.shells(), joint, opening.panel, hinge_side=side)


def _closes_a_cupboard(front: Front, opening: Opening) -> bool:
    is_wall = front.panel.height > _TALLEST_THICK_DOOR and front.panel.thickness > _THINNEST_WALL
    if is_wall or front.words & NOT_FURNITURE or opening.is_seated.sum() < len(SIDES) - 1:
        return False
    return opening.is_exposed and opening.is_cupboard and bool(front.relief.is_covered.mean() >= _LEAST_COVERED)


def _is_a_room_door(front: Front, hinge: Hinge, opening: Opening) -> bool:
    """A stretch of wall with a switch on it is none."""
    if front.is_two_sided:
        return True
    if not opening.is_in_a_wall or not front.grips:
        return False
    grip = front.grips[0]
    is_at_hand = _HANDLE_HEIGHTS[0] <= 1 / 2 + grip.position[1] / front.panel.height <= _HANDLE_HEIGHTS[1]
    is_leaf = front.panel.thickness <= THICKEST_LEAF and grip.stand_off >= FULL_STAND_OFF * 2 / 3
    is_plain = is_leaf and (opening.is_seated[3] or grip.kind is HandleKind.LEVER)
    return bool(is_at_hand and (is_plain or marked_hinge(front, hinge.side) is not None))


def _way_of(front: Front, marked: Hinge | None, opening: Opening) -> int:
    """A room door opens towards its hinges, away from its stop, or towards its wall's nearer face. 1 is outwards."""
    off_middle = 0.0 if marked is None else marked.pivot[2] + front.panel.thickness / 2
    if abs(off_middle) > front.panel.thickness / 4:
        return int(np.sign(off_middle))
    in_front, behind = opening.stops()
    if in_front == behind:
        in_front, behind = opening.reveals()
    return int(behind) - int(in_front)


def _room_door(front: Front, hinge: Hinge, opening: Opening) -> Part:
    """Where nothing tells its way, it opens both ways."""
    panel = front.panel
    is_marked = marked_hinge(front, hinge.side) is not None
    way = np.sign(hinge.turn) or _way_of(front, hinge if is_marked else None, opening)
    if not is_marked:
        inset = (not way) * panel.thickness / 2 * hinge.side  # as a swing door's pivot is
        hinge = hinge._replace(pivot=panel.edge_at(hinge.side) - inset + (way - 1) * panel.thickness / 2 * OUT)
    joint = hinge.joint_world(panel)
    swing = max(_DOOR_SWING, abs(hinge.turn))
    joint = replace(
        joint,
        axis=vec3(np.multiply(joint.axis, way or 1)),
        range=(0.0 if way else -swing, swing),
        value=abs(hinge.turn),
    )
    return Part(front.shells(is_room_door=True), joint, opening.panel, is_room_door=True, hinge_side=hinge.side)
