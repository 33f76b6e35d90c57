"""Reading and writing Kimodo folders."""

import json

import numpy as np
import pytest

from smart_sockets.core.base.errors import FileError
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.kimodo.folder import read_kimodo_folder, write_kimodo_folder
from support import SHARED, load, needs_shared

META = {"text": "A person sits down.", "duration": 2.0, "seed": 7, "note": {"mine": [1, "two"]}}
PATH = {"type": "root2d", "frame_indices": [0, 9], "smooth_root_2d": [[0.0, 0.0], [0.123456789012, 1.0]]}
POSE = {
    "type": "fullbody",
    "frame_indices": [59],
    "local_joints_rot": [[[0.0, 0.01 * joint, 0.0] for joint in range(77)]],
    "root_positions": [[0.0, 0.6, 1.0]],
}
GUIDE = {"type": "root3d", "frame_indices": [40], "smooth_root_2d": [[0.0, 1.0]], "root_y_pos": [0.8]}


def folder_of(path, constraints, meta=META):
    path.mkdir(exist_ok=True)
    (path / "constraints.json").write_text(json.dumps(constraints))
    (path / "meta.json").write_text(json.dumps(meta))
    return path


@needs_shared
def test_kimodos_own_examples_come_back_number_for_number(tmp_path):
    sources = [path.parent for path in (SHARED / "motions").glob("*/constraints.json")]
    assert len(sources) >= 7
    for source in sources:
        write_kimodo_folder(read_kimodo_folder(source), tmp_path / source.name)
        for name in ("constraints.json", "meta.json"):
            assert load(tmp_path / source.name / name) == load(source / name)


@needs_shared
@pytest.mark.parametrize("name", ["somaskel30", "somaskel77"])
def test_poses_have_the_joint_positions_that_kimodo_computes(name, tmp_path):
    names = load(SHARED / "kimodo" / "skeletons.json")[name]["joint_names"]
    for case in load(SHARED / "kimodo" / "fk_vectors.json")[name]:
        entry = POSE | {"local_joints_rot": [case["local_joints_rot"]], "root_positions": [case["root_position"]]}
        clip = read_kimodo_folder(folder_of(tmp_path, [entry]))
        pose = clip.constraints[0].pose(0, load_skeleton(clip.skeleton_name))
        for joint in ("Head", "LeftHand", "RightHand", "LeftToeBase", "RightToeBase"):
            assert pose.at(joint) == pytest.approx(case["global_positions"][names.index(joint)], abs=1e-5)


def test_root3d_is_written_only_on_request(tmp_path):
    clip = read_kimodo_folder(folder_of(tmp_path / "in", [PATH, GUIDE, POSE]))
    assert "left out" in write_kimodo_folder(clip, tmp_path / "stock")[0]
    assert load(tmp_path / "stock" / "constraints.json") == [PATH, POSE]
    assert "stock Kimodo refuses" in write_kimodo_folder(clip, tmp_path / "patched", root3d=True)[0]
    assert load(tmp_path / "patched" / "constraints.json") == [PATH, GUIDE, POSE]
    assert load(tmp_path / "patched" / "meta.json") == META


def test_the_input_is_replaced_only_on_request(tmp_path):
    source = folder_of(tmp_path / "in", [PATH, GUIDE])
    (source / "motion.npz").write_text("theirs")
    clip = read_kimodo_folder(source)
    with pytest.raises(FileError, match="already holds"):
        write_kimodo_folder(clip, source)
    assert load(source / "constraints.json") == [PATH, GUIDE]
    write_kimodo_folder(clip, source, overwrite=True)
    assert load(source / "constraints.json") == [PATH]
    assert (source / "motion.npz").read_text() == "theirs"
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_what_would_crash_kimodo_is_mended_and_what_it_drops_is_said(tmp_path):
    entry = PATH | {"frame_indices": [0.0, 60.0], "smooth_root_2d": [[0, 0], [1, 2]], "global_root_heading": None}
    warnings = write_kimodo_folder(read_kimodo_folder(folder_of(tmp_path / "in", [entry])), tmp_path / "out")
    assert json.dumps(load(tmp_path / "out" / "constraints.json")) == (
        '[{"type": "root2d", "frame_indices": [0, 60], "smooth_root_2d": [[0.0, 0.0], [1.0, 2.0]]}]'
    )
    assert "from frame 60" in warnings[0]


@pytest.mark.parametrize(
    ("constraints", "meta", "expected"),
    [
        (PATH, META, "constraints.json: is not a JSON array"),
        ([3], META, "constraints[0] is not an object"),
        ([PATH | {"type": "root"}], META, "constraints[0].type is 'root'"),
        ([PATH | {"frame_indices": []}], META, "frame_indices is missing or empty"),
        ([PATH | {"frame_indices": [0, 1.5]}], META, "not a whole number"),
        ([PATH | {"frame_indices": [0]}], META, "smooth_root_2d is not an array of 1 x 2"),
        ([PATH | {"smooth_root_2d": [[0, 0, 0], [1, 1, 1]]}], META, "2 x 2"),
        ([PATH | {"smooth_root_2d": [[0, 0], [1, "1"]]}], META, "2 x 2"),
        ([PATH | {"smooth_root_2d": [[0, 0], [1, np.nan]]}], META, "NaN"),
        ([GUIDE | {"root_y_pos": [np.inf]}], META, "infinite"),
        ([POSE | {"local_joints_rot": [[[0, 0, 0]] * 24]}], META, "has 24 joints"),
        ([POSE, POSE | {"local_joints_rot": [[[0, 0, 0]] * 22]}], META, "mixes poses of smplx and soma"),
        ([POSE | {"root_positions": None}], META, "root_positions is missing"),
        ([POSE | {"type": "end-effector", "joint_names": ["Head"]}], META, "joint_names must list"),
        ([PATH], [], "meta.json: is not a JSON object"),
        ([PATH], {"texts": ["a", "b"], "durations": [1]}, "durations must have 2"),
        ([PATH], {"text": "a", "duration": -1}, "duration must be seconds"),
        ([PATH], {}, "neither text nor texts"),
    ],
)
def test_bad_input_is_one_line(constraints, meta, expected, tmp_path):
    with pytest.raises(FileError) as caught:
        read_kimodo_folder(folder_of(tmp_path, constraints, meta))
    assert expected in str(caught.value) and "\n" not in str(caught.value)


@pytest.mark.parametrize("matrix", ["none", [[1, 2]], np.eye(4).tolist(), np.zeros((4, 4)).tolist()])
def test_a_bad_placement_is_refused(matrix, tmp_path):
    (folder_of(tmp_path, [PATH]) / "primitive_constraints.json").write_text(json.dumps({"kimodo_to_world": matrix}))
    with pytest.raises(FileError, match="rigid"):
        read_kimodo_folder(tmp_path)
