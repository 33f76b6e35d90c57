"""Dragging a handle. The slot is stored once, on release, which makes one undo step."""

from typing import TYPE_CHECKING

from bpy.props import EnumProperty, FloatVectorProperty
from bpy.types import Context, Event, Operator, OperatorProperties
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

from ..addon.handles.kinds import LOOKS, Handle
from ..addon.session import get_session
from .base import SlotOperator, attempt, live_for
from .mouse import ray_through

if TYPE_CHECKING:
    from ..addon.live.live import Live


class Drag(SlotOperator, Operator):
    bl_idname = "smart_sockets.drag"
    bl_label = "Move Socket Handle"
    bl_options = {"UNDO", "BLOCKING"}

    handle: EnumProperty(items=[(handle.value, handle.value.replace("_", " ").title(), "") for handle in Handle])
    location: FloatVectorProperty(subtype="TRANSLATION", description="Where the handle goes, in the world")

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return LOOKS[Handle(properties.handle)].tooltip

    def run(self, context: Context, live: "Live") -> None:
        import numpy as np

        from ..addon.handles.picking import Spot

        grip = live.grip(Handle(self.handle), self.slot_id)
        live.store_slot(context, grip.moved_to(Spot(np.array(self.location) * live.reading.metres_per_unit)))

    def invoke(self, context: Context, event: Event) -> set[str]:
        return attempt(self, lambda: self._grab(context, event))

    def modal(self, context: Context, event: Event) -> set[str]:
        live = get_session().live
        if live is None or event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "MOUSEMOVE":
            attempt(self, lambda: self._move(context, live, event))
        elif event.type == "LEFTMOUSE" and event.value == "RELEASE":
            slot = live.dragged
            outcome = attempt(self, lambda: live.store_slot(context, slot)) if slot else {"CANCELLED"}
            self.cancel(context)
            return outcome
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        context.workspace.status_text_set(None)
        if (live := get_session().live) is not None:
            live.end_drag()

    def _grab(self, context: Context, event: Event) -> set[str]:
        live = live_for(context)
        handle = Handle(self.handle)
        live.require_editable(live.slot().object)
        self._grip = live.grip(handle)
        self._grabbed = live.handles[handle]
        pixel = location_3d_to_region_2d(
            context.region, context.region_data, self._grabbed / live.reading.metres_per_unit
        )
        self._pressed = Vector((event.mouse_region_x, event.mouse_region_y))
        self._offset = pixel - self._pressed
        context.workspace.status_text_set(f"{LOOKS[handle].tooltip}. Esc to cancel")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _move(self, context: Context, live: "Live", event: Event) -> None:
        mouse = Vector((event.mouse_region_x, event.mouse_region_y))
        if live.dragged is None and (mouse - self._pressed).length < context.preferences.inputs.drag_threshold_mouse:
            return  # a click must not pin anything
        ray = ray_through(context.region, mouse + self._offset, live.reading.metres_per_unit)
        spot = self._grip.spot_under(ray, self._grabbed, free=event.shift, snap=event.ctrl)
        if spot is not None:
            live.drag(context, self._grip.moved_to(spot))
            live.sketch(context)


CLASSES = (Drag,)
