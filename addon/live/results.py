"""The viewport's results, and which of them still hold. It needs no Blender."""

import time
from dataclasses import replace
from typing import NamedTuple

from ...core.base.errors import SmartSocketsError
from ...core.base.stepwise import Stepwise
from ...core.motion.preview.ensemble import Ensemble, ensemble_of
from ...core.planning.directing.cast import Memory
from ...core.planning.drag import DragSolver
from ...core.planning.scene import plan_scene_stepwise
from ...core.planning.slot import solve_slot
from ...core.results import SceneResult, ShotResult, SlotResult
from ...core.scene.model import Scene
from ...core.schemas import START, Slot
from ...core.settings import Settings
from ...core.shot import Shot

STEPS = "steps"
"""The id of the clip that the settings' steps describe."""
SHOT = "shot"
"""The id of the work on the scene's shot. Its result is kept apart."""
SLICE_SECONDS = 0.02


class _Inputs(NamedTuple):
    """Everything that a slot's result depends on. `slots` are those of its object, up to itself."""

    geometry: Scene
    settings: Settings
    slots: tuple[Slot, ...]
    others: tuple[Slot, ...] = ()
    """Slots of the actions that may come before it."""
    shot: Shot | None = None


class _Job(NamedTuple):
    result_id: str
    inputs: _Inputs
    steps: Stepwise[SlotResult | None]


class _SceneWithSlots:
    """It stays the same object while its geometry and slots do, and so keeps all that was worked out about it."""

    def __init__(self) -> None:
        self._last: tuple[Scene, Scene] | None = None

    def of(self, inputs: _Inputs) -> Scene:
        geometry, scene = self._last or (None, inputs.geometry)
        if geometry is not inputs.geometry or scene.slots != inputs.others:
            scene = replace(inputs.geometry, slots=inputs.others)
            self._last = inputs.geometry, scene
        return scene


