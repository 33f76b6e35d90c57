"""Pins for knees, elbows, the chest and the gaze. Poses are measured by their named joints."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from smart_sockets import ObjectSocket, Settings, Slot, find_slots
from smart_sockets.core.base.arrays import unit
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.body.landmarks import places_on
from smart_sockets.core.planning.drag import DragSolver
from smart_sockets.core.planning.slot import solve_slot
from smart_sockets.core.sockets import editing
from smart_sockets.core.sockets.overrides import overrides_document, parse_overrides
from support import chair, placed, scene_of, table, thing

JOINTS = {
    "soma": {"left_knee": "LeftShin", "left_elbow": "LeftForeArm", "right_elbow": "RightForeArm"},
    "smplx": {"left_knee": "left_knee", "left_elbow": "left_elbow"},
    "g1": {"left_knee": "left_knee_skel", "left_elbow": "left_elbow_skel"},
}
BOTTLE = [((-0.04, -0.04, 0), (0.04, 0.04, 0.25))]


@cache
def case(action):
    if action == "lean":
        slot = Slot("lean", "A", "slot0", {"lean_point": ObjectSocket((0, 0, 0.6), (0, -1, 0))})
        return scene_of(A=[((-1.2, 0, 0), (1.2, 0.12, 2.5))]), slot
    scene = scene_of(A=chair()) if action == "sit" else scene_of(thing("A", BOTTLE, placed(y=-0.2, z=0.75)), B=table())
    return scene, find_slots(scene, action, objects=["A"]).slots[0]


def with_pins(action, pins):
    scene, slot = case(action)
    for part, point in pins.items():
        slot = editing.pinned(slot, scene, part, point)
    return slot


def solved(action="sit", skeleton="soma", has_route=False, **pins):
    return finish(
        solve_slot(case(action)[0], with_pins(action, pins), Settings(skeleton=skeleton), has_route=has_route)
    )


@cache
def free(action="sit", skeleton="soma"):
    return solved(action, skeleton).pose


def moved(pose, part, left=0.0, up=0.0, ahead=0.0):
    shift = left * np.cross((0, 0, 1), pose.front) + (0, 0, up) + ahead * pose.front
    return places_on(pose)[part] + pose.skeleton.size * shift


def degrees_off(pose, target):
    """From SOMA's own eye joints."""
    eyes = (pose.at("LeftEye") + pose.at("RightEye")) / 2
    ahead = unit(pose.global_rotations[pose.skeleton.index("Head"), :, 2])
    return np.degrees(np.arccos(min(unit(target - eyes) @ ahead, 1.0)))


def turn_of(pose, joint):
    ahead = pose.global_rotations[pose.skeleton.index(joint), :, 2]
    return np.degrees(np.arctan2(ahead[0], -ahead[1]))


@pytest.mark.parametrize(
    ("action", "skeleton"), [("sit", "soma"), ("sit", "smplx"), ("sit", "g1"), ("lean", "soma"), ("pickup", "soma")]
)
def test_a_knee_and_an_elbow_are_at_their_pins(action, skeleton):
    pose = free(action, skeleton)
    pins = {
        "left_knee": moved(pose, "left_knee", left=0.12),
        "left_elbow": moved(pose, "left_elbow", left=0.12, up=0.05),
    }
    result = solved(action, skeleton, **pins)
    assert not result.reasons
    for part, pin in pins.items():
        assert np.linalg.norm(result.pose.at(JOINTS[skeleton][part]) - pin) < 0.01


def test_a_foot_stays_on_the_floor_and_the_hips_slide_for_a_knee():
    pose = free()
    result = solved(has_route=True, left_knee=moved(pose, "left_knee", left=0.1, ahead=0.06))
    assert result.accepted, result.reasons
    assert (result.pose.root_position - pose.root_position) @ pose.front > 0.04
    assert result.pose.at("LeftToeBase")[2] == pytest.approx(pose.at("LeftToeBase")[2], abs=0.01)


def test_a_raised_knee_lifts_the_heel_before_the_toes():
    pose = free()
    pin = moved(pose, "left_knee", up=0.04)
    lifted = solved(left_knee=pin).pose
    np.testing.assert_allclose(lifted.at("LeftShin"), pin, atol=0.005)
    assert lifted.at("LeftFoot")[2] > pose.at("LeftFoot")[2] + 0.02
    assert lifted.at("LeftToeBase")[2] == pytest.approx(pose.at("LeftToeBase")[2], abs=0.01)


def test_a_pinned_hand_stays_while_its_elbow_swings():
    elbow = moved(free(), "left_elbow", left=0.14, up=0.04, ahead=0.1)
    hand = elbow + 0.271 * unit((-0.5, -1, 0.4))
    result = solved(left_elbow=elbow, left_hand=hand)
    assert not result.reasons
    np.testing.assert_allclose([result.pose.at("LeftForeArm"), result.pose.at("LeftHand")], [elbow, hand], atol=0.005)


def test_a_hand_keeps_its_grip_while_its_elbow_swings():
    pose = free("pickup")
    wrist = pose.at("RightHand")
    swing = Rotation.from_rotvec(0.5 * unit(wrist - pose.at("RightArm")))
    elbow = wrist + swing.apply(pose.at("RightForeArm") - wrist)
    assert np.linalg.norm(elbow - pose.at("RightForeArm")) > 0.04
    result = solved("pickup", right_elbow=elbow)
    assert not result.reasons
    assert np.linalg.norm(result.pose.at("RightForeArm") - elbow) < 0.015
    assert np.linalg.norm(result.pose.at("RightHand") - pose.at("RightHand")) < 0.06


