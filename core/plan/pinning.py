"""The one way to pin a foot: each stance is held on a footprint, and the change fades from one stance to the next.

`keep_feet_in_reach` then lowers the hips for it. Lengths are an adult's.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.curves import runs, smooth_step
from ..body.skeleton import Skeleton
from .feet import lift_of, travel_of
from .soles import Sole, footprints
from .track import Track, about_up, shorter_way

SETTLING_FRAMES = 6
"""A foot that is given steps takes this long to come down to the floor from where the first frame has it."""
_LEAST_LIFT = 0.035
_NEAR_FLOOR_FRAMES = 4


@dataclass(frozen=True, eq=False)
class Stance:
    """A run of `frames` on which a foot stays put, with the footprint (4,) that it has on one or more of them."""

    frames: Ints
    prints: Mapping[int, Floats]


@dataclass(frozen=True)
class Pinning:
    """How much of a foot's own movement is trusted."""

    may_pivot: bool
    """Whether a planted foot may go on turning about the point that bears it."""
    makes_steps: bool
    """Whether the foot is also put on the floor for each stance, and lifted between them."""
    most_slide_undone: float = np.inf
    """In metres, either way from a footprint."""


def prints_of(track: Track, foot: str) -> Floats:
    """(T, 4)"""
    return footprints(track.goals.limbs[foot].position, track.turn(foot))


def pin_foot(track: Track, skeleton: Skeleton, sole: Sole, stances: Sequence[Stance], pinning: Pinning) -> None:
    """In place. The sole is that of the poses that the track was made from, which may since have been warped."""
    own = prints_of(track, sole.foot)
    changes = np.full(own.shape, np.nan)
    for stance in stances:
        changes[stance.frames] = _held(own, sole, stance, pinning)
    is_planted = np.isfinite(changes[:, 0])
    if not is_planted.any():
        return
    changes = _bridged(changes, np.flatnonzero(is_planted))
    if pinning.makes_steps:
        for first, last in runs(~is_planted):
            if first > 0 and last < len(track) - 1:
                _make_step(changes, own, sole, np.arange(first, last + 1), _LEAST_LIFT * skeleton.size)
        changes[:, 1] -= changes[0, 1] * (1 - smooth_step(np.arange(len(track)) / SETTLING_FRAMES))
    goal = track.goals.limbs[sole.foot]
    goal.position[:] += changes[:, :3]
    goal.pole[:] = np.einsum("tab,tb->ta", about_up(changes[:, 3] / 2), goal.pole)  # the hip takes half of the turn
    track.turn(sole.foot)[:] = about_up(changes[:, 3]) @ track.turn(sole.foot)


def _held(own: Floats, sole: Sole, stance: Stance, pinning: Pinning) -> Floats:
    """The changes (n, 4) to the track's own prints over one stance."""
    frames = stance.frames
    kept = sorted(stance.prints)
    stilling = sole.stilling(frames, kept[0], pinning.may_pivot)
    slide = np.linalg.norm(stilling[:, :3], axis=1).max()
    if slide > pinning.most_slide_undone:
        stilling *= pinning.most_slide_undone / slide
    still = sole.prints[frames] + stilling

    changes = np.zeros((len(frames), 4))
    for frame, is_own in zip(kept, np.eye(len(kept)), strict=True):
        wanted = stance.prints[frame]
        moves = still - still[frame - frames[0]]
        turn = about_up(wanted[3] - still[frame - frames[0], 3])
        yaw = own[frame, 3] + shorter_way(wanted[3] - own[frame, 3])
        placed = np.c_[wanted[:3] + moves[:, :3] @ turn.T, yaw + moves[:, 3]]
        # Prints that disagree about one stance can only be met by a slow slide from one to the other.
        changes += np.interp(frames, kept, is_own)[:, None] * (placed - own[frames])
    changes[:, 1] = -sole.heights[frames] if pinning.makes_steps else 0.0
    return changes


def _bridged(changes: Floats, known: Ints) -> Floats:
    """The rows that are not known ease from the known row before them to the one after."""
    places = np.interp(np.arange(len(changes)), known, np.arange(len(known)))
    before = changes[known[np.floor(places).astype(int)]]
    after = changes[known[np.ceil(places).astype(int)]]
    return before + smooth_step(places - np.floor(places))[:, None] * (after - before)


def _make_step(changes: Floats, own: Floats, sole: Sole, swing: Ints, least_lift: float) -> None:
    """In place on the changes. Near the floor the foot goes straight from one print to the next, so does not scuff."""
    before = swing[0] - 1
    after = swing[-1] + 1
    shares = (swing - before) / (after - before)
    lifts, lands = (own + changes)[[before, after]]
    direct = lifts + travel_of(shares)[:, None] * (lands - lifts) - own[swing]
    near_floor = 1 - smooth_step(np.minimum(swing - before, after - swing) / _NEAR_FLOOR_FRAMES)
    changes[swing, ::2] += near_floor[:, None] * (direct - changes[swing])[:, ::2]
    changes[swing, 1] = np.maximum(changes[swing, 1], least_lift * lift_of(shares) - sole.heights[swing])
