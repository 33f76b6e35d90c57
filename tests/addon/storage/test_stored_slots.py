"""Sockets stay with their furniture through whatever Blender does to it."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import smart_sockets
from smart_sockets import SmartSocketsError
from support import ROOT, blender_thing, chair, sofa, table


def slots(name=None):
    return [slot for slot in smart_sockets.scene_from_blender().slots if name in (None, slot.object)]


def on(name, originals):
    return [replace(slot, object=name) for slot in originals]


def anchors(name):
    return np.array([slot.sockets["seat_center"].position for slot in slots(name)])


def drag(bpy, slot_id, location, handle="seat"):
    bpy.ops.smart_sockets.drag(slot_id=slot_id, handle=handle, location=location)


def save(bpy, path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def start_afresh(bpy):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def load_kit(bpy, path, link):
    with bpy.data.libraries.load(str(path), link=link) as (_, wanted):
        wanted.collections = ["Kit"]
    return wanted.collections[0]


def instance_of(bpy, collection, name, **properties):
    item = bpy.data.objects.new(name, None)
    bpy.context.scene.collection.objects.link(item)
    for key, value in {"instance_type": "COLLECTION", "instance_collection": collection, **properties}.items():
        setattr(item, key, value)
    return item


def kit_of(bpy, name, bounds):
    kit = bpy.data.collections.new("Kit")
    bpy.context.scene.collection.children.link(kit)
    blender_thing(bpy, name, bounds, kit)
    return kit


def override_kit(bpy, path):
    start_afresh(bpy)
    context = bpy.context
    load_kit(bpy, path, link=True).override_hierarchy_create(context.scene, context.view_layer, do_fully_editable=True)


@pytest.fixture
def edited(blender):
    """The slots of a sofa in the collection Kit: one as found, one removed, and one with a pin and a tag."""
    kit_of(blender, "Sofa", sofa())
    blender.ops.smart_sockets.find()
    blender.ops.smart_sockets.remove(slot_id="sit:Sofa:slot1")
    drag(blender, "sit:Sofa:slot2", (0.4, -0.5, 0.08), "left_foot")
    blender.data.objects["Sofa"].smart_sockets.slots["slot2"].tags = "sofa, 窓"
    found, pinned = slots()
    assert (found.name, found.source, pinned.name, pinned.source) == ("slot0", "geometry", "slot2", "artist")
    assert pinned.overrides.pins["left_foot"][:2] == pytest.approx((0.4, -0.5)) and pinned.tags == ("sofa", "窓")
    return [found, pinned]


@pytest.fixture
def library(blender, edited, tmp_path):
    path = save(blender, tmp_path / "library.blend")
    start_afresh(blender)
    return path


def test_save_and_reload(blender, edited, library):
    blender.ops.wm.open_mainfile(filepath=str(library))
    assert slots() == edited
    blender.ops.smart_sockets.find()
    assert slots() == edited


@pytest.mark.parametrize("share_mesh", [False, True])
def test_a_duplicate_has_sockets_of_its_own(blender, edited, share_mesh):
    blender.data.objects["Sofa"].select_set(True)
    blender.ops.object.duplicate(linked=share_mesh)
    blender.data.objects["Sofa.001"].location.x = 4
    assert slots("Sofa.001") == on("Sofa.001", edited)
    blender.ops.smart_sockets.remove(slot_id="sit:Sofa.001:slot0")
    assert slots() == edited + on("Sofa.001", edited[1:])


def test_rename_and_move(blender, edited):
    item = blender.data.objects["Sofa"]
    item.name, item.location, item.rotation_euler = "Couch", (3, 1, 0), (0, 0, 1)
    assert slots() == on("Couch", edited)


def test_append(blender, edited, library):
    blender.context.scene.collection.children.link(load_kit(blender, library, link=False))
    assert slots() == edited
    blender.ops.smart_sockets.remove(slot_id="sit:Sofa:slot0")
    assert slots() == edited[1:]


@pytest.mark.parametrize("way", ["link", "instance", "override"])
def test_linked_sockets_are_read_but_not_edited(blender, edited, library, tmp_path, way):
    if way == "override":
        override_kit(blender, library)
    elif way == "instance":
        instance_of(blender, load_kit(blender, library, link=True), "Here", location=(2, 0, 0))
    else:
        blender.context.scene.collection.children.link(load_kit(blender, library, link=True))
    blender.ops.wm.open_mainfile(filepath=str(save(blender, tmp_path / "room.blend")))
    name = {"link": "Sofa [library.blend]", "instance": "Here/Sofa", "override": "Sofa"}[way]
    assert slots() == on(name, edited)
    for operator in (blender.ops.smart_sockets.flip, blender.ops.smart_sockets.remove):
        with pytest.raises(RuntimeError, match="'Sofa' is linked from a library"):
            operator(slot_id=f"sit:{name}:slot0")
    blender.ops.smart_sockets.find()
    assert slots() == on(name, edited)


def test_sockets_found_on_an_override_are_saved_with_it(blender, tmp_path):
    kit_of(blender, "Sofa", sofa())
    override_kit(blender, save(blender, tmp_path / "library.blend"))
    blender.ops.smart_sockets.find()
    room = tmp_path / "room.blend"
    for removed, left in (("slot1", ["slot0", "slot2"]), ("slot0", ["slot2"])):
        blender.ops.smart_sockets.remove(slot_id=f"sit:Sofa:{removed}")
        drag(blender, "sit:Sofa:slot2", (0.4, -0.5 + 0.01 * len(left), 0.08), "left_foot")
        before = slots()
        blender.ops.wm.open_mainfile(filepath=str(save(blender, room)))
        assert slots() == before and [slot.name for slot in before] == left
        blender.ops.smart_sockets.find()
        assert slots() == before


def test_an_override_keeps_every_side_of_a_backless_seat(blender, tmp_path):
    kit_of(blender, "Stool", table(0.42, 0.42, 0.45))
    override_kit(blender, save(blender, tmp_path / "library.blend"))
    blender.ops.smart_sockets.find()
    (before,) = slots()
    blender.ops.wm.open_mainfile(filepath=str(save(blender, tmp_path / "room.blend")))
    assert before.alternatives and slots() == [before]


def test_instances_share_their_sources_sockets(blender, edited):
    for name, x in (("A", 4), ("B", 8)):
        instance_of(blender, blender.data.collections["Kit"], name, location=(x, 0, 0))
    assert slots() == on("A/Sofa", edited) + on("B/Sofa", edited) + edited
    drag(blender, "sit:B/Sofa:slot0", (7.6, -0.1, 0.43))
    assert anchors("Sofa")[0] == pytest.approx((-0.4, -0.1, 0.43), abs=1e-5)


def test_an_instance_too_small_to_sit_on_does_not_erase_what_the_others_found(blender):
    kit = kit_of(blender, "Chair", chair())
    for name, x in (("A toy", 4), ("Z toy", 8)):
        instance_of(blender, kit, name, location=(x, 0, 0), scale=(0.1,) * 3)
    for selected in (False, False, True):
        blender.data.objects["Z toy"].select_set(selected)
        blender.ops.smart_sockets.find()
        assert [slot.name for slot in slots("Chair")] == ["slot0"]


def test_a_stretched_instance_does_not_move_the_shared_sockets(blender):
    kit = kit_of(blender, "Sofa", sofa())
    blender.ops.smart_sockets.find()
    alone = slots()
    instance_of(blender, kit, "Wide", location=(6, 0, 0), scale=(1.5, 1, 1))
    blender.ops.smart_sockets.find()
    assert slots("Sofa") == alone


def test_an_instancer_loses_found_sockets_when_its_seat_is_gone(blender, tmp_path):
    kit_of(blender, "Chair", chair())
    path = save(blender, tmp_path / "library.blend")
    start_afresh(blender)
    here = instance_of(blender, load_kit(blender, path, link=True), "Here")
    blender.ops.smart_sockets.find()
    assert [slot.id for slot in slots()] == ["sit:Here:slot0"]
    here.scale = (0.1,) * 3
    blender.ops.smart_sockets.find()
    assert slots() == []


def test_a_blender_without_the_extension_keeps_them(blender, edited, library):
    script = """if True:
        import sys, bpy
        bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
        assert not hasattr(bpy.types.Object, "smart_sockets")
        bpy.data.objects["Sofa"].name = "Couch"
        bpy.ops.wm.save_mainfile()
    """
    subprocess.run([sys.executable, "-c", script, library], check=True, capture_output=True)
    blender.ops.wm.open_mainfile(filepath=str(library))
    assert slots() == on("Couch", edited)


@pytest.mark.parametrize(
    "text",
    [
        "{",
        "[1]",
        "null",
        '{"pins": 3}',
        '{"colour": 1}',
        '{"limits": {"x": 1}}',
        '{"pins": {"pelvis": [NaN, 0, 0]}}',
        "[" * 100_000,
    ],
    ids=lambda text: text[:12],
)
def test_damaged_overrides_are_named_and_left_intact(blender, text):
    stored = blender_thing(blender, "Chair", chair()).smart_sockets
    blender.ops.smart_sockets.add(object_name="Chair", location=(0, 0, 0.45))
    stored.slots[0].overrides_json = text
    blender_thing(blender, "Other", chair(), location=(3, 0, 0))
    assert blender.ops.smart_sockets.find() == {"FINISHED"}
    scene = smart_sockets.scene_from_blender()
    assert [slot.object for slot in scene.slots] == ["Other"]
    assert "sockets of 'Chair' are damaged: slot0" in scene.warnings[0]
    blender.ops.smart_sockets.copy_to_similar(slot_id="sit:Other:slot0")
    with pytest.raises(RuntimeError, match="sockets of 'Chair' are damaged"):
        blender.ops.smart_sockets.add(object_name="Chair", location=(0, 0, 0.45))
    assert [slot.overrides_json for slot in stored.slots] == [text]


@pytest.mark.parametrize("damage", ["position", "name"])
def test_other_damage_is_named_and_can_be_discarded(blender, edited, damage):
    stored = blender.data.objects["Sofa"].smart_sockets.slots[1]
    if damage == "position":
        stored.sockets[0].position[0] = float("nan")
    else:
        stored.name = "slot0"
    (warning,) = smart_sockets.scene_from_blender().warnings
    assert f"sockets of 'Sofa' are damaged: {stored.name}" in warning and not slots()
    blender.ops.ed.undo_push(message="Before")
    blender.ops.smart_sockets.discard_damaged()
    blender.ops.ed.undo_push(message="After")
    assert slots() == edited[:1]
    blender.ops.ed.undo()
    assert len(blender.data.objects["Sofa"].smart_sockets.slots) == 2


DAMAGE = {
    "action": lambda stored: setattr(stored.slots[0], "action", "juggle"),
    "no sockets": lambda stored: stored.slots[0].sockets.clear(),
    "no front": lambda stored: setattr(stored.slots[0].sockets[0], "front", (0, 0, 0)),
    "upright front": lambda stored: setattr(stored.slots[0].sockets[0], "front", (0, 0, 1)),
    "far away": lambda stored: setattr(stored.slots[0].sockets[0], "position", (1e30, 0, 0)),
    "quite far": lambda stored: setattr(stored.slots[0].sockets[0], "position", (1e5, 0, 0)),
    "radius": lambda stored: setattr(stored.slots[0].sockets[1], "radius", -1),
    "confidence": lambda stored: setattr(stored.slots[0], "confidence", float("nan")),
    "source": lambda stored: setattr(stored.slots[0], "source", "?"),
    "no name": lambda stored: setattr(stored.slots[0], "name", ""),
    "landmarks": lambda stored: setattr(stored, "landmarks_json", "[" * 100_000),
    "carried": lambda stored: setattr(stored.slots[0], "overrides_json", '{"carried": "Gone"}'),
    "ignored": lambda stored: setattr(stored.slots[0], "overrides_json", '{"ignored_obstacles": ["Gone"]}'),
    "pin": lambda stored: setattr(stored.slots[0], "overrides_json", '{"pins": {"left_foot": [1e30, 0, 0]}}'),
    "stage": lambda stored: setattr(stored.slots[0], "overrides_json", '{"stage_frames": {"sit": 0, "walk": 0}}'),
    "pose of another body": lambda stored: setattr(
        stored.slots[0],
        "overrides_json",
        json.dumps({"key_pose": {"skeleton": "g1", "rotation_vectors": [[0] * 3] * 34}}),
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_on_one_object_leaves_the_others_to_be_exported(blender, damage, tmp_path):
    stored = blender_thing(blender, "Chair", chair()).smart_sockets
    blender_thing(blender, "Other", chair(), location=(3, 0, 0))
    blender.ops.smart_sockets.find()
    DAMAGE[damage](stored)
    assert blender.ops.smart_sockets.export(directory=str(tmp_path)) == {"FINISHED"}
    assert (tmp_path / "untitled" / "sit_Other_slot0" / "constraints.json").exists()


@pytest.mark.parametrize("has_known_fields", [True, False])
def test_a_newer_format_is_refused_and_left_intact(blender, edited, has_known_fields):
    stored = blender.data.objects["Sofa"].smart_sockets
    stored.format = 99
    if not has_known_fields:
        stored.slots.clear()
    with pytest.raises(SmartSocketsError, match="'Sofa' are from a newer Smart Sockets"):
        slots()
    with pytest.raises(RuntimeError, match="newer Smart Sockets"):
        blender.ops.smart_sockets.find()
    assert stored.format == 99 and len(stored.slots) == 2 * has_known_fields


def test_copy_to_similar_keeps_manual_edits_and_is_idempotent(blender):
    for number, name in enumerate("ABC"):
        blender_thing(blender, name, sofa(), location=(4 * number, 0, 0))
    blender.ops.smart_sockets.find()
    drag(blender, "sit:A:slot0", (-0.5, -0.1, 0.43))
    drag(blender, "sit:B:slot2", (4.55, -0.12, 0.43))
    blender.ops.smart_sockets.remove(slot_id="sit:B:slot1")
    own = slots("B")[1]

    blender.ops.smart_sockets.copy_to_similar(slot_id="sit:A:slot0")
    assert slots("C") == on("C", slots("A"))
    assert slots("B") == [*on("B", slots("A")[:1]), own]
    once = slots()
    blender.ops.smart_sockets.copy_to_similar(slot_id="sit:A:slot0")
    assert slots() == once


def test_copying_again_updates_copies_until_they_are_edited(blender):
    for number, name in enumerate("ABCD"):
        blender_thing(blender, name, chair(), location=(2 * number, 0, 0))
    blender.ops.smart_sockets.add(object_name="A", location=(0, 0, 0.45))
    blender.ops.smart_sockets.copy_to_similar(slot_id="sit:A:slot0")
    drag(blender, "sit:C:slot0", (4.05, 0, 0.45))
    blender.data.objects["D"].smart_sockets.slots[0].enabled = False
    blender.ops.smart_sockets.find()
    drag(blender, "sit:A:slot0", (-0.05, 0, 0.45))
    blender.ops.smart_sockets.copy_to_similar(slot_id="sit:A:slot0")
    assert [slot.id for slot in slots()] == [f"sit:{name}:slot0" for name in "ABCD"]
    assert anchors(None)[:, 0] == pytest.approx([-0.05, -0.05, 0.05, 0], abs=1e-5)


def test_a_removal_is_copied_too_and_outlasts_finding(blender, edited):
    blender_thing(blender, "Twin", sofa(), location=(4, 0, 0))
    blender.ops.smart_sockets.copy_to_similar(slot_id="sit:Sofa:slot0")
    blender.ops.smart_sockets.find()
    assert anchors("Twin") == pytest.approx(anchors("Sofa"), abs=1e-3)


def test_only_the_same_shape_at_much_the_same_size_is_similar(blender):
    blender_thing(blender, "Chair", chair())
    blender_thing(blender, "Turned", chair(), location=(2, 0, 0), rotation_euler=(0, 0, 2), scale=(-1.1, 1, 1))
    blender_thing(blender, "Turned in its mesh", np.multiply(chair(), (-1, -1, 1)), location=(4, 0, 0))
    blender_thing(blender, "Toy", chair(), location=(6, 0, 0), scale=(0.1,) * 3)
    blender_thing(blender, "Table", table(), location=(8, 0, 0))
    blender.ops.smart_sockets.add(object_name="Chair", location=(0, 0, 0.45))
    blender.ops.smart_sockets.copy_to_similar(slot_id="sit:Chair:slot0")
    assert [slot.object for slot in slots()] == ["Chair", "Turned"]


def test_a_chair_under_two_empties_gets_one_copy(blender):
    for name, x in (("A", 0), ("B", 3)):
        root, group = (blender.data.objects.new(f"{name} {level}", None) for level in ("root", "group"))
        root.location.x, group.parent = x, root
        for item in (root, group):
            blender.context.scene.collection.objects.link(item)
        for box in chair():
            blender_thing(blender, "Part", [box], parent=group)
    blender.ops.smart_sockets.add(object_name="A group", location=(0, 0, 0.45))
    blender.ops.smart_sockets.copy_to_similar(slot_id="sit:A group:slot0")
    assert [slot.object for slot in slots()] == ["A group", "B group"]


def test_the_living_room_sample_has_the_sockets_that_its_gltf_yields(blender):
    blender.ops.wm.open_mainfile(filepath=str(ROOT / "sample_scenes" / "living_room.blend"))
    scene, source = smart_sockets.scene_from_blender(), smart_sockets.read_scene(ROOT / "sample_scenes/living_room.glb")

    def places(scene, slots):
        """Of each slot's sides. Those of a round seat tie, so any may come first."""
        return {
            slot.id: [
                side["seat_center"].to_world(scene[slot.object].object_to_world).position
                for side in (slot.sockets, *slot.alternatives)
            ]
            for slot in slots
        }

    stored, found = places(scene, scene.slots), places(source, smart_sockets.find_slots(source).slots)
    assert stored.keys() == found.keys() and len(stored) >= 8 and not scene.warnings
    assert all(pytest.approx(stored[key][0], abs=0.05) in found[key] for key in found)


def test_the_waiting_room_sample_has_a_socket_on_each_instance(blender):
    blender.ops.wm.open_mainfile(filepath=str(ROOT / "sample_scenes" / "waiting_room.blend"))
    assert [slot.id for slot in slots()] == [f"sit:Seat {number}/Armchair:slot0" for number in range(1, 7)]
