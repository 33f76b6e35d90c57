"""The finder of seats: by geometry, then by the user's hints, and with a look at the scale if there are none."""

from collections.abc import Collection

from ...body.skeleton import Skeleton
from ...interactions.interaction import Interaction
from ...scene.model import Role, Scene
from ...scene.pieces import Piece, find_pieces
from ...schemas import Proposal
from .finder import Finder
from .hinted import with_hinted_slots
from .scale import wrong_scale_of
from .seats import find_seats


def _pieces(scene: Scene, names: Collection[str] | None) -> list[Piece]:
    pieces = find_pieces(scene)
    if names is None:
        return [piece for piece in pieces if piece.owner.role is not Role.STRUCTURE]
    return [piece for piece in pieces if any(item.name in names for item in piece.members)]


def _propose(scene: Scene, piece: Piece, skeleton: Skeleton, interaction: Interaction) -> Proposal:
    if piece.owner.role is Role.STAND_IN:
        return Proposal((), "its mesh is missing")
    return find_seats(piece, skeleton.size)


FINDER = Finder(pieces=_pieces, propose=_propose, with_hints=with_hinted_slots, wrong_scale=wrong_scale_of)
