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
from ...plan.plan import Plan, Task
from ...plan.stage import PoseKey
from ...solver.limits import Limits
from .footing import Footing, footing_of
from .loads import moves_by_hands
from .surroundings import Surroundings, tasks_around

GROUND_HEIGHT = 0.03  # a rug or a sill counts as floor up to here
_SEEN_GAP = 0.02


class Pressed(NamedTuple):
    """Each sphere's depth (N, S) in the floor and in the nearest obstacle, negative if clear, and that one's name."""

    floor: Floats
    depths: Floats
    names: np.ndarray


@dataclass(frozen=True, eq=False)
class Take:
    """`defaults` give way to the clip's own limits, and those to the user's `changes`."""

    plan: Plan
    poses_world: Poses
    defaults: Mapping[str, float]
    changes: Mapping[str, float]

    def __len__(self) -> int:
        return len(self.poses_world)

    @property
    def skeleton(self) -> Skeleton:
        return self.poses_world.skeleton

    @cached_property
    def world_to_kimodo(self) -> Floats:
        return inverted(self.plan.actor.kimodo_to_world)

    @cached_property
    def poses(self) -> Poses:
        return self.poses_world.transformed(self.world_to_kimodo)

    @cached_property
    def moves(self) -> dict[str, Floats]:
        moves = moves_by_hands(self.plan, self.poses_world)
        return {name: self.world_to_kimodo @ move @ self.plan.actor.kimodo_to_world for name, move in moves.items()}

    @cached_property
    def planned_moves(self) -> dict[str, Floats]:
        return {
            name: self.world_to_kimodo @ path @ np.linalg.pinv(path[0]) @ self.plan.actor.kimodo_to_world
            for name, path in self.plan.objects.items()
        }

    @cached_property
    def surroundings(self) -> Surroundings | None:
        return None if self.plan.scene is None else Surroundings(self.plan, self.moves)

    @cached_property
    def planned_surroundings(self) -> Surroundings | None:
        return None if self.plan.scene is None else Surroundings(self.plan, self.planned_moves)

    @cached_property
    def pressed(self) -> Pressed:
        return pressed_into(self.surroundings, np.arange(len(self)), self.poses)

    @cached_property
    def footing(self) -> Footing:
        return footing_of(self.poses, -self.pressed.floor)

    def blank(self) -> Floats:
        return np.full(len(self), np.nan)

    def key_of(self, task: Task) -> PoseKey | None:
        return next((key for key in self.plan.actor.keys if key.frame == task.key_frame), None)

    def held_frames(self, task: Task) -> Ints:
        """From a task's key pose to the end of its stage."""
        last = next(stage.last_frame for stage in self.plan.actor.stages if stage.last_frame >= task.key_frame)
        return np.arange(task.key_frame, last + 1)

    def limits(self, code: str, part: str = "", changed: bool = True) -> Floats:
        """(T,)"""
        plan, changes = self.plan, self.changes if changed else {}
        by_span = [
            max(
                Limits(self.defaults, plan.settings.limits, table, changes).of(code, part)
                for table in [task.limits for task in tasks_around(plan, span)] or [{}]
            )
            for span in range(len(plan.actor.tasks) + 1)
        ]
        return np.array(by_span)[np.searchsorted([task.key_frame for task in plan.actor.tasks], np.arange(len(self)))]


def pressed_into(surroundings: Surroundings | None, frames: Ints, poses_kimodo: Poses) -> Pressed:
    skeleton, centres = poses_kimodo.skeleton, poses_kimodo.sphere_centres
    radii = skeleton.spheres.radii
    pressed = Pressed(radii - centres[..., 1], np.full(centres.shape[:2], -np.inf), np.full(centres.shape[:2], None))
    if surroundings is None:
        return pressed
    # A query costs more the further it reaches, so small spheres go by themselves.
    for spheres in np.array_split(np.argsort(radii), min(4, len(radii))):
        found = surroundings.nearest(frames, centres[:, spheres], radii[spheres].max() + _SEEN_GAP)
        depths, drops = radii[spheres] - found.distances, np.abs(centres[:, spheres, 1] - found.heights)
        is_ground = (found.heights < GROUND_HEIGHT) & (drops >= 0.7 * found.distances)
        pressed.floor[:, spheres] = np.maximum(pressed.floor[:, spheres], np.where(is_ground, depths, -np.inf))
        pressed.depths[:, spheres], pressed.names[:, spheres] = np.where(is_ground, -np.inf, depths), found.names
    return pressed
