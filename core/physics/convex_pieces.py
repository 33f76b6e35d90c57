"""Meshes with few flat sides, such as walls and boxes, as convex pieces: exact at any size, and free to compile."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, area_vectors, unit
from ..base.coordinates import UP_WORLD
from ..scene.links import equal_rows, part_labels

ROOM_SIZE = 1.5  # a closed shell that is larger than this every way may hold a person, so it stays hollow
_SLAB_THICKNESS = 0.01
_WELDED_WITHIN = 1e-6
_FLAT_WITHIN = 1e-4
_SAME_PLANE_WITHIN = 1e-3
_AREA_TOLERANCE = 1e-3
_MOST_COMPARISONS = 1e7  # of a part's corners with its planes
_SLANT = np.array([0.31, 0.57, 0.76])  # square to no common face, so it tells their two sides apart
_NEXT = [1, 2, 0]
_LAST = [2, 0, 1]


class Convex(NamedTuple):
    """Corners (N, 3), and planes (P, 4) whose unit normals point outwards, with their offsets as in `n·x + d = 0`."""

    corners: Floats
    planes: Floats

    @classmethod
    def around(cls, corners: Floats, normals: Floats) -> "Convex":
        """`normals` must include those of all its sides."""
        return cls(corners, np.column_stack([normals, -(normals @ corners.T).max(axis=1)]))


class _Side(NamedTuple):
    """Triangles (N, 3, 3) in one plane, the widest first, and their area vectors (N, 3)."""

    triangles: Floats
    areas: Floats

    @property
    def normal(self) -> Floats:
        return unit(self.areas[0])

    def outlines(self) -> list[Floats]:
        """Its own if it is convex, and else each triangle's."""
        outline = _outline(self.triangles.reshape(-1, 3), self.normal)
        spokes = outline - outline[0]
        enclosed = abs(_cross(spokes[:-1], spokes[1:]).sum(axis=0) @ self.normal) / 2
        is_convex = abs(_lengths(self.areas).sum() - enclosed) < _AREA_TOLERANCE * enclosed
        return [outline] if is_convex else list(self.triangles)


