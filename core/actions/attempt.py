"""One way to use a slot, for any interaction: a pose to search for, and the steps that lead through it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import NamedTuple, cast

from ..base.arrays import Floats
from ..base.stepwise import Stepwise
from ..body.pose import Pose
from ..interactions.contact import Contact
from ..interactions.phase import ObjectMotion, Path, Phase, Style, Way
from ..plan.phase import Load, SolvedPhase
from ..plan.timeline import Step
from ..schemas import SmartObjectBinding
from ..solver.candidates import Candidate
from ..solver.reasons import Reason
from ..solver.search import searched
from .binding import bind
from .entries.berths import Berth, berths
from .entries.chairs import chair_at
from .entries.moves import Kind
from .entries.search import WaysIn
from .entries.staging import findings_of, leading_in, phases_of
from .entries.stations import stations_of
from .entries.tried import WALK, TriedWay
from .fitting.fit import Fit
from .fitting.rest import Rest, rests
from .fitting.survey import faces_a_table, legroom
from .handling.grasping import grasps, mass_of
from .handling.lifting import blocked_between, lift
from .handling.placing import destinations, places
from .handling.reach import Reach
from .phases import PhaseSequence
from .situation import Progress, Situation
from .standing import STANDING_CONTACTS, standing_pose
from .walking import Destination

_LOW_GRASP = 0.55  # an adult's metres over the floor
_SLOWER_WHEN_LOW = 1.4


class Outcome(NamedTuple):
    """The steps that lead through a key pose, and what stands in their way.

    With no route there are no steps, unless the slot is to be accepted anyway.
    """

    binding: SmartObjectBinding
    steps: tuple[Step, ...]
    reasons: tuple[Reason, ...]
    progress: Progress
    ways: tuple[TriedWay, ...] = ()
    measured: Mapping[str, tuple[float, float]] = MappingProxyType({})
    """What the checks of the way in read, as a candidate has it for its pose."""


def attempts(situation: Situation) -> Iterator["Attempt | Reason"]:
    """The likeliest first. A reason stands for a way that is not worth a search."""
    interaction = situation.interaction
    if not (interaction.needs.has_load or interaction.takes_load):
        yield from _resting_attempts(situation)
        return
    find = grasps if interaction.takes_load else places if interaction.sets_down else destinations
    for style in situation.styles:
        for found in find(situation, style):
            yield found if isinstance(found, Reason) else Attempt(f"{found[0]}:{style.name}", situation, found[1])


def _resting_attempts(situation: Situation) -> Iterator["Attempt | Reason"]:
    slot = situation.slot
    sides = list(enumerate(situation.sides_world))
    if len(sides) > 1 and slot.source == "geometry" and situation.interaction.has_seat:
        at_a_table = int(faces_a_table(situation, sides[0][1][slot.anchor]))
        sides[at_a_table:] = sorted(sides[at_a_table:], key=lambda side: -legroom(situation, side[1][slot.anchor]))
    for number, _ in sides:
        for style in situation.styles:
            yield from _attempts_on_a_side(situation, style, number)


def _attempts_on_a_side(situation: Situation, style: Style, side: int) -> Iterator["Attempt | Reason"]:
    """A chair at a table is tried in each place where it could end up."""
    as_found = list(rests(situation, style, situation.sides_world[side]))
    first = as_found[0]
    if isinstance(first, Reason):
        yield first
        return
    places = _berths(first, side)
    for number, berth in enumerate(places):
        there = situation
        if berth.situation.moved_names:
            there = situation.with_furniture_at(berth.situation.moved_furniture)
        name = f"side{side}:place{number}" if len(places) > 1 else f"side{side}"
        for rest in as_found if there is situation else rests(there, style, there.sides_world[side]):
            yield rest if isinstance(rest, Reason) else Attempt(f"{name}:{rest.name}", there, rest, berth)


def _berths(rest: Rest, side: int) -> list[Berth]:
    """They are those of the style that the person sits down in, so every style that comes after it shares them."""
    situation = rest.situation
    key = (Berth, rest.style.after, side)
    if key in situation.shared:
        return list(situation.shared[key])
    first: Rest | Reason = rest
    if first_style := situation.interaction.key_phase.style_named(rest.style.after):
        first = next(rests(_before_the_style(situation), first_style, rest.given_sockets_world))
    if isinstance(first, Reason):
        return [Berth(situation)]
    chair = chair_at(first.situation, first.stance_to_world, first.found.table)
    places = berths(first, chair) if chair else [Berth(first.situation)]
    if first_style:
        situation.shared[key] = places
    return places


def _before_the_style(situation: Situation) -> Situation:
    """For sitting down, when a style follows. Of what the artist has posed, only the hips' place holds yet."""
    overrides = situation.slot.overrides
    pins = {part: pin for part, pin in overrides.pins.items() if part == "pelvis"}
    plain = replace(overrides, pins=pins, key_pose=None, style="", variation=0)
    return replace(situation, slot=replace(situation.slot, overrides=plain), is_followed=False)


