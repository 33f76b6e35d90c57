"""Decides whether a panel opens, and how. Where the signs are too few it says no: a wrong joint is worse than none."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Floats, vec3
from ..joints import Joint, JointKind
from ..model import Role, Scene, SceneObject
from .fittings import SHALLOWEST_BOX
from .fronts import BOX_FACES, Front, without_welded_handles
from .hinging import Hinge, as_it_stands, marked_hinge, with_a_working_pivot
from .openings import Opening
from .panels import ACROSS, OUT, UP, Nearby, Panel, panels_in
from .relief import FULL_STAND_OFF, Grip
from .shells import Shell, can_come_apart
from .sliding import Slide, along_a_rail, over_its_carcass, past_its_fellow

GUESS = "guess"
"""The `source` of a joint that nothing but a panel's place on its carcass speaks for."""

_DOOR_SWING = np.radians(110)
_FLAP_SWING = np.radians(90)
_DRAWER_TRAVEL = 0.8  # of its depth
_DEPTH_OF_A_BLOCK = 0.4
_LONGEST_TRAVEL = 0.5
_LEAST_PULLED_OUT = 0.02
_OFF_CENTRE = 0.3  # of half the size
_NEAR_AN_EDGE = 0.4
_UPRIGHT_ASPECT = 1.25
_NARROWEST_DOOR = 0.18
_LOWEST_DOOR = 0.2
_NARROWEST_DRAWER = 0.14
_LOWEST_DROP = 0.4
_NARROWEST_DROP = 0.4
_WIDEST_DROP_ASPECT = 1.45
_HIGHEST_DRAWER = 1.25
_THICKEST_LEAF = 0.075
_THINNEST_LEAF = 0.024
_THINNEST_FRONT = 0.008
_LEAF_HEIGHTS = (1.8, 2.3)
_LEAF_WIDTHS = (0.55, 1.25)
_HANDLE_HEIGHTS = (0.3, 0.75)  # of a room door's
_ON_THE_FLOOR = 0.04
_LEAST_COVERED = 0.9
_TWIN_WITHIN = 0.02
_SMALLEST_BARE = (0.25, 0.1)
_WIDEST_BARE = 1.25
_RECESS_FROM_EDGE = 0.1
_WIDEST_SEAM = 0.012
_FLUSH_WITHIN = 0.002
_DROPPING = {"oven", "cooker", "stove", "range", "dishwasher"}
_NOT_FURNITURE = {"window", "windows", "picture", "painting", "radiator", "curtain"}


@dataclass(frozen=True, eq=False)
class Part:
    """Its joint is in the world's frame, and has the range of its kind. The first shell is the main panel's."""

    shells: tuple[Shell, ...]
    joint: Joint
    shut: Panel
    is_room_door: bool = False
    hinge_side: Floats | None = None


def parts_in(
    scene: Scene, items: Iterable[SceneObject], taken: Collection[Shell], least_height: float = 0.0
) -> list[Part]:
    """Those whose main panels are shells of some objects. Panels with handles come first, and vouch for the others."""
    searched = [item for item in items if can_come_apart(item) and item.role not in (Role.STRUCTURE, Role.STAND_IN)]
    panels = [without_welded_handles(panel) for panel in panels_in(scene, searched, least_height)]
    used = set(taken)
    parts: list[Part] = []
    fronts = [(Front(scene, panel, taken), Front(scene, panel.from_behind(), taken)) for panel in panels]
    for has_handle in (True, False):
        for faces in fronts:
            if not used.isdisjoint(faces[0].panel.shells):
                continue
            found = [(front, _handled(front) if has_handle else _bare(front, parts)) for front in faces]
            likeliest = [part for front, part in sorted(found, key=_rank) if part is not None]
            if likeliest:
                parts.append(replace(likeliest[0], shells=tuple(one for one in likeliest[0].shells if one not in used)))
                used.update(parts[-1].shells)
    return parts


def _rank(found: tuple[Front, Part | None]) -> tuple[bool, float]:
    """Of two faces that would both do, the one with the shallower space behind it looks into the room."""
    front, part = found
    return (False, 0.0) if part is None else (part.joint.source == GUESS, round(front.opening.depth, 2))


def _handled(front: Front) -> Part | None:
    return _with_grips(front, front.grips) if front.grips else None


