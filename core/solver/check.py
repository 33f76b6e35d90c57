"""What a check of poses looks like: one class with criteria and a `measure`, and an entry in `definitions`."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ..base.arrays import Floats, Ints
from ..body.ik import PoseBatch
from ..scene.obstacles import NOTHING


class Criterion(NamedTuple):
    """One number measured on each pose, for which less is better.

    Past `limit` the pose is rejected. Past `comfort` it starts to cost: 1 at `scale` further, and growing as a square.
    A criterion with an infinite limit is only a preference.
    """

    code: str
    part: str
    limit: float
    comfort: float
    scale: float


class Readings(NamedTuple):
    """For N poses and K criteria: values (N, K), where (N, K, 3) in the stance frame, and against what (N, K)."""

    values: Floats
    points: Floats
    obstacles: Ints

    @classmethod
    def on_body(cls, values: Floats, points: Floats) -> "Readings":
        """Readings that involve no obstacle."""
        return cls(values, points, np.full(values.shape, NOTHING, np.int32))

    @classmethod
    def joined(cls, readings: Sequence["Readings"], axis: int) -> "Readings":
        values, points, obstacles = zip(*readings, strict=True)
        return cls(
            np.concatenate(values, axis, dtype=float),
            np.concatenate(points, axis, dtype=np.float32),
            np.concatenate(obstacles, axis, dtype=np.int32),
        )

    def rows(self, rows: Ints | Sequence[int]) -> "Readings":
        return Readings(self.values[rows], self.points[rows], self.obstacles[rows])


class Check(Protocol):
    @property
    def criteria(self) -> Sequence[Criterion]: ...

    def measure(self, poses: PoseBatch) -> Readings: ...
