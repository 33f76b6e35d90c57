"""A body that walks and turns over its footsteps."""

from math import radians

import numpy as np
from scipy import ndimage

from ...base.arrays import Floats
from ...base.rotations import from_vectors
from ...body.skeleton import Skeleton
from ...plan.feet import LIFT
from ...plan.ground import Ground
from ...plan.track import FEET, HANDS, Track, about_up
from .footsteps import FootPath

_SWAY, _HIP_TURN, _ARM_SWING, _LEAN = 0.02, 0.22, 0.6, radians(3)  # metres, then radians for each metre of stride


def walking(
    skeleton: Skeleton, posture: Track, ground: Ground, paths: dict[str, FootPath], busy: tuple[str, ...]
) -> Track:
    """`posture` is one frame of standing at the origin. `busy` hands keep their place, and the others swing."""
    track, size = posture.rows([0] * len(ground.yaws)), skeleton.size
    root, (left, right) = track.goals.root, (ground.inward(paths[foot].prints) for foot in FEET)
    stride = _eased(left[:, 2] - right[:, 2], 1.5)
    pace = np.minimum(_eased(np.linalg.norm(np.gradient(ground.positions, axis=0), axis=1) * 30, 4.0), 1.3)
    root.position[:, 0] += _SWAY * size * _eased(paths["right_foot"].aloft - paths["left_foot"].aloft, 3.0) * 1.5
    between_feet = _eased((left[:, 3] + right[:, 3]) / 2, 2.0)
    hip_turn = 0.25 * between_feet - _HIP_TURN * stride / size * (0.4 if busy else 1.0)
    root.angles[:, 0] += hip_turn
    root.angles[:, 1] += _LEAN * pace * (not busy)
    root.spine[:, 1] -= hip_turn * (1.0 if busy else 1.5)
    root.neck[:, 1] += np.clip(6 * _eased(np.gradient(ground.yaws), 3.0), -0.4, 0.4) + 0.5 * hip_turn * (not busy)
    for hand, sign in zip(HANDS, (1, -1), strict=True):
        if hand not in busy:
            _swing_arm(track, skeleton, hand, sign * _ARM_SWING * stride / size, pace, posture)
    track = track.placed(*ground)
    for foot, side in zip(FEET, (1, -1), strict=True):
        _place_foot(track, skeleton, foot, paths[foot])
        knee = (paths[foot].prints[:, 3] + ground.yaws + side * radians(7)) / 2
        knee -= np.pi * np.round((knee - ground.yaws) / np.pi)
        track.goals.limbs[foot].pole[:] = np.c_[np.sin(knee), np.zeros_like(knee), np.cos(knee)]
    return track


def _swing_arm(track: Track, skeleton: Skeleton, hand: str, back: Floats, pace: Floats, posture: Track) -> None:
    goal, root = track.goals.limbs[hand], track.goals.root
    shoulder = posture.goals.root.position[0] + skeleton.neutral[skeleton.limbs[hand].upper]
    turns = from_vectors((back - 0.06 * pace)[:, None] * (1.0, 0.0, 0.0))
    bent = 1 - 0.02 * pace - 0.12 * np.maximum(-back, 0.0)  # an arm bends as it comes forward
    goal.position[:] = shoulder + bent[:, None] * np.einsum("tab,tb->ta", turns, goal.position - shoulder)
    goal.position[:] += root.position - posture.goals.root.position
    goal.pole[:] = np.einsum("tab,tb->ta", turns, goal.pole)
    track.turn(hand)[:] = from_vectors((bent - 1)[:, None] * (5.0, 0.0, 0.0)) @ turns @ track.turn(hand)


def _place_foot(track: Track, skeleton: Skeleton, foot: str, path: FootPath) -> None:
    """A foot rolls over its ball or its heel, which stays where it is."""
    limb, goal, spheres = skeleton.limbs[foot], track.goals.limbs[foot], skeleton.spheres_of(foot)
    centres = skeleton.rest_centres[spheres] - skeleton.rest[limb.end]
    sole = centres[centres[:, 1] - skeleton.spheres.radii[spheres] < 0.015 - skeleton.ankle_height]
    sole = sole if len(sole) else centres
    has_toes = limb.toe is not None and bool(skeleton.joints[limb.toe].hinges)
    ball = skeleton.offsets[limb.toe or 0] if has_toes else sole[sole[:, 2].argmax()]
    pivots = np.where(path.pitch[:, None] > 0, ball, sole[sole[:, 2].argmin()])
    yaw, pitch = about_up(path.prints[:, 3]), from_vectors(path.pitch[:, None] * (1.0, 0.0, 0.0))
    rolled = pivots - np.einsum("tab,tb->ta", pitch, pivots)
    goal.position[:] = path.prints[:, :3] + np.einsum("tab,tb->ta", yaw, rolled)
    goal.position[:, 1] += LIFT * skeleton.size * path.aloft
    goal.toe[:], track.turn(foot)[:] = -np.maximum(path.pitch, 0.0), yaw @ pitch


def _eased(values: Floats, frames: float) -> Floats:
    return np.asarray(ndimage.gaussian_filter1d(values, frames, mode="nearest"))
