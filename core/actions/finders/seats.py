"""Sit slots from geometry alone. A name is only ever a hint."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ...base.arrays import Floats, vec3
from ...base.coordinates import UP_WORLD, Frame, inverted, transform_directions
from ...base.words import words_in
from ...scene.height_map import height_map
from ...scene.model import SceneObject
from ...scene.pieces import Piece
from ...scene.surroundings import obstacles_of_parts
from ...schemas import ObjectSocket, Proposal, Slot, Sockets
from .outlines import rectangle_of
from .seat_cache import remembered
from .seat_lanes import Lanes, lanes_of, mirror_yaw, side_yaws
from .seat_places import Place, places_along
from .seat_surfaces import CELL, Surface, find_surfaces, relief_of

_LOWEST_WITH_BACK, _LOWEST_BACKLESS = 0.25, 0.33
_HIGH_FROM, _HIGH_FROM_HARD_TOP, _HIGHEST = 0.63, 0.58, 0.87
_WIDEST_HIGH_WITH_BACK, _WIDEST_HIGH_BACKLESS = 0.62, 0.5
_LARGEST_MAPPED = 40.0
_ADULT_WITHIN = 0.08
_SEAT_WORDS = {"chair", "armchair", "sofa", "couch", "settee", "bench", "stool", "pouf", "ottoman", "seat"}
_OTHER_WORDS = {"table", "desk", "shelf", "shelves", "cabinet", "dresser", "nightstand", "box", "plant", "lamp", "bin"}


class _Seat(NamedTuple):
    """One person's ways to sit on a surface, the likeliest first."""

    surface: Surface
    sides: list[Place]


class _NotASeatError(Exception):
    pass


def find_seats(piece: Piece, body_size: float = 1.0) -> Proposal:
    """Any body may use an adult's seat. One of another size may also use a seat that is made to its own scale."""
    known_words = sorted((_SEAT_WORDS | _OTHER_WORDS).intersection(words_in(piece.owner.label)))
    return remembered(piece, (known_words, piece.owner.front_object, body_size), partial(_find, body_size=body_size))


def _find(piece: Piece, body_size: float) -> Proposal:
    proposal = _propose(piece, body_size)
    if proposal.slots or abs(body_size - 1) < _ADULT_WITHIN:
        return proposal
    # To a child, a coffee table has the shape of a bench, so it takes a backrest or a name to be sure.
    found = _propose(_resized(piece, 1 / body_size), 1.0, sure_only=True).slots
    return Proposal(tuple(_with_radii(slot, body_size) for slot in found), None) if found else proposal


def _resized(piece: Piece, factor: float) -> Piece:
    """Sockets are in their object's frame, so those found on the result hold for the piece itself."""
    resize = np.diag([factor, factor, factor, 1.0])

    def resized(item: SceneObject) -> SceneObject:
        return replace(item, object_to_world=resize @ item.object_to_world)

    return Piece(resized(piece.owner), tuple(map(resized, piece.members)), piece.floor * factor)


def _with_radii(slot: Slot, factor: float) -> Slot:
    first, *alternatives = (
        {name: replace(one, radius=one.radius and round(one.radius * factor, 3)) for name, one in sockets.items()}
        for sockets in (slot.sockets, *slot.alternatives)
    )
    return replace(slot, sockets=first, alternatives=tuple(alternatives))


def _propose(piece: Piece, body_size: float, sure_only: bool = False) -> Proposal:
    words = set(words_in(piece.owner.label))
    try:
        seats = _seats_of(piece)
        if not words & _SEAT_WORDS and not any(seat.sides[0].backed for seat in seats):
            if words & _OTHER_WORDS:
                raise _NotASeatError(f"it has no backrest, and its name says {min(words & _OTHER_WORDS)}")
            if sure_only:
                raise _NotASeatError("it has neither a backrest nor a seat's name")
    except _NotASeatError as refusal:
        return Proposal((), str(refusal))
    seats = [_Seat(surface, [place.for_body(body_size) for place in sides]) for surface, sides in seats]
    named = bool(words & _SEAT_WORDS)
    return Proposal(tuple(_slot(piece, seats, number, named) for number in range(len(seats))), None)


def _seats_of(piece: Piece) -> list[_Seat]:
    """Loose cushions belong to a seat, but a box left on it must not hide it: that seat is blocked, not missing."""
    if len(piece.members) == 1:
        return _search(piece)
    try:
        bare = _search(Piece(piece.owner, (piece.largest,), piece.floor))
    except _NotASeatError:
        return _search(piece)
    try:
        dressed = _search(piece)
    except _NotASeatError:
        if not bare[0].sides[0].backed:
            raise
        return bare
    is_on_top = dressed[0].surface.height > bare[0].surface.height + 0.22
    return bare if is_on_top and (bare[0].sides[0].backed or not dressed[0].sides[0].backed) else dressed


