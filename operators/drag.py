"""Dragging a handle of the active socket, or of the active actor."""

from typing import TYPE_CHECKING

from bpy.props import EnumProperty
from bpy.types import Context, Event, Operator

from ..addon.handles.kinds import Handle, SpotHandle
from ..core.base.errors import SmartSocketsError
from .base import LiveOperator, SlotOperator
from .dragging import Dragging

if TYPE_CHECKING:
    from ..addon.handles.picking import Ray
    from ..addon.live.live import Live
    from ..core.base.arrays import Floats


class Drag(Dragging, SlotOperator, Operator):
    bl_idname = "smart_sockets.drag"
    bl_label = "Move Socket Handle"

    handle: EnumProperty(items=[(handle.value, handle.value.replace("_", " ").title(), "") for handle in Handle])

    def run(self, context: Context, live: "Live") -> None:
        import numpy as np

        from ..addon.handles.picking import Spot

        grip = live.grip(Handle(self.handle), self.slot_id)
        live.store_slot(context, grip.moved_to(Spot(np.array(self.location) * live.reading.metres_per_unit)))

    def grab(self, context: Context, live: "Live") -> "Floats":
        live.require_editable(live.slot().object)
        self._grip = live.grip(Handle(self.handle))
        self._grabbed = live.handles[Handle(self.handle)]
        return self._grabbed

    def move(self, context: Context, live: "Live", ray: "Ray", event: Event) -> None:
        spot = self._grip.spot_under(ray, self._grabbed, free=event.shift, snap=event.ctrl)
        if spot is not None:
            live.drag(context, self._grip.moved_to(spot))

    def release(self, context: Context, live: "Live") -> set[str] | None:
        if live.dragged is None:
            return {"CANCELLED"}
        live.store_slot(context, live.dragged)
        return None

    def let_go(self, context: Context, live: "Live") -> None:
        live.end_drag()


class DragSpot(Dragging, LiveOperator, Operator):
    bl_idname = "smart_sockets.drag_spot"
    bl_label = "Move Actor Handle"

    handle: EnumProperty(items=[(handle.value, handle.name.title(), "") for handle in SpotHandle])

    def run(self, context: Context, live: "Live") -> None:
        import numpy as np

        self.grab(context, live)
        live.staging.store(
            context.scene, SpotHandle(self.handle), np.array(self.location) * live.reading.metres_per_unit
        )
        live.refresh(context)

    def grab(self, context: Context, live: "Live") -> "Floats":
        if self.handle not in live.staging.handles:
            raise SmartSocketsError(f"the active step has no handle named {self.handle}")
        self._grabbed = live.staging.handles[SpotHandle(self.handle)]
        return self._grabbed

    def move(self, context: Context, live: "Live", ray: "Ray", event: Event) -> None:
        from ..core.base.coordinates import UP_WORLD

        if (point := ray.on_plane(self._grabbed, UP_WORLD)) is not None:
            live.staging.dragged = SpotHandle(self.handle), point
            live.staging.follow(context.scene, live.results.played)

    def release(self, context: Context, live: "Live") -> set[str] | None:
        if live.staging.dragged is None:
            return {"CANCELLED"}
        live.staging.store(context.scene, *live.staging.dragged)
        return None

    def let_go(self, context: Context, live: "Live") -> None:
        live.staging.dragged = None
        live.refresh(context)
        live.show(context)


CLASSES = (Drag, DragSpot)
