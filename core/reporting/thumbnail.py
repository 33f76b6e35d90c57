"""A slot's pose on its furniture, in about a kilobyte, so that a page can hold tens of thousands."""

import io
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from PIL import Image, WebPImagePlugin  # noqa: F401  (or saving would load every plugin in search of it)

from ..base.arrays import Floats, Ints
from ..base.coordinates import front_at, inverted, plan_to_world, transform_points, yaw_of
from ..body.figure import figure_of
from ..results import SlotResult
from ..scene.height_map import Grid
from ..scene.model import Scene, SceneObject
from ..scene.pieces import piece_containing
from . import palette
from .depth import NOTHING, depth_map, surfaces_of
from .marks import VERTICES_A_SEGMENT, sockets_world
from .pen import Pen
from .relief import lighting, outlines, painted

SIDE = 112
_FINER = 2
_QUALITY = 45
_TURN = np.radians(52)
_TILT = np.radians(20)
_VIEW_TO_PLAN = np.eye(4)
_VIEW_TO_PLAN[1:3, 1:3] = [(np.sin(_TILT), -np.cos(_TILT)), (np.cos(_TILT), np.sin(_TILT))]
_NEAR = 0.25  # furniture that is further than this from the body is cut off by the frame
_DEPTH = 1.3
_SHOWS_THROUGH = 0.6
_DEPTH_A_WIDTH = 0.7
_FRAMING = 1.06
_SMALLEST_VIEW = 1e-3


def thumbnail_webp(scene: Scene, result: SlotResult) -> bytes | None:
    picture = draw_thumbnail(scene, result)
    if picture is None:
        return None
    buffer = io.BytesIO()
    picture.save(buffer, "WEBP", quality=_QUALITY, method=3)
    return buffer.getvalue()


def draw_thumbnail(scene: Scene, result: SlotResult, side: int = SIDE, also: Iterable[str] = ()) -> Image.Image | None:
    """The body, what it rests on and what it ran into. With no pose, the furniture alone; with neither, nothing.

    `also` names more furniture to show.
    """
    reason = result.reasons[0] if result.reasons else None
    own = _piece(scene, result.slot.object)
    touched = (contact.object for contact in result.binding.contacts) if result.binding else ()
    own = list(
        dict.fromkeys([*own, *(item for name in dict.fromkeys((*touched, *also)) for item in _piece(scene, name))])
    )
    blockers = [item for item in _piece(scene, reason.obstacle if reason else None) if item not in own]
    own = _as_moved(scene, own, result)
    body = _body(result)
    if not body and not own:
        return None
    anchor = sockets_world(result, scene).get(result.slot.anchor)
    front = result.pose.front if result.pose else anchor.front if anchor and anchor.front else (0.0, -1.0, 0.0)
    failure = [reason.point_world] if reason and reason.point_world else []
    grid = _frame(body, own, np.array(front), np.array(failure).reshape(-1, 3), side * _FINER)
    depth = max(_DEPTH, grid.cell * grid.shape[0] * _DEPTH_A_WIDTH)
    layers = [np.full(grid.shape, NOTHING, np.float32)]
    layers += [depth_map(group, grid, -depth, depth) for group in (surfaces_of(own), surfaces_of(blockers), body)]
    skin = palette.ACCEPTED_BODY if result.accepted else palette.REJECTED_BODY
    colours = (palette.PAPER, palette.SOCKETED, palette.OBSTACLE, skin)
    picture = _shade(layers, grid.cell, colours)
    if blockers and body:
        layers[2] = layers[0]
        picture = Image.blend(picture, _shade(layers, grid.cell, colours), _SHOWS_THROUGH)
    picture = picture.reduce(_FINER)
    if not failure:
        return picture
    pen = Pen(picture)
    x, y = grid.to_cells(transform_points(inverted(grid.plan_to_world), failure[0])[:2]) / _FINER
    pen.cross((x, side - y))
    return pen.finished()


def _shade(layers: list[Floats], cell: float, colours: tuple[palette.Colour, ...]) -> Image.Image:
    heights = layers[0]
    owners = np.zeros(layers[0].shape, np.uint8)
    for number, layer in enumerate(layers[1:], 1):
        owners[layer > heights] = number
        heights = np.maximum(heights, layer)
    light = np.where(owners > 0, lighting(heights, cell), np.float32(1))
    return painted(owners, light, outlines(heights, owners, 8 * cell), colours)


def _piece(scene: Scene, name: str | None) -> list[SceneObject]:
    if name is None or name not in scene or all(scene[member].mesh is None for member in scene.family(name)):
        return []
    return list(piece_containing(scene, name).members)


def _as_moved(scene: Scene, items: Iterable[SceneObject], result: SlotResult) -> list[SceneObject]:
    """With whatever is carried, where it is at the key pose."""
    placed = {item.name: item for item in items}
    for name, matrix in result.binding.moved.items() if result.binding else ():
        if name in scene:
            move = matrix @ np.linalg.pinv(scene[name].object_to_world)
            for item in (scene[member] for member in scene.family(name)):
                placed[item.name] = replace(item, object_to_world=move @ item.object_to_world)
    return [item for item in placed.values() if item.mesh is not None]


def _body(result: SlotResult) -> list[tuple[Floats, Ints]]:
    if result.pose is None:
        return []
    figure = figure_of(result.pose.skeleton, VERTICES_A_SEGMENT)
    return [(figure.posed(result.pose)[0], figure.faces)]


def _frame(body: list[tuple[Floats, Ints]], own: list[SceneObject], front: Floats, failure: Floats, cells: int) -> Grid:
    """A square view from ahead and to one side, around the body and as much of its furniture as is near."""
    corners = np.concatenate([np.zeros((0, 3)), *(item.corners_world for item in own)])
    points = body[0][0] if body else corners
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    to_world = plan_to_world(centre, front_at(yaw_of(front) + _TURN + np.pi / 2)) @ _VIEW_TO_PLAN
    to_view = inverted(to_world)
    seen = transform_points(to_view, points)[:, :2]
    around = transform_points(to_view, np.r_[corners, failure])[:, :2]
    seen = np.r_[seen, np.clip(around, seen.min(axis=0) - _NEAR, seen.max(axis=0) + _NEAR)]
    low = seen.min(axis=0)
    high = seen.max(axis=0)
    side = _FRAMING * max(float((high - low).max()), _SMALLEST_VIEW)
    return Grid(plan_to_world=to_world, corner=(low + high - side) / 2, shape=(cells, cells), cell=side / cells)
