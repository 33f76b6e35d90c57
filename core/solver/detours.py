"""Bending a track around obstacles. Frames try a few nudges of their goals, and the cheapest smooth sequence wins.

A track's poses come from the same IK, and are put to the same checks, as those of a search.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.curves import blurred, cheapest_sequence, running_max, running_min
from ..base.stepwise import Stepwise
from ..body.goals import Goals
from ..body.hands import HANDS
from ..body.rig import Rig
from ..plan.track import FEET, Track, about_up
from ..scene.obstacles import Obstacles
from .checks.self_collision import SelfCollision
from .checks.surfaces import Penetration
from .limits import Limits

_TRUNK = "trunk"
_GROUPS = (_TRUNK, *FEET, *HANDS)
_PASSES = (1.0, 0.5, 1.6, 0.3, 0.8)  # how large each one's nudges are
_LEVELS = np.array([0.35, 0.8, 1.5, 2.6])
_BLOCK = 4  # frames that share a nudge, which is tried on the worst of them
_BLOCKS_AROUND = 3
_SMOOTHING = 2.5  # frames
_ARM_CLEARANCE = 0.006
_MARGIN = 0.003
_DEPTH_SCALE = 0.003
_ROUTE_MARGIN = 0.012  # smoothing a nudge may take the hips a little further
_ASTRAY_SCALE = 0.0002
_MAY_FALL_SHORT = 0.004
_ELBOW_MAY_RISE = 0.02
_COST_OF_FAILING = 20.0
_COST_OF_CHANGING = 12.0
_COST_OF_A_NUDGE = 0.5
_CLEAR_UNDER = 4.0
_WORTH_A_NUDGE_FROM = 3.0
_TROUBLED_FROM = 1.0
_BRUSHING_WEIGHT = 0.3
_OWN_BODY_WEIGHT = 0.2
_FREE_ARM_WEIGHT = 0.1  # in a nudge of the trunk

# One unit of each nudge, in an adult's metres or in radians.
_HIP_SHIFTS = (0.025, 0.02, 0.03)
_FOOT_SHIFT = 0.04
_HAND_SHIFT = 0.06
_KNEE_SWIVEL = 0.2
_ELBOW_SWIVEL = 0.35
_TWIST = 0.2
_BOW = 0.1


@dataclass(frozen=True, eq=False)
class Span:
    """Frames between two poses, with the same obstacles and the same hands `busy` holding something.

    `freedom` (T,) falls to zero at a pose that must be met, and `aloft` (T, 2) is zero for a planted foot.
    """

    rig: Rig
    obstacles: Obstacles
    limits: Limits
    freedom: Floats
    aloft: Floats
    busy: tuple[str, ...]
    route: Floats | None = None
    """Spots (T, 3) that `check` will hold the hips to, seen from above."""

    @property
    def free_hands(self) -> tuple[str, ...]:
        return tuple(hand for hand in HANDS if hand not in self.busy)

    def costs(self, track: Track, frames: Ints | slice = slice(None)) -> dict[str, Floats]:
        """For each pose (N,), which stands for one of `frames`: what the trunk, each leg and each arm cost."""
        poses = track.solved(self.rig)
        costs = self._pricing.costs(np.hstack([check.measure(poses).values for check in self._checks]))
        for name, limb in self.rig.skeleton.limbs.items():  # a foot or a busy hand that falls short would slide
            short = np.linalg.norm(poses.host_positions[:, limb.end] - track.goals.limbs[name].position, axis=1)
            costs[name] += np.maximum(short - _MAY_FALL_SHORT, 0) / (0.03 if name in self.free_hands else 0.005)
        for hand in self.free_hands:  # an elbow over both shoulder and wrist may clear things, but it flaps
            arm = self.rig.skeleton.limbs[hand]
            shoulder, elbow, wrist = poses.host_positions[:, [arm.upper, arm.lower, arm.end], 1].T
            costs[hand] += np.maximum(elbow - np.maximum(shoulder, wrist) - _ELBOW_MAY_RISE, 0) / _DEPTH_SCALE
        if self.route is not None:
            astray = np.linalg.norm((track.goals.root.position - self.route[frames])[:, ::2], axis=1)
            costs[_TRUNK] += np.maximum(astray - self.limits.of("root") + _ROUTE_MARGIN, 0) / _ASTRAY_SCALE
        return costs

    @cached_property
    def _checks(self) -> tuple[Penetration, SelfCollision]:
        scene = Penetration(self.rig, self.obstacles, self.limits, margin=_ARM_CLEARANCE)
        return scene, SelfCollision(self.rig, self.limits)

    @cached_property
    def _pricing(self) -> "_Pricing":
        scene, body = self._checks
        criteria = [*scene.criteria, *body.criteria]
        groups = np.array([_group_of(criterion.part) for criterion in criteria])
        limits = np.array([criterion.limit for criterion in criteria])
        is_scene = np.arange(len(criteria)) < len(scene.criteria)
        is_free = is_scene & np.isin(groups, self.free_hands)  # an arm that could be anywhere should not brush things
        return _Pricing(
            costly_from=np.where(is_free, -_ARM_CLEARANCE, limits - 2 * _MARGIN),
            slopes=np.where(is_free, _BRUSHING_WEIGHT, 1.0) / _DEPTH_SCALE,
            failing_from=limits - _MARGIN / 2,
            penalties=_COST_OF_FAILING * np.where(is_scene, 1.0, _OWN_BODY_WEIGHT),
            membership=(np.array(_GROUPS)[:, None] == groups).astype(float),
        )


class _Pricing(NamedTuple):
    """What each criterion's depth (K,) costs, and which group (G, K) pays."""

    costly_from: Floats
    slopes: Floats
    failing_from: Floats
    penalties: Floats
    membership: Floats

    def costs(self, depths: Floats) -> dict[str, Floats]:
        each = self.slopes * np.maximum(depths - self.costly_from, 0.0) + self.penalties * (depths > self.failing_from)
        return dict(zip(_GROUPS, self.membership @ each.T, strict=True))


