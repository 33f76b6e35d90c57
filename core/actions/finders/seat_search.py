"""The seats in a piece's height map."""

from collections.abc import Callable, Collection
from functools import partial
from operator import attrgetter

import numpy as np

from ...base.coordinates import inverted
from ...base.ranks import percentile
from ...scene.pieces import Piece
from .beds import bed_seats, has_a_beds_size
from .found_seats import NotASeatError, Seat, TableTopError
from .seat_cushions import cracks_along
from .seat_doubts import HARD_FROM, adjoins_a_table, doubt_of, is_boxed_in, is_building, is_case, is_hard
from .seat_kernels import BACKREST_FROM
from .seat_lanes import Lanes, lanes_of, mirror_yaw, side_yaws
from .seat_overhangs import uncovered
from .seat_places import SHALLOWEST_PLANK, Place, places_along
from .seat_surfaces import CELL, LARGEST_MAPPED, SHORTEST_PLANK, Surface, find_surfaces, relief_of
from .toilets import toilet_seat

_LOWEST_WITH_BACK, _LOWEST_BACKLESS = 0.25, 0.33
_HIGH_FROM, _HIGH_FROM_HARD_TOP, _HIGHEST = 0.63, 0.58, 0.87
_WIDEST_HIGH_WITH_BACK, _WIDEST_HIGH_BACKLESS = 0.62, 0.5
_HARD_TOP_FROM = 0.4
_NARROWEST_PIECE = 0.25
_MOST_HIDDEN = 0.92
_AIR_AROUND = (0.1, 0.16)
_SAME_HEIGHT = 0.06
_RIVALS_WITHIN = 0.4
_PILLOWS_WITHIN = 0.2
_BACKREST_SCORE = attrgetter("backrest_score")

_Cracks = Callable[[Lanes, slice], list[float]]


def search(piece: Piece, words: Collection[str] = ()) -> list[Seat]:
    """At least one seat, or `NotASeatError`. `words` are those of its name."""
    size = np.ptp(piece.bounds_world, axis=0)[:2]
    narrowest = SHALLOWEST_PLANK if size.max() >= SHORTEST_PLANK else _NARROWEST_PIECE
    if size.min() < narrowest or piece.bounds_world[1, 2] < piece.floor + _LOWEST_WITH_BACK:
        raise NotASeatError("it is too small, narrow or low")
    if size.max() > LARGEST_MAPPED:
        raise NotASeatError(f"it is over {LARGEST_MAPPED:.0f} m across; split the furniture from it")
    relief = relief_of(piece)
    surfaces = find_surfaces(relief)
    tables: list[Surface] = []
    if (under := uncovered(piece, relief, surfaces)) is not None:
        tables = [surface for surface in surfaces if surface.share_of(under.hidden[surface.window]) > 0.5]
        surfaces = [one for one in find_surfaces(under) if one.share_of(one.relief.hidden) <= _MOST_HIDDEN]
    usable: list[list[Seat]] = []
    refusals = []
    for surface in sorted(tables + surfaces, key=lambda surface: -surface.area):
        try:
            usable.append(_seats_on(piece, surface, tables if surface in tables else surfaces, words))
        except NotASeatError as refusal:
            refusals.append(refusal)
    if not usable:
        raise refusals[0] if refusals else NotASeatError("it has no level surface at sitting height")
    return _without_arms_and_ledges(usable)


def _without_arms_and_ledges(usable: list[list[Seat]]) -> list[Seat]:
    """Arms and backs may be level and wide too. Of neighbours at different heights, the low, roomy one is the seat."""

    def likelihood(seats: list[Seat]) -> tuple[bool, bool, float]:
        first = seats[0]
        roominess = min(first.surface.radius, 0.25) - 0.4 * first.surface.height + 0.1 * first.is_backed
        return first.noun == "bed", first.doubt is None, roominess

    def are_rivals(seat: Seat, other: Seat) -> bool:
        are_alike = abs(seat.surface.height - other.surface.height) <= _SAME_HEIGHT
        are_in_a_row = are_alike and (seat.is_backed or not (other.is_backed or other.noun))
        within = _PILLOWS_WITHIN if other.noun == "bed" else _RIVALS_WITHIN
        return not are_in_a_row and other.surface.gap_to(seat.surface) < within

    kept: list[Seat] = []
    for seats in sorted(usable, key=likelihood, reverse=True):
        if not any(are_rivals(seats[0], other) for other in kept):
            kept += seats
    return kept


