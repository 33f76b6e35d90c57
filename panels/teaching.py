"""The user's own interactions: making one, and what is wrong with their files."""

from bpy.types import Context, Panel

from ..addon.preferences import preferences_in
from ..addon.session import get_session
from ..core.base.words import counted
from ..core.interactions.catalogue import own_interactions
from .common import InSidebar, paragraph


class SMART_SOCKETS_PT_teaching(InSidebar, Panel):
    bl_label = "Your Interactions"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator("smart_sockets.pose_figure", icon="POSE_HLT")
        layout.operator("smart_sockets.save_interaction", icon="FILE_TICK")
        if (preferences := preferences_in(context)) is not None:
            layout.prop(preferences, "interactions", text="Folder")
        if get_session().own_folder.folder(context) is not None:
            paragraph(context, layout, f"{counted(len(own_interactions()), 'interaction')} in use.", dim=True)


CLASSES = (SMART_SOCKETS_PT_teaching,)
