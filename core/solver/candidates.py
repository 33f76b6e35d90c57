"""The record of a search: its best pose, how many failed for each reason, and those that came closest."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Floats
from ..base.coordinates import inverted, transform_points
from ..body.ik import PoseBatch, solve
from ..body.pose import Pose
from ..body.poses import Poses
from .check import Readings
from .problem import Problem
from .reasons import Reason

NEAREST_MISSES_KEPT = 200


@dataclass(frozen=True, eq=False)
class Trial:
    """One batch: parameter values (N, P), the readings on the poses that they gave, and total costs (N,)."""

    values: Floats
    readings: Readings
    costs: Floats
    stance_to_world: Floats
    """The frame that it was measured in, which the problem's obstacles may since have left."""
    poses_stance: Poses | None = None
    """Only poses that the values do not give are kept. The others are solved again when they are asked for."""
    is_refined: bool = False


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
    is_refined: bool = False
    """Whether the refiner took it a little way from the pose that its parameters give."""


class Candidates:
    """Every pose that was tried for a slot, over all its attempts. Poses are unpacked only when asked for."""

    def __init__(self, trials: Sequence[tuple[Problem, Trial]] = ()) -> None:
        self.trials = tuple(trials)
        # A record outlives its searches, and their distance fields would be most of its memory.
        for problem, _ in self.trials:
            problem.judge.obstacles.learned.clear()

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


class SettledCandidates(Candidates):
    """All that is ever asked of a record, in a tenth of its memory. A shot keeps one for each of many steps."""

    def __init__(self, record: Candidates) -> None:
        super().__init__()
        self._count = len(record)
        self.counts = record.counts
        self._nearest = [replace(miss, measured={}) for miss in record.nearest_misses()]

    def __len__(self) -> int:
        return self._count

    def nearest_misses(self, count: int = NEAREST_MISSES_KEPT) -> list[Candidate]:
        return self._nearest[:count]


def trial_of(problem: Problem, pose: Pose) -> Trial:
    """A pose from elsewhere, in the world, put to a problem's checks. It has no parameters."""
    poses = PoseBatch.of(problem.rig, [pose.transformed(inverted(problem.stance_to_world))])
    readings = problem.judge.measure(poses)
    return Trial(
        values=np.zeros((1, 0)),
        readings=readings,
        costs=problem.judge.costs(readings.values).sum(axis=1),
        stance_to_world=problem.stance_to_world,
        poses_stance=poses.poses(),
    )


def unpack(problem: Problem, trial: Trial, index: int) -> Candidate:
    return _unpack_all(problem, trial, [index])[0]


def _unpack_all(problem: Problem, trial: Trial, rows: list[int]) -> list[Candidate]:
    if not rows:
        return []
    if trial.poses_stance is None:
        poses_stance = solve(problem.rig, problem.goals_at(trial.values[rows])).poses()
    else:
        poses_stance = trial.poses_stance.rows(rows)
    return candidates_of(problem, trial, rows, poses_stance)


def candidates_of(problem: Problem, trial: Trial, rows: list[int], poses_stance: Poses) -> list[Candidate]:
    """Some rows of a trial, whose poses are at hand."""
    judge = problem.judge
    names = problem.names
    poses = poses_stance.transformed(trial.stance_to_world)
    readings = _in_present_frame(problem, trial)
    values = readings.values[rows]
    misses = judge.excess(values).sum(axis=1)
    limited = [(k, f"{one.code}:{one.part}", one.limit) for k, one in enumerate(judge.criteria) if one.limit < np.inf]
    return [
        Candidate(
            pose=poses[number],
            parameters=dict(zip(names, trial.values[row].tolist(), strict=False)),
            reasons=judge.reasons(readings, row),
            miss=float(misses[number]),
            cost=float(trial.costs[row]),
            measured={name: (measured[k], limit) for k, name, limit in limited},
            is_refined=trial.is_refined,
        )
        for number, (row, measured) in enumerate(zip(rows, values.tolist(), strict=True))
    ]


def _in_present_frame(problem: Problem, trial: Trial) -> Readings:
    """The judge takes a reading's point to the world from where its obstacles are."""
    if trial.stance_to_world is problem.stance_to_world:
        return trial.readings
    then_to_present = inverted(problem.stance_to_world) @ trial.stance_to_world
    return trial.readings._replace(points=transform_points(then_to_present, trial.readings.points))
