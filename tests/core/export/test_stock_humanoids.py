"""The hand-off against what ProtoMotions' own code (commit 607ca7a0) was seen to do, written out again with MuJoCo."""

import re
from copy import copy
from functools import cache
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
import trimesh
from humanoids import made_up_model
from scipy.spatial.transform import Rotation

import smart_sockets
from smart_sockets import Settings, plan_scene, write_scene
from smart_sockets.core.base.coordinates import transform_points
from smart_sockets.core.body.catalogue import load_skeleton, skeleton_of
from smart_sockets.core.commands.cli import main
from smart_sockets.core.export.protomotions.humanoid import humanoid_mjcf
from smart_sockets.core.motion.files.full_soma import full_soma
from support import chair, load, placed, scene_of, table, thing

SMPL = "Pelvis L_Hip L_Knee L_Ankle L_Toe R_Hip R_Knee R_Ankle R_Toe Torso Spine Chest Neck Head L_Thorax L_Shoulder"
SOMA_LIMBS = ("Shoulder Arm ForeArm Hand", "Leg Shin Foot ToeBase")
FIRST_BODIES = {
    "soma": [
        *("Hips", "Spine1", "Spine2", "Chest", "Neck1", "Neck2", "Head"),
        *(side + joint for limb in SOMA_LIMBS for side in ("Right", "Left") for joint in limb.split()),
    ],
    "smpl": [*SMPL.split(), "L_Elbow", "L_Wrist", "L_Hand", "R_Thorax"],
    "smplx": [*SMPL.split(), "L_Elbow", "L_Wrist", "L_Index1", "L_Index2", "L_Index3", "L_Middle1"],
    "g1": ["pelvis", *(f"left_{part}_link" for part in ("hip_pitch", "hip_roll", "hip_yaw", "knee", "ankle_pitch"))],
}
FREEDOMS = {"soma": 66, "smpl": 69, "smplx": 153, "g1": 29}
PARTS = ("pelvis", "left_foot", "right_foot", "left_hand", "right_hand")


@cache
def robot(name):
    return mujoco.MjModel.from_xml_string(humanoid_mjcf(load_skeleton(name)))


def bodies_at(model, qpos):
    data = mujoco.MjData(model)
    data.qpos = qpos
    mujoco.mj_kinematics(model, data)
    return {model.body(body).name: data.xpos[body].copy() for body in range(1, model.nbody)}


def as_hinges(vectors):
    return Rotation.from_rotvec(np.reshape(vectors, (-1, 3))).as_euler("XYZ").ravel()


def converted(name, path, frame, model):
    """The `qpos` that ProtoMotions' converter for a robot makes of one frame."""
    if name == "g1":
        return np.loadtxt(path, delimiter=",")[frame]
    bodies = [model.body(body).name for body in range(1, model.nbody)]
    with np.load(path) as motion:
        if name == "soma":
            joints = [full_soma().skeleton.index(body) for body in bodies]
            local = Rotation.from_matrix(motion["local_rot_mats"][frame, joints])
            world, rest = Rotation.from_euler("xyz", [-90, 180, 0], True), Rotation.from_euler("x", -90, True)
            position = world.apply(motion["posed_joints"][frame, 0].astype(float))
        else:
            vectors = np.r_[motion["root_orient"][frame], motion["pose_body"][frame], 0, 0, 0].reshape(-1, 3)
            legs_and_trunk, fingers = [0, 1, 4, 7, 10, 2, 5, 8, 11, 3, 6, 9, 12, 15], [22] * 15
            order = [*legs_and_trunk, 13, 16, 18, 20, *fingers, 14, 17, 19, 21, *fingers]
            local = Rotation.from_rotvec(vectors[order])
            world, rest = Rotation.identity(), Rotation.from_euler("xyz", [-90, -90, 0], True)
            position = motion["trans"][frame]
    root = np.roll((world * local[0] * rest).as_quat(), 1)
    return np.r_[position, root, (rest.inv() * local[1:] * rest).as_euler("XYZ").ravel()]


@pytest.mark.parametrize("name", FREEDOMS)
def test_the_humanoid_has_the_stock_ones_bodies_hinges_and_front(name):
    model = robot(name)
    bodies = bodies_at(model, model.qpos0)
    assert (list(bodies)[: len(FIRST_BODIES[name])], model.nu) == (FIRST_BODIES[name], FREEDOMS[name])
    if name != "g1":
        assert (model.jnt_axis[1:].reshape(-1, 3, 3) == np.eye(3)).all()
    left = {"soma": "LeftLeg", "g1": "left_hip_roll_link"}.get(name, "L_Hip")
    assert np.abs(bodies[left][:2]).argmax() == (name != "soma") and bodies[left][:2].max() > 0.05


