"""One motion, as other tools spell it. Every spelling reads back as that motion, or is refused with its cause."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from clips import walk_and_sit
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from smart_sockets import check_motions, plan_scene, preview_clip, repair_motion, write_scene
from smart_sockets.core.base.errors import FileError
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.commands.cli import main
from smart_sockets.core.motion.files import MotionOptions, read_motion, write_motion
from smart_sockets.core.motion.files.full_soma import full_soma
from smart_sockets.core.settings import Settings
from support import chair, scene_of

G1 = load_skeleton("g1")
HINGES = [index for index, joint in enumerate(G1.joints) if joint.hinges]
HINGE_NAMES = [G1.names[index].removesuffix("_skel") for index in HINGES]
KIMODO_TO_G1 = np.eye(3)[[2, 0, 1]]
KIMODO_TO_AMASS = np.array([[-1.0, 0, 0], [0, 0, 1], [0, 1, 0]])
REST_PELVIS = np.array([0, -0.35, 0])
yaws = st.floats(-np.pi, np.pi)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("spellings")


@pytest.fixture(scope="module")
def clip_of(folder):
    """An exported sit with its preview as motion.npz, by skeleton."""

    @cache
    def export(skeleton):
        report = write_scene(plan_scene(scene_of(Chair=chair()), Settings(skeleton=skeleton)), folder / skeleton)
        clip = folder / skeleton / report["primitives"][0]["folder"]
        preview_clip(clip, clip / "motion.npz")
        return clip

    return export


def turned(poses, yaw, frames=slice(10, 40)):
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("y", yaw).as_matrix()
    return poses.rows(frames).transformed(matrix)


def g1_rows(poses):
    """Position, the root's rotation and the angles, in the CSV's axes."""
    bends = Rotation.from_matrix((G1.tilts.swapaxes(1, 2) @ poses.local_rotations)[:, HINGES].reshape(-1, 3, 3))
    vectors = bends.as_rotvec().reshape(len(poses), -1, 3)
    angles = vectors[:, range(len(HINGES)), [G1.joints[index].hinges[0].axis for index in HINGES]]
    root = Rotation.from_matrix(KIMODO_TO_G1 @ poses.local_rotations[:, 0] @ KIMODO_TO_G1.T)
    return poses.root_positions @ KIMODO_TO_G1.T, root, angles


def write_csv(path, table, headings=None, between=","):
    lines = [between.join(f"{value:.7f}" for value in row) for row in table]
    path.write_text("".join(f"{line}\n" for line in ([between.join(headings)] if headings else []) + lines))
    return path


def amass_arrays(poses, up="z"):
    to_file = KIMODO_TO_AMASS if up == "z" else np.eye(3)
    local = poses.local_rotations.copy()
    local[:, 0] = to_file @ local[:, 0]
    return poses.root_positions @ to_file.T - REST_PELVIS, local


def vectors_of(matrices):
    return Rotation.from_matrix(matrices.reshape(-1, 3, 3)).as_rotvec().reshape(matrices.shape[:-1])


def assert_same(file, poses, within=1e-4):
    assert np.abs(file.as_held.positions - poses.positions).max() < within


@given(
    yaw=yaws,
    order=st.sampled_from(["wxyz", "xyzw"]),
    per_metre=st.sampled_from([1, 100, 1000]),
    in_degrees=st.booleans(),
    first=st.sampled_from([None, "frame", "time"]),
    pandas=st.booleans(),
    between=st.sampled_from([",", ";", "\t", " "]),
)
def test_a_csv_without_names(clip_of, folder, yaw, order, per_metre, in_degrees, first, pandas, between):
    poses = turned(read_motion(clip_of("g1") / "motion.npz").poses, yaw)
    places, root, angles = g1_rows(poses)
    quaternions = root.as_quat(scalar_first=order == "wxyz")
    table = np.c_[per_metre * places, quaternions, np.degrees(angles) if in_degrees else angles]
    if first:
        table = np.c_[np.arange(len(table)) / (30 if first == "time" else 1), table]
    headings = [""] * bool(first) + [str(number) for number in range(36)] if pandas else None
    file = read_motion(write_csv(folder / "m.csv", table, headings, between))
    assert_same(file, poses)
    assert len(file.warnings) == (order == "xyzw") + (per_metre > 1) + in_degrees


@given(
    yaw=yaws,
    root_names=st.sampled_from(
        [
            ("{}", "q{}"),
            ("root_pos_{}", "root_quat_{}"),
            ("Base.P{}", "Base.Rot.{}"),
            ("g1/root_pos_w_{}", "g1/root_quat_w_{}"),
        ]
    ),
    joint_name=st.sampled_from(["{}", "{}_joint", "{}_joint_dof", "q_{} (rad)", "robot/{}_target", "0_{}_link"]),
    is_euler=st.booleans(),
    rate=st.sampled_from([None, 30, 60]),
    has_velocities=st.booleans(),
    random=st.randoms(),
)
def test_a_csv_with_names_in_any_order(
    clip_of, folder, yaw, root_names, joint_name, is_euler, rate, has_velocities, random
):
    poses = turned(read_motion(clip_of("g1") / "motion.npz").poses, yaw)
    places, root, angles = g1_rows(poses)
    columns = dict(zip(map(root_names[0].format, "xyz"), places.T, strict=True))
    if is_euler:
        columns |= zip(("roll_deg", "pitch_deg", "yaw_deg"), root.as_euler("xyz", degrees=True).T, strict=True)
    else:
        columns |= zip(map(root_names[1].format, "xyzw"), root.as_quat().T, strict=True)
    columns |= zip(map(joint_name.format, HINGE_NAMES), angles.T, strict=True)
    if has_velocities:
        columns |= {f"{name}_vel": 9 + angles[:, 0] for name in (*HINGE_NAMES, "root_x")}
    if rate:
        clock, ticks = random.choice([("time_ms", 1000), ("timestamp", 1000), ("sim_time", 1), ("sec", 1)])
        columns[clock] = np.arange(len(poses)) * ticks / rate
    headings = random.sample(list(columns), len(columns))
    file = read_motion(write_csv(folder / "m.csv", np.transpose([columns[name] for name in headings]), headings))
    assert_same(file, poses.rows(slice(None, None, (rate or 30) // 30)))
    assert file.warnings == ()


@pytest.mark.parametrize("root_in_degrees", [True, False])
@pytest.mark.parametrize("hinges_in_degrees", [True, False])
def test_root_angles_and_hinges_each_have_their_own_unit(clip_of, folder, root_in_degrees, hinges_in_degrees):
    poses = turned(read_motion(clip_of("g1") / "motion.npz").poses, 2.0)
    places, root, angles = g1_rows(poses)
    table = np.c_[places, root.as_euler("xyz", root_in_degrees), np.degrees(angles) if hinges_in_degrees else angles]
    headings = ["x", "y", "z", "roll", "pitch", "yaw", *HINGE_NAMES]
    assert_same(read_motion(write_csv(folder / "m.csv", table, headings)), poses)


def test_numbered_headings_that_were_sorted_as_text_and_columns_of_notes(clip_of, folder):
    poses = turned(read_motion(clip_of("g1") / "motion.npz").poses, 2.0)
    places, root, angles = g1_rows(poses)
    order = sorted(range(29), key=str)
    headings = ["x", "y", "z", "qx", "qy", "qz", "qw", *(f"dof_{number}" for number in order)]
    path = write_csv(folder / "m.csv", np.c_[places, root.as_quat(), angles[:, order]], headings)
    head, *lines = path.read_text().splitlines()
    path.write_text("".join(f"{line}\n" for line in (f"a,{head},b", *(f",{line},seen twice" for line in lines))))
    assert_same(file := read_motion(path), poses)
    assert "'dof_0' are not known" in file.warnings[0]
    path.write_text("".join(f"{line}\n" for line in (f"{head},note", *lines)))
    with pytest.raises(FileError, match="37 headings, but 36 values"):
        read_motion(path)


def test_a_line_of_units_under_headings_in_capitals(clip_of, folder):
    poses = turned(read_motion(clip_of("g1") / "motion.npz").poses, 2.0)
    places, root, angles = g1_rows(poses)
    path = write_csv(folder / "m.csv", np.c_[1000 * places, root.as_quat(), np.degrees(angles)])
    lines = ["x", "y", "z", "qx", "qy", "qz", "qw", *HINGE_NAMES], ["mm"] * 3 + ["-"] * 4 + ["deg"] * 29
    path.write_text("".join(",".join(line).upper() + "\n" for line in lines) + path.read_text())
    assert_same(file := read_motion(path), poses)
    assert file.warnings == ()


def test_centimetres_are_seen_even_off_the_floor(folder):
    file = read_motion(write_csv(folder / "m.csv", [[0, 0, 100, 1, *[0] * 32]]))
    assert (file.poses.root_positions[0, 1], "centimetres" in file.warnings[0]) == (1.0, True)


def test_a_root_of_its_own_beside_poses_and_a_scaled_translation(clip_of, folder):
    poses = turned(read_motion(clip_of("smplx") / "motion.npz").poses, 2.0)
    shifts, local = amass_arrays(poses)
    vectors = vectors_of(local)
    arrays = {"smpl_trans": 93 * shifts, "smpl_scaling": [93], "global_orient": local[:, 0].reshape(-1, 9), "fps": 30}
    np.savez(folder / "m.npz", poses=vectors * (np.arange(22) > 0)[:, None], **arrays)
    assert_same(read_motion(folder / "m.npz"), poses)


def test_bones_seed_runs_at_120_unless_its_clip_or_the_user_says_otherwise(clip_of, folder):
    poses = turned(read_motion(clip_of("g1") / "motion.npz").poses, 2.0)
    places, root, angles = g1_rows(poses)
    roots = [f"root_{kind}{axis}" for kind in ("translate", "rotate") for axis in "XYZ"]
    table = np.c_[range(len(poses)), 100 * places, root.as_euler("xyz", degrees=True), np.degrees(angles)]
    path = write_csv(folder / "m.csv", table, ["Frame", *roots, *(f"{name}_joint_dof" for name in HINGE_NAMES)])
    assert_same(file := read_motion(path), poses.rows(slice(None, None, 4)))
    assert "120 a second are assumed" in file.warnings[0]
    assert_same(read_motion(path, clip_frames=30), poses)
    table[:, 1:4] /= 100
    in_metres = write_csv(folder / "n.csv", table, path.read_text().splitlines()[0].split(","))
    assert_same(read_motion(in_metres, clip_frames=30), poses)
    assert_same(read_motion(path, options=MotionOptions(fps=60), clip_frames=30), poses.rows(slice(None, None, 2)))


def test_a_still_robot_that_stands_either_way_gets_a_warning_and_obeys_the_option(folder):
    path = write_csv(folder / "m.csv", [[0, 0, 0.79, 0, 0, 0, 1, *[0] * 29]] * 3)
    assert "may be wxyz or xyzw" in read_motion(path).warnings[0]
    for order, ahead in (("wxyz", -1), ("xyzw", 1)):
        file = read_motion(path, options=MotionOptions(quaternion=order))
        assert (file.poses.local_rotations[0, 0, 2, 2], file.warnings) == (pytest.approx(ahead), ())


@pytest.mark.parametrize(
    ("headings", "cause"),
    [
        (["x", "y", "z", "qw", "qx", "qy", "qz", *HINGE_NAMES[:-1], "other"], "no column for right_wrist_yaw"),
        (["x", "y", "x", "qw", "qx", "qy", "qz", *HINGE_NAMES], "mean the same"),
    ],
)
def test_headings_that_do_not_add_up_are_refused(folder, headings, cause):
    with pytest.raises(FileError, match=cause):
        read_motion(write_csv(folder / "m.csv", [[0, 0, 0.79, 1, *[0] * 32]], headings))


@given(
    yaw=yaws,
    up=st.sampled_from("yz"),
    names=st.sampled_from(
        [("trans", "root_orient", "pose_body"), ("transl", "global_orient", "body_pose"), ("trans", "poses")]
    ),
    form=st.sampled_from(["flat", "vectors", "matrices", "degrees"]),
    more_joints=st.sampled_from([0, 2, 30, 33]),
    per_metre=st.sampled_from([1, 100, 1000]),
    is_batched=st.booleans(),
    rate_name=st.sampled_from(["mocap_frame_rate", "mocap_framerate", "fps", None]),
    dtype=st.sampled_from(["f4", "f8"]),
)
def test_smpl_parameters(clip_of, folder, yaw, up, names, form, more_joints, per_metre, is_batched, rate_name, dtype):
    poses = turned(read_motion(clip_of("smplx") / "motion.npz").poses, yaw)
    shifts, local = amass_arrays(poses, up)
    more_joints = more_joints if len(names) == 2 else min(more_joints, 2)
    local = np.concatenate([local, local[:, 1:2].repeat(more_joints, axis=1)], axis=1)
    spelled = {"matrices": local, "degrees": np.degrees(vectors_of(local))}.get(form, vectors_of(local))
    parts = [spelled] if len(names) == 2 else [spelled[:, :1], spelled[:, 1:]]
    parts = [part.reshape(len(part), -1) if form == "flat" else part for part in parts]
    arrays = dict(zip(names, (per_metre * shifts, *parts), strict=True))
    arrays = {name: (values[None] if is_batched else values).astype(dtype) for name, values in arrays.items()}
    np.savez(folder / "m.npz", **arrays, **({rate_name: 60} if rate_name else {}))
    file = read_motion(folder / "m.npz", clip_frames=15)
    assert_same(file, poses.rows(slice(None, None, 2)))
    assert len(file.warnings) == 1 + (up == "y") + (per_metre > 1) + (form == "degrees") + (rate_name is None)


def bvh_text(poses, *, turn, per_metre, prefix, order, is_t_pose, has_fingers, turns_only_the_root=False):
    """`turn` takes Kimodo's axes to the file's."""
    full = full_soma()
    frames = full.bvh_frames if has_fingers else full.bvh_frames[full.posed]
    frames = np.tile(np.eye(3), (len(frames), 1, 1)) if is_t_pose else frames
    poses = full.completed(poses, None) if has_fingers else poses
    skeleton = poses.skeleton
    bone_turn = np.eye(3) if turns_only_the_root else turn
    rotations = turn @ poses.global_rotations @ frames @ bone_turn.T
    local = Poses.from_global_rotations(skeleton, poses.root_positions, rotations).local_rotations
    listed = []

    def block(index):
        listed.append(index)
        x, y, z = per_metre * bone_turn @ frames[skeleton.parents[index]].T @ skeleton.offsets[index]
        channels = ("3" if index else "6 Xposition Yposition Zposition") + "".join(f" {a}rotation" for a in order)
        children = "".join(block(child) for child, joint in enumerate(skeleton.joints) if joint.parent == index)
        head = f"{'JOINT' if index else 'ROOT'} {prefix}{skeleton.names[index]}"
        return f"{head}\n{{\nOFFSET {x} {y} {z}\nCHANNELS {channels}\n{children}}}\n"

    hierarchy = block(0)
    angles = Rotation.from_matrix(local[:, listed].reshape(-1, 3, 3)).as_euler(order, degrees=True)
    rows = np.c_[per_metre * poses.root_positions @ turn.T, angles.reshape(len(poses), -1)]
    lines = "".join(" ".join(f"{value:.6f}" for value in row) + "\n" for row in rows)
    return f"HIERARCHY\n{hierarchy}MOTION\nFrames: {len(poses)}\nFrame Time: 0.033333\n{lines}"


@pytest.mark.filterwarnings("ignore:Gimbal lock")
@given(
    yaw=yaws,
    is_z_up=st.booleans(),
    per_metre=st.sampled_from([1, 100, 1000, 1 / 0.0254]),
    prefix=st.sampled_from(["", "Take1:", "scene:rig:", "Armature|"]),
    order=st.sampled_from(["ZYX", "XYZ", "YXZ", "ZXY"]),
    is_t_pose=st.booleans(),
    has_fingers=st.booleans(),
    turns_only_the_root=st.booleans(),
)
def test_bvh(folder, yaw, is_z_up, **spelling):
    poses = turned(walk_and_sit(), yaw, slice(10, 16))
    turn = Rotation.from_euler("x", 90 * is_z_up, degrees=True).as_matrix().round()
    (folder / "m.bvh").write_text(bvh_text(poses, turn=turn, **spelling))
    assert_same(file := read_motion(folder / "m.bvh"), poses, 1e-3)
    assert np.abs(file.poses.local_rotations - poses.local_rotations).max() < 1e-3
    assert len(file.warnings) == (is_z_up and spelling["turns_only_the_root"])


def test_a_bvh_with_another_rest_pose_is_retargeted(folder):
    spelling = {"per_metre": 100, "prefix": "", "order": "ZYX", "is_t_pose": True, "has_fingers": False}
    head, tail = bvh_text(turned(walk_and_sit(), 0), turn=np.eye(3), **spelling).split("LeftForeArm\n{\n")
    (folder / "m.bvh").write_text(f"{head}LeftForeArm\n{{\nOFFSET 20 -20 0\n{tail.partition(chr(10))[2]}")
    assert read_motion(folder / "m.bvh").is_retargeted


@pytest.mark.parametrize("export", [{}, {"root_transform_only": True, "global_scale": 0.01, "rotate_mode": "XYZ"}])
@pytest.mark.parametrize("is_t_pose", [True, False])
def test_a_bvh_that_has_been_through_blender(blender, folder, is_t_pose, export):
    pytest.importorskip("addon_utils").enable("io_anim_bvh")
    poses = turned(walk_and_sit(), 1.0, slice(10, 16))
    spelling = {"per_metre": 100, "prefix": "", "order": "ZYX", "is_t_pose": is_t_pose, "has_fingers": True}
    (folder / "m.bvh").write_text(bvh_text(poses, turn=np.eye(3), **spelling))
    blender.ops.import_anim.bvh(filepath=str(folder / "m.bvh"), update_scene_fps=True)
    blender.ops.export_anim.bvh(filepath=str(folder / "back.bvh"), frame_start=1, frame_end=6, **export)
    file = read_motion(folder / "back.bvh")
    assert np.abs(file.as_held.positions - poses.positions).max() < 2e-3


@given(
    per_metre=st.sampled_from([1, 100, 1000]),
    keys=st.sampled_from([("posed_joints", "global_rot_mats"), ("root_positions", "local_rot_mats")]),
    is_batched=st.booleans(),
    fps=st.sampled_from([None, 30, 60]),
)
def test_kimodos_npz(folder, per_metre, keys, is_batched, fps):
    poses = turned(walk_and_sit(), 0.5)
    write_motion(folder / "m.npz", poses)
    stored = np.load(folder / "m.npz")
    arrays = {keys[0]: per_metre * stored[keys[0]], keys[1]: stored[keys[1]]}
    arrays = {name: values[None] if is_batched else values for name, values in arrays.items()}
    np.savez(folder / "n.npz", **arrays, **({"fps": fps} if fps else {}))
    assert_same(read_motion(folder / "n.npz"), poses.rows(slice(None, None, (fps or 30) // 30)))


def plain_clip(folder, frames):
    (folder / "plain").mkdir(exist_ok=True)
    (folder / "plain" / "meta.json").write_text(
        json.dumps({"text": "A person waits.", "duration": (frames + 0.1) / 30})
    )
    return folder / "plain"


@pytest.mark.parametrize(("lifted_frames", "codes"), [(60, ["mid_air"]), (15, [])])
def test_a_robot_that_stays_in_mid_air_fails_and_one_that_jumps_does_not(folder, lifted_frames, codes):
    table = np.tile([0, 0, 0.79, 1, *[0.0] * 32], (60, 1))
    if codes:
        table[:, 3:7] = Rotation.from_euler("y", 90, degrees=True).as_quat(scalar_first=True)
    else:
        table[20:35, 2] += 0.25 * np.sin(np.linspace(0, np.pi, lifted_frames)) ** 2
    (ranked,) = check_motions(write_csv(folder / "m.csv", table), plain_clip(folder, 60), limits={"jump": 1}).motions
    assert [fault.code for fault in ranked.review.faults] == codes


@pytest.mark.parametrize("skeleton", ["g1", "smplx"])
def test_a_twin_is_not_ranked_but_another_motion_under_its_name_is(clip_of, skeleton, tmp_path, capsys):
    clip = clip_of(skeleton)
    poses = read_motion(clip / "motion.npz").poses
    write_motion(tmp_path / "motion.npz", poses)
    for shift, names in ((0.0, 1), (0.3, 2)):
        moved = replace(poses, root_positions=poses.root_positions + np.array([shift, 0, 0]))
        if skeleton == "g1":
            places, root, angles = g1_rows(moved)
            twin = write_csv(tmp_path / "motion.csv", np.c_[places, root.as_quat(scalar_first=True), angles])
        else:
            shifts, local = amass_arrays(moved)
            np.savez(twin := tmp_path / "motion_amass.npz", trans=shifts + 0.02, poses=vectors_of(local), fps=30)
        motions = check_motions(tmp_path, clip).motions
        assert (len(motions), motions[0].name, motions[0].twins) == (names, "motion.npz", (twin,) * (names == 1))
        main(["check", str(tmp_path), "--clip", str(clip)])
        assert ("The same motion is in" in capsys.readouterr().out) == (names == 1)


def test_smplx_is_judged_and_repaired_with_the_files_own_joints(clip_of, tmp_path):
    clip = clip_of("smplx")
    poses = read_motion(clip / "motion.npz").poses
    bones = np.tile(poses.skeleton.offsets, (len(poses), 1, 1))
    wrists = [poses.skeleton.index(name) for name in ("left_wrist", "right_wrist")]
    bones[:, wrists] *= 1 + 0.09 / np.linalg.norm(bones[0, wrists[0]])
    longer = replace(poses, bones=bones)
    np.savez(tmp_path / "m.npz", posed_joints=longer.positions, global_rot_mats=longer.global_rotations)
    (ranked,) = check_motions(tmp_path / "m.npz", clip).motions
    assert 0.088 < ranked.review.key_pose_error < 0.1  # the wrists by 9 cm, and the elbows by what that takes
    assert not ranked.passed and "--body-model" in ranked.warnings[0]
    _, after = repair_motion(tmp_path / "m.npz", clip, tmp_path / "mended.npz", warn=print)
    mended = np.load(tmp_path / "mended.npz")["posed_joints"]
    assert np.linalg.norm(mended[:, 20] - mended[:, 18], axis=1) == pytest.approx(
        np.linalg.norm(bones[0, 20]), abs=1e-3
    )
    assert after.key_pose_error < 0.01


def test_joints_that_do_not_follow_the_rotations_are_judged_where_they_are(clip_of, tmp_path):
    stored = dict(np.load(clip_of("smplx") / "motion.npz"))
    stored["posed_joints"][-20:, 20, 1] += np.linspace(0, 0.2, 20)
    np.savez(tmp_path / "m.npz", **stored)
    (ranked,) = check_motions(tmp_path / "m.npz", clip_of("smplx")).motions
    assert ranked.review.key_pose_error == pytest.approx(0.2, abs=0.002)


def test_the_flags_reach_the_reader(folder, capsys):
    path = write_csv(folder / "m.csv", [[0, 0, 0.79, 0, 0, 0, 1, *[0] * 29]] * 20)
    arguments = ["check", str(path), "--clip", str(plain_clip(folder, 10)), "--quaternion", "XYZW"]
    assert (main(arguments), "--fps" in capsys.readouterr().err) == (1, True)
    assert (main([*arguments, "--fps", "60"]), capsys.readouterr().err) == (0, "")


def test_blender_imports_and_checks_with_what_the_artist_said(blender, folder):
    path = write_csv(plain_clip(folder, 10) / "m.csv", [[0, 0, 0.79, 0, 0, 0, 1, *[0] * 29]] * 20)
    (path.parent / "constraints.json").write_text("[]")
    blender.context.scene.render.fps = 30
    blender.ops.smart_sockets.import_motion(filepath=str(path), quaternion="xyzw", fps=60)
    assert blender.context.scene.frame_preview_end == 10
    assert blender.data.objects["Motion"].rotation_quaternion[:] == pytest.approx((1, 0, 0, 0), abs=1e-6)
    assert blender.ops.smart_sockets.check_motion() == {"FINISHED"}


def test_a_taller_soma_is_written_with_its_own_bones(tmp_path):
    poses = turned(walk_and_sit(), 0)
    np.savez(tmp_path / "m.npz", posed_joints=1.1 * poses.positions, global_rot_mats=poses.global_rotations)
    taller = read_motion(tmp_path / "m.npz").as_held
    write_motion(tmp_path / "again.npz", taller)
    ends = [limb.end for limb in poses.skeleton.limbs.values()]
    again = read_motion(tmp_path / "again.npz").as_held
    assert again.positions[:, ends] == pytest.approx(1.1 * poses.positions[:, ends], abs=1e-3)
