"""Walking routes over a clearance map of one floor."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Bools, Floats, Ints
from ..base.coordinates import inverted, transform_points
from ..base.curves import smoothed
from .crowd import NOBODY, ROOM_TO_STAND, Crowd
from .height_map import Grid, cells_taken
from .model import Scene
from .open_ground import SMALLEST_ROOM, is_open_ground
from .open_ground import STEP_OVER as STEP_OVER
from .rasters import distances_to, grown, labelled, sampled
from .spreading import spread_over
from .surroundings import Surroundings

CLEARANCE = 0.2
END_CLEARANCE = 0.1
SHORTEST_ROUTE = 0.5
START_FROM = 1.5
START_TO = 3.0
CELL = 0.025
SURE_GAP = 0.52
"""A gap this wide is passed wherever it lies: twice `CLEARANCE`, and the most that cells and nodes lose."""
_WALLS_FROM = 0.95  # of a body's height
_CUBICLES_WALLED_SHARE = 0.5  # of the rim of its free floor
_ROOMY = 0.5
_SAME_STOREY = 1.5
_SIDE_REWARD = 0.8
_END_ZONE = 0.22
_PATH_STEP = 0.04
_LOAD_MARGIN = 0.04
_TO_NEAR_SIDE = 0.6  # cells, from a cell's centre
_BISECTIONS = 6
_NEAREST_START = 1e-9
_HIGHEST_COST = 1e3
_BEST_START = 2.3
_DETOUR_COST = 0.5
_CRAMPED_COST = 4
_FRONT_REWARD = 0.4
_CRAMPED_TOLL = 3
_SMOOTHINGS = (10.0, 6.0, 3.5, 2.0, 1.0)  # Gaussian widths in steps of the path, of which the first that fits is used
_SMOOTHING_MAY_COST = 0.06  # of clearance
_ENOUGH_CLEARANCE = 0.3
_CLEARANCE_SLACK = 0.005
_FURTHEST_START = 4.5
_WIDEST_START = np.radians(140)
_WAVE_COUNT = 3
_WAVE_LENGTHS = (3.0, 6.0)
_WAVE_HEIGHT = 0.25  # gentle enough that no walk is drawn close to the furniture


class Bulk(NamedTuple):
    """A load, with the arms around it: how far it reaches to either side, and how high its underside is."""

    half_width: float
    bottom: float
    is_the_walker: bool = False
    """A wide character is its own bulk."""

    @property
    def extra(self) -> float:
        """What it needs on each side beyond a walker's own clearance."""
        return max(self.half_width + _LOAD_MARGIN - CLEARANCE, 0.0)


class Whim(NamedTuple):
    """What sets one walk apart from the others to the same goal: where it would like to start, and how it meanders."""

    start_heading: float
    """Radians from the slot's front."""
    start_distance: float
    waves: Floats
    """Each row is a wave over the floor, whose crests are avoided: its radians a metre along X and Y, and its phase."""

    @classmethod
    def drawn(cls, random: np.random.Generator) -> "Whim":
        directions, phases = random.uniform(-np.pi, np.pi, (2, _WAVE_COUNT))
        rates = 2 * np.pi / random.uniform(*_WAVE_LENGTHS, _WAVE_COUNT)
        return cls(
            start_heading=random.uniform(-_WIDEST_START, _WIDEST_START),
            start_distance=random.uniform(START_FROM, _FURTHEST_START),
            waves=np.c_[rates * np.cos(directions), rates * np.sin(directions), phases],
        )

    def tolls_at(self, points_plan: Floats) -> Floats:
        return np.asarray(np.exp(_WAVE_HEIGHT * np.sin(points_plan @ self.waves[:, :2].T + self.waves[:, 2]).sum(-1)))


