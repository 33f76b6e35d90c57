"""How much room an upright body has at any station near a seat, from maps of a few bands of height."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.coordinates import plan_to_world
from ...body.ik import solve
from ...body.rig import Rig
from ...scene.crowd import Distance
from ...scene.height_map import Grid, cells_taken
from ...scene.model import SceneObject
from ...scene.rasters import distances_to, sampled
from ...scene.routes import STEP_OVER, FloorMap
from ...scene.surroundings import Surroundings
from ..standing import standing_goals
from .stations import beside

CELLS_A_NODE = 3
CELL = 0.05 / CELLS_A_NODE
RADIUS = 2.2
"""How far from the seat the maps reach."""
_BAND_TOPS = (0.07, 0.3, 0.48, 0.62, 1.0)  # shares of the stature: feet, shins, thighs, hips, and all above
_COVERED_WITHIN = 0.012
_FEET_MAY_TURN = 0.01  # a foot finds a better print by itself
_TO_NEAR_SIDE = 0.5  # cells
_FURTHEST_SEEN = 1e3  # cells
_PLENTY = 0.5


class _Circles(NamedTuple):
    """An upright body from above, in one band of heights: offsets (C, 3) from its station, and radii (C,)."""

    offsets: Floats
    radii: Floats


@dataclass(frozen=True, eq=False)
class Elbowroom:
    """`blocked` (B, X, Y) has a map for each band. The grid's middle cell is at the stance frame's origin."""

    rig: Rig
    floor: FloorMap
    blocked: Bools

    @classmethod
    def draw(cls, rig: Rig, surroundings: Surroundings, stance_to_world: Floats) -> "Elbowroom":
        cells = 2 * CELLS_A_NODE * round(RADIUS / CELL / CELLS_A_NODE) + 1
        to_world = plan_to_world(stance_to_world[:3, 3], stance_to_world[:3, 2])
        grid = Grid(to_world, corner=np.full(2, -cells * CELL / 2), shape=(cells, cells), cell=CELL)
        floor = FloorMap.draw(surroundings.keeping(Distance.ON_A_WALK), grid, rig.skeleton.stature, None)
        blocked = np.array([surroundings.cells_taken(grid, *band) for band in pairwise(_band_edges(rig))])
        return cls(rig, floor, blocked)

    def with_parts(self, parts: list[SceneObject]) -> "Elbowroom":
        more = np.array([cells_taken(parts, self.floor.grid, *band) for band in pairwise(_band_edges(self.rig))])
        floor = replace(self.floor, blocked=self.floor.blocked | more.any(axis=0))
        return Elbowroom(self.rig, floor, self.blocked | more)

    def margins(self, stations: Floats) -> Floats:
        """Metres between the body and the nearest thing, at stations (N, 3). Negative is a depth."""
        least = np.full(len(stations), _PLENTY)
        for clearances, (offsets, radii) in zip(self._clearances, _circles(self.rig), strict=True):
            cells = self.floor.grid.to_cells(beside(stations[:, None], offsets)[..., :2])
            gaps = sampled(clearances, cells, outside=0.0)
            least = np.minimum(least, (gaps - radii).min(axis=1, initial=_PLENTY))
        return least

    def node_margins(self, yaws: Floats) -> Floats:
        """`margins` (H, X, Y) at every third cell, for each of some headings."""
        count = self.floor.grid.shape[0]
        reach = max(np.linalg.norm(offsets, axis=1).max(initial=0.0) for offsets, _ in _circles(self.rig))
        border = int(reach / CELL) + 1
        padded = np.pad(self._clearances.astype(np.float32), ((0, 0), (border, border), (border, border)))
        nodes = count // CELLS_A_NODE + 1
        least = np.full((len(yaws), nodes, nodes), _PLENTY, np.float32)
        for clearances, (offsets, radii) in zip(padded, _circles(self.rig), strict=True):
            turned = beside(np.outer(yaws, (0, 0, 1))[:, None], offsets)[..., :2]
            for margins, corners in zip(least, border + np.round(turned / CELL).astype(int), strict=True):
                for (row, column), radius in zip(corners.tolist(), radii.tolist(), strict=True):
                    gaps = clearances[row : row + count : CELLS_A_NODE, column : column + count : CELLS_A_NODE]
                    np.minimum(margins, gaps - radius, out=margins)
        return least

    @cached_property
    def _clearances(self) -> Floats:
        blocked = self.blocked.copy()
        blocked[0] |= ~self.floor.floored
        return np.clip(np.array([distances_to(band) for band in blocked]) - _TO_NEAR_SIDE, 0.0, _FURTHEST_SEEN) * CELL


def _band_edges(rig: Rig) -> list[float]:
    tops = rig.skeleton.stature * np.array(_BAND_TOPS)
    return [min(STEP_OVER, tops[0] / 2), *tops]


@cache
def _circles(rig: Rig) -> list[_Circles]:
    """For each band, a few spheres that cover the rest. Forearms and hands are lifted out of the way."""
    skeleton = rig.skeleton
    spheres = skeleton.spheres_of(*(part for part in skeleton.parts if not part.endswith(("forearm", "hand"))))
    centres = solve(rig, standing_goals(skeleton, np.zeros((1, 3)))).poses().sphere_centres[0, spheres]
    radii = skeleton.spheres.radii[spheres]
    circles = []
    for band, (bottom, top) in enumerate(pairwise([0.0, *_band_edges(rig)[1:]])):
        outside = np.maximum(np.maximum(bottom - centres[:, 1], centres[:, 1] - top), 0.0)
        cut = np.sqrt(np.maximum(radii**2 - outside**2, 0.0))
        kept: list[int] = []
        for sphere in np.argsort(-cut, kind="stable")[: np.count_nonzero(cut)]:
            apart = np.linalg.norm(centres[kept, ::2] - centres[sphere, ::2], axis=1)
            if not (apart + cut[sphere] - cut[kept] < _COVERED_WITHIN).any():
                kept.append(sphere)
        shrink = _FEET_MAY_TURN * (band == 0)
        circles.append(_Circles(np.c_[centres[kept, 2], centres[kept, 0], np.zeros(len(kept))], cut[kept] - shrink))
    return circles
