"""The artist's own character: picking it, its bone map and its takes."""

from bpy.types import Context, Object, Panel, UILayout

from ..addon.session import get_session
from ..addon.storage.characters import action_of, character_in, takes_of
from ..core.body.character.roles import OPTIONAL, ROLES
from .common import InSidebar, paragraph


class SMART_SOCKETS_PT_character(InSidebar, Panel):
    bl_label = "Character"

    def draw(self, context: Context) -> None:
        layout = self.layout
        row = layout.row(align=True)
        row.prop(context.scene.smart_sockets, "character", text="", icon="OUTLINER_OB_ARMATURE")
        if (rig := character_in(context.scene)) is None:
            row.operator("smart_sockets.add_figure", text="", icon="ADD")
            return
        row = layout.row(align=True)
        row.operator("smart_sockets.bake", icon="ACTION")
        row.operator("render.render", text="Render", icon="RENDER_STILL")
        _draw_takes(layout.column(align=True), rig)
        if (own := rig.smart_sockets.own_action) is not None:
            paragraph(context, layout, f"Its action {own.name} is set aside while it is picked.", dim=True)
        is_whole = rig.smart_sockets.bones.is_whole and not get_session().problem
        header, body = layout.panel(f"smart_sockets_bones_{is_whole}", default_closed=is_whole)
        header.label(text="Bone Map")
        if body is not None:
            _draw_bones(body, rig)


def _draw_takes(column: UILayout, rig: Object) -> None:
    for action in takes_of(rig):
        row = column.row(align=True)
        if action == action_of(rig):
            row.operator("smart_sockets.clear_playback", text="", icon="RADIOBUT_ON", depress=True)
        else:
            row.operator("smart_sockets.show_take", text="", icon="RADIOBUT_OFF").name = action.name
        row.prop(action, "name", text="")


def _draw_bones(layout: UILayout, rig: Object) -> None:
    stored = rig.smart_sockets.bones
    column = layout.column(align=True)
    column.use_property_split = True
    column.use_property_decorate = False
    for role in ROLES:
        row = column.row()
        row.alert = role not in OPTIONAL and getattr(stored, role) not in rig.data.bones
        row.prop_search(stored, role, rig.data, "bones")
    layout.operator("smart_sockets.find_bones", icon="FILE_REFRESH")


CLASSES = (SMART_SOCKETS_PT_character,)
