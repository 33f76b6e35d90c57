"""How far a load sinks into a cushion: a rigid plate on a foam block, by finite elements or by a formula."""

import os
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ..base.arrays import Arrays, Floats, Ints
from ..base.asset_cache import cached
from ..base.errors import SmartSocketsError
from ..base.extras import OUTSIDE_PYTHON, is_installed, where_installed
from .snapshot import GRAVITY
from .superdex import MODULE, superdex_scene

THICKNESS = 0.1
POISSON = 0.1
_BORDER = 0.08  # of foam around the plate
_SPREAD = 0.2  # of the thickness: how far past each edge of the plate the foam bears as if it were under it
_MOST_STRAIN = 0.5
_CELLS_UNDER = 3
_CELLS_AROUND = 3
_LAYERS = 5
_MOST_STEPS = 40
_BALANCED_WITHIN = 1e-3


class Sinking(NamedTuple):
    """Metres, and `superdex` or `estimate`. `why` is what kept SuperDex from answering."""

    depth: float
    method: str
    why: str = ""


def sinking(modulus: float, mass: float, width: float, length: float, simulate: bool = True) -> Sinking:
    """For pascals, kilograms and the plate's sides. Each case is worked out once in a process."""
    if not simulate:
        return Sinking(estimated_depth(modulus, mass, width, length), "estimate", "the settings ask for it")
    return _sinking(modulus, mass, width, length, os.environ.get(OUTSIDE_PYTHON, ""))


def estimated_depth(modulus: float, mass: float, width: float, length: float) -> float:
    """Linear theory for a confined layer, under a plate that is widened to stand for the foam around it."""
    confined = modulus * (1 - POISSON) / ((1 + POISSON) * (1 - 2 * POISSON))
    area = (width + 2 * _SPREAD * THICKNESS) * (length + 2 * _SPREAD * THICKNESS)
    return mass * GRAVITY * THICKNESS / (confined * area)


@lru_cache(maxsize=256)
def _sinking(modulus: float, mass: float, width: float, length: float, outside_python: str) -> Sinking:
    estimate = estimated_depth(modulus, mass, width, length)
    if not (is_installed(MODULE) or outside_python):
        return Sinking(estimate, "estimate", "SuperDex is not installed")
    if estimate > _MOST_STRAIN * THICKNESS:
        return Sinking(estimate, "estimate", "the foam would be crushed past half its thickness")

    def work() -> Arrays:
        return where_installed(MODULE, press, modulus=modulus, mass=mass, width=width, length=length)

    try:
        found = cached("cushion", (np.array([modulus, mass, width, length]), outside_python), work)
    except SmartSocketsError as error:  # such as an outside Python that has only the other extras
        return Sinking(estimate, "estimate", str(error))
    return Sinking(float(found["depth"]), MODULE)


def press(modulus: float, mass: float, width: float, length: float, border: float = _BORDER) -> Arrays:
    """The `depth` at which a neo-Hookean block bears the plate, and the `force` that it then gives.

    The foam sticks to its base and to the plate, which spares it the error of smoothed contact. The force is the
    slope of the elastic energy.
    """
    nodes, tetrahedra = _block(width / 2, length / 2, border)
    under = (nodes[:, 2] == THICKNESS) & (np.abs(nodes[:, :2]) <= (width / 2, length / 2)).all(axis=1)
    fixed = np.flatnonzero(under | (nodes[:, 2] == 0)).astype(np.int32)
    with superdex_scene("Simulating a cushion") as (physics, scene):
        params = physics.SoftActorParams(
            shape=physics.create_tet_mesh_shape(nodes.ravel(), tetrahedra.ravel()), has_gravity=False, has_inertia=False
        )
        params.material.type = physics.SoftMaterialType.NEO_HOOKEAN
        params.material.neo_hookean.youngs_modulus = modulus
        params.material.neo_hookean.poisson_ratio = POISSON
        block = scene.create_soft_actor(params)
        solver = scene.get_solver_params()
        physics.release_shape(params.shape)
        solver.non_linear_solver.max_iter = 30
        solver.non_linear_solver.rel_tol = 1e-7
        solver.non_linear_solver.abs_tol = 1e-9
        scene.set_solver_params(solver)
        block.register_query(physics.QueryType.ELASTIC_ENERGY)

        def energy_at(depth: float) -> float:
            places = nodes - depth * under[:, None] * (0, 0, 1)
            block.clear_boundary_conditions()
            block.add_boundary_condition_nodes_world(fixed, places[fixed].ravel())
            scene.step(1.0)
            return block.get_elastic_energy()

        depth = estimated_depth(modulus, mass, width, length)
        for share in (0.25, 0.5, 0.75):  # all at once would turn the top layer inside out
            energy_at(share * depth)
        for _ in range(_MOST_STEPS):
            force = (energy_at(1.01 * depth) - energy_at(0.99 * depth)) / (0.02 * depth)
            if abs(force / (mass * GRAVITY) - 1) < _BALANCED_WITHIN:
                return {"depth": np.array(depth), "force": np.array(force)}
            depth *= np.clip(mass * GRAVITY / force, 0.8, 1.2)
    raise SmartSocketsError("the cushion did not settle")


def _block(half_width: float, half_length: float, border: float) -> tuple[Floats, Ints]:
    """Nodes (N, 3) that crowd towards the plate's edges, and six tetrahedra (T, 4) to a cell."""

    def across(edge: float) -> Floats:
        under = np.linspace(1, 0, _CELLS_UNDER + 1)
        around = np.linspace(0, 1, _CELLS_AROUND + 1)
        half = np.r_[edge * (1 - under**2.5), edge + border * around**2]
        return np.unique(np.r_[half, -half])

    axes = across(half_width), across(half_length), THICKNESS * (1 - np.linspace(1, 0, _LAYERS + 1) ** 1.5)
    nodes = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    numbers = np.arange(nodes[..., 0].size).reshape(nodes.shape[:3])
    strides = numbers[1, 0, 0], numbers[0, 1, 0], 1
    paths = np.array([np.cumsum([0, *order]) for order in permutations(strides)])
    nodes = nodes.reshape(-1, 3)
    tetrahedra = (numbers[:-1, :-1, :-1].reshape(-1, 1, 1) + paths).reshape(-1, 4)
    inside_out = np.linalg.det(nodes[tetrahedra[:, 1:]] - nodes[tetrahedra[:, :1]]) < 0
    tetrahedra[inside_out] = tetrahedra[inside_out][:, (1, 0, 2, 3)]
    return nodes, tetrahedra.astype(np.int32)
