"""A clip's motion on another body than the one that it was made on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base.arrays import unit
from ..base.curves import smoothed
from ..base.stepwise import finish
from ..body.hands import HANDS
from ..body.poses import Poses
from ..body.skeleton import Skeleton
from ..plan.motion import Motion
from ..plan.plan import Plan, Route
from ..plan.stage import PoseKey
from ..retarget.goals import palms_of
from ..retarget.plans import with_keys_exchanged
from .preview.compose import preview_stepwise

_SWAY_FRAMES = 6.0
_STEPPED_AGAIN = "its strides are too long for the character, which takes steps of its own along the same path"


def recast(
    plan: Plan, motion: Motion, target: Skeleton, source_keys: Sequence[PoseKey], target_keys: Sequence[PoseKey]
) -> tuple[Motion, tuple[str, ...]]:
    """In the world, and with warnings. The keys say which poses of the two bodies stand for each other."""
    poses, is_strained = with_keys_exchanged(plan.actor, motion.poses, target, source_keys, target_keys)
    objects = dict(motion.objects)
    for carry in plan.actor.carries:
        if carry.object in objects and carry.hands and carry.first_frame < len(poses):
            hands = [HANDS.index(hand) for hand in carry.hands]
            shifts = (palms_of(poses) - palms_of(motion.poses))[:, hands].mean(axis=1)
            held = np.clip(np.arange(len(poses)), carry.first_frame, carry.last_frame)
            objects[carry.object] = objects[carry.object].copy()
            objects[carry.object][:, :3, 3] += shifts[held] - shifts[carry.first_frame]
    moved = Motion(poses, objects)
    if is_strained and plan.scene is not None and len(poses) == plan.frame_count:
        return _stepped_again(plan, moved), (_STEPPED_AGAIN,)
    return moved, ()


def _stepped_again(plan: Plan, motion: Motion) -> Motion:
    """The preview's walk along the motion's own path, between the motion's own phases."""
    actor = plan.actor
    poses: Poses = motion.poses
    frames = actor.route.frames
    spots = np.c_[smoothed(poses.root_positions, _SWAY_FRAMES)[frames, :2], actor.route.positions[:, 2]]
    route = Route(frames, spots, unit(smoothed(poses.fronts, _SWAY_FRAMES)[frames]))
    tasks = []
    for task in actor.tasks:
        phases = (
            replace(
                phase,
                pose=poses[phase.key_frame],
                track=poses.rows(np.maximum(np.arange(phase.first_frame - 1, phase.key_frame + 1), 0)),
            )
            for phase in task.phases
        )
        tasks.append(replace(task, phases=tuple(phases)))
    own = replace(actor, skeleton=poses.skeleton, route=route, tasks=tuple(tasks))
    return finish(preview_stepwise(replace(plan, actors=(own,), objects={**plan.objects, **motion.objects})))
