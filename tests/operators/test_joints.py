"""Joints from Blender's constraints, and those that an artist sets, in real bpy. Blender says where things go."""

from math import radians

import numpy as np
import pytest
from jointed_room import CUPBOARD, CUPBOARD_DOOR, CUPBOARD_HANDLE
from people import import_person
from played import census

import smart_sockets
from smart_sockets.addon.motion import playback
from smart_sockets.addon.reading.file_readers import BLENDER_READERS
from smart_sockets.addon.session import get_session
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.pose import Pose
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.plan.motion import Motion
from smart_sockets.core.results import plan_of
from smart_sockets.core.scene.articulation import articulated, jointed
from support import blender_thing, chair

HINGE = np.array([-0.298, -0.272, 0.0])
SKEW = np.arctan(0.01 / 0.298)  # from the door's face to the middle of its thickness, where the handles are
DOOR = np.array([*CUPBOARD_DOOR, *CUPBOARD_HANDLE])


def read():
    return smart_sockets.scene_from_blender()


def choose(bpy, item, *others):
    for one in bpy.context.scene.objects:
        one.select_set(one in (item, *others))
    bpy.context.view_layer.objects.active = item


def limit(item, kind, letter, low, high, space):
    constraint = item.constraints.new(f"LIMIT_{kind}")
    constraint.owner_space = space
    for switch in ("use_limit",) if kind == "ROTATION" else ("use_min", "use_max"):
        setattr(constraint, f"{switch}_{letter}", True)
    setattr(constraint, f"min_{letter}", low)
    setattr(constraint, f"max_{letter}", high)
    return constraint


def assert_goes_as_blender_has_it(item, channel, index, shut, opened):
    """`shut` and `opened` are past the limits, so that Blender's constraint stops it."""
    scene = read()
    for value, setting in ((0.0, shut), (scene[item.name].joint.range[1], opened)):
        getattr(item, channel)[index] = setting
        ours = scene.with_joint_at(item.name, value)[item.name]
        assert ours.vertices_world() == pytest.approx(read()[item.name].vertices_world(), abs=1e-4)


@pytest.mark.parametrize(("unit", "mirror"), [(1, 1), (0.01, -1)])
def test_a_limit_rotation_under_a_parent_is_a_hinge_that_is_ajar(blender, unit, mirror):
    blender.context.scene.unit_settings.scale_length = unit
    scale = np.array([mirror, 1, 1]) / unit
    case = blender_thing(blender, "Case", CUPBOARD, location=(3, 1, 0), rotation_euler=(0, 0, 2), scale=scale)
    door = blender_thing(blender, "Door", DOOR - HINGE, parent=case, location=HINGE, rotation_euler=(0, 0, -0.4))
    limit(door, "ROTATION", "z", -1.8, 0, "LOCAL")
    joint = read()["Door"].joint
    assert (joint.kind, joint.source, *joint.range, joint.value) == pytest.approx(("hinge", "file", 0, 1.8, 0.4))
    assert_goes_as_blender_has_it(door, "rotation_euler", 2, 0.2, -2.0)


def test_a_door_shuts_where_its_frame_is_and_not_at_the_worlds_zero(blender):
    turn = (0, 0, radians(90))
    blender_thing(blender, "Case", CUPBOARD - HINGE, rotation_euler=turn)
    door = blender_thing(blender, "Door", DOOR - HINGE, rotation_euler=(0, 0, radians(20)))
    constraint = limit(door, "ROTATION", "z", 0, radians(90), "WORLD")
    assert read()["Door"].joint.value == pytest.approx(radians(70), abs=1e-4)
    assert_goes_as_blender_has_it(door, "rotation_euler", 2, 1.7, -0.1)
    constraint.enabled = False
    assert read()["Door"].joint is None


def test_a_limit_in_a_custom_space_is_read_by_the_command_too(blender, tmp_path):
    case = blender_thing(blender, "Case", CUPBOARD - HINGE, rotation_euler=(0, 0, 2))
    door = blender_thing(blender, "Door", DOOR - HINGE, rotation_euler=(0, 0, 1.7))
    limit(door, "ROTATION", "z", -1.5, 0, "CUSTOM").space_object = case
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    assert_goes_as_blender_has_it(door, "rotation_euler", 2, 2.2, 0.3)
    joint = smart_sockets.read_scene(tmp_path / "a.blend", readers=BLENDER_READERS)["Door"].joint
    assert (*joint.range, joint.value) == pytest.approx((0, 1.5, 0.3), abs=1e-4)


