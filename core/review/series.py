"""One measure of one thing, on every frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats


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


def runs(flags: np.ndarray, bridged: int = 0) -> list[tuple[int, int]]:
    """The first and last index of each run of true flags. Gaps of up to `bridged` do not end one."""
    found = np.flatnonzero(flags)
    groups = np.split(found, np.flatnonzero(np.diff(found) > bridged + 1) + 1)
    return [(int(group[0]), int(group[-1])) for group in groups if len(group)]
