"""A closed, outward-facing skin around any triangle soup, fit for MuJoCo's signed distance fields.

MuJoCo samples a field 64 times along each side of a mesh's box, and signs each sample by the normal of the nearest
face. So inner, doubled and flipped faces make holes and phantom solids, and sheets slip between the samples.
The skin is the outside of the grid cells that the soup touches, thickened where it is thin, with its tops lowered
onto the soup. Sides stay on the grid: drawing them in as well can fold the skin over itself.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import ndimage

from ..base.arrays import Bools, Floats, Ints
from .convex_pieces import ROOM_SIZE, area_vectors
from .stl import MAX_STL_FACES

_CELL = 0.016
_FEWEST_CELLS_ACROSS = 32
_MOST_CELLS = 4e6
_MOST_SURFACE_CELLS = 8e4
_MOST_CELLS_ACROSS_TILE = 100  # more would leave MuJoCo's samples further apart than the skin is thick
_TILE_OVERLAP = 2
_MARGIN = 3
_SAMPLE_SPACING = 0.6  # of a cell
_SAMPLES_AT_ONCE = 1_000_000
_LEAST_DEPTH = 3  # cells, from a top downwards
_LEAST_TOP = 0.02  # of a cell above its floor, which keeps each column of corners in order


def wrap(triangles: Floats) -> list[Floats]:
    """Closed skins (F, 3, 3) that together hold the triangles (T, 3, 3). Z is up, and tops keep their height."""
    coordinates = np.ascontiguousarray(triangles.reshape(-1, 3).T)
    low = coordinates.min(axis=1)
    size = np.ptp(coordinates, axis=1)
    cell = _cell_size(size, np.linalg.norm(area_vectors(triangles), axis=1).sum())
    origin = low - (_MARGIN + 0.5) * cell
    shape = tuple((size / cell).astype(int) + 2 * _MARGIN + 2)
    tops, leans = _survey(((triangles - origin) / cell).astype(np.float32), shape)
    solid = _filled(tops > 0, ROOM_SIZE / cell)
    _thicken(solid, tops, leans)
    return [skin * np.float32(cell) + origin.astype(np.float32) for skin in _tiled_skins(solid, tops, np.zeros(3, int))]


def _cell_size(size: Floats, area: float) -> float:
    cell = max(min(_CELL, size.max() / _FEWEST_CELLS_ACROSS), np.sqrt(area / _MOST_SURFACE_CELLS))
    while np.prod(size / cell + 2 * _MARGIN + 2) > _MOST_CELLS:
        cell *= 1.05
    return float(cell)


def _survey(triangles_grid: Floats, shape: tuple[int, ...]) -> tuple[Floats, Floats]:
    """For each cell, the share of its height that the soup reaches, which is zero only if the soup misses it, and
    values (2, ...) that are positive where the soup lies mostly in its +X and +Y half."""
    tops = np.zeros(shape, np.float32)
    leans = np.zeros((2, *shape), np.float32)
    for samples in _samples(triangles_grid):
        cells = samples.astype(np.int32)
        within = samples - cells.astype(np.float32)
        index = ((cells[0] * shape[1] + cells[1]) * shape[2] + cells[2]).astype(np.intp)
        np.maximum.at(tops.reshape(-1), index, np.maximum(within[2], _LEAST_TOP))
        for axis in (0, 1):
            np.add.at(leans[axis].reshape(-1), index, within[axis] - 0.5)
    return tops, leans


def _samples(triangles_grid: Floats) -> Iterator[Floats]:
    """Batches of points (3, N), in rows along each triangle's shortest edge so that slivers need few."""
    yield np.ascontiguousarray(triangles_grid.reshape(-1, 3).T)
    edges = triangles_grid[:, [2, 0, 1]] - triangles_grid[:, [1, 2, 0]]
    lengths = np.sqrt(np.einsum("tij,tij->ti", edges, edges))
    each = np.arange(len(edges))
    apex = lengths.argmin(axis=1)
    rows = (lengths[each, lengths.argmax(axis=1)] / _SAMPLE_SPACING).astype(int) + 1
    widths = lengths[each, apex] / _SAMPLE_SPACING
    frames = np.hstack([triangles_grid[each, apex], edges[each, (apex + 2) % 3], edges[each, apex]]).T.copy()
    batches = np.cumsum(rows * (widths / 2 + 1)) // _SAMPLES_AT_ONCE
    for batch in np.split(each, np.flatnonzero(np.diff(batches)) + 1):
        along = _fractions(rows[batch])
        triangle, to_side, base = np.repeat(frames[:, batch], rows[batch], axis=1).reshape(3, 3, -1)
        columns = (np.repeat(widths[batch], rows[batch]) * along).astype(int) + 1
        starts = triangle + along * to_side
        spans = along * base
        yield np.repeat(starts, columns, axis=1) + np.repeat(spans, columns, axis=1) * _fractions(columns)


