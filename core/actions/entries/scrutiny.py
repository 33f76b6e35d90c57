"""Bending a way in round what is near, and checking the whole body on each of its frames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np

from ...base.arrays import Bools, Floats, vec3
from ...base.coordinates import transform_points
from ...base.curves import smooth_step
from ...base.stepwise import Stepwise
from ...body.hands import HANDS
from ...body.ik import PoseBatch
from ...body.pose import Pose
from ...body.poses import Poses
from ...plan.feet import keep_feet_in_reach, smoothly_above
from ...plan.track import Track
from ...scene.obstacles import Obstacles
from ...solver.check import Check
from ...solver.checks.crossing import Crossing
from ...solver.checks.self_collision import SelfCollision
from ...solver.checks.surfaces import Penetration
from ...solver.definition import Cause
from ...solver.detours import Span, avoid
from ...solver.judge import Judge
from ...solver.reasons import Reason
from ..fitting.softness import BEARING_PARTS
from ..ways.passage import FADE, PAST_THE_ENDS, misses_of
from ..ways.shapes import Curve
from .moves import Kind, Move, joined
from .scenery import Scenery
from .stations import ORIGIN, matrices_of, seen_from

_CODES = {True: "way_down", False: "way_in"}  # by whether the hips are going down
_UNWEIGHTING_PASSES = 2
_SEAT_UNDER_HIPS = 0.08
_MAY_SINK = 0.026
_RISE_A_DEPTH = 1.3  # a thigh rises less at the seat's edge than the hips do
_MOST_RISE = 0.035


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
class Scrutiny:
    """A part may go as deep as the accepted key pose, the one frame `key`, has it."""

    scenery: Scenery
    key: Track

    def judge(self, moves: Sequence[Move]) -> Finding:
        findings = [self.judge_move(move)._replace(move=number) for number, move in enumerate(moves)]
        measured: dict[str, tuple[float, float]] = {}
        for name, pair in (item for finding in findings for item in finding.measured.items()):
            measured[name] = max(pair, measured.get(name, pair), key=lambda one: one[0] - one[1])
        measured = {name: pair for name, pair in measured.items() if name.startswith(tuple(_CODES.values()))}
        return max(findings, key=lambda finding: finding.miss)._replace(measured=measured)

    def judge_move(self, move: Move) -> Finding:
        poses = move.curve.track.poses(self.scenery.rig)
        code = _CODES[move.kind is Kind.LOWER]
        findings = [self._judged(judge, allowed, poses, move.chair) for judge, allowed in self._judges[code]]
        measured = {name: max(finding.measured[name] for finding in findings) for name in findings[0].measured}
        return max(findings, key=lambda finding: finding.miss)._replace(measured=measured)

    def misses(self, track: Track, chair: Floats, parts: Sequence[str]) -> Floats:
        """How far the worst of some parts is past its limit on each frame. `chair` is stations (T, 3), or one."""
        poses = track.poses(self.scenery.rig)
        worst = np.zeros(len(track))
        for judge, allowed in self._judges[_CODES[False]]:
            counts = [criterion.part in parts for criterion in judge.criteria]
            values = judge.measure(self._batch(judge, poses, np.broadcast_to(chair, (len(track), 3)))).values
            worst = np.maximum(worst, misses_of(judge, values, allowed)[:, counts].max(axis=1))
        return worst

    def unweight(self, track: Track, chair: Floats, freedom: Floats) -> None:
        """In place: the hips rise off the seat, as far as keeps them from sinking deeper than the key pose."""
        judge, _ = self._judges[_CODES[False]][-1]
        bearing = [one.part in BEARING_PARTS and one.code in _CODES.values() for one in judge.criteria]
        key_depth = judge.measure(self.key.solved(self.scenery.rig)).values[0, bearing].max()
        risen = np.zeros(len(track))
        for _ in range(_UNWEIGHTING_PASSES):
            readings = judge.measure(self._batch(judge, track.poses(self.scenery.rig), chair))
            is_under = (
                readings.points[..., 1] < track.goals.root.position[:, 1:2] - _SEAT_UNDER_HIPS * self.scenery.size
            )
            sunk = (readings.values * is_under)[:, bearing].max(axis=1) - max(key_depth, _MAY_SINK)
            rises = np.minimum(freedom * smoothly_above(np.maximum(_RISE_A_DEPTH * sunk, 0.0)), _MOST_RISE - risen)
            if not rises.any():
                return
            risen += rises
            track.goals.root.position[:, 1] += rises

    def fitness_as_keys(self, poses: Poses, chair_station: Floats) -> tuple[Bools, Bools]:
        """Whether each pose is clear of itself, and whether it is also as clear of the scene as a key pose must be."""
        scenery = self.scenery
        limits = scenery.situation.limits
        obstacles = scenery.obstacles(chair_station)
        batch = PoseBatch.of(scenery.rig, poses)
        with_the_scene: list[Check] = [
            Penetration(scenery.rig, obstacles, limits),
            Crossing(scenery.rig, obstacles, limits),
        ]
        judges = (Judge(checks, obstacles, own=()) for checks in ([SelfCollision(scenery.rig, limits)], with_the_scene))
        of_itself, of_the_scene = (~judge.excess(judge.measure(batch).values).any(axis=1) for judge in judges)
        return of_itself, of_itself & of_the_scene

    def bent(self, moves: Sequence[Move]) -> Stepwise[list[Move]]:
        """Moves among the same obstacles are bent as one. A detour is kept only if it is no worse."""
        result: list[Move] = []
        for _, grouped in groupby(moves, key=lambda move: move.chair[[0, -1]].tobytes()):
            group = list(grouped)
            curve = joined([move.curve for move in group])
            scenery = self.scenery
            obstacles = scenery.fixed if group[0].moves_the_chair else scenery.obstacles(group[0].chair[0])
            if result:  # the moves before these may have been bent right to their end
                curve.track.ease_from(result[-1].end, min(2 * FADE, len(curve.track) - 1))
            group = _cut(curve, group)
            freedom = _freedom(len(curve.track), is_first=not result, is_last=len(result) + len(group) == len(moves))
            busy = tuple(move.hand for move in group if move.hand)
            span = Span(scenery.rig, obstacles, scenery.situation.limits, freedom, curve.aloft, busy)
            yield from avoid(curve.track, span)
            detoured = _cut(curve, group)
            result += detoured if self.judge(detoured).miss <= self.judge(group).miss else group
        return result

    def grounded(self, moves: Sequence[Move]) -> list[Move]:
        """With the hips low enough for the feet to reach the floor."""
        curve = joined([move.curve for move in moves])
        stays_down = [[move.curve.stays_down] * (len(move.curve.track) - bool(n)) for n, move in enumerate(moves)]
        freedom = _freedom(len(curve.track), is_first=True, is_last=True) * np.concatenate(stays_down)
        free_hands = tuple(hand for hand in HANDS if all(hand != move.hand for move in moves))
        keep_feet_in_reach(curve.track, self.scenery.rig.skeleton, freedom, free_hands)
        return _cut(curve, moves)

    @cached_property
    def _judges(self) -> dict[str, list[tuple[Judge, Floats]]]:
        """For each code: what stays put and then the chair, each with the depths that it allows."""
        scenery = self.scenery
        key = self.key.solved(scenery.rig)
        found: dict[str, list[tuple[Judge, Floats]]] = {}
        for code in _CODES.values():
            judges = [self._judge_of(one, code) for one in (scenery.fixed, scenery.moving) if one is not None]
            at_the_key = np.max([judge.measure(key).values[0] for judge in judges], axis=0)
            found[code] = [(judge, np.maximum(judge.limits, at_the_key + PAST_THE_ENDS)) for judge in judges]
        return found

    def _judge_of(self, obstacles: Obstacles, code: str) -> Judge:
        """Only a floor that is modelled counts, since the feet may step off a rug that the frame stands on."""
        rig = self.scenery.rig
        limits = self.scenery.situation.limits
        depth = Penetration(rig, obstacles, limits, code, with_floor=False)
        return Judge([depth, Crossing(rig, obstacles, limits)], obstacles, own=())

    def _batch(self, judge: Judge, poses: Poses, chair: Floats) -> PoseBatch:
        """The chair's own judge has it at the origin, so the poses are taken there with it."""
        if judge.obstacles is self.scenery.moving:
            poses = poses.transformed(matrices_of(seen_from(chair, ORIGIN)))
        return PoseBatch.of(self.scenery.rig, poses)

    def _judged(self, judge: Judge, allowed: Floats, poses: Poses, chair: Floats) -> Finding:
        readings = judge.measure(self._batch(judge, poses, chair))
        most = readings.values.max(axis=0).tolist()
        names = [f"{criterion.code}:{criterion.part}" for criterion in judge.criteria]
        measured = dict(zip(names, zip(most, allowed.tolist(), strict=True), strict=True))
        past = misses_of(judge, readings.values, allowed)
        if past.max() <= 0:
            return Finding(0.0, None, None, measured)
        # A depth says more than the bone that it makes cross.
        depths_past = past * [criterion.code in _CODES.values() for criterion in judge.criteria]
        frame, column = map(
            int, np.unravel_index((depths_past if depths_past.max() > 0 else past).argmax(), past.shape)
        )
        point = readings.points[frame, column]
        if judge.obstacles is self.scenery.moving:
            point = transform_points(matrices_of(chair[frame]), point)
        reason = replace(
            Reason.of(judge.criteria[column].code, part=judge.criteria[column].part),
            obstacle=judge.obstacles.name(readings.obstacles[frame, column]),
            point_world=vec3(transform_points(self.scenery.stance_to_world, point)),
            value=float(readings.values[frame, column]),
            limit=float(allowed[column]),
        )
        if reason.obstacle in self.scenery.own:
            reason = replace(reason, cause=Cause.BAD_SOCKET)
        return Finding(float(past.max()), reason, poses[frame], measured, frame=frame)


def _freedom(count: int, is_first: bool, is_last: bool) -> Floats:
    """A walk ends in whatever the first move begins with, and only the last one has a pose to meet."""
    frames = np.arange(count)
    return np.where(is_last, smooth_step(frames[::-1] / FADE), 1.0) * np.where(
        is_first, 1.0, smooth_step(frames / FADE)
    )


def _cut(curve: Curve, moves: Sequence[Move]) -> list[Move]:
    """The inverse of joining their curves."""
    firsts = accumulate((len(move.curve.track) - 1 for move in moves), initial=0)
    return [
        move._replace(curve=move.curve._replace(track=curve.track.rows(first + np.arange(len(move.curve.track)))))
        for move, first in zip(moves, firsts, strict=False)
    ]
