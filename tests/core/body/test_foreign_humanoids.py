"""MJCF humanoids that lack some of a skeleton's hinges, or whose names say nothing, against MuJoCo's kinematics."""

from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import mujoco
import numpy as np
import pytest
from humanoids import FACING_MINUS_Y, Y_UP, capsule_humanoid, saved, text
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from smart_sockets import Settings, plan_scene
from smart_sockets.core.base.errors import FileError
from smart_sockets.core.body.angles import angles_of, hinges_of, poses_at
from smart_sockets.core.body.catalogue import load_skeleton, skeleton_of, stored_skeleton
from smart_sockets.core.body.document import body_document
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.physics.humanoid import add_humanoid
from smart_sockets.core.physics.mjcf import new_model
from support import chair, scene_of

SOMA = load_skeleton("soma")
G1 = load_skeleton("g1")
MARKS = {"Leg": "c", "Shin": "d", "Foot": "e", "Arm": "a", "ForeArm": "b"}


def puppet(has_feet=True, has_arms=True):
    """Its root is its chest and head. Its arms hang, its forearms hold its hands, and its feet are balls."""

    def arm(side, y):
        return f"""
        <body name="a{side}" pos="0 {0.19 * y} 0.1">
          <joint axis="0 1 0" range="-160 50"/><joint axis="{y} 0 0" range="-20 150"/>
          <joint axis="0 0 1" range="-80 80"/>
          <geom type="capsule" fromto="0 0 0 0 0 -0.26" size="0.04"/>
          <body name="b{side}" pos="0 0 -0.28">
            <joint axis="0 1 0" range="-140 0"/><geom type="capsule" fromto="0 0 0 0 0 -0.31" size="0.035"/>
          </body>
        </body>"""

    def leg(side, y):
        foot = f'<body name="e{side}" pos="0 0 -0.43"><geom size="0.06"/></body>'
        return f"""
        <body name="c{side}" pos="0 {0.1 * y} -0.05">
          <joint axis="0 1 0" range="-125 25"/><joint axis="{y} 0 0" range="-15 40"/>
          <joint axis="0 0 1" range="-30 30"/>
          <geom type="capsule" fromto="0 0 0 0 0 -0.38" size="0.065"/>
          <body name="d{side}" pos="0 0 -0.42">
            <joint axis="0 1 0" range="0 135"/><geom type="capsule" fromto="0 0 0 0 0 -0.36" size="0.05"/>
            {foot * has_feet}
          </body>
        </body>"""

    return fromstring(f"""
    <mujoco><worldbody><body name="top" pos="0 0 1.3"><freejoint/>
      <geom type="box" size="0.09 0.14 0.14"/><geom pos="0 0 0.29" size="0.1"/>
      {(arm(1, 1) + arm(2, -1)) * has_arms}
      <body name="bottom" pos="0 0 -0.34">
        <joint axis="0 1 0" pos="0 0 0.14" range="-50 10"/>
        <geom type="capsule" fromto="0 -0.07 0 0 0.07 0" size="0.11"/>
        {leg(1, 1)}{leg(2, -1)}
      </body>
    </body></worldbody></mujoco>""")


def named(model, name, tag="body"):
    return model.find(f".//{tag}[@name='{name}']")


def turned(model, name, degrees):
    named(model, name).set("quat", text(np.roll(Rotation.from_rotvec(degrees, degrees=True).as_quat(), 1)))
    return model


def read(tmp_path, model, **settings):
    path = tmp_path / f"{len(list(tmp_path.iterdir()))}.xml"
    return skeleton_of(Settings(humanoid=saved(model, path), **settings))


def range_in_degrees(skeleton, joint, axis):
    (hinge,) = (hinge for hinge in skeleton.joints[skeleton.index(joint)].hinges if hinge.axis == "xyz".index(axis))
    return np.degrees([hinge.low, hinge.high]).round(1).tolist()


def farthest_miss(model, pose):
    """Metres by which the file's own model, within its ranges, misses one of the pose's joints."""
    compiled = mujoco.MjModel.from_xml_string(tostring(model, encoding="unicode"))
    data = mujoco.MjData(compiled)
    sides = (("Left", 1), ("Right", 2))
    bodies = [compiled.body(f"{letter}{number}").id for _, number in sides for letter in MARKS.values()]
    wanted = pose.positions[[pose.skeleton.index(side + joint) for side, _ in sides for joint in MARKS]]
    wanted = wanted - wanted.mean(axis=0)

    def misses(angles):
        data.qpos[7:] = angles
        mujoco.mj_kinematics(compiled, data)
        reached = data.xpos[bodies] - data.xpos[bodies].mean(axis=0)
        return (Rotation.align_vectors(wanted, reached)[0].apply(reached) - wanted).ravel()

    low, high = compiled.jnt_range[1:].T
    return np.abs(least_squares(misses, (low + high) / 2, bounds=(low, high)).fun).max()


