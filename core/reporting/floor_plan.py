"""A storey from above: cut below its ceiling, with its furniture shaded."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from ..base.arrays import Floats
from ..base.stepwise import Stepwise
from ..scene.height_map import Grid, height_map
from ..scene.model import Role
from ..scene.pieces import Piece
from ..scene.rasters import closed
from . import palette
from .depth import NOTHING, Material, depth_map, shaded, surfaces_of

DRAWING = "Drawing the overview"
CUT = 1.85  # above the floor: under lintels and ceilings
_BELOW = 0.45
_FLAT = 0.05
_HANGING = 1.5
_THICKEST_WALL = 0.32
_PLAIN_FACES = 200
_LONGEST_FURNITURE = 5.0
_TALLEST_FURNITURE = 2.6
_LARGEST_WARDROBE = 3.5  # m²
_FURTHEST = 12.0  # from the slots; a stray object or a long corridor must not shrink the room to a dot
_MARGIN = 0.35
_FLOOR_MARGIN = 3.0
_FEWEST_PIXELS = 3  # across, which shading needs
_PIXELS_A_METRE = 180
_SIDES = (680, 1400)
_BRIGHTENING = 1.15
_MATERIALS = (
    Material(palette.PAPER, gain=0.0),
    Material(palette.FLOOR, gain=0.0),
    Material(palette.FURNITURE, gain=_BRIGHTENING),
    Material(palette.SOCKETED, gain=_BRIGHTENING),
    Material(palette.WALL, gain=0.0, has_outline=False),
)
_EMPTY, _FLOOR, _FURNITURE, _SOCKETED, _WALL = range(5)
_CUT_SLACK = 1e-3
_LOWEST_OUTLINED_STEP = 0.05
_NARROWEST_PLAN = 2.4


class Shown(NamedTuple):
    """A piece of furniture that can be seen, with its box (2, 2) in pixels."""

    piece: Piece
    box: Floats


class FloorPlan:
    """+X is to the right and +Y is up. `focus_world` (N, 3) are points that it must hold."""

    def __init__(self, pieces: Sequence[Piece], floor: float, focus_world: Floats) -> None:
        here = [
            piece
            for piece in pieces
            if piece.bounds_world[0, 2] < floor + _HANGING and piece.bounds_world[1, 2] > floor - _BELOW
        ]
        low, high = _extent(here, floor, focus_world[:, :2])
        longest = float((high - low).max())
        side = min(longest * _PIXELS_A_METRE, np.clip(longest * 60, *_SIDES))
        high = np.maximum(high, low + _FEWEST_PIXELS * longest / side)
        to_world = np.eye(4)
        to_world[:3, 3] = (*(low + high) / 2, floor)
        self.grid = Grid.covering(to_world, (low - high) / 2, (high - low) / 2, longest / side)
        self.furniture: list[Shown] = []
        self._pieces = here

    def pixels(self, points_world: ArrayLike) -> Floats:
        """(..., 2), from the top left corner."""
        cells = self.grid.to_cells(np.asarray(points_world, float)[..., :2] - self.grid.plan_to_world[:2, 3]) + 0.5
        return np.asarray(cells * (1, -1) + (0, self.grid.shape[1]), float)

    def draw(self, socketed: Collection[str]) -> Stepwise[Image.Image]:
        """It also finds the `furniture` that can be seen."""
        pieces = self._pieces
        grid = self.grid
        floor = self.grid.plan_to_world[2, 3]
        heights = np.full(grid.shape, NOTHING, np.float32)
        owners = np.full(grid.shape, -1, np.int32)
        materials = np.zeros(grid.shape, np.uint8)
        cut = np.zeros(grid.shape, bool)
        windows = {}
        for number, piece in enumerate(pieces):
            cells = grid.to_cells(piece.bounds_world[:, :2] - grid.plan_to_world[:2, 3])
            first, last = np.clip(np.add(cells, [[-1], [3]]), 0, grid.shape).astype(int)
            if (last <= first).any():
                continue
            yield DRAWING
            window = np.s_[first[0] : last[0], first[1] : last[1]]
            part = Grid(
                plan_to_world=grid.plan_to_world,
                corner=grid.corner + first * grid.cell,
                shape=tuple((last - first).tolist()),
                cell=grid.cell,
            )
            whole = _is_furniture(piece, floor)
            tops = _tops(piece, part, whole)
            higher = tops > heights[window]
            has_socket = whole and any(item.name in socketed for item in (piece.owner, *piece.members))
            np.copyto(heights[window], tops, where=higher)
            np.copyto(owners[window], number, where=higher)
            np.copyto(materials[window], _SOCKETED if has_socket else _FURNITURE, where=higher)
            if whole:
                windows[number] = window
            else:
                np.copyto(materials[window], _FLOOR, where=higher & (tops < _FLAT))
                cut[window] |= tops > CUT - _CUT_SLACK
        yield DRAWING
        for number, window in windows.items():
            seen = owners[window] == number
            if seen.any():
                ends = np.array([np.flatnonzero(seen.any(axis=axis))[[0, -1]] for axis in (1, 0)]).T
                box = (ends + [side.start for side in window]) * (1, -1) + (0, grid.shape[1])
                self.furniture.append(Shown(pieces[number], np.sort(box, axis=0)))
        materials[_closed(cut, round(_THICKEST_WALL / 2 / grid.cell))] = _WALL
        return shaded(heights, owners, materials, _MATERIALS, grid.cell, max(_LOWEST_OUTLINED_STEP, 4 * grid.cell))


def _tops(piece: Piece, grid: Grid, whole: bool) -> Floats:
    """Only a height map shows upright sheets, such as a screen or the faces of a cut wall."""
    if whole and sum(len(item.mesh.faces) for item in piece.members if item.mesh) > _PLAIN_FACES:
        return depth_map(surfaces_of(piece.members), grid, -_BELOW, _TALLEST_FURNITURE)
    if piece.bounds_world[1, 2] < grid.plan_to_world[2, 3] + _FLAT:
        return depth_map(surfaces_of(piece.members), grid, -_BELOW, _FLAT)
    return height_map(piece.members, grid, -_BELOW, _TALLEST_FURNITURE if whole else CUT).astype(np.float32)


def _is_furniture(piece: Piece, floor: float) -> bool:
    """As against floors, walls and whole rooms, which are cut."""
    size = np.ptp(piece.bounds_world[:, :2], axis=0)
    top = piece.bounds_world[1, 2] - floor
    if piece.owner.role is Role.STRUCTURE:
        return False
    if top < CUT:
        return bool(top > _FLAT and size.max() < _LONGEST_FURNITURE)
    return bool(top < _TALLEST_FURNITURE and size.min() > _THICKEST_WALL and size.prod() < _LARGEST_WARDROBE)


def _extent(pieces: Sequence[Piece], floor: float, focus: Floats) -> tuple[Floats, Floats]:
    """Everything that stands near the focus, and the floor too unless that is a far wider ground."""
    bounds = np.array([piece.bounds_world for piece in pieces]).reshape(-1, 2, 3)
    standing = bounds[:, 1, 2] > floor + _FLAT
    boxes = bounds[:, :, :2]
    if not len(focus):
        centres = boxes[standing if standing.any() else slice(None)].mean(axis=1) if len(boxes) else np.zeros((1, 2))
        focus = centres[[np.abs(centres - np.median(centres, axis=0)).sum(axis=1).argmin()]]
    low = focus.min(axis=0)
    high = focus.max(axis=0)
    for group, reach in ((boxes[standing], _FURTHEST), (boxes[~standing], _FLOOR_MARGIN)):
        near = group[((group[:, 0] > low - reach) & (group[:, 1] < high + reach)).all(axis=1)]
        points = np.r_[near.reshape(-1, 2), [low, high]]
        low = points.min(axis=0)
        high = points.max(axis=0)
    margin = np.maximum(_MARGIN, (_NARROWEST_PLAN - (high - low)) / 2)
    return low - margin, high + margin


def _closed(mask: np.ndarray, radius: int) -> np.ndarray:
    """With narrow gaps filled, since a cut through a wall meets only its two faces."""
    if radius < 1 or not mask.any():
        return mask
    return closed(np.pad(mask, radius), 2 * radius + 1)[radius:-radius, radius:-radius]
