"""Leaning on walls and counters, all of them nameless boxes."""

from dataclasses import replace

import numpy as np
import pytest

from smart_sockets import ObjectSocket, Settings, Slot, SmartSocketsError, find_slots, plan_scene
from smart_sockets.core.commands.cli import main
from support import brute_force_distances, chair, load, placed, scene_of, slab, sofa, table, thing, write_glb

WALL = [((-1.2, 0, 0), (1.2, 0.12, 2.5))]


def counter(height):
    return [((-0.7, 0, 0), (0.7, 0.6, height))]


def slot_at(position, front):
    return Slot("lean", "A", "slot0", {"lean_point": ObjectSocket(position, front)})


def leaning(scene, slot, settings=None):
    return plan_scene(scene, settings, slots=[slot], object_name="A").slots[0]


def gap_to(scene, pose, *parts):
    spheres = pose.skeleton.spheres_of(*parts)
    return (
        brute_force_distances([scene["A"]], pose.sphere_centres[spheres]) - pose.skeleton.spheres.radii[spheres]
    ).min()


def sockets_world(scene):
    return [
        slot.sockets["lean_point"].to_world(scene[slot.object].object_to_world)
        for slot in find_slots(scene, "lean").slots
    ]


@pytest.mark.parametrize("skeleton", ["soma", "g1"])
def test_the_back_rests_on_a_wall_with_the_feet_well_out(skeleton):
    scene = scene_of(A=WALL)
    result = leaning(scene, slot_at((0, 0, 0.6), (0, -1, 0)), Settings(skeleton=skeleton))
    pose = result.pose
    assert result.accepted, result.reasons
    assert -0.024 < gap_to(scene, pose, "torso") < 0.003
    assert pose.front == pytest.approx((0, -1, 0), abs=0.05)
    for foot in ("left_foot", "right_foot"):
        ankle = pose.positions[pose.skeleton.limbs[foot].end]
        assert ankle[2] == pytest.approx(pose.skeleton.ankle_height, abs=0.015)
        assert pose.root_position[1] - ankle[1] > 0.15


@pytest.mark.parametrize("height", [0.9, 1.0, 1.1])
def test_a_counter_is_leant_against_and_on(height):
    scene = scene_of(A=counter(height))
    against, on = (leaning(scene, slot_at((0, 0, height), (0, way, 0))) for way in (-1, 1))
    assert against.accepted, against.reasons
    assert on.accepted, on.reasons
    assert -0.033 < gap_to(scene, against.pose, "pelvis", "torso") < 0.003
    for side in ("left", "right"):
        assert gap_to(scene, against.pose, f"{side}_hand") < 0.003
        assert gap_to(scene, on.pose, f"{side}_hand" if height < 0.95 else f"{side}_forearm") < 0.003
    for result in (against, on):
        assert result.pose.at("LeftHand")[2] == pytest.approx(height + 0.035, abs=0.03)


def test_places_are_found_on_bare_stretches_of_a_room_and_only_inside_it():
    walls = [((-2, 2, 0), (2, 2.1, 2.5)), ((2, -2, 0), (2.1, 2, 2.5))]
    picture = [((-1.9, 1.99, 1.2), (0.5, 2.0, 1.8))]
    room = scene_of(thing("S", sofa(3.2), placed(1.58, 0, 0, -np.pi / 2)), W=walls, P=picture, F=slab(4.2))
    (found,) = sockets_world(room)
    assert found.front == pytest.approx((0, -1, 0), abs=1e-6)
    assert found.position[1] == pytest.approx(2.0, abs=1e-3)
    assert 0.85 < found.position[0] < 1.65


@pytest.mark.parametrize("bounds", [table(), chair(), counter(0.7), counter(1.35), [((0, 0, 0), (0.4, 0.4, 2.5))]])
def test_nothing_is_found_where_nobody_would_lean(bounds):
    proposals = find_slots(scene_of(A=bounds), "lean")
    assert not proposals.slots


