"""Do the motions of one shot's actors go into each other?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...body.poses import Poses
from ...body.skeleton import Skeleton
from ...plan.plan import Plan
from ...solver.sweeps import Sweep
from .review import Review
from .series import Series

CODE = "people"


class Player(NamedTuple):
    """An actor's motion. They keep its first pose until their start frame, and its last ever after."""

    name: str
    start_frame: int
    skeleton: Skeleton
    sweep: Sweep

    @classmethod
    def of(cls, plan: Plan, poses_world: Poses) -> "Player":
        return cls(plan.actor.name, plan.actor.start_frame, poses_world.skeleton, Sweep.of_poses(poses_world))

    def rows_at(self, frames: np.ndarray) -> np.ndarray:
        return np.clip(frames - self.start_frame, 0, len(self.sweep) - 1)


def among(review: Review, player: Player, others: Sequence[Player], limit: float) -> Review:
    """The review with one more measure. A meeting before or after the clip counts on its first or last frame."""
    return (
        replace(review, measures={**review.measures, CODE: tuple(_depths(player, others, limit))}) if others else review
    )


def _depths(player: Player, others: Sequence[Player], limit: float) -> Iterator[Series]:
    skeleton = player.skeleton
    part_of = np.array([skeleton.parts.index(part) for part in skeleton.spheres.parts])
    depths = np.zeros((len(skeleton.parts), len(player.sweep)))
    names = np.full(depths.shape, None)
    for other in others:
        first = min(one.start_frame for one in (player, other))
        frames = np.arange(first, max(one.start_frame + len(one.sweep) for one in (player, other)))
        near = player.sweep.gaps_to(other.sweep, 0.0, (player.rows_at(frames), other.rows_at(frames)))
        own = np.zeros_like(depths)
        np.maximum.at(own, (part_of[near.spheres], near.own_rows), -near.gaps)
        names[own > depths] = other.name
        depths = np.maximum(depths, own)
    for part, values, obstacles in zip(skeleton.parts, depths, names, strict=True):
        yield Series(part, values, limit, obstacles, is_split_by_obstacle=True)
