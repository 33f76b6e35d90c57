"""Values over a run of frames."""

import numpy as np
from scipy import ndimage

from .arrays import Floats, Ints


def smoothed(values: Floats, frames: float) -> Floats:
    """With both ends kept."""
    reach = int(4 * frames) + 1
    padded = np.pad(values, [(reach, reach)] + [(0, 0)] * (values.ndim - 1), "reflect", reflect_type="odd")
    return np.asarray(ndimage.gaussian_filter1d(padded, frames, axis=0)[reach:-reach])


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
    clipped = np.clip(share, 0.0, 1.0)
    return clipped * clipped * (3 - 2 * clipped)
