"""Knows a bed by its shape, and offers its edges."""

import numpy as np

from ...base.arrays import Floats
from .found_seats import Seat
from .seat_lanes import Lanes
from .seat_places import Place
from .seat_surfaces import CELL, Surface

_HEIGHTS = (0.28, 0.72)
_HIGHEST_NAMED = 0.82
_LENGTHS = (1.4, 2.5)  # pillows hide some of it
_SHORTEST_BARE = 1.8
_WIDTHS = (0.74, 2.5)
_FILLS_ITS_RECTANGLE = 0.7
_DEEPEST_SOFA = 0.85
_TABLE_HEIGHT_FROM = 0.6
_LOWEST_DINING_TABLE = 0.68
_SOFT_BELOW = 0.65
_TABLE_FLAT_FROM = 0.85
_PILLOW_RISE = 0.05
_HEAD_WITHIN = 0.38
_MIDDLE_PERCENTILES = np.linspace(20, 80, 9)
_CLEAR_OF_THE_HEAD = 0.65
_HALF_A_PLACE = 0.27
_PLACES_APART = 0.1
_HIPS_BEHIND_EDGE = ((0.5, 0.65), (0.27, 0.2))  # by height: on a high bed, people perch
_PLACE_WIDTH = 0.55


def bed_seats(surface: Surface, sides: list[Lanes], is_named: bool) -> list[Seat] | None:
    """A seat for each edge but the head, with the spots along it as its sides. None if the surface is no bed."""
    if not has_a_beds_size(surface, is_named) or any(_is_a_sofas_front(side) for side in sides):
        return None
    length, width = surface.size
    # The side that faces away from the head has the headboard or the pillows behind it.
    ends = sides if length - width < _CLEAR_OF_THE_HEAD else sides[2:]
    foot = max(ends, key=lambda side: _rise_behind(surface, side.front))
    has_head = _rise_behind(surface, foot.front) >= _PILLOW_RISE
    if surface.height > _TABLE_HEIGHT_FROM:
        is_bed = has_head and (surface.flat_share < _TABLE_FLAT_FROM or surface.height < _LOWEST_DINING_TABLE)
    else:
        is_bed = has_head or (surface.flat_share < _SOFT_BELOW and length >= _SHORTEST_BARE)
    if not (is_bed or is_named):
        return None
    edges = [side for side in sides if side.front @ foot.front > -0.5 or not has_head]
    # With boards at both ends, or one end under a bunk, the head is a guess.
    is_sure = has_head and _rise_behind(surface, -foot.front) < _PILLOW_RISE and not surface.relief.hidden.any()
    spots = (_spots_along(surface, side, foot.front if is_sure else None) for side in edges)
    return [Seat(surface, places, noun="bed") for places in spots if places]


def has_a_beds_size(surface: Surface, is_named: bool) -> bool:
    length, width = surface.size
    return (
        _HEIGHTS[0] <= surface.height <= (_HIGHEST_NAMED if is_named else _HEIGHTS[1])
        and _LENGTHS[0] <= length <= _LENGTHS[1]
        and _WIDTHS[0] <= width <= _WIDTHS[1]
        and surface.area >= _FILLS_ITS_RECTANGLE * length * width
    )


def _is_a_sofas_front(side: Lanes) -> bool:
    """Most of it is open, with a backrest in reach."""
    reached = side.backed & (side.depth < _DEEPEST_SOFA)
    return bool(reached.sum() > max(0.4 * len(side.open), _LENGTHS[0] / 2 / CELL))


def _rise_behind(surface: Surface, front_plan: Floats) -> float:
    """How high the far end reaches over the mattress, across the middle of its width."""
    left_plan = np.array([-front_plan[1], front_plan[0]])
    ahead = surface.points_plan @ front_plan
    across = np.percentile(surface.points_plan @ left_plan, _MIDDLE_PERCENTILES)
    along = ahead.min() + np.arange(-_HEAD_WITHIN, _HEAD_WITHIN, CELL)
    cells = surface.relief.grid.to_cells(across[:, None, None] * left_plan + along[:, None] * front_plan)
    rows, columns = np.clip(cells.round().astype(int), 0, np.array(surface.mask.shape) - 1).transpose(2, 0, 1)
    return float(np.median(surface.relief.heights[rows, columns].max(axis=1)) - surface.height)


def _spots_along(surface: Surface, side: Lanes, to_foot_plan: Floats | None) -> list[Place]:
    """The middle of the free stretch comes first."""
    behind_edge = float(np.interp(surface.height, *_HIPS_BEHIND_EDGE))
    margin = round(_HALF_A_PLACE / CELL)
    step = round(_PLACES_APART / CELL)
    lanes = [lane for run in side.runs() for lane in range(run.start + margin, run.stop - margin, step)]
    spots = [side.point(lane, behind_edge) for lane in lanes if side.depth[lane] > 2 * behind_edge]
    if to_foot_plan is not None:
        foot_end = (surface.points_plan @ to_foot_plan).max()
        head_end = min((surface.points_plan @ to_foot_plan).min(), foot_end - _SHORTEST_BARE)
        spots = [spot for spot in spots if spot @ to_foot_plan > head_end + _CLEAR_OF_THE_HEAD]
    middle = np.mean(spots, axis=0) if spots else 0.0
    return [
        Place(hips=spot, front=side.front, width=_PLACE_WIDTH, backed=False, behind_edge=behind_edge)
        for spot in sorted(spots, key=lambda spot: round(float(np.linalg.norm(spot - middle)), 3))
    ]
