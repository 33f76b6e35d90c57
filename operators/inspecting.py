"""The inspector's remedies, and opening a report from a batch."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Operator

from ..core.base.errors import SmartSocketsError
from ..core.base.stepwise import Stepwise, finish
from .base import FileOperator, LiveOperator

if TYPE_CHECKING:
    from ..addon.live.live import Live
    from ..core.export.inspection import Miss
    from ..core.schemas import Slot


class _Remedy(LiveOperator):
    """Acts on the selected candidate, or on the nearest miss if none is selected."""

    def remedied(self, live: "Live", slot: "Slot", miss: "Miss") -> "Slot":
        raise NotImplementedError

    def run(self, context: Context, live: "Live") -> None:
        from ..addon.live import placing

        if (miss := live.inspector.focus) is None:
            raise SmartSocketsError("There is no rejected candidate; solve first")
        if live.inspector_is_stale:
            raise SmartSocketsError("The scene has changed since these candidates were found; solve again first")
        slot = self.remedied(live, placing.inspected_slot(live), miss)
        live.inspector.close_report()
        live.store_slot(context, slot)


class AcceptAnyway(_Remedy, Operator):
    """Use this candidate as the key pose, or this way in, despite what it fails now. The export lists that"""

    bl_idname = "smart_sockets.accept_anyway"
    bl_label = "Accept Anyway"

    def remedied(self, live: "Live", slot: "Slot", miss: "Miss") -> "Slot":
        from ..core.planning.slot import solve_slot
        from ..core.sockets import editing

        if miss.way:  # its pose is not a key pose
            return editing.overridden(slot, accept_anyway=(*slot.overrides.accept_anyway, miss.reasons[0].key))
        scene = live.reading.geometry
        everything = editing.with_key_pose(slot, scene, miss.pose, ("*",), live.reading.settings.style)
        failures = finish(solve_slot(scene, everything, live.reading.settings, live.results.neighbours(slot))).reasons
        return editing.overridden(everything, accept_anyway=tuple(dict.fromkeys(reason.key for reason in failures)))


class IgnoreObstacle(_Remedy, Operator):
    """Leave this obstacle out of this socket's checks and route. The export records it"""

    bl_idname = "smart_sockets.ignore_obstacle"
    bl_label = "Ignore Obstacle"

    def remedied(self, live: "Live", slot: "Slot", miss: "Miss") -> "Slot":
        from ..core.solver.remedies import ignoring

        return ignoring(slot, miss.reasons[0])


class LoosenLimit(_Remedy, Operator):
    """Loosen this limit, for this socket only, just enough for the candidate. The export records it"""

    bl_idname = "smart_sockets.loosen_limit"
    bl_label = "Loosen Limit"

    def remedied(self, live: "Live", slot: "Slot", miss: "Miss") -> "Slot":
        from ..core.solver.remedies import loosening

        return loosening(slot, miss.reasons[0])


class FilterCandidates(Operator):
    """Show only the candidates that fail this check. Click again to show all"""

    bl_idname = "smart_sockets.filter_candidates"
    bl_label = "Filter by Reason"
    bl_options = {"INTERNAL"}

    reason: StringProperty()

    def execute(self, context: Context) -> set[str]:
        lists = context.window_manager.smart_sockets
        lists.reason_filter = "" if lists.reason_filter == self.reason else self.reason
        return {"FINISHED"}


class HideCandidate(LiveOperator, Operator):
    """Hide the selected candidate's ghost, and show the mannequin and its handles again"""

    bl_idname = "smart_sockets.hide_candidate"
    bl_label = "Back to the Mannequin"
    bl_options = {"INTERNAL"}

    def run(self, context: Context, live: "Live") -> None:
        live.inspector.index = -1


class OpenReport(FileOperator, Operator):
    """Inspect the open scene in an export: choose a batch's folder or summary.jsonl, or one scene's report.json"""

    bl_idname = "smart_sockets.open_report"
    bl_label = "Open Report"

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default="report.json;summary.jsonl", options={"HIDDEN"})

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..addon.reading.batch_reports import report_for

        yield "Reading the report"
        sources = [bpy.data.filepath] if bpy.data.filepath else []
        live.inspector.open_report(report_for(Path(bpy.path.abspath(self.filepath)), sources))


class CloseReport(LiveOperator, Operator):
    """Go back to the active socket's own candidates"""

    bl_idname = "smart_sockets.close_report"
    bl_label = "Close Report"
    bl_options = {"INTERNAL"}

    def run(self, context: Context, live: "Live") -> None:
        live.inspector.close_report()


CLASSES = (AcceptAnyway, IgnoreObstacle, LoosenLimit, FilterCandidates, HideCandidate, OpenReport, CloseReport)
