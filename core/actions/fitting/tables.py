"""The table, desk, counter or keyboard that a seat faces."""

from typing import NamedTuple

import numpy as np

from ...base.coordinates import AHEAD_STANCE, UP_STANCE
from ...scene.obstacles import Obstacles
from .probes import Ledge, lattice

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
_HAND_LANES = np.arange(0.08, 0.25, 0.01)
_UNDER_A_PALM = np.array([0.12, 0.17])
_FURTHEST_PAST_THE_EDGE = 0.12
_OVER_THE_PLATES = (0.045, 0.06, 0.075)
_CLEAR_UP_TO = 0.8
_LEAST_ROOM_FOR_A_HAND = 0.15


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


def place_for_a_hand(obstacles: Obstacles, table: Table, sign: float, size: float) -> Ledge | None:
    """On one side, from the edge to the first cup or jug. With one of those at the edge, there is none."""
    # The edge under a hand may be further off than the one ahead, on a round table or at a corner.
    aheads = table.edge + np.arange(_STEP / 2, _FURTHEST_PAST_THE_EDGE, _STEP)
    over_it = lattice(left=sign * size * _UNDER_A_PALM, up=table.height + _LAID_WITHIN, ahead=aheads)
    is_under = (obstacles.cast(over_it, -UP_STANCE, _LAID_WITHIN + 2 * _LEVEL_WITHIN).obstacles >= 0).all(axis=(0, 1))
    if not is_under.any():
        return None
    edge = float(aheads[is_under.argmax()]) - _STEP / 2
    heights = table.height + np.array(_OVER_THE_PLATES)
    origins = lattice(left=sign * size * _HAND_LANES, up=heights, ahead=edge)
    room = min(float(obstacles.cast(origins, AHEAD_STANCE, _CLEAR_UP_TO).distances.min()), _CLEAR_UP_TO)
    if room < size * _LEAST_ROOM_FOR_A_HAND:
        return None
    ahead = edge + np.array([0.0, room])
    return Ledge(ahead=ahead, heights=np.full(2, table.height), object=table.object, is_table=True)
