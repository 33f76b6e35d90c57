"""Poses that were solved for the target body itself. Near each, the retargeted motion is bent to agree with it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.compute import CPU
from ..base.curves import smooth_step
from ..base.rotations import from_vectors, from_yaw_pitch_roll, vectors_of, yaw_pitch_roll
from ..body.pose import Pose
from ..body.poses import Poses
from ..body.rig import rig_of
from ..body.skeleton import LIMBS
from ..plan.stage import EVERY_PART
from ..plan.track import Track, about_up
from .goals import track_for
from .holds import Holds

_FADE_FRAMES = 45


class Anchor(NamedTuple):
    """On this frame, the `source` body's pose stands for the `target`'s, as far as some parts go."""

    frame: int
    source: Pose
    target: Pose
    parts: tuple[str, ...] = EVERY_PART


def anchored_frames(track: Track, anchors: Sequence[Anchor], holds: Holds) -> Track:
    """A frame for each anchor. A motion that meets its pose gets the target's own, and one that misses still misses."""
    frames = [anchor.frame for anchor in anchors]
    targets = Poses.of([anchor.target for anchor in anchors])
    own = Track.of(rig_of(targets.skeleton, CPU), targets)
    expected = track_for(targets.skeleton, Poses.of([anchor.source for anchor in anchors]), holds.rows(frames))
    wanted = track.rows(frames)
    change = own.goals.table - expected.goals.table
    own_roots, expected_roots, roots = (from_yaw_pitch_roll(one.goals.root.angles) for one in (own, expected, wanted))
    wanted.goals.table[:] += change
    wanted.goals.root.angles[:] = yaw_pitch_roll(own_roots @ expected_roots.swapaxes(1, 2) @ roots)
    wanted.turns[:] = own.turns @ expected.turns.swapaxes(2, 3) @ wanted.turns
    wanted.reference[:] += own.reference - expected.reference
    return wanted


def bend_through(track: Track, anchors: Sequence[Anchor], wanted: Track) -> None:
    """In place. Each change turns with the body, and fades where no other anchor is near."""
    frames = np.array([anchor.frame for anchor in anchors])
    yaws = about_up(track.headings)
    roots = from_yaw_pitch_roll(track.goals.root.angles)
    table = track.goals.table
    for row, part in enumerate(EVERY_PART):
        own = [number for number, anchor in enumerate(anchors) if part in anchor.parts]
        if not own:
            continue
        at = frames[own]
        shares = _shares(at.tolist(), len(track))
        changes = wanted.goals.table[own, row] - table[at, row]
        directions = [0, 2] if part in LIMBS else [0]  # its position, and a limb's pole
        changes[:, directions] = changes[:, directions] @ yaws[at]
        spread = np.einsum("tk,kra->tra", shares, changes)
        spread[:, directions] = spread[:, directions] @ yaws.swapaxes(1, 2)
        table[:, row] += spread
        if part in LIMBS:
            turns = track.turn(part)
            turns[:] = turns @ from_vectors(shares @ vectors_of(turns[at].swapaxes(1, 2) @ wanted.turn(part)[own]))
        else:  # the root's angles do not blend where someone lies on their back
            turned = vectors_of(roots[at].swapaxes(1, 2) @ from_yaw_pitch_roll(wanted.goals.root.angles[own]))
            track.goals.root.angles[:] = yaw_pitch_roll(roots @ from_vectors(shares @ turned))
            track.goals.root.angles[:, 0] = np.unwrap(track.goals.root.angles[:, 0])
            track.reference[:] += np.einsum("tk,kja->tja", shares, wanted.reference[own] - track.reference[at])


def nearness(anchors: Sequence[Anchor], count: int, frames: int) -> Floats:
    """One on each anchor's frame, and zero from some frames away."""
    gaps = np.abs(np.arange(count)[:, None] - [anchor.frame for anchor in anchors]).min(axis=1, initial=frames)
    return 1 - smooth_step(gaps / frames)


def _shares(keyed: list[int], count: int) -> Floats:
    """How much of each key's change each frame takes (T, K). The last one's lasts."""
    frames = np.arange(count)
    shares = np.ones((count, len(keyed)))
    shares[:, 0] = smooth_step(1 + (frames - keyed[0]) / _FADE_FRAMES)
    for number, (first, second) in enumerate(pairwise(keyed)):
        fade = second - first if second - first <= 2 * _FADE_FRAMES else _FADE_FRAMES
        shares[:, number] *= 1 - smooth_step((frames - first) / fade)
        shares[:, number + 1] = smooth_step(1 + (frames - second) / fade)
    return shares
