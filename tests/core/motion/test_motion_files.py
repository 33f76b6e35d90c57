"""Motion files, against Kimodo's own files and figures, MuJoCo, and formulas written out here."""

import io
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from smart_sockets.core.base.errors import FileError
from smart_sockets.core.base.input_limits import MAX_FRAMES
from smart_sockets.core.base.rotations import from_vectors
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.motion.files import read_motion, write_motion
from support import SHARED, load, needs_shared

MOTIONS = SHARED / "motions"
SOMA = load_skeleton("soma")
STANDING_G1 = "0,0,0.79,1,0,0,0" + ",0.25" * 29 + "\n"


def random_poses(name="soma", count=4):
    skeleton, rng = load_skeleton(name), np.random.default_rng(1)
    return Poses(
        skeleton, rng.normal(size=(count, 3)), from_vectors(rng.normal(0, 0.5, (count, len(skeleton.joints), 3)))
    )


def arrays_of(poses):
    return {"posed_joints": poses.positions, "global_rot_mats": poses.global_rotations}


def amass_arrays(count=9, **changes):
    """Along +Y at 1.2 m/s, 1 m up, bending the left knee at 1.2 rad/s."""
    seconds, body = np.arange(count) / changes.get("mocap_frame_rate", 120), np.zeros((count, 63))
    body[:, 9] = 1.2 * seconds
    upright = Rotation.from_euler("xz", [90, 180], degrees=True).as_rotvec()
    trans = np.c_[0 * seconds + 0.5, 1.2 * seconds + 0.35, 0 * seconds + 1]
    arrays = {"trans": trans, "root_orient": np.tile(upright, (count, 1)), "pose_body": body, "mocap_frame_rate": 120}
    return arrays | changes


def bvh_of(poses, seconds=1 / 30):
    """With the hips as its root, and another order of channels than Kimodo's."""

    def block(index):
        x, y, z = 100 * SOMA.offsets[index]
        channels = "3" if index else "6 Xposition Yposition Zposition"
        children = "".join(block(child) for child, joint in enumerate(SOMA.joints) if joint.parent == index)
        head = f"{'JOINT' if index else 'ROOT'} {SOMA.names[index]}\n{{\nOFFSET {x} {y} {z}\n"
        return (
            f"{head}CHANNELS {channels} Yrotation Xrotation Zrotation\n{children or 'End Site { OFFSET 0 1 0 }'}\n}}\n"
        )

    angles = Rotation.from_matrix(poses.local_rotations.reshape(-1, 3, 3)).as_euler("YXZ", degrees=True)
    rows = np.c_[100 * poses.root_positions, angles.reshape(len(poses), -1)]
    frames = "".join(" ".join(f"{value:.5f}" for value in row) + "\n" for row in rows)
    return f"HIERARCHY\n{block(0)}MOTION\nFrames: {len(poses)}\nFrame Time: {seconds:.6f}\n{frames}"


def saved(folder, content, suffix=".npz"):
    path = folder / f"motion{suffix}"
    if isinstance(content, dict):
        np.savez(path, **content)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@needs_shared
@pytest.mark.parametrize("name", ["kimodo_soma_04_ee_constraint", "kimodo_g1_08_text_object"])
def test_kimodos_examples_are_read_and_their_contacts_found_again(name, tmp_path):
    stored, file = np.load(MOTIONS / name / "motion.npz"), read_motion(MOTIONS / name / "motion.npz")
    assert (file.poses.positions, file.warnings) == (pytest.approx(stored["posed_joints"], abs=1e-4), ())
    assert (file.contacts[:, 1] == stored["foot_contacts"][:, 2:].any(axis=1)).all()
    write_motion(tmp_path / "again.npz", file.poses)
    assert (read_motion(tmp_path / "again.npz").contacts == file.contacts).mean() > 0.95


