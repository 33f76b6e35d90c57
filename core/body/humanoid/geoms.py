"""Spheres that fill one of MuJoCo's geoms from within."""

from itertools import product
from typing import Any

import mujoco
import numpy as np

from ...base.arrays import Floats
from ..packing import DIRECTIONS, spheres_in_hull

_SPACING = 0.8  # radii between neighbours, which leaves dips of a twelfth of a radius
_LEAST_SPACING = 0.025
_MOST_IN_A_ROW = 12
_ROUNDED_CORNER = 0.4  # of a box's least half size


def spheres_in(model: Any, geom: int) -> Floats:
    """Rows (S, 4) of a centre in the geom's frame and a radius. A mesh counts as its hull, as it does in MuJoCo."""
    kind = mujoco.mjtGeom(model.geom_type[geom])
    size = model.geom_size[geom]
    if kind == mujoco.mjtGeom.mjGEOM_SPHERE:
        return _packed(np.zeros(3), size[0])
    if kind == mujoco.mjtGeom.mjGEOM_CAPSULE:
        return _packed(np.array([0, 0, size[1]]), size[0])
    if kind == mujoco.mjtGeom.mjGEOM_BOX:
        return _in_box(size)
    if kind == mujoco.mjtGeom.mjGEOM_ELLIPSOID:
        return spheres_in_hull(DIRECTIONS * size)
    if kind == mujoco.mjtGeom.mjGEOM_CYLINDER:
        turns = np.linspace(0, 2 * np.pi, 24, endpoint=False)
        return spheres_in_hull(
            np.array([(np.cos(a), np.sin(a), end) for a in turns for end in (-1, 1)]) * size[[0, 0, 1]]
        )
    if kind in (mujoco.mjtGeom.mjGEOM_MESH, mujoco.mjtGeom.mjGEOM_SDF):
        first = model.mesh_vertadr[model.geom_dataid[geom]]
        count = model.mesh_vertnum[model.geom_dataid[geom]]
        vertices = np.asarray(model.mesh_vert[first : first + count], float)
        return spheres_in_hull(vertices[[(vertices @ direction).argmax() for direction in DIRECTIONS]])
    return np.zeros((0, 4))


def _packed(reach: Floats, radius: float) -> Floats:
    """Equal spheres, with centres from `-reach` to `reach`."""
    steps = np.ceil(2 * reach / max(_SPACING * radius, _LEAST_SPACING) - 0.1).clip(0, _MOST_IN_A_ROW - 1)
    rows = [np.linspace(-far, far, int(step) + 1) if step else [0.0] for far, step in zip(reach, steps, strict=True)]
    return np.array(list(product(*rows, [radius])))


def _in_box(size: Floats) -> Floats:
    radius = float(size.min())
    small = _ROUNDED_CORNER * size.min()
    corners = np.array(list(product(*zip(small - size, size - small, strict=True), [small])))
    return np.r_[_packed(size - radius, radius), corners[: 8 * (radius > _LEAST_SPACING)]]
