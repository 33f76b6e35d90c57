"""A gizmo on each handle of the active slot, joint and actor. Each starts a drag, which makes the one undo step."""

from functools import cache
from math import cos, sin, tau
from typing import Any

import gpu
from bpy.types import Context, Gizmo, GizmoGroup
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Matrix, Vector

from ..handles.kinds import LOOKS, PINNED, AnyHandle, Handle, JointHandle, SpotHandle
from ..session import get_session

_HANDLES: tuple[AnyHandle, ...] = (*Handle, *JointHandle, *SpotHandle)
_OPERATORS = {Handle: "drag", JointHandle: "drag_joint", SpotHandle: "drag_spot"}
_GRAB_PIXELS = 13
_OUTLINE_PIXELS = 1.6
_OUTLINE_COLOUR = (0.04, 0.04, 0.04)
_HIGHLIGHT_GROWTH = 1.3


def handle_positions() -> dict[AnyHandle, Vector]:
    """In Blender's units."""
    live = get_session().live
    if live is None:
        return {}
    points: list[tuple[AnyHandle, Any]] = [*live.handles.items(), *live.joints.handles.items()]
    points += live.staging.handles.items()
    return {handle: Vector(point / live.reading.metres_per_unit) for handle, point in points}


def _pixel_scale(context: Context) -> float:
    return context.preferences.system.ui_scale


@cache
def _polygon(corners: int) -> Any:
    rim = [(cos(tau * step / corners), sin(tau * step / corners), 0.0) for step in range(corners + 1)]
    return Gizmo.new_custom_shape("TRIS", [point for i in range(corners) for point in ((0, 0, 0), rim[i], rim[i + 1])])


class HandleGizmo(Gizmo):
    """A dot that faces the view and keeps its size on screen."""

    bl_idname = "SMART_SOCKETS_GT_handle"
    __slots__ = ("handle",)

    def draw(self, context: Context) -> None:
        look = LOOKS[self.handle]
        view = context.region_data
        centre = self.matrix_basis.translation
        depth = (view.perspective_matrix @ centre.to_4d()).w
        pixel = 2 * depth / (view.window_matrix[1][1] * context.region.height) * _pixel_scale(context)
        radius = look.radius * (_HIGHLIGHT_GROWTH if self.is_highlight else 1.0)
        fill = self.color_highlight if self.is_highlight else self.color
        shape, shader = _polygon(look.corners)
        gpu.state.depth_test_set("NONE")
        for size, colour in ((radius + _OUTLINE_PIXELS, _OUTLINE_COLOUR), (radius, fill)):
            with gpu.matrix.push_pop():
                gpu.matrix.multiply_matrix(Matrix.LocRotScale(centre, view.view_rotation, (size * pixel,) * 3))
                shader.uniform_float("color", (*colour, 1.0))
                shape.draw(shader)

    def test_select(self, context: Context, location: tuple[int, int]) -> int:
        """Where handles overlap, the nearest to the mouse wins."""
        distances = {
            handle: (pixel - Vector(location)).length
            for handle, point in handle_positions().items()
            if (pixel := location_3d_to_region_2d(context.region, context.region_data, point)) is not None
        }
        reach = min([*distances.values(), _GRAB_PIXELS * _pixel_scale(context)])
        return 0 if distances.get(self.handle, reach + 1) <= reach else -1


class SlotGizmos(GizmoGroup):
    bl_idname = "SMART_SOCKETS_GGT_slot"
    bl_label = "Smart Sockets"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT", "SHOW_MODAL_ALL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        shown = context.scene.smart_sockets.show_overlay and context.mode == "OBJECT"
        session = get_session()
        live = session.live
        return bool(
            shown and live and (live.handles or live.joints.dial or live.staging.handles) and not session.problem
        )

    def setup(self, context: Context) -> None:
        for handle in _HANDLES:
            gizmo = self.gizmos.new(HandleGizmo.bl_idname)
            gizmo.handle = handle
            gizmo.use_draw_modal = True
            gizmo.target_set_operator(f"smart_sockets.{_OPERATORS[type(handle)]}").handle = handle.value

    def draw_prepare(self, context: Context) -> None:
        positions = handle_positions()
        live = get_session().live
        slot = live and live.active
        for gizmo, handle in zip(self.gizmos, _HANDLES, strict=True):
            gizmo.hide = handle not in positions
            if not gizmo.hide:
                gizmo.matrix_basis = Matrix.Translation(positions[handle])
                gizmo.color = PINNED if slot and handle.value in slot.overrides.pins else LOOKS[handle].colour
                gizmo.color_highlight = [(1 + channel) / 2 for channel in gizmo.color]


CLASSES = (HandleGizmo, SlotGizmos)
