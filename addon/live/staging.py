"""The shot in the viewport: the step that is looked at, its handles and its markers, and everybody's routes."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from bpy.types import Scene

from ...core.actions.walking_to import SPOT
from ...core.base.arrays import Floats
from ...core.base.coordinates import front_at, yaw_of
from ...core.base.frame_rate import FPS
from ...core.plan.stage import SHORTEST_MOVE
from ...core.results import Performance, ShotResult, SlotResult, StepOutcome
from ...core.schemas import Slot
from ...core.shot import LONGEST_STEP
from ...core.sockets.editing import restyled
from ..handles.kinds import SpotHandle
from ..storage.scene_settings import metres_per_unit
from ..storage.shot_properties import StoredActor, StoredStep, active_actor, active_step, label_of_action
from ..storage.stored_shot import read_step

_ARROW_LENGTH = 0.55


class Staging:
    """While it `is_shown`, the viewport follows the shot's active step. `dragged` is a handle on its way."""

    def __init__(self) -> None:
        self.is_shown = True
        self.performance: Performance | None = None
        self.outcome: StepOutcome | None = None
        self.handles: dict[SpotHandle, Floats] = {}
        self.dragged: tuple[SpotHandle, Floats] | None = None
        self._played: ShotResult | None = None

    @property
    def result(self) -> SlotResult | None:
        return self.outcome.result if self.outcome else None

    @property
    def slot(self) -> Slot | None:
        """The one that the step uses, or failed in."""
        result = self.result
        return as_if_stored(result) if result and _has_a_slot(result) else None

    @property
    def others(self) -> list[SlotResult]:
        """Every other step that is done, of any actor."""
        performances = self._played.performances if self._played and self.is_shown else ()
        done = (one.result for performance in performances for one in performance.steps if one.is_done)
        return [result for result in done if result is not None and result is not self.result]

    def step(self, scene: Scene) -> StoredStep | None:
        return active_step(active_actor(scene.smart_sockets.shot)) if self.is_shown else None

    def styled(self, slot: Slot) -> Slot:
        """As the step would use it."""
        style = self.outcome.step.style if self.outcome else ""
        return restyled(slot, style, slot.overrides.variation) if style else slot

    def leave(self) -> None:
        """Until the artist chooses a step again."""
        self.is_shown = False

    def follow(self, scene: Scene, played: ShotResult | None, is_chosen: bool = False) -> None:
        actor = active_actor(scene.smart_sockets.shot)
        self.is_shown = (self.is_shown or is_chosen) and actor is not None and scene.smart_sockets.shot.is_on
        self.performance = performance_of(played, actor.name) if actor and self.is_shown else None
        self.outcome = outcome_of(self.performance, min(actor.step_index, len(actor.steps) - 1)) if actor else None
        self._played = played
        self.handles = dict(self._handles(scene, actor)) if actor and self.is_shown else {}

    def store(self, scene: Scene, handle: SpotHandle, point_world: Floats) -> None:
        """A start that was left open, or a walk to an object, becomes the spot that it was dragged to."""
        actor = active_actor(scene.smart_sockets.shot)
        assert actor is not None
        scale = metres_per_unit(scene)
        if handle is SpotHandle.GOAL and (step := active_step(actor)) is not None:
            step.target = None
            step.spot = point_world / scale
            return
        start = point_world if handle is SpotHandle.START else self.handles[SpotHandle.START]
        actor.start = start / scale
        actor.has_start = True
        if handle is SpotHandle.HEADING:
            actor.heading = float(yaw_of(point_world - start))
            actor.has_heading = True

    def marker_frames(self) -> dict[str, int]:
        """Where each of the actor's steps begins, and where it has its key pose."""
        frames = {}
        for number, outcome in enumerate(self.performance.steps if self.performance else ()):
            if outcome.is_done and outcome.frame_count:
                begins, key = _marker_names(number, outcome)
                frames[begins] = outcome.first_frame
                frames |= {key: outcome.key_frame} if outcome.result else {}
        return frames

    def retime(self, scene: Scene, moved: Mapping[str, int]) -> None:
        """A step's first marker says when it may begin, and may hurry the step before. Its key sets its pace."""
        actor = active_actor(scene.smart_sockets.shot)
        if actor is None or self.performance is None:
            return
        before = None
        for number, (step, outcome) in enumerate(zip(actor.steps, self.performance.steps, strict=False)):
            begins, key = _marker_names(number, outcome)
            first = max(moved.get(begins, outcome.first_frame), 0)
            if begins in moved:
                is_sooner = before is not None and first < before[1].first_frame + before[1].frame_count
                step.start_seconds = 0.0 if is_sooner else first / FPS
                if before is not None and is_sooner:
                    before[0].seconds = _seconds(first - before[1].first_frame)
            if key in moved and moved[key] - first != outcome.key_frame - outcome.first_frame:
                step.seconds = _seconds(
                    outcome.frame_count * (moved[key] - first) / (outcome.key_frame - outcome.first_frame)
                )
            before = (step, outcome) if outcome.frame_count else before

    def _handles(self, scene: Scene, actor: StoredActor) -> Iterator[tuple[SpotHandle, Floats]]:
        scale = metres_per_unit(scene)
        timeline = self.performance.clip.timeline if self.performance and self.performance.clip else None
        first = timeline.root_keys[0] if timeline else None
        start = scale * np.array(actor.start) if actor.has_start else first and first.position
        dragged = dict([self.dragged] if self.dragged else [])
        if start is not None:
            start = dragged.get(SpotHandle.START, start)
            planned = first or (self.performance.standing if self.performance else None)
            front = front_at(actor.heading) if actor.has_heading or planned is None else planned.front
            yield SpotHandle.START, start
            yield SpotHandle.HEADING, dragged.get(SpotHandle.HEADING, start + _ARROW_LENGTH * front)
        if (stored := active_step(actor)) is not None and (step := read_step(stored, {})).is_a_walk:
            goal = step.spot or (
                self.result and SPOT in self.result.slot.sockets and self.result.slot.sockets[SPOT].position
            )
            if goal:
                yield SpotHandle.GOAL, dragged.get(SpotHandle.GOAL, np.array(goal))


def performance_of(played: ShotResult | None, name: str) -> Performance | None:
    return next((one for one in played.performances if one.actor.name == name), None) if played else None


def outcome_of(performance: Performance | None, step: int) -> StepOutcome | None:
    return performance.steps[step] if performance and 0 <= step < len(performance.steps) else None


def as_if_stored(result: SlotResult) -> Slot:
    """A slot that a step found for itself. Alone, it needs to know what to fetch."""
    held = result.after.progress.held if result.after else None
    slot = result.slot
    carried = held.object if held and slot.interaction.needs.has_load else None
    return replace(slot, overrides=replace(slot.overrides, carried=carried, style=""))


def _has_a_slot(result: SlotResult) -> bool:
    return bool(result.slot.interaction.anchor and result.slot.sockets)


def _marker_names(number: int, outcome: StepOutcome) -> tuple[str, str]:
    return f"{number + 1} {label_of_action(outcome.step.action)}", f"{number + 1} key"


def _seconds(frames: float) -> float:
    return min(max(frames, SHORTEST_MOVE) / FPS, LONGEST_STEP)
