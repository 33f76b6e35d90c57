"""From one slot to a checked pose and a timeline, a batch at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..actions import action_named
from ..actions.protocol import Attempt, Progress, Situation
from ..base.arrays import vec3
from ..base.stepwise import Stepwise
from ..body.catalogue import skeleton_of
from ..body.pose import Pose
from ..motion.matching.library import read_library_stepwise
from ..motion.matching.retrieval import Retrieved, retrieve
from ..plan.timeline import lay_out
from ..results import SlotResult, WarmStart
from ..scene.model import Scene
from ..schemas import Slot
from ..settings import Settings
from ..sockets.editing import key_pose_of
from ..solver.candidates import Candidate, Candidates, Trial, trial_of, unpack
from ..solver.problem import Problem
from ..solver.reasons import Reason
from ..solver.search import Search

_STRAINED = 16.0  # a pose that passes at this cost is worth comparing with the next way to use the slot


def solve_slot(
    scene: Scene,
    slot: Slot,
    settings: Settings,
    neighbours: Sequence[SlotResult] = (),
    warm_start: WarmStart | None = None,
    pose_only: bool = False,
    after: SlotResult | None = None,
) -> Stepwise[SlotResult]:
    """Try each way to use a slot until one works well.

    `neighbours` are results on the same object, which this one must keep its distance from. With `pose_only`, one
    way is tried and no route is planned, which is what a drag in the viewport has time for. `after` is the
    accepted action before this one. Without it, a slot that needs a load first fetches the one that it names.
    """
    if all(scene[name].mesh is None for name in scene.family(slot.object)):
        return SlotResult(slot, (Reason.of("no_faces", obstacle=slot.object),))
    needs_load = action_named(slot.action).needs_load
    if needs_load and after is None:
        after = yield from _fetched(scene, slot, settings)
        if not after.accepted:
            return replace(after, slot=slot, binding=None, timeline=None, warm_start=None)
    progress = after.progress if after else Progress()
    if needs_load != (progress.held is not None):
        return SlotResult(
            slot, (Reason.of("wrong_order", "the hands are " + ("empty" if needs_load else "full")),), after=after
        )
    situation, key_pose = Situation(scene, slot, settings, progress), key_pose_of(slot, scene, skeleton_of(settings))
    attempts: Iterable[Attempt | Reason] = action_named(slot.action).attempts(situation)
    if pose_only and key_pose is None:
        attempts = [min(attempts, key=lambda attempt: not _resumes(attempt, warm_start))]
    trials: list[tuple[Problem, Trial]] = []
    results = []
    for attempt in attempts:
        if isinstance(attempt, Reason):
            results.append(SlotResult(slot, (attempt,), after=after))
            continue
        retrieved = None
        if key_pose is None:
            known = warm_start.offsets if warm_start and _resumes(attempt, warm_start) else None
            if settings.library and not known:
                library = yield from read_library_stepwise(settings.library, attempt.problem.rig.skeleton)
                retrieved = retrieve(library, attempt.problem, seated=slot.action == "sit")
            search = Search(retrieved.problem if retrieved else attempt.problem, settings.search, settings.seed, known)
            while not search.done:
                search.step()
                yield f"Solving {slot.id}"
            tried, best, offsets = search.trials, search.best(), search.offsets()
            if retrieved:  # a drag resumes from the canonical pose, which cannot jump to another frame
                offsets = {name: offset + retrieved.shifts.get(name, 0.0) for name, offset in offsets.items()}
        else:
            tried, offsets = [trial_of(attempt.problem, key_pose)], {}
            best = unpack(attempt.problem, tried[0], 0)
        trials += [(attempt.problem, trial) for trial in tried]
        result = SlotResult(slot, best.reasons or _crowding(situation, best.pose, neighbours), best, after=after)
        result = replace(result, warm_start=WarmStart(attempt.name, offsets))
        results.append(_credited(_concluded(result, attempt, best, pose_only), retrieved))
        if not results[-1].reasons and best.cost < _STRAINED * attempt.problem.effort:
            break
    return replace(min(results, key=distance_from_success), candidates=Candidates(trials))


def _fetched(scene: Scene, slot: Slot, settings: Settings) -> Stepwise[SlotResult]:
    """Picking up what a slot names, or else the slot's own object, by its stored pick-up slot or a found one."""
    name, pickup = slot.overrides.carried or slot.object, action_named("pickup")
    if name not in scene or (slot.action == "place" and name == slot.object):
        return SlotResult(slot, (Reason.of("nothing_carried"),))
    slots = [other for other in scene.slots if (other.action, other.object, other.enabled) == ("pickup", name, True)]
    pieces = [] if slots else pickup.pieces(scene, set(scene.family(name)))
    slots += [found for piece in pieces for found in pickup.propose(scene, piece, skeleton_of(settings)).slots]
    if not slots:
        return SlotResult(slot, (Reason.of("nothing_found", "it cannot be held", name),))
    return (yield from solve_slot(scene, slots[0], settings))


def _resumes(attempt: Attempt | Reason, warm_start: WarmStart | None) -> bool:
    return warm_start is not None and not isinstance(attempt, Reason) and attempt.name == warm_start.attempt


def _concluded(result: SlotResult, attempt: Attempt, best: Candidate, pose_only: bool) -> SlotResult:
    overrides = result.slot.overrides
    if pose_only or (result.reasons and not overrides.accept_anyway):
        return replace(result, binding=attempt.bind(best))
    plan = attempt.plan(best)
    steps = (result.after.steps if result.after else ()) + plan.steps if plan.steps else ()
    timeline = lay_out(steps, overrides.stage_frames) if steps else None
    reasons = sorted(result.reasons + plan.reasons, key=lambda reason: reason.is_among(overrides.accept_anyway))
    return replace(
        result, binding=plan.binding, timeline=timeline, reasons=tuple(reasons), steps=steps, progress=plan.progress
    )


def _credited(result: SlotResult, retrieved: Retrieved | None) -> SlotResult:
    if retrieved is None or result.binding is None:
        return result
    findings = {**result.binding.findings, "retrieved_start": retrieved.document()}
    return replace(result, binding=replace(result.binding, findings=findings))


def _crowding(situation: Situation, pose: Pose, neighbours: Sequence[SlotResult]) -> tuple[Reason, ...]:
    limit, hips = situation.limits.of("spacing"), pose.root_position
    distances = {
        other.slot.id: float(np.linalg.norm(other.pose.root_position - hips))
        for other in neighbours
        if other.accepted
        and other.slot.action == "sit"
        and other.pose
        and (other.slot.object, other.slot.action) == (situation.slot.object, situation.slot.action)
    }
    return tuple(
        Reason.of("spacing", "pelvis", name, vec3(hips), gap, limit) for name, gap in distances.items() if gap < limit
    )


def distance_from_success(result: SlotResult) -> tuple[bool, float, float]:
    best = result.best
    return (True, np.inf, np.inf) if best is None else (bool(result.reasons), best.miss, best.cost)
