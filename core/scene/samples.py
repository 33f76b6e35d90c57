"""Points all over an object, for measuring its shape and for checking it against the scene as it moves."""

from weakref import WeakKeyDictionary

import numpy as np

from ..base.arrays import TINY, Floats, area_vectors
from ..base.compute import CPU
from ..base.coordinates import transform_points
from .model import Scene
from .shapes import Shape, placed_shape

SPACING = 0.02
_DRAWS_A_CELL = 6
_LEAST_SAMPLES = 50
_MOST_SAMPLES = 40_000

_samples: WeakKeyDictionary[Shape, Floats] = WeakKeyDictionary()


def surface_points_world(scene: Scene, name: str) -> Floats:
    """Points (N, 3) about `SPACING` apart on an object and what hangs from it. Its extremes are among them."""
    points = []
    for item in scene.solids_under(name):
        shape, shape_to_world = placed_shape(item, CPU)
        if shape not in _samples:
            _samples[shape] = _spread_over(shape.vertices.numpy().astype(float)[shape.corners.numpy().reshape(-1, 3)])
        points.append(transform_points(shape_to_world, _samples[shape]))
    return np.concatenate(points)


def covering(points: Floats, count: int) -> tuple[Floats, float]:
    """Some of the points, and the radius within which they have all the others.

    Each next one is the furthest from those so far, which keeps the corners.
    """
    chosen = []
    gaps = np.linalg.norm(points - points.mean(axis=0), axis=1)
    for number in range(min(count, len(points))):
        chosen.append(points[gaps.argmax()])
        away = np.linalg.norm(points - chosen[-1], axis=1)
        gaps = np.minimum(gaps, away) if number else away
    return np.array(chosen), float(gaps.max())


def _spread_over(triangles: Floats) -> Floats:
    areas = np.linalg.norm(area_vectors(triangles), axis=1)
    random = np.random.default_rng(0)
    count = int(min(_DRAWS_A_CELL * areas.sum() / SPACING**2 + _LEAST_SAMPLES, _MOST_SAMPLES))
    chosen = triangles[random.choice(len(triangles), count, p=(areas + TINY) / (areas + TINY).sum())]
    points = np.r_[triangles.reshape(-1, 3), np.einsum("nk,nkj->nj", random.dirichlet((1, 1, 1), count), chosen)]
    cells = np.floor((points - points.min(axis=0)) / SPACING).astype(np.int64)
    _, kept = np.unique(cells @ (1, 2**20, 2**40), return_index=True)
    return points[np.r_[kept, points.argmin(axis=0), points.argmax(axis=0)]]
