"""A shot as a whole: playing it, baking it, filling it, its file, and its own sockets on linked assets."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Operator
from bpy_extras.io_utils import ExportHelper

from ..addon.session import get_session
from ..core.base.errors import SmartSocketsError
from ..core.base.input_limits import MAX_ACTORS
from ..core.base.stepwise import Stepwise
from ..core.base.words import counted
from .base import Asking, FileOperator, LiveOperator, SlicedOperator, SlotOperator, changing, tell
from .playing import Previewing

if TYPE_CHECKING:
    from ..addon.live.live import Live
    from ..core.motion.preview.ensemble import Ensemble

_TITLE = "Shot"


class OnTheShot(Previewing):
    @classmethod
    def poll(cls, context: Context) -> bool:
        shot = context.scene.smart_sockets.shot
        return context.mode == "OBJECT" and shot.is_on and bool(shot.actors)

    def ensemble_of(self, live: "Live") -> Stepwise["Ensemble"]:
        """Steps that fail are told of, and the rest is played."""
        from ..addon.live.results import SHOT
        from ..core.motion.preview.ensemble import ensemble_of

        get_session().changes.mark_step()
        yield from live.results.solving(SHOT, "Planning the shot")
        result = live.results.shot
        faults = [f"{name}: {fault}" for name, fault in live.reading.actor_faults.items()]
        faults += [one.reasons[0].sentence for one in result.slots if not one.accepted] if result else []
        if result is None or not result.accepted:
            raise SmartSocketsError(live.results.shot_problem or next(iter(faults), "no actor has anything to do"))
        for fault in faults:
            tell(self, "WARNING", fault)
        if not (bpy.context.scene.smart_sockets.motion_model or result.settings.library):
            return (yield from live.results.ensemble(result))
        return (yield from ensemble_of(result, lambda plan: self.walker_for(plan.settings)))


class PlayShot(OnTheShot, Operator):
    """Play a sketch of the whole shot, with every actor"""

    bl_idname = "smart_sockets.play_shot"
    bl_label = "Play Shot"

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..addon.motion import markers, playback

        ensemble = yield from self.ensemble_of(live)
        first_frame = markers.first_frame(bpy.context.scene)
        showing = playback.show_shot(bpy.context, live.reading, _TITLE, ensemble, first_frame)
        yield from self.start_playing(live, showing)


class BakeShot(OnTheShot, Operator):
    """Key the shot as one take, on every actor's character and on all that they move. A figure stands in for none"""

    bl_idname = "smart_sockets.bake_shot"
    bl_label = "Bake All"

    name: StringProperty(name="Name", description="Of the take", default=_TITLE, options={"SKIP_SAVE", "HIDDEN"})

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..addon.character import takes
        from ..addon.motion import markers, played

        context = bpy.context
        ensemble = yield from self.ensemble_of(live)
        baking = takes.bake_shot(context, live.reading, ensemble, self.name, markers.first_frame(context.scene))
        notes = yield from changing(live, played.replaced_by(context.scene, baking))
        tell(self, "INFO", f"Baked {counted(len(ensemble.motions), 'actor')}")
        for note in notes:
            tell(self, "WARNING", note)


class FillShot(Asking, SlicedOperator, Operator):
    """Add actors who each take a socket of the chosen action, with varied styles and starts"""

    bl_idname = "smart_sockets.fill_shot"
    bl_label = "Fill with People"
    bl_options = {"UNDO"}

    people: IntProperty(name="People", description="As many as fit, at most", default=4, min=1, max=MAX_ACTORS)

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("It begins a new shot, so remove the actors first")
        return context.mode == "OBJECT" and not context.scene.smart_sockets.shot.actors

    def ask(self, context: Context) -> set[str]:
        return set(context.window_manager.invoke_props_dialog(self))

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..addon.storage.stored_shot import add_actors
        from ..core.planning.scene import plan_scene_stepwise

        scene = bpy.context.scene
        settings = replace(live.reading.settings, people=self.people, steps="", variations=1)
        result = yield from plan_scene_stepwise(live.reading.scene, settings, action=scene.smart_sockets.action)
        if result.shot is None or not result.accepted:
            why = result.slots[0].reasons[0].sentence if result.slots else "no socket was found"
            raise SmartSocketsError(f"nobody found a place: {why}")
        add_actors(scene, result.shot.as_played, live.reading.names)
        scene.smart_sockets.shot.is_on = True
        get_session().changes.mark_step()
        live.refresh(bpy.context)
        level = "INFO" if len(result.accepted) == self.people else "WARNING"
        tell(self, level, f"{len(result.accepted)} of {self.people} people found a place")