def test_both_sides_of_a_thin_wall_are_used_and_a_door_only_if_asked_for():
    thin = [((-0.6, 0, 0), (0.6, 0.03, 2.1))]
    assert len(plan_scene(scene_of(A=thin), action="lean").accepted) == 2
    assert not find_slots(scene_of(FrontDoor=thin), "lean").slots
    assert find_slots(scene_of(FrontDoor=thin), "lean", ["FrontDoor"]).slots


def test_places_move_and_turn_with_the_scene():
    scene, matrix = scene_of(A=counter(0.95)), placed(300, -40, 6, 0.7)
    expected = np.array([matrix[:3] @ (*socket.position, 1) for socket in sockets_world(scene)])
    found = np.array([socket.position for socket in sockets_world(scene.transformed(matrix))])
    assert len(found) == len(expected) == 2
    assert np.linalg.norm(found[:, None] - expected, axis=2).min(axis=0).max() < 0.01


def test_a_socket_with_nothing_to_lean_on_and_a_blocked_one_are_told_apart():
    in_the_air = leaning(scene_of(A=WALL), slot_at((0, -0.8, 1.3), (0, -1, 0))).reasons[0]
    assert (in_the_air.code, in_the_air.cause) == ("nothing_to_touch", "bad_socket")
    crowded = scene_of(A=WALL, Chest=[((-0.6, -0.6, 0), (0.6, -0.05, 0.5))])
    blocked = leaning(crowded, slot_at((0, 0, 1.3), (0, -1, 0))).reasons[0]
    assert (blocked.cause, blocked.obstacle) == ("blocked", "Chest")


@pytest.mark.parametrize(
    ("sockets", "message"), [({}, "no socket named 'lean_point'"), ({"lean_point": ObjectSocket((0, 0, 1))}, "a front")]
)
def test_a_slot_without_its_anchor_or_a_front_is_named(sockets, message):
    with pytest.raises(SmartSocketsError, match=f"lean:A:slot0.*{message}"):
        leaning(scene_of(A=WALL), Slot("lean", "A", "slot0", sockets))


def test_someone_who_leans_pushes_off_before_they_walk_on():
    scene = scene_of(thing("Chair", chair(), placed(2, -2)), A=WALL)
    (result,) = plan_scene(scene, replace(Settings(), steps="lean:A,sit:Chair")).accepted
    prompts = {stage.name: stage.prompt for stage in result.timeline.stages}
    assert list(prompts)[2:4] == ["lean", "stand"]
    assert prompts["stand"] == "A person pushes off the wall and stands upright."


@pytest.mark.parametrize("bounds", [WALL, counter(0.9), counter(1.1)], ids=["wall", "0.9", "1.1"])
def test_the_commands_export_preview_check_and_simulate_a_lean(bounds, tmp_path):
    file = write_glb(scene_of(thing("mesh", bounds, placed(1, 2, 0, 0.5))), tmp_path / "box.glb")
    assert main(["export", str(file), "--action", "lean", "--out", str(tmp_path), "--jobs", "0", "--no-cache"]) == 0
    first = load(tmp_path / "box" / "report.json")["primitives"][0]
    clip, motion = str(tmp_path / "box" / first["folder"]), str(tmp_path / "preview.npz")
    assert (first["action"], first["status"]) == ("lean", "accepted")
    assert main(["preview", clip, "--out", motion]) == 0
    assert main(["check", motion, "--clip", clip]) == 0
    assert main(["simulate", clip]) == 0


def test_a_wall_that_is_furnished_all_along_is_not_leant_on_from_outside():
    scene = scene_of(
        Wall=[((-2, 2, 0), (2, 2.1, 2.5))],
        Floor=[((-4, -4, -0.1), (4, 2.1, 0))],
        Sideboard=[((-2, 1.6, 0), (2, 2, 0.6))],
    )
    assert not find_slots(scene, "lean", objects=["Wall"]).slots
