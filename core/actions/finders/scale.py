"""Notices a scene, or one piece of furniture in it, that is modelled in the wrong units, and works out the factor."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...base.coordinates import transform_points
from ...scene.model import Role, Scene, SceneObject
from ...scene.pieces import Piece, find_pieces, piece_of
from .clear_seats import clear_seats_in, clear_seats_on
from .fallen import ON_ITS_SIDE, UPSIDE_DOWN, has_a_chairs_size
from .seat_supports import how_it_hangs
from .seats import findings_of

_USUAL_FACTORS = np.array([0.001, 0.01, 0.0254, 0.1, 0.3048, 10, 39.37, 100, 1000])
_NEAR_A_USUAL_FACTOR = 0.2  # of its logarithm
_USUAL_SEAT_HEIGHT = 0.45
_CHAIR_HEIGHTS = (0.85, 1.1, 0.45)
_PLAUSIBLE = (0.68, 1.55)
_WIDEST_SEAT = 5.0
_NARROWEST_SEAT = 0.3
_GIANT = 6.0
_ON_THE_FLOOR = 0.05
_MOST_TRIED = 6
_MOST_TRIED_IN_A_ROOM = 24
_MOST_PARTS_OF_A_CHAIR = 50
_ROOM_SIZES = (1.5, 40.0)
_USUAL_ROOM_SIZE = 6.0
_OBJECT_SIZES = (0.04, 25.0)
_SUSPECT_ROOM_SIZES = (0.7, 12.0)
_MOST_PIECES_TRIED = 8


class WrongScale(NamedTuple):
    evidence: str
    factor: float
    object: str | None = None
    """The one that is wrong, if the rest of the scene is right."""

    @property
    def sentence(self) -> str:
        return f"The scale looks wrong: {self.evidence}."

    @property
    def warning(self) -> str:
        if self.object is not None:
            return f"{self.sentence} Try scaling {self.object} by {self.factor:.3g}."
        return f"{self.sentence} Try scaling the scene by {self.factor:.3g} (--scale {self.factor:.3g})."


def wrong_scales_of(scene: Scene, seatless: Sequence[Piece], any_seat: bool) -> list[WrongScale]:
    """A piece is suspect if it has no seat as it is, but is clearly a chair or sofa at another size."""
    if any_seat or any(_is_a_chair_out_of_use(scene, piece) for piece in seatless):
        return list(_among_right_furniture(seatless))
    tallest = sorted(seatless, key=lambda piece: -_height(piece))[:_MOST_TRIED]
    if 1 < len(scene.solids) <= _MOST_PARTS_OF_A_CHAIR:  # at the wrong size, they are not seen to belong together
        tallest.append(piece_of(scene, scene.solids))
    wrong = next(_suspects_among(tallest), None)
    if wrong is not None and not _is_a_room_only_as_it_is(scene, wrong.factor):
        return [wrong._replace(object=None)]
    if scene.solids and (whole := _of_the_whole(scene)) is not None:
        return [whole]
    return list(_among_right_furniture(seatless))


def _among_right_furniture(seatless: Sequence[Piece]) -> Iterator[WrongScale]:
    """A small chair on a shelf is an ornament."""
    standing = [
        piece
        for piece in seatless
        if piece.owner.role is not Role.STAND_IN
        if _height(piece) > _GIANT or abs(piece.bounds_world[0, 2] - piece.floor) < _ON_THE_FLOOR
    ]
    least_plausible_first = sorted(standing, key=lambda piece: -abs(np.log(_height(piece) / _CHAIR_HEIGHTS[0])))
    return _suspects_among([piece for piece in least_plausible_first if _trial_factors(piece)][:_MOST_TRIED_IN_A_ROOM])


def _suspects_among(pieces: Sequence[Piece]) -> Iterator[WrongScale]:
    for piece in pieces:
        if (factor := next(_factors_that_make_a_seat(piece), None)) is not None:
            name = piece.owner.name
            yield WrongScale(evidence=f"{name} is {_height(piece):.3g} m tall", factor=factor, object=name)


def _is_a_room_only_as_it_is(scene: Scene, factor: float) -> bool:
    """Whether some object has a room's size now, and would not after the whole scene was scaled."""
    across = float(np.ptp(scene.solid_bounds_world[:, :, :2], axis=1).max())
    is_room = [_ROOM_SIZES[0] < size < _ROOM_SIZES[1] for size in (across, across * factor)]
    lone_chair = len(find_pieces(scene)) == 1
    return is_room == [True, False] and not lone_chair


