"""The scene as a motion finds it on each frame, in Kimodo's space."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.coordinates import transform_points
from ...plan.plan import Plan, Task
from ...scene.obstacles import Obstacles


class Found(NamedTuple):
    """Arrays (N, K): infinite distances, NaN heights and no names where nothing was found."""

    distances: Floats
    heights: Floats
    names: np.ndarray


class Surroundings:
    """Objects that move are not rebuilt: each frame's queries are taken back to where the object began."""

    def __init__(self, plan: Plan, moves_kimodo: Mapping[str, Floats]) -> None:
        assert plan.scene is not None
        self._plan, self._scene = plan, plan.scene
        self._moves = {name: move for name, move in moves_kimodo.items() if name in plan.scene}

    def family(self, *names: str) -> set[str]:
        return {member for name in names if name in self._scene for member in self._scene.family(name)}

    def nearest(
        self, frames: Ints, points: Floats, reach: float, only: str | None = None, without: Collection[str] = ()
    ) -> Found:
        """The nearest surface to points (N, K, 3) on frames (N,), of one object's family or of all obstacles."""
        return self._query(frames, points, None, reach, only, without)

    def cast(
        self, frames: Ints, origins: Floats, directions: Floats, reach: float, without: Collection[str] = ()
    ) -> Found:
        origins, directions = np.broadcast_arrays(origins, directions)
        return self._query(frames, origins, directions, reach, None, without)

    def _query(
        self,
        frames: Ints,
        points: Floats,
        directions: Floats | None,
        reach: float,
        only: str | None,
        without: Collection[str],
    ) -> Found:
        shape, plan = points.shape[:2], self._plan
        found = Found(np.full(shape, np.inf), np.full(shape, np.nan), np.full(shape, None))
        spans = np.searchsorted([task.key_frame for task in plan.actor.tasks], frames)
        movers = {member: name for name in self._moves for member in self.family(name)}
        wanted = self.family(only) if only else None
        for span in np.unique(spans):
            ignored = () if only else (name for task in tasks_around(plan, span) for name in task.ignored_obstacles)
            skipped, rows = self.family(*ignored, *without), np.flatnonzero(spans == span)
            for mover in (None, *self._moves):
                move = np.eye(4)[None] if mover is None else self._moves[mover][frames[rows]]
                local = (points[rows] - move[:, None, :3, 3]) @ move[:, :3, :3]
                world = transform_points(plan.actor.kimodo_to_world, local.reshape(-1, 3))
                items = [
                    item
                    for item in self._scene.solids_within(world.min(axis=0) - reach, world.max(axis=0) + reach)
                    if movers.get(item.name) == mover
                    and item.name not in skipped
                    and (wanted is None or item.name in wanted)
                ]
                if not items:
                    continue
                obstacles = Obstacles(items, plan.actor.kimodo_to_world, plan.settings.device)
                if directions is None:
                    hits = obstacles.nearest(local, reach)
                else:
                    hits = obstacles.cast(local, directions[rows] @ move[:, :3, :3], reach)
                heights = (hits.points * move[:, None, 1, :3]).sum(axis=-1) + move[:, None, 1, 3]
                names = np.array([mover or item.name for item in items], object)[np.maximum(hits.obstacles, 0)]
                nearer = (hits.obstacles >= 0) & (hits.distances < found.distances[rows])
                for kept, new in zip(found, (hits.distances, heights, names), strict=True):
                    kept[rows] = np.where(nearer, new, kept[rows])
        return found


def tasks_around(plan: Plan, span: int) -> tuple[Task, ...]:
    """A span runs from after one key pose up to the next. Leaving a seat is held to that seat's rules too."""
    return plan.actor.tasks[max(span - 1, 0) : span + 1]
