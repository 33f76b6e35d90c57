"""Which floor a thing stands on, in scenes with a slab, a plane, a rug, several storeys or no floor at all."""

from collections.abc import Collection
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..base.arrays import Floats
from .model import Scene, SceneObject

SMALLEST_FLOOR = 2.5  # m², more than a table top
NARROWEST_FLOOR = 1.4
_SMALLEST_OWN_FLOOR = 6.0  # m², more than a bed: a whole room may come as one mesh
_LEVEL_STEP = 0.01
_SUNK_AT_MOST = 0.12
_SLAB_AT_MOST = 0.35
_STOREY_AT_LEAST = 2.2
_HANGS_FROM = 0.5
_LEVEL_COSINE = 0.995


class _Level(NamedTuple):
    height: float
    area: float
    low_xy: Floats
    high_xy: Floats


_levels: WeakKeyDictionary[SceneObject, list[_Level]] = WeakKeyDictionary()


def floor_height(scene: Scene, bounds_world: Floats, own: Collection[str] = ()) -> float:
    """The height of the floor under a box (2, 3), which holds the objects named in `own`."""
    bottom = float(bounds_world[0, 2])
    centre = bounds_world[:, :2].mean(axis=0)
    heights = [
        level.height
        for item in scene.solids_within((*centre, bottom - _STOREY_AT_LEAST), (*centre, bottom + _SLAB_AT_MOST))
        for level in _large_levels(item)
        if (level.low_xy <= centre).all() and (centre <= level.high_xy).all()
        if level.area >= (_SMALLEST_OWN_FLOOR if item.name in own else SMALLEST_FLOOR)
        if -_STOREY_AT_LEAST <= level.height - bottom <= (_SLAB_AT_MOST if item.name in own else _SUNK_AT_MOST)
    ]
    if heights:
        return max(heights)
    # With no floor to go by, a thing stands on the ground, unless it hangs well above what else is there.
    ground = lowest_point(scene)
    return ground if _HANGS_FROM < bottom - ground < _STOREY_AT_LEAST else bottom


def lowest_point(scene: Scene) -> float:
    return float(scene.solid_bounds_world[:, 0, 2].min(initial=np.inf))


def _large_levels(item: SceneObject) -> list[_Level]:
    """An object's large horizontal surfaces, whichever way their faces are wound."""
    if item not in _levels:
        _levels[item] = []
        if item.mesh is not None and np.ptp(item.bounds_world[:, :2], axis=0).prod() >= SMALLEST_FLOOR:
            _levels[item] = _measure_levels(item.vertices_world()[item.mesh.faces])
    return _levels[item]


def _measure_levels(triangles: Floats) -> list[_Level]:
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    flat = np.abs(normals[:, 2]) > _LEVEL_COSINE * np.linalg.norm(normals, axis=1)
    triangles = triangles[flat]
    areas = np.abs(normals[flat, 2]) / 2
    heights = triangles[:, :, 2].mean(axis=1)
    _, steps = np.unique(np.round(heights / _LEVEL_STEP), return_inverse=True)
    levels = []
    for step in np.flatnonzero(np.bincount(steps, areas) >= SMALLEST_FLOOR):
        on_level = steps == step
        points = triangles[on_level, :, :2].reshape(-1, 2)
        low = points.min(axis=0)
        high = points.max(axis=0)
        area = min(areas[on_level].sum(), (high - low).prod())  # doubled faces count once
        if (high - low).min() >= NARROWEST_FLOOR:
            levels.append(
                _Level(
                    height=float(np.average(heights[on_level], weights=areas[on_level])),
                    area=area,
                    low_xy=low,
                    high_xy=high,
                )
            )
    return levels
