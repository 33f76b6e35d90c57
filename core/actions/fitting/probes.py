"""Lattices of rays that each find one feature of furniture, in the stance frame under a socket.

Where one takes a `size`, its lengths are an adult's, and it looks only where a body of that size would reach.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Floats
from ...base.coordinates import AHEAD_STANCE, UP_STANCE
from ...base.ranks import percentile
from ...scene.obstacles import Obstacles

SURFACE_WITHIN = 0.12
_FEWEST_SEAT_HITS = 8
_WIDEST_SEAM = 0.1
_BACKREST_WITHIN = 0.52
_WALL_WITHIN = 0.25
_PROBED_FROM = 0.1  # ahead of the socket, so that a surface right at it is seen
_ROW_SPACING = 0.025
_ARMREST_HEIGHTS = (0.13, 0.35)
_FURTHEST_ARMREST = 0.42
_WRIST_HALF_WIDTH = 0.035
_LEVEL_WITHIN = 0.02
_WIDTH_SAMPLES = 601
_OVER_ARMRESTS = 0.6
_LOWEST_FOOTREST = 0.1
_COUNTER_EDGE_WITHIN = 0.45
_BACKREST_TOPS = (0.25, 0.6)  # over the seat
_OVER_A_BACKREST = 0.3
_UNDER_AN_ARM = np.array([0.38, 0.46, 0.54, 0.62])
_EVEN_CREST = 0.09


class Profile(NamedTuple):
    """A surface behind the person: how far ahead it is at each of some heights."""

    heights: Floats
    aheads: Floats
    object: str | None


class Ledge(NamedTuple):
    """Something for a hand: its top at several distances ahead, and for an armrest how far aside a wrist lies on it."""

    ahead: Floats
    heights: Floats
    object: str | None
    sideways: float | None = None
    is_table: bool = False
    """Then it lies in front of a sitter, and is clear from its first distance ahead to its second."""


class Bearing(NamedTuple):
    """Furniture that a reference lays a limb on: the near edge of its top, in the middle of the person."""

    origin: Floats
    object: str | None


def lattice(left: ArrayLike, up: ArrayLike, ahead: ArrayLike) -> Floats:
    """Points (X, Y, Z, 3)."""
    points = np.empty((np.size(left), np.size(up), np.size(ahead), 3))
    points[..., 0] = np.reshape(left, (-1, 1, 1))
    points[..., 1] = np.reshape(up, (-1, 1))
    points[..., 2] = ahead
    return points


def seat_height(obstacles: Obstacles, socket_height: float, size: float) -> float | None:
    """What bears the buttocks: the higher of the surfaces there, so that slats and rims count and gaps do not."""
    origins = lattice(
        left=size * np.linspace(-0.15, 0.15, 11),
        up=socket_height + SURFACE_WITHIN,
        ahead=size * np.linspace(-0.04, 0.1, 7),
    )
    hits = obstacles.cast(origins, -UP_STANCE, 2 * SURFACE_WITHIN)
    is_under_hips = np.abs(origins[..., 0]) < 0.1 * size
    for counts in (is_under_hips, True):
        found = (hits.obstacles >= 0) & counts
        if found.sum() >= _FEWEST_SEAT_HITS:
            return percentile(hits.points[found, 1], 60)
    return None


def bearers(obstacles: Obstacles, height: float, size: float) -> set[str]:
    """The objects that make up much of a seat, such as a cushion that is no child of its sofa."""
    origins = lattice(
        left=size * np.linspace(-0.15, 0.15, 7), up=height + _LEVEL_WITHIN, ahead=size * np.linspace(-0.04, 0.2, 5)
    )
    numbers, counts = np.unique(obstacles.cast(origins, -UP_STANCE, 2 * _LEVEL_WITHIN).obstacles, return_counts=True)
    return {name for number in numbers[counts > 0.3 * counts.sum()] if (name := obstacles.name(number))}


def front_edge(obstacles: Obstacles, height: float, size: float, drop: float = 0.1) -> float:
    """How far ahead a seat goes under the thighs before it has dropped by some metres."""
    ahead = np.arange(0.0, 0.9, 0.015)
    origins = lattice(left=(-0.11 * size, 0.11 * size), up=height + 0.15, ahead=ahead)
    is_solid = (obstacles.cast(origins, -UP_STANCE, reach=0.15 + drop).obstacles >= 0).any(axis=(0, 1))
    ends = np.r_[0.0, ahead[is_solid]]
    return float(ends[(np.diff(ends, append=np.inf) > _WIDEST_SEAM).argmax()])


def seat_ends(obstacles: Obstacles, height: float, within: float, below: float) -> tuple[float, float]:
    """How far to the left a seat begins and ends, at air or at an armrest. Both are zero if there is none."""
    left, step = np.linspace(-within, within, _WIDTH_SAMPLES, retstep=True)
    top = min(height + _OVER_ARMRESTS, below)
    hits = obstacles.cast(lattice(left, up=top, ahead=0.0), -UP_STANCE, top - height + SURFACE_WITHIN)
    seat = left[((hits.obstacles >= 0) & (hits.points[..., 1] < height + SURFACE_WITHIN)).ravel()]
    if not len(seat):
        return 0.0, 0.0
    runs = np.split(seat, np.flatnonzero(np.diff(seat) > _WIDEST_SEAM + step) + 1)
    own = min(runs, key=lambda run: np.abs(run).min())
    return float(own[0] - step / 2), float(own[-1] + step / 2)


def backrest(obstacles: Obstacles, height: float, size: float, table_edge: float, span: float) -> Profile | None:
    """A table may reach over the seat, and its edge is no backrest."""
    heights = height + size * np.arange(0.14, 0.56, _ROW_SPACING)
    return _profile(obstacles, heights, size, _BACKREST_WITHIN * span, min(_PROBED_FROM, table_edge - _ROW_SPACING))


def backrest_top(obstacles: Obstacles, height: float, behind: Profile, sign: float, size: float) -> Bearing | None:
    """The nearest crest on one side that is level for a forearm's length, and no higher than a shoulder."""
    front = float(behind.aheads[-1])
    ahead = front + size * np.arange(0.1, -0.3, -0.02)
    lowest, highest = height + size * np.array(_BACKREST_TOPS)
    origins = lattice(left=sign * size * _UNDER_AN_ARM, up=highest + size * _OVER_A_BACKREST, ahead=ahead)
    hits = obstacles.cast(origins, -UP_STANCE, highest - lowest + size * _OVER_A_BACKREST)
    tops = np.where(hits.obstacles >= 0, hits.points[..., 1], 0.0)[:, 0]
    crests = tops.max(axis=1)
    if crests.min() < lowest or crests.max() > highest or np.ptp(crests) > _EVEN_CREST * size:
        return None
    first = int((tops[0] > crests[0] - _LEVEL_WITHIN).argmax())
    return Bearing(np.array([0.0, crests.max(), ahead[first]]), obstacles.name(hits.obstacles[0, 0, first]))


