import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from smart_sockets import Pose
from smart_sockets.core.base import coordinates
from smart_sockets.core.base.compute import device_names
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.goals import Goals
from smart_sockets.core.body.ik import PoseBatch, solve
from smart_sockets.core.body.rig import rig_of
from smart_sockets.core.solver.checks.joint_limits import JointLimits
from smart_sockets.core.solver.checks.self_collision import SelfCollision
from smart_sockets.core.solver.limits import Limits
from support import SHARED, load, needs_shared

SOMA = load_skeleton("soma")


def random_pose(random, share=1.0, limbs_only=False):
    """Hinge angles drawn from the middle `share` of each range."""
    local = np.tile(np.eye(3), (len(SOMA.joints), 1, 1))
    moving = {joint for limb in SOMA.limbs.values() for joint in (limb.upper, limb.lower, limb.end)}
    for index, joint in enumerate(SOMA.joints):
        for hinge in joint.hinges:
            angle = (hinge.low + hinge.high + (hinge.high - hinge.low) * share * random.uniform(-1, 1)) / 2
            angle = hinge.relaxed if limbs_only and index not in moving else angle
            local[index] = local[index] @ Rotation.from_rotvec(np.eye(3)[hinge.axis] * angle).as_matrix()
    return Pose(SOMA, np.array([0.0, 1.0, 0.0]), local)


@needs_shared
def test_forward_kinematics_and_heading_match_kimodo():
    cases = load(SHARED / "kimodo" / "fk_vectors.json")["somaskel30"]
    assert len(cases) > 2
    for case in cases:
        pose = Pose.from_rotation_vectors(SOMA, case["root_position"], case["local_joints_rot"])
        np.testing.assert_allclose(pose.positions, case["global_positions"], atol=1e-5, rtol=0)
        np.testing.assert_allclose(pose.global_rotations, case["global_rot_mats"], atol=1e-5, rtol=0)
        front = pose.transformed(coordinates.Y_UP_TO_Z_UP).front @ coordinates.Y_UP_TO_Z_UP[:3, :3]
        np.testing.assert_allclose(coordinates.kimodo_heading(front), case["global_root_heading"], atol=1e-5)


def test_a_stance_frame_has_the_left_hand_on_the_left():
    to_world = coordinates.stance_to_world((1, 2, 3), (1, 0, 0))
    pose = Pose.from_rotation_vectors(SOMA, (0, 1, 0), np.zeros((30, 3))).transformed(to_world)
    np.testing.assert_allclose(pose.front, (1, 0, 0), atol=2e-3)
    np.testing.assert_allclose(pose.at("LeftHand"), (1 - 0.013, 2 + 0.724, 4 + 0.429), atol=1e-3)
    np.testing.assert_allclose(coordinates.right_of((1, 0, 0)), (0, -1, 0))


@pytest.mark.parametrize("device", device_names()[:2])
def test_ik_finds_the_pose_that_its_goals_came_from(device):
    random = np.random.default_rng(0)
    poses = [random_pose(random, 0.8, limbs_only=True) for _ in range(100)]
    goals = Goals.zeros(len(poses))
    goals.root.position[:] = (0, 1, 0)
    for name, limb in SOMA.limbs.items():
        for row, pose in enumerate(poses):
            hinge = SOMA.joints[limb.lower].hinges[0]
            line = pose.positions[limb.end] - pose.positions[limb.upper]
            axis = pose.global_rotations[limb.upper][:, hinge.axis] * np.sign(hinge.low + hinge.high)
            effector = pose.global_rotations[limb.end] @ np.c_[np.cross(limb.up, limb.ahead), limb.up, limb.ahead]
            goals.limbs[name].position[row], goals.limbs[name].pole[row] = (
                pose.positions[limb.end],
                np.cross(line, axis),
            )
            goals.limbs[name].angles[row] = Rotation.from_matrix(effector).as_euler("YXZ")
    batch = solve(rig_of(SOMA, device), goals)
    ends = [joint for limb in SOMA.limbs.values() for joint in (limb.lower, limb.end)]
    for row, pose in enumerate(poses):
        np.testing.assert_allclose(batch.host_positions[row, ends], pose.positions[ends], atol=1e-4)
        np.testing.assert_allclose(batch.host_rotations[row, ends], pose.global_rotations[ends], atol=2e-3)


def test_ik_keeps_every_joint_in_range_whatever_it_is_asked():
    goals = Goals(np.random.default_rng(1).normal(0, 1.2, (150, 5, 4, 3)))
    goals.table[:, 1:, 3, 0] = np.arange(150)[:, None] % 3 * (0, 0, 1, 1)
    goals.table[0] = 0
    batch = solve(rig_of(SOMA, "cpu"), goals)
    for row in range(len(batch)):
        pose = batch.pose(row)
        np.testing.assert_allclose(batch.host_positions[row], pose.positions, atol=1e-5)
        np.testing.assert_allclose(batch.host_centres[row], pose.sphere_centres, atol=1e-5)
        for index, joint in enumerate(SOMA.joints):
            for hinge, angle in zip(joint.hinges, pose.hinge_angles(index), strict=True):
                assert hinge.low - 1e-3 <= angle <= hinge.high + 1e-3, joint.name


def test_the_joint_check_measures_a_knee_bent_backwards():
    vectors = np.zeros((30, 3))
    vectors[SOMA.index("LeftShin"), 0] = -0.3
    rig = rig_of(SOMA, "cpu")
    check = JointLimits(rig, Limits())
    values = check.measure(PoseBatch.of(rig, [Pose.from_rotation_vectors(SOMA, (0, 1, 0), vectors)])).values[0]
    past = {c.part: value for c, value in zip(check.criteria, values, strict=True) if value > c.limit}
    assert past == {"left_shin": pytest.approx(0.3, abs=1e-4)}


def test_self_collision_matches_brute_force():
    random, rig = np.random.default_rng(2), rig_of(SOMA, "cpu")
    poses, check = [random_pose(random) for _ in range(300)], SelfCollision(rig, Limits())
    column = [criterion.part for criterion in check.criteria].index("right_hand")
    hand = SOMA.spheres_of("right_hand")
    body = SOMA.spheres_of("pelvis", "torso", "head", "left_thigh", "right_thigh", "left_shin", "right_shin")
    centres, radii = np.array([pose.sphere_centres for pose in poses]), SOMA.spheres.radii
    gaps = np.linalg.norm(centres[:, hand, None] - centres[:, None, body], axis=-1)
    expected = np.maximum((radii[hand, None] + radii[body] - gaps).max(axis=(1, 2)), 0)
    assert (expected > 0).sum() > 5
    np.testing.assert_allclose(check.measure(PoseBatch.of(rig, poses)).values[:, column], expected, atol=1e-5)


@needs_shared
def test_spheres_follow_the_real_skin_in_solved_poses(sample_result):
    from soma_skin import SomaSkin

    skin = SomaSkin(SHARED / "kimodo")
    for result in sample_result.accepted[::3]:
        vertices = skin.posed(result.pose).vertices[::5]
        outside = (np.linalg.norm(vertices[:, None] - result.pose.sphere_centres, axis=2) - SOMA.spheres.radii).min(
            axis=1
        )
        assert np.percentile(outside, 98) < 0.012
        assert np.median(outside) > -0.006