def _search(piece: Piece) -> list[_Seat]:
    size = np.ptp(piece.bounds_world, axis=0)
    if size[:2].min() < 0.25 or piece.bounds_world[1, 2] < piece.floor + _LOWEST_WITH_BACK:
        raise _NotASeatError("it is too small, narrow or low")
    if size[:2].max() > _LARGEST_MAPPED:
        raise _NotASeatError(f"it is over {_LARGEST_MAPPED:.0f} m across; split the furniture from it")
    surfaces = find_surfaces(relief_of(piece))
    usable: list[list[_Seat]] = []
    refusals = []
    for surface in surfaces:
        try:
            usable.append(_seats_on(piece, surface, surfaces))
        except _NotASeatError as refusal:
            refusals.append(refusal)
    if not usable:
        raise refusals[0] if refusals else _NotASeatError("it has no level surface at sitting height")
    return _without_arms_and_ledges(usable)


def _without_arms_and_ledges(usable: list[list[_Seat]]) -> list[_Seat]:
    """Arms and backs may be level and wide too. Of neighbours at different heights, the low, roomy one is the seat."""

    def likelihood(seats: list[_Seat]) -> float:
        surface = seats[0].surface
        return min(surface.radius, 0.25) - 0.4 * surface.height + 0.1 * seats[0].sides[0].backed

    kept: list[_Seat] = []
    for seats in sorted(usable, key=likelihood, reverse=True):
        surface, backed = seats[0].surface, seats[0].sides[0].backed
        rivals = [seat.surface for seat in kept if not backed or abs(seat.surface.height - surface.height) > 0.06]
        if not _beside(surface, rivals, 0.4):
            kept += seats
    return kept


def _seats_on(piece: Piece, surface: Surface, surfaces: list[Surface]) -> list[_Seat]:
    top = f"its top, {surface.height:.2f} m up,"
    if not _LOWEST_WITH_BACK <= surface.height <= _HIGHEST:
        raise _NotASeatError(f"{top} is too {'low' if surface.height < _LOWEST_WITH_BACK else 'high'}")
    tables = [other for other in surfaces if other.height > max(surface.height + 0.1, 0.64) and other.radius > 0.22]
    if _beside(surface, tables, 0.07):
        raise _NotASeatError("it is a desk or a counter")
    sides = [lanes_of(surface, yaw) for yaw in side_yaws(surface)]
    front = _front(surface, sides)
    seats = _backless_seats(piece, surface, sides) if front is None else _backed_seats(surface, front, sides)
    if not seats:
        raise _NotASeatError(f"{top} is too narrow or has no side that is open to legs")
    if surface.solid_share < (0.35 if front is not None and surface.height > 0.35 else 0.7):
        raise _NotASeatError(f"{top} is hollow or full of holes")
    if surface.smooth_share < 0.72:
        raise _NotASeatError(f"{top} is as uneven as foliage")
    if front is None and surface.height < _LOWEST_BACKLESS:
        raise _NotASeatError(f"{top} is too low for a seat with no back")
    is_hard_top = front is None and surface.flat_share > 0.4
    if surface.height > (_HIGH_FROM_HARD_TOP if is_hard_top else _HIGH_FROM):
        widest = _WIDEST_HIGH_BACKLESS if front is None else _WIDEST_HIGH_WITH_BACK
        if rectangle_of(surface.points_plan)[1].max() > widest or _is_boxed_in(piece, surface):
            raise _NotASeatError(f"{top} is a table's or a cabinet's rather than a bar stool's")
    return seats


def _front(surface: Surface, sides: list[Lanes]) -> Lanes | None:
    """The side that faces away from the backrest, if there is one."""
    best = max(sides, key=Lanes.backrest_score)
    yaw, mismatch = mirror_yaw(surface)
    mirrored = max((lanes_of(surface, yaw + turn) for turn in (0, np.pi)), key=Lanes.backrest_score)
    # A chair's outline may be round or tapered, so symmetry is the better guide. A sofa's long sides are.
    is_long = best.open.sum() * CELL > 0.9
    if mirrored.backrest_score() * (0.7 if is_long else 2.0 if mismatch < 0.03 else 1.0) > best.backrest_score():
        best = mirrored
    return best if best.backrest_score() > 0.002 else None