@pytest.mark.parametrize("skeleton", ["soma", "g1"])
def test_the_chest_leans_to_its_pin_and_the_hips_stay_on_the_seat(skeleton):
    pose = free("sit", skeleton)
    pin = moved(pose, "chest", left=0.04, up=-0.01, ahead=0.1)
    result = solved("sit", skeleton, chest=pin)
    assert not result.reasons
    assert np.linalg.norm(places_on(result.pose)["chest"] - pin) < 0.01
    shoulders = [pose.skeleton.limbs[hand].upper for hand in ("left_hand", "right_hand")]
    assert (result.pose.positions[shoulders] - pose.positions[shoulders]).mean(axis=0) @ pose.front > 0.04
    assert result.pose.root_position[2] == pytest.approx(pose.root_position[2], abs=0.02)


@pytest.mark.parametrize("action", ["sit", "lean", "pickup"])
@pytest.mark.parametrize("shift", [(1.5, 0, 0.4), (-0.2, -0.4, 0.35), (-1, 1, 1.5)], ids=["aside", "near", "up"])
def test_the_eyes_line_passes_through_its_target(action, shift):
    target = moved(free(action), "gaze", *shift)
    result = solved(action, gaze=target)
    assert not result.reasons
    assert degrees_off(result.pose, target) < 1.5


def test_head_neck_and_chest_share_a_turn():
    pose = solved(gaze=moved(free(), "gaze", left=3.0)).pose
    turns = [turn_of(pose, joint) for joint in ("Hips", "Chest", "Neck2", "Head")]
    assert np.diff(turns).min() > 12
    assert abs(turns[0]) < 10
    assert abs(pose.at("LeftEye")[2] - pose.at("RightEye")[2]) < 0.008


@pytest.mark.parametrize(
    ("part", "shift", "sentence"),
    [
        ("left_knee", (0.5, 0, 0.6), "Left knee falls"),
        ("right_elbow", (-0.9, 0, 0), "Right elbow falls"),
        ("chest", (0, 0.4, 0), "Chest falls"),
        ("gaze", (0.1, 0, -2), "The eyes look"),
    ],
)
def test_an_impossible_pin_is_the_first_reason(part, shift, sentence):
    result = solved(**{part: moved(free(), part, *shift)})
    assert result.reasons[0].sentence.startswith(sentence)
    assert np.isfinite(result.pose.positions).all()


def test_a_pin_on_the_very_joint_that_it_swings_round_is_only_rejected():
    pose = free()
    result = solved(left_knee=pose.at("LeftLeg"), left_elbow=pose.at("LeftArm"), gaze=places_on(pose)["gaze"])
    assert result.reasons
    assert np.isfinite(result.pose.positions).all()


def test_each_update_of_a_drag_meets_the_pins():
    scene, _ = case("sit")
    pose = free()
    drag = DragSolver(scene, Settings(), solved())
    for share in np.linspace(0.1, 1, 10):
        pins = {"chest": moved(pose, "chest", ahead=0.1 * share), "gaze": moved(pose, "gaze", left=share, ahead=1)}
        dragged = drag.update(with_pins("sit", pins)).pose
        assert np.linalg.norm(places_on(dragged)["chest"] - pins["chest"]) < 0.01
        assert degrees_off(dragged, pins["gaze"]) < 1.5


def test_pins_go_with_their_socket_but_what_is_looked_at_stays():
    scene, _ = case("sit")
    slot = with_pins("sit", {"gaze": (1, -2, 1), "chest": (0, 0, 1)})
    shifted = editing.moved(slot, scene, np.add(slot.sockets[slot.anchor].position, (0.1, 0, 0)))
    stored = parse_overrides(overrides_document(shifted.overrides))
    np.testing.assert_allclose([stored.pins["gaze"], stored.pins["chest"]], [(1, -2, 1), (0.1, 0, 1)], atol=1e-9)


def test_a_knee_that_is_raised_far_takes_its_foot_off_the_floor():
    pose = free()
    hip = pose.at("LeftLeg")
    pin = hip + np.linalg.norm(pose.at("LeftShin") - hip) * unit(moved(pose, "left_knee", up=0.2) - hip)
    result = solved(left_knee=pin)
    assert not result.reasons
    assert result.pose.at("LeftToeBase")[2] > 0.08
    assert [contact.part for contact in result.binding.contacts if contact.is_foot] == ["right_foot"]


@pytest.mark.parametrize("style", ["legs_crossed", "elbows_on_knees"])
def test_a_style_gives_way_to_pins(style):
    scene, slot = case("sit")
    pose = finish(solve_slot(scene, editing.restyled(slot, style), Settings(), has_route=False)).pose
    pins = {"left_knee": moved(pose, "left_knee", left=0.06), "gaze": moved(pose, "gaze", left=1, ahead=1)}
    result = finish(solve_slot(scene, editing.restyled(with_pins("sit", pins), style), Settings()))
    assert result.accepted and result.style.startswith(style)
    assert np.linalg.norm(result.pose.at("LeftShin") - pins["left_knee"]) < 0.015
    assert degrees_off(result.pose, pins["gaze"]) < 1.5
