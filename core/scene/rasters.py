"""Filters, patches and distances on grids of cells.

They give what their namesakes in `scipy.ndimage` do, in less time, and spare every command the import of SciPy.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import warp as wp
from numpy.typing import ArrayLike, NDArray

from ..base.arrays import Bools, Floats, Ints
from ..base.compute import KERNEL_OPTIONS
from ..base.host_launch import launch_on_host

wp.set_module_options(KERNEL_OPTIONS)

Raster = TypeVar("Raster", bound=NDArray[Any])
Window = int | Sequence[int]
"""A box's length in cells, on every axis or on each."""

_FAR = wp.constant(1 << 24)  # cells


def highest(values: Raster, window: Window, outside: float | None = None) -> Raster:
    """The greatest value in a box around each cell. Past the edge lies `outside` or, with None, nothing that counts."""
    return _extremes(np.maximum, values, window, outside, is_mirrored=False)


def lowest(values: Raster, window: Window, outside: float | None = None) -> Raster:
    """As `highest`."""
    return _extremes(np.minimum, values, window, outside, is_mirrored=False)


def closed(values: Raster, window: Window, outside: float | None = None) -> Raster:
    """With the hollows filled that a box does not fit into."""
    return lowest(_extremes(np.maximum, values, window, outside, is_mirrored=True), window, outside)


def opened(values: Raster, window: Window, outside: float | None = None) -> Raster:
    """Without the peaks that a box does not fit under."""
    return _extremes(np.maximum, lowest(values, window, outside), window, outside, is_mirrored=True)


def _extremes(pick: np.ufunc, values: Any, window: Window, outside: float | None, is_mirrored: bool) -> Any:
    """Each pass doubles the length that is covered, so a wide box costs hardly more than a narrow one."""
    lengths = [int(window)] * values.ndim if isinstance(window, int | np.integer) else window
    if max(lengths) == 1 or not values.size:
        return values.copy()
    for axis, length in enumerate(lengths):
        if length == 1:
            continue
        before = (length - is_mirrored) // 2
        rows = values.swapaxes(0, axis)
        count = len(rows)
        shape = list(values.shape)
        shape[axis] += length - 1
        padded = np.empty(shape, values.dtype).swapaxes(0, axis)
        padded[:before] = rows[0] if outside is None else outside
        padded[before : before + count] = rows
        padded[before + count :] = rows[-1] if outside is None else outside
        covered = 1
        while covered < length:
            step = min(covered, length - covered)
            padded = pick(padded[:-step], padded[step:])
            covered += step
        values = padded.swapaxes(0, axis)
    return values


def grown(cells: Bools) -> Bools:
    """Some cells (H, W), and those that share a side with them."""
    wider = cells.copy()
    wider[1:] |= cells[:-1]
    wider[:-1] |= cells[1:]
    wider[:, 1:] |= cells[:, :-1]
    wider[:, :-1] |= cells[:, 1:]
    return wider


def shrunk(cells: Bools) -> Bools:
    """Those of some cells (H, W) that have one of them on all four sides."""
    inner = np.zeros_like(cells)
    inner[1:-1, 1:-1] = cells[1:-1, 1:-1] & cells[:-2, 1:-1] & cells[2:, 1:-1] & cells[1:-1, :-2] & cells[1:-1, 2:]
    return inner


@wp.func
def first_of_set(firsts: wp.array[int], member: int) -> int:
    """Among disjoint sets, where each member points at an earlier one of its set, or at itself."""
    at = member
    while firsts[at] != at:
        firsts[at] = firsts[firsts[at]]
        at = firsts[at]
    return at


@wp.func
def join_sets(firsts: wp.array[int], one: int, other: int) -> int:
    a = first_of_set(firsts, one)
    b = first_of_set(firsts, other)
    firsts[wp.max(a, b)] = wp.min(a, b)
    return wp.min(a, b)


@wp.func
def _joined(firsts: wp.array[int], label: int, neighbour: int) -> int:
    if neighbour == 0 or neighbour == label:
        return label
    if label == 0:
        return neighbour
    return join_sets(firsts, label, neighbour)


@wp.kernel
def _label(cells: wp.array3d[wp.bool], by_corners: int, firsts: wp.array[int], labels: wp.array3d[int]) -> None:
    """`firsts[0]` ends as the number of patches."""
    made = int(0)
    for i in range(cells.shape[0]):
        for j in range(cells.shape[1]):
            label = int(0)
            for k in range(cells.shape[2]):
                if not cells[i, j, k]:
                    label = 0
                    continue
                if i > 0:
                    label = _joined(firsts, label, labels[i - 1, j, k])
                if j > 0:
                    for beside in range(wp.max(k - by_corners, 0), wp.min(k + by_corners + 1, cells.shape[2])):
                        label = _joined(firsts, label, labels[i, j - 1, beside])
                if label == 0:
                    made += 1
                    firsts[made] = made
                    label = made
                labels[i, j, k] = label
    count = int(0)
    firsts[0] = 0
    for member in range(1, made + 1):
        if firsts[member] == member:
            count += 1
            firsts[member] = count
        else:
            firsts[member] = firsts[firsts[member]]
    if count < made:
        for i in range(cells.shape[0]):
            for j in range(cells.shape[1]):
                for k in range(cells.shape[2]):
                    labels[i, j, k] = firsts[labels[i, j, k]]
    firsts[0] = count