class LoadShot(FileOperator, Operator):
    """Add the actors of a shot's JSON file to this scene's"""

    bl_idname = "smart_sockets.load_shot"
    bl_label = "Load Shot"
    bl_options = {"UNDO"}

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..addon.storage.socket_overrides import write_override
        from ..addon.storage.stored_shot import add_actors
        from ..core.sockets.shot_file import read_shot

        yield "Reading the shot"
        scene = bpy.context.scene
        shot = read_shot(bpy.path.abspath(self.filepath), live.reading.geometry)
        add_actors(scene, shot, live.reading.names)
        for name in dict.fromkeys(slot.object for slot in shot.sockets):
            given = [slot for slot in shot.sockets if slot.object == name]
            actions = {slot.action for slot in given}
            kept = [slot for slot in live.reading.scene.slots if slot.object == name and slot.action not in actions]
            write_override(scene, live.reading.names, name, [*kept, *given])
        scene.smart_sockets.shot.is_on = True
        get_session().changes.mark_step()
        live.refresh(bpy.context)
        tell(self, "INFO", f"Added {counted(len(shot.actors), 'actor')}")


class SaveShot(LiveOperator, ExportHelper, Operator):
    """Write the shot as JSON, for export --shot"""

    bl_idname = "smart_sockets.save_shot"
    bl_label = "Save Shot"
    bl_options: set[str] = set()

    filename_ext = ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: Context, live: "Live") -> None:
        from ..core.sockets.shot_file import write_shot

        reading = live.reading
        if fault := next((f"{name}: {fault}" for name, fault in reading.actor_faults.items()), None):
            raise SmartSocketsError(fault)
        if reading.scene.shot is None:
            raise SmartSocketsError("the scene has no shot, or it is switched off")
        own = tuple(slot for slot in reading.scene.slots if slot.object in reading.overridden)
        write_shot(Path(bpy.path.abspath(self.filepath)), replace(reading.scene.shot, sockets=own))
        tell(self, "INFO", f"Saved {self.filepath}")


class OverrideSockets(SlotOperator, Operator):
    """Keep a copy of this object's sockets in the scene, to edit for this shot alone. Its library is not touched"""

    bl_idname = "smart_sockets.override_sockets"
    bl_label = "Override for This Shot"

    def run(self, context: Context, live: "Live") -> None:
        from ..addon.storage.socket_overrides import write_override

        slot = live.slot(self.slot_id)
        slots = {one.id: one for one in (slot, *live.slots.values()) if one.object == slot.object}
        write_override(context.scene, live.reading.names, slot.object, sorted(slots.values(), key=lambda one: one.id))
        live.refresh(context)


class DropOverride(LiveOperator, Operator):
    """Forget this shot's sockets on the object, and use its own again"""

    bl_idname = "smart_sockets.drop_override"
    bl_label = "Use the Library's Sockets"

    object_name: StringProperty(options={"HIDDEN"})

    def run(self, context: Context, live: "Live") -> None:
        from ..addon.storage.socket_overrides import drop_override, overrides_in

        if self.object_name not in overrides_in(context.scene, live.reading.names):
            raise SmartSocketsError(f"the shot has no sockets of its own on {self.object_name!r}")
        drop_override(context.scene, live.reading.names, self.object_name)
        live.refresh(context)


CLASSES = (PlayShot, BakeShot, FillShot, LoadShot, SaveShot, OverrideSockets, DropOverride)
