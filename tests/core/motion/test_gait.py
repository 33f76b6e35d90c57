"""The fitted gait, read back from the joints of whole previews and compared with captures."""

import json
from dataclasses import asdict, replace
from functools import cache

import fit_gait
import gait
import numpy as np
import pytest
from strides import FITTED_WALKS, HELD_OUT_WALKS, Walk, read_capture, sampled, yaws_of

from smart_sockets import Settings, plan_scene
from smart_sockets.core.base.coordinates import inverted
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.body.hands import HANDS
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.body.rig import rig_of
from smart_sockets.core.motion.preview.breathing import breathing
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.review import review_motion
from smart_sockets.core.plan import fitted
from smart_sockets.core.plan.track import FEET
from smart_sockets.core.results import plan_of
from smart_sockets.core.settings import Timing
from support import SHARED, chair, needs_shared, scene_of, slab, sofa

SCENES = {
    "open": scene_of(Chair=chair()),
    "corner": scene_of(Chair=chair(), Wall=[((-3, -1.7, 0), (1, -1.5, 2))]),
    "rug": scene_of(Chair=chair(), Rug=[((-2, -3.8, 0), (2, -2.0, 0.015))], Floor=slab(14.0)),
    "gap": scene_of(Chair=sofa(), Low=[((-1.1, -1.3, 0), (1.1, -0.72, 0.4))]),
}


@cache
def previewed(scene="open", start=(0.0, -5.0), skeleton="soma", speed=1.0):
    settings = Settings(steps="sit:Chair", start=start, skeleton=skeleton, timing=Timing(walk_speed=speed))
    plan = plan_of(SCENES[scene], plan_scene(SCENES[scene], settings).accepted[0], settings)
    motion = finish(preview_stepwise(plan))
    assert [fault.sentence for fault in review_motion(plan, motion).faults] == []
    return plan, Walk(motion.poses.transformed(inverted(plan.actor.kimodo_to_world)))


def head_of(walk):
    return walk.poses.global_rotations[:, max(walk.poses.skeleton.neck)]


def numbers_in(value):
    if isinstance(value, dict | list):
        return [one for inner in (value.values() if isinstance(value, dict) else value) for one in numbers_in(inner)]
    return [] if isinstance(value, str) else [value]


@needs_shared
def test_the_shipped_curves_are_what_the_fit_gives():
    shipped = json.loads(fitted.FILE.read_text())
    assert numbers_in(fit_gait.rounded(asdict(fit_gait.fit(SHARED)))) == pytest.approx(numbers_in(shipped), abs=2e-3)
    assert all(name in " ".join(shipped["credit"]) for name in ("ACCAD", "CC BY 3.0", "mocap.cs.cmu.edu"))


@needs_shared
def test_the_walk_is_within_the_spread_of_captures_that_were_left_out_of_the_fit():
    assert not set(FITTED_WALKS) & set(HELD_OUT_WALKS)
    captured = gait.measured(read_capture(SHARED / "mocap", name) for name in HELD_OUT_WALKS)
    ours = gait.measured(map(gait.previewed_walk, gait.DISTANCES))
    assert gait.misses(gait.compared(ours, captured)) == []


@pytest.mark.parametrize("distance", [4.0, 5.5, 7.0])
def test_the_last_stride_before_a_stop_is_no_stumble(distance):
    walk = gait.previewed_walk(distance)
    for stride in walk.steady_strides:
        (knee,) = walk.curves(stride, np.ones(1))["knee"]
        assert knee < 22  # degrees at a heel strike; half a step at full speed lands at 36


@pytest.mark.parametrize(("skeleton", "speed"), [("soma", 1.0), ("soma", 0.4), ("soma", 1.6), ("g1", 1.0)])
def test_a_foot_lands_on_its_heel_stays_put_and_leaves_by_its_toes(skeleton, speed):
    _, walk = previewed(skeleton=skeleton, speed=speed)
    body = walk.poses.skeleton
    assert len(walk.strides) >= 6
    for stride in walk.strides[1:4]:
        side = stride.own.side
        assert sampled(walk.foot_pitch(side), stride.strikes) < -np.radians(8)
        assert sampled(walk.foot_pitch(side), stride.own.lifts) > np.radians(15)
        spheres = body.spheres_of(FEET[side])
        stance = walk.poses.sphere_centres[int(stride.strikes) + 3 : int(stride.own.lifts) - 1, spheres]
        assert np.linalg.norm(np.diff(stance[..., ::2], axis=0), axis=2).min(axis=1).max() < 0.002
        soles = (walk.poses.sphere_centres[:, spheres, 1] - body.spheres.radii[spheres]).min(axis=1)
        assert soles[int(stride.own.lifts) + 3 : int(stride.own.lands) - 1].min() > soles[0] + 0.008
        assert soles[: int(stride.own.lands)].min() > soles[0] - 0.004


