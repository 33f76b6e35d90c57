"""Notices a scene that lies on its side because its file has another up axis."""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import Y_UP_TO_Z_UP
from ...base.stepwise import Stepwise
from ...scene.model import Scene
from ...scene.pieces import Piece, find_pieces, find_pieces_stepwise
from ...schemas import Slot
from .clear_seats import CLEARLY_A_SEAT, has_a_clear_seat
from .fallen import ON_ITS_SIDE
from .seat_doubts import is_building
from .seats import findings_of

# What stands the scene up, by the `--up` that would have done so. A file's own axis has been turned up already.
_TURNS = {"z": Y_UP_TO_Z_UP.T, "y": Y_UP_TO_Z_UP}
_SAME_LEVEL = 0.15  # metres, which takes in the underside of a floor
_SEAT_HEIGHTS = (0.55, 1.6)
_MOST_TRIED = 8
_LEAST_GAIN_OVER_SEATS = 1.5
_DECISIVE_GAIN = 2.5


def wrong_axis_warning(scene: Scene, found: Sequence[Slot]) -> Stepwise[str | None]:
    """A room is suspect if more of it rests on one level when it is turned, and chairs then stand in it."""
    if scene.rooms or not scene.solids:
        return None
    resting = _resting_count(scene, np.eye(4))
    seated_as_it_is = len({slot.object for slot in found if slot.confidence > CLEARLY_A_SEAT})
    for axis, turn in _TURNS.items():
        gain = _resting_count(scene, turn) / resting
        # A sofa on its back has the shape of a sofa, so seats that stand already have to be outnumbered.
        needed = 1 if gain >= _DECISIVE_GAIN else 2 * seated_as_it_is + 1
        is_suspect = gain > (_LEAST_GAIN_OVER_SEATS if seated_as_it_is else 1)
        if gain == 1 and not found:
            is_suspect = any(map(_may_be_turned, find_pieces(scene)))
        if is_suspect and needed <= _MOST_TRIED:
            seats = yield from _upright_seats_in(scene.transformed(turn), needed)
            if len(seats) == needed:
                evidence = f"{seats[0]} is an upright seat only with {axis.upper()} up"
                return f"The scene seems to lie on its side: {evidence}. Turn it, or add --up {axis}."
    return None


def _upright_seats_in(scene: Scene, most: int) -> Stepwise[list[str]]:
    pieces = yield from find_pieces_stepwise(scene)
    heights = {piece: np.ptp(piece.bounds_world[:, 2]) for piece in pieces}
    likely = [piece for piece, height in heights.items() if _SEAT_HEIGHTS[0] < height < _SEAT_HEIGHTS[1]]
    names: list[str] = []
    for piece in (likely or pieces)[:_MOST_TRIED]:
        if len(names) < most and (yield from has_a_clear_seat(scene, piece)):
            names.append(piece.owner.name)
    return names


def _may_be_turned(piece: Piece) -> bool:
    """Where levels say nothing, as in a file with one mesh. A desk on its side would pass for a seat."""
    return is_building(piece) or findings_of(piece, 1.0).refusal == ON_ITS_SIDE


def _resting_count(scene: Scene, turn: Floats) -> int:
    """The most solids whose undersides share a level, among the lowest."""
    bottoms = np.sort((scene.solid_bounds_world @ turn[2, :3]).min(axis=1))
    lowest = bottoms[: len(bottoms) // 2 + 1]
    return int((np.searchsorted(bottoms, lowest + _SAME_LEVEL) - np.arange(len(lowest))).max())