@needs_shared
@pytest.mark.parametrize("name", ["cmu_14_31_sit_seedrest.bvh", "cmu_14_31_sit_tpose.bvh", "cmu_14_31_soma77.npz"])
def test_all_77_joints_come_within_a_millimetre_of_the_source(name, tmp_path):
    file, source = read_motion(MOTIONS / name), np.load(MOTIONS / "cmu_14_31_soma77.npz")
    write_motion(tmp_path / "again.npz", file.poses, like=file)
    again = np.load(tmp_path / "again.npz")
    assert (file.poses.skeleton, file.warnings) == (SOMA, ())
    assert np.linalg.norm(again["posed_joints"][:120] - source["posed_joints"][:120], axis=-1).max() < 1e-3
    np.testing.assert_allclose(again["local_rot_mats"][:120], source["local_rot_mats"][:120], atol=1e-3)
    assert (again["foot_contacts"][:120] == source["foot_contacts"][:120]).mean() > 0.95


@needs_shared
def test_hands_are_kimodos_relaxed_ones_unless_fingers_are_given(tmp_path):
    figures, poses = load(SHARED / "kimodo" / "skeletons.json"), random_poses()
    fingers = np.setdiff1d(range(77), figures["somaskel30"]["index_in_somaskel77"])
    write_motion(path := tmp_path / "motion.npz", poses)
    relaxed = from_vectors(figures["somaskel77"]["relaxed_hands_local_axis_angle"])
    np.testing.assert_allclose(np.load(path)["local_rot_mats"][3, fingers], relaxed[fingers], atol=1e-4)
    curled = from_vectors(np.random.default_rng(0).normal(size=(2, 77, 3)))
    like = read_motion(saved(tmp_path, {"root_positions": np.zeros((2, 3)), "local_rot_mats": curled}))
    write_motion(path, poses, like)
    np.testing.assert_allclose(np.load(path)["local_rot_mats"][:, fingers], curled[[0, 1, 1, 1]][:, fingers], atol=1e-5)


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize(("name", "joints"), [("soma", 77), ("g1", 34), ("smplx", 22), ("smpl", 22)])
def test_what_is_written_has_kimodos_layout_and_reads_back(name, joints, count, tmp_path):
    poses = random_poses(name, count)
    write_motion(path := tmp_path / "motion.npz", poses)
    stored = dict(np.load(path))
    assert {key: values.shape[1:] for key, values in stored.items()} == {
        "posed_joints": (joints, 3),
        "global_rot_mats": (joints, 3, 3),
        "local_rot_mats": (joints, 3, 3),
        "root_positions": (3,),
        "smooth_root_pos": (3,),
        "global_root_heading": (2,),
        "foot_contacts": (6 if joints == 77 else 4,),
    }
    left, right = (poses.positions[:, poses.skeleton.limbs[foot].upper] for foot in ("left_foot", "right_foot"))
    angles = np.arctan2((right - left)[:, 2], -(right - left)[:, 0])
    assert stored["global_root_heading"] == pytest.approx(np.c_[np.cos(angles), np.sin(angles)], abs=1e-5)
    assert stored["smooth_root_pos"][[0, -1]] == pytest.approx(poses.root_positions[[0, -1]], abs=1e-5)
    file = read_motion(path, poses.skeleton)
    assert (file.poses.positions, file.warnings) == (pytest.approx(poses.positions, abs=1e-5), ())
    with pytest.raises(FileError, match="skeleton, not of"):
        read_motion(path, load_skeleton("g1" if name == "soma" else "soma"))
    with pytest.raises(FileError, match=r"must end in \.npz"):
        write_motion(tmp_path / "motion.bvh", poses)


def test_a_batch_the_viewers_keys_and_other_proportions(tmp_path):
    poses, contacts = random_poses("smplx"), np.tile([0.1, 0.9, 0.2, 0.0], (2, 4, 1))
    batch = {key: np.stack([values, 0 * values]) for key, values in arrays_of(poses).items()}
    file = read_motion(saved(tmp_path, batch | {"foot_contacts": contacts, "notes": np.array([{}])}))
    assert (file.poses.positions, file.contacts.tolist()) == (pytest.approx(poses.positions), [[True, False]] * 4)
    assert "2 samples" in file.warnings[0]
    taller = {"joints_pos": 1.1 * poses.positions, "joints_rot": np.asfortranarray(poses.global_rotations, ">f4")}
    file = read_motion(saved(tmp_path, taller))
    assert file.poses.local_rotations == pytest.approx(poses.local_rotations, abs=1e-5)
    assert file.contacts is None and "other proportions" in file.warnings[0]


