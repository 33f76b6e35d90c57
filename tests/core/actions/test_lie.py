"""Finding beds, lying in them and getting up, measured by brute force, by Kimodo's own formula and by MuJoCo."""

import re

import numpy as np
import pytest
from people import write_person
from scipy.spatial.transform import Rotation

import smart_sockets
from smart_sockets import Settings, find_slots, plan_scene
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.body.catalogue import skeleton_of
from smart_sockets.core.body.pose import Pose
from smart_sockets.core.commands.cli import main
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.planning.casting import cast_stepwise
from smart_sockets.core.planning.slot import solve_slot
from smart_sockets.core.results import plan_of
from smart_sockets.core.sockets import editing
from support import (
    SHARED,
    bed,
    brute_force_distances,
    load,
    needs_shared,
    placed,
    scene_of,
    sofa,
    table,
    thing,
    write_glb,
)

HEAD_WALL = [((-3, 1.07, 0), (3, 1.17, 2.6))]
RAILS = [((x - 0.015, -1, z), (x + 0.015, 1, z + 0.03)) for x in (-0.48, 0.48) for z in (0.55, 0.72, 0.88)]
UPPER_BERTH = [((-0.5, -1.05, 1.45), (0.5, 1.05, 1.6))]
POSTS = [((x, y, 0), (x + 0.05, y + 0.05, 1.6)) for x in (-0.5, 0.45) for y in (-1.05, 1.0)]
STANDS = [((x - 0.25, 0.55, 0), (x + 0.25, 1.05, 0.5)) for x in (-1.08, 1.08)]
BORNE = (("head",), ("torso",), ("pelvis", "left_thigh", "right_thigh"), ("left_shin", "left_foot"))


def turned(yaw=0.7, **things):
    return scene_of(*(thing(name, bounds, placed(1, 2, 0, yaw)) for name, bounds in things.items()))


def solved(scene, slot=None, has_route=True, **settings):
    slot = slot or find_slots(scene, "lie", settings=Settings(**settings)).slots[0]
    return finish(solve_slot(scene, slot, Settings(**settings), has_route=has_route))


def gaps_of(scene, pose):
    return brute_force_distances(scene.solids, pose.sphere_centres) - pose.skeleton.spheres.radii


def kimodos_headings(joints, skeleton):
    """Degrees, from joints (T, J, 3) in Kimodo's space."""
    across = joints[:, skeleton.index("RightLeg")] - joints[:, skeleton.index("LeftLeg")]
    return np.degrees(np.unwrap(np.arctan2(across[:, 2], -across[:, 0])))


@pytest.mark.parametrize(
    ("things", "lefts"),
    [
        ({"A": bed()}, [0]),
        ({"A": bed(1.6, headboard=0)}, [-0.4, 0.4]),
        ({"A": bed(1.6, pillows=0, duvet=0)}, [-0.4, 0.4]),
        ({"A": bed(headboard=0.3, footboard=0.3, pillows=0.06, duvet=0)}, [0]),
        ({"A": bed(2.1, 2.05, headboard=0, pillows=0.08), "B": HEAD_WALL}, [-0.56, 0.56]),
        ({"A": bed(headboard=0, pillows=0, duvet=0), "B": HEAD_WALL}, [0]),
        ({"A": bed(1.6, height=0.45) + STANDS}, [-0.4, 0.4]),
        ({"A": bed(1.4), "B": [((0.73, -3, 0), (0.83, 1.07, 2.6))]}, [-0.35]),
        ({"A": bed(height=0.4) + UPPER_BERTH + POSTS}, [0]),
    ],
    ids=["single", "pillows", "headboard", "two boards", "square", "bare", "night stands", "by a wall", "bunk"],
)
def test_each_free_place_is_found_with_its_feet_away_from_the_head(things, lefts):
    sockets = [slot.sockets[slot.anchor] for slot in find_slots(turned(**things), "lie").slots]
    assert sorted(socket.position[0] for socket in sockets) == pytest.approx(lefts, abs=0.05)
    for socket in sockets:
        assert socket.front == pytest.approx((0, -1, 0), abs=0.02)
        assert 0.0 < socket.position[1] < 0.25


