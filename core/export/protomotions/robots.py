"""ProtoMotions' stock humanoids: what each calls our joints, in which order it has them, and which way it rests."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ...base.arrays import Floats
from ...base.coordinates import G1_TO_KIMODO, Y_UP_TO_Z_UP, inverted, transform_points
from ...base.errors import FileError
from ...base.files import blaming, status_of
from ...base.rotations import quaternions_of, vectors_of
from ...base.skeleton_list import listed_skeletons
from ...body.angles import angles_of, hinges_of
from ...body.catalogue import SMPL_FAMILY, load_skeleton
from ...body.poses import Poses
from ...body.proportions import with_rest_joints
from ...body.skeleton import Skeleton
from ..compiled import CompiledClip

_FACING_X = inverted(G1_TO_KIMODO)
_SOMA_TRUNK = ("Hips", "Spine1", "Spine2", "Chest", "Neck1", "Neck2", "Head")
_SOMA_LIMBS = (("Shoulder", "Arm", "ForeArm", "Hand"), ("Leg", "Shin", "Foot", "ToeBase"))
_SMPL_LEG = {"Hip": "hip", "Knee": "knee", "Ankle": "ankle", "Toe": "foot"}
_SMPL_TRUNK = {"Torso": "spine1", "Spine": "spine2", "Chest": "spine3", "Neck": "neck", "Head": "head"}
_SMPL_ARM = {"Thorax": "collar", "Shoulder": "shoulder", "Elbow": "elbow", "Wrist": "wrist"}
_SMPLX_FINGERS = [f"{finger}{bone}" for finger in ("Index", "Middle", "Pinky", "Ring", "Thumb") for bone in (1, 2, 3)]
_SMPL_SIDES = {"L": "left", "R": "right"}
_LOWEST_SMPL_BODY = {"smpl": 0.015, "smplx": 0.017}


@dataclass(frozen=True, eq=False)
class Robot:
    name: str
    """Its `--robot-name`."""
    joints: Mapping[str, str | None]
    """Our joint for each of its bodies that turns, in its order. We have none for a finger."""
    ours_to_rest: Floats
    """From the frame of any of our joints to that of its body."""
    has_ball_joints: bool = True
    """Every joint is three hinges about X, Y and Z, whatever the anatomy. Otherwise each is our own one hinge."""
    lowest_body: float | None = None
    """The height to which its converter brings the lowest body of a whole motion, if it does."""
    reversed_bodies: tuple[str, ...] = ()
    """Those whose first hinge its own MJCF has about -X."""

    def body_of(self, joint: str, skeleton: Skeleton) -> str:
        """That of the nearest joint above, for one that it lacks."""
        body = next((body for body, own in self.joints.items() if own == joint), None)
        return body or self.body_of(skeleton.names[skeleton.parents[skeleton.index(joint)]], skeleton)

    def qpos(self, poses: Poses) -> Floats:
        """Position, wxyz and hinge angles (N, Q), as MuJoCo reads them, for poses in ProtoMotions' world."""
        turn = quaternions_of(poses.local_rotations[:, 0] @ self.ours_to_rest[:3, :3].T)
        if not self.has_ball_joints:
            return np.c_[poses.root_positions, turn, self.dof_pos(poses)]
        rotations = Rotation.from_matrix(self._local_rotations(poses).reshape(-1, 3, 3))
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            angles = rotations.as_euler("XYZ").reshape(len(poses), -1, 3)  # where two axes line up, any split will do
        angles[:, np.isin(list(self.joints)[1:], self.reversed_bodies), 0] *= -1
        return np.c_[poses.root_positions, turn, angles.reshape(len(poses), -1)]

    def dof_pos(self, poses: Poses) -> Floats:
        """As ProtoMotions observes them (N, Q - 7): a ball joint is a rotation vector."""
        if self.has_ball_joints:
            return vectors_of(self._local_rotations(poses)).reshape(len(poses), -1)
        joints = [poses.skeleton.index(joint) for joint in self.joints.values() if joint]
        return np.asarray(angles_of(poses)[:, joints][:, hinges_of(poses.skeleton).is_hinge[joints]])

    def _local_rotations(self, poses: Poses) -> Floats:
        turn = self.ours_to_rest[:3, :3]
        unturned = np.broadcast_to(np.eye(3), (len(poses), 3, 3))
        own = [poses.local_rotations[:, poses.skeleton.index(one)] if one else unturned for one in self.joints.values()]
        return np.asarray(turn @ np.stack(own[1:], axis=1) @ turn.T)


