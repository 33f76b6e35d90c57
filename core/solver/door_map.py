"""Which shut door comes first between a walker and a place."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.coordinates import level, plan_to_world
from ..base.input_limits import MAX_ROUTE_METRES
from ..scene.height_map import Grid
from ..scene.rasters import distances_to
from ..scene.routes import CELL, CLEARANCE, STEP_OVER, SURE_GAP, FloorMap, tolls_for
from ..scene.spreading import spread_over
from ..scene.surroundings import Surroundings

_SPACING = 2 * CELL
_FURTHEST = 30.0  # metres either way from the walker
_AROUND_THE_SCENE = 1.0
_TOLL_FOR_A_DOOR = 12.0  # over the half metre beside its leaf, so that a detour of 6 m is as good
_TOLL_FOR_FURNITURE = 40.0
_OFF_A_WALL = 0.07  # so that no move of the graph jumps one
_THROUGH_THE_LEAF = 1.5 * _SPACING


class Crossing(NamedTuple):
    """`part` has the joint, and `heading_world` is the way that the walker goes through it."""

    part: str
    heading_world: Floats


@dataclass(frozen=True, eq=False)
class DoorMap:
    """The cheapest ways from a spot of the floor, where each of `doors` can be opened at a price.

    They may lead over low furniture, at a far higher price, since a slot is often on some.
    """

    surroundings: Surroundings
    doors: Collection[str]
    start_world: Floats
    body_height: float

    def first_before(self, place_world: Floats) -> Crossing | None:
        """None if the way there leads through no door, or there is none."""
        costs, parents = self._spread
        if np.linalg.norm(place_world[:2] - self.start_world[:2]) > MAX_ROUTE_METRES:
            return None
        nodes = [self._node_near(place_world)]
        if not np.isfinite(costs.ravel()[nodes[0]]):
            return None
        while parents[nodes[-1]] >= 0:
            nodes.append(parents[nodes[-1]])
        nodes.reverse()
        room = self._floor.clearance[::2, ::2].ravel()[nodes]
        has_set_out = np.linalg.norm(self._spots_world[nodes] - self.start_world, axis=1) > CLEARANCE
        firsts = {}
        for door, away in self._from_the_leaves.items():
            along = away.ravel()[nodes]
            is_a_squeeze = (along < SURE_GAP / 2) & (along + room < SURE_GAP) & (room >= CLEARANCE) & has_set_out
            if is_a_squeeze.any() or along.min() < _THROUGH_THE_LEAF:
                firsts[door] = np.flatnonzero(along < SURE_GAP / 2)[[0, -1]]
        if not firsts:
            return None
        door = min(firsts, key=lambda door: firsts[door][0])
        before, after = self._spots_world[np.take(nodes, firsts[door])]
        return Crossing(door, level(after - before))

    @cached_property
    def _floor(self) -> FloorMap:
        bounds = self.surroundings.scene.solid_bounds_world[..., :2] - self.start_world[:2]
        corners = np.array([np.minimum(bounds.min(axis=(0, 1)), 0), np.maximum(bounds.max(axis=(0, 1)), 0)])
        low, high = np.clip(corners + _AROUND_THE_SCENE * np.array([[-1], [1]]), -_FURTHEST, _FURTHEST)
        grid = Grid.covering(plan_to_world(self.start_world, (1.0, 0.0, 0.0)), low, high, CELL)
        return FloorMap.draw(self.surroundings.without(*self.doors), grid, self.body_height, None)

    @cached_property
    def _from_the_leaves(self) -> dict[str, Floats]:
        """Metres from each node to each door of this storey."""
        grid = self._floor.grid
        taken = {door: self.surroundings.only(door).heights(grid, STEP_OVER, self.body_height) for door in self.doors}
        return {door: _away_from(np.isfinite(tops)) for door, tops in taken.items() if np.isfinite(tops).any()}

    @cached_property
    def _tolls(self) -> Floats:
        floor = self._floor
        clearances = floor.clearance[::2, ::2]
        tolls = np.where(clearances >= CLEARANCE, tolls_for(clearances), _TOLL_FOR_FURNITURE)
        for away in self._from_the_leaves.values():
            tolls += _TOLL_FOR_A_DOOR * (away < CLEARANCE)
        is_open = (_away_from(floor.walled) > _OFF_A_WALL) & (floor.floored | floor.blocked)[::2, ::2]
        return np.where(is_open, tolls, np.inf)

    @cached_property
    def _spots_world(self) -> Floats:
        """Of all nodes (N, 3)."""
        grid = self._floor.grid
        return grid.to_world(grid.to_plan(2 * np.indices(self._tolls.shape).reshape(2, -1).T))

    @cached_property
    def _spread(self) -> tuple[Floats, Ints]:
        row, column = np.unravel_index(self._node_near(self.start_world), self._tolls.shape)
        return spread_over(self._tolls, (int(row), int(column)), _SPACING)

    def _node_near(self, point_world: Floats) -> int:
        away = np.linalg.norm(self._spots_world[:, :2] - point_world[:2], axis=1)
        return int(np.where(np.isfinite(self._tolls.ravel()), away, np.inf).argmin())


def _away_from(cells: Bools) -> Floats:
    """Metres from each node to the nearest of some cells."""
    if not cells.any():
        return np.full(cells[::2, ::2].shape, np.inf)
    return CELL * distances_to(cells)[::2, ::2]
