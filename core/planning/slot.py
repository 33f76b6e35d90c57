"""From one slot to a checked pose and a timeline, a batch at a time."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from ..actions.attempt import Attempt, Outcome
from ..actions.attempts import attempts
from ..actions.entries.berths import Berth
from ..actions.finders.finder import finder_of
from ..actions.situation import Progress, Situation
from ..base.arrays import vec3
from ..base.stepwise import Stepwise
from ..body.build import build_of
from ..body.catalogue import skeleton_of
from ..body.pose import Pose
from ..interactions.catalogue import fetching_interaction, own_interactions
from ..plan.timeline import lay_out
from ..results import SlotResult, WarmStart
from ..scene.crowd import NOBODY, Crowd
from ..scene.model import Scene
from ..schemas import Slot
from ..settings import Settings
from ..sockets.editing import key_pose_of
from ..sockets.flaws import flaw_of
from ..solver.candidates import Candidates, Trial, trial_of, unpack
from ..solver.limits import Limits
from ..solver.problem import Problem
from ..solver.reasons import Reason
from ..solver.search import STRAINED, searched
from ..solver.workspace import Workspace
from .doors import through_doors

if TYPE_CHECKING:
    from ..motion.matching.retrieval import Retrieved

_BACK_TO_BACK = -0.5
_CLEARLY_APART = 0.12  # an adult's metres, at some joint


Choice: TypeAlias = tuple[str, str]
"""A slot's id, and one grasp or side of it."""


class Circumstances(NamedTuple):
    """Those of a step in a shot. `start` is where the person stands if no step came before."""

    crowd: Crowd = NOBODY
    start: Progress = Progress()
    shunned: frozenset[Choice] = frozenset()
    is_hasty: bool = False


_ALONE = Circumstances()


def solve_slot(
    scene: Scene,
    slot: Slot,
    settings: Settings,
    neighbours: Sequence[SlotResult] = (),
    warm_start: WarmStart | None = None,
    pose_only: bool = False,
    after: SlotResult | None = None,
    workspace: Workspace | None = None,
    is_followed: bool = False,
    has_route: bool = True,
    unlike: Sequence[SlotResult] = (),
    shared: dict[Hashable, Any] | None = None,
    circumstances: Circumstances = _ALONE,
) -> Stepwise[SlotResult]:
    """Try each way to use a slot until one works well.

    `neighbours` are earlier results. This one keeps its distance from those on its object. With `pose_only`, one
    way is tried and no route is planned, which is what a drag in the viewport has time for. `after` is the
    accepted action before this one. Without it, a slot that needs a load first fetches the one that it names.
    Without `has_route`, every way is tried for its pose alone. The pose must differ clearly from those of the
    results that it is to be `unlike`. Calls that differ only in the slot's style and variation may have a `shared`.
    """
    if all(scene[name].mesh is None for name in scene.family(slot.object)):
        return SlotResult(slot, (Reason.of("no_faces", obstacle=slot.object),))
    if (flaw := flaw_of(slot, scene)) is not None:
        return SlotResult(slot, (Reason.of("unusable_socket", flaw, slot.object),))
    needs_load = slot.interaction.needs.has_load
    if needs_load and after is None:
        after = yield from _fetched(scene, slot, settings, circumstances)
        if not after.accepted:
            return replace(after, slot=slot, binding=None, timeline=None, warm_start=None)
        scene = after.progress.scene or scene  # the doors on the way there stay open
    progress = after.progress if after else circumstances.start
    if needs_load != (progress.held is not None) and not slot.interaction.may_bring_a_load:
        reason = Reason.of("wrong_order", "the hands are " + ("empty" if needs_load else "full"))
        return SlotResult(slot, (reason,), after=after)
    situation = Situation(
        scene=scene,
        slot=slot,
        settings=settings,
        progress=progress,
        workspace=workspace or Workspace(),
        is_followed=is_followed,
        shared={} if shared is None else shared,
        crowd=circumstances.crowd,
        is_hasty=circumstances.is_hasty,
    )

    def solve(there: Situation, before: SlotResult | None) -> Stepwise[SlotResult]:
        return _SlotSolver(there, neighbours, unlike, warm_start, pose_only, before, has_route).solve(
            circumstances.shunned
        )

    if pose_only or not has_route:
        return (yield from solve(situation, after))
    return (yield from through_doors(situation, after, solve, solved_alone))