class Results:
    """A full solve starts cold, as an export does, so both give the same numbers. A quick one never counts as fresh."""

    _geometry: Scene
    _settings: Settings

    def __init__(self) -> None:
        self.latest: dict[str, SlotResult] = {}
        self.shot: SceneResult | None = None
        self.shot_problem: str | None = None
        self._ensemble: tuple[SceneResult, Ensemble] | None = None
        self._shot_memory = Memory()
        self._shot_scene = _SceneWithSlots()
        self._remembered_scene: Scene | None = None
        self._wanted: dict[str, _Inputs] = {}
        self._solved: dict[str, _Inputs] = {}
        self._job: _Job | None = None
        self._with_others = _SceneWithSlots()

    def want(self, geometry: Scene, settings: Settings, slots: tuple[Slot, ...], shot: Shot | None = None) -> bool:
        """Take a new reading of the scene, and say whether it changes anything."""
        self._geometry = geometry
        self._settings = settings = replace(settings, variations=1, people=0)  # those are only exported
        wanted = _inputs_of(geometry, settings, slots)
        if shot is not None:
            wanted[SHOT] = _Inputs(geometry, replace(settings, steps=""), slots=(), others=slots, shot=shot)
        if shot is None or (self.shot and not all(item.name in geometry for item in self.shot.scene.objects)):
            self.shot = self.shot_problem = None  # a stale one is shown only while all that it names is there
        changed = wanted != self._wanted
        self._wanted = wanted
        self.latest = {slot_id: result for slot_id, result in self.latest.items() if slot_id in wanted}
        self._solved = {slot_id: inputs for slot_id, inputs in self._solved.items() if slot_id in wanted}
        return changed

    def is_rejected(self, result_id: str) -> bool:
        return self.is_fresh(result_id) and not self.latest[result_id].accepted

    def is_fresh(self, slot_id: str) -> bool:
        return slot_id in self._wanted and self._solved.get(slot_id) == self._wanted[slot_id]

    @property
    def stale(self) -> list[str]:
        return [slot_id for slot_id in self._wanted if not self.is_fresh(slot_id)]

    @property
    def has_steps(self) -> bool:
        return STEPS in self._wanted

    @property
    def played(self) -> ShotResult | None:
        """It may be stale."""
        return self.shot.shot if self.shot else None

    def new_drag(self, slot: Slot, actor_settings: Settings | None = None) -> DragSolver:
        """A solver that starts from the slot's latest result. It serves until the scene is read again."""
        if actor_settings is not None:
            return DragSolver(self._geometry, actor_settings, None)
        return DragSolver(self._geometry, self._settings, self.latest.get(slot.id))

    def solve_quickly(self, slot: Slot) -> SlotResult:
        """It has a warm start, a small budget and no route."""
        return self.new_drag(slot).update(slot, self.neighbours(slot))

    def is_quick(self, slot: Slot) -> bool:
        """Whether `solve_quickly` would be. Fitting hands to a load for the first time is not."""
        latest = self.latest.get(slot.id)
        return not slot.interaction.takes_load or bool(latest and latest.warm_start and latest.warm_start.grips)

    def neighbours(self, slot: Slot) -> list[SlotResult]:
        return [result for key, result in self.latest.items() if key not in (slot.id, STEPS)]

    def solved_before(self, slot_id: str) -> tuple[Slot, ...]:
        """The slots of the same object that an export makes this one keep its distance from."""
        return self._wanted[slot_id].slots[:-1] if slot_id in self._wanted else ()

    def keep_draft(self, result: SlotResult) -> None:
        self.latest[result.slot.id] = result
        self._solved.pop(result.slot.id, None)

    def work(self, seconds: float, first: str | None = None) -> None:
        """Solve stale slots for about this long, beginning with `first` and the neighbours that it depends on."""
        deadline = time.perf_counter() + seconds
        while time.perf_counter() < deadline:
            job = self._job
            gives_way = job is not None and job.result_id == SHOT != first and first in self.stale  # its memory stays
            if job is None or gives_way or self._wanted.get(job.result_id) != job.inputs:
                job = self._next_job(first)
            self._job = None  # a job that raises is not taken up again
            if job is None:
                return
            try:
                next(job.steps)
            except StopIteration as end:
                if end.value is not None:
                    self.latest[job.result_id] = end.value
                self._solved[job.result_id] = job.inputs
            else:
                self._job = job

    def solving(self, result_id: str | None, words: str) -> Stepwise[None]:
        """Until one result is fresh."""
        while result_id in self.stale:
            self.work(SLICE_SECONDS, result_id)
            yield words

    def _next_job(self, first: str | None) -> _Job | None:
        urgent = [*(slot.id for slot in self._wanted[first].slots), first] if first in self._wanted else []
        result_id = next((slot_id for slot_id in (*urgent, *self._wanted) if not self.is_fresh(slot_id)), None)
        if result_id is None:
            return None
        inputs = self._wanted[result_id]
        if result_id == SHOT:
            return _Job(result_id, inputs, self._plan_shot(inputs))
        if result_id == STEPS:
            return _Job(result_id, inputs, _solve_steps(self._scene_of(inputs), inputs.settings))
        *before, slot = inputs.slots
        neighbours = [self.latest[other.id] for other in before]
        return _Job(result_id, inputs, solve_slot(self._scene_of(inputs), slot, inputs.settings, neighbours))

    def solve_with(self, result_id: str, settings: Settings) -> Stepwise[SlotResult]:
        """A slot's clip, or that of the steps, with other settings. Nothing of it is kept."""
        inputs = self._wanted[result_id]
        settings = replace(settings, variations=1, people=0)
        if result_id == STEPS:
            return _solve_steps(self._scene_of(inputs), settings)
        return solve_slot(self._scene_of(inputs), inputs.slots[-1], settings)

    def ensemble(self, shot: SceneResult) -> Stepwise[Ensemble]:
        """With procedural walks. It is kept, so that baking a shot that was just played composes nothing again."""
        if self._ensemble is None or self._ensemble[0] is not shot:
            self._ensemble = shot, (yield from ensemble_of(shot))
        return self._ensemble[1]

    def _plan_shot(self, inputs: _Inputs) -> Stepwise[None]:
        """While the scene and its slots stay the same, steps that an edit does not touch are not solved again."""
        scene = self._shot_scene.of(inputs)
        if scene is not self._remembered_scene:
            self._remembered_scene = scene
            self._shot_memory = Memory()
        try:
            self.shot = yield from plan_scene_stepwise(
                scene, inputs.settings, shot=inputs.shot, memory=self._shot_memory
            )
            self.shot_problem = None
        except SmartSocketsError as error:
            self.shot = None
            self.shot_problem = str(error)

    def _scene_of(self, inputs: _Inputs) -> Scene:
        """Slots with the same others share one, and with it all that has been worked out about its doors."""
        return self._with_others.of(inputs) if inputs.others else inputs.geometry


def _inputs_of(geometry: Scene, settings: Settings, slots: tuple[Slot, ...]) -> dict[str, _Inputs]:
    inputs: dict[str, _Inputs] = {}
    by_object: dict[str, tuple[Slot, ...]] = {}
    fetching = tuple(slot for slot in slots if slot.interaction.takes_load)
    on_doors = tuple(slot for slot in slots if slot.interaction.moves_a_part)
    without_steps = replace(settings, steps="")
    for slot in slots:
        if slot.enabled:
            by_object[slot.object] = (*by_object.get(slot.object, ()), slot)
            others = fetching if slot.interaction.needs.has_load else ()
            others += on_doors if others or settings.start or START in slot.sockets else ()
            inputs[slot.id] = _Inputs(geometry, without_steps, slots=by_object[slot.object], others=others)
    if settings.steps:
        inputs[STEPS] = _Inputs(geometry, settings, slots=(), others=slots)
    return inputs


def _solve_steps(scene: Scene, settings: Settings) -> Stepwise[SlotResult]:
    return (yield from plan_scene_stepwise(scene, settings)).slots[0]
