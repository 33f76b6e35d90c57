"""From one slot to a checked pose and a timeline, a batch at a time."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from .actions import action_named
from .actions.protocol import Attempt, Situation
from .arrays import vec3
from .body.pose import Pose
from .motion.timeline import lay_out
from .results import SlotResult, WarmStart
from .scene.model import Scene
from .schemas import Slot
from .settings import Settings
from .validation.candidates import Candidate, Candidates, Trial
from .validation.problem import Problem
from .validation.reasons import Reason
from .validation.search import Search

_STRAINED = 16.0  # a pose that passes at this cost is worth comparing with the next way to use the slot

Answer = TypeVar("Answer")
Stepwise = Generator[None, None, Answer]
"""Work that yields between small steps, and returns its answer. `finish` runs it to its end."""


def finish(work: Stepwise[Answer]) -> Answer:
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value


def solve_slot(
    scene: Scene,
    slot: Slot,
    settings: Settings,
    neighbours: Sequence[SlotResult] = (),
    warm_start: WarmStart | None = None,
    pose_only: bool = False,
) -> Stepwise[SlotResult]:
    """Try each way to use a slot until one works well.

    `neighbours` are results on the same object, which this one must keep its distance from. With `pose_only`, only
    the first way is tried and no route is planned, which is what a drag in the viewport has time for.
    """
    if all(scene[name].mesh is None for name in scene.family(slot.object)):
        return SlotResult(slot, (Reason.of("no_faces", obstacle=slot.object),))
    situation = Situation(scene, slot, settings)
    trials: list[tuple[Problem, Trial]] = []
    results = []
    for attempt in action_named(slot.action).attempts(situation):
        if isinstance(attempt, Reason):
            results.append(SlotResult(slot, (attempt,)))
            continue
        known = warm_start.parameters if warm_start and warm_start.attempt == attempt.name else None
        search = Search(attempt.problem, settings.search, settings.seed, known)
        while not search.done:
            search.step()
            yield
        trials += [(attempt.problem, trial) for trial in search.trials]
        results.append(_conclude(situation, attempt, search.best(), neighbours, pose_only))
        if pose_only or (results[-1].accepted and search.best().cost < _STRAINED):
            break
    return replace(min(results, key=_distance_from_success), candidates=Candidates(trials))


def _conclude(
    situation: Situation, attempt: Attempt, best: Candidate, neighbours: Sequence[SlotResult], pose_only: bool
) -> SlotResult:
    reasons = best.reasons or _crowding(situation, best.pose, neighbours)
    result = SlotResult(situation.slot, reasons, best, warm_start=WarmStart(attempt.name, best.parameters))
    if reasons or pose_only:
        return replace(result, binding=attempt.bind(best))
    plan = attempt.plan(best)
    timeline = lay_out(plan.steps) if plan.steps else None
    return replace(result, binding=plan.binding, timeline=timeline, reasons=plan.reasons)


def _crowding(situation: Situation, pose: Pose, neighbours: Sequence[SlotResult]) -> tuple[Reason, ...]:
    limit, hips = situation.limits.of("spacing"), pose.root_position
    distances = {
        other.slot.id: float(np.linalg.norm(other.pose.root_position - hips))
        for other in neighbours
        if other.accepted
        and other.pose
        and (other.slot.object, other.slot.action) == (situation.slot.object, situation.slot.action)
    }
    return tuple(
        Reason.of("spacing", "pelvis", name, vec3(hips), gap, limit) for name, gap in distances.items() if gap < limit
    )


def _distance_from_success(result: SlotResult) -> tuple[bool, float, float]:
    best = result.best
    return (True, np.inf, np.inf) if best is None else (not result.accepted, best.miss, best.cost)
