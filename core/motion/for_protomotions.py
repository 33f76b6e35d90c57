"""A clip's motion on ProtoMotions' stock humanoid, in the file that ProtoMotions' converter for that humanoid reads."""

import io
from pathlib import Path

import numpy as np

from ..base.arrays import Floats
from ..base.coordinates import inverted
from ..base.files import blaming, write_bytes
from ..base.frame_rate import FPS
from ..base.rotations import vectors_of
from ..body.catalogue import SMPL_FAMILY, kimodo_skeleton_for
from ..body.poses import Poses
from ..body.smpl import KIMODO_JOINTS
from ..export.protomotions.writing import HandOff
from ..plan.motion import Motion
from ..retarget.plans import keys_for
from .files import MotionFile, read_motion, write_motion
from .recasting import recast
from .review.loads import object_paths
from .review.review import comparison_of


def read_on_the_robot(hand_off: HandOff, path: Path) -> tuple[MotionFile, Motion]:
    """The file, and its motion in the world, with the same contacts if the robot has other bones."""
    plan = hand_off.plan
    on_the_robot = hand_off.plan_on_the_robot
    file = read_motion(path, kimodo_skeleton_for(hand_off.clip.skeleton), clip_frames=plan.frame_count)
    poses = file.as_held.transformed(plan.actor.kimodo_to_world)
    with blaming(path):
        comparison_of(on_the_robot, Motion(poses))  # which refuses another clip's
    if poses.skeleton.has_bones_of(hand_off.body):
        poses = Poses(hand_off.body, poses.root_positions, poses.local_rotations)
    else:
        source_keys = keys_for(poses.skeleton, plan.actor)
        poses = recast(plan, Motion(poses), hand_off.body, source_keys, on_the_robot.actor.keys)[0].poses
    return file, Motion(poses, object_paths(on_the_robot, poses))


def write_for_converter(hand_off: HandOff, stem: Path, motion_world: Motion, like: MotionFile) -> Path:
    """SOMA's is Kimodo's NPZ with 77 joints, a robot's is Kimodo's CSV, and SMPL's is AMASS."""
    poses = motion_world.poses.transformed(hand_off.world_to_protomotions(motion_world))
    path = stem.with_suffix(".npz" if hand_off.robot.has_ball_joints else ".csv")
    if not hand_off.robot.has_ball_joints:
        write_bytes(path, _csv(hand_off.robot.qpos(poses)))
    elif poses.skeleton.name in SMPL_FAMILY:
        write_bytes(path, _amass(poses))
    else:
        write_motion(path, motion_world.poses.transformed(inverted(hand_off.plan.actor.kimodo_to_world)), like)
    return path


def _csv(qpos: Floats) -> bytes:
    content = io.BytesIO()
    np.savetxt(content, qpos, fmt="%.7f", delimiter=",")
    return content.getvalue()


def _amass(poses: Poses) -> bytes:
    """The converter takes `trans` for the pelvis itself, which in AMASS proper lies some 35 cm from it."""
    vectors = vectors_of(poses.local_rotations[:, :KIMODO_JOINTS])
    content = io.BytesIO()
    np.savez(
        content,
        trans=poses.root_positions,
        root_orient=vectors[:, 0],
        pose_body=vectors[:, 1:].reshape(len(poses), -1),
        mocap_frame_rate=FPS,
    )
    return content.getvalue()
