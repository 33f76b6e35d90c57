"""Joints stay within their ranges, and are most at ease away from the ends."""

from functools import cache
from math import radians
from typing import NamedTuple

import numpy as np
import warp as wp

from ...base.compute import KERNEL_OPTIONS
from ...body.ik import PoseBatch
from ...body.rig import Rig, RigJoint
from ...scene.obstacles import NOTHING, Hit
from ..check import Criterion, Readings
from ..limits import Limits
from .hit_kernel import HitKernel
from .sphere_sets import pack

wp.set_module_options(KERNEL_OPTIONS)

_OFF_AXIS_PLAY = wp.constant(0.2)  # radians; a knee posed by hand is never an exact hinge
_AT_EASE_WITHIN = radians(6)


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
        self._tables = _tables(rig)
        self.criteria = [
            Criterion(
                code="joint_limit",
                part=part,
                limit=limits.of("joint_limit", part),
                comfort=-_AT_EASE_WITHIN,
                scale=_AT_EASE_WITHIN,
            )
            for part in self._tables.parts
        ]

    def measure(self, poses: PoseBatch) -> Readings:
        tables = self._tables
        return tables.kernel.run(
            poses, [poses.rig.joints, poses.angles, poses.positions, tables.starts, tables.members]
        )


class _Tables(NamedTuple):
    """What all the checks of one rig share."""

    parts: list[str]
    starts: wp.array
    members: wp.array
    kernel: HitKernel


@cache
def _tables(rig: Rig) -> _Tables:
    by_part: dict[str, list[int]] = {}
    for index, joint in enumerate(rig.skeleton.joints):
        if joint.hinges and joint.part:
            by_part.setdefault(joint.part, []).append(index)
    starts, members = pack([np.array(joints) for joints in by_part.values()], rig.device)
    return _Tables(parts=list(by_part), starts=starts, members=members, kernel=HitKernel(_excess, len(by_part)))
