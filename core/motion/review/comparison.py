"""A motion beside its plan, with what several measures derive from the two. All is in Kimodo's space."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.coordinates import inverted
from ...body.poses import Poses
from ...body.skeleton import Skeleton
from ...plan.footing import Footing, footing_of
from ...plan.plan import Actor, Plan
from ...solver.limits import Limits
from .loads import moves_by_hands
from .moving_scene import MovingScene, spans_of, tasks_around

GROUND_HEIGHT = 0.03  # a rug or a sill counts as floor up to here
_SEEN_GAP = 0.02
_SIZE_GROUPS = 4
_FROM_BELOW = 0.7  # the least cosine from straight down at which a surface counts as ground


class Depths(NamedTuple):
    """Each sphere's depth (N, S) in the floor and in the nearest obstacle, negative if clear, and that one's name."""

    floor: Floats
    obstacle: Floats
    names: np.ndarray


@dataclass(frozen=True, eq=False)
class Comparison:
    """The user's `changed_limits` win over the plan's own."""

    plan: Plan
    poses_world: Poses
    changed_limits: Mapping[str, float]

    def __len__(self) -> int:
        return len(self.poses_world)

    @property
    def actor(self) -> Actor:
        return self.plan.actor

    @property
    def skeleton(self) -> Skeleton:
        return self.poses_world.skeleton

    @cached_property
    def world_to_kimodo(self) -> Floats:
        return inverted(self.actor.kimodo_to_world)

    @cached_property
    def poses(self) -> Poses:
        return self.poses_world.transformed(self.world_to_kimodo)

    @cached_property
    def moves(self) -> dict[str, Floats]:
        moves = moves_by_hands(self.plan, self.poses_world)
        own = {name: self.world_to_kimodo @ move @ self.actor.kimodo_to_world for name, move in moves.items()}
        return self.planned_moves | own

    @cached_property
    def planned_moves(self) -> dict[str, Floats]:
        return {
            name: self.world_to_kimodo @ path @ np.linalg.pinv(path[0]) @ self.actor.kimodo_to_world
            for name, path in {**self.plan.moved_by_others, **self.plan.objects}.items()
        }

    @cached_property
    def scene(self) -> MovingScene | None:
        """Its objects go where the motion's own hands take them."""
        return MovingScene.of(self.plan, self.moves)

    @cached_property
    def planned_scene(self) -> MovingScene | None:
        return MovingScene.of(self.plan, self.planned_moves)

    @cached_property
    def depths(self) -> Depths:
        return depths_in(self.scene, np.arange(len(self)), self.poses)

    @cached_property
    def footing(self) -> Footing:
        return footing_of(self.poses, -self.depths.floor)

    def blank(self) -> Floats:
        """Values (T,) that ask nothing on any frame."""
        return np.full(len(self), np.nan)

    def no_names(self) -> np.ndarray:
        return np.full(len(self), None)

    def limits(self, code: str, part: str = "", changed: bool = True) -> Floats:
        """A limit (T,) for each frame. Between two tasks, the looser one's holds."""
        plan = self.plan
        changes = self.changed_limits if changed else {}
        by_span = []
        for span in range(len(self.actor.tasks) + 1):
            tables = [task.limits for task in tasks_around(plan, span)] or [{}]
            by_span.append(max(Limits(plan.settings.limits, table, changes).of(code, part) for table in tables))
        return np.array(by_span)[spans_of(plan, np.arange(len(self)))]


def depths_in(scene: MovingScene | None, frames: Ints, poses_kimodo: Poses) -> Depths:
    centres = poses_kimodo.sphere_centres
    radii = poses_kimodo.skeleton.spheres.radii
    shape = centres.shape[:2]
    depths = Depths(floor=radii - centres[..., 1], obstacle=np.full(shape, -np.inf), names=np.full(shape, None))
    if scene is None:
        return depths
    # A query costs more the further it reaches, so small spheres go by themselves.
    for spheres in np.array_split(np.argsort(radii), min(_SIZE_GROUPS, len(radii))):
        found = scene.nearest(frames, centres[:, spheres], radii[spheres].max() + _SEEN_GAP)
        inside = radii[spheres] - found.distances
        drops = np.abs(centres[:, spheres, 1] - found.heights)
        is_ground = (found.heights < GROUND_HEIGHT) & (drops >= _FROM_BELOW * found.distances)
        depths.floor[:, spheres] = np.maximum(depths.floor[:, spheres], np.where(is_ground, inside, -np.inf))
        depths.obstacle[:, spheres] = np.where(is_ground, -np.inf, inside)
        depths.names[:, spheres] = found.names
    return depths
