"""File > Export for a game engine, and the panel's button."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Operator

from ..addon.engines.targets import ENGINES
from ..addon.session import get_session
from ..core.base.errors import SmartSocketsError
from ..core.base.stepwise import Stepwise
from ..core.base.words import counted
from .base import Asking, InSlices, tell


class ExportToEngine(Asking, InSlices, Operator):
    """Write the objects that have sockets for a game engine, with an empty for each socket"""

    bl_idname = "smart_sockets.export_to_engine"
    bl_label = "Export for Engine"

    directory: StringProperty(subtype="DIR_PATH", description="The folder for the files")
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})
    engine: EnumProperty(name="Engine", items=[(key, one.label, one.description) for key, one in ENGINES.items()])
    selected_only: BoolProperty(name="Selected Only", description="Leave out the objects that are not selected")
    overwrite: BoolProperty(name="Overwrite", description="Replace files of the same names", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Go to Object Mode first")
        return bool(context.mode == "OBJECT")

    def work(self, in_process: bool) -> Stepwise[None]:
        folder = self._folder()
        yield from get_session().kernels.get_ready(in_process)
        from ..addon.engines.writing import write_for_engine

        written = yield from write_for_engine(
            bpy.context, ENGINES[self.engine], folder, selected_only=self.selected_only, overwrite=self.overwrite
        )
        for warning in written.warnings:
            tell(self, "WARNING", warning)
        where = f"{len(written.paths)} files in {folder}" if written.paths[1:] else written.paths[0]
        tell(self, "INFO", f"Exported {counted(written.slot_count, 'slot')} to {where}")

    def _folder(self) -> Path:
        if not self.directory:
            raise SmartSocketsError("choose a folder")
        if self.directory.startswith("//") and not bpy.data.filepath:
            raise SmartSocketsError("save the file first, or choose a folder")
        return Path(bpy.path.abspath(self.directory)).absolute()


CLASSES = (ExportToEngine,)
