"""A body that walks and turns over its footsteps, by the curves that were fitted to captures."""

from math import radians

import numpy as np

from ...actions.standing import standing_goals
from ...base.arrays import Floats
from ...base.curves import smooth_step, smoothed
from ...base.frame_rate import FPS
from ...body.hands import HANDS
from ...body.rig import Rig
from ...body.skeleton import Skeleton
from ...plan.fitted import Turning, fitted, repeating, weight_shift
from ...plan.ground import Ground
from ...plan.soles import pitched
from ...plan.track import FEET, Track
from .footsteps import TOES_OUT, Footsteps

_MOST_VIGOUR = 1.2
_MOST_SWAY = 0.045  # metres, and the next one radians: `check` holds the hips to the route and to its heading
_MOST_HIP_TURN = radians(14)
_MOST_ROUNDING = radians(9)
_MOST_LEAN = radians(7)
_UNDER_WAY_FROM = 0.4  # vigour
_MOST_HEAD_TURN = radians(50)
_CHEST_FOLLOWS_HEAD = 0.2
_HIPS_FOLLOW_FEET = 0.25
_LIVELINESS_WHEN_BUSY = 0.4
_ROUNDING = 5.0  # frames over which the hips turn a corner of the route
_SOFT_FROM = 0.6  # of a limit


def walking(rig: Rig, posture: Track, ground: Ground, steps: Footsteps, busy: tuple[str, ...], seed: int) -> Track:
    """`posture` is one frame of standing at the origin. `busy` hands keep their place, and the others swing."""
    skeleton = rig.skeleton
    track = posture.rows([0] * len(ground.yaws))
    steps = steps._replace(vigour=np.minimum(steps.vigour, _MOST_VIGOUR))
    _move_hips(track, skeleton, ground, steps)
    _turn_trunk(track, skeleton, ground, steps, _LIVELINESS_WHEN_BUSY if busy else 1.0)
    joints = Track.joined([posture, track]).solved(rig).host_positions
    for side, hand in enumerate(HANDS):
        if hand not in busy:
            sizes = steps.vigour * _unevenness(steps.cycles, np.random.default_rng((seed, side)))
            _swing_arm(track, skeleton, hand, joints, steps.cycles + side / 2, sizes)
    track = track.placed(*ground)
    for foot, sign in zip(FEET, (1, -1), strict=True):
        path = steps.paths[foot]
        path.write(track, skeleton, foot)
        outward = sign * TOES_OUT * (1 - 2 * np.minimum(steps.vigour, 1.0))  # in a stride, the knee points ahead
        knee = (path.prints[:, 3] + ground.yaws + outward) / 2
        knee -= np.pi * np.round((knee - ground.yaws) / np.pi)
        track.goals.limbs[foot].pole[:] = np.c_[np.sin(knee), np.zeros_like(knee), np.cos(knee)]
    return track


def _move_hips(track: Track, skeleton: Skeleton, ground: Ground, steps: Footsteps) -> None:
    """In a stride they go as the captures' do. In slower steps they go over the foot that bears them."""
    figures = fitted()
    cycle = figures.cycle
    scale = figures.scale_of(skeleton)
    left, right = (ground.inward(steps.paths[foot].prints) for foot in FEET)
    is_aloft = np.stack([steps.paths[foot].aloft > 0 for foot in FEET], axis=1)
    striding = np.minimum(steps.vigour, 1.0) ** 2
    sway = (1 - striding) * weight_shift(figures.balance, left[:, 0] - right[:, 0], is_aloft)
    sway += striding * scale * repeating(cycle.hips_left, steps.cycles)
    position = track.goals.root.position
    standing = position[0, 1]
    position[:, 0] += _limited(sway, _MOST_SWAY * min(scale, 1.0))
    position[:, 1] += scale * steps.vigour**2 * repeating(cycle.hips_up, steps.cycles)  # a leg's arc sags so
    # Someone with a load stands with softer knees, and that dip is not added to a stride's.
    position[:, 1] += striding * (standing_goals(skeleton, np.zeros((1, 3))).root.position[0, 1] - standing)
    position[:, 2] += scale * steps.vigour * repeating(cycle.hips_ahead, steps.cycles)


