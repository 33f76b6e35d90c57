"""Spheres that fill a convex shape from within."""

from itertools import product

import numpy as np
import scipy

from ..base.arrays import Floats, unit

_LATTICE = np.array(list(product(np.linspace(-1, 1, 11), repeat=3)))
DIRECTIONS = unit(_LATTICE[np.abs(_LATTICE).max(axis=1) == 1])
_LATTICE_SPAN = 0.45  # of the shape's extent, either way from its middle
_LEAST_RADIUS = 0.25  # of the largest


def spheres_in_hull(corners: Floats, most: int = 12, close_enough: float = 0.006, *, is_half: bool = False) -> Floats:
    """Rows (S, 4) of a centre and a radius. Greedily, each is the one that brings the surface nearest.

    With `is_half` the shape is its own mirror image in x, and only the spheres of its positive side are given.
    """
    try:
        hull = scipy.spatial.ConvexHull(corners)
    except scipy.spatial.QhullError:
        return np.zeros((0, 4))
    low = hull.min_bound
    high = hull.max_bound
    middle = corners[hull.vertices].mean(axis=0)
    centres = np.r_[[middle], (low + high) / 2 + _LATTICE_SPAN * _LATTICE * (high - low)]
    normals = hull.equations[:, :3]
    depths = -hull.equations[:, 3]
    rays = unit(DIRECTIONS * (high - low))
    surface = middle + rays / (rays @ normals.T / (depths - normals @ middle)).max(axis=1, keepdims=True)
    if is_half:
        centres = centres[1:][_LATTICE[:, 0] >= 0]
        surface = surface[rays[:, 0] >= 0]
    radii = (depths - centres @ normals.T).min(axis=1)
    candidates = np.c_[centres, radii][radii > _LEAST_RADIUS * radii.max()]
    if not len(candidates):
        return np.zeros((0, 4))
    gaps = scipy.spatial.distance.cdist(candidates[:, :3], surface) - candidates[:, 3:]
    chosen = [int(candidates[:, 3].argmax())]
    while len(chosen) < most and (left := gaps[chosen].min(axis=0)).mean() > close_enough:
        chosen.append(int((np.minimum(gaps, left) ** 2).sum(axis=1).argmin()))
    return candidates[sorted(set(chosen))]
