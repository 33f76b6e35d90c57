"""Which objects touch: roughly by their boxes, and exactly by their surfaces."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import warp as wp

from ..base.arrays import TINY, Floats, unit
from ..base.compute import KERNEL_OPTIONS
from ..base.host_launch import launch_on_host
from .links import touching_boxes
from .model import SceneObject
from .surroundings import obstacles_of_parts

wp.set_module_options(KERNEL_OPTIONS)

TOUCH = 0.02
_TRINKET = 0.25
_SPACING = 0.01
_MOST_PROBES = 1500

_gaps: WeakKeyDictionary[SceneObject, WeakKeyDictionary[SceneObject, float]] = WeakKeyDictionary()


def pairs_with_touching_boxes(objects: Sequence[SceneObject]) -> list[tuple[SceneObject, SceneObject]]:
    """Each pair once, in the order of the objects."""
    bounds = np.array([item.bounds_world for item in objects]).reshape(-1, 2, 3)
    return [(objects[first], objects[second]) for first, second in touching_boxes(bounds, TOUCH).tolist()]


def own_boxes_touch(a: SceneObject, b: SceneObject) -> bool:
    """Along the objects' own axes, which is tighter for those that are turned."""
    axes = unit(np.concatenate([a.linear.T, b.linear.T]))
    first = axes @ a.corners_world.T
    second = axes @ b.corners_world.T
    return bool(np.maximum(first.min(1) - second.max(1), second.min(1) - first.max(1)).max() < TOUCH)


def gap_between(a: SceneObject, b: SceneObject) -> float:
    """From surface to surface, to within half a centimetre. It is infinite past `TOUCH`."""
    known = _gaps.setdefault(a, WeakKeyDictionary())
    if b not in known:
        known[b] = _measure_gap(a, b) if own_boxes_touch(a, b) else np.inf
    return known[b]


def _measure_gap(a: SceneObject, b: SceneObject) -> float:
    """Two meshes come closest on an edge of one of them."""
    small, large = sorted((a, b), key=lambda item: sum(item.size_world))
    if max(large.size_world) < _TRINKET:
        return 0.0  # their boxes are as good as their surfaces, and a room may have thousands
    low = np.maximum(a.bounds_world[0], b.bounds_world[0]) - TOUCH
    high = np.minimum(a.bounds_world[1], b.bounds_world[1]) + TOUCH
    frame_to_world = np.eye(4)
    frame_to_world[:3, 3] = low
    gap = np.inf
    for probing, probed in ((small, large), (large, small)):
        probes_world = _points_on_edges(probing, low, high)
        if len(probes_world):
            hits = obstacles_of_parts([probed], frame_to_world).nearest(probes_world - low, TOUCH)
            gap = min(gap, hits.distances[hits.obstacles >= 0].min(initial=np.inf))
        if gap < _SPACING / 2:
            break
    return float(gap)


def _points_on_edges(item: SceneObject, low_world: Floats, high_world: Floats) -> Floats:
    """Those within a box, thinned out if they are many."""
    assert item.mesh is not None
    box = np.array([low_world, high_world])
    kept = np.empty(len(item.mesh.faces), np.int32)
    points = np.empty((_MOST_PROBES, 3))
    count = np.zeros(1, np.int32)
    launch_on_host(_walk_edges, 1, item.vertices_world(), item.mesh.faces, box, kept, points, count)
    return points[: count[0]]


@wp.func
def _vertex(vertices: wp.array2d[wp.float64], number: int) -> wp.vec3d:
    return wp.vec3d(vertices[number, 0], vertices[number, 1], vertices[number, 2])


@wp.func
def _within_box(start: wp.vec3d, run: wp.vec3d, box: wp.array[wp.vec3d]) -> wp.vec2d:
    """The share of an edge at which it enters a box, and the share that is inside, which is negative if it misses."""
    enter = wp.float64(0.0)
    leave = wp.float64(1.0)
    for axis in range(3):
        step = wp.where(wp.abs(run[axis]) < wp.float64(TINY), wp.float64(TINY), run[axis])
        at_low = (box[0][axis] - start[axis]) / step
        at_high = (box[1][axis] - start[axis]) / step
        enter = wp.max(enter, wp.min(at_low, at_high))
        leave = wp.min(leave, wp.max(at_low, at_high))
    return wp.vec2d(enter, leave - enter)


@wp.kernel
def _walk_edges(
    vertices: wp.array2d[wp.float64],
    faces: wp.array2d[int],
    box: wp.array[wp.vec3d],
    kept: wp.array[int],
    points: wp.array[wp.vec3d],
    count: wp.array[int],
) -> None:
    """The first round counts the points, and the second keeps as many of them as there is room for."""
    near = int(0)
    for face in range(faces.shape[0]):
        a = _vertex(vertices, faces[face, 0])
        b = _vertex(vertices, faces[face, 1])
        c = _vertex(vertices, faces[face, 2])
        gaps = wp.max(box[0] - wp.max(a, wp.max(b, c)), wp.min(a, wp.min(b, c)) - box[1])
        if wp.max(gaps) <= wp.float64(0.0):
            kept[near] = face
            near += 1
    every = int(0)
    for _ in range(wp.min(near, 1) * 2):
        passed = int(0)
        for at in range(0, near, near // points.shape[0] + 1):
            for corner in range(3):
                start = _vertex(vertices, faces[kept[at], corner])
                run = _vertex(vertices, faces[kept[at], (corner + 1) % 3]) - start
                shares = _within_box(start, run, box)
                if shares[1] >= wp.float64(0.0):
                    steps = int(shares[1] * wp.length(run) / wp.float64(_SPACING)) + 1
                    # On edges that are kilometres long, the sums overflow.
                    while every > 0 and count[0] < points.shape[0] and count[0] * every < passed + steps:
                        share = wp.float64(count[0] * every - passed) / wp.float64(steps)
                        points[count[0]] = start + (shares[0] + share * shares[1]) * run
                        count[0] = count[0] + 1
                    passed += steps
        every = passed // points.shape[0] + 1
