"""Spots on the floor to take a load to: beside a piece of furniture, or away from where a small thing lies."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import Frame, front_at
from ...body.skeleton import Skeleton
from ...interactions.interaction import Interaction
from ...scene.footprints import footprint_of
from ...scene.model import Scene
from ...scene.pieces import Piece
from ...schemas import ObjectSocket, Proposal, Slot
from .finder import Finder, in_one_step, named_pieces_stepwise
from .outlines import SIDE_TURNS

_BESIDE_FURNITURE = 0.75
_AWAY_FROM_A_THING = 2.0
_SMALL = 0.65


def spots_around(piece: Piece, distance: float) -> Iterator[tuple[Floats, Floats]]:
    """A spot of the floor off each of its four sides, with the way that leads away from it."""
    footprint = footprint_of(piece.members)
    centre = np.r_[piece.bounds_world[:, :2].mean(axis=0), piece.floor]
    for outward in front_at(footprint.rectangle[0] + SIDE_TURNS):
        yield centre + outward * (((footprint.corners - centre[:2]) @ outward[:2]).max() + distance), outward


def _propose(scene: Scene, piece: Piece, skeleton: Skeleton, interaction: Interaction) -> Proposal:
    """One slot, with a side for each of the piece's. A small thing is itself what is carried."""
    assert interaction.anchor is not None
    is_small = np.ptp(piece.bounds_world, axis=0).max() <= _SMALL
    sides = []
    for spot, outward in spots_around(piece, _AWAY_FROM_A_THING if is_small else _BESIDE_FURNITURE):
        socket = ObjectSocket(vec3(spot), vec3(outward if is_small else -outward), frame=Frame.WORLD)
        sides.append({interaction.anchor.name: socket.to_object(piece.owner.object_to_world)})
    slot = Slot(
        interaction.name, piece.owner.name, "slot0", sides[0], tuple(sides[1:]), confidence=0.8, source="geometry"
    )
    return Proposal((slot,), None)


FINDER = Finder(pieces=named_pieces_stepwise, propose=in_one_step(_propose))
