"""The spot of the floor under a moving body, in a stance frame."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from .track import about_up, shorter_way


class Ground(NamedTuple):
    """The spot (T, 3) under the body on each frame, and its heading (T,), unwrapped."""

    positions: Floats
    yaws: Floats

    def at(self, frames: Floats) -> "Ground":
        known = np.arange(len(self.yaws))
        positions = np.stack([np.interp(frames, known, axis) for axis in self.positions.T], axis=-1)
        return Ground(positions, np.interp(frames, known, self.yaws))

    def outward(self, prints: Floats) -> Floats:
        """Footprints (..., 4) of an ankle's position and a yaw, from beside the body to the stance frame."""
        turned = np.einsum("...ab,...b->...a", about_up(self.yaws), prints[..., :3])
        return np.concatenate([self.positions + turned, (prints[..., 3] + self.yaws)[..., None]], axis=-1)

    def inward(self, prints: Floats) -> Floats:
        turned = np.einsum("...ab,...b->...a", about_up(-self.yaws), prints[..., :3] - self.positions)
        return np.concatenate([turned, shorter_way(prints[..., 3] - self.yaws)[..., None]], axis=-1)