@pytest.mark.parametrize("name", ["soma", "g1", "smplx"])
def test_a_converted_motion_and_the_task_put_the_robots_bodies_on_their_targets(name, tmp_path, capsys):
    """For SMPL-X, the robot has other bones than the clip."""
    scene = scene_of(thing("Chair", chair(height=0.38 if name == "g1" else 0.45), placed(2, 1, yaw=0.6)))
    (entry,) = write_scene(plan_scene(scene, Settings(skeleton=name)), tmp_path / "out" / "room")["primitives"]
    clip = tmp_path / "out" / "room" / entry["folder"]
    smart_sockets.preview_clip(clip, clip / "motion.npz")
    model, flags = robot(name), []
    if name == "smplx":
        np.savez(tmp_path / "model.npz", **made_up_model())
        stock = humanoid_mjcf(skeleton_of(Settings(skeleton=name, body_model=str(tmp_path / "model.npz"))))
        (tmp_path / "stock.xml").write_text(stock)
        model, flags = mujoco.MjModel.from_xml_string(stock), ["--humanoid", str(tmp_path / "stock.xml")]
    assert main(["check", str(tmp_path / "out"), "--jobs", "0"]) == 0
    assert main(["convert", str(tmp_path / "out"), "--to", "protomotions", "--jobs", "0", *flags]) == 0
    assert ("was not checked on that body" in capsys.readouterr().err) == (name == "smplx")
    folder = tmp_path / "out" / "protomotions"
    (task,) = map(load, (folder / "tasks").iterdir())
    (action,) = task["actions"]
    observed = action["dof_pos"] if name == "g1" else as_hinges(action["dof_pos"])
    played = converted(name, folder / task["motion"], action["key_frame"], model)
    stock = copy(model)
    for hinge in (hinge for hinge in range(model.njnt) if re.fullmatch("Left.*_x", model.joint(hinge).name)):
        stock.jnt_axis[hinge] *= -1  # as soma23's own file has them
    for own, qpos in ((stock, action["qpos"]), (model, np.r_[action["qpos"][:7], observed]), (model, played)):
        bodies = bodies_at(own, qpos)
        for target in map(action["targets"].get, PARTS):
            assert bodies[target["body"]] == pytest.approx(target["position"], abs=0.002)
    assert {body for contact in action["contact_schedule"] for body in contact["bodies"]} <= bodies.keys()
    to_protomotions = np.array(task["world_to_protomotions"])
    planned = load(clip / "primitive_constraints.json")["keyframe_targets"]["left_foot"]["xyz"]
    apart = transform_points(to_protomotions, planned) - action["targets"]["left_foot"]["position"]
    assert np.linalg.norm(apart) < (0.05 if name == "smplx" else 1e-4)
    if name == "smplx":  # the converter brings the lowest body of the whole motion to this height
        every = (converted(name, folder / task["motion"], frame, model) for frame in range(task["frame_count"]))
        assert min(place[2] for qpos in every for place in bodies_at(model, qpos).values()) == pytest.approx(
            0.017, abs=1e-4
        )


def test_a_chair_that_is_pulled_out_is_one_free_body_in_three_files(tmp_path):
    seat, *rest = chair()
    at = placed(0, 0.42)
    scene = scene_of(thing("Chair", [seat], at), thing("Frame", rest, at, parent="Chair"), Table=table())
    (entry,) = write_scene(plan_scene(scene), tmp_path / "room")["primitives"]
    assert main(["convert", str(tmp_path / "room" / entry["folder"]), "--to", "protomotions"]) == 0
    folder = tmp_path / "room" / entry["folder"] / "protomotions"
    task = load(folder / "task.json")
    moving, fixed = load(folder / "scenes" / "scene.json")["original_scenes"][0]["objects"]
    assert task["scene_objects"] == ["Chair", "Table"]
    assert (moving["options"]["fix_base_link"], fixed["options"]["fix_base_link"]) == (False, True)
    assert len(moving["translation"]) == task["frame_count"] and np.ptp(moving["translation"], axis=0).max() > 0.2
    for one, approximation in (moving, "convexDecomposition"), (fixed, "none"):
        usda = folder / one["object_path"]
        assert f'physics:approximation = "{approximation}"' in usda.read_text()
        (link,) = ElementTree.parse(usda.with_suffix(".urdf")).getroot()
        mesh = trimesh.load_mesh(usda.with_name(link.find("collision/geometry/mesh").get("filename")))
        assert mesh.bounds.T.ravel() == pytest.approx(one["object_dims"], abs=1e-5)
    assert np.ptp(np.reshape(moving["object_dims"], (3, 2)), axis=1) == pytest.approx((0.46, 0.46, 0.9), abs=1e-4)
