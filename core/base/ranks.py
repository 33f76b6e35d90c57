"""Medians and percentiles of a few finite values. NumPy's own take ten times as long to get started."""

import numpy as np

from .arrays import Floats


def median(values: Floats) -> float:
    ordered = np.sort(values, axis=None)
    return float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def percentile(values: Floats, percent: float) -> float:
    return float(percentile_of_rows(values.ravel(), percent))


def percentile_of_rows(values: Floats, percent: float) -> Floats:
    """Along the last axis, and between the two nearest values."""
    ordered = np.sort(values)
    last = ordered.shape[-1] - 1
    below, share = divmod(last * percent / 100, 1)
    low = ordered[..., int(below)]
    return low + share * (ordered[..., min(int(below) + 1, last)] - low)
