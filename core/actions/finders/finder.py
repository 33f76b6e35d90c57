"""What a finder is, and how an interaction's is found."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from importlib import import_module

from ...base.words import words_in
from ...body.skeleton import Skeleton
from ...interactions.interaction import Interaction
from ...scene.model import Scene
from ...scene.pieces import Piece, piece_containing
from ...schemas import Proposal, Slot
from .room_scale import WrongScale


@dataclass(frozen=True)
class Finder:
    """A module of this package offers one as `FINDER`."""

    pieces: Callable[[Scene, Collection[str] | None], list[Piece]]
    """The things to look at: those that have a part among some names or, with None, all that suit."""
    propose: Callable[[Scene, Piece, Skeleton, Interaction], Proposal]
    with_hints: Callable[[Scene, Piece, Sequence[Slot]], tuple[tuple[Slot, ...], list[str]]] | None = None
    """The slots once the user's hints are heeded, and what the user should know."""
    wrong_scales: Callable[[Scene, Sequence[Piece], bool], list[WrongScale]] | None = None
    """It is given the pieces with no slot, and whether any has one."""
    wrong_axis: Callable[[Scene, Sequence[Slot]], str | None] | None = None
    """A warning, from the slots that were found in the whole scene."""
    propose_when_asked: Callable[[Scene, Piece, Skeleton, Interaction], Proposal] | None = None
    """In place of `propose`, for a piece that the user has singled out. It may offer what is doubtful."""


def finder_of(interaction: Interaction) -> Finder | None:
    if interaction.finder is None:
        return None
    finder: Finder = import_module(f".{interaction.finder}", __package__).FINDER
    return finder


def named_pieces(scene: Scene, names: Collection[str] | None) -> list[Piece]:
    """Each named object with what hangs from it. Where something is to go must be said, so None gives nothing."""
    pieces = []
    for item in scene.objects:
        if names is not None and item.name in names and item.parent not in names:
            members = tuple(scene[name] for name in scene.family(item.name) if scene[name].mesh is not None)
            if members:
                pieces.append(Piece(item, members, piece_containing(scene, item.name).floor))
    return pieces


def whole_pieces(scene: Scene, names: Collection[str]) -> list[Piece]:
    """As `named_pieces`, each with the other parts of the furniture that it belongs to."""
    pieces: list[Piece] = []
    for named in named_pieces(scene, names):
        if not any(set(named.members) <= set(piece.members) for piece in pieces):
            members = dict.fromkeys((*named.members, *piece_containing(scene, named.owner.name).members))
            pieces.append(Piece(named.owner, tuple(members), named.floor))
    return pieces


def noun_in(name: str, nouns: tuple[str, ...]) -> tuple[str, ...]:
    """A tag for the prompts, if a name holds one of some plain nouns."""
    return tuple(word for word in reversed(words_in(name)) if word in nouns)[:1]
