"""Sockets go out to each engine, and come back."""

import json
import re
import struct
from dataclasses import replace

import numpy as np
import pytest

import smart_sockets
from smart_sockets import ObjectSocket, Overrides, Slot, read_scene
from smart_sockets.core.base.coordinates import transform_points
from smart_sockets.core.base.stepwise import finish
from support import blender_thing, chair, files_in, sofa

ENGINES = ("UNREAL", "UNITY", "GODOT")
SEAT = {
    "seat_center": ObjectSocket((0.1, -0.05, 0.45), front=(0.6, -0.8, 0.0)),
    "front_floor_region": ObjectSocket((0.1, -0.5, 0.0), radius=0.3),
    "approach_region": ObjectSocket((0.2, -0.6, 0.0), radius=0.42),
}
FULL = Slot(
    action="sit",
    object="",
    name="slot2",
    sockets=SEAT,
    alternatives=({"seat_center": ObjectSocket((0.1, 0.05, 0.45), front=(0.0, 1.0, 0.0))},),
    tags=("sofa", "soft"),
    enabled=False,
    confidence=0.75,
    source="geometry",
    overrides=Overrides(
        pins={"left_hand": (0.3, 0.0, 0.6)},
        path=tuple((0.1 * step, -2.0 + 0.1 * step, 0.0) for step in range(12)),
        ignored_obstacles=('Tisch "groß"',),
        limits={"penetration": 0.03},
        side="left",
    ),
)
PLAIN = Slot(action="sit", object="", name="slot10", sockets=SEAT)


def seat(bpy, name, slots=(PLAIN,), bounds=None, **properties):
    from smart_sockets.addon.storage.stored_slots import write_slots

    item = blender_thing(bpy, name, bounds or chair(), **properties)
    write_slots(item, slots)
    return item


def furnish(bpy):
    """Turned, scaled, mirrored, sheared, tilted, made of parts, and instanced."""
    couch = seat(
        bpy, "Sofa", (FULL, PLAIN), sofa(), location=(3, -2, 0), rotation_euler=(0, 0, 0.7), scale=(1.3, 0.9, 1)
    )
    couch.data.materials.append(bpy.data.materials.new("Cloth"))
    couch["price"] = 12
    pillow = blender_thing(bpy, "Pillow", [((0, 0, 0.5), (0.3, 0.2, 0.7))], parent=couch, rotation_euler=(0, 0, 0.3))
    pillow.data.materials.append(bpy.data.materials.new("Silk"))
    seat(bpy, "Stool", parent=couch, location=(2, 0, 0), rotation_euler=(0, 0, 0.5))
    group = bpy.data.objects.new("Group", None)
    bpy.context.scene.collection.objects.link(group)
    group.scale = (2, 1, 1)
    group.location = (40, 30, 0)
    seat(bpy, "Chair.001", parent=group, rotation_euler=(0.1, 0, 0.8))
    seat(bpy, "Mirrored", location=(-3, 0, 0), scale=(-1, 1, 1)).modifiers.new("Bevel", "BEVEL")
    library = bpy.data.collections.new("Library")
    seat(bpy, "Kit", collection=library)
    group.instance_type = "COLLECTION"
    group.instance_collection = library
    blender_thing(bpy, "Wall", [((5, 5, 0), (6, 6, 2))])


def export(bpy, engine, folder, **options):
    assert bpy.ops.smart_sockets.export_to_engine(engine=engine, directory=str(folder), **options) == {"FINISHED"}
    return sorted(folder.iterdir())


def imported(bpy, *paths, **options):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    for path in paths:
        (bpy.ops.import_scene.fbx if path.suffix == ".fbx" else bpy.ops.import_scene.gltf)(
            filepath=str(path), **options
        )
    return smart_sockets.scene_from_blender()