def upright_face(obstacles: Obstacles, low: float, high: float, size: float) -> Profile | None:
    """A wall, or the front of a counter."""
    return _profile(obstacles, np.arange(low, high, size * _ROW_SPACING / 2), size, _WALL_WITHIN)


def armrest(obstacles: Obstacles, height: float, sign: float, size: float) -> Ledge | None:
    sideways = size * np.arange(0.2, 0.47, 0.015)
    ahead = size * np.arange(-0.05, 0.45, 0.04)
    origins = lattice(left=sign * sideways, up=height + 0.5 * size, ahead=ahead)
    hits = obstacles.cast(origins, -UP_STANCE, reach=0.37 * size)
    tops = np.where(hits.obstacles >= 0, hits.points[..., 1], 0.0)[:, 0]
    under_hand = tops[:, (ahead > 0.1 * size) & (ahead < 0.3 * size)].max(axis=1)
    lowest, highest = height + size * np.array(_ARMREST_HEIGHTS)
    if not lowest < under_hand.max() < highest:
        return None
    crown = sideways[under_hand > under_hand.max() - _LEVEL_WITHIN]
    wrist = float(min(crown.mean(), crown.min() + 0.03))
    is_under_wrist = np.abs(sideways - wrist) < _WRIST_HALF_WIDTH
    heights = tops[is_under_wrist].max(axis=0)
    present = heights > height + 0.1 * size
    if wrist > _FURTHEST_ARMREST * size or present.sum() < 3:
        return None
    name = obstacles.name(hits.obstacles[is_under_wrist].max())
    return Ledge(ahead=ahead[present], heights=heights[present], object=name, sideways=wrist)


