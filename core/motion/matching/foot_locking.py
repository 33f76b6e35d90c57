"""Planted feet stay where they are. One that the body leaves too far behind takes a step of its own."""

import numpy as np
from scipy import ndimage

from ...base import curves
from ...base.arrays import Bools, Floats
from ...base.curves import smooth_step
from ...body.poses import Poses
from ...body.rig import Rig
from ...plan.feet import keep_feet_in_reach, lift_of, travel_of
from ...plan.stage import FPS
from ...plan.track import FEET, HANDS, Track, about_up

_STEP, _SHORTEST_SWING, _LONGEST_SWING, _SHORTEST_STANCE, _FADE = 8, 5, 26, 3, 6  # frames
_MOST_DRIFT, _MOST_OVERREACH, _MOST_TWIST = 0.14, 0.03, np.radians(24)
_WAITS_UP_TO = 1.6  # times those, for the other foot to land
_LEAST_LIFT = 0.035
_TOUCHES_UNDER, _ROLLS_UNDER = 0.025, 0.5  # metres, and metres a second


class _Foot:
    """As the clips have it. Corrections (T, 4) are a shift of the ankle, and then a turn about it."""

    def __init__(self, poses: Poses, name: str, floor: Floats) -> None:
        skeleton = poses.skeleton
        limb, spheres, self._size = skeleton.limbs[name], skeleton.spheres_of(name), skeleton.size
        self._ankles, centres = poses.positions[:, limb.end], poses.sphere_centres[:, spheres]
        self._hips, self._leg_length = (
            poses.positions[:, limb.upper],
            sum(skeleton.bone_length(name, k) for k in (0, 1)),
        )
        heights = centres[..., 1] - skeleton.spheres.radii[spheres] - floor[:, None]
        across = poses.global_rotations[:, limb.end] @ np.cross(limb.up, limb.ahead)  # level even on tiptoe
        self._yaws, self.heights = np.unwrap(np.arctan2(-across[:, 2], across[:, 0])), heights.min(axis=1)
        # The point that bears the weight, on this frame and the next: it rolls from the heel to the toes.
        shares = np.exp((self.heights[:, None] - heights) / 0.003)[:-1, :, None]
        bearing = [(shares * points).sum(axis=1) / shares.sum(axis=1) for points in (centres[:-1], centres[1:])]
        self.speeds = np.pad(np.linalg.norm(bearing[1] - bearing[0], axis=1) * FPS, (0, 1), "edge")
        unturned = about_up(-self._yaws)
        before = np.einsum("tab,tb->ta", unturned[:-1], bearing[0] - self._ankles[:-1])
        after = np.einsum("tab,tb->ta", unturned[1:], bearing[1] - self._ankles[1:])
        self._rolled = np.cumsum(np.r_[np.zeros((1, 3)), before - after], axis=0)

    def strain(self, landed: int, frame: int) -> float:
        """Past one, a foot that stayed put since it landed is too far from where the clips have it, or from its hip."""
        shift = self._held(landed, np.array([frame]))[0]
        drift, twist = np.linalg.norm(shift[::2]) / self._size, abs(self._yaws[frame] - self._yaws[landed])
        legs = self._hips[frame - 1 : frame + 1] - (self._ankles[frame] + shift)
        before, overreach = (np.linalg.norm(legs, axis=1) - self._leg_length) / self._size
        return float(max(drift / _MOST_DRIFT, twist / _MOST_TWIST, (overreach > before) * overreach / _MOST_OVERREACH))

    def corrections(self, planted: Bools) -> Floats:
        """The first stance keeps the first frame, and the last one the last. Any other keeps its middle."""
        count, runs = len(planted), _runs(planted)
        corrections = np.zeros((count, 4))
        for run in runs:
            kept = 0 if run[0] == 0 else run[-1] if run[-1] == count - 1 else run[len(run) // 2]
            corrections[run] = np.c_[self._held(kept, run), self._yaws[kept] - self._yaws[run]]
            corrections[run, 1] = -self.heights[run]
        for run in _runs(~planted):
            before, after = run[0] - 1, run[-1] + 1
            shares = (run - before) / (after - before)
            own = np.c_[self._ankles, self._yaws]
            lifts, lands = (own + corrections)[[before, after]]
            corrections[run] = _between(corrections[before], corrections[after], smooth_step(shares))
            # Near the floor it goes straight from one print to the next, which does not scuff.
            direct = _between(lifts, lands, travel_of(shares)) - own[run]
            near_floor = 1 - smooth_step(np.minimum(run - before, after - run) / 4)
            corrections[run, ::2] += near_floor[:, None] * (direct - corrections[run])[:, ::2]
            least = _LEAST_LIFT * self._size * lift_of(shares) - self.heights[run]
            corrections[run, 1] = np.maximum(corrections[run, 1], least)
        corrections[:, 1] -= corrections[0, 1] * (1 - smooth_step(np.arange(count) / _FADE))
        return corrections

    def _held(self, kept: int, frames: np.ndarray) -> Floats:
        """Shifts that leave the sole where it is on the frame `kept`."""
        rolled = (self._rolled[frames] - self._rolled[kept]) @ about_up(self._yaws[kept]).T
        return self._ankles[kept] + rolled - self._ankles[frames]


def with_feet_locked(rig: Rig, poses: Poses, contacts: Bools, floor: Floats) -> Poses:
    """`contacts` (T, 2) are the clips' own, and `floor` (T,) is its height. The first pose stays as it is."""
    feet, track = [_Foot(poses, name, floor) for name in FEET], Track.of(rig, poses)
    planted = _with_steps(feet, _stances(feet, contacts))
    for name, foot, own in zip(FEET, feet, planted.T, strict=True):
        goal, corrections = track.goals.limbs[name], foot.corrections(own)
        goal.position[:] += corrections[:, :3]
        goal.pole[:] = np.einsum("tab,tb->ta", about_up(corrections[:, 3] / 2), goal.pole)
        track.turn(name)[:] = about_up(corrections[:, 3]) @ track.turn(name)
    keep_feet_in_reach(track, rig.skeleton, smooth_step(np.arange(len(track)) / _FADE), HANDS)
    return track.poses(rig)


def _stances(feet: list[_Foot], contacts: Bools) -> Bools:
    """A heel lands before its toe comes to rest, and a walker always has a foot down."""
    heights, speeds = np.transpose([foot.heights for foot in feet]), np.transpose([foot.speeds for foot in feet])
    planted = (contacts & (speeds < 2 * _ROLLS_UNDER)) | ((heights < _TOUCHES_UNDER) & (speeds < _ROLLS_UNDER))
    planted[np.arange(len(planted)), ndimage.uniform_filter1d(speeds, 3, axis=0).argmin(axis=1)] = True
    for own in planted.T:
        for run in _runs(own):
            own[run] = len(run) >= _SHORTEST_STANCE
        own[0] = own[-_SHORTEST_STANCE:] = True
        for run in _runs(~own):
            own[run] = len(run) < _SHORTEST_SWING
            if len(run) > _LONGEST_SWING:  # the search is stuck in mid-step, in a library where nobody stands still
                own[run[_STEP:-_STEP]] = True
    return planted


def _with_steps(feet: list[_Foot], planted: Bools) -> Bools:
    """A library may have no such turn or stop, and then the feet would be dragged."""
    count, landed = len(planted), [0, 0]
    for frame in range(1, count):
        landed = [first if planted[frame - 1, side] else frame for side, first in enumerate(landed)]
        strains = [foot.strain(landed[side], frame) * planted[frame, side] for side, foot in enumerate(feet)]
        side, lifts = int(np.argmax(strains)), min(frame, count - _SHORTEST_STANCE - _STEP)
        step, soon = slice(lifts, lifts + _STEP), slice(frame, frame + _SHORTEST_STANCE + 1)
        if strains[side] < 1 or lifts < 1 or not planted[soon, side].all():
            continue
        if planted[step, 1 - side].all() or strains[side] > _WAITS_UP_TO:
            planted[step, side], landed[side] = False, frame
    return planted


def _runs(flags: Bools) -> list[np.ndarray]:
    return [np.arange(first, last + 1) for first, last in curves.runs(flags)]


def _between(first: Floats, last: Floats, shares: Floats) -> Floats:
    return first + shares[:, None] * (last - first)
