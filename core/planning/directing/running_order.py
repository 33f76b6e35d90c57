"""The steps that have their frames so far, in the order in which they were solved, and what must go before what."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import NamedTuple

from ...interactions.catalogue import WAIT_FOR
from ...results import SlotResult
from ...scene.crowd import Bystander
from ...shot import ShotActor
from ..slot import Choice
from .rehearsal import Rehearsal
from .traffic import Booking
from .world import Act, World


class Cue(NamedTuple):
    """One step of one actor, both counted from zero."""

    actor: int
    step: int


class Move(NamedTuple):
    """A step on the shot's frames, up to but not including `end`. A pause has no act. `world` is as it leaves it."""

    cue: Cue
    start: int
    end: int
    world: World
    act: Act | None = None
    rehearsal: Rehearsal | None = None
    waits_for: int | None = None
    waited_frames: int = 0


@dataclass(frozen=True, eq=False)
class Failure:
    """`blocker` is the actor who is in the way, or who moved what is. `frame` is of the shot."""

    cue: Cue
    result: SlotResult
    frame: int
    blocker: int | None = None
    wanted_room: Bystander | None = None
    """The pose that the step would end in, if a neighbour's is in its way."""


@dataclass(frozen=True, eq=False)
class RunningOrder:
    """`standing` has the pose of each actor who has a start."""

    actors: Sequence[ShotActor]
    first_world: World
    standing: Mapping[int, Rehearsal]
    moves: tuple[Move, ...] = ()
    stopped: Mapping[int, Failure] = field(default_factory=dict)
    precedences: frozenset[tuple[Cue, Cue]] = frozenset()
    """The first of each pair is solved before the second."""
    shunned: Mapping[Cue, frozenset[Choice]] = field(default_factory=dict)
    room_for: Mapping[Cue, Mapping[int, Bystander]] = field(default_factory=dict)
    spare: Mapping[Cue, Act] = field(default_factory=dict)
    """Acts that were taken back, and may still do."""

    @property
    def world(self) -> World:
        return self.moves[-1].world if self.moves else self.first_world

    @cached_property
    def moves_of(self) -> list[list[Move]]:
        """For each actor, one for each step that is done."""
        own: list[list[Move]] = [[] for _ in self.actors]
        for move in self.moves:
            own[move.cue.actor].append(move)
        return own

    def acted(self, actor: int) -> list[Move]:
        return [move for move in self.moves_of[actor] if move.act is not None]

    def is_done(self, cue: Cue) -> bool:
        return cue.step < len(self.moves_of[cue.actor])

    def ready(self, cue: Cue) -> int:
        """The first frame on which an actor's next step may begin."""
        own = self.moves_of[cue.actor]
        return max(own[-1].end if own else 0, self.actors[cue.actor].steps[cue.step].start_frame)

    def awaited(self, cue: Cue) -> Cue | None:
        """The step that a step waits for, if there is such a step."""
        step = self.actors[cue.actor].steps[cue.step]
        if step.action != WAIT_FOR or (actor := self._numbers.get(step.actor)) in (None, cue.actor):
            return None
        assert actor is not None
        count = len(self.actors[actor].steps)
        return Cue(actor, (step.step or count) - 1) if step.step <= count else None

    @property
    def pending(self) -> list[Cue]:
        """Each actor's next step."""
        cues = (Cue(actor, len(own)) for actor, own in enumerate(self.moves_of) if actor not in self.stopped)
        return [cue for cue in cues if cue.step < len(self.actors[cue.actor].steps)]

    def next_cue(self, wanted: Collection[Cue] | None = None) -> Cue | None:
        """Of all steps, or of those that some `wanted` ones need, the one that can begin soonest."""
        needed = None if wanted is None else self._with_all_before(wanted)
        cues = (cue for cue in self.pending if needed is None or cue in needed)
        free = (cue for cue in cues if all(self.is_done(one) or one.actor in self.stopped for one in self._before(cue)))
        return min(free, key=self.ready, default=None)

    def with_move(self, move: Move) -> "RunningOrder":
        return replace(self, moves=(*self.moves, move))

    def taken_back_to(self, cue: Cue, may_repeat: bool) -> "RunningOrder":
        """Without a step that is done, and all that were solved after it."""
        index = next(index for index, move in enumerate(self.moves) if move.cue == cue)
        spare = {**self.spare, **{move.cue: move.act for move in self.moves[index:] if move.act is not None}}
        if not may_repeat:
            del spare[cue]
        return replace(self, moves=self.moves[:index], spare=spare)

    def bookings_besides(self, actor: int) -> Iterator[Booking]:
        for other in (other for other in range(len(self.actors)) if other != actor):
            acted = self.acted(other)
            if not acted and other in self.standing:
                yield Booking(other, self.standing[other], start=0, since=-inf, until=inf)
            for move, until in zip(acted, (*(later.start for later in acted[1:]), inf), strict=False):
                assert move.rehearsal is not None
                yield Booking(other, move.rehearsal, move.start, -inf if move is acted[0] else move.start, until)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {actor.name: number for number, actor in enumerate(self.actors)}

    def _before(self, cue: Cue) -> Iterator[Cue]:
        yield from (first for first, second in self.precedences if second == cue)
        yield from filter(None, [self.awaited(cue)])

    def _with_all_before(self, cues: Collection[Cue]) -> set[Cue]:
        found: set[Cue] = set()
        waiting = [cue for cue in cues if not self.is_done(cue)]
        while waiting:
            if (cue := waiting.pop()) not in found and not self.is_done(cue):
                found.add(cue)
                waiting += [*self._before(cue), *([cue._replace(step=cue.step - 1)] if cue.step else ())]
        return found
