"""Depth pictures of detailed meshes, and their shading. A camera looks down a plan frame's Z.

Only the centres of cells are sampled, so they cost less than a height map. The kernels run one thread at a time, so
none race, and use scalars throughout, which Warp's CPU code runs faster than vectors.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import warp as wp
from PIL import Image

from ..base.arrays import Floats, Ints
from ..base.compute import KERNEL_OPTIONS
from ..base.coordinates import inverted
from ..base.host_launch import launch_on_host
from ..scene.height_map import Grid
from ..scene.model import SceneObject
from .palette import Colour

wp.set_module_options(KERNEL_OPTIONS)

NOTHING = -1e3
"""The height of an empty cell."""
_LEAST_AREA = 1e-9
_EDGE_SLACK = 1e-5  # so that no cell falls between two triangles
_NARROW = 4  # cells, up to which trying each is quicker than finding a row's ends
_TONES = 16  # of each colour, of which the first is for outlines
_OUTLINE = 0.55
_DARKEST = 0.62
_LIGHT_X = -0.35
_LIGHT_Y = 0.45
_LIGHT_Z = 0.82


class Material(NamedTuple):
    """`gain` multiplies the light on it. With none, it has its plain colour whatever its slope."""

    colour: Colour
    gain: float = 1.0
    has_outline: bool = True


@wp.func
def _first_cell(low: float, count: float) -> int:
    return int(count) - int(count - wp.clamp(low, 0.0, count))


@wp.func
def _end_cell(high: float, count: float) -> int:
    return int(wp.clamp(high + 1.0, 0.0, count))


@wp.func
def _narrowed(span: wp.vec2, start: float, slope: float) -> wp.vec2:
    """To where a line is positive, and a cell more."""
    if slope > 0.0:
        return wp.vec2(wp.max(span[0], -(start + _EDGE_SLACK) / slope - 1.0), span[1])
    if slope < 0.0:
        return wp.vec2(span[0], wp.min(span[1], -(start + _EDGE_SLACK) / slope + 1.0))
    return span


@wp.kernel
def _fill_triangles(
    points: wp.array2d[float], faces: wp.array2d[int], bottom: float, top: float, heights: wp.array2d[float]
) -> None:
    rows = float(heights.shape[0])
    columns = float(heights.shape[1])
    for face in range(faces.shape[0]):
        a = faces[face, 0]
        b = faces[face, 1]
        c = faces[face, 2]
        ax = points[0, a]
        bx = points[0, b]
        cx = points[0, c]
        first_i = _first_cell(wp.min(ax, wp.min(bx, cx)), rows)
        end_i = _end_cell(wp.max(ax, wp.max(bx, cx)), rows)
        if first_i >= end_i:
            continue
        ay = points[1, a]
        by = points[1, b]
        cy = points[1, c]
        across = wp.vec2(wp.min(ay, wp.min(by, cy)), wp.max(ay, wp.max(by, cy)))
        first_j = _first_cell(across[0], columns)
        end_j = _end_cell(across[1], columns)
        twice_area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if first_j >= end_j or wp.abs(twice_area) < _LEAST_AREA:
            continue
        is_wide = end_j - first_j > _NARROW
        u_x = (cy - ay) / twice_area
        u_y = (ax - cx) / twice_area
        v_x = (ay - by) / twice_area
        v_y = (bx - ax) / twice_area
        az = points[2, a]
        rise_u = points[2, b] - az
        rise_v = points[2, c] - az
        for i in range(first_i, end_i):
            row_u = (float(i) - ax) * u_x
            row_v = (float(i) - ax) * v_x
            if is_wide:
                span = _narrowed(wp.vec2(across[0] - ay, across[1] - ay), row_u, u_y)
                span = _narrowed(_narrowed(span, row_v, v_y), 1.0 - row_u - row_v, -u_y - v_y)
                first_j = _first_cell(span[0] + ay, columns)
                end_j = _end_cell(span[1] + ay, columns)
            for j in range(first_j, end_j):
                u = row_u + (float(j) - ay) * u_y
                v = row_v + (float(j) - ay) * v_y
                if u >= -_EDGE_SLACK and v >= -_EDGE_SLACK and u + v <= 1.0 + _EDGE_SLACK:
                    z = az + u * rise_u + v * rise_v
                    if z >= bottom and z <= top and z > heights[i, j]:
                        heights[i, j] = z


@wp.kernel
def _light(cells: wp.array[int], heights: wp.array2d[float], cell: float, light: wp.array[float]) -> None:
    """From 0 to 1, for a light at the upper left. `cells` are flat indices."""
    for row in range(cells.shape[0]):
        i = cells[row] // heights.shape[1]
        j = cells[row] - i * heights.shape[1]
        left = wp.max(i - 1, 0)
        right = wp.min(i + 1, heights.shape[0] - 1)
        below = wp.max(j - 1, 0)
        above = wp.min(j + 1, heights.shape[1] - 1)
        along_x = (heights[right, j] - heights[left, j]) / (cell * float(wp.max(right - left, 1)))
        along_y = (heights[i, above] - heights[i, below]) / (cell * float(wp.max(above - below, 1)))
        facing = _LIGHT_Z - _LIGHT_X * along_x - _LIGHT_Y * along_y
        light[row] = wp.max(facing / wp.sqrt(1.0 + along_x * along_x + along_y * along_y), 0.0)


def surfaces_of(objects: Iterable[SceneObject]) -> list[tuple[Floats, Ints]]:
    return [(item.vertices_world(), item.mesh.faces) for item in objects if item.mesh is not None]


def depth_map(surfaces: Iterable[tuple[Floats, Ints]], grid: Grid, bottom: float, top: float) -> Floats:
    """As `height_map`, for world vertices with their faces. What is thinner than a cell may not show."""
    heights = np.full(grid.shape, NOTHING, np.float32)
    world_to_cells = inverted(grid.plan_to_world)[:3]
    world_to_cells[:2, :3] /= grid.cell
    world_to_cells[:2, 3] = grid.to_cells(world_to_cells[:2, 3])
    for vertices_world, faces in surfaces:
        points = (world_to_cells[:, :3] @ vertices_world.T + world_to_cells[:, 3:]).astype(np.float32)
        launch_on_host(_fill_triangles, 1, points, np.asarray(faces, np.int32), bottom, top, heights)
    return heights


def shaded(
    heights: Floats, owners: Ints, numbers: Ints, materials: Sequence[Material], cell: float, step: float
) -> Image.Image:
    """`numbers` index `materials`. Cells run along +X and +Y, which come out to the right and up.

    Outlines are the cells on the higher side of a `step`, or of a change of owner.
    """
    heights = np.ascontiguousarray(heights, np.float32)
    numbers = np.ascontiguousarray(numbers, np.uint8)
    gains = np.array([material.gain for material in materials], np.float32)
    is_lit = np.zeros(numbers.shape, bool)
    for number in np.flatnonzero(gains).tolist():
        is_lit |= numbers == number
    lit = np.flatnonzero(is_lit)
    light = np.empty(len(lit), np.float32)
    launch_on_host(_light, 1, lit.astype(np.int32), heights, cell, light)
    tones = np.full(numbers.size, _TONES - 1, np.uint8)
    tones[lit] = np.minimum(light * gains.take(numbers.take(lit)), 1) * (_TONES - 2) + 1.5
    edges = _outlines(heights, owners, step)
    tones[edges[np.array([material.has_outline for material in materials]).take(numbers.take(edges))]] = 0

    picture = Image.fromarray(numbers * _TONES + tones.reshape(numbers.shape)).transpose(Image.Transpose.ROTATE_90)
    factors = np.r_[_OUTLINE, np.linspace(_DARKEST, 1.0, _TONES - 1)]
    colours = np.array([material.colour for material in materials])
    picture.putpalette((colours[:, None] * factors[:, None]).round().astype(np.uint8).tobytes())
    return picture.convert("RGB")


def _outlines(heights: Floats, owners: Ints, step: float) -> Ints:
    """As flat indices."""
    columns = heights.shape[1]
    heights = heights.ravel()
    owners = owners.ravel()
    edges = []
    for stride in (columns, 1):
        rise = heights[stride:] - heights[:-stride]
        firsts = np.flatnonzero((np.abs(rise) > step) | (owners[stride:] != owners[:-stride]))
        firsts = firsts if stride == columns else firsts[firsts % columns < columns - 1]
        edges.append(firsts + stride * (rise[firsts] > 0))
    return np.concatenate(edges)
