"""Taking a limb's end to a goal by the least change to a recorded pose, which the closed-form IK would replace."""

import numpy as np

from ...base.arrays import Floats
from ...base.rotations import from_vectors, vectors_of
from ...body.poses import Poses

_STEPS = 8
_DAMPING = 0.03  # metres; it keeps a straight limb from snapping
_METRES_A_RADIAN = 0.2
_NEAR_ENOUGH = 1e-4


def reached(poses: Poses, limb: str, places: Floats, rotations: Floats) -> Poses:
    """Damped least squares on the limb's hinges, for the end joint's places (T, 3) and global rotations (T, 3, 3)."""
    skeleton, local = poses.skeleton, np.array(poses.local_rotations)
    joints = skeleton.joints_of(limb)
    if limb.endswith("hand") and (collar := skeleton.joints[joints[0]].parent) not in skeleton.spine:
        joints.insert(0, collar)
    owners, axes = np.array([(joint, hinge.axis) for joint in joints for hinge in skeleton.joints[joint].hinges]).T
    rows, end = np.arange(len(poses)), joints[-1]
    for _ in range(_STEPS):
        now = Poses(skeleton, poses.root_positions[rows], local[rows])
        turns = vectors_of(rotations[rows] @ now.global_rotations[:, end].swapaxes(1, 2))
        misses = np.c_[places[rows] - now.positions[:, end], _METRES_A_RADIAN * turns]
        if not (is_off := np.abs(misses).max(axis=1) > _NEAR_ENOUGH).any():
            break
        pivots = now.global_rotations.swapaxes(2, 3)[:, owners, axes]
        levers = now.positions[:, [end]] - now.positions[:, owners]
        effects = np.concatenate([np.cross(pivots, levers), _METRES_A_RADIAN * pivots], axis=2)
        pulls = np.linalg.solve(effects.swapaxes(1, 2) @ effects + _DAMPING**2 * np.eye(6), misses[..., None])
        vectors = np.zeros((len(rows), len(skeleton.joints), 3))
        vectors[:, owners, axes] = (effects @ pulls)[..., 0]
        local[rows[:, None], joints] = now.local_rotations[:, joints] @ from_vectors(vectors[:, joints])
        rows = rows[is_off]
    return Poses(skeleton, poses.root_positions, local)
