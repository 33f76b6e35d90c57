"""The smoothest change to the root's path that takes it through its targets, in Kimodo's space."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from ...base.arrays import Floats
from ...base.coordinates import transform_directions, transform_points
from ...plan.track import shorter_way
from .comparison import Comparison

_BEND_FRAMES = 6.0  # a dense route is followed no more closely than this, which leaves the hips their sway
_ALONE = 10  # a route key that is this many frames from any other is met exactly
_EXACT = 1e7


class Warp(NamedTuple):
    """For each frame, a level shift (T, 3) of the root and a turn (T,) about it."""

    shifts: Floats
    yaws: Floats


def warp_onto_targets(comparison: Comparison) -> Warp:
    plan = comparison.plan
    count = len(comparison)
    places = np.full((count, 3), np.nan)
    fronts = np.full((count, 3), np.nan)
    weights = np.full(count, _EXACT)
    places[0] = plan.actor.kimodo_to_world[:3, 3]  # where Kimodo starts every clip
    places[plan.actor.route.frames] = plan.actor.route.positions
    fronts[plan.actor.route.frames] = plan.actor.route.fronts
    gaps = np.diff(plan.actor.route.frames, prepend=-count, append=2 * count)
    nearest = np.minimum(gaps[:-1], gaps[1:])
    weights[plan.actor.route.frames] = np.where(nearest >= _ALONE, _EXACT, nearest)
    for key in plan.actor.keys:
        places[key.frame] = key.pose.root_position
        fronts[key.frame] = key.pose.front
        weights[key.frame] = _EXACT
    misses = (transform_points(comparison.world_to_kimodo, places) - comparison.poses.root_positions) * (1, 0, 1)
    wanted, own = (
        transform_directions(comparison.world_to_kimodo, one) for one in (fronts, comparison.poses_world.fronts)
    )
    turns = shorter_way(np.arctan2(wanted[:, 0], wanted[:, 2]) - np.arctan2(own[:, 0], own[:, 2]))
    turns[np.isfinite(turns)] = np.unwrap(turns[np.isfinite(turns)])
    return Warp(_through(misses, weights), _through(turns[:, None], weights)[:, 0])


def _through(targets: Floats, weights: Floats) -> Floats:
    """A spline under tension, near the rows (T, K) that are not NaN. It levels out past the first and the last."""
    count = len(targets)
    known = np.isfinite(targets).all(axis=1)
    if count < 3 or not known.any():
        return np.nan_to_num(targets)
    slopes = sparse.diags([-1.0, 1.0], [0, 1], (count - 1, count))
    bends = sparse.diags([1.0, -2.0, 1.0], [0, 1, 2], (count - 2, count))
    system = sparse.diags(weights * known) + _BEND_FRAMES**4 * bends.T @ bends + _BEND_FRAMES**2 * slopes.T @ slopes
    return np.reshape(spsolve(system.tocsc(), weights[:, None] * np.nan_to_num(targets)), targets.shape)
