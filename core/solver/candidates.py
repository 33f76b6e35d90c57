"""The record of a search: its best pose, how many failed for each reason, and those that came closest."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.coordinates import inverted
from ..body.ik import PoseBatch
from ..body.pose import Pose
from .check import Readings
from .problem import Problem
from .reasons import Reason

NEAREST_MISSES_KEPT = 200


class Trial(NamedTuple):
    """One batch: parameter values (N, P), the poses that they gave, the readings on those, and total costs (N,)."""

    values: Floats
    poses: PoseBatch
    readings: Readings
    costs: Floats


@dataclass(frozen=True, eq=False)
class Candidate:
    """A pose in the world. `miss` sums how far it is past each limit, in each criterion's scale: zero if it passes."""

    pose: Pose
    parameters: Mapping[str, float]
    reasons: tuple[Reason, ...]
    miss: float
    cost: float
    measured: Mapping[str, tuple[float, float]]
    """Each `code:part` that has a limit, with its value and that limit."""


class Candidates:
    """Every pose that was tried for a slot, over all its attempts. Poses are unpacked only when asked for."""

    def __init__(self, trials: Sequence[tuple[Problem, Trial]] = ()) -> None:
        self.trials = tuple(trials)

    def __len__(self) -> int:
        return sum(len(trial.values) for _, trial in self.trials)

    @cached_property
    def _misses(self) -> list[Floats]:
        return [problem.judge.excess(trial.readings.values) for problem, trial in self.trials]

    @cached_property
    def counts(self) -> dict[str, int]:
        """Rejected candidates by the `code:part` that each fails worst, commonest first."""
        counter: Counter[str] = Counter()
        for (problem, _), excess in zip(self.trials, self._misses, strict=True):
            worst = (problem.judge.criteria[k] for k in excess.argmax(axis=1)[excess.any(axis=1)])
            counter.update(f"{criterion.code}:{criterion.part}" for criterion in worst)
        return dict(counter.most_common())

    def nearest_misses(self, count: int = NEAREST_MISSES_KEPT) -> list[Candidate]:
        if not self.trials:
            return []
        misses = np.concatenate([excess.sum(axis=1) for excess in self._misses])
        distinct, rows = np.unique(misses, return_index=True)  # the best so far is in every batch
        rows = rows[distinct > 0][:count]
        found: dict[int, Candidate] = {}
        first = 0
        for problem, trial in self.trials:
            own = rows[(first <= rows) & (rows < first + len(trial.values))]
            found |= dict(zip(own.tolist(), _unpack_all(problem, trial, (own - first).tolist()), strict=True))
            first += len(trial.values)
        return [found[row] for row in rows.tolist()]


def trial_of(problem: Problem, pose: Pose) -> Trial:
    """A pose from elsewhere, in the world, put to a problem's checks. It has no parameters."""
    poses = PoseBatch.of(problem.rig, [pose.transformed(inverted(problem.stance_to_world))])
    readings = problem.judge.measure(poses)
    return Trial(np.zeros((1, 0)), poses, readings, problem.judge.costs(readings.values).sum(axis=1))


def unpack(problem: Problem, trial: Trial, index: int) -> Candidate:
    return _unpack_all(problem, trial, [index])[0]


def _unpack_all(problem: Problem, trial: Trial, rows: list[int]) -> list[Candidate]:
    if not rows:
        return []
    judge, names, values = problem.judge, problem.names, trial.readings.values[rows]
    poses, misses = trial.poses.poses(rows).transformed(problem.stance_to_world), judge.excess(values).sum(axis=1)
    limited = [(k, f"{one.code}:{one.part}", one.limit) for k, one in enumerate(judge.criteria) if one.limit < np.inf]
    return [
        Candidate(
            poses[number],
            dict(zip(names, trial.values[row].tolist(), strict=False)),
            judge.reasons(trial.readings, row),
            float(misses[number]),
            float(trial.costs[row]),
            {name: (measured[k], limit) for k, name, limit in limited},
        )
        for number, (row, measured) in enumerate(zip(rows, values.tolist(), strict=True))
    ]
