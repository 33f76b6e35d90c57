"""Motions on other skeletons. Known poses must come back, whatever bones they were written on."""

import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from captures import foreign_bvh, foreign_gltf, write_acclaim
from clips import walk_and_sit

from smart_sockets import check_motions, plan_scene, preview_clip, write_scene
from smart_sockets.core.base.arrays import vec3
from smart_sockets.core.base.asset_cache import kept_in
from smart_sockets.core.base.errors import FileError
from smart_sockets.core.body.angles import relaxed_pose
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.body.proportions import stretched_to
from smart_sockets.core.commands.cli import main
from smart_sockets.core.motion.files import MotionOptions, read_motion, write_motion
from smart_sockets.core.motion.files.amc import read_amc
from smart_sockets.core.motion.files.gltf_clips import GltfClips
from smart_sockets.core.motion.matching.library import read_library
from smart_sockets.core.plan.footing import footing_of
from support import SHARED, chair, needs_shared, scene_of

SOMA = load_skeleton("soma")
LIMB_JOINTS = [0, *(joint for limb in SOMA.limbs.values() for joint in (limb.upper, limb.lower, limb.end))]
Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
MOCAP = SHARED / "mocap"


def furthest(first, second):
    """A walker's knee is nearly straight, and then moves over twice as far as its ankle does. So it counts half."""
    misses = np.linalg.norm(first.positions - second.positions, axis=2)
    misses[:, [SOMA.limbs[foot].lower for foot in ("left_foot", "right_foot")]] /= 2
    return misses[:, LIMB_JOINTS].max()


def gaps_of(poses):
    return poses.sphere_centres[..., 1] - poses.skeleton.spheres.radii


def said(file, text):
    return any(text in warning for warning in file.warnings)


def read(path, text, *arguments):
    path.write_text(text)
    return read_motion(path, *arguments)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """An exported sit with its preview as motion.npz."""
    out = tmp_path_factory.mktemp("captures") / "room"
    folder = out / write_scene(plan_scene(scene_of(Chair=chair())), out)["primitives"][0]["folder"]
    preview_clip(folder, folder / "motion.npz")
    return folder


@pytest.mark.parametrize(
    ("spelling", "within", "warning"),
    [
        ({}, 0.02, "retargeted"),
        ({"per_metre": 1, "to_file": Z_UP}, 0.02, "retargeted"),
        ({"per_metre": 1 / 0.0254}, 0.02, "retargeted"),
        ({"per_metre": 17.7}, 0.02, "resized"),
        ({"lift": -1.0}, 0.02, "raised by 1.0"),
        ({"heap": 1}, 0.06, "rest pose does not stand"),
        ({"heap": 2, "to_file": Z_UP}, 0.06, "up axis is taken to be z"),
    ],
)
def test_a_bvh_with_nameless_bones_gives_the_poses_that_it_was_made_from(tmp_path, spelling, within, warning):
    file = read(tmp_path / "m.bvh", foreign_bvh(walk_and_sit(), **spelling))
    assert file.poses.skeleton is SOMA
    assert furthest(file.poses, walk_and_sit()) < within
    assert said(file, warning)


def test_joint_names_may_have_spaces(tmp_path):
    poses = walk_and_sit().rows(slice(5))
    assert furthest(read(tmp_path / "m.bvh", foreign_bvh(poses).replace(" B", " Bip01 Bone ")).poses, poses) < 0.02


def test_a_leading_t_pose_is_left_out(tmp_path):
    poses = walk_and_sit()
    t_pose = Poses(SOMA, poses.root_positions[:1], np.tile(np.eye(3), (1, len(SOMA.joints), 1, 1)))
    file = read(tmp_path / "m.bvh", foreign_bvh(Poses.joined([t_pose, poses]), heap=3))
    assert said(file, "calibration pose")
    assert not said(file, "does not stand")
    assert furthest(file.poses, poses) < 0.02


