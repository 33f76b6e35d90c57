"""SMPL, SMPL-X and the G1, each against something independent, and rules that scale with the body."""

import json
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
from humanoids import made_up_model
from scipy.spatial.transform import Rotation

from smart_sockets import Pose, Settings, SmartSocketsError, find_slots, plan_scene, read_scene
from smart_sockets.core.actions.standing import standing_goals
from smart_sockets.core.base.errors import FileError
from smart_sockets.core.body.catalogue import load_skeleton, skeleton_of
from smart_sockets.core.body.goals import Goals
from smart_sockets.core.body.ik import PoseBatch, solve
from smart_sockets.core.body.proportions import with_rest_joints
from smart_sockets.core.body.rig import rig_of
from smart_sockets.core.physics.humanoid import add_humanoid
from smart_sockets.core.settings import SKELETON_NAMES
from smart_sockets.core.solver.checks.joint_limits import JointLimits
from smart_sockets.core.solver.checks.self_collision import SelfCollision
from smart_sockets.core.solver.limits import Limits
from support import SAMPLE_ROOM, SHARED, chair, load, needs_shared, placed, scene_of, table, thing

G1, SMPL, SMPLX = map(load_skeleton, ("g1", "smpl", "smplx"))
SMPL_PARENTS = (-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19, 20, 21)
BETAS = (1.5, -0.7)


def random_pose(skeleton, seed):
    rng, local = np.random.default_rng(seed), np.array(skeleton.tilts)
    local[0] = Rotation.from_rotvec(rng.normal(size=3)).as_matrix()
    for index, joint in enumerate(skeleton.joints):
        for hinge in joint.hinges:
            turn = rng.uniform(hinge.low, hinge.high) * np.eye(3)[hinge.axis]
            local[index] = local[index] @ Rotation.from_rotvec(turn).as_matrix()
    return Pose(skeleton, rng.normal(size=3), local)


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.npz"
    np.savez(path, **made_up_model(), joint2num=np.array({"never": "read"}))
    return str(path)


@pytest.fixture(params=[*SKELETON_NAMES, "shaped"])
def settings(request, model_path):
    if request.param == "shaped":
        return Settings(skeleton="smplx", body_model=model_path, betas=BETAS)
    return Settings(skeleton=request.param)


@pytest.mark.parametrize(("name", "in_file", "count"), [("smpl", 24, 24), ("smplx", 55, 22), ("smpl", 55, 22)])
def test_a_model_file_gives_smpls_own_forward_kinematics(tmp_path, name, in_file, count):
    model = made_up_model(in_file)
    np.savez(tmp_path / "model.npz", **model)
    skeleton = skeleton_of(Settings(skeleton=name, body_model=str(tmp_path / "model.npz"), betas=BETAS))
    rest = model["J_regressor"] @ (model["v_template"] + np.einsum("vab,b->va", model["shapedirs"][..., :2], BETAS))
    vectors, shift = np.random.default_rng(2).normal(size=(len(skeleton.joints), 3)), np.array([1.0, 2.0, 3.0])
    frames = []
    for joint, parent in enumerate(SMPL_PARENTS[:count]):
        step = np.eye(4)
        step[:3] = np.c_[Rotation.from_rotvec(vectors[joint]).as_matrix(), rest[joint] - (rest[parent] if joint else 0)]
        frames.append(frames[parent] @ step if joint else step)
    pose = Pose.from_rotation_vectors(skeleton, rest[0] + shift, vectors)
    np.testing.assert_allclose(pose.positions[:count], np.array(frames)[:, :3, 3] + shift, atol=1e-9)
    assert pose.kimodo_rotation_vectors().shape == (22, 3)
    assert np.linalg.norm(skeleton.offsets[22:], axis=1).max(initial=0) < 0.12


