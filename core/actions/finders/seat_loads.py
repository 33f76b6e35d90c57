"""What has been left on a seat. Its own cushions and pillows do not count."""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import UP_STANCE, inverted, transform_points
from ...base.words import words_in
from ...scene.footprints import Footprint, footprint_of
from ...scene.model import Scene, SceneObject
from ...scene.obstacles import Obstacles
from ...scene.surroundings import obstacles_of_parts
from ..fitting.probes import lattice

_SOFT_WORDS = {"cushion", "pillow", "blanket", "throw", "duvet", "quilt"}
_LEFTS = np.linspace(-0.14, 0.14, 15)
_AHEADS = np.linspace(-0.08, 0.24, 17)
_TALLEST_LOAD = 1.0
_LARGEST_LOAD = 1.2
_LOWEST_SUPPORT = 0.2
_BOTTOM_WITHIN = (-0.3, 0.08)  # of the socket, which may be on top of the load
_SUNK_AT_MOST = 0.07
_RESTS_WITHIN = 0.05
_THINNEST_LOAD = 0.012
_LEAST_COVER = 0.02
_LEAST_BORNE = 0.35
_PAD_COVER = 0.7
_NARROWEST_PAD = 0.27
_PLUMPEST_PAD = 0.45  # thickness over width
_NARROWEST_THICK_PAD = 0.43
_NARROWEST_PILLOW = 0.25
_PLUMPEST_PILLOW = 0.6  # thickness over width
_PILLOW_BEHIND = -0.02  # its middle, from the hips
_LEANS_WITHIN = 0.04
_MOST_POINTS = 400


def load_on_seat(solids: Sequence[SceneObject], stance_to_world: Floats, seat_height: float) -> SceneObject | None:
    """Something among some solids that lies where the hips and thighs would go."""
    raised = [item for item in solids if _may_lie_on(item, stance_to_world[2, 3], seat_height)]
    if not raised:
        return None
    from_above = lattice(left=_LEFTS, up=seat_height + _TALLEST_LOAD, ahead=_AHEADS).reshape(-1, 3)
    close_above = lattice(left=_LEFTS, up=seat_height + _SUNK_AT_MOST, ahead=_AHEADS)
    under = obstacles_of_parts(solids, stance_to_world).cast(close_above, -UP_STANCE, -_BOTTOM_WITHIN[0])
    seat_cells = max((under.obstacles >= 0).sum(), 1)
    covers = {}
    for item in raised:
        hits = obstacles_of_parts([item], stance_to_world).cast(from_above, -UP_STANCE, _TALLEST_LOAD + _SUNK_AT_MOST)
        cover = hits.obstacles >= 0
        if cover.any() and not _is_pad([item], cover.sum() / seat_cells):
            others = obstacles_of_parts((other for other in solids if other is not item), stance_to_world)
            if _is_borne(item, others, hits.points[cover]) and not _is_pillow(item, others):
                covers[item] = cover
    share = np.any(list(covers.values()), axis=0).sum() / seat_cells
    if share < _LEAST_COVER or (len(covers) > 1 and _is_pad(list(covers), share)):
        return None  # buttons, or slats on a board
    return max(covers, key=lambda item: covers[item].sum())


def load_on_top(scene: Scene, top: Footprint, height_world: float) -> str | None:
    """The name of something that stands anywhere on a hard top."""
    low_world = (*top.corners.min(axis=0), height_world + _THINNEST_LOAD)
    for item in scene.solids_within(low_world, (*top.corners.max(axis=0), height_world + _RESTS_WITHIN)):
        rests = item.bounds_world[0, 2] > height_world - 2 * _THINNEST_LOAD
        if rests and not is_named_soft(item) and top.outside(footprint_of([item]).centre) < 0:
            return item.name
    return None


def _may_lie_on(item: SceneObject, floor: float, seat_height: float) -> bool:
    bottom = item.bounds_world[0, 2] - floor
    is_at_its_height = _BOTTOM_WITHIN[0] < bottom - seat_height < _BOTTOM_WITHIN[1] and bottom > _LOWEST_SUPPORT
    return is_at_its_height and footprint_of([item]).length < _LARGEST_LOAD


def is_named_soft(item: SceneObject) -> bool:
    return not _SOFT_WORDS.isdisjoint(words_in(item.label))


def _is_borne(item: SceneObject, others: Obstacles, tops_stance: Floats) -> bool:
    """Whether a surface lies right under a thing, as none does under the seat's own slats."""
    origins = tops_stance.copy()
    origins[:, 1] = item.bounds_world[0, 2] - others.frame_to_world[2, 3] + _SUNK_AT_MOST
    hits = others.cast(origins, -UP_STANCE, _SUNK_AT_MOST + _RESTS_WITHIN)
    stands_out = tops_stance[:, 1] - hits.points[:, 1] > _THINNEST_LOAD
    return bool(((hits.obstacles >= 0) & stands_out).mean() > _LEAST_BORNE)


def _is_pad(parts: list[SceneObject], share_covered: float) -> bool:
    """It is as wide as a sofa's cushion, or thin and covers the seat."""
    width = footprint_of(parts).width
    is_thin = max(np.ptp(part.bounds_world[:, 2]) for part in parts) <= _PLUMPEST_PAD * width
    return width >= _NARROWEST_THICK_PAD or (is_thin and width >= _NARROWEST_PAD and share_covered >= _PAD_COVER)


def _is_pillow(item: SceneObject, others: Obstacles) -> bool:
    """It is broad and flat, and leans on the back or an arm. A bag or a case stands by itself."""
    points_stance = transform_points(inverted(others.frame_to_world), item.vertices_world())
    points_stance = points_stance[:: len(points_stance) // _MOST_POINTS + 1]
    _, axes = np.linalg.eigh(np.cov(points_stance.T))
    thickness, width, _ = np.sort(np.ptp(points_stance @ axes, axis=0))
    if width < _NARROWEST_PILLOW or thickness > _PLUMPEST_PILLOW * width:
        return False
    left, _, ahead = (points_stance.min(axis=0) + points_stance.max(axis=0)) / 2
    if ahead > _PILLOW_BEHIND and abs(left) < _LEFTS[-1]:
        return False
    upper = points_stance[points_stance[:, 1] > points_stance[:, 1].min() + _SUNK_AT_MOST + _LEANS_WITHIN]
    return bool(len(upper) and (others.nearest(upper, _LEANS_WITHIN).obstacles >= 0).any())
