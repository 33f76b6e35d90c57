"""Bending a track around obstacles. Each frame tries a few nudges, and the cheapest smooth sequence of them wins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..base.arrays import Floats, Ints
from ..base.stepwise import Stepwise
from ..body.goals import Goals
from ..body.ik import solve
from ..body.rig import Rig
from ..plan.track import FEET, HANDS, Track, about_up
from ..scene.obstacles import Obstacles
from .check import Criterion
from .checks.self_collision import SelfCollision
from .checks.surfaces import Touch, Touching
from .limits import Limits

_PASSES = (1.0, 0.5, 1.6, 0.3, 0.8)  # how large each one's nudges are
_LEVELS = np.array([0.35, 0.8, 1.5, 2.6])
_LOOK_AHEAD, _SMOOTHING, _WINDOW = 3, 2.0, 14  # frames
_ARM_CLEARANCE, _MARGIN, _DEPTH_SCALE = 0.006, 0.003, 0.003
_COST_OF_FAILING, _COST_OF_CHANGING = 20.0, 12.0


@dataclass(frozen=True, eq=False)
class Span:
    """Frames between two key poses, with the same obstacles and the same hands `busy` holding something.

    `freedom` (T,) falls to zero at a key pose, and `aloft` (T, 2) is zero for a planted foot.
    """

    rig: Rig
    obstacles: Obstacles
    limits: Limits
    freedom: Floats
    aloft: Floats
    busy: tuple[str, ...]

    @property
    def free_hands(self) -> tuple[str, ...]:
        return tuple(hand for hand in HANDS if hand not in self.busy)

    @cached_property
    def _checks(self) -> tuple[Touching, SelfCollision]:
        skeleton = self.rig.skeleton
        touches = [
            Touch(
                Criterion("penetration", part, self.limits.of("penetration", part), 0, 1),
                skeleton.spheres_of(part),
                (0, 0, 0),
                np.pi,
            )
            for part in skeleton.parts
        ]
        return Touching(self.obstacles, touches, _ARM_CLEARANCE), SelfCollision(self.rig, self.limits)

    def costs(self, table: Floats) -> dict[str, Floats]:
        """For each pose (N,): what the trunk, each leg and each arm cost."""
        poses, (scene, body) = solve(self.rig, Goals(table)), self._checks
        costs = {group: np.zeros(len(table)) for group in ("trunk", *FEET, *HANDS)}
        depths = np.c_[-scene.measure(poses).values, body.measure(poses).values]
        for criterion, depth in zip((*scene.criteria, *body.criteria), depths.T, strict=True):
            group = _group_of(criterion.part)
            is_clear = criterion.code == "penetration" and group in self.free_hands
            strain = (
                np.maximum(depth - (-_ARM_CLEARANCE if is_clear else criterion.limit - 2 * _MARGIN), 0) / _DEPTH_SCALE
            )
            fails = (depth > criterion.limit - _MARGIN / 2) * (1.0 if criterion.code == "penetration" else 0.2)
            costs[group] += (0.3 if is_clear else 1.0) * strain + _COST_OF_FAILING * fails
        for name, limb in self.rig.skeleton.limbs.items():  # a foot or a busy hand that falls short would slide
            short = np.linalg.norm(poses.host_positions[:, limb.end] - Goals(table).limbs[name].position, axis=1)
            costs[name] += np.maximum(short - 0.004, 0) / (0.03 if name in self.free_hands else 0.005)
        return costs


def avoid(track: Track, span: Span) -> Stepwise[None]:
    """In place."""
    for scale in _PASSES:
        costs = span.costs(track.table())
        if max((cost * (span.freedom > 0)).max() for cost in costs.values()) < _COST_OF_FAILING / 5:
            return
        knobs = _Knobs(track, span, scale * span.rig.skeleton.size)
        rigid = ("trunk", *FEET, *span.busy)
        _nudge(track, span, [(knobs.trunk(), {group: 1.0 if group in rigid else 0.1 for group in costs})])
        yield "Keeping clear of the furniture"
        _nudge(track, span, [(knobs.leg(foot), {foot: 1.0}) for foot in FEET])
        _nudge(track, span, [(knobs.arm(hand), {hand: 1.0}) for hand in HANDS])
        yield "Keeping clear of the furniture"


def _group_of(part: str) -> str:
    side, _, limb = part.partition("_")
    return "trunk" if not limb else f"{side}_hand" if limb in ("arm", "forearm", "hand") else f"{side}_foot"


class _Knobs:
    """Each knob is a change to the goals' table (T, ...) of about the same awkwardness."""

    def __init__(self, track: Track, span: Span, scale: float) -> None:
        self._span, self._scale, self._shape = span, scale, track.goals.table.shape
        self._axes = about_up(track.goals.root.angles[:, 0]).transpose(2, 0, 1)

    def trunk(self) -> Iterator[Floats]:
        for axis, metres in zip(self._axes, (0.025, 0.02, 0.03), strict=True):
            knob = self._new()
            for position in (knob.root.position, *(knob.limbs[hand].position for hand in self._span.free_hands)):
                position[:] = metres * axis
            yield self._scaled(knob)
        bow, twist = self._new(), self._new()
        bow.root.angles[:, 1], bow.root.spine[:, 0], bow.root.neck[:, 0] = 0.1, 0.06, -0.08
        twist.root.spine[:, 1], twist.root.neck[:, 1] = 0.2, -0.2
        yield from map(self._scaled, (bow, twist))

    def leg(self, foot: str) -> Iterator[Floats]:
        aloft = ndimage.minimum_filter1d(self._span.aloft[:, FEET.index(foot)], 3)
        for axis in self._axes:
            knob = self._new()
            knob.limbs[foot].position[:] = 0.04 * aloft[:, None] * axis
            yield self._scaled(knob)
        knee = self._new()
        knee.limbs[foot].pole[:] = 0.2 * self._axes[0]
        yield self._scaled(knee)

    def arm(self, hand: str) -> Iterator[Floats]:
        left, up, ahead = self._axes
        inward = left * (-1 if hand == "left_hand" else 1)
        directions = (
            left,
            up,
            ahead,
            up + ahead,
            ahead + 0.8 * inward + 0.5 * up,
            0.9 * inward - ahead + 0.3 * up,
            up - inward,
        )
        for direction in () if hand in self._span.busy else directions:
            knob = self._new()
            knob.limbs[hand].position[:] = 0.06 * direction
            yield self._scaled(knob)
        for direction in (left, up):
            elbow = self._new()
            elbow.limbs[hand].pole[:] = 0.35 * direction
            yield self._scaled(elbow)

    def _new(self) -> Goals:
        return Goals(np.zeros(self._shape))

    def _scaled(self, knob: Goals) -> Floats:
        return self._scale * self._span.freedom[:, None, None, None] * knob.table


