"""A clip's scene.xml in MuJoCo: the humanoid's kinematics, its hold on a seat, names and paths."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from smart_sockets.core.base.coordinates import stance_to_world
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.pose import Pose
from smart_sockets.core.physics.furniture import write_furniture_stepwise
from smart_sockets.core.physics.mjcf import clip_mjcf
from smart_sockets.core.physics.snapshot import Snapshot
from smart_sockets.core.scene.model import Mesh, Scene, SceneObject

SKELETON = load_skeleton()
HINGES = {f"{joint.name}_{'xyz'[hinge.axis]}": hinge for joint in SKELETON.joints for hinge in joint.hinges}
STOOL_RADIUS = 0.18
KEPT = [joint.name for joint in SKELETON.joints if joint.part]


def posed(angles, root_position, root_rotation):
    rotations = np.tile(np.eye(3), (len(SKELETON.joints), 1, 1))
    rotations[0] = root_rotation
    for name, hinge in HINGES.items():
        turn = Rotation.from_rotvec(angles.get(name, 0) * np.eye(3)[hinge.axis])
        rotations[SKELETON.index(name[:-2])] @= turn.as_matrix()
    return Pose(SKELETON, np.array(root_position, float), rotations)


def random_angles(rng):
    return {name: rng.uniform(hinge.low, hinge.high) for name, hinge in HINGES.items()}


def sitting():
    """Upright at the origin, facing -Y, with its soles at height zero."""
    angles = {"LeftLeg_x": -1.5, "RightLeg_x": -1.5, "LeftShin_x": 1.5, "RightShin_x": 1.5}
    pose = posed(
        {**angles, "LeftArm_z": -1.2, "RightArm_z": 1.2}, (0, 0, 0), stance_to_world((0, 0, 0), (0, -1, 0))[:3, :3]
    )
    return replace(pose, root_position=np.array([0, 0, -(pose.sphere_centres[:, 2] - SKELETON.spheres.radii).min()]))


def load(folder, pose, objects=(), sites=None, floor_height=0.0, name="clip"):
    snapshot = Snapshot(name, pose, Scene("room", tuple(objects)), floor_height, sites=sites or {})
    furniture = finish(write_furniture_stepwise(snapshot.scene, folder / "meshes"))
    path = folder / "clip" / "scene.xml"
    path.parent.mkdir()
    path.write_bytes(clip_mjcf(snapshot, furniture).encode())
    model = mujoco.MjModel.from_xml_path(str(path))
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    return model, data


def worst_error(data, pose):
    return max(np.linalg.norm(data.body(name).xpos - pose.at(name)) for name in KEPT)


def seat_under(pose, pressed):
    """A round, and so signed-distance, stool that the flesh presses into."""
    undersides = pose.sphere_centres[:, 2] - SKELETON.spheres.radii
    top = undersides[SKELETON.spheres_of("pelvis", "left_thigh")].min() + pressed
    stool = trimesh.creation.cylinder(STOOL_RADIUS, segment=[(0, 0, 0), (0, 0, top)], sections=400)
    return SceneObject("stool", Mesh(stool.vertices, stool.faces[stool.face_normals[:, 2] > -0.5]))


@pytest.mark.parametrize("distance", [0, 1e5])
def test_bodies_follow_our_kinematics_at_the_pose_and_away_from_it(tmp_path, distance):
    rng = np.random.default_rng(1)
    pose = posed(random_angles(rng), distance + rng.random(3), Rotation.random(random_state=rng).as_matrix())
    model, data = load(tmp_path, pose)
    assert worst_error(data, pose) < 1e-6
    assert np.abs(data.geom_xpos[model.geom_bodyid > 0] - pose.sphere_centres).max() < 1e-6
    for _ in range(10):
        angles, position, rotation = random_angles(rng), distance + rng.random(3), Rotation.random(random_state=rng)
        data.qpos[:7] = [*position, *np.roll(rotation.as_quat(), 1)]
        for name, angle in angles.items():
            data.joint(name).qpos = angle
        mujoco.mj_kinematics(model, data)
        assert worst_error(data, posed(angles, position, rotation.as_matrix())) < 1e-6


def test_the_keyframe_springs_and_ranges_hold_the_pose(tmp_path):
    angles = {**random_angles(np.random.default_rng(2)), "LeftShin_x": -0.3}
    model, data = load(tmp_path, posed(angles, (0, 0, 3), np.eye(3)))
    assert model.key("key").qpos == pytest.approx(model.qpos0, abs=1e-8)
    assert model.qpos_spring == pytest.approx(model.qpos0)
    assert model.body("Hips").subtreemass[0] == pytest.approx(SKELETON.mass, abs=0.1)
    for name, hinge in HINGES.items():
        limits = min(hinge.low, angles[name]), max(hinge.high, angles[name])
        assert model.joint(name).qpos0[0] == pytest.approx(angles[name])
        assert model.joint(name).range == pytest.approx(limits, abs=1e-5)
        assert model.actuator(name).ctrlrange == pytest.approx(limits, abs=1e-5)
    mujoco.mj_resetDataKeyframe(model, data, model.key("key").id)
    mujoco.mj_forward(model, data)
    assert np.abs(data.actuator_force).max() < 1e-4


@pytest.mark.parametrize("pressed", [0.02, 0.04])
def test_the_sitter_stays_seated_with_its_feet_down(tmp_path, pressed):
    pose = sitting()
    stool = seat_under(pose, pressed)
    model, data = load(tmp_path, pose, [stool])
    assert not (model.body_rootid[model.geom_bodyid[data.contact.geom]] == model.body("Hips").id).all(axis=1).any()
    mujoco.mj_resetDataKeyframe(model, data, model.key("key").id)
    mujoco.mj_step(model, data, 1000)
    assert np.linalg.norm(data.body("Hips").xpos - pose.root_position) < 0.01
    assert model.body("object:stool").id in model.geom_bodyid[data.contact.geom]
    undersides = (data.geom_xpos[:, 2] - model.geom_size[:, 0])[model.geom_bodyid >= model.body("Hips").id]
    for foot in "left_foot", "right_foot":
        assert abs(undersides[SKELETON.spheres_of(foot)].min()) < 0.002


def test_the_floor_sites_and_camera_are_in_the_world(tmp_path):
    pose = sitting().transformed(np.array([[0, -1, 0, 1e5], [1, 0, 0, -4], [0, 0, 1, 3.2], [0, 0, 0, 1]]))
    model, data = load(tmp_path, pose, sites={"seat": (1e5 + 0.0123, -4, 3.65)}, floor_height=3.2)
    assert data.geom("floor").xpos[2] == pytest.approx(3.2)
    assert data.site("seat").xpos == pytest.approx((1e5 + 0.0123, -4, 3.65), abs=1e-8, rel=0)
    camera = data.camera("person")
    seen = (pose.sphere_centres - camera.xpos) @ camera.xmat.reshape(3, 3)
    assert (np.abs(seen[:, :2]) < -seen[:, 2:] * np.tan(np.radians(model.camera("person").fovy / 2))).all()
    assert (camera.xpos - pose.root_position) @ pose.front > 0


def test_names_stay_text_and_the_folder_can_move(tmp_path, monkeypatch):
    names = ['<b>"&', "椅子", "Hips", "world", "floor", "Floor", "a\x00b", "a\x01b", "\ud800", "", "../up", "x" * 2000]
    cube = trimesh.creation.box()
    objects = [SceneObject(name, Mesh(cube.vertices + 5, cube.faces)) for name in names]
    load(tmp_path / "before", sitting(), objects, dict.fromkeys(names, (0, 0, 0)), name="".join(names[:-1]))
    (tmp_path / "before").rename(tmp_path / "after")
    for folder, path in (tmp_path, "after/clip/scene.xml"), (tmp_path / "after" / "clip", "scene.xml"):
        monkeypatch.chdir(folder)
        model = mujoco.MjModel.from_xml_path(path)
        assert model.nsite == len(names)
        assert all(model.site(name) and model.body(f"object:{name}") for name in names[:6])
