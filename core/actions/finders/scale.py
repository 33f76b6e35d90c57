"""Notices furniture that is modelled in the wrong units, and works out the factor."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...base.coordinates import transform_points
from ...scene.model import Scene, SceneObject
from ...scene.pieces import Piece, piece_of
from .fallen import ON_ITS_SIDE, UPSIDE_DOWN, has_a_chairs_size
from .seat_supports import how_it_hangs
from .seats import findings_of

_USUAL_FACTORS = np.array([0.001, 0.01, 0.0254, 0.1, 0.3048, 10, 39.37, 100, 1000])
_USUAL_SEAT_HEIGHT = 0.45
_CHAIR_HEIGHTS = (0.85, 1.1, 0.45)
_PLAUSIBLE = (0.68, 1.55)
_LONGEST_SOFA = 3.2
_GIANT = 6.0
_MOST_TRIED = 6


class WrongScale(NamedTuple):
    evidence: str
    factor: float

    @property
    def sentence(self) -> str:
        return f"The scale looks wrong: {self.evidence}."

    @property
    def warning(self) -> str:
        return f"{self.sentence} Try scaling the scene by {self.factor:.3g} (--scale {self.factor:.3g})."


def wrong_scale_of(scene: Scene, seatless: Sequence[Piece], any_seat: bool) -> WrongScale | None:
    """A piece is suspect if it has no seat as it is, but is clearly a chair or sofa at another size."""
    any_seat = any_seat or any(_is_a_chair_out_of_use(scene, piece) for piece in seatless)
    suspects = [piece for piece in seatless if not any_seat or _height(piece) > _GIANT]
    suspects = sorted(suspects, key=lambda piece: -_height(piece))[:_MOST_TRIED]
    if (
        not any_seat and 1 < len(scene.solids) <= 50
    ):  # at the wrong size, a chair's parts are not seen to belong together
        suspects.append(piece_of(scene, scene.solids))
    for piece in suspects:
        for factor in _factors_that_make_a_seat(piece):
            return WrongScale(f"{piece.owner.name} is {_height(piece):.3g} m tall", factor)
    typical = float(np.median(np.ptp(scene.solid_bounds_world, axis=1).max(axis=1))) if scene.solids else 1.0
    whole = float(np.ptp(scene.solid_bounds_world.reshape(-1, 3), axis=0).max()) if scene.solids else 1.0
    if not any_seat and (typical > 25 or whole < 0.04):
        return WrongScale(f"a typical object is {typical:.3g} m across", 10.0 ** -round(np.log10(typical)))
    return None


def _is_a_chair_out_of_use(scene: Scene, piece: Piece) -> bool:
    """One that has fallen, floats or has something on it still shows that the scale is right."""
    if has_a_chairs_size(piece) and how_it_hangs(scene, piece):
        return True
    seats, refusal = findings_of(piece, 1.0)
    return refusal in (ON_ITS_SIDE, UPSIDE_DOWN) or any(seat.top.is_backed and not seat.doubt for seat in seats)


def _factors_that_make_a_seat(piece: Piece) -> Iterator[float]:
    for height in _CHAIR_HEIGHTS:
        trial = height / max(_height(piece), 1e-9)
        if _PLAUSIBLE[0] < trial < _PLAUSIBLE[1] or np.ptp(piece.bounds_world, axis=0).max() * trial > 5:
            continue
        resize = np.diag([trial, trial, trial, 1.0])
        resize[:3, 3] = -trial * piece.bounds_world[0]
        members = [SceneObject(item.name, item.mesh, resize @ item.object_to_world) for item in piece.members]
        resized = Piece(members[0], tuple(members), 0.0)
        seats = findings_of(resized, 1.0).seats
        for slot in (seat.slot for seat in seats if seat.doubt is None and seat.top.length <= _LONGEST_SOFA):
            seat_height = transform_points(members[0].object_to_world, slot.sockets["seat_center"].position)[2]
            is_bar_stool = seat_height > 0.85 * height > 0.6
            factor = trial if is_bar_stool else trial * _USUAL_SEAT_HEIGHT / seat_height
            if slot.confidence > 0.7 and not _PLAUSIBLE[0] < factor < _PLAUSIBLE[1]:
                usual = _USUAL_FACTORS[np.abs(np.log(_USUAL_FACTORS / factor)).argmin()]
                yield float(usual if abs(np.log(usual / factor)) < 0.2 else factor)


def _height(piece: Piece) -> float:
    return float(np.ptp(piece.bounds_world[:, 2]))
