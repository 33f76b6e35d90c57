"""What the search is given: a few named numbers that describe a pose, and the checks that it must pass."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..base.arrays import Floats
from ..body.goals import Goals
from ..body.rig import Rig
from .check import Criterion
from .judge import Judge
from .space import Choice, Parameter, Space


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
    is_thorough: bool = False
    """Every batch is used, however little it gains, as for a pose that an artist made."""

    @cached_property
    def space(self) -> Space:
        return Space(self.parameters, self.choices, [self.group_of(criterion) for criterion in self.judge.criteria])

    @property
    def names(self) -> list[str]:
        return self.space.names

    def goals_at(self, values: Floats) -> Goals:
        """The goals for rows (N, P) of values, in the order of `names`."""
        return self.goals(dict(zip(self.names, values.T, strict=True)))

    @property
    def stance_to_world(self) -> Floats:
        return self.judge.obstacles.frame_to_world
