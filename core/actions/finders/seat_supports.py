"""What is under a seat: the floor, thin air, another seat, or more steps."""

from itertools import pairwise

import numpy as np

from ...base.coordinates import UP_STANCE, UP_WORLD
from ...scene.footprints import footprint_of
from ...scene.model import Role, Scene
from ...scene.pieces import Piece
from ...scene.surroundings import Surroundings
from ...scene.touching import TOUCH, gap_between
from ...schemas import Sockets
from ..fitting.probes import lattice
from .seat_sides import Viewpoint

_HOVERS_FROM = 0.08
_THICKEST_PAD = 0.13
_HUNG_FROM = 1.7
_STEP = 0.03
_AHEADS = np.arange(-1.0, 1.0, _STEP)
_LEFTS = (-0.2, 0.0, 0.2)
_SEEN_OVER_THE_SEAT = 0.6
_LEVEL_WITHIN = 0.015
_SHALLOWEST_TREAD = 0.17
_RISERS = (0.1, 0.27)
_WIDEST_GAP = 0.08


def how_it_hangs(scene: Scene, piece: Piece) -> str | None:
    """Why a piece that is off the floor is no seat. One that is fixed to a wall, or hung from above, still is."""
    bottom, top = piece.bounds_world[:, 2] - piece.floor
    if bottom < _HOVERS_FROM or top > _HUNG_FROM or piece.owner.role is Role.MOUNTED:
        return None
    others = Surroundings(scene).without_parts(piece.members)
    near = others.solids(piece.bounds_world[0] - TOUCH, piece.bounds_world[1] + TOUCH)
    if top - bottom < _THICKEST_PAD:
        corners = np.concatenate(
            [item.vertices_world()[:: len(item.vertices_world()) // 50 + 1] for item in piece.members]
        )
        corners[:, 2] = piece.bounds_world[0, 2] + TOUCH
        hits = others.near(np.eye(4), corners, _HOVERS_FROM).cast(corners, -UP_WORLD, _HOVERS_FROM)
        if (hits.obstacles >= 0).mean() > 0.7:
            return "it is a pad that lies on something else"
    if any(gap_between(member, other) < TOUCH for member in piece.members for other in near):
        return None
    middle_world = (*footprint_of(piece.members).centre, piece.bounds_world[0, 2])
    below = others.near(np.eye(4), middle_world, _HOVERS_FROM).cast([middle_world], -UP_WORLD, _HOVERS_FROM)
    return None if below.obstacles[0] >= 0 else f"it floats {bottom * 100:.0f} cm over the floor"


def is_a_step(view: Viewpoint, side: Sockets) -> bool:
    """Whether a surface is one of three or more level treads, each a riser over the last. The floor may be one."""
    height = view.from_side(side)
    top = height + _SEEN_OVER_THE_SEAT
    hits = view.obstacles.cast(lattice(left=_LEFTS, up=top, ahead=_AHEADS), -UP_STANCE, top)
    profile = np.median(hits.points[:, 0, :, 1], axis=0)
    runs = np.split(np.arange(len(profile)), np.flatnonzero(np.abs(np.diff(profile)) > _LEVEL_WITHIN) + 1)
    treads = [run for run in runs if len(run) * _STEP >= _SHALLOWEST_TREAD]
    for index in range(len(treads) - 2):
        flight = treads[index : index + 3]
        heights = np.array([profile[run].mean() for run in flight])
        rises = np.diff(heights) * np.sign(heights[2] - heights[0])
        is_unbroken = all((after[0] - before[-1] - 1) * _STEP <= _WIDEST_GAP for before, after in pairwise(flight))
        is_among_them = _AHEADS[flight[0][0]] <= 0 <= _AHEADS[flight[2][-1]]
        if is_unbroken and is_among_them and (rises > _RISERS[0]).all() and (rises < _RISERS[1]).all():
            return True
    return False
