"""A pose at one object becomes an interaction that works on others of its kind, and on other bodies."""

import json
from dataclasses import replace

import make_interactions
import numpy as np
import pytest
import utility_room
from taught_poses import DESK, POSES, block

from smart_sockets import Mesh, SceneObject, Settings, SmartSocketsError, find_slots, plan_scene, use_interactions
from smart_sockets.core.actions.teaching.making import taught
from smart_sockets.core.actions.teaching.sensing import sensed
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.interactions.catalogue import DATA
from smart_sockets.core.interactions.own_files import save_interaction
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.review import review_motion
from smart_sockets.core.results import plan_of
from smart_sockets.core.simulation.run import simulate_plan
from support import brute_force_distances, chair, placed, scene_of, slab, sofa, table, thing

KNEEL, WASH, PRESS = "kneel_at_cupboard", "wash_hands", "press_switch"


@pytest.fixture(autouse=True)
def only_shipped_afterwards():
    yield
    use_interactions(None)


def modelled(name, parts, matrix):
    solids = [solid for _, solid in parts]
    starts = np.cumsum([0, *(len(solid.vertices) for solid in solids)])
    faces = np.concatenate([solid.faces + start for solid, start in zip(solids, starts, strict=False)])
    return SceneObject(name, Mesh(np.concatenate([solid.vertices for solid in solids]), faces), matrix)


def against_a_wall(parts, yaw, height=0.0):
    wall = thing("B", [((-1.2, 0, 0), (1.2, 0.1, 2.5))], placed(0.4, -0.2, yaw=yaw))
    return scene_of(modelled("A", parts, placed(0.4, -0.2, height, yaw)), wall, Floor=slab())


def played(scene, result, settings=None):
    """The preview, which must pass the check, as the key poses must the simulation."""
    assert [reason.sentence for reason in result.reasons] == []
    plan = plan_of(scene, result, settings or Settings())
    motion = finish(preview_stepwise(plan))
    assert [fault.sentence for fault in review_motion(plan, motion).faults] == []
    assert [reason.sentence for one in finish(simulate_plan(plan)) for reason in one.reasons] == []
    return motion.poses


def gap(objects, pose, part):
    spheres = pose.skeleton.spheres_of(part)
    return (brute_force_distances(objects, pose.sphere_centres[spheres]) - pose.skeleton.spheres.radii[spheres]).min()


def numbers_in(value):
    if isinstance(value, dict | list):
        return [leaf for item in (value.values() if isinstance(value, dict) else value) for leaf in numbers_in(item)]
    return [value]


def test_the_shipped_examples_are_what_saving_their_poses_gives():
    for name, document in make_interactions.documents().items():
        shipped = json.loads((DATA / f"{name}.json").read_text())
        assert shipped.keys() == document.keys()
        assert numbers_in(shipped) == pytest.approx(numbers_in(document), abs=0.02)


@pytest.mark.parametrize(("size", "yaw"), [((0.6, 0.56, 0.35), 0.7), ((1.3, 0.92, 0.55), 3.9)])
def test_a_kneeler_has_one_hand_on_the_top_and_one_at_the_knob_of_any_cupboard(size, yaw):
    scene = against_a_wall(utility_room.cupboard(*size), yaw)
    (result,) = plan_scene(scene, action=KNEEL).slots
    pose = played(scene, result)[-1]
    assert pose.front[:2] == pytest.approx((-np.sin(yaw), np.cos(yaw)), abs=0.03)
    for part, surface in {"left_hand": "A", "right_hand": "A", "left_shin": "Floor", "right_shin": "Floor"}.items():
        assert gap([scene[surface]], pose, part) == pytest.approx(0, abs=0.006)
    assert pose.at("LeftHand")[2] == pytest.approx(size[1] + 0.04, abs=0.02)
    assert pose.at("RightHandMiddleEnd")[2] == pytest.approx(0.7 * size[1], abs=0.05)


def test_a_kneeler_goes_down_one_knee_at_a_time_and_gets_up_before_walking_on():
    scene = make_interactions.read_scene(make_interactions.ROOM)
    settings = Settings(steps=f"{KNEEL}:LowCupboard,{PRESS}:WallSwitch")
    (result,) = plan_scene(scene, settings).slots
    poses = played(scene, result, settings)
    skeleton = poses.skeleton
    stages = {stage.name: stage for stage in result.timeline.stages}
    is_down = poses.positions[:, [skeleton.index("RightShin"), skeleton.index("LeftShin")], 2] < 0.08
    (first, last), (second, second_last) = (np.flatnonzero(knee)[[0, -1]] for knee in is_down.T)
    assert first + 15 < second < second_last < last - 15 < stages["stand"].last_frame
    assert poses.root_positions[stages["stand"].last_frame, 2] > 0.98
    frames = slice(stages[KNEEL].first_frame, stages["stand"].last_frame)
    for foot in ("left_foot", "right_foot"):
        spheres = skeleton.spheres_of(foot)
        centres = poses.sphere_centres[frames, spheres]
        touches = centres[..., 2] < skeleton.spheres.radii[spheres] - 0.006
        steps = np.where(touches[1:] & touches[:-1], np.linalg.norm(np.diff(centres[..., :2], axis=0), axis=2), np.inf)
        assert np.isfinite(stillest := steps.min(axis=1)).mean() > 0.6
        assert stillest[np.isfinite(stillest)].max() < 0.004