def _turn_trunk(track: Track, skeleton: Skeleton, ground: Ground, steps: Footsteps, liveliness: float) -> None:
    """The pelvis, the chest and the head each get their pitch, yaw and roll (T, 3) from the route's frame."""
    cycle = fitted().cycle
    changes = fitted().changes

    def turning(curves: Turning) -> Floats:
        angles = [repeating(curve, steps.cycles) for curve in (curves.pitch, curves.yaw, curves.roll)]
        return steps.vigour[:, None] * np.transpose(angles)

    pelvis, chest, head = turning(cycle.pelvis), turning(cycle.chest), turning(cycle.head)
    left, _, ahead = ground.accelerations().T
    forward = ahead * np.where(ahead > 0, changes.lean_setting_off, changes.lean_stopping)
    lean = np.c_[forward, np.zeros_like(left), -changes.lean_into_turn * left]
    under_way = smooth_step(steps.vigour / _UNDER_WAY_FROM)
    lean = under_way[:, None] * _limited(lean, _MOST_LEAN)
    headings = smoothed(ground.yaws, _ROUNDING)
    between_feet = np.mean([ground.inward(steps.paths[foot].prints)[:, 3] for foot in FEET], axis=0)
    rounding = _limited(headings - ground.yaws + _HIPS_FOLLOW_FEET * smoothed(between_feet, 2.0), _MOST_ROUNDING)
    frames = np.arange(len(track))
    coming = np.interp(frames + FPS * changes.head_leads, frames, headings) - ground.yaws
    pelvis += lean / 2
    chest += lean
    pelvis[:, 1] = _limited(pelvis[:, 1] + rounding, _MOST_HIP_TURN)
    chest[:, 1] += rounding + _CHEST_FOLLOWS_HEAD * coming
    head[:, 1] += _limited(coming, _MOST_HEAD_TURN)
    pelvis *= liveliness
    chest *= liveliness**2

    root = track.goals.root
    stoop = root.angles[:, 1] + root.spine[:, 0] + root.neck[:, 0]
    head[:, 0] -= under_way * stoop  # the eyes come up from a load
    root.angles[:] += pelvis[:, [1, 0, 2]]
    root.spine[:] += chest - pelvis
    root.neck[:] += head - chest
    # The captures' curves are of the point between the hip joints, which the root need not be.
    hips = skeleton.neutral[skeleton.limbs[FEET[0]].upper] * (0, 1, 1)
    root.position[:] -= np.cross(pelvis, hips)


def _unevenness(cycles: Floats, random: np.random.Generator) -> Floats:
    """No two swings of an arm are quite the same size."""
    places = np.cumsum(np.abs(np.diff(cycles, prepend=cycles[0])))
    sizes = 1 + fitted().cycle.arm_spread * np.clip(random.standard_normal(int(places[-1]) + 2), -2, 2)
    whole = places.astype(int)
    return np.asarray(sizes[whole] + smooth_step(places - whole) * (sizes[whole + 1] - sizes[whole]))


def _swing_arm(track: Track, skeleton: Skeleton, hand: str, joints: Floats, cycles: Floats, sizes: Floats) -> None:
    """`joints` (1 + T, J, 3) are those of standing at ease, and then those of the walking trunk."""
    cycle = fitted().cycle
    limb = skeleton.limbs[hand]
    goal = track.goals.limbs[hand]
    upper_arm, forearm = np.diff(joints[0, [limb.upper, limb.lower, limb.end]], axis=0)
    upper_turns = pitched(-sizes * repeating(cycle.upper_arm, cycles))
    lower_turns = pitched(-sizes * repeating(cycle.forearm, cycles))
    goal.position[:] = joints[1:, limb.upper] + upper_turns @ upper_arm + lower_turns @ forearm
    goal.pole[:] = np.einsum("tab,tb->ta", upper_turns, goal.pole)
    track.turn(hand)[:] = lower_turns @ track.turn(hand)


def _limited(values: Floats, most: float) -> Floats:
    """Small ones stay as they are, and large ones come smoothly up to `most`."""
    free = _SOFT_FROM * most
    kept = np.clip(values, -free, free)
    return np.asarray(kept + (most - free) * np.tanh((values - kept) / (most - free)))
