"""Draws the current picture in every 3D viewport."""

from collections.abc import Sequence
from math import cos, sin, tau
from typing import TYPE_CHECKING

import blf
import bpy
import gpu
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader

from ..handles.kinds import Colour
from ..session import Session

if TYPE_CHECKING:
    from ..live.picture import Label, Picture

_HIDDEN_ALPHA = 0.3
_RING_CORNERS = 20
_LABEL_BACKGROUND = (0.08, 0.08, 0.08, 0.9)
_WHITE = (1.0, 1.0, 1.0)
# Pixels, before the interface's scale.
_FONT_SIZE = 12
_BASELINE = 8
_PADDING = 7
_LABEL_HEIGHT = 24
_LABEL_RISE = 190
_LEFT_MARGIN = 4
_TOP_MARGIN = 90
_RING_RADIUS = 7
_POINTER_WIDTH = 2.0
_UNDERLINE_WIDTH = 2.5


def register(session: Session) -> None:
    for draw, stage in ((_draw_shapes, "POST_VIEW"), (_draw_labels, "POST_PIXEL")):
        session.draw_handlers.append(bpy.types.SpaceView3D.draw_handler_add(draw, (session,), "WINDOW", stage))


def unregister(session: Session) -> None:
    while session.draw_handlers:
        bpy.types.SpaceView3D.draw_handler_remove(session.draw_handlers.pop(), "WINDOW")


def _picture(session: Session) -> "Picture | None":
    context = bpy.context
    shown = context.scene.smart_sockets.show_overlay and context.space_data.overlay.show_overlays
    return session.live.picture if shown and session.live and not session.problem else None


def _draw_shapes(session: Session) -> None:
    if (picture := _picture(session)) is None:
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


def _draw_labels(session: Session) -> None:
    if (picture := _picture(session)) is None:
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
    blf.size(0, _FONT_SIZE * scale)
    width = blf.dimensions(0, label.text)[0] + 2 * _PADDING * scale
    left = max(x - width / 2, _LEFT_MARGIN)
    bottom = min(y + _LABEL_RISE * scale, bpy.context.region.height - _TOP_MARGIN * scale)
    top = bottom + _LABEL_HEIGHT * scale
    corners = [(left, bottom, 0), (left + width, bottom, 0), (left + width, top, 0), (left, top, 0)]
    fill = gpu.shader.from_builtin("UNIFORM_COLOR")
    fill.bind()
    fill.uniform_float("color", _LABEL_BACKGROUND)
    batch_for_shader(fill, "TRIS", {"pos": corners}, indices=[(0, 1, 2), (0, 2, 3)]).draw(fill)
    radius = _RING_RADIUS * scale
    angles = [tau * corner / _RING_CORNERS for corner in range(_RING_CORNERS + 1)]
    ring = [(x + radius * sin(angle), y + radius * cos(angle), 0) for angle in angles]
    _draw_strip([*ring, (x, bottom, 0)], _WHITE, _POINTER_WIDTH * scale)
    _draw_strip(corners[:2], label.colour, _UNDERLINE_WIDTH * scale)
    blf.color(0, *_WHITE, 1)
    blf.position(0, left + _PADDING * scale, bottom + _BASELINE * scale, 0)
    blf.draw(0, label.text)


def _draw_strip(pixels: Sequence[tuple[float, ...]], colour: Colour, width: float) -> None:
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width)
    shader.uniform_float("color", (*colour, 1.0))
    batch_for_shader(shader, "LINE_STRIP", {"pos": pixels}).draw(shader)