def _backed_seats(surface: Surface, front: Lanes, sides: list[Lanes]) -> list[_Seat]:
    places = [place for run in front.runs() for place in places_along(front, run)]
    full_rise = np.percentile(front.rise[front.backed], 75)
    for wing in sides:  # of an L or a U: another side with a backrest as tall as the first
        for run in wing.runs() if wing.front @ front.front < 0.5 else ():
            if (wing.backed[run] & (wing.rise[run] > 0.8 * full_rise)).sum() * CELL >= 0.45:
                for place in places_along(wing, run):
                    if place.backed:
                        places = _with_wing_place(places, place)
    return [_Seat(surface, [place]) for place in places]


def _with_wing_place(places: list[Place], new: Place) -> list[Place]:
    """A place with a backrest replaces those without one that it crowds, such as the open end of the wing."""
    crowded = [np.linalg.norm(place.hips - new.hips) < 0.6 and place.front @ new.front < 0.9 for place in places]
    if any(near and place.backed for near, place in zip(crowded, places, strict=True)):
        return places
    return [*(place for near, place in zip(crowded, places, strict=True) if not near), new]


def _backless_seats(piece: Piece, surface: Surface, sides: list[Lanes]) -> list[_Seat]:
    hinted = inverted(surface.relief.grid.plan_to_world)[:2, :3] @ piece.owner.front_world
    by_side = [[place for run in side.runs() for place in places_along(side, run)] for side in sides]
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
        seats.append(_Seat(surface, [place, *(min(side, key=distance) for side in facing)]))
    return seats


def _beside(surface: Surface, others: list[Surface], gap: float) -> bool:
    return any(other.distances[surface.mask].min() < gap for other in others)


def _is_boxed_in(piece: Piece, surface: Surface) -> bool:
    """Whether walls, and not legs or a post, hold the surface up."""
    cuts = (height_map(piece.members, surface.relief.grid, z, z + 0.01) for z in surface.height * np.array([0.5, 0.7]))
    return all(ndimage.binary_fill_holes(np.isfinite(cut))[surface.mask].mean() > 0.6 for cut in cuts)


def _slot(piece: Piece, seats: list[_Seat], number: int, named: bool) -> Slot:
    surface, sides = seats[number]
    shared = sum(seat.surface is surface for seat in seats) > 1
    backed = any(seat.sides[0].backed for seat in seats if seat.surface is surface)
    noun = (("stool", "bench"), ("chair", "sofa" if surface.solid_share > 0.97 else "bench"))[backed][shared]
    usual_height = np.interp(surface.height, (0.25, 0.36, 0.53, 0.65), (0.6, 1.0, 1.0, 0.7))
    confidence = (
        (0.95 if sides[0].backed else 0.6) * usual_height * np.interp(surface.solid_share, (0.3, 0.8), (0.6, 1))
    )
    first, *alternatives = (_sockets(piece, surface, place) for place in sides)
    return Slot(
        "sit", piece.owner.name, f"slot{number}", first, tuple(alternatives), tags=(noun,), source="geometry",
        confidence=round(float(1 - (1 - confidence) * (0.4 if named else 1.0)), 2),
    )  # fmt: skip


def _sockets(piece: Piece, surface: Surface, place: Place) -> Sockets:
    grid = surface.relief.grid
    centre = vec3(grid.to_world(place.hips, _height_under(piece, surface, place.hips)))
    front = vec3(transform_directions(grid.plan_to_world, (*place.front, 0.0)))
    sockets = {
        "seat_center": ObjectSocket(centre, front, frame=Frame.WORLD),
        "seat_surface": ObjectSocket(centre, radius=round(place.width / 2, 3), frame=Frame.WORLD),
    }
    return {name: socket.to_object(piece.owner.object_to_world) for name, socket in sockets.items()}


def _height_under(piece: Piece, surface: Surface, hips_plan: Floats) -> float:
    """From the mesh itself, since a map's cells hold the highest point of a slope."""
    spots = hips_plan + np.stack(np.meshgrid(*[np.linspace(-0.06, 0.06, 5)] * 2), axis=-1).reshape(-1, 2)
    obstacles = obstacles_of_parts(piece.members, surface.relief.grid.plan_to_world)
    hits = obstacles.cast(np.insert(spots, 2, surface.height + 0.12, axis=1), -UP_WORLD, 0.24)
    heights = hits.points[hits.obstacles >= 0, 2]
    return float(np.percentile(heights, 70)) if len(heights) > 4 else surface.height
