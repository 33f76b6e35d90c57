"""The scene's one obstacle query, asked over the frames of a motion. Points and moves are in Kimodo's space."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.coordinates import transform_points
from ...plan.plan import Plan, Task
from ...scene.surroundings import Surroundings


class Found(NamedTuple):
    """Arrays (N, K): infinite distances, NaN heights and no names where nothing was found."""

    distances: Floats
    heights: Floats
    names: np.ndarray


@dataclass(frozen=True, eq=False)
class MovingScene:
    """Objects that move are not rebuilt: each frame's queries are taken back to where the object began."""

    plan: Plan
    at_start: Surroundings
    moves: Mapping[str, Floats]
    """Each moving object's rigid move (T, 4, 4) from its start."""

    @classmethod
    def of(cls, plan: Plan, moves: Mapping[str, Floats]) -> "MovingScene | None":
        """A plan with no scene has none."""
        if plan.scene is None:
            return None
        known = {name: move for name, move in moves.items() if name in plan.scene}
        return cls(plan=plan, at_start=plan.surroundings_at(0), moves=known)

    def only(self, name: str) -> "MovingScene":
        """One object's family, which counts even where a task ignores it."""
        return replace(self, at_start=self.at_start.only(name))

    def without(self, name: str) -> "MovingScene":
        return replace(self, at_start=self.at_start.without(name))

    def nearest(self, frames: Ints, points: Floats, reach: float) -> Found:
        """The nearest surface to points (N, K, 3) on frames (N,)."""
        return self._query(frames, points, None, reach)

    def cast(self, frames: Ints, origins: Floats, directions: Floats, reach: float) -> Found:
        origins, directions = np.broadcast_arrays(origins, directions)
        return self._query(frames, origins, directions, reach)

    def _query(self, frames: Ints, points: Floats, directions: Floats | None, reach: float) -> Found:
        shape = points.shape[:2]
        kimodo_to_world = self.plan.actor.kimodo_to_world
        found = Found(distances=np.full(shape, np.inf), heights=np.full(shape, np.nan), names=np.full(shape, None))
        for rows, mover, surroundings in self._groups(frames):
            move = np.eye(4)[None] if mover is None else self.moves[mover][frames[rows]]
            local = (points[rows] - move[:, None, :3, 3]) @ move[:, :3, :3]
            obstacles = surroundings.near(
                kimodo_to_world, transform_points(kimodo_to_world, local.reshape(-1, 3)), reach
            )
            if not obstacles.objects:
                continue
            if directions is None:
                hits = obstacles.nearest(local, reach)
            else:
                hits = obstacles.cast(local, directions[rows] @ move[:, :3, :3], reach)
            heights = (hits.points * move[:, None, 1, :3]).sum(axis=-1) + move[:, None, 1, 3]
            names = np.array([mover or item.name for item in obstacles.objects], object)[np.maximum(hits.obstacles, 0)]
            nearer = (hits.obstacles >= 0) & (hits.distances < found.distances[rows])
            for kept, new in zip(found, (hits.distances, heights, names), strict=True):
                kept[rows] = np.where(nearer, new, kept[rows])
        return found

    def _groups(self, frames: Ints) -> Iterator[tuple[Ints, str | None, Surroundings]]:
        """For the rows of each span: all that stands still, and then each object that moves, with its name."""
        spans = spans_of(self.plan, frames)
        for span in np.unique(spans):
            rows = np.flatnonzero(spans == span)
            surroundings = self.at_start
            if surroundings.kept is None:
                tasks = tasks_around(self.plan, span)
                surroundings = surroundings.without(*(name for task in tasks for name in task.ignored_obstacles))
            yield rows, None, surroundings.without(*self.moves)
            for mover in self.moves:
                family = (surroundings.scene[name] for name in surroundings.family(mover))
                yield rows, mover, surroundings.only_parts(filter(surroundings.counts, family))


def spans_of(plan: Plan, frames: Ints) -> Ints:
    """A span runs from after one task's key pose up to the next."""
    return np.searchsorted([task.key_frame for task in plan.actor.tasks], frames)


def tasks_around(plan: Plan, span: int) -> tuple[Task, ...]:
    """The way out of a slot is held to that slot's rules too."""
    return plan.actor.tasks[max(span - 1, 0) : span + 1]
