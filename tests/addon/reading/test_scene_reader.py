"""However a chair is built in Blender, a person sits on it in the same way, or a message says why not."""

import re
from functools import cache
from math import pi

import numpy as np
import pytest

import smart_sockets
from smart_sockets import Settings, SmartSocketsError, plan_scene
from smart_sockets.core.settings import SitRule
from support import blender_thing, chair, scene_of, slab

SAME, CLOSE = 0.005, 0.04  # metres at any joint: where the surfaces are the chair's own, and where they differ a little
PART_NAMES = ("Seat", "Leg", "Leg", "Leg", "Leg", "Back")
FORMS = []
ALIKE = Settings(sit=SitRule(habits=0))  # habits follow from a chair's name


@cache
def clean_joints():
    (result,) = plan_scene(scene_of(Chair=chair()), ALIKE).accepted
    return result.pose.positions


def assert_seated(result, places=((0, 0, 0),), within=SAME):
    assert [slot.reasons for slot in result.slots] == [()] * len(places), result.proposals
    poses = sorted((slot.pose.positions for slot in result.slots), key=lambda joints: joints[0, 0])
    for joints, place in zip(poses, places, strict=True):
        assert np.linalg.norm(joints - place - clean_joints(), axis=1).max() < within


def form(places=((0, 0, 0),), within=SAME, warning=None):
    def collect(build):
        FORMS.append(pytest.param(build, places, within, warning, id=build.__name__))
        return build

    return collect


def planned():
    return plan_scene(smart_sockets.scene_from_blender(), ALIKE)


def linked(bpy, name, data=None, collection=None, **properties):
    item = bpy.data.objects.new(name, data)
    (collection or bpy.context.scene.collection).objects.link(item)
    for key, value in properties.items():
        setattr(item, key, value)
    return item


def instance_of(bpy, source, name="Instance", **properties):
    return linked(bpy, name, instance_type="COLLECTION", instance_collection=source, **properties)


def parts(bpy, bounds=None, **properties):
    return [blender_thing(bpy, n, [box], **properties) for n, box in zip(PART_NAMES, bounds or chair(), strict=True)]


def chair_collection(bpy):
    collection = bpy.data.collections.new("Kit")
    blender_thing(bpy, "Chair", chair(), collection)
    return collection


def parts_collection(bpy):
    collection = bpy.data.collections.new("Kit")
    parts(bpy, collection=collection)
    return collection


def from_library(bpy, collection, path):
    bpy.data.libraries.write(str(path), {collection})
    bpy.data.batch_remove([collection, *collection.all_objects])
    with bpy.data.libraries.load(str(path), link=True) as (available, wanted):
        wanted.collections = available.collections
    return wanted.collections[0]


def crate(bpy, **properties):
    """It fills the space above the seat."""
    return blender_thing(bpy, "Crate", [((-0.5, -0.8, 0), (0.5, 0.5, 1.6))], **properties)


def reshaped(bpy, change):
    item = blender_thing(bpy, "Chair", chair())
    points, faces = [v.co[:] for v in item.data.vertices], [p.vertices[:] for p in item.data.polygons]
    points, faces = change(np.array(points), np.array(faces))
    item.data.clear_geometry()
    item.data.from_pydata(points.tolist(), [], faces.tolist())


