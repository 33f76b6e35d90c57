"""`convert`, and an export's `--usd` and `--protomotions`."""

import json
import shutil
import sys
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from smart_sockets import SceneObject, Settings, plan_scene, write_scene
from smart_sockets.core.base.coordinates import kimodo_to_protomotions, transform_points
from smart_sockets.core.base.extras import OUTSIDE_PYTHON, is_installed
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.commands.cli import main
from smart_sockets.core.export.protomotions.scene import moves_from_start
from smart_sockets.core.scene.model import Mesh
from support import chair, files_in, in_newton, load, placed, scene_of, select_variant, slab, table, thing, write_glb

SEAT = '2 椅子 "<b>" @a@ \\'
STEPS = f"pickup:Box,place:Table,sit:{SEAT}"
needs_torch = pytest.mark.skipif(not is_installed("torch"), reason="needs the torch extra")


@pytest.fixture(scope="module")
def room():
    """The box is mirrored and has a lid, and the pouffe is too round for convex pieces."""
    box_to_world = placed(3, 1, yaw=0.4, scale=(-1, 1, 1))
    pouffe = trimesh.creation.torus(0.2, 0.1).apply_translation((0, 0, 0.1))
    return scene_of(
        thing("Box", [((-0.2, -0.15, 0), (0.2, 0.15, 0.28))], box_to_world),
        thing("Lid", [((-0.2, -0.15, 0.28), (0.1, 0.15, 0.3))], box_to_world, parent="Box"),
        thing("Table", table(), placed(5, 2.5, yaw=-0.3)),
        thing(SEAT, [((-0.25, -0.23, 0), (0.25, 0.23, 0.45))], placed(1.5, 3, yaw=0.7)),
        SceneObject("Pouffe", Mesh(pouffe.vertices, pouffe.faces), placed(7, -2)),
        thing("Floor", slab(20)),
    )


@pytest.fixture(scope="module")
def exported(room, tmp_path_factory):
    folder = tmp_path_factory.mktemp("errand") / "room"
    (entry,) = write_scene(plan_scene(room, Settings(steps=STEPS)), folder)["primitives"]
    return folder / entry["folder"]


@pytest.fixture
def clip(exported, tmp_path):
    return shutil.copytree(exported.parent, tmp_path / "room") / exported.name


def convert(clip, tool, out=None):
    return main(["convert", str(clip), "--to", tool, *(["--out", str(out)] if out else [])])


@pytest.fixture(scope="module")
def handed_on(exported, tmp_path_factory):
    out = tmp_path_factory.mktemp("tools") / "for protomotions"
    assert convert(exported, "protomotions", out) == 0
    return out


def as_converted(points_world, clip):
    """Into Kimodo's space, and then by the turn that ProtoMotions' converter gives a root."""
    world_to_kimodo = np.linalg.inv(load(clip / "primitive_constraints.json")["kimodo_to_world"])
    return Rotation.from_euler("xyz", [-np.pi / 2, np.pi, 0]).apply(transform_points(world_to_kimodo, points_world))


def vertices_at(folder, number, frame):
    entry = load(folder / "scenes" / "scene.json")["original_scenes"][0]["objects"][number]
    mesh, frame = (
        trimesh.load_mesh((folder / entry["object_path"]).with_suffix(".obj")),
        min(frame, len(entry["rotation"]) - 1),
    )
    np.testing.assert_allclose(mesh.bounds.T.ravel(), entry["object_dims"], atol=1e-5)
    assert mesh.volume > 0
    return Rotation.from_quat(entry["rotation"][frame]).apply(mesh.vertices) + entry["translation"][frame]


def assert_same_points(first, second):
    assert max(KDTree(first).query(second)[0].max(), KDTree(second).query(first)[0].max()) < 1e-4


def test_a_motion_keeps_its_handedness_in_protomotions():
    assert transform_points(kimodo_to_protomotions("soma"), (1, 2, 3)).tolist() == [-1, 3, 2]
    assert transform_points(kimodo_to_protomotions("g1"), (1, 2, 3)).tolist() == [3, 1, 2]


@pytest.mark.parametrize("scale", [(1, 1, 1), (-2, 0.5, 3), (1, 2, 0)])
def test_moves_are_rigid_however_the_object_is_scaled(scale):
    rng, moves = np.random.default_rng(3), np.tile(np.eye(4), (20, 1, 1))
    moves[1:, :3, :3], moves[1:, :3, 3] = Rotation.random(19, random_state=rng).as_matrix(), rng.normal(size=(19, 3))
    np.testing.assert_allclose(moves_from_start(moves @ placed(1, 2, 3, 0.5, scale)), moves, atol=1e-9)


