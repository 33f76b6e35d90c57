"""Bending a way in round what is near, and checking the whole body on each of its frames."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, groupby
from weakref import WeakKeyDictionary

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.curves import smooth_step
from ...base.keeping import make_room
from ...base.stepwise import Stepwise
from ...body.hands import HANDS
from ...body.ik import PoseBatch
from ...body.poses import Poses
from ...plan.feet import keep_feet_in_reach, smoothly_above
from ...plan.track import Track
from ...solver.check import Check
from ...solver.checks.crossing import Crossing
from ...solver.checks.self_collision import SelfCollision
from ...solver.checks.surfaces import Penetration
from ...solver.definition import Cause
from ...solver.detours import Span, avoid
from ...solver.judge import Judge
from ..fitting.softness import BEARING_PARTS
from ..ways.passage import FADE, misses_of
from ..ways.passing import Finding, Passing
from ..ways.shapes import Curve
from .moves import Kind, Move, joined
from .scenery import Scenery
from .stations import matrices_of

_CODES = {True: "way_down", False: "way_in"}  # by whether the hips are going down
_UNWEIGHTING_PASSES = 2
_SEAT_UNDER_HIPS = 0.08
_MAY_SINK = 0.026
_RISE_A_DEPTH = 1.3  # a thigh rises less at the seat's edge than the hips do
_MOST_RISE = 0.035
_BATCHES_KEPT = 12


@dataclass(frozen=True, eq=False)
class Scrutiny:
    """A part may go as deep as the accepted key pose, the one frame `key`, has it."""

    scenery: Scenery
    key: Track
    _findings: WeakKeyDictionary[Track, Finding] = field(default_factory=WeakKeyDictionary)
    _batches: dict[bytes, PoseBatch] = field(default_factory=dict)

    def judge(self, moves: Sequence[Move]) -> Finding:
        findings = [self.judge_move(move)._replace(move=number) for number, move in enumerate(moves)]
        measured: dict[str, tuple[float, float]] = {}
        for name, pair in (item for finding in findings for item in finding.measured.items()):
            measured[name] = max(pair, measured.get(name, pair), key=lambda one: one[0] - one[1])
        measured = {name: pair for name, pair in measured.items() if name.startswith(tuple(_CODES.values()))}
        return max(findings, key=lambda finding: finding.miss)._replace(measured=measured)

    def judge_move(self, move: Move) -> Finding:
        """A move's track must not change once it has been judged."""
        if move.curve.track not in self._findings:
            self._findings[move.curve.track] = self._judged(move)
        return self._findings[move.curve.track]

    def _judged(self, move: Move) -> Finding:
        poses = self._solved(move.curve.track)
        finding = self._passings[_CODES[move.kind is Kind.LOWER]].finding(poses, matrices_of(move.chair))
        if finding.reason is not None and finding.reason.obstacle in self.scenery.own:
            return finding._replace(reason=replace(finding.reason, cause=Cause.BAD_SOCKET))
        return finding

    def misses(self, kind: Kind, track: Track, chair: Floats, parts: Sequence[str]) -> Floats:
        """How far the worst of some parts is past its limit on each frame. `chair` is stations (T, 3), or one."""
        poses = self._solved(track)
        worst = np.zeros(len(track))
        passing = self._passings[_CODES[kind is Kind.LOWER]]
        for judge, allowed in passing.judges:
            counts = [criterion.part in parts for criterion in judge.criteria]
            values = passing.readings(judge, poses, matrices_of(np.broadcast_to(chair, (len(track), 3)))).values
            worst = np.maximum(worst, misses_of(judge, values, allowed)[:, counts].max(axis=1))
        return worst

    def unweight(self, kind: Kind, track: Track, chair: Floats, freedom: Floats) -> None:
        """In place: the hips rise off the seat, as far as keeps them from sinking deeper than the key pose."""
        passing = self._passings[_CODES[kind is Kind.LOWER]]
        judge, _ = passing.judges[-1]
        bearing = [one.part in BEARING_PARTS and one.code in _CODES.values() for one in judge.criteria]
        key_depth = passing.key_readings[-1][bearing].max()
        risen = np.zeros(len(track))
        for _ in range(_UNWEIGHTING_PASSES):
            readings = passing.readings(judge, self._solved(track), matrices_of(chair))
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
            if result and result[-1] is not moves[len(result) - 1]:  # it may have been bent right to its end
                curve.track.ease_from(result[-1].end, min(2 * FADE, len(curve.track) - 1))
                group = _cut(curve, group)
            freedom = _freedom(len(curve.track), is_first=not result, is_last=len(result) + len(group) == len(moves))
            busy = tuple(move.hand for move in group if move.hand)
            span = Span(scenery.rig, obstacles, scenery.situation.limits, freedom, curve.aloft, busy)
            detoured = _cut(curve, group) if (yield from avoid(curve.track, span)) else group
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

    def _solved(self, track: Track) -> PoseBatch:
        """A move is screened, unweighted and judged in turn, and seldom changes in between."""
        contents = b"".join(one.tobytes() for one in (track.goals.table, track.turns, track.reference))
        if contents not in self._batches:
            make_room(self._batches, _BATCHES_KEPT)
            self._batches[contents] = track.solved(self.scenery.rig)
        return self._batches[contents]

    @cached_property
    def _passings(self) -> dict[str, Passing]:
        scenery = self.scenery
        limits = scenery.situation.limits
        codes = _CODES.values()
        return {code: Passing(scenery.rig, limits, code, scenery.fixed, scenery.moving, self.key) for code in codes}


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