@cache
def robot_for(skeleton_name: str) -> Robot:
    """A skeleton that ProtoMotions does not ship keeps its own names, and needs a robot config."""
    if skeleton_name == "soma":
        limbs = (side + joint for limb in _SOMA_LIMBS for side in ("Right", "Left") for joint in limb)
        left = tuple(f"Left{joint}" for limb in _SOMA_LIMBS for joint in limb)
        return Robot("soma23", {name: name for name in (*_SOMA_TRUNK, *limbs)}, Y_UP_TO_Z_UP, reversed_bodies=left)
    if skeleton_name in SMPL_FAMILY:
        return Robot(
            skeleton_name, _smpl_joints(skeleton_name), _FACING_X, lowest_body=_LOWEST_SMPL_BODY[skeleton_name]
        )
    turning = [joint for joint in load_skeleton(skeleton_name).joints if joint.part]
    if skeleton_name == "g1":
        special = {"pelvis_skel": "pelvis", "waist_pitch_skel": "torso_link"}
        links = {special.get(one.name, one.name.replace("_skel", "_link")): one.name for one in turning}
        return Robot("g1", links, _FACING_X, has_ball_joints=False)
    faces_x = listed_skeletons()[skeleton_name].protomotions_front == "x"
    return Robot(
        name=skeleton_name,
        joints={one.name: one.name for one in turning},
        ours_to_rest=_FACING_X if faces_x else Y_UP_TO_Z_UP,
        has_ball_joints=any(len(one.hinges) > 1 for one in turning),
    )


def stock_body(own: Skeleton, humanoid: Path | None) -> Skeleton:
    """SMPL's licence forbids shipping its joints, so without ProtoMotions' file of them, the clip's `own` stand in."""
    if own.name not in SMPL_FAMILY:
        if humanoid is not None:
            raise FileError(humanoid, f"is not needed: a humanoid is named for smpl and smplx, not for {own.name}")
        return load_skeleton(own.name)
    if humanoid is None:
        return load_skeleton(own.name) if own.is_character else own
    return _body_in(humanoid.absolute(), status_of(humanoid), own.name)


def _smpl_joints(name: str) -> dict[str, str | None]:
    joints: dict[str, str | None] = {"Pelvis": "pelvis"}
    for letter, side in _SMPL_SIDES.items():
        joints |= {f"{letter}_{body}": f"{side}_{joint}" for body, joint in _SMPL_LEG.items()}
    joints |= _SMPL_TRUNK
    for letter, side in _SMPL_SIDES.items():
        joints |= {f"{letter}_{body}": f"{side}_{joint}" for body, joint in _SMPL_ARM.items()}
        fingers = dict.fromkeys(f"{letter}_{finger}" for finger in _SMPLX_FINGERS)
        joints |= {f"{letter}_Hand": f"{side}_hand"} if name == "smpl" else fingers
    return joints


@cache
def _body_in(path: Path, status: tuple[int, ...], name: str) -> Skeleton:
    """`status` is there for the cache, so that a changed file is read again."""
    robot = robot_for(name)
    source = CompiledClip(path)
    places = {source.model.body(body).name: source.data.xpos[body] for body in range(1, source.model.nbody)}
    if missing := next((body for body in robot.joints if body not in places), None):
        raise FileError(path, f"has no body named {missing!r}, so it is not ProtoMotions' {name}_humanoid.xml")
    rest_to_ours = inverted(robot.ours_to_rest)
    rest = {joint: transform_points(rest_to_ours, places[body]) for body, joint in robot.joints.items() if joint}
    with blaming(path):
        return with_rest_joints(load_skeleton(name), rest)
