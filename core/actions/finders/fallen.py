"""Notices a chair that lies on its side or its back, or stands on its head."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ...base.coordinates import front_at
from ...base.rotations import from_vectors
from ...scene.footprints import Footprint, footprint_of
from ...scene.pieces import Piece
from .found_seats import NotASeatError, Seat
from .outlines import SIDE_TURNS
from .seat_lanes import lanes_of

UPSIDE_DOWN = "it is upside down"
ON_ITS_SIDE = "it has fallen over, and lies on its side or its back"
_CHAIR_SIZES = (0.33, 1.3)
_CHAIR_HEIGHTS = (0.6, 1.3)
_SEAT_HEIGHTS = (0.29, 0.56)
_FEET_WITHIN = 0.04
_TILTED_FEET_WITHIN = 0.14  # which way is up can only be guessed, to some degrees
_STEADY_MARGIN = 0.05
_CLEAR_BACKREST = 0.04  # m²
_CLEARER_BY = 1.3


def has_a_chairs_size(piece: Piece) -> bool:
    """Whichever way up it is."""
    height = piece.bounds_world[1, 2] - piece.bounds_world[0, 2]
    if not _CHAIR_SIZES[0] <= height <= _CHAIR_SIZES[1]:
        return False
    footprint = footprint_of(piece.members)
    return _CHAIR_SIZES[0] <= footprint.width and footprint.length <= _CHAIR_SIZES[1]


def how_it_has_fallen(piece: Piece, seats: list[Seat], search: Callable[[Piece], list[Seat]]) -> str | None:
    """A piece has fallen if it is more clearly a chair another way up. `seats` are those that it has as it stands."""
    if not has_a_chairs_size(piece):
        return None
    as_it_stands = _likeness_to_a_chair(piece, seats, _FEET_WITHIN)
    if as_it_stands >= _CLEAR_BACKREST or any(seat.noun and seat.is_backed for seat in seats):
        return None
    for words, turned in _other_ways_up(piece):
        try:
            found = search(turned)
        except NotASeatError:
            continue
        is_usual = _SEAT_HEIGHTS[0] <= found[0].surface.height <= _SEAT_HEIGHTS[1]
        likeness = _likeness_to_a_chair(turned, found, _TILTED_FEET_WITHIN)
        if is_usual and likeness > max(_CLEARER_BY * as_it_stands, _CLEAR_BACKREST / 2):
            return words
    return None


def _likeness_to_a_chair(piece: Piece, seats: list[Seat], feet_within: float) -> float:
    """The area of its backrest, if it would stay standing under a sitter."""
    if not seats or not seats[0].is_backed:
        return 0.0
    surface = seats[0].surface
    place = seats[0].sides[0]
    columns = np.concatenate([item.vertices_world().T for item in piece.members], axis=1)
    feet = Footprint(columns[:2].compress(columns[2] < columns[2].min() + feet_within, axis=1).T)
    middle_world = surface.relief.grid.to_world(surface.points_plan.mean(axis=0))
    if feet.outside(middle_world[:2]) > -_STEADY_MARGIN:
        return 0.0
    return lanes_of(surface, float(np.arctan2(place.front[1], place.front[0]))).backrest_score


def _other_ways_up(piece: Piece) -> Iterator[tuple[str, Piece]]:
    yaws = footprint_of(piece.members).rectangle[0] + SIDE_TURNS
    turns = [(UPSIDE_DOWN, np.pi * front_at(yaws[0]))]
    turns += [(ON_ITS_SIDE, np.pi / 2 * front_at(yaw)) for yaw in yaws]
    vertices = np.concatenate([item.vertices_world() for item in piece.members])
    for words, rotation_vector in turns:
        turn = np.eye(4)
        turn[:3, :3] = from_vectors(rotation_vector)
        heights = vertices @ turn[2, :3]
        if _CHAIR_HEIGHTS[0] <= np.ptp(heights) <= _CHAIR_HEIGHTS[1]:
            members = tuple(replace(item, object_to_world=turn @ item.object_to_world) for item in piece.members)
            yield words, Piece(piece.owner, members, float(heights.min()))
