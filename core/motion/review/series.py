"""One measure of one thing, on every frame."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ...base.arrays import Floats
from .comparison import Comparison

SMALLEST_LIMIT = 1e-6  # stands in for a limit of zero, so that shares stay finite


@dataclass(frozen=True, eq=False)
class Series:
    """`values` (T,) are NaN where nothing is asked. `others` names the obstacle or joint behind each value."""

    part: str
    values: Floats
    limits: Floats | float
    others: Sequence[str | None] | np.ndarray | None = None
    is_split_by_obstacle: bool = False
    """Whether each of `others` gets faults of its own, even on neighbouring frames."""

    @property
    def shares(self) -> Floats:
        """Each value over its limit, so that anything above 1 fails."""
        return np.asarray(self.values / np.maximum(self.limits, SMALLEST_LIMIT))

    def limit_at(self, frame: int) -> float:
        return float(np.broadcast_to(self.limits, self.values.shape)[frame])

    def other_at(self, frame: int) -> str | None:
        return None if self.others is None else self.others[frame]


Measure: TypeAlias = Callable[[Comparison], Iterable[Series]]


class Measures(dict[str, Measure]):
    """A file's measures, by their codes in `solver/definitions.py`."""

    def add(self, code: str) -> Callable[[Measure], Measure]:
        """It is used as a decorator."""
        return lambda measure: self.setdefault(code, measure)
