"""Surfaces that someone could sit on but nobody would, as far as a piece's own shape tells."""

import numpy as np

from ...base.ranks import percentile
from ...scene import rasters
from ...scene.height_map import height_map
from ...scene.pieces import Piece
from .seat_kernels import BACKREST_FROM
from .seat_lanes import Lanes
from .seat_overhangs import tables_among
from .seat_surfaces import CELL, Surface

HARD_FROM = 0.6
_BUILDING_HEIGHT = 2.0
_WALL_FROM = 1.3
_AT_A_WALL = 0.09
_SHALLOWEST_BUILT_IN = 0.33
_WALL_BEHIND_SHARE = 0.5
_BOXED_SHARE = 0.6
_LOWEST_SHELF = 0.06
_SHELF_UNDER_TOP = 0.2
_WIDEST_SOFT = 1.3
_WIDEST_BLOCK = 0.62
_BENCH_WIDTHS = ((1.0, 0.46), (2.2, 0.55), (3.5, 0.75))  # the widest top, from each ratio of length to width
_HIGHEST_BLOCK = 0.53
_NARROWEST_BLOCK = 0.26
_SHORTEST_TIER = 1.2
_TIER_RISES = (0.1, 0.55)
_TIER_RADIUS = 0.2
_HIGHEST_RISER = 0.22
_TREAD_RADIUS = 0.14
_ADJOINS = 0.07
_SHORTEST_DESK = 0.6
_BACK_WITHIN = 0.3
_LADEN_SHARE = 0.6


def is_building(piece: Piece) -> bool:
    """Whether it has walls or stairs in it. A scanned room is one such piece."""
    return bool(piece.bounds_world[1, 2] - piece.floor > _BUILDING_HEIGHT)


def is_hard(piece: Piece, surface: Surface) -> bool:
    """Nothing in a scan is dead level, so there it takes a backrest to tell upholstery from a table."""
    return surface.flat_share > HARD_FROM * surface.solid_share or is_building(piece)


def is_boxed_in(piece: Piece, surface: Surface) -> bool:
    """Whether walls, and not legs or a post, hold the surface up."""
    near = surface.distances < _AT_A_WALL if is_building(piece) else True  # a room's own walls box everything in
    cuts = (height_map(piece.members, surface.relief.grid, z, z + 0.01) for z in surface.height * np.array([0.5, 0.7]))
    return all(surface.share_of(rasters.filled(np.isfinite(cut) & near)) > _BOXED_SHARE for cut in cuts)


def is_case(piece: Piece, surface: Surface) -> bool:
    """Whether it is the top of a box or of shelves."""
    shelves = height_map(piece.members, surface.relief.grid, _LOWEST_SHELF, surface.height - _SHELF_UNDER_TOP)
    return surface.share_of(np.isfinite(shelves)) > _BOXED_SHARE or is_boxed_in(piece, surface)


def doubt_of(piece: Piece, surface: Surface, front: Lanes | None, surfaces: list[Surface]) -> str | None:
    """`front` faces away from the backrest, if there is one."""
    if _is_ledge(piece, surface, front):
        return "it is a ledge or a sill of the building"
    if _is_tier(surface, surfaces):
        return "it is one tier of several"
    if _is_laden(surface):
        return "it has no backrest, only something that stands on it"
    if front is not None:
        return None
    length, width = surface.size
    if width > _WIDEST_SOFT:
        return "it is a stage or a platform"
    if not is_hard(piece, surface):
        return None
    is_block = is_boxed_in(piece, surface)
    if is_block and width < _NARROWEST_BLOCK:
        return "it is a low wall or a kerb"
    if is_block and surface.height > _HIGHEST_BLOCK:
        return "it is a hard box, and higher than a pouf"
    widest = max(widest for ratio, widest in _BENCH_WIDTHS if length >= ratio * width)
    if width > widest and not (is_block and length <= _WIDEST_BLOCK):
        return "it is as broad and hard as a low table"
    return None


def adjoins_a_table(surface: Surface, surfaces: list[Surface]) -> bool:
    tables = (table for table in tables_among(surfaces) if table.height > surface.height + _TIER_RISES[0])
    return any(table.size[0] > _SHORTEST_DESK and table.gap_to(surface) < _ADJOINS for table in tables)


def _is_ledge(piece: Piece, surface: Surface, front: Lanes | None) -> bool:
    by_wall = (surface.relief.heights > _WALL_FROM) & (surface.distances < _AT_A_WALL)
    if front is None:
        return bool(by_wall.any())
    if not is_building(piece) or not front.backed.any():
        return False
    if percentile(front.depth[front.backed], 75) < _SHALLOWEST_BUILT_IN:
        return True
    across = surface.relief.grid.to_plan(np.argwhere(by_wall)) @ (-front.front[1], front.front[0])
    has_wall = np.histogram(across, front.across)[0] > 0
    return bool(has_wall.mean() > _WALL_BEHIND_SHARE)


def _is_laden(surface: Surface) -> bool:
    """Whether what rises from a hard top stands within its outline, where a backrest would be at its edge."""
    if surface.flat_share < HARD_FROM:
        return False
    rising = (surface.relief.heights > surface.height + BACKREST_FROM) & (surface.distances < _BACK_WITHIN)
    if not rising.any():
        return False
    beyond = surface.outline.outside(surface.relief.grid.to_plan(np.argwhere(rising)))
    return bool((beyond < -CELL).mean() > _LADEN_SHARE)


def _is_tier(surface: Surface, surfaces: list[Surface]) -> bool:
    """What rises behind it is not a backrest but more floor."""
    if surface.flat_share < HARD_FROM or surface.size[0] < _SHORTEST_TIER:
        return False
    return any(
        _TIER_RISES[0] < other.height - surface.height < _TIER_RISES[1]
        and other.radius >= (_TIER_RADIUS if other.height - surface.height > _HIGHEST_RISER else _TREAD_RADIUS)
        and other.flat_share > HARD_FROM
        and other.size[0] >= _SHORTEST_TIER
        and other.gap_to(surface) < _ADJOINS
        for other in surfaces
    )
