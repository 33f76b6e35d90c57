"""Keeping each footprint in one place while the root's path changes, in Kimodo's space."""

from collections.abc import Mapping

import numpy as np
from scipy import ndimage

from ...base.arrays import Floats
from ...base.curves import runs, smooth_step
from ...base.rotations import vectors_of
from ...body.poses import Poses
from ...plan.track import FEET, Track, about_up, shorter_way
from .footing import Footing
from .take import Take
from .warping import Warp

DEEPEST_SOLE = 0.02
_MOST_SLIDE_UNDONE = 0.15  # metres either way; a leg cannot stretch to undo more
_STRAIGHTEST = 0.995
_DEEPEST_DROP = 0.06


def pin_feet(track: Track, before: Track, warp: Warp, footing: Footing, keys: Mapping[str, dict[int, Track]]) -> None:
    """In place on the warped track. `keys` have the one-frame tracks that hold each foot, by frame."""
    for side, foot in enumerate(FEET):
        old, goal = before.goals.limbs[foot].position, track.goals.limbs[foot]
        changes = np.full((len(track), 4), np.nan)  # from the warped foot: a shift, and a turn
        for first, last in runs(footing.planted[:, side]):
            frames = np.arange(max(first - 1, 0), last + 1)
            slid = np.cumsum(footing.slips[frames, side] * (frames >= first)[:, None], axis=0)
            anchors = {frame - frames[0]: key for frame, key in keys[foot].items() if frame in frames}
            if not anchors:
                anchors = {(middle := len(frames) // 2): track.rows([frames[middle]])}
            slid -= slid[next(iter(anchors))]
            slid *= min(1.0, _MOST_SLIDE_UNDONE / max(np.linalg.norm(slid, axis=1).max(), 1e-9))
            still, placements = old[frames] - slid, []
            for row, key in anchors.items():
                yaw = vectors_of(key.turn(foot)[0] @ before.turn(foot)[frames[row]].T)[1]
                places = (still - still[row]) @ about_up(yaw).T + key.goals.limbs[foot].position[0]
                turns = shorter_way(yaw - warp.yaws[frames])
                placements.append(np.c_[(places - goal.position[frames]) * (1, 0, 1), turns])
            # Keys that disagree about one footprint can only be met by a slow slide from one to the other.
            shares = [np.interp(frames - frames[0], list(anchors), row) for row in np.eye(len(anchors))]
            changes[frames] = np.einsum("kt,ktc->tc", shares, placements)
        changes = _bridged(changes)
        goal.position[:] += changes[:, :3]
        track.turn(foot)[:] = about_up(changes[:, 3]) @ track.turn(foot)


def _bridged(values: Floats) -> Floats:
    """Rows of NaN ease from the row before them to the row after."""
    known = np.flatnonzero(np.isfinite(values[:, 0]))
    if not len(known):
        return np.zeros_like(values)
    place = np.interp(np.arange(len(values)), known, np.arange(len(known)))
    shares = smooth_step(place - np.floor(place))[:, None]
    return (1 - shares) * values[known[np.floor(place).astype(int)]] + shares * values[
        known[np.ceil(place).astype(int)]
    ]


def lift_sunken_feet(track: Track, take: Take) -> None:
    """In place."""
    for foot in FEET:
        depths = take.pressed.floor[:, take.skeleton.spheres_of(foot)].max(axis=1)
        track.goals.limbs[foot].position[:, 1] += _smoothly_above(np.maximum(depths - DEEPEST_SOLE, 0.0))


def drops_to_reach(track: Track, solved: Poses, before: Poses) -> Floats:
    """How far (T,) the hips must sink for the legs to reach their feet, no straighter than they were."""
    skeleton, drops = solved.skeleton, np.zeros(len(track))
    for foot in FEET:
        limb, length = skeleton.limbs[foot], skeleton.bone_length(foot, 0) + skeleton.bone_length(foot, 1)
        spans = np.linalg.norm(before.positions[:, limb.upper] - before.positions[:, limb.end], axis=1)
        x, y, z = (solved.positions[:, limb.upper] - track.goals.limbs[foot].position).T
        highest = np.sqrt(np.maximum(np.maximum(spans, _STRAIGHTEST * length) ** 2 - x**2 - z**2, 0.0))
        drops = np.maximum(drops, np.minimum(y - highest, _DEEPEST_DROP))
    return _smoothly_above(drops)


def _smoothly_above(values: Floats) -> Floats:
    return np.asarray(ndimage.uniform_filter1d(ndimage.maximum_filter1d(values, 9), 9))
