"""A movable thing as one convex solid of even density."""

from typing import Any, NamedTuple

import numpy as np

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
    corners = points[hull_of(points).vertices]
    if len(corners) <= _MOST_CORNERS:
        return corners
    heights = np.linspace(-1, 1, _MOST_CORNERS - 32)
    turns = np.arange(_MOST_CORNERS) * np.pi * (3 - np.sqrt(5))
    heights = np.r_[heights, np.full(16, -0.9999), np.full(16, -0.99)]
    spread = np.sqrt(1 - heights**2)
    directions = unit(np.c_[spread * np.cos(turns), spread * np.sin(turns), heights])
    return corners[np.unique((corners @ directions.T).argmax(axis=0))]


def hull_planes(corners: Floats) -> Floats:
    """Outward normals and offsets (P, 4), even for corners that lie in a plane."""
    return np.asarray(hull_of(corners, "QJ").equations)


def hull_of(points: Floats, options: str | None = None) -> Any:
    """SciPy's `ConvexHull`."""
    from scipy.spatial import ConvexHull  # which a scene where nothing moves does without

    return ConvexHull(points, qhull_options=options)


def inertia_of(points: Floats) -> Inertia:
    middle = points.mean(axis=0)
    hull = hull_of(hull_corners(points - middle))
    triangles = hull.points[hull.simplices]
    # Each triangle spans a tetrahedron with a point inside.
    inside = hull.points.mean(axis=0)
    spokes = triangles - inside
    shares = np.abs(np.linalg.det(spokes))
    shares /= shares.sum()
    sums = spokes.sum(axis=1)
    centre = shares @ sums / 4
    moments = (np.einsum("t,tci,tcj->ij", shares, spokes, spokes) + (shares * sums.T) @ sums) / 20
    moments -= np.outer(centre, centre)
    return Inertia(middle + inside + centre, np.trace(moments) * np.eye(3) - moments)
