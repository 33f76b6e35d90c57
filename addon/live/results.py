"""The viewport's results, and which of them still hold. It needs no Blender."""

import time
from dataclasses import replace
from typing import NamedTuple

from ...core.actions import ACTIONS
from ...core.base.stepwise import Stepwise, finish
from ...core.planning.scene import plan_scene_stepwise
from ...core.planning.slot import solve_slot
from ...core.results import SlotResult
from ...core.scene.model import Scene
from ...core.schemas import Slot
from ...core.settings import SearchBudget, Settings
from ..state import STEPS

DRAG_BUDGET = SearchBudget(population=26, iterations=1, rounds=1)


class _Inputs(NamedTuple):
    """Everything that a slot's result depends on. `slots` are those of its object, up to itself."""

    geometry: Scene
    settings: Settings
    slots: tuple[Slot, ...]
    others: tuple[Slot, ...] = ()
    """Slots of the actions that may come before it."""

    @property
    def scene(self) -> Scene:
        return replace(self.geometry, slots=self.others) if self.others else self.geometry


def _chain(inputs: _Inputs) -> Stepwise[SlotResult]:
    return (yield from plan_scene_stepwise(inputs.scene, inputs.settings)).slots[0]


class Results:
    """A full solve starts cold, as an export does, so both give the same numbers. A quick one never counts as fresh."""

    def __init__(self) -> None:
        self.latest: dict[str, SlotResult] = {}
        self._wanted: dict[str, _Inputs] = {}
        self._solved: dict[str, _Inputs] = {}
        self._job: tuple[str, _Inputs, Stepwise[SlotResult]] | None = None

    def want(self, geometry: Scene, settings: Settings, slots: tuple[Slot, ...]) -> bool:
        """Take a new reading of the scene, and say whether it changes anything."""
        wanted: dict[str, _Inputs] = {}
        by_object: dict[str, tuple[Slot, ...]] = {}
        pickups, alone = tuple(slot for slot in slots if slot.action == "pickup"), replace(settings, steps="")
        for slot in slots:
            if slot.enabled:
                by_object[slot.object] = (*by_object.get(slot.object, ()), slot)
                wanted[slot.id] = _Inputs(
                    geometry, alone, by_object[slot.object], pickups if ACTIONS[slot.action].needs_load else ()
                )
        if settings.steps:
            wanted[STEPS] = _Inputs(geometry, settings, (), slots)
        changed, self._wanted = wanted != self._wanted, wanted
        self.latest = {slot_id: result for slot_id, result in self.latest.items() if slot_id in wanted}
        self._solved = {slot_id: inputs for slot_id, inputs in self._solved.items() if slot_id in wanted}
        return changed

    def is_fresh(self, slot_id: str) -> bool:
        return slot_id in self._wanted and self._solved.get(slot_id) == self._wanted[slot_id]

    @property
    def stale(self) -> list[str]:
        return [slot_id for slot_id in self._wanted if not self.is_fresh(slot_id)]

    def solve_quickly(self, geometry: Scene, settings: Settings, slot: Slot) -> SlotResult:
        """A warm start and a small budget, with no route."""
        last = self.latest.get(slot.id)
        settings = replace(settings, handling=replace(settings.handling, steady_release=False))  # it takes seconds
        hurried, warm = replace(settings, search=DRAG_BUDGET), last.warm_start if last else None
        after = last.after if last and last.slot.overrides.carried == slot.overrides.carried else None
        if ACTIONS[slot.action].needs_load and after is None:  # fetching the load needs the full budget
            hurried = settings
        return finish(solve_slot(geometry, slot, hurried, self.neighbours(slot), warm, pose_only=True, after=after))

    def neighbours(self, slot: Slot) -> list[SlotResult]:
        return [result for key, result in self.latest.items() if key not in (slot.id, STEPS)]

    def keep_draft(self, result: SlotResult) -> None:
        self.latest[result.slot.id] = result
        self._solved.pop(result.slot.id, None)

    def work(self, seconds: float, first: str | None = None) -> None:
        """Solve stale slots for about this long, beginning with `first` and the neighbours that it depends on."""
        deadline = time.perf_counter() + seconds
        while time.perf_counter() < deadline:
            if self._job is None or self._wanted.get(self._job[0]) != self._job[1]:
                self._job = self._next_job(first)
            if self._job is None:
                return
            slot_id, inputs, steps = self._job
            try:
                next(steps)
            except StopIteration as end:
                self.latest[slot_id], self._solved[slot_id], self._job = end.value, inputs, None
            except BaseException:
                self._job = None
                raise

    def _next_job(self, first: str | None) -> tuple[str, _Inputs, Stepwise[SlotResult]] | None:
        urgent = [*(slot.id for slot in self._wanted[first].slots), first] if first in self._wanted else []
        slot_id = next((slot_id for slot_id in (*urgent, *self._wanted) if not self.is_fresh(slot_id)), None)
        if slot_id is None:
            return None
        inputs = self._wanted[slot_id]
        if slot_id == STEPS:
            return slot_id, inputs, _chain(inputs)
        *before, slot = inputs.slots
        return slot_id, inputs, solve_slot(inputs.scene, slot, inputs.settings, [self.latest[s.id] for s in before])
