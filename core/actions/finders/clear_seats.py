"""Seats that leave no doubt, as evidence of what size a scene should be and which way up."""

from collections.abc import Iterator

from ...scene.model import Scene
from ...scene.pieces import Piece, find_pieces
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


def clear_seats_in(scene: Scene, piece: Piece) -> Iterator[FoundSeat]:
    """A room that is one mesh is taken apart first."""
    apart = taken_apart(scene, piece.members) if is_building(piece) else None
    parts = [piece] if apart is None else [part for part in find_pieces(apart) if not is_building(part)]
    for part in parts[:_MOST_SHELLS_TRIED]:
        yield from clear_seats_on(part)
