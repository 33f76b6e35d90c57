"""The table, desk, counter or keyboard that a seat faces."""

from typing import NamedTuple

import numpy as np

from ...base.coordinates import UP_STANCE
from ...scene.obstacles import Obstacles
from .probes import lattice

_OVER_THE_SEAT = (0.13, 0.56)  # from a low piano's keys to a counter over a plain stool
_LOWEST_TOP = 0.6  # anything lower is a coffee table
_FURTHEST_EDGE = 0.78
_STEP = 0.02
_LANES = np.linspace(-0.16, 0.16, 5)
_AHEADS = np.arange(-0.3, _FURTHEST_EDGE + 0.25, _STEP)
_LEVEL_WITHIN = 0.015
_LAID_WITHIN = 0.05  # mats and plates on a top are part of it
_SHALLOWEST_TOP = 0.12
_FEWEST_LANES = 3


class Table(NamedTuple):
    """In the stance frame under a seat. `edge` is negative if the top reaches over the seat's socket."""

    height: float
    edge: float
    """How far ahead it begins."""
    turn: float
    """Radians to the left that the sitter would have to turn, to face its edge squarely."""
    object: str | None


def table_ahead(obstacles: Obstacles, seat_height: float, size: float) -> Table | None:
    """A level top that a body of some size could work at from a seat, at most a step away."""
    lowest, highest = seat_height + size * np.array(_OVER_THE_SEAT)
    lowest = max(lowest, size * _LOWEST_TOP)
    if highest <= lowest:
        return None
    origins = lattice(left=size * _LANES, up=highest, ahead=_AHEADS)
    hits = obstacles.cast(origins, -UP_STANCE, highest - lowest)
    tops = np.where(hits.obstacles >= 0, hits.points[..., 1], np.nan)[:, 0]
    found = np.sort(tops[np.isfinite(tops)])
    if not len(found):
        return None
    as_high = np.searchsorted(found, found + _LEVEL_WITHIN) - np.searchsorted(found, found - _LEVEL_WITHIN)
    height = float(found[as_high.argmax()])
    is_level = np.abs(tops - height) < _LEVEL_WITHIN
    lanes = np.flatnonzero(is_level[:, _AHEADS > 0].sum(axis=1) * _STEP >= _SHALLOWEST_TOP)
    if len(lanes) < _FEWEST_LANES:
        return None
    # The edge is where the deep part of the top begins. A backrest or an arm may be as high, but is thin.
    is_top = (tops[lanes] > height - _LEVEL_WITHIN) & (tops[lanes] < height + _LAID_WITHIN)
    run = round(_SHALLOWEST_TOP / _STEP)
    is_deep = np.lib.stride_tricks.sliding_window_view(tops[lanes] > height - _LEVEL_WITHIN, run, axis=1).all(axis=2)
    begins = is_deep & is_top[:, : is_deep.shape[1]]
    has_edge = begins.any(axis=1)
    if has_edge.sum() < _FEWEST_LANES:
        return None
    edges = _AHEADS[begins.argmax(axis=1)][has_edge] - _STEP / 2
    slope, edge = np.polyfit(size * _LANES[lanes][has_edge], edges, 1)
    if edges.min() > _FURTHEST_EDGE:
        return None
    name = obstacles.name(np.bincount(hits.obstacles[:, 0][is_level]).argmax())
    return Table(height=height, edge=float(max(edge, edges.min())), turn=float(-np.arctan(slope)), object=name)
