"""One way to use a slot, for any interaction: a pose to search for, and the steps that lead through it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import NamedTuple

from ..base.arrays import Floats
from ..base.stepwise import Stepwise
from ..body.pose import Pose
from ..interactions.contact import Contact
from ..interactions.phase import ObjectMotion, Phase, Style
from ..plan.phase import Load, SolvedPhase
from ..plan.timeline import Step
from ..schemas import SmartObjectBinding
from ..solver.candidates import Candidate
from ..solver.reasons import Reason
from ..solver.search import searched
from .binding import bind
from .entries.berths import Berth
from .entries.tried import TriedWay
from .fitting.fit import Fit
from .fitting.rest import Rest, rests
from .handling.grasping import mass_of
from .handling.lifting import blocked_between, lift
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
    key_pose: Pose | None = None
    """In place of the candidate's, if the hands have a load that the search knew nothing of."""


@dataclass(frozen=True, eq=False)
class Attempt:
    name: str
    situation: Situation
    fit: Fit
    berth: Berth | None = None

    @property
    def is_decisive(self) -> bool:
        """Whether it stands if it passes, however strained. No easier pose is worth turning away from a table."""
        return isinstance(self.fit, Rest) and self.fit.found.table is not None

    @property
    def choice(self) -> str:
        """What a later step may tell it by. All the postures on one side of a seat leave the person alike."""
        return self.name.partition(":")[0] if self.situation.interaction.leaves.is_resting else self.name

    def bind(self, candidate: Candidate) -> SmartObjectBinding:
        return bind(self.situation, self.fit, candidate, self.fit.usual_spot(candidate.pose))

    def advised(self, reason: Reason) -> Reason:
        """With a better suggestion than its code's, if this attempt knows one."""
        return reason

    def plan(self, candidate: Candidate) -> Stepwise[Outcome]:
        """Walk there, and go through every phase."""
        situation = self.situation
        fit = self.fit
        pose = candidate.pose
        front = fit.front_of(pose)
        destination = Destination(situation, fit.stance_to_world, fit.usual_spot(pose), front, self._noun)
        yield f"Finding a route to {situation.slot.object}"
        arrival = destination.arrive(self._standing_spots(pose))
        yield f"Solving {situation.slot.id}"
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

    def _finish(self, sequence: PhaseSequence, key: Candidate, arrived: Outcome) -> Stepwise[Outcome]:
        """Go through the phases after the key pose. `arrived` has the walk, and `sequence` all that follows it."""
        interaction = self.situation.interaction
        progress = arrived.progress
        for phase in interaction.phases[1:]:
            next_progress = yield from self._add(sequence, phase, key, progress)
            if isinstance(next_progress, Reason):
                reasons = (*arrived.reasons, next_progress)
                return arrived._replace(steps=(), reasons=reasons, progress=self.situation.progress)
            progress = replace(next_progress, way_in=(), sitter=None)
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
        is_a_grasp = isinstance(self.fit, Reach) or situation.interaction.moves_a_part
        is_low = is_a_grasp and self.fit.surface_height < _LOW_GRASP * situation.skeleton.size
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
