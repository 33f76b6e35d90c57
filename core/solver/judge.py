"""Runs a set of checks on a batch of poses, and turns the readings into costs, verdicts and reasons."""

from collections.abc import Collection, Sequence

import numpy as np

from ..base.arrays import Floats
from ..base.coordinates import transform_points
from ..body.ik import PoseBatch
from ..scene.obstacles import Obstacles
from .check import Check, Criterion, Readings
from .definitions import PIN_CODES, POSE_CHECKS
from .failures import Failures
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
        self.comforts = np.array([criterion.comfort for criterion in self.criteria], float)
        self.scales = np.array([criterion.scale for criterion in self.criteria], float)

    def measure(self, poses: PoseBatch) -> Readings:
        return Readings.joined([check.measure(poses) for check in self.checks], axis=1)

    def excess(self, values: Floats) -> Floats:
        """How far each reading (..., K) is past its limit, in its criterion's scale. Zero passes."""
        return np.maximum(values - self.limits, 0.0) / self.scales

    def costs(self, values: Floats) -> Floats:
        """Discomfort, which grows only linearly once it is great, and a step for failing."""
        strain = np.maximum(values - self.comforts, 0.0) / self.scales
        mild = np.minimum(strain, _LINEAR_FROM)
        return mild * (2 * strain - mild) + _COST_OF_FAILING * (values > self.limits)

    def reasons(self, readings: Readings, index: int) -> tuple[Reason, ...]:
        """Why one pose fails."""
        if not (readings.values[index] > self.limits).any():
            return ()
        return self.failures(readings.rows([index]), self.obstacles.frame_to_world).reasons()

    def failures(self, readings: Readings, stance_to_world: Floats) -> Failures:
        """Why each pose fails: the worst first, but what the room or a pin does before what follows from that."""
        poses, criteria = np.nonzero(readings.values > self.limits)
        values = readings.values[poses, criteria]
        numbers: dict[tuple[int, int], int] = {}
        pairs = zip(criteria.tolist(), readings.obstacles[poses, criteria].tolist(), strict=True)
        kind_numbers = np.array([numbers.setdefault(pair, len(numbers)) for pair in pairs], int)
        kinds = [self._kind(self.criteria[k], self.obstacles.name(obstacle)) for k, obstacle in numbers]
        follows = np.array([kind.cause is not Cause.BLOCKED and kind.code not in PIN_CODES for kind in kinds], bool)
        room_left = (self.limits[criteria] - values) / self.scales[criteria]
        order = np.lexsort((room_left, follows[kind_numbers], poses))
        return Failures(
            kinds=kinds,
            pose_numbers=poses,
            kind_numbers=kind_numbers[order],
            points_world=transform_points(stance_to_world, readings.points[poses, criteria[order]]),
            values=values[order],
        )

    def _kind(self, criterion: Criterion, obstacle: str | None) -> Reason:
        definition = POSE_CHECKS[criterion.code]
        is_sockets_fault = bool(definition.socket_suggestion) and (obstacle is None or obstacle in self.own)
        return Reason(
            code=criterion.code,
            cause=Cause.BAD_SOCKET if is_sockets_fault else definition.cause,
            part=criterion.part,
            obstacle=obstacle,
            limit=criterion.limit,
        )
