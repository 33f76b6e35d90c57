"""The active slot in each of its styles, solved and drawn a slice at a time. It needs no Blender."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PIL import Image

from ...core.base.stepwise import Stepwise
from ...core.interactions.catalogue import style_names
from ...core.planning.variations import slot_solver
from ...core.reporting.thumbnail import draw_thumbnail
from ...core.results import SlotResult
from ...core.scene.model import Scene
from ...core.schemas import Slot
from ...core.settings import Settings
from ...core.sockets.editing import restyled
from ...core.solver.reasons import Reason


class Card(NamedTuple):
    """A style that suits has a picture, and any other a reason."""

    style: str
    title: str
    picture: Image.Image | None
    reason: Reason | None


class _Subject(NamedTuple):
    """All that the cards depend on. Choosing one of them changes none of it."""

    geometry: Scene
    settings: Settings
    slot: Slot
    neighbours: tuple[Slot, ...]


class Gallery:
    def __init__(self) -> None:
        self.cards: list[Card] = []
        self.style_count = 0
        self._subject: _Subject | None = None
        self._steps: Stepwise[None] | None = None

    @property
    def is_complete(self) -> bool:
        return len(self.cards) == self.style_count

    def want(self, geometry: Scene, settings: Settings, slot: Slot | None, neighbours: Sequence[Slot] = ()) -> None:
        """`neighbours` are the slots that this one keeps its distance from."""
        plain = replace(settings, style="", variations=1, steps="")
        subject = _Subject(geometry, plain, restyled(slot, ""), tuple(neighbours)) if slot else None
        if subject != self._subject:
            self._subject = subject
            self._steps = None
            self.cards = []
            self.style_count = len(style_names(slot.action)) if slot else 0

    def work(self, seconds: float, neighbours: Sequence[SlotResult]) -> None:
        deadline = time.perf_counter() + seconds
        while self._subject is not None and not self.is_complete and time.perf_counter() < deadline:
            steps = self._steps or self._filling(self._subject, neighbours)
            self._steps = None  # steps that raise cannot go on
            next(steps, None)
            self._steps = None if self.is_complete else steps

    def _filling(self, subject: _Subject, neighbours: Sequence[SlotResult]) -> Stepwise[None]:
        solve = slot_solver(subject.geometry, subject.slot, subject.settings, neighbours)
        for style in subject.slot.interaction.key_phase.styles[len(self.cards) :]:
            result = yield from solve(partial(restyled, style=style.name), ())
            yield "Drawing"
            picture = draw_thumbnail(subject.geometry, result) if result.accepted else None
            self.cards.append(Card(style.name, style.title, picture, None if result.accepted else result.reasons[0]))