def _seats_on(piece: Piece, surface: Surface, surfaces: list[Surface], words: Collection[str]) -> list[Seat]:
    top = f"its top, {surface.height:.2f} m up,"
    refusal = TableTopError if surface.flat_share > _HARD_TOP_FROM and surface.height > _HIGH_FROM else NotASeatError
    table_top = refusal(f"{top} is a table's or a cabinet's rather than a bar stool's")
    if not _LOWEST_WITH_BACK <= surface.height <= _HIGHEST:
        raise refusal(f"{top} is too {'low' if surface.height < _LOWEST_WITH_BACK else 'high'}")
    is_broad = surface.size[0] > _WIDEST_HIGH_WITH_BACK and not has_a_beds_size(surface, is_named="bed" in words)
    if surface.height > _HIGH_FROM and is_broad:
        raise table_top
    sides = [lanes_of(surface, yaw) for yaw in side_yaws(surface)]
    if (toilet := toilet_seat(piece, surface, sides, is_named="toilet" in words)) is not None:
        return [toilet]
    if (edges := bed_seats(surface, sides, is_named="bed" in words)) is not None:
        if not edges:
            raise NotASeatError("it is a bed with no edge that is open to legs")
        return edges
    front = _front(surface, sides)
    flaw = _flaw_of(piece, surface, front, surfaces, top)
    is_table_top = flaw is None and _is_too_bulky_for_its_height(piece, surface, front)
    # Cracks take thousands of rays, and only say where people sit, so a surface that is refused anyway has none.
    cracks_in = _no_cracks if flaw or is_table_top else partial(cracks_along, piece, surface)
    if front is None:
        seats = _backless_seats(piece, surface, sides, cracks_in)
    else:
        seats = _backed_seats(surface, front, sides, cracks_in)
    if not seats:
        raise NotASeatError(f"{top} is too narrow or has no side that is open to legs")
    if flaw:
        raise NotASeatError(flaw)
    if is_table_top:
        raise table_top
    doubt = doubt_of(piece, surface, front, surfaces)
    return [seat._replace(doubt=doubt) for seat in seats]


def _flaw_of(piece: Piece, surface: Surface, front: Lanes | None, surfaces: list[Surface], top: str) -> str | None:
    if _is_part_of_a_desk(piece, surface, front, surfaces):
        return "it is the lower part of a desk, a counter or a set of tiers"
    if surface.solid_share < (0.35 if front is not None and surface.height > 0.35 else 0.7):
        return f"{top} is hollow or full of holes"
    if surface.smooth_share < 0.72:
        return f"{top} is as uneven as foliage"
    if front is None and surface.height < _LOWEST_BACKLESS:
        return f"{top} is too low for a seat with no back"
    return None


def _is_too_bulky_for_its_height(piece: Piece, surface: Surface, front: Lanes | None) -> bool:
    """Only a bar stool is a seat so high up."""
    is_hard_top = front is None and surface.flat_share > _HARD_TOP_FROM
    if surface.height <= (_HIGH_FROM_HARD_TOP if is_hard_top else _HIGH_FROM):
        return False
    widest = _WIDEST_HIGH_BACKLESS if front is None else _WIDEST_HIGH_WITH_BACK
    return bool(surface.size[0] > widest or is_boxed_in(piece, surface) or _is_built_in(piece, surface, front))


def _no_cracks(lanes: Lanes, run: slice) -> list[float]:
    return []