def solved_alone(situation: Situation, after: SlotResult | None) -> Stepwise[SlotResult]:
    return _SlotSolver(situation, (), (), None, pose_only=False, after=after, has_route=True).solve()


def likeness_of(poses: Sequence[Pose], others: Sequence[Pose]) -> Reason | None:
    """Why a viewer would take two clips for one, from their key poses."""
    if len(poses) != len(others):
        return None
    apart = max(np.linalg.norm(a.positions - b.positions, axis=1).max() for a, b in zip(poses, others, strict=True))
    least = _CLEARLY_APART * poses[0].skeleton.size
    return Reason.of("alike", value=float(apart), limit=least) if apart < least else None


def with_outcome(result: SlotResult, outcome: Outcome) -> SlotResult:
    """The result with its steps laid out after those that came before, and whatever stood in their way."""
    overrides = result.slot.overrides
    steps = (result.after.steps if result.after else ()) + outcome.steps if outcome.steps else ()
    reasons = sorted(result.reasons + outcome.reasons, key=lambda reason: reason.is_among(overrides.accept_anyway))
    best = result.best and replace(result.best, measured={**result.best.measured, **outcome.measured})
    if best is not None and outcome.key_pose is not None:
        best = replace(best, pose=outcome.key_pose)
    return replace(
        result,
        best=best,
        ways=outcome.ways,
        binding=outcome.binding,
        timeline=lay_out(steps, result.stage_frames) if steps else None,
        reasons=tuple(reasons),
        steps=steps,
        progress=outcome.progress,
    )


def distance_from_success(result: SlotResult) -> tuple[bool, float, float]:
    best = result.best
    return (True, np.inf, np.inf) if best is None else (bool(result.reasons), best.miss, best.cost)


class _SlotSolver:
    def __init__(
        self,
        situation: Situation,
        neighbours: Sequence[SlotResult],
        unlike: Sequence[SlotResult],
        warm_start: WarmStart | None,
        pose_only: bool,
        after: SlotResult | None,
        has_route: bool,
    ) -> None:
        self._situation = situation
        self._neighbours = neighbours
        self._unlike = unlike
        self._warm_start = warm_start
        self._pose_only = pose_only
        self._after = after
        self._has_route = has_route and not pose_only
        self._key_pose = key_pose_of(situation.slot, situation.scene, situation.skeleton)
        self._trials: list[tuple[Problem, Trial]] = []

    def solve(self, shunned: frozenset[Choice] = frozenset()) -> Stepwise[SlotResult]:
        slot = self._situation.slot
        results = []
        shut_out: list[Berth] = []
        for attempt in self._attempts():
            if isinstance(attempt, str):
                yield attempt
                continue
            if isinstance(attempt, Reason):
                results.append(SlotResult(slot, (attempt,), after=self._after))
                continue
            if any(attempt.berth is berth for berth in shut_out) or (slot.id, attempt.choice) in shunned:
                continue
            retrieved = yield from self._retrieved(attempt)
            result = yield from self._tried(attempt, retrieved)
            if retrieved is not None and result.reasons and not self._pose_only:
                results.append(result)
                result = yield from self._tried(attempt, None)
            results.append(result)
            if result.reasons and len(result.ways) > 1 and attempt.berth:  # another posture would get in no better
                shut_out.append(attempt.berth)
            if not result.reasons and attempt.is_decisive:
                return replace(result, candidates=self._record())
            if not result.reasons and result.best and result.best.cost < STRAINED * self._trials[-1][0].effort:
                break
        if not results:
            return SlotResult(slot, (Reason.of("no_other_way"),), after=self._after)
        return replace(min(results, key=distance_from_success), candidates=self._record())

    def _record(self) -> Candidates:
        """A drag has no time to sort out its misses, and its next update replaces them."""
        record = Candidates(self._trials)
        return record if self._pose_only else record.settled()

    def _attempts(self) -> Iterable[Attempt | Reason | str]:
        if not self._pose_only or self._key_pose is not None:
            return attempts(self._situation)

        def searchable() -> Iterator[Attempt]:
            return (one for one in attempts(self._situation) if isinstance(one, Attempt))

        resumed = next(filter(self._resumes, searchable()), None) if self._warm_start else None
        reasons = (one for one in attempts(self._situation) if isinstance(one, Reason))
        return [resumed or next(searchable(), None) or next(reasons)]

    def _resumes(self, attempt: Attempt) -> bool:
        return self._warm_start is not None and attempt.name == self._warm_start.attempt

    def _retrieved(self, attempt: Attempt) -> Stepwise["Retrieved | None"]:
        """A frame of the user's library to take as the reference pose. A drag keeps the one that it began with."""
        path = self._situation.settings.library
        is_open = attempt.fit.style.is_usual and self._key_pose is None and self._situation.progress.sitter is None
        is_the_artists = self._situation.slot.action in own_interactions()
        if not path or not is_open or is_the_artists or self._resumes(attempt):
            return None
        from ..motion.matching.library import read_library_stepwise  # these load much of SciPy
        from ..motion.matching.retrieval import retrieve

        library = yield from read_library_stepwise(path, self._situation.skeleton)
        return retrieve(library, attempt.fit)

    def _tried(self, attempt: Attempt, retrieved: "Retrieved | None") -> Stepwise[SlotResult]:
        situation = self._situation
        resumed = self._warm_start if self._resumes(attempt) else None
        reference = retrieved.reference if retrieved else resumed.reference if resumed else None
        if reference is not None:
            attempt = replace(attempt, fit=attempt.fit.with_reference(reference))
        problem = attempt.fit.problem
        if self._key_pose is None:
            doing = f"Solving {situation.slot.id}"
            known = resumed.offsets if resumed else None
            search = yield from searched(problem, situation.settings, doing, known, situation.workspace)
            trials = search.trials
            best = search.best()
            offsets = search.offsets()
        else:
            trials = [trial_of(problem, self._key_pose)]
            best = unpack(problem, trials[0], 0)
            offsets = {}
        self._trials += [(problem, trial) for trial in trials]
        result = SlotResult(
            slot=situation.slot,
            reasons=best.reasons
            or crowding(situation.slot, best.pose, situation.limits, self._neighbours)
            or self._likeness(best.pose),
            best=best,
            warm_start=WarmStart(attempt.name, offsets, reference, situation.workspace.grips),
            after=self._after,
            choice=attempt.choice,
        )
        if not self._has_route or (result.reasons and not situation.slot.overrides.accept_anyway):
            result = replace(result, binding=attempt.bind(best))
        else:
            result = with_outcome(result, (yield from attempt.plan(best)))
        result = replace(result, reasons=tuple(map(attempt.advised, result.reasons)))
        if retrieved is None or result.binding is None:
            return result
        findings = {**result.binding.findings, "retrieved_start": retrieved.document()}
        return replace(result, binding=replace(result.binding, findings=findings))

    def _likeness(self, pose: Pose) -> tuple[Reason, ...]:
        reasons = (likeness_of([pose], [other.pose]) for other in self._unlike if other.pose)
        return tuple(filter(None, reasons))[:1]


