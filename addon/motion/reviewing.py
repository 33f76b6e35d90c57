"""Reading the played motion back, and showing its review as a verdict, a plot and timeline markers."""

import json
from dataclasses import replace

import numpy as np
from bpy.types import Collection, Object, Scene

from ...core.base.arrays import Floats
from ...core.base.coordinates import Y_UP_TO_Z_UP
from ...core.base.errors import SmartSocketsError
from ...core.base.frame_rate import FPS
from ...core.base.rotations import from_quaternions
from ...core.body.poses import Poses
from ...core.body.skeleton import Skeleton
from ...core.motion.review.plot import square_plot
from ...core.motion.review.review import Review
from ...core.plan.motion import Motion
from ...core.solver.reasons import Fault
from ..character import mannequin
from ..storage.touched import curves_of
from . import played
from .played import OURS, REVIEW

MOST_FAULTS = 12
_PLOT_PIXELS = 256


def rig_in(collection: Collection) -> Object:
    for item in collection.objects:
        if OURS in item and item.type == "ARMATURE" and item.animation_data and item.animation_data.action:
            return item
    raise SmartSocketsError("The played motion has lost its mannequin or its action, so play it again")


def played_poses(collection: Collection, skeleton: Skeleton, metres_per_unit: float) -> Poses:
    """In the world, from the action, so that keys which the user has edited count."""
    rig = rig_in(collection)
    if any(name not in rig.pose.bones for name in skeleton.names):
        raise SmartSocketsError(f"The played motion is not of the clip's skeleton, {skeleton.name}")
    action = rig.animation_data.action
    first, last = action.frame_range
    step = _frames_a_key(collection)
    frames = (first + step * np.arange(round((last - first) / step) + 1)).tolist()
    curves = {(curve.data_path, curve.array_index): curve for curve in curves_of(rig)}

    def channel(owner: Object, name: str) -> Floats:
        values = np.tile(np.array(getattr(owner, name)), (len(frames), 1))
        for index in range(values.shape[1]):
            if (curve := curves.get((owner.path_from_id(name), index))) is not None:
                values[:, index] = [curve.evaluate(frame) for frame in frames]
        return values

    owners = [rig, *(rig.pose.bones[name] for name in skeleton.names[1:])]
    quaternions = np.stack([channel(owner, "rotation_quaternion") for owner in owners], axis=1)
    quaternions[~quaternions.any(axis=2), 0] = 1.0  # as Blender reads it
    turns = from_quaternions(quaternions)
    rests = mannequin.rest_rotations(rig, skeleton)
    local = rests @ turns @ rests.swapaxes(1, 2)
    local[:, 0] = turns[:, 0] @ Y_UP_TO_Z_UP[:3, :3]
    return Poses(skeleton, channel(rig, "location") * metres_per_unit, local)


def played_motion(collection: Collection, skeleton: Skeleton, metres_per_unit: float) -> Motion:
    """With the objects that move along. They stay where they end, if the user has made the action longer."""
    poses = played_poses(collection, skeleton, metres_per_unit)
    paths = {one["name"]: np.reshape(one["matrices"], (-1, 4, 4)) for one in collection.get(played.PATHS, ())}
    return Motion(poses, {name: path.take(range(len(poses)), axis=0, mode="clip") for name, path in paths.items()})


def first_frame_of(collection: Collection) -> int:
    return int(round(rig_in(collection).animation_data.action.frame_range[0]))


def _frames_a_key(collection: Collection) -> float:
    return float(collection.get(played.RATE, FPS)) / FPS


def show(scene: Scene, clip_name: str, review: Review, before: Review | None = None) -> list[Fault]:
    """Kept with the played motion, so that it is saved, undone and cleared with it.

    Returns the listed faults, whose `frame` is now the scene's.
    """
    collection = played.find(scene)
    assert collection is not None
    first = first_frame_of(collection)
    step = _frames_a_key(collection)
    faults = [replace(fault, frame=first + round(step * fault.frame)) for fault in review.faults[:MOST_FAULTS]]
    collection[REVIEW] = json.dumps(
        {
            "clip": clip_name,
            "has_scene": review.has_scene,
            "fault_count": len(review.faults),
            "faults": [{"label": fault.definition.label, **fault.document()} for fault in faults],
            "figures": _figures(review, before),
        }
    )
    played.clear_marks(scene)
    for frame, fault in {fault.frame: fault for fault in reversed(faults)}.items():
        played.add_mark(scene, f"! {fault.definition.label}", frame)
    picture = collection.preview_ensure()
    picture.image_size = _PLOT_PIXELS, _PLOT_PIXELS
    pixels = np.asarray(square_plot(review, _PLOT_PIXELS).convert("RGBA"))[::-1] / np.float32(255)
    picture.image_pixels_float.foreach_set(pixels.ravel())
    return faults


def _figures(review: Review, before: Review | None) -> list[tuple[str, str]]:
    reviews = [one for one in (before, review) if one is not None]
    figures = [("Foot slide", " to ".join(f"{100 * one.mean_foot_slide:.1f}" for one in reviews) + " cm/s")]
    if review.key_pose_error is not None:
        figures.insert(
            0, ("Key pose", " to ".join(f"{100 * (one.key_pose_error or 0):.1f}" for one in reviews) + " cm")
        )
    return figures
