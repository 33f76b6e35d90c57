"""Grips and resting fingers, measured by brute force on the joints that a motion file has."""

import json
from dataclasses import replace

import numpy as np
import pytest
import trimesh

from smart_sockets import SceneObject, Settings, SmartSocketsError, find_slots, plan_scene, preview_clip, write_scene
from smart_sockets.core.actions.finders.loops import loop_of
from smart_sockets.core.actions.handling.fingers import fingers_at, with_fingers
from smart_sockets.core.base.coordinates import transform_points
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.document import body_document, parse_body
from smart_sockets.core.body.hands import BENDS_SHAPE, HANDS
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.motion.files.full_soma import full_soma
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.results import plan_of
from smart_sockets.core.scene.model import Mesh
from smart_sockets.core.scene.surroundings import Surroundings
from support import brute_force_distances, chair, placed, scene_of, table, thing

SOMA = load_skeleton()
ON_THE_TABLE = placed(y=-0.25, z=0.75)
BOTTLE = trimesh.creation.cylinder(0.035, segment=[(0, 0, 0), (0, 0, 0.22)], sections=16)
CUP = trimesh.creation.revolve(
    [(0, 0), (0.042, 0), (0.042, 0.11), (0.038, 0.11), (0.038, 0.006), (0, 0.006)], sections=16
)
HANDLE = [((0.04, -0.005, z), (0.085, 0.005, z + 0.008)) for z in (0.015, 0.09)] + [
    ((0.077, -0.005, 0.015), (0.085, 0.005, 0.098))
]
MUG = trimesh.util.concatenate([CUP, *(trimesh.creation.box(bounds=bounds) for bounds in HANDLE)])


def shaped(mesh, matrix=ON_THE_TABLE):
    return SceneObject("Thing", Mesh(np.array(mesh.vertices), np.array(mesh.faces)), matrix)


def block(x, y, z):
    return thing("Thing", [((-x / 2, -y / 2, 0), (x / 2, y / 2, z))], ON_THE_TABLE)


def joints_of(positions, hand):
    """(5, 4, 3), from SOMA's 77."""
    side = hand.partition("_")[0].title()
    ends = [
        full_soma().skeleton.index(f"{side}Hand{name}End") for name in ("Thumb", "Index", "Middle", "Ring", "Pinky")
    ]
    return np.array([positions[end - 3 : end + 1] for end in ends])


def posed(pose, bends):
    return full_soma().completed(Poses.of([pose]), full_soma().bent(bends[None])).positions[0]


def gaps_of(joints, hand, items):
    """From each finger's flesh (5,), which is negative inside."""
    radii = SOMA.hands[hand].radii
    ends = joints.copy()
    last = joints[:, 3] - joints[:, 2]
    ends[:, 3] -= radii[:, 3:] * last / np.linalg.norm(last, axis=1, keepdims=True)
    points = np.linspace(ends[:, 1:-1], ends[:, 2:], 6, axis=2)
    girths = np.linspace(radii[:, 1:-1], radii[:, 2:], 6, axis=2)
    return (brute_force_distances(items, points.reshape(-1, 3)).reshape(girths.shape) - girths).min(axis=(1, 2))


def picked(item, **options):
    scene = scene_of(item, Table=table())
    (result,) = plan_scene(scene, Settings(**options), action="pickup", object_name="Thing").accepted
    return result, posed(result.pose, fingers_at(Surroundings(scene), result.pose, result.binding))


def test_the_hands_are_kimodos_and_bend_as_its_joints_do():
    bends = np.random.default_rng(0).uniform(-0.6, 1.0, BENDS_SHAPE)
    full = full_soma()
    for own in (np.zeros(BENDS_SHAPE), bends):
        positions = Poses(full.skeleton, np.zeros((1, 3)), full.bent(own[None])).positions[0]
        for number, hand in enumerate(HANDS):
            ours = SOMA.rest[SOMA.limbs[hand].end] + SOMA.hands[hand].bent(own[number])
            np.testing.assert_allclose(ours, joints_of(positions, hand), atol=5e-5)
    assert full.is_relaxed(full.bent(0 * bends[None])) and not full.is_relaxed(full.bent(bends[None]))


