"""Meshes with few flat sides, such as walls and boxes, as convex pieces: exact at any size, and free to compile."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull, QhullError

from ..base.arrays import Floats, Ints, unit
from ..base.coordinates import UP_WORLD

ROOM_SIZE = 1.5  # a closed shell that is larger than this every way may hold a person, so it stays hollow
_SLAB_THICKNESS = 0.01
_FLAT_WITHIN = 1e-4
_AREA_TOLERANCE = 1e-3
_SLANT = np.array([0.31, 0.57, 0.76])  # square to no common face, so it tells their two sides apart


def convex_pieces(vertices: Floats, faces: Ints, most_pieces: int) -> list[Floats] | None:
    """The corners (N, 3) of each piece, or None if it takes too many. Z is up."""
    if _side_count(vertices[faces[:: 1 + len(faces) // (16 * most_pieces)]]) > 6 * most_pieces:
        return None
    vertices, faces = welded(vertices, faces)
    faces = np.unique(np.sort(faces), axis=0)
    pieces = []
    for part in _groups(faces, part_labels(faces)):
        solid = _convex_solid(vertices, part)
        for piece in _slabs(vertices[part]) if solid is None else [solid]:
            pieces.append(piece)
            if len(pieces) > most_pieces:
                return None
    return pieces


def welded(vertices: Floats, faces: Ints) -> tuple[Floats, Ints]:
    """The same faces, in the same order, sharing the vertices that coincide."""
    points, index = np.unique(vertices.round(6), axis=0, return_inverse=True)
    return points, index.ravel()[faces]


def part_labels(faces: Ints) -> Ints:
    """A number (F,) that faces have in common if shared vertices connect them."""
    links = np.ones(2 * len(faces), bool), (faces[:, :2].ravel(), faces[:, 1:].ravel())
    labels: Ints = connected_components(coo_matrix(links, shape=(faces.max() + 1,) * 2), directed=False)[1]
    return labels[faces[:, 0]]


def area_vectors(triangles: Floats) -> Floats:
    """The normals (F, 3) of triangles (F, 3, 3), each as long as its triangle's area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def _area(triangles: Floats) -> float:
    return float(np.linalg.norm(area_vectors(triangles), axis=1).sum())


def _plane_labels(triangles: Floats) -> Ints:
    normals = unit(area_vectors(triangles))
    normals *= np.where(normals @ _SLANT < 0, -1, 1)[:, None]
    planes = np.column_stack([normals, (normals * triangles[:, 0]).sum(axis=1)])
    return np.unique(planes.round(3) + 0.0, axis=0, return_inverse=True)[1].ravel()


def _side_count(triangles: Floats) -> int:
    return int(_plane_labels(triangles).max()) + 1


def _groups(rows: np.ndarray, labels: Ints) -> list[np.ndarray]:
    order = np.argsort(labels, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(labels[order])) + 1)


def _convex_solid(vertices: Floats, faces: Ints) -> Floats | None:
    """The corners of a part that is closed, convex and no room."""
    edges = np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
    if (np.unique(edges, axis=0, return_counts=True)[1] != 2).any():
        return None
    points = vertices[np.unique(faces)]
    try:
        hull = ConvexHull(points)
    except QhullError:
        return None
    if np.ptp(points, axis=0).min() > ROOM_SIZE or hull.volume < _FLAT_WITHIN * hull.area:
        return None
    triangles = vertices[faces]
    planes = np.unique(hull.equations.round(6), axis=0)
    depths = -(triangles.mean(axis=1) @ planes[:, :3].T + planes[:, 3]).max(axis=1)
    is_hull = depths.max() < _FLAT_WITHIN and abs(_area(triangles) / hull.area - 1) < _AREA_TOLERANCE
    return points[hull.vertices] if is_hull else None


def _slabs(triangles: Floats) -> Iterator[Floats]:
    """One slab for each flat side that is convex, and one for each triangle of the other sides."""
    longest = np.linalg.norm(triangles - np.roll(triangles, 1, axis=1), axis=2).max(axis=1)
    triangles = triangles[np.linalg.norm(area_vectors(triangles), axis=1) > 1e-6 * longest]
    if not len(triangles):
        return
    for side in _groups(triangles, _plane_labels(triangles)):
        normal = unit(area_vectors(side[:1])[0])
        points = side.reshape(-1, 3)
        outline = ConvexHull((points - points[0]) @ np.linalg.svd(normal[None])[2][1:].T)
        is_convex = abs(_area(side) / outline.volume - 1) < _AREA_TOLERANCE
        for corners in [points[outline.vertices]] if is_convex else side:
            yield _thickened(corners, normal)


def _thickened(corners: Floats, normal: Floats) -> Floats:
    """What can be stood on grows downwards only, so that its top stays true."""
    if abs(normal[2]) > 0.5:
        return np.concatenate([corners, corners - _SLAB_THICKNESS * UP_WORLD])
    return np.concatenate([corners + _SLAB_THICKNESS / 2 * normal, corners - _SLAB_THICKNESS / 2 * normal])
