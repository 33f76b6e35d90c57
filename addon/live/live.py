"""Keeps results, mannequin, markers, lists and overlay in step with the open scene. It holds only plain data."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from bpy.types import Context

from ...core.base.arrays import Floats
from ...core.base.errors import SmartSocketsError, UnknownNameError
from ...core.body.catalogue import skeleton_of
from ...core.body.pose import Pose
from ...core.body.skeleton import Skeleton
from ...core.export.inspection import Miss
from ...core.planning.drag import DragSolver
from ...core.planning.scene import require_valid, slot_names
from ...core.results import Performance, SlotResult, StepOutcome
from ...core.schemas import Slot
from ...core.simulation.run import Simulation
from ...core.sockets import editing
from ..character import mannequin, own_pose
from ..character.follower import CharacterFollower, Follower
from ..handles.grip import Grip
from ..handles.kinds import Handle
from ..handles.positions import handles_of, is_result_for, side_in_use
from ..motion import markers, played
from ..reading.scene_reader import Reading, SceneReader
from ..screen import redraw, redraw_sidebars
from ..storage.characters import cast_in, character_in, is_animated, take_on
from ..storage.object_key import Key
from ..storage.shot_properties import StoredStep
from ..storage.stored_shot import read_step
from . import slot_store
from .changes import Changes
from .gallery import Gallery
from .icons import Icons
from .inspector import Inspector
from .joint_editor import JointEditor
from .picture import Picture, PictureSubject, Sketcher, offending_parts, spot_lines
from .results import SHOT, SLICE_SECONDS, STEPS, Results
from .rows import ListRows
from .staging import Staging, outcome_of, performance_of

_QUIET_SECONDS = 0.2  # before the full solve starts, so that it does not compete with moving furniture


class Advice(NamedTuple):
    """What finding could not do, and the factor that would mend a wrong scale."""

    sentences: Sequence[str] = ()
    factor: float | None = None


class Exported(NamedTuple):
    summary: str
    folder: str


class Live:
    """`dragged` is the active slot during a drag, and `edits` has the verdicts on poses made by hand.

    `advice` and `exported` last until the scene, its sockets or its settings change.
    """

    reading: Reading

    def __init__(self, context: Context, changes: Changes, icons: Icons, reader: SceneReader) -> None:
        self.results = Results()
        self.inspector = Inspector()
        self.gallery = Gallery()
        self.joints = JointEditor()
        self.staging = Staging()
        self.picture = Picture()
        self.slots: dict[str, Slot] = {}
        self.handles: dict[Handle, Floats] = {}
        self.active_id: str | None = None
        self.dragged: Slot | None = None
        self.edits: dict[str, SlotResult] = {}
        self.advice = Advice()
        self.exported: Exported | None = None
        self._changes = changes
        self._icons = icons
        self._reader = reader
        self._sketcher = Sketcher()
        self._rows = ListRows()
        self._follower = Follower()
        self._character_follower = CharacterFollower()
        self._drag: DragSolver | None = None
        self._simulated: dict[str, tuple[SlotResult, tuple[Simulation, ...]]] = {}
        self._last_read: tuple[object, ...] = ()
        self._selected: Key | None = None
        self._changed_at = 0.0
        self._needs_quick_solve = False
        self._was_busy = False
        self._awaits_joints = False
        changes.mark_everything()
        self.refresh(context)

    @property
    def active(self) -> Slot | None:
        return self.dragged or self.slots.get(self.active_id or "") or self.staging.slot

    @property
    def shows_a_step(self) -> bool:
        """Of the shot, and not a slot by itself."""
        return self.staging.is_shown

    @property
    def job_id(self) -> str:
        """Of the work that the shown result comes from."""
        return SHOT if self.shows_a_step else self.active_id or ""

    @property
    def latest(self) -> SlotResult | None:
        """That of the shot's active step, or of the active slot by itself."""
        is_staged = self.shows_a_step and self.dragged is None
        return self.staging.result if is_staged else self.results.latest.get(self.active_id or "")

    @property
    def skeleton(self) -> Skeleton:
        return skeleton_of(self.reading.settings)

    @property
    def has_mannequin(self) -> bool:
        """Or a character, which takes the mannequin's place."""
        return self._follower.has_mannequin or self.reading.character is not None

    @property
    def edited(self) -> SlotResult | None:
        return self.edits.get(self.active_id or "")

    @property
    def inspector_is_stale(self) -> bool:
        if self.inspector.inspection is None or self.inspector.report is not None:
            return False
        return not self.results.is_fresh(self.job_id) or not self.latest or not self.inspector.follows(self.latest)

    @property
    def shown(self) -> SlotResult | None:
        """The result that the panel and the mannequin show."""
        return self.edited or self.latest

    @property
    def inspected(self) -> Miss | None:
        """The candidate whose ghost is shown instead of the mannequin."""
        return self.inspector.selected if self.dragged is None and self.edited is None else None

    @property
    def simulations(self) -> tuple[Simulation, ...]:
        """Those of the shown result, until it is solved again."""
        result, simulations = self._simulated.get(self.active_id or "", (None, ()))
        return simulations if result is self.shown else ()

    def keep_simulated(self, result: SlotResult, simulations: tuple[Simulation, ...]) -> SlotResult:
        self._simulated[self.active_id or ""] = result, simulations
        self.results.latest[self.active_id or ""] = result
        return result

    def gives_way_to_playback(self, context: Context) -> bool:
        """The key pose would be in the played motion's way, but a drag must still show it."""
        if self.dragged is not None or context.mode != "OBJECT":
            return False
        rig = character_in(context.scene)
        is_playing = played.find(context.scene) is not None or (rig is not None and is_animated(rig))
        return is_playing or (self.shows_a_step and any(map(take_on, cast_in(context.scene))))

    def performance_of(self, actor: str) -> Performance | None:
        """None until the shot is planned as it stands."""
        return performance_of(self.results.played, actor) if self.results.is_fresh(SHOT) else None

    def outcome_of(self, actor: str, step: int) -> StepOutcome | None:
        return outcome_of(self.performance_of(actor), step)

    def slot_names_for(self, stored: StoredStep) -> list[str]:
        """Those of the step's object, which are looked for if it has none."""
        step = read_step(stored, self.reading.names)
        return slot_names(self.reading.scene, step) if step.object in self.reading.scene else []

    def slot(self, slot_id: str = "") -> Slot:
        """The slot with an id, or the active one. A backless seat is given as seen from the side that is used."""
        if slot_id and slot_id not in self.slots:
            raise UnknownNameError("socket", slot_id, self.slots)
        slot = self.slots[slot_id] if slot_id else self.active
        if slot is None:
            raise SmartSocketsError("No socket is active")
        return side_in_use(slot, self._latest_for(slot), self.reading.geometry)

    def stored_slot(self, slot_id: str = "") -> Slot:
        if (slot := self.slot(slot_id)).id not in self.slots:
            raise SmartSocketsError(
                "the step found this socket by itself, and it is not stored; click Find Sockets first"
            )
        return slot

    def refresh(self, context: Context) -> None:
        """Read the scene again."""
        self._let_go()
        context.evaluated_depsgraph_get()  # runs the handler that notes which meshes have changed
        changed_meshes = self._changes.meshes
        self._changes.meshes = None  # if reading fails, the next one must trust no mesh
        self._changes.scene = False
        self.reading = reading = self._reader.read(context, changed_meshes)
        self._changes.meshes = set()
        played.clear_for_another_character(context.scene)
        own_pose.follow_the_choice(context.scene)
        require_valid(reading.settings, reading.scene.slots)
        previous = self.active
        self.slots = {slot.id: slot for slot in reading.scene.slots}
        content = reading.geometry, reading.settings, reading.scene.slots, reading.scene.shot
        if self.results.want(*content):
            self._changed_at = time.perf_counter()
            self._needs_quick_solve = True
        if content != self._last_read:
            self._last_read = content
            self.advice = Advice()
            self.exported = None
        self.edits = {slot_id: result for slot_id, result in self.edits.items() if slot_id in self.slots}
        self._follow_the_step(context)
        self._follow_selection(context, previous)

    def activate(self, slot_id: str | None) -> None:
        """Look at a slot by itself, and no longer at a step of the shot."""
        self.staging.leave()
        self._activate(slot_id)

    def _activate(self, slot_id: str | None) -> None:
        if self.inspector.report is None:
            self.inspector.index = -1
        if slot_id != self.active_id:
            self.active_id = slot_id
            self._needs_quick_solve = True

    def require_editable(self, object_name: str) -> None:
        slot_store.require_editable(self.reading, object_name)

    def store(self, context: Context, object_name: str, slots: Sequence[Slot]) -> None:
        """Replace the slots of one object."""
        slot_store.write(context.scene, self.reading, object_name, slots)
        self.dragged = None
        self.refresh(context)

    def store_slot(self, context: Context, slot: Slot) -> None:
        """Replace or add one slot, and make it the active one."""
        is_the_steps = self.shows_a_step and slot.id == self.active_id
        if is_the_steps and slot.id not in self.slots:
            slot_store.keep_found(context.scene, self.reading, slot)
        else:
            slot_store.write_among_siblings(context.scene, self.reading, [slot])
        self.dragged = None
        self.refresh(context)
        if not is_the_steps:
            self.activate(slot.id)
        self.release_mannequin()

    def store_slots(self, context: Context, slots: Sequence[Slot]) -> None:
        """Replace some slots, of any objects."""
        slot_store.write_among_siblings(context.scene, self.reading, slots)
        self.dragged = None
        self.refresh(context)
        for slot in slots:
            self.edits.pop(slot.id, None)
        self.pose_again()

    def grip(self, handle: Handle, slot_id: str = "") -> Grip:
        """Take hold of a handle of the slot with an id, or of the active one."""
        return Grip(self.slot(slot_id), self.reading.geometry, handle, self._result_for)

    def drag(self, context: Context, slot: Slot) -> None:
        """One update of a drag solves, checks and poses the mannequin. Nothing is stored."""
        self.dragged = slot
        self.edits.pop(slot.id, None)
        if slot.enabled:
            performance = self.staging.performance
            self._drag = self._drag or self.results.new_drag(slot, performance.settings if performance else None)
            self.results.keep_draft(self._drag.update(self.staging.styled(slot), self.results.neighbours(slot)))
        self._show_mannequin(context)

    def end_drag(self) -> None:
        self._let_go()
        if self.dragged is not None:
            self.dragged = None
            self._needs_quick_solve = True
        self._changes.mark_scene()

    def release_mannequin(self) -> None:
        """Let go of a pose that was made by hand, or that an undo brought back."""
        self.edits.pop(self.active_id or "", None)
        self.pose_again()

    def pose_again(self) -> None:
        self._follower.pose = None
        self._character_follower.forget()

    def ensure_mannequin(self, context: Context) -> None:
        """Unless a character takes its place."""
        if self.reading.character is None:
            mannequin.ensure(context, self.skeleton)

    def start_posing(self, context: Context) -> None:
        """A character is posed through a mannequin of its proportions, and follows that."""
        self.activate(self.active_id)
        rig = mannequin.ensure(context, self.skeleton)
        self._show_mannequin(context, is_wanted=True)
        context.view_layer.update()
        mannequin.start_posing(context, rig)

    def hand_made_pose(self, context: Context) -> Pose:
        if (pose := mannequin.read_pose(context, self.reading.metres_per_unit)) is None:
            raise SmartSocketsError("The scene has no mannequin")
        return pose

    def posed_by_hand(self, context: Context, slot_id: str = "") -> Slot:
        """The slot with the mannequin's pose for its key pose."""
        pose = self.hand_made_pose(context)
        style = self.reading.settings.style
        return editing.with_key_pose(self.slot(slot_id), self.reading.geometry, pose, scene_style=style)

    def check_mannequin(self, context: Context) -> SlotResult:
        slot = self.posed_by_hand(context)
        result = self.edits[slot.id] = self.results.solve_quickly(slot)
        self._follower.pose = result.pose
        return result

    def tick(self, context: Context, user_is_busy: bool) -> bool:
        """Do a slice of whatever is due, and say whether there is more to do."""
        if self.dragged is not None or self.joints.dragged is not None or self.staging.dragged is not None:
            return False
        changed = self._take_changes(context, user_is_busy)
        changed |= self._awaits_joints
        wants_joints = changed and context.window_manager.smart_sockets.shows_joint and not user_is_busy
        self._awaits_joints = bool(wants_joints and self.joints.looks_ahead(context, self.reading))
        if self._awaits_joints:
            return True
        stale = self.results.stale if context.scene.smart_sockets.live else []
        if not (changed or self._needs_quick_solve) and self._fills_gallery(context):
            return True
        active = self.active
        if self._needs_quick_solve and active and self.job_id == active.id in stale and self.results.is_quick(active):
            self.results.keep_draft(self.results.solve_quickly(active))
        elif stale and time.perf_counter() > self._changed_at + _QUIET_SECONDS:
            self.results.work(SLICE_SECONDS, self.job_id)
        if changed or self._needs_quick_solve or (stale and stale != self.results.stale):
            self.show(context, user_is_busy)
        self._needs_quick_solve = False
        return bool(stale)

    def show(self, context: Context, user_is_busy: bool = False) -> None:
        """Bring everything that the user sees up to date."""
        self._follow_the_step(context)
        result = self.latest
        is_awaited = result is not None or self.shows_a_step
        is_final = self.dragged is None and (self.results.is_fresh(self.job_id) or not is_awaited)
        if is_final:
            self.inspector.follow(result)
        if self.dragged is None:
            slot = self.slot() if self.active else None
            before = self.results.solved_before(self.active_id or "")
            self.gallery.want(self.reading.geometry, self.reading.settings, slot, before)
        self._show_mannequin(context)
        if is_final and not user_is_busy:
            self._show_markers(context)
        self._rows.fill(context.window_manager.smart_sockets, self.slots.values(), self.results, self.inspector)
        self.joints.follow(context, self.reading, context.window_manager.smart_sockets.shows_joint, user_is_busy)
        self.sketch(context)

    def sketch(self, context: Context) -> None:
        """Work out the handles and the overlay's picture."""
        geometry = self.reading.geometry
        slot = self.slot() if self.active is not None and self.inspected is None else None
        self.handles = handles_of(slot, self.shown, geometry) if slot else {}
        if self.shows_a_step:
            self.handles.pop(Handle.START, None)  # the actor has one
            self._sketcher.note_company(self.staging.others, geometry)
        elif self.dragged is None:
            others = [self.slot(slot_id) for slot_id in self.slots if slot_id != self.active_id]
            self._sketcher.note_others(others, self.results, geometry)
        wants_others = context.scene.smart_sockets.show_others and self.active_id != STEPS
        is_played = self.gives_way_to_playback(context)
        subject = PictureSubject(
            reading=self.reading,
            slot=slot,
            handles=self.handles,
            result=self.shown,
            miss=self.inspected,
            has_mannequin=self.has_mannequin and not self.shows_a_step,
            marks_character=self.reading.character is not None and not is_played,
            is_dragged=self.dragged is not None,
            is_played=self.shows_a_step and is_played,
            shows_others=wants_others and not is_played,
        )
        self.picture = self._sketcher.sketch(subject)
        self.picture.lines += [*self.joints.lines(), *spot_lines(self.staging.handles)]
        redraw()

    def _show_markers(self, context: Context) -> None:
        if self.shows_a_step:
            markers.show_frames(context.scene, markers.SHOT, self.staging.marker_frames())
        else:
            markers.show(context.scene, self.latest if self.has_mannequin else None)

    def _let_go(self) -> None:
        """Of all that serves one drag."""
        self._drag = None
        self._follower.let_go()
        self._character_follower.let_go()

    def _follow_the_step(self, context: Context) -> None:
        self.staging.follow(context.scene, self.results.played, is_chosen=self._changes.step)
        self._changes.step = False
        if self.shows_a_step and self.dragged is None:
            self._activate(slot.id if (slot := self.staging.slot) else None)

    def _latest_for(self, slot: Slot) -> SlotResult | None:
        return self.latest if slot.id == self.active_id else self.results.latest.get(slot.id)

    def _fills_gallery(self, context: Context) -> bool:
        """Give it a slice if it is open and the active slot has been solved, and say whether it took one."""
        is_open = context.window_manager.smart_sockets.shows_gallery
        if not is_open or self.gallery.is_complete or not self.results.is_fresh(self.job_id):
            return False
        count = len(self.gallery.cards)
        before = self.results.solved_before(self.active_id or "")
        latest = self.results.latest
        self.gallery.work(SLICE_SECONDS, [latest[slot.id] for slot in before if slot.id in latest])
        if len(self.gallery.cards) != count:
            self._icons.show({card.style: card.picture for card in self.gallery.cards if card.picture})
            redraw_sidebars()
        return True

    def _result_for(self, slot: Slot) -> SlotResult:
        result = self._latest_for(slot)
        if result is not None and is_result_for(result, slot, self.reading.geometry):
            return result
        return self.results.solve_quickly(slot)

    def _take_changes(self, context: Context, user_is_busy: bool) -> bool:
        """Take in what the user did to the scene, the markers and the mannequin, and say whether there was any."""
        changed = self._changes.scene or (self._was_busy and not user_is_busy)  # markers wait while the user is busy
        mannequin_moved = self._changes.mannequin
        self._changes.mannequin = False
        self._was_busy = user_is_busy
        if not user_is_busy:
            changed |= self._take_timing(context)
        if self._changes.scene:
            self.refresh(context)
        if (mannequin_moved or (changed and self.edited)) and self._is_hand_made(context):
            self.check_mannequin(context)
            changed = True
        return changed

    def _take_timing(self, context: Context) -> bool:
        """Store the timing of markers that were moved, and say whether any were."""
        if in_the_shot := markers.moved_in_the_shot(context.scene):
            self.staging.retime(context.scene, in_the_shot)
            self.refresh(context)
            return True
        moved = markers.moved_stages(context.scene)
        if moved is None or moved[0] not in self.slots:
            return False
        slot_id, stage_frames = moved
        self.refresh(context)
        edits = dict(self.edits)  # new timing is no reason to drop a pose
        self.store_slot(context, editing.overridden(self.slots[slot_id], stage_frames=stage_frames))
        self.edits = edits
        return True

    def _show_mannequin(self, context: Context, is_wanted: bool = False) -> None:
        result = None if self.shows_a_step else self.shown  # actors have their own bodies, so ghosts show them
        skeleton = self.skeleton
        pose = result.pose if result else None
        if pose is not None and pose.skeleton is not skeleton:  # a result from before the skeleton was changed
            pose = None
        character = self.reading.character
        is_dragged = self.dragged is not None
        bends = self._sketcher.bends_of(result, self.reading.geometry, is_dragged) if pose else None
        self._character_follower.show(
            context.scene, character, pose, self.reading.metres_per_unit, is_dragged=is_dragged, bends=bends
        )
        is_wanted |= character is None or self.edited is not None
        self._follower.show(
            context.scene,
            skeleton,
            pose,
            metres_per_unit=self.reading.metres_per_unit,
            offending_parts=offending_parts(result.reasons if result and not result.stops else ()),
            bends=bends,
            is_dragged=is_dragged,
            visible=is_wanted and self.inspected is None and not self.gives_way_to_playback(context),
        )

    def _is_hand_made(self, context: Context) -> bool:
        rig = mannequin.find(context.scene)
        if rig is None or self.active is None or (rig.mode != "POSE" and self.edited is None):
            return False
        given = self._follower.pose
        if given is None:  # after an undo
            return self.edited is None
        if self.shown is None or given is not self.shown.pose:  # the rig is yet to be posed
            return False
        return self.edited is not None or not self.hand_made_pose(context).is_near(given)

    def _follow_selection(self, context: Context, previous: Slot | None) -> None:
        """Selecting furniture activates a socket of it. After a rename, the same slot is found under its new id."""
        item = context.view_layer.objects.active
        selected = item and Key.of(item)
        is_newly_selected = selected != self._selected
        self._selected = selected
        if self.shows_a_step:  # there, selecting is for the next step's object
            return
        shows_steps = self.active_id == STEPS and self.results.has_steps
        if self.active_id not in self.slots and not shows_steps:
            choices = self._slots_on(selected) or list(self.slots.values())
            namesakes = [slot for slot in choices if previous and slot.name == previous.name]
            self._activate(next((slot.id for slot in namesakes or choices), None))
        elif is_newly_selected:
            own_ids = [slot.id for slot in self._slots_on(selected)]
            if own_ids and self.active_id not in own_ids:
                self.activate(own_ids[0])

    def _slots_on(self, key: Key | None) -> list[Slot]:
        """The slots of an object, of what hangs from it and of what it hangs from."""
        if key is None or (name := self.reading.names.get(key)) is None:
            return []
        related = {*self.reading.geometry.family(name), *self.reading.geometry.ancestors(name)}
        return [slot for slot in self.slots.values() if slot.object in related]