def test_a_kimodo_install_is_read_without_its_pickle(tmp_path):
    rest = (0.95 * SMPLX.rest + (0, -0.35, 0.01)).astype("<f4")
    folder = tmp_path / "kimodo" / "assets" / "skeletons" / "smplx22"
    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / "joints.p", "w") as archive:
        archive.writestr("joints/data.pkl", b"no pickle at all")
        archive.writestr("joints/data/0", rest.tobytes())
    settings = Settings(skeleton="smplx", body_model=str(tmp_path))
    skeleton = skeleton_of(settings)
    assert skeleton is skeleton_of(settings)
    np.testing.assert_allclose(skeleton.rest, rest - rest[0], atol=1e-6)
    np.testing.assert_allclose(skeleton.rest_centres, 0.95 * SMPLX.rest_centres, atol=1e-6)
    assert skeleton.stature == pytest.approx(0.95 * SMPLX.stature, abs=1e-6)
    assert not skeleton.warnings
    assert "approximate" in SMPLX.warnings[0]
    with pytest.raises(FileError, match="betas need"):
        skeleton_of(Settings(skeleton="smplx", body_model=str(tmp_path), betas=BETAS))


@pytest.mark.parametrize(
    ("key", "change", "cause"),
    [
        ("J_regressor", lambda _: np.array({"sparse": 1}), "pickled"),
        ("J_regressor", lambda array: array[:5], "do not make a body"),
        ("v_template", None, "no v_template"),
        ("v_template", lambda array: array.astype(str), "array of numbers"),
        ("v_template", lambda array: array * 100, "in metres"),
        ("v_template", lambda array: array * np.nan, "not finite"),
        ("v_template", lambda array: array[:, [0, 2, 1]], "T-pose"),
        ("shapedirs", lambda array: array[..., :1], "2 betas"),
    ],
)
def test_a_bad_model_gets_one_line(tmp_path, key, change, cause):
    model = made_up_model()
    array = model.pop(key)
    np.savez(tmp_path / "model.npz", **model, **({key: change(array)} if change else {}))
    with pytest.raises(FileError, match=cause) as error:
        skeleton_of(Settings(skeleton="smpl", body_model=str(tmp_path / "model.npz"), betas=BETAS))
    assert "\n" not in str(error.value)


def test_other_things_are_not_models(tmp_path, model_path):
    (tmp_path / "model.pkl").write_bytes(b"\x80\x04N.")
    for name, cause in (("model.pkl", "never opened"), ("gone.npz", "no such file"), ("", "no Kimodo install")):
        with pytest.raises(FileError, match=cause):
            skeleton_of(Settings(skeleton="smpl", body_model=str(tmp_path / name)))
    for settings in (Settings(skeleton="g1", body_model=model_path), Settings(skeleton="smpl", betas=BETAS)):
        with pytest.raises(SmartSocketsError, match="betas"):
            skeleton_of(settings)
    with pytest.raises(SmartSocketsError, match="lacks 21"):
        with_rest_joints(SMPLX, {"pelvis": (0, 0, 0)})


@needs_shared
def test_g1_matches_kimodos_forward_kinematics():
    assert list(G1.names) == load(SHARED / "kimodo" / "skeletons.json")["g1skel34"]["joint_names"]
    for case in load(SHARED / "kimodo" / "fk_vectors.json")["g1skel34"]:
        pose = Pose.from_rotation_vectors(G1, case["root_position"], case["local_joints_rot"])
        np.testing.assert_allclose(pose.positions, case["global_positions"], atol=1e-5)


@needs_shared
def test_unitrees_own_model_takes_any_solved_g1_pose():
    root = ElementTree.parse(SHARED / "kimodo" / "g1.xml").getroot()
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if child.tag != "mesh" and "mesh" not in child.attrib]
    model = mujoco.MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode"))
    data, goals = mujoco.MjData(model), Goals(np.random.default_rng(3).uniform(-0.9, 0.9, (40, 5, 4, 3)))
    goals.root.position[:] = goals.root.angles[:] = 0
    poses = solve(rig_of(G1, "cpu"), goals)
    joints = [G1.index(model.joint(number).name.replace("_joint", "_skel")) for number in range(1, model.njnt)]
    for pose in map(poses.pose, range(len(poses))):
        angles = np.concatenate([pose.hinge_angles(joint) for joint in joints])
        assert (angles > model.jnt_range[1:, 0] - 1e-5).all()
        assert (angles < model.jnt_range[1:, 1] + 1e-5).all()
        data.qpos[:] = (0, 0, 0, 1, 0, 0, 0, *angles)
        mujoco.mj_kinematics(model, data)
        np.testing.assert_allclose(data.xanchor[1:, [1, 2, 0]], pose.positions[joints], atol=1e-4)
    assert G1.mass == pytest.approx(model.body_mass.sum(), abs=0.01)


