"""Sit slots from geometry alone. A name is only ever a hint."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from ...base.arrays import Floats, unit, vec3
from ...base.coordinates import UP_WORLD, front_at, transform_directions, transform_points
from ...base.ranks import percentile
from ...base.words import words_in
from ...scene.model import SceneObject, bounds_of_points
from ...scene.pieces import Piece
from ...scene.surroundings import obstacles_of_parts
from ...schemas import ObjectSocket, Proposal, Slot, Sockets
from .fallen import how_it_has_fallen
from .found_seats import Findings, FoundSeat, NotASeatError, Seat, TableTopError, Top
from .seat_cache import remembered
from .seat_doubts import is_case, is_hard
from .seat_layers import seats_under_loads
from .seat_places import Place
from .seat_search import search
from .seat_surfaces import Surface
from .toilets import is_open_bowl

_ADULT_WITHIN = 0.08
_PROBED_FROM = 0.12  # over the surface
_OVER_THE_HIPS = np.stack(np.meshgrid(*[np.linspace(-0.06, 0.06, 5)] * 2, [_PROBED_FROM]), axis=-1).reshape(-1, 3)
_SEAT_WORDS = {"chair", "armchair", "sofa", "couch", "settee", "bench", "stool", "pouf", "ottoman", "seat"}
_KIND_WORDS = {"bed", "toilet"}
_OTHER_WORDS = {
    *("table", "desk", "shelf", "shelves", "cabinet", "dresser", "nightstand", "box", "plant", "lamp", "bin"),
    *("stair", "stairs", "staircase", "step", "steps", "sill", "ledge", "stage", "tv", "bidet"),
}

_findings: WeakKeyDictionary[Piece, dict[float, Findings]] = WeakKeyDictionary()


def find_seats(piece: Piece, body_size: float = 1.0) -> Proposal:
    """Every slot that a piece's shape allows, doubtful ones too, whatever is around it."""
    seats, refusal = findings_of(piece, body_size)
    return Proposal(tuple(seat.slot for seat in seats), refusal)


def findings_of(piece: Piece, body_size: float) -> Findings:
    """Any body may use an adult's seat. One of another size may also use a seat that is made to its own scale."""
    known = _findings.setdefault(piece, {})
    if body_size not in known:
        decisive = (sorted(_words_of(piece)), piece.owner.front_object, body_size)
        known[body_size] = remembered(piece, decisive, partial(_find, body_size=body_size))
    return known[body_size]


def is_named_as_a_seat(piece: Piece) -> bool:
    return bool(_words_of(piece) & _SEAT_WORDS)


def _words_of(piece: Piece) -> set[str]:
    words = (_SEAT_WORDS | _KIND_WORDS | _OTHER_WORDS).intersection(words_in(piece.owner.label))
    return words - _KIND_WORDS if words & _OTHER_WORDS else words  # a bed table is no bed


def _find(piece: Piece, body_size: float) -> Findings:
    findings = _propose(piece, body_size)
    if findings.seats or abs(body_size - 1) < _ADULT_WITHIN:
        return findings
    # To a child, a coffee table has the shape of a bench, so it takes a backrest or a name to be sure.
    found = _propose(_resized(piece, 1 / body_size), 1.0, sure_only=True).seats
    resized = tuple(replace(seat, slot=_with_radii(seat.slot, body_size)) for seat in found)
    return Findings(resized, None) if found else findings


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


def _propose(piece: Piece, body_size: float, sure_only: bool = False) -> Findings:
    words = _words_of(piece)
    try:
        seats = _upright_seats(piece, words)
    except NotASeatError as refusal:
        return Findings((), str(refusal))
    is_named = is_named_as_a_seat(piece)
    if not is_named and not any(seat.is_backed for seat in seats):
        if sure_only:
            return Findings((), "it has neither a backrest nor a seat's name")
        if words & _OTHER_WORDS:
            doubt = f"it has no backrest, and its name says {min(words & _OTHER_WORDS)}"
            seats = [seat._replace(doubt=doubt) for seat in seats]
    seats = [seat._replace(sides=[place.for_body(body_size) for place in seat.sides]) for seat in seats]
    world_to_object = np.linalg.pinv(piece.owner.object_to_world)
    by_surface: dict[Surface, list[Seat]] = {}
    for seat in seats:
        by_surface.setdefault(seat.surface, []).append(seat)
    found: list[FoundSeat] = []
    for surface, own in by_surface.items():
        plan_to_object = world_to_object @ surface.relief.grid.plan_to_world
        top = _top(piece, own, plan_to_object)
        sockets = _sockets(piece, surface, [place for seat in own for place in seat.sides], plan_to_object)
        for seat in own:
            first, *others = islice(sockets, len(seat.sides))
            slot = Slot(
                action="sit",
                object=piece.owner.name,
                name=f"slot{len(found)}",
                sockets=first,
                alternatives=tuple(others),
                tags=(seat.noun or _noun(surface, is_backed=top.is_backed, is_shared=len(own) > 1),),
                confidence=_confidence(seat, is_named),
                source="geometry",
            )
            found.append(FoundSeat(slot=slot, top=top, doubt=seat.doubt))
    return Findings(tuple(found), None)


