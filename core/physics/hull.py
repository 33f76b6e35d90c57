"""A movable thing as one convex solid of even density."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from ..base.arrays import Floats, unit

_MOST_CORNERS = 200
_THINNEST = 0.002


class Inertia(NamedTuple):
    """`tensor` (3, 3) is about the centre, for one kilogram."""

    centre: Floats
    tensor: Floats


def hull_corners(points: Floats) -> Floats:
    """Of a hull with few enough corners to collide quickly. Z is up, and its base keeps its outline."""
    centred = points - points.mean(axis=0)
    for axis in np.linalg.eigh(centred.T @ centred)[1].T:
        if np.ptp(centred @ axis) < _THINNEST:
            points = np.r_[points, points + _THINNEST * axis * (1.0 if axis[2] >= 0 else -1.0)]
    corners = points[ConvexHull(points).vertices]
    if len(corners) <= _MOST_CORNERS:
        return corners
    heights = np.linspace(-1, 1, _MOST_CORNERS - 32)
    turns = np.arange(_MOST_CORNERS) * np.pi * (3 - np.sqrt(5))
    heights = np.r_[heights, np.full(16, -0.9999), np.full(16, -0.99)]
    spread = np.sqrt(1 - heights**2)
    directions = unit(np.c_[spread * np.cos(turns), spread * np.sin(turns), heights])
    return corners[np.unique((corners @ directions.T).argmax(axis=0))]


def inertia_of(points: Floats) -> Inertia:
    from trimesh.triangles import mass_properties

    middle = points.mean(axis=0)
    hull = ConvexHull(hull_corners(points - middle))
    triangles = hull.points[hull.simplices]
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    inward = (normals * hull.equations[:, :3]).sum(axis=1) < 0
    triangles[inward] = triangles[inward, ::-1]
    solid = mass_properties(triangles)
    return Inertia(middle + solid.center_mass, solid.inertia / solid.mass)
