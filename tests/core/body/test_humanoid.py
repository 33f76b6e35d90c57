"""A user's MJCF humanoid as limits and body, and bodies that are stored with an export."""

import json
import random
import re
from xml.etree.ElementTree import Element, SubElement, tostring

import mujoco
import numpy as np
import pytest
import trimesh
from humanoids import FACING_MINUS_Y, FACING_X, Y_UP, as_protomotions_names_smpl, capsule_humanoid, saved
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from smart_sockets import Settings, plan_scene, write_scene
from smart_sockets.core.base.errors import FileError, SmartSocketsError
from smart_sockets.core.body.catalogue import load_skeleton, skeleton_of, stored_skeleton
from smart_sockets.core.body.document import body_document
from smart_sockets.core.body.humanoid.geoms import spheres_in
from smart_sockets.core.body.pose import Pose
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.commands.cli import main
from smart_sockets.core.export.clip import ClipFolder
from smart_sockets.core.export.inspection import read_report
from smart_sockets.core.motion.files import write_motion
from smart_sockets.core.physics.humanoid import add_humanoid
from smart_sockets.core.physics.mjcf import new_model
from smart_sockets.core.settings import SKELETON_NAMES
from support import SHARED, blender_thing, chair, load, needs_shared, scene_of, write_glb

SOMA, SMPL, G1 = map(load_skeleton, ("soma", "smpl", "g1"))


@pytest.fixture
def read(tmp_path):
    def skeleton(model, name="soma"):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.xml"
        return skeleton_of(Settings(skeleton=name, humanoid=saved(model, path)))

    return skeleton


def named(model, tag, name):
    return model.find(f".//{tag}[@name='{name}']")


def hinge_table(skeleton):
    return np.array([(h.axis, h.low, h.high, h.relaxed) for joint in skeleton.joints for h in joint.hinges])


def degrees_of(skeleton, joint):
    hinges = skeleton.joints[skeleton.index(joint)].hinges
    return [("xyz"[h.axis], *np.degrees([h.low, h.high]).round(3).tolist()) for h in hinges]


def pose_at(skeleton, angles):
    local, angles = np.array(skeleton.tilts), iter(angles)
    for index, joint in enumerate(skeleton.joints):
        for hinge in joint.hinges:
            local[index] = local[index] @ Rotation.from_rotvec(next(angles) * np.eye(3)[hinge.axis]).as_matrix()
    return Pose(skeleton, np.zeros(3), local)


def assert_same_body(first, second):
    np.testing.assert_allclose(first.rest, second.rest, atol=1e-6)
    np.testing.assert_allclose(hinge_table(first), hinge_table(second), atol=1e-6)
    figures = [(body.standing_height, body.sitting_height, *body.flesh) for body in (first, second)]
    np.testing.assert_allclose(*figures, atol=1e-6)
    assert first.mass == pytest.approx(second.mass, abs=1e-3)
    gaps = cdist(*(np.c_[body.spheres.joints, body.spheres.centres, body.spheres.radii] for body in (first, second)))
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 1e-6


@pytest.mark.parametrize("seed", range(12))
def test_the_body_is_the_same_however_the_file_is_written(read, seed):
    rng, template = random.Random(seed), (SOMA, SMPL)[seed % 2]
    plain = read(capsule_humanoid(template, Y_UP, scale=0.9), template.name)
    np.testing.assert_allclose(plain.rest, 0.9 * template.rest, atol=1e-6)
    np.testing.assert_allclose(hinge_table(plain), hinge_table(template), atol=1e-9)
    style = {key: rng.random() < 0.5 for key in ("radians", "nested", "flip")}
    rename = rng.choice([str.upper, "robot/{}_link".format, "mixamorig:{}".format])
    axes, posed = rng.choice([Y_UP, FACING_X, FACING_MINUS_Y]), seed if seed > 2 else None
    other = capsule_humanoid(template, axes, 0.9, seed=posed, rename=rename, **style)
    assert_same_body(plain, read(other, template.name))


