"""What a sitter would feel around a socket: the floor, the front edge, a backrest, armrests and a footrest.

Found and hand-placed sockets are surveyed alike, so a socket needs only a point and a front. Where a helper takes a
`size`, its lengths are an adult's, and it looks only where a body of that size would reach.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Floats, vec3
from ...base.coordinates import AHEAD_STANCE, UP_STANCE, level, stance_to_world
from ...scene.obstacles import Obstacles
from ...scene.pieces import is_furniture_sized
from ...scene.routes import STEP_OVER
from ...schemas import Sockets
from ...solver.reasons import Reason
from ..protocol import Situation
from .softness import Cushion, cushion_of

SIDES = {"left": 1.0, "right": -1.0}
_REACH = 1.5
_SURFACE_WITHIN = 0.12
_LOWEST, _HIGHEST = 0.1, 1.1
_FLOOR_UP_TO, _RAISED_FROM = 0.6, 0.55  # seat heights, as shares of the standing height
_RAISED_OVER_KNEE = 1.125  # comes first for a body with short shins


class Feet(StrEnum):
    FLOOR = "floor"
    FOOTREST = "footrest"
    HANGING = "hanging"


class Armrest(NamedTuple):
    """Its top at several distances ahead of the socket, and how far to the side a wrist lies on it."""

    ahead: Floats
    heights: Floats
    sideways: float
    object: str | None


@dataclass(frozen=True, eq=False)
class Seat:
    """In the stance frame on the floor under the socket. `backrest` has rows of a height and how far ahead it is."""

    sockets_world: Sockets
    obstacles: Obstacles
    height: float
    front_edge: float
    backrest: Floats
    backrest_object: str | None
    armrests: Mapping[str, Armrest]
    footrest: Floats | None
    foot_rests: tuple[Feet, ...]
    cushion: Cushion | None

    @property
    def give(self) -> float:
        """How far the surface goes down under the sitter."""
        return self.cushion.depth if self.cushion else 0.0

    @property
    def stance_to_world(self) -> Floats:
        return self.obstacles.frame_to_world


def survey(situation: Situation, sockets_world: Sockets) -> Seat | Reason:
    centre = sockets_world["seat_center"]
    floor = _floor_in_front(situation, sockets_world)
    obstacles = situation.obstacles(_frame_at(sockets_world, floor), _REACH)
    skeleton, size = situation.rig.skeleton, situation.rig.skeleton.size
    socket_height, stature = centre.position[2] - floor, skeleton.standing_height
    height = _surface_height(obstacles, socket_height, size)
    if height is None:
        return Reason.of("no_surface", None, None, centre.position, None, _SURFACE_WITHIN)
    if not _LOWEST * stature <= height <= _HIGHEST * stature:
        limit = float(np.clip(height, _LOWEST * stature, _HIGHEST * stature))
        return Reason.of("seat_height", None, None, centre.position, height, limit)
    edge = _front_edge(obstacles, height, size)
    knee = skeleton.ankle_height + skeleton.bone_length("left_foot", 1)
    raised = height > min(_RAISED_FROM * stature, _RAISED_OVER_KNEE * knee)
    footrest = _footrest(obstacles, height, edge, size) if raised else None
    usable = {Feet.FLOOR: height < _FLOOR_UP_TO * stature, Feet.FOOTREST: footrest is not None, Feet.HANGING: raised}
    armrests = {side: found for side, sign in SIDES.items() if (found := _armrest(obstacles, height, sign, size))}
    feet = tuple(kind for kind in Feet if usable[kind])
    backrest = _backrest(obstacles, height, size)
    firmness = situation.slot.overrides.firmness
    cushion = None if firmness is None else cushion_of(situation, firmness, _bearers(obstacles, height, size))
    return Seat(sockets_world, obstacles, height, edge, *backrest, armrests, footrest, feet, cushion)


def room_ahead(situation: Situation, sockets_world: Sockets) -> float:
    """How far legs could stretch from a socket before they met something else, up to what is plenty."""
    members = frozenset(item.name for item in situation.piece.members)
    obstacles = situation.obstacles(_frame_at(sockets_world, situation.piece.floor), _REACH, members)
    origins = _lattice((-0.15, 0.0, 0.15), (0.15, 0.3, 0.4, 0.72, 1.0), 0.0)
    return round(float(obstacles.cast(origins, AHEAD_STANCE, 1.1).distances.min()), 1)


def _frame_at(sockets_world: Sockets, floor: float) -> Floats:
    centre = sockets_world["seat_center"]
    assert centre.front is not None
    return stance_to_world((*centre.position[:2], floor), level(centre.front))


def _lattice(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Floats:
    """Points (X, Y, Z, 3) of the stance frame."""
    points = np.empty((np.size(x), np.size(y), np.size(z), 3))
    points[..., 0], points[..., 1], points[..., 2] = np.reshape(x, (-1, 1, 1)), np.reshape(y, (-1, 1)), z
    return points


def _floor_in_front(situation: Situation, sockets_world: Sockets) -> float:
    """Where the feet will be there may be a rug, a step down or, for a ledge of a building, another storey."""
    piece, seat = situation.piece, sockets_world["seat_center"].position[2]
    furniture = frozenset(item.name for item in piece.members if is_furniture_sized(item))
    top, reach = (piece.floor + STEP_OVER, 0.3) if seat - piece.floor < 1.3 else (seat - 0.15, 1.1)
    obstacles = situation.obstacles(_frame_at(sockets_world, top - reach), _REACH, furniture)
    hits = obstacles.cast(_lattice((-0.16, -0.1, 0.1, 0.16), reach, (0.45, 0.55, 0.65)), -UP_STANCE, reach)
    found = hits.obstacles >= 0
    return top - float(np.percentile(hits.distances[found], 30)) if found.mean() > 0.5 else piece.floor


def _surface_height(obstacles: Obstacles, socket_height: float, size: float) -> float | None:
    """What bears the buttocks: the higher of the surfaces there, so that slats and rims count and gaps do not."""
    left, ahead = size * np.linspace(-0.15, 0.15, 11), size * np.linspace(-0.04, 0.1, 7)
    origins = _lattice(left, socket_height + _SURFACE_WITHIN, ahead)
    hits = obstacles.cast(origins, -UP_STANCE, 2 * _SURFACE_WITHIN)
    for under in (np.abs(origins[..., 0]) < 0.1 * size, True):
        if (found := (hits.obstacles >= 0) & under).sum() >= 8:
            return float(np.percentile(hits.points[found, 1], 60))
    return None


def _bearers(obstacles: Obstacles, height: float, size: float) -> set[str]:
    """The objects that make up much of the surface, such as a cushion that is no child of its sofa."""
    origins = _lattice(size * np.linspace(-0.15, 0.15, 7), height + 0.02, size * np.linspace(-0.04, 0.2, 5))
    numbers, counts = np.unique(obstacles.cast(origins, -UP_STANCE, 0.04).obstacles, return_counts=True)
    return {name for number in numbers[counts > 0.3 * counts.sum()] if (name := obstacles.name(number))}


def _front_edge(obstacles: Obstacles, height: float, size: float) -> float:
    ahead = np.arange(0.0, 0.9, 0.015)
    hits = obstacles.cast(_lattice((-0.11 * size, 0.11 * size), height + 0.15, ahead), -UP_STANCE, 0.25)
    solid = ahead[(hits.obstacles >= 0).any(axis=(0, 1))]
    ends = np.r_[0.0, solid]
    return float(ends[(np.diff(ends, append=np.inf) > 0.1).argmax()])


def _backrest(obstacles: Obstacles, height: float, size: float) -> tuple[Floats, str | None]:
    heights = height + size * np.arange(0.14, 0.56, 0.025)
    hits = obstacles.cast(_lattice(size * np.linspace(-0.08, 0.08, 5), heights, 0.1), -AHEAD_STANCE, 0.62)
    found = (hits.obstacles >= 0).any(axis=(0, 2))
    return np.c_[heights, hits.points[..., 2].max(axis=(0, 2))][found], obstacles.name(
        hits.obstacles.flat[hits.distances.argmin()]
    )


def _armrest(obstacles: Obstacles, height: float, sign: float, size: float) -> Armrest | None:
    sideways, ahead = size * np.arange(0.2, 0.47, 0.015), size * np.arange(-0.05, 0.45, 0.04)
    hits = obstacles.cast(_lattice(sign * sideways, height + 0.5 * size, ahead), -UP_STANCE, 0.37 * size)
    tops = np.where(hits.obstacles >= 0, hits.points[..., 1], np.nan)[:, 0]
    under_hand = np.nan_to_num(tops[:, (ahead > 0.1 * size) & (ahead < 0.3 * size)]).max(axis=1)
    if not height + 0.13 * size < under_hand.max() < height + 0.35 * size:
        return None
    crown = sideways[under_hand > under_hand.max() - 0.02]
    wrist = min(crown.mean(), crown.min() + 0.03)
    heights = np.nan_to_num(tops[np.abs(sideways - wrist) < 0.035]).max(axis=0)
    present = heights > height + 0.1 * size
    if wrist > 0.42 * size or present.sum() < 3:
        return None
    under_wrist = hits.obstacles[np.abs(sideways - wrist) < 0.035].max()
    return Armrest(ahead[present], heights[present], float(wrist), obstacles.name(under_wrist))


def _footrest(obstacles: Obstacles, height: float, edge: float, size: float) -> Floats | None:
    """The foremost bar at about a shin's length under the seat that both feet can stand on."""
    ahead = np.arange(edge + 0.25 * size, max(edge - 0.12 * size, 0.15 * size), -0.008)
    hits = obstacles.cast(_lattice((-0.09 * size, 0.09 * size), height - 0.3 * size, ahead), -UP_STANCE, 0.27 * size)
    tops = np.where(hits.obstacles >= 0, hits.points[..., 1], np.nan)[:, 0]
    level_with_other = (np.abs(tops[0] - tops[1]) < 0.02) & (tops[0] > 0.1)
    if not level_with_other.any():
        return None
    bar = np.flatnonzero(level_with_other)[:3]
    return np.array(vec3((0.0, tops[:, bar].max(), ahead[bar].mean())))
