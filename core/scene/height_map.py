"""The highest surface over each cell of a plan, within a band of heights.

Triangles are drawn rather than probed with rays, so that walls and wires, which no ray from above would hit, show.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from weakref import WeakKeyDictionary

import numpy as np
import warp as wp
from numpy.typing import ArrayLike

from ..base.arrays import Bools, Floats, Ints
from ..base.compute import CPU, KERNEL_OPTIONS, download
from ..base.coordinates import inverted, transform_points
from ..base.host_launch import launch_on_host
from .model import SceneObject
from .shapes import Shape, placed_shape

wp.set_module_options(KERNEL_OPTIONS)

_RUN = wp.constant(12)  # faces that share a box
_FAR = wp.constant(1e30)
_ROUNDING = wp.constant(1e-5)
_LEAST_LENGTH = 1e-9
_NARROWEST_FILLED = 0.25  # cells
_SPARE_CELLS = 1.25  # before rounding down


@wp.func
def _draw_segment(tops: wp.array2d[float], a: wp.vec3, b: wp.vec3, low: wp.vec3, high: wp.vec3) -> None:
    enter = float(0.0)
    leave = float(1.0)
    along = b - a
    for axis in range(3):
        if wp.abs(along[axis]) > _LEAST_LENGTH:
            at_low = (low[axis] - a[axis]) / along[axis]
            at_high = (high[axis] - a[axis]) / along[axis]
            enter = wp.max(enter, wp.min(at_low, at_high))
            leave = wp.min(leave, wp.max(at_low, at_high))
        elif a[axis] < low[axis] or a[axis] > high[axis]:
            return
    if enter <= leave:
        steps = int(2.0 * (leave - enter) * wp.length(wp.vec2(along[0], along[1]))) + 1
        for step in range(steps + 1):
            point = a + along * wp.lerp(enter, leave, float(step) / float(steps))
            i = wp.clamp(int(point[0]), 0, tops.shape[0] - 1)
            j = wp.clamp(int(point[1]), 0, tops.shape[1] - 1)
            tops[i, j] = wp.max(tops[i, j], point[2])


@wp.func
def _at_height(a: wp.vec3, b: wp.vec3, height: float) -> wp.vec3:
    point = wp.lerp(a, b, (height - a[2]) / (b[2] - a[2]))
    return wp.vec3(point[0], point[1], height)


@wp.func
def _draw_cut(tops: wp.array2d[float], corners: wp.mat33, height: float, low: wp.vec3, high: wp.vec3) -> None:
    for lone in range(3):
        a = corners[lone]
        b = corners[(lone + 1) % 3]
        c = corners[(lone + 2) % 3]
        if (a[2] > height) != (b[2] > height) and (a[2] > height) != (c[2] > height):
            _draw_segment(tops, _at_height(a, b, height), _at_height(a, c, height), low, high)


@wp.func
def _is_hidden(tops: wp.array2d[float], first: wp.vec3, last: wp.vec3, exact_from: float) -> bool:
    """Whether nothing in a box could change what is drawn. The box has been cut to the grid and the band."""
    if wp.min(last - first) < 0.0:
        return True
    needed = wp.where(last[2] < exact_from, -_FAR, last[2])
    for i in range(int(first[0]), wp.min(int(last[0]) + 1, tops.shape[0])):
        for j in range(int(first[1]), wp.min(int(last[1]) + 1, tops.shape[1])):
            if tops[i, j] < needed:
                return False
    return first[0] < float(tops.shape[0]) and first[1] < float(tops.shape[1])


@wp.func
def _draw_triangle(
    tops: wp.array2d[float], a: wp.vec3, b: wp.vec3, c: wp.vec3, low: wp.vec3, high: wp.vec3, exact_from: float
) -> None:
    first = wp.max(wp.min(a, wp.min(b, c)), low)
    last = wp.min(wp.max(a, wp.max(b, c)), high)
    if _is_hidden(tops, first, last, exact_from):
        return
    row = int(first[0])
    column = int(first[1])
    is_uncut = wp.min(high - last) > 0.0 and wp.min(first[0], first[1]) > 0.0
    if is_uncut and row == int(last[0]) and column == int(last[1]):  # as most of a detailed mesh is
        tops[row, column] = last[2]
        return
    triangle = wp.matrix_from_rows(a, b, c)
    for edge in range(3):
        _draw_segment(tops, triangle[edge], triangle[(edge + 1) % 3], low, high)
    if first[2] == low[2] or last[2] == high[2]:
        _draw_cut(tops, triangle, low[2], low, high)
        _draw_cut(tops, triangle, high[2], low, high)
    ab = b - a
    ac = c - a
    twice_area = ab[0] * ac[1] - ab[1] * ac[0]
    if wp.abs(twice_area) < _NARROWEST_FILLED * wp.max(last[0] - first[0], last[1] - first[1]):
        return  # so narrow from above that its edges cover it
    share = 1.0 / twice_area
    # The weights of the three corners, and how they change from one cell of a row to the next.
    change = share * wp.vec3(ac[0] - ab[0], -ac[0], ab[0])
    rise = change[1] * ab[2] + change[2] * ac[2]
    for i in range(int(first[0]), wp.min(int(last[0]) + 1, tops.shape[0])):
        x = float(i) + 0.5 - a[0]
        y = float(column) + 0.5 - a[1]
        u = (x * ac[1] - y * ac[0]) * share
        v = (y * ab[0] - x * ab[1]) * share
        weights = wp.vec3(1.0 - u - v, u, v)
        enter = float(0.0)
        leave = float(wp.min(int(last[1]), tops.shape[1] - 1) - column)
        for corner in range(3):
            if change[corner] > 0.0:
                enter = wp.max(enter, -weights[corner] / change[corner])
            elif change[corner] < 0.0:
                leave = wp.min(leave, -weights[corner] / change[corner])
            elif weights[corner] < 0.0:
                leave = -1.0
        if enter <= leave:
            start = a[2] + u * ab[2] + v * ac[2]
            for step in range(int(wp.ceil(enter)), int(leave) + 1):
                z = start + float(step) * rise
                if z >= low[2] and z <= high[2] and z > tops[i, column + step]:
                    tops[i, column + step] = z


@wp.kernel
def _draw_shape(
    vertices: wp.array[wp.vec3],
    corners: wp.array[int],
    boxes: wp.array2d[wp.vec3],
    shape_to_cells: wp.array[wp.mat44],
    bottom: float,
    top: float,
    exact_from: float,
    tops: wp.array2d[float],
) -> None:
    """A run of faces at a time, most of which are hidden or outside the band. `boxes` have their middles and sizes."""
    matrix = shape_to_cells[0]
    low = wp.vec3(0.0, 0.0, bottom)
    high = wp.vec3(float(tops.shape[0]), float(tops.shape[1]), top)
    widths = wp.mat33()
    for row in range(3):
        widths[row] = wp.abs(wp.vec3(matrix[row, 0], matrix[row, 1], matrix[row, 2]))
    for run in range(boxes.shape[0]):
        middle = wp.transform_point(matrix, boxes[run, 0])
        half_size = widths @ boxes[run, 1]
        if _is_hidden(tops, wp.max(middle - half_size, low), wp.min(middle + half_size, high), exact_from):
            continue
        for corner in range(3 * _RUN * run, wp.min(3 * _RUN * (run + 1), corners.shape[0]), 3):
            a = wp.transform_point(matrix, vertices[corners[corner]])
            b = wp.transform_point(matrix, vertices[corners[corner + 1]])
            c = wp.transform_point(matrix, vertices[corners[corner + 2]])
            _draw_triangle(tops, a, b, c, low, high, exact_from)


@wp.kernel
def _measure_runs(vertices: wp.array[wp.vec3], corners: wp.array[int], boxes: wp.array2d[wp.vec3]) -> None:
    run = wp.tid()
    low = wp.vec3(_FAR)
    high = wp.vec3(-_FAR)
    for corner in range(3 * _RUN * run, wp.min(3 * _RUN * (run + 1), corners.shape[0])):
        low = wp.min(low, vertices[corners[corner]])
        high = wp.max(high, vertices[corners[corner]])
    boxes[run, 0] = 0.5 * (low + high)
    boxes[run, 1] = 0.5 * (high - low) + wp.vec3(_ROUNDING)


@dataclass(frozen=True, eq=False)
class Grid:
    """Square cells over a plan frame. `corner` (2,) is the lowest corner of cell (0, 0)."""

    plan_to_world: Floats
    corner: Floats
    shape: tuple[int, int]
    cell: float

    @classmethod
    def covering(cls, plan_to_world: Floats, low: ArrayLike, high: ArrayLike, cell: float) -> "Grid":
        """Centred on the rectangle from `low` to `high`, so that a mirrored scene gives a mirrored map."""
        rows, columns = (np.subtract(high, low) / cell + _SPARE_CELLS).astype(int).tolist()
        return cls(
            plan_to_world=plan_to_world,
            corner=(np.add(low, high) - np.array([rows, columns]) * cell) / 2,
            shape=(rows, columns),
            cell=cell,
        )

    def to_plan(self, cells: ArrayLike) -> Floats:
        """The centres (..., 2) of cells, whose indices may be fractions."""
        return self.corner + (np.asarray(cells, float) + 0.5) * self.cell

    def to_cells(self, points_plan: ArrayLike) -> Floats:
        return (np.asarray(points_plan, float) - self.corner) / self.cell - 0.5

    def to_world(self, points_plan: ArrayLike, height: float = 0.0) -> Floats:
        points = np.asarray(points_plan, float)
        return transform_points(self.plan_to_world, np.insert(points, 2, height, axis=-1))

    def bounds_world(self, bottom: float, top: float) -> Floats:
        """A box (2, 3) on the world's axes around the grid."""
        corners = self.corner + np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * self.shape * self.cell
        points = np.r_[self.to_world(corners, bottom), self.to_world(corners, top)]
        return np.array([points.min(axis=0), points.max(axis=0)])