def _fractions(counts: Ints) -> Floats:
    """For each count in turn, the middles of that many equal shares of 0 to 1."""
    places = np.arange(0.5, counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return (places / np.repeat(counts, counts)).astype(np.float32)


def _filled(touched: Bools, room_cells: float) -> Bools:
    """The touched cells, and the hollows among them that are too small to be rooms."""
    labels, count = ndimage.label(~touched)
    is_solid = np.ones(count + 1, bool)
    is_solid[labels[0, 0, 0]] = False
    if min(touched.shape) > room_cells:
        for label, box in enumerate(ndimage.find_objects(labels), 1):
            is_solid[label] &= min(side.stop - side.start for side in box) <= room_cells
    return is_solid[labels]


def _thicken(solid: Bools, tops: Floats, leans: Floats) -> None:
    """Grow thin tops downwards and thin walls towards their nearer side. The margin keeps `roll` from wrapping."""
    uncovered = solid & ~np.roll(solid, -1, 2)
    for depth in range(1, _LEAST_DEPTH):
        solid |= np.roll(uncovered, -depth, 2)
    for axis in (0, 1):
        thin = (tops > 0) & ~np.roll(solid, 1, axis) & ~np.roll(solid, -1, axis)
        for sign, grown in (1, thin & (leans[axis] > 0)), (-1, thin & (leans[axis] <= 0)):
            added = np.roll(grown, sign, axis) & ~solid
            tops[added] = np.roll(tops, sign, axis)[added]
            solid |= added


def _tiled_skins(solid: Bools, tops: Floats, first_cell: Ints) -> Iterator[Floats]:
    """The skin of `solid`, a block of the grid from `first_cell` on, halved until MuJoCo can take each tile."""
    for box in ndimage.find_objects(solid.view(np.uint8)):
        block = solid[box]
        first = first_cell + np.array([side.start for side in box])
        if max(block.shape) <= _MOST_CELLS_ACROSS_TILE and len(skin := _skin(block, tops, first)) <= MAX_STL_FACES:
            yield skin
            return
        axis = int(np.argmax(block.shape))
        middle = block.shape[axis] // 2
        for start, stop in (0, middle + _TILE_OVERLAP), (middle - _TILE_OVERLAP, block.shape[axis]):
            half = block.take(np.arange(start, stop), axis)
            yield from _tiled_skins(half, tops, first + start * np.eye(3, dtype=int)[axis])


def _skin(block: Bools, tops: Floats, first_cell: Ints) -> Floats:
    """Triangles (F, 3, 3) in grid units: the exposed sides of the cells."""
    shape = tuple(side + 2 for side in block.shape)
    solid = np.pad(block, 1).ravel()
    cells = np.flatnonzero(solid)
    strides = np.array([shape[1] * shape[2], shape[2], 1])
    sides = {}
    for axis, sign in product(range(3), (-1, 1)):
        exposed = cells[~solid[cells + sign * strides[axis]]]
        across = strides[(axis + 1) % 3]
        along = strides[(axis + 2) % 3]
        anticlockwise = np.array([0, across, across + along, along])[::sign]
        sides[axis, sign] = exposed[:, None] + (sign > 0) * strides[axis] + anticlockwise
    quads = np.concatenate(list(sides.values()))
    lids = sides[2, 1]

    is_corner = np.zeros(len(solid), bool)
    is_corner[quads] = True
    corners = np.flatnonzero(is_corner)
    vertex_at = np.zeros(len(solid), np.int32)
    vertex_at[corners] = np.arange(len(corners))
    vertices = np.column_stack(np.unravel_index(corners, shape)) + (first_cell - 1.0)

    reach = tops[tuple(np.unravel_index(lids[:, 0] - 1, shape) + (first_cell[:, None] - 1))]
    lowered = vertex_at[lids].ravel()
    drops = np.bincount(lowered, np.repeat(np.where(reach > 0, 1 - reach, 0), 4), len(corners))
    vertices[:, 2] -= drops / np.maximum(np.bincount(lowered, minlength=len(corners)), 1)
    return vertices.astype(np.float32).take(vertex_at[quads][:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), axis=0)