@pytest.mark.parametrize("name", SKELETON_NAMES)
def test_our_own_posed_humanoids_come_back(read, name):
    shipped, model = load_skeleton(name), new_model("ours")
    table = hinge_table(shipped)
    angles = np.random.default_rng(1).uniform(table[:, 1], table[:, 2])
    add_humanoid(model, pose_at(shipped, angles))
    skeleton = read(model, name)
    np.testing.assert_allclose(skeleton.rest, shipped.rest, atol=1e-6)
    np.testing.assert_allclose(hinge_table(skeleton), np.c_[table[:, :3], angles], atol=1e-6)
    np.testing.assert_allclose(skeleton.rest_centres, shipped.rest_centres, atol=1e-6)
    np.testing.assert_allclose(skeleton.flesh, shipped.flesh, atol=1e-5)
    assert skeleton.spheres.parts == shipped.spheres.parts
    assert skeleton.mass == pytest.approx(shipped.mass, abs=0.1)
    assert any("counts as relaxed" in warning for warning in skeleton.warnings)


@needs_shared
def test_unitrees_g1_is_read_without_its_meshes():
    skeleton = skeleton_of(Settings(skeleton="g1", humanoid=str(SHARED / "kimodo" / "g1.xml")))
    np.testing.assert_allclose(skeleton.rest, G1.rest, atol=1e-4)
    np.testing.assert_allclose(hinge_table(skeleton), hinge_table(G1), atol=2e-4)
    assert (skeleton.mass, skeleton.standing_height) == pytest.approx((G1.mass, G1.standing_height), abs=0.005)
    assert not skeleton.warnings
    assert plan_scene(scene_of(Chair=chair(height=0.4)), Settings("g1", str(SHARED / "kimodo" / "g1.xml"))).accepted


def test_hinges_in_another_order_move_as_in_mujoco(read):
    model = capsule_humanoid(SOMA, Y_UP, radians=True)
    for body in (named(model, "body", name) for name in ("Chest", "LeftLeg", "RightFoot")):
        body[:3] = body[2], body[1], body[0]
    wrist = named(model, "body", "LeftHand")
    wrist[:3] = wrist[2], wrist[0]
    skeleton, compiled = read(model), mujoco.MjModel.from_xml_string(tostring(model, encoding="unicode"))
    data = mujoco.MjData(compiled)
    data.qpos[7:] = np.random.default_rng(3).uniform(*compiled.jnt_range[1:].T)
    mujoco.mj_kinematics(compiled, data)
    angles = []
    for joint in skeleton.joints:
        own = np.flatnonzero(compiled.jnt_bodyid == compiled.body(joint.name).id) if joint.hinges else ()
        by_axis = {compiled.jnt_axis[hinge].argmax(): data.joint(hinge).qpos[0] for hinge in own}
        angles += [by_axis.get(hinge.axis, 0.0) for hinge in joint.hinges]
    pose = pose_at(skeleton, angles)
    for index, joint in enumerate(skeleton.joints):
        if joint.part:
            np.testing.assert_allclose(pose.positions[index], data.body(joint.name).xpos, atol=1e-8)
            np.testing.assert_allclose(pose.global_rotations[index].ravel(), data.body(joint.name).xmat, atol=1e-8)
    assert degrees_of(skeleton, "LeftHand") == [("y", 0, 0), ("z", -65, 70), ("x", -100, 75)]
    assert not any("approximately" in warning for warning in skeleton.warnings)


def test_flexion_on_the_middle_hinge_is_approximated_with_a_warning(read):
    model = capsule_humanoid(SOMA)
    hip = named(model, "body", "LeftLeg")
    hip[:2] = hip[1], hip[0]
    skeleton = read(model)
    assert degrees_of(skeleton, "LeftLeg") == degrees_of(SOMA, "LeftLeg")
    assert re.search("of LeftLeg in .* approximately", skeleton.warnings[-1])


@pytest.mark.parametrize(
    ("tag", "attributes", "expected"),
    [
        ("position", {"inheritrange": "0.5"}, (37, 111)),
        ("position", {"inheritrange": "1.5"}, (0, 148)),
        ("position", {"ctrlrange": f"-1 {np.pi / 2}"}, (0, 90)),  # radians, though the file is in degrees
        ("position", {"ctrlrange": f"-1 {np.pi / 2}", "gear": "2", "kp": "80"}, (0, 45)),
        ("intvelocity", {"inheritrange": "0.5", "ctrlrange": "-0.1 0.1"}, (37, 111)),
        ("position", {}, (0, 148)),
        ("motor", {"ctrlrange": "-1 1"}, (0, 148)),
    ],
)
def test_a_servos_range_narrows_its_hinge(read, tag, attributes, expected):
    model = capsule_humanoid(SOMA, seed=4, nested=True)
    SubElement(SubElement(model, "actuator"), tag, attributes, joint="LeftShin_0")
    assert degrees_of(read(model), "LeftShin") == [("x", *expected)]


