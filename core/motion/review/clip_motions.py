"""A motion file for a clip: read onto the clip's body, and written from it."""

from dataclasses import replace
from pathlib import Path

from ...actions.handling.fingers import with_fingers
from ...body.catalogue import kimodo_skeleton_for
from ...body.poses import Poses
from ...plan.motion import Motion
from ...plan.plan import Plan
from ...retarget.plans import keys_for, on_kimodos_skeleton
from ..files import AS_THE_FILE_SAYS, MotionFile, MotionOptions, read_motion, write_motion
from ..recasting import recast
from .loads import object_paths


def read_for(plan: Plan, path: Path, options: MotionOptions = AS_THE_FILE_SAYS) -> tuple[MotionFile, Motion]:
    """The file, and its motion in the world."""
    skeleton = plan.actor.skeleton
    file = read_motion(path, skeleton and kimodo_skeleton_for(skeleton), options, plan.frame_count)
    poses, warnings = on_the_clips_body(plan, file.as_held.transformed(plan.actor.kimodo_to_world))
    return replace(file, warnings=file.warnings + warnings), Motion(poses)


def on_the_clips_body(plan: Plan, poses_world: Poses) -> tuple[Poses, tuple[str, ...]]:
    """And warnings. Only a character's clip has another body than Kimodo's files have."""
    actor = plan.actor
    if actor.skeleton is None or not actor.skeleton.is_character:
        return poses_world, ()
    motion, warnings = recast(
        plan, Motion(poses_world), actor.skeleton, keys_for(poses_world.skeleton, actor), actor.keys
    )
    return motion.poses, warnings


def write_for(plan: Plan, path: Path, poses_world: Poses, like: MotionFile | None = None) -> None:
    """SOMA's fingers close on what the motion's own hands hold and rest on."""
    poses_kimodo = on_kimodos_skeleton(plan.actor, poses_world)
    bends = None
    if poses_kimodo.skeleton.name == "soma":
        written = poses_kimodo.transformed(plan.actor.kimodo_to_world)
        bends = with_fingers(plan, Motion(written, object_paths(plan, written))).fingers
    write_motion(path, poses_kimodo, like, bends)
