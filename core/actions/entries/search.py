"""The search over ways into a seat. Each is checked on every frame, and the first that is clear is walked to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import UP_WORLD, inverted, level, stance_to_world, transform_directions, transform_points
from ...base.frame_rate import FPS
from ...base.stepwise import Stepwise
from ...body.pose import Pose
from ...body.poses import Poses
from ...plan.feet import footprints_of
from ...plan.phase import SolvedPhase
from ...plan.track import Track
from ...solver.definition import Cause
from ...solver.reasons import Reason
from ..fitting.rest import Rest
from ..standing import spots_with_room, standing_pose
from ..walking import Arrival, Destination
from ..ways.passage import FURTHEST_DETOUR
from ..ways.passing import Finding
from .berths import Berth
from .drafts import DeadEnd, Draft, Drafts
from .edging import MAY_BRUSH
from .lowering import Lowering
from .moves import Kind
from .scenery import Scenery
from .scrutiny import Scrutiny
from .stations import ORIGIN, ground_of, matrices_of, stations_of
from .tried import SIDE_NAMES, WALK, TriedWay

_MOST_BENT = 5
_MOST_CHECKED_IN_HASTE = 2
_MOST_CLEARINGS_TRIED = 3
_LEADING_PACE = 0.85  # of the time to sit down, when the rest of it is not spent settling


class Entry(NamedTuple):
    """The way that was chosen, or else the one that came nearest. With no `draft`, none has any moves."""

    arrival: Arrival
    draft: Draft | None
    reasons: tuple[Reason, ...]
    measured: Mapping[str, tuple[float, float]]
    tried: tuple[TriedWay, ...]


class _Checked(NamedTuple):
    draft: Draft
    finding: Finding
    arrival: Arrival | None


@dataclass(eq=False)
class WaysIn:
    """To the accepted `pose`, which ends `phase`. The phase gives the time and the bows of sitting down."""

    rest: Rest
    berth: Berth
    phase: SolvedPhase
    noun: str
    is_hasty: bool = False
    _tried: list[TriedWay] = field(default_factory=list)
    _checked: list[_Checked] = field(default_factory=list)
    _bent_count: int = 0

    @property
    def pose(self) -> Pose:
        assert self.phase.pose is not None
        return self.phase.pose

    @cached_property
    def scenery(self) -> Scenery:
        chair = self.berth.chair and self.berth.chair.seen_from(self.rest.stance_to_world)
        return Scenery(self.rest.situation, self.rest.stance_to_world, chair, self.rest.found.table)

    @cached_property
    def scrutiny(self) -> Scrutiny:
        key = Poses.of([self.pose]).transformed(inverted(self.rest.stance_to_world))
        return Scrutiny(self.scenery, Track.of(self.scenery.rig, key))

    def search(self) -> Stepwise[Entry]:
        drafts = Drafts(self.rest, self.scenery, self.scrutiny, self._lowering, self.berth.home)
        walked_up = None
        overrides = self.rest.situation.slot.overrides
        may_be_forced = bool(overrides.accept_anyway) and not self.berth.home.any()
        if (drafts.has_room_in_front or may_be_forced) and overrides.side in ("", "front"):
            walked_up = yield from self._walk_up()
            if self._is_found:
                return self._entry(self._checked[-1])
        for _ in range(_MOST_CLEARINGS_TRIED):
            closed_count = len(drafts.closed)
            yield from self._try_each(drafts)
            if self._is_found:
                return self._entry(self._checked[-1])
            if len(drafts.closed) == closed_count:
                break
        return self._nearest_miss(walked_up)

    @cached_property
    def _lowering(self) -> Lowering:
        situation = self.rest.situation
        frame_count = situation.slot.overrides.stage_frames.get(self.phase.name)
        return Lowering(
            rest=self.rest,
            scenery=self.scenery,
            scrutiny=self.scrutiny,
            way=self.phase.way,
            frames=self.phase.timed(0, frame_count, situation.is_followed).key_frame + 2,
            leading_frames=(frame_count or round(_LEADING_PACE * self.phase.seconds * FPS)) + 1,
        )

    @property
    def _is_found(self) -> bool:
        return bool(self._tried) and self._tried[-1].reason is None

    def _walk_up(self) -> Stepwise[Arrival]:
        """The plainest way needs no maps: a walk to a spot in front, and a turn."""
        rest = self.rest
        front = rest.front_of(self.pose)
        destination = Destination(rest.situation, rest.stance_to_world, rest.usual_spot(self.pose), front, self.noun)
        arrival = destination.arrive(rest.standing_spots(self.pose))
        if not arrival.steps:
            self._tried.append(self._stopped(WALK, 0.0, arrival.reasons[0], arrival.spot, front))
            return arrival
        left, _, ahead = transform_points(inverted(rest.stance_to_world), arrival.spot)
        turn = transform_directions(inverted(rest.stance_to_world), front)
        spot = np.array([ahead, left, np.arctan2(turn[0], turn[2])])
        draft = Draft(WALK, 0.0, self._lowering.from_the_front(spot[None], ORIGIN), spot)
        yield from self._check(draft, arrival)
        return arrival

    def _try_each(self, drafts: Drafts) -> Stepwise[None]:
        """Until one is clear. If no walk leads to it, its clearing is closed, and the drafts must be made again."""
        drafts.hopeless.clear()
        for draft in drafts:
            yield f"Finding a way into {self.rest.situation.slot.object}"
            if isinstance(draft, DeadEnd):
                self._note_dead_end(draft)
                continue
            if draft is None:
                continue
            checked = yield from self._check(draft, None)
            if checked.finding.reason is not None:  # later drafts may share the move that failed
                failed = draft.moves[checked.finding.move]
                drafts.failed.add(failed.curve.track)
                if failed.kind is Kind.SCOOT:
                    drafts.hopeless.add((draft.kind, failed.chair[0].tobytes()))
            if checked.arrival is not None:
                if checked.arrival.reasons:
                    drafts.closed.append(stations_of(draft.moves[0].curve.track)[0])
                return
            if self.is_hasty and len(self._checked) >= _MOST_CHECKED_IN_HASTE:
                return

    def _check(self, draft: Draft, arrival: Arrival | None) -> Stepwise[_Checked]:
        moves = self.scrutiny.grounded(draft.moves)
        finding = self.scrutiny.judge(moves)
        if finding.miss == 0 or (finding.miss < FURTHEST_DETOUR and self._bent_count < _MOST_BENT):
            self._bent_count += 1
            moves = yield from self.scrutiny.bent(moves)
            finding = self.scrutiny.judge(moves)
        draft = draft._replace(moves=moves)
        if arrival is None and finding.reason is None:
            arrival = self._walk_to(draft)
        self._checked.append(_Checked(draft, finding, arrival))
        self._tried.append(self._record(self._checked[-1]))
        return self._checked[-1]

    def _walk_to(self, draft: Draft) -> Arrival:
        first = draft.moves[0]
        ankles = [prints[1] for prints in footprints_of(first.curve.track, 0).values()]
        rise = min(ankles) - self.rest.situation.skeleton.ankle_height
        return self._walk_to_station(stations_of(first.curve.track)[0], first.chair[0], rise)

    def _walk_to_station(self, station: Floats, chair: Floats, rise: float = 0.0) -> Arrival:
        """The floor there may be higher or lower than it is under the seat, by a rug."""
        spot, front = self.place_of(station)
        spot = spot + rise * UP_WORLD
        away = level(spot - self.rest.stance_to_world[:3, 3])
        situation = self.scenery.situation_with_chair_at(chair)
        return Destination(situation, stance_to_world(spot, away), spot, front, self.noun).arrive(spot[None])

    def place_of(self, station: Floats) -> tuple[Floats, Floats]:
        """Its spot and its front in the world."""
        to_world = self.rest.stance_to_world @ matrices_of(station)
        return to_world[:3, 3], to_world[:3, 2]

    def _record(self, checked: _Checked) -> TriedWay:
        draft, finding, arrival = checked
        if arrival is not None and arrival.reasons:
            front = self.place_of(draft.standing)[1]
            return self._stopped(draft.kind, draft.side, arrival.reasons[0], arrival.spot, front)
        stations = [stations_of(move.curve.track) for move in draft.moves]
        if finding.reason is not None:
            stations = [*stations[: finding.move], stations[finding.move][: finding.frame + 1]]
        to_world = self.rest.stance_to_world
        return TriedWay(
            kind=draft.kind,
            side=SIDE_NAMES[draft.side],
            reason=finding.reason,
            pose=finding.pose_stance and finding.pose_stance.transformed(to_world),
            trail=transform_points(to_world, ground_of(np.concatenate(stations)).positions),
        )

    def _note_dead_end(self, end: DeadEnd) -> None:
        """Each kind and side is explained once, since that may take a search for a route."""
        if any((way.kind, way.side) == (end.kind, SIDE_NAMES[end.side]) for way in self._tried):
            return
        if end.wanted is None:
            self._tried.append(TriedWay(end.kind, SIDE_NAMES[end.side], end.reason))
            return
        spot, front = self.place_of(end.wanted)
        reason = None
        if self.scenery.elbowroom(end.chair).margins(end.wanted[None])[0] < -MAY_BRUSH / 2:
            situation = self.scenery.situation_with_chair_at(end.chair)
            obstacles = situation.surroundings.around(stance_to_world(spot, front), 1.0)
            room = spots_with_room(situation, obstacles, np.zeros((1, 3)))
            reason = room if isinstance(room, Reason) else None
        if reason is None and not any(way.reason and way.reason.code != "standing_room" for way in self._tried):
            reason = next(iter(self._walk_to_station(end.wanted, end.chair).reasons), None)
        if reason is not None:
            self._tried.append(self._stopped(end.kind, end.side, reason, spot, front))

    def _stopped(self, kind: str, side: float, reason: Reason, spot_world: Floats, front_world: Floats) -> TriedWay:
        """Someone who has no room stands on their spot, and a walker where the route is shut."""
        if reason.part is None and reason.point_world is not None:
            spot_world = np.r_[reason.point_world[:2], spot_world[2]]
        return TriedWay(kind, SIDE_NAMES[side], reason, standing_pose(self.scenery.rig, spot_world, front_world))

    def _entry(self, checked: _Checked) -> Entry:
        arrival = checked.arrival or self._walk_to(checked.draft)
        reasons = (*arrival.reasons, *filter(None, [checked.finding.reason]))
        return Entry(arrival, checked.draft, reasons, checked.finding.measured, tuple(self._tried))

    def _nearest_miss(self, walked_up: Arrival | None) -> Entry:
        """One whose faults the artist has accepted comes first. A way that no walk leads to says least.

        A slide into the seat's own armrest is not why the seat is shut, if something else stopped a plainer way.
        """
        accepted = self.rest.situation.slot.overrides.accept_anyway
        by_others = [way.reason for way in self._tried if way.reason and way.reason.cause is not Cause.BAD_SOCKET]
        by_others.sort(key=lambda reason: reason.obstacle in self.scenery.own)

        def distance(checked: _Checked) -> tuple[bool, bool, float]:
            reasons = [*(checked.arrival.reasons if checked.arrival else ()), *filter(None, [checked.finding.reason])]
            is_refused = not all(reason.is_among(accepted) for reason in reasons)
            is_beside_the_point = is_refused and bool(by_others) and reasons[0].cause is Cause.BAD_SOCKET
            return is_refused, is_beside_the_point, checked.finding.miss

        nearest = min(self._checked, key=distance, default=None)
        if nearest is not None and not distance(nearest)[1]:
            entry = self._entry(nearest)
            if entry.arrival.steps or walked_up is None or walked_up.steps:
                return entry
        usual = self.rest.usual_spot(self.pose)
        stops = [*by_others, *filter(None, (way.reason for way in self._tried))]
        reason = stops[0] if stops else Reason.of("no_way_in", point_world=vec3(usual))
        return Entry(Arrival((), usual, (reason,)), None, (reason,), {}, tuple(self._tried))