@pytest.mark.parametrize("turn", [(0, 0, 0), (0, 0, 180), (70, -40, 110)])
def test_a_model_with_its_root_in_the_chest_sits_as_its_own_hinges_can(tmp_path, turn):
    model = turned(puppet(), "top", turn)
    result = plan_scene(scene_of(Chair=chair()), Settings(humanoid=saved(model, tmp_path / "a.xml")))
    (pose,) = (slot.pose for slot in result.accepted)
    skeleton = pose.skeleton
    assert farthest_miss(model, pose) < 0.003
    assert skeleton.is_character and skeleton.stature == pytest.approx(1.69, abs=0.002)
    assert range_in_degrees(skeleton, "Spine1", "x") == [-10, 50]  # the file turns the pelvis, and we the chest
    assert range_in_degrees(skeleton, "LeftLeg", "x") == [-125, 25]
    assert range_in_degrees(skeleton, "RightLeg", "z") == [-40, 15]
    assert range_in_degrees(skeleton, "LeftForeArm", "y") == [-140, 0]
    assert range_in_degrees(skeleton, "LeftFoot", "x") == [0, 0]
    assert skeleton.spheres.radii[skeleton.spheres_of("head")].tolist() == [0.1]
    warnings = " ".join(result.warnings)
    assert "left_thigh=c1" in warnings and "limits of LeftArm, RightArm in" in warnings and "geom" not in warnings
    assert stored_skeleton(body_document(skeleton)).spine == skeleton.spine


def test_another_rest_pose_only_shifts_the_ranges(tmp_path):
    plain = read(tmp_path, puppet())
    posed = puppet()
    for name, degrees in {"c1": (0, -40, 0), "d1": (0, 30, 0), "a2": (-50, 0, 0), "b2": (0, -80, 0)}.items():
        turned(posed, name, degrees)
    skeleton = read(tmp_path, posed)
    np.testing.assert_allclose(skeleton.rest, plain.rest, atol=0.01)
    assert range_in_degrees(skeleton, "LeftLeg", "x") == pytest.approx([-165, -15], abs=0.5)
    assert range_in_degrees(skeleton, "LeftShin", "x") == pytest.approx([30, 165], abs=0.5)
    assert range_in_degrees(skeleton, "RightForeArm", "y") == pytest.approx([80, 180], abs=0.5)


@pytest.mark.parametrize("style", [{"axes": Y_UP}, {"axes": FACING_MINUS_Y, "nested": True, "flip": True, "seed": 2}])
def test_a_renamed_humanoid_has_the_limbs_that_its_names_would_give(tmp_path, style):
    model = capsule_humanoid(SOMA, rename=lambda name: f"n{SOMA.index(name)}", **style)
    skeleton = read(tmp_path, model)
    joints = [joint for limb in SOMA.limbs for joint in SOMA.joints_of(limb)]
    np.testing.assert_allclose(skeleton.rest[joints], SOMA.rest[joints], atol=0.003)
    for bound in ("low", "high"):
        np.testing.assert_allclose(*(getattr(hinges_of(body), bound)[joints] for body in (skeleton, SOMA)), atol=3e-3)


def test_a_foot_that_is_written_on_tiptoe_is_laid_on_its_sole(tmp_path):
    model = capsule_humanoid(SOMA, rename=lambda name: f"n{SOMA.index(name)}")
    plain = read(tmp_path, model)
    skeleton = read(tmp_path, turned(model, f"n{SOMA.index('LeftFoot')}", (0, 35, 0)))
    assert skeleton.standing_height == pytest.approx(plain.standing_height, abs=0.005)
    assert range_in_degrees(skeleton, "LeftFoot", "x") == pytest.approx([-3, 80], abs=2)


def test_known_names_in_an_a_pose_are_read_by_shape(tmp_path):
    skeleton = read(tmp_path, turned(capsule_humanoid(SOMA), "LeftArm", (-50, 0, 0)))
    assert skeleton.is_character and any("no T-pose" in warning for warning in skeleton.warnings)
    np.testing.assert_allclose(*(body.rest[SOMA.index("LeftHand")] for body in (skeleton, SOMA)), atol=0.005)


