"""Frames of a body against what stays put, and against one rigid thing that moves: a chair, a door or a drawer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import inverted, transform_points
from ...body.ik import PoseBatch
from ...body.pose import Pose
from ...body.rig import Rig
from ...plan.track import Track
from ...scene.obstacles import Obstacles
from ...solver.check import Readings
from ...solver.checks.crossing import Crossing
from ...solver.checks.surfaces import Penetration
from ...solver.judge import Judge
from ...solver.limits import Limits
from ...solver.reasons import Reason
from .passage import PAST_THE_ENDS, misses_of


class Finding(NamedTuple):
    """The worst of some frames. `miss` is the metres by which it is past its limit, and zero if all are clear."""

    miss: float
    reason: Reason | None
    pose_stance: Pose | None
    measured: Mapping[str, tuple[float, float]]
    """The most that each `code:part` reads on any frame, and its limit."""
    move: int = 0
    frame: int = 0


@dataclass(frozen=True, eq=False)
class Passing:
    """Both sets of obstacles share a stance frame. `moves` (T, 4, 4) take the moving thing from where they have it.

    Depths are held to the limits of `code`, or to those of the accepted pose, the one frame `key`.
    """

    rig: Rig
    limits: Limits
    code: str
    fixed: Obstacles
    moving: Obstacles | None
    key: Track
    hooked: str | None = None
    """A hand round a handle of what moves. The line from its wrist to its fingertips may pass through that."""
    _readings: WeakKeyDictionary[PoseBatch, dict[tuple[Judge, bytes], Readings]] = field(
        default_factory=WeakKeyDictionary
    )

    @cached_property
    def judges(self) -> list[tuple[Judge, Floats]]:
        """For what stays put and then for what moves, each with the readings that it allows."""
        judges = self._judges
        at_the_key = _most(
            dict(zip(_names(one), own, strict=True)) for one, own in zip(judges, self.key_readings, strict=True)
        )
        return [
            (judge, np.maximum(judge.limits, [at_the_key[name] + PAST_THE_ENDS for name in _names(judge)]))
            for judge in judges
        ]

    @cached_property
    def key_readings(self) -> list[Floats]:
        """Each judge's, of the accepted pose."""
        key = self.key.solved(self.rig)
        return [judge.measure(key).values[0] for judge in self._judges]

    @cached_property
    def _judges(self) -> list[Judge]:
        return [self._judge_of(one) for one in (self.fixed, self.moving) if one is not None]

    def readings(self, judge: Judge, poses: PoseBatch, moves: Floats) -> Readings:
        """The moving thing's judge has it unmoved, so the poses are taken back with it. They must not change."""
        is_moving = judge.obstacles is self.moving
        known = self._readings.setdefault(poses, {})
        if (key := (judge, moves.tobytes() if is_moving else b"")) not in known:
            known[key] = judge.measure(poses.transformed(inverted(moves)) if is_moving else poses)
        return known[key]

    def finding(self, poses: PoseBatch, moves: Floats) -> Finding:
        findings = [self._judged(judge, allowed, poses, moves) for judge, allowed in self.judges]
        measured = _most(finding.measured for finding in findings)
        return max(findings, key=lambda finding: finding.miss)._replace(measured=measured)

    def _judge_of(self, obstacles: Obstacles) -> Judge:
        """Only a floor that is modelled counts, since the feet may step off a rug that the frame stands on."""
        depth = Penetration(self.rig, obstacles, self.limits, self.code, with_floor=False)
        parts = [part for part in self.rig.skeleton.parts if part != self.hooked] if self.hooked else []
        crossing = Crossing(self.rig, obstacles, self.limits, parts if obstacles is self.moving else ())
        return Judge([depth, crossing], obstacles, own=())

    def _judged(self, judge: Judge, allowed: Floats, poses: PoseBatch, moves: Floats) -> Finding:
        readings = self.readings(judge, poses, moves)
        most = readings.values.max(axis=0).tolist()
        measured = dict(zip(_names(judge), zip(most, allowed.tolist(), strict=True), strict=True))
        past = misses_of(judge, readings.values, allowed)
        if past.max() <= 0:
            return Finding(0.0, None, None, measured)
        # A depth says more than the bone that it makes cross.
        depths_past = past * [criterion.code == self.code for criterion in judge.criteria]
        worst = (depths_past if depths_past.max() > 0 else past).argmax()
        frame, column = map(int, np.unravel_index(worst, past.shape))
        point = readings.points[frame, column]
        if judge.obstacles is self.moving:
            point = transform_points(moves[frame], point)
        reason = replace(
            Reason.of(judge.criteria[column].code, part=judge.criteria[column].part),
            obstacle=judge.obstacles.name(readings.obstacles[frame, column]),
            point_world=vec3(transform_points(self.fixed.frame_to_world, point)),
            value=float(readings.values[frame, column]),
            limit=float(allowed[column]),
        )
        return Finding(float(past.max()), reason, poses.pose(frame), measured, frame=frame)


def _names(judge: Judge) -> list[str]:
    return [f"{criterion.code}:{criterion.part}" for criterion in judge.criteria]


def _most(tables: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    most: dict[str, Any] = {}
    for name, value in (item for table in tables for item in table.items()):
        most[name] = max(value, most.get(name, value))
    return most
