"""The walk to a slot: a route if there is one, and otherwise the reason."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..arrays import Floats, vec3
from ..coordinates import inverted, plan_to_world, transform_points
from ..input_limits import MAX_ROUTE_METRES
from ..scene.floors import lowest_point
from ..scene.height_map import Grid
from ..scene.model import Scene
from ..scene.obstacles import Obstacles
from ..scene.routes import CELL, CLEARANCE, END_CLEARANCE, START_FROM, START_TO, Bulk, FloorMap, Routes
from .reasons import Reason

_DETOURS = (2.0, 12.0)  # how far a route from a given start may stray: a quick try, then a thorough one
_GROUND_LEVEL = 0.5


class Approach:
    """Walks to the slot at a stance frame's origin, for a body of some height."""

    def __init__(
        self,
        scene: Scene,
        stance_to_world: Floats,
        body_height: float,
        ignored: Collection[str] = (),
        bulk: Bulk | None = None,
    ) -> None:
        self._scene, self._height, self._ignored = scene, body_height, ignored
        self._bulk = bulk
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
                return Reason.of("start_distance", None, None, self._world(start), float(distances[0]), limit)
            goals = goals[distances >= shortest]
        for detour in _DETOURS[:1] if start is None else _DETOURS:
            for floor in self._floor_maps(start, detour):
                roomy = floor.clearance_at(goals) >= END_CLEARANCE
                routes = Routes(floor, goals[roomy.argmax()], start)
                if roomy.any() and (path := routes.path()) is not None:
                    return floor.grid.to_world(path)
        return self._explain(routes) if self._bulk is None else self._explain_with_load(routes, self._bulk)

    def _explain_with_load(self, routes: Routes, bulk: Bulk) -> Reason:
        """If the walker alone would get through, the load is to blame: name the gap beside something tall."""
        floor = routes.floor
        unladen = Routes(replace(floor, extra=0.0), routes.goal, routes.start)
        if unladen.path() is None:
            return self._explain(unladen)
        low, high = 0.0, bulk.extra
        for _ in range(5):
            middle = (low + high) / 2
            passes = Routes(replace(floor, extra=middle), routes.goal, routes.start).path() is not None
            low, high = (middle, high) if passes else (low, middle)
        widest = Routes(replace(floor, extra=low), routes.goal, routes.start).path()
        assert widest is not None
        room = replace(floor, blocked=floor.tall, extra=0.0).on_endless_ground().clearance_at(widest)
        return self._beside("carry_gap", widest[room.argmin()], 2 * float(room.min()), 2 * (CLEARANCE + bulk.extra))

    def _floor_maps(self, start: Floats | None, detour: float) -> list[FloorMap]:
        """The floor as modelled and then, on the lowest storey, the open ground that it is taken to lie on."""
        reach = START_TO + 0.6
        corners = np.array([(-reach, -reach), (reach, reach)])
        if start is not None:
            corners = np.array([np.minimum(start, 0) - detour - 1, np.maximum(start, 0) + detour + 1])
            # A detour is of no use far beyond everything that there is to walk around.
            ends = np.r_[transform_points(self._world_to_plan, self._scene_corners())[:, :2], [start, (0.0, 0.0)]]
            corners = np.clip(corners, ends.min(axis=0) - 1.5, ends.max(axis=0) + 1.5)
        grid = Grid.covering(self._plan_to_world, corners[0], corners[1], CELL)
        floor = FloorMap.draw(self._scene, grid, self._height, self._ignored, self._bulk)
        if self._plan_to_world[2, 3] - lowest_point(self._scene) > _GROUND_LEVEL:
            return [floor]
        has_floor = (floor.floored & ~floor.blocked).sum() * CELL**2 > 1.0
        return [floor, floor.on_endless_ground()] if has_floor else [floor.on_endless_ground()]

    def _explain(self, routes: Routes) -> Reason:
        floor = routes.floor
        if routes.start is not None and (room := float(floor.clearance_at(routes.start)[0])) < END_CLEARANCE:
            return self._beside("start_blocked", routes.start, room, END_CLEARANCE)
        if (room := float(floor.clearance_at(routes.goal)[0])) < END_CLEARANCE:
            return self._beside("narrow_gap", routes.goal, 2 * room, 2 * END_CLEARANCE)
        if (pinch := routes.narrowest()) is not None:
            return self._beside("narrow_gap", pinch[0], 2 * pinch[1], 2 * CLEARANCE)
        origin = f"any spot {START_FROM:g} m away" if routes.start is None else "the start point"
        return Reason.of("no_route", f"it is closed off from {origin}", None, self._world(routes.goal))

    def _beside(self, code: str, point_plan: Floats, value: float, limit: float) -> Reason:
        """A reason that names what stands nearest to a walker at a point."""
        point = np.array(self._world(point_plan))
        reach = max(CLEARANCE, value / 2) + 0.1
        near = self._scene.solids_within(point - reach, point + np.array([reach, reach, self._height]))
        obstacles = Obstacles([item for item in near if item.name not in self._ignored], self._plan_to_world)
        column = np.array([(*point_plan, height) for height in np.arange(reach + 0.02, self._height, 0.05)])
        hits = obstacles.nearest(column, reach)
        return Reason.of(code, None, obstacles.name(hits.obstacles[hits.distances.argmin()]), vec3(point), value, limit)

    def _scene_corners(self) -> Floats:
        return np.concatenate([item.corners_world for item in self._scene.solids])

    def _world(self, point_plan: Floats) -> tuple[float, float, float]:
        return vec3(transform_points(self._plan_to_world, (*point_plan, 0.0)))
