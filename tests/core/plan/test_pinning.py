"""Pinning a standing person who is dragged or spun, measured on the solved poses' own spheres."""

import numpy as np
import pytest

from problems import SOMA, upright
from smart_sockets.core.body.ik import solve
from smart_sockets.core.body.rig import rig_of
from smart_sockets.core.plan.feet import keep_feet_in_reach
from smart_sockets.core.plan.pinning import Pinning, Stance, pin_foot
from smart_sockets.core.plan.soles import Sole
from smart_sockets.core.plan.track import FEET, Track

RIG = rig_of(SOMA, "cpu")
FRAMES = np.arange(31)
FOOT = "left_foot"
ANKLE = SOMA.limbs[FOOT].end
HOLDING = Pinning(may_pivot=False, makes_steps=False)


def dragged(metres, radians=0.0, height=0.0):
    track = Track.of(RIG, solve(RIG, upright(SOMA, np.zeros(len(FRAMES)))).poses())
    shares = FRAMES / FRAMES[-1]
    return track.placed(np.outer(shares, (0, 0, metres)) + np.array([0, height, 0]), shares * radians)


def sole_of(track, foot=FOOT):
    poses = track.poses(RIG)
    return Sole(poses, foot, poses.sphere_centres[..., 1] - SOMA.spheres.radii)


def steps_of(track):
    """How far each of the foot's spheres goes along the floor from one frame to the next (T - 1, S)."""
    return np.linalg.norm(np.diff(track.poses(RIG).sphere_centres[:, SOMA.spheres_of(FOOT), ::2], axis=0), axis=2)


def test_a_stance_stays_on_its_footprint():
    track = dragged(0.2, 0.3)
    sole = sole_of(track)
    wanted = sole.prints[15] + (0.02, 0.0, -0.03, 0.1)
    pin_foot(track, SOMA, sole, [Stance(FRAMES, {15: wanted})], HOLDING)
    assert steps_of(track).max() < 1e-5
    poses = track.poses(RIG)
    assert poses.positions[0, ANKLE] == pytest.approx(wanted[:3], abs=1e-5)
    assert np.arctan2(*poses.global_rotations[0, ANKLE, ::2, 2]) == pytest.approx(0.25, abs=1e-4)


def test_a_foot_that_may_pivot_keeps_its_turn_about_a_still_point():
    track = dragged(0.1, 0.3)
    sole = sole_of(track)
    assert steps_of(track).min() > 0.001
    pin_foot(track, SOMA, sole, [Stance(FRAMES, {15: sole.prints[15]})], Pinning(may_pivot=True, makes_steps=False))
    assert steps_of(track).min(axis=1).max() < 1e-5
    assert np.arctan2(*track.poses(RIG).global_rotations[-1, ANKLE, ::2, 2]) == pytest.approx(0.3, abs=1e-4)


def test_no_more_slide_is_undone_than_is_allowed():
    track = dragged(0.4)
    sole = sole_of(track)
    pinning = Pinning(may_pivot=True, makes_steps=False, most_slide_undone=0.05)
    pin_foot(track, SOMA, sole, [Stance(FRAMES, {15: sole.prints[15]})], pinning)
    assert np.ptp(track.poses(RIG).positions[:, ANKLE, 2]) == pytest.approx(0.3, abs=1e-4)


def test_two_prints_of_one_stance_are_both_met():
    track = dragged(0.0)
    sole = sole_of(track)
    prints = {5: sole.prints[5], 25: sole.prints[25] + (0.04, 0, 0, 0)}
    pin_foot(track, SOMA, sole, [Stance(FRAMES, prints)], HOLDING)
    assert track.poses(RIG).positions[[5, 25], ANKLE] == pytest.approx(
        np.array([prints[5], prints[25]])[:, :3], abs=1e-5
    )
    assert steps_of(track).max() == pytest.approx(0.04 / 20, abs=1e-5)


def test_a_gliding_foot_is_put_down_and_steps_between_its_stances():
    track = dragged(0.3, height=0.015)
    sole = sole_of(track)
    stances = [Stance(FRAMES[:10], {0: sole.prints[0]}), Stance(FRAMES[21:], {30: sole.prints[30]})]
    pin_foot(track, SOMA, sole, stances, Pinning(may_pivot=False, makes_steps=True))
    heights = sole_of(track).heights
    assert heights[0] == pytest.approx(sole.heights[0], abs=1e-5)
    assert heights[np.r_[6:10, 21:31]] == pytest.approx(0, abs=1e-5)
    assert heights[15] > 0.03
    assert steps_of(track)[np.r_[:9, 21:30]].max() < 1e-5


def test_the_hips_come_down_until_pinned_feet_are_reached():
    track = dragged(0.8)
    for foot in FEET:
        sole = sole_of(track, foot)
        pin_foot(track, SOMA, sole, [Stance(FRAMES, {15: sole.prints[15]})], HOLDING)
    wanted = track.goals.limbs[FOOT].position
    assert np.abs(track.poses(RIG).positions[:, ANKLE] - wanted).max() > 0.02
    height = track.goals.root.position[15, 1]
    keep_feet_in_reach(track, SOMA, np.ones(len(FRAMES)), carried=())
    assert track.poses(RIG).positions[:, ANKLE] == pytest.approx(wanted, abs=1e-4)
    assert track.goals.root.position[15, 1] == height
