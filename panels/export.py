"""The export, and where the last one went."""

from bpy.types import Context, Panel

from ..addon import state
from .common import InSidebar


class SMART_SOCKETS_PT_export(InSidebar, Panel):
    bl_label = "Export"

    def draw(self, context: Context) -> None:
        layout, stored = self.layout, context.scene.smart_sockets
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(stored, "steps", placeholder="One clip a socket")
        layout.prop(stored, "out")
        layout.prop(stored, "keyframe", text="Key Pose")
        layout.operator("smart_sockets.export", text="Export", icon="EXPORT")
        if state.live is not None and state.live.exported is not None:
            (summary, folder), row = state.live.exported, layout.box().row()
            row.label(text=summary, translate=False)
            row.operator("wm.path_open", text="", icon="FILE_FOLDER").filepath = folder


CLASSES = (SMART_SOCKETS_PT_export,)
