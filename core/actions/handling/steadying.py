"""From a planned place for an object to one nearby where it stays put."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ...base.arrays import Arrays, Floats
from ...base.asset_cache import cached
from ...base.coordinates import inverted, plan_to_world, transform_points
from ...base.extras import where_installed
from ...physics.hull import hull_corners, inertia_of
from ...physics.release import matrix_of, steady
from ...physics.superdex import MODULE
from ...scene.height_map import Grid
from ...scene.model import Scene
from ..situation import Situation

_FINEST_CELL = 0.004
_MOST_CELLS = 64
# Ground is looked for this far under and over the object's lowest point.
_DEEPEST = 0.12
_HIGHEST = 0.02


def steadied(
    situation: Situation, thing: str, object_to_world: Floats, front: Sequence[float], most_shift: float
) -> tuple[Floats, dict[str, Any]]:
    """The object's new matrix, and a record for the export. `most_shift` holds along and across `front`."""
    scene = situation.scene
    points = transform_points(object_to_world @ np.linalg.pinv(scene[thing].object_to_world), _vertices(scene, thing))
    to_world = plan_to_world(inertia_of(points).centre, front)
    corners = hull_corners(transform_points(inverted(to_world), points))
    bottom = corners[:, 2].min()
    half = np.abs(corners[:, :2]).max(axis=0) + 3 * most_shift
    grid = Grid.covering(to_world, -half, half, round(max(_FINEST_CELL, 2 * half.max() / _MOST_CELLS), 4))
    band = (bottom - _DEEPEST, bottom + _HIGHEST)
    heights = np.maximum(situation.surroundings.without(thing).heights(grid, *band), band[0])
    # Rounded, every spot of a level table is the same question.
    corners = np.unique(corners.round(5), axis=0) + 0.0
    heights = heights.round(5)
    found = _steady(corners.tobytes(), heights.tobytes(), grid.shape[0], grid.cell, most_shift)
    move = found["move"]
    record = {
        "stays": bool(found["stays"]),
        "shift": (to_world[:3, :3] @ move[:3]).round(5).tolist(),
        "tilt": round(float(np.linalg.norm(move[3:])), 5),
        "travel_before": round(float(found["before"]), 5),
        "travel_after": round(float(found["after"]), 5),
    }
    return (
        to_world @ matrix_of(move) @ inverted(to_world) @ object_to_world if move.any() else object_to_world
    ), record


def _vertices(scene: Scene, thing: str) -> Floats:
    return np.concatenate(
        [scene[name].vertices_world() for name in scene.family(thing) if scene[name].mesh is not None]
    )


@lru_cache(maxsize=64)
def _steady(corner_bytes: bytes, height_bytes: bytes, rows: int, cell: float, most_shift: float) -> Arrays:
    corners = np.frombuffer(corner_bytes).reshape(-1, 3)
    heights = np.frombuffer(height_bytes).reshape(rows, -1)

    def work() -> Arrays:
        return where_installed(MODULE, steady, corners=corners, heights=heights, cell=cell, most_shift=most_shift)

    return cached("release", (corners, heights, np.array([cell, most_shift])), work)
