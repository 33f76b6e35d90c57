"""How far a part moves before it goes through something, by rays along the paths of points on it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, area_vectors, unit
from ...base.coordinates import inverted, transform_points
from ..obstacles import Obstacles
from .panels import Panel

_SAMPLES = 900
_EDGE_SPACING = 0.03
_RIM = 0.006
_SKIN = 0.004
_LONGEST_HEEL = 0.045
_SUNK_AT_MOST = 0.05
_WIDEST_BEVEL = 0.012
_RUG = 0.035
_OWN_WITHIN = 0.003
_KEPT_CLEAR = 0.004
_STEPS_A_BATCH = 12


class Stop(NamedTuple):
    """`steps` counts the moves that are free, with a fraction of the next."""

    steps: float
    blocker: str | None


def points_on(panel: Panel, triangles: Floats) -> Floats:
    """In a panel's frame, over triangles and along its edges. They keep within it, as it may touch a frame."""
    random = np.random.default_rng(0)
    areas = np.linalg.norm(area_vectors(triangles), axis=1)
    # Half are drawn by the face and not by area, so that a thin handle has its share.
    chosen = random.choice(len(triangles), _SAMPLES, p=(areas / areas.sum() + 1 / (4 * len(areas))) * 4 / 5)
    points = [np.einsum("nk,nkj->nj", random.dirichlet((1, 1, 1), _SAMPLES), triangles[chosen])]
    corners = panel.half * [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    for start, end in pairwise(corners):
        line = np.linspace(start, end, int(np.linalg.norm(end - start) / _EDGE_SPACING) + 2)
        points += [np.c_[line, np.full(len(line), depth)] for depth in (0.0, -panel.thickness)]
    spread = np.concatenate(points)
    low, high = panel.bounds + np.outer((1, -1), (_RIM, _RIM, min(_SKIN, panel.thickness / 2)))
    # A thick door's far corner swings wider than its face does, which a real one has a bevel for.
    bevel = min(panel.thickness**2 / (2 * min(panel.width, panel.height)), _WIDEST_BEVEL) * np.array([1.0, 1.0, 0.0])
    low += bevel
    high -= bevel
    low[1] += _RUG * panel.is_tall
    is_in_panel = np.abs(spread[:, 2] + panel.thickness / 2) <= panel.thickness / 2 + _SKIN
    return np.where(is_in_panel[:, None], np.clip(spread, low, high), spread)


def clear_of_the_hinge(panel: Panel, points: Floats, pivot: Floats, axis: Floats) -> Floats:
    """A door's heel may graze its jamb, since nobody models the hinge that would swing it clear."""
    return points[np.linalg.norm(np.cross(points - pivot, axis), axis=1) > min(panel.thickness, _LONGEST_HEEL)]


def first_stop(obstacles: Obstacles, shut: Panel, points: Floats, moves_world: Floats, inner: float = 0.0) -> Stop:
    """The points are in the frame of the shut panel, and the moves (K, 4, 4) take that to one pose after another.

    A surface that lies within the shut panel, or within `inner` behind it, does not count: it was modelled through it.
    """
    to_frames = inverted(obstacles.frame_to_world) @ moves_world @ shut.to_world
    frame_to_panel = shut.from_world @ obstacles.frame_to_world
    low = shut.bounds[0] - _OWN_WITHIN - (0.0, 0.0, inner)
    high = shut.bounds[1] + _OWN_WITHIN
    for first in range(0, len(moves_world) - 1, _STEPS_A_BATCH):
        batch = to_frames[first : first + _STEPS_A_BATCH + 1]
        paths = points @ batch[:, :3, :3].swapaxes(1, 2) + batch[:, None, :3, 3]
        runs = np.diff(paths, axis=0)
        lengths = np.linalg.norm(runs, axis=2)
        hits = obstacles.cast(paths[:-1], unit(runs), float(lengths.max()))
        met = transform_points(frame_to_panel, hits.points)
        is_met = (hits.obstacles >= 0) & (hits.distances < lengths) & ((met < low) | (met > high)).any(axis=2)
        if shut.is_tall:  # a room door may be sunk in a second frame, or in a wall whose hole is too small
            is_at_rim = (np.abs(np.abs(met[..., :2]) - shut.half + _SUNK_AT_MOST / 2) < _SUNK_AT_MOST / 2).any(axis=2)
            is_level = np.abs(met[..., 2] + shut.thickness / 2) < shut.thickness / 2 + _SUNK_AT_MOST / 3
            is_met &= ~(is_at_rim & is_level & (np.abs(met[..., :2]) < shut.half).all(axis=2))
        if is_met.any():
            steps, which = np.nonzero(is_met)
            reached = steps + np.maximum(hits.distances[is_met] - _KEPT_CLEAR, 0.0) / lengths[is_met]
            soonest = reached.argmin()
            blocker = obstacles.name(hits.obstacles[steps[soonest], which[soonest]])
            return Stop(max(first + float(reached[soonest]), 0.0), blocker)
    return Stop(len(moves_world) - 1, None)
