"""Picking up, carrying, placing and chains."""

from dataclasses import replace

import numpy as np
import pytest

from smart_sockets import (
    Overrides,
    Pose,
    SceneObject,
    Settings,
    SmartSocketsError,
    find_slots,
    plan_scene,
    read_scene,
    read_slots,
    write_scene,
)
from smart_sockets.core.base.coordinates import transform_points
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.commands.cli import main
from smart_sockets.core.planning.chain import parse_steps
from smart_sockets.core.scene.obstacles import Obstacles
from smart_sockets.core.settings import SKELETON_NAMES, SitRule
from smart_sockets.core.shot import ShotStep
from support import SAMPLE_ROOM, brute_force_distances, chair, load, placed, scene_of, table, thing

BOX = [((-0.2, -0.15, 0), (0.2, 0.15, 0.3))]
CUBE = [((-0.03, -0.03, 0), (0.03, 0.03, 0.06))]
BOTTLE = [((-0.04, -0.04, 0), (0.04, 0.04, 0.25))]


def pick(scene, **options):
    (result,) = plan_scene(scene, action="pickup", object_name="Thing", **options).slots
    return result


def gaps(pose, item, part):
    spheres = pose.skeleton.spheres_of(part)
    return (brute_force_distances([item], pose.sphere_centres[spheres]) - pose.skeleton.spheres.radii[spheres]).min()


@pytest.mark.parametrize("height", [0.0, 0.75, 1.3], ids=["floor", "table", "shelf"])
@pytest.mark.parametrize(("bounds", "hands"), [(BOX, 2), (CUBE, 1), (BOTTLE, 1)], ids=["box", "cube", "bottle"])
def test_hands_touch_and_the_body_is_balanced_on_planted_feet(bounds, hands, height):
    item = thing("Thing", bounds, placed(y=-0.2, z=height))
    result = pick(scene_of(item, **({"Support": table(height=height)} if height else {})))
    assert result.accepted, result.reasons
    pose = result.pose
    touching = [-0.007 < gaps(pose, item, hand) < 0.011 for hand in ("left_hand", "right_hand")]
    assert sum(touching) == hands
    feet = np.array([pose.at(name) for name in ("LeftFoot", "RightFoot", "LeftToeBase", "RightToeBase")])
    np.testing.assert_allclose(feet[:2, 2], 0.075, atol=0.012)
    ahead = (pose.skeleton.sphere_masses @ pose.sphere_centres / 70 - feet) @ pose.front
    assert ahead[:2].min() > -0.02
    assert ahead[2:].max() < 0.03
    assert pose.root_position[2] < 0.66 if height == 0 else pose.root_position[2] > 0.9
    assert ("squats" in result.timeline.stages[2].prompt) == (height == 0)


@pytest.mark.parametrize(
    ("scene", "code"),
    [
        (scene_of(Thing=[((-0.5, -0.5, 0), (0.5, 0.5, 0.3))]), "too_large"),
        (scene_of(Thing=[((-0.35, -0.35, 0), (0.35, 0.35, 0.8))]), "too_heavy"),
        (scene_of(thing("Thing", CUBE, placed(z=0.75)), Table=table(1.9, 1.9)), "out_of_reach"),
        (scene_of(thing("Thing", CUBE, placed(z=2.1)), Table=table(0.4, 0.4, 2.1)), "out_of_reach"),
    ],
)
def test_what_cannot_be_lifted_says_why(scene, code):
    reason = pick(scene).reasons[0]
    assert (reason.code, reason.obstacle) == (code, "Thing")
    assert reason.value > reason.limit


def test_a_given_mass_wins_over_the_guess():
    scene = scene_of(Thing=BOX)
    (slot,) = find_slots(scene, "pickup").slots
    reason = pick(scene, slots=[replace(slot, overrides=Overrides(mass=40.0))]).reasons[0]
    assert reason.sentence == "Thing weighs 40 kg, too heavy to lift (limit 25 kg)"


def test_a_mirrored_box_is_still_held_with_each_hand_on_its_own_side():
    scene = scene_of(Thing=BOX)
    (slot,) = find_slots(scene, "pickup").slots
    pose = pick(scene.transformed(placed(scale=(-1, 1, 1))), slots=[slot]).pose
    assert np.cross(pose.front, pose.at("LeftHand") - pose.at("RightHand"))[2] > 0.3


