"""A carried thing, and the arms around it, against the scene all along a route."""

from collections.abc import Collection, Sequence

import numpy as np

from ..base.arrays import Floats, vec3
from ..base.coordinates import inverted, stance_to_world, transform_points
from ..body.ik import PoseBatch
from ..body.rig import Rig
from ..plan.carrying import Held
from ..plan.timeline import RootKey
from ..scene.model import Scene
from ..scene.obstacles import Obstacles
from ..scene.samples import surface_points_world
from .checks.surfaces import Penetration
from .judge import Judge
from .limits import Limits
from .reasons import Reason


def blocked_on_the_way(
    scene: Scene, rig: Rig, limits: Limits, ignored: Collection[str], held: Held, keys: Sequence[RootKey]
) -> Reason | None:
    """Legs are left to the route's own clearance, since the carrying pose does not stride."""
    places, frame = np.array([key.position for key in keys]), stance_to_world(keys[-1].position, keys[-1].front)
    near = scene.solids_within(places.min(axis=0) - (1.5, 1.5, 0.0), places.max(axis=0) + np.array([1.5, 1.5, 2.2]))
    left_out = {*ignored, *scene.family(held.object)}
    obstacles = Obstacles([item for item in near if item.name not in left_out], frame, rig.device)
    if reason := touched_by(scene, held.object, [held.object_at(key) for key in keys], obstacles, limits):
        return reason
    upper = [part for part in rig.skeleton.parts if not part.endswith(("thigh", "shin", "foot"))]
    judge = Judge([Penetration(rig, obstacles, limits, "on_the_way", upper)], obstacles, ())
    readings = judge.measure(PoseBatch.of(rig, [held.pose_at(key).transformed(inverted(frame)) for key in keys]))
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