def _nudge(track: Track, span: Span, tasks: Sequence[tuple[Iterator[Floats], dict[str, float]]]) -> None:
    """Tasks are knobs, and the weights of the costs that they answer for. They share one batch."""
    table = track.table()
    before = span.costs(table)
    troubled = [
        (knobs, weights) for knobs, weights in tasks if (_weighed(before, weights) * (span.freedom > 0)).max() > 3
    ]
    if not troubled:
        return
    trouble = np.any([_weighed(before, weights) > 1 for _, weights in troubled], axis=0)
    rows = np.flatnonzero(ndimage.maximum_filter1d(trouble, 2 * _WINDOW + 1))
    knob_sets = [np.array(list(knobs)) for knobs, _ in troubled]
    count = max(map(len, knob_sets))
    options = np.r_[np.zeros((1, count)), np.kron(np.eye(count), np.r_[_LEVELS, -_LEVELS][:, None])]
    nudges = sum(np.tensordot(options[:, : len(knobs)], knobs[:, rows], 1) for knobs in knob_sets)
    tried = span.costs((table[rows] + nudges).reshape(-1, *table.shape[1:]))
    changes = []
    for knobs, (_, weights) in zip(knob_sets, troubled, strict=True):
        costs = np.tile(np.where(options.any(axis=1), np.inf, 0.0), (len(table), 1))
        costs[rows] = ndimage.maximum_filter1d(
            _weighed(tried, weights).reshape(len(options), -1).T, 2 * _LOOK_AHEAD + 1, axis=0
        )
        chosen = ndimage.gaussian_filter1d(options[_cheapest_way(costs, options)], _SMOOTHING, axis=0, mode="nearest")
        changes.append(np.einsum("tk,kt...->t...", chosen[:, : len(knobs)], knobs))
    after = span.costs(table + sum(changes))
    for change, (_, weights) in zip(changes, troubled, strict=True):
        if _weighed(after, weights).sum() < _weighed(before, weights).sum():
            track.goals.table[:] += change


def _weighed(costs: dict[str, Floats], weights: dict[str, float]) -> Floats:
    return np.sum([weight * costs[group] for group, weight in weights.items()], axis=0)


def _cheapest_way(costs: Floats, options: Floats) -> Ints:
    """Viterbi's algorithm over frames (T,) and options (K,)."""
    changing = _COST_OF_CHANGING * ((options[:, None] - options) ** 2).sum(axis=2)
    costs = costs + 0.5 * (options**2).sum(axis=1)
    total, came_from = costs[0], np.zeros(costs.shape, int)
    for frame in range(1, len(costs)):
        ways = total[:, None] + changing
        came_from[frame], total = ways.argmin(axis=0), ways.min(axis=0) + costs[frame]
    way = [int(total.argmin())]
    for frame in range(len(costs) - 1, 0, -1):
        way.append(came_from[frame, way[-1]])
    return np.array(way[::-1])
