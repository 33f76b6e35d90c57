"""Which things are linked: boxes that touch, rows that are equal, and the groups that links make."""

import numpy as np
import warp as wp
from numpy.typing import ArrayLike

from ..base.arrays import Bools, Floats, Ints
from ..base.compute import KERNEL_OPTIONS
from ..base.errors import SmartSocketsError
from ..base.host_launch import launch_on_host
from ..base.input_limits import MAX_TOUCHING_PAIRS
from .rasters import join_sets

wp.set_module_options(KERNEL_OPTIONS)

_USUAL_PAIRS_A_BOX = 8
_MIXER = 0x61C88647


@wp.kernel
def _group(links: wp.array2d[int], firsts: wp.array[int]) -> None:
    for link in range(links.shape[0]):
        for end in range(1, links.shape[1]):
            join_sets(firsts, links[link, 0], links[link, end])
    count = int(0)
    for member in range(firsts.shape[0]):
        if firsts[member] == member:
            firsts[member] = count
            count += 1
        else:
            firsts[member] = firsts[firsts[member]]


def linked_groups(count: int, links: ArrayLike) -> Ints:
    """The group of each of some things, from zero up in the order of their first members.

    Each row of `links` (N, K) has the numbers of things that belong together.
    """
    groups = np.arange(count, dtype=np.int32)
    rows = np.asarray(links, np.int32)
    if rows.size:
        launch_on_host(_group, 1, rows, groups)
    return groups


def part_labels(faces: Ints) -> Ints:
    """A number (F,), from zero up, that faces have in common if shared vertices connect them."""
    return linked_groups(int(faces.max()) + 1, faces)[faces[:, 0]]


@wp.kernel
def _number(rows: wp.array2d[wp.int64], table: wp.array[int], numbers: wp.array[int]) -> None:
    """The table's length is a power of two. It holds one more than the first of each kind of row, by its hash."""
    count = int(0)
    for row in range(rows.shape[0]):
        mixed = wp.uint64(0)
        for column in range(rows.shape[1]):
            mixed = (mixed + wp.uint64(rows[row, column])) * wp.uint64(_MIXER)
            mixed = (mixed ^ (mixed >> wp.uint64(32))) * wp.uint64(_MIXER)
        place = int((mixed >> wp.uint64(24)) & wp.uint64(table.shape[0] - 1))
        while table[place] > 0:
            differing = int(0)
            for column in range(rows.shape[1]):
                if rows[table[place] - 1, column] != rows[row, column]:
                    differing += 1
            if differing == 0:
                break
            place = (place + 1) & (table.shape[0] - 1)
        if table[place] == 0:
            table[place] = row + 1
            numbers[row] = count
            count += 1
        numbers[row] = numbers[table[place] - 1]


def equal_rows(rows: Ints) -> Ints:
    """A number (N,) that equal rows (N, K) have in common, from zero up in the order in which they first occur."""
    numbers = np.empty(len(rows), np.int32)
    table = np.zeros(2 << len(rows).bit_length(), np.int32)
    launch_on_host(_number, 1, np.asarray(rows, np.int64), table, numbers)
    return numbers


@wp.kernel
def _sweep(
    lows: wp.array[wp.vec3d],
    highs: wp.array[wp.vec3d],
    axis: int,
    within: wp.float64,
    most: int,
    pairs: wp.array2d[int],
    count: wp.array[int],
) -> None:
    """The boxes are in order along the axis. Pairs with no room are only counted, until just past `most`."""
    found = int(0)
    for first in range(lows.shape[0]):
        low = lows[first]
        high = highs[first]
        for second in range(first + 1, lows.shape[0]):
            ahead = lows[second] - high
            if ahead[axis] >= within:
                break
            if wp.max(wp.max(ahead, low - highs[second])) < within:
                if found < pairs.shape[0]:
                    pairs[found, 0] = first
                    pairs[found, 1] = second
                found += 1
        if found > most:
            break
    count[0] = found


def touching_boxes(bounds: Floats, within: float) -> Ints:
    """The pairs (P, 2) of boxes (N, 2, 3) that are less than `within` apart on every axis, each once and in order."""
    if len(bounds) < 2:
        return np.zeros((0, 2), np.int32)
    axis = int(bounds[:, 0].std(axis=0).argmax())
    order = np.argsort(bounds[:, 0, axis])
    ordered = bounds[order]
    count = np.array([_USUAL_PAIRS_A_BOX * len(bounds)], np.int32)
    pairs = np.empty((0, 2), np.int32)
    while count[0] > len(pairs):
        pairs = np.empty((count[0], 2), np.int32)
        launch_on_host(_sweep, 1, ordered[:, 0], ordered[:, 1], axis, within, MAX_TOUCHING_PAIRS, pairs, count)
        if count[0] > MAX_TOUCHING_PAIRS:
            raise SmartSocketsError(
                f"the objects that touch are past the limit of {MAX_TOUCHING_PAIRS:,} pairs; "
                "join those that lie in a heap into one mesh, or remove them"
            )
    pairs = np.sort(order[pairs[: count[0]]], axis=1)
    return pairs[np.lexsort(pairs.T[::-1])]


@wp.kernel
def _touch(
    lows: wp.array[wp.vec3d],
    highs: wp.array[wp.vec3d],
    within: wp.float64,
    is_passed_on: int,
    sources: int,
    queue: wp.array[int],
    is_touched: wp.array[wp.bool],
) -> None:
    """The queue has the sources, and then the boxes that are not yet touched. Each that is joins the sources."""
    at = int(0)
    touched = int(sources)
    while at < wp.where(is_passed_on != 0, touched, sources):
        low = lows[queue[at]]
        high = highs[queue[at]]
        at += 1
        start = int(touched)
        for place in range(start, queue.shape[0]):
            box = queue[place]
            if wp.max(wp.max(lows[box] - high, low - highs[box])) <= within:
                queue[place] = queue[touched]
                queue[touched] = box
                is_touched[box] = True
                touched += 1


def touched_boxes(bounds: Floats, is_source: Bools, may_be_touched: Bools, within: float, is_passed_on: bool) -> Bools:
    """Some of the boxes (N, 2, 3), and those that come `within` so far of them or, if it is passed on, of those."""
    is_touched = is_source.copy()
    sources = is_source.nonzero()[0]
    if len(sources) and len(others := (may_be_touched & ~is_source).nonzero()[0]):
        queue = np.concatenate([sources, others], dtype=np.int32)
        launch_on_host(_touch, 1, bounds[:, 0], bounds[:, 1], within, is_passed_on, len(sources), queue, is_touched)
    return is_touched
