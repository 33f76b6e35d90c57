"""What a piece's own shape says about its seats, before anything around it is looked at."""

from dataclasses import dataclass
from typing import NamedTuple

from ...base.arrays import Vec3
from ...schemas import Slot
from .seat_places import Place
from .seat_surfaces import Surface


class NotASeatError(Exception):
    """Its text is the reason, as the user reads it."""


class TableTopError(NotASeatError):
    """The piece is plainly a table or a cabinet, so there is no need to ask whether it has fallen."""


class Seat(NamedTuple):
    """One person's ways to sit on a surface, the likeliest first."""

    surface: Surface
    sides: list[Place]
    noun: str | None = None
    """Where the shape is of a special kind, such as a bed."""
    doubt: str | None = None

    @property
    def is_backed(self) -> bool:
        return self.sides[0].backed


@dataclass(frozen=True)
class Top:
    """The surface that a seat is on. Its corners are those of the smallest rectangle around it."""

    corners_object: tuple[Vec3, ...]
    length: float
    width: float
    is_backed: bool
    is_hard: bool
    is_case: bool
    """It is boxed in, or has a shelf under it."""


@dataclass(frozen=True)
class FoundSeat:
    slot: Slot
    top: Top
    doubt: str | None
    """Why it is offered only to someone who asks for it."""

    @property
    def noun(self) -> str:
        return self.slot.tags[0]


class Findings(NamedTuple):
    """The seats of a piece or, if there are none, why not."""

    seats: tuple[FoundSeat, ...]
    refusal: str | None
