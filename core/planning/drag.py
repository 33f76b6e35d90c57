"""A solver that lives through a drag, so that an update allocates next to nothing."""

from collections.abc import Sequence
from dataclasses import replace

from ..base.stepwise import finish
from ..body.catalogue import skeleton_of
from ..body.ik import PoseBatch
from ..body.rig import rig_of
from ..results import SlotResult
from ..scene.model import Scene
from ..schemas import Slot
from ..settings import SearchBudget, Settings
from ..solver.limits import Limits
from ..solver.workspace import LastingWorkspace
from .carried_pose import CarriedPose
from .slot import crowding, solve_slot

DRAG_BUDGET = SearchBudget(population=26, iterations=1, rounds=1)


class DragSolver:
    """An update carries the last pose along with its socket, if that is a small move and the pose still passes.
    Otherwise it fits the slot again, in one batch that starts where the last one ended. It has no route.

    The slot's sockets and pins may change between updates. Its limits, the scene and the settings may not.
    """

    def __init__(self, scene: Scene, settings: Settings, last: SlotResult | None = None) -> None:
        self._scene = scene
        # Steadying a load takes seconds.
        self._unhurried = replace(settings, handling=replace(settings.handling, steady_release=False))
        self._hurried = replace(self._unhurried, search=DRAG_BUDGET)
        self._last = last
        self._workspace = LastingWorkspace(last.warm_start.grips if last and last.warm_start else {})
        self._carried: CarriedPose | None = None
        self._one_pose = PoseBatch(rig_of(skeleton_of(settings), settings.device), 1)

    def update(self, slot: Slot, neighbours: Sequence[SlotResult] = ()) -> SlotResult:
        """Only the latest result's candidates are valid."""
        result = self._carried.result_for(slot, self._one_pose) if self._carried else None
        if result is not None and result.pose is not None:
            limits = Limits(self._hurried.limits, slot.overrides.limits)
            result = replace(result, reasons=crowding(slot, result.pose, limits, neighbours))
        else:
            result = self._fitted(slot, neighbours)
            self._carried = CarriedPose.of(self._scene, result)
        self._last = result
        return result

    def _fitted(self, slot: Slot, neighbours: Sequence[SlotResult]) -> SlotResult:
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
        return finish(work)
