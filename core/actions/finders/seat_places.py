"""How many people fit along a run of lanes, and where each one sits."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.ranks import median
from ...scene import rasters
from .seat_lanes import Lanes
from .seat_surfaces import CELL

_WIDTH_A_PERSON = 0.55
_CLOSEST_NEIGHBOURS = 0.48
_MEASURING_SLACK = 0.06  # a cushion's rounded ends do not count as level, but are room all the same
_NARROWEST_SEAT = 0.28
_SHALLOWEST_SEAT = 0.24
SHALLOWEST_PLANK = 0.16
_HIPS_HALF_WIDTH = 0.19
_CLEAR_OF_A_CRACK = 0.15
_PLAY, _PLAY_ON_A_CUSHION = 0.1, 0.06  # from an even spacing
_DEEPEST_HIPS = 0.35  # behind the front edge, where the calves meet it
_HIPS_TO_BACKREST = 0.15
_CURVED_FROM = np.radians(10)


class Place(NamedTuple):
    """Where the hips go (2,) and the way they face (2,), in the relief's plan frame."""

    hips: Floats
    front: Floats
    width: float
    backed: bool
    behind_edge: float

    def for_body(self, size: float) -> "Place":
        """Shorter thighs sit nearer to the front edge."""
        return self.moved_forward(max(self.behind_edge - _DEEPEST_HIPS * size, 0.0))

    def moved_forward(self, forward: float) -> "Place":
        return self._replace(hips=self.hips + forward * self.front, behind_edge=self.behind_edge - forward)


def places_along(
    lanes: Lanes, run: slice, shallowest: float = _SHALLOWEST_SEAT, cracks: Sequence[float] = ()
) -> list[Place]:
    """`cracks` are the lanes of the run between its cushions. They count for nothing if no cushion has room."""
    depths = lanes.depth[run]
    width = len(depths) * CELL
    if width < _NARROWEST_SEAT - CELL / 2:
        return []
    centres = _on_cushions(depths, cracks, shallowest) if cracks else []
    centres = centres or _on_one_seat(depths, shallowest)
    if not centres:
        return []
    share = min([width / len(centres), *np.diff(centres) * CELL])
    return [_place(lanes, run.start + centre, share, len(centres) > 1) for centre in centres]


def _people_on(width: float) -> int:
    return max(int((width + _MEASURING_SLACK) / _WIDTH_A_PERSON), 1)


def _evenly(first: float, last: float, count: int) -> Floats:
    return first + (np.arange(count) + 0.5) * (last - first) / count


def _on_one_seat(depths: Floats, shallowest: float) -> list[float]:
    if len(depths) * CELL < 1.3 * _WIDTH_A_PERSON:
        middle = (len(depths) - 1) / 2
        return [middle] if depths[max(int(middle) - 2, 0) : int(middle) + 3].max() >= shallowest else []
    lanes, discomfort = _discomfort(depths, shallowest)
    for count in range(_people_on(len(depths) * CELL), 0, -1):
        wanted = _evenly(-0.5, len(depths) - 0.5, count)
        if centres := _spread(lanes, [discomfort + _cost_of_moving(lanes, lane, _PLAY) for lane in wanted]):
            return centres
    return []


def _on_cushions(depths: Floats, cracks: Sequence[float], shallowest: float) -> list[float]:
    """Each person keeps to one cushion. Where those are too narrow for neighbours, some stay empty."""
    lanes, discomfort = _discomfort(depths, shallowest)
    discomfort[np.abs(lanes[:, None] - cracks).min(axis=1) * CELL < _CLEAR_OF_A_CRACK] = np.inf
    deep = np.flatnonzero(depths >= shallowest)  # a cushion may go on in front of an arm
    if not len(deep):
        return []
    costs: dict[float, Floats] = {}
    for first, last in pairwise([deep[0] - 0.5, *cracks, deep[-1] + 0.5]):
        width = (last - first) * CELL
        on_it = np.where((lanes > first) & (lanes < last), discomfort, np.inf)
        if np.isfinite(on_it).any():
            count = max(_people_on(width), 2 if width >= 2 * _CLOSEST_NEIGHBOURS else 1)
            for lane in _evenly(first, last, count):
                costs[lane] = on_it + _cost_of_moving(lanes, lane, _PLAY_ON_A_CUSHION)
    while costs:
        if centres := _spread(lanes, list(costs.values())):
            return centres
        del costs[_most_crowded(list(costs))]
    return []


def _most_crowded(wanted: list[float]) -> float:
    """Of the first two that are too close, the second. Failing that, of the closest two."""
    gaps = np.diff(wanted) * CELL
    return wanted[1 + int(np.where(gaps < _CLOSEST_NEIGHBOURS, 0.0, gaps).argmin())]


def _cost_of_moving(lanes: Floats, wanted: float, play: float) -> Floats:
    return ((lanes - wanted) * CELL / play) ** 2


def _discomfort(depths: Floats, shallowest: float) -> tuple[Floats, Floats]:
    """Half lanes, so that a middle is always among them, and what a pillow or an end costs someone in each."""
    lanes = np.arange(2 * len(depths) - 1) / 2
    room = rasters.lowest(np.minimum(depths, 0.5), 2 * round(_HIPS_HALF_WIDTH / CELL) - 1, outside=0.0)
    room = np.interp(lanes, np.arange(len(depths)), room)
    shortfall = np.maximum(min(room.max(), 0.45) - 0.03 - room, 0)
    return lanes, np.where(room < shallowest - 0.05, np.inf, (shortfall / 0.05) ** 2)


def _spread(lanes: Floats, costs: Sequence[Floats]) -> list[float]:
    """The cheapest lanes for a row of people, who each have a cost for every lane. Empty if they do not fit."""
    gap = round(2 * _CLOSEST_NEIGHBOURS / CELL)
    totals: list[Floats] = []
    for cost in costs:
        if totals:
            cost = cost + np.concatenate([np.full(gap, np.inf), np.minimum.accumulate(totals[-1])])[: len(lanes)]
        totals.append(cost)
    if not np.isfinite(totals[-1].min()):
        return []
    chosen = [int(totals[-1].argmin())]
    for total in totals[-2::-1]:
        chosen.append(int(total[: chosen[-1] - gap + 1].argmin()))
    return lanes[chosen[::-1]].tolist()


def _place(lanes: Lanes, lane: float, width: float, may_curve: bool) -> Place:
    near = lanes.around(round(lane), 0.1)
    depth, backed = median(lanes.depth[near]), bool(lanes.backed[near].mean() > 0.3)
    behind_edge = depth - _HIPS_TO_BACKREST if backed else max(depth / 2, depth - 0.17)
    behind_edge = min(max(behind_edge, min(0.12, depth / 2)), _DEEPEST_HIPS)
    hips = lanes.point(lane, behind_edge)
    yaw = np.arctan2(lanes.front[1], lanes.front[0]) + (_curve(lanes, round(lane)) if may_curve else 0.0)
    return Place(hips, np.array([np.cos(yaw), np.sin(yaw)]), float(width), backed, behind_edge)


def _curve(lanes: Lanes, lane: int) -> float:
    """How far a curved sofa has turned here. Its front and back turn together; a pillow or round corner is only one."""
    near = lanes.around(lane, 0.16)
    lines = np.array([lanes.edge[near], lanes.edge[near] - lanes.depth[near]]).T
    offsets = lanes.across[near] - lanes.across[near].mean()
    front, back = -np.arctan(offsets @ lines / (offsets @ offsets))
    return float(front) if min(abs(front), abs(back)) > _CURVED_FROM and abs(front - back) < 2 * _CURVED_FROM else 0.0
