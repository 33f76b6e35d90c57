"""URDF and MJCF as scenes. MuJoCo, reading each file by itself, says where things are."""

import json
import shutil

import mujoco
import numpy as np
import pytest
import trimesh

from smart_sockets import read_scene
from smart_sockets.core.base.errors import FileError
from smart_sockets.core.batch.discovery import find_scenes
from smart_sockets.core.commands.cli import main
from smart_sockets.core.scene.readers import ReadOptions, scene_files
from support import SHARED, chair, load, needs_shared, thing

LEAF = '<geom type="box" size=".4 .02 1" pos=".4 0 1"/>'


def mjcf(world, before=""):
    return f"<mujoco>{before}<worldbody>{world}</worldbody></mujoco>"


def door(joint, inside=""):
    return f'<body name="door" pos="1 2 0" euler="0 0 20"><joint {joint}/>{LEAF}{inside}</body>'


def urdf(shapes, joint='type="revolute"', limit='<limit lower="-1.5" upper="0" effort="1" velocity="1"/>'):
    return f"""<?xml version="1.0"?>
<robot name="r"><link name="frame"><visual><geometry><box size="1 .1 .1"/></geometry></visual></link>
<link name="door">{shapes}</link>
<joint name="j" {joint}><parent link="frame"/><child link="door"/><origin xyz="1 2 0" rpy="0 0 0.5"/>
<axis xyz="0 0 1"/>{limit}</joint></robot>"""


def shape(tag, geometry):
    return f'<{tag}><origin xyz=".4 0 1"/><geometry>{geometry}</geometry></{tag}>'


BOARD = shape("visual", '<box size=".8 .04 2"/>')


def written(folder, text, name="a.xml"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def wedge(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    trimesh.convex.convex_hull([(0, 0, 0), (0.8, 0, 0), (0, 0.3, 0), (0, 0, 2)]).export(path)


def reach_in_mujoco(model, data, body, directions):
    """How far a body's geoms reach along each direction."""
    found = []
    for geom in np.flatnonzero(model.geom_bodyid == model.body(body).id):
        local, size = directions @ data.geom_xmat[geom].reshape(3, 3), model.geom_size[geom]
        kind = mujoco.mjtGeom(model.geom_type[geom]).name[7:].lower()
        if kind == "mesh":
            mesh = model.geom_dataid[geom]
            own = (local @ model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]].T).max(axis=1)
        else:
            own = {
                "box": np.abs(local) @ size,
                "sphere": size[0],
                "ellipsoid": np.linalg.norm(local * size, axis=1),
                "capsule": size[0] + size[1] * np.abs(local[:, 2]),
                "cylinder": size[0] * np.linalg.norm(local[:, :2], axis=1) + size[1] * np.abs(local[:, 2]),
            }[kind]
        found.append(own + directions @ data.geom_xpos[geom])
    return np.max(found, axis=0)


def assert_same_shape(item, path, qpos=None, within=1e-5):
    model = mujoco.MjModel.from_xml_path(str(path))
    data = mujoco.MjData(model)
    if qpos is not None:
        data.qpos[0] = qpos
    mujoco.mj_kinematics(model, data)
    directions = trimesh.creation.icosphere(1).vertices
    ours = (item.vertices_world() @ directions.T).max(axis=0)
    assert ours == pytest.approx(reach_in_mujoco(model, data, item.name, directions), abs=within)


@pytest.mark.parametrize(
    ("joint", "compiler", "limits", "value", "shut", "opened"),
    [
        ('range="0 90"', "", (0, np.pi / 2), 0, 0, np.pi / 2),
        ('range="-90 0" ref="-30" pos=".1 0 0"', "", (0, np.pi / 2), np.pi / 6, 0, -np.pi / 2),
        ('range="-1.5 0.05"', '<compiler angle="radian"/>', (0, 1.5), 0, 0, -1.5),
        ('range="-2 1" ref=".5"', '<compiler angle="radian"/>', (-1, 2), -0.5, 0, -2),
        ('range="1 2.5" ref="1.2"', '<compiler angle="radian"/>', (0, 1.5), 0.2, 1, 2.5),
        ('range="1 2.5"', '<compiler angle="radian"/>', (0, 1.5), 0, 1, 2.5),
        ('axis="0 0 -1"', "", (-np.pi, np.pi), 0, 0, np.pi),
        ('type="slide" axis="2 0 0" range="-.6 0" ref="-.1"', "", (0, 0.6), 0.1, 0, -0.6),
        ('type="slide" axis="1 0 0"', "", (-0.8, 0.8), 0, 0, 0.8),
    ],
)
def test_zero_is_shut_and_more_is_more_open(tmp_path, joint, compiler, limits, value, shut, opened):
    path = written(tmp_path, mjcf(door(joint), compiler))
    scene = read_scene(path)
    found = scene["door"].joint
    assert (*found.range, found.value, found.source) == pytest.approx((*limits, value, "file"))
    assert_same_shape(scene.with_joint_at("door", 0)["door"], path, shut)
    assert_same_shape(scene.with_joint_at("door", limits[1])["door"], path, opened)