def test_a_limit_location_is_a_slide_in_metres(blender):
    blender.context.scene.unit_settings.scale_length = 0.5
    case = blender_thing(blender, "Case", CUPBOARD, rotation_euler=(0, 0, 1), scale=(2, 3, 2))
    drawer = blender_thing(blender, "Drawer", DOOR - (0, 1, 0), parent=case, location=(0, 0.7, 0))
    limit(drawer, "LOCATION", "y", 0.6, 1.0, "LOCAL")
    joint = read()["Drawer"].joint
    assert (joint.kind, *joint.range, joint.value) == pytest.approx(("slide", 0, 0.6, 0.45), abs=1e-4)
    assert_goes_as_blender_has_it(drawer, "location", 1, 2, -2)
    limit(drawer, "LOCATION", "x", 0, 1, "LOCAL")
    assert read()["Drawer"].joint is None


@pytest.mark.parametrize(("kind", "is_first"), [("HINGE", False), ("HINGE", True), ("SLIDER", False), ("SLIDER", True)])
def test_a_rigid_body_constraint_opens_as_far_as_bullet_lets_it(blender, kind, is_first):
    post = blender_thing(blender, "Post", [((0, 0, -2), (0.1, 0.1, -1.9))])
    door = blender_thing(blender, "Door", [((-0.4, -0.02, -1), (0.4, 0.02, 1))], location=(0.4, 0, 0))
    for item, role in ((post, "PASSIVE"), (door, "ACTIVE")):
        choose(blender, item)
        blender.ops.rigidbody.object_add(type=role)
    door.rigid_body.linear_damping = 0.8
    blender.ops.object.empty_add()
    blender.ops.rigidbody.constraint_add(type=kind)
    link = blender.context.object.rigid_body_constraint
    link.object1, link.object2 = (door, post) if is_first else (post, door)
    link.use_limit_ang_z = link.use_limit_lin_x = True
    link.limit_ang_z_lower = link.limit_lin_x_lower = 0
    link.limit_ang_z_upper = link.limit_lin_x_upper = 0.9
    opened = read().with_joint_at("Door", 0.9)["Door"].object_to_world
    blender.context.scene.gravity = 20 * (opened[:3, 3] - (0.4, 0, 0)) * ((0, 1, 0) if kind == "HINGE" else 1)
    for frame in range(1, 60):
        blender.context.scene.frame_set(frame)
    assert np.array(door.matrix_world) == pytest.approx(opened, abs=0.02)


@pytest.fixture
def cupboard(blender):
    blender_thing(blender, "Case", CUPBOARD)
    blender_thing(blender, "Handle", CUPBOARD_HANDLE)
    choose(blender, blender_thing(blender, "Door", CUPBOARD_DOOR))
    return blender


def world_joint(name="Door"):
    item = read()[name]
    return item.joint.transformed(item.object_to_world)


def test_a_drag_stores_what_was_found_with_the_change_and_it_lasts(cupboard, tmp_path):
    door = cupboard.data.objects["Door"]
    blender_thing(cupboard, "Chair", chair(), location=(2, 0, 0)).select_set(True)
    cupboard.ops.smart_sockets.find()
    cupboard.ops.smart_sockets.solve()
    assert read()["Door"].joint is None and not get_session().live.results.stale
    choose(cupboard, door)
    cupboard.ops.smart_sockets.drag_joint(handle="joint_most", location=HINGE + np.array([0.5, -0.5, 0.6]))
    assert get_session().live.results.stale
    assert np.array_equal(door.matrix_world, np.eye(4))
    cupboard.context.scene.cursor.location = (1, 2, 3)
    cupboard.ops.object.origin_set(type="ORIGIN_CURSOR")
    cupboard.data.objects["Handle"].name = "Pull"
    cupboard.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    cupboard.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    joint = world_joint()
    assert (joint.source, joint.riders) == ("artist", ("Pull",))
    assert (*joint.pivot[:2], *joint.axis, *joint.range) == pytest.approx(
        (*HINGE[:2], 0, 0, -1, 0, radians(45) + SKEW), abs=1e-4
    )


