"""The smallest upright box round a shape."""

import numpy as np
from scipy.spatial import ConvexHull

from ...base.arrays import Floats
from ...base.coordinates import front_at, yaw_of

SIDE_TURNS = np.pi / 2 * np.array([1, 3, 0, 2])
"""From the yaw of a rectangle's long side to the way that each side faces, the long ones first."""


def rectangle_of(points: Floats) -> tuple[float, Floats]:
    """The yaw of the long side, and the length and width, of the smallest rectangle around points (N, 2)."""
    centred = points - points.mean(axis=0)
    hull = centred[ConvexHull(centred, qhull_options="QJ Pp").vertices]
    yaws = yaw_of(hull - np.roll(hull, 1, axis=0))
    sizes = np.stack([np.ptp(hull @ front_at(yaws + turn)[:, :2].T, axis=0) for turn in (0, np.pi / 2)], axis=1)
    best = sizes.prod(axis=1).argmin()
    return float(yaws[best] + sizes[best].argmax() * np.pi / 2), np.sort(sizes[best])[::-1]


def size_of(points_world: Floats) -> Floats:
    """Length, width and height, of the smallest upright box."""
    return np.r_[rectangle_of(points_world[:, :2])[1], np.ptp(points_world[:, 2])]