@pytest.mark.parametrize(
    "geom",
    [
        'type="sphere" size=".2"',
        'type="ellipsoid" size=".1 .2 .3" euler="10 20 30"',
        'type="capsule" size=".1" fromto="0 0 0 .3 .2 .5"',
        'type="cylinder" size=".2 .4" zaxis="1 1 0"',
        'class="wedge" pos=".1 .2 .3" axisangle="1 1 0 40"',
        'type="mesh" mesh="points"',
    ],
)
def test_each_shape_is_where_mujoco_has_it(tmp_path, geom):
    wedge(tmp_path / "parts" / "wedge.stl")
    assets = """<asset><mesh file="wedge.stl" scale="1 -2 .5" refpos=".1 0 .2" refquat="1 2 0 1"/>
        <mesh name="points" vertex="0 0 0 1 0 0 0 1 0 0 0 1"/></asset>"""
    written(tmp_path, f"<mujoco>{assets}</mujoco>", "more/assets.xml")
    before = """<compiler meshdir="parts"/><include file="more/assets.xml"/><!-- a ---- ruler -->
        <default><default class="wedge"><geom type="mesh" mesh="wedge"/></default></default>"""
    body = f'<frame euler="0 30 0"><body pos="1 0 0"><body name="it" pos="0 1 0"><geom {geom}/></body></body></frame>'
    path = written(tmp_path, mjcf(body, before))
    assert_same_shape(read_scene(path)["it"], path, within=0.006)
    assert {tmp_path / "more" / "assets.xml", tmp_path / "parts" / "wedge.stl"} < set(scene_files(path))


def test_attached_and_replicated_doors_each_have_their_joint(tmp_path):
    wedge(tmp_path / "kit" / "wedge.obj")
    body = door('range="0 90"', '<geom type="mesh" mesh="wedge"/>')
    written(tmp_path, mjcf(body, '<asset><mesh file="wedge.obj"/></asset>'), "kit/door.xml")
    world = '<replicate count="2" offset="2 0 0"><attach model="kit" body="door" prefix="a_"/></replicate>'
    path = written(tmp_path, mjcf(world, '<asset><model name="kit" file="kit/door.xml"/></asset>'))
    doors = [item for item in read_scene(path).objects if item.joint]
    assert len(doors) == 2
    for item in doors:
        assert_same_shape(item, path)


def test_levers_knobs_wheels_and_robots_are_no_doors_but_a_folding_leaf_is(tmp_path):
    lever = (
        '<body name="lever" pos=".7 0 1"><joint axis="0 1 0" range="0 45"/><geom type="box" size=".1 .1 .02"/></body>'
    )
    fold = f'<body name="fold" pos=".8 0 0"><joint range="-170 0"/>{LEAF}</body>'
    others = """<body name="knob"><joint range="0 270"/><geom size=".02"/></body>
        <body name="stool"><joint/><geom type="cylinder" size=".2 .03"/></body>
        <body name="box"><freejoint/><geom size=".2" mass="3"/></body>
        <body name="puck"><joint type="slide"/><joint/><geom size=".2"/></body>"""
    arm = f'<body><joint range="0 90"/>{LEAF}' * 4 + "</body>" * 4
    scene = read_scene(written(tmp_path, mjcf(door('range="0 90"', lever + fold) + others + arm)))
    assert [item.name for item in scene.objects if item.joint] == ["door", "fold"]
    assert scene.swept_with("door") == ["door", "lever", "fold"]
    assert scene["box"].mass == pytest.approx(3)
    assert "'puck'" in scene.warnings[0]


