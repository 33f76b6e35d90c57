"""A compiled humanoid in the skeleton's rest pose and axes, whatever pose and axes it is written in."""

from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from ...base.arrays import Floats
from ...base.errors import SmartSocketsError
from ..skeleton import Skeleton

HINGE = int(mujoco.mjtJoint.mjJNT_HINGE)
BALL = int(mujoco.mjtJoint.mjJNT_BALL)
_SAME_JOINT = 0.03  # metres between a hinge of an unnamed link and the joint that it is part of
_FARTHEST = 1e3


@dataclass(frozen=True, eq=False)
class RestPose:
    """`data` is an `MjData` at rest. What has no frame in its name is in MuJoCo's world."""

    model: Any
    data: Any
    world_to_body: Floats
    positions: dict[int, Floats]
    """Of each of the skeleton's joints that has a body."""
    turning: dict[int, list[int]]
    """The file's hinges and ball joints that make up each of them, outermost first."""
    carriers: list[int]
    """For each of the file's bodies, the skeleton's joint that moves it."""

    def in_joint(self, skeleton: Skeleton, joint: int, directions: Floats) -> Floats:
        return directions @ self.world_to_body.T @ skeleton.neutral_rotations[joint]

    def rest_joints(self, skeleton: Skeleton) -> dict[str, Floats]:
        """As `Skeleton.rest` has them, which leaves tilts out."""
        rest = {0: np.zeros(3)}
        for joint in sorted(self.positions)[1:]:
            parent = skeleton.joints[joint].parent
            rest[joint] = rest[parent] + self.in_joint(skeleton, parent, self.positions[joint] - self.positions[parent])
        return {skeleton.names[joint]: position for joint, position in rest.items()}


def rest_pose(model: Any, skeleton: Skeleton, bodies: dict[int, int], as_written: bool) -> RestPose:
    """With every hinge at zero, which undoes `ref`, or else in the pose that the file is written in."""
    data = mujoco.MjData(model)
    if not as_written:
        data.qpos[model.jnt_qposadr[model.jnt_type == HINGE]] = 0
    mujoco.mj_kinematics(model, data)
    spread = np.r_[data.xpos[1:], data.xanchor, data.geom_xpos] - data.xpos[1]
    if not (
        (np.abs(spread) < _FARTHEST).all() and np.isfinite(np.r_[data.xaxis.ravel(), data.geom_xmat.ravel()]).all()
    ):
        raise SmartSocketsError("it has positions or axes that are huge or not finite")
    turning, carriers = _share_out(model, data, skeleton, bodies)
    positions = {
        joint: data.xanchor[turning[joint]].mean(axis=0) if turning[joint] else data.xpos[body]
        for joint, body in bodies.items()
    }
    return RestPose(model, data, _world_to_body(model, data, skeleton, bodies), positions, turning, carriers)


def _share_out(
    model: Any, data: Any, skeleton: Skeleton, bodies: dict[int, int]
) -> tuple[dict[int, list[int]], list[int]]:
    """A link with no name of ours is part of the nearest joint above or below it, or else stays as it is."""
    joint_of = {body: joint for joint, body in bodies.items() if skeleton.joints[joint].part}
    near: dict[int, list[int]] = {body: [] for body in range(model.nbody)}
    for body, joint in joint_of.items():
        above = model.body_parentid[body]
        while above and above not in joint_of:
            near[above].append(joint)
            above = model.body_parentid[above]
        if joint_of.get(above, -1) != (parent := skeleton.joints[joint].parent):
            wanted = f"hang from {model.body(bodies[parent]).name!r}" if parent >= 0 else "be the root"
            raise SmartSocketsError(f"its body {model.body(body).name!r} must {wanted}, as in {skeleton.name}")
    turning: dict[int, list[int]] = {joint: [] for joint in bodies}
    carriers = [0] * model.nbody
    for body in range(1, model.nbody):
        carriers[body] = joint_of.get(body, carriers[model.body_parentid[body]])
        for own in np.flatnonzero((model.jnt_bodyid == body) & np.isin(model.jnt_type, (HINGE, BALL))).tolist():
            gaps = {j: np.linalg.norm(data.xpos[bodies[j]] - data.xanchor[own]) for j in (*near[body], carriers[body])}
            joint = joint_of.get(body, min(gaps, key=gaps.__getitem__))
            if joint and (body in joint_of or gaps[joint] < _SAME_JOINT):
                turning[joint].append(own)
                carriers[body] = joint
    return turning, carriers


def _world_to_body(model: Any, data: Any, skeleton: Skeleton, bodies: dict[int, int]) -> Floats:
    """The axes of the root or of the world, whichever the hinges follow, swapped so that the body stands as ours."""
    axes = data.xaxis[model.jnt_type == HINGE]
    root = data.xmat[bodies[0]].reshape(3, 3)
    root_askew, world_askew = (np.abs(axes @ frame).sum() for frame in (root, np.eye(3)))
    frame = np.eye(3) if world_askew < root_askew - 1e-3 else root
    places = (data.xpos[list(bodies.values())] - data.xpos[bodies[0]]) @ frame
    swaps = Rotation.create_group("O").as_matrix().round()
    return swaps[np.einsum("sab,jb,ja->s", swaps, places, skeleton.neutral[list(bodies)]).argmax()] @ frame.T
