"""The finder of places to lie: on beds, and on sofas that are long enough. A socket's front points to the feet."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import AHEAD_STANCE, UP_WORLD, Frame, stance_to_world, transform_directions
from ...base.stepwise import Stepwise
from ...base.words import words_in
from ...body.build import build_of
from ...body.skeleton import Skeleton
from ...interactions.interaction import Interaction
from ...interactions.sides import SIDES
from ...scene.footprints import footprint_of
from ...scene.height_map import height_map
from ...scene.model import Role, Scene
from ...scene.obstacles import Obstacles
from ...scene.pieces import Piece
from ...scene.shells import taken_apart
from ...scene.surroundings import Surroundings
from ...schemas import ObjectSocket, Proposal, Slot
from ..fitting import probes
from ..fitting.bedding import foot_end, free_edges, head_end
from ..fitting.lying import least_legroom
from .beds import Mattress, has_a_beds_outline, is_a_sofas_front, looks_like_a_bed
from .finder import Finder
from .found_seats import NotASeatError
from .seat_doubts import is_building, is_case
from .seat_lanes import Lanes, lanes_of, side_yaws
from .seat_overhangs import uncovered
from .seat_surfaces import LARGEST_MAPPED, Relief, Surface, find_surfaces, relief_of
from .seating import furniture_among, slots_among_shells
from .seats import findings_of

_NARROWEST_PIECE = 0.45
_LOWEST_PIECE = 0.12
_SMALLEST_AREA = 0.3
_HIGHEST = 0.85
_TABLE_HEIGHT_FROM = 0.6
_LOW_SURFACES = 0.55  # among these, the largest gives the reason
_SOFT_BELOW = 0.4
_BARE_FROM = 0.9
_PLAIN_SLABS = ((1.8, 2.25), (0.15, 0.68))  # their lengths and heights
_LOFT_FROM = 1.15
_LOFT_SHARE = 0.4  # of a piece's outline
_REACH = 2.0
_ADULT_STATURE = 1.77
_DRAWN_UP_LEGS = 0.9  # of their length, with the feet
_DOUBLE_FROM = 1.25
_FURTHEST_IN = 0.5
_HEAD_TAKES = 0.65  # of the length that is to spare
_OVER_THE_HEAD = (0.04, 0.2)
_SHALLOWEST_SOFA = 0.44
_HIPS_FROM_A_BACKREST = 0.3
_HIPS_FROM_A_SOFAS_EDGE = (0.19, 0.42)
_WALL_WITHIN = 0.45
_WALL_LEFTS = (-0.3, 0.0, 0.3)
_WALL_HEIGHTS = np.array([0.9, 1.1])  # over the mattress
_WORTH_OF_A_WALL = 0.25  # as metres of headboard
_WORTH_OF_LENGTH = 1.5  # likewise, for each metre up to the body's own
_EITHER_END_WITHIN = 0.04
_AS_GOOD_WITHIN = 0.06


class _Lane(NamedTuple):
    """A line to lie along, by a point and a direction in a surface's plan frame."""

    point: Floats
    to_foot: Floats


class _Place(NamedTuple):
    """`worth` ranks the ways round of one lane."""

    hips_world: ObjectSocket
    worth: float


def _propose(
    scene: Scene, piece: Piece, skeleton: Skeleton, interaction: Interaction, is_asked: bool = False
) -> Stepwise[Proposal]:
    if piece.owner.role is Role.STAND_IN:
        return Proposal((), "its mesh is missing")
    if is_building(piece) and (apart := (yield from taken_apart(scene, piece.members))) is not None:
        places_on = partial(_places_on, skeleton=skeleton, interaction=interaction)
        slots = yield from slots_among_shells(scene, apart, piece, places_on)
        if slots:
            return Proposal(slots, None)
    return (yield from _places_on(scene, piece, skeleton, interaction, is_asked))


