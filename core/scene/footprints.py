"""The convex outline of objects from above. Unlike a box on the world's axes, it turns with them."""

from collections.abc import Iterable
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull

from ..base.arrays import Floats
from .model import SceneObject

_SPECK = 1e-4 * np.array([(1, 0), (0, 1), (-1, -1)])  # gives an upright sheet some area
_SAMPLES_A_SIDE = 16


class Footprint:
    """The convex hull of points (N, 2) of a plan."""

    def __init__(self, points: Floats) -> None:
        middle = points.mean(axis=0)
        padded = np.r_[points - middle, _SPECK]
        hull = ConvexHull(padded, qhull_options="QJ Pp")
        self.corners: Floats = padded[hull.vertices] + middle
        self.area = float(hull.volume)
        edges = np.roll(self.corners, -1, axis=0) - self.corners
        lengths = np.linalg.norm(edges, axis=1)
        is_edge = lengths > 1e-6
        self._outwards = edges[is_edge, ::-1] * (1, -1) / lengths[is_edge, None]
        self._offsets = (self.corners @ self._outwards.T).max(axis=0)

    @cached_property
    def width(self) -> float:
        """Across its narrowest."""
        return float(np.ptp(self.corners @ self._outwards.T, axis=0).min())

    @cached_property
    def length(self) -> float:
        """At right angles to its width."""
        across = self._outwards[np.ptp(self.corners @ self._outwards.T, axis=0).argmin()]
        return float(np.ptp(self.corners @ (-across[1], across[0])))

    @cached_property
    def centre(self) -> Floats:
        return self._samples.mean(axis=0)

    def outside(self, points: ArrayLike) -> Floats:
        """How far each point (..., 2) lies beyond the outline. It is negative within."""
        return (np.asarray(points, float) @ self._outwards.T - self._offsets).max(axis=-1)

    def area_shared_with(self, other: "Footprint") -> float:
        small, large = sorted((self, other), key=lambda footprint: footprint.area)
        return small.area * float((large.outside(small._samples) <= 0).mean())

    @cached_property
    def _samples(self) -> Floats:
        """Points spread evenly over it."""
        across = self._outwards[np.ptp(self.corners @ self._outwards.T, axis=0).argmin()]
        axes = np.array([across, (-across[1], across[0])])
        along_axes = self.corners @ axes.T
        shares = (np.arange(_SAMPLES_A_SIDE) + 0.5) / _SAMPLES_A_SIDE
        lattice = np.stack(np.meshgrid(shares, shares), axis=-1).reshape(-1, 2)
        points = (along_axes.min(axis=0) + lattice * np.ptp(along_axes, axis=0)) @ axes
        return points[self.outside(points) <= 0]


_footprints: WeakKeyDictionary[SceneObject, Footprint] = WeakKeyDictionary()


def footprint_of(solids: Iterable[SceneObject]) -> Footprint:
    """In the world."""
    each = []
    for item in solids:
        if item not in _footprints:
            _footprints[item] = Footprint(item.vertices_world()[:, :2])
        each.append(_footprints[item])
    return each[0] if len(each) == 1 else Footprint(np.concatenate([one.corners for one in each]))