def test_what_is_no_humanoid_is_told_the_roles_that_it_lacks(tmp_path):
    with pytest.raises(FileError, match="no bone was found for left_upper_arm, left_forearm"):
        read(tmp_path, puppet(has_arms=False))
    with pytest.raises(FileError, match=r"no bone was found for .*left_foot"):
        read(tmp_path, puppet(has_feet=False))
    on_all_fours = turned(puppet(), "top", (0, 90, 0))
    for name, degrees in {"a1": -90, "a2": -90, "c1": -45, "c2": -45}.items():
        turned(on_all_fours, name, (0, degrees, 0))
    with pytest.raises(FileError, match="no bone was found for left_upper_arm"):
        read(tmp_path, on_all_fours)
    with pytest.raises(FileError, match="with a human skeleton, any humanoid is read by its shape"):
        read(tmp_path, puppet(), skeleton="g1")


def test_the_user_may_name_a_body_for_a_role(tmp_path):
    model = puppet()
    for name, x in (("skull", 0.0), ("lamp", 0.05)):
        SubElement(SubElement(named(model, "top"), "body", name=name, pos=f"{x} 0 0.3"), "geom", size=f"{0.1 - x}")
    heads = [read(tmp_path, model, bones=bones).rest[SOMA.index("Head"), 2] for bones in ({}, {"head": "lamp"})]
    assert heads[1] - heads[0] == pytest.approx(0.05)
    with pytest.raises(FileError, match="lump"):
        read(tmp_path, model, bones={"head": "lump"})


def robot_without(*joints):
    """The G1 with only its hinges named. A missing link's geoms and children go to the link above."""
    model = new_model("robot")
    add_humanoid(model, poses_at(G1, np.zeros((1, len(G1.joints), 3)))[0])
    for section in ("actuator", "contact", "keyframe"):
        model.remove(model.find(section))
    for name in joints:
        body = named(model, name)
        parent = model.find(f".//body[@name='{name}']/..")
        parent.remove(body)
        for child in (*body.findall("geom"), *body.findall("body")):
            child.set("pos", text(sum(np.array(one.get("pos").split(), float) for one in (body, child))))
            parent.append(child)
    for number, body in enumerate(model.iter("body")):
        for hinge in body.findall("joint"):
            hinge.set("name", body.get("name").replace("skel", "joint"))
        body.set("name", f"part{number}")
    return model


def test_a_robot_is_matched_by_its_hinges_and_those_that_it_lacks_are_locked(tmp_path):
    lacking = ("waist_roll_skel", "waist_pitch_skel", "left_wrist_pitch_skel", "left_wrist_yaw_skel")
    model = robot_without(*lacking)
    result = plan_scene(scene_of(Chair=chair(height=0.4)), Settings("g1", saved(model, tmp_path / "a.xml")))
    (pose,) = (slot.pose for slot in result.accepted)
    assert f"lacks {', '.join(lacking)}, which are locked" in result.warnings[0]
    angles = dict(zip(G1.names, angles_of(Poses.of([pose]))[0, :, 0], strict=True))
    np.testing.assert_allclose([angles[name] for name in lacking], 0, atol=1e-5)
    compiled = mujoco.MjModel.from_xml_path(str(tmp_path / "a.xml"))
    data = mujoco.MjData(compiled)
    data.qpos[:7] = *pose.root_position, *np.roll(Rotation.from_matrix(pose.global_rotations[0]).as_quat(), 1)
    data.qpos[7:] = [angles[compiled.joint(own).name.replace("joint", "skel")] for own in range(1, compiled.njnt)]
    mujoco.mj_kinematics(compiled, data)
    gaps = np.linalg.norm(data.geom_xpos[:, None] - pose.sphere_centres, axis=2)
    assert gaps.min(axis=1).max() < 1e-4
    assert sorted(pose.skeleton.spheres.parts) == sorted(G1.spheres.parts)


def test_a_robot_needs_its_knees_and_its_hinges_in_order(tmp_path):
    swapped = robot_without()
    first, second = (named(swapped, f"waist_{kind}_joint", "joint") for kind in ("yaw", "roll"))
    first.set("name", "waist_roll_joint")
    second.set("name", "waist_yaw_joint")
    with pytest.raises(FileError, match="must hang from"):
        read(tmp_path, swapped, skeleton="g1")
    with pytest.raises(FileError, match="no body for g1's left_knee_skel"):
        read(tmp_path, robot_without("left_knee_skel"), skeleton="g1")


def test_a_foot_of_contact_points_gets_a_body_on_the_same_sole(tmp_path):
    model = robot_without()
    foot = model.find(".//joint[@name='left_ankle_roll_joint']/..")
    foot[1:] = [Element("geom", size="0.004", pos=f"{x} -0.031 {z}") for x in (-0.03, 0.03) for z in (-0.05, 0.12)]
    skeleton = read(tmp_path, model, skeleton="g1")
    own = skeleton.spheres_of("left_foot")
    assert len(own) == 4 + len(G1.spheres_of("left_foot"))
    assert (skeleton.spheres.centres[own, 1] - skeleton.spheres.radii[own]).min() == pytest.approx(-0.035)
