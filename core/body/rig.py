"""A skeleton's tables on a device, and the hinge arithmetic that kernels share."""

from functools import cache
from typing import Any

import numpy as np
import warp as wp

from ..base.arrays import Floats
from ..base.compute import KERNEL_OPTIONS, struct_rows, upload
from ..base.rotations import about_axis
from .angles import hinges_of, three_axes
from .skeleton import LIMBS, Skeleton
from .trigonometry import arctan2, cos_sin

wp.set_module_options(KERNEL_OPTIONS)


@wp.struct
class RigJoint:
    parent: int
    offset: wp.vec3
    tilt: wp.mat33
    is_tilted: int
    hinge_count: int
    axes: wp.vec3i
    low: wp.vec3
    high: wp.vec3
    relaxed: wp.vec3
    spine_share: float
    neck_share: float


@wp.struct
class RigRun:
    """Two or three joints in a row, of one hinge each, that together turn as a ball joint does.

    A tilt after the first must be about its own hinge or the one before. It then only adds a `bias` to that angle.
    """

    first: int
    count: int
    axes: wp.vec3i
    bias: wp.vec3


@wp.struct
class RigLimb:
    """`end_to_effector` turns the end joint's frame into one with the toes or fingers along +Z and the back up.

    The lap's origin and axes are in the frame of the joint `lap`. The runs are empty unless the limb is a chain.
    """

    upper: int
    lower: int
    end: int
    toe: int
    lap: int
    lap_origin: wp.vec3
    lap_axes: wp.mat33
    end_to_effector: wp.mat33
    upper_run: RigRun
    end_run: RigRun


@wp.func
def turned(rotation: wp.mat33, axis: int, angle: float) -> wp.mat33:
    """`rotation`, and then a turn about one of its own axes, which mixes only the other two."""
    c_s = cos_sin(angle)
    c, s = c_s[0], c_s[1]
    columns = wp.transpose(rotation)
    x, y, z = columns[0], columns[1], columns[2]
    if axis == 0:
        return wp.matrix_from_cols(x, c * y + s * z, c * z - s * y)
    if axis == 1:
        return wp.matrix_from_cols(c * x - s * z, y, c * z + s * x)
    return wp.matrix_from_cols(c * x + s * y, c * y - s * x, z)


@wp.func
def in_range(joint: RigJoint, angles: wp.vec3) -> wp.vec3:
    """A hinge that the joint lacks has a range of zero."""
    return wp.min(wp.max(angles, joint.low), joint.high)


@wp.func
def after_hinges(mount: wp.mat33, joint: RigJoint, angles: wp.vec3) -> wp.mat33:
    rotation = mount
    for hinge in range(3):
        if angles[hinge] != 0.0:
            rotation = turned(rotation, joint.axes[hinge], angles[hinge])
    return rotation


@wp.func
def euler_angles(axes: wp.vec3i, rotation: wp.mat33) -> wp.vec3:
    a, b, c = axes[0], axes[1], axes[2]
    sign = wp.where(b == a + 1 or b == a - 2, 1.0, -1.0)
    cosine = wp.sqrt(rotation[a, a] * rotation[a, a] + rotation[a, b] * rotation[a, b])
    return wp.vec3(
        arctan2(-sign * rotation[b, c], rotation[c, c]),
        arctan2(sign * rotation[a, c], cosine),
        arctan2(-sign * rotation[a, b], rotation[a, a]),
    )


@wp.func
def mount_of(joint: RigJoint, parent_rotation: wp.mat33) -> wp.mat33:
    """The joint's rotation with its hinges at zero."""
    if joint.is_tilted != 0:
        return parent_rotation @ joint.tilt
    return parent_rotation