def test_a_joint_outlasts_applying_a_mirror_and_serves_each_instance(cupboard):
    cupboard.ops.smart_sockets.set_joint(kind="hinge")
    cupboard.data.objects["Door"].scale.x = -2
    before = world_joint()
    cupboard.ops.object.transform_apply()
    assert (*world_joint().pivot, *world_joint().axis) == pytest.approx((*before.pivot, 0, 0, 1), abs=1e-5)
    kit = cupboard.data.collections.new("Kit")
    for item in list(cupboard.context.scene.objects):
        kit.objects.link(item)
    cupboard.ops.object.collection_instance_add(collection="Kit", location=(3, 0, 0))
    assert world_joint("Kit/Door").riders == ("Kit/Handle",)
    assert world_joint("Kit/Door").pivot[0] == pytest.approx(before.pivot[0] + 3)


def test_each_handle_and_button_sets_its_own_figure(cupboard):
    operators = cupboard.ops.smart_sockets
    operators.drag_joint(handle="joint_shut", location=HINGE + np.array([1, np.tan(0.3 + SKEW), 0]))
    assert (world_joint().value, world_joint().range[1]) == pytest.approx((0.3, radians(110) + 0.3), abs=1e-4)
    operators.drag_joint(handle="joint_pivot", location=(0.31, -0.28, 0.5))
    assert world_joint().pivot[:2] == pytest.approx((0.298, -0.272), abs=1e-4)
    operators.set_joint_axis(axis="flip")
    assert world_joint().axis == pytest.approx((0, 0, 1))
    operators.drag_joint(handle="joint_axis", location=(1.3, -0.2, 0.7))
    assert world_joint().axis == pytest.approx((1, 0, 0), abs=1e-5)
    operators.set_joint(kind="slide")
    operators.drag_joint(handle="joint_most", location=(0, -0.672, 0))
    assert (*world_joint().axis, *world_joint().range) == pytest.approx((0, -1, 0, 0, 0.41), abs=0.011)
    choose(cupboard, cupboard.data.objects["Door"], cupboard.data.objects["Case"])
    operators.set_riders()
    assert world_joint().riders == ("Case",)
    operators.set_joint(kind="none")
    assert jointed(articulated(read())) == []
    operators.set_joint(kind="found")
    assert jointed(articulated(read())) == ["Door"]


def test_a_plain_board_starts_on_its_left_edge_and_a_bad_joint_is_named(blender):
    board = blender_thing(blender, "Board", [((0, 0, 0), (0.5, 0.02, 0.5))], rotation_euler=(0, 0, 0.3))
    choose(blender, board)
    blender.ops.smart_sockets.set_joint(kind="hinge")
    opened = read().with_joint_at("Board", np.pi / 2)["Board"].object_to_world
    assert opened[:2, [0, 3]].T.ravel() == pytest.approx((np.sin(0.3), -np.cos(0.3), 0, 0), abs=1e-4)
    board.smart_sockets.joint.axis = (0, 0, 0)
    assert (read()["Board"].joint, "has no length" in read().warnings[0]) == (None, True)
    board.smart_sockets.joint.format = 2
    assert "newer" in read().warnings[0]
    with pytest.raises(RuntimeError, match="newer"):
        blender.ops.smart_sockets.set_joint(kind="found")


def swinging(scene, part):
    moves = scene[part].joint.moves_world(scene[part].object_to_world, np.linspace(0, 1, 31))
    skeleton = load_skeleton()
    poses = Poses.of([Pose(skeleton, np.zeros(3), skeleton.tilts)] * 31)
    return Motion(poses, {name: moves @ scene[name].object_to_world for name in scene.moving_with(part)})