@pytest.fixture(scope="module")
def errand(tmp_path_factory):
    out = tmp_path_factory.mktemp("errand")
    assert main(["export", str(SAMPLE_ROOM), "--out", str(out), "--steps", "pickup:Box,place:Table,sit:Sofa"]) == 0
    (entry,) = load(out / "living_room" / "report.json")["primitives"]
    clip = out / "living_room" / entry["folder"]
    document, poses = load(clip / "primitive_constraints.json"), {}
    for item in load(clip / "constraints.json"):
        for row, frame in enumerate(item["frame_indices"]) if item["type"] != "root2d" else ():
            pose = Pose.from_rotation_vectors(
                load_skeleton(), item["root_positions"][row], item["local_joints_rot"][row]
            )
            poses[frame] = pose.transformed(np.array(entry["kimodo_to_world"]))
    return read_scene(SAMPLE_ROOM), clip, document, poses, np.array(document["object_trajectory"]["Box"])


def test_the_errand_is_one_clip_that_kimodo_would_take(errand):
    _, clip, document, poses, path = errand
    constraints, meta = load(clip / "constraints.json"), load(clip / "meta.json")
    names = [stage["name"].rstrip(" 23") for stage in document["stages"]]
    assert [name for name in names if name in ("pickup", "carry", "place", "sit")] == [
        "pickup",
        "carry",
        "place",
        "sit",
    ]
    assert sum(int(seconds * 30) for seconds in meta["durations"]) == len(path) == document["key_frame"] + 1
    assert "A person sets the box down on the table." in meta["texts"]
    assert not set(constraints[0]["frame_indices"]) & set(poses)
    assert {item["type"] for item in constraints} == {"root2d", "fullbody", "left-hand", "right-hand"}
    assert all(len(item["frame_indices"]) < 20 for item in constraints[1:])
    roots = sorted(
        pair for item in constraints for pair in zip(item["frame_indices"], item["smooth_root_2d"], strict=True)
    )
    frames, places = map(np.array, zip(*roots, strict=True))
    assert (np.linalg.norm(np.diff(places, axis=0), axis=1) <= 1.2 * np.diff(frames) / 30 + 0.02).all()


def test_the_box_ends_resting_on_the_table(errand):
    scene, _, _, _, path = errand
    np.testing.assert_allclose(path[0], scene["Box"].object_to_world, atol=1e-5)
    corners = SceneObject("Box", scene["Box"].mesh, path[-1]).corners_world
    underside = corners[corners[:, 2] < corners[:, 2].mean()]
    assert 0 < underside[:, 2].min() - 0.75 < 0.004
    assert brute_force_distances([scene["Table"]], underside).max() < 0.004


def test_the_hands_stay_on_the_box(errand):
    scene, _, document, poses, path = errand
    grasp, release = (action["key_frame"] for action in document["earlier_actions"])
    held = [frame for frame in poses if grasp <= frame <= release]
    assert len(held) >= 8
    palms = []
    for frame in held:
        box = SceneObject("Box", scene["Box"].mesh, path[frame])
        assert all(-0.007 < gaps(poses[frame], box, hand) < 0.011 for hand in ("left_hand", "right_hand")), frame
        palm = poses[frame].at("LeftHand") + poses[frame].global_rotations[13] @ (0.1, -0.05, 0)
        palms.append(transform_points(np.linalg.inv(path[frame]), palm))
    assert np.ptp(palms, axis=0).max() < 0.04


def test_nothing_collides_on_the_way(errand):
    scene, _, document, poses, path = errand
    others = Obstacles([item for item in scene.solids if item.name != "Box"], np.eye(4))
    low, high = scene["Box"].mesh.bounds
    lattice = np.stack(np.meshgrid(*np.linspace(low, high, 13).T), axis=-1).reshape(-1, 3)
    moving = np.flatnonzero((path[:, 2, 3] > 0.04) & (np.abs(path - path[-1]).max(axis=(1, 2)) > 0.04))
    assert len(moving) > 150
    for frame in moving[::2]:  # the lattice fills the box, so anything inside it would be nearer than this
        assert others.nearest(transform_points(path[frame], lattice), 0.1).distances.min() > 0.012, frame
    for frame, pose in poses.items():
        depths = pose.skeleton.spheres.radii - others.nearest(pose.sphere_centres, 0.2).distances
        assert depths.max() < (0.034 if frame == document["key_frame"] else 0.02), frame


def two_rooms(gap):
    wall = [((-4, -0.05, 0), (-gap / 2, 0.05, 2.2)), ((gap / 2, -0.05, 0), (4, 0.05, 2.2))]
    outer = [((x, -4, 0), (x + 0.1, 4, 2.2)) for x in (-4.1, 4)] + [((-4, y, 0), (4, y + 0.1, 2.2)) for y in (-4.1, 4)]
    furniture = (
        thing("Box", BOX, placed(y=-2)),
        thing("Table", table(), placed(y=2.5)),
        thing("Sofa", chair(), placed(2.5, 2.5)),
    )
    return scene_of(*furniture, Partition=wall, Outer=outer)