@pytest.mark.parametrize(("rate", "count"), [(120, 121), (100, 101), (24, 25)])
def test_amass_is_turned_upright_and_resampled(rate, count, tmp_path):
    poses, seconds = read_motion(saved(tmp_path, amass_arrays(count, mocap_frame_rate=rate))).poses, np.arange(31) / 30
    assert poses.root_positions == pytest.approx(np.c_[0 * seconds - 0.5, 0 * seconds + 1, 1.2 * seconds])
    knee = Rotation.from_matrix(poses.global_rotations[:, poses.skeleton.index("left_knee")])
    assert knee.as_rotvec() == pytest.approx(np.outer(1.2 * seconds, [1, 0, 0]), abs=1e-9)


@needs_shared
def test_a_g1_csv_is_posed_as_mujoco_poses_unitrees_model(tmp_path):
    root = ElementTree.parse(SHARED / "kimodo" / "g1.xml").getroot()
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if child.tag != "mesh" and "mesh" not in child.attrib]
    model = mujoco.MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode"))
    data, rows = mujoco.MjData(model), np.random.default_rng(2).uniform(-1, 1, (5, 36))
    rows[:, 3:7] /= np.linalg.norm(rows[:, 3:7], axis=1, keepdims=True)
    np.savetxt(tmp_path / "g1.csv", rows, delimiter=",")
    poses = read_motion(tmp_path / "g1.csv").poses
    joints = [poses.skeleton.index(model.joint(at).name.replace("_joint", "_skel")) for at in range(1, model.njnt)]
    for data.qpos[:], positions in zip(rows, poses.positions, strict=True):
        mujoco.mj_kinematics(model, data)
        np.testing.assert_allclose(data.xanchor[1:, [1, 2, 0]], positions[joints], atol=1e-4)


def test_a_csv_from_a_spreadsheet_reads_the_same(tmp_path):
    plain = read_motion(saved(tmp_path, STANDING_G1 * 2, ".csv")).poses.positions
    german = STANDING_G1.replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    for text in (f"x;y;z\r\n{german * 2};;;\r\n".encode("utf-16"), f"\ufeff{STANDING_G1}\n{STANDING_G1}"):
        assert read_motion(saved(tmp_path, text, ".CSV")).poses.positions == pytest.approx(plain)