def errors(before, after, is_moved=False):
    """The worst in metres and in degrees. An asset that `is_moved` is first put back by its own pivot and heading."""
    from smart_sockets.addon.engines.writing import _asset_to_world

    assert after.warnings == ()
    slots = {slot.id: slot for slot in after.slots}
    assert slots.keys() == {slot.id for slot in before.slots}
    metres = [0.0]
    degrees = [0.0]
    for old in before.slots:
        new = slots[old.id]
        old_to_world = before[old.object].object_to_world
        back = _asset_to_world(before[old.object]) if is_moved else np.eye(4)
        new_to_world = back @ after[old.object].object_to_world
        assert bare(new) == bare(old)
        metres += [*np.linalg.norm(points(old, old_to_world) - points(new, new_to_world), axis=1)]
        for ours, theirs in zip((old.sockets, *old.alternatives), (new.sockets, *new.alternatives), strict=True):
            fronts = ours[old.anchor].to_world(old_to_world).front, theirs[old.anchor].to_world(new_to_world).front
            degrees.append(np.degrees(np.linalg.norm(np.subtract(*fronts))))
        shapes = [
            np.concatenate(
                [
                    scene[name].vertices_world()
                    for name in scene.family(old.object)
                    if name != "Stool" or name == old.object
                ]
            )
            for scene in (before, after)
        ]
        for extreme in (np.min, np.max):
            assert extreme(transform_points(back, shapes[1]), axis=0) == pytest.approx(
                extreme(shapes[0], axis=0), abs=1e-4
            )
    return max(metres), max(degrees)


def bare(slot):
    radii = [{name: one.radius for name, one in side.items()} for side in (slot.sockets, *slot.alternatives)]
    overrides = replace(slot.overrides, pins=sorted(slot.overrides.pins), path=len(slot.overrides.path))
    return replace(slot, sockets=radii, alternatives=(), overrides=overrides)


def points(slot, to_world):
    sockets = [side[name].position for side in (slot.sockets, *slot.alternatives) for name in sorted(side)]
    return transform_points(to_world, [*sockets, *slot.overrides.pins.values(), *slot.overrides.path])


def require_same(before, after, is_moved=False):
    metres, degrees = errors(before, after, is_moved)
    print(f"{1000 * metres:.4f} mm, {degrees:.4f} degrees")
    assert metres < 1e-4
    assert degrees < 0.1


def state_of(bpy):
    groups = ("objects", "meshes", "materials", "collections", "scenes", "actions", "images")
    blocks = {
        group: [(one.name, one.session_uid, one.users, [*one.keys()]) for one in getattr(bpy.data, group)]
        for group in groups
    }
    context = bpy.context
    return blocks, context.selected_objects, context.view_layer.objects.active, context.scene.frame_current


def glb_document(path):
    content = path.read_bytes()
    return json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])


@pytest.mark.parametrize("unit", [1.0, 0.5])
@pytest.mark.parametrize("engine", ENGINES)
def test_sockets_come_back_and_the_scene_is_as_it_was(blender, tmp_path, engine, unit):
    furnish(blender)
    blender.context.scene.unit_settings.scale_length = unit
    blender.data.objects["Wall"].select_set(True)
    blender.context.view_layer.objects.active = blender.data.objects["Sofa"]
    before = smart_sockets.scene_from_blender()
    state = state_of(blender)
    paths = export(blender, engine, tmp_path)
    assert state_of(blender) == state
    require_same(before, imported(blender, *paths), is_moved=engine == "UNREAL")
    assert "Wall" not in blender.data.objects
    assert blender.data.objects["Sofa"]["price"] == 12
    assert {"Cloth", "Silk"} <= set(blender.data.materials.keys())
    values = [value for item in blender.data.objects for key, value in item.items() if key != "smart_sockets"]
    assert {type(value) for value in values} == {str, int, float}


@pytest.mark.parametrize("engine", ["UNITY", "GODOT"])
def test_the_command_lines_readers_find_them(blender, tmp_path, engine):
    from smart_sockets.addon.reading.file_readers import BLENDER_READERS
    from smart_sockets.core.scene.readers import READERS

    furnish(blender)
    before = smart_sockets.scene_from_blender()
    (path,) = export(blender, engine, tmp_path)
    after = read_scene(path, readers={**READERS, **BLENDER_READERS})
    require_same(before, after)
    assert {item.name for item in after.objects} == {"Sofa", "Pillow", "Stool", "Chair.001", "Mirrored", "Group/Kit"}
    assert [slot.name for slot in after.slots if slot.object == "Sofa"] == ["slot2", "slot10"]


