"""Which feet are planted, and how fast they slide. It is read from the poses, since a file's labels may be wrong."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.curves import running_max
from ..base.frame_rate import FPS
from ..body.poses import Poses
from .track import FEET

_ON_FLOOR = 0.01
_STEPPING = 0.3  # m/s; generated feet skim the floor as they swing, so height alone cannot tell a step from a slide


class Footing(NamedTuple):
    """By frame and foot (T, 2). `slips` (T, 2, 3) are how far the sole's stillest point went since the last frame."""

    planted: np.ndarray
    slips: Floats

    @property
    def speeds(self) -> Floats:
        """NaN where a foot is not planted."""
        return np.where(self.planted, FPS * np.linalg.norm(self.slips, axis=2), np.nan)

    @property
    def mean_slide(self) -> float:
        return float(self.speeds[self.planted].mean()) if self.planted.any() else 0.0


def footing_of(poses_kimodo: Poses, gaps: Floats) -> Footing:
    """`gaps` (T, S) are each sphere's height above the ground.

    A foot on the floor is planted if it is slow, or if it is the slower of the two, since then it bears the body.
    """
    count = len(poses_kimodo)
    rows = np.arange(len(poses_kimodo))
    before = np.maximum(rows - 1, 0)
    slips = np.zeros((count, 2, 3))
    speeds = np.zeros((count, 2))
    free = np.zeros((count, 2))
    for side, foot in enumerate(FEET):
        spheres = poses_kimodo.skeleton.spheres_of(foot)
        centres = poses_kimodo.sphere_centres[:, spheres]
        is_down = gaps[:, spheres] < _ON_FLOOR
        steps = (centres - centres[before]) * (1, 0, 1)
        lengths = FPS * np.linalg.norm(steps, axis=2)
        grounded = np.where(is_down & is_down[before], lengths, np.inf)
        slips[:, side] = steps[rows, grounded.argmin(axis=1)]
        speeds[:, side] = grounded.min(axis=1)
        free[:, side] = lengths.min(axis=1)
    slower = np.where(np.isfinite(speeds), speeds, free)
    is_slow = running_max(slower, 3) < _STEPPING
    # A foot that is still, but off the floor, bears the body from a footrest or a step.
    bears = speeds <= np.where(free < _STEPPING / 3, slower, speeds)[:, ::-1]
    planted = np.isfinite(speeds) & (is_slow | bears)
    planted[0] = planted[min(1, count - 1)]
    return Footing(planted, slips)
