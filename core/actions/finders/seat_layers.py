"""Tells a seat from what lies on it. Cushions belong to the seat, but a box must not hide it, nor pass for its back."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import stance_to_world
from ...scene.footprints import footprint_of
from ...scene.height_map import height_map
from ...scene.model import SceneObject
from ...scene.pieces import Piece, is_furniture_sized
from .found_seats import NotASeatError, Seat
from .seat_doubts import is_building, is_case
from .seat_kernels import BACKREST_FROM
from .seat_loads import load_on_seat
from .seat_surfaces import CELL

_LOWEST_LOAD = 0.25
_SMALLEST_BULKY = 0.09
_THICKEST_BOARD = 0.065
_THICKEST_CUSHION = 0.22
_SUNK_AT_MOST = 0.035
_ROOMIER_BY = 1.5
_DEEP_SEAT = 0.3  # from the hips to its edge
_SAME_FRONT = 0.9
_FURTHEST_BEHIND_A_BACK = 0.05
_BACK_SPANS = 0.55  # of the seat's width
_THICKEST_SCREEN = 0.1

Search = Callable[[Piece], list[Seat]]


def seats_under_loads(piece: Piece, search: Search) -> list[Seat]:
    """The seats of a piece as it is dressed, unless it is clearly a better seat with its loads taken off."""
    bare = _bare_seats(piece, search)
    try:
        dressed = search(piece)
    except NotASeatError:
        if bare and (bare[0].is_backed or bare[0].noun):
            return bare
        if bare and (load := _load_that_takes(piece, bare)):
            raise NotASeatError(f"{load.name} is on it") from None
        raise
    if bare and _is_hidden(piece, bare, dressed):
        return bare
    if dressed[0].is_backed and (loads := _loads_that_pass_for_a_back(piece, dressed[0])):
        return search(_without(piece, loads))
    return dressed


def _bare_seats(piece: Piece, search: Search) -> list[Seat]:
    found: list[Seat] = []
    for bare in _bare_pieces(piece):
        with suppress(NotASeatError):
            seats = search(bare)
            if seats[0].is_backed:
                return seats
            found = found or seats
    return found


def _bare_pieces(piece: Piece) -> Iterator[Piece]:
    """Its largest part alone, and then all but the bulky parts that are up on it."""
    if len(piece.members) > 1 and not is_building(piece) and is_furniture_sized(piece.largest):
        yield replace(piece, members=(piece.largest,))
        bulky = [item for item in piece.members if _is_bulky_load(piece, item)]
        if bulky and len(piece.members) - len(bulky) > 1:
            yield _without(piece, bulky)


def _is_bulky_load(piece: Piece, item: SceneObject) -> bool:
    bottom, top = item.bounds_world[:, 2] - piece.floor
    return bottom > _LOWEST_LOAD and top - bottom > _SMALLEST_BULKY and footprint_of([item]).width > _THICKEST_BOARD


def _is_hidden(piece: Piece, bare: list[Seat], dressed: list[Seat]) -> bool:
    """Whether what was found on the dressed piece is the top of a load, or a corner that the load leaves free."""
    rise = dressed[0].surface.height - bare[0].surface.height
    if rise > _THICKEST_CUSHION:
        return bare[0].is_backed or not dressed[0].is_backed
    is_one_module = dressed[0].surface.area > _ROOMIER_BY * bare[0].surface.area
    if len(bare) > 1 or not bare[0].is_backed or is_one_module:
        return False
    if not dressed[0].is_backed:
        return True
    is_turned = _front_world(bare[0]) @ _front_world(dressed[0]) < _SAME_FRONT
    return rise <= _SUNK_AT_MOST and (bool(is_turned) or _load_that_takes(piece, bare) is not None)


def _load_that_takes(piece: Piece, bare: list[Seat]) -> SceneObject | None:
    """On a piece that seats one. What the load leaves free is then no seat."""
    if len(bare) > 1:
        return None
    surface = bare[0].surface
    frame = stance_to_world(surface.relief.grid.to_world(bare[0].sides[0].hips), (*_front_world(bare[0]), 0.0))
    return load_on_seat(piece.members, frame, surface.height)


def _front_world(seat: Seat) -> Floats:
    return seat.surface.relief.grid.plan_to_world[:2, :2] @ seat.sides[0].front


def _loads_that_pass_for_a_back(piece: Piece, seat: Seat) -> list[SceneObject]:
    """A backrest that stands on its seat spans the rear edge. A lamp or a screen stands further in, or is narrow."""
    surface = seat.surface
    grid = surface.relief.grid
    lowest = piece.floor + surface.height - _SUNK_AT_MOST
    loads = [item for item in piece.members if item.bounds_world[0, 2] > lowest]
    frame = _without(piece, loads)
    if not loads or not frame.members:
        return []
    frame_heights = height_map(frame.members, grid, 0.0, np.inf)
    near = surface.distances < 4 * BACKREST_FROM
    top = np.abs(frame_heights - surface.height) < _SUNK_AT_MOST
    if (frame_heights[near] > surface.height + BACKREST_FROM).any() or top[surface.mask].mean() < 0.5:
        return []  # it has a back of its own, or the seat itself is among the loads
    rising = height_map(loads, grid, surface.height + BACKREST_FROM, np.inf)
    front_plan = seat.sides[0].front
    axes_plan = np.array([front_plan, (-front_plan[1], front_plan[0])]).T
    back = grid.to_plan(np.argwhere(np.isfinite(rising) & near)) @ axes_plan
    under = grid.to_plan(np.argwhere(top & near)) @ axes_plan
    if not len(back):
        return []
    is_at_rear = back[:, 0].min() < under[:, 0].min() + _FURTHEST_BEHIND_A_BACK
    is_at_rear |= seat.sides[0].behind_edge >= _DEEP_SEAT
    lanes = np.unique(((back[:, 1] - back[:, 1].min()) / CELL).round())
    is_wide = len(lanes) * CELL > _BACK_SPANS * np.ptp(under[:, 1])
    is_screen = np.ptp(back[:, 0]) < _THICKEST_SCREEN and is_case(frame, surface)
    return [] if is_at_rear and is_wide and not is_screen else loads


def _without(piece: Piece, parts: list[SceneObject]) -> Piece:
    return replace(piece, members=tuple(item for item in piece.members if item not in parts))
