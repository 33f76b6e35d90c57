"""File > Export, and the panel's button."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Operator

from ..addon.session import get_session
from ..core.base.errors import SmartSocketsError
from ..core.base.stepwise import Stepwise
from ..core.base.words import counted
from .base import Asking, SlicedOperator, tell

if TYPE_CHECKING:
    from ..addon.live.live import Live


class Export(Asking, SlicedOperator, Operator):
    """Write Kimodo constraints and a MuJoCo scene for every socket that passes, and a report on all of them"""

    bl_idname = "smart_sockets.export"
    bl_label = "Export Smart Sockets"

    directory: StringProperty(subtype="DIR_PATH", description="Empty for the scene's own", options={"SKIP_SAVE"})
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})
    choose_folder: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    def is_answered(self) -> bool:
        return not self.choose_folder and self._folder(bpy.context) is not None

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..addon.live.live import Exported
        from ..addon.reading.output_folder import folder_for_open_scene
        from ..core.export.folder import write_scene_stepwise
        from ..core.planning.scene import plan_scene_stepwise

        if (out := self._folder(bpy.context)) is None:
            raise SmartSocketsError("Save the file first, or choose a folder")
        scene = live.reading.scene
        folder, origin = folder_for_open_scene(bpy.context.scene, out, get_session().file_token)
        result = yield from plan_scene_stepwise(scene)
        report = yield from write_scene_stepwise(result, folder, origin=origin)
        pending = [
            f"The pose made by hand for {slot_id} was not exported: click Use as Key Pose" for slot_id in live.edits
        ]
        for warning in (*report["warnings"], *pending):
            tell(self, "WARNING", warning)
        rejected = len(result.slots) - len(result.accepted)
        clips = counted(len(result.accepted), "clip")
        rest = f"; {rejected} rejected" if rejected else ""
        live.exported = Exported(summary=f"Exported {clips}{rest}", folder=str(folder))
        tell(self, "INFO" if result.accepted else "WARNING", f"Exported {clips} to {folder}{rest}")

    def _folder(self, context: Context) -> Path | None:
        """None if it is relative to a file that has not been saved."""
        wanted = self.directory or context.scene.smart_sockets.out
        return Path(bpy.path.abspath(wanted)) if wanted and (bpy.data.filepath or not wanted.startswith("//")) else None


CLASSES = (Export,)
