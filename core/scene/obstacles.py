"""Nearest-point and ray queries against many instances at once.

Distances are unsigned. Real furniture is open, doubled or inside out and has no inside to speak of, so depth is always
measured the other way round: how far a surface reaches into the body.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import warp as wp
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Ints
from ..base.compute import CPU, KERNEL_OPTIONS, download, empty, overwrite, struct_rows, upload
from .model import SceneObject
from .shapes import placed_shape

wp.set_module_options(KERNEL_OPTIONS)

NOTHING = wp.constant(-1)
FLOOR = wp.constant(-2)


@wp.struct
class Instance:
    """A shape's tree and bounds, with the turn and shift that take a query point into the shape's frame."""

    tree: wp.uint64
    turn: wp.mat33
    shift: wp.vec3
    low: wp.vec3
    high: wp.vec3


@wp.struct
class Hit:
    distance: float
    point: wp.vec3
    obstacle: int


@wp.func
def nearest_surface(instances: wp.array[Instance], point: wp.vec3, reach: float) -> Hit:
    hit = Hit()
    hit.distance = reach
    hit.obstacle = NOTHING
    for index in range(instances.shape[0]):
        instance = instances[index]
        local = instance.turn @ point + instance.shift
        if wp.length_sq(local - wp.min(wp.max(local, instance.low), instance.high)) < hit.distance * hit.distance:
            query = wp.mesh_query_point_no_sign(instance.tree, local, hit.distance)
            if query.result:
                toward = wp.mesh_eval_position(instance.tree, query.face, query.u, query.v) - local
                hit.distance = wp.length(toward)
                hit.point = point + toward @ instance.turn
                hit.obstacle = index
    return hit


@wp.kernel
def _nearest(instances: wp.array[Instance], points: wp.array[wp.vec3], reach: float, hits: wp.array[Hit]) -> None:
    i = wp.tid()
    hits[i] = nearest_surface(instances, points[i], reach)


@wp.func
def first_surface(instances: wp.array[Instance], origin: wp.vec3, direction: wp.vec3, reach: float) -> Hit:
    hit = Hit()
    hit.distance = reach
    hit.obstacle = NOTHING
    for index in range(instances.shape[0]):
        instance = instances[index]
        local = instance.turn @ origin + instance.shift
        if wp.length_sq(local - wp.min(wp.max(local, instance.low), instance.high)) <= hit.distance * hit.distance:
            query = wp.mesh_query_ray(instance.tree, local, instance.turn @ direction, hit.distance)
            if query.result:
                hit.distance = query.t
                hit.obstacle = index
    hit.point = origin + hit.distance * direction
    return hit


@wp.kernel
def _cast(
    instances: wp.array[Instance],
    origins: wp.array[wp.vec3],
    directions: wp.array[wp.vec3],
    reach: float,
    hits: wp.array[Hit],
) -> None:
    i = wp.tid()
    hits[i] = first_surface(instances, origins[i], directions[i], reach)


class Hits(NamedTuple):
    """Where nothing is within reach, the distance is the reach and the obstacle is `NOTHING`."""

    distances: Floats
    points: Floats
    obstacles: Ints

    @classmethod
    def download(cls, hits: wp.array) -> "Hits":
        """Views, in single precision."""
        rows = download(hits)
        return cls(rows["distance"], rows["point"], rows["obstacle"])


class Obstacles:
    """Some of a scene's solids, as seen from a rigid frame near the work. Every point in and out is in that frame."""

    def __init__(self, objects: Sequence[SceneObject], frame_to_world: Floats, device: str = CPU) -> None:
        self.objects = tuple(objects)
        self.device = device
        self.frame_to_world = frame_to_world
        self.learned: dict[type, Any] = {}
        """What others have worked out in this frame, such as a distance field, by its type. A move empties it."""
        self._placed = [placed_shape(item, device) for item in objects]  # keeps the trees alive
        self._rows = struct_rows(Instance, len(objects))
        for index, (shape, _) in enumerate(self._placed):
            row = self._rows[index]
            row["tree"] = shape.tree.id
            row["low"], row["high"] = shape.bounds
        self._shapes_to_world = np.reshape([matrix for _, matrix in self._placed], (-1, 4, 4))
        self.instances = empty((len(objects),), Instance, device)
        self.move_to(frame_to_world)

    def move_to(self, frame_to_world: Floats) -> None:
        """See the same objects from another frame. Checks and their recorded launches go on working, in that frame."""
        turns = self._shapes_to_world[:, :3, :3].swapaxes(1, 2)
        offsets = frame_to_world[:3, 3] - self._shapes_to_world[:, :3, 3]
        self._rows["turn"] = turns @ frame_to_world[:3, :3]
        self._rows["shift"] = (turns @ offsets[:, :, None])[:, :, 0]
        overwrite(self.instances, self._rows)
        self.frame_to_world = frame_to_world
        self.learned.clear()

    def name(self, obstacle: int | np.integer) -> str | None:
        """None for the floor, and for nothing."""
        return self.objects[obstacle].name if obstacle >= 0 else None

    def nearest(self, points: ArrayLike, reach: float) -> Hits:
        """The nearest surface to each point (N, 3)."""
        return self._query(_nearest, [np.asarray(points, float)], reach)

    def cast(self, origins: ArrayLike, directions: ArrayLike, reach: float) -> Hits:
        """The first surface along each ray, from either side. Origins and unit directions broadcast to (..., 3)."""
        return self._query(_cast, np.broadcast_arrays(origins, directions), reach)

    def _query(self, kernel: wp.Kernel, vectors: Sequence[Floats], reach: float) -> Hits:
        arrays = [upload(array.reshape(-1, 3), wp.vec3, self.device) for array in vectors]
        hits = empty((len(arrays[0]),), Hit, self.device)
        wp.launch(kernel, len(hits), [self.instances, *arrays, reach, hits], device=self.device)
        distances, points, obstacles = Hits.download(hits)
        shape = vectors[0].shape[:-1]
        return Hits(
            distances.astype(float).reshape(shape), points.astype(float).reshape(*shape, 3), obstacles.reshape(shape)
        )
