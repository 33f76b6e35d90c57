"""What a finder is, and how an interaction's is found."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import ParamSpec, TypeVar

from ...base.stepwise import Stepwise, finish
from ...base.words import words_in
from ...body.skeleton import Skeleton
from ...interactions.interaction import Interaction
from ...scene.model import Scene, SceneObject
from ...scene.pieces import Piece, piece_containing, piece_containing_stepwise
from ...schemas import Proposal, Slot
from .room_scale import WrongScale

_Given = ParamSpec("_Given")
_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Finder:
    """A module of this package offers one as `FINDER`. Its work is stepwise, so that a window can run it in slices."""

    pieces: Callable[[Scene, Collection[str] | None], Stepwise[list[Piece]]]
    """The things to look at: those that have a part among some names or, with None, all that suit."""
    propose: Callable[[Scene, Piece, Skeleton, Interaction], Stepwise[Proposal]]
    with_hints: Callable[[Scene, Piece, Sequence[Slot]], tuple[tuple[Slot, ...], list[str]]] | None = None
    """The slots once the user's hints are heeded, and what the user should know."""
    wrong_scales: Callable[[Scene, Sequence[Piece], bool], Stepwise[list[WrongScale]]] | None = None
    """It is given the pieces with no slot, and whether any has one."""
    wrong_axis: Callable[[Scene, Sequence[Slot]], Stepwise[str | None]] | None = None
    """A warning, from the slots that were found in the whole scene."""
    propose_when_asked: Callable[[Scene, Piece, Skeleton, Interaction], Stepwise[Proposal]] | None = None
    """In place of `propose`, for a piece that the user has singled out. It may offer what is doubtful."""


def finder_of(interaction: Interaction) -> Finder | None:
    if interaction.finder is None:
        return None
    finder: Finder = import_module(f".{interaction.finder}", __package__).FINDER
    return finder


def in_one_step(work: Callable[_Given, _Answer]) -> Callable[_Given, Stepwise[_Answer]]:
    """For a part of a finder that is always quick."""

    def stepwise(*given: _Given.args, **named: _Given.kwargs) -> Stepwise[_Answer]:
        yield from ()
        return work(*given, **named)

    return stepwise


def named_pieces(scene: Scene, names: Collection[str] | None) -> list[Piece]:
    """Each named object with what hangs from it. Where something is to go must be said, so None gives nothing."""
    return finish(named_pieces_stepwise(scene, names))


def named_pieces_stepwise(scene: Scene, names: Collection[str] | None) -> Stepwise[list[Piece]]:
    pieces = []
    for item in roots_among(scene, names or ()):
        if members := scene.solids_under(item.name):
            around = yield from piece_containing_stepwise(scene, item.name)
            pieces.append(Piece(item, tuple(members), around.floor))
    return pieces


def roots_among(scene: Scene, names: Collection[str]) -> list[SceneObject]:
    """The named objects whose parents are not named, in the scene's order."""
    named = {name for name in names if name in scene}
    return [scene[name] for name in sorted(named, key=scene.numbers.__getitem__) if scene[name].parent not in named]


def whole_pieces(scene: Scene, names: Collection[str]) -> Stepwise[list[Piece]]:
    """As `named_pieces`, each with the other parts of the furniture that it belongs to."""
    pieces: list[Piece] = []
    wholes: dict[SceneObject, list[Piece]] = {}
    for named in (yield from named_pieces_stepwise(scene, names)):
        if not any(set(named.members) <= set(piece.members) for piece in wholes.get(named.members[0], ())):
            members = dict.fromkeys((*named.members, *piece_containing(scene, named.owner.name).members))
            pieces.append(Piece(named.owner, tuple(members), named.floor))
            for member in members:
                wholes.setdefault(member, []).append(pieces[-1])
    return pieces


def noun_in(name: str, nouns: tuple[str, ...]) -> tuple[str, ...]:
    """A tag for the prompts, if a name holds one of some plain nouns."""
    return tuple(word for word in reversed(words_in(name)) if word in nouns)[:1]
