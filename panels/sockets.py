"""The list of sockets."""

from typing import TYPE_CHECKING

from bpy.types import Context, Menu, Panel, UILayout

from ..addon.session import get_session
from ..core.interactions.catalogue import interactions
from .common import InSidebar, SMART_SOCKETS_UL_rows, paragraph

if TYPE_CHECKING:
    from ..addon.live.live import Advice

_MOST_ADVICE = 3


class SMART_SOCKETS_MT_more(Menu):
    bl_label = "Sockets"

    def draw(self, context: Context) -> None:
        self.layout.operator("smart_sockets.copy_to_similar", icon="DUPLICATE")
        self.layout.operator("smart_sockets.reset", icon="TRASH")
        self.layout.separator()
        self.layout.operator_menu_enum("smart_sockets.open_sample", "sample", icon="FILE_3D")


class SMART_SOCKETS_PT_sockets(InSidebar, Panel):
    bl_label = "Smart Sockets"

    def draw(self, context: Context) -> None:
        layout = self.layout
        session = get_session()
        live = session.live
        stored = context.scene.smart_sockets
        layout.prop(stored, "action")
        for fault in session.own_folder.faults[:_MOST_ADVICE]:
            paragraph(context, layout.box(), fault, "ERROR")
        big = layout.row()
        big.scale_y = 1.4
        big.operator("smart_sockets.find", icon="VIEWZOOM")
        if session.activity:
            paragraph(context, layout.box(), session.activity, "TIME")
        if session.problem:
            paragraph(context, layout.box(), session.problem, "ERROR")
            return
        if live is not None and live.advice.sentences:
            _draw_advice(context, layout.box(), live.advice)
        if live is not None and live.reading.damaged:
            box = layout.box()
            names = ", ".join(sorted(key.name for key in live.reading.damaged))
            paragraph(context, box, f"Damaged sockets are left out: {names}", "ERROR")
            box.operator("smart_sockets.discard_damaged", icon="TRASH")
        if live is None or not (live.slots or stored.steps):
            row = layout.row()
            row.operator("smart_sockets.add", text="Add by Click", icon="ADD")
            row.operator("smart_sockets.open_sample", icon="FILE_3D")
            if (interaction := interactions().get(stored.action)) is not None:
                paragraph(
                    context, layout, f"Select {interaction.looks_for or 'an object'}, then Find Sockets.", dim=True
                )
            for warning in live.reading.scene.warnings if live else ():
                paragraph(context, layout, warning, "INFO", dim=True)
            return
        lists = context.window_manager.smart_sockets
        row = layout.row()
        row.template_list("SMART_SOCKETS_UL_rows", "slots", lists, "slots", lists, "slot_index", rows=5)
        side = row.column(align=True)
        side.operator("smart_sockets.add", text="", icon="ADD")
        side.operator("smart_sockets.remove", text="", icon="REMOVE")
        side.separator()
        side.operator("smart_sockets.flip", text="", icon="ARROW_LEFTRIGHT")
        side.operator("smart_sockets.look_at", text="", icon="ZOOM_SELECTED")
        side.separator()
        side.menu("SMART_SOCKETS_MT_more", text="", icon="DOWNARROW_HLT")
        if rejected := sum(row.icon == "ERROR" for row in lists.slots):
            text = f"{rejected} of {len(lists.slots)} Rejected: Show Next"
            layout.operator("smart_sockets.look_at", text=text, icon="ERROR").next_rejected = True
        toggles = layout.row(align=True)
        for name in ("live", "show_overlay", "show_others", "show_markers"):
            toggles.prop(stored, name, toggle=True)
        if not stored.live and (stale := len(live.results.stale)):
            layout.operator("smart_sockets.solve", text=f"Solve {stale} Stale", icon="FILE_REFRESH")
        for warning in live.reading.scene.warnings:
            paragraph(context, layout, warning, "INFO", dim=True)


def _draw_advice(context: Context, box: UILayout, advice: "Advice") -> None:
    for sentence in advice.sentences[:_MOST_ADVICE]:
        paragraph(context, box, sentence, "ERROR")
    if advice.factor is not None:
        text = f"Scale Selection by {advice.factor:.3g}"
        box.operator("smart_sockets.scale_selection", text=text, icon="FULLSCREEN_ENTER").factor = advice.factor


CLASSES = (SMART_SOCKETS_UL_rows, SMART_SOCKETS_MT_more, SMART_SOCKETS_PT_sockets)
