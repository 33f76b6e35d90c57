"""Draws the current picture in every 3D viewport."""

from math import cos, sin, tau
from typing import TYPE_CHECKING, Any

import blf
import bpy
import gpu
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader

from .. import state

if TYPE_CHECKING:
    from ..live.picture import Label, Picture

_HIDDEN_ALPHA = 0.3
_handlers: list[Any] = []


def register() -> None:
    add = bpy.types.SpaceView3D.draw_handler_add
    _handlers.extend([add(_draw_shapes, (), "WINDOW", "POST_VIEW"), add(_draw_labels, (), "WINDOW", "POST_PIXEL")])


def unregister() -> None:
    while _handlers:
        bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")


def _picture() -> "Picture | None":
    context = bpy.context
    shown = context.scene.smart_sockets.show_overlay and context.space_data.overlay.show_overlays
    return state.live.picture if shown and state.live and not state.problem else None


def _draw_shapes() -> None:
    if (picture := _picture()) is None:
        return
    gpu.state.blend_set("ALPHA")
    with gpu.matrix.push_pop():
        gpu.matrix.scale((1 / picture.metres_per_unit,) * 3)
        _draw_lines(picture)
        _draw_ghosts(picture)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def _draw_lines(picture: "Picture") -> None:
    """Twice: faintly through everything, and fully where nothing hides them."""
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    if picture.batches is None:
        picture.batches = [
            batch_for_shader(shader, "LINES", {"pos": lines.points.astype("f")}) for lines in picture.lines
        ]
    shader.bind()
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    for test, alpha in (("NONE", _HIDDEN_ALPHA), ("LESS_EQUAL", 1.0)):
        gpu.state.depth_test_set(test)
        for lines, batch in zip(picture.lines, picture.batches, strict=True):
            shader.uniform_float("lineWidth", lines.width * bpy.context.preferences.system.ui_scale)
            shader.uniform_float("color", (*lines.colour, alpha))
            batch.draw(shader)


def _draw_ghosts(picture: "Picture") -> None:
    """Depth first, so that only a ghost's outermost surface is blended."""
    shader = gpu.shader.from_builtin("SMOOTH_COLOR")
    for ghost in picture.ghosts:
        if ghost.batch is None:
            content = {"pos": ghost.points.astype("f"), "color": ghost.colours.astype("f")}
            ghost.batch = batch_for_shader(shader, "TRIS", content, indices=ghost.faces.astype("i"))
    gpu.state.depth_test_set("LESS_EQUAL")
    for in_colour in (False, True):
        gpu.state.depth_mask_set(not in_colour)
        gpu.state.color_mask_set(*[in_colour] * 4)
        for ghost in picture.ghosts:
            ghost.batch.draw(shader)


def _draw_labels() -> None:
    if (picture := _picture()) is None:
        return
    context = bpy.context
    gpu.state.blend_set("ALPHA")
    for label in picture.labels:
        pixel = location_3d_to_region_2d(context.region, context.region_data, label.point / picture.metres_per_unit)
        if pixel is not None:
            _draw_label(label, pixel.x, pixel.y, context.preferences.system.ui_scale)
    gpu.state.blend_set("NONE")


def _draw_label(label: "Label", x: float, y: float, scale: float) -> None:
    """A ring on the contact point, and a line from it up to the sentence."""
    blf.size(0, 12 * scale)
    width, pad, height = blf.dimensions(0, label.text)[0], 7 * scale, 24 * scale
    left, bottom = max(x - width / 2 - pad, 4.0), min(y + 190 * scale, bpy.context.region.height - 90 * scale)
    corners = [(left + dx * (width + 2 * pad), bottom + dy * height, 0) for dx, dy in ((0, 0), (1, 0), (1, 1), (0, 1))]
    ring = [(x + 7 * scale * sin(tau * i / 20), y + 7 * scale * cos(tau * i / 20), 0) for i in range(21)]
    fill, stroke = gpu.shader.from_builtin("UNIFORM_COLOR"), gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    fill.bind()
    fill.uniform_float("color", (0.08, 0.08, 0.08, 0.9))
    batch_for_shader(fill, "TRIS", {"pos": corners}, indices=[(0, 1, 2), (0, 2, 3)]).draw(fill)
    for colour, thickness, points in (((1, 1, 1), 2.0, [*ring, (x, bottom, 0)]), (label.colour, 2.5, corners[:2])):
        stroke.bind()
        stroke.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        stroke.uniform_float("lineWidth", thickness * scale)
        stroke.uniform_float("color", (*colour, 1.0))
        batch_for_shader(stroke, "LINE_STRIP", {"pos": points}).draw(stroke)
    blf.color(0, 1, 1, 1, 1)
    blf.position(0, left + pad, bottom + 8 * scale, 0)
    blf.draw(0, label.text)