@dataclass(frozen=True, eq=False)
class _Nudging:
    """Changes to a track's table, and the weights of the costs that they answer for."""

    make: Callable[[], Iterator[Floats]]
    weights: Mapping[str, float]

    @cached_property
    def nudges(self) -> Floats:
        """(K, T, ...)"""
        return np.array(list(self.make()))

    def cost(self, costs: Mapping[str, Floats]) -> Floats:
        return np.sum([weight * costs[group] for group, weight in self.weights.items()], axis=0)


def avoid(track: Track, span: Span) -> Stepwise[bool]:
    """In place. It returns whether the track has changed."""
    before = track.goals.table.copy()
    costs = span.costs(track)
    rigid = (_TRUNK, *FEET, *span.busy)
    for number, scale in enumerate(_PASSES):
        # A free arm first tries to get clear by itself, so that the hips stay on their route.
        trunk_weights = {group: 1.0 if group in rigid else _FREE_ARM_WEIGHT * (number > 0) for group in costs}
        if max((cost * (span.freedom > 0)).max() for cost in costs.values()) < _CLEAR_UNDER:
            break
        nudges = _Nudges(track, span, scale * span.rig.skeleton.size)
        costs = _mend(track, span, costs, [_Nudging(nudges.trunk, trunk_weights)])
        yield "Keeping clear of the furniture"
        costs = _mend(track, span, costs, [_Nudging(partial(nudges.leg, foot), {foot: 1.0}) for foot in FEET])
        yield "Keeping clear of the furniture"
        costs = _mend(track, span, costs, [_Nudging(partial(nudges.arm, hand), {hand: 1.0}) for hand in HANDS])
        yield "Keeping clear of the furniture"
    return not np.array_equal(before, track.goals.table)


def _group_of(part: str) -> str:
    side, _, limb = part.partition("_")
    return _TRUNK if not limb else f"{side}_hand" if limb in ("arm", "forearm", "hand") else f"{side}_foot"


