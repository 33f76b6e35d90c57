"""What an artist has worked on in Blender is never deleted or replaced."""

import pytest
from played import census

import smart_sockets
from smart_sockets.addon.motion import played
from smart_sockets.addon.storage.touched import curves_of
from smart_sockets.core.commands.cli import main
from support import blender_thing, chair, files_in, load, summary_rows


@pytest.fixture
def room(blender):
    blender_thing(blender, "Chair", chair()).select_set(True)
    blender.ops.smart_sockets.find()
    return blender


def new_empty(bpy):
    bpy.context.scene.collection.objects.link(item := bpy.data.objects.new("Mine", None))
    return item


def move_out(bpy, rig):
    rig.users_collection[0].objects.unlink(rig)
    bpy.context.scene.collection.objects.link(rig)


def file_away(bpy, rig):
    (own,) = rig.users_collection
    bpy.context.scene.collection.children.link(cast := bpy.data.collections.new("Cast"))
    cast.children.link(own)
    bpy.context.scene.collection.children.unlink(own)


def roll_a_bone(bpy, rig):
    rig.hide_viewport = False
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["Head"].roll += 1
    bpy.ops.object.mode_set(mode="OBJECT")


def push_down(bpy, rig):
    rig.animation_data.nla_tracks.new().strips.new("Take", 1, rig.animation_data.action)
    rig.animation_data.action = None


ON_ANY_RIG = {
    "rename": lambda bpy, rig: setattr(rig, "name", "Hero"),
    "add a key": lambda bpy, rig: rig.pose.bones["Head"].keyframe_insert("scale", frame=9),
    "constrain a bone": lambda bpy, rig: rig.pose.bones["Head"].constraints.new("DAMPED_TRACK"),
    "parent a prop": lambda bpy, rig: setattr(new_empty(bpy), "parent", rig),
    "parent the rig": lambda bpy, rig: setattr(rig, "parent", new_empty(bpy)),
    "aim a camera": lambda bpy, rig: setattr(new_empty(bpy).constraints.new("TRACK_TO"), "target", rig),
    "sculpt": lambda bpy, rig: setattr(rig.children[0].data.vertices[5].co, "x", 0.3),
    "paint": lambda bpy, rig: setattr(rig.children[0].material_slots[0], "material", bpy.data.materials.new("Blue")),
    "subdivide": lambda bpy, rig: rig.children[0].modifiers.new("Smooth", "SUBSURF"),
    "move to another collection": move_out,
    "roll a bone": roll_a_bone,
    "note on a bone": lambda bpy, rig: rig.pose.bones["Head"].__setitem__("look", 1.0),
    "drive the armature": lambda bpy, rig: rig.data.driver_add('bones["Head"].hide'),
    "paint weights": lambda bpy, rig: rig.children[0].vertex_groups[0].add([0, 1], 0.3, "REPLACE"),
    "unwrap": lambda bpy, rig: rig.children[0].data.uv_layers.new(),
    "preserve volume": lambda bpy, rig: setattr(rig.children[0].modifiers[0], "use_deform_preserve_volume", True),
    "copy our material": lambda bpy, rig: setattr(
        slot := rig.children[0].material_slots[0], "material", slot.material.copy()
    ),
    "use in another scene": lambda bpy, rig: bpy.data.scenes.new("Shot").collection.children.link(
        rig.users_collection[0]
    ),
    "instance": lambda bpy, rig: setattr(new_empty(bpy), "instance_collection", rig.users_collection[0]),
    "file away": file_away,
}
ON_A_MOTION = ON_ANY_RIG | {
    "rename the action": lambda bpy, rig: setattr(rig.animation_data.action, "name", "Hero sits"),
    "move a key": lambda bpy, rig: setattr(curves_of(rig)[0].keyframe_points[0].co, "y", 0.123),
    "rename the collection": lambda bpy, rig: setattr(rig.users_collection[0], "name", "Take 1"),
    "push down": push_down,
}


def uids(bpy):
    kinds = (bpy.data.objects, bpy.data.meshes, bpy.data.armatures, bpy.data.actions)
    return {block.session_uid for kind in kinds for block in kind}


@pytest.mark.parametrize("work", ON_A_MOTION)
def test_a_played_motion_that_was_worked_on_is_kept(room, work):
    room.ops.smart_sockets.preview()
    ON_A_MOTION[work](room, room.data.objects["Motion"])
    before = uids(room)
    room.ops.smart_sockets.preview()
    assert before < uids(room)
    room.ops.smart_sockets.clear_playback()
    assert uids(room) == before
    assert [item.name for item in smart_sockets.scene_from_blender().solids] == ["Chair"]