class Rig:
    """`order` lists joints so that each follows its parent and arms follow legs, since a hand may rest on a lap.

    A limb stands in it as `-1 - limb`, for all of its joints.
    """

    def __init__(self, skeleton: Skeleton, device: str) -> None:
        self.skeleton = skeleton
        self.device = device
        self.joints = wp.array(_joint_rows(skeleton), dtype=RigJoint, device=device)
        self.limbs = wp.array(_limb_rows(skeleton), dtype=RigLimb, device=device)
        self.order = upload(_solving_order(skeleton), int, device)
        self.sphere_joints = upload(skeleton.spheres.joints, int, device)
        self.sphere_centres = upload(skeleton.spheres.centres, wp.vec3, device)
        self.sphere_radii = upload(skeleton.spheres.radii, float, device)


@cache
def rig_of(skeleton: Skeleton, device: str) -> Rig:
    return Rig(skeleton, device)


def _joint_rows(skeleton: Skeleton) -> np.ndarray:
    hinges = hinges_of(skeleton)
    rows = struct_rows(RigJoint, len(skeleton.joints))
    rows["parent"] = [joint.parent for joint in skeleton.joints]
    rows["offset"] = skeleton.offsets
    rows["tilt"] = skeleton.tilts
    rows["is_tilted"] = [any(joint.tilt) for joint in skeleton.joints]
    rows["hinge_count"] = hinges.is_hinge.sum(axis=1)
    rows["axes"] = hinges.axes
    rows["low"] = hinges.low
    rows["high"] = hinges.high
    rows["relaxed"] = hinges.relaxed
    rows["spine_share"] = [skeleton.spine.get(index, 0.0) for index in range(len(rows))]
    rows["neck_share"] = [skeleton.neck.get(index, 0.0) for index in range(len(rows))]
    return rows


def _limb_rows(skeleton: Skeleton) -> np.ndarray:
    rows = struct_rows(RigLimb, len(LIMBS))
    for row, name in zip(rows, LIMBS, strict=True):
        limb = skeleton.limbs[name]
        row["upper"] = limb.upper
        row["lower"] = limb.lower
        row["end"] = limb.end
        row["toe"] = limb.toe or -1
        row["lap"], row["lap_origin"], row["lap_axes"] = _lap(skeleton, name.replace("hand", "foot"))
        row["end_to_effector"] = limb.end_to_effector
        row["upper_run"] = _run(skeleton, name, limb.upper, limb.lower)
        row["end_run"] = _run(skeleton, name, limb.lower + 1, limb.end + 1)
    return rows


def _run(skeleton: Skeleton, limb: str, first: int, stop: int) -> tuple[Any, ...]:
    """The fields of a `RigRun`."""
    joints = skeleton.joints[first:stop] if skeleton.is_chain(limb) else ()
    axes = three_axes([joint.hinges[0].axis for joint in joints])
    bias = sum((np.array(joint.tilt) for joint in joints[1:]), np.zeros(3))
    return first, len(joints), axes, bias[axes]


def _lap(skeleton: Skeleton, leg: str) -> tuple[int, Floats, Floats]:
    """It starts level with the hip, and follows a thigh that is set off to the side or splays at rest."""
    limb = skeleton.limbs[leg]
    thigh = skeleton.joints[limb.lower].parent
    origin = np.r_[skeleton.neutral[thigh, 0], skeleton.neutral[limb.upper, 1:]]
    left, up, _ = skeleton.neutral[limb.lower] - origin
    axes = about_axis(2, np.arctan2(left, -up)) @ np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    to_thigh = skeleton.neutral_rotations[thigh].T
    return thigh, to_thigh @ (origin - skeleton.neutral[thigh]), to_thigh @ axes


def _solving_order(skeleton: Skeleton) -> list[int]:
    solved = {joint for name, limb in skeleton.limbs.items() for joint in (*skeleton.joints_of(name), limb.toe)}
    beyond = set(solved)
    for index, joint in enumerate(skeleton.joints):
        if joint.parent in beyond:
            beyond.add(index)
    others = [index for index in range(1, len(skeleton.joints)) if index not in solved]
    trunk = [index for index in others if index not in beyond]
    tips = [index for index in others if index in beyond]
    return [*trunk, *(-1 - limb for limb in range(len(LIMBS))), *tips]
