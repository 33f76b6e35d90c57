"""Keeps results, mannequin, markers, lists and overlay in step with the open scene. It holds only plain data."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Context, Object

from ...core.base.errors import SmartSocketsError, UnknownNameError
from ...core.body.catalogue import skeleton_of
from ...core.body.pose import Pose
from ...core.body.skeleton import Skeleton
from ...core.export.inspection import Miss
from ...core.planning.scene import require_valid
from ...core.results import SlotResult
from ...core.schemas import Slot
from ...core.simulation.run import Simulation
from ...core.sockets import editing
from .. import state
from ..character import mannequin
from ..handles.grip import handles_of, side_in_use
from ..handles.kinds import Handle
from ..motion import markers
from ..motion import played as playback_lookup
from ..reading.scene_reader import Key, Reading, SceneReader
from ..screen import redraw
from ..state import STEPS
from ..storage import stored_slots as storage
from ..viewport import lists
from .inspector import Inspector
from .picture import Picture, Sketcher, offending_parts
from .results import Results

_QUIET_SECONDS = 0.2  # before the full solve starts, so that it does not compete with moving furniture
_SLICE_SECONDS = 0.02


class Advice(NamedTuple):
    """What finding could not do, and the factor that would mend a wrong scale."""

    sentences: Sequence[str] = ()
    factor: float | None = None


def current(context: Context) -> "Live":
    """The one `Live`, with a current reading of the scene. The kernels must be ready."""
    if state.live is None:
        state.live = Live(context)
    else:
        state.live.refresh(context)
    return state.live


class Live:
    """`draft` is the active slot as it is being dragged, and `edits` the verdicts on poses made by hand.

    `advice`, and the summary and folder in `exported`, last until the scene, its sockets or its settings change.
    """

    reading: Reading

    def __init__(self, context: Context) -> None:
        self.results, self.inspector, self.picture = Results(), Inspector(), Picture()
        self.slots: dict[str, Slot] = {}
        self.handles: dict[Handle, np.ndarray] = {}
        self.active_id: str | None = None
        self.draft: Slot | None = None
        self.edits: dict[str, SlotResult] = {}
        self.advice = Advice()
        self.exported: tuple[str, str] | None = None
        self._reader, self._sketcher = SceneReader(), Sketcher()
        self._simulated: dict[str, tuple[SlotResult, tuple[Simulation, ...]]] = {}
        self._last_read: tuple[object, ...] = ()
        self._posed: Pose | None = None
        self._followed: Key | None = None
        self._changed_at, self._rig_uid = 0.0, 0
        self._needs_quick = self._was_busy = self._has_rig = self.has_mannequin = False
        state.changed_meshes = None
        self.refresh(context)

    @property
    def active(self) -> Slot | None:
        return self.draft or self.slots.get(self.active_id or "")

    @property
    def skeleton(self) -> Skeleton:
        return skeleton_of(self.reading.scene.settings)

    @property
    def edited(self) -> SlotResult | None:
        return self.edits.get(self.active_id or "")

    @property
    def inspector_is_stale(self) -> bool:
        if self.inspector.inspection is None or self.inspector.report is not None:
            return False
        active = self.active_id or ""
        return not self.results.is_fresh(active) or not self.inspector.follows(self.results.latest[active])

    @property
    def shown(self) -> SlotResult | None:
        """The result that the panel and the mannequin show."""
        return self.edited or self.results.latest.get(self.active_id or "")

    @property
    def inspected(self) -> Miss | None:
        """The candidate whose ghost stands in for the mannequin."""
        return self.inspector.selected if self.draft is None and self.edited is None else None

    @property
    def simulations(self) -> tuple[Simulation, ...]:
        """Of the shown result, until it is solved again."""
        result, simulations = self._simulated.get(self.active_id or "", (None, ()))
        return simulations if result is self.shown else ()

    def keep_simulated(self, result: SlotResult, simulations: tuple[Simulation, ...]) -> SlotResult:
        self._simulated[self.active_id or ""] = result, simulations
        self.results.latest[self.active_id or ""] = result
        return result

    def gives_way_to_playback(self, context: Context) -> bool:
        """The key pose would sit in the played motion's way, but a drag must still show it."""
        return self.draft is None and context.mode == "OBJECT" and playback_lookup.find(context.scene) is not None

    def slot(self, slot_id: str = "") -> Slot:
        """By its id, or the active one. A backless seat is given as seen from the side that the sitter uses."""
        slot = self.slots.get(slot_id) if slot_id else self.active
        if slot is None:
            raise (
                UnknownNameError("socket", slot_id, self.slots) if slot_id else SmartSocketsError("No socket is active")
            )
        return side_in_use(slot, self.results.latest.get(slot.id), self.reading.geometry)

    def refresh(self, context: Context) -> None:
        context.evaluated_depsgraph_get()  # runs the handler that notes which meshes have changed
        changed, state.changed_meshes = state.changed_meshes, None
        state.scene_changed = False
        self.reading = reading = self._reader.read(context, changed)
        state.changed_meshes = set()
        require_valid(reading.scene.settings, reading.scene.slots)
        previous, self.slots = self.active, {slot.id: slot for slot in reading.scene.slots}
        if self.results.want(reading.geometry, reading.scene.settings, reading.scene.slots):
            self._changed_at, self._needs_quick = time.perf_counter(), True
        if (now := (reading.geometry, reading.scene.settings, reading.scene.slots)) != self._last_read:
            self._last_read, self.advice, self.exported = now, Advice(), None
        self.edits = {slot_id: result for slot_id, result in self.edits.items() if slot_id in self.slots}
        self._follow_selection(context, previous)
        state.problem = None

    def activate(self, slot_id: str | None) -> None:
        self.inspector.index = -1 if self.inspector.report is None else self.inspector.index
        if slot_id != self.active_id:
            self.active_id, self._needs_quick = slot_id, True

    def require_editable(self, object_name: str) -> None:
        storage.require_editable(self.reading.homes[object_name].find())

    def store(self, context: Context, object_name: str, slots: Sequence[Slot]) -> None:
        """Replace the slots of one object."""
        storage.write_slots(self.reading.homes[object_name].find(), slots)
        self.draft = None
        self.refresh(context)

    def store_slot(self, context: Context, slot: Slot) -> None:
        """Replace or add one slot, and make it the active one."""
        siblings = {other.id: other for other in self.slots.values() if other.object == slot.object}
        self.store(context, slot.object, list((siblings | {slot.id: slot}).values()))
        self.activate(slot.id)
        self.release_mannequin()

    def preview(self, context: Context, slot: Slot) -> None:
        """One update of a drag: solve, check, and pose the mannequin. Nothing is stored."""
        self.draft = slot
        self.edits.pop(slot.id, None)
        if slot.enabled:
            self.results.keep_draft(
                self.results.solve_quickly(self.reading.geometry, self.reading.scene.settings, slot)
            )
        self._show_mannequin(context)

    def end_preview(self) -> None:
        self.draft, self._needs_quick = None, True
        state.mark_changed()

    def release_mannequin(self) -> None:
        """Let go of a pose that was made by hand, or that an undo brought back."""
        self.edits.pop(self.active_id or "", None)
        self.pose_again()

    def pose_again(self) -> None:
        self._posed = None

    def ensure_mannequin(self, context: Context) -> Object:
        return mannequin.ensure(context, self.skeleton)

    def hand_made_pose(self, context: Context) -> Pose:
        if (pose := mannequin.read_pose(context, self.reading.metres_per_unit)) is None:
            raise SmartSocketsError("The scene has no mannequin")
        return pose

    def check_mannequin(self, context: Context) -> SlotResult:
        slot = editing.with_key_pose(self.slot(), self.reading.geometry, self.hand_made_pose(context))
        result = self.edits[slot.id] = self.results.solve_quickly(
            self.reading.geometry, self.reading.scene.settings, slot
        )
        self._posed = result.pose
        return result

    def tick(self, context: Context, user_is_busy: bool) -> bool:
        """A slice of whatever is due. True if there is more to do."""
        if self.draft is not None:
            return False
        changed, hand_moved, state.mannequin_changed = state.scene_changed, state.mannequin_changed, False
        changed |= self._was_busy and not user_is_busy  # the markers were left alone meanwhile
        self._was_busy = user_is_busy
        if not user_is_busy and (moved := markers.moved_stages(context.scene)) and moved[0] in self.slots:
            self.refresh(context)
            edits = dict(self.edits)  # new timing is no reason to drop a pose
            self.store_slot(context, editing.overridden(self.slots[moved[0]], stage_frames=moved[1]))
            self.edits = edits
            changed = True
        if state.scene_changed:
            self.refresh(context)
        if (hand_moved or (changed and self.edited)) and self._is_hand_made(context):
            self.check_mannequin(context)
            changed = True
        stale = self.results.stale if context.scene.smart_sockets.live else []
        if self._needs_quick and self.active is not None and self.active.id in stale:
            self.results.keep_draft(
                self.results.solve_quickly(self.reading.geometry, self.reading.scene.settings, self.active)
            )
        elif stale and time.perf_counter() > self._changed_at + _QUIET_SECONDS:
            self.results.work(_SLICE_SECONDS, self.active_id)
        if changed or self._needs_quick or (stale and stale != self.results.stale):
            self.show(context, user_is_busy)
        self._needs_quick = False
        return bool(stale)

    def show(self, context: Context, user_is_busy: bool = False) -> None:
        """Bring everything that the user sees up to date."""
        result = self.results.latest.get(self.active_id or "")
        is_final = self.draft is None and (result is None or self.results.is_fresh(self.active_id or ""))
        if is_final:
            self.inspector.follow(result)
        self._show_mannequin(context)
        if is_final and not user_is_busy:
            markers.place(context.scene, result if self.has_mannequin else None)
        lists.fill(context.window_manager, self)
        self.sketch(context)

    def sketch(self, context: Context) -> None:
        shows_handles = self.active is not None and self.inspected is None
        self.handles = handles_of(self.slot(), self.shown, self.reading.geometry) if shows_handles else {}
        show_others = context.scene.smart_sockets.show_others and not self.gives_way_to_playback(context)
        self.picture = self._sketcher.sketch(self, show_others)
        redraw()

    def _show_mannequin(self, context: Context) -> None:
        result, rig = self.shown, mannequin.find(context.scene)
        if rig is None and self._has_rig:
            mannequin.remove_remains(context.scene)
        self._has_rig = rig is not None
        self.has_mannequin = rig is not None and mannequin.fits(rig, self.skeleton)
        if rig is None:
            return
        if rig.session_uid != self._rig_uid:
            self._rig_uid, self._posed = rig.session_uid, None
        pose = result.pose if result and self.has_mannequin else None
        if pose is not None and pose is not self._posed:
            mannequin.set_pose(rig, pose, self.reading.metres_per_unit)
            self._posed = pose
        visible = pose is not None and self.inspected is None and not self.gives_way_to_playback(context)
        mannequin.set_look(rig, offending_parts(result.reasons if result else ()), visible)

    def _is_hand_made(self, context: Context) -> bool:
        rig = mannequin.find(context.scene)
        if rig is None or self.active is None or (rig.mode != "POSE" and self.edited is None):
            return False
        if self._posed is None or self.shown is None or self._posed is not self.shown.pose:
            return self._posed is None and self.edited is None  # after an undo; otherwise the rig is yet to be posed
        return self.edited is not None or not self.hand_made_pose(context).is_near(self._posed)

    def _follow_selection(self, context: Context, previous: Slot | None) -> None:
        """Selecting furniture activates a socket of it. After a rename, the same slot is found under its new id."""
        selected = context.view_layer.objects.active
        key = selected and Key.of(selected)
        shows_steps = self.active_id == STEPS and bool(self.reading.scene.settings.steps)
        lost, newly_selected, self._followed = (
            self.active_id not in self.slots and not shows_steps,
            key != self._followed,
            key,
        )
        if lost or newly_selected:
            geometry, name = self.reading.geometry, self.reading.names.get(key)
            related = {*geometry.family(name), *geometry.ancestors(name)} if name else set()
            own = [slot for slot in self.slots.values() if slot.object in related]
            if lost or (own and self.slots.get(self.active_id or "") not in own):
                ranked = sorted(
                    own or self.slots.values(), key=lambda slot: not (lost and previous and slot.name == previous.name)
                )
                self.activate(ranked[0].id if ranked else None)
