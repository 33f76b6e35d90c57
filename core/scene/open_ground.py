"""Whether people may stand where no floor is modelled: only if the scene has none, or just a rug or a plate."""

from weakref import WeakKeyDictionary

import numpy as np

from .height_map import Grid, cells_taken
from .model import Scene
from .rasters import filled, highest, labelled, opened, shrunk

STEP_OVER = 0.07  # rugs and thresholds are lower
SMALLEST_ROOM = 1.0  # m² of free floor
_LARGEST_RUG = 12.5  # m²
_SMALLEST_HOLE = 0.05  # m²
_GROUND_LEVEL = 0.5  # over the scene's lowest point; any higher is another storey
_OVER_FURNITURE = (1.6, 1.8)  # heights at which little but walls is met
_WALLED_SHARE = 0.6  # of a floor's rim
_THICKEST_WALL = 0.3
_CELL = 0.05
_MOST_CELLS = 400  # along a side
_LEVEL_STEP = 0.02


_is_floored: WeakKeyDictionary[Scene, dict[int, bool]] = WeakKeyDictionary()


def is_open_ground(scene: Scene, height: float) -> bool:
    """Whether the ground at a height is taken to go on for ever."""
    scene = scene.unmoved  # a chair that is pulled out, or a thing that is carried, lays no floor
    if height - scene.lowest > _GROUND_LEVEL:
        return False
    step = round(height / _LEVEL_STEP)
    levels = _is_floored.setdefault(scene, {})
    if step not in levels:
        levels[step] = _has_real_floor(scene, step * _LEVEL_STEP)
    return not levels[step]


def _has_real_floor(scene: Scene, height: float) -> bool:
    """A surface at a height, or a step below it, that is too large for a rug, has walls around it or has a hole."""
    low = scene.solids_within((-np.inf, -np.inf, height - _GROUND_LEVEL), (np.inf, np.inf, height + STEP_OVER))
    bounds = np.array([item.bounds_world[:, :2] for item in low]).reshape(-1, 2, 2)
    if np.ptp(bounds, axis=1).prod(axis=1).sum() < SMALLEST_ROOM:
        return False
    corners = np.array([bounds[:, 0].min(axis=0), bounds[:, 1].max(axis=0)])
    half = np.ptp(corners, axis=0) / 2 + _THICKEST_WALL
    plan_to_world = np.eye(4)
    plan_to_world[:3, 3] = (*corners.mean(axis=0), height)
    grid = Grid.covering(plan_to_world, -half, half, max(_CELL, 2 * half.max() / _MOST_CELLS))
    wall_cells = 2 * round(_THICKEST_WALL / grid.cell / 2) + 1

    flat = [item for item in low if item.bounds_world[1, 2] <= height + STEP_OVER]
    laid = cells_taken(flat, grid, -_GROUND_LEVEL, STEP_OVER)
    surface = cells_taken(low, grid, -_GROUND_LEVEL, STEP_OVER)
    bare = surface & ~cells_taken(scene.solids, grid, STEP_OVER, _OVER_FURNITURE[0])
    walls = cells_taken(scene.solids, grid, *_OVER_FURNITURE)
    by_a_wall = highest(walls, wall_cells + 2)
    # The undersides of walls are no floor, and must not join one surface to the next.
    labels, _ = labelled(opened(surface & ~walls, wall_cells))
    bare_areas = np.bincount(labels[opened(bare, wall_cells)]) * grid.cell**2
    for label in np.flatnonzero(bare_areas[1:] >= SMALLEST_ROOM) + 1:
        patch = filled(labels == label)
        if (patch & ~surface).sum() * grid.cell**2 > _SMALLEST_HOLE:
            return True
        inside = shrunk(patch)
        is_inside_a_block = not laid[inside].any() and bare[inside].all()
        is_large = patch.sum() * grid.cell**2 > _LARGEST_RUG
        is_walled = by_a_wall[patch & ~inside].mean() > _WALLED_SHARE
        if (is_large or is_walled) and not is_inside_a_block:
            return True
    return False