def scatter(bpy, source, places, realize=False):
    """Geometry nodes that put an object or a collection on each of some points."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kind = "Object" if isinstance(source, bpy.types.Object) else "Collection"
    info, copies = tree.nodes.new(f"GeometryNode{kind}Info"), tree.nodes.new("GeometryNodeInstanceOnPoints")
    info.inputs[kind].default_value = source
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], copies.inputs["Points"])
    tree.links.new(info.outputs[-1], copies.inputs["Instance"])
    last = tree.nodes.new("GeometryNodeRealizeInstances" if realize else "NodeReroute")
    tree.links.new(copies.outputs[0], last.inputs[0])
    tree.links.new(last.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    item = linked(bpy, "Scatter", bpy.data.meshes.new("Points"))
    item.data.from_pydata(places, [], [])
    item.modifiers.new("Scatter", "NODES").node_group = tree
    return item


def extruded_outline(bpy, name, box, **properties):
    (x0, y0, z0), (x1, y1, z1) = box
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, curve.fill_mode, curve.extrude = "2D", "BOTH", (z1 - z0) / 2
    spline = curve.splines.new("POLY")
    spline.points.add(3)
    spline.points.foreach_set("co", [x0, y0, 0, 1, x1, y0, 0, 1, x1, y1, 0, 1, x0, y1, 0, 1])
    spline.use_cyclic_u = True
    return linked(bpy, name, curve, location=(0, 0, (z0 + z1) / 2), **properties)


ROW = ((-3, 0, 0), (0, 0, 0), (3, 0, 0))
PAIR = ((0, 0, 0), (3, 0, 0))


@form()
def plain(bpy, folder):
    blender_thing(bpy, "Chair", chair())


@form(places=[(1, 2, 0)])
def centimetre_units(bpy, folder):
    bpy.context.scene.unit_settings.scale_length = 0.01
    blender_thing(bpy, "Chair", np.multiply(chair(), 100), location=(100, 200, 0))


@form()
def unapplied_scale(bpy, folder):
    blender_thing(bpy, "Chair", np.multiply(chair(), 1000), scale=(0.001,) * 3)


@form()
def non_uniform_scale(bpy, folder):
    blender_thing(bpy, "Chair", np.divide(chair(), (4, 0.2, 2)), scale=(4, 0.2, 2))


@form()
def mirrored_scale(bpy, folder):
    blender_thing(bpy, "Chair", np.multiply(chair(), (1, -1, 1)), scale=(1, -1, 1))


@form()
def modelled_lying_down(bpy, folder):
    blender_thing(bpy, "Chair", np.array(chair())[..., [0, 2, 1]] * (1, 1, -1), rotation_euler=(pi / 2, 0, 0))


@form()
def origin_at_a_corner(bpy, folder):
    blender_thing(bpy, "Chair", np.subtract(chair(), (0.23, 0.23, 0.9)), location=(0.23, 0.23, 0.9))


@form()
def origin_off_the_mesh(bpy, folder):
    blender_thing(bpy, "Chair", np.subtract(chair(), (30, -20, 7)), location=(30, -20, 7))


@form()
def scaled_and_turned_parent(bpy, folder):
    parent = linked(bpy, "Group", scale=(2, 4, 0.5), rotation_euler=(0, 0, pi), location=(2, 0, 0))
    blender_thing(bpy, "Chair", np.divide(chair(), (-2, -4, 0.5)), parent=parent, location=(1, 0, 0))


@form(places=[(1, 0, 0)], warning="Hidden objects are left out: Crate")
def hidden_parent(bpy, folder):
    blender_thing(bpy, "Chair", chair(), parent=crate(bpy, location=(1, 0, 0), hide_viewport=True))


@form()
def parts_under_an_empty(bpy, folder):
    parts(bpy, parent=linked(bpy, "Chair"))


@form(places=[(1, 0, 0)])
def parts_under_a_hidden_empty(bpy, folder):
    parts(bpy, parent=linked(bpy, "Chair", location=(1, 0, 0), hide_viewport=True))


@form()
def loose_parts(bpy, folder):
    parts(bpy)


@form()
def parts_under_the_seat(bpy, folder):
    seat, *others = parts(bpy)
    for item in others:
        item.parent = seat


@form()
def mirror_modifier(bpy, folder):
    half = [((max(low[0], 0), *low[1:]), high) for low, high in chair() if high[0] > 0]
    blender_thing(bpy, "Chair", half).modifiers.new("Mirror", "MIRROR")


@form(places=PAIR, within=CLOSE)
def array_modifier(bpy, folder):
    array = blender_thing(bpy, "Chair", chair()).modifiers.new("Array", "ARRAY")
    array.use_relative_offset, array.use_constant_offset, array.constant_offset_displace = False, True, (3, 0, 0)


def carved(bpy, **cutter_properties):
    _, *legs, _ = chair()
    block = blender_thing(bpy, "Chair", [((-0.23, -0.23, 0.42), (0.23, 0.23, 0.9))])
    cutter = blender_thing(bpy, "Cutter", [((-0.5, -0.5, 0.45), (0.5, 0.19, 1.2))], **cutter_properties)
    block.modifiers.new("Carve", "BOOLEAN").object = cutter
    blender_thing(bpy, "Legs", legs, parent=block)
    return cutter


@form()
def boolean_with_a_wire_cutter(bpy, folder):
    carved(bpy, display_type="WIRE", hide_render=True)


@form()
def boolean_with_a_wire_cutter_that_still_renders(bpy, folder):
    carved(bpy, display_type="WIRE")


@form()
def boolean_with_a_hidden_cutter(bpy, folder):
    carved(bpy).hide_set(True)


@form()
def drawn_as_a_box_to_save_time(bpy, folder):
    blender_thing(bpy, "Chair", chair(), display_type="BOUNDS")


@form(within=CLOSE)
def bevelled_curves(bpy, folder):
    for name, box in zip(PART_NAMES, chair(), strict=True):
        extruded_outline(bpy, name, np.add(box, [[0.004], [-0.004]])).data.bevel_depth = 0.004


@form(places=PAIR)
def instanced_curves(bpy, folder):
    collection = bpy.data.collections.new("Kit")
    for name, box in zip(PART_NAMES, chair(), strict=True):
        extruded_outline(bpy, name, box, collection=collection)
    for place in PAIR:
        instance_of(bpy, collection, location=place)


@form(places=PAIR)
def node_instances_of_an_object(bpy, folder):
    scatter(bpy, chair_collection(bpy).objects[0], PAIR)


@form(places=PAIR)
def node_instances_of_a_collection(bpy, folder):
    scatter(bpy, parts_collection(bpy), PAIR)


@form(places=PAIR, within=CLOSE)
def realized_node_instances(bpy, folder):
    scatter(bpy, chair_collection(bpy), PAIR, realize=True)


@form(places=PAIR)
def instances_on_vertices(bpy, folder):
    points = linked(bpy, "Points", bpy.data.meshes.new("Points"), instance_type="VERTS")
    points.data.from_pydata(PAIR, [], [])
    blender_thing(bpy, "Chair", chair(), parent=points)


@form(places=PAIR)
def collection_instances(bpy, folder):
    collection = chair_collection(bpy)
    collection.instance_offset = collection.objects[0].location = (5, 5, 0)
    for place in PAIR:
        instance_of(bpy, collection, location=place)


@form(places=PAIR)
def an_original_and_its_instance(bpy, folder):
    collection = chair_collection(bpy)
    bpy.context.scene.collection.children.link(collection)
    instance_of(bpy, collection, location=PAIR[1])


@form(places=PAIR)
def instances_of_an_excluded_collection(bpy, folder):
    collection = parts_collection(bpy)
    bpy.context.scene.collection.children.link(collection)
    bpy.context.view_layer.layer_collection.children["Kit"].exclude = True
    for place in PAIR:
        instance_of(bpy, collection, location=place)


@form(places=PAIR)
def nested_instances(bpy, folder):
    collection, row = parts_collection(bpy), bpy.data.collections.new("Row")
    for x, y, z in PAIR:
        instance_of(bpy, collection, collection=row, location=(x, y - 1, z))
    instance_of(bpy, row, "Row", location=(0, 1, 0))


@form(places=PAIR)
def library_instances(bpy, folder):
    collection = from_library(bpy, chair_collection(bpy), folder / "kit.blend")
    for place in PAIR:
        instance_of(bpy, collection, location=place)


@form(places=PAIR)
def nested_library_instances(bpy, folder):
    collection, row = from_library(bpy, parts_collection(bpy), folder / "kit.blend"), bpy.data.collections.new("Row")
    for place in PAIR:
        instance_of(bpy, collection, collection=row, location=place)
    instance_of(bpy, row, "Row")


@form(warning="Hidden objects are left out: Crate, Crate.001, Crate.002")
def hidden_obstacles(bpy, folder):
    blender_thing(bpy, "Chair", chair())
    crate(bpy, hide_viewport=True)
    crate(bpy).hide_set(True)
    bpy.context.scene.collection.children.link(collection := bpy.data.collections.new("Spare"))
    crate(bpy, collection=collection)
    bpy.context.view_layer.layer_collection.children["Spare"].exclude = True


@form(warning="Hidden objects are left out: Instance")
def a_hidden_instance(bpy, folder):
    collection = chair_collection(bpy)
    instance_of(bpy, collection, "Shown")
    instance_of(bpy, collection, location=(3, 0, 0)).hide_set(True)


@form(within=CLOSE)
def open_faces(bpy, folder):
    def without_undersides(points, faces):
        return points, faces[~np.isin(np.arange(len(faces)) % 12, (8, 9))]

    reshaped(bpy, without_undersides)


@form()
def doubled_faces(bpy, folder):
    reshaped(bpy, lambda points, faces: (np.r_[points, points], np.r_[faces, faces[:, ::-1] + len(points)]))


@form()
def inside_out_faces(bpy, folder):
    reshaped(bpy, lambda points, faces: (points, faces[:, ::-1]))


@form()
def degenerate_faces_and_stray_vertices(bpy, folder):
    line = [(0, -1, 0.5), (0, -2, 0.5), (0, -3, 0.5), (0, 0, -40)]
    reshaped(bpy, lambda points, faces: (np.r_[points, line], np.r_[faces, [np.arange(3) + len(points)]]))
    linked(bpy, "Nothing", bpy.data.meshes.new("Nothing"))
    crate(bpy, scale=(0, 0, 0))


@form()
def on_a_plane(bpy, folder):
    blender_thing(bpy, "Chair", chair())
    bpy.ops.mesh.primitive_plane_add(size=10)
    bpy.context.object.select_set(False)


@form(places=[(0, 0, 0.015)])
def on_a_rug(bpy, folder):
    blender_thing(bpy, "Floor", slab())
    blender_thing(bpy, "Rug", [((-1, -1.5, 0), (1, 1, 0.015))])
    blender_thing(bpy, "Chair", chair(), location=(0, 0, 0.015))


@form(places=[(0, 0, 0.015)], within=CLOSE)
def on_a_small_rug(bpy, folder):
    blender_thing(bpy, "Floor", slab())
    blender_thing(bpy, "Rug", [((-0.5, -0.9, 0), (0.5, 0.5, 0.015))])
    blender_thing(bpy, "Chair", chair(), location=(0, 0, 0.015))


@form(places=[(0, 0, 0.015)], within=CLOSE)
def loose_parts_on_a_small_rug_with_no_floor(bpy, folder):
    blender_thing(bpy, "Rug", [((-0.5, -0.9, 0), (0.5, 0.5, 0.015))])
    parts(bpy, location=(0, 0, 0.015))


@form(places=[(0, 0, 0), (0.1, 0, 3)])
def on_two_storeys(bpy, folder):
    blender_thing(bpy, "House", [*slab(), *slab(top=3), *slab(top=6)])
    blender_thing(bpy, "Downstairs", chair())
    blender_thing(bpy, "Upstairs", chair(), location=(0.1, 0, 3))


@form()
def in_a_closed_room(bpy, folder):
    blender_thing(bpy, "Room", [((-2.2, -3, 0), (2.2, 1.5, 2.5))])
    blender_thing(bpy, "Chair", chair())


@form(places=[(5000, -5000, 300)])
def far_from_the_origin(bpy, folder):
    blender_thing(bpy, "Floor", slab(), location=(5000, -5000, 300))
    blender_thing(bpy, "Chair", chair(), location=(5000, -5000, 300))


@form(places=[(5000, -5000, 300)], within=CLOSE)
def far_from_the_origin_with_transforms_applied(bpy, folder):
    blender_thing(bpy, "Floor", np.add(slab(), (5000, -5000, 300)))
    blender_thing(bpy, "Chair", np.add(chair(), (5000, -5000, 300)))


@pytest.mark.parametrize(("build", "places", "within", "warning"), FORMS)
def test_the_pose_is_the_clean_chairs(blender, tmp_path, build, places, within, warning):
    build(blender, tmp_path)
    detected = planned()
    assert_seated(detected, places, within)
    assert detected.warnings == ((f"{warning}.",) if warning else ())

    blender.ops.smart_sockets.find()
    stored = smart_sockets.scene_from_blender()
    assert len(stored.slots) == len(places)
    assert_seated(plan_scene(stored, ALIKE), places, within)

    blender.ops.smart_sockets.find()
    assert smart_sockets.scene_from_blender().slots == stored.slots


@pytest.mark.parametrize("height", [45, 0.2])
@pytest.mark.parametrize("in_parts", [False, True])
def test_a_chair_of_the_wrong_size_gets_the_factor(blender, capfd, height, in_parts):
    bounds = list(np.multiply(chair(), height / 0.9))
    parts(blender, bounds, parent=linked(blender, "Chair")) if in_parts else blender_thing(blender, "Chair", bounds)
    result = planned()
    (warning,) = result.warnings
    assert not result.accepted
    assert float(re.search(r"--scale ([\d.]+\d)", warning)[1]) == pytest.approx(0.9 / height, rel=0.05)
    assert blender.ops.smart_sockets.find() == {"FINISHED"}
    assert not smart_sockets.scene_from_blender().slots


def test_text_is_an_obstacle(blender):
    blender_thing(blender, "Chair", chair())
    sign = linked(blender, "Sign", blender.data.curves.new("Sign", "FONT"), rotation_euler=(pi / 2, 0, 0))
    sign.data.body, sign.data.extrude, sign.data.align_x, sign.location = "WWW", 0.1, "CENTER", (0, -0.42, 0)
    blender.context.view_layer.update()
    scene = smart_sockets.scene_from_blender()
    assert [item.name for item in scene.solids] == ["Chair", "Sign"]
    assert np.ptp(scene["Sign"].bounds_world, axis=0)[1] == pytest.approx(0.2, abs=1e-4)
    (result,) = plan_scene(scene, ALIKE, object_name="Chair").slots
    assert result.reasons[0].obstacle == "Sign"


def test_awkward_names_are_kept_and_get_folders_of_their_own(blender, tmp_path):
    names = ["../a/b.c", '..\\a "b" <c&>', "椅子: [red]🪑"]
    for name, place in zip(names, ROW, strict=True):
        blender_thing(blender, name, chair(), location=place)
    blender.ops.smart_sockets.find()
    result = planned()
    assert_seated(result, ROW)
    assert {slot.slot.object for slot in result.slots} == set(names)
    report = smart_sockets.write_scene(result, tmp_path / "out")
    assert len({entry["folder"] for entry in report["primitives"]}) == len(list(tmp_path.rglob("scene.xml"))) == 3


def test_nested_instances_hang_from_their_own_instancer_and_curves_hold_their_surface(blender):
    kit, row = blender.data.collections.new("Kit"), blender.data.collections.new("Row")
    seat = extruded_outline(blender, "Seat", chair()[0], collection=kit)
    blender_thing(blender, "Leg", chair()[1], kit, parent=seat)
    for name in "AB":
        instance_of(blender, kit, name, collection=row)
    instance_of(blender, row, "Row")
    assert {item.name: item.parent for item in smart_sockets.scene_from_blender().solids} == {
        "Row/A/Seat": "Row/A",
        "Row/A/Leg": "Row/A/Seat",
        "Row/B/Seat": "Row/B",
        "Row/B/Leg": "Row/B/Seat",
    }


def test_a_real_object_keeps_a_name_that_an_instance_would_take(blender):
    instance_of(blender, chair_collection(blender), "A")
    blender_thing(blender, "A/Chair", chair(), location=(3, 0, 0))
    scene = smart_sockets.scene_from_blender()
    assert len(scene.solids) == 2
    assert scene["A/Chair"].object_to_world[0, 3] == 3


@pytest.mark.parametrize("modifier", [None, "TRIANGULATE"])
def test_edit_mode_shows_the_mesh_as_it_is_being_edited(blender, modifier):
    import bmesh

    item = blender.context.view_layer.objects.active = blender_thing(blender, "Chair", chair())
    linked(blender, "Twin", item.data, location=(3, 0, 0))
    scatter(blender, item, [(6, 0, 0)])
    if modifier:
        item.modifiers.new("Modifier", modifier)
    blender.ops.object.mode_set(mode="EDIT")
    mesh = bmesh.from_edit_mesh(item.data)
    bmesh.ops.translate(mesh, verts=mesh.verts, vec=(0, 1, 0))
    bmesh.update_edit_mesh(item.data)
    assert_seated(planned(), [(0, 1, 0), (3, 1, 0), (6, 1, 0)])
    assert item.mode == "EDIT"


def test_a_vertex_that_is_not_a_number_names_its_object(blender):
    blender_thing(blender, "Chair", chair()).data.vertices[0].co.x = float("nan")
    with pytest.raises(SmartSocketsError, match=r"'Chair'.*NaN"):
        smart_sockets.scene_from_blender()


def test_parents_nested_past_the_limit_are_refused(blender):
    parent = None
    for number in range(1200):
        parent = linked(blender, f"{9999 - number}", parent=parent, hide_viewport=number < 1199)
    with pytest.raises(SmartSocketsError, match="limit of 100 levels"):
        smart_sockets.scene_from_blender()


def test_a_linked_object_that_cannot_store_sockets_still_seats_a_person(blender, tmp_path):
    blender.context.scene.collection.children.link(
        from_library(blender, chair_collection(blender), tmp_path / "k.blend")
    )
    assert blender.ops.smart_sockets.find() == {"FINISHED"}
    assert not smart_sockets.scene_from_blender().slots
    assert_seated(planned())


def test_a_reader_shares_meshes_and_reads_again_only_what_changed(blender):
    from smart_sockets.addon.reading.scene_reader import SceneReader

    first = blender_thing(blender, "First", chair())
    twin = linked(blender, "Twin", first.data, location=(3, 0, 0))
    blender_thing(blender, "Copy", chair(), location=(6, 0, 0))
    instance_of(blender, chair_collection(blender), location=(9, 0, 0))
    reader = SceneReader()
    before = reader.read(blender.context).geometry
    assert len(before.solids) == 4 and len({item.mesh for item in before.solids}) == 1
    assert reader.read(blender.context, set()).geometry is before
    assert reader.read(blender.context).geometry is before

    twin.location.y = 2
    moved = reader.read(blender.context, set()).geometry
    assert moved["Twin"].object_to_world[1, 3] == 2
    assert moved["Twin"].mesh is before["Twin"].mesh and moved["First"] is before["First"]

    first.data.vertices[0].co.z = -1
    first.data.update()
    edited = reader.read(blender.context, {first.session_uid, twin.session_uid}).geometry
    assert edited["First"].mesh is edited["Twin"].mesh
    assert edited["First"].bounds_world[0, 2] == -1 and edited["Copy"] is before["Copy"]


@pytest.mark.parametrize(
    "build", [plain, collection_instances, node_instances_of_an_object, node_instances_of_a_collection]
)
def test_the_live_reading_follows_mesh_edits(blender, tmp_path, build):
    from smart_sockets.operators.base import live_for

    build(blender, tmp_path)
    for lowest in (0, -1, -2, -3):
        for mesh in (mesh for mesh in blender.data.meshes if mesh.polygons):
            mesh.vertices[0].co.z = lowest
            mesh.update()
        assert set(live_for(blender.context).reading.geometry.solid_bounds_world[:, 0, 2]) == {lowest}
