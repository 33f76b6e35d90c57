"""Level patches at sitting height, found in a piece's height map."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.coordinates import front_at, plan_to_world
from ...base.host_launch import launch_on_host
from ...base.ranks import median
from ...scene import rasters
from ...scene.footprints import Footprint, footprint_of
from ...scene.height_map import Grid, height_map
from ...scene.model import bounds_of_points
from ...scene.pieces import Piece
from .seat_kernels import CELL, drain, grow_patch

LARGEST_MAPPED = 40.0
"""Metres across. No finder draws the height map of a larger piece."""

_MARGIN = 0.1
_SEEN_UP_TO = 1.4  # above this are only canopies and ceilings
_SLAT_GAP_CELLS = 5
_BOWL_CELLS = 19
_BOWL_DEPTH = 0.1
_SEEN_AROUND_CELLS = 30
_STEEPEST_GENTLE = 0.04  # over three cells
_STEEPEST_SEED = 0.025
_LARGEST_SMOOTH_KINK = 0.008
_LOWEST, _HIGHEST = 0.15, 1.15
_SMALLEST_AREA = 0.045
_SMALLEST_RADIUS = 0.1
_SMALLEST_PLANK_RADIUS = 0.075
_HIGHEST_PLANK = 0.56
SHORTEST_PLANK = 0.8
_WIDEST_PLANK = 0.3

Window = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class Relief:
    """A piece from above, in metres over its floor. `bridged` spans slats, seams and bowls, as a sitter does."""

    grid: Grid
    heights: Floats
    bridged: Floats
    hidden: Bools
    """Where a table top or an upper bunk was lifted off, to show what is under it."""

    @classmethod
    def of(cls, grid: Grid, heights: Floats, hidden: Bools) -> "Relief":
        closed = rasters.closed(heights, _SLAT_GAP_CELLS, outside=0.0)
        bridged = np.where(hidden, closed, _fill_bowls(closed))  # the room for legs under a desk is no bowl
        return cls(grid=grid, heights=heights, bridged=bridged, hidden=hidden)

    def within(self, window: Window) -> "Relief":
        heights = self.heights[window]
        corner = self.grid.corner + CELL * np.array([window[0].start, window[1].start])
        grid = replace(self.grid, corner=corner, shape=(heights.shape[0], heights.shape[1]))
        return Relief(grid=grid, heights=heights, bridged=self.bridged[window], hidden=self.hidden[window])


@dataclass(frozen=True, eq=False)
class Surface:
    """A level patch. It sees only a window of its piece's relief, so it costs no more in a hall than on a stool."""

    whole: Relief
    window: Window
    mask: Bools
    """Over the window."""
    height: float

    @classmethod
    def of(cls, whole: Relief, cells: Ints, height: float) -> "Surface":
        """From its cells (N, 2) of a piece's relief."""
        low, high = bounds_of_points(cells).tolist()
        rows, columns = (
            slice(max(first - _SEEN_AROUND_CELLS, 0), min(last + _SEEN_AROUND_CELLS + 1, count))
            for first, last, count in zip(low, high, whole.grid.shape, strict=True)
        )
        mask = np.zeros((rows.stop - rows.start, columns.stop - columns.start), bool)
        mask[cells[:, 0] - rows.start, cells[:, 1] - columns.start] = True
        return cls(whole=whole, window=(rows, columns), mask=mask, height=height)

    @cached_property
    def relief(self) -> Relief:
        """Of the window."""
        return self.whole.within(self.window)

    @property
    def mask_of_whole(self) -> Bools:
        mask = np.zeros(self.whole.grid.shape, bool)
        mask[self.window] = self.mask
        return mask

    @cached_property
    def points_plan(self) -> Floats:
        return self.relief.grid.to_plan(np.array(self.mask.nonzero()).T)

    @cached_property
    def area(self) -> float:
        return np.count_nonzero(self.mask) * CELL**2

    @cached_property
    def outline(self) -> Footprint:
        """In the plan frame."""
        return outline_of(self.relief.grid, self.mask)

    @property
    def size(self) -> Floats:
        """The length and width of the smallest rectangle around it."""
        return self.outline.rectangle[1]

    @cached_property
    def radius(self) -> float:
        """Of the largest circle that fits on it."""
        return float(rasters.distances_to(~self.mask[self._box]).max()) * CELL

    @cached_property
    def distances(self) -> Floats:
        """From each cell of the window to the patch."""
        return rasters.distances_to(self.mask) * CELL

    def gap_to(self, other: "Surface") -> float:
        """From the nearest cell of another patch of the same grid. It is infinite if that is out of the window."""
        own: list[slice] = []
        theirs: list[slice] = []
        for first, second in zip(self.window, other.window, strict=True):
            start = max(first.start, second.start)
            stop = min(first.stop, second.stop)
            if stop <= start:
                return np.inf
            own.append(slice(start - first.start, stop - first.start))
            theirs.append(slice(start - second.start, stop - second.start))
        return float(self.distances[own[0], own[1]][other.mask[theirs[0], theirs[1]]].min(initial=np.inf))

    def share_of(self, cells: Bools) -> float:
        """How much of it is among some cells of the window."""
        return np.count_nonzero(cells & self.mask) / np.count_nonzero(self.mask)

    @cached_property
    def _box(self) -> Window:
        """Its own cells of the window, and one more on each side."""
        rows, columns = (self.mask.any(axis=axis).nonzero()[0] for axis in (1, 0))
        return slice(max(rows[0] - 1, 0), rows[-1] + 2), slice(max(columns[0] - 1, 0), columns[-1] + 2)

    @property
    def is_plank(self) -> bool:
        """Whether it is long and low enough to be a bench, though it would be too narrow for a stool."""
        is_low = self.height <= _HIGHEST_PLANK
        if not is_low or self.radius < _SMALLEST_PLANK_RADIUS:
            return False
        return bool(self.size[0] >= SHORTEST_PLANK and self.size[1] <= _WIDEST_PLANK)

    @cached_property
    def solid_share(self) -> float:
        """How much of it is really there, and not bridged."""
        return self.share_of(self.relief.bridged - self.relief.heights < 0.025)

    @cached_property
    def flat_share(self) -> float:
        """How much of it is dead level, as a table top is and upholstery is not."""
        return self.share_of(np.abs(self.relief.heights - self.height) < 0.002)

    @property
    def smooth_share(self) -> float:
        """How much of it runs on evenly in some direction, as cushions and slats do and leaves do not."""
        heights = self.relief.heights[self._box]
        inner = rasters.shrunk(rasters.shrunk(self.mask[self._box]))[2:-2, 2:-2]
        even = _runs_evenly(heights[:, 2:-2]) | _runs_evenly(heights[2:-2].T).T
        return np.count_nonzero(even & inner) / max(np.count_nonzero(inner), 1)


