"""Doors and drawers. Every preview is judged by brute force against boxes, and by the joint's own arithmetic."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from brute_force import box_distances, deepest
from jointed_room import HANDLE, LEAF, WALL, ajar_room, shut_room

from smart_sockets import (
    ObjectSocket,
    Overrides,
    SceneObject,
    Settings,
    Shot,
    ShotActor,
    ShotStep,
    find_slots,
    plan_scene,
    read_scene,
)
from smart_sockets.core.actions.handling.fingers import with_fingers
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.export.folder import write_scene
from smart_sockets.core.export.plans import read_plan
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.review import review_motion
from smart_sockets.core.planning.drag import DragSolver
from smart_sockets.core.planning.scene import plan_scene_stepwise
from smart_sockets.core.planning.slot import solve_slot
from smart_sockets.core.results import plan_of
from smart_sockets.core.scene.joints import Joint, JointKind
from smart_sockets.core.simulation.run import simulate_plan
from support import ROOT, chair, load, placed, scene_of, slab, table, thing

KITCHEN = ROOT / "sample_scenes" / "kitchen.glb"
DEEPEST = 0.037
HALL = Settings(start=(0.4, -1.8))


def with_objects(scene, *more):
    return replace(scene, objects=(*scene.objects, *more))


def solved(scene, name, action="open", settings=Settings()):  # noqa: B008
    (result,) = plan_scene(scene, settings, action=action, object_name=name).slots
    return result


def played(scene, result, settings=Settings()):  # noqa: B008
    assert result.accepted, result.reasons[0].sentence
    plan = plan_of(scene, result, settings)
    return plan, finish(preview_stepwise(plan))


@cache
def opened(name):
    scene = shut_room()
    return played(scene, solved(scene, name))


def swing_of(plan, number=0):
    return [phase for phase in plan.actor.phases if phase.object_motion.is_on_a_joint][number]


def actions_of(result):
    return [(part.slot.action, part.slot.object) for part in result.chain]


def flat(*more, span=(0, 1.9)):
    """A chair behind a wall with a door. With a positive value, that swings out into the hall, at negative y."""
    wall = [*WALL, ((-4, -0.05, 0), (-2, 0.05, 2.4)), ((2, -0.05, 0), (4, 0.05, 2.4))]
    behind = [((x0, -0.06 - y1, z0), (x1, -0.06 - y0, z1)) for (x0, y0, z0), (x1, y1, z1) in HANDLE]
    scene = scene_of(*more, Floor=slab(), Wall=wall, Door=LEAF, Handle=[*HANDLE, *behind])
    joint = Joint(JointKind.HINGE, (0, -0.05, 0), (0, 0, -1), span, riders=("Handle",), source="file")
    if span[1] == 0:
        joint = replace(joint, pivot=(0, -0.01, 0), axis=(0, 0, 1), range=(0, -span[0]))
    return scene.with_joints({"Door": joint})


def a_chair(x=2.0, y=2.5, yaw=0.0):
    return thing("Chair", chair(), placed(x=x, y=y, yaw=yaw))


def test_a_door_turns_about_its_hinge_with_its_handle_and_nothing_else_moves():
    plan, motion = opened("Door")
    assert set(motion.objects) == {"Door", "Handle"}
    for name in motion.objects:
        np.testing.assert_allclose(motion.objects[name][0], np.eye(4), atol=1e-6)
        np.testing.assert_allclose(motion.objects[name] @ (0, -0.05, 1, 1), [(0, -0.05, 1, 1)] * len(motion), atol=1e-3)
        np.testing.assert_allclose(motion.objects[name][-1] @ (0.8, -0.05, 0, 1), (0, -0.85, 0, 1), atol=1e-3)
    assert [stage.name for stage in plan.actor.stages] == ["walk", "turn", "grasp", "open", "release"]


@pytest.mark.parametrize(("name", "touched"), [("Door", "Handle"), ("Drawer", "Drawer box"), ("Flap", "Flap")])
def test_the_hand_stays_on_the_part_and_the_body_out_of_everything(name, touched):
    plan, motion = opened(name)
    swing = swing_of(plan)
    skeleton = motion.poses.skeleton
    spheres = skeleton.spheres_of(swing.contacts[0].part)
    for frame in range(swing.first_frame, swing.last_frame + 1):
        item = plan.surroundings_at(frame).scene[touched]
        gaps = box_distances(item, motion.poses.sphere_centres[frame, spheres]) - skeleton.spheres.radii[spheres]
        assert gaps.min() < 0.02
    assert deepest(plan, motion) < DEEPEST
    assert [fault.sentence for fault in review_motion(plan, motion).faults] == []


def test_the_person_steps_out_of_a_doors_swing_but_opens_a_drawer_from_one_spot():
    for name, steps in (("Door", True), ("Drawer", False)):
        plan, motion = opened(name)
        swing = swing_of(plan)
        ankles = [limb.end for part, limb in motion.poses.skeleton.limbs.items() if part.endswith("foot")]
        moved = np.ptp(motion.poses.positions[swing.first_frame : swing.last_frame][:, ankles], axis=0).max()
        assert moved > 0.2 if steps else moved < 0.005


def test_the_fingers_are_kimodos_at_the_key_pose_and_closed_while_the_door_moves():
    plan, motion = opened("Door")
    swing = swing_of(plan)
    bends = np.abs(with_fingers(plan, motion).fingers[:, int(swing.contacts[0].part == "right_hand")])
    assert bends[plan.actor.tasks[0].key_frame].max() < 0.4 < bends[(swing.first_frame + swing.last_frame) // 2].max()


@pytest.mark.parametrize("name", ["Door", "Drawer", "Flap"])
def test_what_stands_ajar_is_closed(name):
    scene = ajar_room()
    plan, motion = played(scene, solved(scene, name, "close"))
    np.testing.assert_allclose(motion.objects[name][-1], shut_room()[name].object_to_world, atol=1e-4)
    assert deepest(plan, motion) < DEEPEST


def test_a_shut_door_is_not_closed_and_an_open_one_not_opened():
    assert solved(shut_room(), "Door", "close").reasons[0].sentence == "Door is shut already"
    assert solved(shut_room().with_joint_at("Door", 1.5), "Door").reasons[0].sentence == "Door is open already"


def test_what_stands_in_the_swing_is_named_and_can_be_ignored():
    scene = with_objects(shut_room(), thing("Crate", [((0.45, -0.6, 0), (0.7, -0.35, 0.4))]))
    result = solved(scene, "Door")
    (reason,) = result.reasons
    assert (reason.code, reason.obstacle) == ("swing_blocked", "Crate")
    assert reason.value == pytest.approx(np.arctan2(0.3, 0.7), abs=0.06)
    ignoring = replace(result.slot, overrides=Overrides(ignored_obstacles=("Crate",)))
    assert plan_scene(scene, action="open", object_name="Door", slots=[ignoring]).accepted


def test_the_settings_say_how_far_things_open():
    settings = Settings(handling=replace(Settings().handling, door_angle=0.8, drawer_travel=0.12))
    for name, value in (("Door", 0.8), ("Drawer", 0.12)):
        assert solved(shut_room(), name, settings=settings).binding.findings["swing"]["to"] == pytest.approx(value)


def test_a_socket_that_is_on_no_part_says_so():
    scene = shut_room()
    (slot,) = find_slots(scene, "open", ["Door"]).slots
    astray = replace(slot, sockets={"handle": ObjectSocket((1.6, -0.1, 1.0), (0, 1, 0))}, alternatives=())
    (result,) = plan_scene(scene, action="open", object_name="Door", slots=[astray]).slots
    assert result.reasons[0].code == "no_part"


def test_a_drag_keeps_the_hand_on_its_socket():
    scene = shut_room()
    (slot,) = find_slots(scene, "open", ["Drawer"]).slots
    drag = DragSolver(scene, Settings())
    wrists = []
    for shift in (0.0, 0.0, 0.05, 0.1):
        socket = replace(slot.sockets["handle"], position=tuple(np.add(slot.sockets["handle"].position, (shift, 0, 0))))
        pose = drag.update(replace(slot, sockets={"handle": socket})).pose
        wrists.append(pose.positions[pose.skeleton.limbs["right_hand"].end])
    np.testing.assert_allclose(wrists[-1] - wrists[1], (0.1, 0, 0), atol=0.03)


def test_a_seat_behind_a_shut_door_is_reached_by_opening_it():
    scene = flat(a_chair())
    result = solved(scene, "Chair", "sit", HALL)
    assert actions_of(result) == [("open", "Door"), ("sit", "Chair")]
    plan, motion = played(scene, result, HALL)
    np.testing.assert_allclose(motion.poses.root_positions[0, :2], HALL.start, atol=0.02)
    assert deepest(plan, motion) < DEEPEST
    assert [fault.sentence for fault in review_motion(plan, motion).faults] == []


def test_a_door_is_walked_to_from_the_heading_of_the_shot_in_hand():
    scene = flat(a_chair())
    for degrees, front in ((180.0, (-1, 0, 0)), (0.0, (1, 0, 0))):
        actor = ShotActor("Ann", (ShotStep("sit", "Chair"),), start=HALL.start, heading_degrees=degrees)
        (result,) = plan_scene(scene, shot=Shot((actor,))).accepted
        assert actions_of(result) == [("open", "Door"), ("sit", "Chair")]
        np.testing.assert_allclose(result.timeline.root_keys[0].front, front, atol=0.05)


def test_the_grip_and_the_course_are_found_in_steps():
    steps = list(plan_scene_stepwise(shut_room(), action="open", object_name="Door"))
    assert steps.count("Fitting a hand to Door") > 1 and steps.count("Finding where to stand at Door") > 1


def test_a_door_that_is_not_in_the_way_stays_shut():
    assert actions_of(solved(flat(a_chair(y=-2.5)), "Chair", "sit", HALL)) == [("sit", "Chair")]


def test_fixed_and_locked_doors_shut_a_seat_off():
    scene = flat(a_chair())
    locked = replace(scene, slots=tuple(replace(one, enabled=False) for one in find_slots(scene, "open").slots))
    by_a_file = plan_scene(scene, HALL, action="sit", object_name="Chair", slots=locked.slots).slots[0]
    fixed = solved(scene, "Chair", "sit", replace(HALL, doors="fixed"))
    for result in (fixed, solved(locked, "Chair", "sit", HALL), by_a_file):
        assert (result.reasons[0].code, result.reasons[0].obstacle) == ("no_route", "Door")


def test_a_door_that_cannot_open_is_the_first_reason():
    scene = flat(a_chair(), thing("Crate", [((0.45, -0.6, 0), (0.7, -0.35, 0.4))]))
    assert [reason.code for reason in solved(scene, "Chair", "sit", HALL).reasons] == ["swing_blocked", "no_route"]


def test_a_door_that_opens_onto_the_seat_is_shut_again_from_inside():
    scene = flat(a_chair(x=-0.05, y=0.5, yaw=np.pi / 2), span=(-1.9, 0))
    result = solved(scene, "Chair", "sit", HALL)
    assert actions_of(result) == [("open", "Door"), ("close", "Door"), ("sit", "Chair")]
    assert deepest(*played(scene, result, HALL)) < DEEPEST
    assert result.progress.scene["Door"].joint.range == scene["Door"].joint.range


def test_a_door_that_hangs_from_a_hinge_is_opened_and_the_slot_keeps_its_timing():
    plain = flat(a_chair())
    hung = (
        replace(one, parent="Hinge", joint=None) if one.name in ("Door", "Handle") else one for one in plain.objects
    )
    scene = replace(plain, objects=(*hung, SceneObject("Hinge", joint=replace(plain["Door"].joint, riders=()))))
    (slot,) = find_slots(scene, objects=["Chair"]).slots
    timed = replace(slot, overrides=Overrides(stage_frames={"walk": 200}))
    (result,) = plan_scene(scene, HALL, action="sit", object_name="Chair", slots=[timed]).slots
    assert actions_of(result) == [("open", "Hinge"), ("sit", "Chair")]
    frames = {stage.name: stage.frame_count for stage in result.timeline.stages}
    assert frames["walk"] == 200 != frames["door walk"]


def test_a_load_that_is_fetched_through_a_door_finds_it_open_on_the_way_back():
    bench = thing("Table", table(0.8, 0.6), placed(x=2.0, y=-2.0))
    scene = flat(bench, thing("Box", [((1.5, 2.0, 0), (1.62, 2.12, 0.16))]))
    (slot, *_) = find_slots(scene, "place", ["Table"]).slots
    fetching = replace(slot, overrides=Overrides(carried="Box"))
    result = finish(solve_slot(scene, fetching, HALL))
    assert actions_of(result) == [("open", "Door"), ("pickup", "Box"), ("place", "Table")]
    assert result.accepted, result.reasons[0].sentence


def test_a_bottle_is_fetched_from_the_fridge_and_the_clip_reads_back(tmp_path):
    settings = Settings(steps="open:FridgeDoor,pickup:Bottle,close:FridgeDoor", start=(0.0, 1.0))
    report = write_scene(plan_scene(read_scene(KITCHEN), settings), tmp_path / "kitchen")
    (entry,) = report["primitives"]
    assert entry["status"] == "accepted", entry["reason"]
    clip = tmp_path / "kitchen" / entry["folder"]
    paths = {
        name: np.array(path) for name, path in load(clip / "primitive_constraints.json")["object_trajectory"].items()
    }
    assert set(paths) == {"FridgeDoor", "Bottle"}
    np.testing.assert_allclose(paths["FridgeDoor"][-1], paths["FridgeDoor"][0], atol=1e-4)
    assert paths["Bottle"][-1, 1, 3] < paths["FridgeDoor"][0, 1, 3] - 0.1
    plan = read_plan(clip)
    motion = finish(preview_stepwise(plan))
    assert [fault.sentence for fault in review_motion(plan, motion).faults] == []
    (carry,) = plan.actor.carries
    wrists = motion.poses.positions[carry.first_frame :, motion.poses.skeleton.limbs[carry.hands[0]].end]
    assert np.ptp(np.linalg.norm(motion.objects["Bottle"][carry.first_frame :, :3, 3] - wrists, axis=1)) < 0.03
    assert [reason.sentence for run in finish(simulate_plan(plan)) for reason in run.reasons] == []


def test_two_full_hands_cannot_open_a_door():
    scene = with_objects(shut_room(), thing("Box", [((1.0, -2.0, 0), (1.4, -1.68, 0.32))]))
    (result,) = plan_scene(scene, Settings(steps="pickup:Box,open:Door")).slots
    assert result.reasons[0].sentence.endswith("both hands hold Box, so none can take the handle")
