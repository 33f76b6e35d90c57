"""What is under and behind a seat: the floor, thin air, another seat, a wall, or more steps."""

from itertools import pairwise

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import AHEAD_STANCE, UP_STANCE, UP_WORLD, level, plan_to_world, stance_to_world
from ...base.ranks import percentile_of_rows
from ...scene.footprints import footprint_of
from ...scene.model import Role, Scene
from ...scene.pieces import Piece
from ...scene.surroundings import Surroundings
from ...scene.touching import TOUCH, gap_between
from ...schemas import Sockets
from ..fitting.probes import lattice
from .seat_doubts import is_building
from .seat_sides import Viewpoint

_HOVERS_FROM = 0.08
_THICKEST_PAD = 0.13
_PAD_BORNE = 0.7
_SUNK_AT_MOST = 0.12
_ALOFT_FROM = 0.5
_DEEPEST_DROP = 8.0
_AT_A_WALL = 0.25
_WALL_SEEN_AT = 0.12  # over the top, and under a table's apron
_LONG_SIDE = 0.7
_ALONG_A_SIDE = np.linspace(-0.4, 0.4, 5)
_STEP = 0.03
_AHEADS = np.arange(-1.0, 1.0, _STEP)
_LANES = (-0.08, 0.0, 0.08)
_SEEN_OVER_THE_SEAT = 0.6
_LEVEL_WITHIN = 0.015
_SHALLOWEST_TREAD = 0.17
_RISERS = (0.1, 0.27)
_WIDEST_GAP = 0.08


def how_it_hangs(scene: Scene, piece: Piece) -> str | None:
    """Why a piece that is off the floor is no seat. One that is fixed to a wall, or is a swing, still may be."""
    if is_building(piece) or piece.owner.role is Role.MOUNTED:
        return None
    bottom, top = piece.bounds_world[:, 2] - piece.floor
    if bottom < _HOVERS_FROM and piece.bounds_world[0, 2] - scene.lowest <= _ALOFT_FROM:
        return None  # nothing lies so far below it
    others = Surroundings(scene).without_parts(piece.members)
    drops = _drops_under(others, piece)
    if bottom < _HOVERS_FROM:
        # A thing that is over a storey up is taken to be on its own floor. A lamp in a tall room has none.
        is_aloft = np.isfinite(drops).all() and drops.min() > _ALOFT_FROM
        return f"it hangs {drops.min():.1f} m over the floor" if is_aloft else None
    if top - bottom < _THICKEST_PAD and (drops < _HOVERS_FROM).mean() > _PAD_BORNE:
        return "it is a pad that lies on something else"
    near = others.solids(piece.bounds_world[0] - TOUCH, piece.bounds_world[1] + TOUCH)
    if drops.min() < _HOVERS_FROM or any(gap_between(part, other) < TOUCH for part in piece.members for other in near):
        return None
    return f"it floats {bottom * 100:.0f} cm over the floor"


def _drops_under(others: Surroundings, piece: Piece) -> Floats:
    """From some points of its underside down to whatever is there, or infinity."""
    footprint = footprint_of(piece.members)
    spots = (footprint.corners + footprint.centre) / 2
    origins_world = np.insert(spots, 2, piece.bounds_world[0, 2] + _SUNK_AT_MOST, axis=1)
    frame_to_world = plan_to_world(origins_world[0], (1.0, 0.0, 0.0))
    low_world = origins_world.min(axis=0) - _DEEPEST_DROP * UP_WORLD
    obstacles = others.obstacles(frame_to_world, low_world, origins_world.max(axis=0))
    hits = obstacles.cast(origins_world - origins_world[0], -UP_WORLD, _DEEPEST_DROP)
    return np.where(hits.obstacles >= 0, hits.distances - _SUNK_AT_MOST, np.inf)


def stands_at_a_wall(view: Viewpoint, corners_world: Floats) -> bool:
    """Whether something upright rises right behind a long side of a top, given its corners (4, 3)."""
    ends_world = np.roll(corners_world, -1, axis=0)
    lengths = np.linalg.norm(ends_world - corners_world, axis=1)
    for middle_world, length in zip((corners_world + ends_world) / 2, lengths, strict=True):
        if length > _LONG_SIDE * lengths.max():
            view.obstacles.move_to(stance_to_world(middle_world, level(middle_world - corners_world.mean(axis=0))))
            origins = lattice(left=length * _ALONG_A_SIDE, up=_WALL_SEEN_AT, ahead=-_WIDEST_GAP)
            if (view.obstacles.cast(origins, AHEAD_STANCE, _WIDEST_GAP + _AT_A_WALL).obstacles >= 0).mean() > 0.5:
                return True
    return False


def is_a_step(view: Viewpoint, side: Sockets) -> bool:
    """Whether a surface is one of three or more level treads, each a riser over the last. The floor may be one."""
    height = view.from_side(side)
    top = height + _SEEN_OVER_THE_SEAT
    lengthwise = lattice(left=_LANES, up=top, ahead=_AHEADS)[:, 0]
    crosswise = lengthwise[..., ::-1]
    hits = view.obstacles.cast(np.stack([lengthwise, crosswise]), -UP_STANCE, top)
    return any(map(_has_a_flight, percentile_of_rows(hits.points[..., 1].swapaxes(1, 2), 50)))


def _has_a_flight(profile: Floats) -> bool:
    ends = [0, *((np.abs(profile[1:] - profile[:-1]) > _LEVEL_WITHIN).nonzero()[0] + 1).tolist(), len(profile)]
    treads = [range(start, stop) for start, stop in pairwise(ends) if (stop - start) * _STEP >= _SHALLOWEST_TREAD]
    for index in range(len(treads) - 2):
        flight = treads[index : index + 3]
        heights = np.array([profile[run].mean() for run in flight])
        rises = np.diff(heights) * np.sign(heights[2] - heights[0])
        is_unbroken = all((after[0] - before[-1] - 1) * _STEP <= _WIDEST_GAP for before, after in pairwise(flight))
        is_among_them = _AHEADS[flight[0][0]] <= 0 <= _AHEADS[flight[2][-1]]
        if is_unbroken and is_among_them and (rises > _RISERS[0]).all() and (rises < _RISERS[1]).all():
            return True
    return False
