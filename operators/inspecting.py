"""The inspector's remedies, and opening a report from a batch."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Operator

from ..core.base.errors import SmartSocketsError
from ..core.base.stepwise import Stepwise
from .base import FileOperator, LiveOperator, SlicedOperator

if TYPE_CHECKING:
    from ..addon.live.live import Live
    from ..core.export.inspection import Miss
    from ..core.schemas import Slot


def _inspected(live: "Live") -> tuple["Slot", "Miss"]:
    """What a remedy acts on: the selected candidate, or the nearest miss if none is selected."""
    from ..addon.live import placing

    if (miss := live.inspector.focus) is None:
        raise SmartSocketsError("There is no rejected candidate; solve first")
    if live.inspector_is_stale:
        raise SmartSocketsError("The scene has changed since these candidates were found; solve again first")
    return placing.inspected_slot(live), miss


def _store_remedied(live: "Live", slot: "Slot") -> None:
    live.inspector.close_report()
    live.store_slot(bpy.context, slot)


class AcceptAnyway(SlicedOperator, LiveOperator, Operator):
    """Use this candidate as the key pose, or this way in, despite what it fails now. The export lists that"""

    bl_idname = "smart_sockets.accept_anyway"
    bl_label = "Accept Anyway"

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..core.planning.slot import solve_slot
        from ..core.sockets import editing

        slot, miss = _inspected(live)
        if miss.way:  # its pose is not a key pose
            accepted = (*slot.overrides.accept_anyway, miss.reasons[0].key)
        else:
            scene = live.reading.geometry
            neighbours = live.results.neighbours(slot)
            slot = editing.with_key_pose(slot, scene, miss.pose, ("*",), live.reading.settings.style)
            result = yield from solve_slot(scene, slot, live.reading.settings, neighbours)
            accepted = tuple(dict.fromkeys(reason.key for reason in result.reasons))
        _store_remedied(live, editing.overridden(slot, accept_anyway=accepted))


class IgnoreObstacle(LiveOperator, Operator):
    """Leave this obstacle out of this socket's checks and route. The export records it"""

    bl_idname = "smart_sockets.ignore_obstacle"
    bl_label = "Ignore Obstacle"

    def run(self, context: Context, live: "Live") -> None:
        from ..core.solver.remedies import ignoring

        slot, miss = _inspected(live)
        _store_remedied(live, ignoring(slot, miss.reasons[0]))


class LoosenLimit(LiveOperator, Operator):
    """Loosen this limit, for this socket only, just enough for the candidate. The export records it"""

    bl_idname = "smart_sockets.loosen_limit"
    bl_label = "Loosen Limit"

    def run(self, context: Context, live: "Live") -> None:
        from ..core.solver.remedies import loosening

        slot, miss = _inspected(live)
        _store_remedied(live, loosening(slot, miss.reasons[0]))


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


class LookAtSocket(LiveOperator, Operator):
    """Turn the view to the active socket, or to the selected candidate, from where no wall hides it"""

    bl_idname = "smart_sockets.look_at"
    bl_label = "Look at Socket"
    bl_options: set[str] = set()

    next_rejected: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: "LookAtSocket") -> str:
        return "Go to the next rejected socket, and turn the view to it" if properties.next_rejected else ""

    def run(self, context: Context, live: "Live") -> None:
        from ..addon.live import framing

        if self.next_rejected:
            live.inspector.close_report()
            live.activate(framing.next_rejected(live, context.window_manager.smart_sockets.slots.keys()))
        areas = [context.area] if context.area and context.area.type == "VIEW_3D" else context.screen.areas
        for area in areas:
            if area.type == "VIEW_3D":
                framing.frame(area.spaces.active.region_3d, live)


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
        yield from live.inspector.open_report(report_for(Path(bpy.path.abspath(self.filepath)), sources))


class CloseReport(LiveOperator, Operator):
    """Go back to the active socket's own candidates"""

    bl_idname = "smart_sockets.close_report"
    bl_label = "Close Report"
    bl_options = {"INTERNAL"}

    def run(self, context: Context, live: "Live") -> None:
        live.inspector.close_report()


CLASSES = (
    AcceptAnyway,
    IgnoreObstacle,
    LoosenLimit,
    FilterCandidates,
    HideCandidate,
    LookAtSocket,
    OpenReport,
    CloseReport,
)
