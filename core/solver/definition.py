"""What there is to say about a check: its name, its limits and its words. `definitions` has one for each."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, StrEnum, auto
from math import ceil, degrees, floor, isfinite, log10
from typing import NamedTuple

_MOST_EXTRA_DIGITS = 2
_KILOGRAM_DIGITS = 3
_ROUNDING_ERROR = 1e-9


class Cause(StrEnum):
    """What to mend."""

    BAD_SOCKET = "bad_socket"
    BLOCKED = "blocked"
    UNREACHABLE = "unreachable"
    BAD_MESH = "bad_mesh"
    UNSTABLE = "unstable"
    BAD_MOTION = "bad_motion"


class Subject(Flag):
    """What a check judges. A pose includes the way to it and its simulation, since a slot sets limits for all three."""

    POSE = auto()
    MOTION = auto()


class Unit(StrEnum):
    METRES = "m"
    METRES_A_SECOND = "m/s"
    RADIANS = "rad"
    KILOGRAMS = "kg"
    NEWTONS = "N"


class _Reading(NamedTuple):
    """How an amount is shown: what it is multiplied by, to how many decimals, and what follows the number."""

    scale: float
    decimals: int
    unit: str


class MotionWording(NamedTuple):
    """Other words for a check of poses that also judges motions, where the remedy is another."""

    label: str
    sentence: str
    suggestion: str


@dataclass(frozen=True, kw_only=True)
class Definition:
    """Templates may use `part` (or `name`, unchanged), `obstacle`, `value`, `limit` and their difference, `excess`.

    The sentence of a motion's fault is followed by its frame and its limit.
    """

    code: str
    label: str
    meaning: str = ""
    """A line of help for the limit."""
    subjects: Subject = Subject.POSE
    unit: Unit = Unit.METRES
    limit: float | None = None
    """The default. Without one, users cannot set a limit."""
    part_limits: Mapping[str, float] = field(default_factory=dict)
    """Defaults for single parts. `shin` stands for both sides."""
    is_minimum: bool = False
    cause: Cause
    sentence: str
    suggestion: str
    socket_suggestion: str = ""
    """If there is one, the socket is at fault when the obstacle is the slot's own object or the floor."""
    key: str = "{code}:{obstacle}"
    """What a user accepts when accepting this anyway."""
    in_motion: MotionWording | None = None

    @property
    def default_limits(self) -> dict[str, float]:
        """By `code` or `code:part`."""
        if self.limit is None:
            return {}
        return {self.code: self.limit} | {f"{self.code}:{part}": limit for part, limit in self.part_limits.items()}

    @property
    def for_motions(self) -> "Definition":
        wording = self.in_motion._asdict() if self.in_motion else {}
        return replace(self, cause=Cause.BAD_MOTION, socket_suggestion="", **wording)

    def quantity(self, amount: float, more_digits: int = 0) -> str:
        """An amount of this check's unit, as people read it."""
        scale, decimals, unit = self._reading_of(amount)
        decimals += more_digits
        if self.unit is Unit.KILOGRAMS:
            return f"{round(amount, decimals):.{_KILOGRAM_DIGITS + more_digits}g}{unit}"
        return f"{amount * scale:,.{decimals}f}{unit}"

    def contrasted(self, value: float, limit: float) -> tuple[str, str]:
        """Both as people read them, with as many digits as it takes to tell them apart, or else in words."""
        for more_digits in range(_MOST_EXTRA_DIGITS + 1):
            if abs(self._rounded(value, more_digits) - self._rounded(limit, more_digits)) > _ROUNDING_ERROR:
                return self.quantity(value, more_digits), self.quantity(limit, more_digits)
        words = "" if value == limit else "just over " if value > limit else "just under "
        return words + self.quantity(value), self.quantity(limit)

    def enough(self, amount: float) -> str:
        """A change to suggest. It is rounded up, so that it is sufficient and never nothing."""
        scale, decimals, _ = self._reading_of(amount)
        step = 10.0**-decimals / scale
        return self.quantity(max(ceil(amount / step - _ROUNDING_ERROR), 1) * step if isfinite(amount) else amount)

    def _rounded(self, amount: float, more_digits: int) -> float:
        scale, decimals, _ = self._reading_of(amount)
        return round(amount * scale, decimals + more_digits) / scale

    def _reading_of(self, amount: float) -> _Reading:
        if self.unit is Unit.KILOGRAMS:
            magnitude = floor(log10(abs(amount))) if amount and isfinite(amount) else 0
            return _Reading(scale=1.0, decimals=_KILOGRAM_DIGITS - 1 - magnitude, unit=" kg")
        if self.unit is Unit.NEWTONS:
            return _Reading(scale=1.0, decimals=0, unit=" N")
        if self.unit is Unit.RADIANS:
            return _Reading(scale=degrees(1), decimals=0, unit="°")
        if abs(amount) >= 1:
            return _Reading(scale=1.0, decimals=2, unit=f" {self.unit}")
        return _Reading(scale=100.0, decimals=1, unit=f" c{self.unit}")
