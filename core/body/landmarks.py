"""The points of a body that an artist can pin, and the line that it looks along."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, unit
from ..schemas import CHEST, GAZE, MIDDLE_JOINTS
from .pose import Pose
from .skeleton import Skeleton

_CHEST_UP_TO_THE_SHOULDERS = 0.65  # of the way from the last joint of the spine
_HEAD_WITHIN = 0.2  # an adult's metres from the top, where no sphere is called the head
_EYES_AHEAD = 0.7  # of the way from the middle of the head to its front


class Landmark(NamedTuple):
    """A point in a joint's frame. Poses are given by positions (..., J, 3) and global rotations (..., J, 3, 3)."""

    joint: int
    offset: Floats

    def place(self, positions: Floats, rotations: Floats) -> Floats:
        return positions[..., self.joint, :] + rotations[..., self.joint, :, :] @ self.offset

    def ahead(self, rotations: Floats) -> Floats:
        return rotations[..., self.joint, :, 2]

    def angle_to(self, target: Floats, positions: Floats, rotations: Floats) -> Floats:
        """Radians between straight ahead and the way to a point."""
        towards = unit(target - self.place(positions, rotations))
        return np.arccos(np.clip((towards * self.ahead(rotations)).sum(axis=-1), -1.0, 1.0))


@cache
def landmarks_of(skeleton: Skeleton) -> Mapping[str, Landmark]:
    """For each of `PINNABLE`. That of the gaze is between the eyes."""
    joints = {
        "pelvis": 0,
        **{name: limb.end for name, limb in skeleton.limbs.items()},
        **{name: skeleton.limbs[limb].lower for name, limb in MIDDLE_JOINTS.items()},
    }
    chest = max(skeleton.spine, default=0)
    shoulders = skeleton.rest[[skeleton.limbs[hand].upper for hand in ("left_hand", "right_hand")]].mean(axis=0)
    # Without a neck, the head turns with the chest.
    head = max((joint for joint, share in skeleton.neck.items() if share), default=chest)
    return {
        **{name: Landmark(joint, np.zeros(3)) for name, joint in joints.items()},
        CHEST: Landmark(chest, _CHEST_UP_TO_THE_SHOULDERS * (shoulders - skeleton.rest[chest])),
        GAZE: Landmark(head, _eyes_at_rest(skeleton) - skeleton.rest[head]),
    }


def places_on(pose: Pose) -> dict[str, Floats]:
    landmarks = landmarks_of(pose.skeleton)
    return {name: landmark.place(pose.positions, pose.global_rotations) for name, landmark in landmarks.items()}


def _eyes_at_rest(skeleton: Skeleton) -> Floats:
    head = skeleton.spheres_of("head")
    centres = skeleton.rest_centres
    radii = skeleton.spheres.radii[:, None]
    if not len(head):
        head = np.flatnonzero(centres[:, 1] > centres[:, 1].max() - _HEAD_WITHIN * skeleton.size)
    low = (centres - radii)[head].min(axis=0)
    high = (centres + radii)[head].max(axis=0)
    left, _, middle = (low + high) / 2
    # The neck is among these spheres, so the head's own size is told by its depth.
    half_size = min(high[2] - low[2], high[1] - low[1]) / 2
    return np.array([left, high[1] - half_size, middle + _EYES_AHEAD * (high[2] - middle)])
