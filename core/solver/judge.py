"""Runs a set of checks on a batch of poses, and turns the readings into costs, verdicts and reasons."""

from collections.abc import Collection, Sequence

import numpy as np

from ..base.arrays import Floats, vec3
from ..base.coordinates import transform_points
from ..body.ik import PoseBatch
from ..scene.obstacles import Obstacles
from .check import Check, Readings
from .definitions import PIN_CODES, POSE_CHECKS
from .reasons import Cause, Reason

_COST_OF_FAILING = 30.0
_LINEAR_FROM = 3.0  # scales of strain


class Judge:
    """`own` names the object in use. Colliding with that is the socket's fault, and with anything else the room's."""

    def __init__(self, checks: Sequence[Check], obstacles: Obstacles, own: Collection[str]) -> None:
        self.checks = [check for check in checks if check.criteria]
        self.obstacles = obstacles
        self.own = own
        self.criteria = [criterion for check in checks for criterion in check.criteria]
        self.limits = np.array([criterion.limit for criterion in self.criteria], float)
        self._comforts = np.array([criterion.comfort for criterion in self.criteria], float)
        self._scales = np.array([criterion.scale for criterion in self.criteria], float)

    def measure(self, poses: PoseBatch) -> Readings:
        return Readings.joined([check.measure(poses) for check in self.checks], axis=1)

    def excess(self, values: Floats) -> Floats:
        """How far each reading (..., K) is past its limit, in its criterion's scale. Zero passes."""
        return np.maximum(values - self.limits, 0.0) / self._scales

    def costs(self, values: Floats) -> Floats:
        """Discomfort, which grows only linearly once it is great, and a step for failing."""
        strain = np.maximum(values - self._comforts, 0.0) / self._scales
        discomfort = np.where(strain < _LINEAR_FROM, strain**2, 2 * _LINEAR_FROM * strain - _LINEAR_FROM**2)
        return discomfort + _COST_OF_FAILING * (values > self.limits)

    def reasons(self, readings: Readings, index: int) -> tuple[Reason, ...]:
        """Why one pose fails: the worst first, but what the room or a pin does before what follows from that."""
        excess = self.excess(readings.values[index])
        failed = np.argsort(-excess, kind="stable")[: np.count_nonzero(excess)].tolist()
        reasons = [self._reason(readings, index, k) for k in failed]
        return tuple(
            sorted(reasons, key=lambda reason: reason.cause is not Cause.BLOCKED and reason.code not in PIN_CODES)
        )

    def _reason(self, readings: Readings, index: int, k: int) -> Reason:
        criterion = self.criteria[k]
        obstacle = self.obstacles.name(readings.obstacles[index, k])
        definition = POSE_CHECKS[criterion.code]
        is_sockets_fault = bool(definition.socket_suggestion) and (obstacle is None or obstacle in self.own)
        return Reason(
            code=criterion.code,
            cause=Cause.BAD_SOCKET if is_sockets_fault else definition.cause,
            part=criterion.part,
            obstacle=obstacle,
            point_world=vec3(transform_points(self.obstacles.frame_to_world, readings.points[index, k])),
            value=float(readings.values[index, k]),
            limit=criterion.limit,
        )
