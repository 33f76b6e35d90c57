"""A motion file put back into the scene that it was made for."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.arrays import Floats
from ..base.errors import SmartSocketsError
from ..base.stepwise import Stepwise
from ..body.catalogue import kimodo_skeleton_for
from ..body.skeleton import Skeleton
from ..export.plans import read_plan
from ..kimodo.folder import read_kimodo_folder, why_stale
from ..kimodo.names import CONSTRAINTS_FILE, META_FILE, PRIMITIVE_FILE
from ..plan.motion import Motion
from ..plan.plan import Plan
from .files import MotionOptions, read_motion
from .fingering import with_fingers_stepwise
from .review.clip_motions import on_the_clips_body
from .review.loads import object_paths


@dataclass(frozen=True, eq=False)
class PlacedMotion:
    motion: Motion
    warnings: tuple[str, ...]
    plan: Plan | None = None
    """The clip that placed it, if the motion is on that clip's body."""


def folder_holding(path: Path) -> Path | None:
    """The clip or plain Kimodo folder of a motion file. Kimodo puts several samples in a folder inside it."""
    for folder in path.absolute().parents[:2]:
        if os.path.lexists(folder / CONSTRAINTS_FILE) and os.path.lexists(folder / META_FILE):
            return folder
    return None


def exported_clip_holding(path: Path) -> Path | None:
    """Only an exported clip knows its place in a scene."""
    folder = folder_holding(path)
    return folder if folder is not None and os.path.lexists(folder / PRIMITIVE_FILE) else None


def place_in_clip(path: Path, clip: Path, skeleton: Skeleton, options: MotionOptions) -> Stepwise[PlacedMotion]:
    """`skeleton` is for a clip that cannot be read in full, as when it came back from elsewhere without its meshes."""
    try:
        plan = read_plan(clip)
    except SmartSocketsError as error:
        if (kimodo_to_world := read_kimodo_folder(clip).kimodo_to_world) is None:
            raise
        placed = place_at(path, kimodo_to_world, skeleton, options)
        return PlacedMotion(placed.motion, (*placed.warnings, f"only its place was taken from the clip ({error})"))
    placed = yield from place_by_plan(path, plan, options)
    return replace(placed, warnings=(stale, *placed.warnings)) if (stale := why_stale(path, clip)) else placed


def place_by_plan(path: Path, plan: Plan, options: MotionOptions) -> Stepwise[PlacedMotion]:
    """With the carried objects and the fingers, if the motion is of the clip's skeleton."""
    assert plan.actor.skeleton is not None
    yield f"Reading {path.name}"
    placed = place_at(path, plan.actor.kimodo_to_world, plan.actor.skeleton, options, plan.frame_count)
    poses = placed.motion.poses
    warnings = placed.warnings
    if poses.skeleton.names != plan.actor.skeleton.names:
        other = f"it is a motion of {poses.skeleton.name}, but {plan.name} is for {plan.actor.skeleton.name}"
        return PlacedMotion(placed.motion, (*warnings, other))
    poses, notes = on_the_clips_body(plan, poses)
    warnings += notes
    if len(poses) != plan.frame_count:
        counts = f"it has {len(poses):,} frames, but {plan.name} has {plan.frame_count:,}"
        warnings += (f"{counts}, so it may have been made for another clip",)
    motion = yield from with_fingers_stepwise(plan, Motion(poses, object_paths(plan, poses)))
    return PlacedMotion(motion, warnings, plan)


def place_at(
    path: Path, kimodo_to_world: Floats, skeleton: Skeleton, options: MotionOptions, clip_frames: int | None = None
) -> PlacedMotion:
    """On `skeleton` if that has the file's joints, and else on ours for them."""
    skeleton = kimodo_skeleton_for(skeleton)
    file = read_motion(path, None, options, clip_frames)
    fits = file.is_retargeted or file.poses.skeleton.names == skeleton.names[: skeleton.exported]
    if fits and file.poses.skeleton is not skeleton:
        file = read_motion(path, skeleton, options, clip_frames)
    return PlacedMotion(Motion(file.as_held.transformed(kimodo_to_world)), file.warnings)
