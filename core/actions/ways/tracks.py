"""Tracks for a plan that was read without them: one of format 1, or one whose keys the user has edited."""

from dataclasses import replace

import numpy as np

from ...base.coordinates import stance_to_world
from ...base.stepwise import Stepwise
from ...body.pose import Pose
from ...body.poses import Poses
from ...body.rig import rig_of
from ...interactions.phase import ObjectMotion
from ...plan.phase import SolvedPhase
from ...plan.plan import Plan, Task
from ...solver.limits import Limits
from ..standing import standing_pose
from .passage import Passage


def with_tracks(plan: Plan) -> Stepwise[Plan]:
    """Each missing track is solved as planning would, through all the keys that its phase has."""
    if all(phase.track is not None for phase in plan.actor.phases):
        return plan
    plan = replace(plan, objects={name: np.array(path) for name, path in plan.objects.items()})
    before = None
    tasks = []
    for task in plan.actor.tasks:
        phases = []
        for phase in task.phases:
            phases.append((yield from _with_track(plan, task, phase, before)))
            before = phases[-1] if phases[-1].track is not None else before
        tasks.append(replace(task, phases=tuple(phases)))
    return replace(plan, actors=(replace(plan.actor, tasks=tuple(tasks)),))


def _with_track(plan: Plan, task: Task, phase: SolvedPhase, before: SolvedPhase | None) -> Stepwise[SolvedPhase]:
    """It rewrites the load's part of the plan's objects in place."""
    actor = plan.actor
    assert actor.skeleton is not None
    keys = {key.frame: key.pose for key in actor.keys if max(phase.first_frame, 1) <= key.frame <= phase.last_frame}
    if phase.track is not None or not keys:
        return phase
    first = max(phase.first_frame - 1, 0)
    follows_a_walk = before is None or bool(
        np.any((before.last_frame < actor.route.frames) & (actor.route.frames <= first))
    )
    start = _walk_end(plan, first, before) if before is None or follows_a_walk else _last_pose(before)
    moves_load = phase.object_motion is not ObjectMotion.NONE and phase.load is not None
    hands = (before if phase.way.is_reversed and before else phase).busy_hands
    # A way that is cut up by keys has its bow in them already.
    is_cut = len([pose for pose in keys.values() if not pose.is_near(keys[max(keys)])]) > 0
    parts = [Poses.of([start])]
    for frame, pose in keys.items():
        if len(parts) > 1 and pose.is_near(start):
            parts.append(Poses.of([pose] * (frame - first)))
        else:
            surroundings = plan.surroundings_at(first, task)
            load = phase.load.object if phase.load and moves_load else None
            passage = Passage(
                rig=rig_of(actor.skeleton, plan.settings.device),
                limits=Limits(plan.settings.limits, task.limits),
                surroundings=surroundings,
                judged_against=surroundings.without(task.object, *([load] if load else ())),
                stance_to_world=stance_to_world((*start.root_position[:2], phase.floor), start.front),
                way=replace(phase.way, bows=(0.0,)) if is_cut else phase.way,
                start=start,
                end=pose,
                frame_count=frame - first + 1,
                busy_hands=hands,
                follows_a_walk=follows_a_walk and len(parts) == 1,
                load=load,
                load_track=plan.objects[load][first : frame + 1] if load else None,
            )
            way = yield from passage.solve()
            if len(parts) == 1:
                parts[0] = way.track.rows([0])
            parts.append(way.track.rows(slice(1, None)))
            if load:
                plan.objects[load][first : frame + 1] = way.load_track
        first = frame
        start = pose
    return replace(phase, track=Poses.joined(parts))


def _last_pose(phase: SolvedPhase) -> Pose:
    assert phase.track is not None
    return phase.track[-1]


def _walk_end(plan: Plan, frame: int, before: SolvedPhase | None) -> Pose:
    """At ease on the route's last spot or, with a load, in the pose that took it along."""
    actor = plan.actor
    assert actor.skeleton is not None
    carry = next((one for one in actor.carries if one.first_frame < frame <= one.last_frame), None)
    if carry is not None and before is not None:
        path = plan.objects[carry.object]
        return _last_pose(before).transformed(path[frame] @ np.linalg.pinv(path[before.last_frame]))
    last = max(int(np.searchsorted(actor.route.frames, frame, side="right")) - 1, 0)
    rig = rig_of(actor.skeleton, plan.settings.device)
    return standing_pose(rig, actor.route.positions[last], actor.route.fronts[last])
