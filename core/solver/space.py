"""A problem's parameters and choices as arrays. A row of values has the parameters, and then the choices."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np

from ..base.arrays import Bools, Floats

BODY = "body"
Key = TypeVar("Key")


class Parameter(NamedTuple):
    """A number to search, in metres or radians. It is fixed if `low` equals `high`.

    Being `tolerance` away from `preferred` costs 1. The search begins at `start`, else at `preferred`, with a standard
    deviation of `spread`. With `when`, it has an effect only where that choice has that value.
    """

    name: str
    preferred: float
    low: float
    high: float
    spread: float
    tolerance: float
    start: float | None = None
    group: str = BODY
    when: tuple[str, int] | None = None


@dataclass(frozen=True)
class Choice:
    """One of several styles, numbered from zero, with what each costs."""

    name: str
    costs: tuple[float, ...]
    group: str = BODY

    @property
    def preferred(self) -> int:
        return self.costs.index(min(self.costs))


class Space:
    """A block is the parameters of one group that have an effect under the same choice."""

    def __init__(self, parameters: Sequence[Parameter], choices: Sequence[Choice], other_groups: Sequence[str]) -> None:
        """`other_groups` are those of the further costs that `group_costs` is given."""
        self.names = [*(one.name for one in parameters), *(choice.name for choice in choices)]
        rows = [(one.preferred, one.low, one.high, one.spread, one.tolerance) for one in parameters]
        self._preferred, self.low, self.high, self.spread, tolerances = np.array(rows).T
        self.is_free = self.low < self.high
        self._per_tolerance = self.is_free / tolerances
        usual = [one.preferred if one.start is None else one.start for one in parameters]
        self.usual_values = np.array([*usual, *(choice.preferred for choice in choices)], float)
        """Where a search begins."""

        own_groups = [one.group for one in parameters]
        groups = _numbered([BODY, *own_groups])
        owners = [*own_groups, *(choice.group for choice in choices), *other_groups]
        self._membership = np.eye(len(groups) + 1)[[groups.get(owner, -1) for owner in owners], :-1]
        self._choice_costs = [np.array(choice.costs) for choice in choices]
        self.combinations = np.array(list(product(*(range(len(choice.costs)) for choice in choices))), float)

        blocks = _numbered([(one.group, one.when) for one in parameters])
        self.blocks = np.array([blocks[one.group, one.when] for one in parameters])
        self.block_groups = [groups[group] for group, _ in blocks]
        self.shares_a_block = self.blocks[:, None] == self.blocks
        self._conditions = [(block, self.names.index(when[0]), when[1]) for (_, when), block in blocks.items() if when]

    def blocks_applying(self, values: Floats) -> Bools:
        """(N, B)"""
        applies = np.ones((len(values), len(self.block_groups)), bool)
        for block, column, wanted in self._conditions:
            applies[:, block] = values[:, column] == wanted
        return applies

    def group_costs(self, values: Floats, other_costs: Floats) -> Floats:
        """What each row costs each group (N, G). The body is the first."""
        count = len(self.low)
        costs = np.empty((len(values), len(self._membership)))
        costs[:, :count] = ((values[:, :count] - self._preferred) * self._per_tolerance) ** 2
        if self._conditions:
            costs[:, :count] *= self.blocks_applying(values)[:, self.blocks]
        for column, choice_costs in enumerate(self._choice_costs, count):
            costs[:, column] = choice_costs[values[:, column].astype(int)]
        costs[:, len(self.names) :] = other_costs
        return costs @ self._membership


def _numbered(keys: Sequence[Key]) -> dict[Key, int]:
    return {key: number for number, key in enumerate(dict.fromkeys(keys))}