def _runs_evenly(heights: Floats) -> Bools:
    """Whether there is no kink in or next to a cell, along the first axis. Two rows at each end are left out."""
    is_smooth = np.abs(heights[:-2] + heights[2:] - 2 * heights[1:-1]) < _LARGEST_SMOOTH_KINK
    return is_smooth[:-2] & is_smooth[1:-1] & is_smooth[2:]


def outline_of(grid: Grid, cells: Bools) -> Footprint:
    """Of the centres of some cells. Only the two ends of each row can be its corners."""
    rows = cells.any(axis=1).nonzero()[0]
    ends = np.empty((2, 2, len(rows)))
    ends[0] = rows
    ends[1, 0] = cells.argmax(axis=1)[rows]
    ends[1, 1] = cells.shape[1] - 1 - cells[:, ::-1].argmax(axis=1)[rows]
    return Footprint(grid.to_plan(ends.reshape(2, -1).T))


def relief_of(piece: Piece) -> Relief:
    footprint = footprint_of(piece.members)
    to_world = plan_to_world((*footprint.corners[0], piece.floor), front_at(footprint.rectangle[0]))
    low, high = bounds_of_points((footprint.corners - footprint.corners[0]) @ to_world[:2, :2])
    grid = Grid.covering(to_world, low - _MARGIN, high + _MARGIN, CELL)
    heights = np.maximum(height_map(piece.members, grid, 0.0, _SEEN_UP_TO), 0.0)
    return Relief.of(grid, heights, hidden=np.zeros(grid.shape, bool))


def find_surfaces(relief: Relief) -> list[Surface]:
    """Patches that are large enough to sit on, largest first. Table tops are among them."""
    heights = np.ascontiguousarray(relief.bridged)
    steps = rasters.highest(heights, 3) - rasters.lowest(heights, 3)
    gentle = np.ascontiguousarray((steps < _STEEPEST_GENTLE) & (heights > _LOWEST) & (heights < _HIGHEST))
    labels, _ = rasters.labelled(gentle & (steps < _STEEPEST_SEED))
    visits = np.zeros(heights.shape, np.int32)
    cells = np.empty((heights.size, 2), np.int32)
    count = np.zeros(1, np.int32)
    surfaces = []
    for labelled in _large_labels(labels, heights):
        seeds = labelled[gentle.take(labelled)]
        if 2 * len(seeds) < len(labelled):
            continue  # a larger patch took it
        height = median(heights.take(seeds))
        launch_on_host(grow_patch, 1, heights, labels, seeds, height, gentle, visits, cells, count)
        if count[0] * CELL**2 >= _SMALLEST_AREA:
            surface = Surface.of(relief, cells[: count[0]], height)
            if surface.radius >= _SMALLEST_RADIUS or surface.is_plank:
                surfaces.append(surface)
    return sorted(surfaces, key=lambda surface: -surface.area)


def _large_labels(labels: Ints, heights: Floats) -> list[Ints]:
    """The flat indices of each label that could seed a surface, the largest first, and of equals the lowest."""
    cells = labels.ravel().nonzero()[0].astype(np.int32)
    own = labels.take(cells)
    sizes = np.bincount(own)
    large = (sizes * CELL**2 > _SMALLEST_AREA / 4).nonzero()[0].tolist()
    cells = cells[np.argsort(own, kind="stable")]
    ends = sizes.cumsum()
    each = (cells[ends[label - 1] : ends[label]] for label in large)
    return sorted(each, key=lambda one: (-len(one), round(heights.take(one).sum(), 4)))


def _fill_bowls(heights: Floats) -> Floats:
    """Fill deep, narrow hollows to their rim, as water would."""
    reach = _BOWL_CELLS // 2
    padded = np.zeros((heights.shape[0] + 2 * reach, heights.shape[1] + 2 * reach), np.float32)
    padded[reach:-reach, reach:-reach] = heights  # which were drawn in single precision
    water = rasters.closed(padded, _BOWL_CELLS)[reach:-reach, reach:-reach].astype(float)
    if (water - heights).max() <= _BOWL_DEPTH:
        return heights
    wet = np.flatnonzero(water > heights).astype(np.int32)
    launch_on_host(drain, 1, heights, 2 * _BOWL_CELLS, wet, np.empty(len(wet)), water)
    is_deep = water - heights > _BOWL_DEPTH
    return np.where(rasters.reached(is_deep, water > heights), water, heights) if is_deep.any() else heights