def _with_grips(front: Front, grips: list[Grip]) -> Part | None:
    panel = front.panel
    at = front.handle_at(grips)
    if at is None:
        return None
    is_central = abs(at[0]) < _OFF_CENTRE
    if panel.is_upright and not panel.is_tall and front.box_depth and (is_central or _has_its_own_box(front)):
        return _drawer(front)
    if front.is_one_with_its_box:
        return None
    if slide := past_its_fellow(front):
        return _sliding(front, slide)
    if is_central and panel.is_tall and front.behind.grips:
        at = front.behind.grips[0].position[:2] * (-1, 1) / panel.half
    if abs(at[0]) >= _OFF_CENTRE:
        side = -ACROSS * np.sign(at[0])
        if marked_hinge(front, side) is None and panel.is_upright:
            slide = along_a_rail(front) if panel.is_tall else over_its_carcass(front, side)
        return _sliding(front, slide) if slide else _hinged(front, side)
    return _with_a_central_handle(front, grips[0], at[1])


def _has_its_own_box(front: Front) -> bool:
    return front.is_one_with_its_box or front.panel.width > 2 * front.panel.height


def _with_a_central_handle(front: Front, grip: Grip, height_share: float) -> Part | None:
    """Without a box, a drawer, an oven's door and a flap look much alike."""
    panel = front.panel
    is_high = height_share > _NEAR_AN_EDGE
    is_low = height_share < -_NEAR_AN_EDGE
    if not panel.is_upright:
        return _hinged(front, -UP if is_high else UP) if is_high or is_low else None
    is_upright = panel.height > _UPRIGHT_ASPECT * panel.width or (grip.along is not None and grip.along[1] != 0)
    marked = [side for side in (-ACROSS, ACROSS) if marked_hinge(front, side)]
    if len(marked) == 1 and (is_upright or any(one.side[0] for one in front.fittings.hinges)):
        return _hinged(front, marked[0])
    if panel.height >= _LOWEST_DOOR and "drawer" not in front.words:
        if is_low and (marked_hinge(front, UP) or front.opening.over_the_floor > _HIGHEST_DRAWER - panel.height / 2):
            return _hinged(front, UP)
        is_deep = panel.height >= _LOWEST_DROP and panel.width < _WIDEST_DROP_ASPECT * panel.height
        is_deep &= panel.width >= _NARROWEST_DROP and not _is_under_a_like_handle(front, grip)
        is_oven = front.has_a_window or bool(front.words & _DROPPING) or is_deep
        if is_high and not panel.is_tall and (marked_hinge(front, -UP) or is_oven):
            return _hinged(front, -UP)
    if is_upright and panel.height >= _LOWEST_DROP:
        return _hinged(front, _outer_side(front), GUESS)
    return _drawer(front)


def _is_under_a_like_handle(front: Front, grip: Grip) -> bool:
    """The lowest drawer of a stack may be as tall as a dishwasher's door."""
    panel = front.panel
    own = [shell for shell in front.fittings.on_face if shell.size.max() <= 2 * grip.length]
    above = Nearby(front.scene, panel, (0.0, -panel.height, 0.0), (0.0, _LOWEST_DROP, 2 * grip.stand_off))
    is_over_it = (np.abs(above.centre[:, 0] - grip.position[0]) < _TWIN_WITHIN) & (above.low[:, 1] > panel.half[1])
    return any(
        len(one.faces) == len(other.faces) and abs(one.size.max() - other.size.max()) < _FLUSH_WITHIN
        for one in own
        for other in above.chosen(is_over_it & (above.high[:, 2] > grip.stand_off))
    )


def _outer_side(front: Front) -> Floats:
    """Doors meet in the middle, and hang from where the row of fronts ends."""
    near = front.fittings.near
    is_beside = _is_fellow_front(front) & (np.abs(near.centre[:, 1]) < front.panel.half[1])
    return -ACROSS if (near.centre[is_beside, 0] > 0).any() else ACROSS


def _is_fellow_front(front: Front) -> np.ndarray:
    """Other boards of its kind, flush with it and across a narrow seam."""
    panel = front.panel
    near = front.fittings.near
    is_flush = (np.abs(near.high[:, 2]) <= _FLUSH_WITHIN) & (np.abs(near.size[:, 2] - panel.thickness) <= _FLUSH_WITHIN)
    seams = np.maximum(near.low[:, :2] - panel.half, -panel.half - near.high[:, :2])
    is_next = (seams.max(axis=1) >= _FLUSH_WITHIN / 4) & (seams.max(axis=1) <= _WIDEST_SEAM) & (seams.min(axis=1) < 0)
    return is_flush & is_next & (near.size[:, :2] >= _SMALLEST_BARE).all(axis=1)


