"""Spheres that fill MuJoCo's geoms from within."""

from itertools import product
from typing import Any, NamedTuple

import mujoco
import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import SmartSocketsError
from ..packing import DIRECTIONS, spheres_in_hull

_SPACING = 0.8  # radii between neighbours, which leaves dips of a twelfth of a radius
_LEAST_SPACING = 0.025
_MOST_IN_A_ROW = 12
_ROUNDED_CORNER = 0.4  # of a box's least half size
_LEAST_RADIUS = 1e-4
_MOST_HALF_SIZE = 1.0


class Solids(NamedTuple):
    """The spheres of a model's collision geoms. `rows` (S, 4) have a centre in the geom's frame and a radius."""

    geoms: Ints
    bodies: Ints
    rows: Floats

    def in_world(self, data: Any) -> Floats:
        """The rows, in the pose of an `MjData`."""
        turned = np.einsum("sab,sb->sa", data.geom_xmat[self.geoms].reshape(-1, 3, 3), self.rows[:, :3])
        return np.c_[turned + data.geom_xpos[self.geoms], self.rows[:, 3]]


def solids_of(model: Any, geoms: tuple[int, ...], most: int) -> Solids:
    owners: list[int] = []
    found = [np.zeros((0, 4))]
    for geom in geoms:
        if not (np.abs(model.geom_size[geom]) < _MOST_HALF_SIZE).all():
            raise SmartSocketsError(f"a geom of its body {model.body(model.geom_bodyid[geom]).name!r} is metres across")
        rows = spheres_in(model, geom)
        found.append(rows[rows[:, 3] > _LEAST_RADIUS])
        owners += [geom] * len(found[-1])
        if len(owners) > most:
            raise SmartSocketsError(f"its {len(geoms)} collision geoms take too many spheres; use fewer, simpler ones")
    return Solids(geoms=np.array(owners, int), bodies=model.geom_bodyid[owners], rows=np.concatenate(found))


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