def _upright_seats(piece: Piece, words: Collection[str]) -> list[Seat]:
    try:
        seats = seats_under_loads(piece, partial(search, words=words))
    except TableTopError:
        raise
    except NotASeatError as refusal:
        raise NotASeatError(how_it_has_fallen(piece, [], search) or str(refusal)) from None
    if fall := how_it_has_fallen(piece, seats, search):
        raise NotASeatError(fall)
    return seats


def _top(piece: Piece, seats: list[Seat], plan_to_object: Floats) -> Top:
    """Of the surface that some seats share."""
    surface = seats[0].surface
    yaw, (length, width) = surface.outline.rectangle
    axes_plan = front_at(np.array([yaw, yaw + np.pi / 2]))[:, :2]
    along_axes = surface.outline.corners @ axes_plan.T
    corners_plan = np.full((4, 3), surface.height)
    corners_plan[:, :2] = bounds_of_points(along_axes)[[(0, 0), (1, 0), (1, 1), (0, 1)], (0, 1)] @ axes_plan
    is_backed = any(seat.is_backed for seat in seats)
    return Top(
        corners_object=tuple(map(vec3, transform_points(plan_to_object, corners_plan))),
        length=float(length),
        width=float(width),
        is_backed=is_backed,
        is_hard=bool(is_hard(piece, surface)),
        is_case=not is_backed and is_case(piece, surface),
    )


def _noun(surface: Surface, *, is_backed: bool, is_shared: bool) -> str:
    is_upholstered = surface.solid_share > (0.97 if surface.flat_share > 0.3 else 0.85)
    return (("stool", "bench"), ("chair", "sofa" if is_upholstered else "bench"))[is_backed][is_shared]


def _confidence(seat: Seat, is_named: bool) -> float:
    usual_height = np.interp(seat.surface.height, (0.25, 0.36, 0.53, 0.65), (0.6, 1.0, 1.0, 0.7))
    solidity = np.interp(seat.surface.solid_share, (0.3, 0.8), (0.6, 1))
    by_shape = (0.95 if seat.is_backed else 0.6) * usual_height * solidity
    return round(float(1 - (1 - by_shape) * (0.4 if is_named else 1.0)), 2)


def _sockets(piece: Piece, surface: Surface, places: list[Place], plan_to_object: Floats) -> Iterator[Sockets]:
    hips_plan = np.array([(*place.hips, surface.height) for place in places])
    if not is_open_bowl(surface):
        hips_plan[:, 2] = _heights_under(piece, surface, hips_plan)
    centres = transform_points(plan_to_object, hips_plan)
    fronts = unit(transform_directions(plan_to_object, [(*place.front, 0.0) for place in places]))
    for place, centre, front in zip(places, centres, fronts, strict=True):
        yield {
            "seat_center": ObjectSocket(vec3(centre), vec3(front)),
            "seat_surface": ObjectSocket(vec3(centre), radius=round(place.width / 2, 3)),
        }


def _heights_under(piece: Piece, surface: Surface, hips_plan: Floats) -> list[float]:
    """From the mesh itself, since a map's cells hold the highest point of a slope."""
    obstacles = obstacles_of_parts(piece.members, surface.relief.grid.plan_to_world)
    hits = obstacles.cast(hips_plan[:, None] + _OVER_THE_HIPS, -UP_WORLD, 2 * _PROBED_FROM)
    met = (points[obstacle >= 0, 2] for points, obstacle in zip(hits.points, hits.obstacles, strict=True))
    return [percentile(heights, 70) if len(heights) > 4 else surface.height for heights in met]
