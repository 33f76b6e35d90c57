"""Nearest-point and ray queries against many instances at once.

Distances are unsigned. Real furniture is open, doubled or inside out and has no inside to speak of, so depth is always
measured the other way round: how far a surface reaches into the body.
"""

from collections.abc import Sequence
from itertools import count
from math import prod
from typing import NamedTuple

import numpy as np
import warp as wp
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Ints
from ..base.compute import CPU, KERNEL_OPTIONS, download, empty, overwrite, struct_rows, upload
from ..base.host_launch import launch_on_host
from .model import SceneObject
from .shapes import placed_shape

wp.set_module_options(KERNEL_OPTIONS)

NOTHING = wp.constant(-1)
FLOOR = wp.constant(-2)
_ROUNDING = 1e-4  # metres by which a box is widened
_stamps = count(1)


@wp.struct
class Instance:
    """A shape's tree and bounds, with the turn and shift that take a query point into the shape's frame.

    `frame_low` and `frame_high` bound it in the query's own frame. `stamp` is new for each set of obstacles and frame.
    """

    frame_low: wp.vec3
    frame_high: wp.vec3
    stamp: int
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
def _is_within(low: wp.vec3, high: wp.vec3, point: wp.vec3, reach: float) -> bool:
    return wp.length_sq(point - wp.min(wp.max(point, low), high)) < reach * reach


@wp.func
def nearest_surface(instances: wp.array[Instance], point: wp.vec3, reach: float) -> Hit:
    hit = Hit()
    hit.distance = reach
    hit.obstacle = NOTHING
    for index in range(instances.shape[0]):
        if not _is_within(instances[index].frame_low, instances[index].frame_high, point, hit.distance):
            continue
        instance = instances[index]
        local = instance.turn @ point + instance.shift
        if _is_within(instance.low, instance.high, local, hit.distance):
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


@wp.kernel
def _least_gap(instances: wp.array[Instance], spheres: wp.array2d[wp.vec4], reach: float, hits: wp.array[Hit]) -> None:
    i = wp.tid()
    least = Hit()
    least.distance = reach
    least.obstacle = NOTHING
    for number in range(spheres.shape[1]):
        sphere = spheres[i, number]
        if sphere[3] + least.distance > 0.0:
            hit = nearest_surface(instances, wp.vec3(sphere[0], sphere[1], sphere[2]), sphere[3] + least.distance)
            if hit.obstacle != NOTHING:
                least = hit
                least.distance = hit.distance - sphere[3]
    hits[i] = least


@wp.func
def first_surface(instances: wp.array[Instance], origin: wp.vec3, direction: wp.vec3, reach: float) -> Hit:
    hit = Hit()
    hit.distance = reach
    hit.obstacle = NOTHING
    low = wp.min(origin, origin + reach * direction)
    high = wp.max(origin, origin + reach * direction)
    for index in range(instances.shape[0]):
        if wp.max(wp.max(instances[index].frame_low - high, low - instances[index].frame_high)) > 0.0:
            continue
        instance = instances[index]
        local = instance.turn @ origin + instance.shift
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


class Obstacles:
    """Some of a scene's solids, as seen from a rigid frame near the work. Every point in and out is in that frame."""

    def __init__(self, objects: Sequence[SceneObject], frame_to_world: Floats, device: str = CPU) -> None:
        self.objects = tuple(objects)
        self.device = device
        self.frame_to_world = frame_to_world
        self._placed = [placed_shape(item, device) for item in objects]  # keeps the trees alive
        self._rows = struct_rows(Instance, len(objects))
        self._rows["tree"] = [shape.tree.id for shape, _ in self._placed]
        bounds = np.reshape([shape.bounds for shape, _ in self._placed], (-1, 2, 3))
        self._rows["low"] = bounds[:, 0]
        self._rows["high"] = bounds[:, 1]
        self._half_sizes = np.abs(bounds).max(axis=1)[:, None] + _ROUNDING  # a shape lies about its own centre
        self._shapes_to_world = np.reshape([matrix for _, matrix in self._placed], (-1, 4, 4))
        self.instances = empty((len(objects),), Instance, device)
        self.move_to(frame_to_world)

    def move_to(self, frame_to_world: Floats) -> None:
        """See the same objects from another frame. Checks and their recorded launches go on working, in that frame."""
        turns = self._shapes_to_world[:, :3, :3].swapaxes(1, 2)
        offsets = frame_to_world[:3, 3] - self._shapes_to_world[:, :3, 3]
        frame_to_shapes = turns @ frame_to_world[:3, :3]
        self._rows["turn"] = frame_to_shapes
        self._rows["shift"] = (turns @ offsets[:, :, None])[:, :, 0]
        centres = -offsets @ frame_to_world[:3, :3]
        half_sizes = (self._half_sizes @ np.abs(frame_to_shapes))[:, 0]
        self._rows["frame_low"] = centres - half_sizes
        self._rows["frame_high"] = centres + half_sizes
        self._rows["stamp"] = next(_stamps)
        overwrite(self.instances, self._rows)
        self.frame_to_world = frame_to_world

    def follow(self, other: "Obstacles") -> None:
        """Move to another's frame, if it has a new one."""
        if other.frame_to_world is not self.frame_to_world:
            self.move_to(other.frame_to_world)

    def name(self, obstacle: int | np.integer) -> str | None:
        """None for the floor, and for nothing."""
        return self.objects[obstacle].name if obstacle >= 0 else None

    def nearest(self, points: ArrayLike, reach: float) -> Hits:
        """The nearest surface to each point (N, 3)."""
        return self._query(_nearest, *_as_rows(points), reach)

    def least_gaps(self, centres: Floats, radii: ArrayLike, reach: float) -> Hits:
        """For each set of spheres (..., S, 3), which is quicker than asking about all. A depth is a negative gap."""
        spheres = np.empty((*centres.shape[:-1], 4), np.float32)
        spheres[..., :3] = centres
        spheres[..., 3] = radii
        shape = centres.shape[:-2]
        return self._query(_least_gap, [spheres.reshape(prod(shape), *spheres.shape[-2:])], shape, reach)

    def cast(self, origins: ArrayLike, directions: ArrayLike, reach: float) -> Hits:
        """The first surface along each ray, from either side. Origins and unit directions broadcast to (..., 3)."""
        return self._query(_cast, *_as_rows(origins, directions), reach)

    def _query(self, kernel: wp.Kernel, inputs: Sequence[Floats], shape: tuple[int, ...], reach: float) -> Hits:
        rows = struct_rows(Hit, prod(shape))
        if self.device == CPU:
            launch_on_host(kernel, len(rows), self._rows, *inputs, reach, rows)
        else:
            hits = empty(rows.shape, Hit, self.device)
            arrays = [upload(values, wp.vec3 if values.shape[-1] == 3 else wp.vec4, self.device) for values in inputs]
            wp.launch(kernel, len(rows), [self.instances, *arrays, reach, hits], device=self.device)
            rows = download(hits)
        rows = rows.reshape(shape)
        return Hits(rows["distance"].astype(float), rows["point"].astype(float), rows["obstacle"])


def _as_rows(*vectors: ArrayLike) -> tuple[list[Floats], tuple[int, ...]]:
    """Each as rows (N, 3) in single precision, and the shape that they broadcast to."""
    shape = np.broadcast(*vectors).shape[:-1]
    rows = np.empty((len(vectors), *shape, 3), np.float32)
    for number, values in enumerate(vectors):
        rows[number] = values
    return list(rows.reshape(len(vectors), -1, 3)), shape