@needs_torch
def test_the_scene_is_where_the_converted_motion_would_find_it(room, exported, handed_on):
    import torch

    library, task = load(handed_on / "scenes" / "scene.json"), load(handed_on / "task.json")
    assert torch.load(handed_on / "scenes" / "scene.pt", weights_only=True) == library
    objects, names = library["original_scenes"][0]["objects"], task["scene_objects"]
    assert sorted(names) == sorted(["Box", "Table", SEAT, "Pouffe"])
    assert library["num_objects_per_scene"] == len(objects) == 4
    starts = {name: np.concatenate([room[member].vertices_world() for member in room.family(name)]) for name in names}
    for number, name in enumerate(names):
        assert_same_points(vertices_at(handed_on, number, 0), as_converted(starts[name], exported))
        assert objects[number]["options"]["fix_base_link"] == (name != "Box")

    box, path = names.index("Box"), np.array(load(exported / "primitive_constraints.json")["object_trajectory"]["Box"])
    assert len(objects[box]["translation"]) == len(objects[box]["rotation"]) == task["frame_count"]
    weighed = mujoco.MjModel.from_xml_path(str(exported / "scene.xml")).body("object:Box").mass[0]
    assert (objects[box]["fps"], objects[box]["options"]["mass"]) == (30, weighed)
    for frame in range(0, len(path), 40):
        moved = transform_points(path[frame] @ np.linalg.inv(path[0]), starts["Box"])
        assert_same_points(vertices_at(handed_on, box, frame), as_converted(moved, exported))


def test_the_humanoid_is_what_protomotions_asks_of_a_robot(handed_on):
    robot = ElementTree.parse(handed_on / "humanoid.xml").getroot()
    ((root,),) = robot.findall("worldbody")
    assert root.find("freejoint") is not None
    assert np.array(root.get("quat").split(), float) == pytest.approx((1, 0, 0, 0))
    assert len(list(root.iter("body"))) == 23
    assert {len(body.findall("joint")) for body in root.iter("body")} == {0, 3}
    for joint in root.iter("joint"):
        assert float(joint.get("stiffness")) > float(joint.get("damping")) > 0
        assert "ref" not in joint.attrib
    model = mujoco.MjModel.from_xml_path(str(handed_on / "humanoid.xml"))
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    assert model.body_mass.sum() == pytest.approx(load_skeleton().mass, abs=0.1)
    assert (data.geom_xpos[:, 2] - model.geom_size[:, 0]).min() == pytest.approx(0, abs=0.015)
    assert data.body("LeftHand").xpos[0] > 0.5 and data.body("LeftToeBase").xpos[1] < data.body("LeftFoot").xpos[1]
    assert (data.ncon, model.nu) == (0, model.njnt - 1)


def test_each_key_pose_meets_its_own_success_conditions_and_no_others(exported, handed_on):
    task, model = load(handed_on / "task.json"), mujoco.MjModel.from_xml_path(str(handed_on / "humanoid.xml"))
    assert [action["action"] for action in task["actions"]] == ["pickup", "place", "sit"]
    data, stored = mujoco.MjData(model), load(exported / "primitive_constraints.json")
    for action, original in zip(task["actions"], [*stored["earlier_actions"], stored], strict=True):
        data.qpos = action["qpos"]
        mujoco.mj_kinematics(model, data)
        for part in "pelvis", "left_foot", "right_foot", "left_hand", "right_hand":
            target, wanted = action["targets"][part], as_converted(original["keyframe_targets"][part]["xyz"], exported)
            assert target["position"] == pytest.approx(wanted, abs=1e-5)
            assert data.body(target["body"]).xpos == pytest.approx(wanted, abs=1e-4)
        for other in task["actions"]:
            places = [one for one in other["success"] if one["kind"] == "position"]
            met = [np.linalg.norm(data.body(one["body"]).xpos - one["position"]) < one["within"] for one in places]
            assert met == [other is action] * 5
        (arrow,) = (marker for marker in action["markers"] if marker["name"] == "pelvis_heading")
        left = data.body("LeftLeg").xpos - data.body("RightLeg").xpos
        assert Rotation.from_quat(arrow["orientation"]).apply((0, 1, 0)) @ left > 0.95 * np.linalg.norm(left)
    touched = {
        (action["action"], one["part"]): [task["scene_objects"][number] for number in one["scene_objects"]]
        for action in task["actions"]
        for one in action["contact_schedule"]
    }
    assert (touched["sit", "pelvis"], touched["sit", "left_foot"]) == ([SEAT], [])
    assert touched["pickup", "left_hand"] == ["Box"]
    (rest,) = (one for one in task["actions"][1]["success"] if one["kind"] == "object_pose")
    assert rest["position"][2] == pytest.approx(0.75 + 0.15, abs=0.02)