def test_a_bvh_of_30_joints_at_60_frames_a_second(tmp_path):
    poses = random_poses(count=5)
    file = read_motion(saved(tmp_path, bvh_of(poses, 1 / 60), ".bvh"))
    assert (file.poses.positions, file.warnings) == (pytest.approx(poses.positions[::2], abs=1e-5), ())


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def zip_of(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in ("posed_joints", "global_rot_mats"):
            archive.writestr(f"{name}.npy", content)
    return buffer.getvalue()


def header_claiming(shape):
    np.lib.format.write_array_header_1_0(out := io.BytesIO(), {"descr": "<f4", "fortran_order": False, "shape": shape})
    return out.getvalue()


def changed(**changes):
    return arrays_of(random_poses()) | changes


BVH = bvh_of(random_poses())
REFUSED = {
    "pickled": (".npz", lambda: changed(global_rot_mats=np.array([Trap()]))),
    "100 times its size": (".npz", lambda: zip_of(bytes(40 * 2**20))),
    "damaged or cut short": (".npz", lambda: zip_of(header_claiming((10**9, 30, 3, 3)))),
    "54,001 frames are past": (".npz", lambda: changed(global_rot_mats=np.zeros((MAX_FRAMES + 1, 1, 3, 3), "f2"))),
    "has no frames": (".npz", lambda: changed(global_rot_mats=np.zeros((0, 30, 3, 3)))),
    "has 24 joints": (".npz", lambda: arrays_of(random_poses("smpl"))),
    "calls for": (".npz", lambda: changed(posed_joints=np.zeros((3, 30, 3)))),
    "posed_joints has a number": (".npz", lambda: changed(posed_joints=np.full((4, 30, 3), np.nan))),
    "no rotation on frame 0": (".npz", lambda: changed(global_rot_mats=-random_poses().global_rotations)),
    "neither Kimodo's": (".npz", lambda: {"other": np.zeros(3)}),
    "poses has the shape": (".npz", lambda: {"trans": np.zeros((3, 3)), "poses": np.zeros((3, 132))}),
    "different numbers of frames": (".npz", lambda: amass_arrays(trans=np.zeros((2, 3)))),
    "not from 1 to 1000": (".npz", lambda: amass_arrays(mocap_frame_rate=1e-6)),
    "59,971 frames are past": (".npz", lambda: amass_arrays(2000, mocap_frame_rate=1)),
    "announces 5 frames": (".bvh", lambda: BVH.replace("Frames: 4", "Frames: 5")),
    "999,999,999 frames are past": (".bvh", lambda: BVH.replace("Frames: 4", "Frames: 999999999")),
    "line 5: CHANNELS": (".bvh", lambda: BVH.replace("Yposition", "Wposition")),
    "256 joints": (".bvh", lambda: "JOINT a { " * 5000 + BVH),
    "line 2 has 35 values": (".csv", lambda: STANDING_G1 + STANDING_G1.replace(",0.25", ",", 1)),
    "line 1: '#REF!' is not a number": (".csv", lambda: f"#REF!{STANDING_G1[1:]}{STANDING_G1}"),
    "in radians": (".csv", lambda: STANDING_G1.replace("0.25", "14.3", 1)),
    "no unit quaternion": (".csv", lambda: STANDING_G1.replace(",1,", ",0,")),
    "lines are past the limit": (".csv", lambda: "0\n" * 3 * MAX_FRAMES),
    "the file is empty": (".csv", lambda: ""),
    "not a known kind": (".fbx", lambda: BVH),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_bad_files_are_refused_with_their_cause(cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    suffix, content = REFUSED[cause]
    with pytest.raises(FileError, match=f"motion{suffix}.*{cause}"):
        read_motion(saved(tmp_path, content(), suffix))
    assert not (tmp_path / "unpickled").exists()


def damaged(content, rng):
    start = int(rng.integers(len(content) if rng.random() < 0.6 else 130))
    filling = [b"", rng.bytes(2), b"nan", b"-", b"}", b"9" * 30, b" ", b"1e400", b"\n"][rng.integers(9)]
    return content[:start] + filling + content[start + rng.choice([0, 1, len(filling), 40, 10**6]) :]


@pytest.mark.parametrize("kind", ["kimodo", "kimodo inside", "amass inside", ".bvh", ".csv"])
def test_damage_gives_a_clear_error_or_a_sound_motion(kind, tmp_path):
    rng, refused, suffix = np.random.default_rng(5), 0, kind if kind.startswith(".") else ".npz"
    whole = {".bvh": BVH, ".csv": STANDING_G1 * 3, "amass inside": amass_arrays()}.get(kind) or changed()
    whole = saved(tmp_path, whole, suffix).read_bytes()
    for _ in range(150):
        path = saved(tmp_path, damaged(whole, rng), suffix)
        if kind.endswith("inside"):  # where the zip's checksum does not catch it first
            with zipfile.ZipFile(io.BytesIO(whole)) as source, zipfile.ZipFile(path, "w") as archive:
                chosen = rng.choice(source.namelist())
                for name in source.namelist():
                    archive.writestr(name, damaged(source.read(name), rng) if name == chosen else source.read(name))
        try:
            assert np.isfinite(read_motion(path).poses.positions).all()
        except FileError as error:
            refused += 1
            assert path.name in str(error) and "\n" not in str(error)
    assert refused > 40
