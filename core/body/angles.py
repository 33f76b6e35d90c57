"""A pose as joint angles: three for each joint, first about its hinges and then about the axes where it has none.

They describe any rotation, so a knee that was posed off its hinge survives the trip. The root's are zero.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.rotations import about_axis, euler_angles, handedness_of
from .pose import Pose
from .poses import Poses
from .skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class HingeTable:
    """Each array is (J, 3), in the order of a joint's angles. An axis with no hinge has a range of zero."""

    axes: Ints
    is_hinge: Bools
    low: Floats
    high: Floats
    relaxed: Floats

    @property
    def handedness(self) -> Floats:
        return handedness_of(self.axes)


def three_axes(first: list[int]) -> list[int]:
    """Some axes, and then the others."""
    return list(dict.fromkeys([*first, 0, 1, 2]))


@cache
def hinges_of(skeleton: Skeleton) -> HingeTable:
    low, high, relaxed = np.zeros((3, len(skeleton.joints), 3))
    for index, joint in enumerate(skeleton.joints):
        for number, hinge in enumerate(joint.hinges):
            low[index, number] = hinge.low
            high[index, number] = hinge.high
            relaxed[index, number] = hinge.relaxed
    return HingeTable(
        axes=np.array([three_axes([hinge.axis for hinge in joint.hinges]) for joint in skeleton.joints]),
        is_hinge=np.arange(3) < np.array([[len(joint.hinges)] for joint in skeleton.joints]),
        low=low,
        high=high,
        relaxed=relaxed,
    )


def angles_of(poses: Poses) -> Floats:
    """Radians (N, J, 3)."""
    angles = euler_angles(poses.skeleton.tilts.swapaxes(1, 2) @ poses.local_rotations, hinges_of(poses.skeleton).axes)
    angles[:, 0] = 0.0
    return angles


def local_rotations_at(skeleton: Skeleton, joints: Ints, angles: Floats) -> Floats:
    """The rotations (N, K, 3, 3) that some joints (K,) have in their parents' frames, at angles (N, K, 3)."""
    table = hinges_of(skeleton)
    renaming = np.eye(3)[table.axes[joints]]
    signed = table.handedness[joints] * angles
    turns = about_axis(0, signed[..., 0]) @ about_axis(1, signed[..., 1]) @ about_axis(2, signed[..., 2])
    return skeleton.tilts[joints] @ renaming.swapaxes(1, 2) @ turns @ renaming


def poses_at(skeleton: Skeleton, angles: Floats) -> Poses:
    """With the root at the origin, from angles (N, J, 3)."""
    local = local_rotations_at(skeleton, np.arange(len(skeleton.joints)), angles)
    return Poses(skeleton, np.zeros((len(angles), 3)), local)


def relaxed_pose(skeleton: Skeleton) -> Pose:
    return poses_at(skeleton, hinges_of(skeleton).relaxed[None])[0]
