"""A body that walks and turns over its footsteps."""

from math import radians

import numpy as np
from scipy import ndimage

from ...base.arrays import Floats
from ...base.rotations import from_vectors
from ...body.skeleton import Skeleton
from ...plan.feet import LIFT
from ...plan.ground import Ground
from ...plan.stage import FPS
from ...plan.track import FEET, HANDS, Track, about_up
from .footsteps import TOES_OUT, FootPath

_SWAY = 0.03  # metres towards the foot that is down
_HIP_TURN = 0.22  # radians for each metre of stride
_ARM_SWING = 0.6  # likewise
_LEAN = radians(3)  # at a pace of a metre a second
_FASTEST_PACE = 1.3
_HIPS_FOLLOW_FEET = 0.25
_HIP_TURN_WHEN_BUSY = 0.4  # as a share of the usual one
_CHEST_COUNTER_TURN = 0.5  # as a share of the hips' turn; the head undoes it
_LOOK_AHEAD_FRAMES = 6
_MOST_HEAD_TURN = 0.4
_ARMS_AHEAD = 0.06  # radians at a pace of a metre a second
_ARM_BEND_BY_PACE = 0.02  # as a share of the arm's length
_ARM_BEND_BY_SWING = 0.12
_HAND_PITCH_BY_BEND = 5.0
_SOLE_THICKNESS = 0.015
_PITCH_AXIS = (1.0, 0.0, 0.0)


def walking(
    skeleton: Skeleton, posture: Track, ground: Ground, paths: dict[str, FootPath], busy: tuple[str, ...]
) -> Track:
    """`posture` is one frame of standing at the origin. `busy` hands keep their place, and the others swing."""
    track = posture.rows([0] * len(ground.yaws))
    size = skeleton.size
    root = track.goals.root
    left, right = (ground.inward(paths[foot].prints) for foot in FEET)
    stride = _eased(left[:, 2] - right[:, 2], frames=1.5)
    speeds = FPS * np.linalg.norm(np.gradient(ground.positions, axis=0), axis=1)
    pace = np.minimum(_eased(speeds, frames=4.0), _FASTEST_PACE)
    root.position[:, 0] += _SWAY * size * _eased(paths["right_foot"].aloft - paths["left_foot"].aloft, frames=3.0)
    between_feet = _eased((left[:, 3] + right[:, 3]) / 2, frames=2.0)
    hip_turn = _HIPS_FOLLOW_FEET * between_feet - _HIP_TURN * stride / size * (_HIP_TURN_WHEN_BUSY if busy else 1.0)
    counter_turn = _CHEST_COUNTER_TURN * hip_turn * (not busy)
    coming_turn = _LOOK_AHEAD_FRAMES * _eased(np.gradient(ground.yaws), frames=3.0)
    root.angles[:, 0] += hip_turn
    root.angles[:, 1] += _LEAN * pace * (not busy)
    root.spine[:, 1] -= hip_turn + counter_turn
    root.neck[:, 1] += np.clip(coming_turn, -_MOST_HEAD_TURN, _MOST_HEAD_TURN) + counter_turn
    for hand, sign in zip(HANDS, (1, -1), strict=True):
        if hand not in busy:
            _swing_arm(track, skeleton, hand, sign * _ARM_SWING * stride / size, pace, posture)
    track = track.placed(*ground)
    for foot, side in zip(FEET, (1, -1), strict=True):
        _place_foot(track, skeleton, foot, paths[foot])
        knee = (paths[foot].prints[:, 3] + ground.yaws + side * TOES_OUT) / 2
        knee -= np.pi * np.round((knee - ground.yaws) / np.pi)
        track.goals.limbs[foot].pole[:] = np.c_[np.sin(knee), np.zeros_like(knee), np.cos(knee)]
    return track


def _swing_arm(track: Track, skeleton: Skeleton, hand: str, back: Floats, pace: Floats, posture: Track) -> None:
    goal = track.goals.limbs[hand]
    root = track.goals.root
    shoulder = posture.goals.root.position[0] + skeleton.neutral[skeleton.limbs[hand].upper]
    turns = from_vectors((back - _ARMS_AHEAD * pace)[:, None] * _PITCH_AXIS)
    bent = 1 - _ARM_BEND_BY_PACE * pace - _ARM_BEND_BY_SWING * np.maximum(-back, 0.0)  # it bends as it comes forward
    goal.position[:] = shoulder + bent[:, None] * np.einsum("tab,tb->ta", turns, goal.position - shoulder)
    goal.position[:] += root.position - posture.goals.root.position
    goal.pole[:] = np.einsum("tab,tb->ta", turns, goal.pole)
    pitch = from_vectors(_HAND_PITCH_BY_BEND * (bent - 1)[:, None] * _PITCH_AXIS)
    track.turn(hand)[:] = pitch @ turns @ track.turn(hand)


def _place_foot(track: Track, skeleton: Skeleton, foot: str, path: FootPath) -> None:
    """A foot rolls over its ball or its heel, which stays where it is."""
    limb = skeleton.limbs[foot]
    goal = track.goals.limbs[foot]
    spheres = skeleton.spheres_of(foot)
    centres = skeleton.rest_centres[spheres] - skeleton.rest[limb.end]
    sole = centres[centres[:, 1] - skeleton.spheres.radii[spheres] < _SOLE_THICKNESS - skeleton.ankle_height]
    sole = sole if len(sole) else centres
    has_toes = limb.toe is not None and bool(skeleton.joints[limb.toe].hinges)
    ball = skeleton.offsets[limb.toe or 0] if has_toes else sole[sole[:, 2].argmax()]
    pivots = np.where(path.pitch[:, None] > 0, ball, sole[sole[:, 2].argmin()])
    yaw = about_up(path.prints[:, 3])
    pitch = from_vectors(path.pitch[:, None] * _PITCH_AXIS)
    rolled = pivots - np.einsum("tab,tb->ta", pitch, pivots)
    goal.position[:] = path.prints[:, :3] + np.einsum("tab,tb->ta", yaw, rolled)
    goal.position[:, 1] += LIFT * skeleton.size * path.aloft
    goal.toe[:] = -np.maximum(path.pitch, 0.0)
    track.turn(foot)[:] = yaw @ pitch


def _eased(values: Floats, frames: float) -> Floats:
    return np.asarray(ndimage.gaussian_filter1d(values, frames, mode="nearest"))
