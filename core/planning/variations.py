"""Many clips from one slot: in other styles, mirrored, and with other habits and manners, each unlike the rest."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, TypeAlias

from ..actions.fitting.habits import random_for
from ..actions.situation import asked_style
from ..base.stepwise import Stepwise
from ..interactions.phase import MIRRORED
from ..results import SlotResult
from ..scene.model import Scene
from ..schemas import Slot
from ..settings import Settings
from .manners import in_another_manner, in_other_words, random_for_clips, with_another_body
from .slot import likeness_of, solve_slot

_MISSES_A_STYLE = 2  # in a row, which is one for each side
_MISSES_OF_AN_ONLY_STYLE = 30  # since habits alone must then make the difference

Restyle: TypeAlias = Callable[[Slot], Slot]
Solver: TypeAlias = Callable[[Restyle, Sequence[SlotResult]], Stepwise[SlotResult]]
"""It solves a clip with its slots restyled, and is given the clips that this one should be unlike."""


def slot_solver(scene: Scene, slot: Slot, settings: Settings, neighbours: Sequence[SlotResult] = ()) -> Solver:
    """All that it solves shares the slot's ways in, so each style after the first costs little more than its pose."""
    shared: dict[Hashable, Any] = {}

    def solve(restyle: Restyle, unlike: Sequence[SlotResult]) -> Stepwise[SlotResult]:
        return solve_slot(scene, restyle(slot), settings, neighbours, unlike=unlike, shared=shared)

    return solve


def variations(
    scene: Scene, solver_for: Callable[[Settings], Solver], settings: Settings
) -> Stepwise[list[SlotResult]]:
    """The clip as it is asked for and then, if that is accepted, up to `settings.variations` in all."""
    solve = solver_for(settings)
    first = yield from solve(lambda slot: slot, ())
    if not first.accepted or settings.variations == 1:
        return [first]
    deck = _Deck.of(scene, first, settings, keeps_asked_style=True)
    random = random_for_clips(scene, first.slot, settings.seed)
    found = [in_other_words(first, settings, random)]
    while len(found) < settings.variations:
        own = with_another_body(settings, random)
        if (more := (yield from deck.next_unlike(solve if own is settings else solver_for(own), found))) is None:
            break
        yield f"Varying {more.slot.id}"
        found.append(_numbered(in_another_manner(more, own, random), len(found) + 1))
    return found


def shuffled(solve: Solver, current: SlotResult, settings: Settings) -> Stepwise[Slot | None]:
    """The slot in another style that is accepted, if there is one. Shuffling that again goes on to yet another."""
    deck = _Deck.of(None, current, settings, keeps_asked_style=False)
    result = yield from deck.next_unlike(solve, [current] if current.accepted else [])
    return None if result is None else result.slot


@dataclass
class _Card:
    style: str
    """Empty for the styles that are tried when none is asked for."""
    is_mirrored: bool
    misses_left: int


@dataclass
class _Deck:
    """Each style has its turn before any has a second, in which it is mirrored."""

    cards: deque[_Card]
    numbers: Iterator[int]
    patience: int
    keeps_asked_style: bool

    @classmethod
    def of(cls, scene: Scene | None, first: SlotResult, settings: Settings, keeps_asked_style: bool) -> "_Deck":
        slots = [part.slot for part in first.chain]
        slot = next((slot for slot in slots if slot.interaction.leaves.is_resting), slots[-1])
        number = slot.overrides.variation
        random = random_for(scene, slot, settings.seed)
        asked = asked_style(slot, settings)
        own = asked.name if asked else ""
        names = [own]
        if not (asked and keeps_asked_style):
            styles = slot.interaction.key_phase.styles
            offered = [style.name for style in styles if asked or not style.is_usual]
            offered += [""] * (not asked)
            names = sorted(random.permutation(offered).tolist(), key=lambda name: name == own.removesuffix(MIRRORED))
        patience = _MISSES_OF_AN_ONLY_STYLE if len(names) == 1 else _MISSES_A_STYLE
        if not slot.interaction.leaves.is_resting or slot.overrides.key_pose is not None:
            patience = 1  # habits change nothing, so only another side of the object can
        cards = [_Card(name, bool(random.integers(2)), patience) for name in names]
        return cls(deque(cards), count(number + 1), patience, keeps_asked_style)

    def next_unlike(self, solve: Solver, others: Sequence[SlotResult]) -> Stepwise[SlotResult | None]:
        while self.cards:
            card = self.cards.popleft()
            result = yield from solve(_restyling(card, next(self.numbers), self.keeps_asked_style), others)
            is_new = result.accepted and not any(likeness_of(result.key_poses, one.key_poses) for one in others)
            card.is_mirrored = not card.is_mirrored
            card.misses_left = self.patience if is_new else card.misses_left - 1
            if card.misses_left:
                self.cards.append(card)
            if is_new:
                return result
        return None


def _restyling(card: _Card, number: int, keeps_asked_style: bool) -> Restyle:
    """It is for every slot of a chain, and a slot takes the card's style only if its action has it."""

    def restyle(slot: Slot) -> Slot:
        own = slot.overrides.style if keeps_asked_style else ""
        style = slot.interaction.key_phase.style_named(own or card.style)
        name = style.name if style else ""
        if style is not None and card.is_mirrored and not (style.is_symmetric or name.endswith(MIRRORED)):
            name += MIRRORED
        return replace(slot, overrides=replace(slot.overrides, style=name, variation=number))

    return restyle


def _numbered(result: SlotResult, number: int) -> SlotResult:
    """With an id and a folder of its own."""
    assert result.binding is not None
    slot = replace(result.slot, name=f"{result.slot.name}_v{number}")
    return replace(result, slot=slot, binding=replace(result.binding, slot=slot), variation_of=result.slot.id)
