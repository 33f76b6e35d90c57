"""The one refiner: damped least squares over joint angles, for many poses at once.

It only goes downhill from the poses that it is given, so the closed-form IK or a recording should put them close.
"""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Floats, Ints
from ..body.poses import Poses
from .configuration import Configuration, Freedom, Variables
from .terms import Term

_MOST_STEPS = 30
_FIRST_DAMPING = 1e-3  # as a share of the mean curvature
_AFTER_A_GAIN = 0.2
_AFTER_A_LOSS = 8.0
_PRECISION = 2e-5


def refined(
    poses: Poses, terms: Sequence[Term], freedom: Freedom, most_steps: int = _MOST_STEPS, precision: float = _PRECISION
) -> Poses:
    """The poses nearby that best meet the terms. Each is solved by itself, and none is left worse than it began.

    A pose is finished once no variable steps by more than `precision`, in radians or metres.
    """
    variables = Variables(poses, freedom)
    everyone = np.arange(len(poses))
    changes = np.zeros(variables.low.shape)
    costs, gradients, curvatures = _quadratic(terms, Configuration(variables, everyone, changes))
    damping = _FIRST_DAMPING * np.einsum("nvv->n", curvatures) / changes.shape[1]
    rows: Ints = everyone
    for _ in range(most_steps):
        present = Configuration(variables, rows, changes[rows])
        tried = _stepped(present, gradients[rows], curvatures[rows], damping[rows])
        is_moving = np.abs(tried - changes[rows]).max(axis=1) > precision
        if not is_moving.any():
            break
        rows = rows[is_moving]
        tried = tried[is_moving]
        new_costs, new_gradients, new_curvatures = _quadratic(terms, Configuration(variables, rows, tried))
        gains = new_costs < costs[rows]
        damping[rows] *= np.where(gains, _AFTER_A_GAIN, _AFTER_A_LOSS)
        better = rows[gains]
        changes[better] = tried[gains]
        costs[better] = new_costs[gains]
        gradients[better] = new_gradients[gains]
        curvatures[better] = new_curvatures[gains]
    return Configuration(variables, everyone, changes).poses


def _quadratic(terms: Sequence[Term], configuration: Configuration) -> tuple[Floats, Floats, Floats]:
    """The cost (n,), and half its gradient (n, V) and curvature (n, V, V) in units of the variables' scales."""
    scales = configuration.variables.scales
    parts = [term.linearised(configuration) for term in terms]
    residuals = np.concatenate([part.residuals for part in parts], axis=1)
    slopes = np.concatenate([part.slopes for part in parts], axis=2) * scales[:, None]
    prior = configuration.changes / scales
    costs = (residuals**2).sum(axis=1) + (prior**2).sum(axis=1)
    gradients = (slopes @ residuals[..., None])[..., 0] + prior
    return costs, gradients, slopes @ slopes.swapaxes(1, 2) + np.eye(len(scales))


def _stepped(configuration: Configuration, gradients: Floats, curvatures: Floats, damping: Floats) -> Floats:
    """The changes (n, V) after one step. A variable that presses on its bound is left out, so the others make up."""
    variables = configuration.variables
    changes = configuration.changes
    low = variables.low[configuration.rows]
    high = variables.high[configuration.rows]
    is_free = np.where(gradients > 0, changes > low, changes < high)
    system = curvatures * (is_free[:, :, None] & is_free[:, None, :])
    system += np.eye(changes.shape[1]) * (damping[:, None] + ~is_free)[:, None]
    steps = np.linalg.solve(system, -(gradients * is_free)[..., None])[..., 0]
    return np.clip(changes + steps * variables.scales, low, high)
