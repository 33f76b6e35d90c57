"""`smart-sockets variants`, on a clip that was exported for a sofa and then spoilt by hand."""

import json
import shutil

import numpy as np
import pytest

import smart_sockets
from smart_sockets.core.commands.cli import main
from support import load, placed, scene_of, sofa, table, thing, write_glb

STYLES = ("fullbody", "end-effector")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The scene, the clip of its last slot with raised hips and a height guide, and the pose that was exported."""
    base = tmp_path_factory.mktemp("demo")
    scene = scene_of(thing("Sofa", sofa(1.3), placed(2, 1, 0, 0.7)), thing("Shelf", table(height=1.5), placed(-6)))
    path = write_glb(scene, base / "room.glb")
    result = smart_sockets.plan_scene(smart_sockets.read_scene(path), object_name="Sofa")
    entry = smart_sockets.write_scene(result, base / "export")["primitives"][-1]
    assert entry["id"] == "sit:Sofa:slot1"
    folder = base / "export" / entry["folder"]
    (root, solved), frame = load(folder / "constraints.json"), entry["key_frame"]
    x, y, z = solved["root_positions"][0]
    guide = {"type": "root3d", "frame_indices": [frame - 9], "smooth_root_2d": [[x, z]], "root_y_pos": [0.7]}
    spoilt = solved | {"root_positions": [[x, y + 0.1, z]]}
    (folder / "constraints.json").write_text(json.dumps([root, guide, spoilt]))
    return path, folder, solved


def run(scene, folder, out, *more, name="Sofa"):
    return main(["variants", str(folder), "--scene", str(scene), "--object", name, "--out", str(out), *more])


def bare_copy(folder, path):
    return shutil.copytree(folder, path, ignore=shutil.ignore_patterns("primitive_*"))


def test_each_variant_differs_only_as_it_should(demo, tmp_path, capsys):
    scene, folder, solved = demo
    assert run(scene, folder, tmp_path / "out") == 0
    printed = capsys.readouterr()
    assert "kimodo_to_world" in printed.out and "sit:Sofa:slot1" in printed.out
    assert "A, B: stock Kimodo refuses root3d" in printed.err
    root, guide, spoilt = load(folder / "constraints.json")
    for style in STYLES:
        a, b, c, d = (load(tmp_path / "out" / f"{letter}_{style}" / "constraints.json") for letter in "ABCD")
        typed = {"type": style} | ({"joint_names": ["Hips", "LeftFoot", "RightFoot"]} if style != "fullbody" else {})
        assert a == [root, guide, spoilt | typed]
        assert b[:2] == [root, guide] and len(b) == 3 and b[2].keys() == a[2].keys() and b[2] | typed == b[2]
        for key in ("frame_indices", "root_positions", "smooth_root_2d", "local_joints_rot"):
            assert np.array(b[2][key]) == pytest.approx(np.array(solved[key]), abs=1e-5)
        assert c == [root, b[2]]
        assert d[:2] == c and d[2]["type"] == style and d[2]["frame_indices"] == [solved["frame_indices"][0] - 30]
        assert solved["root_positions"][0][1] + 0.1 < d[2]["root_positions"][0][1] < 0.9
        for letter in "ABCD":
            assert load(tmp_path / "out" / f"{letter}_{style}" / "meta.json") == load(folder / "meta.json")


def test_an_origin_places_the_clip_and_a_second_run_keeps_motions(demo, tmp_path):
    scene, folder, solved = demo
    matrix = np.array(load(folder / "primitive_constraints.json")["kimodo_to_world"])
    origin = f"--origin={matrix[0, 3]},{matrix[1, 3]},{np.degrees(np.arctan2(matrix[1, 2], matrix[0, 2]))}"
    bare, out = bare_copy(folder, tmp_path / "bare"), tmp_path / "out"
    assert run(scene, bare, out) == 0
    report, seated = load(out / "variants.json"), load(out / "B_fullbody" / "constraints.json")[-1]
    assert (report["placement"], report["slot"]) == ("last_pose", "sit:Sofa:slot0")
    assert np.array(seated["root_positions"]) == pytest.approx(np.array(solved["root_positions"]), abs=0.02)
    assert seated["local_joints_rot"][0][0] == pytest.approx(solved["local_joints_rot"][0][0], abs=0.2)

    (out / "B_fullbody" / "motion.npz").write_text("theirs")
    assert run(scene, bare, out, origin) == 0
    report = load(out / "variants.json")
    assert (report["placement"], report["slot"]) == ("origin", "sit:Sofa:slot1")
    assert np.array(report["kimodo_to_world"]) == pytest.approx(matrix, abs=1e-6)
    assert (out / "B_fullbody" / "motion.npz").exists()
    assert run(scene, out / "B_fullbody", out) == 1


def test_a_clip_of_limbs_and_77_joints_keeps_its_original_and_its_fingers(demo, tmp_path):
    scene, folder, solved = demo
    bare = bare_copy(folder, tmp_path / "bare")
    entry = solved | {"type": "left-foot", "local_joints_rot": [[[0.0, 0.0, 0.001 * joint] for joint in range(77)]]}
    (bare / "constraints.json").write_text(json.dumps([entry]))
    assert run(scene, bare, tmp_path / "out", "--slot", "slot1") == 0
    assert load(tmp_path / "out" / "A_original" / "constraints.json") == [entry]
    (vectors,) = load(tmp_path / "out" / "B_fullbody" / "constraints.json")[0]["local_joints_rot"]
    assert vectors[20] == [0.0, 0.0, 0.02]
    assert vectors[68] == pytest.approx(solved["local_joints_rot"][0][23], abs=1e-5)  # the left knee


def test_exit_statuses(demo, tmp_path, capsys):
    scene, folder, _ = demo
    out = tmp_path / "out"
    assert run(scene, folder, out, name="Shelf") == 3
    assert run(scene, folder, out, "--origin", "1,2") == 2
    capsys.readouterr()
    bare = bare_copy(folder, tmp_path / "bare")
    (bare / "constraints.json").write_text("[]")
    assert run(scene, folder, out, name="Sofaa") == run(scene, folder, folder) == run(scene, bare, out) == 1
    assert run(scene, folder, bare) == run(scene, tmp_path / "none", out) == 1
    assert len(capsys.readouterr().err.splitlines()) == 5
    assert not out.exists()