def test_a_body_keeps_its_fingers_in_its_document_and_a_robot_has_none():
    document = json.loads(json.dumps(body_document(load_skeleton("smplx"))))
    np.testing.assert_array_equal(parse_body(document).hands["right_hand"].points, SOMA.hands["right_hand"].points)
    assert not load_skeleton("g1").hands
    document["hands"]["left_hand"]["index"]["points"][1] = document["hands"]["left_hand"]["index"]["points"][0]
    with pytest.raises(SmartSocketsError, match="bone without a length"):
        parse_body(document)
    del document["hands"]
    assert not parse_body(document).hands


@pytest.mark.parametrize(
    ("item", "kind", "hand_count"),
    [
        (shaped(MUG), "handle", 1),
        (shaped(BOTTLE), "wrap", 1),
        (block(0.05, 0.05, 0.05), "pinch", 1),
        (block(0.26, 0.19, 0.03), "pinch", 2),
        (block(0.35, 0.25, 0.25), "palms", 2),
    ],
    ids=["mug", "bottle", "cube", "book", "box"],
)
def test_the_shape_chooses_the_grip_and_the_fingers_lie_on_it(item, kind, hand_count):
    result, positions = picked(item)
    grip = result.binding.findings["grip"]
    assert (grip["kind"], len(grip["hands"])) == (kind, hand_count)
    for hand in grip["hands"]:
        joints = joints_of(positions, hand)
        gaps = gaps_of(joints, hand, [item])
        assert (gaps < 0.003).sum() >= 3
        assert min(gaps.min(), gaps_of(joints, hand, [thing("Table", table())]).min()) > -0.003
    tips = transform_points(np.linalg.inv(ON_THE_TABLE), joints[:, 3])
    if kind == "wrap":  # the thumb is on the other side
        assert tips[0, :2] @ tips[2, :2] < 0
    if kind == "handle":
        lines = transform_points(np.linalg.inv(ON_THE_TABLE), np.linspace(joints[1:, 1:-1], joints[1:, 2:], 9))
        assert (np.abs(lines - (0.06, 0, 0.056)) < (0.018, 0.005, 0.034)).all(axis=3).any(axis=(0, 2)).sum() >= 2


def test_a_handle_is_found_at_any_turn_and_a_bow_is_none():
    for yaw in (0.3, 2.0, 4.4):
        matrix = placed(5, -3, 0.7, yaw)
        loop = loop_of(Surroundings(scene_of(shaped(MUG, matrix))), "Thing")
        np.testing.assert_allclose(transform_points(np.linalg.inv(matrix), loop.bar), (0.081, 0, 0.056), atol=0.006)
    bow = [((x, -0.01, 0.2), (x + width, 0.01, 0.25)) for x, width in ((-0.05, 0.05), (0.04, 0.005))]
    parcel = [((-0.1, -0.1, 0), (0.1, 0.1, 0.2)), *bow, ((-0.05, -0.01, 0.25), (0.045, 0.01, 0.255))]
    for item in (shaped(CUP), thing("Thing", parcel)):
        assert loop_of(Surroundings(scene_of(item)), "Thing") is None


def test_the_nearer_hand_takes_it():
    """The person faces +Y, so their left is at -X."""
    assert picked(block(0.05, 0.05, 0.05), start=(-2.0, -1.5))[0].binding.findings["grip"]["hands"] == ["left_hand"]
    turned = shaped(MUG, placed(y=-0.25, z=0.75, yaw=np.radians(215)))
    assert picked(turned)[0].binding.findings["grip"] == {"kind": "handle", "hands": ["left_hand"]}