@dataclass(frozen=True, eq=False)
class FloorMap:
    """How far each cell is from anything that a walker would hit, in a plan frame whose origin is on the floor."""

    grid: Grid
    blocked: Bools
    floored: Bools
    """Where there is floor to stand on: as modelled, or everywhere on open ground."""
    walled: Bools
    """Blocked as high as the head."""
    tall: Bools
    """Blocked as high up as a load is carried. Those cells count as `extra` nearer than they are."""
    extra: float
    tall_from: float = np.inf
    crowd: Crowd = NOBODY

    @classmethod
    def draw(cls, surroundings: Surroundings, grid: Grid, body_height: float, bulk: Bulk | None) -> "FloorMap":
        tall_from = bulk.bottom - _LOAD_MARGIN if bulk else np.inf
        tops = surroundings.heights(grid, STEP_OVER, body_height, min(tall_from, _WALLS_FROM * body_height))
        return cls(
            grid=grid,
            blocked=np.isfinite(tops),
            floored=floor_cells(surroundings.scene, grid),
            walled=tops > _WALLS_FROM * body_height,
            tall=tops > tall_from,
            extra=bulk.extra if bulk else 0.0,
            tall_from=tall_from,
            crowd=surroundings.crowd,
        )

    @cached_property
    def clearance(self) -> Floats:
        """To the near side of the nearest cell that is blocked, has no floor, or is off the map."""
        cells = distances_to(np.pad(self.blocked | ~self.floored, 1, constant_values=True))[1:-1, 1:-1]
        if self.tall.any():
            cells = np.minimum(cells, distances_to(self.tall) - self.extra / self.grid.cell)
        return np.maximum(cells - _TO_NEAR_SIDE, 0.0) * self.grid.cell

    @cached_property
    def is_out_of_the_way(self) -> Bools:
        """Where someone can stand and wait, since nobody else passes by."""
        is_clear = np.ones(self.grid.shape, bool)
        if not self.crowd.trodden:
            return is_clear
        spots = transform_points(inverted(self.grid.plan_to_world), np.concatenate(self.crowd.trodden))
        cells = np.round(self.grid.to_cells(spots[np.abs(spots[:, 2]) < _SAME_STOREY, :2])).astype(int)
        rim = int(ROOM_TO_STAND / self.grid.cell) + 1
        is_clear = np.pad(is_clear, rim, constant_values=True)
        is_clear[tuple(rim + cells[((cells >= -rim) & (cells < np.add(self.grid.shape, rim))).all(axis=1)].T)] = False
        return distances_to(~is_clear)[rim:-rim, rim:-rim] * self.grid.cell > ROOM_TO_STAND

    def clearance_at(self, points_plan: ArrayLike) -> Floats:
        return sampled(self.clearance, self.grid.to_cells(np.reshape(points_plan, (-1, 2))), outside=0.0)

    def has_floor_at(self, points_plan: Floats) -> Bools:
        """At points (..., 2). Past the map's edge, the floor is taken to go on as it is there."""
        cells = np.clip(self.grid.to_cells(points_plan) + 0.5, 0, np.subtract(self.grid.shape, 1)).astype(int)
        return self.floored[cells[..., 0], cells[..., 1]]


def floor_cells(scene: Scene, grid: Grid) -> Bools:
    """Where there is floor within a step of the grid's height. An object that is ignored as an obstacle still bears."""
    if is_open_ground(scene, grid.plan_to_world[2, 3]):
        return np.ones(grid.shape, bool)
    solids = scene.solids_within(*grid.bounds_world(-STEP_OVER, STEP_OVER))
    # The floor itself comes first, and hides all that stands on it.
    return cells_taken(sorted(solids, key=lambda item: item.bounds_world[1, 2]), grid, -STEP_OVER, STEP_OVER)


