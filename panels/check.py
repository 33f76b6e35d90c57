"""The played motion's verdict, plot and faults, and a ranking of files."""

from typing import Any

from bpy.types import Context, Panel, UILayout

from ..addon.motion import played, verdicts
from ..addon.session import get_session
from ..core.base.words import counted
from .common import InSidebar, paragraph

_PIXELS_AN_ICON = 20
_MARGINS = 50
_MOST_RANKED = 16


class SMART_SOCKETS_PT_check(InSidebar, Panel):
    bl_label = "Check"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        row = layout.row(align=True)
        row.operator("smart_sockets.check_motion", icon="CHECKMARK")
        row.operator("smart_sockets.repair_motion", icon="MODIFIER")
        if (collection := played.whole_clip(context.scene)) is None:
            paragraph(context, layout, "Preview or import a motion first.", dim=True)
        elif (verdict := verdicts.verdict(context.scene)) is not None:
            _draw_verdict(context, layout, verdict)
            if collection.preview is not None:
                width = context.region.width / context.preferences.system.ui_scale - _MARGINS
                layout.template_icon(icon_value=collection.preview.icon_id, scale=max(width / _PIXELS_AN_ICON, 1))
            _draw_faults(context, layout, verdict)
        layout.operator("smart_sockets.rank_motions", text="Rank Files...", icon="SORTSIZE")
        column = layout.column(align=True)
        for one in get_session().ranking[:_MOST_RANKED]:
            row = column.split(factor=0.8, align=True)
            icon = "ERROR" if one.fault_count else "CHECKMARK"
            row.operator("smart_sockets.import_motion", text=one.name, icon=icon, translate=False).filepath = one.path
            row.label(text=f" {one.score:.2f}")


def _draw_verdict(context: Context, layout: UILayout, verdict: dict[str, Any]) -> None:
    column = layout.column(align=True)
    count = verdict["fault_count"]
    head = column.row()
    head.alert = bool(count)
    head.label(text=f"Fails: {counted(count, 'fault')}" if count else "Passes", icon="ERROR" if count else "CHECKMARK")
    for name, figure in (("Clip", verdict["clip"]), *verdict["figures"]):
        row = column.split(factor=0.35)
        row.label(text=name)
        row.label(text=figure, translate=False)
    if not verdict["has_scene"]:
        paragraph(context, layout, "A plain Kimodo folder has no scene to check.", dim=True)


def _draw_faults(context: Context, layout: UILayout, verdict: dict[str, Any]) -> None:
    """Only those on the current frame are spelled out, or else the worst."""
    faults = verdict["faults"]
    column = layout.column(align=True)
    opened = [fault for fault in faults if fault["frame"] == context.scene.frame_current] or faults[:1]
    for fault in faults:
        text = f"{fault['frame']}: {fault['label']}"
        column.operator("smart_sockets.go_to_fault", text=text, depress=fault in opened).frame = fault["frame"]
        if fault in opened:
            paragraph(context, box := column.box(), fault["sentence"], "ERROR")
            paragraph(context, box, fault["suggestion"], "LIGHT")
    if more := verdict["fault_count"] - len(faults):
        paragraph(context, layout, f"And {more} more.", dim=True)


CLASSES = (SMART_SOCKETS_PT_check,)