def _bare(front: Front, parts: list[Part]) -> Part | None:
    """A panel with no handle that stands out."""
    panel = front.panel
    is_large = bool(np.greater_equal((panel.width, panel.height), _SMALLEST_BARE).all())
    if not is_large or front.is_one_with_its_box or panel.thickness > _THICKEST_LEAF or front.grips:
        return None
    if not panel.is_upright:
        sides = [one.side for one in front.fittings.hinges if one.side[1]]
        return _hinged(front, sides[0], GUESS) if len(sides) == 1 else None
    if (side := _side_as_a_twin(front, parts)) is not None:
        return _hinged(front, side, is_vouched_for=True)
    if slide := past_its_fellow(front):
        return _sliding(front, slide)
    marked = [side for side in (-ACROSS, ACROSS) if panel.is_tall and marked_hinge(front, side)]
    if _is_a_plain_leaf(front):
        return _hinged(front, marked[0] if marked else ACROSS, is_vouched_for=True)
    if len(marked) == 1 and front.fittings.hinges and _has_a_bottom_rail(front):
        part = _hinged(front, marked[0], is_vouched_for=True)
        if part is not None and part.is_room_door:
            return part
    if panel.thickness < _THINNEST_FRONT or panel.width > _WIDEST_BARE:
        return None
    is_front = _looks_like_a_front(front)
    if (recesses := _recesses(front, is_front)) and (part := _with_grips(front, recesses)):
        return part
    if not is_front or front.own_relief.is_covered.mean() < _LEAST_COVERED or front.opening.is_passage:
        return None
    return _doubtful(front)


def _recesses(front: Front, is_front: bool) -> list[Grip]:
    """A hole right through a board may be for a cable, or to carry a crate by, unless the board is one of a row."""
    panel = front.panel
    is_plain = sum(len(shell.faces) for shell in panel.shells) <= BOX_FACES * len(panel.shells)
    if is_plain or not (front.fittings.near.low[:, 2] < -SHALLOWEST_BOX).any():
        return []
    found = front.own_relief.recesses(with_holes=is_front)
    return [grip for grip in found if is_front or (panel.half - np.abs(grip.position[:2])).min() < _RECESS_FROM_EDGE]


def _doubtful(front: Front) -> Part | None:
    panel = front.panel
    if not panel.is_tall and front.box_depth:
        return _drawer(front, GUESS)
    if panel.height < _LOWEST_DOOR and (front.fittings.on_face or not _is_fellow_front(front).any()):
        return None  # a strip of controls, or a plinth
    if len(front.fittings.hinges) == 1:
        return _hinged(front, front.fittings.hinges[0].side, GUESS)
    if front.words & _DROPPING and panel.height >= _LOWEST_DROP:
        return _hinged(front, -UP, GUESS)
    if panel.height >= panel.width:
        return _hinged(front, _outer_side(front), GUESS)
    return _hinged(front, UP, GUESS) if front.opening.over_the_floor > _HIGHEST_DRAWER else _drawer(front, GUESS)


def _looks_like_a_front(front: Front) -> bool:
    """By boxes alone: it is one of a row, or lies on a carcass of one piece. A carcass's own boards do neither."""
    panel = front.panel
    near = front.fittings.near
    is_around = (near.low[:, :2] <= _FLUSH_WITHIN - panel.half).all(axis=1)
    is_around &= (near.high[:, :2] >= panel.half - _FLUSH_WITHIN).all(axis=1)
    is_deep = (near.low[:, 2] < -SHALLOWEST_BOX) & (near.size[:, 2] < 1) & (near.high[:, 2] <= _WIDEST_SEAM)
    is_its_width = near.size[:, 0] < panel.width + 2 * _THICKEST_LEAF
    is_on_carcass = (is_around & is_deep & is_its_width & (near.high[:, 2] > -panel.thickness - _WIDEST_SEAM)).any()
    return bool(is_on_carcass or (_is_fellow_front(front).any() and (is_deep & (near.high[:, 2] < 0)).any()))


