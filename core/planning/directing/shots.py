"""The three things that a director is asked for: a chain, a written shot, and a scene full of people."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...base.errors import SmartSocketsError
from ...base.stepwise import Stepwise
from ...interactions.catalogue import walking_interaction
from ...results import ShotResult, SlotResult
from ...scene.model import Scene
from ...schemas import Slot
from ...settings import Settings
from ...shot import Shot, ShotActor, ShotStep
from ...simulation.run import simulate_plan
from ...solver.reasons import Reason
from ..chain import SlotFinder
from .cast import Cast, Memory
from .director import Director
from .filling import extras
from .performances import object_moves, performance_of
from .rehearsal import plan_for
from .running_order import Cue, RunningOrder
from .world import Act


def direct_chain(
    scene: Scene, settings: Settings, steps: Sequence[ShotStep], slots_for: SlotFinder
) -> Stepwise[SlotResult]:
    """The last step's result, which leads back through the others, or that of the step that fails."""
    for step in (step for step in steps if step.object):
        scene.family(step.object)  # an unknown name is an error before any work
    cast = Cast(scene, settings, [ShotActor("", tuple(steps))], slots_for)
    performance = performance_of(cast, (yield from Director(cast).direct()), 0, "")
    result = performance.failure or performance.clip
    assert result is not None
    return result


def direct_shot(
    scene: Scene, settings: Settings, shot: Shot, slots_for: SlotFinder, memory: Memory | None
) -> Stepwise[ShotResult]:
    shot.require_sound()
    cast = Cast(scene, settings, [_with_something_to_do(actor) for actor in shot.actors], slots_for, memory or Memory())
    order = yield from _director_of(cast).direct()
    performances = [performance_of(cast, order, number, actor.name) for number, actor in enumerate(cast.actors)]
    return ShotResult(tuple(performances), tuple(object_moves(order)), shot.sockets)


def direct_people(
    scene: Scene, settings: Settings, slots: Sequence[Slot], slots_for: SlotFinder
) -> Stepwise[ShotResult]:
    """Those who find no place are left out of the shot, and their slots are reported."""
    if needy := next((slot for slot in slots if slot.interaction.needs.has_load), None):
        raise SmartSocketsError(
            f"people cannot be left to {needy.action} by themselves; choose an action, or write a shot"
        )
    actors, wished_styles = yield from extras(scene, settings, slots)
    cast = Cast(scene, settings, actors, slots_for, wished_styles=wished_styles)
    order = yield from _director_of(cast).direct(most=settings.people)
    placed = [performance_of(cast, order, number, actors[number].name) for number in sorted(order.world.acts)]
    unused = tuple(replace(failure.result, timeline=None) for failure in order.stopped.values())
    return ShotResult(tuple(placed), tuple(object_moves(order)), unused=unused)


def _with_something_to_do(actor: ShotActor) -> ShotActor:
    """Someone who only waits stands on their start, in a clip of their own."""
    if not actor.start or not all(step.is_a_pause for step in actor.steps):
        return actor
    return replace(actor, steps=(*actor.steps, ShotStep(walking_interaction().name, spot=actor.start)))


def _director_of(cast: Cast) -> Director:
    return Director(cast, partial(_falls, cast) if cast.settings.physics.require else None)


def _falls(cast: Cast, order: RunningOrder, cue: Cue, act: Act) -> Stepwise[list[Reason]]:
    """Why the act's own poses do not hold in a simulation."""
    plan, _, _ = plan_for(act, order.world.scene, cast.own_settings[cue.actor], cast.pace_of(order, cue))
    own = replace(plan.actor, tasks=plan.actor.tasks[-len(act.parts) :])
    simulations = yield from simulate_plan(replace(plan, actors=(own,)))
    return [reason for simulation in simulations for reason in simulation.reasons]
