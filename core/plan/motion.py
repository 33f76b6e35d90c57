"""A person's poses at 30 frames a second, and the objects that move along."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import ceil

import numpy as np

from ..base.arrays import Floats
from ..base.frame_rate import FPS
from ..body.poses import Poses
from .carrying import path_through

_FRAME_DECIMALS = 6


@dataclass(frozen=True, eq=False)
class Motion:
    """In the world, unless a name says otherwise. `objects` has each one's matrix (T, 4, 4) on every frame."""

    poses: Poses
    objects: Mapping[str, Floats] = field(default_factory=dict)
    fingers: Floats | None = None
    """The bends (T, 2, 5, 4) of both hands. Without them, hands are relaxed."""

    def __len__(self) -> int:
        return len(self.poses)

    def resampled(self, rate: float) -> "Motion":
        """At other frames a second. The last frame is the first that is not before the end."""
        if rate == FPS:
            return self
        last = len(self) - 1
        places = np.minimum(np.arange(ceil(round(last * rate / FPS, _FRAME_DECIMALS)) + 1) * FPS / rate, last)
        known = np.arange(len(self), dtype=float)
        objects = {name: path_through(known, path, places) if last else path for name, path in self.objects.items()}
        fingers = self.fingers
        if fingers is not None and last:
            from scipy.interpolate import make_interp_spline  # slow to load

            fingers = make_interp_spline(known, fingers, k=1)(places)
        return Motion(self.poses.between_rows(places), objects, fingers)

    def transformed(self, a_to_b: Floats) -> "Motion":
        objects = {name: a_to_b @ path for name, path in self.objects.items()}
        return Motion(self.poses.transformed(a_to_b), objects, self.fingers)