@pytest.mark.parametrize("way", ["bake_space_transform", "applied", "exported again", "new importer"])
def test_they_survive_what_is_done_to_the_axes(blender, tmp_path, way):
    seat(blender, "Sofa", (FULL,), sofa(), location=(3, -2, 0), rotation_euler=(0, 0, 0.7), scale=(1.3, 0.9, 1))
    before = smart_sockets.scene_from_blender()
    (path,) = export(blender, "UNITY", tmp_path)
    imported(blender, path, bake_space_transform=way == "bake_space_transform")
    if way == "applied":
        blender.ops.object.select_all(action="SELECT")
        blender.ops.object.transform_apply(location=False)
    elif way == "exported again":
        blender.ops.export_scene.fbx(filepath=str(path), use_custom_props=True, axis_up="X", axis_forward="Z")
        imported(blender, path)
    elif way == "new importer":
        if "fbx_import" not in dir(blender.ops.wm):
            pytest.skip("it came with Blender 4.5")
        imported(blender)
        blender.ops.wm.fbx_import(filepath=str(path))
    require_same(before, smart_sockets.scene_from_blender())


def test_unreal_gets_one_mesh_a_file_with_its_names_and_no_scale(blender, tmp_path):
    furnish(blender)
    seat(blender, "../" + "é" * 30, location=(9, 9, 0), scale=(2, 2, 2))
    paths = export(blender, "UNREAL", tmp_path)
    stems = ["Chair_001", "Group_Kit", "Mirrored", "Sofa", "Stool", "___" + "é" * 30]
    assert [path.name for path in paths] == [f"{stem}.fbx" for stem in stems]
    for path in paths:
        imported(blender, path)
        (mesh,) = [item for item in blender.data.objects if item.type == "MESH"]
        assert mesh.location.length < 1e-4
        assert sorted(item.name for item in mesh.children) == [
            f"SOCKET_{mesh.name}_{number:02}" for number in range(len(mesh.children))
        ]
        for socket in mesh.children:
            assert np.abs(socket.matrix_world.to_scale()) == pytest.approx(1, abs=1e-4)


def test_linked_duplicates_stay_one_mesh(blender, tmp_path):
    twin = seat(blender, "Chair").copy()
    blender.context.scene.collection.objects.link(twin)
    document = glb_document(*export(blender, "GODOT", tmp_path))
    assert [mesh["name"] for mesh in document["meshes"]] == ["Chair"]
    assert "smart_sockets" not in json.dumps(document)
    (node,) = [node for node in document["nodes"] if node["name"] == "Chair_slot10_approach_region"]
    assert node["translation"] == pytest.approx((0.2, 0.0, 0.6))
    assert node["extras"]["socket_radius"] == 0.42


def test_selecting_a_part_chooses_its_object(blender, tmp_path):
    furnish(blender)
    with pytest.raises(RuntimeError, match="No selected object has sockets"):
        export(blender, "UNREAL", tmp_path, selected_only=True)
    blender.data.objects["Pillow"].select_set(True)
    assert [path.name for path in export(blender, "UNREAL", tmp_path, selected_only=True)] == ["Sofa.fbx"]


def test_nothing_is_overwritten_unasked(blender, tmp_path):
    furnish(blender)
    (tmp_path / "Stool.fbx").write_text("mine")
    before = files_in(tmp_path)
    with pytest.raises(RuntimeError, match=r"Stool.fbx: already exists"):
        export(blender, "UNREAL", tmp_path)
    with pytest.raises(RuntimeError, match="cannot be written"):
        export(blender, "UNREAL", tmp_path / "Stool.fbx")
    assert files_in(tmp_path) == before
    assert len(export(blender, "UNREAL", tmp_path, overwrite=True)) == 5


