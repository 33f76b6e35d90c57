"""How far the search may take one number of a pose from where the reference has it."""

from math import radians
from typing import NamedTuple

from ...solver.space import BODY, Parameter


class Play(NamedTuple):
    """Bounds, the search's first spread, and the distance from the preferred value that costs 1."""

    low: float
    high: float
    spread: float
    tolerance: float

    @classmethod
    def degrees(cls, *, low: float, high: float, spread: float, tolerance: float) -> "Play":
        return cls(radians(low), radians(high), radians(spread), radians(tolerance))

    def bounded(self, low: float, high: float) -> "Play":
        return Play(low, high, self.spread, self.tolerance)

    def scaled(self, size: float) -> "Play":
        """With its bounds made for another size of body."""
        return self.bounded(size * self.low, size * self.high)

    def around(self, value: float) -> "Play":
        """With its bounds counted from a value."""
        return self.bounded(value + self.low, value + self.high)

    def including(self, value: float) -> "Play":
        """A reference pose may go further than is usual."""
        return self.bounded(min(self.low, value), max(self.high, value))

    def toward(self, other: "Play", share: float) -> "Play":
        return Play(*(own + share * (theirs - own) for own, theirs in zip(self, other, strict=True)))

    def parameter(
        self,
        name: str,
        preferred: float,
        *,
        start: float | None = None,
        group: str = BODY,
        when: tuple[str, int] | None = None,
    ) -> Parameter:
        return Parameter(name, preferred, *self, start=start, group=group, when=when)


def fixed(name: str, value: float) -> Parameter:
    return Play(low=value, high=value, spread=1.0, tolerance=1.0).parameter(name, value)
