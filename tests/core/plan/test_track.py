"""A track's poses come from its goals, and its reference supplies only what those do not describe."""

import numpy as np
import pytest

from problems import SOMA, upright
from smart_sockets.core.base.rotations import angles_between, from_vectors
from smart_sockets.core.body.angles import angles_of, hinges_of, local_rotations_at
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.ik import solve
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.body.rig import rig_of
from smart_sockets.core.body.skeleton import LIMBS
from smart_sockets.core.plan.track import Track
from smart_sockets.core.settings import SKELETON_NAMES

RIG = rig_of(SOMA, "cpu")


def posed(skeleton, angles):
    local = local_rotations_at(skeleton, np.arange(len(skeleton.joints)), angles)
    return Poses(skeleton, np.tile([0.0, skeleton.standing_height, 0.0], (len(angles), 1)), local)


def standing_with(**turns):
    """SOMA with some joints turned further, by rotation vectors."""
    poses = solve(RIG, upright(SOMA, [0.0])).poses()
    for joint, vector in turns.items():
        poses.local_rotations[0, SOMA.index(joint)] @= from_vectors(vector)
    return poses


@pytest.mark.parametrize("name", SKELETON_NAMES)
def test_the_ik_rebuilds_poses_made_by_hand(name):
    """Every joint is anywhere in its range or a little past it, and a little off its hinges."""
    skeleton = load_skeleton(name)
    hinges = hinges_of(skeleton)
    random = np.random.default_rng(0)
    shape = (300, *hinges.low.shape)
    poses = posed(skeleton, random.uniform(hinges.low, hinges.high, shape) + random.uniform(-0.08, 0.08, shape))
    rig = rig_of(skeleton, "cpu")
    rebuilt = Track.of(rig, poses).poses(rig)
    assert np.linalg.norm(rebuilt.positions - poses.positions, axis=2).max() < 1e-3


def test_an_arm_whose_shoulder_axes_line_up_is_rebuilt():
    poses = standing_with()
    poses.local_rotations[0, SOMA.index("LeftArm")] = from_vectors((0, -np.pi / 2, 0)) @ from_vectors((0, 0, 0.4))
    assert Track.of(RIG, poses).poses(RIG).positions == pytest.approx(poses.positions, abs=1e-3)


def test_moved_hands_and_feet_are_met_under_a_shrug_that_stays():
    poses = standing_with(
        LeftShoulder=(0, 0, 0.4),
        Spine1=(0.3, 0, 0),
        Chest=(-0.2, 0.1, 0),
        LeftShin=(0, 0.15, 0),
        LeftForeArm=(0, 0, 0.1),
    )
    track = Track.of(RIG, poses)
    for limb in LIMBS:
        track.goals.limbs[limb].position[:] += (0.0, 0.1, 0.12)
    moved = track.poses(RIG)
    for name, limb in SOMA.limbs.items():
        assert moved.positions[:, limb.end] == pytest.approx(track.goals.limbs[name].position, abs=1e-5)
    trunk = [SOMA.index(joint) for joint in ("Spine1", "Spine2", "Chest", "LeftShoulder")]
    assert moved.local_rotations[:, trunk] == pytest.approx(poses.local_rotations[:, trunk], abs=1e-5)


def test_a_bend_is_added_to_an_uneven_spine_and_stops_at_its_ranges():
    poses = standing_with(Spine1=(0.3, 0, 0), Chest=(-0.2, 0, 0))
    track = Track.of(RIG, poses).rows([0, 0])
    track.goals.root.spine[:, 0] += (0.2, 5.0)
    spine = list(SOMA.spine)
    gentle, hard = angles_of(track.poses(RIG))[:, spine, 0]
    assert gentle - angles_of(poses)[0, spine, 0] == pytest.approx(0.2 * np.array(list(SOMA.spine.values())), abs=1e-5)
    assert hard == pytest.approx(hinges_of(SOMA).high[spine, 0], abs=1e-5)


def test_halfway_to_a_shrug_is_half_a_shrug():
    plain = standing_with()
    shrugging = standing_with(LeftShoulder=(0, 0, 0.4))
    halfway = Track.of(RIG, plain).towards(Track.of(RIG, shrugging), np.array([0.5])).poses(RIG)
    collar = SOMA.index("LeftShoulder")
    for end in (plain, shrugging):
        assert angles_between(halfway.local_rotations, end.local_rotations)[0, collar] == pytest.approx(0.2, abs=1e-4)


def test_a_knee_that_was_past_straight_bends_forward_smoothly_as_its_foot_rises():
    angles = np.array(hinges_of(SOMA).relaxed)[None]
    leg = SOMA.limbs["left_foot"]
    angles[0, leg.lower, 0] = -0.2
    track = Track.of(RIG, posed(SOMA, angles)).rows([0] * 200)
    goal = track.goals.limbs["left_foot"]
    goal.position[:, 1] += np.linspace(0, 0.1, 200)
    poses = track.poses(RIG)
    knee = angles_of(poses)[:, leg.lower, 0]
    assert knee[0] == pytest.approx(-0.2, abs=1e-3)
    assert knee[-1] > 0.7
    assert np.abs(np.diff(knee)).max() < 0.05
    assert poses.positions[-1, leg.end] == pytest.approx(goal.position[-1], abs=1e-5)
