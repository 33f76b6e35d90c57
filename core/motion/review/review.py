"""A motion's verdict: every measure on every frame, and the faults among them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.curves import runs
from ...base.errors import SmartSocketsError
from ...base.stepwise import Stepwise, finish
from ...body.catalogue import SMPL_FAMILY
from ...plan.motion import Motion
from ...plan.plan import Plan
from ...plan.stage import Stage
from ...retarget.plans import keys_for
from ...solver.definition import Subject
from ...solver.definitions import MOTION_CHECKS
from ...solver.limits import require_known_limits
from ...solver.reasons import Fault
from .comparison import Comparison
from .measures import MEASURES
from .series import SMALLEST_LIMIT, Series

_ONE_FAULT_ACROSS = 5  # frames


@dataclass(frozen=True, eq=False)
class Review:
    """`measures` has only those that apply. `key_pose_error` is in metres, and `mean_foot_slide` in m/s."""

    stages: tuple[Stage, ...]
    frame_count: int
    has_scene: bool
    measures: Mapping[str, tuple[Series, ...]]
    key_pose_error: float | None
    mean_foot_slide: float

    @cached_property
    def faults(self) -> tuple[Fault, ...]:
        """The worst first."""
        found = (fault for code, group in self.measures.items() for one in group for fault in _faults(code, one))
        return tuple(sorted(found, key=lambda fault: -fault.value / max(fault.limit, SMALLEST_LIMIT)))

    @property
    def passed(self) -> bool:
        return not self.faults

    @property
    def score(self) -> float:
        """The mean of each measure's worst share of its limit. Lower is better."""
        return float(np.mean([np.nanmax(self.shares(code)) for code in self.measures]))

    def shares(self, code: str) -> Floats:
        """On each frame, the worst part's value over its limit."""
        return np.asarray(np.fmax.reduce([series.shares for series in self.measures[code]]))

    def worst(self, code: str) -> Fault:
        """Where a measure comes nearest to its limit, or goes furthest past it."""
        series = max(self.measures[code], key=lambda one: np.nanmax(one.shares))
        frame = int(np.nanargmax(series.shares))
        return _fault(code, series, frame, frame, frame)

    def document(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "score": self.score,
            "frames": self.frame_count,
            "scene_checked": self.has_scene,
            "key_pose_error": self.key_pose_error,
            "mean_foot_slide": self.mean_foot_slide,
            "faults": [fault.document() for fault in self.faults],
            "measures": {code: self._measure_document(code) for code in self.measures},
        }

    def _measure_document(self, code: str) -> dict[str, Any]:
        worst = self.worst(code)
        group = self.measures[code]
        parts = np.nan_to_num([series.shares for series in group], nan=-1.0).argmax(axis=0)
        values = np.array([series.values for series in group])[parts, np.arange(self.frame_count)]
        return {
            "unit": worst.definition.unit.value,
            "passed": worst.value <= max(worst.limit, SMALLEST_LIMIT),
            **{name: getattr(worst, name) for name in ("value", "limit", "frame", "part", "other")},
            "per_frame": [None if np.isnan(value) else round(value, 4) for value in values.tolist()],
        }


def review_motion(plan: Plan, motion_world: Motion, limits: Mapping[str, float] | None = None) -> Review:
    """`limits` win over the clip's. Carried objects follow the hands, whatever the motion says of them."""
    return finish(review_stepwise(plan, motion_world, limits))


def review_stepwise(plan: Plan, motion_world: Motion, limits: Mapping[str, float] | None = None) -> Stepwise[Review]:
    comparison = comparison_of(plan, motion_world, limits)
    measures = {}
    for code, measure in MEASURES.items():
        yield "Checking the motion"
        if group := tuple(series for series in measure(comparison) if not np.isnan(series.values).all()):
            measures[code] = group
    frames = [task.key_frame for task in plan.actor.tasks] or slice(None)
    misses = measures["key_pose"][0].values[frames] if "key_pose" in measures else np.zeros(0)
    error = float(np.nanmax(misses)) if np.isfinite(misses).any() else None
    return Review(
        stages=plan.actor.stages,
        frame_count=len(comparison),
        has_scene=plan.scene is not None,
        measures=measures,
        key_pose_error=error,
        mean_foot_slide=comparison.footing.mean_slide,
    )


def comparison_of(plan: Plan, motion_world: Motion, limits: Mapping[str, float] | None = None) -> Comparison:
    """It refuses a motion that cannot be this clip's."""
    require_known_limits(limits or {}, Subject.MOTION)
    poses = motion_world.poses
    wanted = plan.actor.skeleton or poses.skeleton
    if poses.skeleton.names != wanted.names:
        raise SmartSocketsError(f"the motion is on the {poses.skeleton.name} skeleton, but the clip on {wanted.name}")
    if len(poses) != plan.frame_count:
        raise SmartSocketsError(
            f"the motion has {len(poses):,} frames, but the clip has {plan.frame_count:,}; was it made for this clip, "
            "and is its frame rate right (--fps)?"
        )
    if not (np.isfinite(poses.root_positions).all() and np.isfinite(poses.local_rotations).all()):
        raise SmartSocketsError("the motion holds a number that is NaN or infinite")
    if poses.skeleton is not wanted and wanted.name in SMPL_FAMILY:
        plan = replace(plan, actors=(replace(plan.actor, keys=keys_for(poses.skeleton, plan.actor)),))
    return Comparison(plan=plan, poses_world=poses, changed_limits=limits or {})


def _faults(code: str, series: Series) -> Iterator[Fault]:
    shares = np.nan_to_num(series.shares)
    others = np.array([None] * len(shares) if series.others is None else series.others, object)
    by_obstacle = series.is_split_by_obstacle
    for other in dict.fromkeys(others[shares > 1]) if by_obstacle else (None,):
        own = np.where(others == other, shares, 0.0) if by_obstacle else shares
        for first, last in runs(own > 1, _ONE_FAULT_ACROSS):
            yield _fault(code, series, first + int(own[first : last + 1].argmax()), first, last)


def _fault(code: str, series: Series, frame: int, first: int, last: int) -> Fault:
    return Fault(
        code=code,
        cause=MOTION_CHECKS[code].cause,
        part=series.part,
        obstacle=series.other_at(frame),
        value=float(series.values[frame]),
        limit=series.limit_at(frame),
        frame=frame,
        first_frame=first,
        last_frame=last,
    )
