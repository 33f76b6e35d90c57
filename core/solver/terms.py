"""What the refiner is asked for. Each term is a few residuals for each pose, of which 1 is a miss that matters."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ..base.arrays import Floats
from ..base.rotations import vectors_of
from ..body.ik import PoseBatch
from ..body.rig import Rig
from .configuration import Configuration
from .judge import Judge

_NUDGE = 1e-3  # radians or metres; single precision would drown a much smaller one
_MARGIN = 0.3  # of a criterion's scale, by which a reading aims to clear its limit
_WEIGHT_OF_FAILING = 10.0


class Linearised(NamedTuple):
    """Residuals (n, R), and how they change (n, V, R) with each variable."""

    residuals: Floats
    slopes: Floats


class Term(Protocol):
    def linearised(self, configuration: Configuration) -> Linearised: ...


@dataclass(frozen=True, eq=False)
class JointPlace:
    """A joint should be at `positions` (N, 3), one for each pose, to within `tolerance` metres."""

    joint: int
    positions: Floats
    tolerance: float

    def linearised(self, configuration: Configuration) -> Linearised:
        misses = configuration.poses.positions[:, self.joint] - self.positions[configuration.rows]
        return Linearised(misses / self.tolerance, configuration.place_slopes(self.joint) / self.tolerance)


@dataclass(frozen=True, eq=False)
class JointRotation:
    """A joint should have global `rotations` (N, 3, 3), one for each pose, to within `tolerance` radians."""

    joint: int
    rotations: Floats
    tolerance: float

    def linearised(self, configuration: Configuration) -> Linearised:
        wanted = self.rotations[configuration.rows]
        misses = vectors_of(configuration.poses.global_rotations[:, self.joint] @ wanted.swapaxes(1, 2))
        return Linearised(misses / self.tolerance, configuration.turn_slopes(self.joint) / self.tolerance)


class JudgeReadings:
    """Poses in a judge's stance frame should be comfortable by each of its criteria and, far more, within each limit.

    The slopes are finite differences through one batch, so a check needs no code for them.
    """

    def __init__(self, rig: Rig, judge: Judge) -> None:
        self._rig = rig
        self._judge = judge
        self._batch: PoseBatch | None = None
        self._thresholds = np.r_[judge.comforts, judge.limits - _MARGIN * judge.scales]
        self._weights = np.r_[1 / judge.scales, _WEIGHT_OF_FAILING / judge.scales]

    def linearised(self, configuration: Configuration) -> Linearised:
        nudged = configuration.nudged(_NUDGE).poses
        if self._batch is None or len(self._batch) != len(nudged):
            self._batch = PoseBatch(self._rig, len(nudged), is_exact=True)
        self._batch.load(nudged.global_rotations, nudged.positions)
        values = np.tile(self._judge.measure(self._batch).values, 2)
        values = values.reshape(len(configuration.rows), -1, len(self._weights))
        past = np.maximum(values[:, 0] - self._thresholds, 0.0)
        slopes = (values[:, 1:] - values[:, :1]) / _NUDGE
        return Linearised(self._weights * past, self._weights * slopes * (past > 0)[:, None])
