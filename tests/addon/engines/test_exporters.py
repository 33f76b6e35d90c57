"""Blender's own glTF and FBX exports hold the artist's work, and none of our helpers."""

import json
import struct

import pytest

import smart_sockets
from smart_sockets import ObjectSocket, Slot
from smart_sockets.core.base.stepwise import finish
from support import blender_thing, chair

each_format = pytest.mark.parametrize("suffix", [".glb", ".fbx"])


@pytest.fixture
def room(blender, sample_export):
    """A chair and a character, among a mannequin, a played motion with a prop's double, and a Kimodo clip."""
    import numpy as np

    from smart_sockets.addon.character import mannequin
    from smart_sockets.addon.motion import playback
    from smart_sockets.addon.reading.scene_reader import SceneReader
    from smart_sockets.addon.storage.characters import TAKE
    from smart_sockets.addon.storage.stored_slots import write_slots
    from smart_sockets.core.body.catalogue import load_skeleton
    from smart_sockets.core.body.poses import Poses
    from smart_sockets.core.plan.motion import Motion

    context = blender.context
    seat = blender_thing(blender, "Chair", chair())
    seat["price"] = 12
    sockets = {"seat_center": ObjectSocket((0, 0, 0.45), front=(0, -1, 0))}
    write_slots(seat, [Slot(action="sit", object="Chair", name="slot0", sockets=sockets)])
    skeleton = load_skeleton()
    hero = mannequin.new_rig_to_render(context, skeleton)  # its bones are the helpers', so their actions would fit it
    for item, name in ((hero, "Hero"), (hero.children[0], "Hero Skin")):
        item.name = item.data.name = name
    for frame in (1, 3):
        hero.pose.bones[0].location.x = frame
        hero.pose.bones[0].keyframe_insert("location", frame=frame)
    hero.animation_data.action.name = "Wave"
    hero.animation_data.action[TAKE] = "Wave"
    hero["smart_sockets_note"] = "ours"
    mannequin.ensure(context)
    poses = Poses(skeleton, np.eye(3), np.tile(np.eye(3), (3, len(skeleton.joints), 1, 1)))
    motion = Motion(poses=poses, objects={"Chair": np.tile(np.eye(4), (3, 1, 1))})
    finish(playback.show(context, SceneReader().read(context), "Test", motion, first_frame=1))
    blender.ops.smart_sockets.import_kimodo(directory=str(next(sample_export.glob("*/constraints.json")).parent))
    for item in context.selected_objects:
        item.select_set(False)
    return blender


def exported(bpy, path, with_properties=False, **options):
    """The names of its objects, and of its animations."""
    if path.suffix == ".glb":
        bpy.ops.export_scene.gltf(filepath=str(path), export_extras=with_properties, **options)
        content = path.read_bytes()
        document = json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])
        joints = {joint for skin in document.get("skins", ()) for joint in skin["joints"]}
        names = {node["name"] for index, node in enumerate(document["nodes"]) if index not in joints}
        return names, {animation["name"] for animation in document.get("animations", ())}
    from io_scene_fbx import parse_fbx

    bpy.ops.export_scene.fbx(filepath=str(path), use_custom_props=with_properties, **options)
    (objects,) = [element for element in parse_fbx.parse(str(path))[0].elems if element.id == b"Objects"]

    def named(kind):
        elements = (one for one in objects.elems if one.id == kind and one.props[2] != b"LimbNode")
        return {one.props[1].split(b"\0")[0].decode().removeprefix("Hero|") for one in elements}

    return named(b"Model"), named(b"AnimationStack")


@each_format
@pytest.mark.parametrize("with_properties", [False, True])
def test_only_the_artists_work_goes_out(room, tmp_path, suffix, with_properties):
    def state():
        return [
            (item.name, sorted(item.keys()), item.users_collection, item.visible_get()) for item in room.data.objects
        ]

    before = state()
    path = tmp_path / f"room{suffix}"
    assert exported(room, path, with_properties) == ({"Chair", "Hero", "Hero Skin"}, {"Wave"})
    assert b"smart_sockets" not in path.read_bytes()
    assert (b"price" in path.read_bytes()) == with_properties
    assert state() == before


@each_format
def test_a_selected_helper_goes_out_with_its_body(room, tmp_path, suffix):
    rig = room.data.objects["Motion"]
    rig.select_set(True)
    path = tmp_path / f"room{suffix}"
    assert exported(room, path)[0] == {"Chair", "Hero", "Hero Skin"}
    names, animations = exported(room, path, use_selection=True)
    assert names == {"Motion", rig.children[0].name}
    assert any("Motion" in name for name in animations)


@each_format
def test_what_the_artist_has_made_of_a_helper_goes_out(room, tmp_path, suffix):
    from smart_sockets.addon.motion import played

    rig = room.data.objects["Mannequin"]
    blender_thing(room, "Hat", chair(), parent=rig, parent_type="BONE", parent_bone=rig.data.bones[0].name)
    room.data.objects["Motion"].name = "Mine"
    played.clear(room.context.scene)
    names = exported(room, tmp_path / f"room{suffix}")[0]
    assert {"Hat", "Mine"} <= names
    assert "Mannequin" not in names


def test_disabling_puts_the_exporters_back(blender):
    from io_scene_fbx import ExportFBX
    from io_scene_gltf2 import ExportGLTF2

    wrapped = [kind.execute.__wrapped__ for kind in (ExportFBX, ExportGLTF2)]
    smart_sockets.unregister()
    assert [kind.execute for kind in (ExportFBX, ExportGLTF2)] == wrapped
    assert not any(hasattr(execute, "__wrapped__") for execute in wrapped)