def test_what_is_drawn_is_read_and_a_plane_is_a_wide_floor(tmp_path):
    world = """<geom type="plane" size=".5 .5 1"/><geom name="wall" type="box" size="3 .1 1"/>
        <body name="twice"><geom size=".2" contype="0" conaffinity="0"/><geom type="box" size=".21 .21 .21"/></body>
        <body name="decal"><geom size=".3"/><geom size=".01" contype="0" conaffinity="0"/></body>
        <body name="hidden"><geom size=".1"/><geom size=".5" group="3"/></body>
        <body name="bare"><geom size=".4" group="3"/>
        <geom size="2" rgba="0 0 0 0" contype="0" conaffinity="0"/></body>"""
    scene = read_scene(written(tmp_path, mjcf(world)))
    sizes = {item.name: item.bounds_world[1, 0] for item in scene.objects}
    assert sizes == pytest.approx({"twice": 0.2, "decal": 0.3, "hidden": 0.1, "bare": 0.4, "wall": 3, "floor": 7})


def test_a_urdf_has_its_joint_at_any_scale_and_up_axis(tmp_path):
    path = written(tmp_path, urdf(BOARD + BOARD.replace("visual", "collision")), "a.urdf")
    scene = read_scene(path)
    assert (scene["door"].parent, scene["door"].joint.range, len(scene["door"].mesh.faces)) == ("frame", (0, 1.5), 12)
    assert_same_shape(scene.with_joint_at("door", 1.0)["door"], path, -1.0)
    path = written(tmp_path, urdf(BOARD, 'type="prismatic"'), "b.urdf")
    opened = read_scene(path, ReadOptions(up_axis="y", scale=0.5)).with_joint_at("door", 0.75)["door"]
    assert opened.object_to_world[:3, 3] == pytest.approx((0.5, 0.75, 1))
    endless = read_scene(written(tmp_path, urdf(BOARD, 'type="continuous"', ""), "c.urdf"))
    assert endless["door"].joint.range == (-np.pi, np.pi)


@pytest.mark.parametrize(("limit", "expected"), [("1e16", (-np.pi, np.pi)), ("0", None)])
def test_a_urdfs_huge_limits_are_none_and_equal_ones_lock_it(tmp_path, limit, expected):
    text = urdf(BOARD, limit=f'<limit lower="-{limit}" upper="{limit}" effort="1" velocity="1"/>')
    joint = read_scene(written(tmp_path, text, "a.urdf"))["door"].joint
    assert (joint and joint.range) == expected


@pytest.mark.parametrize(
    "name", ["meshes/w.obj", "meshes\\w.obj", "package://kit/meshes/w.obj", "package://meshes/w.obj"]
)
def test_a_urdfs_mesh_is_found_in_its_folder(tmp_path, name):
    wedge(tmp_path / "meshes" / "w.obj")
    scene = read_scene(written(tmp_path, urdf(shape("visual", f'<mesh filename="{name}" scale="1 1 .5"/>')), "a.urdf"))
    assert scene["door"].bounds_world[:, 2] == pytest.approx((1, 2))


def test_collision_shapes_stand_in_for_a_mesh_that_cannot_be_had(tmp_path):
    (tmp_path / "w.dae").write_text("<COLLADA/>")
    shapes = shape("visual", '<mesh filename="w.dae"/>') + BOARD.replace("visual", "collision")
    scene = read_scene(written(tmp_path, urdf(shapes), "a.urdf"))
    assert scene["door"].bounds_world[:, 2] == pytest.approx((0, 2))
    assert "'w.dae' is not OBJ" in scene.warnings[0]