def test_a_gap_that_fits_the_person_but_not_the_load_is_the_reason():
    settings = Settings(steps="pickup:Box,place:Table,sit:Sofa", start=(-2.0, -3.0))
    assert plan_scene(two_rooms(0.9), settings).accepted
    assert plan_scene(two_rooms(0.6), replace(settings, steps="sit:Sofa")).accepted
    (result,) = plan_scene(two_rooms(0.6), settings).slots
    reason = result.reasons[0]
    assert (result.slot.action, reason.code, reason.obstacle) == ("place", "carry_gap", "Partition")
    assert reason.value == pytest.approx(0.6, abs=0.08)


def test_later_steps_see_the_box_where_it_now_is():
    scene = scene_of(thing("Box", BOX, placed(y=-2)), Bench=table(0.6, 0.45, 0.45))
    assert plan_scene(scene, Settings(steps="sit:Bench")).accepted
    (result,) = plan_scene(scene, Settings(steps="pickup:Box,place:Bench,sit:Bench")).slots
    assert (result.slot.action, result.accepted) == ("sit", False)
    (again,) = plan_scene(scene, Settings(steps="pickup:Box,place:Bench,pickup:Box")).accepted
    assert again.binding.sockets["grasp_center"].position[2] > 0.45


def test_a_surface_that_is_too_small_has_no_free_spot():
    scene = scene_of(thing("Box", BOX, placed(y=-2)), Stand=table(0.3, 0.3))
    assert (
        plan_scene(scene, action="place", object_name="Box", target="Stand").slots[0].reasons[0].code == "no_free_spot"
    )


def test_standing_up_returns_to_the_spot_and_a_mid_sit_key_lies_between():
    settings = Settings(steps="sit:Chair,stand", sit=SitRule(mid_key=True))
    (result,) = plan_scene(scene_of(Chair=chair()), settings).accepted
    middle, seated, _, standing = (key.pose.root_position for key in result.timeline.pose_keys)
    assert seated[2] + 0.1 < middle[2] < standing[2] - 0.1
    np.testing.assert_allclose(standing, result.timeline.root_keys[-1].position + np.array([0, 0, 1.005]), atol=0.005)


@pytest.mark.parametrize("steps", ["stand", "place:Chair", "pickup:Box,pickup:Box"])
def test_steps_in_an_impossible_order_are_rejected(steps):
    scene = scene_of(thing("Box", BOX, placed(y=-2)), Chair=chair())
    assert plan_scene(scene, Settings(steps=steps)).slots[0].reasons[0].code in ("wrong_order", "nothing_carried")


def test_steps_are_parsed_with_commas_and_colons_in_names():
    assert parse_steps("pickup:a, big") == (ShotStep("pickup", "a, big"),)
    assert parse_steps("sit:a:b, stand") == (ShotStep("sit", "a:b"), ShotStep("stand"))
    for text, message in (("pikup:Box", "choose from: pickup"), ("sit", "as sit:NAME"), ("stand:Sofa", "as stand")):
        with pytest.raises(SmartSocketsError, match=message):
            parse_steps(text)


def test_written_sockets_of_every_action_read_back(tmp_path):
    scene = scene_of(thing("Box", BOX, placed(y=-2)), Table=table())
    first = plan_scene(scene, Settings(steps="pickup:Box,carry:Table,place:Table"))
    write_scene(first, tmp_path / "out")
    slots = read_slots(tmp_path / "out" / "sockets.json", scene)
    assert [(slot.id, *slot.sockets) for slot in slots] == [(slot.id, *slot.sockets) for slot in first.proposals.slots]
    again = plan_scene(scene, first.settings, slots=slots)
    np.testing.assert_allclose(again.accepted[0].pose.positions, first.accepted[0].pose.positions, atol=0.02)


@pytest.mark.parametrize("skeleton", SKELETON_NAMES)
@pytest.mark.parametrize(
    "request_", ["sit --object Chair", "pickup --object Box", "place --object Box --target Table", "carry --object Box"]
)
def test_every_action_exports_for_every_skeleton(skeleton, request_, tmp_path):
    assert (
        main(
            ["export", str(SAMPLE_ROOM), "--out", str(tmp_path), "--skeleton", skeleton, "--action", *request_.split()]
        )
        == 0
    )
    (clip,) = tmp_path.glob("*/*/constraints.json")
    assert len(load(clip)[1]["local_joints_rot"][0]) == {"soma": 30, "smpl": 22, "smplx": 22, "g1": 34}[skeleton]


def test_a_box_goes_from_a_table_up_onto_a_shelf():
    scene = scene_of(
        thing("Box", BOX, placed(y=-2.2, z=0.75)), thing("Table", table(), placed(y=-2)), Shelf=table(1, 0.45, 1.25)
    )
    (result,) = plan_scene(scene, action="place", object_name="Box", target="Shelf").accepted
    assert result.binding.moved["Box"][2, 3] == pytest.approx(1.252, abs=1e-3)
