"""The record of a search: its best pose, how many failed for each reason, and those that came closest."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.coordinates import inverted, transform_points
from ..base.rotations import from_vectors, vectors_of
from ..body.ik import PoseBatch, solve
from ..body.pose import Pose
from ..body.poses import Poses
from ..body.skeleton import Skeleton
from .check import Readings
from .failures import Failures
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
    """Each `code:part` that has a limit, with its value and that limit. A near miss keeps none."""
    is_refined: bool = False
    """Whether the refiner took it a little way from the pose that its parameters give."""


@dataclass(frozen=True, eq=False)
class NearMisses:
    """N rejected poses in the world, the nearest first. A row of `parameters` has a value for each of its `names`."""

    skeleton: Skeleton
    root_positions: Floats
    rotation_vectors: Floats
    names: Sequence[Sequence[str]]
    parameters: Floats
    misses: Floats
    costs: Floats
    is_refined: Bools
    failures: Failures

    def __len__(self) -> int:
        return len(self.misses)

    def first(self, count: int) -> list[Candidate]:
        count = min(count, len(self))
        poses = Poses(self.skeleton, self.root_positions[:count], from_vectors(self.rotation_vectors[:count]))
        return [
            Candidate(
                pose=poses[row],
                parameters=dict(zip(self.names[row], self.parameters[row].tolist(), strict=False)),
                reasons=self.failures.reasons(span),
                miss=float(self.misses[row]),
                cost=float(self.costs[row]),
                measured={},
                is_refined=bool(self.is_refined[row]),
            )
            for row, span in enumerate(self.failures.spans(count))
        ]


class Candidates:
    """Every pose that was tried for a slot, over all its attempts. Nothing is worked out until it is asked for."""

    def __init__(self, trials: Sequence[tuple[Problem, Trial]] = ()) -> None:
        self.trials = tuple(trials)
        self._count = sum(len(trial.values) for _, trial in self.trials)

    def __len__(self) -> int:
        return self._count

    def settled(self) -> "Candidates":
        """The same record without its trials, whose problems hold obstacles and batches of poses."""
        record = Candidates()
        record._count = self._count
        record.counts = self.counts
        record.nearest = self.nearest
        return record

    @cached_property
    def _runs(self) -> list[tuple[Problem, Trial, Floats]]:
        """As few trials as hold them all, each with how far its readings are past their limits."""
        runs = []
        for _, group in groupby(self.trials, key=_run_of):
            problems, trials = zip(*group, strict=True)
            trial = _joined(trials)
            runs.append((problems[0], trial, problems[0].judge.excess(trial.readings.values)))
        return runs

    @cached_property
    def counts(self) -> dict[str, int]:
        """Rejected candidates by the `code:part` that each fails worst, commonest first."""
        counter: Counter[str] = Counter()
        for problem, _, excess in self._runs:
            for k, count in Counter(excess.argmax(axis=1)[excess.any(axis=1)].tolist()).items():
                criterion = problem.judge.criteria[k]
                counter[f"{criterion.code}:{criterion.part}"] += count
        return dict(counter.most_common())

    @cached_property
    def nearest(self) -> NearMisses | None:
        """None if nothing was rejected."""
        misses = np.concatenate([np.zeros(0), *(excess.sum(axis=1) for _, _, excess in self._runs)])
        distinct, rows = np.unique(misses, return_index=True)  # the best so far is in every batch
        rows = rows[distinct > 0][:NEAREST_MISSES_KEPT]
        shares = []
        first = 0
        for problem, trial, _ in self._runs:
            places = np.flatnonzero((first <= rows) & (rows < first + len(trial.values)))
            if len(places):
                shares.append(_Share(problem, trial, rows=rows[places] - first, places=places))
            first += len(trial.values)
        return _near_misses(shares, misses[rows]) if shares else None

    def nearest_misses(self, count: int = NEAREST_MISSES_KEPT) -> list[Candidate]:
        return [] if self.nearest is None else self.nearest.first(count)


class _Share(NamedTuple):
    """Some rows of a trial, and their places among the nearest misses."""

    problem: Problem
    trial: Trial
    rows: Ints
    places: Ints


def _run_of(record: tuple[Problem, Trial]) -> tuple[int, int, int]:
    problem, trial = record
    return id(problem), id(trial.stance_to_world), id(trial.poses_stance)


def _joined(trials: Sequence[Trial]) -> Trial:
    return replace(
        trials[0],
        values=np.concatenate([trial.values for trial in trials]),
        readings=Readings.joined([trial.readings for trial in trials], axis=0),
        costs=np.concatenate([trial.costs for trial in trials]),
    )


def _near_misses(shares: Sequence[_Share], misses: Floats) -> NearMisses:
    skeleton = shares[0].problem.rig.skeleton
    count = len(misses)
    roots = np.empty((count, 3))
    vectors = np.empty((count, len(skeleton.joints), 3), np.float32)
    names: dict[int, Sequence[str]] = {}
    parameters = np.zeros((count, max(share.trial.values.shape[1] for share in shares)))
    costs = np.empty(count)
    is_refined = np.empty(count, bool)
    failures = []
    for problem, trial, rows, places in shares:
        poses = _poses_of(problem, trial, rows).transformed(trial.stance_to_world)
        roots[places] = poses.root_positions
        vectors[places] = vectors_of(poses.local_rotations)
        width = trial.values.shape[1]
        names |= dict.fromkeys(places.tolist(), problem.names[:width])
        parameters[places, :width] = trial.values[rows]
        costs[places] = trial.costs[rows]
        is_refined[places] = trial.is_refined
        failures.append(problem.judge.failures(trial.readings.rows(rows), trial.stance_to_world))
    return NearMisses(
        skeleton=skeleton,
        root_positions=roots,
        rotation_vectors=vectors,
        names=[names[place] for place in range(count)],
        parameters=parameters,
        misses=misses,
        costs=costs,
        is_refined=is_refined,
        failures=Failures.joined(failures, [share.places for share in shares]),
    )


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


def unpack(problem: Problem, trial: Trial, row: int) -> Candidate:
    return candidate_of(problem, trial, row, _poses_of(problem, trial, np.array([row])))


def _poses_of(problem: Problem, trial: Trial, rows: Ints) -> Poses:
    """In the stance frame."""
    if trial.poses_stance is None:
        return solve(problem.rig, problem.goals_at(trial.values[rows])).poses()
    return trial.poses_stance.rows(rows)


def candidate_of(problem: Problem, trial: Trial, row: int, pose_stance: Poses) -> Candidate:
    """A row of a trial, whose one pose is at hand."""
    judge = problem.judge
    readings = _in_present_frame(problem, trial)
    values = readings.values[row]
    limited = ((one, value) for one, value in zip(judge.criteria, values.tolist(), strict=True) if one.limit < np.inf)
    return Candidate(
        pose=pose_stance.transformed(trial.stance_to_world)[0],
        parameters=dict(zip(problem.names, trial.values[row].tolist(), strict=False)),
        reasons=judge.reasons(readings, row),
        miss=float(judge.excess(values).sum()),
        cost=float(trial.costs[row]),
        measured={f"{one.code}:{one.part}": (value, one.limit) for one, value in limited},
        is_refined=trial.is_refined,
    )


def _in_present_frame(problem: Problem, trial: Trial) -> Readings:
    """The judge takes a reading's point to the world from where its obstacles are."""
    if trial.stance_to_world is problem.stance_to_world:
        return trial.readings
    then_to_present = inverted(problem.stance_to_world) @ trial.stance_to_world
    return trial.readings._replace(points=transform_points(then_to_present, trial.readings.points))
