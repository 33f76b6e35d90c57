"""Finding sockets, and solving them."""

from typing import TYPE_CHECKING

import bpy
from bpy.types import Context, Operator

from ..core.errors import SmartSocketsError
from ..core.stepwise import Stepwise
from ..core.words import counted
from .base import SlicedOperator

if TYPE_CHECKING:
    from ..addon.live import Live


class FindSockets(SlicedOperator, Operator):
    """Propose sockets on the selected objects, or on everything if nothing is selected. Your own edits are kept"""

    bl_idname = "smart_sockets.find"
    bl_label = "Find Sockets"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode == "OBJECT"

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..addon import placing
        from ..core.pipeline import find_slots_stepwise

        geometry, action = live.reading.geometry, bpy.context.scene.smart_sockets.action
        selected = placing.names_of(live, bpy.context.view_layer.objects.selected) or None
        if selected is None and action in ("place", "carry"):
            raise SmartSocketsError("Select the furniture to go to first")
        proposals = yield from find_slots_stepwise(geometry, action, selected, live.reading.scene.settings)
        searched = {slot.object for slot in proposals.slots} | proposals.refusals.keys()
        found = [placing.with_usual_load(live, slot) for slot in proposals.slots]
        problems = placing.store_found(bpy.context, live, found, searched, action)
        if proposals.slots and live.slots:
            live.ensure_mannequin(bpy.context)
            likeliest = max(proposals.slots, key=lambda slot: slot.confidence).object
            live.activate(
                next(
                    (key for key, slot in live.slots.items() if (slot.object, slot.action) == (likeliest, action)),
                    live.active_id,
                )
            )
            seated = {slot.object for slot in proposals.slots}
            self.report(
                {"INFO"}, f"Found {counted(len(proposals.slots), 'socket')} on {counted(len(seated), 'object')}"
            )
        elif not proposals.warnings:
            why = next(
                (f"No socket on {name}: {why}" for name, why in proposals.refusals.items()), "Nothing here has faces"
            )
            problems.append(
                why if len(proposals.refusals) < 2 else f"No socket on any of {len(proposals.refusals)} objects"
            )
        for warning in (*problems, *proposals.warnings):
            self.report({"WARNING"}, warning)


class Solve(SlicedOperator, Operator):
    """Solve and check every socket whose result is stale"""

    bl_idname = "smart_sockets.solve"
    bl_label = "Solve"

    def steps(self, live: "Live") -> Stepwise[None]:
        while stale := live.results.stale:
            yield f"Solving {counted(len(stale), 'socket')}"
            live.results.work(0.02, live.active_id)


CLASSES = (FindSockets, Solve)
