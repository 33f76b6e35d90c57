"""Several actions as one clip. Each step sees the person and the objects where the last one left them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..actions.rising import rise
from ..actions.situation import Situation
from ..base.errors import SmartSocketsError, UnknownNameError
from ..base.stepwise import Stepwise
from ..interactions.catalogue import interactions
from ..kimodo.bundle import refusal_of
from ..plan.phase import SolvedPhase
from ..results import SlotResult
from ..scene.model import Scene
from ..schemas import Proposal, Slot
from ..settings import Settings
from ..solver.reasons import Reason
from .slot import distance_from_success, solve_slot, with_outcome

MOST_STEPS = 12


class Request(NamedTuple):
    """One step. An interaction that is done on the spot has no object."""

    action: str
    object: str | None = None

    def __str__(self) -> str:
        return self.action if self.object is None else f"{self.action}:{self.object}"


SlotFinder = Callable[[Scene, Request], Stepwise[Proposal]]


def parse_steps(text: str) -> tuple[Request, ...]:
    """As in `pickup:Box,place:Table,sit:Sofa,stand`. A comma that no action follows is part of a name."""
    pieces: list[str] = []
    for piece in text.split(","):
        action, colon, _ = piece.strip().partition(":")
        if action in interactions():
            pieces.append(piece.strip())
        elif pieces and not colon and ":" in pieces[-1]:
            pieces[-1] += f",{piece}"
        else:
            raise UnknownNameError("action", action, interactions())
    requests = tuple(Request(piece.partition(":")[0], piece.partition(":")[2].strip() or None) for piece in pieces)
    for action, name in requests:
        if (name is None) != (interactions()[action].anchor is None):
            raise SmartSocketsError(f"write the step {action!r} as {action if name else action + ':NAME'}")
    if len(requests) > MOST_STEPS:
        raise SmartSocketsError(f"{len(requests)} steps are past the limit of {MOST_STEPS}")
    return requests


def solve_chain(
    scene: Scene, settings: Settings, requests: Sequence[Request], slots_for: SlotFinder
) -> Stepwise[SlotResult]:
    """The last step's result, which leads back through the others, or that of the first step that fails."""
    for request in requests:
        if request.object is not None:
            scene.family(request.object)  # an unknown name is an error before any work
    done: SlotResult | None = None
    got_up_unasked = False
    for number, request in enumerate(requests, 1):
        is_followed = number < len(requests)
        is_resting = done is not None and done.progress.resting_in is not None
        if request.object is not None:
            done = yield from _step(scene, settings, request, slots_for, done, is_followed)
            got_up_unasked |= is_resting and done.progress.resting_in is None
        elif done is not None and is_resting:
            done = yield from _risen(scene, settings, done, is_followed)
            got_up_unasked = False
        elif got_up_unasked:  # whoever wrote the steps could not know that something was out of the sitter's reach
            got_up_unasked = False
        else:
            return _refused(request, Reason.of("wrong_order", "nobody is sitting or leaning"), done)
        assert done is not None
        if not done.accepted:
            return done
    assert done is not None and done.timeline is not None
    refusal = refusal_of(done.timeline.pose_keys)
    return replace(done, reasons=(Reason.of("wrong_order", refusal),)) if refusal else done


def _step(
    scene: Scene,
    settings: Settings,
    request: Request,
    slots_for: SlotFinder,
    after: SlotResult | None,
    is_followed: bool,
) -> Stepwise[SlotResult]:
    """Someone who is seated stays so if they can, and otherwise gets up first."""
    if after is None or after.progress.resting_in is None:
        return (yield from _solved(scene, settings, request, slots_for, after, is_followed))
    findings = {}
    if after.progress.sitter is not None and interactions()[request.action].key_phase.seated_prompt:
        seated = yield from _solved(scene, settings, request, slots_for, after, is_followed)
        if seated.accepted:
            return seated
        findings["not_seated_because"] = seated.reasons[0].sentence
    risen = yield from _risen(scene, settings, after, is_followed=True)
    if not risen.accepted:
        return risen
    result = yield from _solved(scene, settings, request, slots_for, risen, is_followed)
    if result.binding is None:
        return result
    return replace(result, binding=replace(result.binding, findings={**result.binding.findings, **findings}))


def _solved(
    scene: Scene,
    settings: Settings,
    request: Request,
    slots_for: SlotFinder,
    after: SlotResult | None,
    is_followed: bool,
) -> Stepwise[SlotResult]:
    """In the first slot that works, or else the one that comes nearest."""
    now = (after.progress.scene if after else None) or scene
    slots, refusal = yield from slots_for(now, request)
    tried = []
    for slot in (slot for slot in slots if slot.enabled):
        tried.append((yield from solve_slot(now, slot, settings, after=after, is_followed=is_followed)))
        if tried[-1].accepted:
            return tried[-1]
    if not tried:
        return _refused(request, Reason.of("nothing_found" if refusal else "no_faces", refusal, request.object), after)
    return min(tried, key=distance_from_success)


def _risen(scene: Scene, settings: Settings, resting: SlotResult, is_followed: bool) -> Stepwise[SlotResult]:
    seat = next(part for part in reversed(resting.chain) if part.slot.interaction.leaves.is_resting)
    assert seat.binding is not None and resting.best is not None
    situation = Situation(
        resting.progress.scene or scene, seat.slot, settings, resting.progress, is_followed=is_followed
    )
    outcome = yield from rise(situation, seat.binding)
    phase = outcome.steps[-1]
    assert isinstance(phase, SolvedPhase) and phase.pose is not None
    best = replace(resting.best, pose=phase.pose, parameters={}, measured={})
    return with_outcome(SlotResult(outcome.binding.slot, (), best, after=resting), outcome)


def _refused(request: Request, reason: Reason, after: SlotResult | None) -> SlotResult:
    slot = Slot(request.action, request.object or "", "slot0", {}, source="geometry")
    return SlotResult(slot, (reason,), after=after)