def _has_a_bottom_rail(front: Front) -> bool:
    """A door's frame has none."""
    covered = front.own_relief.is_covered
    return bool(covered[len(covered) // 2, : covered.shape[1] // 20].any())


def _is_a_plain_leaf(front: Front) -> bool:
    """A bare slab of a door's size that fills a hole in a wall, as in a model that is only blocked out."""
    panel = front.panel
    is_sized = (
        _LEAF_HEIGHTS[0] <= panel.height <= _LEAF_HEIGHTS[1] and _LEAF_WIDTHS[0] <= panel.width <= _LEAF_WIDTHS[1]
    )
    if not is_sized or panel.thickness < _THINNEST_LEAF or front.words & _NOT_FURNITURE:
        return False
    near = front.fittings.near
    is_thicker = near.size[:, 2] > panel.thickness + _WIDEST_SEAM
    if not (is_thicker & (near.high[:, 1] > panel.half[1]) & (near.low[:, 0] < 0) & (near.high[:, 0] > 0)).any():
        return False
    opening = front.opening
    is_in_hole = opening.over_the_floor <= _ON_THE_FLOOR and opening.is_seated.all() and opening.is_passage
    is_alone = is_in_hole and not _is_fellow_front(front).any()
    return bool(is_alone and front.own_relief.is_covered.mean() >= _LEAST_COVERED)


def _side_as_a_twin(front: Front, parts: list[Part]) -> Floats | None:
    """The second leaf of a pair meets the first at its free edge."""
    panel = front.panel
    for part in parts:
        if part.hinge_side is None or not part.hinge_side[0] or abs(part.shut.height - panel.height) > _TWIN_WITHIN:
            continue
        free_edge_world = part.shut.point_world(part.shut.edge_at(-part.hinge_side) - part.shut.thickness / 2 * OUT)
        across, up, out = panel.from_world[:3] @ (*free_edge_world, 1.0)
        facing = panel.to_world[:3, 2] @ part.shut.to_world[:3, 2]
        gaps = (abs(across) - panel.half[0], up, out + panel.thickness / 2, (part.shut.width - panel.width) / 2)
        if facing > 0 and np.abs(gaps).max() <= _TWIN_WITHIN and part.joint.source != GUESS:
            return -ACROSS * np.sign(across)
    return None


def _closes_a_cupboard(front: Front, opening: Opening, least_seated: int = 3) -> bool:
    if front.words & _NOT_FURNITURE or opening.is_seated.sum() < least_seated:
        return False
    return opening.is_exposed and opening.is_cupboard


def _drawer(front: Front, source: str = "geometry") -> Part | None:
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
    elif not _closes_a_cupboard(front, opening):
        return None
    depth = front.box_depth or (opening.depth if opening.depth >= SHALLOWEST_BOX else _DEPTH_OF_A_BLOCK)
    travel = max(min(_DRAWER_TRAVEL * depth, _LONGEST_TRAVEL), value)
    return Part(front.shells(has_box=True), replace(joint, range=(0.0, travel)), shut)


def _sliding(front: Front, slide: Slide) -> Part | None:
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


def _hinged(front: Front, side: Floats, source: str = "geometry", *, is_vouched_for: bool = False) -> Part | None:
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


def _is_a_room_door(front: Front, hinge: Hinge, opening: Opening) -> bool:
    """A stretch of wall with a switch on it is none."""
    if front.is_two_sided:
        return True
    if not opening.is_in_a_wall or not front.grips:
        return False
    grip = front.grips[0]
    is_at_hand = _HANDLE_HEIGHTS[0] <= 1 / 2 + grip.position[1] / front.panel.height <= _HANDLE_HEIGHTS[1]
    is_leaf = front.panel.thickness <= _THICKEST_LEAF and grip.stand_off >= FULL_STAND_OFF * 2 / 3
    return bool(is_at_hand and (marked_hinge(front, hinge.side) is not None or (is_leaf and opening.is_seated[3])))


def _room_door(front: Front, hinge: Hinge, opening: Opening) -> Part:
    """It opens as it stands ajar, away from its stop, towards its hinges or its wall's nearer face, or either way."""
    panel = front.panel
    is_marked = marked_hinge(front, hinge.side) is not None
    in_front, behind = opening.stops()
    way = np.sign(hinge.turn) or int(behind) - int(in_front)
    off_middle = hinge.pivot[2] + panel.thickness / 2
    if not way and is_marked and abs(off_middle) > panel.thickness / 4:
        way = np.sign(off_middle)
    if not way:
        in_front, behind = opening.reveals()
        way = int(behind) - int(in_front)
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