class Routes:
    """Every route to one goal. They keep `CLEARANCE` from obstacles, less at the ends, and more where there is room.

    A start that is chosen here is at most `furthest` from the map's origin.
    """

    def __init__(
        self,
        floor: FloorMap,
        goal_plan: Floats,
        start_plan: Floats | None = None,
        furthest: float = START_TO,
        whim: Whim | None = None,
    ) -> None:
        self._furthest = furthest
        self._whim = whim
        self.floor = floor
        self.goal = goal_plan
        self.start = start_plan
        self.ends = np.array([goal_plan] if start_plan is None else [goal_plan, start_plan])
        # Every other cell is a node: a quarter of the work, and the clearances stay as exact.
        self._clearance = floor.clearance[::2, ::2]
        rows, columns = (2 * np.arange(count) for count in self._clearance.shape)
        self._xs = floor.grid.corner[0] + (rows[:, None] + 0.5) * floor.grid.cell
        self._ys = floor.grid.corner[1] + (columns + 0.5) * floor.grid.cell
        self._points = np.stack(np.broadcast_arrays(self._xs, self._ys), axis=-1)
        self._needed = _needed_at_distance(np.min([self._distances_from(end) for end in self.ends], axis=0))

    def path(self) -> Floats | None:
        """Points (N, 2) from the start, or from a free spot that is chosen here, to the goal. None if there is none."""
        costs, parents = self._spread()
        reached = self._starts_among(np.isfinite(costs))
        if not reached.any():
            return None
        node = int(np.where(reached, self._start_costs(costs), np.inf).argmin())
        if self._whim is not None and self.start is None:
            return Routes(self.floor, self.goal, self._points.reshape(-1, 2)[node], whim=self._whim).path()
        nodes = [node]
        while parents[nodes[-1]] >= 0:
            nodes.append(parents[nodes[-1]])
        points = self._points.reshape(-1, 2)[nodes]
        return self._smooth(np.r_[[points[0] if self.start is None else self.start], points[1:-1], [self.goal]])

    def are_open(self) -> bool:
        """Whether there is a path."""
        return bool(self._starts_among(np.isfinite(self._spread()[0])).any())

    def narrowest(self) -> tuple[Floats, float] | None:
        """Where the widest way is narrowest, and its clearance there. None if no way is open at all."""
        margins = self._clearance - self._needed + CLEARANCE
        goal = self._node(self.goal)
        starts = self._possible_starts()

        def region(clearance: float) -> Bools:
            labels = labelled((margins >= clearance) & (self._clearance > CELL), by_corners=True)[0]
            return (labels == labels[goal]) & (labels > 0)

        low = 2 * CELL
        high = CLEARANCE
        if not (region(low) & starts).any():
            return None
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            low, high = (middle, high) if (region(middle) & starts).any() else (low, middle)
        # The pinch is on the way out that the lower clearance opens.
        costs, parents = self._spread(region(low))
        nodes = [int(np.where(starts, costs, np.inf).argmin())]
        while parents[nodes[-1]] >= 0:
            nodes.append(parents[nodes[-1]])
        pinch = nodes[int(margins.ravel()[nodes].argmin())]
        return self._points.reshape(-1, 2)[pinch], float(self._clearance.ravel()[pinch])

    def _distances_from(self, point_plan: Floats) -> Floats:
        return np.sqrt((self._xs - point_plan[0]) ** 2 + (self._ys - point_plan[1]) ** 2)

    def _node(self, point_plan: Floats) -> tuple[int, int]:
        row, column = np.clip(np.round(self.floor.grid.to_cells(point_plan) / 2), 0, np.array(self._needed.shape) - 1)
        return int(row), int(column)

    def _possible_starts(self) -> Bools:
        if self.start is None:
            away = self._distances_from(np.zeros(2))
            is_free = (self._clearance >= CLEARANCE) & self.floor.is_out_of_the_way[::2, ::2]
            return (away >= START_FROM) & (away <= self._furthest) & is_free
        chosen = np.zeros(self._needed.shape, bool)
        chosen[self._node(self.start)] = True
        return chosen

    def _starts_among(self, connected: Bools) -> Bools:
        """In a small room a chosen start may be nearer than usual, but not in a mere pocket between furniture."""
        starts = connected & self._possible_starts()
        if starts.any() or self.start is not None:
            return starts
        roomy = connected & (self._clearance >= CLEARANCE)
        if not roomy.any():
            return roomy
        spacing = 2 * self.floor.grid.cell
        swept = distances_to(roomy) * spacing <= CLEARANCE + spacing
        if (swept & (self._clearance > 0)).sum() * spacing**2 < SMALLEST_ROOM and not self._is_walled_in():
            return starts
        is_a_walk = self._distances_from(self.goal) >= SHORTEST_ROUTE
        return roomy & is_a_walk & self.floor.is_out_of_the_way[::2, ::2]

    def _is_walled_in(self) -> bool:
        """Whether the goal is in a cubicle, which is a room however small."""
        floor = self.floor
        areas, _ = labelled(~floor.blocked & floor.floored)
        area = areas == areas[tuple(2 * np.array(self._node(self.goal)))]
        rim = grown(area) & floor.blocked
        return bool(rim.any() and floor.walled[rim].mean() > _CUBICLES_WALLED_SHARE)

    def _start_costs(self, costs: Floats) -> Floats:
        """A good start is roomy, about 2 m off, more in front than not, and a direct walk away."""
        away = np.maximum(self._distances_from(np.zeros(2)), _NEAREST_START)
        detour = np.minimum(costs, _HIGHEST_COST) - self._distances_from(self.goal)
        cramped = np.maximum(_ROOMY - self._clearance, 0.0)
        in_front = _FRONT_REWARD * self._points[..., 0] / away
        heading = self._whim.start_heading if self._whim else self.floor.crowd.start_heading
        if heading is not None:
            in_front = _SIDE_REWARD * (self._points @ (np.cos(heading), np.sin(heading))) / away
        best = self._whim.start_distance if self._whim else _BEST_START
        return np.abs(away - best) + _DETOUR_COST * detour + _CRAMPED_COST * cramped - in_front

    def _spread(self, allowed: Bools | None = None) -> tuple[Floats, Ints]:
        """Each node's cost to the goal, and the next node on its way there."""
        allowed = self._clearance >= self._needed if allowed is None else allowed
        tolls = np.where(allowed, tolls_for(self._clearance), np.inf)
        if self._whim is not None and self.start is not None:  # a start is chosen by its plain cost
            tolls *= self._whim.tolls_at(self._points)
        return spread_over(tolls, self._node(self.goal), 2 * self.floor.grid.cell)

    def _smooth(self, points: Floats) -> Floats:
        """The smoothest version of a path that keeps its clearance."""
        even = resample(points, _PATH_STEP)
        clearances = self.floor.clearance_at(even)
        least = np.minimum(clearance_needed(even, self.ends), clearances)
        roomy = np.maximum(least, np.minimum(clearances - _SMOOTHING_MAY_COST, _ENOUGH_CLEARANCE))
        for sigma in _SMOOTHINGS:
            smooth = smoothed(even, sigma)
            if (self.floor.clearance_at(smooth) >= roomy - _CLEARANCE_SLACK).all():
                return smooth
        return even


def tolls_for(clearances: Floats) -> Floats:
    """What a metre costs with so much room."""
    return 1 + _CRAMPED_TOLL * (np.maximum(_ROOMY - clearances, 0.0) / (_ROOMY - CLEARANCE)) ** 2


def clearance_needed(points: Floats, ends: Floats) -> Floats:
    """At points (..., 2) of a walk. A person stands closer to things at its ends (N, 2) than they walk past them."""
    return _needed_at_distance(np.linalg.norm(points[..., None, :] - ends, axis=-1).min(axis=-1))


def _needed_at_distance(to_end: Floats) -> Floats:
    return np.interp(to_end, (_END_ZONE / 2, _END_ZONE), (END_CLEARANCE - CELL, CLEARANCE))


def distances_along(points: Floats) -> Floats:
    return np.r_[0.0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]


def points_at(points: Floats, distances: Floats) -> Floats:
    walked = distances_along(points)
    return np.stack([np.interp(distances, walked, axis) for axis in points.T], axis=-1)


def resample(points: Floats, step: float) -> Floats:
    length = distances_along(points)[-1]
    return points_at(points, np.linspace(0, length, max(round(length / step), 2) + 1))
