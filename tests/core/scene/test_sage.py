"""SAGE layouts: their forms, their rooms, and what their facts change."""

import numpy as np
import pytest
from layouts import CHAIR, contents_of, facts_of, item, ply, room, write_scene_folder, xyz, zipped
from scipy.spatial.transform import Rotation

from smart_sockets import Settings, SmartSocketsError, find_slots, plan_scene, read_scene
from smart_sockets.core.scene.pieces import find_pieces
from smart_sockets.core.scene.readers import scene_files
from support import SHARED, brute_force_distances, chair, needs_shared


def scene_with(folder, *objects, **more):
    return read_scene(write_scene_folder(folder, room(objects=objects, **more)))


def test_json_folder_and_zip_give_the_same_scene(tmp_path):
    folder = write_scene_folder(tmp_path / "scene", room(objects=[CHAIR]))
    forms = [folder / "layout_1.json", zipped(folder, tmp_path / "a.zip"), zipped(folder, tmp_path / "b.zip", "一/")]
    expected = facts_of(read_scene(folder))
    assert all(facts_of(read_scene(form)) == expected for form in forms)
    (folder / "objects").rename(folder / "generation")
    assert facts_of(read_scene(folder)) == expected
    assert folder / "generation" / "chair.ply" in scene_files(folder)


def test_an_object_turns_about_x_then_y_then_z(tmp_path):
    scene = scene_with(tmp_path, item("c", "chair", (1, 2, 0.3), rotation=xyz(20, -35, 110)))
    expected = np.c_[Rotation.from_euler("xyz", (20, -35, 110), degrees=True).as_matrix(), (1, 2, 0.3)]
    np.testing.assert_allclose(scene["c"].object_to_world[:3], expected, atol=1e-12)


def test_a_door_between_rooms_is_open_and_the_front_door_is_shut(tmp_path):
    scene = read_scene(write_scene_folder(tmp_path, room(doors=[(1, 0.5), (0, 0.25)]), room("b", 4, doors=[])))
    between, front, beside_a_wall = brute_force_distances(scene.solids, np.array([(4, 2, 1), (1, 0, 1), (2, 3.8, 1)]))
    assert (between, front, beside_a_wall) == pytest.approx((0.45, 0.02, 0.15))
    np.testing.assert_allclose([one.starts_world()[0] for one in scene.rooms], [(1, 0.45, 0), (4.45, 2, 0)], atol=1e-9)


def test_each_walk_starts_inside_a_door_of_its_room_unless_a_start_is_given(tmp_path):
    rooms = room(objects=[CHAIR], doors=[(1, 0.3), (0, 0.25)]), room("b", 4, [item("c", "chair", (7, 3), 180)], [])
    scene = read_scene(write_scene_folder(tmp_path, *rooms))
    starts = [result.steps[0].path[0] for result in plan_scene(scene).accepted]
    np.testing.assert_allclose(starts, [(1, 0.45, 0), (4.45, 1.2, 0)], atol=1e-6)
    (through,) = plan_scene(scene, Settings(start=(1.0, 3.0)), object_name="c").accepted
    path = through.steps[0].path
    assert path[0] == pytest.approx((1, 3, 0), abs=1e-6)
    assert abs(np.interp(4, path[:, 0], path[:, 1]) - 1.2) < 0.25


def test_furniture_in_the_doorway_is_named(tmp_path):
    (result,) = plan_scene(scene_with(tmp_path, CHAIR, item("t", "table", (1, 0.5)))).slots
    assert [(reason.code, reason.obstacle) for reason in result.reasons] == [("door_blocked", "t")]


def test_the_local_front_only_decides_between_equal_sides(tmp_path):
    folder = write_scene_folder(tmp_path, room(objects=[CHAIR, item("p", "pouf", (1, 2), -90)]))
    (folder / "objects" / "chair.ply").write_bytes(ply(np.array(chair()) * (1, -1, 1)))
    scene = read_scene(folder)
    slots = find_slots(scene).slots
    fronts = [slot.sockets["seat_center"].to_world(scene[slot.object].object_to_world).front for slot in slots]
    np.testing.assert_allclose(fronts, [(0, 1, 0), (1, 0, 0)], atol=0.02)


def test_only_what_rests_on_furniture_joins_it(tmp_path):
    scene = scene_with(
        tmp_path,
        item("rug", "rug", (3, 3)),
        CHAIR | {"place_id": "rug"},
        item("t", "table", (3, 2.6)),
        item("b", "box", (3, 2.5, 0.75), place_id="t"),
    )
    pieces = [[member.name for member in piece.members] for piece in find_pieces(scene)]
    assert pieces[:3] == [["rug"], [CHAIR["id"]], ["t", "b"]]
    assert all(len(piece) == 1 for piece in pieces[3:])


def test_masses_and_supports_decide_what_can_be_picked_up(tmp_path):
    scene = scene_with(
        tmp_path,
        item("lead", "box", (1, 2), mass=60),
        item("under", "box", (3, 2), mass=1),
        item("over", "box", (3, 2, 0.2), mass=70, place_id="under"),
        item("clock", "box", (2, 3.85, 1.2), place_id="wall"),
    )
    sentences = [result.reasons[0].sentence for result in plan_scene(scene, action="pickup").slots]
    assert [text.split(",")[0] for text in sentences] == [
        "lead weighs 60 kg",
        "over rests on under",
        "over weighs 70 kg",
    ]


def test_a_missing_mesh_is_named_and_still_in_the_way(tmp_path):
    scene = scene_with(tmp_path, CHAIR, item("t", "table", (3, 2.3), source_id="gone"))
    result = plan_scene(scene, Settings(chairs="fixed"))
    assert "objects/gone.ply" in result.warnings[0]
    assert result.proposals.refusals == {"t": "its mesh is missing"}
    assert [one.reasons[0].obstacle for one in result.slots] == ["t"]


@needs_shared
def test_the_real_excerpt_names_its_missing_meshes():
    with pytest.raises(SmartSocketsError, match=r"missing: 'objects/7caf9919\.ply', 'objects/042565c7\.ply'"):
        read_scene(SHARED / "sage" / "layout_26384448_excerpt.json")


@pytest.mark.parametrize(
    "keys", [{"source_id": "../../out"}, {"source_id": r"..\..\out"}, {"source_id": "/out"}, {"source_id": "C:out"},
             {"source": "..", "source_id": "out"}]
)  # fmt: skip
def test_no_name_leads_out_of_the_scene(keys, tmp_path):
    (tmp_path / "out.ply").write_bytes(ply(chair()))
    folder = write_scene_folder(tmp_path / "scene", room(objects=[CHAIR | keys]))
    for form in (folder, zipped(contents_of(folder) | {"../out.ply": ply(chair())}, tmp_path / "scene.zip")):
        with pytest.raises(SmartSocketsError, match="leads out of the scene's folder"):
            read_scene(form)


def test_no_link_leads_out_of_the_scene(tmp_path):
    folder = write_scene_folder(tmp_path / "scene", room(objects=[CHAIR]))
    (folder / "objects").rename(tmp_path / "elsewhere")
    (folder / "objects").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(SmartSocketsError, match="a link out of the scene's folder"):
        read_scene(folder)