def height_map(
    objects: Iterable[SceneObject], grid: Grid, bottom: float, top: float, exact_from: float = -np.inf
) -> Floats:
    """Heights in the plan frame, with `grid.shape`. A cell with nothing between `bottom` and `top` holds -inf.

    A height under `exact_from` may be given as that of something lower, which is quicker.
    """
    plan_to_cells = np.diag([1 / grid.cell, 1 / grid.cell, 1.0, 1.0])
    plan_to_cells[:2, 3] = -grid.corner / grid.cell
    world_to_cells = plan_to_cells @ inverted(grid.plan_to_world)
    tops = np.full(grid.shape, -np.inf, np.float32)
    for item in objects:
        shape, shape_to_world = placed_shape(item, CPU)
        shape_to_cells = (world_to_cells @ shape_to_world).astype(np.float32)[None]
        launch_on_host(_draw_shape, 1, *_runs_of(shape), shape_to_cells, bottom, top, exact_from, tops)
    return tops.astype(float)


def cells_taken(objects: Iterable[SceneObject], grid: Grid, bottom: float, top: float) -> Bools:
    """Those with anything between two heights."""
    return height_map(objects, grid, bottom, top, exact_from=np.inf) > -np.inf


_runs: WeakKeyDictionary[Shape, tuple[Floats, Ints, Floats]] = WeakKeyDictionary()


def _runs_of(shape: Shape) -> tuple[Floats, Ints, Floats]:
    if shape not in _runs:
        vertices = download(shape.vertices)
        corners = download(shape.corners)
        boxes = np.empty((ceil(len(corners) / (3 * _RUN)), 2, 3), np.float32)
        launch_on_host(_measure_runs, len(boxes), vertices, corners, boxes)
        _runs[shape] = vertices, corners, boxes
    return _runs[shape]