def test_ref_may_renumber_a_t_pose(read):
    model = capsule_humanoid(SOMA)
    named(model, "joint", "LeftShin_0").attrib |= {"ref": "90", "range": "90 200", "springref": "100"}
    skeleton = read(model)
    assert degrees_of(skeleton, "LeftShin") == [("x", 0, 110)]
    assert skeleton.joints[SOMA.index("LeftShin")].hinges[0].relaxed == pytest.approx(np.radians(10))


def test_ball_joints_and_knees_that_bend_both_ways(read):
    model = capsule_humanoid(SOMA)
    named(model, "body", "LeftLeg")[:3] = [Element("joint", type="ball", range="0 45")]
    named(model, "joint", "LeftShin_0").set("range", "-150 140")
    skeleton = read(model)
    assert degrees_of(skeleton, "LeftLeg") == [("x", -45, 30), ("z", -30, 45), ("y", -40, 45)]
    assert degrees_of(skeleton, "LeftShin") == [("x", -10, 140)]


@pytest.mark.parametrize(
    ("template", "style"), [(SOMA, {"axes": FACING_MINUS_Y}), (SMPL, {"rename": as_protomotions_names_smpl})]
)
def test_a_humanoid_in_protomotions_style_sits(tmp_path, template, style):
    model = capsule_humanoid(template, scale=0.94, free=True, **style)
    result = plan_scene(scene_of(Chair=chair()), Settings(template.name, saved(model, tmp_path / "a.xml")))
    (pose,) = (slot.pose for slot in result.accepted)
    np.testing.assert_allclose(hinge_table(pose.skeleton), hinge_table(template), atol=1e-9)
    assert pose.skeleton.mass == pytest.approx(mujoco.MjModel.from_xml_path(str(tmp_path / "a.xml")).body_mass.sum())
    heights = pose.sphere_centres[:, 2] - pose.skeleton.spheres.radii
    assert heights[pose.skeleton.spheres_of("left_thigh", "pelvis")].min() == pytest.approx(0.43, abs=0.025)
    assert abs(heights.min()) < 0.015
    assert any("Kimodo animates its own body" in warning for warning in result.warnings)


def test_tighter_limits_change_the_pose_and_then_reject_it(tmp_path):
    def sit(knees, hips="-130 30"):
        model = capsule_humanoid(SOMA)
        for side in ("Left", "Right"):
            named(model, "joint", f"{side}Shin_0").set("range", knees)
            named(model, "joint", f"{side}Leg_0").set("range", hips)
        return plan_scene(scene_of(Chair=chair()), Settings(humanoid=saved(model, tmp_path / f"{knees} {hips}.xml")))

    usual, stiff = sit("0 148"), sit("0 65")
    bends = [np.degrees(result.accepted[0].pose.hinge_angles(SOMA.index("LeftShin"))[0]) for result in (usual, stiff)]
    assert bends[0] > 72 and bends[1] < 65.01
    assert "tighter limits on LeftShin, RightShin" in stiff.warnings[0]
    assert not sit("0 10", hips="-15 30").accepted


@pytest.mark.parametrize(
    ("geom", "solid"),
    [
        ('type="capsule" size=".05 .15"', trimesh.creation.capsule(0.3, 0.05)),
        ('type="box" size=".08 .11 .07"', trimesh.creation.box((0.16, 0.22, 0.14))),
        ('type="cylinder" size=".05 .12"', trimesh.creation.cylinder(0.05, 0.24)),
        ('type="ellipsoid" size=".05 .07 .12"', trimesh.creation.icosphere().apply_scale((0.05, 0.07, 0.12))),
        ('type="mesh" mesh="cone"', trimesh.creation.cone(0.07, 0.25)),
    ],
)
def test_spheres_fill_a_geom_and_stay_within_it(geom, solid):
    mesh = f'<asset><mesh name="cone" vertex="{" ".join(map(str, solid.vertices.ravel()))}"/></asset>'
    model = mujoco.MjModel.from_xml_string(f"<mujoco>{mesh}<worldbody><geom {geom}/></worldbody></mujoco>")
    rows = spheres_in(model, 0)
    centres = Rotation.from_quat(np.roll(model.geom_quat[0], -1)).apply(rows[:, :3]) + model.geom_pos[0]
    gaps = (cdist(trimesh.sample.sample_surface(solid, 2000, seed=0)[0], centres) - rows[:, 3]).min(axis=1)
    assert gaps.min() > -0.001 and gaps.mean() < 0.015 and len(rows) <= 30


