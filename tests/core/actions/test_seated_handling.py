"""Sitting down with a load, and taking and putting down things from a seat."""

from functools import cache

import numpy as np
import pytest

from smart_sockets import Settings, plan_scene
from smart_sockets.core.base.coordinates import transform_points
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.review import review_motion
from smart_sockets.core.results import plan_of
from smart_sockets.core.simulation.run import simulate_plan
from support import brute_force_distances, chair, placed, scene_of, slab, table, thing

CAN = [((-0.03, -0.03, 0), (0.03, 0.03, 0.13))]
ROOM = scene_of(
    thing("Table", table(), placed(y=-0.72)),
    thing("Can", CAN, placed(-0.2, -0.5, 0.75)),
    thing("FarCan", CAN, placed(0.55, -1.03, 0.75)),
    thing("Box", [((-0.18, -0.12, 0), (0.18, 0.12, 0.2))], placed(2.5, -2)),
    thing("Armless", chair(), placed(2.5, 0.5)),
    Chair=chair(),
    Floor=slab(),
)


@cache
def chain(steps, style=""):
    settings = Settings(steps=steps, style=style)
    (result,) = plan_scene(ROOM, settings).slots
    assert result.accepted, result.reasons[0].sentence
    plan = plan_of(ROOM, result, settings)
    return result, plan, finish(preview_stepwise(plan))


def stage_names(result):
    return [stage.name for stage in result.timeline.stages]


def gaps_to(name, matrix, poses, frame, *parts):
    """From the spheres of some parts to an object that has been moved to `matrix`."""
    spheres = poses.skeleton.spheres_of(*parts)
    back = ROOM[name].object_to_world @ np.linalg.inv(matrix)
    centres = transform_points(back, poses.sphere_centres[frame, spheres])
    return brute_force_distances([ROOM[name]], centres) - poses.skeleton.spheres.radii[spheres]


def assert_it_stays_in_the_hands_and_upright(plan, motion):
    for carry in plan.actor.carries:
        frames = slice(carry.first_frame, carry.last_frame + 1)
        path = motion.objects[carry.object][frames]
        assert path[:, 2, 2].min() > np.cos(np.radians(2))
        assert np.linalg.norm(np.diff(path[:, :3, 3], axis=0), axis=1).max() < 0.07
        for hand in carry.hands:
            for frame, matrix in list(enumerate(path, carry.first_frame))[::9]:
                assert gaps_to(carry.object, matrix, motion.poses, frame, hand).min() < 0.025


def test_a_sitter_takes_and_puts_down_what_is_in_reach_without_getting_up():
    result, plan, motion = chain("sit:Chair,pickup:Can,place:Table")
    assert stage_names(result)[-4:] == ["pickup", "lift", "place", "release"] and "stand" not in stage_names(result)
    assert all(stage.prompt.startswith("A seated person") for stage in result.timeline.stages[-4:])
    hips = motion.poses.root_positions[plan.actor.tasks[0].key_frame :]
    assert np.ptp(hips, axis=0).max() < 0.02
    assert plan.actor.carries[0].hands == ("right_hand",)  # the can is on that side
    assert plan.objects["Can"][-1, 2, 3] == pytest.approx(0.75, abs=0.005)
    assert_it_stays_in_the_hands_and_upright(plan, motion)
    assert review_motion(plan, motion).passed


def test_what_is_out_of_reach_makes_them_get_up_and_the_export_says_why():
    result, _, _ = chain("sit:Chair,pickup:FarCan,stand")
    assert stage_names(result).index("stand") < stage_names(result).index("pickup")
    assert "out of reach" in result.binding.findings["not_seated_because"]


@pytest.mark.parametrize(
    ("steps", "style"), [("pickup:Box,sit:Armless,stand", ""), ("pickup:FarCan,sit:Armless", "legs_crossed")]
)
def test_a_load_comes_along_into_a_seat(steps, style):
    result, plan, motion = chain(steps, style)
    (carry,) = plan.actor.carries
    assert carry.last_frame == plan.frame_count - 1
    assert "while holding the" in next(stage.prompt for stage in result.timeline.stages if stage.name == "sit")
    assert_it_stays_in_the_hands_and_upright(plan, motion)
    assert review_motion(plan, motion).passed
    seated = plan.actor.tasks[1].key_frame
    body = ("torso", "pelvis", "left_thigh", "right_thigh")
    assert (gaps_to(carry.object, plan.objects[carry.object][seated], motion.poses, seated, *body) > 0).all()


def test_a_seated_hold_holds_in_mujoco():
    _, plan, _ = chain("pickup:FarCan,sit:Armless", "legs_crossed")
    assert not finish(simulate_plan(plan))[-1].reasons


def test_a_sitter_gets_up_with_what_they_took():
    result, plan, motion = chain("sit:Chair,pickup:Can,stand")
    assert stage_names(result).index("stand") > stage_names(result).index("lift")
    assert_it_stays_in_the_hands_and_upright(plan, motion)
    assert motion.poses.root_positions[-1, 2] > 0.9


def test_a_hand_that_holds_something_cannot_also_type():
    (result,) = plan_scene(ROOM, Settings(steps="pickup:FarCan,sit:Chair", style="typing")).slots
    assert not result.accepted and "holds FarCan" in result.reasons[0].sentence


def test_a_box_in_both_hands_rests_on_the_lap_and_leaves_no_room_for_a_leg():
    _, _, motion = chain("pickup:Box,sit:Armless")
    assert 0 < gaps_to("Box", motion.objects["Box"][-1], motion.poses, -1, "left_thigh", "right_thigh").min() < 0.018
    (crossed,) = plan_scene(ROOM, Settings(steps="pickup:Box,sit:Armless", style="ankle_on_knee")).slots
    assert "the lap is needed for Box" in crossed.reasons[0].sentence
