"""What has been left on a seat. Its own cushions and pillows do not count."""

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import UP_STANCE
from ...base.words import words_in
from ...scene.footprints import Footprint, footprint_of
from ...scene.model import Scene, SceneObject
from ...scene.obstacles import Obstacles
from ...scene.surroundings import obstacles_of_parts
from ..fitting.probes import lattice

_SOFT_WORDS = {"cushion", "pillow", "blanket", "throw", "duvet", "quilt"}
_LEFTS = np.linspace(-0.14, 0.14, 15)
_AHEADS = np.linspace(-0.08, 0.2, 15)
_REACH = 0.35
_TALLEST_LOAD = 1.0
_LARGEST_LOAD = 1.2
_LOWEST_SUPPORT = 0.2
_BOTTOM_WITHIN = (-0.3, 0.08)  # of the socket, which may be on top of the load
_SUNK_AT_MOST = 0.05
_RESTS_WITHIN = 0.04
_THINNEST_LOAD = 0.012
_LEAST_COVER = 0.03
_LEAST_BORNE = 0.6
_PAD_COVER = 0.8
_NARROWEST_PAD = 0.27
_THICKEST_PAD = 0.13
_NARROWEST_THICK_PAD = 0.43
_NARROWEST_PILLOW = 0.27
_PILLOW_COVER = 0.3
_THINNEST_PILLOW = 0.12


def load_on_seat(scene: Scene, stance_to_world: Floats, seat_height: float) -> str | None:
    """The name of something that lies where the hips and thighs would go."""
    seat_world = stance_to_world[:3, 3] + (0.0, 0.0, seat_height)
    near = scene.solids_within(seat_world - _REACH, seat_world + _REACH)
    raised = [item for item in near if _may_lie_on(item, stance_to_world[2, 3], seat_height)]
    if not raised:
        return None
    from_above = lattice(left=_LEFTS, up=seat_height + _TALLEST_LOAD, ahead=_AHEADS).reshape(-1, 3)
    close_above = lattice(left=_LEFTS, up=seat_height + _SUNK_AT_MOST, ahead=_AHEADS)
    on_seat = obstacles_of_parts(near, stance_to_world).cast(close_above, -UP_STANCE, -_BOTTOM_WITHIN[0]).obstacles >= 0
    seat_cells = max(on_seat.sum(), 1)
    covers = {}
    for item in raised:
        hits = obstacles_of_parts([item], stance_to_world).cast(from_above, -UP_STANCE, _TALLEST_LOAD + _SUNK_AT_MOST)
        cover = hits.obstacles >= 0
        if cover.any() and not _is_upholstery([item], cover.sum() / seat_cells):
            others = obstacles_of_parts((other for other in near if other is not item), stance_to_world)
            if _is_borne(others, hits.points[cover], item.bounds_world[0, 2] - stance_to_world[2, 3]):
                covers[item] = cover
    share = np.any(list(covers.values()), axis=0).sum() / seat_cells
    if share < _LEAST_COVER or (len(covers) > 1 and _is_upholstery(list(covers), share)):
        return None  # buttons, or slats on a board
    return max(covers, key=lambda item: covers[item].sum()).name


def load_on_top(scene: Scene, top: Footprint, height_world: float) -> str | None:
    """The name of something that stands anywhere on a hard top."""
    low_world = (*top.corners.min(axis=0), height_world + _THINNEST_LOAD)
    for item in scene.solids_within(low_world, (*top.corners.max(axis=0), height_world + _RESTS_WITHIN)):
        rests = item.bounds_world[0, 2] > height_world - 2 * _THINNEST_LOAD
        if rests and not _is_named_soft(item) and top.outside(footprint_of([item]).centre) < 0:
            return item.name
    return None


def _may_lie_on(item: SceneObject, floor: float, seat_height: float) -> bool:
    bottom = item.bounds_world[0, 2] - floor
    is_at_its_height = _BOTTOM_WITHIN[0] < bottom - seat_height < _BOTTOM_WITHIN[1] and bottom > _LOWEST_SUPPORT
    return is_at_its_height and not _is_named_soft(item) and footprint_of([item]).length < _LARGEST_LOAD


def _is_named_soft(item: SceneObject) -> bool:
    return not _SOFT_WORDS.isdisjoint(words_in(item.label))


def _is_borne(others: Obstacles, tops_stance: Floats, bottom: float) -> bool:
    """Whether a surface lies right under a thing, as none does under the seat's own slats."""
    origins = tops_stance * (1, 0, 1) + (0.0, bottom + _SUNK_AT_MOST, 0.0)
    hits = others.cast(origins, -UP_STANCE, _SUNK_AT_MOST + _RESTS_WITHIN)
    return bool(
        ((hits.obstacles >= 0) & (tops_stance[:, 1] - hits.points[:, 1] > _THINNEST_LOAD)).mean() > _LEAST_BORNE
    )


def _is_upholstery(parts: list[SceneObject], share: float) -> bool:
    """A pad covers the seat. A pillow is as large, but stands at its edge and takes only a little of it."""
    footprint = footprint_of(parts)
    thickness = max(np.ptp(part.bounds_world[:, 2]) for part in parts)
    if footprint.width >= _NARROWEST_THICK_PAD:
        return True
    if share >= _PAD_COVER:
        return footprint.width >= _NARROWEST_PAD and thickness <= _THICKEST_PAD
    is_large = sorted((footprint.length, footprint.width, thickness))[1] >= _NARROWEST_PILLOW
    return is_large and share < _PILLOW_COVER and footprint.width > _THINNEST_PILLOW