def test_an_artists_socket_keeps_its_hand_and_its_place():
    scene = scene_of(shaped(BOTTLE), Table=table())
    (slot,) = find_slots(scene, "pickup", ["Thing"]).slots
    grasp = next(one for one in slot.alternatives if "left_grasp_side" in one and one["grasp_center"].front[1] > 0.9)
    raised = {name: replace(socket, position=(*socket.position[:2], 0.16)) for name, socket in grasp.items()}
    (result,) = plan_scene(scene, slots=[replace(slot, sockets=raised, alternatives=(), source="artist")]).accepted
    assert result.binding.findings["grip"] == {"kind": "wrap", "hands": ["left_hand"]}
    positions = posed(result.pose, fingers_at(Surroundings(scene), result.pose, result.binding))
    assert joints_of(positions, "left_hand")[2, 2, 2] == pytest.approx(0.75 + 0.16, abs=0.03)


def test_the_preview_opens_the_hand_keeps_the_grip_and_lets_go(tmp_path):
    scene = scene_of(shaped(BOTTLE), Table=table(), Desk=[((2, -0.4, 0.85), (3, 0.4, 0.9))])
    planned = plan_scene(scene, Settings(steps="pickup:Thing,place:Desk"))
    write_scene(planned, tmp_path / "out")
    (clip,) = tmp_path.glob("out/*/constraints.json")
    preview_clip(clip.parent, tmp_path / "motion.npz")
    plan = plan_of(scene, planned.accepted[0], planned.settings)
    positions = transform_points(plan.actor.kimodo_to_world, np.load(tmp_path / "motion.npz")["posed_joints"])
    ((_, (hand,), first, last),) = plan.actor.carries
    joints = np.array([joints_of(row, hand) for row in positions])
    played = finish(preview_stepwise(plan)).objects["Thing"]
    for frame in (*range(first - 12, last + 12, 4), first, last):
        gaps = gaps_of(joints[frame], hand, [shaped(BOTTLE, played[frame])])
        assert gaps.min() > -0.005, frame
        assert not first <= frame <= last or (gaps < 0.005).sum() >= 3, frame
    spans = np.linalg.norm(joints[:, 0, 3] - joints[:, 1, 3], axis=1)
    assert min(spans[first - 7], spans[last + 7]) > spans[0] + 0.03
    assert spans[-1] == pytest.approx(spans[0], abs=0.015)


def test_resting_fingers_lie_down_on_an_armrest_and_stay_by_kimodos_key():
    arms = [((x, -0.45, 0.64), (x + 0.2, 0.25, 0.68)) for x in (-0.45, 0.25)]
    scene = scene_of(Chair=chair(0.5) + arms)
    planned = plan_scene(scene, Settings())
    result = planned.accepted[0]
    plan = plan_of(scene, result, planned.settings)
    motion = with_fingers(plan, finish(preview_stepwise(plan)))
    relaxed, played = (posed(result.pose, bends) for bends in (np.zeros(BENDS_SHAPE), motion.fingers[-1]))
    for hand in HANDS:
        before, after = (gaps_of(joints_of(positions, hand), hand, scene.solids) for positions in (relaxed, played))
        is_within_reach = before[1:] < 0.02
        assert np.abs(before[1:][is_within_reach]).max() > 0.005
        assert np.abs(after[1:][is_within_reach]).max() < 0.003
    assert np.linalg.norm(played - relaxed, axis=1).max() < 0.025
    in_the_viewport = posed(result.pose, fingers_at(Surroundings(scene), result.pose, result.binding))
    np.testing.assert_allclose(in_the_viewport, played, atol=0.004)
    assert np.abs(motion.fingers[30]).max() < 0.01  # they hang relaxed on the way


def test_a_handle_too_near_the_table_for_the_hand_is_left_alone():
    def takes_the_handle(height):
        squat = MUG.copy().apply_scale((1, 1, height / 0.11))
        scene = scene_of(shaped(squat), Table=table())
        loop = loop_of(Surroundings(scene), "Thing")
        (slot,) = find_slots(scene, "pickup", objects=["Thing"]).slots
        return loop.has(slot.sockets["grasp_center"].to_world(ON_THE_TABLE).position)

    assert takes_the_handle(0.11) and not takes_the_handle(0.05)
