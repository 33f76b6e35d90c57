"""A handle on a thing's side, as a mug or a jug has: a hole that fingers fit through, behind a thin bar."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Floats
from ...base.coordinates import UP_WORLD, front_at, level, rigid_matrices
from ...scene import rasters
from ...scene.obstacles import NOTHING, Obstacles
from ...scene.samples import surface_points_world
from ...scene.surroundings import Surroundings

_CELL = 0.004
_VIEWS = 8
_LARGEST_THING = 0.4
_LEAST_HOLE = (0.014, 0.02)  # wide and high
_WIDEST_HOLE = 0.07
_THICKEST_BAR = 0.04
_BESIDE_THE_BULK = 0.45  # of the thing's greatest width
_ON_THE_BAR = 0.025


class Loop(NamedTuple):
    """In the world: the middles of the bar and of the hole, and the level way from the thing out to the bar."""

    bar: Floats
    hole: Floats
    outward: Floats

    def has(self, point_world: ArrayLike) -> bool:
        """Whether a socket there is meant for the handle."""
        return bool(np.linalg.norm(self.bar - np.asarray(point_world, float)) < _ON_THE_BAR)


def loop_of(surroundings: Surroundings, name: str) -> Loop | None:
    """The largest that shows in any of the thing's outlines from the side."""
    points = surface_points_world(surroundings.scene, name)
    if np.ptp(points, axis=0).max() > _LARGEST_THING:
        return None
    middle = np.median(points, axis=0)
    thing = surroundings.only(name).obstacles(rigid_matrices(np.eye(3), middle))
    points = points - middle
    furthest = points[np.hypot(points[:, 0], points[:, 1]).argmax()]
    yaws = np.arctan2(furthest[1], furthest[0]) + np.pi * np.arange(_VIEWS) / _VIEWS
    found = [seen for across in front_at(yaws) if (seen := _seen_along(thing, points, across))]
    if not found:
        return None
    bar, hole, outward = max(found, key=lambda seen: seen[0])[1]
    return Loop(bar + middle, hole + middle, outward)


def _seen_along(thing: Obstacles, points: Floats, across: Floats) -> tuple[int, Loop] | None:
    """With the hole's size in cells, in the outline whose level axis is `across`."""
    view = np.cross(UP_WORLD, across)
    depth = float(np.abs(points @ view).max()) + _CELL
    wide, high = (
        np.arange(own.min() - 1.5 * _CELL, own.max() + 2 * _CELL, _CELL) for own in (points @ across, points[:, 2])
    )
    plane = wide[:, None, None] * across + high[:, None] * UP_WORLD
    hits = thing.cast(plane - depth * view, view, 2 * depth)
    is_solid = hits.obstacles != NOTHING
    holes, count = rasters.labelled(rasters.filled(is_solid) & ~is_solid)
    if not count:
        return None
    cells = np.argwhere(holes == np.bincount(holes.ravel())[1:].argmax() + 1)
    size = _CELL * (np.ptp(cells, axis=0) + 1)
    if (size < _LEAST_HOLE).any() or size[0] > _WIDEST_HOLE:
        return None
    column, row = cells.mean(axis=0).round().astype(int)
    solid = np.flatnonzero(is_solid[:, row])
    bar, body = sorted((solid[solid < column], solid[solid > column]), key=len)
    if not len(bar) or _CELL * (np.ptp(bar) + 1) > _THICKEST_BAR or len(body) < 2 * len(bar):
        return None
    if len(body) < _BESIDE_THE_BULK * is_solid.sum(axis=0).max():  # a bow on a parcel
        return None
    on_bar = bar[len(bar) // 2]
    near = hits.points[on_bar, row]
    far = thing.cast((plane[on_bar, row] + depth * view)[None], -view, 2 * depth).points[0]
    if np.linalg.norm(far - near) > _THICKEST_BAR:
        return None
    middle = (near + far) / 2
    outward = level(middle)
    return len(cells), Loop(middle, middle - _CELL * abs(on_bar - column) * outward, outward)
