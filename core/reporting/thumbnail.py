"""A slot's pose on its furniture, in about a kilobyte, so that a page can hold tens of thousands."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from PIL import Image

from ..base.arrays import Floats, Ints
from ..base.coordinates import front_at, inverted, plan_to_world, transform_points, yaw_of
from ..results import SlotResult
from ..scene.height_map import Grid
from ..scene.model import Scene, SceneObject
from ..scene.pieces import piece_containing
from . import palette
from .depth import NOTHING, Material, depth_map, shaded, surfaces_of
from .encoding import encoded
from .marks import body_surface, sockets_world
from .pen import Pen

SIDE = 112
_FINER = 2
_QUALITY = 45
_EFFORT = 2
_OUTLINED_STEP = 8  # cells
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
    return None if picture is None else encoded(picture, ".webp", quality=_QUALITY, method=_EFFORT)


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
    heights = layers[0].copy()
    owners = np.zeros(heights.shape, np.uint8)
    for number, layer in enumerate(layers[1:], 1):
        np.maximum(owners, (layer > heights) * np.uint8(number), out=owners)
        np.maximum(heights, layer, out=heights)
    materials = [Material(colours[0], gain=0.0), *map(Material, colours[1:])]
    return shaded(heights, owners, owners, materials, cell, _OUTLINED_STEP * cell)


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
    return [body_surface(result.pose)]


def _frame(body: list[tuple[Floats, Ints]], own: list[SceneObject], front: Floats, failure: Floats, cells: int) -> Grid:
    """A square view from ahead and to one side, around the body and as much of its furniture as is near."""
    corners = np.concatenate([np.zeros((0, 3)), *(item.corners_world for item in own)])
    points = body[0][0] if body else corners
    columns = np.ascontiguousarray(points.T)
    centre = (columns.min(axis=1) + columns.max(axis=1)) / 2
    to_world = plan_to_world(centre, front_at(yaw_of(front) + _TURN + np.pi / 2)) @ _VIEW_TO_PLAN
    seen = to_world[:3, :2].T @ (columns - centre[:, None])
    low = seen.min(axis=1)
    high = seen.max(axis=1)
    around = np.clip((np.concatenate([corners, failure]) - centre) @ to_world[:3, :2], low - _NEAR, high + _NEAR)
    low = np.minimum(low, around.min(axis=0, initial=np.inf))
    high = np.maximum(high, around.max(axis=0, initial=-np.inf))
    side = _FRAMING * max(float((high - low).max()), _SMALLEST_VIEW)
    return Grid(plan_to_world=to_world, corner=(low + high - side) / 2, shape=(cells, cells), cell=side / cells)
