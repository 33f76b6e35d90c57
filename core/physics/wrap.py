"""A closed, outward-facing skin around any triangle soup, fit for MuJoCo's signed distance fields.

MuJoCo samples a field 64 times along each side of a mesh's box, and signs each sample by the normal of the nearest
face. So inner, doubled and flipped faces make holes and phantom solids, and sheets slip between the samples.
The skin is the outside of the grid cells that the soup touches, thickened where it is thin, with its tops lowered
onto the soup and its flat parts merged. Sides stay on the grid: drawing them in as well can fold the skin over itself.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.host_launch import launch_on_host
from ..scene.links import linked_groups
from .convex_pieces import ROOM_SIZE
from .skin_kernels import LEVELS, LID, WALL, add_areas, merge_squares, survey, triangulate

_CELL = 0.016
_FEWEST_CELLS_ACROSS = 32
_MOST_CELLS = 4e6
_MOST_SURFACE_CELLS = 8e4
_MOST_CELLS_ACROSS_TILE = 100  # more would leave MuJoCo's samples further apart than the skin is thick
_TILE_OVERLAP = 2
_MARGIN = 3
_LEAST_DEPTH = 3  # cells, from a top downwards


class Skin(NamedTuple):
    """A closed mesh, and `points` (N, 3) that cover it a cell apart, in the order of their X."""

    vertices: Floats
    faces: Ints
    points: Floats


def wrap(vertices: Floats, faces: Ints) -> list[Skin]:
    """Skins that together hold some faces. Z is up, and tops keep their height."""
    faces = np.ascontiguousarray(faces, np.int32)
    is_used = np.zeros(len(vertices), bool)
    is_used[faces] = True
    coordinates = vertices.T.compress(is_used, axis=1)
    low = coordinates.min(axis=1)
    size = coordinates.max(axis=1) - low
    cell = _cell_size(size, surface_area(vertices, faces))
    origin = low - (_MARGIN + 0.5) * cell
    shape = tuple((size / cell).astype(int) + 2 * _MARGIN + 2)
    tops = np.zeros(shape, np.uint8)
    leans = np.zeros((tops.size, 2), np.float32)
    vertices_grid = np.ascontiguousarray((vertices - origin) / cell, np.float32)
    launch_on_host(survey, len(faces), vertices_grid, faces, *tops.strides[:2], tops.ravel(), leans)
    solid = _filled(tops > 0, ROOM_SIZE / cell)
    _thicken(solid.ravel(), tops.ravel(), leans, tops.strides)
    return [_skin(solid[box], tops[box], origin + cell * first, cell) for box, first in _tiles(solid, np.zeros(3, int))]


def surface_area(vertices: Floats, faces: Ints) -> float:
    total = np.zeros(1)
    arrays = np.ascontiguousarray(vertices, np.float32), np.ascontiguousarray(faces, np.int32)
    launch_on_host(add_areas, len(faces), *arrays, total)
    return float(total[0])


def _cell_size(size: Floats, area: float) -> float:
    cell = max(min(_CELL, size.max() / _FEWEST_CELLS_ACROSS), np.sqrt(area / _MOST_SURFACE_CELLS))
    while np.prod(size / cell + 2 * _MARGIN + 2) > _MOST_CELLS:
        cell *= 1.05
    return float(cell)


def _filled(touched: Bools, room_cells: float) -> Bools:
    """The touched cells, and the hollows among them that are too small to be rooms.

    It joins upright runs of empty cells, of which there are few. The grid begins and ends with one, in its margin.
    """
    cells = touched.ravel()
    bounds = np.concatenate([[0], np.flatnonzero(cells[1:] != cells[:-1]) + 1, [len(cells)]])
    starts = bounds[:-1:2]
    runs = np.arange(len(starts))
    # Of two runs that lie side by side, one starts beside the other.
    links = []
    for stride in touched.strides[:2]:
        beside = np.clip(starts + np.array([[-stride], [stride]]), 0, len(cells) - 1)
        links.append(np.column_stack([runs, *np.where(cells[beside], runs, starts.searchsorted(beside, "right") - 1)]))
    labels = linked_groups(len(runs), np.concatenate(links))
    lengths = np.diff(bounds)

    def cells_of(is_chosen: Bools) -> Bools:
        with_the_touched = np.zeros(len(lengths), bool)
        with_the_touched[::2] = is_chosen
        return with_the_touched.repeat(lengths).reshape(touched.shape)

    is_open = labels == labels[0]
    if min(touched.shape) > room_cells:
        for label in np.flatnonzero(np.bincount(labels, lengths[::2] * ~is_open) > room_cells**2):
            if np.ptp(_bounds(cells_of(labels == label)), axis=0).min() > room_cells:
                is_open |= labels == label
    return ~cells_of(is_open)


def _bounds(cells: Bools) -> Ints:
    """The first cell of a box around some cells, and the one past its last (2, 3)."""
    side = cells.any(axis=0)
    used = cells.reshape(len(cells), -1).any(axis=1), side.any(axis=1), side.any(axis=0)
    return np.array([np.flatnonzero(row)[[0, -1]] + (0, 1) for row in used]).T


def _thicken(solid: Bools, tops: Ints, leans: Floats, strides: tuple[int, ...]) -> None:
    """On a flat grid, grow thin tops downwards and thin walls towards their nearer side. The margin has room."""
    uncovered = np.flatnonzero(solid[:-1] > solid[1:])
    for depth in range(1, _LEAST_DEPTH):
        solid[uncovered - depth] = True
    for axis, stride in enumerate(strides[:2]):
        is_thin = (tops[stride:-stride] > 0) > (solid[: -2 * stride] | solid[2 * stride :])
        thin = np.flatnonzero(is_thin) + stride
        is_ahead = leans[thin, axis] > 0
        for step, grown in (stride, thin[is_ahead]), (-stride, thin[~is_ahead]):
            added = grown[~solid[grown + step]] + step
            tops[added] = tops[added - step]
            solid[added] = True


def _tiles(solid: Bools, first_cell: Ints) -> Iterator[tuple[tuple[slice, ...], Ints]]:
    """Boxes of the grid with their first cells, for a block of it that is halved until MuJoCo can take each tile."""
    if not solid.any():
        return
    low, high = _bounds(solid)
    first = first_cell + low
    block = solid[tuple(map(slice, low, high))]
    if max(block.shape) <= _MOST_CELLS_ACROSS_TILE:
        yield tuple(map(slice, first, first_cell + high)), first
        return
    axis = int(np.argmax(block.shape))
    middle = block.shape[axis] // 2
    for start, stop in (0, middle + _TILE_OVERLAP), (middle - _TILE_OVERLAP, block.shape[axis]):
        half = block[(slice(None),) * axis + (slice(start, stop),)]
        yield from _tiles(half, first + start * np.eye(3, dtype=int)[axis])


def _skin(block: Bools, tops: Ints, origin: Floats, cell: float) -> Skin:
    """The exposed sides of a block's cells. `origin` is its lowest corner."""
    shape = (block.shape[0] + 3, block.shape[1] + 3, block.shape[2] + 3)
    strides = (shape[1] * shape[2], shape[2], 1)
    solid = _padded(block, shape)
    drops = _drops(solid, _padded(tops, shape), strides)
    is_corner = np.zeros(len(solid), bool)
    rectangles = []
    for axis, stride in enumerate(strides):
        for faces_up in (False, True):
            exposed = np.zeros(len(solid), bool)
            behind = solid[:-stride]
            ahead = solid[stride:]
            np.greater(*((behind, ahead) if faces_up else (ahead, behind)), out=exposed[stride:])
            is_corner |= exposed
            rectangles.append(_rectangles(exposed, drops, strides, axis, faces_up))
    rows = np.concatenate(rectangles, dtype=np.int32)

    is_kept = np.zeros(len(solid), bool)
    side_a = rows[:, 1] * rows[:, 2]
    side_b = rows[:, 3] * rows[:, 4]
    is_kept[rows[:, 0] + np.array([0 * side_a, side_a, side_b, side_a + side_b])] = True
    kept = np.flatnonzero(is_kept)
    vertex_at = np.zeros(len(solid), np.int32)
    vertex_at[kept] = np.arange(1, len(kept) + 1)
    faces = np.empty((2 * int((rows[:, 2] + rows[:, 4]).sum()), 3), np.int32)
    count = np.zeros(1, np.int32)
    launch_on_host(triangulate, len(rows), rows, vertex_at, faces, count)

    def places(corners: Ints) -> Floats:
        x, rest = np.divmod(corners.astype(np.int32), strides[0])
        y, z = np.divmod(rest, strides[1])
        columns = zip((x, y, z - drops[corners] / LEVELS), origin - cell, strict=True)
        return np.stack([cell * column + start for column, start in columns], axis=1, dtype=np.float32)

    return Skin(
        vertices=places(kept), faces=faces[: count[0]].copy(), points=places(np.flatnonzero(is_corner | is_kept))
    )


