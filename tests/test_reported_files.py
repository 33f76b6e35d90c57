"""Files from public bug reports, each against its reference."""

import json

import numpy as np
import pytest

from smart_sockets import plan_scene, read_scene
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.commands.cli import main
from smart_sockets.core.motion.files import read_motion
from support import SHARED, files_in, load, needs_shared

pytestmark = needs_shared
REPORTED = SHARED / "reported"


@pytest.mark.parametrize(
    ("name", "reference", "warning"),
    [
        ("g1_turned_xyzw.csv", "g1_turned_reference.csv", "--quaternion"),
        ("g1_xyzw_headed.csv", "g1_reference.csv", ""),
        ("g1_pandas_header.csv", "g1_reference.csv", ""),
        ("g1_pandas_index.csv", "g1_reference.csv", ""),
        ("g1_seed_layout.csv", "g1_reference.csv", "no frame rate"),
        ("amass_y_up.npz", "amass_reference.npz", "--up"),
        ("amass_mocap_framerate.npz", "amass_reference.npz", ""),
        ("amass_poses165.npz", "amass_reference.npz", ""),
        ("smplx_param_names.npz", "amass_reference.npz", "no frame rate"),
        ("soma_blender_defaults.bvh", "soma_reference.bvh", ""),
        ("soma_blender_default_rest_defaults.bvh", "soma_reference.bvh", ""),
        ("soma_namespaced.bvh", "soma_reference.bvh", ""),
    ],
)
def test_a_motion_is_read_and_judged_as_its_reference(name, reference, warning, capsys):
    expected = read_motion(REPORTED / reference)
    file = read_motion(REPORTED / name, clip_frames=len(expected.poses))
    np.testing.assert_allclose(file.as_held.positions, expected.as_held.positions, atol=1e-3)
    news = [text for text in file.warnings if text not in expected.warnings]
    assert [warning in text for text in news] == [True] * bool(warning)
    verdicts = []
    for motion in (name, reference):
        clip = REPORTED / ("plain_40f" if name.endswith(".bvh") else "plain_2s")
        main(["check", str(REPORTED / motion), "--clip", str(clip), "--json"])
        verdicts.append(json.loads(capsys.readouterr().out))
    assert verdicts[0]["passed"] == verdicts[1]["passed"]
    assert verdicts[0]["score"] == pytest.approx(verdicts[1]["score"], abs=0.01)


def test_a_capture_on_another_skeleton_is_retargeted_and_judged(capsys):
    path = REPORTED / "cmu_01_01_first_160.bvh"
    assert len(read_motion(path).poses) == 40
    assert main(["check", str(path), "--clip", str(REPORTED / "plain_40f"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["passed"]


@pytest.mark.parametrize(
    ("name", "triangles", "accepted", "warning"),
    [
        ("chair_rigged_cm.glb", 84, 1, ""),
        ("room_draco.glb", 84, 1, ""),
        ("chairs_gpu_instanced.glb", 228, 3, ""),
        ("room_trailing_bytes.stl", 84, 1, "92 bytes after"),
        ("room_z_up.glb", 84, 0, "--up z"),
        ("room_z_up.obj", 84, 0, "--up z"),
        ("room_mm.stl", 84, 0, "--scale 0.001)"),
        ("fuze_ascii.ply", 1000, 0, "more values than the header"),
        ("notenoughindices.obj", 1, 0, "fewer than three corners"),
    ],
)
def test_a_scene(name, triangles, accepted, warning):
    result = plan_scene(read_scene(REPORTED / name))
    assert (result.scene.triangle_count, len(result.accepted)) == (triangles, accepted)
    assert warning in result.warnings[0] if warning else not result.warnings


@pytest.mark.parametrize(
    ("name", "skeleton", "locked"),
    [
        ("g1_23dof.xml", "g1", ("waist_roll", "waist_pitch", "wrist_pitch", "wrist_yaw")),
        ("mujoco_humanoid.xml", "soma", ()),
    ],
)
def test_a_humanoid_sits(name, skeleton, locked, tmp_path):
    flags = ["--skeleton", skeleton, "--humanoid", str(REPORTED / name), "--out", str(tmp_path), "--jobs", "0"]
    assert main(["export", str(REPORTED / "room_reference.glb"), *flags]) == 0
    (path,) = tmp_path.rglob("constraints.json")
    kimodo = load_skeleton(skeleton)
    joints = [index for index, joint in enumerate(kimodo.names) if any(word in joint for word in locked)]
    keys = [np.array(one["local_joints_rot"]) for one in load(path) if "local_joints_rot" in one]
    assert keys and {rotations.shape[1] for rotations in keys} == {len(kimodo.names)}
    np.testing.assert_allclose(np.concatenate(keys)[:, joints], 0, atol=1e-5)
    assert main(["simulate", str(path.parent)]) == 0


def test_the_sizes():
    bounds = read_scene(REPORTED / "chair_rigged_cm.glb")["Chair"].bounds_world
    np.testing.assert_allclose(bounds, [(0.77, 0.77, 0), (1.23, 1.23, 0.9)], atol=1e-5)
    mesh = read_scene(REPORTED / "fuze_ascii.ply").solids[0].mesh
    a, b, c = mesh.vertices[mesh.faces].swapaxes(0, 1)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == pytest.approx(0.04472, abs=1e-5)


def test_variants_of_a_folder_without_meta_json(tmp_path, capsys):
    for name in ("bridge_folder", "bridge_no_meta"):
        scene = ["--scene", str(REPORTED / "room_reference.glb"), "--object", "Chair"]
        assert main(["variants", str(REPORTED / name), *scene, "--out", str(tmp_path / name)]) == 0
        assert ("no meta.json" in capsys.readouterr().err) == (name == "bridge_no_meta")
    with_meta, without = (
        {name: digest for name, digest in files_in(folder).items() if name.endswith("constraints.json")}
        for folder in sorted(tmp_path.iterdir())
    )
    assert with_meta == without != {}
    meta = load(tmp_path / "bridge_no_meta" / "B_fullbody" / "meta.json")
    assert meta == {"text": "A person sits down on the chair.", "duration": 5.0}
