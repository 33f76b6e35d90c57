"""Why there is no route: what is in the way, where, and by how much."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..base.arrays import Floats, Vec3, unit, vec3
from ..scene.height_map import Grid, cells_taken
from ..scene.model import SceneObject
from ..scene.open_ground import STEP_OVER
from ..scene.rasters import shrunk
from ..scene.routes import CLEARANCE, END_CLEARANCE, SURE_GAP, Bulk, FloorMap, Routes, clearance_needed
from ..scene.surroundings import Surroundings
from .reasons import Reason

_FINE_CELL = 0.005
_NEAR_SIDE_COSINE = 0.7  # from the way to the nearest obstacle
_FAR_SIDE_COSINE = 0.2  # from the opposite way; a point may be a little past the narrowest place
_BISECTIONS = 5


@dataclass(frozen=True, eq=False)
class Blockages:
    """Explains one floor map, which was drawn from these surroundings for a body of this height."""

    surroundings: Surroundings
    floor: FloorMap
    body_height: float
    bulk: Bulk | None

    def explain(self, goal_plan: Floats, start_plan: Floats | None) -> Reason:
        """If the walker alone would get through, the load is to blame."""
        unladen = Routes(replace(self.floor, extra=0.0), goal_plan, start_plan)
        if self.floor.extra > 0 and (path := unladen.path()) is not None:
            return self._too_narrow_for_the_load(unladen, path)
        floor = unladen.floor
        if start_plan is not None and (room := float(floor.clearance_at(start_plan)[0])) < END_CLEARANCE:
            return self.beside("start_blocked", start_plan, room, END_CLEARANCE)
        if (room := float(floor.clearance_at(goal_plan)[0])) < END_CLEARANCE:
            gap = self._gap("narrow_gap", goal_plan)
            return gap or self.beside("end_blocked", goal_plan, room, END_CLEARANCE)
        if (pinch := unladen.narrowest()) is not None:
            point, room = pinch
            return self._gap("narrow_gap", point) or self.beside("narrow_gap", point, 2 * room, self._sure_gap)
        return self._closed_off(unladen)

    def beside(self, code: str, point_plan: Floats, value: float, limit: float, bottom: float = STEP_OVER) -> Reason:
        """A reason that names what stands nearest to a walker at a point, if that is not the floor's edge."""
        grid = self._window(point_plan)
        points = _cell_centres(grid)
        away = np.linalg.norm(points - point_plan, axis=-1)
        nearest = away[~self.floor.has_floor_at(points)].min(initial=np.inf) + self.floor.grid.cell
        name = None
        for item in self.surroundings.solids(*grid.bounds_world(bottom, self.body_height)):
            distance = away[cells_taken([item], grid, bottom, self.body_height)].min(initial=np.inf)
            if distance < nearest:
                nearest = distance
                name = item.name
        return Reason.of(code, obstacle=name, point_world=self._world(point_plan), value=value, limit=limit)

    @property
    def _sure_gap(self) -> float:
        return SURE_GAP + 2 * self.floor.extra

    def _gap(self, code: str, point_plan: Floats, bottom: float = STEP_OVER) -> Reason | None:
        """The gap that a point lies in, measured afresh since a floor map is coarse. None if it is wide enough.

        Its near side is what reaches above `bottom`.
        """
        grid = self._window(point_plan)
        points = _cell_centres(grid)
        tops = self.surroundings.heights(grid, STEP_OVER, self.body_height)
        taken = np.isfinite(tops) | ~self.floor.has_floor_at(points)
        near = taken if bottom <= STEP_OVER else tops > bottom
        near, far = (points[cells & ~shrunk(cells)] - point_plan for cells in (near, taken))
        if not len(near):
            return None
        across = unit(near[np.linalg.norm(near, axis=1).argmin()])
        near = near[near @ across >= _NEAR_SIDE_COSINE * np.linalg.norm(near, axis=1)]
        far = far[-far @ across > _FAR_SIDE_COSINE * np.linalg.norm(far, axis=1)]
        width = float(np.hypot(near[:, :1] - far[:, 0], near[:, 1:] - far[:, 1]).min(initial=np.inf))
        return self.beside(code, point_plan, width, self._sure_gap, bottom) if width < self._sure_gap else None

    def _too_narrow_for_the_load(self, unladen: Routes, widest: Floats) -> Reason:
        """At the place where the widest load that gets through comes nearest to something tall."""
        floor = self.floor
        low = 0.0
        high = floor.extra
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            path = Routes(replace(floor, extra=middle), unladen.goal, unladen.start).path()
            if path is None:
                high = middle
            else:
                low = middle
                widest = path
        room = replace(floor, blocked=floor.tall, floored=np.ones_like(floor.tall), extra=0.0).clearance_at(widest)
        pinch = int((room - clearance_needed(widest, unladen.ends)).argmin())
        code = "narrow_gap" if self.bulk is not None and self.bulk.is_the_walker else "carry_gap"
        gap = self._gap(code, widest[pinch], floor.tall_from)
        return gap or self.beside(code, widest[pinch], 2 * float(room[pinch]), self._sure_gap, floor.tall_from)

    def _closed_off(self, routes: Routes) -> Reason:
        """Things are taken away, the smallest first, until a way opens. So a door is named rather than its wall."""
        grid = self.floor.grid
        things = sorted(self.surroundings.solids(*grid.bounds_world(STEP_OVER, self.body_height)), key=self._bulkiness)

        @cache
        def without(count: int) -> Routes:
            blocked = cells_taken(things[count:], grid, STEP_OVER, self.body_height)
            return Routes(replace(routes.floor, blocked=blocked), routes.goal, routes.start)

        count = bisect_left(range(len(things) + 1), True, lo=1, key=lambda count: without(count).are_open())
        if count <= len(things):
            name = things[count - 1].name
            path = without(count).path()
        else:
            name = None
            count = len(things) + 1
            bridged = replace(without(len(things)).floor, floored=np.ones_like(self.floor.floored))
            path = None if routes.start is None else Routes(bridged, routes.goal, routes.start).path()
        stop = routes.goal
        if path is not None:
            shortfalls = clearance_needed(path, routes.ends) - without(count - 1).floor.clearance_at(path)
            stop = path[int((shortfalls >= min(CLEARANCE / 4, shortfalls.max())).argmax())]
        origin = "from any free spot" if routes.start is None else "from the start point"
        return Reason.of("no_route", part=origin, obstacle=name, point_world=self._world(stop))

    def _bulkiness(self, item: SceneObject) -> tuple[bool, float]:
        """The furniture that is to be used comes last."""
        diagonal = np.linalg.norm(item.corners_world[-1] - item.corners_world[0])
        return item.name in self.surroundings.likeliest, float(diagonal)

    def _window(self, point_plan: Floats) -> Grid:
        reach = self._sure_gap
        return Grid.covering(self.floor.grid.plan_to_world, point_plan - reach, point_plan + reach, _FINE_CELL)

    def _world(self, point_plan: Floats) -> Vec3:
        return vec3(self.floor.grid.to_world(point_plan))


def _cell_centres(grid: Grid) -> Floats:
    return grid.to_plan(np.indices(grid.shape).transpose(1, 2, 0))
