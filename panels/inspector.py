"""The candidate inspector."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from bpy.types import Context, Panel, UI_UL_list, UILayout, UIList

from ..addon.session import get_session
from ..core.solver.limits import describe_limit
from .common import InSidebar, Rows, draw_reason, draw_remedies, paragraph

if TYPE_CHECKING:
    from ..addon.live.inspector import Inspector

_MOST_COUNTS = 6


class SMART_SOCKETS_UL_candidates(Rows, UIList):
    def filter_items(self, context: Context, data: Any, property_name: str) -> tuple[list[int], list[int]]:
        rows = getattr(data, property_name)
        text = self.filter_name.casefold()
        shown = [text in row.name.casefold() and f" {data.reason_filter}" in row.codes for row in rows]
        flags = [self.bitflag_filter_item * row for row in shown]
        return flags, [] if data.sort_by == "miss" else UI_UL_list.sort_items_by_name(rows, data.sort_by)

    def draw_filter(self, context: Context, layout: UILayout) -> None:
        layout.prop(self, "filter_name", text="", icon="VIEWZOOM")


class SMART_SOCKETS_PT_inspector(InSidebar, Panel):
    bl_label = "Candidates"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header_preset(self, context: Context) -> None:
        self.layout.operator("smart_sockets.open_report", text="", icon="FILE_FOLDER", emboss=False)

    def draw(self, context: Context) -> None:
        layout = self.layout
        live = get_session().live
        lists = context.window_manager.smart_sockets
        if live is not None and (report := live.inspector.report) is not None:
            row = layout.row()
            row.label(text=f"Report on {report.scene}", icon="TEXT", translate=False)
            if live.inspected is not None:
                row.operator("smart_sockets.look_at", text="", icon="ZOOM_SELECTED", emboss=False)
            row.operator("smart_sockets.close_report", text="", icon="X", emboss=False)
            layout.template_list("SMART_SOCKETS_UL_rows", "report", lists, "report", lists, "report_index", rows=3)
        if live is None or (inspection := live.inspector.inspection) is None:
            paragraph(context, layout, "Solve a socket, or open the report of an export.", dim=True)
            return
        if live.inspector.report is not None and inspection.reasons and inspection.misses:
            draw_reason(context, layout.box(), inspection.reasons[0])  # a report's slot has no Active Socket panel
        if live.inspector_is_stale:
            layout.label(text="Stale: the scene has changed", icon="TIME")
        if way_counts := inspection.way_counts:
            _draw_bars(context, layout, way_counts, inspection.ways_tried, "ways in failed")
        _draw_bars(context, layout, inspection.counts, inspection.tried, "poses rejected")
        if inspection.misses:
            layout.prop(lists, "sort_by", text="")
            layout.template_list(
                "SMART_SOCKETS_UL_candidates", "", lists, "candidates", lists, "candidate_index", rows=4, maxrows=4
            )
            if live.inspector.selected is not None:
                layout.operator("smart_sockets.hide_candidate", icon="LOOP_BACK")
            remedies = layout.column()
            remedies.enabled = not live.inspector_is_stale
            _draw_focus(context, remedies, live.inspector)
        elif inspection.reasons:
            draw_reason(context, layout.box(), inspection.reasons[0])


def _draw_bars(context: Context, layout: UILayout, counts: Mapping[str, int], tried: int, what: str) -> None:
    layout.label(text=f"{sum(counts.values()):,} of {tried:,} {what}")
    column = layout.column(align=True)
    for key, count in list(counts.items())[:_MOST_COUNTS]:
        row = column.split(factor=0.74, align=True)
        chosen = context.window_manager.smart_sockets.reason_filter == key
        row.operator("smart_sockets.filter_candidates", text=describe_limit(key)[0], depress=chosen).reason = key
        row.progress(factor=count / max(tried, 1), text=f"{count:,}")
    if rest := sum(list(counts.values())[_MOST_COUNTS:]):
        paragraph(context, layout, f"and {rest:,} for other reasons", dim=True)


def _draw_focus(context: Context, layout: UILayout, inspector: "Inspector") -> None:
    if (miss := inspector.focus) is None:
        return
    box = layout.box()
    (worst, *others) = miss.reasons
    draw_reason(context, box, worst)
    if others:
        paragraph(context, box, f"It fails {len(others)} more check{'s' * (len(others) > 1)}.", "BLANK1", dim=True)
    buttons = layout.column(align=True)
    draw_remedies(buttons, worst)
    buttons.operator("smart_sockets.accept_anyway")


CLASSES = (SMART_SOCKETS_UL_candidates, SMART_SOCKETS_PT_inspector)
