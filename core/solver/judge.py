"""Runs a set of checks on a batch of poses, and turns the readings into costs, verdicts and reasons."""

from collections.abc import Collection, Sequence

import numpy as np

from ..base.arrays import Floats, vec3
from ..base.coordinates import transform_points
from ..body.ik import PoseBatch
from ..scene.obstacles import Obstacles
from .check import Check, Readings
from .reasons import WORDINGS, Cause, Reason

_COST_OF_FAILING = 30.0


class Judge:
    """`own` names the object in use. Colliding with that is the socket's fault, and with anything else the room's."""

    def __init__(self, checks: Sequence[Check], obstacles: Obstacles, own: Collection[str]) -> None:
        self.checks, self.obstacles, self.own = [check for check in checks if check.criteria], obstacles, own
        self.criteria = [criterion for check in checks for criterion in check.criteria]
        self.limits, self._comforts, self._scales = np.array([(c.limit, c.comfort, c.scale) for c in self.criteria]).T

    def measure(self, poses: PoseBatch) -> Readings:
        return Readings.joined([check.measure(poses) for check in self.checks], axis=1)

    def excess(self, values: Floats) -> Floats:
        """How far each reading (..., K) is past its limit, in its criterion's scale. Zero passes."""
        return np.maximum(values - self.limits, 0.0) / self._scales

    def costs(self, values: Floats) -> Floats:
        """Discomfort, which grows only linearly once it is great, and a step for failing."""
        strain = np.maximum(values - self._comforts, 0.0) / self._scales
        return np.where(strain < 3, strain**2, 6 * strain - 9) + _COST_OF_FAILING * (values > self.limits)

    def reasons(self, readings: Readings, index: int) -> tuple[Reason, ...]:
        """Why one pose fails: the worst first, but what the room does before what follows from that."""
        excess = self.excess(readings.values[index])
        failed = np.argsort(-excess, kind="stable")[: np.count_nonzero(excess)].tolist()
        reasons = [self._reason(readings, index, k) for k in failed]
        return tuple(sorted(reasons, key=lambda reason: reason.cause is not Cause.BLOCKED))

    def _reason(self, readings: Readings, index: int, k: int) -> Reason:
        criterion, obstacle = self.criteria[k], self.obstacles.name(readings.obstacles[index, k])
        cause = WORDINGS[criterion.code].cause
        if criterion.code == "penetration" and (obstacle is None or obstacle in self.own):
            cause = Cause.BAD_SOCKET
        point = vec3(transform_points(self.obstacles.frame_to_world, readings.points[index, k]))
        value = float(readings.values[index, k])
        return Reason(criterion.code, cause, criterion.part, obstacle, point, value, criterion.limit)
