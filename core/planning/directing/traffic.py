"""The earliest frame on which a step can begin, among those that already have theirs.

Two people may use one place in either order. Whatever was moved by an earlier step, or is moved by this one, keeps the
order in which the steps were solved, since each was fitted to the room as the others left it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Vec3, vec3
from ...base.stepwise import Stepwise
from ...solver.sweeps import Gaps, boxes_meet
from .rehearsal import EVERY, Rehearsal, Timed

_PERSONAL_SPACE = 0.15  # between two people who both move
_CLEAR_OF_A_THING = 0.03
_FRAMES_AFTER_A_THING = 6
_HALF_A_ROW = EVERY // 2


class Booking(NamedTuple):
    """A step that has its frame. The person keeps its last pose `until` their next, and was in its first `since`."""

    actor: int
    rehearsal: Rehearsal
    start: int
    since: float
    until: float


class Opening(NamedTuple):
    start: int
    waits_for: int | None


class Meeting(NamedTuple):
    """No frame will do, because of an `actor`. `frame` counts from the step's first, and `part` may be a thing."""

    actor: int
    part: str
    depth: float
    point_world: Vec3
    frame: int
    is_at_rest: bool
    """The pose that the step ends in is itself in the way."""


class _Ban(NamedTuple):
    """Spans (N,) of frames on which the step may not begin, for pairs of rows that are too near."""

    firsts: Floats
    lasts: Floats
    actor: int
    own: Timed
    thing: str | None
    near: Gaps


@dataclass(eq=False)
class Traffic:
    """For one step. Two people may be `deepest` metres inside each other."""

    rehearsal: Rehearsal
    is_first: bool
    deepest: float

    def __post_init__(self) -> None:
        self._bans: list[_Ban] = []

    def may_meet(self, booking: Booking) -> bool:
        """A quick test, which most people of a large cast fail."""
        return bool(boxes_meet(self.rehearsal.bounds_world, booking.rehearsal.bounds_world, _PERSONAL_SPACE))

    def heeding(self, booking: Booking) -> Stepwise[None]:
        bans = yield from self._bans_by(booking)
        self._bans += [ban for ban in bans if len(ban.firsts)]

    def opening(self, at_once: int, after_a_wait: int) -> Opening | Meeting:
        """On the frame `at_once` if that is free, and otherwise no sooner than `after_a_wait`."""
        firsts, lasts = (np.concatenate([[], *(ban[side] for ban in self._bans)]) for side in (0, 1))
        actors = np.repeat([ban.actor for ban in self._bans], [len(ban.firsts) for ban in self._bans])
        start = at_once
        waits_for = None
        while (covering := np.flatnonzero((firsts <= start) & (start <= lasts))).size:
            longest = covering[lasts[covering].argmax()]
            if np.isinf(lasts[longest]):
                return self._meeting()
            start = max(int(lasts[longest]) + 1, after_a_wait)
            waits_for = int(actors[longest])
        return Opening(start, waits_for)

    def _bans_by(self, booking: Booking) -> Stepwise[list[_Ban]]:
        own = self.rehearsal
        other = booking.rehearsal
        assert own.body is not None and other.body is not None
        bans = [(yield from self._of_bodies(own.body, other.body, booking))]
        for thing in other.things.values():
            bans.append((yield from self._in_order(own.body, None, thing, booking)))
        for name, thing in own.things.items():
            for one in (other.body, *other.things.values()):
                bans.append((yield from self._in_order(thing, name, one, booking)))
            if np.isinf(booking.until):
                bans.append(self._pushed_into(thing, name, other.body, booking))
        return bans

    def _of_bodies(self, own: Timed, other: Timed, booking: Booking) -> Stepwise[_Ban]:
        near = yield from own.sweep.gaps_stepwise(other.sweep, _PERSONAL_SPACE)
        own_from, own_to = _spans(own, near.own_rows, 0, -np.inf if self.is_first else 0, np.inf)
        other_from, other_to = _spans(other, near.other_rows, booking.start, booking.since, booking.until)
        is_still = np.isin(near.own_rows, (0, len(own.sweep) - 1)) | np.isin(near.other_rows, (0, len(other.sweep) - 1))
        # The pose that a later step begins in was cleared when the step before ended in it.
        counts = np.where(is_still, near.gaps < -self.deepest, True) & (self.is_first | (near.own_rows > 0))
        return _Ban(
            (other_from - own_to)[counts], (other_to - own_from)[counts], booking.actor, own, None, _some(near, counts)
        )

    def _in_order(self, own: Timed, thing: str | None, other: Timed, booking: Booking) -> Stepwise[_Ban]:
        near = yield from own.sweep.gaps_stepwise(other.sweep, _CLEAR_OF_A_THING)
        lasts = booking.start + other.frames[near.other_rows] - own.frames[near.own_rows] + float(_FRAMES_AFTER_A_THING)
        if own.is_put_ready or (thing is None and self.is_first):  # it is there before the step begins
            lasts[(near.own_rows == 0) & (_depths(near, own, other, thing) > self.deepest)] = np.inf
        return _Ban(np.full(len(lasts), -np.inf), lasts, booking.actor, own, thing, near)

    def _pushed_into(self, own: Timed, thing: str, other: Timed, booking: Booking) -> _Ban:
        """A way out is the way in backwards, so it may take a chair back into someone who has come since."""
        rows = np.arange(len(own.sweep))
        near = own.sweep.gaps_to(other.sweep, 0.0, (rows, np.full_like(rows, len(other.sweep) - 1)))
        near = _some(near, _depths(near, own, other, thing) > 2 * self.deepest)
        for_ever = np.full(len(near.gaps), np.inf)
        return _Ban(-for_ever, for_ever, booking.actor, own, thing, near)

    def _meeting(self) -> Meeting:
        """With whoever comes first, at its deepest."""
        lasting = [(ban, _some(ban.near, np.isinf(ban.lasts))) for ban in self._bans if np.isinf(ban.lasts).any()]
        ban, near = min(lasting, key=lambda pair: pair[0].own.frames[pair[1].own_rows.min()])
        worst = near.gaps.argmin()
        row = near.own_rows[worst]
        sphere = near.spheres[worst]
        return Meeting(
            actor=ban.actor,
            part=ban.thing or self.rehearsal.skeleton.spheres.parts[sphere],
            depth=float(-near.gaps[worst] - (ban.own.sweep.spheres[0, 0, 3] if ban.thing else 0.0)),
            point_world=vec3(ban.own.sweep.centres_world(row)[sphere]),
            frame=max(int(ban.own.frames[row]), 0),
            is_at_rest=ban.thing is None and near.own_rows.max() == len(ban.own.sweep) - 1,
        )


def _spans(timed: Timed, rows: np.ndarray, start: int, since: float, until: float) -> tuple[Floats, Floats]:
    """The first and last frame that each of some rows stands for."""
    frames = (start + timed.frames[rows]).astype(float)
    firsts = np.where(rows == 0, np.minimum(since, frames), frames - _HALF_A_ROW)
    return firsts, np.where(rows == len(timed.frames) - 1, np.maximum(until, frames), frames + _HALF_A_ROW)


def _depths(near: Gaps, own: Timed, other: Timed, thing: str | None) -> Floats:
    """A thing's spheres are as large as it takes to cover it, so only their centres are surely on it."""
    return -near.gaps - (own if thing else other).sweep.spheres[0, 0, 3]


def _some(near: Gaps, kept: np.ndarray) -> Gaps:
    return Gaps(*(column[kept] for column in near))
