"""Joint angles, against SciPy's."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from smart_sockets.core.base.rotations import from_vectors
from smart_sockets.core.body.angles import angles_of, hinges_of, local_rotations_at
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.settings import SKELETON_NAMES


@pytest.mark.parametrize("name", SKELETON_NAMES)
def test_angles_are_those_that_made_the_rotations(name):
    skeleton = load_skeleton(name)
    joints = np.arange(len(skeleton.joints))
    angles = np.random.default_rng(0).uniform(-1, 1, (5, len(joints), 3)) * (3.0, 1.5, 3.0)
    orders = ["".join("XYZ"[axis] for axis in axes) for axes in hinges_of(skeleton).axes]
    turns = np.stack([Rotation.from_euler(orders[joint], angles[:, joint]).as_matrix() for joint in joints], axis=1)
    local = skeleton.tilts @ turns
    assert local_rotations_at(skeleton, joints, angles) == pytest.approx(local)
    assert angles_of(Poses(skeleton, np.zeros((5, 3)), local))[:, 1:] == pytest.approx(angles[:, 1:])


def test_an_arm_that_points_straight_ahead_keeps_its_twist():
    """Two of the shoulder's axes then line up."""
    skeleton = load_skeleton()
    arm = skeleton.index("LeftArm")
    local = np.tile(np.eye(3), (1, len(skeleton.joints), 1, 1))
    local[0, arm] = from_vectors((0, -np.pi / 2, 0)) @ from_vectors((0, 0, 0.4))
    angles = angles_of(Poses(skeleton, np.zeros((1, 3)), local))
    assert angles[0, arm] == pytest.approx((0, -np.pi / 2, 0.4))
