"""Importing an existing Kimodo folder, and writing it back."""

from bpy.types import Context, Panel

from ..addon.importing.clip_selection import active_clip
from .common import InSidebar


class SMART_SOCKETS_PT_kimodo(InSidebar, Panel):
    bl_label = "Kimodo Folder"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        clip = active_clip(context)
        layout.operator("smart_sockets.import_kimodo", text="Import", icon="IMPORT")
        if clip is not None:
            layout.label(text=clip.name, icon="EMPTY_ARROWS", translate=False)
        layout.operator("smart_sockets.write_kimodo", text="Write Back", icon="EXPORT")


CLASSES = (SMART_SOCKETS_PT_kimodo,)
