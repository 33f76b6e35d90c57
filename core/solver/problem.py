"""What the search is given: a few named numbers that describe a pose, and the checks that it must pass."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from ..body.goals import Goals
from ..body.rig import Rig
from .check import Criterion
from .judge import Judge

BODY = "body"


@dataclass(frozen=True)
class Parameter:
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


@dataclass(frozen=True, eq=False)
class Problem:
    """`goals` maps each parameter's and choice's values (N,) to goals in the stance frame of the judge's obstacles.

    Parameters and criteria are in groups. Each group learns from its own cost alone, so that two arms and a body
    converge as quickly as one of them would.
    """

    rig: Rig
    parameters: Sequence[Parameter]
    choices: Sequence[Choice]
    goals: Callable[[Mapping[str, Floats]], Goals]
    judge: Judge
    group_of: Callable[[Criterion], str]
    effort: int = 1
    """Multiplies the number of batches, for a problem with many parameters in one group."""
    scanned: str | None = None
    """A parameter that has to be about right before the others mean much. A cold search tries its whole range first."""

    @property
    def names(self) -> list[str]:
        return [*(parameter.name for parameter in self.parameters), *(choice.name for choice in self.choices)]

    @property
    def usual_values(self) -> Floats:
        """Where a search begins (P,)."""
        usual = [one.preferred if one.start is None else one.start for one in self.parameters]
        return np.array([*usual, *(choice.preferred for choice in self.choices)], float)

    def goals_at(self, values: Floats) -> Goals:
        """The goals for rows (N, P) of values, in the order of `names`."""
        return self.goals(dict(zip(self.names, values.T, strict=True)))

    @property
    def stance_to_world(self) -> Floats:
        return self.judge.obstacles.frame_to_world