@pytest.mark.parametrize(
    ("bounds", "why"),
    [
        (bed(0.6, 1.2, pillows=0, duvet=0), "1.25 m long"),
        (bed(footboard=0.45) + RAILS, "no free side"),
        (table(0.9, 2.0, 0.75) + UPPER_BERTH + POSTS, "1.60 m up, is too high"),
        (table(2.0, 0.9, 0.45), "neither a mattress"),
        ([*table(1.9, 0.9, 0.72), ((0.7, -0.4, 0.72), (0.95, 0.4, 1.1))], "neither a mattress"),
        ([((-1, -0.45, 0), (1, 0.45, 0.92))], "too high"),
        ([((-1.2, -0.8, 0), (1.2, 0.8, 0.02))], "low"),
        (sofa(1.3, arm_height=0.9), "1.30 m long"),
    ],
    ids=["crib", "rails", "loft", "low table", "desk", "counter", "rug", "short sofa"],
)
def test_what_cannot_be_lain_on_is_refused_with_the_reason(bounds, why):
    found = find_slots(turned(A=bounds), "lie")
    assert not found.slots
    assert why in found.refusals["A"]


def test_a_plain_slab_is_lain_on_if_it_is_asked_for_but_a_dining_table_never_is():
    slab = turned(A=bed(headboard=0, pillows=0, duvet=0))
    assert not find_slots(slab, "lie").slots and find_slots(slab, "lie", ["A"]).slots
    assert not find_slots(turned(A=table(2.0, 0.9, 0.74)), "lie", ["A"]).slots


@needs_shared
def test_real_beds_have_their_labelled_head_end():
    for label in load(SHARED / "beds" / "index.json")["models"]:
        scene = smart_sockets.read_scene(SHARED / "beds" / label["file"])
        slots = find_slots(scene, "lie").slots
        assert len(slots) == {"crib": 0, "loft": 0, "double": 2}.get(label["type"], 1), label["file"]
        for slot in slots * bool(label["head"]):
            front = slot.sockets[slot.anchor].to_world(scene[slot.object].object_to_world).front
            assert np.dot(front[:2], label["head"]) < -0.99, label["file"]


@pytest.mark.parametrize("style", ["on_back", "hands_on_belly", "knee_up", "on_side:mirrored", "curled_up:mirrored"])
def test_every_style_is_borne_at_head_trunk_hips_and_legs(style):
    scene = turned(A=bed(1.1))
    result = solved(scene, has_route=False, style=style)
    assert not result.reasons
    pose = result.pose
    gaps = gaps_of(scene, pose)
    assert gaps.min() > -0.035
    assert max(gaps[pose.skeleton.spheres_of(*parts)].min() for parts in BORNE) < 0.004
    right_over_left = pose.at("RightArm")[2] - pose.at("LeftArm")[2]
    assert right_over_left > 0.2 if style.endswith("mirrored") else abs(right_over_left) < 0.06


