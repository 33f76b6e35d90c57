"""Joints stay within their ranges, and are most at ease away from the ends."""

from functools import cache

import numpy as np
import warp as wp

from ...base.compute import KERNEL_OPTIONS, empty
from ...body.ik import PoseBatch
from ...body.rig import Rig, RigJoint
from ...scene.obstacles import NOTHING, Hit, Hits
from ..check import Criterion, Readings
from ..limits import Limits
from .sphere_sets import pack

wp.set_module_options(KERNEL_OPTIONS)

_OFF_AXIS_PLAY = wp.constant(0.2)  # radians; a knee posed by hand is never an exact hinge


@wp.kernel
def _excess(
    joints: wp.array[RigJoint],
    all_angles: wp.array2d[wp.vec3],
    positions: wp.array2d[wp.vec3],
    starts: wp.array[int],
    members: wp.array[int],
    hits: wp.array2d[Hit],
) -> None:
    n, k = wp.tid()
    worst = Hit()
    worst.distance = -wp.pi
    worst.obstacle = NOTHING
    for member in range(starts[k], starts[k + 1]):
        index = members[member]
        joint = joints[index]
        angles = all_angles[n, index]
        past = wp.max(joint.low - angles, angles - joint.high)
        if joint.hinge_count == 1:
            past -= wp.vec3(0.0, _OFF_AXIS_PLAY, _OFF_AXIS_PLAY)
        if wp.max(past) > worst.distance:
            worst.distance = wp.max(past)
            worst.point = positions[n, index]
    hits[n, k] = worst


class JointLimits:
    """How far the worst joint of each part is past its range. Within it, the reading is negative."""

    def __init__(self, rig: Rig, limits: Limits) -> None:
        code, scale = "joint_limit", float(np.radians(6))
        self.criteria = [Criterion(code, part, limits.of(code, part), -scale, scale) for part in _tables(rig)[0]]

    def measure(self, poses: PoseBatch) -> Readings:
        rig = poses.rig
        hits = empty((len(poses), len(self.criteria)), Hit, rig.device)
        inputs = [rig.joints, poses.angles, poses.positions, *_tables(rig)[1], hits]
        wp.launch(_excess, hits.shape, inputs, device=rig.device)
        return Readings(*Hits.download(hits))


@cache
def _tables(rig: Rig) -> tuple[list[str], tuple[wp.array, wp.array]]:
    by_part: dict[str, list[int]] = {}
    for index, joint in enumerate(rig.skeleton.joints):
        if joint.hinges and joint.part:
            by_part.setdefault(joint.part, []).append(index)
    return list(by_part), pack([np.array(joints) for joints in by_part.values()], rig.device)