def test_each_arm_swings_against_its_leg_and_the_hips_sway_to_the_foot_that_is_down():
    _, walk = previewed()
    stride = walk.strides[2]
    frames = stride.at(np.linspace(0, 1, 30))
    axes = walk.axes(stride)
    wrist, ankle = (
        (sampled(walk.joint(limbs[stride.own.side], "end") - walk.hips, frames) @ axes)[:, 2] for limbs in (HANDS, FEET)
    )
    assert np.corrcoef(wrist, ankle)[0, 1] < -0.8
    assert np.ptp(wrist) > 0.2
    outward = (sampled(walk.hips, stride.at(np.array([0.25, 0.75]))) @ axes)[:, 0]
    assert 0.01 < outward[0] - outward[1] < 0.06


def test_the_weight_is_off_a_foot_before_it_first_lifts():
    _, walk = previewed()
    first = walk.swings[0]
    towards_the_other = (sampled(walk.hips, first.lifts) - walk.hips[0])[0] * (2 * first.side - 1)
    assert towards_the_other > 0.003


def test_the_head_leads_a_turn_and_looks_down_at_the_seat():
    plan, walk = previewed("corner", start=(-1.0, -3.0))
    heads = yaws_of(head_of(walk))
    assert np.argmax(heads > np.radians(45)) <= np.argmax(walk.yaws > np.radians(45)) - 3
    downward = -head_of(walk)[:, 1, 2]
    assert downward[plan.actor.stages[0].last_frame] > downward[0] + 0.15


def test_side_steps_lean_over_the_planted_foot_and_look_along_the_gap():
    plan, _ = previewed("gap", start=(3.0, -2.0))
    (phase,) = (one for one in plan.actor.phases if one.name == "sidestep")
    walk = Walk(phase.track.transformed(inverted(plan.actor.kimodo_to_world)))
    lefts = walk.poses.global_rotations[:, 0, :, 0] * (1, 0, 1)
    leans = ((walk.shoulders - walk.hips) * lefts).sum(axis=1)
    assert len(walk.swings) >= 2
    for swing in walk.swings:
        assert sampled(leans, (swing.lifts + swing.lands) / 2) * (2 * swing.side - 1) > 0.01
    middle = len(lefts) // 2
    way = (walk.hips[-1] - walk.hips[0]) @ lefts[middle]
    assert (head_of(walk)[middle, :, 2] @ lefts[middle]) * np.sign(way) > 0.2


def test_the_checked_sit_shifts_its_weight_and_settles_once_the_seat_has_it():
    plan, _ = previewed()
    track = plan.actor.phases[-1].track
    heights = track.root_positions[:, 2] - track.root_positions[-1, 2]
    borne = np.argmax(heights < 0.025)
    assert len(track) - borne > 15
    assert heights.min() > -1e-3
    left, right = (track.positions[borne:, track.skeleton.limbs[foot].upper, 2] for foot in FEET)
    assert 0.003 < np.abs(left - right - (left - right)[-1]).max() < 0.02


def test_a_sitter_breathes_between_keys_with_hands_and_legs_at_rest():
    plan, _ = previewed()
    phase = plan.actor.phases[-1]
    body = phase.pose.skeleton
    key = replace(phase, first_frame=0, key_frame=10, last_frame=299)
    task = replace(plan.actor.tasks[0], phases=(key,))
    actor = replace(plan.actor, tasks=(task,), keys=key.pose_keys)
    still = Poses.of([phase.pose] * 300)
    moves = np.linalg.norm(breathing(still, actor, rig_of(body, "cpu")).positions - still.positions, axis=2)
    assert moves[[0, 10, 299]].max() < 1e-9
    assert moves[:, [0, *(limb.end for limb in body.limbs.values())]].max() < 5e-4
    head = moves[:, max(body.neck)]
    assert 0.004 < head.max() < 0.012
    assert ((head[1:] > head.max() / 2) & (head[:-1] <= head.max() / 2)).sum() == 3


def test_feet_land_on_a_rug_and_not_in_it():
    _, walk = previewed("rug")
    heights = [sampled(walk.joint(FEET[one.own.side], "end")[:, 1], one.at(0.28)) for one in walk.strides]
    above = np.array(heights) - walk.poses.skeleton.ankle_height
    assert (np.abs(above - 0.015) < 0.003).sum() >= 2
    assert above[[0, -1]] == pytest.approx(0.0, abs=0.003)
