"""An attempt on a seat: the way in, the phase that leads on into a style, and whatever the hands hold meanwhile."""

from dataclasses import dataclass, replace
from math import dist
from typing import NamedTuple, cast

from ..base.arrays import Floats
from ..base.stepwise import Stepwise
from ..body.hands import HANDS
from ..interactions.contact import On
from ..interactions.phase import Path, Way
from ..plan.carrying import Held, Sitter
from ..plan.phase import SolvedPhase
from ..solver.candidates import Candidate
from ..solver.reasons import Reason
from ..solver.search import searched
from .attempt import Attempt, Outcome
from .binding import bind, joint_targets
from .entries.berths import Berth
from .entries.chairs import how_to_free
from .entries.laden import Holding, Laden
from .entries.moves import Kind
from .entries.search import WaysIn
from .entries.staging import findings_of, leading_in, phases_of
from .entries.stations import stations_of
from .entries.tried import WALK
from .fitting.rest import Rest, rests
from .handling.seated_reach import seated_hold
from .phases import PhaseSequence
from .situation import Progress, Situation

_ON_THE_WAY = ("way_in", "way_down", "standing_room")
_FOR_WANT_OF_ROOM = (*_ON_THE_WAY, "penetration", "crossing")
_ROOM_FOR_SIDE_STEPS = 0.3
_AT_THE_SEAT = 1.0


def before_the_style(situation: Situation) -> Situation:
    """For sitting down, when a style follows. Of the artist's pins, only that of the hips holds yet."""
    overrides = situation.slot.overrides
    pins = {part: pin for part, pin in overrides.pins.items() if part == "pelvis"}
    plain = replace(overrides, pins=pins, style="", variation=0)
    return replace(situation, slot=replace(situation.slot, overrides=plain), is_followed=False)


class _Seated(NamedTuple):
    """A way into a seat. Its `outcome` has the walk, and `phases` go on from there. Without them, it has failed."""

    outcome: Outcome
    phases: tuple[SolvedPhase, ...]
    standing_spot: Floats
    front: Floats


