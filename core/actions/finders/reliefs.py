"""The shape of a piece around a place on one of its sides. An example is recorded and others are compared by it.

All is in a side's frame, which stands on the floor at the middle of the side and looks into the piece.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import AHEAD_STANCE, UP_STANCE, front_at, stance_to_world, transform_points
from ...interactions.example import RELIEF_COLUMNS, RELIEF_ROWS
from ...scene.model import Scene
from ...scene.obstacles import Obstacles
from ...scene.pieces import Piece
from ...scene.surroundings import Surroundings, obstacles_of_parts
from ..fitting.probes import lattice
from .outlines import SIDE_TURNS, rectangle_of
from .uprights import upright_faces

TALL_FROM = 1.7
"""On anything taller, a place keeps its height rather than its share of the height."""
SMALL_UP_TO = 0.3
"""A smaller thing is seen together with what it is fixed to."""
RELIEF_DEPTH = 0.1
"""Anything further behind or below looks alike, but for nothing at all under a top's window."""
_WALL_LENGTH = 2.5
_WALL_DEPTH = 0.12
_THINNEST = 0.004
_SCANNED_BEHIND_A_WALL = 0.9
_DEEPEST_SCAN = 2.0
_BEFORE_THE_SIDE = 0.05
_SCAN_STEP = 0.02
_RIM_STEPS = 4
_GAP_STEPS = 6
_DEEPEST_BOWL = 0.32
_WIDEST_WINDOW = 0.3  # to either side
_DEEPEST_WINDOW = 0.42
_WITHIN_THE_OUTLINE = 0.42  # of a width or a height, to either side
_AROUND_A_SMALL_THING = 1.6  # likewise
_OVER_AN_EDGE = (0.2, 0.09)
_UNDER_AN_EDGE = (0.07, 0.2, 0.38, 0.56)  # shares of its height
_INTO_A_TOP = np.linspace(0.07, 0.86, RELIEF_ROWS)
_COLUMNS = np.linspace(-1.0, 1.0, RELIEF_COLUMNS)
_DETAIL_SAMPLES = np.linspace(-0.44, 0.44, 41)
_FLAT_WITHIN = 0.002


class Places(NamedTuple):
    """Sockets (N, 3) on a side, and how deep (N,) the piece is at each."""

    points: Floats
    depths: Floats


@dataclass(frozen=True, eq=False)
class Side:
    """`size` is the width, the height and the depth. A wall is one plane of a piece that may be a whole room."""

    scene: Scene
    piece: Piece
    side_to_world: Floats
    size: Floats
    bottom: float
    is_wall: bool = False

    @cached_property
    def own(self) -> Obstacles:
        return obstacles_of_parts(self.piece.members, self.side_to_world)

    @cached_property
    def everything(self) -> Obstacles:
        return Surroundings(self.scene).around(self.side_to_world, self.size[0] / 2 + _DEEPEST_SCAN)

    @cached_property
    def others(self) -> Obstacles:
        others = Surroundings(self.scene).without_parts(self.piece.members)
        return others.around(self.side_to_world, self.size[0] / 2 + _DEEPEST_SCAN)

    def edges(self, lefts: Floats, lowest: float, ceiling: float) -> Places:
        """Where a top between two heights begins, as seen from the room, in each lane that has one."""
        deepest = _SCANNED_BEHIND_A_WALL if self.is_wall else min(self.size[2], _DEEPEST_SCAN)
        aheads = np.arange(-_BEFORE_THE_SIDE, deepest + _SCAN_STEP, _SCAN_STEP)
        hits = self.own.cast(lattice(left=lefts, up=ceiling, ahead=aheads), -UP_STANCE, ceiling)
        tops = np.where(hits.obstacles >= 0, hits.points[..., 1], 0.0)[:, 0]
        has_a_top = (tops > lowest).any(axis=1)
        tops = tops[has_a_top]
        steps = np.arange(len(aheads))
        rises = (tops > lowest).argmax(axis=1)[:, None]
        rims = np.where((steps >= rises) & (steps < rises + _RIM_STEPS), tops, -np.inf)
        heights = rims.max(axis=1, keepdims=True)
        # A knob sticks out below the edge, which begins where the rim's height does.
        firsts = (rims > heights - _SCAN_STEP).argmax(axis=1)
        is_solid = (steps >= firsts[:, None]) & (tops > np.maximum(heights - _DEEPEST_BOWL, lowest / 2))
        counts = is_solid.cumsum(axis=1)
        is_before_a_gap = counts == counts[:, np.minimum(steps + _GAP_STEPS, steps[-1])]
        lasts = (is_solid & is_before_a_gap).argmax(axis=1)
        points = np.array([lefts[has_a_top], heights[:, 0], aheads[firsts] - _SCAN_STEP / 2]).T
        return Places(points, (lasts - firsts + 1) * _SCAN_STEP)

    def faces(self, lefts: Floats, height: float) -> Places:
        """Where the side is at some height, in each lane that has it. A knob does not count."""
        spread = min(self.size[:2].min() / 4, RELIEF_DEPTH) * np.array([-1.0, 0.0, 1.0])
        origins = lattice(left=spread, up=height + spread, ahead=-_BEFORE_THE_SIDE).reshape(1, -1, 3)
        reach = self.size[2] + 2 * _BEFORE_THE_SIDE
        hits = self.own.cast(origins + np.outer(lefts, (1, 0, 0))[:, None], AHEAD_STANCE, reach)
        is_there = (hits.obstacles >= 0).mean(axis=1) > 0.5
        points = np.c_[lefts, np.full(len(lefts), height), np.median(hits.points[..., 2], axis=1)]
        return Places(points[is_there], np.full(is_there.sum(), self.size[2]))

    def front_relief(self, sockets: Floats, windows: Floats, sees_everything: bool) -> Floats:
        """How far (N, R, C) the side lies behind each socket, at the points (N, R, C, 3) of a window from it."""
        origins = sockets[:, None, None] + windows - RELIEF_DEPTH * AHEAD_STANCE
        obstacles = self.everything if sees_everything else self.own
        return obstacles.cast(origins, AHEAD_STANCE, 2 * RELIEF_DEPTH).distances - RELIEF_DEPTH

    def top_relief(self, sockets: Floats, windows: Floats) -> Floats:
        """Likewise for how far the top lies below."""
        origins = sockets[:, None, None] + windows + RELIEF_DEPTH * UP_STANCE
        hits = self.own.cast(origins, -UP_STANCE, 4 * RELIEF_DEPTH)
        return np.where(hits.obstacles >= 0, np.minimum(hits.distances - RELIEF_DEPTH, RELIEF_DEPTH), 2 * RELIEF_DEPTH)

    @cached_property
    def detail(self) -> float:
        """The share of the side that is off its main plane."""
        width, height, depth = self.size
        ups = self.bottom + height * (0.5 + _DETAIL_SAMPLES)
        origins = lattice(left=width * _DETAIL_SAMPLES, up=ups, ahead=-_BEFORE_THE_SIDE)
        distances = self.own.cast(origins, AHEAD_STANCE, depth + 2 * _BEFORE_THE_SIDE).distances
        return float((np.abs(distances - np.median(distances)) > _FLAT_WITHIN).mean())


