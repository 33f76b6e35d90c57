"""Finds the boxes that meet a box, without a look at them all."""

from math import isqrt

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Ints

_FEW = 1024  # boxes, which are quicker to look through than to sort


class BoxIndex:
    """Over boxes (N, 2, 3) on the world's axes. Many are sorted into about √N bins of neighbours."""

    def __init__(self, bounds: Floats) -> None:
        # With the highest corners negated, two boxes meet if six numbers of one are at most those of the other.
        self._limits = np.concatenate([bounds[:, 0].T, -bounds[:, 1].T])
        self._bins: Ints | None = None
        if len(bounds) > _FEW:
            self._bins = _binned(bounds)
            self._limits = self._limits[:, self._bins]
            self._bin_limits = self._limits.min(axis=2)

    def meeting(self, low: ArrayLike, high: ArrayLike) -> Ints:
        """Their numbers, in order."""
        reach = np.empty((6, 1))
        reach[:3, 0] = high
        reach[3:, 0] = np.negative(low)
        if self._bins is None:
            return (self._limits <= reach).all(axis=0).nonzero()[0]
        near = (self._bin_limits <= reach).all(axis=0).nonzero()[0]
        return np.unique(self._bins[near][(self._limits[:, near] <= reach[..., None]).all(axis=0)])


def _binned(bounds: Floats) -> Ints:
    """Numbers (bins, boxes): slices along the longest axis, each cut along the next. Repeats fill up the last."""
    centres = bounds.sum(axis=1)
    longest, next_longest, _ = np.argsort(-centres.std(axis=0))
    cuts = isqrt(isqrt(len(bounds)))
    order = np.argsort(centres[:, longest])
    slices = np.pad(order, (0, -len(order) % cuts**2), "edge").reshape(cuts, -1)
    return np.take_along_axis(slices, np.argsort(centres[slices, next_longest]), axis=1).reshape(cuts**2, -1)
