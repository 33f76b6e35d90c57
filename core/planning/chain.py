"""One step of a chain. It sees the person and the objects where the steps before it left them."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

import numpy as np

from ..actions.entries.tried import WALK
from ..actions.rising import rise
from ..actions.situation import Progress, Situation
from ..actions.walking_to import SPOT, walk_slot, walk_to
from ..base.errors import SmartSocketsError, UnknownNameError
from ..base.stepwise import Stepwise
from ..interactions.catalogue import WAIT, interactions, style_name, walking_interaction
from ..interactions.phase import MIRRORED
from ..plan.phase import SolvedPhase
from ..results import SlotResult
from ..scene.model import Scene
from ..schemas import Proposal, Slot
from ..settings import Settings
from ..shot import MOST_STEPS, ShotStep
from ..solver.candidates import Candidate
from ..solver.reasons import Reason
from .doors import through_doors
from .slot import Circumstances, distance_from_success, solve_slot, solved_alone, with_outcome

SlotFinder = Callable[[Scene, ShotStep], Stepwise[Proposal]]


def parse_steps(text: str, scene: Scene | None = None) -> tuple[ShotStep, ...]:
    """As in `pickup:Box,place:Table,sit:Sofa:slot2,wait:3,stand`. A comma that no action follows is part of a name.

    A name may hold colons too, so it takes the scene to tell a slot or a spot from an object.
    """
    known = [*interactions(), WAIT]
    pieces: list[str] = []
    for piece in text.split(","):
        action, colon, _ = piece.strip().partition(":")
        if action in known:
            pieces.append(piece.strip())
        elif pieces and not colon and ":" in pieces[-1] and not pieces[-1].startswith(f"{WAIT}:"):
            pieces[-1] += f",{piece}"
        else:
            raise UnknownNameError("action", action, known)
    if len(pieces) > MOST_STEPS:
        raise SmartSocketsError(f"{len(pieces)} steps are past the limit of {MOST_STEPS}")
    steps = tuple(_parsed(piece.partition(":")[0], piece.partition(":")[2].strip(), scene) for piece in pieces)
    if all(step.is_a_pause for step in steps):
        raise SmartSocketsError("the steps only wait; add something to do")
    return steps


def _parsed(action: str, rest: str, scene: Scene | None) -> ShotStep:
    step = ShotStep(action)
    if action == WAIT:
        if len(numbers := _numbers_in(rest)) != 1:
            raise SmartSocketsError(f"write the step {action!r} as {action}:SECONDS")
        step = replace(step, seconds=numbers[0])
    elif bool(rest) != (step.has_a_slot or step.is_a_walk):
        raise SmartSocketsError(f"write the step {action!r} as {action if rest else action + ':NAME'}")
    elif not rest or scene is None or scene.spelling_of(rest) in scene:
        step = replace(step, object=scene.spelling_of(rest) if scene else rest)
    elif step.is_a_walk and (spot := _numbers_in(rest)):
        step = replace(step, spot=spot)
    else:
        name, _, slot = rest.rpartition(":")
        step = replace(step, object=scene[scene.spelling_of(name.strip() or rest)].name, slot=slot.strip())
    step.require_sound()
    return step


def _numbers_in(text: str) -> tuple[float, ...]:
    with suppress(ValueError):
        if np.isfinite(numbers := tuple(map(float, text.split(",")))).all():
            return numbers
    return ()


@dataclass(frozen=True, eq=False)
class StepSolver:
    """`after` is the person's last step. `users` has who is on a slot or holds an object, by its id or its name."""

    scene: Scene
    settings: Settings
    slots_for: SlotFinder
    after: SlotResult | None
    is_followed: bool
    circumstances: Circumstances
    users: Mapping[str, str]
    wished_styles: tuple[str, ...] = ()
    """To try before the step's own, up to any that is empty."""
    misfits: Counter[str] = field(default_factory=Counter)
    """It counts the searches of each wished style that fail."""

    def solve(self, step: ShotStep) -> Stepwise[SlotResult]:
        """Someone who is seated stays so if they can, and otherwise gets up first."""
        is_resting = self._progress.resting_in is not None
        if not (step.has_a_slot or step.is_a_walk):
            nobody = Reason.of("wrong_order", "nobody is sitting or leaning")
            return (yield from self._risen(self.is_followed)) if is_resting else refusal(step, nobody, self.after)
        if not is_resting:
            return (yield from self._walked(step) if step.is_a_walk else self._in_a_slot(step))
        findings = {}
        if self._progress.sitter is not None and interactions()[step.action].key_phase.seated_prompt:
            seated = yield from self._in_a_slot(step)
            if seated.accepted:
                return seated
            findings["not_seated_because"] = seated.reasons[0].sentence
        risen = yield from self._risen(is_followed=True)
        if not risen.accepted:
            return risen
        result = yield from replace(self, scene=risen.progress.scene or self.scene, after=risen).solve(step)
        if result.binding is None:
            return result
        return replace(result, binding=replace(result.binding, findings={**result.binding.findings, **findings}))

    @property
    def _progress(self) -> Progress:
        return self.after.progress if self.after else self.circumstances.start

    def _in_a_slot(self, step: ShotStep) -> Stepwise[SlotResult]:
        """In the first that works, or else the one that comes nearest."""
        slots, why_none = yield from self.slots_for(self.scene, step)
        tried = []
        for slot in self._in_order(step, slots):
            is_taken_up = slot.interaction.takes_load and slot.object in self.users
            if user := self.users.get(slot.object if is_taken_up else slot.id):
                what = slot.object if is_taken_up else f"{slot.object}'s {slot.name}"
                tried.append(SlotResult(slot, (Reason.of("taken", what, user),), after=self.after))
                continue
            tried.append((yield from self._in_a_style(slot, step)))
            if tried[-1].accepted:
                return tried[-1]
        if not tried:
            why = why_none or (None if step.object else "the scene has no such place")
            return refusal(
                step, Reason.of("nothing_found" if why else "no_faces", why, step.object or None), self.after
            )
        return min(tried, key=distance_from_success)

    def _in_order(self, step: ShotStep, slots: tuple[Slot, ...]) -> list[Slot]:
        usable = [slot for slot in slots if slot.enabled]
        if step.slot and usable:
            if not (named := [slot for slot in usable if slot.name == step.slot]):
                raise UnknownNameError(f"slot of {step.object}", step.slot, [slot.name for slot in usable])
            return named
        if step.object or (here := self._progress.position) is None:
            return usable

        def distance(slot: Slot) -> float:
            anchor = slot.sockets[slot.anchor].to_world(self.scene[slot.object].object_to_world)
            return float(np.linalg.norm(anchor.position - here))

        return sorted(usable, key=distance)

    def _in_a_style(self, slot: Slot, step: ShotStep) -> Stepwise[SlotResult]:
        """One that the step asks for wins over a pose that was made by hand."""
        shared: dict[Hashable, Any] = {}

        def solved(style: str, is_hasty: bool) -> Stepwise[SlotResult]:
            styled = replace(slot, overrides=replace(slot.overrides, style=style, key_pose=None)) if style else slot
            return solve_slot(
                self.scene,
                styled,
                self.settings,
                after=self.after,
                is_followed=self.is_followed,
                shared=shared,
                circumstances=self.circumstances._replace(is_hasty=is_hasty),
            )

        for style in takewhile(bool, self.wished_styles):
            result = yield from solved(style, is_hasty=True)
            if result.accepted:
                return result
            if result.best is not None:  # one that does not suit the seat is refused at once, and costs nothing
                self.misfits[style.removesuffix(MIRRORED)] += 1
                break
        company = {person.name for person in self.circumstances.crowd.people}
        result = yield from solved(style_name(step.style), is_hasty=bool(company))
        was_cut_short = company and not result.accepted and any(way.kind != WALK for way in result.ways)
        if was_cut_short and result.reasons[0].obstacle not in company:  # a neighbour can be asked to make room
            return (yield from solved(style_name(step.style), is_hasty=False))
        return result

    def _walked(self, step: ShotStep) -> Stepwise[SlotResult]:
        """To the first side that has a way to it."""
        slot = walk_slot(self.scene, step, self._progress.position)
        tried = [refusal(step, Reason.of("no_other_way"), self.after)]
        for number, sockets in enumerate((slot.sockets, *slot.alternatives)):
            if (slot.id, f"side{number}") not in self.circumstances.shunned:
                side = replace(slot, sockets=sockets, alternatives=())
                result = yield from through_doors(self._situation(side), self.after, _walk, solved_alone)
                tried.append(replace(result, choice=f"side{number}"))
                if result.accepted:
                    return tried[-1]
        return tried[min(len(tried) - 1, 1)]

    def _risen(self, is_followed: bool) -> Stepwise[SlotResult]:
        resting = self.after
        assert resting is not None and resting.best is not None
        seat = resting.last_rest
        assert seat.binding is not None
        outcome = yield from rise(replace(self._situation(seat.slot), is_followed=is_followed), seat.binding)
        phase = outcome.steps[-1]
        assert isinstance(phase, SolvedPhase) and phase.pose is not None
        best = replace(resting.best, pose=phase.pose, parameters={}, measured={})
        return with_outcome(SlotResult(outcome.binding.slot, (), best, after=resting), outcome)

    def _situation(self, slot: Slot) -> Situation:
        crowd = self.circumstances.crowd
        return Situation(self.scene, slot, self.settings, self._progress, is_followed=self.is_followed, crowd=crowd)


def refusal(step: ShotStep, reason: Reason, after: SlotResult | None) -> SlotResult:
    """For a step that has no slot. Reports look its action up, so a pause or an unknown one counts as a walk."""
    action = step.action if step.action in interactions() else walking_interaction().name
    return SlotResult(Slot(action, step.object, step.slot or "slot0", {}, source="geometry"), (reason,), after=after)


def _walk(situation: Situation, after: SlotResult | None) -> Stepwise[SlotResult]:
    yield "Finding a way"
    outcome = walk_to(situation, situation.slot.sockets[SPOT])
    assert outcome.key_pose is not None
    standing = Candidate(outcome.key_pose, parameters={}, reasons=(), miss=0.0, cost=0.0, measured={})
    return with_outcome(SlotResult(situation.slot, (), standing, after=after), outcome)