@pytest.mark.parametrize(
    ("tool", "name"),
    [
        ("protomotions", "protomotions"),
        pytest.param("usd", "scene.usd", marks=pytest.mark.engines),
    ],
)
def test_an_export_writes_what_convert_does(tool, name, tmp_path, capsys):
    scene = write_glb(scene_of(Chair=chair()), tmp_path / "room.glb")
    assert main(["export", str(scene), "--out", str(tmp_path / "out"), "--jobs", "0", f"--{tool}"]) == 0
    (clip,) = (tmp_path / "out" / "room").glob("sit_*")
    assert any(file.startswith(f"{clip.name}/{name}") for file in load(clip.parent / "report.json")["files"])
    before = files_in(clip)
    assert convert(clip, tool) == 1
    assert "already exists" in capsys.readouterr().err
    (clip / name).rename(tmp_path / name)
    assert convert(clip, tool) == 0
    assert files_in(clip) == before


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"kimodo_to_world": [[1, 2], [3]]}, "kimodo_to_world is not a rigid 4 x 4 matrix"),
        ({"object_trajectory": {}}, "object_trajectory.Box is missing"),
        ({"key_frame": 1}, "key_frame is the frame of none"),
        ({"keyframe_targets": {"pelvis": {"xyz": "up"}}}, "keyframe_targets.pelvis.xyz"),
    ],
)
def test_a_damaged_clip_is_named_and_nothing_is_left(clip, change, said, capsys):
    path = clip / "primitive_constraints.json"
    path.write_text(json.dumps(load(path) | change))
    before = sorted(clip.iterdir())
    assert convert(clip, "protomotions") == 1
    assert f"primitive_constraints.json: {said}" in capsys.readouterr().err
    assert sorted(clip.iterdir()) == before


def test_a_missing_mesh_and_one_from_outside_the_export_are_refused(clip, tmp_path, capsys):
    meshes = clip.parent / "meshes"
    (meshes / "Table.stl").rename(tmp_path / "Table.stl")
    assert convert(clip, "protomotions") == 1
    assert "Table.stl: no such file" in capsys.readouterr().err
    stored = clip / "primitive_constraints.json"
    stored.write_bytes(stored.read_bytes().replace(b"../meshes/Table.stl", b"../../Table.stl"))
    assert convert(clip, "protomotions") == 1
    assert "lies outside" in capsys.readouterr().err


def test_without_an_extra_the_error_says_how_to_get_it(clip, tmp_path, monkeypatch, capsys):
    monkeypatch.delenv(OUTSIDE_PYTHON, raising=False)
    monkeypatch.setitem(sys.modules, "pxr.UsdPhysics", None)
    assert convert(clip, "usd") == 1
    assert 'pip install ".[usd]"' in capsys.readouterr().err
    assert convert(clip, "usd", tmp_path / "scene.txt") == 1
    assert "must end in .usd, .usda or .usdc" in capsys.readouterr().err


@pytest.mark.engines
@pytest.mark.parametrize("suffix", [".usd", ".usda"])
def test_usd_keeps_names_and_shapes_and_passes_its_own_validators(room, exported, suffix, tmp_path):
    from pxr import Usd, UsdGeom, UsdValidation

    path = tmp_path / f"房间 @1@{suffix}"
    assert convert(exported, "usd", path) == 0
    assert path.read_bytes().startswith(b"#usda") == (suffix == ".usda")
    stage = Usd.Stage.Open(str(path))
    validators = UsdValidation.ValidationContext(UsdValidation.ValidationRegistry().GetOrLoadAllValidators())
    assert [error.GetMessage() for error in validators.Validate(stage)] == []
    furniture = stage.GetPrimAtPath("/Scene/Furniture").GetChildren()
    bodies = {prim.GetMetadata("displayName") or prim.GetName(): prim for prim in furniture}
    assert set(bodies) == {"Table", SEAT, "Pouffe", "Floor"}
    for name, body in bodies.items():
        (drawn,) = (UsdGeom.Mesh(prim) for prim in body.GetChildren() if not prim.HasAPI("PhysicsCollisionAPI"))
        to_world = np.array(drawn.ComputeLocalToWorldTransform(0)).T
        assert_same_points(transform_points(to_world, drawn.GetPointsAttr().Get()), room[name].vertices_world())
    for name, kind in ("Pouffe", "none"), ("Floor", "convexHull"):
        assert {prim.GetAttribute("physics:approximation").Get() for prim in bodies[name].GetChildren()} == {None, kind}
    target = stage.GetPrimAtPath("/Scene/Sites/target_pelvis").GetAttribute("xformOp:translate").Get()
    wanted = load(exported / "primitive_constraints.json")["keyframe_targets"]["pelvis"]["xyz"]
    assert list(target) == pytest.approx(wanted)


