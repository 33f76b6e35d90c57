"""Looks under the table tops and upper bunks that hide part of a seat from above."""

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.ranks import median
from ...scene import rasters
from ...scene.height_map import Grid, height_map
from ...scene.pieces import Piece
from .seat_surfaces import Relief, Surface

_LOWEST_TABLE = 0.64
_SMALLEST_TABLE_RADIUS = 0.2
_TOP_AND_APRON = 0.2
_LOWEST_CUT = 0.55
_HIGHEST_CUT = 0.85
_BUNK_FROM = 1.15
_BUNK_LENGTHS = (1.8, 3.0)
_BUNK_RADIUS_CELLS = 15
_RIM_CELLS = 5
_EDGE_CELLS = 2
_LOWEST_SEAT = 0.3
_LEG_CELLS = 7
_SLAT_GAP_CELLS = 3
_TABLE_LEVEL_WITHIN = 0.03
_CUT_THICKNESS = 0.01


def tables_among(surfaces: list[Surface]) -> list[Surface]:
    return [one for one in surfaces if one.height > _LOWEST_TABLE and one.radius > _SMALLEST_TABLE_RADIUS]


def uncovered(piece: Piece, relief: Relief, surfaces: list[Surface]) -> Relief | None:
    """The relief with whatever has air under it lifted off, or None if there is no such thing."""
    covers: dict[float, Bools] = {}
    for table in tables_among(surfaces):
        cut = round(float(np.clip(table.height - _TOP_AND_APRON, _LOWEST_CUT, _HIGHEST_CUT)), 2)
        cover = covers.setdefault(cut, np.zeros(relief.grid.shape, bool))
        cover[table.window] |= rasters.filled(table.mask)  # with what stands on it
    if _BUNK_LENGTHS[0] < max(relief.grid.shape) * relief.grid.cell < _BUNK_LENGTHS[1]:
        overhead = relief.heights > _BUNK_FROM
        if overhead.any() and rasters.distances_to(~overhead).max() > _BUNK_RADIUS_CELLS:
            covers[_HIGHEST_CUT] = covers.get(_HIGHEST_CUT, False) | _widened(overhead, _EDGE_CELLS)
    heights = relief.heights
    for cut, cover in covers.items():
        heights = _with_cover_lifted(piece, relief.grid, heights, cover, cut)
    if heights is relief.heights:
        return None
    hidden = heights < relief.heights
    return Relief.of(relief.grid, heights, hidden) if hidden.any() else None


def _with_cover_lifted(piece: Piece, grid: Grid, heights: Floats, cover: Bools, cut: float) -> Floats:
    """Where there is air at the height `cut`, what lies below it takes the cover's place."""
    walls = np.isfinite(height_map(piece.members, grid, cut, cut + _CUT_THICKNESS))
    aired = rasters.reached(heights < cut, ~walls)
    if not (aired & cover).any():
        return heights
    bodies = rasters.opened(~aired, _LEG_CELLS, outside=False)
    under = np.where(walls, 0.0, np.maximum(height_map(piece.members, grid, 0.0, cut), 0.0))
    # The table's legs and rails go with it, or they would pass for arms and a back.
    broad = rasters.opened(rasters.closed(under, _SLAT_GAP_CELLS), _LEG_CELLS)
    # So does its rim, but not the back of a chair that is pushed up to it.
    level = median(heights[cover])
    is_backrest = _widened(broad > _LOWEST_SEAT, _RIM_CELLS) & (heights > level + _TABLE_LEVEL_WITHIN)
    lifted = (cover | (_widened(cover, _RIM_CELLS) & ~is_backrest)) & ~bodies & (heights > cut)
    return np.where(lifted, np.minimum(under, broad), heights)


def _widened(cells: Bools, count: int) -> Bools:
    return rasters.highest(cells, 2 * count + 1)
