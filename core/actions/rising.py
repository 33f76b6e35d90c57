"""Getting up, onto the spot that the person came from, by the way that they came."""

from dataclasses import replace

import numpy as np

from ..base.stepwise import Stepwise
from ..interactions.catalogue import rising_interaction
from ..interactions.phase import Path
from ..plan.carrying import Held
from ..plan.phase import SolvedPhase
from ..schemas import SmartObjectBinding
from ..solver.reasons import Reason
from .attempt import Outcome
from .binding import joint_targets
from .entries.laden import Holding, Laden
from .entries.staging import backwards
from .phases import PhaseSequence
from .situation import Progress, Situation
from .standing import contacts_on_rising, standing_pose


def rise(resting: Situation, binding: SmartObjectBinding) -> Stepwise[Outcome]:
    """`resting` has the slot that the person is in, with the progress that it left."""
    progress = resting.progress
    last = progress.resting_in
    assert last is not None and last.pose is not None and progress.position is not None and progress.front is not None
    interaction = rising_interaction()
    # The slot's limits and ignored obstacles hold on the way out as they did on the way in.
    overrides = replace(resting.slot.overrides, pins={}, key_pose=None, path=(), style="")
    situation = replace(resting, slot=replace(resting.slot, action=interaction.name, overrides=overrides))
    phase = interaction.key_phase
    pose = standing_pose(situation.rig, progress.position, progress.front)
    contacts = contacts_on_rising(last.contacts)
    rising = SolvedPhase(
        name=phase.name,
        prompt=situation.prompt(resting.interaction.leaving_prompt or phase.prompt, progress.noun),
        seconds=last.seconds if last.way.path is Path.KNEEL else situation.setting_or(phase.seconds),
        pose=pose,
        contacts=contacts,
        floor=last.floor,
        way=replace(last.way, is_reversed=True),
    )
    sequence = PhaseSequence(situation, progress.position, progress.front, last.pose, before=last)
    scene = situation.scene
    way_in = progress.way_in
    if progress.held is not None:
        way_in, progress, fault = _laden(situation, progress, progress.held)
        sequence.reasons += filter(None, [fault])
    # Feet that are off the floor have to come down past the seat's own legs and rungs, as they went up.
    is_raised = bool(way_in) and any(contact.start for contact in contacts)
    if len(way_in) > 1 or is_raised or progress.held is not None:
        sequence.phases += backwards(situation, way_in, rising, progress.noun, resting.interaction)
        for name, path in sequence.phases[-1].furniture_tracks.items():
            scene = scene.with_object_at(name, path[-1])
    else:
        yield from sequence.add(rising)
    standing = sequence.phases[-1]
    assert standing.pose is not None
    risen = SmartObjectBinding(situation.slot, binding.sockets, joint_targets(standing.pose), standing.contacts)
    progress = replace(progress, scene=scene, resting_in=None, way_in=(), sitter=None, held_at=None)
    return Outcome(risen, tuple(sequence.phases), tuple(sequence.reasons), progress)


def _laden(
    situation: Situation, progress: Progress, held: Held
) -> tuple[tuple[SolvedPhase, ...], Progress, Reason | None]:
    """The way in with a load, and the spot that it begins on. With the hand that pulled it full, a chair stays out."""
    phases = progress.way_in
    spot = progress.position
    front = progress.front
    for number, phase in enumerate(progress.way_in):
        if phase.leads_in and not phase.is_seated and set(phase.busy_hands) & set(held.hands):
            assert phase.pose is not None
            phases = progress.way_in[number + 1 :]
            spot = np.r_[phase.pose.root_position[:2], phase.floor]
            front = phase.pose.front
    last = progress.resting_in
    assert spot is not None and front is not None and progress.held_at is not None and last and last.pose
    first = Holding.upright(held, spot, front)
    laden, fault = Laden(situation, phases, held, first, Holding(last.pose, progress.held_at)).solve()
    return laden, replace(progress, position=spot, front=front), fault
