"""A clip that was planned for one body, played by another. Whatever the person rests on is solved for again."""

from dataclasses import replace

from ..base.coordinates import Frame
from ..base.errors import SmartSocketsError
from ..base.stepwise import Stepwise
from ..body.catalogue import body_as_text
from ..body.pose import Pose
from ..body.skeleton import Skeleton
from ..interactions.catalogue import interactions, with_interaction
from ..motion.fingering import with_fingers_stepwise
from ..motion.recasting import recast
from ..plan.motion import Motion
from ..plan.plan import Plan, Task
from ..plan.stage import PoseKey
from ..schemas import Overrides, Slot
from .slot import solve_slot

_SAME_BODY_WITHIN = 5e-4


def is_same_body(first: Skeleton, second: Skeleton) -> bool:
    """As when one file was read twice, by Blender and without it."""
    return first is second or (
        first.names == second.names
        and bool(abs(first.rest - second.rest).max() < _SAME_BODY_WITHIN)
        and abs(first.standing_height - second.standing_height) < _SAME_BODY_WITHIN
    )


def cast_stepwise(plan: Plan, motion: Motion, body: Skeleton) -> Stepwise[tuple[Motion, tuple[str, ...]]]:
    """The motion, which is in the world, on the body. And warnings."""
    if is_same_body(motion.poses.skeleton, body):
        return motion, ()
    source_keys: list[PoseKey] = []
    target_keys: list[PoseKey] = []
    for task in plan.actor.tasks:
        phase = task.key_phase
        is_resting = task.interaction is not None and task.interaction.leaves.is_resting
        # A pose that is solved again has empty hands, so one with a load is only retargeted.
        if is_resting and phase.pose is not None and phase.load is None and plan.scene is not None:
            with with_interaction(task.own_interaction):
                own = yield from _resting_pose(plan, task, body)
            for frame in dict.fromkeys((phase.key_frame, phase.last_frame)):
                source_keys.append(PoseKey(frame, phase.pose))
                target_keys.append(PoseKey(frame, own))
    yield "Retargeting the motion"
    cast, warnings = recast(plan, motion, body, source_keys, target_keys)
    return (yield from with_fingers_stepwise(plan, cast)), warnings


def _resting_pose(plan: Plan, task: Task, body: Skeleton) -> Stepwise[Pose]:
    """With the furniture where the clip has it by then."""
    scene = plan.surroundings_at(task.key_frame).scene
    anchor = interactions()[task.action].anchor
    if anchor is None or anchor.name not in task.sockets or task.object not in scene:
        raise SmartSocketsError(f"the clip has lost the socket or the object of {task.slot_id}")
    socket = replace(task.sockets[anchor.name], frame=Frame.WORLD).to_object(scene[task.object].object_to_world)
    style = interactions()[task.action].key_phase.style_named(task.style)
    overrides = Overrides(
        ignored_obstacles=task.ignored_obstacles,
        limits=task.own_limits,
        style=task.style if style is not None and not style.is_usual else "",
    )
    slot = Slot(task.action, task.object, task.slot_id.rpartition(":")[2], {anchor.name: socket}, overrides=overrides)
    plain = {"humanoid": None, "body_model": None, "betas": (), "rest_joints": (), "library": None, "chairs": "fixed"}
    settings = replace(plan.settings, skeleton=body.name, character_body=body_as_text(body), style="", **plain)  # type: ignore[arg-type]
    result = yield from solve_slot(scene, slot, settings, has_route=False)
    if result.reasons or result.pose is None:
        raise SmartSocketsError(
            f"the character does not fit {task.slot_id}: {result.reasons[0].sentence}; "
            "export the scene with this character, to find a place that suits it"
        )
    return replace(result.pose, skeleton=body)