def test_someone_who_lies_near_the_origin_is_not_stood_up(tmp_path):
    on_the_back = np.eye(4)
    on_the_back[:3, :3] = Z_UP.T
    pose = replace(relaxed_pose(SOMA), root_position=np.array([0, 1.0, 0.12])).transformed(on_the_back)
    file = read(tmp_path / "m.bvh", foreign_bvh(Poses.of([pose] * 5)))
    assert file.poses.positions[..., 1].max() < 0.4


@pytest.mark.parametrize("name", ["smplx", "g1"])
def test_it_is_read_onto_any_of_our_skeletons_with_its_feet_on_the_floor(tmp_path, name):
    poses = read(tmp_path / "m.bvh", foreign_bvh(walk_and_sit()), load_skeleton(name)).poses
    assert poses.skeleton.name == name
    assert np.abs(gaps_of(poses).min(axis=1)).max() < 0.02
    assert footing_of(poses, gaps_of(poses)).mean_slide < 0.02


def test_a_skeleton_without_arms_is_refused_by_the_roles_that_it_lacks(tmp_path):
    with pytest.raises(FileError, match=r"m\.bvh: its skeleton is no humanoid: .*left_upper_arm"):
        read(tmp_path / "m.bvh", foreign_bvh(walk_and_sit(), without=("LeftShoulder", "RightShoulder")))


def test_a_foot_of_no_length_is_refused(tmp_path):
    toe = SOMA.limbs["right_foot"].toe
    text = re.sub(rf"(JOINT B{toe}\n{{\nOFFSET).*", r"\1 0 0 0", foreign_bvh(walk_and_sit().rows(slice(5))))
    with pytest.raises(FileError, match=r"m\.bvh: its right foot has no length"):
        read(tmp_path / "m.bvh", text)


def test_two_people_in_one_bvh_are_refused(tmp_path):
    head, motion = foreign_bvh(walk_and_sit().rows([0])).split("MOTION")
    text = f"{head}{head}MOTION{motion.rstrip()} {motion.splitlines()[-1]}\n"
    with pytest.raises(FileError, match="more than one skeleton"):
        read(tmp_path / "m.bvh", text)


def test_an_amc_is_read_with_its_subjects_skeleton_at_120_frames_a_second(tmp_path):
    poses = walk_and_sit()
    write_acclaim(poses.rows(np.repeat(np.arange(len(poses)), 4)), tmp_path / "16.asf", tmp_path / "16_01.amc")
    (tmp_path / "1.asf").write_text("another subject's")
    file = read_motion(tmp_path / "16_01.amc")
    capture = read_amc(tmp_path / "16_01.amc", MotionOptions())
    bones = [capture.armature.index(f"b{joint}") for joint in LIMB_JOINTS[1:]]
    joints = capture.metres_per_unit * capture.positions[::4, bones]
    np.testing.assert_allclose(joints, poses.positions[:, LIMB_JOINTS[1:]], atol=1e-4)
    assert furthest(file.poses, poses) < 0.05
    assert said(file, "120 a second")


@pytest.mark.parametrize(
    ("suffix", "change", "cause"),
    [
        (".asf", None, "no .asf file is beside it"),
        (".asf", lambda text: text.partition(":hierarchy")[0], "its skeleton m.asf: it has no :hierarchy"),
        (".asf", lambda text: text.replace("name b2\n", "name other\n"), "'b2' twice, or without"),
        (".asf", lambda text: text.replace(":bonedata", ""), "has no :bonedata and begin above it"),
        (".asf", lambda text: text.replace("dof rx ry rz", "dof rx", 1), "3 values, but m.asf asks for 1"),
        (".asf", lambda text: re.sub(r"(name b2\n)direction.*\n", r"\1", text), "bone 'b2' has no direction"),
        (".asf", lambda text: re.sub(r"(name b2\n.*\n)length.*\n", r"\1", text), "bone 'b2' has no length"),
        (".asf", lambda text: re.sub(r"(name b2\n.*\n.*\n)axis.*\n", r"\1", text), "bone 'b2' has no axis"),
        (".amc", lambda text: text.replace("\nb2 ", "\ntail "), "'tail' is no bone of m.asf"),
        (".amc", lambda text: text.rpartition("\nb2 ")[0], "frame 3 of 3 lacks 'b2"),
        (".amc", lambda text: text.replace(".", ","), "write decimals with a point"),
        (".amc", lambda text: ":DEGREES\n", "no frames"),
    ],
)
def test_a_bad_amc_is_refused_with_its_cause(tmp_path, suffix, change, cause):
    write_acclaim(walk_and_sit().rows(slice(3)), tmp_path / "m.asf", tmp_path / "m.amc")
    path = tmp_path / f"m{suffix}"
    path.write_text(change(path.read_text())) if change else path.unlink()
    with pytest.raises(FileError, match=rf"m\.amc: .*{cause}"):
        read_motion(tmp_path / "m.amc")


