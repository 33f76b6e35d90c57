"""The export, and where the last one went."""

from bpy.types import Context, Panel

from ..addon.session import get_session
from .common import InSidebar


class SMART_SOCKETS_PT_export(InSidebar, Panel):
    bl_label = "Export"

    def draw(self, context: Context) -> None:
        layout = self.layout
        stored = context.scene.smart_sockets
        layout.use_property_split = True
        layout.use_property_decorate = False
        layout.prop(stored, "steps", placeholder="One clip a socket")
        layout.prop(stored, "style", placeholder="The usual one")
        layout.prop(stored, "variations")
        layout.prop(stored, "out")
        layout.prop(stored, "keyframe", text="Key Pose")
        layout.operator("smart_sockets.export", text="Export", icon="EXPORT")
        live = get_session().live
        if live is not None and live.exported is not None:
            row = layout.box().row()
            row.label(text=live.exported.summary, translate=False)
            row.operator("wm.path_open", text="", icon="FILE_FOLDER").filepath = live.exported.folder
        layout.operator_menu_enum(
            "smart_sockets.export_to_engine", "engine", text="For a Game Engine", icon="EMPTY_AXIS"
        )


CLASSES = (SMART_SOCKETS_PT_export,)
