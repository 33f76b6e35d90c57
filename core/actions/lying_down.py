"""An attempt on a bed: sitting down on a free edge, swinging the legs up, and lying back."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar, cast

import numpy as np

from ..base.arrays import Floats, vec3
from ..base.coordinates import LEFT_STANCE, UP_STANCE, Frame, inverted, transform_directions, transform_points
from ..base.stepwise import Stepwise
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
from .fitting.lying import Bed, Lying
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


@dataclass(frozen=True, eq=False)
class LyingDown(Attempt):
    """All but the last phase goes by the socket and not by the pose, so a slot's styles share that work."""

    def plan(self, candidate: Candidate) -> Stepwise[Outcome]:
        situation = self.situation
        binding = self.bind(candidate)
        failures = []
        for edge in self._edges():
            for style in self._from_a_seat.styles:
                found = yield from self._by(edge, style, candidate)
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
            by_side += [edges[:_MOST_SPOTS_A_SIDE]] if edges else []
        # Someone who faces one way in the end would sooner not roll over to get there.
        roll = self._lying.reference.roll
        by_side.sort(key=lambda edges: (round(edges[0].distance, 1), SIDES[edges[0].side] * roll))
        return [edge for edges in by_side for edge in edges]

    def _by(self, edge: _Edge, seat_style: Style, key: Candidate) -> Stepwise[Outcome | _Failure]:
        """The walk is planned last, since it takes longest."""
        situation = self.situation
        seat = yield from self._once((edge, seat_style.name), partial(self._seat, edge, seat_style))
        if isinstance(seat, Reason):
            return _Failure(0, seat)
        failures = []
        for style in self._from_a_seat.phase.styles:
            swing = yield from self._once((edge, seat_style.name, style.name), partial(self._swing, edge, style, seat))
            if isinstance(swing, Reason):
                failures.append(_Failure(1, swing))
                continue
            assert swing.pose is not None
            last = self._solved(
                situation.interaction.key_phase, self.fit.style, key.pose, self.fit.contacts(key), self._spot
            )
            sequence = yield from self._leading_to(last, swing.pose, swing)
            if reason := self._refusal(sequence.reasons):
                failures.append(_Failure(2, reason))
                continue
            sitting = SittingDown(self.name, self._seating(edge), seat.fit)
            seated = yield from self._once((edge, seat_style.name, Outcome), partial(sitting.plan, seat.best))
            if (reason := self._refusal(seated.reasons)) or not seated.steps:
                return _Failure(3, reason or seated.reasons[0], seated)
            sat = leading_in(seated.progress.way_in[-1])
            sequence.phases[:0] = (*seated.progress.way_in[:-1], sat, swing)
            walk = seated.steps[: -len(seated.progress.way_in)]
            progress = replace(seated.progress, way_in=tuple(sequence.phases), sitter=None)
            return (yield from self._finish(sequence, key, seated._replace(steps=walk, progress=progress)))
        return max(failures, key=lambda failure: failure.rank)

    def _once(self, key: Hashable, work: Callable[[], Stepwise[Made]]) -> Stepwise[Made]:
        key = (LyingDown, self.name.partition(":")[0], key)
        if key not in self.situation.shared:
            self.situation.shared[key] = yield from work()
        return cast(Made, self.situation.shared[key])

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

    def _swing(self, edge: _Edge, style: Style, seat: _Solved) -> Stepwise[SolvedPhase | Reason]:
        """The phase that ends with the feet on the bed."""
        lying = self._lying
        upright = Lying.of(self._unposed, style, lying.given_sockets_world, lying.bed, edge.ahead)
        found = yield from self._once((edge.ahead, style.name), partial(self._searched, upright))
        if isinstance(found, Reason):
            return found
        contacts = tuple(one for one in upright.contacts(found.best) if one.limb is None)
        phase = self._solved(self._from_a_seat.phase, style, found.best.pose, contacts, self._spot)
        phase = replace(phase, leads_in=True, keyed=(Keyed(1.0),))
        sequence = yield from self._leading_to(phase, seat.best.pose, phase)
        return self._refusal(sequence.reasons) or sequence.phases[0]

    def _leading_to(self, phase: SolvedPhase, start: Pose, before: SolvedPhase) -> Stepwise[PhaseSequence]:
        """With a key halfway, so that no two keys are much more than 45 degrees apart."""
        situation = self.situation
        sequence = PhaseSequence(situation, self._spot, self.fit.stance_to_world[:3, 2], start, before=before)
        yield from sequence.add(phase)
        track = sequence.phases[0].track
        assert track is not None
        obstacles = self._lying.bed.obstacles
        checks = (check(situation.rig, obstacles, situation.limits) for check in (Penetration, Crossing))
        judge = Judge(list(checks), obstacles, own=())
        halfways = track.rows([round(share * (len(track) - 1)) for share in _HALFWAY_SHARES])
        batch = PoseBatch.of(situation.rig, halfways.transformed(inverted(self.fit.stance_to_world)))
        is_whole = ~judge.excess(judge.measure(batch).values).any(axis=1)
        share = _HALFWAY_SHARES[int(np.argmax(is_whole))]
        key = Keyed(share) if is_whole.any() else Keyed(share, HIPS_AND_FEET, is_whole=False)
        sequence.phases[0] = replace(sequence.phases[0], keyed=(key, *phase.keyed))
        return sequence
