"""Depth pictures of detailed meshes. Only the centres of cells are sampled, so they cost less than a height map."""

from collections.abc import Iterable

import numpy as np
import warp as wp

from ..base.arrays import Floats, Ints
from ..base.compute import CPU, KERNEL_OPTIONS, download, empty, upload
from ..base.coordinates import inverted, transform_points
from ..scene.height_map import Grid
from ..scene.model import SceneObject

wp.set_module_options(KERNEL_OPTIONS)

NOTHING = -1e3
"""The height of an empty cell."""
_LEAST_AREA = 1e-9
_EDGE_SLACK = 1e-5  # so that no cell falls between two triangles


@wp.kernel
def _fill_triangles(
    points: wp.array2d[float], faces: wp.array2d[int], bottom: float, top: float, heights: wp.array2d[float]
) -> None:
    # Scalars throughout, which Warp's CPU code runs faster than vectors. It runs one face at a time, so none race.
    face = wp.tid()
    a = faces[face, 0]
    b = faces[face, 1]
    c = faces[face, 2]
    ax = points[a, 0]
    bx = points[b, 0]
    cx = points[c, 0]
    ay = points[a, 1]
    by = points[b, 1]
    cy = points[c, 1]
    rows = float(heights.shape[0])
    columns = float(heights.shape[1])
    first_i = int(wp.ceil(wp.clamp(wp.min(ax, wp.min(bx, cx)), 0.0, rows)))
    last_i = int(wp.floor(wp.clamp(wp.max(ax, wp.max(bx, cx)), -1.0, rows - 1.0)))
    first_j = int(wp.ceil(wp.clamp(wp.min(ay, wp.min(by, cy)), 0.0, columns)))
    last_j = int(wp.floor(wp.clamp(wp.max(ay, wp.max(by, cy)), -1.0, columns - 1.0)))
    twice_area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
    if first_i > last_i or first_j > last_j or wp.abs(twice_area) < _LEAST_AREA:
        return
    u_x = (cy - ay) / twice_area
    u_y = (ax - cx) / twice_area
    v_x = (ay - by) / twice_area
    v_y = (bx - ax) / twice_area
    az = points[a, 2]
    rise_u = points[b, 2] - az
    rise_v = points[c, 2] - az
    for i in range(first_i, last_i + 1):
        for j in range(first_j, last_j + 1):
            x = float(i) - ax
            y = float(j) - ay
            u = x * u_x + y * u_y
            v = x * v_x + y * v_y
            if wp.min(wp.min(u, v), 1.0 - u - v) >= -_EDGE_SLACK:
                z = az + u * rise_u + v * rise_v
                if z >= bottom and z <= top:
                    heights[i, j] = wp.max(z, heights[i, j])


def surfaces_of(objects: Iterable[SceneObject]) -> list[tuple[Floats, Ints]]:
    return [(item.vertices_world(), item.mesh.faces) for item in objects if item.mesh is not None]


def depth_map(surfaces: Iterable[tuple[Floats, Ints]], grid: Grid, bottom: float, top: float) -> Floats:
    """As `height_map`, for world vertices with their faces. What is thinner than a cell may not show."""
    heights = empty(grid.shape, float, CPU)
    world_to_plan = inverted(grid.plan_to_world)
    download(heights).fill(NOTHING)
    for vertices_world, faces in surfaces:
        points = transform_points(world_to_plan, vertices_world)
        points[:, :2] = grid.to_cells(points[:, :2])
        inputs = [upload(points, float, CPU), upload(faces, int, CPU), bottom, top, heights]
        wp.launch(_fill_triangles, len(faces), inputs, device=CPU)
    return np.asarray(download(heights))
