"""The cross-entropy method, one batch a step, so that a caller can show progress or stop early."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Bools, Floats
from ..base.stepwise import Stepwise
from ..body.ik import PoseBatch
from ..body.poses import Poses
from ..settings import SearchBudget, Settings
from .candidates import Candidate, Trial, candidates_of
from .problem import BODY, Problem
from .rescue import rescued
from .workspace import Workspace

_ELITE_SHARE = 0.16
_LEARNING_RATE = 0.55
_WARM_SPREAD = 0.3
_WIDER_EACH_RETRY = 1.8
_MOST_ITERATIONS = 200
_BODY_SHARE_ON_RETRY = 0.3  # of the other groups' costs


class _Gaussian:
    """The belief about some parameters, in units of their spreads."""

    def __init__(self, columns: list[int], mean: Floats, spread: float) -> None:
        self.columns = columns
        self.mean = mean[columns]
        self._covariance = np.eye(len(columns)) * spread**2

    def sample(self, random: np.random.Generator, count: int) -> Floats:
        root = np.linalg.cholesky(self._covariance + 1e-8 * np.eye(len(self.columns)))
        return self.mean + random.standard_normal((count, len(self.columns))) @ root.T

    def learn(self, samples: Floats, costs: Floats) -> None:
        count = min(max(round(_ELITE_SHARE * len(costs)), 3), len(costs))
        weights = np.log(count + 0.5) - np.log(np.arange(1, count + 1))
        weights /= weights.sum()
        # Measured from the old mean, the covariance stays wide along a direction in which the search is moving.
        steps = samples[np.argsort(costs, kind="stable")[:count]] - self.mean
        self._covariance += _LEARNING_RATE * ((steps.T * weights) @ steps - self._covariance)
        self.mean = self.mean + weights @ steps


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
    either, the next round looks further afield. A search of one batch, as in a drag, has no time to refine.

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
        self._batch_count = 0
        self._best: _Best | None = None
        self._refines = budget.iterations * budget.rounds > 1
        self._last_refined: _Best | None = None
        self._random = np.random.default_rng(seed)

        parameters = problem.parameters
        rows = [(p.preferred, p.low, p.high, p.spread, p.tolerance) for p in parameters]
        self._preferred, self._low, self._high, self._spread, self._tolerance = np.array(rows).T
        self._groups = list(dict.fromkeys([BODY, *(parameter.group for parameter in parameters)]))
        owners = [*(p.group for p in parameters), *(choice.group for choice in problem.choices)]
        owners += [problem.group_of(criterion) for criterion in problem.judge.criteria]
        self._membership = (np.array(owners)[:, None] == self._groups).astype(float)

        self._usual = problem.usual_values
        first = self._usual + [(offsets or {}).get(name, 0.0) for name in problem.names]
        if problem.scanned is not None and not offsets:
            first = self._best_along(problem.names.index(problem.scanned), first)
        self._start = first[: len(parameters)]
        self._first_choices = first[len(parameters) :]
        self._beliefs = self._new_beliefs(self._start, _WARM_SPREAD if offsets else 1.0)

    @property
    def passed(self) -> bool:
        return self._best is not None and not self._best.fails

    @property
    def done(self) -> bool:
        rounds, rest = divmod(self._batch_count, self.budget.iterations)
        return rounds > 0 and rest == 0 and (self.passed or rounds >= self.budget.rounds)

    def best(self) -> Candidate:
        """The cheapest pose that passes or, while there is none, the cheapest of all."""
        assert self._best is not None
        return candidates_of(self.problem, self._best.trial, [self._best.row], self._best.pose_stance)[0]

    def offsets(self) -> dict[str, float]:
        """The best pose, relative to where a cold search begins. That stays a good start when the socket moves."""
        assert self._best is not None
        return dict(zip(self.problem.names, (self._best.values - self._usual).tolist(), strict=True))

    def step(self) -> None:
        retries, iteration = divmod(self._batch_count, self.budget.iterations)
        if retries and not iteration and self._best is not None:
            start = self._best.values[: len(self._start)] if retries % 2 else self._start
            self._beliefs = self._new_beliefs(start, _WIDER_EACH_RETRY ** min(retries, 2))
        values = self._sample()
        costs = self._try(values)
        if retries:  # the arms may be what fails, and then the body must make room for them
            costs[:, 0] += _BODY_SHARE_ON_RETRY * costs[:, 1:].sum(axis=1)
        for (group, when), belief in self._beliefs.items():
            rows = self._applies(values, when)
            if rows.any():
                scaled = values[rows][:, belief.columns] / self._spread[belief.columns]
                belief.learn(scaled, costs[rows, self._groups.index(group)])
        if self._refines and iteration == self.budget.iterations - 1 and not self.passed:
            self._refine()

    def _best_along(self, column: int, first: Floats) -> Floats:
        values = np.tile(first, (len(self.poses), 1))
        values[:, column] = np.linspace(self._low[column], self._high[column], len(values))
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
        costs = np.c_[self._preference_costs(values), judge.costs(readings.values)] @ self._membership
        trial = Trial(
            values=values, readings=readings, costs=costs.sum(axis=1), stance_to_world=self.problem.stance_to_world
        )
        self.trials.append(trial)
        self._batch_count += 1

        fails = judge.excess(readings.values).any(axis=1)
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

    def _new_beliefs(self, start: Floats, spread: float) -> dict[tuple[str, tuple[str, int] | None], _Gaussian]:
        columns: dict[tuple[str, tuple[str, int] | None], list[int]] = {}
        for column, parameter in enumerate(self.problem.parameters):
            if parameter.low < parameter.high:
                columns.setdefault((parameter.group, parameter.when), []).append(column)
        scaled = np.clip(start, self._low, self._high) / self._spread
        return {key: _Gaussian(own, scaled, spread) for key, own in columns.items()}

    def _sample(self) -> Floats:
        """Row 0 is the best so far. The next few are the mean, in each combination of choices."""
        count = self.budget.population
        styles = [len(choice.costs) for choice in self.problem.choices]
        combinations = np.array(list(np.ndindex(*styles)), float).reshape(int(np.prod(styles)), -1)
        numbers = np.tile(self._start, (count, 1))
        for belief in self._beliefs.values():
            drawn = belief.sample(self._random, count)
            drawn[: 1 + len(combinations)] = belief.mean
            numbers[:, belief.columns] = drawn * self._spread[belief.columns]
        values = np.c_[np.clip(numbers, self._low, self._high), combinations[np.arange(count) % len(combinations)]]
        if self._best is None:
            values[0, len(self._start) :] = self._first_choices
        else:
            values[0] = self._best.values
        return values

    def _applies(self, values: Floats, when: tuple[str, int] | None) -> Bools:
        return np.ones(len(values), bool) if when is None else values[:, self.problem.names.index(when[0])] == when[1]

    def _preference_costs(self, values: Floats) -> Floats:
        count = len(self._start)
        costs = np.zeros_like(values)
        costs[:, :count] = ((values[:, :count] - self._preferred) / self._tolerance) ** 2 * (self._low < self._high)
        for (_, when), belief in self._beliefs.items():
            if when is not None:
                costs[:, belief.columns] *= self._applies(values, when)[:, None]
        for column, choice in enumerate(self.problem.choices, count):
            costs[:, column] = np.take(choice.costs, values[:, column].astype(int))
        return costs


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
