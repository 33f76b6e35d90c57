"""Several actions as one clip. Each step sees the person and the objects where the last one left them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..actions import ACTIONS
from ..actions.sit.standing_up import stand_up
from ..base.errors import SmartSocketsError, UnknownNameError
from ..base.stepwise import Stepwise
from ..plan.timeline import lay_out
from ..results import SlotResult
from ..scene.model import Scene
from ..schemas import Proposal, Slot
from ..settings import Settings
from ..solver.reasons import Reason
from .slot import distance_from_success, solve_slot

MOST_STEPS = 12
_MOST_KEYS = 19


class Request(NamedTuple):
    """One step. `stand` needs no object."""

    action: str
    object: str | None = None

    def __str__(self) -> str:
        return self.action if self.object is None else f"{self.action}:{self.object}"


SlotFinder = Callable[[Scene, Request], Stepwise[Proposal]]


def parse_steps(text: str) -> tuple[Request, ...]:
    """As in `pickup:Box,place:Table,sit:Sofa,stand`. A comma that no action follows is part of a name."""
    known, pieces = [*ACTIONS, "stand"], []
    for piece in text.split(","):
        action, colon, _ = piece.strip().partition(":")
        if action in known:
            pieces.append(piece.strip())
        elif pieces and not colon and ":" in pieces[-1]:
            pieces[-1] += f",{piece}"
        else:
            raise UnknownNameError("action", action, known)
    requests = tuple(Request(piece.partition(":")[0], piece.partition(":")[2].strip() or None) for piece in pieces)
    for request in requests:
        if (request.object is None) != (request.action == "stand"):
            raise SmartSocketsError(
                f"write the step {request.action!r} as {'stand' if request.object else request.action + ':NAME'}"
            )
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
    for request in requests:
        if done is not None and done.progress.seated:
            done = _stood_up(done, settings)
            if request.action == "stand":
                continue
        if request.object is None:
            return _refused(request, Reason.of("wrong_order", "nobody is sitting"), done)
        now = (done.progress.scene if done else None) or scene
        slots, refusal = yield from slots_for(now, request)
        tried = [
            _refused(request, Reason.of("nothing_found" if refusal else "no_faces", refusal, request.object), done)
        ]
        for slot in (slot for slot in slots if slot.enabled):
            tried.append((yield from solve_slot(now, slot, settings, after=done)))
            if tried[-1].accepted:
                break
        done = tried[-1] if tried[-1].accepted else min(tried[1:] or tried, key=distance_from_success)
        if not done.accepted:
            return done
    assert done is not None and done.timeline is not None
    counts = Counter(kind for key in done.timeline.pose_keys for kind in key.kinds or (None,))
    if max(counts.values()) > _MOST_KEYS:
        return replace(done, reasons=(Reason.of("wrong_order", f"Kimodo takes at most {_MOST_KEYS} poses a clip"),))
    return done


def _stood_up(seated: SlotResult, settings: Settings) -> SlotResult:
    """The way up is the way down, which was checked."""
    assert seated.binding is not None and seated.best is not None
    pose, plan = stand_up(seated.binding, seated.progress, settings)
    steps = seated.steps + plan.steps
    best = replace(seated.best, pose=pose, parameters={}, measured={})
    return SlotResult(
        plan.binding.slot, (), best, plan.binding, lay_out(steps), steps=steps, progress=plan.progress, after=seated
    )


def _refused(request: Request, reason: Reason, after: SlotResult | None) -> SlotResult:
    return SlotResult(
        Slot(request.action, request.object or "", "slot0", {}, source="geometry"), (reason,), after=after
    )