class _Seated(NamedTuple):
    """A way into a seat. Its `outcome` has the walk, and `phases` go on from there. Without them, it has failed."""

    outcome: Outcome
    phases: tuple[SolvedPhase, ...]
    standing_spot: Floats
    front: Floats


@dataclass(frozen=True, eq=False)
class Attempt:
    name: str
    situation: Situation
    fit: Fit
    berth: Berth | None = None

    @property
    def is_at_a_table(self) -> bool:
        return isinstance(self.fit, Rest) and self.fit.found.table is not None

    def bind(self, candidate: Candidate) -> SmartObjectBinding:
        return bind(self.situation, self.fit, candidate, self.fit.usual_spot(candidate.pose))

    def plan(self, candidate: Candidate) -> Stepwise[Outcome]:
        """Walk there, and go through every phase."""
        situation = self.situation
        fit = self.fit
        pose = candidate.pose
        if isinstance(fit, Rest) and fit.is_seated:
            return (yield from self._plan_a_way_in(fit, candidate))
        front = fit.front_of(pose)
        destination = Destination(situation, fit.stance_to_world, fit.usual_spot(pose), front, self._noun)
        arrival = destination.arrive(self._standing_spots(pose))
        binding = bind(situation, fit, candidate, arrival.spot)
        if not arrival.steps:
            return Outcome(binding, (), arrival.reasons, situation.progress)

        held = situation.progress.held
        load = self._load()
        sequence = PhaseSequence(situation, arrival.spot, front, standing_pose(situation.rig, arrival.spot, front))
        if held is not None:
            sequence.pose = held.pose_at(arrival.spot, front)
            sequence.load_to_world = held.object_at(arrival.spot, front)
        elif load is not None:
            sequence.load_to_world = situation.scene[load.object].object_to_world
        solved = self._solved(situation.interaction.key_phase, fit.style, pose, binding.contacts, arrival.spot)
        yield from sequence.add(replace(solved, load=load), fit.moved.get(load.object) if load else None)

        progress = Progress(situation.scene, arrival.spot, front, held)
        if situation.interaction.sets_down and load is not None:
            progress = replace(
                progress, scene=situation.scene.with_object_at(load.object, fit.moved[load.object]), held=None
            )
        return (
            yield from self._finish(sequence, candidate, Outcome(binding, arrival.steps, arrival.reasons, progress))
        )

    def _plan_a_way_in(self, rest: Rest, candidate: Candidate) -> Stepwise[Outcome]:
        situation = self.situation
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
        outcome = outcome._replace(progress=replace(outcome.progress, way_in=tuple(sequence.phases)))
        return (yield from self._finish(sequence, candidate, outcome))

    def _sit_down(self, rest: Rest, candidate: Candidate) -> Stepwise[_Seated]:
        situation = self.situation
        pose = candidate.pose
        solved = self._solved(
            situation.interaction.key_phase, rest.style, pose, rest.contacts(candidate), rest.usual_spot(pose)
        )
        ways = WaysIn(rest, self.berth or Berth(situation), solved, self._noun)
        arrival, draft, reasons, measured, tried = yield from ways.search()
        standing_spot, front = (arrival.spot, pose.front) if draft is None else ways.place_of(draft.standing)
        binding = bind(situation, rest, candidate, standing_spot)
        if draft is None or not arrival.steps:
            return _Seated(Outcome(binding, (), reasons, situation.progress, tried, measured), (), standing_spot, front)
        findings = {**binding.findings, **findings_of(ways, draft)}
        sockets = binding.sockets if draft.kind == WALK else rest.sockets_with_walk_to(pose, arrival.spot)
        binding = replace(binding, sockets=sockets, findings=findings)
        _, first_front = ways.place_of(stations_of(draft.moves[0].curve.track)[0])
        progress = Progress(situation.scene, arrival.spot, first_front)
        outcome = Outcome(binding, arrival.steps, reasons, progress, tried, measured)
        return _Seated(outcome, phases_of(ways, draft), standing_spot, front)

    def _sit_down_first(self, rest: Rest) -> Stepwise[_Seated | Reason]:
        """In the style that this one comes after. Every style in the same berth shares that way in."""
        berth = self.berth or Berth(self.situation)
        key = (_Seated, rest.style.after, self.name.partition(f":{rest.name}")[0])
        if key in self.situation.shared:
            return cast(_Seated | Reason, self.situation.shared[key])
        situation = _before_the_style(self.situation)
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
            tried.insert(0, (yield from Attempt(self.name, situation, first, berth)._sit_down(first, best)))
            break
        self.situation.shared[key] = tried[0]
        return tried[0]

    def _easing(self, rest: Rest, candidate: Candidate, spot: Floats) -> SolvedPhase:
        """The phase from the first seated pose into the style's."""
        contacts = (replace(one, start=0.0 if one.is_seat else 1.0) for one in rest.contacts(candidate))
        solved = self._solved(self.situation.interaction.key_phase, rest.style, candidate.pose, tuple(contacts), spot)
        return replace(solved, name=Kind.EASE.value[0].stage, way=Way(Path.EASE))

    def _finish(self, sequence: PhaseSequence, key: Candidate, arrived: Outcome) -> Stepwise[Outcome]:
        """Go through the phases after the key pose. `arrived` has the walk, and `sequence` all that follows it."""
        interaction = self.situation.interaction
        progress = arrived.progress
        for phase in interaction.phases[1:]:
            next_progress = yield from self._add(sequence, phase, key, progress)
            if isinstance(next_progress, Reason):
                reasons = (*arrived.reasons, next_progress)
                return arrived._replace(steps=(), reasons=reasons, progress=self.situation.progress)
            progress = replace(next_progress, way_in=())
        if interaction.leaves.is_resting:
            progress = replace(progress, resting_in=sequence.phases[-1], noun=self._noun)
        steps = (*arrived.steps, *sequence.phases)
        return arrived._replace(steps=steps, reasons=(*arrived.reasons, *sequence.reasons), progress=progress)

    def _add(
        self, sequence: PhaseSequence, phase: Phase, key: Candidate, progress: Progress
    ) -> Stepwise[Progress | Reason]:
        """Solve a phase that comes after the key pose."""
        situation = self.situation
        spot = sequence.spot
        if not phase.styles:
            at_ease = standing_pose(situation.rig, spot, sequence.front)
            yield from sequence.add(self._solved(phase, None, at_ease, STANDING_CONTACTS, spot))
            return progress
        style = phase.styles[0]
        if phase.object_motion is ObjectMotion.LIFTED and isinstance(self.fit, Reach):
            lifted = yield from lift(self.fit, key, style, self._noun)
            if isinstance(lifted, Reason):
                return lifted
            held = lifted.held
            solved = self._solved(phase, style, held.pose_at(lifted.spot, sequence.front), lifted.contacts, spot)
            yield from sequence.add(replace(solved, load=held.load), held.object_at(lifted.spot, sequence.front))
            return replace(progress, position=lifted.spot, held=held)
        rest = next(rests(situation, style, self.fit.sockets(key.pose)))
        if isinstance(rest, Reason):
            return rest
        best = (yield from searched(rest.problem, situation.settings, f"Solving {situation.slot.id}")).best()
        if best.reasons:
            return best.reasons[0]
        yield from sequence.add(self._solved(phase, style, best.pose, rest.contacts(best), spot))
        return progress

    def _solved(
        self, phase: Phase, style: Style | None, pose: Pose, contacts: tuple[Contact, ...], spot: Floats
    ) -> SolvedPhase:
        """It still lacks its track."""
        situation = self.situation
        is_low = isinstance(self.fit, Reach) and self.fit.surface_height < _LOW_GRASP * situation.skeleton.size
        template = (style and style.prompt) or (is_low and phase.low_prompt) or phase.prompt
        return SolvedPhase(
            name=phase.name,
            prompt=situation.prompt(template, self._noun),
            seconds=situation.setting_or(phase.seconds) * (_SLOWER_WHEN_LOW if is_low else 1.0),
            pose=pose,
            contacts=contacts,
            floor=float(spot[2]),
            way=(style and style.way) or phase.way,
            object_motion=phase.object_motion,
        )

    @property
    def _noun(self) -> str:
        interaction = self.situation.interaction
        has_backrest = isinstance(self.fit, Rest) and self.fit.found.behind is not None
        usual = self.fit.style.noun or (has_backrest and interaction.backed_noun) or interaction.plain_noun
        return next((tag for tag in self.situation.slot.tags if tag in interaction.nouns), usual)

    def _load(self) -> Load | None:
        if self.situation.progress.held is not None:
            return self.situation.progress.held.load
        if isinstance(self.fit, Reach):
            return Load(self.fit.thing, self.fit.hands, mass_of(self.situation))
        return None

    def _standing_spots(self, pose: Pose) -> Floats | Reason:
        """With a load to put down, those from which it has a free way come first."""
        fit = self.fit
        spots = fit.standing_spots(pose)
        held = self.situation.progress.held
        if isinstance(spots, Reason) or held is None or not isinstance(fit, Reach) or fit.spot_world is not None:
            return spots
        resting = fit.moved[held.object]
        is_clear = [blocked_between(fit, resting, held.object_at(spot, fit.front)) is None for spot in spots]
        return spots[is_clear] if any(is_clear) else spots