def test_a_motion_that_was_only_watched_checked_and_saved_goes(room, tmp_path):
    before = census(room)
    room.ops.smart_sockets.preview()
    room.context.scene.frame_set(20)
    room.data.objects["Motion"].select_set(True)
    room.ops.smart_sockets.check_motion()
    room.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    room.ops.wm.open_mainfile(filepath=str(tmp_path / "room.blend"))
    room.ops.smart_sockets.clear_playback()
    assert census(room) == before


@pytest.mark.parametrize("work", [None, *ON_ANY_RIG])
def test_another_skeleton_removes_only_a_mannequin_that_was_not_worked_on(room, work):
    room.ops.smart_sockets.solve()
    rig = room.context.scene.smart_sockets.mannequin
    own = {rig.session_uid, rig.children[0].session_uid}
    if work:
        ON_ANY_RIG[work](room, rig)
    room.context.scene.smart_sockets.skeleton = "g1"
    room.ops.smart_sockets.add_mannequin()
    assert own & uids(room) == (own if work else set())
    assert room.context.scene.smart_sockets.mannequin.session_uid not in own


def test_the_samples_mannequin_is_ours(room):
    room.ops.smart_sockets.open_sample(sample="waiting_room")
    room.context.scene.smart_sockets.skeleton = "g1"
    room.ops.smart_sockets.add_mannequin()
    assert [item.type for item in room.context.scene.objects].count("ARMATURE") == 1


def test_the_artists_material_stays_on_the_mannequin(room):
    body = room.context.scene.smart_sockets.mannequin.children[0]
    body.material_slots[0].material = room.data.materials.new("Blue")
    room.ops.smart_sockets.solve()
    assert body.material_slots[0].material.name == "Blue"


def test_markers_and_a_preview_range_that_were_changed_stay(room):
    scene = room.context.scene
    room.ops.smart_sockets.preview()
    for frame in (3, 4, 5):
        played.add_mark(scene, f"! Fault {frame}", frame)
    scene.timeline_markers["! Fault 3"].name = "Mend this"
    scene.timeline_markers["! Fault 4"].frame = 8
    scene.frame_preview_end = 33
    room.ops.smart_sockets.clear_playback()
    assert {"Mend this", "! Fault 4", "! Fault 5"} & set(scene.timeline_markers.keys()) == {"Mend this", "! Fault 4"}
    assert (scene.use_preview_range, scene.frame_preview_end) == (True, 33)


def test_the_panels_export_tells_files_of_one_name_apart(room, tmp_path):
    def export_as(folder):
        (tmp_path / folder).mkdir(exist_ok=True)
        room.ops.wm.save_as_mainfile(filepath=str(tmp_path / folder / "room.blend"))
        room.ops.smart_sockets.export(directory=str(tmp_path / "out"))

    export_as("a")
    first = files_in(tmp_path / "out" / "room")
    room.data.objects["Chair"].location.x = 2
    export_as("b")
    room.data.objects["Chair"].location.x = 3
    export_as("b")
    assert files_in(tmp_path / "out" / "room") == first
    (tmp_path / "a").rename(tmp_path / "moved")
    room.ops.wm.open_mainfile(filepath=str(tmp_path / "moved" / "room.blend"))
    room.ops.smart_sockets.export(directory=str(tmp_path / "out"))
    sources = {path.parent.name: load(path)["origin"]["source"] for path in tmp_path.glob("out/*/checksums.json")}
    assert sources == {"room": "../moved/room.blend", "room-2": "../b/room.blend"}
    assert main(["export", str(tmp_path / "b" / "room.blend"), "--out", str(tmp_path / "out")]) == 0
    assert list(summary_rows(tmp_path / "out")) == ["room-2"]


def test_scenes_of_one_file_with_like_names_keep_their_own_folders(room, tmp_path):
    room.data.scenes.new("Other")
    room.ops.wm.save_as_mainfile(filepath=str(tmp_path / "two.blend"))
    for name in ("Take-2", "Take", "Take-2"):
        room.context.scene.name = name
        room.ops.smart_sockets.export(directory=str(tmp_path / "out"))
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["two_Take", "two_Take-2"]
