import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from smart_sockets import Mesh, SceneObject, SmartSocketsError
from smart_sockets.core.base.compute import device_names
from smart_sockets.core.base.coordinates import transform_points
from smart_sockets.core.scene.height_map import Grid, height_map
from smart_sockets.core.scene.obstacles import Obstacles
from smart_sockets.core.scene.pieces import find_pieces, piece_containing
from smart_sockets.core.scene.shapes import placed_shape
from support import brute_force_distances, chair, placed, scene_of, slab, table, thing

DAMAGE = {
    "clean": lambda faces: faces,
    "open": lambda faces: faces[::2],
    "doubled": lambda faces: np.r_[faces, faces[:, ::-1]],
    "inside out": lambda faces: faces[:, ::-1],
    "degenerate": lambda faces: np.r_[faces, faces[:, [0, 0, 1]]],
}


@pytest.mark.parametrize("device", device_names()[:2])
@pytest.mark.parametrize("damage", DAMAGE)
def test_distances_match_brute_force_on_any_mesh_under_any_matrix(damage, device):
    random, far = np.random.default_rng(3), np.array([2e5, -1e5, 40.0])
    whole = thing("Chair", chair()).mesh
    mesh = Mesh(whole.vertices, DAMAGE[damage](whole.faces))
    objects = []
    for number, scale in enumerate([(1, 1, 1), (-1, 1, 1), (2, 0.5, 1.2)]):
        matrix = placed(*far + random.uniform(-0.5, 0.5, 3), scale=scale)
        matrix[:3, :3] = Rotation.random(random_state=number).as_matrix() @ matrix[:3, :3]
        objects.append(SceneObject(f"Chair{number}", mesh, matrix))
    frame, points = placed(*far, yaw=0.7), random.uniform(-1, 1, (200, 3))
    hits = Obstacles(objects, frame, device).nearest(points, 0.3)
    expected = brute_force_distances(objects, transform_points(frame, points))
    assert 20 < (expected < 0.3).sum() < 200
    np.testing.assert_allclose(hits.distances, np.minimum(expected, 0.3), atol=1e-4)
    on_surface = transform_points(frame, hits.points[hits.obstacles >= 0])
    assert brute_force_distances(objects, on_surface).max() < 1e-4


def test_moving_turning_or_mirroring_rebuilds_nothing():
    scene = scene_of(Chair=chair())
    moved = scene.transformed(placed(3, 4, 5, yaw=1.1, scale=(-1, 1, 1)), "Chair")
    assert placed_shape(moved["Chair"], "cpu")[0] is placed_shape(scene["Chair"], "cpu")[0]


def test_height_map_matches_dense_samples_of_random_triangles():
    random = np.random.default_rng(4)
    corners = random.uniform(-0.7, 0.7, (12, 3, 3))
    corners[:3, 1, :2] = corners[:3, 0, :2]  # upright, so that no ray from above would hit them
    grid = Grid.covering(np.eye(4), (-0.5, -0.5), (0.5, 0.5), 0.05)
    tops = height_map([SceneObject("Soup", Mesh(corners, np.arange(36)))], grid, -0.2, 0.3)
    points = np.einsum("nk,fkj->fnj", random.dirichlet((1, 1, 1), 60_000), corners).reshape(-1, 3)
    cells = np.round(grid.to_cells(points[:, :2])).astype(int)
    inside = (cells >= 0).all(1) & (cells < grid.shape).all(1) & (points[:, 2] > -0.2) & (points[:, 2] < 0.3)
    expected = np.full(grid.shape, -np.inf)
    np.maximum.at(expected, tuple(cells[inside].T), points[inside, 2])
    assert (np.isfinite(tops) == np.isfinite(expected)).mean() > 0.95
    both = np.isfinite(tops) & np.isfinite(expected)
    assert np.median(np.abs(tops[both] - expected[both])) < 0.03


@pytest.mark.parametrize(
    ("others", "floor"),
    [
        ({}, 3.1),
        ({"Slab": slab(top=3.1), "Ground": slab(top=0.0), "Ceiling": slab(top=5.8)}, 3.1),
        ({"Slab": slab(top=3.12)}, 3.12),
        ({"Slab": slab(top=3.09), "Rug": [((-1.2, -1.2, 3.09), (1.2, 1.2, 3.1))]}, 3.1),
    ],
)
def test_floor_under_an_upstairs_chair(others, floor):
    scene = scene_of(thing("Chair", chair(), placed(z=3.1)), **others)
    assert piece_containing(scene, "Chair").floor == pytest.approx(floor)


def test_parts_join_but_a_table_and_the_chair_under_it_stay_apart():
    tucked = placed(y=0.2)
    parts = [thing(f"Part{i}", [box], tucked, "Chair") for i, box in enumerate(chair())]
    boards = [thing(f"Board{i}", [box], parent="Table") for i, box in enumerate(table())]
    scene = scene_of(SceneObject("Chair", None, tucked), SceneObject("Table"), *parts, *boards, Floor=slab())
    found = {piece.owner.name: len(piece.members) for piece in find_pieces(scene)}
    assert found == {"Chair": 6, "Table": 5, "Floor": 1}


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Mesh([(0, 0, np.nan)] * 3, [(0, 1, 2)]), "NaN"),
        (lambda: Mesh(np.eye(3), [(0, 1, 3)]), "does not exist"),
        (lambda: thing("Far", chair(), placed(x=1e9)), "past the limit"),
        (lambda: scene_of(SceneObject("A"), SceneObject("A")), "two objects"),
        (lambda: scene_of(SceneObject("A", parent="B"), SceneObject("B", parent="A")), "circle"),
        (lambda: scene_of(Chair=chair())["Chiar"], "choose from: Chair"),
    ],
)
def test_impossible_scenes_are_refused(build, message):
    with pytest.raises(SmartSocketsError, match=message):
        build()