def convex_pieces(vertices: Floats, faces: Ints, most_pieces: int) -> list[Convex] | None:
    """None if it takes too many. Z is up."""
    some = vertices[faces[:: 1 + len(faces) // (16 * most_pieces)]]
    if len(some) > 6 * most_pieces and _plane_labels(some, area_vectors(some)).max() >= 6 * most_pieces:
        return None
    vertices, faces = welded(vertices, faces)
    faces = np.sort(faces)
    faces = faces[_firsts(equal_rows(faces))]
    # Most meshes take too many, so pieces are counted before they are shaped. A side takes one at least.
    parts: list[Convex | _Side] = []
    for part in _groups(part_labels(faces)):
        parts += _solid_or_sides(vertices, faces[part])
        if len(parts) > most_pieces:
            return None
    outlines = []
    count = len(parts)
    for one in parts:
        outlines.append([] if isinstance(one, Convex) else one.outlines())
        count += max(len(outlines[-1]) - 1, 0)
        if count > most_pieces:
            return None
    pieces = []
    for one, own in zip(parts, outlines, strict=True):
        pieces += [one] if isinstance(one, Convex) else [_slab(corners, one.normal) for corners in own]
    return pieces


def welded(vertices: Floats, faces: Ints) -> tuple[Floats, Ints]:
    """The same faces, in the same order, sharing the vertices that coincide."""
    steps = np.rint(vertices / _WELDED_WITHIN).astype(np.int64)
    numbers = equal_rows(steps)
    return steps[_firsts(numbers)] * _WELDED_WITHIN, numbers[faces]


def _cross(first: Floats, second: Floats) -> Floats:
    """For a box's few rows, `np.cross` takes five times as long."""
    return first.take(_NEXT, -1) * second.take(_LAST, -1) - first.take(_LAST, -1) * second.take(_NEXT, -1)


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def _firsts(numbers: Ints) -> Ints:
    """Where each of the numbers that `equal_rows` gives first occurs."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


def _plane_labels(triangles: Floats, areas: Floats) -> Ints:
    normals = unit(areas)
    normals *= np.where(normals @ _SLANT < 0, -1, 1)[:, None]
    planes = np.column_stack([normals, (normals * triangles[:, 0]).sum(axis=1)])
    return equal_rows(np.rint(planes / _SAME_PLANE_WITHIN).astype(np.int64))


def _groups(labels: Ints) -> list[Ints]:
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def _solid_or_sides(vertices: Floats, faces: Ints) -> list[Convex | _Side]:
    is_closed = _is_closed(faces)
    triangles = vertices[faces]
    areas = area_vectors(triangles)
    widths = _lengths(areas) / np.maximum(_lengths(triangles - triangles[:, _NEXT]).max(axis=1), _WELDED_WITHIN)
    # The widest go first, so that each plane is known by its best triangle.
    order = np.argsort(-widths, kind="stable")[: np.count_nonzero(widths > _WELDED_WITHIN)]
    if not len(order):
        return []
    triangles = triangles[order]
    areas = areas[order]
    labels = _plane_labels(triangles, areas)
    if is_closed and (solid := _convex_solid(vertices, faces[order], areas, widths[order], labels)):
        return [solid]
    return [_Side(triangles[side], areas[side]) for side in _groups(labels)]


def _is_closed(faces: Ints) -> bool:
    """Whether each edge has just two faces, whose vertices are in rising order."""
    edges = np.sort((faces[:, (0, 1, 0)].astype(np.int64) << 32 | faces[:, (1, 2, 2)]).ravel())
    return not len(edges) % 2 and bool((edges[::2] == edges[1::2]).all() and (edges[1:-1:2] != edges[2::2]).all())


def _convex_solid(vertices: Floats, faces: Ints, areas: Floats, widths: Floats, labels: Ints) -> Convex | None:
    """For a closed part that is convex and no room."""
    # A corner is a vertex that lies on three planes or more.
    on_planes = np.unique(faces.astype(np.int64) << 32 | labels[:, None]) >> 32
    corners = vertices[np.unique(on_planes[2:][on_planes[2:] == on_planes[:-2]])]
    firsts = _firsts(labels)
    if len(corners) < 4 or len(corners) * len(firsts) > _MOST_COMPARISONS:
        return None
    size = corners.max(axis=0) - corners.min(axis=0)
    middle = corners.mean(axis=0)
    volumes = np.einsum("fi,fi->f", areas, vertices[faces[:, 0]] - middle) / 3
    if size.min() > ROOM_SIZE or np.abs(volumes).sum() < _FLAT_WITHIN * _lengths(areas).sum():
        return None
    solid = Convex.around(corners, unit(areas[firsts]) * np.where(volumes[firsts] < 0, -1, 1)[:, None])
    depths = -(solid.planes[:, :3] * vertices[faces[firsts, 0]]).sum(axis=1) - solid.planes[:, 3]
    # Rounding tilts a narrow triangle, and the far side of the part then stands out of its plane.
    slack = _FLAT_WITHIN + size.max() * _WELDED_WITHIN / widths[firsts]
    return solid if (depths < slack).all() else None


def _outline(points: Floats, normal: Floats) -> Floats:
    """The corners of the hull of some points in a plane, in order, by Quickhull."""
    along = (points - points[0]) @ _cross(normal, _SLANT if abs(normal @ _SLANT) < 0.9 else UP_WORLD)
    start = points[along.argmin()]
    end = points[along.argmax()]
    corners = []
    edges = [(end, start, points), (start, end, points)]
    while edges:
        start, end, beyond = edges.pop()
        heights = (beyond - start) @ _cross(end - start, normal)
        is_outside = heights > _WELDED_WITHIN * _lengths(end - start)
        if is_outside.any():
            furthest = beyond[heights.argmax()]
            edges += [(furthest, end, beyond[is_outside]), (start, furthest, beyond[is_outside])]
        else:
            corners.append(start)
    return np.array(corners)


def _slab(corners: Floats, normal: Floats) -> Convex:
    """What can be stood on grows downwards only, so that its top stays true."""
    is_level = abs(normal[2]) > 0.5
    through = _SLAB_THICKNESS * (UP_WORLD if is_level else normal)
    top = corners if is_level else corners + through / 2
    rims = unit(_cross(np.roll(corners, 1, axis=0) - corners, through))
    rims *= np.sign(((corners - corners.mean(axis=0)) * rims).sum(axis=1, keepdims=True))
    return Convex.around(np.concatenate([top, top - through]), np.concatenate([rims, [normal, -normal]]))
