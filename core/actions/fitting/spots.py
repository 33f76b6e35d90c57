"""Where on an object a hand or a foot goes: the spot that is most like the one that it touched on the example."""

from collections.abc import Mapping

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import AHEAD_STANCE, LEFT_STANCE, UP_STANCE
from ...interactions.contact import Toward
from ...scene.obstacles import Obstacles

DIRECTIONS: Mapping[Toward, Floats] = {
    Toward.DOWN: -UP_STANCE,
    Toward.UP: UP_STANCE,
    Toward.AHEAD: AHEAD_STANCE,
    Toward.BACK: -AHEAD_STANCE,
    Toward.LEFT: LEFT_STANCE,
    Toward.RIGHT: -LEFT_STANCE,
}
"""In a socket's frame."""
_STEP = 0.015
_STEPS_EACH_WAY = 14
_RELIEF_STEPS = 2
_RELIEF_DEPTH = 0.03
_STANDS_BACK = (0.08, 0.35)  # where rays begin: under a shelf, and over a higher top
_FURTHEST_BEYOND = 0.35
_COST_A_METRE_ACROSS = 7.0
_COST_A_METRE_ALONG = 4.0
_COST_A_METRE_OF_RELIEF = 90.0
_APPROACH = np.linspace(-0.09, 0.09, 37)


def relief_at(own: Obstacles, point: Floats, direction: Floats) -> Floats:
    """How much further off (9,) the surface lies in a square around one of its points."""
    depths, _ = _depths(own, point, direction, _STANDS_BACK[0], _RELIEF_STEPS)
    return _reliefs(depths)[0, 0]


def spot_like(own: Obstacles, expected: Floats, direction: Floats, relief: Floats) -> Floats | None:
    """Near a point, on a surface that is met along a direction."""
    within = slice(_RELIEF_STEPS, -_RELIEF_STEPS)
    across = _square(direction, _STEPS_EACH_WAY)
    best: tuple[float, Floats | None] = np.inf, None
    for back in _STANDS_BACK:
        depths, objects = _depths(own, expected, direction, back, _STEPS_EACH_WAY + _RELIEF_STEPS)
        middles = depths[within, within]
        costs = _COST_A_METRE_OF_RELIEF * np.abs(_reliefs(depths) - relief).mean(axis=2)
        costs += _COST_A_METRE_ACROSS * np.linalg.norm(across, axis=2) + _COST_A_METRE_ALONG * np.abs(middles)
        costs[objects[within, within] < 0] = np.inf
        cell = divmod(int(costs.round(3).argmin()), len(costs))
        if costs[cell] < best[0]:
            best = costs[cell], expected + across[cell] + middles[cell] * direction
    return best[1]


def travel_to_touch(own: Obstacles, centres: Floats, radii: Floats, direction: Floats, scale: float = 1.0) -> float:
    """How far some spheres go along a direction to meet a surface, coming from outside. Zero if they never do."""
    travels = scale * _APPROACH
    reach = float(radii.max() + travels[1] - travels[0]) * 2
    gaps = (own.nearest(centres + travels[:, None, None] * direction, reach).distances - radii).min(axis=1)
    meetings = np.flatnonzero((gaps[:-1] > 0) & (gaps[1:] <= 0))
    if not len(meetings):
        return 0.0
    pair = meetings[0] + np.array([1, 0])
    return float(np.interp(0.0, gaps[pair], travels[pair]))


def _square(direction: Floats, steps: int) -> Floats:
    """Offsets (N, N, 3) across one of the frame's axes."""
    first, second = np.delete(np.eye(3), np.abs(direction).argmax(), axis=0)
    ticks = _STEP * np.arange(-steps, steps + 1)
    return np.asarray(ticks[:, None, None] * first + ticks[:, None] * second)


def _depths(own: Obstacles, point: Floats, direction: Floats, back: float, steps: int) -> tuple[Floats, np.ndarray]:
    hits = own.cast(point + _square(direction, steps) - back * direction, direction, back + _FURTHEST_BEYOND)
    return hits.distances - back, hits.obstacles


def _reliefs(depths: Floats) -> Floats:
    """Around each cell (N, N, 9) but those at the border."""
    side = 2 * _RELIEF_STEPS + 1
    squares = np.lib.stride_tricks.sliding_window_view(depths, (side, side))[..., ::_RELIEF_STEPS, ::_RELIEF_STEPS]
    flat = squares.reshape(*squares.shape[:2], -1)
    return np.asarray(np.clip(flat - flat[..., 4:5], -_RELIEF_DEPTH, _RELIEF_DEPTH))
