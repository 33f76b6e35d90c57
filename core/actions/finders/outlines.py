"""The smallest upright box round a shape."""

import numpy as np

from ...base.arrays import Floats
from ...scene.footprints import Footprint

SIDE_TURNS = np.pi / 2 * np.array([1, 3, 0, 2])
"""From the yaw of a rectangle's long side to the way that each side faces, the long ones first."""


def rectangle_of(points: Floats) -> tuple[float, Floats]:
    """The yaw of the long side, and the length and width, of the smallest rectangle around points (N, 2)."""
    return Footprint(points).rectangle


def size_of(points_world: Floats) -> Floats:
    """Length, width and height, of the smallest upright box."""
    return np.array([*rectangle_of(points_world[:, :2])[1], np.ptp(points_world[:, 2])])
