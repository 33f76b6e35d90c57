"""A finished running order as each actor's clip, with their waits in it, and a verdict on each of their steps."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...actions.situation import Situation
from ...actions.waiting import waits
from ...base.coordinates import yaw_of
from ...kimodo.bundle import refusal_of
from ...plan.phase import SolvedPhase
from ...plan.stage import SHORTEST_MOVE
from ...plan.timeline import Step, lay_out
from ...results import ObjectMove, Performance, SlotResult, StepOutcome
from ...shot import ShotActor
from .cast import Cast
from .running_order import Failure, Move, RunningOrder

_DECIMALS = 4


def performance_of(cast: Cast, order: RunningOrder, number: int, name: str) -> Performance:
    actor = cast.actors[number]
    acted = order.acted(number)
    clip = _clip(cast, order, number, has_keys=True) if acted else None
    if clip is not None and clip.timeline is not None and refusal_of(clip.timeline.pose_keys):
        clip = _clip(cast, order, number, has_keys=False)
    outcomes = [_done(cast, move) for move in order.moves_of[number]]
    if (failure := order.stopped.get(number)) is not None:
        outcomes.append(_failed(cast, failure, name))
    outcomes += [StepOutcome(step) for step in actor.steps[len(outcomes) :]]
    return Performance(
        actor=_as_played(replace(actor, name=name), clip, outcomes),
        settings=cast.own_settings[number],
        start_frame=acted[0].start if acted else 0,
        clip=clip and replace(clip, actor=name),
        steps=tuple(outcomes),
        standing=None if acted else cast.on_their_start(number),
    )


def object_moves(order: RunningOrder) -> Iterator[ObjectMove]:
    for move in order.moves:
        for name, path in move.rehearsal.objects.items() if move.rehearsal else ():
            yield ObjectMove(name, move.start, path)


def _clip(cast: Cast, order: RunningOrder, number: int, has_keys: bool) -> SlotResult:
    """A wait belongs to the action before it. Its keys are the first to go if Kimodo would have too many."""
    acted = order.acted(number)
    last = acted[-1]
    rests_for = order.moves_of[number][-1].end - last.end
    ends = [*(move.start for move in acted[1:]), last.end + max(rests_for, SHORTEST_MOVE) * cast.is_followed(last.cue)]
    clip: SlotResult | None = None
    steps: tuple[Step, ...] = ()
    for move, end in zip(acted, ends, strict=True):
        assert move.act is not None
        for part in move.act.parts:
            steps += part.own_steps
            if part is move.act.result and end > move.end:
                situation = Situation(move.world.scene, part.slot, cast.own_settings[number], part.progress)
                pauses: list[SolvedPhase] = waits(situation, move.act.last_phase, end - move.end)
                steps += tuple(pause if has_keys else replace(pause, keyed=()) for pause in pauses)
            clip = replace(part, steps=steps, after=clip)
    assert clip is not None and last.rehearsal is not None
    return replace(clip, timeline=lay_out(steps, last.rehearsal.stage_frames))


def _done(cast: Cast, move: Move) -> StepOutcome:
    return StepOutcome(
        step=cast.actors[move.cue.actor].steps[move.cue.step],
        is_done=True,
        result=move.act.result if move.act else None,
        first_frame=move.start,
        frame_count=move.end - move.start,
        key_frame=move.start + move.rehearsal.key_frame if move.rehearsal else move.end,
        waits_for="" if move.waits_for is None else cast.actors[move.waits_for].name,
        waited_frames=move.waited_frames,
    )


def _failed(cast: Cast, failure: Failure, name: str) -> StepOutcome:
    step = cast.actors[failure.cue.actor].steps[failure.cue.step]
    which = f"{failure.cue.step + 1} ({step}), frame {failure.frame}: "
    first, *others = failure.result.reasons
    first = replace(first, lead=f"{name}, step {which}" if name else f"Step {which}")
    result = replace(failure.result, reasons=(first, *others), actor=name)
    return StepOutcome(step=step, result=result, first_frame=failure.frame)


def _as_played(actor: ShotActor, clip: SlotResult | None, outcomes: list[StepOutcome]) -> ShotActor:
    """With all that was left open, as it was decided."""
    steps = []
    for outcome in outcomes:
        step = outcome.step
        if outcome.is_done and outcome.result is not None and step.has_a_slot:
            slot = outcome.result.slot
            style = slot.overrides.style if slot.overrides.key_pose is None else ""
            step = replace(step, object=slot.object, slot=slot.name, style=style)
        steps.append(step)
    if clip is None or clip.timeline is None or actor.start:
        return replace(actor, steps=tuple(steps))
    first = clip.timeline.root_keys[0]
    return replace(
        actor,
        steps=tuple(steps),
        start=tuple(first.position.round(_DECIMALS).tolist()),
        heading_degrees=round(float(np.degrees(yaw_of(first.front))), 1),
    )
