"""A carried thing, and the arms around it, against the scene all along a route."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Floats, vec3
from ..base.coordinates import inverted, stance_to_world, transform_points
from ..body.ik import PoseBatch
from ..body.rig import Rig
from ..plan.carrying import Held
from ..plan.stage import RootKey
from ..scene.model import Scene
from ..scene.obstacles import Obstacles
from ..scene.samples import surface_points_world
from ..scene.surroundings import Surroundings
from .checks.crossing import ARM_PARTS, Crossing
from .checks.surfaces import Penetration
from .judge import Judge
from .limits import Limits
from .reasons import Reason

_REACH = 1.5


def blocked_on_the_way(
    surroundings: Surroundings, rig: Rig, limits: Limits, held: Held, keys: Sequence[RootKey]
) -> Reason | None:
    """Legs are left to the route's own clearance, since the carrying pose does not stride."""
    frame = stance_to_world(keys[-1].position, keys[-1].front)
    obstacles = surroundings.without(held.object).around(frame, _REACH, [key.position for key in keys])
    places = [held.object_at(key.position, key.front) for key in keys]
    if reason := touched_by(surroundings.scene, held.object, places, obstacles, limits):
        return reason
    upper = [part for part in rig.skeleton.parts if not part.endswith(("thigh", "shin", "foot"))]
    depth = Penetration(rig, obstacles, limits, "on_the_way", upper)
    judge = Judge([depth, Crossing(rig, obstacles, limits, ARM_PARTS)], obstacles, ())
    poses_stance = [held.pose_at(key.position, key.front).transformed(inverted(frame)) for key in keys]
    readings = judge.measure(PoseBatch.of(rig, poses_stance))
    misses = judge.excess(readings.values).max(axis=1)
    return judge.reasons(readings, int(misses.argmax()))[0] if misses.any() else None


def touched_by(
    scene: Scene, name: str, matrices: Sequence[Floats], obstacles: Obstacles, limits: Limits
) -> Reason | None:
    """Whether an object, at each of some world matrices, comes nearer to an obstacle than it may."""
    points = transform_points(np.linalg.pinv(scene[name].object_to_world), surface_points_world(scene, name))
    limit = limits.of("load_clearance")
    moved = np.array([transform_points(inverted(obstacles.frame_to_world) @ matrix, points) for matrix in matrices])
    hits = obstacles.nearest(moved, max(limit, 1e-6))
    if (hits.obstacles < 0).all():
        return None
    worst = np.unravel_index(hits.distances.argmin(), hits.distances.shape)
    point = vec3(transform_points(obstacles.frame_to_world, hits.points[worst]))
    return Reason.of(
        "load_clearance", name, obstacles.name(hits.obstacles[worst]), point, float(hits.distances[worst]), limit
    )
