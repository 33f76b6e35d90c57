"""The cracks between a seat's cushions. A height map is too coarse to show them, so they are probed with rays."""

import numpy as np

from ...base.arrays import Floats, unit
from ...base.coordinates import UP_WORLD
from ...base.curves import runs
from ...base.ranks import median, percentile_of_rows
from ...scene import rasters
from ...scene.obstacles import Obstacles
from ...scene.pieces import Piece
from ...scene.surroundings import obstacles_of_parts
from .seat_lanes import Lanes
from .seat_surfaces import CELL, Surface

NARROWEST_CUSHION = 0.38
_STEPS_A_LANE = 4
_STEP = CELL / _STEPS_A_LANE
_ROWS = 9
_ROWS_BEHIND_THE_EDGE = (0.07, 0.42)
_SHORT_OF_THE_BACK = 0.06
_PROBED_FROM = 0.15  # over the seat
_DEEPEST = 0.06
_WALL_DEPTHS = (0.004, 0.015, 0.03, 0.05)
_WIDEST_GROOVE = 0.2
_CROWN_PERCENTILE = 70  # of a row's heights; what is higher may be a pillow
_WANDERS_BY = 0.025
_ROWS_THAT_MAY_LACK_IT = 30  # per cent
_SHALLOWEST_CRACK = 0.012
_SHARE_OF_THE_DEEPEST = 0.6
_BESIDE_AN_ARM = 0.12


def cracks_along(piece: Piece, surface: Surface, lanes: Lanes, run: slice) -> list[float]:
    """The lanes, counted from the start of a run, in which one cushion ends and the next begins.

    A crack runs from the front to the back, which tufts do not. It is among the deepest lines of its seat, which
    stitching is not. And it is a cushion's width from the next, which slats and ribs are not.
    """
    if (run.stop - run.start) * CELL < 2 * NARROWEST_CUSHION:
        return []
    obstacles = obstacles_of_parts(piece.members, surface.relief.grid.plan_to_world)
    tops_plan = _tops(obstacles, surface, lanes, run)
    depths = np.minimum(_groove_depths(tops_plan[..., 2]) + _wall_depths(obstacles, tops_plan), _DEEPEST)
    widened = rasters.highest(depths, (1, 2 * round(_WANDERS_BY / _STEP) + 1))
    lines = percentile_of_rows(widened.T, _ROWS_THAT_MAY_LACK_IT)
    margin = round(_BESIDE_AN_ARM / _STEP)
    deep_enough = max(_SHALLOWEST_CRACK, _SHARE_OF_THE_DEEPEST * lines[margin:-margin].max())
    stretches = runs(lines >= deep_enough)
    if any((last + 1 - first) * _STEP > _WIDEST_GROOVE + 2 * _WANDERS_BY for first, last in stretches):
        return []  # so many that they run together
    middles = np.array([(first + last) / 2 for first, last in stretches])
    middles = middles[(middles > margin) & (middles < len(lines) - margin)]
    if (np.diff(middles) * _STEP < NARROWEST_CUSHION).any():
        return []
    return (middles / _STEPS_A_LANE).tolist()


def _tops(obstacles: Obstacles, surface: Surface, lanes: Lanes, run: slice) -> Floats:
    """Points (rows, steps, 3) of the seat in the plan frame. The rows follow its front edge."""
    nearest, furthest = _ROWS_BEHIND_THE_EDGE
    behind_edge = np.linspace(nearest, min(furthest, median(lanes.depth[run]) - _SHORT_OF_THE_BACK), _ROWS)
    steps = np.arange(run.start, run.stop - 1, 1 / _STEPS_A_LANE)
    spots = lanes.points(steps, behind_edge[:, None])
    origins = np.insert(spots, 2, surface.height + _PROBED_FROM, axis=2)
    hits = obstacles.cast(origins, -UP_WORLD, 2 * _PROBED_FROM)
    heights = np.where(hits.obstacles >= 0, hits.points[..., 2], surface.height - _PROBED_FROM)
    return np.dstack([spots, heights])


def _groove_depths(heights: Floats) -> Floats:
    level = np.minimum(heights, percentile_of_rows(heights, _CROWN_PERCENTILE)[:, None])
    return rasters.closed(level, (1, round(_WIDEST_GROOVE / _STEP) + 1)) - level


def _wall_depths(obstacles: Obstacles, tops_plan: Floats) -> Floats:
    """How far a wall goes down from just under the surface. Two shells that touch have one, but leave no groove."""
    onward = np.diff(tops_plan, axis=1, append=2 * tops_plan[:, -1:] - tops_plan[:, -2:-1])
    directions = unit(onward)
    depths = np.zeros(tops_plan.shape[:2])
    is_walled = np.ones(depths.shape, bool)
    for depth in _WALL_DEPTHS:
        is_asked = rasters.highest(is_walled, (1, 3))  # only a wall that has come so far can go deeper
        meets = np.zeros(depths.shape, bool)
        hits = obstacles.cast(tops_plan[is_asked] - depth * UP_WORLD, directions[is_asked], 2 * _STEP)
        meets[is_asked] = hits.obstacles >= 0
        is_walled &= rasters.highest(meets, (1, 3))
        if not is_walled.any():
            break
        depths[is_walled] = depth
    return depths
