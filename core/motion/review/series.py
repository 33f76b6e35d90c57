"""One measure of one thing, on every frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Series:
    """`values` (T,) are NaN where nothing is asked. `others` names the obstacle or joint behind each value."""

    part: str
    values: Floats
    limits: Floats | float
    others: Sequence[str | None] | np.ndarray | None = None

    @property
    def shares(self) -> Floats:
        """Each value over its limit, so that anything above 1 fails."""
        return np.asarray(self.values / np.maximum(self.limits, 1e-6))

    def limit_at(self, frame: int) -> float:
        return float(np.broadcast_to(self.limits, self.values.shape)[frame])

    def other_at(self, frame: int) -> str | None:
        return None if self.others is None else self.others[frame]
