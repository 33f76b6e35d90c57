"""The ways into one seat, the likeliest first, each as moves that are shaped but not yet bent or checked."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import inverted, transform_points
from ...body.build import build_of
from ...interactions.interaction import RegionRole
from ...plan.track import Track
from ...solver.reasons import Reason
from ..fitting.rest import Rest
from .edging import Edging, Paths, length_of
from .lowering import Lowering
from .moves import Move
from .pulling import Stand, pulling, pulling_hand, stands
from .scenery import Scenery
from .scrutiny import Scrutiny
from .seated import perches
from .stations import ORIGIN, beside
from .tried import SIDE_NAMES

_ROOM_TO_STAND = (0.36, 0.28, 0.46, 0.23)  # between a drawn chair's front edge and the table, the best first
_LEAST_ROOM_TO_STAND = 0.2
_ROOM_TO_SLIDE = 0.14
_SHIFTS_ASIDE = (0.24, 0.16)
_NOT_A_PULL = 0.06
_SPOTS_PAST_THE_EDGE = np.arange(0.08, 0.42, 0.02)
_USUAL_PAST_THE_EDGE = 0.16
_SPOTS_ASIDE = np.linspace(-0.16, 0.16, 9)
_COST_A_METRE_AHEAD = 5.0
_COST_A_METRE_ASIDE = 9.0
_COST_A_METRE_OF_CROWDING = 30.0
_AT_EASE_FROM = 0.03
_PATHS_WEIGHT = 0.4
_MOST_PULLS_TRIED = 8  # before stepping in, and again before sliding in
_MOST_STANDS_TRIED = 2
_DISTINCT_STANDS = 0.15
_MOST_PERCHES_SCREENED = 160
_MOST_PERCHES_TRIED = 3
_COST_A_METRE_OF_MISS = 60.0
_HOPELESS_MISS = 0.05
_NO_EDGING_UNDER = 0.1
_ROOM_TO_END_A_WALK = 0.15


class Draft(NamedTuple):
    """`standing` is the station that the person sits down from. The walk ends where the first move begins."""

    kind: str
    side: float
    moves: list[Move]
    standing: Floats


class DeadEnd(NamedTuple):
    """A way that gets no moves: the chair is stopped, for a `reason`, or nobody can get to the station `wanted`."""

    kind: str
    side: float
    chair: Floats
    wanted: Floats | None = None
    reason: Reason | None = None


class _Lead(NamedTuple):
    """The moves up to having the chair where it is sat on, and the paths from where they end."""

    side: float
    moves: list[Move]
    release: Move | None
    paths: Paths


@dataclass(eq=False)
class Drafts:
    """`home` is the station where the scene has the chair. Nobody comes from the clearings that are `closed`."""

    rest: Rest
    scenery: Scenery
    scrutiny: Scrutiny
    lowering: Lowering
    home: Floats
    closed: list[Floats] = field(default_factory=list)
    """A station in each clearing that no walk leads to."""
    failed: set[Track] = field(default_factory=set)
    """The track of each move that was found not to be clear. Nothing more is built on one."""
    hopeless: set[tuple[str, bytes]] = field(default_factory=set)
    """Kinds of way, each with a place of the chair, whose scoot failed. It is much the same from any side."""
    _explained: set[tuple[str, float]] = field(default_factory=set)
    _pulls_left: int = 0
    _paths: dict[tuple[bytes, float, int], Paths] = field(default_factory=dict)
    _edgings: dict[tuple[bytes, float], Edging] = field(default_factory=dict)

    @property
    def has_room_in_front(self) -> bool:
        """Whether a person could walk up to the seat as it stands."""
        return not self.home.any() and self._room_at(ORIGIN) > _LEAST_ROOM_TO_STAND * self.scenery.size

    def __iter__(self) -> Iterator[Draft | DeadEnd | None]:
        """None is only a pause in long work."""
        self._pulls_left = _MOST_PULLS_TRIED
        for drawn in self._places(_LEAST_ROOM_TO_STAND, _ROOM_TO_STAND):
            yield from self._ways_with_the_chair_at(drawn, self._sides, slides=False)
        if self._wished_side != "front":
            self._pulls_left = _MOST_PULLS_TRIED
            for drawn in self._places(min(self._room_at(ORIGIN), 0.0) - _NOT_A_PULL, (_ROOM_TO_SLIDE, -np.inf)):
                yield from self._ways_with_the_chair_at(drawn, self._sides, slides=True)
            # A chair with a wall behind it can still go aside, which takes the knees clear of a table's leg.
            for side, shift in product(self._sides, _SHIFTS_ASIDE if self._may_scoot else ()):
                aside = np.array([0.0, -side * shift * self.scenery.size, 0.0])
                yield from self._ways_with_the_chair_at(aside, [side], slides=True)

    @property
    def _wished_side(self) -> str:
        return self.scenery.situation.slot.overrides.side

    @property
    def _sides(self) -> list[float]:
        return [side for side in (1.0, -1.0) if self._wished_side in (SIDE_NAMES[side], "front", "")]

    @property
    def _may_scoot(self) -> bool:
        """Nobody does with their feet off the floor."""
        return self.scenery.chair is not None and not self.rest.is_raised

    def _room_at(self, chair: Floats) -> float:
        """Between the seat's front edge and the table."""
        table = self.scenery.table
        return np.inf if table is None else float(table.edge - self.rest.found.edge - chair[0])

    def _places(self, least_room: float, rooms: tuple[float, ...]) -> Iterator[Floats]:
        """Where the chair may be when it is sat on: as it stands if that has room, and then drawn out."""
        size = self.scenery.size
        if not self._may_scoot:
            yield from [ORIGIN] * (self._room_at(ORIGIN) > size * least_room)
            return
        if self._room_at(self.home) > size * least_room:
            yield self.home
        for ahead in dict.fromkeys(min(self._room_at(ORIGIN) - size * room, 0.0) for room in rooms):
            if ahead < self.home[0] - _NOT_A_PULL:
                yield np.array([ahead, 0.0, 0.0]) if ahead < -_NOT_A_PULL / 2 else ORIGIN

    def _ways_with_the_chair_at(
        self, drawn: Floats, sides: list[float], slides: bool
    ) -> Iterator[Draft | DeadEnd | None]:
        is_moved = bool((drawn != self.home).any())
        is_pulled = is_moved and self.scenery.situation.settings.chairs == "pull"
        kind = ("pull and slide" if slides else "pull") if is_pulled else "slide" if slides else "step"
        if is_moved and (reason := self._stops_the_chair(drawn)):
            yield DeadEnd(kind, 0.0, self.home, reason=reason)
            return
        if not (is_pulled or slides) and self._wished_side in ("", "front"):
            nearest = next(self._steps_in(kind, _Lead(0.0, [], None, self._from_the_clearings(drawn, 0.0)), drawn))
            yield nearest
            if isinstance(nearest, DeadEnd) or self._wished_side:
                return
            sides = [side for side in sides if side != nearest.side]
        for lead in self._pulls(drawn, sides, kind) if is_pulled else self._arrivals(drawn, sides, slides):
            if not isinstance(lead, _Lead):
                yield lead
            elif not self._is_hopeless(kind, drawn):
                yield None
                yield from (self._slides if slides else self._steps_in)(kind, lead, drawn)

    def _is_hopeless(self, kind: str, drawn: Floats) -> bool:
        return (kind, drawn.tobytes()) in self.hopeless

    def _stops_the_chair(self, drawn: Floats) -> Reason | None:
        chair = self.scenery.chair
        assert chair is not None
        others = self.scenery.fixed
        return chair.stopped_between(self.home, drawn, others) or (
            chair.stopped_between(drawn, ORIGIN, others) if drawn.any() else None
        )

    def _arrivals(self, chair: Floats, sides: list[float], slides: bool) -> Iterator[_Lead]:
        for side in sides:
            yield _Lead(side, [], None, self._from_the_clearings(chair, 0.0 if slides else side))

    def _pulls(self, drawn: Floats, sides: list[float], kind: str) -> Iterator[_Lead | DeadEnd | None]:
        if self._pulls_left == 0:
            return
        held = self.scenery.situation.progress.held
        sides = [side for side in sides if held is None or pulling_hand(side) not in held.hands]
        if held is not None and len(held.hands) > 1:
            full = Reason.of("wrong_order", f"both hands hold {held.object}, so none can pull the chair out")
            yield DeadEnd(kind, 0.0, self.home, reason=full)
            return
        arriving = self._from_the_clearings(self.home, 0.0)
        ranked = []
        for side in sides:
            yield None
            found = list(stands(self.scenery, side, self.home, drawn))
            costs = arriving.costs(np.reshape([stand.first for stand in found], (-1, 3)))
            usable = [
                stand._replace(cost=stand.cost + _PATHS_WEIGHT * cost) for stand, cost in zip(found, costs, strict=True)
            ]
            usable = sorted((stand for stand in usable if np.isfinite(stand.cost)), key=lambda stand: stand.cost)
            ranked += [(rank, stand.cost, stand) for rank, stand in enumerate(_distinct(usable))]
            if not usable:
                behind = beside(self.home, self.scenery.size * np.array([-0.55, side * 0.35, 0.0]))
                yield DeadEnd(kind, side, self.home, wanted=found[0].first if found else behind)
        for *_, stand in sorted(ranked, key=lambda entry: entry[:2]):
            if self._pulls_left == 0:
                return
            self._pulls_left -= 1
            if self._is_hopeless(kind, drawn):
                continue
            yield None
            moves, start = self.lowering.arriving(self._path(arriving, stand.first), self.home)
            pull, release = pulling(self.scenery, start, stand, self.home, drawn)
            onward = self._edging(drawn, 0.0).from_station(stand.last)
            yield _Lead(stand.side, [*moves, pull], release, onward)

    def _steps_in(self, kind: str, lead: _Lead, drawn: Floats) -> Iterator[Draft | DeadEnd]:
        size = self.scenery.size
        edge = self.rest.found.edge + build_of(self.scenery.rig.skeleton).deeper_behind
        past, aside = np.array(list(product(_SPOTS_PAST_THE_EDGE, _SPOTS_ASIDE))).T
        spots = beside(drawn, np.c_[edge + size * past, size * aside, np.zeros_like(past)])
        margins = self.scenery.elbowroom(drawn).margins(spots)
        costs = _COST_A_METRE_AHEAD * np.abs(past - _USUAL_PAST_THE_EDGE) + _COST_A_METRE_ASIDE * np.abs(aside)
        costs += _COST_A_METRE_OF_CROWDING * np.maximum(_AT_EASE_FROM - margins, 0.0)
        totals = costs + _PATHS_WEIGHT * lead.paths.costs(spots) + self._outside_the_region(spots)
        if not np.isfinite(totals.min()):
            yield DeadEnd(kind, lead.side, drawn, wanted=spots[costs.argmin()])
            return
        spot = spots[totals.argmin()]
        path = self._path(lead.paths, spot, is_led=lead.release is not None)
        side = lead.side or float(np.sign(path[0, 1] - spot[1]) * (abs(path[0, 1] - spot[1]) > _DISTINCT_STANDS))
        yield Draft(kind, side, [*lead.moves, *self.lowering.from_the_front(path, drawn, lead.release)], spot)

    def _slides(self, kind: str, lead: _Lead, drawn: Floats) -> Iterator[Draft | DeadEnd | None]:
        seated = self.lowering.seated_at(drawn)
        hips, standing, costs = perches(self.scenery, seated, self.rest.found.height, drawn, lead.side)
        costs = costs + _PATHS_WEIGHT * lead.paths.costs(standing) + self._outside_the_region(standing)
        order = np.argsort(costs, kind="stable")[: min(np.isfinite(costs).sum(), _MOST_PERCHES_SCREENED)]
        if not len(order):
            beside_it = beside(drawn, self.scenery.size * np.array([0.1, lead.side * 0.45, lead.side * 1.0]))
            yield DeadEnd(kind, lead.side, drawn, wanted=beside_it)
            return
        misses = self.lowering.misses_from_the_side(seated, hips[order], standing[order], drawn)
        ranked = np.argsort(costs[order] + _COST_A_METRE_OF_MISS * misses, kind="stable")
        hopeful = [number for number in ranked if misses[number] < _HOPELESS_MISS] or [misses.argmin()]
        if misses[hopeful[0]] >= _HOPELESS_MISS:  # one is enough to show where it stops
            if (kind, lead.side) in self._explained:
                return
            self._explained.add((kind, lead.side))
        for number in order[hopeful[:_MOST_PERCHES_TRIED]]:
            if self._is_hopeless(kind, drawn) or any(move.curve.track in self.failed for move in lead.moves):
                return
            yield None
            path = self._path(lead.paths, standing[number], is_led=lead.release is not None)
            moves = self.lowering.from_the_side(path, hips[number], drawn, lead.release)
            yield Draft(kind, lead.side, [*lead.moves, *moves], standing[number])

    def _path(self, paths: Paths, station: Floats, is_led: bool = False) -> Floats:
        """A walk can end a little way out of a clearing by itself."""
        path = paths.to(station)
        return station[None] if not is_led and length_of(path) < _NO_EDGING_UNDER else path

    def _edging(self, chair: Floats, side: float) -> Edging:
        if (key := (chair.tobytes(), side)) not in self._edgings:
            self._edgings[key] = Edging(self.scenery.elbowroom(chair), side)
        return self._edgings[key]

    def _from_the_clearings(self, chair: Floats, side: float) -> Paths:
        if (key := (chair.tobytes(), side, len(self.closed))) not in self._paths:
            self._paths[key] = self._spread_from_the_clearings(chair, side)
        return self._paths[key]

    def _spread_from_the_clearings(self, chair: Floats, side: float) -> Paths:
        edging = self._edging(chair, side)
        is_start = ~np.isin(edging.clearings, [0, *map(edging.clearing_at, self.closed)])
        if self._walk_ends_in_region and self._region is not None:
            centre, radius = self._region
            is_start = edging.clearances >= _ROOM_TO_END_A_WALK
            is_start &= np.linalg.norm(edging.spots - centre, axis=2) <= radius
        return edging.from_spots(is_start & (side * edging.spots[..., 1] >= abs(side) * 2 * _DISTINCT_STANDS))

    @cached_property
    def _region(self) -> tuple[Floats, float] | None:
        """The artist's approach region, as a station's spot and a radius. One from a hint binds only a plain walk."""
        situation = self.scenery.situation
        region = situation.interaction.region(RegionRole.APPROACH)
        given = self.rest.given_sockets_world.get(region.name) if region else None
        if region is None or given is None or situation.slot.source == "metadata":
            return None
        centre = transform_points(inverted(self.scenery.stance_to_world), given.position)
        return centre[[2, 0]], max(given.radius or region.radius or 0.0, _NO_EDGING_UNDER / 2)

    @cached_property
    def _walk_ends_in_region(self) -> bool:
        """If the region has room for that. In a narrow gap, it says where the person stands to sit down."""
        if self._region is None:
            return False
        edging = self._edging(self.home, 0.0)
        inside = np.linalg.norm(edging.spots - self._region[0], axis=2) <= self._region[1]
        return bool(edging.clearings[inside].any())

    def _outside_the_region(self, stations: Floats) -> Floats:
        if self._region is None or self._walk_ends_in_region:
            return np.zeros(len(stations))
        return np.where(np.linalg.norm(stations[:, :2] - self._region[0], axis=1) <= self._region[1], 0.0, np.inf)


def _distinct(ranked: list[Stand]) -> list[Stand]:
    kept = ranked[:1]
    for stand in ranked[1:]:
        apart = (length_of(np.array([stand.first, other.first])) for other in kept)
        if len(kept) < _MOST_STANDS_TRIED and min(apart) > _DISTINCT_STANDS:
            kept.append(stand)
    return kept
