"""Playing the active clip, and what its simulation measured."""

from math import degrees
from typing import TYPE_CHECKING

from bpy.types import Context, Panel, UILayout

from ..addon.motion import played
from ..addon.session import get_session
from .common import InSidebar, paragraph

if TYPE_CHECKING:
    from ..core.simulation.run import Simulation


class SMART_SOCKETS_PT_motion(InSidebar, Panel):
    bl_label = "Motion"

    def draw(self, context: Context) -> None:
        layout = self.layout
        row = layout.row(align=True)
        row.operator("smart_sockets.preview", icon="PLAY")
        row.operator("smart_sockets.simulate", icon="PHYSICS")
        row = layout.row(align=True)
        row.operator("smart_sockets.generate", icon="ARMATURE_DATA")
        row.operator("smart_sockets.import_motion", text="Import", icon="IMPORT")
        _draw_generating(context, layout)
        if (collection := played.find(context.scene)) is not None:
            row = layout.box().row()
            playing = context.screen.is_animation_playing
            row.operator("screen.animation_play", text="", icon="PAUSE" if playing else "PLAY")
            row.label(text=collection[played.TITLE], translate=False)
            row.operator("smart_sockets.clear_playback", text="", icon="X", emboss=False)
        header, body = layout.panel("smart_sockets_own_clips", default_closed=True)
        header.label(text="Your Own Clips")
        if body is not None:
            body.prop(context.scene.smart_sockets, "library")
            body.prop(context.scene.smart_sockets, "motion_model")
        live = get_session().live
        for simulation in live.simulations if live else ():
            _draw_simulation(layout.box().column(align=True), simulation)


def _draw_generating(context: Context, layout: UILayout) -> None:
    generating = get_session().generating
    if (run := generating.run) is not None:
        row = (box := layout.box()).row()
        row.progress(factor=run.progress.share or 0.0, text="Kimodo")
        row.operator("smart_sockets.stop_generating")
        paragraph(context, box, run.progress.text, dim=True)
    elif (outcome := generating.outcome) is not None and outcome.sentences:
        box = layout.box()
        for sentence in outcome.sentences:
            paragraph(context, box, sentence, "ERROR" if outcome.failed else "INFO")
        row = box.row()
        row.operator("wm.path_open", text="Open Log", icon="TEXT").filepath = str(outcome.log)
        row.operator("smart_sockets.stop_generating", text="Close")


def _draw_simulation(column: UILayout, simulation: "Simulation") -> None:
    def line(left: str, right: str) -> None:
        row = column.split(factor=0.42)
        row.label(text=left, translate=False)
        row.label(text=right, translate=False)

    column.label(text=simulation.expectation.name, icon="ERROR" if simulation.reasons else "CHECKMARK", translate=False)
    line("Hips", f"drift {100 * simulation.held.drift:.1f} cm")
    for load in simulation.held.loads:
        line(load.part.replace("_", " ").capitalize(), f"{load.force:.0f} N, slips {100 * load.slip:.1f} cm")
    for rest in simulation.rests:
        line(rest.object, f"moves {100 * rest.drift:.1f} cm, {degrees(rest.tilt):.0f}°")


CLASSES = (SMART_SOCKETS_PT_motion,)