def test_limbs_reach_their_goals(settings):
    skeleton, rng, count = skeleton_of(settings), np.random.default_rng(4), 200
    goals = Goals.zeros(count)
    for name, limb in skeleton.limbs.items():
        goal, sign = goals.limbs[name], 1 if name.startswith("left") else -1
        is_leg, length = name.endswith("foot"), skeleton.bone_length(name, 0) + skeleton.bone_length(name, 1)
        aim = rng.uniform((0, -1, 0), (0.3, -0.5, 0.5) if is_leg else (0.4, 0, 1), (count, 3)) * (sign, 1, 1)
        aim *= length * rng.uniform(0.6, 0.92, (count, 1)) / np.linalg.norm(aim, axis=1, keepdims=True)
        goal.position[:], goal.angles[:] = skeleton.neutral[limb.upper] + aim, rng.uniform(-0.2, 0.2, (count, 3))
        goal.pole[:], goal.follow[:] = (0.1 * sign, 0.5, 1) if is_leg else (0.7 * sign, -0.6, -0.6), not is_leg
    poses = solve(rig_of(skeleton, "cpu"), goals)
    for name, limb in skeleton.limbs.items():
        goal, at = goals.limbs[name], poses.host_positions
        assert np.linalg.norm(at[:, limb.end] - goal.position, axis=1).max() < 0.002
        assert (((2 * at[:, limb.lower] - at[:, limb.upper] - at[:, limb.end]) * goal.pole).sum(axis=1) > 0).all()
        up = poses.host_rotations[:, limb.end] @ np.array(limb.up)
        assert np.median(np.abs(np.arccos(up[:, 1]) - np.arccos(np.cos(goal.angles[:, 1:]).prod(axis=1)))) < 2e-3


def test_every_body_stands_on_its_soles_and_clear_of_itself(settings):
    skeleton = skeleton_of(settings)
    rig = rig_of(skeleton, "cpu")
    assert set(skeleton.parts) == set(skeleton.spheres.parts) == set(load_skeleton().parts)
    poses = solve(rig, standing_goals(skeleton, np.zeros((1, 3))))
    heights = poses.host_centres[0, :, 1] - skeleton.spheres.radii
    for foot in ("left_foot", "right_foot"):
        assert heights[skeleton.spheres_of(foot)].min() == pytest.approx(-0.005, abs=0.007)
    check = SelfCollision(rig, Limits({}, {}))
    assert (check.measure(poses).values[0] < [criterion.limit for criterion in check.criteria]).all()


def test_joint_limits_allow_the_ranges_and_no_more(settings):
    skeleton = skeleton_of(settings)
    rig = rig_of(skeleton, "cpu")
    check, poses = JointLimits(rig, Limits({}, {})), [random_pose(skeleton, seed) for seed in range(20)]
    assert check.measure(PoseBatch.of(rig, poses)).values.max() < 1e-4
    knee, local = skeleton.limbs["left_foot"].lower, np.array(skeleton.tilts)
    local[knee] = local[knee] @ Rotation.from_euler("x", skeleton.joints[knee].hinges[0].low - 0.3).as_matrix()
    values = check.measure(PoseBatch.of(rig, [Pose(skeleton, np.zeros(3), local)])).values[0]
    assert values.max() == pytest.approx(0.3, abs=1e-4)
    assert check.criteria[values.argmax()].part == "left_shin"