def test_a_missing_mesh_is_stood_in_for_until_it_is_there(tmp_path):
    model = capsule_humanoid(SOMA)
    SubElement(assets := SubElement(model, "asset"), "mesh", file="shin.stl")
    SubElement(assets, "texture", name="gone", type="2d", file="gone.png")
    named(model, "body", "LeftShin").find("geom").attrib = {"type": "mesh", "mesh": "shin", "pos": "0 0 -0.2"}
    settings = Settings(humanoid=saved(model, tmp_path / "a.xml"))
    skeleton = skeleton_of(settings)
    assert re.search("mesh files of 1 .* spheres stand in.* estimated", " ".join(skeleton.warnings))
    radii = [body.spheres.radii[body.spheres_of("left_shin")] for body in (skeleton, SOMA)]
    np.testing.assert_allclose(*radii)
    trimesh.creation.box((0.06, 0.06, 0.3)).export(tmp_path / "shin.stl")
    skeleton = skeleton_of(settings)
    assert not skeleton.warnings
    assert skeleton.spheres.radii[skeleton.spheres_of("left_shin")].max() == pytest.approx(0.03, abs=1e-4)


@pytest.mark.parametrize(
    ("tag", "name", "attributes", "cause"),
    [
        ("body", "LeftShin", {"pos": "0 0 -43"}, "in metres"),
        ("body", "LeftShin", {"pos": "0 0 nan"}, "not finite|cannot read"),
        ("body", "Hips", {"pos": "1e308 0 0"}, "huge or not finite"),
        ("joint", "LeftShin_0", {"axis": "1 0 0"}, "no hinge that bends LeftShin"),
        ("joint", "LeftShin_0", {"axis": "1 1 0"}, "'LeftShin_0' is 45° off"),
        ("joint", "LeftShin_0", {"colour": "red"}, "MuJoCo cannot read it: .*colour"),
    ],
)
def test_a_bad_humanoid_gets_one_line(read, tag, name, attributes, cause):
    model = capsule_humanoid(SOMA)
    named(model, tag, name).attrib |= attributes
    with pytest.raises(FileError, match=cause) as error:
        read(model)
    assert "\n" not in str(error.value)


