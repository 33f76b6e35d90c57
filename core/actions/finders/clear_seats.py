"""Seats that leave no doubt, as evidence of what size a scene should be and which way up."""

from collections.abc import Iterable, Iterator

from ...base.stepwise import Stepwise
from ...scene.model import Scene
from ...scene.pieces import Piece, find_pieces_stepwise
from ...scene.shells import taken_apart
from .found_seats import FoundSeat
from .seat_doubts import is_building
from .seats import findings_of

CLEARLY_A_SEAT = 0.7  # the confidence of one with a backrest
_LONGEST_SOFA = 3.2
_MOST_SHELLS_TRIED = 24


def clear_seats_on(piece: Piece) -> Iterator[FoundSeat]:
    for seat in findings_of(piece, 1.0).seats:
        if seat.doubt is None and seat.top.length <= _LONGEST_SOFA and seat.slot.confidence > CLEARLY_A_SEAT:
            yield seat


def has_a_clear_seat(scene: Scene, piece: Piece) -> Stepwise[bool]:
    """A room that is one mesh is taken apart first."""
    parts = [piece]
    if is_building(piece) and (apart := (yield from taken_apart(scene, piece.members))) is not None:
        parts = [part for part in (yield from find_pieces_stepwise(apart)) if not is_building(part)]
    return (yield from any_is_a_clear_seat(parts[:_MOST_SHELLS_TRIED]))


def any_is_a_clear_seat(pieces: Iterable[Piece]) -> Stepwise[bool]:
    for piece in pieces:
        yield piece.being_looked_at
        if any(clear_seats_on(piece)):
            return True
    return False