def test_a_writer_that_fails_leaves_no_trace(blender, tmp_path):
    from smart_sockets.addon.engines.targets import ENGINES
    from smart_sockets.addon.engines.writing import write_for_engine

    def write(collection, path):
        ENGINES["UNREAL"].write(collection, path / "nowhere" / "x.fbx" if path.stem == "Sofa" else path)

    furnish(blender)
    smart_sockets.scene_from_blender()  # looking at our properties makes their empty groups
    state = state_of(blender)
    engine = replace(ENGINES["UNREAL"], write=write)
    with pytest.raises(smart_sockets.SmartSocketsError, match=r"Sofa.fbx: Blender cannot write it: .*No such file"):
        finish(write_for_engine(blender.context, engine, tmp_path, selected_only=False, overwrite=False))
    assert state_of(blender) == state
    assert not list(tmp_path.iterdir())


def test_linked_and_overridden_objects_go_too(blender, tmp_path):
    for name in ("Linked", "Overridden"):
        seat(blender, name)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    imported(blender)
    with blender.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = ["Linked", "Overridden"]
    for item in (wanted.objects[0], wanted.objects[1].override_create()):
        blender.context.scene.collection.objects.link(item)
    before = smart_sockets.scene_from_blender()
    state = state_of(blender)
    (path,) = export(blender, "GODOT", tmp_path / "out")
    assert state_of(blender) == state
    require_same(before, read_scene(path))


def test_the_first_edit_stores_them_and_stored_ones_win(blender, tmp_path):
    from smart_sockets.addon.storage import stored_slots

    seat(blender, "Sofa", (FULL, PLAIN), sofa())
    imported(blender, *export(blender, "GODOT", tmp_path))
    home = blender.data.objects["Sofa"]
    blender.data.objects["Sofa_slot10_seat_center"].hide_viewport = True
    assert next(stored_slots.free_names(home)) == "slot11"
    blender.ops.smart_sockets.remove(slot_id="sit:Sofa:slot2")
    assert [slot.name for slot in smart_sockets.scene_from_blender().slots] == ["slot10"]
    assert [slot.name for slot in read_scene(*export(blender, "GODOT", tmp_path, overwrite=True)).slots] == ["slot10"]
    blender.ops.smart_sockets.remove(slot_id="sit:Sofa:slot10")
    assert smart_sockets.scene_from_blender().slots == ()


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("socket_format", 99, "socket_format is 99, but this release reads up to 1"),
        ("socket_format", "one", "socket_format is not a whole number"),
        ("socket_action", "sitt", "no action is named 'sitt'"),
        ("socket_name", "seat", "no socket is named 'seat'"),
        ("socket_radius", -1.0, "socket_radius is not"),
        ("socket_radius", [1.0, 2.0], "socket_radius is not"),
        ("socket_enabled", "maybe", "socket_enabled is"),
        ("socket_overrides", "{", "socket_overrides is not valid JSON"),
        ("socket_overrides", '{"sid": "left"}', "no key of overrides is named 'sid'"),
        ("socket_name", "start_point", "its slot has no node for seat_center"),
    ],
)
def test_damage_is_named_and_costs_one_slot(blender, tmp_path, key, value, cause):
    seat(blender, "Sofa", (FULL, PLAIN), sofa())
    (path,) = export(blender, "GODOT", tmp_path)
    imported(blender, path)
    blender.data.objects["Sofa_slot10_seat_center"][key] = value
    blender.ops.export_scene.gltf(filepath=str(path), export_extras=True)
    for scene in (smart_sockets.scene_from_blender(), read_scene(path)):
        assert [slot.name for slot in scene.slots] == ["slot2"]
        (warning,) = scene.warnings
        assert re.search(rf"'Sofa_slot10_\w+' is damaged: {re.escape(cause)}", warning), warning


def test_an_orphan_and_a_duplicate_are_named(blender, tmp_path):
    seat(blender, "Chair")
    (path,) = export(blender, "GODOT", tmp_path)
    imported(blender, path)
    blender.context.scene.collection.objects.link(blender.data.objects["Chair_slot10_approach_region"].copy())
    blender.data.objects["Chair_slot10_front_floor_region"].parent = None
    blender.ops.export_scene.gltf(filepath=str(path), export_extras=True)
    for scene in (smart_sockets.scene_from_blender(), read_scene(path)):
        assert "is the same socket as 'Chair_slot10_approach_region'" in " ".join(scene.warnings)
        assert "'Chair_slot10_front_floor_region' is left out, since it is the child of no" in " ".join(scene.warnings)