def test_one_of_a_gltfs_animations_is_chosen_by_name(tmp_path):
    path = tmp_path / "m.gltf"
    with pytest.raises(FileError, match=r"2 animations; choose one with --animation NAME \(Stand, Sit\)"):
        read(path, foreign_gltf({"Stand": walk_and_sit().rows([0, 0]), "Sit": walk_and_sit()}))
    with pytest.raises(FileError, match="Sit"):
        read_motion(path, options=MotionOptions(animation="Sitt"))
    assert furthest(read_motion(path, options=MotionOptions(animation="Sit")).poses, walk_and_sit()) < 0.02


def test_keys_are_interpolated_as_the_gltf_specification_says(tmp_path):
    poses = walk_and_sit().rows(slice(30, 41))
    first, last = poses.root_positions[[0, -1]]
    t = np.linspace(0, 1, 11)[:, None]
    slopes = ((t**3 - 2 * t**2 + t) * -0.2 * np.cos(first) + (t**3 - t**2) * 0.3 * np.sin(last)) / 3
    shares = {"STEP": np.floor(t), "LINEAR": t, "CUBICSPLINE": 3 * t**2 - 2 * t**3}
    for kind, share in shares.items():
        (tmp_path / "m.gltf").write_text(foreign_gltf({"A": poses}, kind, every=10))
        roots = GltfClips(tmp_path / "m.gltf").capture("A").positions[:, 0]
        np.testing.assert_allclose(roots, first + share * (last - first) + slopes * (kind == "CUBICSPLINE"), atol=1e-5)


def test_a_capture_that_blender_turned_into_a_glb_is_still_the_same(blender, tmp_path):
    pytest.importorskip("addon_utils").enable("io_anim_bvh")
    poses = walk_and_sit().rows(slice(50))
    (tmp_path / "m.bvh").write_text(foreign_bvh(poses))
    blender.ops.import_anim.bvh(filepath=str(tmp_path / "m.bvh"), global_scale=0.01, update_scene_fps=True)
    blender.ops.export_scene.gltf(filepath=str(tmp_path / "m.glb"))
    assert furthest(read_motion(tmp_path / "m.glb").poses, poses) < 0.02


def test_a_walk_in_place_gets_its_travel_back(tmp_path):
    walk = walk_and_sit().rows(slice(20, 50))
    travel = (walk.root_positions[-1] - walk.root_positions[0]) * (1, 0, 1)
    in_place = replace(walk, root_positions=walk.root_positions - np.outer(np.linspace(0, 1, len(walk)), travel))
    file = read(tmp_path / "m.gltf", foreign_gltf({"Walk": in_place}))
    assert said(file, "steps in place")
    assert furthest(file.poses, walk) < 0.04