def _padded(block: np.ndarray, shape: tuple[int, int, int]) -> np.ndarray:
    """Flat, with room for a look at the corners past the last."""
    padded = np.zeros(shape, block.dtype)
    padded[1:-2, 1:-2, 1:-2] = block
    return padded.ravel()


def _drops(solid: Bools, tops: Ints, strides: tuple[int, int, int]) -> Ints:
    """How many levels each corner is lowered by: the mean of what the tops around it lack of their cells' height."""
    lids = np.flatnonzero(solid[:-1] > solid[1:])
    lacks = (LEVELS - tops[lids]) % LEVELS
    totals = np.zeros(len(solid), np.uint8)
    counts = np.zeros(len(solid), np.uint8)
    corners = lids + 1 + np.array([[0], [strides[0]], [strides[1]], [strides[0] + strides[1]]])
    for some in corners:
        totals[some] += lacks
        counts[some] += 1
    around = counts[corners]
    totals[corners] = (totals[corners] + around // 2) // around
    return totals


def _rectangles(exposed: Bools, drops: Ints, strides: tuple[int, int, int], axis: int, faces_up: bool) -> Ints:
    """Rows for `triangulate` that cover the squares which face one way. `exposed` is used up."""
    squares = np.flatnonzero(exposed).astype(np.int32)
    step_v, step_u = (stride for other, stride in enumerate(strides) if other != axis)
    sizes = np.zeros((len(squares), 2), np.int32)
    kind = LID if axis == 2 else WALL
    launch_on_host(merge_squares, len(squares), kind, squares, step_u, step_v, drops, exposed, sizes)
    firsts = np.flatnonzero(sizes[:, 0])
    rows = np.empty((len(firsts), 5), np.int32)
    rows[:, 0] = squares[firsts]
    is_u_first = (axis == 1) == faces_up
    rows[:, 1::2] = (step_u, step_v) if is_u_first else (step_v, step_u)
    rows[:, 2::2] = sizes[firsts] if is_u_first else sizes[firsts, ::-1]
    return rows