def test_the_humanoid_moves_as_the_skeleton_does(settings):
    skeleton, models = skeleton_of(settings), []
    for seed in (5, 6):
        root = ElementTree.fromstring('<mujoco><compiler angle="radian"/></mujoco>')
        add_humanoid(root, pose := random_pose(skeleton, seed))
        models.append(mujoco.MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode")))
    data = mujoco.MjData(models[0])
    data.qpos[:] = models[1].key_qpos[0]
    mujoco.mj_kinematics(models[0], data)
    for joint, position in zip(skeleton.joints, pose.positions, strict=True):
        if joint.part:
            np.testing.assert_allclose(data.body(joint.name).xpos, position, atol=1e-4)
    assert models[0].body_mass.sum() == pytest.approx(skeleton.mass, abs=0.1)


def test_every_body_sits_in_the_sample_room(settings):
    scene = read_scene(SAMPLE_ROOM)
    found = find_slots(scene, settings=settings).slots
    slots = tuple(slot for slot in found if not slot.object.startswith("DiningChair"))
    results = plan_scene(replace(scene, slots=slots), settings).slots
    assert [one.slot.object for one in results if one.reasons] == ["BlockedChair"]
    assert len(results) == 9


def sole_height(pose):
    feet = pose.skeleton.spheres_of("left_foot", "right_foot")
    return (pose.sphere_centres[feet, 2] - pose.skeleton.spheres.radii[feet]).min()


def test_a_childs_chair_suits_the_g1_and_no_adult():
    small = placed(1, 2, yaw=0.5, scale=(0.65, 0.65, 0.52))
    scene = scene_of(thing("Thing", chair(), small), thing("Other", table(0.8, 0.4, 0.28)))
    assert not plan_scene(scene).accepted
    (result,) = plan_scene(scene, Settings(skeleton="g1")).slots
    assert (result.slot.object, result.reasons) == ("Thing", ())
    assert abs(sole_height(result.pose)) < 0.015


def test_the_g1s_feet_hang_where_an_adults_reach_the_floor():
    scene = scene_of(Chair=chair(height=0.52))
    (adult,), (robot,) = (plan_scene(scene, Settings(skeleton=name)).accepted for name in ("soma", "g1"))
    assert sole_height(adult.pose) < 0.015
    assert sole_height(robot.pose) > 0.08


def test_the_mannequin_follows_the_skeleton(blender, model_path):
    from smart_sockets.addon.character import mannequin

    context, shaped = blender.context, skeleton_of(Settings(skeleton="smplx", body_model=model_path, betas=BETAS))
    for skeleton in (load_skeleton(), G1, SMPL, SMPLX, shaped):
        rig, pose = mannequin.ensure(context, skeleton), random_pose(skeleton, 7)
        assert mannequin.ensure(context) == mannequin.ensure(context, skeleton) == rig
        assert (len(blender.data.objects), len(blender.data.collections), len(blender.data.armatures)) == (2, 1, 1)
        mannequin.set_pose(rig, pose, 1.0)
        context.view_layer.update()
        heads = [rig.matrix_world @ rig.pose.bones[name].head for name in skeleton.names]
        np.testing.assert_allclose(heads, pose.positions, atol=1e-4)
        np.testing.assert_allclose(mannequin.read_pose(context, 1.0).positions, pose.positions, atol=1e-4)
        mannequin.set_look(rig, ["head"], True)
        body = rig.children[0]
        red = [
            face.center.z for face in body.data.polygons if "Offending" in body.material_slots[face.material_index].name
        ]
        assert min(red) > 0.45 * (skeleton.stature - skeleton.standing_height)
        mannequin.start_posing(context, rig)
    with pytest.raises(SmartSocketsError, match="not this g1"):
        mannequin.set_pose(rig, random_pose(G1, 0), 1.0)


def test_a_stored_mannequin_without_fingers_and_with_other_ranges_still_fits(blender, model_path):
    from smart_sockets.addon.character import mannequin

    shaped = skeleton_of(Settings(skeleton="smplx", body_model=model_path, betas=BETAS))
    rig = mannequin.ensure(blender.context, shaped)
    older = json.loads(rig["smart_sockets_body"])
    older.pop("hands", None)
    older["joints"][1]["hinges"][1]["range"] = [-25, 25]
    rig["smart_sockets_body"] = json.dumps(older)
    assert mannequin.fits(rig, shaped)
    assert not mannequin.fits(rig, SMPLX)
