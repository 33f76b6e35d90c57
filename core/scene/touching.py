"""Which objects touch: roughly by their boxes, and exactly by their surfaces."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from scipy.spatial import KDTree

from ..base.arrays import TINY, Floats
from ..base.coordinates import transform_points
from .model import SceneObject
from .surroundings import obstacles_of_parts

TOUCH = 0.02
_TRINKET = 0.25
_SPACING = 0.01
_MOST_PROBES = 1500

_gaps: WeakKeyDictionary[SceneObject, WeakKeyDictionary[SceneObject, float]] = WeakKeyDictionary()


def pairs_with_touching_boxes(objects: Sequence[SceneObject]) -> list[tuple[SceneObject, SceneObject]]:
    """Each pair once, in the order of the objects."""
    bounds = np.array([item.bounds_world for item in objects]).reshape(-1, 2, 3)
    centres = bounds.mean(axis=1)
    diagonals = np.linalg.norm(bounds[:, 1] - bounds[:, 0], axis=1)
    pairs = []
    # Each pair is met from its larger side, whose diagonal spans the distance between their centres.
    for index, near in enumerate(KDTree(centres).query_ball_point(centres, diagonals + 2 * TOUCH)):
        gaps = np.maximum(bounds[near, 0] - bounds[index, 1], bounds[index, 0] - bounds[near, 1]).max(axis=1)
        for other in np.array(near)[gaps < TOUCH]:
            if (diagonals[other], other) < (diagonals[index], index):
                pairs.append((min(index, other), max(index, other)))
    return [(objects[first], objects[second]) for first, second in sorted(pairs)]


def own_boxes_touch(a: SceneObject, b: SceneObject) -> bool:
    """Along the objects' own axes, which is tighter for those that are turned."""
    axes = np.c_[a.linear, b.linear]
    axes = axes / np.maximum(np.linalg.norm(axes, axis=0), TINY)
    first = a.corners_world @ axes
    second = b.corners_world @ axes
    return bool(np.maximum(first.min(0) - second.max(0), second.min(0) - first.max(0)).max() < TOUCH)


def gap_between(a: SceneObject, b: SceneObject) -> float:
    """From surface to surface, to within half a centimetre. It is infinite past `TOUCH`."""
    known = _gaps.setdefault(a, WeakKeyDictionary())
    if b not in known:
        known[b] = _measure_gap(a, b) if own_boxes_touch(a, b) else np.inf
    return known[b]


def _measure_gap(a: SceneObject, b: SceneObject) -> float:
    """Two meshes come closest on an edge of one of them."""
    low = np.maximum(a.bounds_world[0], b.bounds_world[0]) - TOUCH
    high = np.minimum(a.bounds_world[1], b.bounds_world[1]) + TOUCH
    frame_to_world = np.eye(4)
    frame_to_world[:3, 3] = low
    small, large = sorted((a, b), key=lambda item: np.ptp(item.bounds_world, axis=0).sum())
    if np.ptp(large.bounds_world, axis=0).max() < _TRINKET:
        return 0.0  # their boxes are as good as their surfaces, and a room may have thousands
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
    vertices = transform_points(item.object_to_world, item.mesh.vertices)
    sides = np.c_[vertices < low_world, vertices > high_world] @ (1 << np.arange(6, dtype=np.uint8))
    faces = item.mesh.faces
    faces = faces[sides[faces[:, 0]] & sides[faces[:, 1]] & sides[faces[:, 2]] == 0]
    faces = faces[:: len(faces) // _MOST_PROBES + 1]
    starts = vertices[faces.ravel()]
    runs = vertices[faces[:, (1, 2, 0)].ravel()] - starts
    safe_runs = np.where(np.abs(runs) < TINY, TINY, runs)
    at_low = (low_world - starts) / safe_runs
    at_high = (high_world - starts) / safe_runs
    enter = np.minimum(at_low, at_high).max(axis=1, initial=0.0)
    inside = np.maximum(at_low, at_high).min(axis=1, initial=1.0) - enter
    lengths = inside * np.linalg.norm(runs, axis=1)
    counts = np.where(inside >= 0, lengths // _SPACING + 1, 0).astype(int)
    edges = np.repeat(np.arange(len(counts)), counts)
    shares = (np.arange(len(edges)) - (np.cumsum(counts) - counts)[edges]) / counts[edges]
    points = starts[edges] + (enter[edges] + shares * inside[edges])[:, None] * runs[edges]
    return points[:: len(points) // _MOST_PROBES + 1]
