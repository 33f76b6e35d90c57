"""Notices furniture that is modelled in the wrong units, and works out the factor."""

from collections.abc import Sequence
from itertools import islice, product

import numpy as np

from ...base.coordinates import transform_points
from ...base.host_launch import launch_on_host
from ...base.stepwise import Stepwise
from ...scene.model import Role, Scene
from ...scene.pieces import Piece, find_pieces, piece_of
from .clear_seats import clear_seats_on
from .fallen import ON_ITS_SIDE, UPSIDE_DOWN, has_a_chairs_size
from .room_scale import (
    ROOM_SIZES,
    USUAL_FACTORS,
    WrongScale,
    figure,
    moved,
    resizing,
    scale_of_a_giant_room,
    scale_of_the_whole,
)
from .seat_kernels import drop_plumbs
from .seat_supports import how_it_hangs
from .seats import findings_of

_LOOKING = "Looking at the scale"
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
_ACROSS_THE_MIDDLE = np.array(list(product(np.linspace(0.25, 0.75, 5), repeat=2)))
_SEAT_SHARES = (0.25, 0.85)  # of the height
_FEWEST_HITS = 5


def wrong_scales_of(scene: Scene, seatless: Sequence[Piece], any_seat: bool) -> Stepwise[list[WrongScale]]:
    """A piece is suspect if it has no seat as it is, but is clearly a chair or sofa at another size."""
    if (giant := (yield from scale_of_a_giant_room(scene))) is not None:
        return [giant]
    if any_seat or (yield from _any_is_a_chair_out_of_use(scene, seatless)):
        # Ledges of a giant chair may have passed for seats.
        giants = [piece for piece in find_pieces(scene) if _height(piece) > _GIANT]
        return (yield from _among_right_furniture(list(dict.fromkeys((*seatless, *giants)))))
    tallest = sorted(seatless, key=lambda piece: -_height(piece))[:_MOST_TRIED]
    if 1 < len(scene.solids) <= _MOST_PARTS_OF_A_CHAIR:  # at the wrong size, they are not seen to belong together
        tallest.append(piece_of(scene, scene.solids))
    for piece in tallest:
        if (wrong := (yield from _as_a_seat(piece, is_among_others=False))) is not None:
            if not _stands_in_a_right_room(scene, piece, wrong.factor):
                return [wrong._replace(object=None)]
            break
    if scene.solids and (whole := (yield from scale_of_the_whole(scene))) is not None:
        return [whole]
    return (yield from _among_right_furniture(seatless))


def _among_right_furniture(seatless: Sequence[Piece]) -> Stepwise[list[WrongScale]]:
    """A small chair on a shelf is an ornament."""
    standing = [
        piece
        for piece in seatless
        if piece.owner.role not in (Role.STAND_IN, Role.STRUCTURE) and len(piece.members) <= _MOST_PARTS_OF_A_CHAIR
        if _height(piece) > _GIANT or abs(piece.bounds_world[0, 2] - piece.floor) < _ON_THE_FLOOR
    ]
    least_plausible_first = sorted(standing, key=lambda piece: -abs(np.log(_height(piece) / _CHAIR_HEIGHTS[0])))
    wrong_scales = []
    for piece in islice(filter(_trial_factors, least_plausible_first), _MOST_TRIED_IN_A_ROOM):
        if (wrong := (yield from _as_a_seat(piece, is_among_others=True))) is not None:
            wrong_scales.append(wrong)
    return wrong_scales


def _as_a_seat(piece: Piece, *, is_among_others: bool) -> Stepwise[WrongScale | None]:
    if (factor := (yield from _factor_that_makes_a_seat(piece, is_among_others))) is None:
        return None
    name = piece.owner.name
    return WrongScale(evidence=f"{name} is {figure(_height(piece))} m tall", factor=factor, object=name)


def _stands_in_a_right_room(scene: Scene, piece: Piece, factor: float) -> bool:
    """Whether another object has a room's size now, and would not after the whole scene was scaled."""
    members = set(piece.members)
    others = [item not in members for item in scene.solids]
    across = float(np.ptp(scene.solid_bounds_world[others, :, :2], axis=1).max(initial=0.0))
    return [ROOM_SIZES[0] < size < ROOM_SIZES[1] for size in (across, across * factor)] == [True, False]


def _any_is_a_chair_out_of_use(scene: Scene, pieces: Sequence[Piece]) -> Stepwise[bool]:
    """One that has fallen, floats or has something on it still shows that the scale is right."""
    for piece in pieces:
        yield _LOOKING
        if has_a_chairs_size(piece) and how_it_hangs(scene, piece):
            return True
        seats, refusal = findings_of(piece, 1.0)
        if refusal in (ON_ITS_SIDE, UPSIDE_DOWN) or any(seat.top.is_backed and not seat.doubt for seat in seats):
            return True
    return False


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


def _factor_that_makes_a_seat(piece: Piece, is_among_others: bool) -> Stepwise[float | None]:
    """Among other furniture there are many to try, so each gets a quick look and one search."""
    for height, trial in list(_trial_factors(piece).items())[: 1 if is_among_others else None]:
        yield _LOOKING
        if is_among_others and not _has_a_low_middle(piece):
            return None
        members = tuple(moved(item, resizing(trial, piece.bounds_world[0])) for item in piece.members)
        resized = Piece(members[0], members, 0.0)
        for seat in clear_seats_on(resized):
            seat_height = transform_points(members[0].object_to_world, seat.slot.sockets["seat_center"].position)[2]
            is_bar_stool = seat_height > 0.85 * height > 0.6
            factor = trial if is_bar_stool else trial * _USUAL_SEAT_HEIGHT / seat_height
            if not _PLAUSIBLE[0] < factor < _PLAUSIBLE[1]:
                usual = USUAL_FACTORS[np.abs(np.log(USUAL_FACTORS / factor)).argmin()]
                return float(usual if abs(np.log(usual / factor)) < _NEAR_A_USUAL_FACTOR else factor)
    return None


def _has_a_low_middle(piece: Piece) -> bool:
    """A seat is lower than its back. These few rays spare most things the search for one."""
    low, high = piece.bounds_world
    spots = low[:2] + _ACROSS_THE_MIDDLE * (high - low)[:2]
    tops = np.full(len(spots), -np.inf)
    for item in piece.members:
        assert item.mesh is not None
        launch_on_host(drop_plumbs, 1, item.vertices_world(), item.mesh.faces, spots, tops)
    heights = (tops - low[2]) / _height(piece)
    return bool(((_SEAT_SHARES[0] < heights) & (heights < _SEAT_SHARES[1])).sum() >= _FEWEST_HITS)


def _height(piece: Piece) -> float:
    return max(float(piece.bounds_world[1, 2] - piece.bounds_world[0, 2]), 1e-9)
