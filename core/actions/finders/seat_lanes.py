"""A surface as someone would meet it from one side: cut into narrow lanes that run from its front to its back."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...base.arrays import Bools, Floats
from .outlines import rectangle_of
from .seat_surfaces import CELL, Surface

BACKREST_FROM = 0.12  # above the seat
_BACKREST_WITHIN = 0.9  # of the front edge; anything further is a headboard
_LEG_ROOM = 0.4
_ROUNDED_EDGE = 0.14
_SHALLOWEST_LANE = 0.1
_EDGE_JUMP = 0.15
_SKEW_LANES = 6
_EDGE_LANES = 13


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

    @property
    def backed(self) -> Bools:
        return self.open & (self.rise >= BACKREST_FROM) & (self.depth <= _BACKREST_WITHIN)

    def point(self, lane: float, behind_edge: float) -> Floats:
        """A point (2,) of a lane, whose index may be a fraction."""
        edge = np.median(self.edge[self.around(round(lane), 0.12)])
        return (self.across[0] + lane * CELL) * _left_of(self.front) + (edge - behind_edge) * self.front

    def points(self, lanes: Floats, behind_edge: Floats) -> Floats:
        """Many points (..., 2) of open lanes, behind an edge that is smoothed over its notches."""
        edges = ndimage.median_filter(self.edge[self.open], _EDGE_LANES, mode="nearest")
        ahead = np.interp(lanes, np.flatnonzero(self.open), edges) - behind_edge
        return np.multiply.outer(self.across[0] + lanes * CELL, _left_of(self.front)) + ahead[..., None] * self.front

    def around(self, lane: int, half_width: float) -> slice:
        return slice(max(lane - round(half_width / CELL), 0), lane + round(half_width / CELL) + 1)

    def runs(self) -> list[slice]:
        """Stretches of open lanes along one unbroken front edge."""
        joined = self.open[1:] & self.open[:-1] & (np.abs(np.diff(self.edge)) < _EDGE_JUMP)
        return [slice(part.start, part.stop + 1) for (part,) in ndimage.find_objects(ndimage.label(joined)[0])]

    def backrest_score(self) -> float:
        """The area of backrest that this side faces squarely away from."""
        left, right = (np.roll(np.arange(len(self.edge)), shift) for shift in (-_SKEW_LANES, _SKEW_LANES))
        skew = np.abs(self.edge[left] - self.edge[right]) / (2 * _SKEW_LANES * CELL)
        square = self.backed & self.open[left] & self.open[right] & (self.depth > 0.2)
        return float((np.minimum(self.rise, 0.4) * np.maximum(1 - skew / 0.7, 0))[square].sum() * CELL)


def lanes_of(surface: Surface, yaw: float) -> Lanes:
    """The lanes of a sitter who faces `yaw` in the plan frame."""
    front = np.array([np.cos(yaw), np.sin(yaw)])
    ahead, sideways = surface.points_plan @ front, surface.points_plan @ _left_of(front)
    across = np.arange(sideways.min() - CELL, sideways.max() + 1.5 * CELL, CELL)
    along = np.arange(ahead.max() + _LEG_ROOM, ahead.min() - _LEG_ROOM, -CELL)
    cells = surface.relief.grid.to_cells(across[:, None, None] * _left_of(front) + along[:, None] * front)
    heights, seat = (
        ndimage.map_coordinates(image, cells.transpose(2, 0, 1), order=0)
        for image in (surface.relief.bridged - surface.height, surface.mask)
    )
    heights[(cells < 0).any(axis=2) | (cells > np.array(surface.mask.shape) - 1).any(axis=2)] = -surface.height
    columns, lanes = np.arange(len(along)), np.arange(len(across))

    end = np.minimum.accumulate(np.where(seat, len(along) - 1, columns)[:, ::-1], axis=1)[:, ::-1]
    legs_fit = (_highest(heights, -_LEG_ROOM, -_ROUNDED_EDGE) < -0.12) & (_highest(heights, -_ROUNDED_EDGE, 0) < 0.1)
    entries = seat & ~np.roll(seat, 1, axis=1) & legs_fit & ((end - columns) * CELL >= _SHALLOWEST_LANE)
    entry = entries.argmax(axis=1)
    first = np.maximum.accumulate(np.where(heights < -0.1, columns, 0), axis=1)[lanes, entry] + 1
    last = end[lanes, entry]
    behind = (columns >= last[:, None]) & (columns < last[:, None] + 0.35 / CELL)
    upright = behind & (heights > BACKREST_FROM)
    back = np.where(upright.any(axis=1), np.minimum(upright.argmax(axis=1), last + 5), last)
    rise = np.where(behind, heights, 0).max(axis=1)
    return Lanes(front, across, entries.any(axis=1), along[first], (back - first) * CELL, rise)


def side_yaws(surface: Surface) -> list[float]:
    """The four sides of the rectangle around a seat and whatever rises beside it. The long sides come first."""
    yaw, _ = rectangle_of(surface.relief.grid.to_plan(np.argwhere(_surroundings(surface) > 0)))
    square = round(yaw / (np.pi / 2)) * np.pi / 2
    if abs(yaw - square) < np.radians(4):  # the grid follows the mesh itself, which is more exact than its cells
        yaw = square
    return [yaw + quarter * np.pi / 2 for quarter in (1, 3, 0, 2)]


def mirror_yaw(surface: Surface) -> tuple[float, float]:
    """The line about which a seat, its back and its arms are most nearly symmetric, and their mean mismatch there."""
    image = ndimage.gaussian_filter(_surroundings(surface), 1.0)
    cells = np.argwhere(image > 0.02)
    centre = np.average(cells, axis=0, weights=image[tuple(cells.T)])
    cells = cells[:: max(len(cells) // 700, 1)]

    def mismatch(yaws: Floats) -> Floats:
        normals = np.stack([-np.sin(yaws), np.cos(yaws)], axis=1)[:, None]
        mirrored = cells - 2 * ((cells - centre) * normals).sum(axis=2, keepdims=True) * normals
        reflected = ndimage.map_coordinates(image, mirrored.transpose(2, 0, 1), order=1)
        return np.abs(reflected - image[tuple(cells.T)]).mean(axis=1)

    coarse = np.radians(np.arange(0.0, 180.0, 3.0))
    fine = coarse[mismatch(coarse).argmin()] + np.radians(np.linspace(-2.5, 2.5, 11))
    errors = mismatch(fine)
    return float(fine[errors.argmin()]), float(errors.min())


def _surroundings(surface: Surface) -> Floats:
    """Heights near the seat, over a level just under it. That leaves out legs and castors, which may point anywhere."""
    return np.clip(surface.relief.bridged - surface.height + 0.12, 0.0, 0.6) * (surface.distances < 0.4)


def _highest(heights: Floats, start: float, stop: float) -> Floats:
    """For each cell, the greatest height in its lane from `start` to `stop` metres behind it."""
    shifts = range(round(start / CELL), round(stop / CELL))
    padded = np.pad(heights, ((0, 0), (-shifts[0], 0)), constant_values=-np.inf)
    return np.max([padded[:, shift - shifts[0] :][:, : heights.shape[1]] for shift in shifts], axis=0)


def _left_of(front: Floats) -> Floats:
    return np.array([-front[1], front[0]])
