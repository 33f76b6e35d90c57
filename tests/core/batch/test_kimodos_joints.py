"""`generate` for SMPL-X, whose joints come from the user's Kimodo."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from humanoids import made_up_model, write_kimodo_joints
from preview_kimodo import write_install

from smart_sockets import Settings, read_kimodo_folder
from smart_sockets.core.body.catalogue import skeleton_of
from smart_sockets.core.commands.cli import main
from support import chair, load, placed, scene_of, thing, write_glb

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in is a script")
LIMBS = ("left_foot", "right_foot", "left_hand", "right_hand")
# It keeps what it was given, and holds each pose of that on its own body until the next.
PLAYS_THE_KEYS = """
import shutil, numpy as np, smart_sockets
from smart_sockets.core.body.catalogue import skeleton_of
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.motion.files import write_motion
left_out = shutil.ignore_patterns(".*", "prim*")
shutil.copytree(options.input_folder, Path(__file__).with_name("given"), ignore=left_out, dirs_exist_ok=True)
body = skeleton_of(smart_sockets.Settings(skeleton="smplx", body_model=str(Path(__file__).parent)))
given = smart_sockets.read_kimodo_folder(options.input_folder)
write_motion(Path(files[0]), Poses.of([given.constraints[-1].pose(-1, body)] * sum(given.stage_frames)))
"""


@pytest.fixture
def program(tmp_path):
    program = write_install(tmp_path / "kimodo", in_place_of_previews=PLAYS_THE_KEYS)
    write_kimodo_joints(program.with_name("kimodo"))
    return program


def export(tmp_path, *more):
    room = write_glb(scene_of(Chair=chair()), tmp_path / "room.glb")
    assert main(["export", str(room), "--out", str(tmp_path / "out"), "--skeleton", "smplx", "--jobs", "0", *more]) == 0
    return tmp_path / "out" / "room" / "sit_Chair_slot0"


def generate(clip, program):
    return main(["generate", str(clip.parents[1]), "--kimodo", str(program)])


def misses(folder, clip, program):
    """Of the wrists and ankles that Kimodo's own body has in a folder's key pose, from the clip's targets."""
    body = skeleton_of(Settings(skeleton="smplx", body_model=str(program.parent)))
    stored = load(clip / "primitive_constraints.json")
    pose = read_kimodo_folder(folder).constraints[-1].pose(-1, body).transformed(np.array(stored["kimodo_to_world"]))
    targets = [stored["keyframe_targets"][limb]["xyz"] for limb in LIMBS]
    return np.linalg.norm(pose.positions[[body.limbs[limb].end for limb in LIMBS]] - targets, axis=1)


def test_the_scene_is_planned_again_for_those_joints_and_still_counts_as_exported(tmp_path, program, capsys):
    clip = export(tmp_path)
    assert misses(clip, clip, program).min() > 0.03
    assert generate(clip, program) == 0
    assert "Planned 1 scene again" in capsys.readouterr().out
    assert misses(program.with_name("given"), clip, program).max() < 1e-4
    export(tmp_path)
    assert "1 unchanged" in capsys.readouterr().out and not (clip / "stale.json").exists()


def test_each_scene_is_planned_again_with_its_own_options(tmp_path, program, monkeypatch):
    sockets = load(export(tmp_path).with_name("sockets.json"))
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        write_glb(scene_of(Chair=chair()), Path(f"{name}.glb"))
        Path("own.json").write_text(json.dumps(sockets).replace("slot0", f"slot_{name}"))
        flags = ["--skeleton", "smplx", "--sockets", "own.json", "--jobs", "0"]
        assert main(["export", f"{name}.glb", "--out", "../both", *flags]) == 0
    clips = sorted(path.parent for path in (tmp_path / "both").glob("*/*/meta.json"))
    assert generate(clips[0], program) == 0 and len(clips) == 2
    assert all(misses(clip, clip, program).max() < 1e-4 and (clip / "motion.npz").exists() for clip in clips)


@pytest.mark.parametrize("change", ["deleted", "moved", "edited"])
def test_a_clip_is_only_fitted_to_them_if_its_scene_or_its_files_have_changed(tmp_path, program, capsys, change):
    clip = export(tmp_path)
    before = (clip / "constraints.json").read_bytes()
    if change == "deleted":
        (tmp_path / "room.glb").unlink()
    elif change == "moved":
        write_glb(scene_of(thing("Chair", chair(), placed(1, 1))), tmp_path / "room.glb")
    else:
        (clip / "meta.json").write_text(json.dumps(load(clip / "meta.json") | {"seed": 5}))
    assert generate(clip, program) == 0
    assert "only fitted" in capsys.readouterr().err
    assert misses(program.with_name("given"), clip, program).max() < 0.01
    assert (clip / "constraints.json").read_bytes() == before
    assert load(tmp_path / "out" / "summary.jsonl")["status"] == "accepted"


def test_a_body_of_the_users_gets_its_motion_back(tmp_path, program):
    np.savez(tmp_path / "model.npz", **made_up_model())
    clip = export(tmp_path, "--body-model", str(tmp_path / "model.npz"), "--betas", "-1.5")
    assert generate(clip, program) == 0
    own = skeleton_of(Settings(skeleton="smplx", body_model=str(tmp_path / "model.npz"), betas=(-1.5,)))
    wanted = read_kimodo_folder(clip).constraints[-1].pose(-1, own)
    assert misses(program.with_name("given"), clip, program)[:2].max() < 0.05
    with np.load(clip / "motion.npz") as motion:
        assert np.abs(motion["posed_joints"][-1] - wanted.positions).max() < 0.005


def test_an_install_without_them_is_named(tmp_path, capsys):
    assert generate(export(tmp_path), write_install(tmp_path / "bare" / "env" / "bin")) == 1
    assert "SMPL-X needs Kimodo's joints, which --body-model can name" in capsys.readouterr().err
