"""Polygons cut into triangles. A plain fan would fill the notch of an L-shaped floor or seat."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats, Ints
from ...base.errors import SmartSocketsError
from ...base.input_limits import MAX_TRIANGLES, check_count

MAX_CONCAVE_CORNERS = 10_000  # The time to cut one face grows with the square of its corners.


def triangulate(vertices: Floats, corners: Ints, sizes: Ints) -> Ints:
    """Triangles (N, 3) of polygons that each take the next `sizes[i]` vertex indices of `corners`.

    Polygons with fewer than three corners are dropped.
    """
    check_count(int(np.maximum(sizes - 2, 0).sum()), MAX_TRIANGLES, "triangles")
    if len(corners) and not 0 <= corners.min() <= corners.max() < len(vertices):
        raise SmartSocketsError("a face refers to a vertex that does not exist")
    starts = np.cumsum(sizes) - sizes
    triangles: list[Ints] = [np.zeros((0, 3), np.int64)]
    for size in np.unique(sizes[sizes >= 3]):
        polygons = corners[starts[sizes == size, None] + np.arange(size)]
        triangles.extend([polygons] if size == 3 else _cut_alike(vertices, polygons))
    return np.concatenate(triangles)


def _cut_alike(vertices: Floats, polygons: Ints) -> list[Ints]:
    size = polygons.shape[1]
    outlines = _flatten(vertices[polygons])
    edges = np.roll(outlines, -1, axis=1) - outlines
    turns = (np.roll(edges, 1, axis=1).conj() * edges).imag
    # A fan from the only inward corner stays inside. A doubled corner could hide another, so it counts as one.
    inward = (turns < 0) | (edges == 0)
    fannable = (inward.sum(axis=1) <= 1) | (size == 4)
    rings = inward[fannable].argmax(axis=1)[:, None] + np.arange(size)
    fans = np.take_along_axis(polygons[fannable], rings % size, axis=1)
    triangles = [np.stack(np.broadcast_arrays(fans[:, :1], fans[:, 1:-1], fans[:, 2:]), axis=-1).reshape(-1, 3)]
    for polygon, outline, distinct in zip(polygons[~fannable], outlines[~fannable], edges[~fannable] != 0, strict=True):
        check_count(size, MAX_CONCAVE_CORNERS, "corners of one concave face")
        triangles.append(polygon[distinct][_clip_ears(outline[distinct])])
    return triangles


def _flatten(points: Floats) -> NDArray[np.complex128]:
    """Polygons (N, K, 3) as anticlockwise outlines (N, K), each seen along the axis nearest to its normal."""
    points = points - points[:, :1]
    normals = np.cross(points, np.roll(points, -1, axis=1)).sum(axis=1)
    rows = np.arange(len(points))
    axes = np.abs(normals).argmax(axis=1)
    mirror = np.where(normals[rows, axes] < 0, -1.0, 1.0)[:, None]
    return points[rows, :, (axes + 1) % 3] + 1j * mirror * points[rows, :, (axes + 2) % 3]


def _clip_ears(outline: NDArray[np.complex128]) -> Ints:
    """Triangles (K - 2, 3) of one outline. Where it crosses itself and no ear is left, the rest is a fan."""
    size = len(outline)
    before = [(corner - 1) % size for corner in range(size)]
    after = [(corner + 1) % size for corner in range(size)]
    left = np.ones(size, bool)
    triangles: list[tuple[int, int, int]] = []
    untried = deque(range(size))
    while untried and len(triangles) < size - 3:
        tip = untried.popleft()
        first = before[tip]
        last = after[tip]
        if left[tip] and _is_ear(outline[first], outline[tip], outline[last], outline[left]):
            triangles.append((first, tip, last))
            left[tip] = False
            after[first] = last
            before[last] = first
            untried.extend((first, last))
    rest = np.flatnonzero(left).tolist()
    triangles.extend((rest[0], rest[corner - 1], rest[corner]) for corner in range(2, len(rest)))
    return np.array(triangles, np.int64).reshape(-1, 3)


def _is_ear(first: complex, tip: complex, last: complex, others: NDArray[np.complex128]) -> bool:
    if ((tip - first).conjugate() * (last - tip)).imag <= 0:
        return False
    for start, end in ((last, first), (first, tip), (tip, last)):
        others = others[((end - start).conjugate() * (others - start)).imag >= 0]
    # An outline that runs in to a hole and back visits some corners twice.
    return set(others.tolist()) <= {first, tip, last}
