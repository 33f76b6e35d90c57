"""What every drag of a handle shares. Nothing is stored until the release, which makes one undo step."""

from typing import TYPE_CHECKING, Any

from bpy.props import FloatVectorProperty
from bpy.types import Context, Event, OperatorProperties
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

from ..addon.handles.kinds import LOOKS
from ..addon.session import get_session
from .base import attempt, live_for
from .mouse import ray_through

if TYPE_CHECKING:
    from ..addon.handles.picking import Ray
    from ..addon.live.live import Live
    from ..core.base.arrays import Floats


class Dragging:
    """The operator has a `handle`. A script gives its `location` instead of dragging it."""

    bl_options = {"UNDO", "BLOCKING"}

    location: FloatVectorProperty(subtype="TRANSLATION", description="Where the handle goes, in the world")

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return LOOKS[properties.handle].tooltip

    def grab(self, context: Context, live: "Live") -> "Floats":
        """It returns where the handle is, in the world's metres."""
        raise NotImplementedError

    def move(self, context: Context, live: "Live", ray: "Ray", event: Event) -> None:
        raise NotImplementedError

    def release(self, context: Context, live: "Live") -> set[str] | None:
        raise NotImplementedError

    def let_go(self, context: Context, live: "Live") -> None:
        """After a release too."""
        raise NotImplementedError

    def invoke(self: Any, context: Context, event: Event) -> set[str]:
        return attempt(self, lambda: self._begin(context, event))

    def modal(self: Any, context: Context, event: Event) -> set[str]:
        live = get_session().live
        if live is None or event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        mouse = Vector((event.mouse_region_x, event.mouse_region_y))
        if event.type == "MOUSEMOVE":
            # A mere click must not change anything.
            self._has_moved |= (mouse - self._pressed).length >= context.preferences.inputs.drag_threshold_mouse
            if self._has_moved:
                ray = ray_through(context.region, mouse + self._offset, live.reading.metres_per_unit)
                attempt(self, lambda: self.move(context, live, ray, event))
                live.sketch(context)
        elif event.type == "LEFTMOUSE" and event.value == "RELEASE":
            outcome = attempt(self, lambda: self.release(context, live))
            self.cancel(context)
            return outcome
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        context.workspace.status_text_set(None)
        if (live := get_session().live) is not None:
            self.let_go(context, live)

    def _begin(self: Any, context: Context, event: Event) -> set[str]:
        live = live_for(context)
        grabbed = self.grab(context, live) / live.reading.metres_per_unit
        self._has_moved = False
        self._pressed = Vector((event.mouse_region_x, event.mouse_region_y))
        self._offset = location_3d_to_region_2d(context.region, context.region_data, grabbed) - self._pressed
        context.workspace.status_text_set(f"{LOOKS[self.handle].tooltip}. Esc to cancel")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}
