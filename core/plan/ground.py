"""The spot of the floor under a moving body, in a stance frame."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.curves import blurred
from ..base.frame_rate import FPS
from .track import about_up, shorter_way

A_STRIDE = 9.0
"""Frames of smoothing that leave no trace of single steps in a path."""


class Ground(NamedTuple):
    """The spot (T, 3) under the body on each frame, and its heading (T,), unwrapped."""

    positions: Floats
    yaws: Floats

    def at(self, frames: Floats) -> "Ground":
        known = np.arange(len(self.yaws))
        positions = np.stack([np.interp(frames, known, axis) for axis in self.positions.T], axis=-1)
        return Ground(positions, np.interp(frames, known, self.yaws))

    def velocities(self, smoothing: float) -> Floats:
        """Metres a second (T, 3) to the body's left, up and ahead, smoothed over some frames."""
        return self._rates(1, smoothing)

    def accelerations(self) -> Floats:
        """Likewise, over about a stride. The body is at rest before the first frame and after the last."""
        return self._rates(2, A_STRIDE)

    def _rates(self, order: int, smoothing: float) -> Floats:
        rates = np.pad(self.positions, ((order, order), (0, 0)), "edge")
        for _ in range(order):
            rates = FPS * (rates[2:] - rates[:-2]) / 2
        rates = blurred(np.pad(rates, ((1, 1), (0, 0))), smoothing)[1:-1]
        return np.asarray(np.einsum("ta,tab->tb", rates, about_up(self.yaws)))

    def outward(self, prints: Floats) -> Floats:
        """Footprints (..., 4) of an ankle's position and a yaw, from beside the body to the stance frame."""
        turned = np.einsum("...ab,...b->...a", about_up(self.yaws), prints[..., :3])
        return np.concatenate([self.positions + turned, (prints[..., 3] + self.yaws)[..., None]], axis=-1)

    def inward(self, prints: Floats) -> Floats:
        turned = np.einsum("...ab,...b->...a", about_up(-self.yaws), prints[..., :3] - self.positions)
        return np.concatenate([turned, shorter_way(prints[..., 3] - self.yaws)[..., None]], axis=-1)