def _is_part_of_a_desk(piece: Piece, surface: Surface, front: Lanes | None, surfaces: list[Surface]) -> bool:
    """Such as the top of its drawers. A bench at a table stands on legs, and a sofa by a counter has its own back."""
    if adjoins_a_table(surface, surfaces):
        return front is None or surface.flat_share > HARD_FROM
    is_under_a_top = front is None and surface.relief.hidden[surface.distances < 3 * CELL].any()
    return bool(is_under_a_top and is_hard(piece, surface) and is_case(piece, surface))


def _is_built_in(piece: Piece, surface: Surface, front: Lanes | None) -> bool:
    """Among the furniture of a fused room, a bar stool is one that has air all round it."""
    if not is_building(piece):
        return False
    around = surface.relief.heights[(surface.distances > _AIR_AROUND[0]) & (surface.distances < _AIR_AROUND[1])]
    return bool((around > surface.height / 2).mean() > (0.05 if front is None else 0.25))


def _front(surface: Surface, sides: list[Lanes]) -> Lanes | None:
    """The side that faces away from the backrest, if there is one."""
    if surface.relief.bridged.max() - surface.height < BACKREST_FROM:
        return None
    best = max(sides, key=_BACKREST_SCORE)
    yaw, mismatch = mirror_yaw(surface)
    mirrored = max((lanes_of(surface, yaw + turn) for turn in (0, np.pi)), key=_BACKREST_SCORE)
    # A chair's outline may be round or tapered, so symmetry is the better guide. A sofa's long sides are.
    is_long = best.open.sum() * CELL > 0.9
    if mirrored.backrest_score * (0.7 if is_long else 2.0 if mismatch < 0.03 else 1.0) > best.backrest_score:
        best = mirrored
    return best if best.backrest_score > 0.002 else None


def _backed_seats(surface: Surface, front: Lanes, sides: list[Lanes], cracks_in: _Cracks) -> list[Seat]:
    def places_in(side: Lanes, run: slice) -> list[Place]:
        return places_along(side, run, cracks=cracks_in(side, run))

    places = [place for run in front.runs() for place in places_in(front, run)]
    full_rise = percentile(front.rise[front.backed], 75)
    for wing in sides:  # of an L or a U: another side with a backrest as tall as the first
        for run in wing.runs() if wing.front @ front.front < 0.5 else ():
            if (wing.backed[run] & (wing.rise[run] > 0.8 * full_rise)).sum() * CELL >= 0.45:
                for place in places_in(wing, run):
                    if place.backed:
                        places = _with_wing_place(places, place)
    return [Seat(surface, [place]) for place in places]


def _with_wing_place(places: list[Place], new: Place) -> list[Place]:
    """A place with a backrest replaces those without one that it crowds, such as the open end of the wing."""
    crowded = [np.linalg.norm(place.hips - new.hips) < 0.6 and place.front @ new.front < 0.9 for place in places]
    if any(near and place.backed for near, place in zip(crowded, places, strict=True)):
        return places
    return [*(place for near, place in zip(crowded, places, strict=True) if not near), new]


def _backless_seats(piece: Piece, surface: Surface, sides: list[Lanes], cracks_in: _Cracks) -> list[Seat]:
    hinted = inverted(surface.relief.grid.plan_to_world)[:2, :3] @ piece.owner.front_world
    places_in = partial(places_along, shallowest=SHALLOWEST_PLANK) if surface.is_plank else places_along
    by_side = [
        [place for run in side.runs() for place in places_in(side, run, cracks=cracks_in(side, run))] for side in sides
    ]
    # The most people, then a clearly longer edge, then the object's own front.
    longest = max(side.open.sum() for side in sides)
    ranks = [
        (len(places), side.open.sum() > 0.8 * longest, round(float(side.front @ hinted), 2))
        for side, places in zip(sides, by_side, strict=True)
    ]
    order = sorted(range(len(sides)), key=ranks.__getitem__, reverse=True)
    first, *others = (by_side[side] for side in order)
    seats = []
    for place in first:
        facing = [side for side in others if side and (len(first) == 1 or side[0].front @ place.front < -0.5)]
        distance = lambda other, hips=place.hips: np.linalg.norm(other.hips - hips)  # noqa: E731
        seats.append(Seat(surface, [place, *(min(side, key=distance) for side in facing)]))
    return seats
