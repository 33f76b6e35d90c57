"""The convex outline of objects from above. Unlike a box on the world's axes, it turns with them."""

import math
from collections.abc import Iterable
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import warp as wp
from numpy.typing import ArrayLike

from ..base.arrays import Floats
from ..base.compute import KERNEL_OPTIONS
from ..base.host_launch import launch_on_host
from .model import SceneObject

wp.set_module_options(KERNEL_OPTIONS)

_SPECK = 1e-4  # gives an upright sheet some area
_SPECK_CORNERS = _SPECK * np.array([(1, 0), (0, 1), (-1, -1)])
_IN_LINE_WITHIN = 1e-9
_SHORTEST_EDGE = 1e-6
_EQUAL_AREAS = 1 + 1e-9
_QUARTER_TURN_AND_NOISE = math.pi / 2 + 1e-4
_SHARES = (np.arange(16) + 0.5) / 16
_LATTICE = np.stack(np.meshgrid(_SHARES, _SHARES), axis=-1).reshape(-1, 2)


@wp.func
def _point(points: wp.array2d[wp.float64], number: int) -> wp.vec2d:
    return wp.vec2d(points[number, 0], points[number, 1])


@wp.func
def _outward(start: wp.vec2d, end: wp.vec2d) -> wp.vec2d:
    return wp.normalize(wp.vec2d(end[1] - start[1], start[0] - end[0]))


@wp.func
def _gather_beyond(points: wp.array2d[wp.float64], order: wp.array[int], edge: wp.vec4i) -> wp.vec2i:
    """An edge is its two points, and a stretch of `order`. Those of it that lie beyond the edge go to its front.

    This gives where they end, and the furthest of them. Of several in a line, that is the first.
    """
    start = _point(points, edge[0])
    outward = _outward(start, _point(points, edge[1]))
    tilted = outward + wp.float64(_IN_LINE_WITHIN) * wp.vec2d(outward[1], -outward[0])
    end = edge[2]
    furthest = int(-1)
    most = wp.float64(0.0)
    for at in range(edge[2], edge[3]):
        number = order[at]
        offset = _point(points, number) - start
        if wp.dot(offset, outward) > wp.float64(_IN_LINE_WITHIN) and number != edge[1]:
            order[at] = order[end]
            order[end] = number
            end += 1
            if furthest < 0 or wp.dot(offset, tilted) > most:
                most = wp.dot(offset, tilted)
                furthest = number
    return wp.vec2i(end, furthest)


@wp.kernel
def _wrap(
    points: wp.array2d[wp.float64], order: wp.array[int], edges: wp.array[wp.vec4i], corners: wp.array[int]
) -> None:
    """Quickhull. `corners` gets their count and then their numbers, anticlockwise. `edges` is its stack."""
    first = int(0)
    last = int(0)
    slant = wp.vec2d(wp.float64(1.0), wp.float64(_SHORTEST_EDGE))
    least = wp.dot(_point(points, 0), slant)
    most = least
    for number in range(points.shape[0]):
        order[number] = number
        along = wp.dot(_point(points, number), slant)
        if along < least:
            least = along
            first = number
        if along > most:
            most = along
            last = number
    edges[0] = wp.vec4i(last, first, 0, points.shape[0])
    edges[1] = wp.vec4i(first, last, 0, points.shape[0])
    stacked = int(2)
    count = int(0)
    while stacked > 0:
        stacked -= 1
        edge = edges[stacked]
        beyond = _gather_beyond(points, order, edge)
        if stacked > 0 and edges[stacked - 1][3] == edge[3] and edges[stacked - 1][2] == edge[2]:
            following = edges[stacked - 1]  # it shares the stretch, and is left the rest
            edges[stacked - 1] = wp.vec4i(following[0], following[1], beyond[0], following[3])
        if beyond[1] < 0:
            count += 1
            corners[count] = edge[0]
        else:
            edges[stacked] = wp.vec4i(beyond[1], edge[1], edge[2], beyond[0])
            edges[stacked + 1] = wp.vec4i(edge[0], beyond[1], edge[2], beyond[0])
            stacked += 2
    corners[0] = count


@wp.func
def _furthest_from(corners: wp.array[wp.vec2d], start: int, direction: wp.vec2d) -> int:
    """Going round from a corner that is not past it."""
    at = start
    for _ in range(corners.shape[0]):
        following = (at + 1) % corners.shape[0]
        if wp.dot(corners[following] - corners[at], direction) < -wp.float64(_IN_LINE_WITHIN):
            break
        at = following
    return at


