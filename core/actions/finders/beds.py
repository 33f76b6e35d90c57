"""Knows a bed by its shape, and offers its edges to sit on and its mattress to lie on."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.ranks import median, percentile
from ...scene import rasters
from .found_seats import Seat
from .seat_lanes import Lanes, side_yaws
from .seat_places import Place
from .seat_surfaces import CELL, Surface

_HEIGHTS = (0.28, 0.72)
_HIGHEST_NAMED = 0.82
_LENGTHS = (1.4, 2.5)  # pillows hide some of it
_SHORTEST_BARE = 1.8
_WIDTHS = (0.74, 2.5)
_FILLS_ITS_RECTANGLE = 0.7
_DEEPEST_SOFA = 0.85
_TABLE_HEIGHT_FROM = 0.6
_LOWEST_DINING_TABLE = 0.68
_SOFT_BELOW = 0.65
_TABLE_FLAT_FROM = 0.85
_PILLOW_RISE = 0.05
_HEAD_WITHIN = 0.38
_MIDDLE_PERCENTILES = np.linspace(20, 80, 9)
_CLEAR_OF_THE_HEAD = 0.65
_HALF_A_PLACE = 0.27
_PLACES_APART = 0.1
_HIPS_BEHIND_EDGE = ((0.5, 0.65), (0.27, 0.2))  # by height: on a high bed, people perch
_PLACE_WIDTH = 0.55
_BEDDING_WITHIN = 0.14  # of the surface that was found, which may be a duvet's or a bare sheet's
_FILLS_ITS_ROW = 0.55
_PILLOWS_FROM_THE_END = (0.08, 0.5)
_HIGHEST_PILLOW = 0.2
_HIGHEST_BOARD = 0.8
_PILLOW_OUTWEIGHS_A_BOARD = 3.0


class Mattress(NamedTuple):
    """The rectangle that a surface's bedding fills, in its plan frame. `axes` (2, 2) are the way that `size` goes."""

    surface: Surface
    centre: Floats
    axes: Floats
    size: Floats

    @classmethod
    def under(cls, found: Surface) -> "Mattress":
        """Folds, bare sheet and low pillows join it. A night stand of the same height fills no row, so it does not."""
        relief = found.whole
        is_level = np.abs(relief.bridged - found.height) < min(_BEDDING_WITHIN, found.height / 2)
        cells = np.argwhere(rasters.reached(found.mask_of_whole, is_level | found.mask_of_whole))
        yaws = np.array(side_yaws(found)[::2])
        axes = np.c_[np.cos(yaws), np.sin(yaws)]
        along_axes = relief.grid.to_plan(cells) @ axes.T
        ends = np.array([_filled_stretch(along) for along in along_axes.T]).T
        cells = cells[((ends[0] <= along_axes) & (along_axes <= ends[1])).all(axis=1)]
        return cls(Surface.of(relief, cells, found.height), ends.mean(axis=0) @ axes, axes, ends[1] - ends[0])

    @property
    def ends(self) -> list[Floats]:
        """Where the feet could point, in opposite pairs. Pillows may hide so much that any way might do."""
        lengthwise = self.axes[self.size > self.size.max() - _CLEAR_OF_THE_HEAD]
        return [sign * axis for axis in lengthwise for sign in (1, -1)]

    def length_along(self, to_foot_plan: Floats) -> float:
        return float(self.size[np.abs(self.axes @ to_foot_plan).argmax()])

    def width_across(self, to_foot_plan: Floats) -> float:
        return float(self.size[np.abs(self.axes @ to_foot_plan).argmin()])

    def signs_of_a_head(self, to_foot_plan: Floats) -> float:
        """At the far end: the metres of a headboard's height, and those of the pillows' several times over."""
        board = np.clip(_rise_behind(self.surface, to_foot_plan), 0, _HIGHEST_BOARD)
        pillows = np.clip(_rise_behind(self.surface, to_foot_plan, _PILLOWS_FROM_THE_END), 0, _HIGHEST_PILLOW)
        return float(board + _PILLOW_OUTWEIGHS_A_BOARD * pillows)


def _filled_stretch(along: Floats) -> tuple[float, float]:
    counts, edges = np.histogram(along, np.arange(along.min() - CELL / 2, along.max() + 2 * CELL, 2 * CELL))
    filled = np.flatnonzero(counts >= _FILLS_ITS_ROW * percentile(counts, 75))
    return float(edges[filled[0]]), float(edges[filled[-1] + 1])


