"""What someone lies on, as a map of heights in a stance frame: how far a part may fall, and where it all ends."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ...base.arrays import Bools, Floats, Ints
from ...base.coordinates import AHEAD_STANCE, LEFT_STANCE, UP_STANCE
from ...scene.obstacles import Obstacles
from ...scene.rasters import closed, distances_to, sampled
from .probes import lattice

CELL = 0.02
SINKS_TO = 0.13
"""How far under its level a surface still counts as the bed, as a bare sheet beside a duvet does."""
FURTHEST_EDGE = 0.8
"""From where the hips lie to the edge that the person sits on first."""
_EDGE_SPOTS = (0.0, 0.12, -0.12, 0.25, 0.38, -0.25, 0.5)  # from the hips towards the feet
_SEEN_FROM = 0.45  # over its level: above a pillow, and under an upper bunk
_RADIUS_COUNT = 5
_SEAM_CELLS = 5
_BOARD_HEIGHTS = np.arange(0.11, 0.31, 0.015)
_OVER_PILLOWS = np.arange(0.28, 0.42, 0.015)
_PROPPED_BY = 0.13
_ACROSS_A_BODY = np.linspace(-0.16, 0.16, 25)
_BARS_FILL = 8  # per cent of a board that is made of upright bars
_RAIL_HEIGHTS = np.arange(0.14, 0.45, 0.015)
_HALF_A_SITTER = np.linspace(-0.2, 0.2, 9)
_ROOM_FOR_KNEES = 0.3
_FURTHEST_END = 2.0


@dataclass(frozen=True, eq=False)
class Bedding:
    """`heights` and `objects` (X, Z) begin at `corner`, whose numbers are left and ahead. `level` is the mattress's."""

    corner: Floats
    heights: Floats
    objects: Ints
    level: float
    largest_radius: float

    @classmethod
    def under(cls, obstacles: Obstacles, low: ArrayLike, high: ArrayLike, level: float, radius: float) -> "Bedding":
        """Over a rectangle, for spheres of up to a radius."""
        left, ahead = (np.arange(first, last + CELL, CELL) for first, last in np.transpose([low, high]))
        hits = obstacles.cast(lattice(left, up=level + _SEEN_FROM, ahead=ahead), -UP_STANCE, level + _SEEN_FROM)
        return cls(np.asarray(low, float), hits.points[:, 0, :, 1], hits.obstacles[:, 0], level, radius)

    def drops(self, centres: Floats, radii: Floats) -> Floats:
        """How far spheres (..., S, 3) would fall before they touched it. One that is pressed in has to rise."""
        sizes = np.broadcast_to(radii / self.largest_radius * (_RADIUS_COUNT - 1), centres.shape[:-1])
        cells = np.moveaxis(self._cells(centres), -1, 0)
        resting = scipy.ndimage.map_coordinates(self._resting, [sizes, *cells], order=1, mode="nearest")
        return np.asarray(centres[..., 1] - resting)

    def height_at(self, points: Floats) -> Floats:
        return sampled(self.heights, self._cells(points))

    def past_the_edge(self, points: Floats) -> Floats:
        """How far points (..., 3) are outside it, seen from above. Inside is negative."""
        return sampled(self._outside, self._cells(points))

    def object_at(self, point: Floats) -> int:
        row, column = np.clip(self._cells(point).round().astype(int), 0, np.array(self.heights.shape) - 1)
        return int(self.objects[row, column])

    def _cells(self, points: Floats) -> Floats:
        return (points[..., ::2] - self.corner) / CELL

    @cached_property
    def _resting(self) -> Floats:
        """The height (R, X, Z) of the centre of a sphere that lies on each cell, for a few radii."""
        maps = []
        for radius in np.linspace(0.0, self.largest_radius, _RADIUS_COUNT):
            steps = CELL * np.arange(-int(radius / CELL), int(radius / CELL) + 1)
            squares = radius**2 - steps[:, None] ** 2 - steps**2
            dome = np.sqrt(np.maximum(squares, 0.0))
            maps.append(
                scipy.ndimage.grey_dilation(self.heights, footprint=squares >= 0, structure=dome, mode="nearest")
            )
        return np.array(maps)

    @cached_property
    def _outside(self) -> Floats:
        bears = _bears(closed(self.heights, _SEAM_CELLS), self.level)
        across = sum(bears.shape)  # stands in for an edge that is not on the map
        return CELL * np.clip(distances_to(bears) - distances_to(~bears), -across, across)


def foot_end(obstacles: Obstacles, level: float) -> tuple[float, bool]:
    """How far ahead of the origin legs can lie, and whether a board or an arm stands there."""
    return _end_or_board(obstacles, level, AHEAD_STANCE, _BOARD_HEIGHTS)


def head_end(obstacles: Obstacles, level: float, is_propped: bool = False) -> float:
    """How far behind the origin a head can lie: on a pillow or a low arm or, if the trunk `is_propped`, on a pile."""
    return _end_or_board(obstacles, level, -AHEAD_STANCE, _OVER_PILLOWS + _PROPPED_BY * is_propped)[0]


def free_edges(obstacles: Obstacles, level: float, sign: float) -> list[tuple[float, float]]:
    """Each spot on one side where a person could sit down first, the best first: how far ahead, and how far aside."""
    edges = ((ahead, _free_edge(obstacles, level, sign, ahead)) for ahead in _EDGE_SPOTS)
    return [(ahead, edge) for ahead, edge in edges if edge is not None]


def _end_or_board(obstacles: Obstacles, level: float, direction: Floats, heights: Floats) -> tuple[float, bool]:
    board = obstacles.cast(lattice(_ACROSS_A_BODY, up=level + heights, ahead=0.0), direction, _FURTHEST_END)
    nearest = float(np.percentile(board.distances.min(axis=(1, 2)), _BARS_FILL))
    end = _end_along(obstacles, level, direction, np.outer(_ACROSS_A_BODY, LEFT_STANCE))
    return min(nearest, end), nearest < end + _SEAM_CELLS * CELL


def _free_edge(obstacles: Obstacles, level: float, sign: float, ahead: float) -> float | None:
    """How far to the left (1) or the right (-1) it ends, if no rail, back or wall keeps a sitter's legs in there."""
    outwards = sign * LEFT_STANCE
    starts = np.outer(ahead + _HALF_A_SITTER, AHEAD_STANCE)
    edge = _end_along(obstacles, level, outwards, starts)
    origins = starts[:, None] + np.outer(level + _RAIL_HEIGHTS, UP_STANCE)
    is_shut = (obstacles.cast(origins, outwards, edge + _ROOM_FOR_KNEES).obstacles >= 0).any()
    return None if is_shut or edge > FURTHEST_EDGE else edge


def _end_along(obstacles: Obstacles, level: float, direction: Floats, starts: Floats) -> float:
    """The median, over some lines (N, 3) on the floor, of how far each goes before the surface has dropped away."""
    along = np.arange(0.0, _FURTHEST_END, CELL)
    origins = starts[:, None] + np.outer(along, direction) + (level + _SEEN_FROM) * UP_STANCE
    heights = obstacles.cast(origins, -UP_STANCE, level + _SEEN_FROM).points[..., 1]
    bears = _bears(closed(heights, (1, _SEAM_CELLS)), level)
    return float(np.median(np.where(bears.all(axis=1), _FURTHEST_END, along[bears.argmin(axis=1)])))


def _bears(heights: Floats, level: float) -> Bools:
    return heights > max(level - SINKS_TO, level / 2)