@pytest.mark.engines
@pytest.mark.parametrize(("file", "engine"), [("scene.xml", "usdphysics"), ("scene.1.lift.xml", "mujoco")])
def test_newton_holds_the_pose_and_the_box_from_usd(clip, file, engine):
    import newton

    assert convert(clip / file, "usd") == 0
    select_variant(path := (clip / file).with_suffix(".usd"), engine)
    model, reference = in_newton(path), mujoco.MjModel.from_xml_path(str(clip / file))
    solver = newton.solvers.SolverMuJoCo(model, use_mujoco_cpu=True, enable_multiccd=True)
    rebuilt, moving = solver.mj_model, reference.body_weldid > 0
    assert (rebuilt.nu, rebuilt.eq_active0.sum()) == (reference.nu, reference.neq)
    assert bool(reference.neq) == ("lift" in file)
    assert np.sort(model.body_mass.numpy()) == pytest.approx(np.sort(reference.body_mass[moving]), rel=1e-5)
    assert np.sort(rebuilt.actuator_biasprm[:, 1:3], axis=0) == pytest.approx(
        np.sort(reference.actuator_biasprm[:, 1:3], axis=0), rel=1e-5
    )
    limits = np.c_[model.joint_limit_lower.numpy(), model.joint_limit_upper.numpy()]
    hinged = reference.jnt_limited.astype(bool)
    relative = reference.jnt_range[hinged] - reference.qpos0[reference.jnt_qposadr[hinged], None]
    np.testing.assert_allclose(np.sort(limits[limits[:, 1] < 10], axis=0), np.sort(relative, axis=0), atol=1e-5)
    if engine == "mujoco":
        ranges = (np.sort(one.actuator_ctrlrange, axis=0) for one in (rebuilt, reference))
        np.testing.assert_allclose(*ranges, atol=1e-5)

    states, targets = [model.state(), model.state()], model.control()
    newton.eval_fk(model, model.joint_q, model.joint_qd, states[0])
    start = states[0].body_q.numpy()[:, :3].copy()
    for _ in range(round(2 / reference.opt.timestep)):
        solver.step(*states, targets, None, reference.opt.timestep)
        states.reverse()
    moved = np.linalg.norm(states[0].body_q.numpy()[:, :3] - start, axis=1)
    hips, box = (moved[model.body_label.index(f"/Scene/{body}")] for body in ("Humanoid/Hips", "Props/Box"))
    print(f"{file}, {engine}: the hips move {1000 * hips:.1f} mm and the box {1000 * box:.1f} mm")
    assert max(hips, box) < 0.03


@pytest.mark.engines
def test_usd_opens_with_drives_and_with_limits_that_let_a_seated_knee_straighten(clip):
    from pxr import Usd, UsdPhysics

    assert convert(clip, "usd") == 0
    stage = Usd.Stage.Open(str(clip / "scene.usd"))
    hinges = [prim for prim in stage.Traverse() if prim.IsA(UsdPhysics.RevoluteJoint)]
    assert all(UsdPhysics.DriveAPI(hinge, "angular").GetStiffnessAttr().Get() > 0 for hinge in hinges)
    (knee,) = (UsdPhysics.RevoluteJoint(hinge) for hinge in hinges if hinge.GetName() == "LeftShin_x")
    bent = np.degrees(mujoco.MjModel.from_xml_path(str(clip / "scene.xml")).joint("LeftShin_x").qpos0[0])
    assert bent > 60 and knee.GetLowerLimitAttr().Get() <= -bent + 1e-3 < 0 < knee.GetUpperLimitAttr().Get()


@pytest.mark.engines
def test_a_mesh_for_isaac_lab_is_one_rigid_body_that_passes_usds_validators(handed_on):
    from pxr import Usd, UsdGeom, UsdValidation

    validators = UsdValidation.ValidationContext(UsdValidation.ValidationRegistry().GetOrLoadAllValidators())
    files = list((handed_on / "meshes").glob("*.usda"))
    assert len(files) == 4
    for path in files:
        stage = Usd.Stage.Open(str(path))
        (mesh,) = stage.GetDefaultPrim().GetChildren()
        assert stage.GetDefaultPrim().GetAppliedSchemas() == ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]
        assert mesh.GetAppliedSchemas() == ["PhysicsCollisionAPI", "PhysicsMeshCollisionAPI"]
        assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == ("Z", 1)
        assert_same_points(
            UsdGeom.Mesh(mesh).GetPointsAttr().Get(), trimesh.load_mesh(path.with_suffix(".obj")).vertices
        )
        assert [error.GetMessage() for error in validators.Validate(stage)] == []
