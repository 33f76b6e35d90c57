"""A compiled humanoid in the skeleton's rest pose and axes, whatever pose and axes it is written in."""

from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from ...base.arrays import Floats
from ...base.errors import SmartSocketsError
from ...base.input_limits import MAX_COORDINATE
from ..skeleton import Skeleton
from .model import BALL, HINGE
from .names import Match

_SAME_JOINT = 0.03  # metres between a hinge of an unnamed link and the joint that it is part of
_FARTHEST = 1e3


@dataclass(frozen=True, eq=False)
class RestPose:
    """`data` is an `MjData` at rest. What has no frame in its name is in MuJoCo's world."""

    model: Any
    data: Any
    world_to_joint: Floats
    """Rotations (J, 3, 3)."""
    positions: dict[int, Floats]
    """Of the skeleton's joints. One that only marks a point may be left out."""
    turning: dict[int, list[int]]
    """The file's hinges and ball joints that make up each of them, outermost first."""
    axes: Floats
    """Of the file's hinges. One that lies between the file's root and the pelvis is reversed."""
    carriers: list[int]
    """For each of the file's bodies, the skeleton's joint that moves it."""
    absent: frozenset[int]
    """The skeleton's joints that have no body of their own, and so are fixed to their parents."""

    def in_joint(self, joint: int, directions: Floats) -> Floats:
        return directions @ self.world_to_joint[joint].T

    def rest_joints(self, skeleton: Skeleton) -> dict[str, Floats]:
        """As `Skeleton.rest` has them, which leaves tilts out."""
        rest = {0: np.zeros(3)}
        for joint in sorted(self.positions)[1:]:
            parent = skeleton.joints[joint].parent
            rest[joint] = rest[parent] + self.in_joint(parent, self.positions[joint] - self.positions[parent])
        return {skeleton.names[joint]: position for joint, position in rest.items()}


def placed(model: Any, as_written: bool) -> Any:
    """An `MjData` with every hinge at zero, which undoes `ref`, or else in the pose that the file is written in."""
    data = mujoco.MjData(model)
    if not as_written:
        data.qpos[model.jnt_qposadr[model.jnt_type == HINGE]] = 0
    mujoco.mj_kinematics(model, data)
    points = np.r_[data.xpos[1:], data.xanchor, data.geom_xpos]
    is_near = (np.abs(points) <= MAX_COORDINATE).all() and (np.abs(points - data.xpos[1]) < _FARTHEST).all()
    if not (is_near and np.isfinite(np.r_[data.xaxis.ravel(), data.geom_xmat.ravel()]).all()):
        raise SmartSocketsError("it has positions or axes that are huge or not finite")
    return data


def turning_joints(model: Any, body: int) -> list[int]:
    """A body's hinges and ball joints, outermost first."""
    return np.flatnonzero((model.jnt_bodyid == body) & np.isin(model.jnt_type, (HINGE, BALL))).tolist()


def drawn_to_world(model: Any, data: Any, root: int) -> Floats:
    """The axes that the model was drawn on: those of a root body or of the world, whichever the hinges follow."""
    axes = data.xaxis[model.jnt_type == HINGE]
    root_to_world = np.array(data.xmat[root]).reshape(3, 3)
    root_askew, world_askew = (np.abs(axes @ frame).sum() for frame in (root_to_world, np.eye(3)))
    return np.eye(3) if world_askew < root_askew - 1e-3 else root_to_world


def rest_pose(model: Any, data: Any, skeleton: Skeleton, match: Match) -> RestPose:
    """For a model whose names are the skeleton's, and whose `data` is in the skeleton's rest pose."""
    turning, carriers = _share_out(model, data, skeleton, match)
    world_to_joint = skeleton.neutral_rotations.swapaxes(1, 2) @ _world_to_body(model, data, skeleton, match.bodies)
    positions = {
        joint: data.xanchor[turning[joint]].mean(axis=0) if turning[joint] else data.xpos[body]
        for joint, body in match.bodies.items()
    }
    leg = skeleton.limbs["left_foot"]
    scale = np.linalg.norm(positions[leg.lower] - positions[0]) / np.linalg.norm(skeleton.neutral[leg.lower])
    absent = [index for index, joint in enumerate(skeleton.joints) if joint.part and index not in positions]
    for joint in absent:
        parent = skeleton.joints[joint].parent
        positions[joint] = positions[parent] + scale * skeleton.offsets[joint] @ world_to_joint[parent]
    return RestPose(
        model=model,
        data=data,
        world_to_joint=world_to_joint,
        positions=positions,
        turning=turning,
        axes=data.xaxis,
        carriers=carriers,
        absent=frozenset(absent),
    )


def _share_out(model: Any, data: Any, skeleton: Skeleton, match: Match) -> tuple[dict[int, list[int]], list[int]]:
    """A link with no name of ours is part of the nearest joint above or below it, or else stays as it is."""
    bodies = match.bodies
    joint_of = {body: joint for joint, body in bodies.items() if skeleton.joints[joint].part}
    near: dict[int, list[int]] = {body: [] for body in range(model.nbody)}
    for body, joint in joint_of.items():
        above = model.body_parentid[body]
        while above and above not in joint_of:
            near[above].append(joint)
            above = model.body_parentid[above]
        parent = skeleton.joints[joint].parent
        while parent >= 0 and bodies.get(parent, body) == body:  # its link is missing, or is this very one
            parent = skeleton.joints[parent].parent
        if joint_of.get(above, -1) != parent:
            wanted = f"hang from {model.body(bodies[parent]).name!r}" if parent >= 0 else "be the root"
            raise SmartSocketsError(f"its body {model.body(body).name!r} must {wanted}, as in {skeleton.name}")
    named = {own: joint for joint, own in match.hinges.items()}
    turning: dict[int, list[int]] = {joint: [] for joint in range(len(skeleton.joints))}
    carriers = [0] * model.nbody
    for body in range(1, model.nbody):
        carriers[body] = joint_of.get(body, carriers[model.body_parentid[body]])
        for own in turning_joints(model, body):
            gaps = {j: np.linalg.norm(data.xpos[bodies[j]] - data.xanchor[own]) for j in (*near[body], carriers[body])}
            joint = named.get(own, joint_of.get(body, min(gaps, key=gaps.__getitem__)))
            if joint and (body in joint_of or gaps[joint] < _SAME_JOINT):
                turning[joint].append(own)
                carriers[body] = joint
    return turning, carriers


def _world_to_body(model: Any, data: Any, skeleton: Skeleton, bodies: dict[int, int]) -> Floats:
    """The axes that it was drawn on, swapped so that the body stands as ours."""
    frame = drawn_to_world(model, data, bodies[0])
    places = (data.xpos[list(bodies.values())] - data.xpos[bodies[0]]) @ frame
    swaps = Rotation.create_group("O").as_matrix().round()
    return swaps[np.einsum("sab,jb,ja->s", swaps, places, skeleton.neutral[list(bodies)]).argmax()] @ frame.T
