"""What keeps finding quick in a large scene changes nothing that is found."""

import numpy as np
import pytest
import trimesh

from smart_sockets import Mesh, Scene, SceneObject, find_slots
from smart_sockets.core.actions.finders import seats
from smart_sockets.core.actions.finders.seat_kernels import drop_plumbs
from smart_sockets.core.base.host_launch import launch_on_host
from smart_sockets.core.planning.scene import find_slots_stepwise
from smart_sockets.core.scene.boxes import boxes, loose_chair_scene, plain_chair_scene
from smart_sockets.core.scene.pieces import find_pieces
from smart_sockets.core.scene.surroundings import obstacles_of_parts
from smart_sockets.core.scene.touching import gap_between
from support import placed

CHAIR = plain_chair_scene().solids[0].mesh
FLOOR = SceneObject("Floor", boxes([(-3, -3, -0.1), (30, 3, 0)]))


def row_of_chairs(mesh_of, count=6):
    chairs = (SceneObject(f"Chair{at}", mesh_of(), placed(x=2.0 * at, yaw=0.7 * at)) for at in range(count))
    return Scene("row", (FLOOR, *chairs))


def test_copies_of_a_mesh_are_searched_once_and_get_what_each_would_alone(monkeypatch):
    searched = []
    find = seats._find
    monkeypatch.setattr(seats, "_find", lambda piece, body_size: searched.append(piece) or find(piece, body_size))
    shared = Mesh(CHAIR.vertices, CHAIR.faces)
    copies = find_slots(row_of_chairs(lambda: shared)).slots
    assert [piece.owner.name for piece in searched if piece.owner.mesh is shared] == ["Chair0"]
    assert [slot.object for slot in copies] == [f"Chair{at}" for at in range(6)]
    assert copies == find_slots(row_of_chairs(lambda: Mesh(CHAIR.vertices, CHAIR.faces))).slots


def test_a_copy_at_another_scale_is_searched_by_itself():
    tall = SceneObject("Tall", CHAIR, placed(x=2.0) @ np.diag([1.0, 1.0, 4.0, 1.0]))
    found = find_slots(Scene("two", (FLOOR, SceneObject("Chair", CHAIR), tall)))
    assert [slot.object for slot in found.slots] == ["Chair"]


def test_chairs_in_one_mesh_with_their_room_are_found_in_a_step_each():
    wall = boxes([(-3, 2, 0), (30, 2.2, 2.6)])
    parts = [(one.vertices_world(), one.mesh.faces) for one in row_of_chairs(lambda: CHAIR, 12).solids]
    meshes = [trimesh.Trimesh(*part, process=False) for part in (*parts, (wall.vertices, wall.faces))]
    room = trimesh.util.concatenate(meshes)
    scene = Scene("joined", (SceneObject("Room", Mesh(room.vertices, room.faces)),))
    assert list(find_slots_stepwise(scene)).count("Looking at Room") > 12
    seats_at = sorted(slot.sockets["seat_center"].position[0] for slot in find_slots(scene).slots)
    assert seats_at == pytest.approx(2.0 * np.arange(12), abs=0.15)


def test_loose_parts_under_one_parent_make_a_piece_for_each_chair():
    parts = [
        SceneObject(f"{part.name}.{at}", part.mesh, placed(x=0.8 * at), parent="Room")
        for at in range(30)
        for part in loose_chair_scene().solids
    ]
    _, *pieces = find_pieces(Scene("parts", (FLOOR, SceneObject("Room"), *parts)))
    assert [piece.members for piece in pieces] == [tuple(parts[at : at + 6]) for at in range(0, len(parts), 6)]


@pytest.mark.parametrize("gap", [0.0, 0.004, 0.015, 0.03])
def test_the_gap_between_crossed_bars_is_found_far_from_their_corners(gap):
    lower = SceneObject("Lower", boxes([(-2, -0.02, 0), (2, 0.02, 0.04)]), placed(yaw=0.3))
    upper = SceneObject("Upper", boxes([(-0.02, -2, 0.04 + gap), (0.02, 2, 0.08 + gap)]), placed(yaw=0.3))
    assert gap_between(lower, upper) == pytest.approx(gap if gap < 0.02 else np.inf, abs=0.005)


def test_a_gap_is_measured_along_edges_with_more_points_than_32_bits_count():
    sheets = Mesh([(0, 0, 0), (8600, 0, 0), (0, 8600, 0)], [(0, 1, 2)] * 1499)
    assert gap_between(SceneObject("One", sheets), SceneObject("Other", sheets)) == pytest.approx(0, abs=0.005)


def test_plumbs_meet_what_rays_do():
    item = SceneObject("Chair", CHAIR, placed(yaw=0.5))
    spots = np.random.default_rng(0).uniform(-0.35, 0.35, (200, 2))
    spots = spots[spots[:, 0].argsort()]
    tops = np.full(len(spots), -np.inf)
    launch_on_host(drop_plumbs, 1, item.vertices_world(), CHAIR.faces, spots, tops)
    hits = obstacles_of_parts([item], np.eye(4)).cast(np.insert(spots, 2, 2.0, axis=1), (0.0, 0.0, -1.0), 3.0)
    assert set(tops.round(3)) == {-np.inf, 0.45, 0.9}
    assert tops == pytest.approx(np.where(hits.obstacles >= 0, hits.points[:, 2], -np.inf), abs=1e-5)
