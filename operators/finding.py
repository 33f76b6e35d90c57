"""Finding sockets, and solving them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import bpy
from bpy.props import FloatProperty
from bpy.types import Context, Operator

from ..core.base.errors import SmartSocketsError
from ..core.base.slicing import Unstoppable, unstoppable
from ..core.base.stepwise import Stepwise
from ..core.base.words import counted
from ..core.interactions.catalogue import interaction_named
from .base import InObjectMode, LiveOperator, SlicedOperator, tell

if TYPE_CHECKING:
    from ..addon.live.live import Live


class FindSockets(InObjectMode, SlicedOperator, Operator):
    """Propose sockets on the selected objects, or on everything if nothing is selected. Your own edits are kept"""

    bl_idname = "smart_sockets.find"
    bl_label = "Find Sockets"
    bl_options = {"REGISTER", "UNDO"}

    def steps(self, live: "Live") -> Stepwise[None]:
        return _find(self, live)


class ScaleSelection(SlicedOperator, LiveOperator, Operator):
    """Scale the selected objects where they are, and find their sockets again"""

    bl_idname = "smart_sockets.scale_selection"
    bl_label = "Scale Selection"

    factor: FloatProperty(name="Factor", description="Above one enlarges", default=1.0, min=1e-6)

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select the objects that have the wrong size")
        return context.mode == "OBJECT" and super().poll(context) and bool(context.selected_objects)

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..addon.live.resizing import resize

        resize(live.reading, bpy.context.selected_objects, self.factor)
        live.refresh(bpy.context)
        yield from unstoppable(_find(self, live))


class Solve(SlicedOperator, Operator):
    """Solve and check every socket whose result is stale"""

    bl_idname = "smart_sockets.solve"
    bl_label = "Solve"

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..addon.live.results import SLICE_SECONDS

        while stale := live.results.stale:
            yield f"Solving {counted(len(stale), 'socket')}"
            live.results.work(SLICE_SECONDS, live.job_id)


def _find(operator: Operator, live: "Live") -> Stepwise[None]:
    from ..addon.live import placing
    from ..addon.live.live import Advice
    from ..core.planning.scene import find_slots_stepwise

    geometry = live.reading.geometry
    action = bpy.context.scene.smart_sockets.action
    selected = placing.names_of(live, bpy.context.view_layer.objects.selected) or None
    if selected is None and interaction_named(action).needs.has_load:
        raise SmartSocketsError("Select the furniture to go to first")
    proposals = yield from find_slots_stepwise(geometry, action, selected, live.reading.settings)
    yield "Storing the sockets"
    searched = {slot.object for slot in proposals.slots} | proposals.refusals.keys()
    found = [placing.with_usual_load(live, slot) for slot in proposals.slots]
    problems = placing.store_found(bpy.context, live, found, searched, action)
    wrong = proposals.wrong_scale
    if proposals.slots and live.slots:
        yield Unstoppable("Adding the mannequin")
        live.ensure_mannequin(bpy.context)
        likeliest = max(proposals.slots, key=lambda slot: slot.confidence).object
        own = (key for key, slot in live.slots.items() if (slot.object, slot.action) == (likeliest, action))
        live.activate(next(own, live.active_id))
        seated = {slot.object for slot in proposals.slots}
        tell(operator, "INFO", f"Found {counted(len(found), 'socket')} on {counted(len(seated), 'object')}")
    elif not proposals.warnings:
        problems.append(_why_none(proposals.refusals))
    # The button scales the selection, so it is offered only where that is all that was looked at.
    is_mendable = wrong is not None and (wrong.object is None or (selected is not None and not proposals.slots))
    mendable = wrong if is_mendable else None
    problems += [mendable.sentence if mendable and text == mendable.warning else text for text in proposals.warnings]
    live.advice = Advice(problems, mendable.factor if mendable else None)
    for problem in problems:
        tell(operator, "WARNING", problem)


def _why_none(refusals: Mapping[str, str]) -> str:
    if len(refusals) > 1:
        return f"No socket on any of {len(refusals)} objects. Select one and find again to see why"
    return next((f"No socket on {name}: {why}" for name, why in refusals.items()), "Nothing here has faces")


CLASSES = (FindSockets, ScaleSelection, Solve)
