"""File > Import of a Kimodo folder, and writing it back after its markers were moved."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Operator

from ..addon.importing.clip_selection import active_clip
from ..addon.session import get_session
from ..core.base.errors import SmartSocketsError
from ..core.base.stepwise import Stepwise
from ..core.base.words import counted
from .base import Asking, InObjectMode, InSlices, tell


class _OnFolder(Asking, InSlices):
    directory: StringProperty(
        subtype="DIR_PATH", description="The folder of constraints.json and meta.json", options={"SKIP_SAVE"}
    )
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    def work(self: Any, in_process: bool) -> Stepwise[None]:
        if not self.directory:
            raise SmartSocketsError("choose a folder")
        yield from get_session().kernels.get_ready(in_process)
        self.run(bpy.context, Path(bpy.path.abspath(self.directory)).absolute())


class ImportKimodo(InObjectMode, _OnFolder, Operator):
    """Show the root path and the pelvis, hand and foot targets of a Kimodo folder as empties that can be moved"""

    bl_idname = "smart_sockets.import_kimodo"
    bl_label = "Import Kimodo Folder"
    bl_options = {"UNDO"}

    def run(self, context: Context, folder: Path) -> None:
        from ..addon.importing.kimodo_clips import add_clip
        from ..core.kimodo.folder import read_kimodo_folder

        clip = read_kimodo_folder(folder)
        parent = add_clip(context, clip, folder)
        for item in context.selected_objects:
            item.select_set(False)
        parent.select_set(True)
        context.view_layer.objects.active = parent
        for warning in clip.warnings:
            tell(self, "WARNING", f"{folder.name}: {warning}")
        tell(self, "INFO", f"Imported {counted(len(parent.children), 'marker')} under {parent.name}")


class WriteKimodo(_OnFolder, Operator):
    """Write the selected Kimodo clip to a folder. Only poses whose markers have moved are solved again"""

    bl_idname = "smart_sockets.write_kimodo"
    bl_label = "Write Kimodo Folder"

    overwrite: BoolProperty(
        name="Overwrite",
        description="Replace a constraints.json and meta.json that are in the folder, even the imported ones",
        options={"SKIP_SAVE"},
    )
    root3d: BoolProperty(name="Keep root3d", description="Write root3d height guides, which stock Kimodo refuses")

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select an imported Kimodo clip, or one of its markers")
        return active_clip(context) is not None

    def run(self, context: Context, folder: Path) -> None:
        from ..addon.importing.kimodo_clips import marker_places, skeleton_for, stored_clip
        from ..core.kimodo.folder import write_kimodo_folder
        from ..core.kimodo.markers import markers_of, moved_markers, with_markers_at

        context.view_layer.update()
        parent = active_clip(context)
        clip = stored_clip(parent)
        places = marker_places(parent)
        skeleton = skeleton_for(clip)
        markers = markers_of(clip, skeleton)
        edited = with_markers_at(clip, skeleton, places)
        for warning in write_kimodo_folder(edited, folder, root3d=self.root3d, overwrite=self.overwrite):
            tell(self, "WARNING", f"{folder.name}: {warning}")
        if missing := sum(marker.key not in places for marker in markers):
            tell(self, "WARNING", f"Kept the keys of {counted(missing, 'deleted marker')} as they were imported")
        tell(self, "INFO", f"Wrote {folder}, with {counted(len(moved_markers(markers, places)), 'moved marker')}")


CLASSES = (ImportKimodo, WriteKimodo)