def _places_on(
    scene: Scene, piece: Piece, skeleton: Skeleton, interaction: Interaction, is_asked: bool = False
) -> Stepwise[Proposal]:
    if refusal := _refusal_by_size(piece, skeleton):
        return Proposal((), refusal)
    assert interaction.anchor is not None
    relief = relief_of(piece)
    words = set(words_in(piece.owner.label))
    is_named = is_asked or (not words.isdisjoint(("bed", "mattress")) and not words & {"table", "desk"})
    slots: list[Slot] = []
    refusals: list[tuple[float, str]] = []
    if top := _loft_height(piece, relief):  # it says more than the desk that is under it
        refusals.append((_TABLE_HEIGHT_FROM, _too_high(top)))
    taken = np.zeros(relief.grid.shape, bool)
    for surface in _surfaces_of(piece, relief):
        if taken[surface.window][surface.mask].any():
            continue
        yield piece.being_looked_at
        mattress = Mattress.under(surface)
        try:
            noun, places = _Furniture(scene, piece, skeleton, surface, mattress, is_named).places()
        except NotASeatError as error:
            refusals.append((max(surface.height, _LOW_SURFACES), str(error)))
            continue
        taken[mattress.surface.window] |= mattress.surface.mask
        for ways_round in places:
            first, *others = (
                {interaction.anchor.name: one.to_object(piece.owner.object_to_world)} for one in ways_round
            )
            name = f"slot{len(slots)}"
            slots.append(
                Slot(interaction.name, piece.owner.name, name, first, tuple(others), (noun,), source="geometry")
            )
    _, refusal = min(refusals, key=lambda one: one[0], default=(0.0, "it has no level surface to lie on"))
    return Proposal(tuple(slots), None if slots else refusal)


def _shortest(skeleton: Skeleton) -> float:
    return _trunk_length(skeleton) + _DRAWN_UP_LEGS * skeleton.limb_length("left_foot")


def _trunk_length(skeleton: Skeleton) -> float:
    return skeleton.stature - skeleton.standing_height


def _too_high(height: float) -> str:
    return f"its top, {height:.2f} m up, is too high to sit down on"


def _too_short(length: float, skeleton: Skeleton) -> str:
    return f"it is {length:.2f} m long, and this body needs {_shortest(skeleton):.2f} m to lie on"


def _refusal_by_size(piece: Piece, skeleton: Skeleton) -> str | None:
    box = np.ptp(piece.bounds_world, axis=0)[:2]
    if box.max() > LARGEST_MAPPED:
        return f"it is over {LARGEST_MAPPED:.0f} m across; split the furniture from it"
    if box.min() < _NARROWEST_PIECE * skeleton.size or piece.bounds_world[1, 2] < piece.floor + _LOWEST_PIECE:
        return "it is too narrow or low to lie on"
    length, width = footprint_of(piece.members).rectangle[1]
    if length < _shortest(skeleton):
        return _too_short(length, skeleton)
    return "it is too narrow to lie on" if width < _NARROWEST_PIECE * skeleton.size else None


def _loft_height(piece: Piece, relief: Relief) -> float | None:
    if piece.bounds_world[1, 2] < piece.floor + _LOFT_FROM or is_building(piece):
        return None
    tops = height_map(piece.members, relief.grid, _LOFT_FROM, np.inf)
    return float(np.median(tops[np.isfinite(tops)])) if np.isfinite(tops).mean() > _LOFT_SHARE else None


def _surfaces_of(piece: Piece, relief: Relief) -> list[Surface]:
    """The largest first, with those under an upper bunk."""
    surfaces = find_surfaces(relief)
    if (under := uncovered(piece, relief, surfaces)) is not None:
        surfaces = find_surfaces(under) + surfaces
    return sorted((one for one in surfaces if one.area >= _SMALLEST_AREA), key=lambda one: -one.area)