def _of_the_whole(scene: Scene) -> WrongScale | None:
    """Of the usual factors that give it a room's size, one that gives it a seat too."""
    whole = float(np.ptp(scene.solid_bounds_world.reshape(-1, 3), axis=0).max())
    if _SUSPECT_ROOM_SIZES[0] < whole < _SUSPECT_ROOM_SIZES[1]:
        return None
    factors = sorted(map(float, _USUAL_FACTORS), key=lambda factor: abs(np.log(factor * whole / _USUAL_ROOM_SIZE)))
    evidence = f"the scene is {whole:,.4g} m across"
    for factor in (factor for factor in factors if _ROOM_SIZES[0] < factor * whole < _ROOM_SIZES[1]):
        resized = scene.transformed(np.diag([factor, factor, factor, 1.0]))
        pieces = sorted(find_pieces(resized), key=lambda piece: abs(_height(piece) - _CHAIR_HEIGHTS[0]))
        if any(any(clear_seats_in(resized, piece)) for piece in pieces[:_MOST_PIECES_TRIED]):
            return WrongScale(evidence, factor)
    typical = float(np.median(np.ptp(scene.solid_bounds_world, axis=1).max(axis=1)))
    if typical > _OBJECT_SIZES[1] or whole < _OBJECT_SIZES[0]:
        return WrongScale(evidence, 10.0 ** round(np.log10(_USUAL_ROOM_SIZE / whole)))
    return None


def _is_a_chair_out_of_use(scene: Scene, piece: Piece) -> bool:
    """One that has fallen, floats or has something on it still shows that the scale is right."""
    if has_a_chairs_size(piece) and how_it_hangs(scene, piece):
        return True
    seats, refusal = findings_of(piece, 1.0)
    return refusal in (ON_ITS_SIDE, UPSIDE_DOWN) or any(seat.top.is_backed and not seat.doubt for seat in seats)


def _trial_factors(piece: Piece) -> dict[float, float]:
    """By the height that each would give the piece. They leave it with about the footprint of a seat."""
    sizes = np.ptp(piece.bounds_world[:, :2], axis=0)
    trials = {height: height / _height(piece) for height in _CHAIR_HEIGHTS}
    return {
        height: trial
        for height, trial in trials.items()
        if not _PLAUSIBLE[0] < trial < _PLAUSIBLE[1]
        if sizes.min() * trial > _NARROWEST_SEAT and sizes.max() * trial <= _WIDEST_SEAT
    }


def _factors_that_make_a_seat(piece: Piece) -> Iterator[float]:
    for height, trial in _trial_factors(piece).items():
        resize = np.diag([trial, trial, trial, 1.0])
        resize[:3, 3] = -trial * piece.bounds_world[0]
        members = [SceneObject(item.name, item.mesh, resize @ item.object_to_world) for item in piece.members]
        for seat in clear_seats_on(Piece(members[0], tuple(members), 0.0)):
            seat_height = transform_points(members[0].object_to_world, seat.slot.sockets["seat_center"].position)[2]
            is_bar_stool = seat_height > 0.85 * height > 0.6
            factor = trial if is_bar_stool else trial * _USUAL_SEAT_HEIGHT / seat_height
            if not _PLAUSIBLE[0] < factor < _PLAUSIBLE[1]:
                usual = _USUAL_FACTORS[np.abs(np.log(_USUAL_FACTORS / factor)).argmin()]
                yield float(usual if abs(np.log(usual / factor)) < _NEAR_A_USUAL_FACTOR else factor)


def _height(piece: Piece) -> float:
    return max(float(np.ptp(piece.bounds_world[:, 2])), 1e-9)
