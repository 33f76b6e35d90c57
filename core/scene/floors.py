"""Which floor a thing stands on, in scenes with a slab, a plane, a rug, several storeys or no floor at all."""

from collections.abc import Collection
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..base.arrays import Floats, area_vectors
from .footprints import Footprint
from .model import Scene, SceneObject

SMALLEST_FLOOR = 2.5  # m², more than a table top
NARROWEST_FLOOR = 1.4
_SMALLEST_OWN_FLOOR = 6.0  # m², more than a bed: a whole room may come as one mesh
SMALLEST_PODIUM = 1.0  # m²
_HIGHEST_PODIUM = 0.3
_NARROWEST_TIER = 0.75
_SHORTEST_TIER = 3.0
_SMALLEST_ON_A_TIER = (0.3, 0.3, 0.4)
_LEAST_FILLED = 0.4
_SURELY_A_FLOOR = 20.0  # m²
_STANDS_ON = 0.05
_OFF_THE_FLOOR = 0.15
_HIGHEST_TOP = 1.2
_LEVEL_STEP = 0.01
_SUNK_AT_MOST = 0.12
_SLAB_AT_MOST = 0.35
_STOREY_AT_LEAST = 2.2
_HANGS_FROM = 0.5
_LEVEL_COSINE = 0.995


class _Level(NamedTuple):
    height: float
    area: float
    outline: Footprint

    @property
    def is_wide(self) -> bool:
        return self.area >= SMALLEST_FLOOR and self.outline.width >= NARROWEST_FLOOR


_levels: WeakKeyDictionary[SceneObject, list[_Level]] = WeakKeyDictionary()


def floor_height(
    scene: Scene, bounds_world: Floats, own: Collection[str] = (), otherwise: float | None = None
) -> float:
    """The height of the floor under a box (2, 3), which holds the objects named in `own`.

    `otherwise` serves where the scene has no floor there.
    """
    bottom = float(bounds_world[0, 2])
    levels = _levels_under(scene, bounds_world, own)
    heights = [level.height for level in levels if level.is_wide]
    if (np.ptp(bounds_world, axis=0) >= _SMALLEST_ON_A_TIER).all():
        below = max(heights, default=-np.inf)
        heights += [level.height for level in levels if _is_tier(level, below) and bottom - level.height < _STANDS_ON]
    if heights:
        return max(heights)
    if otherwise is not None:
        return otherwise
    # With no floor to go by, a thing stands on the ground, unless it hangs well above what else is there.
    ground = scene.lowest
    return ground if _HANGS_FROM < bottom - ground < _STOREY_AT_LEAST else bottom


def is_floor(scene: Scene, item: SceneObject) -> bool:
    """Whether an object is a floor, a stage or a carpet: it is larger than any bed, or lies on the lowest floor."""
    if any(level.is_wide and level.area >= _SMALLEST_OWN_FLOOR for level in _large_levels(item)):
        return True
    bottom = item.bounds_world[0, 2]
    below = [level.height for level in _levels_under(scene, item.bounds_world, {item.name}) if level.is_wide]
    is_thin = np.ptp(item.bounds_world[:, 2]) < _OFF_THE_FLOOR
    return bool(is_thin and not _OFF_THE_FLOOR < bottom - min(below, default=scene.lowest) < _HIGHEST_TOP)


def _levels_under(scene: Scene, bounds_world: Floats, own: Collection[str]) -> list[_Level]:
    bottom = float(bounds_world[0, 2])
    centre = bounds_world[:, :2].mean(axis=0)
    return [
        level
        for item in scene.solids_within((*centre, bottom - _STOREY_AT_LEAST), (*centre, bottom + _SLAB_AT_MOST))
        if item.name not in own or item.size_world[0] * item.size_world[1] >= _SMALLEST_OWN_FLOOR
        for level in _large_levels(item)
        if item.name not in own or (level.is_wide and level.area >= _SMALLEST_OWN_FLOOR)
        if -_STOREY_AT_LEAST <= level.height - bottom <= (_SLAB_AT_MOST if item.name in own else _SUNK_AT_MOST)
        if level.outline.outside(centre) <= _LEVEL_STEP
    ]


def _is_tier(level: _Level, floor_below: float) -> bool:
    """A long strip or a low podium. It is a floor to the furniture on it, though a table may be as large."""
    is_long = level.area >= SMALLEST_FLOOR and level.outline.length >= _SHORTEST_TIER
    return is_long or level.height - floor_below <= _HIGHEST_PODIUM


def _large_levels(item: SceneObject) -> list[_Level]:
    """An object's large horizontal surfaces, whichever way their faces are wound."""
    if item not in _levels:
        _levels[item] = []
        if item.mesh is not None and item.size_world[0] * item.size_world[1] >= SMALLEST_PODIUM:
            _levels[item] = _measure_levels(item.vertices_world()[item.mesh.faces])
    return _levels[item]


def _measure_levels(triangles: Floats) -> list[_Level]:
    normals = area_vectors(triangles)
    flat = np.abs(normals[:, 2]) > _LEVEL_COSINE * np.linalg.norm(normals, axis=1)
    triangles = triangles[flat]
    areas = np.abs(normals[flat, 2])
    heights = triangles[:, :, 2].mean(axis=1)
    _, steps = np.unique(np.round(heights / _LEVEL_STEP), return_inverse=True)
    levels = []
    for step in np.flatnonzero(np.bincount(steps, areas) >= SMALLEST_PODIUM):
        on_level = steps == step
        outline = Footprint(triangles[on_level, :, :2].reshape(-1, 2))
        area = min(areas[on_level].sum(), outline.area)  # doubled faces count once
        # One mesh may hold the tops of twenty desks, which are no floor for all their area.
        is_unbroken = area >= min(_LEAST_FILLED * outline.area, _SURELY_A_FLOOR)
        if outline.width >= _NARROWEST_TIER and is_unbroken:
            levels.append(
                _Level(
                    height=float(np.average(heights[on_level], weights=areas[on_level])),
                    area=area,
                    outline=outline,
                )
            )
    return levels
