"""How a panel opens that has no handle, if anything else says that it does."""

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import transform_points
from .fittings import SHALLOWEST_BOX
from .fronts import BOX_FACES, Front
from .handled import (
    DROPPING,
    FLUSH_WITHIN,
    HIGHEST_DRAWER,
    LOWEST_DROP,
    LOWEST_FLAP,
    SMALLEST_BARE,
    TWIN_WITHIN,
    WIDEST_SEAM,
    by_grips,
    fellow_fronts,
    outer_side,
)
from .hinging import marked_hinge
from .openings import DEEPEST_CUPBOARD
from .panels import ACROSS, OUT, UP
from .parts import GUESS, NOT_FURNITURE, THICKEST_LEAF, Part, as_drawer, as_hinged, as_sliding
from .relief import Grip
from .sliding import past_its_fellow

_THINNEST_LEAF = 0.024
_THINNEST_FRONT = 0.008
_LEAF_HEIGHTS = (1.8, 2.3)
_LEAF_WIDTHS = (0.55, 1.25)
_ON_THE_FLOOR = 0.04
_LEAST_COVERED = 0.9
_WIDEST_BARE = 1.25
_PARALLEL = 0.99
_RECESS_FROM_EDGE = 0.1
_SNUG_WITHIN = 0.025


def without_a_handle(front: Front, parts: list[Part]) -> Part | None:
    """A panel with no handle that stands out."""
    panel = front.panel
    is_large = bool(np.greater_equal((panel.width, panel.height), SMALLEST_BARE).all())
    if not is_large or front.is_one_with_its_box or panel.thickness > THICKEST_LEAF or front.grips:
        return None
    if not panel.is_upright:
        sides = [one.side for one in front.fittings.hinges if one.side[1]]
        return as_hinged(front, sides[0], GUESS) if len(sides) == 1 else None
    if (side := _side_as_a_twin(front, parts)) is not None:
        return as_hinged(front, side, is_vouched_for=True)
    if slide := past_its_fellow(front):
        return as_sliding(front, slide)
    marked = [side for side in (-ACROSS, ACROSS) if panel.is_tall and marked_hinge(front, side)]
    if _is_a_plain_leaf(front):
        return as_hinged(front, marked[0] if marked else ACROSS, is_vouched_for=True)
    if _is_the_back_or_side(front, parts):
        return None
    if len(marked) == 1 and front.fittings.hinges and _has_a_bottom_rail(front):
        part = as_hinged(front, marked[0], is_vouched_for=True)
        if part is not None and part.is_room_door and not _is_the_back_or_side(front.behind, parts):
            return part
    if panel.thickness < _THINNEST_FRONT or panel.width > _WIDEST_BARE:
        return None
    is_front = _looks_like_a_front(front)
    if (side := _side_by_its_origin(front, is_front)) is not None:
        return as_hinged(front, side)
    if (recesses := _recesses(front, is_front)) and (part := by_grips(front, recesses)):
        return part
    if not is_front or front.own_relief.is_covered.mean() < _LEAST_COVERED or front.opening.is_passage:
        return None
    return _doubtful(front) if front.opening.rim_gaps.max() <= _SNUG_WITHIN else None


def _is_the_back_or_side(front: Front, parts: list[Part]) -> bool:
    """Just behind it, a door with a handle faces another way."""
    panel = front.panel
    for part in parts:
        across, up, out = transform_points(panel.from_world, part.shut.centre_world)
        is_behind = (
            abs(across) < panel.half[0] + THICKEST_LEAF and abs(up) < panel.half[1] and -DEEPEST_CUPBOARD < out < 0
        )
        if is_behind and part.joint.source != GUESS and panel.to_world[:3, 2] @ part.shut.to_world[:3, 2] < 1 / 2:
            return True
    return False


def _side_by_its_origin(front: Front, is_front: bool) -> Floats | None:
    """Any board may have its origin in a corner, or under its middle."""
    sides = front.origin[1]
    upright = [side for side in sides if side[0]]
    return upright[0] if upright and (is_front or len(sides) == 1) else None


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
        return as_drawer(front, GUESS)
    if panel.height < LOWEST_FLAP and (front.fittings.on_face or not fellow_fronts(front).any()):
        return None  # a strip of controls, or a plinth
    if len(front.fittings.hinges) == 1:
        return as_hinged(front, front.fittings.hinges[0].side, GUESS)
    if front.words & DROPPING and panel.height >= LOWEST_DROP:
        return as_hinged(front, -UP, GUESS)
    if panel.height >= panel.width:
        return as_hinged(front, outer_side(front), GUESS)
    return as_hinged(front, UP, GUESS) if front.opening.over_the_floor > HIGHEST_DRAWER else as_drawer(front, GUESS)


def _looks_like_a_front(front: Front) -> bool:
    """By boxes alone: it is one of a row, or lies on a carcass of one piece. A carcass's own boards do neither."""
    panel = front.panel
    near = front.fittings.near
    is_around = (near.low[:, :2] <= FLUSH_WITHIN - panel.half).all(axis=1)
    is_around &= (near.high[:, :2] >= panel.half - FLUSH_WITHIN).all(axis=1)
    is_deep = (near.low[:, 2] < -SHALLOWEST_BOX) & (near.size[:, 2] < 1) & (near.high[:, 2] <= WIDEST_SEAM)
    is_its_width = near.size[:, 0] < panel.width + 2 * THICKEST_LEAF
    is_on_carcass = (is_around & is_deep & is_its_width & (near.high[:, 2] > -panel.thickness - WIDEST_SEAM)).any()
    return bool(is_on_carcass or (fellow_fronts(front).any() and (is_deep & (near.high[:, 2] < 0)).any()))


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
    if not is_sized or panel.thickness < _THINNEST_LEAF or front.words & NOT_FURNITURE:
        return False
    near = front.fittings.near
    is_thicker = near.size[:, 2] > panel.thickness + WIDEST_SEAM
    if not (is_thicker & (near.high[:, 1] > panel.half[1]) & (near.low[:, 0] < 0) & (near.high[:, 0] > 0)).any():
        return False
    opening = front.opening
    is_in_hole = opening.over_the_floor <= _ON_THE_FLOOR and opening.is_seated.all() and opening.is_passage
    is_alone = is_in_hole and not fellow_fronts(front).any()
    return bool(is_alone and front.own_relief.is_covered.mean() >= _LEAST_COVERED)


def _side_as_a_twin(front: Front, parts: list[Part]) -> Floats | None:
    """The second leaf of a pair meets the first at its free edge."""
    panel = front.panel
    for part in parts:
        if part.hinge_side is None or not part.hinge_side[0] or abs(part.shut.height - panel.height) > TWIN_WITHIN:
            continue
        free_edge_world = part.shut.point_world(part.shut.edge_at(-part.hinge_side) - part.shut.thickness / 2 * OUT)
        across, up, out = panel.from_world[:3] @ (*free_edge_world, 1.0)
        facing = panel.to_world[:3, 2] @ part.shut.to_world[:3, 2]
        gaps = (abs(across) - panel.half[0], up, out + panel.thickness / 2, (part.shut.width - panel.width) / 2)
        if facing > _PARALLEL and np.abs(gaps).max() <= TWIN_WITHIN and part.joint.source != GUESS:
            return -ACROSS * np.sign(across)
    return None