@dataclass(frozen=True, eq=False)
class _Furniture:
    """One level surface of a piece, where it stands."""

    scene: Scene
    piece: Piece
    skeleton: Skeleton
    surface: Surface
    mattress: Mattress
    is_named: bool

    def places(self) -> tuple[str, list[list[ObjectSocket]]]:
        """Its noun, and each person's ways to lie on it. With none, it raises `NotASeatError`."""
        surface = self.surface
        if surface.height > _HIGHEST * build_of(self.skeleton).span:
            raise NotASeatError(_too_high(surface.height))
        sides = [lanes_of(surface, yaw) for yaw in side_yaws(surface)]
        fronts = sorted(filter(is_a_sofas_front, sides), key=lambda side: -side.backed.sum())
        if fronts and self._is_among_its_seats("sofa", "bench"):
            return "sofa", [self._best_of(list(self._lanes_of_a_sofa(fronts[0])))]
        if not self._is_a_bed:
            raise NotASeatError(f"its top, {surface.height:.2f} m up, is neither a mattress nor a long sofa's seat")
        to_foot, *as_good = self._ways_round()
        places = []
        refusal = NotASeatError()
        for point in self._points_across(to_foot):
            try:
                places.append(self._best_of([_Lane(point, way) for way in (to_foot, *as_good)]))
            except NotASeatError as error:
                refusal = error
        if not places:
            raise refusal
        return "bed", places

    def _is_among_its_seats(self, *nouns: str) -> bool:
        seats = findings_of(self.piece, self.skeleton.size).seats
        return any(seat.noun in nouns and seat.doubt is None for seat in seats)

    @property
    def _is_a_bed(self) -> bool:
        whole = self.mattress.surface
        if not has_a_beds_outline(whole, self.skeleton.stature / _ADULT_STATURE):
            return False
        is_thick = is_case(self.piece, whole)
        if whole.height > _TABLE_HEIGHT_FROM and whole.flat_share > _SOFT_BELOW and not is_thick:
            return False  # there is room for knees under it
        if self.is_named:
            return True
        if is_building(self.piece) and not self._is_among_its_seats("bed"):
            return False
        if looks_like_a_bed(whole, self.mattress.ends):
            return True
        # A plain slab has to have a mattress's own length, and covers on it or a wall at its end.
        is_placed = whole.flat_share < _BARE_FROM or any(self._walled(end) == 1 for end in self.mattress.ends)
        sizes = (whole.size[0], whole.height)
        return (
            is_thick
            and is_placed
            and all(low <= size <= high for size, (low, high) in zip(sizes, _PLAIN_SLABS, strict=True))
        )

    def _walled(self, to_foot: Floats) -> float:
        """How much of a wall there is behind the head."""
        obstacles = self._seen_along(_Lane(self.mattress.centre, to_foot))
        origins = probes.lattice(_WALL_LEFTS, self.surface.height + _WALL_HEIGHTS, 0.0)
        reach = self.mattress.length_along(to_foot) / 2 + _WALL_WITHIN
        return float((obstacles.cast(origins, -AHEAD_STANCE, reach).obstacles >= 0).mean())

    def _ways_round(self) -> list[Floats]:
        """Where the feet point, and the other way too if nothing tells the ends apart."""
        mattress = self.mattress
        worths = []
        for to_foot in mattress.ends:
            obstacles = self._seen_along(_Lane(mattress.centre, to_foot))
            length = mattress.length_along(to_foot)
            walled = self._walled(to_foot)
            usable = min(length + max(head_end(obstacles, self.surface.height) - length / 2, 0), self.skeleton.stature)
            worths.append(mattress.signs_of_a_head(to_foot) + _WORTH_OF_A_WALL * walled + _WORTH_OF_LENGTH * usable)
        best = int(np.argmax(worths))
        opposite = best ^ 1
        is_either = worths[best] - worths[opposite] < _EITHER_END_WITHIN
        return [mattress.ends[end] for end in (best, opposite)[: 1 + is_either]]

    def _points_across(self, to_foot: Floats) -> list[Floats]:
        """The middle of each half of a double bed, and of any other the middle."""
        width = self.mattress.width_across(to_foot)
        build = build_of(self.skeleton)
        if width < _DOUBLE_FROM + 4 * build.wider:
            return [self.mattress.centre]
        aside = max(width / 4, width / 2 - _FURTHEST_IN * build.span) * np.array([-to_foot[1], to_foot[0]])
        return [self.mattress.centre + aside, self.mattress.centre - aside]

    def _lanes_of_a_sofa(self, front: Lanes) -> Iterator[_Lane]:
        size = self.skeleton.size
        backed = np.flatnonzero(front.backed)
        depth = float(np.percentile(front.depth[backed], 40))
        if depth < _SHALLOWEST_SOFA * size:
            raise NotASeatError(f"its seat is {depth:.2f} m deep, and this body needs {_SHALLOWEST_SOFA * size:.2f} m")
        clear_of_the_back = depth - _HIPS_FROM_A_BACKREST * size - build_of(self.skeleton).wider
        behind_edge = np.clip(clear_of_the_back, *(size * np.array(_HIPS_FROM_A_SOFAS_EDGE)))
        point = front.point(int(backed[len(backed) // 2]), float(behind_edge))
        for sign in SIDES.values():
            yield _Lane(point, sign * np.array([-front.front[1], front.front[0]]))

    def _best_of(self, lanes: list[_Lane]) -> list[ObjectSocket]:
        places = []
        refusals = []
        for lane in lanes:
            try:
                places.append(self._place_in(lane))
            except NotASeatError as refusal:
                refusals.append(refusal)
        if not places:
            raise refusals[0]
        return [place.hips_world for place in sorted(places, key=lambda place: -place.worth)]

    def _place_in(self, lane: _Lane) -> _Place:
        """The head comes near its end, on the pillow if there is one."""
        skeleton = self.skeleton
        level = self.surface.height
        obstacles = self._seen_along(lane)
        behind = head_end(obstacles, level)
        to_the_foot, _ = foot_end(obstacles, level)
        length = behind + to_the_foot
        if head_end(obstacles, level, is_propped=True) + to_the_foot < _shortest(skeleton):
            raise NotASeatError(_too_short(length, skeleton))
        over_the_head = np.clip(_HEAD_TAKES * (length - skeleton.stature), *_OVER_THE_HEAD)
        ahead = _trunk_length(skeleton) + over_the_head - behind - max(_shortest(skeleton) - length, 0.0)
        _, _, front, origin = obstacles.frame_to_world[:3].T
        origin = origin + ahead * front
        obstacles.move_to(stance_to_world(origin, front))
        height = probes.seat_height(obstacles, level, skeleton.size)
        if height is None:
            raise NotASeatError("something is on it where the hips would lie")
        if foot_end(obstacles, height)[0] < least_legroom(skeleton):
            raise NotASeatError("it slopes, or something is on it where the legs would lie")
        spots = [spot for sign in SIDES.values() for spot in free_edges(obstacles, height, sign)]
        if not spots:
            raise NotASeatError("rails, walls or other furniture leave it no free side to sit down on")
        hips = ObjectSocket(vec3(origin + height * UP_WORLD), vec3(front), frame=Frame.WORLD)
        shuffle = min(abs(spot_ahead) for spot_ahead, _ in spots)
        return _Place(hips, round((min(length, skeleton.stature) - shuffle) / _AS_GOOD_WITHIN))

    def _seen_along(self, lane: _Lane) -> Obstacles:
        grid = self.surface.relief.grid
        frame = stance_to_world(grid.to_world(lane.point), transform_directions(grid.plan_to_world, (*lane.to_foot, 0)))
        return Surroundings(self.scene).around(frame, _REACH * build_of(self.skeleton).span)


FINDER = Finder(pieces=furniture_among, propose=_propose, propose_when_asked=partial(_propose, is_asked=True))