def bed_seats(surface: Surface, sides: list[Lanes], is_named: bool) -> list[Seat] | None:
    """A seat for each edge but the head, with the spots along it as its sides. None if the surface is no bed."""
    if not has_a_beds_size(surface, is_named) or any(is_a_sofas_front(side) for side in sides):
        return None
    length, width = surface.size
    # The side that faces away from the head has the headboard or the pillows behind it.
    ends = sides if length - width < _CLEAR_OF_THE_HEAD else sides[2:]
    foot = max(ends, key=lambda side: _rise_behind(surface, side.front))
    has_head = _rise_behind(surface, foot.front) >= _PILLOW_RISE
    if not (is_named or looks_like_a_bed(surface, [side.front for side in ends])):
        return None
    edges = [side for side in sides if side.front @ foot.front > -0.5 or not has_head]
    # With boards at both ends, or one end under a bunk, the head is a guess.
    is_sure = has_head and _rise_behind(surface, -foot.front) < _PILLOW_RISE and not surface.whole.hidden.any()
    spots = (_spots_along(surface, side, foot.front if is_sure else None) for side in edges)
    return [Seat(surface, places, noun="bed") for places in spots if places]


def looks_like_a_bed(surface: Surface, ends_plan: list[Floats]) -> bool:
    """For a surface of a bed's size: it has a board or pillows behind one of some directions, or it is soft."""
    has_head = any(_rise_behind(surface, end) >= _PILLOW_RISE for end in ends_plan)
    if surface.height > _TABLE_HEIGHT_FROM:
        return has_head and (surface.flat_share < _TABLE_FLAT_FROM or surface.height < _LOWEST_DINING_TABLE)
    return has_head or bool(surface.flat_share < _SOFT_BELOW and surface.size[0] >= _SHORTEST_BARE)


def has_a_beds_size(surface: Surface, is_named: bool) -> bool:
    highest = _HIGHEST_NAMED if is_named else _HEIGHTS[1]
    return _HEIGHTS[0] <= surface.height <= highest and has_a_beds_outline(surface)


def has_a_beds_outline(surface: Surface, body_size: float = 1.0) -> bool:
    """A small body's bed may be smaller, and a large one's larger."""
    length, width = surface.size
    least = min(body_size, 1.0)
    most = max(body_size, 1.0)
    return bool(
        least * _LENGTHS[0] <= length <= most * _LENGTHS[1]
        and least * _WIDTHS[0] <= width <= most * _WIDTHS[1]
        and surface.area >= _FILLS_ITS_RECTANGLE * length * width
    )


def hips_behind_edge(height: float, body_size: float = 1.0) -> float:
    """How far in from the edge of a bed someone sits."""
    return body_size * float(np.interp(height / body_size, *_HIPS_BEHIND_EDGE))


def is_a_sofas_front(side: Lanes) -> bool:
    """Most of it is open, with a backrest in reach."""
    reached = side.backed & (side.depth < _DEEPEST_SOFA)
    return bool(reached.sum() > max(0.4 * len(side.open), _LENGTHS[0] / 2 / CELL))


def _rise_behind(
    surface: Surface, front_plan: Floats, within: tuple[float, float] = (-_HEAD_WITHIN, _HEAD_WITHIN)
) -> float:
    """How high the far end reaches over the mattress, across the middle of its width and `within` a stretch."""
    left_plan = np.array([-front_plan[1], front_plan[0]])
    ahead = surface.points_plan @ front_plan
    across = np.percentile(surface.points_plan @ left_plan, _MIDDLE_PERCENTILES)
    along = ahead.min() + np.arange(*within, CELL)
    cells = surface.relief.grid.to_cells(across[:, None, None] * left_plan + along[:, None] * front_plan)
    rows, columns = np.clip(cells.round().astype(int), 0, np.array(surface.mask.shape) - 1).transpose(2, 0, 1)
    return median(surface.relief.heights[rows, columns].max(axis=1)) - surface.height


def _spots_along(surface: Surface, side: Lanes, to_foot_plan: Floats | None) -> list[Place]:
    """The middle of the free stretch comes first."""
    behind_edge = hips_behind_edge(surface.height)
    margin = round(_HALF_A_PLACE / CELL)
    step = round(_PLACES_APART / CELL)
    lanes = [lane for run in side.runs() for lane in range(run.start + margin, run.stop - margin, step)]
    spots = [side.point(lane, behind_edge) for lane in lanes if side.depth[lane] > 2 * behind_edge]
    if to_foot_plan is not None:
        foot_end = (surface.points_plan @ to_foot_plan).max()
        head_end = min((surface.points_plan @ to_foot_plan).min(), foot_end - _SHORTEST_BARE)
        spots = [spot for spot in spots if spot @ to_foot_plan > head_end + _CLEAR_OF_THE_HEAD]
    middle = np.mean(spots, axis=0) if spots else 0.0
    return [
        Place(hips=spot, front=side.front, width=_PLACE_WIDTH, backed=False, behind_edge=behind_edge)
        for spot in sorted(spots, key=lambda spot: round(float(np.linalg.norm(spot - middle)), 3))
    ]
