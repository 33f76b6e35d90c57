"""`--bake` and `bake`, judged by what Blender's importers make of the files."""

import subprocess
import sys

import numpy as np
import pytest
from people import LIMB_JOINTS, heads_of, import_person, skin_of, write_person

from smart_sockets import SmartSocketsError, bake_motion, preview_clip
from smart_sockets.addon.character.studio import BlenderStudio
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.commands import cli
from smart_sockets.core.commands.host import Host
from smart_sockets.core.export.plans import read_plan
from smart_sockets.core.motion.preview.compose import preview_stepwise
from support import chair, placed, scene_of, sofa, table, thing, write_glb


def main(arguments):
    return cli.main(arguments, host=Host(studio=BlenderStudio()))


def reopened(bpy, path):
    """The rig, with the motion's first frame as frame 0."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    if path.suffix == ".glb":
        bpy.ops.import_scene.gltf(filepath=str(path), loglevel=40)
    elif path.suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    else:
        bpy.ops.wm.open_mainfile(filepath=str(path))
    return next(item for item in bpy.context.scene.objects if item.type == "ARMATURE")


def exported(tmp_path, *flags):
    room = write_glb(scene_of(Chair=chair()), tmp_path / "chair.glb")
    assert main(["export", str(room), "--out", str(tmp_path / "out"), *map(str, flags)]) == 0
    (file,) = tmp_path.glob("out/*/*/constraints.json")
    return file.parent


def assert_plays(bpy, path, names, clip):
    poses = finish(preview_stepwise(read_plan(clip))).poses
    rig = reopened(bpy, path)
    for frame in (*range(0, len(poses), 20), len(poses) - 1):
        wanted = [poses[frame].at(joint) for joint in LIMB_JOINTS.values()]
        assert np.linalg.norm(heads_of(bpy, rig, names, frame) - wanted, axis=1).max() < 1e-3
        assert abs(skin_of(bpy, rig)[:, 2].min()) < 0.015


@pytest.mark.parametrize("kind", ["glb", "fbx", "blend"])
def test_a_baked_clip_imported_again_is_within_a_millimetre(blender, tmp_path, kind):
    bones = write_person(tmp_path / "person.glb", height=160, arm_drop=0.8, without=("neck",))
    clip = exported(tmp_path, "--character", tmp_path / "person.glb", "--bake", kind)
    assert_plays(blender, clip / f"animation.{kind}", [bones[role] for role in LIMB_JOINTS], clip)


def test_a_chair_that_is_pulled_out_is_an_empty_that_goes_with_it(blender, tmp_path):
    scene = scene_of(thing("Table", table(1.6, 0.9), placed(2, -0.45)), thing("Chair", chair(), placed(2)))
    room = write_glb(scene, tmp_path / "room.glb")
    assert main(["export", str(room), "--out", str(tmp_path / "out"), "--object", "Chair", "--bake", "glb"]) == 0
    (file,) = tmp_path.glob("out/*/*/animation.glb")
    path = finish(preview_stepwise(read_plan(file.parent))).objects["Chair"]
    assert np.ptp(path[:, 1, 3]) > 0.3
    reopened(blender, file)
    for frame in range(0, len(path), 15):
        blender.context.scene.frame_set(frame)
        np.testing.assert_allclose(blender.data.objects["Chair"].matrix_world, path[frame], atol=1e-4)


def test_the_empty_has_the_chairs_name_when_the_characters_file_holds_the_chair_too(blender, tmp_path):
    scene = scene_of(thing("Table", table(1.6, 0.9), placed(2, -0.45)), thing("Chair", chair(), placed(2)))
    room, both = write_glb(scene, tmp_path / "dining.glb"), tmp_path / "both.blend"
    blender.ops.import_scene.gltf(filepath=str(room), loglevel=40)
    import_person(blender, tmp_path / "person.glb")
    blender.ops.wm.save_as_mainfile(filepath=str(both))
    flags = ["--object", "Chair", "--character", str(both), "--bake", "glb"]
    assert main(["export", str(room), "--out", str(tmp_path / "out"), *flags]) == 0
    reopened(blender, next(tmp_path.glob("out/*/*/animation.glb")))
    assert blender.data.objects["Chair"].animation_data.action is not None


def test_bones_without_a_character_are_not_passed_over(blender, tmp_path, capsys):
    clip = exported(tmp_path, "--bone", "head=Skull")
    assert "--bone is ignored" in capsys.readouterr().err
    preview_clip(clip, clip / "motion.npz")
    with pytest.raises(SmartSocketsError, match="no character"):
        bake_motion(clip / "motion.npz", clip, tmp_path / "take.glb", bones={"head": "Skull"})


def test_a_motion_from_another_clips_folder_is_warned_of(blender, tmp_path):
    room = write_glb(scene_of(Sofa=sofa()), tmp_path / "sofa.glb")
    assert main(["export", str(room), "--out", str(tmp_path / "out")]) == 0
    own, other, *_ = sorted(file.parent for file in tmp_path.glob("out/*/*/constraints.json"))
    preview_clip(own, own / "motion.npz")
    for clip, is_warned_of in ((own, False), (other, True)):
        warnings = []
        bake_motion(own / "motion.npz", clip, tmp_path / f"{clip.name}.glb", warn=warnings.append)
        assert any("other constraints" in warning for warning in warnings) == is_warned_of


def test_without_a_character_our_figure_is_baked_and_check_takes_it_for_no_motion(blender, tmp_path, capsys):
    clip = exported(tmp_path, "--bake", "glb")
    assert_plays(blender, clip / "animation.glb", LIMB_JOINTS.values(), clip)
    assert {"Beech", "Walnut"} <= set(blender.data.materials.keys())
    preview_clip(clip, clip / "motion.npz")
    capsys.readouterr()
    assert main(["check", str(clip)]) == 0
    assert "animation.glb" not in capsys.readouterr().out


def test_one_motion_is_baked_onto_another_body_and_replaces_no_file_unasked(blender, tmp_path, capsys):
    clip = exported(tmp_path)
    preview_clip(clip, clip / "motion.npz")
    person, out = tmp_path / "person.glb", tmp_path / "take.glb"
    bones = write_person(person, height=1.55)
    command = ["bake", str(clip / "motion.npz"), "--clip", str(clip), "--character", str(person), "--out"]
    assert main([*command, str(out)]) == 0
    rig = reopened(blender, out)
    hips = heads_of(blender, rig, [bones["left_thigh"]], read_plan(clip).frame_count)[0]
    skin = skin_of(blender, rig)
    assert skin[np.linalg.norm((skin - hips)[:, :2], axis=1) < 0.1, 2].min() == pytest.approx(0.45, abs=0.02)
    before = out.read_bytes(), person.read_bytes()
    for target, message in ((out, "--force"), (person, "own file"), (tmp_path / "take.obj", ".glb")):
        assert main([*command, str(target)]) != 0
        assert message in " ".join(capsys.readouterr().err.split())
    assert (out.read_bytes(), person.read_bytes()) == before
    assert bake_motion(clip / "motion.npz", clip, tmp_path / "figure.fbx") == pytest.approx(
        read_plan(clip).frame_count / 30
    )


def test_the_command_ends_once_it_has_baked(blender, tmp_path):
    clip = exported(tmp_path)
    preview_clip(clip, clip / "motion.npz")
    write_person(tmp_path / "person.glb")
    flags = ["--clip", clip, "--character", tmp_path / "person.glb", "--out", tmp_path / "take.glb"]
    command = [sys.executable, "-m", "smart_sockets", "bake", clip / "motion.npz", *flags]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
    assert done.stdout.startswith("Wrote") and (tmp_path / "take.glb").is_file()