def test_knees_are_drawn_up_on_a_sofa_that_is_shorter_than_the_body():
    scene = turned(A=sofa(1.65, arm_height=0.9))
    result = solved(scene)
    assert result.accepted and "sofa" in result.timeline.stages[-1].prompt
    assert result.pose.at("LeftShin")[2] > 0.43 + 0.25
    assert gaps_of(scene, result.pose).min() > -0.035


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Onto the side and up again."""
    folder = tmp_path_factory.mktemp("lie")
    room = write_glb(turned(A=bed(1.1), B=HEAD_WALL), folder / "room.glb")
    flags = ["--steps", "lie:A,stand", "--style", "on_side", "--jobs", "0", "--quiet"]
    assert main(["export", str(room), "--out", str(folder), *flags]) == 0
    (clip,) = (folder / "room").glob("stand_*")
    smart_sockets.preview_clip(clip, clip / "motion.npz")
    return clip


def test_lying_down_and_getting_up_are_within_kimodos_limits(clip):
    meta = load(clip / "meta.json")
    verbs = ["sits down", "swings their legs up", "lies down on their side", "sits up", "legs off", "stands up"]
    assert re.search(".*".join(verbs), " ".join(meta["texts"]))
    assert all(2 <= seconds <= 10 for seconds in meta["durations"])
    assert all(len(one["frame_indices"]) < 20 for one in load(clip / "constraints.json") if one["type"] != "root2d")


def test_kimodos_heading_makes_a_quarter_turn_and_back_and_never_flips(clip):
    skeleton = skeleton_of(Settings())
    (keys,) = (one for one in load(clip / "constraints.json") if one["type"] == "fullbody")
    poses = map(Pose.from_rotation_vectors, [skeleton] * 20, keys["root_positions"], keys["local_joints_rot"])
    keyed = kimodos_headings(np.array([pose.positions for pose in poses]), skeleton)
    assert np.abs(np.diff(keyed)).max() < 60
    assert 75 < np.ptp(keyed) < 110 and abs(keyed[-1] - keyed[0]) < 10
    motion = np.load(clip / "motion.npz")
    cosines, sines = motion["global_root_heading"][keys["frame_indices"][0] :].T
    played = np.degrees(np.unwrap(np.arctan2(sines, cosines)))
    assert np.abs(np.diff(played)).max() < 4 and np.ptp(played) < 110


def test_the_preview_passes_the_check_and_the_pose_holds_under_gravity(clip):
    assert main(["check", str(clip / "motion.npz")]) == 0
    lying, _ = smart_sockets.simulate_clip(clip)
    assert lying.reasons == ()
    forces = {one.part: one.force for one in lying.held.loads}
    assert min(forces["pelvis"], forces["torso"]) > 100 and forces["head"] > 10


def test_the_front_of_someone_who_rolls_over_their_side_stays_towards_the_feet():
    skeleton = skeleton_of(Settings())
    for roll in (0, 60, 76, 85, 90, 95, 99):
        vectors = np.zeros((len(skeleton.joints), 3))
        vectors[0, 1] = np.radians(roll)  # on its back in the world, with its head at +Y
        assert Pose.from_rotation_vectors(skeleton, (0, 0, 0), vectors).front @ (0, -1, 0) > 0.98


def test_a_pose_that_is_rolled_too_far_for_kimodo_is_rejected():
    scene = turned(yaw=0, A=bed(1.1))
    result = solved(scene, has_route=False)
    rotations = result.pose.local_rotations.copy()
    rotations[0] = Rotation.from_euler("y", 88, degrees=True).as_matrix() @ rotations[0]
    rolled = editing.with_key_pose(result.slot, scene, Pose(result.pose.skeleton, result.pose.root_position, rotations))
    assert "hip_roll" in {reason.code for reason in solved(scene, rolled, has_route=False).reasons}


@pytest.mark.parametrize(
    ("bounds", "front", "code"),
    [(bed(), (1, 0, 0), "no_legroom"), (bed(footboard=0.45) + RAILS, (0, -1, 0), "no_edge")],
)
def test_a_placed_socket_that_cannot_work_says_why(bounds, front, code):
    scene = scene_of(A=bounds)
    slot = editing.new_slot(scene, "A", "slot0", (0, 0.1, 0.55), front, "lie")
    assert solved(scene, slot, style="on_back").reasons[0].code == code


def test_a_robot_lies_down_too():
    scene = turned(A=bed())
    result = solved(scene, skeleton="g1")
    gaps = gaps_of(scene, result.pose)
    assert result.accepted and gaps.min() > -0.035
    assert gaps[result.pose.skeleton.spheres_of("torso")].min() < 0.004


def test_a_clip_plays_on_a_child_who_stays_on_the_bed_and_does_not_spin(tmp_path):
    scene = turned(A=bed())
    result = plan_scene(scene, action="lie").slots[0]
    plan = plan_of(scene, result, Settings())
    write_person(tmp_path / "child.glb", height=1.3)
    child = skeleton_of(Settings(character=str(tmp_path / "child.glb")))
    motion, _ = finish(cast_stepwise(plan, finish(preview_stepwise(plan)), child))
    in_bed = motion.poses.rows(slice(plan.actor.phases[-1].first_frame, None))
    assert np.linalg.norm(np.diff(in_bed.positions, axis=0), axis=2).max() < 0.05
    assert all(-0.04 < gaps_of(scene, in_bed[row]).min() < 0.01 for row in range(0, len(in_bed), 12))
