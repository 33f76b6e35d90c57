"""The finder of seats: by geometry, then by the user's hints, and with a look at the scale if there are none."""

from collections.abc import Collection
from functools import partial

from ...body.skeleton import Skeleton
from ...interactions.interaction import Interaction
from ...scene.model import Role, Scene
from ...scene.pieces import Piece, find_pieces
from ...schemas import Proposal
from .finder import Finder
from .hinted import with_hinted_slots
from .scale import wrong_scale_of
from .seat_setting import seats_in_setting


def _pieces(scene: Scene, names: Collection[str] | None) -> list[Piece]:
    pieces = find_pieces(scene)
    if names is None:
        return [piece for piece in pieces if piece.owner.role is not Role.STRUCTURE]
    return [piece for piece in pieces if any(item.name in names for item in piece.members)]


def _propose(
    scene: Scene, piece: Piece, skeleton: Skeleton, interaction: Interaction, is_asked: bool = False
) -> Proposal:
    if piece.owner.role is Role.STAND_IN:
        return Proposal((), "its mesh is missing")
    is_hinted = not {hint.object for hint in scene.hints}.isdisjoint(item.name for item in piece.members)
    return seats_in_setting(scene, piece, skeleton.size, is_asked=is_asked or is_hinted)


FINDER = Finder(
    pieces=_pieces,
    propose=_propose,
    propose_when_asked=partial(_propose, is_asked=True),
    with_hints=with_hinted_slots,
    wrong_scale=wrong_scale_of,
)
