"""Importing and generating motions in real bpy."""

import os
import shutil

import numpy as np
import pytest
from humanoids import write_kimodo_joints
from played import census, played_joints
from stand_in_kimodo import FAILS, HANGS, processes_left, returns, wait_for, write_program

import smart_sockets
from smart_sockets.addon.motion import played
from smart_sockets.addon.session import get_session
from smart_sockets.core.base.coordinates import inverted, transform_points
from smart_sockets.core.body.catalogue import skeleton_of
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.motion.files import SUFFIXES, write_motion
from smart_sockets.core.results import plan_of
from support import SHARED, blender_thing, chair, load, needs_shared, table

EXAMPLE = SHARED / "motions" / "kimodo_soma_03_full_body_keyframes" / "motion.npz"
needs_scripts = pytest.mark.skipif(os.name != "posix", reason="the stand-in is a script")


@pytest.fixture
def room(blender, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    blender.context.scene.smart_sockets.out = str(tmp_path / "out")
    blender_thing(blender, "Chair", chair(), location=(1, 2, 0), rotation_euler=(0, 0, 1)).select_set(True)
    blender.ops.smart_sockets.find()
    return blender


@pytest.fixture
def generating(blender):
    return get_session().generating


def source(bpy):
    collection = played.find(bpy.context.scene)
    return collection[played.MOTION_FILE], collection[played.CLIP_FOLDER]


@needs_shared
def test_a_motion_with_no_clip_starts_at_the_cursor_and_leaves_no_debris(blender):
    blender.context.scene.unit_settings.scale_length = 0.01
    blender.context.scene.cursor.location = 300, 100, 50
    before = census(blender)
    blender.ops.ed.undo_push(message="Before")
    blender.ops.smart_sockets.import_motion(filepath=str(EXAMPLE))
    once = census(blender)
    blender.ops.smart_sockets.import_motion(
        filepath=str(SHARED / "motions" / "kimodo_g1_08_text_object" / "motion.npz")
    )
    assert source(blender)[1] == ""
    blender.ops.smart_sockets.import_motion(filepath=str(EXAMPLE))
    assert (census(blender), source(blender)) == (once, (str(EXAMPLE), str(EXAMPLE.parent)))
    x, y, z = 100 * np.load(EXAMPLE)["posed_joints"][99].T
    assert played_joints(blender, 100) == pytest.approx(np.c_[x + 300, 100 - z, y + 50], abs=0.02)
    blender.ops.ed.undo_push(message="After")
    blender.ops.ed.undo()
    assert census(blender) == before


def test_a_loose_file_goes_to_the_active_clip_and_the_box_follows_its_hands(blender, tmp_path):
    box = blender_thing(blender, "Box", [((-0.2, -0.15, 0), (0.2, 0.15, 0.3))], location=(0, -2, 0))
    blender_thing(blender, "Table", table(), location=(2.5, 0, 0))
    blender.context.scene.smart_sockets.steps = "pickup:Box,place:Table"
    blender.ops.smart_sockets.solve()
    get_session().live.activate("steps")
    scene = get_session().live.reading.scene
    plan = plan_of(scene, get_session().live.shown, scene.settings)
    (carry,) = plan.actor.carries
    keys = {key.frame: key.pose for key in plan.actor.keys}
    poses = Poses.of([keys.get(frame, keys[carry.first_frame]) for frame in range(plan.frame_count)])
    last = max(keys)
    above_the_plan = transform_points(plan.objects["Box"][last], (0, 0, 0.15)) + np.array([0.3, 0, 0.5])
    poses.root_positions[carry.first_frame + 1 :] += 0.3, 0, 0.5
    write_motion(tmp_path / "lift.npz", poses.transformed(inverted(plan.actor.kimodo_to_world)))
    blender.ops.smart_sockets.import_motion(filepath=str(tmp_path / "lift.npz"))
    for frame, centre in ((1, (0, -2, 0.15)), (last + 1, above_the_plan)):
        assert played_joints(blender, frame) == pytest.approx(poses.positions[frame - 1], abs=1e-4)
        assert blender.data.objects["Box (moving)"].matrix_world.translation[:] == pytest.approx(centre, abs=1e-4)
    assert box.animation_data is None

    shown = census(blender)
    (tmp_path / "cut.npz").write_bytes((tmp_path / "lift.npz").read_bytes()[:999])
    with pytest.raises(RuntimeError, match=r"cut\.npz: the zip is cut short"):
        blender.ops.smart_sockets.import_motion(filepath=str(tmp_path / "cut.npz"))
    assert (census(blender), source(blender)) == (shown, (str(tmp_path / "lift.npz"), ""))


def test_the_file_browser_shows_every_format(blender):
    patterns = blender.ops.smart_sockets.import_motion.get_rna_type().properties["filter_glob"].default
    assert patterns.split(";") == [f"*{suffix}" for suffix in SUFFIXES]


@needs_shared
@needs_scripts
def test_generate_imports_into_its_own_clip_once_the_artist_is_free(room, generating, tmp_path):
    write_program(tmp_path, returns(EXAMPLE))
    assert room.ops.smart_sockets.generate() == {"FINISHED"}
    clip = generating.run.generation.clip
    assert not room.ops.smart_sockets.generate.poll()
    room.context.view_layer.objects.active = room.data.objects["Chair"]
    room.data.objects["Chair"].location.x += 1
    room.ops.object.mode_set(mode="EDIT")
    wait_for(generating.run.generation.motion)
    assert generating.tick() and played.find(room.context.scene) is None
    room.ops.object.mode_set(mode="OBJECT")
    assert (generating.tick(), generating.run, generating.outcome.failed) == (None, None, False)
    assert "it has 150 frames, but" in generating.outcome.sentences[0]
    assert source(room) == (str(clip / "motion.npz"), str(clip))
    assert clip.is_relative_to(tmp_path / "out") and "Kimodo-SOMA-RP" in generating.outcome.log.read_text()
    to_world = np.array(load(clip.parent / "report.json")["primitives"][0]["kimodo_to_world"])
    expected = transform_points(to_world, np.load(EXAMPLE)["posed_joints"][99])
    assert played_joints(room, 100) == pytest.approx(expected, abs=1e-3)

    # A clip that comes back from another machine, without its meshes and with several samples.
    copy = shutil.copytree(clip, tmp_path / "copy")
    (copy / "motion").mkdir()
    sample = (copy / "motion.npz").rename(copy / "motion" / "motion_01.npz")
    room.ops.smart_sockets.import_motion(filepath=str(sample))
    assert (source(room), played_joints(room, 100)) == ((str(sample), str(copy)), pytest.approx(expected, abs=1e-3))


@needs_scripts
def test_generate_solves_smpl_x_again_on_the_joints_of_the_install(room, generating, tmp_path):
    write_program(tmp_path, FAILS)
    write_kimodo_joints(tmp_path / "kimodo")
    room.context.scene.smart_sockets.skeleton = "smplx"
    assert room.ops.smart_sockets.generate() == {"FINISHED"}
    clip = generating.run.generation.clip
    body = skeleton_of(smart_sockets.Settings(skeleton="smplx", body_model=str(tmp_path)))
    given = smart_sockets.read_kimodo_folder(clip)
    pose = given.constraints[-1].pose(-1, body).transformed(given.kimodo_to_world)
    targets = load(clip / "primitive_constraints.json")["keyframe_targets"]
    for name, limb in body.limbs.items():
        assert pose.positions[limb.end] == pytest.approx(targets[name]["xyz"], abs=1e-4)
    assert not room.context.scene.smart_sockets.body_model


@needs_scripts
def test_a_run_that_fails_or_returns_rubbish_says_why_and_changes_nothing(room, generating, tmp_path):
    before = census(room)
    for body, message in ((FAILS, "CUDA out of memory"), (returns(__file__), "motion.npz: the zip is cut short")):
        write_program(tmp_path, body)
        room.ops.smart_sockets.generate()
        wait_for(lambda: generating.tick() is None)
        assert generating.outcome.failed and message in generating.outcome.sentences[0]
    assert census(room) == before
    assert sorted(take.name for take in tmp_path.glob("out/*_takes/*")) == ["001", "002"]


@needs_scripts
@pytest.mark.parametrize("end", ["cancel", "another file", "disable"])
def test_a_run_that_hangs_can_be_ended(room, generating, tmp_path, end):
    write_program(tmp_path, HANGS)
    room.ops.smart_sockets.generate()
    wait_for(lambda: generating.tick() and generating.run.progress.share == 0.4)
    clip = generating.run.generation.clip
    assert processes_left(clip)
    if end == "cancel":
        room.ops.smart_sockets.stop_generating()
    elif end == "disable":
        smart_sockets.unregister()
    else:
        room.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    wait_for(lambda: not processes_left(clip))
    assert generating.run is None and not room.app.timers.is_registered(generating.timer)