def labelled(cells: Bools, by_corners: bool = False) -> tuple[Ints, int]:
    """A number for each patch of some cells, from one up in the order of their first cells, and how many there are.

    The grid has up to three axes. `by_corners` also joins the cells of a plane that share only a corner.
    """
    if by_corners and cells.ndim > 2:
        raise ValueError("only the cells of a plane can be joined by their corners")
    block = cells[(None,) * (3 - cells.ndim)]
    labels = np.zeros(block.shape, np.int32)
    firsts = np.empty(cells.size + 1, np.int32)
    launch_on_host(_label, 1, block, by_corners, firsts, labels)
    return labels.reshape(cells.shape), int(firsts[0])


def reached(seeds: Bools, within: Bools) -> Bools:
    """The patches of `within` that hold a seed."""
    labels, count = labelled(within)
    is_reached = np.zeros(count + 1, bool)
    is_reached[labels[seeds]] = True
    is_reached[0] = False
    return is_reached.take(labels)


def filled(cells: Bools) -> Bools:
    """Some cells (H, W), and the holes that they enclose."""
    border = np.ones(cells.shape, bool)
    border[1:-1, 1:-1] = False
    return ~reached(border, ~cells)


@wp.func
def _squared(rows_away: wp.array2d[int], row: int, column: int, source: int) -> wp.int64:
    across = wp.int64(column - source)
    along = wp.int64(rows_away[row, source])
    return across * across + along * along


@wp.kernel
def _measure(
    cells: wp.array2d[wp.bool], rows_away: wp.array2d[int], envelope: wp.array2d[int], distances: wp.array2d[wp.float64]
) -> None:
    """Meijster's method: the distance within each column, and then the lower envelope of each row's parabolas."""
    rows = cells.shape[0]
    columns = cells.shape[1]
    for i in range(rows):
        for j in range(columns):
            away = int(0)
            if not cells[i, j]:
                away = _FAR
                if i > 0:
                    away = wp.min(rows_away[i - 1, j] + 1, _FAR)
            rows_away[i, j] = away
    for i in range(rows - 2, -1, -1):
        for j in range(columns):
            rows_away[i, j] = wp.min(rows_away[i, j], rows_away[i + 1, j] + 1)
    for i in range(rows):
        last = int(-1)  # each entry of the envelope is a column, and the first column to which it is the nearest
        for j in range(columns):
            if rows_away[i, j] == _FAR:
                continue
            while last >= 0:
                start = envelope[last, 1]
                if _squared(rows_away, i, start, envelope[last, 0]) <= _squared(rows_away, i, start, j):
                    break
                last -= 1
            crossing = wp.float64(0.0)
            if last >= 0:
                source = envelope[last, 0]
                lead = _squared(rows_away, i, 0, j) - _squared(rows_away, i, 0, source)
                crossing = wp.float64(lead) / wp.float64(2 * (j - source)) + wp.float64(1.0)
            if crossing < wp.float64(columns):
                last += 1
                envelope[last, 0] = j
                envelope[last, 1] = int(crossing)
        for j in range(columns - 1, -1, -1):
            distances[i, j] = wp.sqrt(wp.float64(_squared(rows_away, i, j, envelope[last, 0])))
            if j == envelope[last, 1]:
                last -= 1


def distances_to(cells: Bools) -> Floats:
    """From the centre of each cell (H, W) to the nearest of some cells, in cells. With none, it is infinite."""
    if not cells.any():
        return np.full(cells.shape, np.inf)
    distances = np.empty(cells.shape)
    envelope = np.empty((cells.shape[1], 2), np.int32)
    launch_on_host(_measure, 1, cells, np.empty(cells.shape, np.int32), envelope, distances)
    return distances


@wp.func
def is_on_grid(values: wp.array2d[wp.float64], row: wp.float64, column: wp.float64) -> bool:
    """Whether a spot lies within the centres of the outermost cells."""
    is_past_the_first = row >= wp.float64(0.0) and column >= wp.float64(0.0)
    return is_past_the_first and row <= wp.float64(values.shape[0] - 1) and column <= wp.float64(values.shape[1] - 1)


@wp.func
def value_between(values: wp.array2d[wp.float64], row: wp.float64, column: wp.float64) -> wp.float64:
    """Blended from the four cells around a spot that `is_on_grid`."""
    i = int(row)
    j = int(column)
    next_i = wp.min(i + 1, values.shape[0] - 1)
    next_j = wp.min(j + 1, values.shape[1] - 1)
    across = column - wp.float64(j)
    upper = wp.lerp(values[i, j], values[i, next_j], across)
    lower = wp.lerp(values[next_i, j], values[next_i, next_j], across)
    return wp.lerp(upper, lower, row - wp.float64(i))


@wp.kernel
def _sample(
    values: wp.array2d[wp.float64], spots: wp.array2d[wp.float64], outside: wp.float64, found: wp.array[wp.float64]
) -> None:
    spot = wp.tid()
    found[spot] = outside
    if is_on_grid(values, spots[spot, 0], spots[spot, 1]):
        found[spot] = value_between(values, spots[spot, 0], spots[spot, 1])


def sampled(values: Floats, cells: ArrayLike, outside: float | None = None) -> Floats:
    """Finite values (H, W), blended at cells (..., 2) whose indices may be fractions.

    Past the centres of the outermost cells lies `outside` or, with None, the value at the edge.
    """
    spots = np.asarray(cells, float)
    if outside is None:
        spots = np.minimum(np.maximum(spots, 0.0), (values.shape[0] - 1.0, values.shape[1] - 1.0))
    found = np.empty(spots.size // 2)
    launch_on_host(_sample, len(found), np.asarray(values, float), spots.reshape(-1, 2), outside or 0.0, found)
    return found.reshape(spots.shape[:-1])