def test_a_leaf_of_a_joined_mesh_plays_by_a_stand_in_and_is_separated_when_asked(blender):
    whole = blender_thing(blender, "Cupboard", [*CUPBOARD, *DOOR], location=(1, 2, 0), rotation_euler=(0, 0, 1))
    whole.data.uv_layers.new()
    twin = blender.data.objects.new("Twin", whole.data)
    choose(blender, whole)
    found = articulated(read())
    expected = found.with_joint_at("Cupboard (leaf 1)", 1.0)["Cupboard (leaf 1)"].vertices_world()
    before = census(blender)
    blender.context.scene.render.fps = 30
    reading = get_session().refreshed_live(blender.context).reading
    finish(playback.show(blender.context, reading, "Opening", swinging(found, "Cupboard (leaf 1)"), 1))
    blender.context.scene.frame_set(31)
    leaf, rest = (blender.data.objects[f"{name} (moving)"] for name in ("Cupboard (leaf 1)", "Cupboard"))
    assert [leaf.matrix_world @ vertex.co for vertex in leaf.data.vertices] == pytest.approx(expected, abs=1e-4)
    assert (len(rest.data.polygons), whole.display_type) == (60, "WIRE")
    blender.ops.smart_sockets.clear_playback()
    assert (census(blender), whole.display_type) == (before, "TEXTURED")

    blender.ops.smart_sockets.separate_leaves()
    leaf = blender.context.object
    assert [len(item.data.polygons) for item in (whole, leaf, twin)] == [60, 48, 108]
    assert (leaf.parent, len(leaf.data.uv_layers)) == (whole, 1)
    assert read().with_joint_at(leaf.name, 1.0)[leaf.name].vertices_world() == pytest.approx(expected, abs=1e-4)


def test_an_mjcf_file_is_imported_with_its_joints(blender, tmp_path):
    (tmp_path / "a.xml").write_text("""<mujoco><worldbody><body name="Case" pos="1 0 0" euler="0 0 30"><geom size=".3"/>
        <body name="Drawer" pos="0 -.4 0"><joint type="slide" axis="0 1 0" range="-.5 0" ref="-.1"/>
        <geom type="box" size=".2 .1 .1"/></body></body></worldbody></mujoco>""")
    blender.context.scene.unit_settings.scale_length = 0.01
    blender.ops.smart_sockets.import_model(filepath=str(tmp_path / "a.xml"))
    ours, theirs = (
        scene.with_joint_at("Drawer", 0.5)["Drawer"] for scene in (read(), smart_sockets.read_scene(tmp_path / "a.xml"))
    )
    assert (ours.parent, ours.joint.source, ours.joint.range) == ("Case", "file", pytest.approx((0, 0.5)))
    assert ours.vertices_world() == pytest.approx(theirs.vertices_world(), abs=1e-5)


@pytest.mark.parametrize("is_joined", [False, True])
def test_an_opened_door_swings_in_the_preview_and_in_a_take(blender, tmp_path, is_joined):
    scene = blender.context.scene
    scene.smart_sockets.character, _ = import_person(blender, tmp_path / "person.glb", height=1.7, arm_drop=0.7)
    case = blender_thing(blender, "Case", [*CUPBOARD, *DOOR] if is_joined else CUPBOARD, rotation_euler=(0, 0, 1))
    name = "Case (leaf 1)" if is_joined else "Door"
    if not is_joined:
        door = blender_thing(blender, name, DOOR - HINGE, parent=case, location=HINGE, rotation_euler=(0, 0, -0.2))
        limit(door, "ROTATION", "z", -1.3, 0, "LOCAL")
    choose(blender, case)
    scene.smart_sockets.action = "open"
    blender.ops.smart_sockets.find()
    blender.ops.smart_sockets.preview()
    live = get_session().live
    plan = plan_of(live.reading.scene, live.shown, live.reading.settings)
    opened = plan.surroundings_at(plan.frame_count - 1).scene[name]
    assert opened.joint.value > 1

    def assert_is_open(item):
        found = np.array([item.matrix_world @ vertex.co for vertex in item.data.vertices])
        assert np.sort(found, axis=0) == pytest.approx(np.sort(opened.vertices_world(), axis=0), abs=1e-3)

    scene.frame_set(scene.frame_preview_end)
    assert_is_open(blender.data.objects[f"{name} (moving)"])
    if is_joined:
        blender.ops.smart_sockets.clear_playback()
        blender.ops.smart_sockets.separate_leaves()
        blender.ops.smart_sockets.preview()
    before = read()[name].joint
    blender.ops.smart_sockets.bake()
    assert_is_open(blender.data.objects[name])
    assert read()[name].joint == before