def crowding(slot: Slot, pose: Pose, limits: Limits, neighbours: Sequence[SlotResult]) -> tuple[Reason, ...]:
    """People who rest on one object keep their distance, unless it stands between their backs as a wall does."""
    if not slot.interaction.leaves.is_resting:
        return ()
    limit = max(limits.of("spacing"), build_of(pose.skeleton).outsize_hips)
    hips = pose.root_position
    gaps = {
        other.slot.id: float(np.linalg.norm(other.pose.root_position - hips))
        for other in neighbours
        if (other.slot.object, other.slot.action) == (slot.object, slot.action) and other.accepted and other.pose
        if slot.interaction.has_seat or other.pose.front @ pose.front > _BACK_TO_BACK
    }
    return tuple(
        Reason.of("spacing", "pelvis", name, vec3(hips), gap, limit) for name, gap in gaps.items() if gap < limit
    )


def _fetched(scene: Scene, slot: Slot, settings: Settings, circumstances: Circumstances) -> Stepwise[SlotResult]:
    """Picking up what a slot names, or else the slot's own object, by its stored slot or a found one."""
    name = slot.overrides.carried or slot.object
    if name not in scene or (slot.interaction.sets_down and name == slot.object):
        return SlotResult(slot, (Reason.of("nothing_carried"),))
    fetching = fetching_interaction()
    slots = [other for other in scene.slots if other.enabled and (other.action, other.object) == (fetching.name, name)]
    if not slots and (finder := finder_of(fetching)):
        for piece in (yield from finder.pieces(scene, set(scene.family(name)))):
            slots += (yield from finder.propose(scene, piece, skeleton_of(settings), fetching)).slots
    if not slots:
        return SlotResult(slot, (Reason.of("nothing_found", "it cannot be held", name),))
    return (yield from solve_slot(scene, slots[0], settings, is_followed=True, circumstances=circumstances))