@pytest.mark.parametrize("size", [(0.48, 0.74, 0.38), (0.75, 0.98, 0.52)])
def test_hands_are_washed_over_the_bowl_of_any_basin(size):
    scene = against_a_wall(utility_room.basin(*size), 2.2)
    (result,) = plan_scene(scene, action=WASH).slots
    pose = played(scene, result)[-1]
    for hand in ("LeftHandMiddleEnd", "RightHandMiddleEnd"):
        across, along, up, _ = np.linalg.inv(scene["A"].object_to_world) @ np.r_[pose.at(hand), 1]
        assert abs(across) < 0.1 and -size[2] + 0.1 < along < -0.1 and 0 < up - size[1] < 0.12


@pytest.mark.parametrize(("height", "skeleton"), [(0.9, "soma"), (1.4, "soma"), (1.1, "g1")])
def test_a_switch_is_pressed_at_any_height(height, skeleton):
    scene = against_a_wall(utility_room.switch(0.07, 0.12), 5.0, height)
    settings = Settings(skeleton=skeleton)
    (result,) = plan_scene(scene, settings, action=PRESS).slots
    assert gap([scene["A"]], played(scene, result, settings)[-1], "right_hand") == pytest.approx(0, abs=0.006)


def test_other_things_get_no_socket_unless_they_are_asked_for():
    others = {"Chair": chair(), "Table": table(), "Sofa": sofa(), "Wardrobe": block(1.0, 2.0, 0.6)}
    scene = scene_of(*(thing(name, bounds, placed(3.0 * n)) for n, (name, bounds) in enumerate(others.items())))
    for action in (KNEEL, WASH, PRESS):
        assert find_slots(scene, action).slots == ()
        assert all(find_slots(scene, action, [name]).slots for name in others)
    assert plan_scene(scene, action=PRESS, object_name="Wardrobe").accepted


def scene_for(name, bounds, matrix=None):
    desk = [thing("Desk", DESK, matrix)] if name == "at_a_table" else []
    return scene_of(thing("Thing", bounds, matrix), *desk, Floor=slab())


@pytest.mark.parametrize(
    ("name", "likely"),
    [
        ("one_knee", "left_foot right_foot right_shin right_hand"),
        ("on_the_heels", "left_foot right_foot left_shin right_shin left_hand right_hand"),
        ("on_the_toes", "left_foot right_foot right_hand"),
        ("forearms", "left_foot right_foot left_hand right_hand left_forearm right_forearm"),
        ("back_to_a_wall", "left_foot right_foot torso"),
        ("sideways", "left_foot right_foot left_hand"),
        ("palms_on_a_wall", "left_foot right_foot left_hand right_hand"),
        ("foot_on_a_step", "left_foot right_foot"),
        ("seated", "left_foot right_foot pelvis"),
        ("legs_crossed", "left_foot right_thigh pelvis torso"),
        ("at_a_table", "left_foot right_foot pelvis left_hand right_hand"),
    ],
)
def test_a_saved_pose_keeps_its_contacts_and_its_look_on_another_thing(name, likely, tmp_path):
    posed, first, second = POSES[name]
    made = posed.pose()
    seen = sensed(scene_for(name, first), made)
    assert {one.part for one in seen.findings if one.is_likely} == set(likely.split())
    save_interaction(taught(seen, name, "A person poses.").interaction, tmp_path)
    scene = scene_for(name, second, placed(0.5, -0.3, yaw=2.1))
    result = plan_scene(scene, Settings(interactions=str(tmp_path)), action=name).slots[0]
    pose = played(scene, result)[-1]
    for part in set(likely.split()) - {"right_thigh"} - ({"torso"} if seen.seat_height else set()):
        assert gap(result.progress.scene.solids, pose, part) < (0.012 if seen.seat_height else 0.004)
    made_shape, shape = ((one.positions - one.root_position) @ one.global_rotations[0] for one in (made, pose))
    assert np.linalg.norm(shape - made_shape, axis=1).mean() < 0.1


def test_a_contact_that_is_not_ticked_is_not_made():
    posed, bounds, _ = POSES["one_knee"]
    seen = sensed(scene_for("", bounds), posed.pose())
    interaction = taught(seen, "Rest", "A person kneels.", ["left_foot", "right_foot", "right_shin"]).interaction
    assert {contact.part for contact in interaction.contacts} == {"left_foot", "right_foot", "right_shin"}
    assert interaction.key_phase.styles[0].references[0].right_hand.origin == "shoulder"
    with pytest.raises(SmartSocketsError, match="a foot or a knee must be on the floor"):
        taught(seen, "Rest", "A person kneels.", ["right_hand"])


def test_a_pose_that_cannot_be_saved_says_why():
    posed, bounds, _ = POSES["seated"]
    scene = scene_of(thing("Thing", bounds, placed(y=1.0)), Floor=slab())
    on_the_floor = replace(posed.pose(), root_position=np.array([0.0, 0.0, 0.16]))
    with pytest.raises(SmartSocketsError, match="sits or lies on the floor"):
        _ = sensed(scene, on_the_floor, "Thing").findings
    with pytest.raises(SmartSocketsError, match="at no object"):
        sensed(scene_of(Floor=slab()), POSES["sideways"][0].pose())