class _Nudges:
    """Each is a change to the goals' table (T, ...) of about the same awkwardness."""

    def __init__(self, track: Track, span: Span, scale: float) -> None:
        self._span = span
        self._scale = scale
        self._shape = track.goals.table.shape
        self._axes = about_up(track.headings).transpose(2, 0, 1)

    def trunk(self) -> Iterator[Floats]:
        for axis, metres in zip(self._axes, _HIP_SHIFTS, strict=True):
            shift = self._new()
            shift.root.position[:] = metres * axis
            for hand in self._span.free_hands:
                shift.limbs[hand].position[:] = metres * axis
            yield self._scaled(shift)
        bow = self._new()
        bow.root.angles[:, 1] = _BOW
        bow.root.spine[:, 0] = 0.6 * _BOW
        bow.root.neck[:, 0] = -0.8 * _BOW
        yield self._scaled(bow)
        twist = self._new()
        twist.root.spine[:, 1] = _TWIST
        twist.root.neck[:, 1] = -_TWIST
        yield self._scaled(twist)

    def leg(self, foot: str) -> Iterator[Floats]:
        aloft = running_min(self._span.aloft[:, FEET.index(foot)], 3)
        for axis in self._axes:
            shift = self._new()
            shift.limbs[foot].position[:] = _FOOT_SHIFT * aloft[:, None] * axis
            yield self._scaled(shift)
        knee = self._new()
        knee.limbs[foot].pole[:] = _KNEE_SWIVEL * self._axes[0]
        yield self._scaled(knee)

    def arm(self, hand: str) -> Iterator[Floats]:
        left, up, ahead = self._axes
        inward = left * (-1 if hand == "left_hand" else 1)
        over_the_lap = ahead + 0.8 * inward + 0.5 * up
        behind_the_back = 0.9 * inward - ahead + 0.3 * up
        directions = (left, up, ahead, up + ahead, over_the_lap, behind_the_back, up - inward)
        for direction in () if hand in self._span.busy else directions:
            shift = self._new()
            shift.limbs[hand].position[:] = _HAND_SHIFT * direction
            yield self._scaled(shift)
        for direction in (left, up):
            elbow = self._new()
            elbow.limbs[hand].pole[:] = _ELBOW_SWIVEL * direction
            yield self._scaled(elbow)

    def _new(self) -> Goals:
        return Goals(np.zeros(self._shape))

    def _scaled(self, change: Goals) -> Floats:
        return self._scale * self._span.freedom[:, None, None, None] * change.table


def _mend(track: Track, span: Span, before: dict[str, Floats], remedies: Sequence[_Nudging]) -> dict[str, Floats]:
    """In place. The remedies share one batch, and each is kept if it helps. It returns the track's new costs."""
    is_free = span.freedom > 0
    needed = [remedy for remedy in remedies if (remedy.cost(before) * is_free).max() > _WORTH_A_NUDGE_FROM]
    if not needed:
        return before
    trouble = np.max([remedy.cost(before) for remedy in needed], axis=0) * is_free
    by_block = np.pad(trouble, (0, -len(track) % _BLOCK), constant_values=-1.0).reshape(-1, _BLOCK)
    blocks = np.flatnonzero(running_max(by_block.max(axis=1) > _TROUBLED_FROM, 2 * _BLOCKS_AROUND + 1))
    rows = _BLOCK * blocks + by_block[blocks].argmax(axis=1)
    count = max(len(remedy.nudges) for remedy in needed)
    options = np.r_[np.zeros((1, count)), np.kron(np.eye(count), np.r_[_LEVELS, -_LEVELS][:, None])]
    changes = sum(np.tensordot(options[:, : len(remedy.nudges)], remedy.nudges[:, rows], 1) for remedy in needed)
    frames = np.tile(rows, len(options))
    tried = span.costs(_changed(track.rows(frames), np.reshape(changes, (-1, *track.goals.table.shape[1:]))), frames)

    chosen = []
    for remedy in needed:
        costs = np.tile(np.where(options.any(axis=1), np.inf, 0.0), (len(by_block), 1))
        costs[blocks] = running_max(remedy.cost(tried).reshape(len(options), -1).T, 3)
        amounts = np.repeat(options[_cheapest_way(costs, options)], _BLOCK, axis=0)[: len(track)]
        amounts = blurred(amounts, _SMOOTHING)
        chosen.append(np.einsum("tk,kt...->t...", amounts[:, : len(remedy.nudges)], remedy.nudges))
    after = span.costs(_changed(track, sum(chosen)))
    helps = [remedy.cost(after).sum() < remedy.cost(before).sum() for remedy in needed]
    track.goals.table[:] += sum(change for change, is_kept in zip(chosen, helps, strict=True) if is_kept)
    return after if all(helps) else span.costs(track) if any(helps) else before


def _changed(track: Track, change: Floats | int) -> Track:
    return replace(track, goals=Goals(track.goals.table + change))


def _cheapest_way(costs: Floats, options: Floats) -> Ints:
    """One of the options (K,) for each block (B,)."""
    changing = _COST_OF_CHANGING * ((options[:, None] - options) ** 2).sum(axis=2)
    return cheapest_sequence(_BLOCK * (costs + _COST_OF_A_NUDGE * (options**2).sum(axis=1)), changing)
