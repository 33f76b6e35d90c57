"""The user's scene_context.json and task_validation.json."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from layouts import CHAIR, SEAT, TASK, facts_of, item, room, write_scene_folder, xyz, zipped

from smart_sockets import ReadOptions, Settings, SmartSocketsError, find_slots, plan_scene, read_scene
from smart_sockets.core.scene.readers import is_scene_file, scene_files
from smart_sockets.core.sockets.socket_file import parse_slots, slots_document
from support import brute_force_distances, chair, placed, scene_of, thing, write_glb

TARGETS, FRONT, STANDING = list(SEAT)[1:4]
NAME = CHAIR["id"]


def hinted(folder, *objects, **files):
    return read_scene(write_scene_folder(folder, room(objects=objects or [CHAIR]), **files))


def without(document, *keys):
    return {key: value for key, value in document.items() if key not in keys}


def centre(scene, slot):
    return slot.sockets["seat_center"].to_world(scene[slot.object].object_to_world)


def distances_to_line(points, corners):
    line = np.concatenate([np.linspace(a, b, 2000) for a, b in pairwise(corners)])
    return np.linalg.norm(np.array(points)[:, None, :2] - line, axis=2).min(axis=1)


def test_the_hinted_seat_and_the_given_path_are_used_and_survive_the_socket_file(tmp_path):
    scene = hinted(tmp_path, scene_context={"objects": [SEAT]}, task_validation=TASK)
    planned = plan_scene(scene)
    (result,) = planned.accepted
    assert result.slot.source == "metadata" and not planned.warnings
    assert centre(scene, result.slot).position == pytest.approx(SEAT[TARGETS]["sit"])
    keys = [key.position for key in result.timeline.root_keys]
    assert distances_to_line(keys, TASK["path_points"]).max() < 0.005
    np.testing.assert_allclose([keys[0], keys[-1]], [(1, 2, 0), (3, 2.45, 0)], atol=1e-6)
    (stored,) = parse_slots(json.loads(json.dumps(slots_document([result.slot]))), scene)
    assert stored.overrides == result.slot.overrides
    assert plan_scene(scene, Settings(start=(1.0, 1.0))).accepted[0].steps[0].path[0] == pytest.approx(
        (1, 1, 0), abs=1e-6
    )


@pytest.mark.parametrize("end", [[[3, 1], [3, 2.96]], []], ids=["runs on to the seat", "stops short"])
def test_a_path_is_cut_or_continued_to_the_standing_point(end, tmp_path):
    points = [[1, 2], [2, 1], *end]
    (result,) = plan_scene(hinted(tmp_path, task_validation=TASK | {"path_points": points})).accepted
    path = result.steps[0].path
    assert path[-1] == pytest.approx((3, 2.45, 0), abs=0.01) and path[:, 1].max() < 2.46
    assert distances_to_line(path[path[:, 0] < 2], points).max() < 0.005


def test_a_path_that_collides_is_reported_and_kept_only_on_request(tmp_path):
    scene = hinted(tmp_path, CHAIR, item("desk", "table", (2.4, 1)), task_validation=TASK)
    (result,) = plan_scene(scene).slots
    (reason,) = result.reasons
    assert not result.accepted and reason.sentence.startswith("The given path passes 0.0 cm from desk")
    assert reason.point_world[:2] == pytest.approx((1.7, 1.3), abs=0.06)
    slot = replace(result.slot, overrides=replace(result.slot.overrides, accept_anyway=(reason.key,)))
    assert (
        distances_to_line(plan_scene(scene, slots=[slot]).accepted[0].steps[0].path, TASK["path_points"]).max() < 0.005
    )


@pytest.mark.parametrize(
    ("points", "code"),
    [([[3, 2.3]], "path_length"), ([[1, 1], [3, 1]] * 60, "path_length"), ([[3, -70], [3, 2]], "start_distance")],
)
def test_a_path_of_no_usable_length_is_a_reason(points, code, tmp_path):
    (result,) = plan_scene(hinted(tmp_path, task_validation=TASK | {"path_points": points})).slots
    assert [reason.code for reason in result.reasons] == [code]


PARTS = {"a": {TARGETS: {"sit": xyz(3.01, 2.96, 0.45)}}, "b": {"c": without(SEAT, "object_id", TARGETS)}}
OTHER = {"object_id": "lamp", "bbox": [0, 0, 0, 1, 1, 1], TARGETS: {"touch": [0, 0, 0]}}
TASK_PARTS = {"goal": without(TASK, "path_points"), "nav": [{"path_points": [xyz(*p) for p in TASK["path_points"]]}]}


@pytest.mark.parametrize(
    ("context", "task"),
    [
        ([OTHER, SEAT], [TASK]),
        ({"scene": {"rooms": [{"dimensions": 3, "things": [SEAT, OTHER]}]}}, {"runs": {"first": TASK_PARTS}}),
        ({NAME: PARTS, "lamp": without(OTHER, "object_id")}, {NAME: without(TASK, "target_xyz")}),
        ({"object_id": NAME, "modes": [PARTS]}, {"target": {"object_id": NAME, "target_xyz": [0, 0, 0]}} | TASK),
        (SEAT | {"object_id": "chair:e55447"}, without(TASK, "target_xyz")),
        (PARTS, TASK | {"object_id": NAME}),
    ],
)
def test_keys_are_found_at_any_depth(context, task, tmp_path):
    expected = facts_of(hinted(tmp_path, scene_context=SEAT, task_validation=TASK))
    assert len(expected[2][0].path) == 4
    assert facts_of(hinted(tmp_path, scene_context=context, task_validation=task)) == expected


@pytest.mark.parametrize(
    ("kind", "changes", "evidence"),
    [
        ("chair", {}, None),
        ("chair", {FRONT: [0, 1]}, "flipped, to agree with the backrest"),
        ("chair", {STANDING: [3, 3.55]}, "the standing point is not within a step in front"),
        ("pouf", {FRONT: [0, 2]}, "flipped, to agree with the standing point"),
        ("pouf", {FRONT: None}, None),
    ],
)
def test_the_fronts_sign_is_settled_and_a_flip_is_reported(kind, changes, evidence, tmp_path):
    context = SEAT | {TARGETS: {"sit": [3, 2.96, 0.45]}} | changes
    scene = hinted(tmp_path, item(NAME, kind, (3, 3), 180 * (kind == "chair")), scene_context=context)
    found = find_slots(scene)
    assert centre(scene, *found.slots).front == pytest.approx((0, -1, 0), abs=1e-6)
    assert [evidence in warning for warning in found.warnings] == [True] * bool(evidence)


def test_a_sofa_keeps_the_found_slots_that_leave_the_hint_room(tmp_path):
    context = SEAT | {TARGETS: {"sit": [2.6, 3.0, 0.43]}, STANDING: None}
    scene = hinted(tmp_path, item(NAME, "sofa", (2, 3), 180), scene_context=context)
    slots = find_slots(scene).slots
    assert [slot.source for slot in slots] == ["metadata", "geometry", "geometry"]
    assert max(centre(scene, slot).position[0] for slot in slots[1:]) < 2.11


@pytest.mark.parametrize("left_out", [(), ("bbox",), ("dimensions", "rotation")])
def test_a_seat_and_back_stand_in_for_a_missing_mesh(left_out, tmp_path):
    path = tmp_path / "scene_context.json"
    path.write_text(json.dumps([without(SEAT, *left_out) | {FRONT: [0, 1]}, OTHER]))
    scene = read_scene(path)
    seat, back = brute_force_distances([scene[NAME]], np.array([(3, 2.9, 0.5), (3, 3.1, 0.8)]))
    assert (seat, back) == pytest.approx((0.05, 0.06), abs=1e-6)
    result = plan_scene(scene)
    assert "stand in" in result.warnings[0] and "flipped" in result.warnings[1]
    assert result.accepted[0].pose.front[1] < -0.99
    assert scene["lamp"].bounds_world.tolist() == [[0, 0, 0], [1, 1, 1]]


def test_hints_make_a_layout_without_meshes_usable(tmp_path):
    assert len(plan_scene(hinted(tmp_path, CHAIR | {"source_id": "gone"}, scene_context=SEAT)).accepted) == 1


def test_hints_come_from_the_flags_then_the_zip_then_beside_the_scene(tmp_path):
    def context(x):
        return SEAT | {TARGETS: {"sit": [x, 3, 0.45]}}

    def hinted_x(path, options=ReadOptions()):  # noqa: B008
        scene = read_scene(path, options)
        return centre(scene, find_slots(scene).slots[0]).position[0]

    (beside := tmp_path / "scene_context.json").write_text(json.dumps(context(3.01)))
    (named := tmp_path / "mine.json").write_text(json.dumps(context(3.03)))
    archive = zipped(
        write_scene_folder(tmp_path / "s", room(objects=[CHAIR]), scene_context=context(3.02)), tmp_path / "s.zip"
    )
    glb, options = (
        write_glb(scene_of(thing(NAME, chair(), placed(3, 3))), tmp_path / "a.glb"),
        ReadOptions(scene_context=named),
    )
    assert (hinted_x(glb), hinted_x(archive), hinted_x(archive, options)) == pytest.approx((3.01, 3.02, 3.03))
    assert scene_files(glb) == [glb, beside, tmp_path / "task_validation.json"]
    assert named in scene_files(archive, options) and not is_scene_file(beside)
    stranger = read_scene(write_glb(scene_of(thing("other", chair())), tmp_path / "b.glb"))
    assert len(stranger.objects) == 1 and f"no object for {NAME!r}" in stranger.warnings[0]
    with pytest.raises(SmartSocketsError, match=r"none\.json: no such file"):
        read_scene(glb, ReadOptions(task_validation=tmp_path / "none.json"))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"scene_context": {"all": [SEAT | {FRONT: [0, 0]}]}}, rf"context.json: all\[0\].{FRONT} must point sideways"),
        ({"scene_context": SEAT | {TARGETS: {"sit": [1, 2]}}}, "sit is not a list of 3 numbers"),
        ({"task_validation": TASK | {"path_points": [[0, 0], "x"]}}, r"validation.json: path_points\[1\] is neither"),
    ],
)
def test_mistakes_are_named_with_their_file_and_place(files, message, tmp_path):
    with pytest.raises(SmartSocketsError, match=message):
        hinted(tmp_path, **files)
