"""How many people fit along a run of lanes, and where each one sits."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ...base.arrays import Floats
from .seat_lanes import Lanes
from .seat_surfaces import CELL

_WIDTH_A_PERSON = 0.55
_CLOSEST_NEIGHBOURS = 0.48
_MEASURING_SLACK = 0.06  # a cushion's rounded ends do not count as level, but are room all the same
_NARROWEST_SEAT = 0.28
_SHALLOWEST_SEAT = 0.24
SHALLOWEST_PLANK = 0.16
_HIPS_HALF_WIDTH = 0.19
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


def places_along(lanes: Lanes, run: slice, shallowest: float = _SHALLOWEST_SEAT) -> list[Place]:
    width = (run.stop - run.start) * CELL
    if width < _NARROWEST_SEAT - CELL / 2:
        return []
    for count in range(max(int((width + _MEASURING_SLACK) / _WIDTH_A_PERSON), 1), 0, -1):
        if centres := _spread(lanes.depth[run], count, shallowest):
            share = min([width / count, *np.diff(centres) * CELL])
            return [_place(lanes, run.start + centre, share, count > 1) for centre in centres]
    return []


def _spread(depths: Floats, count: int, shallowest: float) -> list[float]:
    """Lanes for `count` people: evenly spaced, but moved aside from pillows. Empty if they do not fit."""
    lanes = np.arange(2 * len(depths) - 1) / 2  # half lanes, so that a middle is always among them
    if len(depths) * CELL < 1.3 * _WIDTH_A_PERSON:
        middle = (len(depths) - 1) / 2
        return [middle] if depths[max(int(middle) - 2, 0) : int(middle) + 3].max() >= shallowest else []
    room = ndimage.minimum_filter1d(np.minimum(depths, 0.5), 2 * round(_HIPS_HALF_WIDTH / CELL) - 1, mode="constant")
    room = np.interp(lanes, np.arange(len(depths)), room)
    shortfall = np.maximum(min(room.max(), 0.45) - 0.03 - room, 0)
    discomfort = np.where(room < shallowest - 0.05, np.inf, (shortfall / 0.05) ** 2)
    gap = round(2 * _CLOSEST_NEIGHBOURS / CELL)
    totals: list[Floats] = []
    for person in range(count):
        cost = discomfort + ((lanes + 0.5 - (person + 0.5) * len(depths) / count) * CELL / 0.1) ** 2
        if totals:
            cost = cost + np.r_[np.full(gap, np.inf), np.minimum.accumulate(totals[-1])][: len(lanes)]
        totals.append(cost)
    if not np.isfinite(totals[-1].min()):
        return []
    chosen = [int(totals[-1].argmin())]
    for total in totals[-2::-1]:
        chosen.append(int(total[: chosen[-1] - gap + 1].argmin()))
    return lanes[chosen[::-1]].tolist()


def _place(lanes: Lanes, lane: float, width: float, may_curve: bool) -> Place:
    near = lanes.around(round(lane), 0.1)
    depth, backed = float(np.median(lanes.depth[near])), bool(lanes.backed[near].mean() > 0.3)
    behind_edge = depth - _HIPS_TO_BACKREST if backed else max(depth / 2, depth - 0.17)
    behind_edge = float(np.clip(behind_edge, min(0.12, depth / 2), _DEEPEST_HIPS))
    hips = lanes.point(lane, behind_edge)
    yaw = np.arctan2(lanes.front[1], lanes.front[0]) + (_curve(lanes, round(lane)) if may_curve else 0.0)
    return Place(hips, np.array([np.cos(yaw), np.sin(yaw)]), float(width), backed, behind_edge)


def _curve(lanes: Lanes, lane: int) -> float:
    """How far a curved sofa has turned here. Its front and back turn together; a pillow or round corner is only one."""
    near = lanes.around(lane, 0.16)
    lines = np.c_[lanes.edge[near], lanes.edge[near] - lanes.depth[near]]
    front, back = -np.arctan(np.polyfit(lanes.across[near], lines, 1)[0])
    return float(front) if min(abs(front), abs(back)) > _CURVED_FROM and abs(front - back) < 2 * _CURVED_FROM else 0.0
