"""The walk to a slot: a route if there is one, and otherwise the reason."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, vec3
from ..base.coordinates import inverted, plan_to_world, transform_points
from ..base.input_limits import MAX_PATH_METRES, MAX_ROUTE_METRES
from ..scene.crowd import NOBODY, Distance
from ..scene.height_map import Grid
from ..scene.routes import (
    CELL,
    END_CLEARANCE,
    SHORTEST_ROUTE,
    START_TO,
    Bulk,
    FloorMap,
    Routes,
    Whim,
    clearance_needed,
    distances_along,
    points_at,
)
from ..scene.surroundings import Surroundings
from .blockages import Blockages
from .reasons import Reason

_DETOURS = (2.0, 12.0)  # how far a route from a given start may stray: a quick try, then a thorough one
_FURTHER_STARTS = (6.0, 12.0, 24.0)  # where others pass over all the floor nearby
_NEAR_THE_END = 1.0
_ONE_STEP = 0.3
_AROUND_A_START = 0.6


class Approach:
    """Walks to the slot at a stance frame's origin, for a body of some height."""

    def __init__(
        self,
        surroundings: Surroundings,
        stance_to_world: Floats,
        body_height: float,
        bulk: Bulk | None = None,
        whim: Whim | None = None,
    ) -> None:
        self._surroundings = surroundings.keeping(Distance.ON_A_WALK)
        self._scene = surroundings.scene
        self._height = body_height
        self._bulk = bulk
        self._whim = whim
        self._furthest_start = max(START_TO, whim.start_distance if whim else 0.0)
        self._plan_to_world = plan_to_world(stance_to_world[:3, 3], stance_to_world[:3, 2])
        self._world_to_plan = inverted(self._plan_to_world)

    def walk(self, goals_world: Floats, start_xy: tuple[float, float] | None, shortest: float) -> Floats | Reason:
        """A path (N, 3) on the floor, to the first of the goals (G, 3) that has room."""
        goals = transform_points(self._world_to_plan, goals_world)[:, :2]
        start = None if start_xy is None else transform_points(self._world_to_plan, (*start_xy, 0.0))[:2]
        if start is not None:
            distances = np.linalg.norm(goals - start, axis=1)
            if distances[0] > MAX_ROUTE_METRES or distances.max() < shortest:
                limit = MAX_ROUTE_METRES if distances[0] > MAX_ROUTE_METRES else shortest
                return Reason.of(
                    "start_distance", point_world=self._world(start), value=float(distances[0]), limit=limit
                )
            goals = goals[distances >= shortest]
        for detour in _DETOURS[:1] if start is None else _DETOURS:
            floor = self._floor_map(start, detour)
            roomy = floor.clearance_at(goals) >= END_CLEARANCE
            goal = goals[roomy.argmax()]
            if (
                roomy.any()
                and (path := Routes(floor, goal, start, self._furthest_start, self._whim).path()) is not None
            ):
                return floor.grid.to_world(path)
        if start is None and roomy.any() and Routes(replace(floor, crowd=NOBODY), goal).are_open():
            return self._from_further_off(goal)
        if start is not None and not floor.has_floor_at(start[None])[0]:
            return Reason.of("start_off_floor", point_world=self._world(start))
        return Blockages(self._surroundings, floor, self._height, self._bulk).explain(goal, start)

    def _from_further_off(self, goal: Floats) -> Floats | Reason:
        for furthest in _FURTHER_STARTS:
            floor = self._floor_map_of(self._near_the_scene((furthest + _AROUND_A_START) * np.array([[-1], [1]]), goal))
            if (path := Routes(floor, goal, furthest=furthest).path()) is not None:
                return floor.grid.to_world(path)
        return Reason.of("no_start", point_world=self._world(goal))

    def walk_from_a_door(self, goals_world: Floats) -> Floats | Reason:
        """From a door of the slot's room. If it has none at a walk's distance, from a free spot."""
        room = next((room for room in self._scene.rooms if room.holds(self._plan_to_world[:3, 3])), None)
        refusals = []
        for start in filter(self._surroundings.crowd.leaves_free, room.starts_world() if room else ()):
            path = self.walk(goals_world, (start[0], start[1]), SHORTEST_ROUTE)
            if not isinstance(path, Reason):
                return path
            refusals.append(path)
        if not refusals or any(reason.code == "start_distance" for reason in refusals):
            return self.walk(goals_world, None, SHORTEST_ROUTE)
        reason = min(refusals, key=lambda reason: reason.code in ("start_blocked", "start_off_floor"))
        return replace(reason, code="door_blocked") if reason.code == "start_blocked" else reason

    def follow(self, given_world: Floats, goals_world: Floats) -> tuple[Floats | None, Reason | None]:
        """The user's path (N, 3), ended on a goal, and what is wrong with it. It is never bent around anything."""
        given, goals = (transform_points(self._world_to_plan, points)[:, :2] for points in (given_world, goals_world))
        length = float(distances_along(given)[-1])
        reach = np.linalg.norm(given, axis=1)
        if length > MAX_PATH_METRES:
            return None, Reason.of(
                "path_length", point_world=self._world(given[0]), value=length, limit=MAX_PATH_METRES
            )
        if reach.max() > MAX_ROUTE_METRES:
            far = self._world(given[reach.argmax()])
            return None, Reason.of("start_distance", point_world=far, value=float(reach.max()), limit=MAX_ROUTE_METRES)
        path = _up_to(_densely(given), goals[0])
        if np.linalg.norm(path[-1] - goals[0]) > _ONE_STEP:
            rest = self.walk(goals_world, self._world(path[-1])[:2], 0.0)
            if isinstance(rest, Reason):
                return None, self._fault_of(path) or rest
            path = np.r_[path, transform_points(self._world_to_plan, rest)[1:, :2]]
        else:
            path = _densely(np.r_[path[:1], path[1:-1], goals[:1]])
        if (length := float(distances_along(path)[-1])) < SHORTEST_ROUTE:
            return None, Reason.of("path_length", point_world=self._world(path[0]), value=length, limit=SHORTEST_ROUTE)
        return transform_points(self._plan_to_world, np.insert(path, 2, 0.0, axis=1)), self._fault_of(path)

    def _fault_of(self, path: Floats) -> Reason | None:
        """The tightest spot of the first stretch that is too tight."""
        floor = self._floor_map_of(np.array([path.min(axis=0) - 1, path.max(axis=0) + 1]))
        room = floor.clearance_at(path)
        needed = clearance_needed(path, path[[0, -1]])
        tight = room < needed - CELL  # another planner's map has other cells
        if not tight.any():
            return None
        first = int(tight.argmax())
        worst = first + int(room[first : first + int(np.r_[tight[first:], False].argmin())].argmin())
        blockages = Blockages(self._surroundings, floor, self._height, self._bulk)
        return blockages.beside("path_blocked", path[worst], float(room[worst]), float(needed[worst]))

    def _floor_map(self, start: Floats | None, detour: float) -> FloorMap:
        reach = self._furthest_start + _AROUND_A_START
        corners = np.array([(-reach, -reach), (reach, reach)])
        if start is not None:
            corners = np.array([np.minimum(start, 0) - detour - 1, np.maximum(start, 0) + detour + 1])
            corners = self._near_the_scene(corners, start)
        return self._floor_map_of(corners)

    def _near_the_scene(self, corners: Floats, point: Floats) -> Floats:
        """A map is of no use far beyond a point and everything that there is to walk around."""
        ends = np.r_[transform_points(self._world_to_plan, self._scene_corners())[:, :2], [point, (0.0, 0.0)]]
        return np.clip(corners, ends.min(axis=0) - 1.5, ends.max(axis=0) + 1.5)

    def _floor_map_of(self, corners: Floats) -> FloorMap:
        grid = Grid.covering(self._plan_to_world, corners[0], corners[1], CELL)
        return FloorMap.draw(self._surroundings, grid, self._height, self._bulk)

    def _scene_corners(self) -> Floats:
        return np.concatenate([item.corners_world for item in self._scene.solids])

    def _world(self, point_plan: Floats) -> tuple[float, float, float]:
        return vec3(transform_points(self._plan_to_world, (*point_plan, 0.0)))


def _densely(points: Floats) -> Floats:
    """The same line with a point in every cell, and all its corners."""
    walked = distances_along(points)
    return points_at(points, np.union1d(walked, np.arange(0.0, walked[-1], CELL)))


def _up_to(path: Floats, goal: Floats) -> Floats:
    """A path may run on to the seat itself. It is cut where it comes nearest to the goal on its way in."""
    gaps = np.linalg.norm(path - goal, axis=1)
    entry = int(np.flatnonzero(np.r_[True, gaps[:-1] > _NEAR_THE_END])[-1])
    return path[: entry + int(gaps[entry:].argmin()) + 1]
