"""A whole shot's preview: every actor from its first frame to its last, breathing while they wait."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.stepwise import Stepwise
from ...body.poses import Poses
from ...body.rig import rig_of
from ...plan.motion import Motion
from ...plan.plan import Plan
from ...plan.stage import PoseKey
from ...results import SceneResult
from ...shot_plans import object_paths, plans_of
from ..fingering import with_fingers_stepwise
from .breathing import breathing
from .compose import Walker, preview_stepwise


class Ensemble(NamedTuple):
    """Each actor's motion by their name, and the matrices (T, 4, 4) of all that is moved."""

    motions: Mapping[str, Motion]
    objects: Mapping[str, Floats]


def ensemble_of(
    result: SceneResult, walker_for: Callable[[Plan], Stepwise[Walker | None]] | None = None
) -> Stepwise[Ensemble]:
    assert result.shot is not None
    frame_count = result.shot.frame_count
    objects = object_paths(result.shot, np.arange(frame_count))
    motions = {}
    for plan in plans_of(result).values():
        walker = (yield from walker_for(plan)) if walker_for else None
        own = yield from with_fingers_stepwise(plan, (yield from preview_stepwise(plan, walker)))
        start = plan.actor.start_frame
        for name, _, first, last in plan.actor.carries:  # a load keeps to the hands, which sway a little
            objects[name][start + first : start + last + 1] = own.objects[name][first : last + 1]
        yield f"Posing {plan.actor.name}"
        motions[plan.actor.name] = _through_the_shot(plan, own, frame_count)
    for one in result.shot.performances:
        if one.standing is not None:  # the others keep clear of this pose, and not of a rig's own
            motions[one.actor.name] = Motion(Poses.of([one.standing]).rows([0] * frame_count))
    return Ensemble(motions, objects)


def _through_the_shot(plan: Plan, own: Motion, frame_count: int) -> Motion:
    start = plan.actor.start_frame
    before = _idle(plan, own.poses.rows([0] * start), is_last=False)
    after = _idle(plan, own.poses.rows([-1] * (frame_count - start - len(own))), is_last=True)
    rows = np.clip(np.arange(frame_count) - start, 0, len(own) - 1)
    return Motion(Poses.joined([before, own.poses, after]), fingers=None if own.fingers is None else own.fingers[rows])


def _idle(plan: Plan, poses: Poses, is_last: bool) -> Poses:
    """The last pose keeps the contacts of the last phase. Breath fades in and out, to meet the clip."""
    if not len(poses):
        return poses
    actor = plan.actor
    task = actor.tasks[-1]
    phase = replace(task.phases[-1], first_frame=0, key_frame=0, last_frame=len(poses) - 1, load=None)
    tasks = (replace(task, phases=(phase,)),) if is_last else ()
    idler = replace(actor, tasks=tasks, keys=(PoseKey(len(poses) - 1, poses[0]),))
    return breathing(poses, idler, rig_of(poses.skeleton, plan.settings.device))
