"""File > Import of a SAGE layout, with real bpy."""

import json
import shutil

import numpy as np
import pytest
from small_layout import CORNER, write_layout

import smart_sockets
from smart_sockets.core.base.coordinates import transform_points
from support import blender_thing, chair, load

DOOR = np.add(CORNER, (1.0, 0.05))


@pytest.fixture
def layout(tmp_path):
    return write_layout(tmp_path / "flat")


def bring(blender, path):
    assert blender.ops.smart_sockets.import_sage(filepath=str(path)) == {"FINISHED"}
    return smart_sockets.scene_from_blender()


def leaves(document):
    if isinstance(document, dict):
        document = [*document, *document.values()]
    return [leaf for item in document for leaf in leaves(item)] if isinstance(document, list) else [document]


def clips_in(folder):
    return {
        path.parent.name: leaves([load(path), load(path.with_name("meta.json"))])
        for path in folder.glob("*/constraints.json")
    }


@pytest.mark.parametrize("steps", ["", "sit:seat_b,stand,pickup:parcel"])
def test_a_saved_import_exports_what_the_layout_does(blender, layout, tmp_path, steps):
    plan = smart_sockets.plan_scene(smart_sockets.read_scene(layout), smart_sockets.Settings(steps=steps))
    smart_sockets.write_scene(plan, tmp_path / "direct")
    blender.context.scene.smart_sockets.steps = steps
    bring(blender, layout)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    blender.ops.smart_sockets.export(directory=str(tmp_path))
    direct, imported = clips_in(tmp_path / "direct"), clips_in(tmp_path / "saved")
    assert len(direct) == (1 if steps else 2) and imported.keys() == direct.keys()
    for name, values in direct.items():
        # Blender keeps single precision, which can swap two near-equal candidates of a search.
        assert imported[name] == pytest.approx(values, abs=2e-3), name


@pytest.mark.parametrize(("form", "unit"), [("json", 1), ("folder", 1), ("zip", 0.01)])
def test_what_the_layout_says_is_kept(blender, layout, tmp_path, form, unit):
    blender.context.scene.unit_settings.scale_length = unit
    archive = shutil.make_archive(tmp_path / "flat", "zip", layout.parent)
    scene = bring(blender, {"json": layout, "folder": f"{layout.parent}/", "zip": archive}[form])
    objects = blender.data.collections["layout_flat"].objects
    assert objects["seat_a"].data == objects["seat_b"].data and not objects["desk"].data.validate()
    assert [slot.id for slot in scene.slots] == ["sit:seat_a:slot0", "sit:seat_b:slot0"]
    assert (scene["parcel"].mass, scene["parcel"].rests_on, scene["parcel"].kind) == (1.3, "desk", "box")
    for item in smart_sockets.read_scene(layout).objects:
        assert (scene[item.name].role, scene[item.name].front_object) == (item.role, item.front_object)
        assert np.allclose(scene[item.name].vertices_world(), item.vertices_world(), atol=1e-5, rtol=0)
    ((doorway,),) = (room.doorways for room in scene.rooms)
    assert [*doorway.position_world, *doorway.inward_world] == pytest.approx([*DOOR, 0, 0, 1, 0], abs=1e-5)
    assert scene.rooms[0].holds(np.r_[DOOR + 3, 0]) and not scene.rooms[0].holds(np.r_[DOOR + 4.1, 0])


def test_a_hinted_path_is_kept_even_by_finding_again(blender, layout):
    path = np.add(CORNER, [(1, 1), (2, 2), (3, 1.2), (3.6, 1.1)]).tolist()
    task = {"standing_xy": path[-1], "target_xyz": [CORNER[0] + 4.2, CORNER[1] + 1.2, 0.45], "path_points": path}
    layout.with_name("task_validation.json").write_text(json.dumps(task))
    bring(blender, layout)
    blender.ops.smart_sockets.find()
    scene = smart_sockets.scene_from_blender()
    (slot,) = (slot for slot in scene.slots if slot.object == "seat_a")
    assert np.allclose(transform_points(scene["seat_a"].object_to_world, slot.overrides.path)[:, :2], path)


def test_facts_follow_edits(blender, layout):
    from smart_sockets.addon.reading.scene_reader import SceneReader

    bring(blender, layout)
    reader, objects = SceneReader(), blender.data.objects
    before = reader.read(blender.context).geometry
    assert reader.read(blender.context).geometry is before
    objects["desk"].name = "bureau"
    objects["front way in"].location.x += 2
    scene = reader.read(blender.context).geometry
    assert scene["parcel"].rests_on == "bureau"
    assert scene.rooms[0].doorways[0].position_world[0] == pytest.approx(DOOR[0] + 2)
    objects["parcel"].smart_sockets.mass = 9
    assert reader.read(blender.context).geometry["parcel"].mass == 9
    objects["parcel"].location.y -= 2
    assert reader.read(blender.context).geometry["parcel"].rests_on is None
    objects["parcel"].location.y += 2
    assert reader.read(blender.context).geometry["parcel"].rests_on == "bureau"
    objects.remove(objects["bureau"])
    objects["study"].scale.x = 0
    scene = reader.read(blender.context).geometry
    assert scene["parcel"].rests_on is None and not scene.rooms


def test_the_users_objects_keep_their_names_and_undo_takes_the_import_back(blender, layout):
    def state():
        data = blender.data
        things = {item.name: (item.data.name, len(item.smart_sockets.slots)) for item in data.objects if item.data}
        return things, sorted(data.meshes.keys()), sorted(data.collections.keys())

    for name, x in (("desk", 0), ("seat_a", 2)):
        blender_thing(blender, name, chair(), location=(x, 0, 0))
    before = state()
    blender.ops.ed.undo_push(message="Before")
    scene = bring(blender, layout)
    blender.ops.ed.undo_push(message="After")
    assert before[0].items() <= state()[0].items()
    assert scene["parcel"].rests_on == "desk.001"
    assert {slot.object for slot in scene.slots} == {"seat_a.001", "seat_b"}
    blender.ops.ed.undo()
    assert state() == before
    blender.ops.ed.redo()
    assert smart_sockets.scene_from_blender().slots == scene.slots


def test_a_bad_layout_is_named_and_leaves_nothing(blender, layout):
    shutil.rmtree(layout.parent / "objects")
    for path, words in ((layout, "objects/chair.ply"), (layout.with_suffix(".zip"), "no such file"), ("", "Choose")):
        with pytest.raises(RuntimeError, match=words) as caught:
            blender.ops.smart_sockets.import_sage(filepath=str(path))
        assert "Traceback" not in str(caught.value)
    assert not (blender.data.objects or blender.data.meshes or blender.data.collections)