def footrest(obstacles: Obstacles, height: float, edge: float, size: float) -> Floats | None:
    """The foremost bar at about a shin's length under the seat that both feet can stand on."""
    ahead = np.arange(edge + 0.25 * size, max(edge - 0.12 * size, 0.15 * size), -0.008)
    origins = lattice(left=(-0.09 * size, 0.09 * size), up=height - 0.3 * size, ahead=ahead)
    hits = obstacles.cast(origins, -UP_STANCE, reach=0.27 * size)
    tops = np.where(hits.obstacles >= 0, hits.points[..., 1], np.nan)[:, 0]
    bears_both = (np.abs(tops[0] - tops[1]) < _LEVEL_WITHIN) & (tops[0] > _LOWEST_FOOTREST)
    if not bears_both.any():
        return None
    bar = np.flatnonzero(bears_both)[:3]
    return np.array([0.0, tops[:, bar].max(), ahead[bar].mean()])


def counter_top(obstacles: Obstacles, band: tuple[float, float], is_behind: bool) -> Ledge | None:
    """A level surface in a band of heights, just behind the socket or just ahead of it."""
    low, high = band
    depths = np.array([0.06, 0.1, 0.14])
    origins = lattice(left=np.linspace(-0.25, 0.25, 5), up=high, ahead=-depths if is_behind else depths)
    hits = obstacles.cast(origins, -UP_STANCE, high - low)
    found = hits.obstacles >= 0
    if found.mean() < 0.5:
        return None
    top = float(np.median(hits.points[found, 1]))
    name = obstacles.name(np.bincount(hits.obstacles[found]).argmax())
    return Ledge(ahead=np.zeros(1), heights=np.array([top]), object=name)


def near_edge(obstacles: Obstacles, top: float) -> float:
    """How far ahead a counter begins. It is zero if the socket lies further in than a hand would reach."""
    origins = lattice(left=(-0.15, 0.0, 0.15), up=top - np.array([0.005, 0.02]), ahead=-_COUNTER_EDGE_WITHIN)
    hits = obstacles.cast(origins, AHEAD_STANCE, _COUNTER_EDGE_WITHIN + _PROBED_FROM)
    found = hits.obstacles >= 0
    return float(hits.points[found, 2].min()) if found.any() else 0.0


def _profile(
    obstacles: Obstacles, heights: Floats, size: float, within: float, start: float = _PROBED_FROM
) -> Profile | None:
    origins = lattice(left=size * np.linspace(-0.08, 0.08, 5), up=heights, ahead=start)
    hits = obstacles.cast(origins, -AHEAD_STANCE, start + within)
    found = (hits.obstacles >= 0).any(axis=(0, 2))
    if not found.any():
        return None
    name = obstacles.name(hits.obstacles.flat[hits.distances.argmin()])
    return Profile(heights=heights[found], aheads=hits.points[..., 2].max(axis=(0, 2))[found], object=name)
