"""Values over a run of frames."""

from functools import lru_cache
from typing import Any, Literal

import numpy as np

from .arrays import Floats, Ints

_GAUSSIAN_REACH = 4.0  # standard deviations
_SPLINE_RUN_IN = 12  # samples, over which an end's effect dies away

Edge = Literal["edge", "symmetric"]
"""Past either end, the last frame stays, or the frames come again backwards."""


def blurred(values: Floats, frames: float, edge: Edge = "edge") -> Floats:
    """By a Gaussian along the first axis."""
    reach = int(_GAUSSIAN_REACH * frames + 0.5)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / frames) ** 2)
    return np.einsum("w,tw...->t...", weights / weights.sum(), values[_windows(len(values), len(weights), edge)])


def running_max(values: np.ndarray, width: int) -> Any:
    """Over a window round each frame of the first axis."""
    return values[_windows(len(values), width, "edge")].max(axis=1)


def running_min(values: np.ndarray, width: int) -> Any:
    return values[_windows(len(values), width, "edge")].min(axis=1)


def running_mean(values: Floats, width: int) -> Floats:
    return np.asarray(values[_windows(len(values), width, "symmetric")].mean(axis=1))


@lru_cache(maxsize=256)
def _windows(count: int, width: int, edge: Edge) -> Ints:
    """The frames (T, W) round each."""
    frames = np.pad(np.arange(count), (width // 2, (width - 1) // 2), edge)
    return np.lib.stride_tricks.sliding_window_view(frames, width)


def spline_at(samples: tuple[float, ...], places: Floats, is_periodic: bool = False) -> Floats:
    """The cubic spline through even samples, at indices among them that need not be whole."""
    knots = _spline_knots(samples, is_periodic)
    places = places + (0 if is_periodic else _SPLINE_RUN_IN)
    nearest = np.floor(places).astype(int)[..., None] + np.arange(-1, 3)
    away = np.abs(places[..., None] - nearest)
    weights = ((2 - away) ** 3 - 4 * np.maximum(1 - away, 0.0) ** 3) / 6
    return np.asarray((weights * knots[nearest % len(knots)]).sum(axis=-1))


@lru_cache(maxsize=64)
def _spline_knots(samples: tuple[float, ...], is_periodic: bool) -> Floats:
    """A sample is two thirds of its knot, and a sixth of each neighbour."""
    values = np.pad(samples, 0 if is_periodic else _SPLINE_RUN_IN, "edge")
    gains = (2 + np.cos(2 * np.pi * np.fft.rfftfreq(len(values)))) / 3
    return np.fft.irfft(np.fft.rfft(values) / gains, len(values))


def smoothed(values: Floats, frames: float) -> Floats:
    """With both ends kept."""
    reach = int(_GAUSSIAN_REACH * frames) + 1
    padded = np.pad(values, [(reach, reach)] + [(0, 0)] * (values.ndim - 1), "reflect", reflect_type="odd")
    return blurred(padded, frames)[reach:-reach]


def runs(flags: np.ndarray, bridged: int = 0) -> list[tuple[int, int]]:
    """The first and last index of each run of true flags. Gaps of up to `bridged` do not end one."""
    found = np.flatnonzero(flags)
    groups = np.split(found, np.flatnonzero(np.diff(found) > bridged + 1) + 1)
    return [(int(group[0]), int(group[-1])) for group in groups if len(group)]


def cheapest_sequence(costs: Floats, changing: Floats) -> Ints:
    """Viterbi's algorithm: a state for each row of costs (T, K), where going from one to another costs (K, K)."""
    total = costs[0]
    came_from = np.zeros(costs.shape, int)
    for row in range(1, len(costs)):
        ways = total[:, None] + changing
        came_from[row] = ways.argmin(axis=0)
        total = ways.min(axis=0) + costs[row]
    states = [int(total.argmin())]
    for row in range(len(costs) - 1, 0, -1):
        states.append(came_from[row, states[-1]])
    return np.array(states[::-1])


def smooth_step(share: Floats) -> Floats:
    """Eases from 0 to 1 as `share` does, and stays there on either side."""
    clipped = np.minimum(np.maximum(share, 0.0), 1.0)
    return clipped * clipped * (3 - 2 * clipped)


def faded(times: Floats | Ints, over: float) -> Floats:
    """Eases from 0 to 1 and back, `over` some time at either end of evenly spaced times (T,) that begin at zero."""
    return smooth_step(times / over) * smooth_step(times[::-1] / over)