def sides_of(scene: Scene, piece: Piece) -> Iterator[Side]:
    """Those of its smallest box or, if it is as large as a wall, its upright planes."""
    points = np.concatenate([item.vertices_world() for item in piece.members])
    yaw, (length, _) = rectangle_of(points[:, :2])
    bottom = float(points[:, 2].min() - piece.floor)
    height = max(float(np.ptp(points[:, 2])), _THINNEST)
    if height > TALL_FROM and length > _WALL_LENGTH:
        for face_to_world, width in upright_faces(piece, size=1.0):
            frame = stance_to_world(transform_points(face_to_world, (width / 2, 0, 0)), -face_to_world[:3, 2])
            yield Side(scene, piece, frame, np.array([width, height, _WALL_DEPTH]), bottom, is_wall=True)
        return
    for inward in front_at(yaw + SIDE_TURNS):
        turned = stance_to_world((*points[0, :2], piece.floor), inward)
        local = (points - turned[:3, 3]) @ turned[:3, :3]
        low, high = local.min(axis=0), local.max(axis=0)
        frame = stance_to_world(transform_points(turned, ((low[0] + high[0]) / 2, 0.0, low[2])), inward)
        yield Side(scene, piece, frame, np.maximum(high - low, _THINNEST), bottom)


def is_small(size: Floats) -> bool:
    return bool(max(size[:2]) < SMALL_UP_TO)


def front_window(size: Floats, socket_height: float, is_on_an_edge: bool) -> Floats:
    """Points (R, C, 3) from a socket, for a piece of some size."""
    if is_on_an_edge:
        ups = np.r_[_OVER_AN_EDGE, -socket_height * np.array(_UNDER_AN_EDGE)]
    else:
        ups = _half_window(size, size[1]) * np.linspace(1.0, -1.0, RELIEF_ROWS)
    return lattice(left=_half_window(size, size[0]) * _COLUMNS, up=ups, ahead=0.0)[:, :, 0].swapaxes(0, 1)


def top_window(size: Floats) -> Floats:
    half = min(_WITHIN_THE_OUTLINE * size[0], _WIDEST_WINDOW)
    return lattice(left=half * _COLUMNS, up=0.0, ahead=min(size[2], _DEEPEST_WINDOW) * _INTO_A_TOP)[:, 0].swapaxes(0, 1)


def _half_window(size: Floats, extent: float) -> float:
    return _AROUND_A_SMALL_THING * extent if is_small(size) else min(_WITHIN_THE_OUTLINE * extent, _WIDEST_WINDOW)