@dataclass(frozen=True, eq=False)
class SittingDown(Attempt):
    def plan(self, candidate: Candidate) -> Stepwise[Outcome]:
        situation = self.situation
        rest = self.fit
        assert isinstance(rest, Rest)
        seated = yield from self._sit_down_first(rest) if rest.style.after else self._sit_down(rest, candidate)
        if isinstance(seated, Reason):
            return Outcome(self.bind(candidate), (), (seated,), situation.progress)
        outcome, phases, spot, front = seated
        if rest.style.after:
            own = bind(situation, rest, candidate, spot)
            findings = {**outcome.binding.findings, **own.findings}
            outcome = outcome._replace(binding=replace(own, sockets=outcome.binding.sockets, findings=findings))
        if not phases:
            return outcome
        last = leading_in(phases[-1]) if rest.style.after else phases[-1]
        assert last.pose is not None
        sequence = PhaseSequence(situation, spot, front, last.pose, before=last, phases=[*phases[:-1], last])
        if rest.style.after:
            yield from sequence.add(self._easing(rest, candidate, spot))
        sitter = Sitter(candidate.pose, rest.contacts(candidate), last.floor)
        outcome = outcome._replace(progress=replace(outcome.progress, way_in=tuple(sequence.phases), sitter=sitter))
        if (held := situation.progress.held) is not None:
            outcome = yield from self._with_a_load(sequence, outcome, sitter, held)
        return (yield from self._finish(sequence, candidate, outcome)) if outcome.steps else outcome

    def advised(self, reason: Reason) -> Reason:
        situation = self.situation
        assert isinstance(self.fit, Rest)
        if reason.code == "narrow_gap":
            return self._with_side_steps(reason)
        if reason.code not in _FOR_WANT_OF_ROOM:
            return reason
        table = self.fit.found.table
        if table is not None and not (self.berth and self.berth.chair):
            at_the_table = {table.object, *(part.name for part in situation.piece.members)}
            if reason.obstacle in at_the_table and (advice := how_to_free(situation, table)):
                return replace(reason, advice=advice)
        if (side := situation.slot.overrides.side) and reason.code in _ON_THE_WAY:
            return replace(reason, advice=f"Only the {side} was tried: allow any side. {reason.suggestion}")
        return reason

    def _with_side_steps(self, gap: Reason) -> Reason:
        """A gap at the seat need not be as wide as a walk wants it."""
        enough = _ROOM_FOR_SIDE_STEPS * self.situation.skeleton.size
        if gap.point_world is None or gap.value is None or gap.value >= enough or self.situation.progress.held:
            return gap
        if dist(gap.point_world[:2], self.fit.stance_to_world[:2, 3]) > _AT_THE_SEAT:
            return gap
        more = gap.definition.enough(enough - gap.value)
        return replace(gap, advice=f"Widen the gap by about {more} for side steps, or to {gap.figures[1]} for a walk.")

    @property
    def _is_hasty(self) -> bool:
        return self.situation.is_hasty and self.berth is not None and self.berth.chair is not None

    def _with_a_load(self, sequence: PhaseSequence, outcome: Outcome, sitter: Sitter, held: Held) -> Stepwise[Outcome]:
        """In place on the sequence, whose phases are those of someone with empty hands."""
        situation = self.situation
        progress = outcome.progress
        hold = yield from seated_hold(situation, sitter, held)
        if isinstance(hold, Reason):
            return outcome._replace(steps=(), reasons=(*outcome.reasons, hold), progress=situation.progress)
        assert progress.position is not None and progress.front is not None
        first = Holding.upright(held, progress.position, progress.front)
        phases, fault = Laden(situation, sequence.phases, held, first, Holding(hold.pose, hold.object_to_world)).solve()
        gripping = (one for one in hold.contacts if one.on is On.LOAD)
        kept = (one for one in phases[-1].contacts if one.limb not in HANDS)
        last = replace(phases[-1], contacts=(*kept, *gripping))
        sequence.phases[:] = (*phases[:-1], last)
        sequence.reasons += filter(None, [fault])
        binding = replace(
            outcome.binding,
            targets={**outcome.binding.targets, **joint_targets(hold.pose)},
            contacts=last.contacts,
            moved={**outcome.binding.moved, held.object: hold.object_to_world},
        )
        progress = replace(progress, held=held, held_at=hold.object_to_world)
        return outcome._replace(binding=binding, progress=progress, key_pose=hold.pose)

    def _sit_down(self, rest: Rest, candidate: Candidate) -> Stepwise[_Seated]:
        situation = self.situation
        pose = candidate.pose
        solved = self._solved(
            situation.interaction.key_phase, rest.style, pose, rest.contacts(candidate), rest.usual_spot(pose)
        )
        ways = WaysIn(rest, self.berth or Berth(situation), solved, self._noun, self._is_hasty)
        arrival, draft, reasons, measured, tried = yield from ways.search()
        standing_spot, front = (arrival.spot, pose.front) if draft is None else ways.place_of(draft.standing)
        binding = bind(situation, rest, candidate, standing_spot)
        if draft is None or not arrival.steps:
            return _Seated(Outcome(binding, (), reasons, situation.progress, tried, measured), (), standing_spot, front)
        findings = {**binding.findings, **findings_of(ways, draft)}
        sockets = binding.sockets if draft.kind == WALK else rest.regions.sockets_with_walk_to(pose, arrival.spot)
        binding = replace(binding, sockets=sockets, findings=findings)
        _, first_front = ways.place_of(stations_of(draft.moves[0].curve.track)[0])
        progress = Progress(situation.scene, arrival.spot, first_front)
        outcome = Outcome(binding, arrival.steps, reasons, progress, tried, measured)
        return _Seated(outcome, phases_of(ways, draft), standing_spot, front)

    def _sit_down_first(self, rest: Rest) -> Stepwise[_Seated | Reason]:
        """In the style that this one comes after. Every style in the same berth shares that way in."""
        berth = self.berth or Berth(self.situation)
        key = (_Seated, rest.style.after, self.name.partition(f":{rest.name}")[0], self._is_hasty)
        if key in self.situation.shared:
            return cast(_Seated | Reason, self.situation.shared[key])
        situation = before_the_style(self.situation)
        style = situation.interaction.key_phase.style_named(rest.style.after)
        assert style is not None
        tried: list[_Seated | Reason] = []
        for first in rests(situation, style, rest.given_sockets_world):
            if isinstance(first, Reason):
                tried.append(first)
                continue
            best = (yield from searched(first.problem, situation.settings, f"Solving {situation.slot.id}")).best()
            if any(not reason.is_among(situation.slot.overrides.accept_anyway) for reason in best.reasons):
                tried.append(best.reasons[0])
                continue
            seated = yield from SittingDown(self.name, situation, first, berth)._sit_down(first, best)
            tried.insert(0, seated)
            if not seated.outcome.reasons or len(seated.outcome.ways) > 1:  # another posture would get in no better
                break
        self.situation.shared[key] = tried[0]
        return tried[0]

    def _easing(self, rest: Rest, candidate: Candidate, spot: Floats) -> SolvedPhase:
        """The phase from the first seated pose into the style's."""
        contacts = (replace(one, start=0.0 if one.is_seat else 1.0) for one in rest.contacts(candidate))
        solved = self._solved(self.situation.interaction.key_phase, rest.style, candidate.pose, tuple(contacts), spot)
        return replace(solved, name=Kind.EASE.value[0].stage, way=Way(Path.EASE))
