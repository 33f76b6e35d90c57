"""When a matched walk's feet are down. One that the body leaves too far behind takes a step of its own."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.curves import running_mean, runs, smooth_step
from ...body.hands import HANDS
from ...body.poses import Poses
from ...body.rig import Rig
from ...plan.feet import keep_feet_in_reach
from ...plan.pinning import SETTLING_FRAMES, Pinning, Stance, pin_foot
from ...plan.soles import Sole
from ...plan.track import FEET, Track
from ...solver.limbs import poses_with_feet_exact

# These four are frames.
_STEP = 8
_SHORTEST_SWING = 5
_LONGEST_SWING = 26
_SHORTEST_STANCE = 3
_MOST_DRIFT = 0.14
_MOST_OVERREACH = 0.03
_MOST_TWIST = np.radians(24)
_WAITS_UP_TO = 1.6  # times those three, for the other foot to land
_TOUCHES_UNDER = 0.025
_ROLLS_UNDER = 0.5  # metres a second
_PINNING = Pinning(may_pivot=False, makes_steps=True)


def with_feet_pinned(rig: Rig, poses: Poses, contacts: Bools, floor: Floats) -> Poses:
    """`contacts` (T, 2) are the clips' own, and `floor` (T,) is its height. The first pose stays as it is."""
    gaps = poses.sphere_bottoms - floor[:, None]
    soles = [Sole(poses, foot, gaps) for foot in FEET]
    planted = _with_steps(poses, soles, _planted(soles, contacts))
    track = Track.of(rig, poses)
    for sole, own in zip(soles, planted.T, strict=True):
        pin_foot(track, rig.skeleton, sole, [_stance(sole, frames) for frames in _runs(own)], _PINNING)
    keep_feet_in_reach(track, rig.skeleton, smooth_step(np.arange(len(track)) / SETTLING_FRAMES), HANDS)
    return poses_with_feet_exact(track, rig)


def _stance(sole: Sole, frames: Ints) -> Stance:
    """The first stance keeps the first frame, and the last one the last. Any other keeps its middle."""
    ends = [end for end in (0, len(sole.prints) - 1) if end in frames]
    kept = ends[0] if ends else int(frames[len(frames) // 2])
    return Stance(frames=frames, prints={kept: sole.prints[kept]})


def _planted(soles: list[Sole], contacts: Bools) -> Bools:
    """A heel lands before its toe comes to rest, and a walker always has a foot down."""
    heights = np.transpose([sole.heights for sole in soles])
    speeds = np.transpose([sole.speeds for sole in soles])
    planted = (contacts & (speeds < 2 * _ROLLS_UNDER)) | ((heights < _TOUCHES_UNDER) & (speeds < _ROLLS_UNDER))
    planted[np.arange(len(planted)), running_mean(speeds, 3).argmin(axis=1)] = True
    for own in planted.T:
        for run in _runs(own):
            own[run] = len(run) >= _SHORTEST_STANCE
        own[:SETTLING_FRAMES] = True  # a step that began sooner would scuff
        own[-_SHORTEST_STANCE:] = True
        for run in _runs(~own):
            own[run] = len(run) < _SHORTEST_SWING
            if len(run) > _LONGEST_SWING:  # the search is stuck in mid-step, in a library where nobody stands still
                own[run[_STEP:-_STEP]] = True
    return planted


def _with_steps(poses: Poses, soles: list[Sole], planted: Bools) -> Bools:
    """A library may have no such turn or stop, and then the feet would be dragged."""
    landed = [0, 0]
    for frame in range(1, len(planted)):
        landed = [first if planted[frame - 1, side] else frame for side, first in enumerate(landed)]
        strains = [
            _strain(poses, sole, landed[side], frame) if planted[frame, side] else 0.0
            for side, sole in enumerate(soles)
        ]
        side = int(np.argmax(strains))
        lifts = min(frame, len(planted) - _SHORTEST_STANCE - _STEP)
        stays_down = planted[frame : frame + _SHORTEST_STANCE + 1, side].all()
        if strains[side] < 1 or lifts < 1 or not stays_down:
            continue
        step = slice(lifts, lifts + _STEP)
        if planted[step, 1 - side].all() or strains[side] > _WAITS_UP_TO:
            planted[step, side] = False
            landed[side] = frame
    return planted


def _strain(poses: Poses, sole: Sole, landed: int, frame: int) -> float:
    """Past one, a foot that stayed put since it landed is too far from where the clips have it, or from its hip."""
    skeleton = poses.skeleton
    change = sole.stilling(np.arange(landed, frame + 1), landed, _PINNING.may_pivot)[-1]
    drift = np.linalg.norm(change[:3]) / skeleton.size
    hips = poses.positions[frame - 1 : frame + 1, skeleton.limbs[sole.foot].upper]
    spans = np.linalg.norm(hips - (sole.prints[frame] + change)[:3], axis=1)
    leg_length = skeleton.limb_length(sole.foot)
    overreach = (spans[1] - leg_length) / skeleton.size if spans[1] > spans[0] else 0.0
    return float(max(drift / _MOST_DRIFT, abs(change[3]) / _MOST_TWIST, overreach / _MOST_OVERREACH))


def _runs(flags: Bools) -> list[Ints]:
    return [np.arange(first, last + 1) for first, last in runs(flags)]
