"""Joints that a socket file gives and corrects."""

import json

import numpy as np
import pytest
from jointed_room import CUPBOARD, CUPBOARD_DOOR, CUPBOARD_HANDLE, LEAF, ajar_room

from smart_sockets import SmartSocketsError, read_joints, read_slots
from smart_sockets.core.commands.cli import main
from smart_sockets.core.scene.articulation import articulated, jointed
from smart_sockets.core.sockets.joint_file import joints_document
from support import chair, load, placed, scene_of, slab, thing, write_glb


def with_file(folder, scene, *joints):
    (folder / "sockets.json").write_text(json.dumps({"format": 1, "joints": joints}))
    assert read_slots(folder / "sockets.json", scene) == ()
    return read_joints(folder / "sockets.json", scene)


def test_a_joint_in_the_worlds_frame_turns_a_mirrored_object_that_way(tmp_path):
    scene = scene_of(thing("Lid", [((0, 0, 0), (1, 1, 0.1))], placed(x=5, scale=(-2, 1, 1))))
    record = {"object_id": "Lid", "kind": "hinge", "pivot": [5, 0, 0], "axis": [0, 3, 0], "range": [0, 2]}
    opened = with_file(tmp_path, scene, record | {"frame": "world"}).with_joint_at("Lid", np.pi / 2)
    assert opened["Lid"].bounds_world == pytest.approx(np.array([(5, 0, 0), (5.1, 1, 2)]))


def test_what_is_written_reads_back_and_a_correction_keeps_the_rest(tmp_path):
    scene = ajar_room()
    bare = scene.with_joints(dict.fromkeys(jointed(scene)))
    again = with_file(tmp_path, bare, *joints_document(scene)["joints"])
    assert [item.joint for item in again.objects] == [item.joint for item in scene.objects]
    joint = with_file(tmp_path, scene, {"object_id": "Door", "range": [0, 1]})["Door"].joint
    assert (joint.range, joint.value, joint.riders, joint.source) == ((0, 1), 0.4, ("Handle",), "artist")


def test_a_found_leaf_can_be_corrected_or_ruled_out(tmp_path):
    scene = scene_of(Floor=slab(), Cupboard=[*CUPBOARD, *CUPBOARD_DOOR, *CUPBOARD_HANDLE])
    (leaf,) = jointed(articulated(scene))
    corrected = articulated(with_file(tmp_path, scene, {"object_id": leaf, "range": [0, 0.9]}))
    assert (corrected[leaf].joint.range, corrected[leaf].joint.axis) == ((0, 0.9), articulated(scene)[leaf].joint.axis)
    for name in (leaf, "Cupboard"):
        fixed = with_file(tmp_path, scene, {"object_id": name, "kind": "none"})
        assert jointed(articulated(fixed)) == []
        assert joints_document(fixed) == {"joints": [{"object_id": name, "kind": "none"}]}


@pytest.mark.parametrize(
    ("record", "words"),
    [
        ({"object_id": "Dor"}, "Door"),
        ({"object_id": "Floor", "kind": "hinge", "axis": [0, 0, 1], "range": [0, 1]}, r"joints\[0\].pivot is missing"),
        ({"object_id": "Door", "range": [0, 90]}, "radians"),
        ({"object_id": "Door", "range": [-1.5, 0]}, "zero is shut"),
        ({"object_id": "Door", "value": 3}, "outside the range"),
        ({"object_id": "Door", "axis": [0, 0, 0]}, "no length"),
        ({"object_id": "Door", "riders": ["Knob"]}, "Knob"),
        ({"object_id": "Flap", "riders": ["Chest"]}, "hangs from"),
        ({"object_id": "Door", "kind": "ball"}, "hinge"),
        ({"object_id": "Door", "rnage": [0, 1]}, "range"),
    ],
)
def test_a_bad_joint_is_refused_with_its_cause(tmp_path, record, words):
    with pytest.raises(SmartSocketsError, match=words):
        with_file(tmp_path, ajar_room(), record)


def test_an_export_takes_the_joints_and_writes_them_again(tmp_path):
    scene = scene_of(thing("Lid", LEAF, placed(x=2)), Chair=chair())
    record = {"object_id": "Lid", "kind": "slide", "axis": [1, 0, 0], "range": [0, 0.5], "value": 0.1}
    with_file(tmp_path, scene, record)
    flags = ["--sockets", str(tmp_path / "sockets.json"), "--jobs", "0", "--quiet"]
    assert main(["export", str(write_glb(scene, tmp_path / "a.glb")), "--out", str(tmp_path / "out"), *flags]) == 0
    (written,) = load(tmp_path / "out" / "a" / "sockets.json")["joints"]
    assert written.items() >= record.items()
    assert 'type="slide"' in next((tmp_path / "out").glob("a/sit_*/scene.xml")).read_text()
