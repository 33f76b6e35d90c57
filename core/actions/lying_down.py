"""An attempt on a bed: sitting down on a free edge, swinging the legs up, and lying back."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from ..base.arrays import Floats, vec3
from ..base.coordinates import LEFT_STANCE, UP_STANCE, Frame, inverted, transform_directions, transform_points
from ..base.stepwise import Stepwise, once
from ..body.ik import PoseBatch
from ..body.pose import Pose
from ..interactions.catalogue import anchor_of
from ..interactions.interaction import FromASeat, RegionRole
from ..interactions.phase import Style
from ..interactions.sides import SIDES
from ..plan.phase import Keyed, SolvedPhase
from ..plan.stage import HIPS_AND_FEET
from ..schemas import START, ObjectSocket, Sockets
from ..solver.candidates import Candidate
from ..solver.checks.crossing import Crossing
from ..solver.checks.surfaces import Penetration
from ..solver.judge import Judge
from ..solver.reasons import Reason
from ..solver.search import searched
from .attempt import Attempt, Outcome
from .entries.staging import leading_in
from .finders.beds import hips_behind_edge
from .fitting.bedding import FURTHEST_EDGE, free_edges
from .fitting.fit import Fit
from .fitting.lying import Bed, Lying, least_legroom
from .fitting.rest import rests
from .phases import PhaseSequence
from .sitting_down import SittingDown
from .situation import Situation

Made = TypeVar("Made")
_MOST_SPOTS_A_SIDE = 4
_HALFWAY_SHARES = (0.5, 0.44, 0.56, 0.38, 0.62)
_OVER_THE_BEDDING = 0.2


def lying_attempts(situation: Situation) -> Iterator["Attempt | Reason"]:
    for number, sockets_world in enumerate(situation.sides_world):
        bed = Bed.at(situation, sockets_world)
        if isinstance(bed, Reason):
            yield bed
            continue
        for style in situation.styles:
            yield LyingDown(f"side{number}:{style.name}", situation, Lying.of(situation, style, sockets_world, bed))


class _Edge(NamedTuple):
    """A spot to sit on, in the stance frame of whoever lies there: the bed ends `distance` to their `side`."""

    side: str
    ahead: float
    distance: float


class _Failure(NamedTuple):
    """`rank` counts the parts of the way that did work."""

    rank: int
    reason: Reason
    outcome: Outcome | None = None


class _Solved(NamedTuple):
    fit: Fit
    best: Candidate


class _Way(NamedTuple):
    phase: SolvedPhase
    accepted_reasons: tuple[Reason, ...]


_Reclines: TypeAlias = dict[SolvedPhase, _Way | Reason]
"""The way to one key pose from each upright one, which the two sides of a bed have in common."""


@dataclass(frozen=True, eq=False)
class LyingDown(Attempt):
    """All but the last phase goes by the socket and not by the pose, so a slot's styles share that work."""

    def plan(self, candidate: Candidate) -> Stepwise[Outcome]:
        situation = self.situation
        binding = self.bind(candidate)
        failures = []
        reclines: _Reclines = {}
        for edge in self._edges():
            for style in self._from_a_seat.styles:
                found = yield from self._by(edge, style, candidate, reclines)
                if isinstance(found, Outcome):
                    findings = {**found.binding.findings, **binding.findings, "edge": edge.side}
                    return found._replace(binding=replace(binding, findings=findings))
                failures.append(found)
        if not failures:
            anchor = binding.sockets[situation.slot.anchor].position
            failures.append(_Failure(0, Reason.of("no_edge", None, situation.slot.object, anchor, limit=FURTHEST_EDGE)))
        _, reason, outcome = max(failures, key=lambda failure: failure.rank)
        return Outcome(binding, (), (reason,), situation.progress, outcome.ways if outcome else ())

    @property
    def _lying(self) -> Lying:
        assert isinstance(self.fit, Lying)
        return self.fit

    @property
    def _from_a_seat(self) -> FromASeat:
        assert self.situation.interaction.from_a_seat is not None
        return self.situation.interaction.from_a_seat

    def _edges(self) -> list[_Edge]:
        """The nearer side first, and on each side the spots that are nearest to where the hips will lie."""
        bed = self._lying.bed
        wished = self.situation.slot.overrides.side
        by_side = []
        for side in [wished] if wished in SIDES else SIDES:
            edges = [_Edge(side, *spot) for spot in free_edges(bed.obstacles, bed.bedding.level, SIDES[side])]
            edges = [edge for edge in edges if bed.foot_end - edge.ahead >= least_legroom(self.situation.skeleton)]
            by_side += [edges[:_MOST_SPOTS_A_SIDE]] if edges else []
        # Of two that are as near, someone who ends on a side takes the one that they will face.
        roll = self._lying.reference.roll
        by_side.sort(key=lambda edges: (round(edges[0].distance, 1), SIDES[edges[0].side] * roll))
        return [edge for edges in by_side for edge in edges]

    def _by(self, edge: _Edge, seat_style: Style, key: Candidate, reclines: _Reclines) -> Stepwise[Outcome | _Failure]:
        """The walk is planned last, since it takes longest."""
        seat = yield from self._once((edge, seat_style.name), partial(self._seat, edge, seat_style))
        if isinstance(seat, Reason):
            return _Failure(0, seat)
        failures = []
        for style in self._from_a_seat.phase.styles:
            upright = yield from self._once((edge.ahead, style.name), partial(self._upright, edge, style))
            if isinstance(upright, Reason):
                failures.append(_Failure(1, upright))
                continue
            if upright not in reclines:
                reclines[upright] = yield from self._recline(upright, key)
            recline = reclines[upright]
            if isinstance(recline, Reason):
                failures.append(_Failure(1, recline))
                continue
            swing = yield from self._once((edge, seat_style.name, style.name), partial(self._swing, seat, upright))
            if isinstance(swing, Reason):
                failures.append(_Failure(2, swing))
                continue
            sitting = SittingDown(self.name, self._seating(edge), seat.fit)
            seated = yield from self._once((edge, seat_style.name, Outcome), partial(sitting.plan, seat.best))
            if (reason := self._refusal(seated.reasons)) or not seated.steps:
                return _Failure(3, reason or seated.reasons[0], seated)
            return (yield from self._joined(seated, (swing, recline), key))
        return max(failures, key=lambda failure: failure.rank)

    def _joined(self, seated: Outcome, ways: Sequence[_Way], key: Candidate) -> Stepwise[Outcome]:
        *before, sat = seated.progress.way_in
        phases = [*before, leading_in(sat), *(way.phase for way in ways)]
        sequence = self._sequence_from(key.pose, phases[-1])
        sequence.phases += phases
        sequence.reasons += [reason for way in ways for reason in way.accepted_reasons]
        walk = seated.steps[: -len(seated.progress.way_in)]
        progress = replace(seated.progress, way_in=tuple(phases), sitter=None)
        return (yield from self._finish(sequence, key, seated._replace(steps=walk, progress=progress)))

    def _once(self, key: Hashable, work: Callable[[], Stepwise[Made]]) -> Stepwise[Made]:
        return once(self.situation.shared, (LyingDown, self.name.partition(":")[0], key), work)

    def _refusal(self, reasons: Iterable[Reason]) -> Reason | None:
        return next((one for one in reasons if not one.is_among(self.situation.slot.overrides.accept_anyway)), None)

    @property
    def _spot(self) -> Floats:
        return self.fit.stance_to_world[:3, 3]

    @property
    def _unposed(self) -> Situation:
        """The artist's pins and pose are for the key pose alone."""
        slot = self.situation.slot
        overrides = replace(slot.overrides, pins={}, key_pose=None, style="", variation=0, side="")
        return replace(self.situation, slot=replace(slot, overrides=overrides), is_followed=False)

    def _seating(self, edge: _Edge) -> Situation:
        """With a slot of the interaction that comes first, on the edge."""
        situation = self._unposed
        bed = self._lying.bed
        outwards = SIDES[edge.side] * LEFT_STANCE
        hips = (edge.distance - hips_behind_edge(bed.bedding.level, situation.skeleton.size)) * outwards
        hips += (0.0, bed.bedding.level + _OVER_THE_BEDDING, edge.ahead)
        hips[1] = bed.obstacles.cast(hips, -UP_STANCE, 2 * _OVER_THE_BEDDING).points[1]
        to_world = self.fit.stance_to_world
        front = vec3(transform_directions(to_world, outwards))
        seat = ObjectSocket(vec3(transform_points(to_world, hips)), front, frame=Frame.WORLD)
        action = self._from_a_seat.action
        approach = situation.interaction.region(RegionRole.APPROACH)
        kept = (START, approach and approach.name)
        sockets: Sockets = {
            anchor_of(action).name: seat.to_object(situation.shown_to_world),
            **{name: socket for name, socket in situation.slot.sockets.items() if name in kept},
        }
        slot = replace(situation.slot, action=action, sockets=sockets, alternatives=(), tags=(self._noun,))
        return replace(situation, slot=slot, shared={})

    def _seat(self, edge: _Edge, style: Style) -> Stepwise[_Solved | Reason]:
        seating = self._seating(edge)
        found: list[_Solved | Reason] = []
        for rest in rests(seating, style, seating.sides_world[0]):
            found.append(rest if isinstance(rest, Reason) else (yield from self._searched(rest)))
            if isinstance(found[-1], _Solved):
                return found[-1]
        return found[0]

    def _searched(self, fit: Fit) -> Stepwise[_Solved | Reason]:
        best = (yield from searched(fit.problem, self.situation.settings, f"Solving {self.situation.slot.id}")).best()
        return self._refusal(best.reasons) or _Solved(fit, best)

    def _upright(self, edge: _Edge, style: Style) -> Stepwise[SolvedPhase | Reason]:
        """The phase that ends with the feet on the bed. It still lacks its track."""
        lying = self._lying
        fit = Lying.of(self._unposed, style, lying.given_sockets_world, lying.bed, edge.ahead)
        found = yield from self._searched(fit)
        if isinstance(found, Reason):
            return found
        contacts = tuple(one for one in fit.contacts(found.best) if one.limb is None)
        phase = self._solved(self._from_a_seat.phase, style, found.best.pose, contacts, self._spot)
        return replace(phase, leads_in=True, keyed=(Keyed(1.0),))

    def _swing(self, seat: _Solved, upright: SolvedPhase) -> Stepwise[_Way | Reason]:
        return self._way_into(upright, self._sequence_from(seat.best.pose, upright))

    def _recline(self, upright: SolvedPhase, key: Candidate) -> Stepwise[_Way | Reason]:
        assert upright.pose is not None
        phase = self.situation.interaction.key_phase
        last = self._solved(phase, self.fit.style, key.pose, self.fit.contacts(key), self._spot)
        return self._way_into(last, self._sequence_from(upright.pose, upright))

    def _sequence_from(self, pose: Pose, before: SolvedPhase) -> PhaseSequence:
        return PhaseSequence(self.situation, self._spot, self.fit.stance_to_world[:3, 2], pose, before=before)

    def _way_into(self, phase: SolvedPhase, sequence: PhaseSequence) -> Stepwise[_Way | Reason]:
        """With a key halfway, so that the body turns by no more than about 50 degrees from one key to the next."""
        situation = self.situation
        yield from sequence.add(phase)
        if reason := self._refusal(sequence.reasons):
            return reason
        (phase,) = sequence.phases
        assert phase.track is not None
        obstacles = self._lying.bed.obstacles
        checks = (check(situation.rig, obstacles, situation.limits) for check in (Penetration, Crossing))
        judge = Judge(list(checks), obstacles, own=())
        halfways = phase.track.rows([round(share * (len(phase.track) - 1)) for share in _HALFWAY_SHARES])
        batch = PoseBatch.of(situation.rig, halfways.transformed(inverted(self.fit.stance_to_world)))
        is_whole = ~judge.excess(judge.measure(batch).values).any(axis=1)
        share = _HALFWAY_SHARES[int(np.argmax(is_whole))]
        key = Keyed(share) if is_whole.any() else Keyed(share, HIPS_AND_FEET, is_whole=False)
        return _Way(replace(phase, keyed=(key, *phase.keyed)), tuple(sequence.reasons))
