"""A surface as someone would meet it from one side: cut into narrow lanes that run from its front to its back."""

import math
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ...base import curves
from ...base.arrays import Bools, Floats
from ...base.host_launch import launch_on_host
from ...base.ranks import median, percentile_of_rows
from ...scene.model import bounds_of_points
from .outlines import SIDE_TURNS
from .seat_kernels import BACKREST_FROM, LEG_ROOM_CELLS, blur_columns, mirror_best, walk_lanes
from .seat_surfaces import CELL, Surface, outline_of

_BACKREST_WITHIN = 0.9  # of the front edge; anything further is a headboard
_EDGE_JUMP = 0.15
_SKEW_LANES = 6
_EDGE_LANES = 13
_SAME_YAW_DIGITS = 12
_MOST_MIRRORED = 700  # cells
_BLUR = np.exp(-(np.arange(-4, 5) ** 2) / 2)
_BLUR /= _BLUR.sum()
_COARSE_YAWS = np.radians(sorted(range(0, 180, 3), key=lambda degrees: degrees % 90 > 0))  # square ones first
_FINE_TURNS = np.radians(sorted(np.linspace(-2.5, 2.5, 11), key=abs))


@dataclass(frozen=True, eq=False)
class Lanes:
    """One entry a lane, from the sitter's right to left, in the relief's plan frame.

    `edge` is how far along `front` the seat ends, `depth` how far back from there it goes, and `rise` how far
    whatever stands behind it reaches above it. All three mean nothing where a lane is not `open` to legs.
    """

    front: Floats
    across: Floats
    open: Bools
    edge: Floats
    depth: Floats
    rise: Floats

    @cached_property
    def backed(self) -> Bools:
        return self.open & (self.rise >= BACKREST_FROM) & (self.depth <= _BACKREST_WITHIN)

    def point(self, lane: float, behind_edge: float) -> Floats:
        """A point (2,) of a lane, whose index may be a fraction."""
        edge = median(self.edge[self.around(round(lane), 0.12)])
        return (self.across[0] + lane * CELL) * _left_of(self.front) + (edge - behind_edge) * self.front

    def points(self, lanes: Floats, behind_edge: Floats) -> Floats:
        """Many points (..., 2) of open lanes, behind an edge that is smoothed over its notches."""
        around = np.arange(np.count_nonzero(self.open))[:, None] + np.arange(_EDGE_LANES) - _EDGE_LANES // 2
        edges = percentile_of_rows(self.edge[self.open].take(around, mode="clip"), 50)
        ahead = np.interp(lanes, np.flatnonzero(self.open), edges) - behind_edge
        return np.multiply.outer(self.across[0] + lanes * CELL, _left_of(self.front)) + ahead[..., None] * self.front

    def around(self, lane: int, half_width: float) -> slice:
        return slice(max(lane - round(half_width / CELL), 0), lane + round(half_width / CELL) + 1)

    def runs(self) -> list[slice]:
        """Stretches of open lanes along one unbroken front edge."""
        joined = self.open[1:] & self.open[:-1] & (np.abs(self.edge[1:] - self.edge[:-1]) < _EDGE_JUMP)
        return [slice(first, last + 2) for first, last in curves.runs(joined)]

    @cached_property
    def backrest_score(self) -> float:
        """The area of backrest that this side faces squarely away from."""
        if not self.backed.any():
            return 0.0
        left, right = (np.arange(len(self.edge)) + np.array([[_SKEW_LANES], [-_SKEW_LANES]])) % len(self.edge)
        skew = np.abs(self.edge[left] - self.edge[right]) / (2 * _SKEW_LANES * CELL)
        square = self.backed & self.open[left] & self.open[right] & (self.depth > 0.2)
        return float((np.minimum(self.rise, 0.4) * np.maximum(1 - skew / 0.7, 0))[square].sum() * CELL)


_lanes: WeakKeyDictionary[Surface, dict[tuple[float, float], Lanes]] = WeakKeyDictionary()


def lanes_of(surface: Surface, yaw: float) -> Lanes:
    """The lanes of a sitter who faces `yaw` in the plan frame."""
    known = _lanes.setdefault(surface, {})  # the line of symmetry is mostly that of two sides
    key = (round(math.cos(yaw), _SAME_YAW_DIGITS), round(math.sin(yaw), _SAME_YAW_DIGITS))
    if key not in known:
        known[key] = _walked(surface, yaw)
    return known[key]


def _walked(surface: Surface, yaw: float) -> Lanes:
    x = math.cos(yaw)
    y = math.sin(yaw)
    axes = np.array([(x, y), (-y, x)])
    (rear, right), (nose, left) = bounds_of_points(surface.outline.corners @ axes.T).tolist()
    across = np.arange(right - CELL, left + 1.5 * CELL, CELL)
    start = nose + LEG_ROOM_CELLS * CELL
    steps = math.ceil((nose - rear) / CELL) + 2 * LEG_ROOM_CELLS
    frame = np.array([surface.relief.grid.to_cells((start, across[0]) @ axes), (-y, x), (-x, -y)])
    found = np.empty((4, len(across)))
    relief = surface.relief
    scratch = np.empty(steps), np.empty(steps, bool)
    launch_on_host(walk_lanes, 1, relief.bridged, surface.mask, surface.height, frame, *scratch, found)
    is_open, edge, depth, rise = found
    return Lanes(
        front=axes[0], across=across, open=is_open > 0, edge=start - edge * CELL, depth=depth * CELL, rise=rise
    )


def side_yaws(surface: Surface) -> list[float]:
    """The four sides of the rectangle around a seat and whatever rises beside it. The long sides come first."""
    yaw, _ = outline_of(surface.relief.grid, _surroundings(surface) > 0).rectangle
    square = round(yaw / (np.pi / 2)) * np.pi / 2
    if abs(yaw - square) < np.radians(4):  # the grid follows the mesh itself, which is more exact than its cells
        yaw = square
    return list(yaw + SIDE_TURNS)


def mirror_yaw(surface: Surface) -> tuple[float, float]:
    """The line about which a seat, its back and its arms are most nearly symmetric, and their mean mismatch there."""
    image = _surroundings(surface)
    for _ in ("rows", "columns"):
        blurred = np.zeros(image.shape)
        launch_on_host(blur_columns, 1, image, _BLUR, blurred)
        image = blurred.T
    is_raised = image > 0.02
    cells = np.array(is_raised.nonzero(), np.int64)
    weights = image[is_raised]
    centre = cells @ weights / weights.sum()
    cells = cells[:, :: max(len(weights) // _MOST_MIRRORED, 1)]
    best = np.zeros(2)
    launch_on_host(mirror_best, 1, image, cells, centre, _COARSE_YAWS, best)
    launch_on_host(mirror_best, 1, image, cells, centre, best[0] + _FINE_TURNS, best)
    return float(best[0]), float(best[1]) / cells.shape[1]


def _surroundings(surface: Surface) -> Floats:
    """Heights near the seat, over a level just under it. That leaves out legs and castors, which may point anywhere."""
    return np.clip(surface.relief.bridged - surface.height + 0.12, 0.0, 0.6) * (surface.distances < 0.4)


def _left_of(front: Floats) -> Floats:
    return np.array([-front[1], front[0]])