def test_check_judges_a_named_animation_but_passes_over_a_folders_gltf(clip, capsys):
    poses = read_motion(clip / "motion.npz").poses
    (clip / "takes.gltf").write_text(foreign_gltf({"Sit": poses, "Stand": poses.rows([0])}))
    (clip / "animation.glb").write_text(foreign_gltf({"Baked": poses}))
    ranking = check_motions(clip)
    assert ([one.path.name for one in ranking.motions], ranking.errors) == (["motion.npz"], ())
    assert main(["check", str(clip / "takes.gltf"), "--animation", "Sit", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["passed"]
    assert "baked character" in check_motions(clip / "animation.glb").errors[0]


def test_a_library_takes_every_animation_and_follows_a_skeleton_file(tmp_path):
    poses = walk_and_sit()
    folder = tmp_path / "clips"
    folder.mkdir()
    (folder / "m.gltf").write_text(foreign_gltf({"A": poses, "Short": poses.rows([0, 1]), "B": poses.rows(slice(40))}))
    write_acclaim(poses, folder / "m.asf", folder / "m.amc")
    (folder / "m.amc").write_text(f":SAMPLES-PER-SECOND 30\n{(folder / 'm.amc').read_text()}")
    with kept_in(tmp_path / "cache"):
        library = read_library(folder, SOMA)
        assert library.clips == ("m.amc", "m.gltf#A", "m.gltf#B")
        assert len(library) == 2 * (2 * len(poses) + 40)
        assert library.warnings == ("m.gltf: animations of under 31 frames are left out: Short",)
        (folder / "m.asf").write_text("damaged")
        assert read_library(folder, SOMA).clips == ("m.gltf#A", "m.gltf#B")


def test_a_small_characters_library_has_strides_of_its_own_size(tmp_path):
    small = replace(stretched_to(SOMA, tuple(map(vec3, 0.6 * SOMA.rest))), is_character=True)
    write_motion(tmp_path / "a.npz", walk_and_sit())
    (tmp_path / "b.bvh").write_text(foreign_bvh(walk_and_sit()))
    adults = read_library(tmp_path, SOMA)
    own = read_library(tmp_path, small)
    np.testing.assert_allclose(own.positions[:, LIMB_JOINTS], 0.6 * adults.positions[:, LIMB_JOINTS], atol=0.03)
    np.testing.assert_allclose(own.frames.travel[:, :2], 0.6 * adults.frames.travel[:, :2], atol=0.05)


@needs_shared
@pytest.mark.parametrize(
    ("name", "frames", "turn"),
    [("accad/Male1_B9_WalkToTurnLeft90.bvh", 258, 103), ("cmu/16_17.amc", 130, 90), ("cmu/16_19.amc", 103, -90)],
)
def test_a_captured_walk_turns_its_own_way_on_feet_that_do_not_slide(name, frames, turn):
    poses = read_motion(MOCAP / name).poses
    first, last = np.unwrap(np.arctan2(*poses.global_rotations[:, 0, ::2, 2].T))[[0, -1]]
    footing = footing_of(poses, gaps_of(poses))
    assert len(poses) == frames
    assert np.degrees(last - first) == pytest.approx(turn, abs=20)
    assert footing.planted.any(axis=1).mean() > 0.85
    assert footing.mean_slide < 0.02
    assert gaps_of(poses).min() > -0.02


@needs_shared
def test_a_skinned_animation_has_the_joints_that_blender_gives_it(blender, tmp_path):
    (source,) = MOCAP.glob("quaternius/*.gltf")
    document = json.loads(source.read_text())
    document["animations"] = [one for one in document["animations"] if one["name"] == "Sitting_Enter"]
    shutil.copy(source.with_suffix(".bin"), tmp_path)
    (path := tmp_path / "m.gltf").write_text(json.dumps(document))
    capture = GltfClips(path).capture("Sitting_Enter")
    blender.context.scene.render.fps = 30
    blender.ops.import_scene.gltf(filepath=str(path))
    rig = next(one for one in blender.context.scene.objects if one.type == "ARMATURE")
    start = rig.animation_data.action.frame_range[0]
    for frame in (0, 17, 33):
        blender.context.scene.frame_set(int(start) + frame, subframe=start % 1)
        theirs = [rig.matrix_world @ rig.pose.bones[name].head for name in capture.armature.names]
        np.testing.assert_allclose(capture.positions[frame] @ Z_UP.T, theirs, atol=2e-3)


@needs_shared
def test_the_mocap_folder_walks_a_preview_that_passes(clip, tmp_path):
    library = read_library(MOCAP, SOMA)
    assert len(library.clips) == 65
    assert ["under 31 frames" in warning for warning in library.warnings] == [True]
    preview_clip(clip, tmp_path / "walk.npz", library=MOCAP, warn=lambda _: None)
    assert check_motions(tmp_path / "walk.npz", clip).motions[0].passed
