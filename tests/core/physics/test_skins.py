"""Skins and convex pieces, against trimesh and Qhull."""

import mujoco
import numpy as np
import pytest
import trimesh
from scipy.spatial import ConvexHull, cKDTree
from scipy.spatial.transform import Rotation

from smart_sockets.core.base.errors import FileError
from smart_sockets.core.physics.collision_shapes import collision_shapes
from smart_sockets.core.physics.convex_pieces import convex_pieces
from smart_sockets.core.physics.hull import inertia_of
from smart_sockets.core.physics.mesh_files import read_mesh, write_msh, write_stl
from smart_sockets.core.physics.wrap import wrap

CELL = 0.016


def cushion():
    return trimesh.creation.icosphere(3).apply_scale((0.5, 0.4, 0.12))


def tilted_slab():
    slab = trimesh.creation.box((1.9, 0.7, 0.2))
    return trimesh.Trimesh(Rotation.from_euler("xz", (0.1, 0.2)).apply(np.array(slab.vertices)), slab.faces)


def soup():
    corners = np.random.default_rng(0).uniform(-0.3, 0.3, (45, 3))
    return trimesh.Trimesh(corners, np.arange(45).reshape(-1, 3))


def distances(mesh, points):
    pairs = np.repeat(mesh.triangles[None], len(points), 0).reshape(-1, 3, 3), np.repeat(points, len(mesh.faces), 0)
    return np.linalg.norm(trimesh.triangles.closest_point(*pairs) - pairs[1], axis=1).reshape(len(points), -1).min(1)


@pytest.mark.parametrize("make", [cushion, tilted_slab, soup])
def test_a_skin_is_closed_faces_outwards_and_stays_on_its_cells(make):
    mesh = make()
    for skin in wrap(mesh.vertices, mesh.faces):
        merged = trimesh.Trimesh(skin.vertices, skin.faces, process=False)
        assert sorted(merged.edges.tolist()) == sorted(merged.edges[:, ::-1].tolist())
        assert merged.volume > 0 and merged.area_faces.min() > 1e-7
        assert distances(merged, skin.points[:: len(skin.points) // 25]).max() < 0.002
        # A triangle that had turned over would have its normal point inwards, where it winds once.
        rows = np.random.default_rng(0).choice(len(skin.faces), 60)
        spokes = merged.triangles - (merged.triangles_center + 1e-5 * merged.face_normals)[rows, None, None]
        a, b, c = np.moveaxis(spokes / np.linalg.norm(spokes, axis=3, keepdims=True), 2, 0)
        angles = np.arctan2((a * np.cross(b, c)).sum(2), 1 + (a * b + b * c + c * a).sum(2))
        assert np.abs(angles.sum(axis=1)).max() < 0.01


def test_a_flat_side_is_two_triangles_and_a_top_keeps_its_height():
    box = trimesh.creation.box((0.9, 0.6, 0.437))
    (skin,) = wrap(box.vertices, box.faces)
    assert len(skin.faces) == 12
    assert skin.vertices[:, 2].max() == pytest.approx(0.437 / 2, abs=2e-4)
    assert np.abs(np.abs(skin.vertices[:, :2]) - (0.45, 0.3)).max() < CELL + 1e-6


def test_a_skin_is_the_same_mesh_to_mujoco_and_in_either_format(tmp_path):
    (skin,) = wrap(cushion().vertices, cushion().faces)
    write_msh(tmp_path / "skin.msh", skin.vertices, skin.faces)
    write_stl(tmp_path / "skin.stl", skin.vertices, skin.faces)
    model = mujoco.MjModel.from_xml_string(f'<mujoco><asset><mesh file="{tmp_path}/skin.msh"/></asset></mujoco>')
    np.testing.assert_array_equal(model.mesh_face, skin.faces)
    for name in ("skin.msh", "skin.stl"):
        vertices, faces = read_mesh(tmp_path / name)
        np.testing.assert_array_equal(vertices[faces], skin.vertices[skin.faces])
    whole = (tmp_path / "skin.msh").read_bytes()
    for damaged in (whole[:3], whole[:-12], whole[:-4] + b"\xff" * 4):
        (tmp_path / "skin.msh").write_bytes(damaged)
        with pytest.raises(FileError, match=r"skin\.msh"):
            read_mesh(tmp_path / "skin.msh")


@pytest.mark.parametrize("seed", range(4))
def test_a_convex_solid_keeps_its_corners_and_a_dented_one_is_slabs(seed):
    solid = trimesh.convex.convex_hull(np.random.default_rng(seed).uniform(-0.3, 0.3, (10, 3)))
    finer = solid.subdivide()
    (piece,) = convex_pieces(finer.vertices.astype(np.float32).astype(float), finer.faces, 48)
    assert cKDTree(piece.corners).query(solid.vertices)[0].max() < 1e-5
    assert ConvexHull(piece.corners).volume == pytest.approx(solid.volume, rel=1e-4)
    dented = np.array(solid.vertices)
    dented[0] = solid.center_mass
    assert len(convex_pieces(dented, solid.faces, 48)) == len(solid.faces)


@pytest.mark.parametrize("mesh", [tilted_slab(), tilted_slab().submesh([[0, 2]])[0], cushion()])
def test_distances_to_the_shapes_are_those_to_their_triangles(mesh):
    shapes = collision_shapes(np.array(mesh.vertices), np.array(mesh.faces))
    surfaces = [trimesh.convex.convex_hull(piece.corners) for piece in shapes.convex]
    surfaces += [trimesh.Trimesh(skin.vertices, skin.faces, process=False) for skin in shapes.skins]
    points = (mesh.triangles_center + 0.08 * mesh.face_normals)[:: 1 + len(mesh.faces) // 20]
    expected = np.min([distances(surface, points) for surface in surfaces], axis=0)
    assert shapes.distances(points, np.full(len(points), 0.1)) == pytest.approx(expected, abs=0.002)
    assert (shapes.distances(points, np.full(len(points), 0.01)) == 0.01).all()


def test_the_inertia_of_a_hull_is_trimeshs():
    points = np.random.default_rng(0).normal(size=(40, 3)) * (0.1, 0.2, 0.3) + 5
    solid = trimesh.convex.convex_hull(points)
    centre, tensor = inertia_of(points)
    np.testing.assert_allclose(centre, solid.center_mass, atol=1e-9)
    np.testing.assert_allclose(tensor, solid.moment_inertia / solid.mass, atol=1e-9)
