"""A solver that lives through a drag, so that an update allocates next to nothing."""

from collections.abc import Sequence
from dataclasses import replace

from ..base.stepwise import finish
from ..results import SlotResult
from ..scene.model import Scene
from ..schemas import Slot
from ..settings import SearchBudget, Settings
from ..solver.workspace import LastingWorkspace
from .slot import solve_slot

DRAG_BUDGET = SearchBudget(population=26, iterations=1, rounds=1)


class DragSolver:
    """Each update is one batch, which starts where the last one ended, and has no route.

    The slot's sockets and pins may change between updates. Its limits, the scene and the settings may not.
    """

    def __init__(self, scene: Scene, settings: Settings, last: SlotResult | None = None) -> None:
        self._scene = scene
        # Steadying a load takes seconds.
        self._unhurried = replace(settings, handling=replace(settings.handling, steady_release=False))
        self._hurried = replace(self._unhurried, search=DRAG_BUDGET)
        self._last = last
        self._workspace = LastingWorkspace()

    def update(self, slot: Slot, neighbours: Sequence[SlotResult] = ()) -> SlotResult:
        """Only the latest result's candidates are valid."""
        last = self._last
        after = last.after if last and last.slot.overrides.carried == slot.overrides.carried else None
        must_fetch = slot.interaction.needs.has_load and after is None
        work = solve_slot(
            self._scene,
            slot,
            self._unhurried if must_fetch else self._hurried,
            neighbours,
            warm_start=last.warm_start if last else None,
            pose_only=True,
            after=after,
            workspace=self._workspace,
        )
        self._last = finish(work)
        return self._last
