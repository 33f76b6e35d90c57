"""Knows a toilet by its shape, with the lid up or down."""

import numpy as np

from ...base.arrays import Floats
from ...base.ranks import percentile
from ...scene import rasters
from ...scene.height_map import height_map
from ...scene.pieces import Piece
from .found_seats import Seat
from .seat_kernels import BACKREST_FROM
from .seat_lanes import Lanes
from .seat_places import places_along
from .seat_surfaces import CELL, Surface

_HEIGHTS = (0.34, 0.54)
_LENGTHS = (0.4, 0.7)
_WIDTHS = (0.3, 0.48)
_LEAST_OBLONG = 1.12
_LEAST_SOLID = 0.4
_LEAST_FLAT = 0.1
_NOSE = 0.08
_ROUND_NOSE_BELOW = 0.8  # of the width
_BLUNTER_END_BY = 0.1
_BOWL_DEPTH = 0.08
_BOWL_SHARES = (0.1, 0.6)
_LOWEST_BOWL_FLOOR = 0.05
_TAP_RISE = 0.05
_BODY_UNDER_SEAT = 0.16
_BODY_SHARE = 0.3
_HIPS_BEHIND_NOSE = 0.3


def toilet_seat(piece: Piece, surface: Surface, sides: list[Lanes], is_named: bool) -> Seat | None:
    """An oblong top with a round nose, on a solid body. It has a cistern or a raised lid behind it, or a blunt end."""
    length, width = surface.size
    has_the_size = _LENGTHS[0] <= length <= _LENGTHS[1] and _WIDTHS[0] <= width <= _WIDTHS[1]
    if not has_the_size or not _HEIGHTS[0] <= surface.height <= _HEIGHTS[1]:
        return None
    ends = [side for side in sides if np.ptp(surface.points_plan @ side.front) > _LEAST_OBLONG * width - CELL]
    if not (ends := ends or (sides if is_named else [])):
        return None
    front = max(ends, key=lambda side: (side.backed.mean() > 0.5, -_bluntness(surface, side.front)))
    nose = _bluntness(surface, front.front)
    is_backed = front.backed.mean() > 0.5
    has_a_rear = is_backed or (_bluntness(surface, -front.front) > nose + _BLUNTER_END_BY and not _has_a_tap(surface))
    is_whole = surface.solid_share > _LEAST_SOLID and surface.flat_share > _LEAST_FLAT
    is_shaped = is_whole and has_a_rear and nose < _ROUND_NOSE_BELOW
    is_shaped = is_shaped and (is_open_bowl(surface) or _has_a_body(piece, surface, front.front))
    if not (is_shaped or is_named):
        return None
    # The round nose breaks the front edge into several runs.
    lanes = np.flatnonzero(front.open)
    places = places_along(front, slice(lanes[0], lanes[-1] + 1)) if len(lanes) else []
    if not places:
        return None
    forward = max(places[0].behind_edge - _HIPS_BEHIND_NOSE, 0.0)
    return Seat(surface, [places[0].moved_forward(forward)], noun="toilet")


def is_open_bowl(surface: Surface) -> bool:
    """A rim around a hollow that has a bottom."""
    if surface.solid_share > 1 - _BOWL_SHARES[0]:
        return False
    rim = surface.mask & (surface.relief.heights >= surface.height - _BOWL_DEPTH)
    hollow = surface.relief.heights[rasters.filled(rim) & ~rim]
    if not _BOWL_SHARES[0] < len(hollow) / surface.mask.sum() < _BOWL_SHARES[1]:
        return False
    return bool(percentile(hollow, 25) > _LOWEST_BOWL_FLOOR)


def _bluntness(surface: Surface, front_plan: Floats) -> float:
    """How much of the full width the last few centimetres of an end take up."""
    ahead = surface.points_plan @ front_plan
    return float((ahead > ahead.max() - _NOSE + CELL / 2).sum() * CELL**2 / (_NOSE * surface.size[1]))


def _has_a_tap(surface: Surface) -> bool:
    """As a bidet or a basin has."""
    rises = surface.relief.heights[rasters.filled(surface.mask)] - surface.height
    return bool(_TAP_RISE < rises.max() < 2 * BACKREST_FROM)


def _has_a_body(piece: Piece, surface: Surface, front_plan: Floats) -> bool:
    height = surface.height - _BODY_UNDER_SEAT
    cut = np.isfinite(height_map(piece.members, surface.relief.grid, height, height + 0.01))
    # Legs and a post enclose little. A body may be open at the back, where it meets the cistern or the wall.
    rear = (surface.points_plan @ front_plan).min()
    cells = np.moveaxis(np.indices(cut.shape), 0, -1)
    is_behind = surface.relief.grid.to_plan(cells) @ front_plan < rear + 2 * _NOSE
    enclosed = rasters.filled(cut | is_behind)
    return bool(enclosed[surface.mask & ~is_behind].mean() > _BODY_SHARE)