@wp.kernel
def _measure(corners: wp.array[wp.vec2d], edges: wp.array2d[wp.float64], area: wp.array[wp.float64]) -> None:
    """Rotating calipers. An edge's row has its outward normal, its offset, and the size across and along it."""
    ahead = int(0)
    opposite = int(0)
    behind = int(0)
    twice_area = wp.float64(0.0)
    for edge in range(corners.shape[0]):
        start = corners[edge]
        end = corners[(edge + 1) % corners.shape[0]]
        outward = _outward(start, end)
        along = wp.vec2d(-outward[1], outward[0])
        ahead = _furthest_from(corners, wp.where(edge == 0, 0, ahead), along)
        opposite = _furthest_from(corners, wp.where(edge == 0, ahead, opposite), -outward)
        behind = _furthest_from(corners, wp.where(edge == 0, opposite, behind), -along)
        edges[edge, 0] = outward[0]
        edges[edge, 1] = outward[1]
        edges[edge, 2] = wp.dot(start, outward)
        edges[edge, 3] = wp.dot(start - corners[opposite], outward)
        edges[edge, 4] = wp.dot(corners[ahead] - corners[behind], along)
        twice_area += wp.length(end - start) * wp.dot(start - corners[0], outward)
    area[0] = twice_area / wp.float64(2.0)


def _convex_corners(points: Floats) -> Floats:
    numbers = np.empty(len(points) + 3, np.int32)
    stack = np.empty((len(points) + 3, 4), np.int32)
    launch_on_host(_wrap, 1, points, np.empty(len(points), np.int32), stack, numbers)
    return points.take(numbers[1 : numbers[0] + 1], axis=0)


class Footprint:
    """The convex hull of points (N, 2) of a plan. Its `corners` go anticlockwise."""

    def __init__(self, points: Floats) -> None:
        if not len(points):
            raise ValueError("an outline needs a point")
        self._wrap(np.asarray(points, float))
        if len(self.corners) < 3 or self.width < _SPECK:
            self._wrap(np.concatenate([self.corners, self.corners.mean(axis=0) + _SPECK_CORNERS]))

    def _wrap(self, points: Floats) -> None:
        self.corners = _convex_corners(points)
        self._edges = np.empty((len(self.corners), 5))
        area = np.empty(1)
        launch_on_host(_measure, 1, self.corners, self._edges, area)
        self.area = float(area[0])
        self._narrowest = self._edges[self._edges[:, 3].argmin()]
        self.width = float(self._narrowest[3])
        """Across its narrowest."""
        self.length = float(self._narrowest[4])
        """At right angles to its width."""

    @cached_property
    def rectangle(self) -> tuple[float, Floats]:
        """The yaw of the long side, and the length and width, of the smallest rectangle around it.

        Of the yaws that do as well, it is the nearest to zero.
        """
        areas = self._edges[:, 3] * self._edges[:, 4]
        found = []
        for x, y, _, across, along in self._edges[areas <= _EQUAL_AREAS * areas.min()].tolist():
            for yaw, length, width in (math.atan2(y, x), across, along), (math.atan2(x, -y), along, across):
                if _EQUAL_AREAS * length >= width:
                    turns = math.floor((yaw + _QUARTER_TURN_AND_NOISE) / math.pi)
                    found.append((yaw - turns * math.pi, max(length, width), min(length, width)))
        yaw, length, width = min(found, key=lambda one: (round(abs(one[0]), 6), one[0]))
        return yaw, np.array([length, width])

    @cached_property
    def centre(self) -> Floats:
        return self._samples.mean(axis=0)

    def outside(self, points: ArrayLike) -> Floats:
        """How far each point (..., 2) lies beyond the outline. It is negative within."""
        return (np.asarray(points, float) @ self._edges[:, :2].T - self._edges[:, 2]).max(axis=-1)

    def area_shared_with(self, other: "Footprint") -> float:
        small, large = sorted((self, other), key=lambda footprint: footprint.area)
        return small.area * float((large.outside(small._samples) <= 0).mean())

    @cached_property
    def _samples(self) -> Floats:
        """Points spread evenly over it."""
        x, y, _, width, length = self._narrowest.tolist()
        axes = np.array([(x, y), (-y, x)])
        points = ((axes @ self.corners.T).min(axis=1) + _LATTICE * (width, length)) @ axes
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