def test_other_files_are_named_for_what_they_are(read, tmp_path):
    with pytest.raises(FileError, match="its names fit the skeleton smpl or smplx"):
        read(capsule_humanoid(SMPL))
    with pytest.raises(FileError, match="no tree of bodies"):
        read(Element("mujoco"))
    with pytest.raises(FileError, match="no such file"):
        skeleton_of(Settings(humanoid=str(tmp_path / "gone.xml")))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_damage_gives_a_sound_body_or_one_line(tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    rng, whole, refused = random.Random(seed), tostring(capsule_humanoid(SOMA, nested=True, seed=seed)), 0
    words = list(re.finditer(rb"[-\w.]+", whole))
    for number in range(30):
        first, last = rng.choice(words).span()
        odd = rng.choice([b"", b"nan", b"inf", b"-1", b"0", b"1e30", b"1e-30", b"7", b"\xff", b"<", b"\0", b"ball"])
        (path := tmp_path / f"{number}.xml").write_bytes(whole[:first] + odd + whole[last:] * (rng.random() > 0.05))
        try:
            skeleton = skeleton_of(Settings(humanoid=str(path)))
        except FileError as error:
            refused += 1
            assert "\n" not in str(error)
        else:
            assert_same_body(skeleton, stored_skeleton(body_document(skeleton)))
    assert 0 < refused < 30
    assert {path.suffix for path in tmp_path.iterdir()} == {".xml"}


def test_a_damaged_stored_body_gets_one_line():
    rng, refused, text = random.Random(0), 0, json.dumps(body_document(G1))
    for _ in range(150):
        inner = document = json.loads(text)
        while inner is document or (isinstance(inner, list | dict) and inner and rng.random() < 0.8):
            holder, key = inner, rng.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
            inner = holder[key]
        holder[key] = rng.choice([None, [], {}, "x", -1, 2, [[]], True, float("nan")])
        try:
            assert np.isfinite(stored_skeleton(document).stature)
        except SmartSocketsError:
            refused += 1
    assert refused > 100


def test_a_clip_outlives_its_humanoid_and_goes_stale_with_it(tmp_path, capsys):
    inner = capsule_humanoid(SOMA, scale=0.95)
    saved(inner, tmp_path / "body.xml")
    (tmp_path / "all.xml").write_text('<mujoco><include file="body.xml"/></mujoco>')
    scene = write_glb(scene_of(Chair=chair()), tmp_path / "room.glb")

    def is_kept():
        flags = ["--out", str(tmp_path / "out"), "--humanoid", str(tmp_path / "all.xml"), "--jobs", "0"]
        assert main(["export", str(scene), *flags]) == 0
        return "unchanged" in capsys.readouterr().out

    assert [is_kept(), is_kept()] == [False, True]
    named(inner, "joint", "Head_0").set("range", "-5 5")
    saved(inner, tmp_path / "body.xml")
    assert not is_kept()
    solved = skeleton_of(Settings(humanoid=str(tmp_path / "all.xml")))
    (tmp_path / "body.xml").unlink()
    (document,) = (tmp_path / "out").rglob("primitive_constraints.json")
    assert load(document)["body"]["format"] == 1
    assert_same_body(ClipFolder.open(document).skeleton, solved)
    assert main(["simulate", str(document.parent)]) == 0
    from_scene = skeleton_of(Settings(humanoid=str(document.with_name("scene.xml"))))
    np.testing.assert_allclose(from_scene.rest, solved.rest, atol=1e-6)


def test_near_misses_come_back_on_the_humanoid_that_they_were_found_for(tmp_path):
    settings = Settings(humanoid=saved(capsule_humanoid(SOMA, scale=0.95), tmp_path / "body.xml"))
    result = plan_scene(scene_of(Chair=chair()), settings)
    write_scene(result, tmp_path / "out")
    (tmp_path / "body.xml").unlink()
    _, (inspection,) = read_report(tmp_path / "out" / "report.json")
    found, miss = result.slots[0].candidates.nearest_misses()[0].pose, inspection.misses[0].pose
    assert_same_body(miss.skeleton, found.skeleton)
    np.testing.assert_allclose(miss.positions, found.positions, atol=1e-4)


def test_an_export_goes_stale_with_the_files_that_only_the_blend_names(blender, tmp_path, capsys):
    def is_kept():
        assert main(["export", str(tmp_path / "room.blend"), "--out", str(tmp_path / "out")]) == 0
        return "unchanged" in capsys.readouterr().out

    def add_clip(name):
        (tmp_path / "clips" / name).parent.mkdir(parents=True)
        write_motion(tmp_path / "clips" / name, Poses(SOMA, np.tile((0, 1.0, 0), (40, 1)), at_rest))

    at_rest = np.tile(np.eye(3), (40, len(SOMA.names), 1, 1))
    add_clip("first.npz")
    saved(capsule_humanoid(SOMA), tmp_path / "body.xml")
    blender_thing(blender, "Chair", chair())
    stored = blender.context.scene.smart_sockets
    stored.humanoid, stored.library = str(tmp_path / "body.xml"), str(tmp_path / "clips")
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    assert [is_kept(), is_kept()] == [False, True]
    saved(capsule_humanoid(SOMA, scale=0.95), tmp_path / "body.xml")
    assert not is_kept()
    add_clip("more/second.npz")
    assert not is_kept()


def test_blender_solves_and_shows_the_humanoid(blender, tmp_path):
    from smart_sockets import scene_from_blender
    from smart_sockets.addon.character import mannequin

    blender_thing(blender, "Chair", chair())
    context, path = blender.context, saved(capsule_humanoid(SOMA), tmp_path / "a.xml")
    usual = [vertex.co[:] for vertex in mannequin.ensure(context, SOMA).children[0].data.vertices]
    (tmp_path / "settings.json").write_text('{"humanoid": "a.xml"}')
    blender.ops.smart_sockets.load_settings(filepath=str(tmp_path / "settings.json"))
    assert (context.scene.smart_sockets.humanoid, context.scene.smart_sockets.beside_json) == (path, "")
    skeleton = skeleton_of(scene_from_blender().settings)
    rig = mannequin.ensure(context, skeleton)
    assert [vertex.co[:] for vertex in rig.children[0].data.vertices] != usual  # though the bones are the same
    assert mannequin.fits(rig, skeleton) and not mannequin.fits(rig, SOMA)
    (tmp_path / "a.xml").unlink()
    assert_same_body(mannequin.skeleton_of_rig(rig), skeleton)
    mannequin.set_pose(rig, mannequin.read_pose(context, 1.0), 1.0)
