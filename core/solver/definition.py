"""What there is to say about a check: its name, its limits and its words. `definitions` has one for each."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, StrEnum, auto
from math import degrees
from typing import NamedTuple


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
    is_accepted_by_obstacle: bool = True
    """Otherwise, accepting it anyway holds whatever is in the way."""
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

    def quantity(self, amount: float) -> str:
        """An amount of this check's unit, as people read it."""
        if self.unit is Unit.KILOGRAMS:
            return f"{amount:.3g} kg"
        if self.unit is Unit.NEWTONS:
            return f"{amount:,.0f} N"
        if self.unit is Unit.RADIANS:
            return f"{degrees(amount):.0f}°"
        return f"{amount:.2f} {self.unit}" if abs(amount) >= 1 else f"{amount * 100:.1f} c{self.unit}"
