"""Doors and drawers in a clip's MJCF and USD, judged by MuJoCo and Newton."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest
import trimesh
from jointed_room import AJAR, CUPBOARD, CUPBOARD_DOOR, CUPBOARD_HANDLE, ajar_room, shut_room
from scipy.spatial.transform import Rotation

import smart_sockets
from smart_sockets.core.base.coordinates import rigid_matrices, stance_to_world, transform_points
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.pose import Pose
from smart_sockets.core.export.compiled import CompiledClip, rigid
from smart_sockets.core.export.folder import write_scene
from smart_sockets.core.export.plans import read_plan
from smart_sockets.core.export.protomotions.scene import things_of
from smart_sockets.core.export.usd.writing import write_usd
from smart_sockets.core.physics.furniture import write_furniture_stepwise
from smart_sockets.core.physics.mjcf import clip_mjcf
from smart_sockets.core.physics.snapshot import Prop, Snapshot
from smart_sockets.core.results import plan_of
from smart_sockets.core.scene.joints import Joint, JointKind
from smart_sockets.core.scene.model import Mesh
from smart_sockets.core.simulation.run import motion_of, simulate_plan
from support import chair, in_newton, load, placed, scene_of, select_variant, slab, thing

SKELETON = load_skeleton()
BYSTANDER = Pose(SKELETON, np.zeros(3), SKELETON.tilts).transformed(stance_to_world((4, -4, 1), (0, -1, 0)))


def odd_room():
    """The door is mirrored and stretched, and has a hatch of its own."""
    door = placed(x=1, y=2, yaw=0.7, scale=(-1.2, 1, 1.1))
    scene = shut_room(door_to_world=door, chest_to_world=placed(x=-2, y=-1, yaw=2.2))
    hatch = thing("Hatch", [((0.2, -0.07, 0.3), (0.5, -0.05, 0.6))], door, parent="Door")
    hatch = replace(hatch, joint=Joint(JointKind.HINGE, (0, -0.07, 0.6), (-1, 0, 0), (0, 1.2)))
    scene = replace(scene, objects=(hatch, *scene.objects))
    return at(scene, AJAR | {"Hatch": 0.3})


def at(scene, values):
    for name, value in values.items():
        scene = scene.with_joint_at(name, value)
    return scene


def random_values(scene, rng):
    return {item.name: rng.uniform(*item.joint.range) for item in scene.objects if item.joint}


def written(folder, scene, later=None, props=()):
    furniture = finish(write_furniture_stepwise(scene, folder / "meshes", [prop.name for prop in props]))
    path = folder / "clip" / "scene.xml"
    path.parent.mkdir()
    path.write_text(clip_mjcf(Snapshot("clip", BYSTANDER, later or scene, props=props), furniture))
    return path


def keyed(path):
    model = mujoco.MjModel.from_xml_path(str(path))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    return model, data


def drawn_corners(source, name):
    body = source.model.body(f"object:{name}").id
    vertices = [source.mesh_in_body(geom)[0] for geom in source.geoms_of(body) if not source.collides(geom)]
    return transform_points(rigid(source.data.xpos[body], source.data.xquat[body]), np.concatenate(vertices))


def furthest_apart(found, expected):
    apart = np.linalg.norm(found[:, None] - expected, axis=2)
    return max(apart.min(axis=0).max(), apart.min(axis=1).max())


def test_qpos_is_the_joints_value_whatever_pose_the_file_has(tmp_path):
    scene = odd_room()
    rng = np.random.default_rng(3)
    values = random_values(scene, rng)
    source = CompiledClip(written(tmp_path, scene, at(scene, values)))
    model = source.model
    assert model.key_qpos[0] == pytest.approx(model.qpos0, abs=1e-8)
    for name, value in values.items():
        joint = model.joint(f"object:{name}")
        assert (joint.qpos0[0], joint.qpos_spring[0]) == pytest.approx((value, value))
        assert joint.range == pytest.approx(scene[name].joint.range)
    members = {"Door": ["Door", "Handle"], "Drawer": ["Drawer box"], "Flap": ["Flap"], "Hatch": ["Hatch"]}
    for values in (dict.fromkeys(members, 0.0), *(random_values(scene, rng) for _ in range(10))):
        for name, value in values.items():
            source.data.joint(f"object:{name}").qpos = value
        mujoco.mj_kinematics(model, source.data)
        expected = at(scene, values)
        for name, own in members.items():
            corners = np.concatenate([expected[one].vertices_world() for one in own])
            assert furthest_apart(drawn_corners(source, name), corners) < 1e-5


def with_round_door(scene):
    """It has too many sides for convex pieces, so its skin is thicker than the gap to its frame."""
    leaf = trimesh.creation.icosphere(3).apply_scale((0.4, 0.03, 1)).apply_translation((0.4, -0.03, 1))
    door = replace(scene["Door"], mesh=Mesh(leaf.vertices, leaf.faces))
    return replace(scene, objects=tuple(door if item.name == "Door" else item for item in scene.objects))


@pytest.mark.parametrize("scene", [shut_room(), with_round_door(ajar_room())], ids=["shut", "ajar"])
def test_parts_rest_where_they_are_and_a_gentle_push_takes_them_to_each_stop(tmp_path, scene):
    model, data = keyed(written(tmp_path, scene))
    joints = {name: data.joint(f"object:{name}") for name in AJAR}
    mujoco.mj_step(model, data, 500)
    for name, joint in joints.items():
        assert joint.qpos[0] == pytest.approx(scene[name].joint.value, abs=1e-4)
    for sign, end in ((-1, 0), (1, 1)):
        for name, push in {"Door": 8.0, "Drawer": 5.0, "Flap": 1.0}.items():
            joints[name].qfrc_applied = sign * push
        mujoco.mj_step(model, data, 1500)
        for name, joint in joints.items():
            assert joint.qpos[0] == pytest.approx(scene[name].joint.range[end], abs=2e-3)
    assert 12 < model.body("object:Door").mass[0] < 25


def test_a_thing_in_the_swing_stops_the_door_and_a_drawer_takes_its_load_along(tmp_path):
    scene = shut_room()
    crate = thing("Crate", [((0.1, -0.7, 0), (0.3, -0.5, 0.5))])
    block = thing("Block", [((-1.25, -0.45, 0.7), (-1.15, -0.35, 0.76))])
    scene = replace(scene, objects=(*scene.objects, crate, block))
    model, data = keyed(written(tmp_path, scene, props=(Prop("Block", 0.2),)))
    data.joint("object:Door").qfrc_applied = 8.0
    data.joint("object:Drawer").qfrc_applied = 3.0
    mujoco.mj_step(model, data, 1500)
    assert data.joint("object:Door").qpos[0] == pytest.approx(np.arctan2(0.45, 0.3), abs=0.02)
    assert data.body("object:Block").xpos == pytest.approx((-1.2, -0.75, 0.73), abs=0.01)


@pytest.fixture(scope="module")
def seated():
    """Someone sits with a knee by the open flap."""
    scene = ajar_room()
    scene = replace(scene, objects=(*scene.objects, thing("Chair", chair(), placed(x=-0.5, y=-0.6))))
    return smart_sockets.plan_scene(scene, action="sit", object_name="Chair")


def test_a_clip_gives_its_joints_back_and_holds_beside_them(seated, tmp_path):
    (entry,) = write_scene(seated, tmp_path / "out")["primitives"]
    clip = tmp_path / "out" / entry["folder"]
    assert {joint["object_id"] for joint in load(clip / "primitive_constraints.json")["joints"]} == set(AJAR)
    values = random_values(seated.scene, np.random.default_rng(1))
    before, after = (at(scene, values) for scene in (seated.scene, read_plan(clip).scene))
    for item in before.solids:
        assert furthest_apart(after[item.name].vertices_world(), item.vertices_world()) < 1e-5
    (simulation,) = smart_sockets.simulate_clip(clip)
    assert simulation.reasons == ()
    assert {part.object for part in simulation.jointed} >= {"Flap"}
    things = things_of(read_plan(clip), {}, np.eye(4))
    assert {one.name for one in things if one.mass is None} >= {"Door", "Drawer box", "Flap"}


def test_the_plan_gives_the_value_at_each_frame_and_the_file_has_it(seated):
    plan = plan_of(seated.scene, seated.accepted[0], seated.settings)
    door = plan.scene["Door"]
    wide = plan.scene.with_joints({"Door": replace(door.joint, range=(0, 4))})
    values = np.linspace(0.4, 3.9, plan.frame_count)
    moves = door.joint.moves_world(door.object_to_world, values)
    paths = {name: moves @ wide[name].object_to_world for name in wide.moving_with("Door")}
    plan = replace(plan, scene=wide, objects=paths)
    for frame in (0, 20, plan.frame_count - 1):
        assert plan.surroundings_at(frame).scene["Door"].joint.value == pytest.approx(values[frame])
    lifted = {name: np.array([placed(z=0.01 * frame) @ path[0] for frame in range(30)]) for name, path in paths.items()}
    assert replace(plan, objects=lifted).surroundings_at(20).scene["Door"].joint.value == 0.4


@pytest.fixture(scope="module")
def opening(tmp_path_factory):
    """The clip of someone who opens a cupboard that is ajar."""
    joint = Joint(JointKind.HINGE, (-0.298, -0.272, 0), (0, 0, -1), (0, 1.3), riders=("Handle",), source="file")
    scene = scene_of(Floor=slab(), Case=CUPBOARD, Door=CUPBOARD_DOOR, Handle=CUPBOARD_HANDLE)
    result = smart_sockets.plan_scene(scene.with_joints({"Door": joint}).with_joint_at("Door", 0.2), action="open")
    folder = tmp_path_factory.mktemp("opening") / "out"
    return folder / write_scene(result, folder)["primitives"][0]["folder"]


def test_each_file_of_an_opening_has_the_door_where_the_plan_has_it_and_the_hand_tied_to_it(opening):
    plan = read_plan(opening)
    at_first, at_last = smart_sockets.simulate_clip(opening)
    refs = []
    for simulation in (at_first, at_last):
        source = CompiledClip(opening / simulation.expectation.file)
        refs.append(source.model.joint("object:Door").qpos0[0])
        assert refs[-1] == pytest.approx(
            plan.surroundings_at(simulation.expectation.frame).scene["Door"].joint.value, abs=1e-5
        )
        assert source.model.body(source.model.eq_obj1id[0]).name == "object:Door"
    assert refs[0] == pytest.approx(0.2) and refs[1] > 1
    assert at_first.reasons == ()


@pytest.mark.engines
def test_newton_holds_the_pose_at_the_handle_from_usd(opening, tmp_path):
    import newton

    write_usd(opening / "scene.xml", tmp_path / "scene.usd")
    select_variant(tmp_path / "scene.usd", "mujoco")
    model = in_newton(tmp_path / "scene.usd")
    solver = newton.solvers.SolverMuJoCo(model, use_mujoco_cpu=True)
    states, control = [model.state(), model.state()], model.control()
    newton.eval_fk(model, model.joint_q, model.joint_qd, states[0])
    control.mujoco.ctrl.assign(keyed(opening / "scene.xml")[1].ctrl)
    for _ in range(500):
        solver.step(states[0], states[1], control, None, 0.002)
        states.reverse()
    assert (model.body_mass.numpy() > 0).all()
    assert np.abs(states[0].body_q.numpy() - model.body_q.numpy())[:, :3].max() < 0.04


def test_a_door_that_is_leant_on_gives_way_and_is_blamed(seated):
    plan = plan_of(seated.scene, seated.accepted[0], seated.settings)
    loose = Joint(JointKind.SLIDE, (0, 0, 0), (0, 0, -1), (0, 0.2))
    plan = replace(plan, scene=plan.scene.with_joints({"Chair": loose}))
    (simulation,) = finish(simulate_plan(plan))
    assert ("joint_drift", "Chair") in [(reason.code, reason.obstacle) for reason in simulation.reasons]
    assert motion_of(plan, [simulation]).objects["Chair"][-1, 2, 3] < -0.05


@pytest.mark.engines
@pytest.mark.parametrize("suffix", [".xml", ".usd"])
def test_newton_has_the_same_joints_and_only_what_is_in_the_way_stops_them(tmp_path, suffix):
    import newton

    scene = odd_room()
    stop = thing("Stop", [((-0.1, -0.7, 0), (0.1, -0.55, 1))], scene["Chest"].object_to_world @ placed(z=0.75))
    scene = replace(scene, objects=(*scene.objects, stop))
    mjcf = written(tmp_path, scene)
    if suffix == ".usd":
        write_usd(mjcf, mjcf.with_suffix(suffix))
        select_variant(mjcf.with_suffix(suffix), "mujoco")
    model = in_newton(mjcf.with_suffix(suffix))
    bodies = [label.rpartition("/")[2].removeprefix("object:") for label in model.body_label]
    names = [*AJAR, "Hatch"]
    rows = [bodies.index(name) for name in names]
    joints = [model.joint_child.numpy().tolist().index(row) for row in rows]
    at_q, at_qd = model.joint_q_start.numpy()[joints], model.joint_qd_start.numpy()[joints]
    refs = np.array([scene[name].joint.value for name in names])
    ranges = np.array([scene[name].joint.range for name in names])
    limits = np.c_[model.joint_limit_lower.numpy(), model.joint_limit_upper.numpy()][at_qd]
    np.testing.assert_allclose(limits + refs[:, None], ranges, atol=1e-6)
    np.testing.assert_allclose(model.mujoco.dof_ref.numpy()[at_qd], refs, atol=1e-6)
    np.testing.assert_allclose(model.joint_rest_q.numpy()[at_q], 0, atol=1e-6)

    def places(values):
        state, coordinates = model.state(), model.joint_q.numpy().copy()
        coordinates[at_q] = values - refs
        state.joint_q.assign(coordinates)
        newton.eval_fk(model, state.joint_q, state.joint_qd, state)
        found = state.body_q.numpy()[rows].astype(float)
        return rigid_matrices(Rotation.from_quat(found[:, 3:]).as_matrix(), found[:, :3])

    rng, worst = np.random.default_rng(4), 0.0
    for values in rng.uniform(*ranges.T, (20, len(names))):
        expected = at(scene, dict(zip(names, values, strict=True)))
        for name, move in zip(names, places(values) @ np.linalg.inv(places(refs)), strict=True):
            worst = max(worst, np.abs(move @ scene[name].object_to_world - expected[name].object_to_world).max())
    print(f"joints from {suffix}: {worst:.1e}")
    assert worst < 1e-5

    solver = newton.solvers.SolverMuJoCo(model, use_mujoco_cpu=True)
    states, control = [model.state(), model.state()], model.control()
    newton.eval_fk(model, model.joint_q, model.joint_qd, states[0])
    for sign, steps, expected in ((0, 250, refs), (-1, 1000, ranges[:, 0]), (1, 1500, ranges[:, 1] - [0, 0.07, 0, 0])):
        forces = np.zeros(model.joint_dof_count, np.float32)
        forces[at_qd] = sign * np.array([20.0, 5.0, 1.0, 0.3])
        control.joint_f.assign(forces)
        for _ in range(steps):
            solver.step(states[0], states[1], control, None, 0.002)
            states.reverse()
        np.testing.assert_allclose(states[0].joint_q.numpy()[at_q] + refs, expected, atol=5e-3)
    wall = bodies.index("Wall")
    np.testing.assert_allclose(states[0].body_q.numpy()[wall], model.body_q.numpy()[wall], atol=1e-4)


@pytest.mark.engines
def test_a_sitter_beside_them_holds_in_newton(seated):
    (simulation,) = finish(simulate_plan(plan_of(seated.scene, seated.accepted[0], seated.settings), "newton"))
    assert simulation.reasons == ()
    assert max(part.drift for part in simulation.jointed) < 1e-3


@pytest.mark.engines
def test_plain_usd_counts_limits_from_the_written_pose(tmp_path):
    from pxr import Usd, UsdPhysics

    write_usd(written(tmp_path, ajar_room()), tmp_path / "scene.usda")
    stage = Usd.Stage.Open(str(tmp_path / "scene.usda"))
    stage.GetDefaultPrim().GetVariantSets().GetVariantSet("engine").SetVariantSelection("usdphysics")
    door = UsdPhysics.RevoluteJoint(stage.GetPrimAtPath("/Scene/Furniture/Door/object_Door"))
    drawer = UsdPhysics.PrismaticJoint(stage.GetPrimAtPath("/Scene/Furniture/Drawer/object_Drawer"))
    limits = [
        joint.GetPrim().GetAttribute(f"physics:{end}Limit").Get()
        for joint in (door, drawer)
        for end in ("lower", "upper")
    ]
    assert limits == pytest.approx([*np.degrees([-0.4, 1.5]), -0.15, 0.2])
