"""The cross-entropy method, one batch a step, so that a caller can show progress or stop early."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.stepwise import Stepwise
from ..body.ik import PoseBatch
from ..body.poses import Poses
from ..settings import SearchBudget, Settings
from .beliefs import Beliefs
from .candidates import Candidate, Trial, candidate_of
from .problem import Problem
from .rescue import rescued
from .workspace import Workspace

STRAINED = 16.0
"""A pose that passes at this cost is worth every batch, and worth comparing with the next way to use its slot."""
_PATIENCE = 2  # batches
_GAINS_LEFT_AT_EASE = 3.0  # a pose that costs fewer least gains than this has little more to gain
_PATIENCE_WHEN_STUCK = 3
_GAIN_WHEN_STUCK = 0.1  # of the cost
_HOPELESS_MISS = 18.0  # in the criteria's scales. Later rounds seldom mend a miss over 12.
_WARM_SPREAD = 0.3
_WIDER_EACH_RETRY = 1.8
_MOST_ITERATIONS = 200
_BODY_SHARE_ON_RETRY = 0.3  # of the other groups' costs


class _Best(NamedTuple):
    """One row of a trial, with its pose, which the batch does not keep."""

    fails: bool
    cost: float
    trial: Trial
    row: int
    pose_stance: Poses

    @property
    def values(self) -> Floats:
        return self.trial.values[self.row]


class Search:
    """Call `step` until `done`. If no pose passes in a round, its best is refined, and if that does not pass
    either, the next round looks further afield. A round ends early once it has settled, or is hopeless.
    A search of one batch, as in a drag, has no time to refine.

    Every batch is solved into `poses`. A drag hands those of one search to the next, which keeps the launches that
    were recorded on them. A batch of another size or rig is passed over.
    """

    def __init__(
        self,
        problem: Problem,
        budget: SearchBudget,
        seed: int,
        offsets: Mapping[str, float] | None = None,
        poses: PoseBatch | None = None,
    ) -> None:
        self.problem = problem
        self.budget = budget
        if not offsets:
            self.budget = replace(budget, iterations=min(budget.iterations * problem.effort, _MOST_ITERATIONS))
        if poses is None or poses.rig is not problem.rig or len(poses) != budget.population:
            poses = PoseBatch(problem.rig, budget.population)
        self.poses = poses
        self.trials: list[Trial] = []
        self.done = False
        self._retries = 0
        self._costs_in_round: list[float] = []
        self._best: _Best | None = None
        self._refines = budget.iterations * budget.rounds > 1
        self._last_refined: _Best | None = None
        self._random = np.random.default_rng(seed)

        space = problem.space
        first = space.usual_values + [(offsets or {}).get(name, 0.0) for name in space.names]
        if problem.scanned is not None and not offsets:
            first = self._best_along(space.names.index(problem.scanned), first)
        self._start = first[: len(space.low)]
        self._first_choices = first[len(space.low) :]
        self._beliefs = Beliefs(space, self._start, _WARM_SPREAD if offsets else 1.0)

    @property
    def passed(self) -> bool:
        return self._best is not None and not self._best.fails

    def best(self) -> Candidate:
        """The cheapest pose that passes or, while there is none, the cheapest of all."""
        assert self._best is not None
        return candidate_of(self.problem, self._best.trial, self._best.row, self._best.pose_stance)

    def offsets(self) -> dict[str, float]:
        """The best pose, relative to where a cold search begins. That stays a good start when the socket moves."""
        assert self._best is not None
        space = self.problem.space
        return dict(zip(space.names, (self._best.values - space.usual_values).tolist(), strict=True))

    def step(self) -> None:
        values = self._sample()
        costs = self._try(values)
        assert self._best is not None
        self._costs_in_round.append(self._best.cost)
        if self._is_round_over:
            self._end_round()
            return
        if self._retries:  # the arms may be what fails, and then the body must make room for them
            costs[:, 0] += _BODY_SHARE_ON_RETRY * costs[:, 1:].sum(axis=1)
        self._beliefs.learn(values, costs)

    @property
    def _is_round_over(self) -> bool:
        return len(self._costs_in_round) >= self.budget.iterations or self._has_settled or self._is_hopeless

    @property
    def _has_settled(self) -> bool:
        """Whether a pose passes, and more batches would not make it look any better."""
        effort = self.problem.effort
        cost = self._costs_in_round[-1]
        # Where an arm has a choice, each way gets only half of the samples.
        patience = _PATIENCE * effort * min(len(self.problem.space.combinations), 2)
        if not self.passed or cost >= STRAINED * effort or len(self._costs_in_round) <= patience:
            return False
        least = 0.0 if self.problem.is_thorough else self.budget.least_gain
        return cost < _GAINS_LEFT_AT_EASE * least or self._gain_over(patience) < least

    @property
    def _is_hopeless(self) -> bool:
        """Whether the best pose is far from passing, and hardly gets nearer."""
        patience = _PATIENCE_WHEN_STUCK * self.problem.effort
        if self._best is None or self.passed or not self.budget.least_gain or len(self._costs_in_round) <= patience:
            return False
        miss = self.problem.judge.excess(self._best.trial.readings.values[self._best.row]).sum()
        return miss > _HOPELESS_MISS and self._gain_over(patience) < _GAIN_WHEN_STUCK * self._best.cost

    def _gain_over(self, batches: int) -> float:
        return abs(self._costs_in_round[-1 - batches] - self._costs_in_round[-1])

    def _end_round(self) -> None:
        if self._refines and not self.passed:
            self._refine()
        self._retries += 1
        self.done = self.passed or self._is_hopeless or self._retries >= self.budget.rounds
        self._costs_in_round = []
        if not self.done:
            assert self._best is not None
            start = self._best.values[: len(self._start)] if self._retries % 2 else self._start
            self._beliefs = Beliefs(self.problem.space, start, _WIDER_EACH_RETRY ** min(self._retries, 2))

    def _best_along(self, column: int, first: Floats) -> Floats:
        values = np.tile(first, (len(self.poses), 1))
        values[:, column] = np.linspace(self.problem.space.low[column], self.problem.space.high[column], len(values))
        self.poses.solve(self.problem.goals_at(values))
        judge = self.problem.judge
        return np.asarray(values[judge.costs(judge.measure(self.poses).values).sum(axis=1).argmin()])

    def _refine(self) -> None:
        best = self._best
        if best is None or best is self._last_refined:
            return
        self._last_refined = best
        trial = rescued(self.problem, best.trial, best.row, best.pose_stance)
        if trial is not None and trial.poses_stance is not None:
            self.trials.append(trial)
            cost = float(trial.costs[0])
            self._best = _Best(fails=False, cost=cost, trial=trial, row=0, pose_stance=trial.poses_stance)

    def _try(self, values: Floats) -> Floats:
        """Solve, judge and record one batch, and give what each pose costs each group (N, G)."""
        judge = self.problem.judge
        self.poses.solve(self.problem.goals_at(values))
        readings = judge.measure(self.poses)
        costs = self.problem.space.group_costs(values, judge.costs(readings.values))
        trial = Trial(
            values=values, readings=readings, costs=costs.sum(axis=1), stance_to_world=self.problem.stance_to_world
        )
        self.trials.append(trial)

        fails = (readings.values > judge.limits).any(axis=1)
        row = int(np.lexsort((trial.costs, fails))[0])
        if self._best is None or (fails[row], trial.costs[row]) < (self._best.fails, self._best.cost):
            self._best = _Best(
                fails=bool(fails[row]),
                cost=float(trial.costs[row]),
                trial=trial,
                row=row,
                pose_stance=self.poses.poses([row]),
            )
        return costs

    def _sample(self) -> Floats:
        """Row 0 is the best so far. The next few are the mean, in each combination of choices."""
        count = self.budget.population
        combinations = self.problem.space.combinations
        numbers = self._beliefs.sample(self._random, count, at_the_mean=1 + len(combinations))
        values = np.concatenate([numbers, combinations[np.arange(count) % len(combinations)]], axis=1)
        if self._best is None:
            values[0, len(self._start) :] = self._first_choices
        else:
            values[0] = self._best.values
        return values


def searched(
    problem: Problem,
    settings: Settings,
    doing: str,
    offsets: Mapping[str, float] | None = None,
    workspace: Workspace | None = None,
) -> Stepwise[Search]:
    """A search that has run to its end, in the workspace's batch of poses."""
    workspace = workspace or Workspace()
    search = Search(problem, settings.search, settings.seed, offsets, workspace.poses)
    workspace.poses = search.poses
    while not search.done:
        search.step()
        yield doing
    return search
