"""Where a click lands on the furniture, and which way a person there would face. It needs no Blender."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.actions.finders.seats import find_seats
from ...core.base.arrays import Floats
from ...core.base.coordinates import UP_WORLD, front_at, level, plan_to_world
from ...core.scene.model import Scene, SceneObject
from ...core.scene.obstacles import Obstacles
from ...core.scene.pieces import piece_containing

_STEEPEST = 0.6
_PROBE = 0.015
_AROUND = np.array([(_PROBE, 0, 0.05), (-_PROBE, 0, 0.05), (0, _PROBE, 0.05), (0, -_PROBE, 0.05)])
_FURTHEST = 200.0


class Ray(NamedTuple):
    origin: Floats
    direction: Floats

    def on_plane(self, point: Floats, normal: Floats) -> Floats | None:
        slant = float(self.direction @ normal)
        distance = float((point - self.origin) @ normal) / slant if abs(slant) > 1e-6 else -1.0
        return self.origin + distance * self.direction if distance > 0 else None


def level_surface(ray: Ray, objects: Sequence[SceneObject], near: Floats, layers: int) -> tuple[str, Floats] | None:
    """The first fairly level surface among the first `layers` along a ray, and its object."""
    obstacles, origin = Obstacles(objects, plan_to_world(near, (1.0, 0.0, 0.0))), ray.origin - near
    # An orthographic view's rays start very far off, where single precision is coarse.
    origin = origin + max(float(-origin @ ray.direction) - _FURTHEST / 2, 0.0) * ray.direction
    for _ in range(layers):
        hit = obstacles.cast([origin], ray.direction, _FURTHEST)
        if (name := obstacles.name(hit.obstacles[0])) is None:
            break
        drops = obstacles.cast(hit.points[0] + _AROUND, -UP_WORLD, 0.1).distances
        if (np.abs(drops - 0.05) < _PROBE * _STEEPEST).sum() >= 2:
            return name, hit.points[0] + near
        origin = hit.points[0] + 0.002 * ray.direction
    return None


def seat_at(scene: Scene, ray: Ray, body_size: float = 1.0) -> tuple[str, Floats, Floats] | None:
    """The object that should carry a new socket, the point, and a front: that of a seat found there, else towards the
    nearest edge."""
    bounds = (scene.solid_bounds_world - ray.origin) / np.where(ray.direction == 0, 1e-12, ray.direction)
    enter, leave = bounds.min(axis=1).max(axis=1), bounds.max(axis=1).min(axis=1)
    crossed = np.flatnonzero(leave >= np.maximum(enter, 0) - 1e-3)
    if not len(crossed):
        return None
    near = ray.origin + max(enter[crossed].min(), 0) * ray.direction
    if (hit := level_surface(ray, [scene.solids[index] for index in crossed], near, 1)) is None:
        return None
    name, point = hit
    piece = piece_containing(scene, name)
    found = [
        slot.sockets[slot.anchor].to_world(piece.owner.object_to_world) for slot in find_seats(piece, body_size).slots
    ]
    nearest = min(found, key=lambda socket: float(np.linalg.norm(socket.position - point)), default=None)
    if nearest is not None and np.linalg.norm(nearest.position - point) < 0.4:
        return name, point, np.array(nearest.front)
    return name, point, _towards_edge(piece.members, point, level(-ray.direction))


def _towards_edge(objects: Sequence[SceneObject], point: Floats, towards_viewer: Floats) -> Floats:
    fronts, steps = front_at(np.radians(np.arange(0.0, 360.0, 5.0))), np.arange(0.02, 1.0, 0.01)
    obstacles = Obstacles(objects, plan_to_world(point, (1.0, 0.0, 0.0)))
    dropped = obstacles.cast(fronts[:, None] * steps[:, None] + 0.6 * UP_WORLD, -UP_WORLD, 0.75).obstacles < 0
    reach = np.where(dropped.any(axis=1), steps[dropped.argmax(axis=1)], 2.0)
    # A straight edge is about equally near over a span of directions, whose middle is square to it.
    smooth = np.mean([np.roll(reach, shift) for shift in range(-5, 6)], axis=0)
    return fronts[(smooth - 0.01 * fronts @ towards_viewer).argmin()]
