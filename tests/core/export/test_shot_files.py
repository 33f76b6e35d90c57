import json
import shutil

import mujoco
import numpy as np
import pytest

from smart_sockets import check_motions, preview_clip
from smart_sockets.core.commands.cli import main
from smart_sockets.core.export.plans import read_plan
from support import chair, load, placed, scene_of, slab, thing, write_glb

NAMES = "Ada", "../B<&>"


def export(folder, *flags):
    return main(["export", str(folder / "room.glb"), "--out", str(folder / "out"), *map(str, flags)])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two whose ways to their chairs cross."""
    folder = tmp_path_factory.mktemp("shot")
    chairs = (thing(name, chair(), placed(x, 1.5)) for name, x in (("West", -1.5), ("East", 1.5)))
    write_glb(scene_of(*chairs, Floor=slab()), folder / "room.glb")
    actors = [
        {"name": name, "start": [x, -2], "steps": [{"action": "sit", "object": seat}]}
        for name, x, seat in zip(NAMES, (-1.5, 1.5), ("East", "West"), strict=True)
    ]
    (folder / "shot.json").write_text(json.dumps({"actors": actors}))
    assert export(folder, "--shot", folder / "shot.json") == 0
    return folder


def clips_in(room):
    return [room / entry["folder"] for entry in load(room / "report.json")["primitives"]]


def test_each_actor_has_a_kimodo_folder_and_a_start_frame(folder):
    room = folder / "out" / "room"
    report = load(room / "report.json")
    assert tuple(entry["actor"] for entry in report["primitives"]) == NAMES
    starts = [entry["start_frame"] for entry in report["primitives"]]
    assert starts[0] == 0 < starts[1]
    assert starts == [read_plan(clip).actor.start_frame for clip in clips_in(room)]
    assert all(clip.resolve().parent == room and (clip / "constraints.json").is_file() for clip in clips_in(room))
    assert report["shot"]["actors"][1]["steps"][0]["waits_for"] == "Ada"


def test_mujoco_holds_the_whole_cast_in_their_seats(folder):
    model = mujoco.MjModel.from_xml_path(str(folder / "out" / "room" / "shot" / "scene.xml"))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    roots = model.jnt_bodyid[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE]
    mujoco.mj_forward(model, data)
    before = data.xpos[roots].copy()
    assert before[:, :2] == pytest.approx(np.array([(1.5, 1.5), (-1.5, 1.5)]), abs=0.25)
    mujoco.mj_step(model, data, round(1 / model.opt.timestep))
    assert np.linalg.norm(data.xpos[roots] - before, axis=1).max() < 0.03


def test_the_shot_that_is_written_plays_again_the_same(folder, tmp_path):
    shutil.copy(folder / "room.glb", tmp_path)
    assert export(tmp_path, "--shot", folder / "out" / "room" / "shot" / "shot.json") == 0
    first, again = ([read_plan(clip).actor for clip in clips_in(one / "out" / "room")] for one in (folder, tmp_path))
    for one, other in zip(first, again, strict=True):
        assert (one.start_frame, one.frame_count) == (other.start_frame, other.frame_count)
        assert one.route.positions == pytest.approx(other.route.positions, abs=1e-3)


def test_motions_that_come_back_are_checked_against_each_other(folder, tmp_path):
    clips = clips_in(shutil.copytree(folder / "out" / "room", tmp_path / "room"))
    motions = [clip / "motion.npz" for clip in clips]
    for clip, motion in zip(clips, motions, strict=True):
        preview_clip(clip, motion)
    assert [one.passed for one in check_motions(motions).motions] == [True, True]
    # A motion that sets off at once, and dawdles where the ways cross, keeps to its own route.
    with np.load(motions[0]) as file:
        arrays = dict(file)
    count = len(arrays["root_positions"])
    late = read_plan(clips[1]).actor.start_frame
    rows = np.interp(
        np.arange(count), [0, late, count // 2, count - 30, count], [0, 0, count // 2 - late, count - 30, count - 1]
    )
    np.savez(
        motions[0],
        **{
            key: one[rows.astype(int)] if len(np.shape(one)) and len(one) == count else one
            for key, one in arrays.items()
        },
    )
    meetings = [
        [fault for fault in one.review.faults if fault.code == "people"] for one in check_motions(motions).motions
    ]
    assert {faults[0].obstacle for faults in meetings} == set(NAMES)


def test_an_edited_shot_file_is_not_taken_for_up_to_date(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert export(copy, "--shot", copy / "shot.json") == 0
    (copy / "shot.json").write_text(json.dumps({"actors": load(copy / "shot.json")["actors"][:1]}))
    assert export(copy, "--shot", copy / "shot.json") == 0
    assert len(clips_in(copy / "out" / "room")) == 1


def test_only_one_of_shot_steps_and_people_is_taken(folder, capsys):
    assert export(folder, "--shot", folder / "shot.json", "--people", 2) == 1
    assert "only one of them" in capsys.readouterr().err


def test_a_step_that_fails_shows_in_the_exit_status(folder, tmp_path, capsys):
    shutil.copy(folder / "room.glb", tmp_path)
    steps = [{"action": "walk_to", "spot": [0, 0]}, {"action": "sit", "object": "Eest"}]
    (tmp_path / "shot.json").write_text(json.dumps({"actors": [{"name": "Ada", "start": [0, -2], "steps": steps}]}))
    assert export(tmp_path, "--shot", tmp_path / "shot.json") == 3
    assert "1 step could not be done" in capsys.readouterr().out