def meshed(name):
    return urdf(shape("visual", f'<mesh filename="{name}"/>'))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (meshed("gone.obj"), "'gone.obj' is missing"),
        (meshed("../w.obj"), "outside the file's folder"),
        (meshed("package://kit/../w.obj"), "is missing|outside"),
        (meshed("link.obj"), "outside the file's folder"),
        (
            mjcf('<geom type="mesh" mesh="w"/>', '<compiler meshdir=".."/><asset><mesh file="w.obj"/></asset>'),
            "outside",
        ),
        (mjcf(LEAF, '<include file="../other.xml"/>'), "lies outside"),
        (mjcf(LEAF, '<asset><model name="m" file="../other.xml"/></asset>'), "lies outside"),
        (mjcf(LEAF, '<include file="a.xml"/>'), "past the limit"),
        (mjcf(LEAF, '<asset><model name="m" file="a.xml"/></asset>'), "past the limit"),
        ('<!DOCTYPE m [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><mujoco model="&b;"/>', "entities"),
        (mjcf('<replicate count="999">' * 3 + LEAF + "</replicate>" * 3), "past the limit"),
        (mjcf("<body>" * 200 + "</body>" * 200), "past the limit"),
        (urdf(BOARD).replace('parent link="frame"', 'parent link="door"'), "in a circle"),
        (urdf(BOARD)[:-30], "invalid XML"),
        (urdf('<xacro:leaf width="1"/>'), "xacro"),
        (mjcf('<geom size="0,5"/>'), "size"),
        (mjcf(door('ref="nan" range="0 90"')), "NaN"),
        (mjcf(LEAF, '<include file="../meshes/furniture.xml"/>'), "part of an export"),
        (mjcf(f'<body euler="0 nan 0">{LEAF}</body>'), "NaN"),
        (mjcf(LEAF, '<asset><mesh name="m" builtin="supertorus" params="1e5 1 1 1"/></asset>'), "under 1,000"),
        ("<svg/>", "neither MJCF nor URDF"),
        (mjcf(""), "no faces"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, words):
    wedge(tmp_path / "w.obj")
    written(tmp_path, mjcf(LEAF), "other.xml")
    path = written(tmp_path, text, "in/a.xml")
    (tmp_path / "in" / "link.obj").symlink_to(tmp_path / "w.obj")
    with pytest.raises(FileError, match=words):
        read_scene(path)


def test_a_folder_gives_its_models_but_not_their_parts_or_other_xml(tmp_path):
    seat = thing("Chair", chair())
    (tmp_path / "in").mkdir()
    trimesh.Trimesh(seat.mesh.vertices, seat.mesh.faces).export(tmp_path / "in" / "chair.obj")
    texts = {
        "room.xml": mjcf('<body name="Chair"><geom type="mesh" mesh="chair"/></body>', '<include file="door.xml"/>'),
        "door.xml": mjcf(door('range="0 90"'), '<asset><mesh file="chair.obj"/></asset>'),
        "package.xml": "<package><name>kit</name></package>",
        "defaults.xml": "<mujoco><default/></mujoco>",
        "robot.xml": mjcf('<geom type="plane" size="1 1 1"/>' + f"<body><joint/>{LEAF}" * 5 + "</body>" * 5),
    }
    for name, text in texts.items():
        written(tmp_path / "in", text, name)
    assert main(["export", str(tmp_path / "in"), "--out", str(tmp_path / "out"), "--jobs", "0", "--quiet"]) == 0
    (clip,) = (tmp_path / "out").glob("*/sit_*")
    assert [joint["object_id"] for joint in load(clip / "primitive_constraints.json")["joints"]] == ["door"]
    shutil.copy(clip / "scene.xml", tmp_path / "in")
    shutil.copy(clip.parent / "meshes" / "furniture.xml", tmp_path / "in")
    assert find_scenes([str(tmp_path)], {}) == [tmp_path / "in" / "room.xml"]


@needs_shared
def test_published_models_have_their_labelled_joints():
    folder = SHARED / "articulated"
    models = [model for model in json.loads((folder / "index.json").read_text())["models"] if "native" in model]
    assert len(find_scenes([str(folder / "native")], {})) == len(models) == 4
    for model in models:
        scene = read_scene(folder / model["native"])
        corners = np.concatenate([item.vertices_world() for item in scene.solids])
        assert np.ptp(corners, axis=0) == pytest.approx(model["size"], abs=2e-3)
        parts = [item for item in scene.objects if item.joint]
        for item, truth in zip(parts, model["parts"], strict=True):
            joint = item.joint.transformed(item.object_to_world)
            pivot = np.add(joint.pivot, model["native_to_glb_offset"])
            assert joint.kind == truth["type"]
            assert [*joint.axis, *joint.range, *pivot] == pytest.approx(
                truth["axis"] + truth["range"] + truth["pivot"], abs=1e-3
            )
