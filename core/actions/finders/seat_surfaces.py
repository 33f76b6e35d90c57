"""Level patches at sitting height, found in a piece's height map."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from ...base.arrays import Bools, Floats
from ...base.coordinates import front_at, inverted, plan_to_world, transform_points
from ...scene.height_map import Grid, height_map
from ...scene.pieces import Piece
from .outlines import rectangle_of

CELL = 0.02
_MARGIN = 0.1
_SEEN_UP_TO = 1.4  # above this are only canopies and ceilings
_SLAT_GAP_CELLS = 5
_BOWL_CELLS = 19
_BOWL_DEPTH = 0.1
_LEVEL_WITHIN = 0.08
_LOWEST, _HIGHEST = 0.15, 1.15
_SMALLEST_AREA = 0.045
_SMALLEST_RADIUS = 0.1
_SMALLEST_PLANK_RADIUS = 0.075
_HIGHEST_PLANK = 0.56
SHORTEST_PLANK = 0.8
_WIDEST_PLANK = 0.3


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
        closed = ndimage.grey_closing(heights, _SLAT_GAP_CELLS, mode="constant")
        bridged = np.where(hidden, closed, _fill_bowls(closed))  # the room for legs under a desk is no bowl
        return cls(grid=grid, heights=heights, bridged=bridged, hidden=hidden)


@dataclass(frozen=True, eq=False)
class Surface:
    """A level patch of a relief."""

    relief: Relief
    mask: Bools
    height: float

    @cached_property
    def points_plan(self) -> Floats:
        return self.relief.grid.to_plan(np.argwhere(self.mask))

    @property
    def area(self) -> float:
        return len(self.points_plan) * CELL**2

    @cached_property
    def size(self) -> Floats:
        """The length and width of the smallest rectangle around it."""
        return rectangle_of(self.points_plan)[1]

    @cached_property
    def radius(self) -> float:
        """Of the largest circle that fits on it."""
        return float(ndimage.distance_transform_edt(self.mask).max()) * CELL

    @cached_property
    def distances(self) -> Floats:
        """From each cell of the relief to the patch."""
        return ndimage.distance_transform_edt(~self.mask) * CELL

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
        return float((self.relief.bridged - self.relief.heights < 0.025)[self.mask].mean())

    @cached_property
    def flat_share(self) -> float:
        """How much of it is dead level, as a table top is and upholstery is not."""
        return float((np.abs(self.relief.heights - self.height) < 0.002)[self.mask].mean())

    @property
    def smooth_share(self) -> float:
        """How much of it runs on evenly in some direction, as cushions and slats do and leaves do not."""
        heights = self.relief.heights
        kinks = [np.abs(ndimage.correlate1d(heights, (1, -2, 1), axis)) for axis in (0, 1)]
        even = np.minimum(*(ndimage.maximum_filter1d(kink, 3, axis) for axis, kink in enumerate(kinks))) < 0.008
        inner = ndimage.binary_erosion(self.mask, iterations=2)
        return float(even[inner].mean()) if inner.any() else 0.0


def relief_of(piece: Piece) -> Relief:
    vertices = np.concatenate([item.vertices_world() for item in piece.members])
    vertices = np.r_[vertices, vertices[:1]]  # a hull needs four points, and a lone triangle has three
    origin = (*vertices[:, :2].mean(axis=0), piece.floor)
    to_world = plan_to_world(origin, front_at(rectangle_of(vertices[:, :2])[0]))
    outline = transform_points(inverted(to_world), vertices)[:, :2]
    grid = Grid.covering(to_world, outline.min(axis=0) - _MARGIN, outline.max(axis=0) + _MARGIN, CELL)
    heights = np.maximum(height_map(piece.members, grid, 0.0, _SEEN_UP_TO), 0.0)
    return Relief.of(grid, heights, hidden=np.zeros(grid.shape, bool))


def find_surfaces(relief: Relief) -> list[Surface]:
    """Patches that are large enough to sit on, largest first. Table tops are among them."""
    heights = relief.bridged
    steps = ndimage.morphological_gradient(heights, 3)
    gentle = (steps < 0.04) & (heights > _LOWEST) & (heights < _HIGHEST)
    labels, _ = ndimage.label(gentle & (steps < 0.025))
    sizes = np.bincount(labels.ravel())[1:]
    surfaces = []
    for label in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes * CELL**2 > _SMALLEST_AREA / 4)]:
        seed = (labels == label + 1) & gentle
        if 2 * seed.sum() < sizes[label]:
            continue  # a larger patch took it
        height = float(np.median(heights[seed]))
        level = np.abs(heights - height) < _LEVEL_WITHIN
        joined = ndimage.binary_closing(gentle & level, np.ones((3, 3)), iterations=2)  # across cushion seams
        patches, _ = ndimage.label((joined & (heights < height + _LEVEL_WITHIN)) | (seed & level))
        mask = patches == np.bincount(patches[seed], minlength=2)[1:].argmax() + 1
        mask |= ndimage.binary_dilation(mask) & level  # the rim, which always looks steep
        gentle &= ~mask
        surface = Surface(relief, mask, height)
        if surface.area >= _SMALLEST_AREA and (surface.radius >= _SMALLEST_RADIUS or surface.is_plank):
            surfaces.append(surface)
    return sorted(surfaces, key=lambda surface: -surface.area)


def _fill_bowls(heights: Floats) -> Floats:
    """Fill deep, narrow hollows to their rim, as water would."""
    water = ndimage.grey_closing(np.pad(heights, _BOWL_CELLS), _BOWL_CELLS)[(slice(_BOWL_CELLS, -_BOWL_CELLS),) * 2]
    for _ in range(2 * _BOWL_CELLS):
        if (water - heights).max() <= _BOWL_DEPTH:
            return heights
        drained = np.maximum(ndimage.grey_erosion(water, 3, mode="constant"), heights)
        if np.array_equal(drained, water):
            break
        water = drained
    ponds, _ = ndimage.label(water > heights)
    deep = np.unique(ponds[water - heights > _BOWL_DEPTH])
    return np.where(np.isin(ponds, deep), water, heights)
