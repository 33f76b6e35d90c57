"""The artist's own character: its bone map, and baking takes onto it."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import StringProperty
from bpy.types import Collection, Context, Operator

from ..addon.motion import played
from ..addon.session import get_session
from ..addon.storage.characters import character_in, store_bones, takes_of
from ..core.base.errors import UnknownNameError
from ..core.base.stepwise import Stepwise
from .base import InObjectMode, attempt, changing, tell
from .playing import Previewing

if TYPE_CHECKING:
    from ..addon.live.live import Live
    from ..core.plan.motion import Motion


class _OnCharacter:
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Pick a character first, in Object Mode")  # type: ignore[attr-defined]
        return context.mode == "OBJECT" and character_in(context.scene) is not None


class AddFigure(InObjectMode, Operator):
    """Add a wooden figure that renders, and pick it as the character"""

    bl_idname = "smart_sockets.add_figure"
    bl_label = "Add Wooden Figure"
    bl_options = {"REGISTER", "UNDO"}

    def execute(self, context: Context) -> set[str]:
        from ..addon.character import mannequin
        from ..addon.storage.scene_settings import metres_per_unit
        from ..core.body.catalogue import load_skeleton

        rig = mannequin.new_rig_to_render(context, load_skeleton())
        rig.scale = (1 / metres_per_unit(context.scene),) * 3
        context.scene.smart_sockets.character = rig
        return {"FINISHED"}


class FindBones(_OnCharacter, Operator):
    """Forget the bone map with your changes to it, and find it again"""

    bl_idname = "smart_sockets.find_bones"
    bl_label = "Find Again"

    def execute(self, context: Context) -> set[str]:
        store_bones(character_in(context.scene), {}, is_whole=False)
        return {"FINISHED"}


class Bake(_OnCharacter, Previewing, Operator):
    """Key the played motion, or else the active clip's preview, as a new action on the character and its props"""

    bl_idname = "smart_sockets.bake"
    bl_label = "Bake"

    name: StringProperty(name="Name", description="Of the take. Empty for the clip's", options={"SKIP_SAVE", "HIDDEN"})

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..addon.character import takes
        from ..addon.motion import markers

        context = bpy.context
        if (found := (yield from self._played(live, played.whole_clip(context.scene)))) is not None:
            title, motion = found
        else:
            result = yield from self.clip_of(live)
            title = result.slot.id
            motion = yield from self.preview_of(live, result)
        baking = takes.bake(context, live.reading, motion, self.name or title, markers.first_frame(context.scene))
        notes = yield from changing(live, played.replaced_by(context.scene, baking))
        rig = context.scene.smart_sockets.character
        tell(self, "INFO", f"Baked the take {rig.animation_data.action.name!r}")
        for note in notes:
            tell(self, "WARNING", note)

    def _played(self, live: "Live", collection: Collection | None) -> Stepwise["tuple[str, Motion] | None"]:
        """A file that was imported for another body is read again. A preview of another body does not count."""
        from ..addon.character import mannequin
        from ..addon.motion import motion_import, reviewing

        if collection is None:
            return None
        title = collection[played.TITLE].removeprefix("Preview of ")
        if mannequin.fits(reviewing.rig_in(collection), live.skeleton):
            return title, reviewing.played_motion(collection, live.skeleton, live.reading.metres_per_unit)
        if not (path := collection.get(played.MOTION_FILE)):
            return None
        active = live.shown if live.shown is not None and live.shown.timeline is not None else None
        options = motion_import.noted_options(collection)
        placed = yield from motion_import.placed(bpy.context, live.reading, Path(path), active, options)
        return title, placed.motion


class ShowTake(_OnCharacter, Operator):
    """Put this take on the character and on its props"""

    bl_idname = "smart_sockets.show_take"
    bl_label = "Show Take"

    name: StringProperty(description="The name of the character's action", options={"HIDDEN"})

    def execute(self, context: Context) -> set[str]:
        from ..addon.character import takes

        def work() -> None:
            rig = character_in(context.scene)
            known = {action.name: action for action in takes_of(rig)}
            if self.name not in known:
                raise UnknownNameError("take", self.name, known)
            for note in played.clear(context.scene) + takes.show(context, rig, known[self.name]):
                tell(self, "INFO", note)
            get_session().changes.mark_scene()

        return attempt(self, work)


CLASSES = (AddFigure, FindBones, Bake, ShowTake)
