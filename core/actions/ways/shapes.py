"""The curve of each kind of way, as goals in a stance frame. Times are shares of the way."""

from enum import Enum, auto
from math import radians
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import UP_STANCE, inverted, transform_points
from ...base.curves import smooth_step, smoothed
from ...base.rotations import blended
from ...body.goals import Goals
from ...body.hands import HANDS
from ...body.ik import solve
from ...body.rig import Rig
from ...interactions.sides import sign_of
from ...plan.feet import LIFT, lift_of, step_length, travel_of
from ...plan.fitted import fitted, once
from ...plan.track import FEET, Track

_OFF_THE_FLOOR = 0.06
_HOP = 0.04
_HAND_ARC = 0.07
_HANDS_OVER_RISING_THIGHS = 0.055
_FULL_RISE = 0.12
_HIGH_RISES = (0.2, 0.35)  # an adult's metres: from a worktop's height to a bar's
_HAND_SETS_OUT_AT = (0.2, 0.35)  # for a low place and a high one
_MOST_FOLDED = 0.5  # of an arm's length
_FINGERS_UP_FROM = 0.75  # the sine of their slope
_SWERVES_OVER = 0.07
_STILL = 0.001
_FULL_BOW_FROM = 0.35  # an adult's metres that the hips go down
_LEAST_BOW_SHARE = 0.3
_BORNE_AT = 0.62
_HOPPED_ON_AT = 0.72
_SETS_IN = 0.12  # of the captured sit
_ROUNDS_THE_BOW = 0.03
_SPINE_UNDOES_THE_TILT = 1.25  # it bends higher up than the pelvis does
_ROLL_ON_THE_WAY_DOWN = 0.35  # of the captures', whose stool had no armrests
_BOW_SHARES = {"pelvis": 0.65, "spine": 0.4, "neck": -0.5}
_HIPS_FOLLOW_HANDS = (1.0, 4.0, 1.0)  # more their height than their reach
_HANDS_RIDE_WITH_HIPS = (0.6, 0.75, 0.6)
_LEVEL = (1.0, 0.0, 1.0)


class _StepTimes(NamedTuple):
    """When each foot lifts and lands. The one with further to go is the first."""

    first: tuple[float, float]
    second: tuple[float, float]


_STEPS_BEFORE = _StepTimes(first=(0.0, 0.24), second=(0.24, 0.48))
_STEPS_AFTER_RISING = _StepTimes(first=(0.5, 0.75), second=(0.75, 1.0))
_STEPS_ONCE_BORNE = _StepTimes(first=(0.62, 0.81), second=(0.81, 1.0))
_STEPS_OF_A_HOP = _StepTimes(first=(0.0, 0.36), second=(0.3, 0.7))  # one foot bears the body until the seat does
_PERCHED_AT = 0.42
_SLID_BACK_AT = 0.95
_BACK_TO_THE_EDGE = 0.3  # of the way
_CLIMBED_AT = 0.55
_CLIMBS_BACK_FROM = 0.45
_FEET_LEAVE = 10  # times as fast as they come up
_STEPS_FROM_A_PERCH = _StepTimes(first=(0.2, 0.65), second=(0.4, 0.85))


class Mount(Enum):
    """How someone gets onto a seat from which their feet do not reach the floor."""

    HOP = auto()
    PERCH = auto()  # down onto its edge, and back from there
    CLIMB = auto()  # up to its height, and then back


class Curve(NamedTuple):
    """`aloft` (T, 2) is how far each foot is through lifting, and zero while it must stay put."""

    track: Track
    aloft: Floats
    stays_down: bool = True
    """The hips give way if a foot could not otherwise reach the floor."""

    def reversed(self) -> "Curve":
        return Curve(self.track.reversed(), self.aloft[::-1], self.stays_down)


def settling(
    rig: Rig,
    standing: Track,
    resting: Track,
    count: int,
    bow_degrees: float,
    steps_first: bool,
    mount: Mount = Mount.HOP,
) -> Curve:
    """The hips go back before they go down, and the trunk straightens once the furniture has them.

    `mount` is for someone whose feet will be off the floor.
    """
    size = rig.skeleton.size
    ankle_heights = [resting.goals.limbs[foot].position[0, 1] for foot in FEET]
    is_high = max(ankle_heights) > rig.skeleton.ankle_height + _OFF_THE_FLOOR
    time = np.linspace(0, 1, count)
    trunk_waits, borne_at = (0.3, _HOPPED_ON_AT if is_high else _BORNE_AT) if bow_degrees else (0.0, 0.92)
    track = standing.towards(resting, smooth_step((time - trunk_waits) / (1 - trunk_waits)))
    lowering = time / borne_at
    start = standing.goals.root.position[0]
    end = resting.goals.root.position[0]
    track.goals.root.position[:] = start + hips_shares(lowering, is_high, borne_at) * (end - start)
    perches = is_high and mount is Mount.PERCH
    if perches:
        down = smooth_step(time / _PERCHED_AT)
        sliding = smooth_step((time - _PERCHED_AT) / (_SLID_BACK_AT - _PERCHED_AT))
        back = _BACK_TO_THE_EDGE * down + (1 - _BACK_TO_THE_EDGE) * sliding
        track.goals.root.position[:] = start + np.c_[back, down, back] * (end - start)
    elif is_high and mount is Mount.CLIMB:
        back = smooth_step((lowering - _CLIMBS_BACK_FROM) / (1 - _CLIMBS_BACK_FROM))
        track.goals.root.position[:] = start + np.c_[back, smooth_step(lowering / _CLIMBED_AT), back] * (end - start)
    if is_high and not perches:
        track.goals.root.position[:] += np.outer(_HOP * size * np.sin(np.pi * smooth_step(lowering)), UP_STANCE)
    depth_share = np.clip((start[1] - end[1]) / (_FULL_BOW_FROM * size), 0.0, 1.0)
    bow = radians(bow_degrees) * max(depth_share, _LEAST_BOW_SHARE)
    if is_high:  # the captured sits keep their feet on the floor
        add_bow(track, bow * np.sin(np.pi * smooth_step(0.15 + 0.85 * time) ** 0.85) ** 2 * smooth_step(time / 0.2))
    elif bow:
        _bow_and_settle(rig, track, bow, depth_share, _captured_shares(lowering, borne_at))
    step_times = _STEPS_OF_A_HOP if is_high else _STEPS_BEFORE if steps_first else _STEPS_ONCE_BORNE
    step_times = _STEPS_FROM_A_PERCH if perches else step_times
    aloft = _step(rig, track, standing, resting, step_times)
    if is_high and mount is Mount.CLIMB:
        aloft = _swing_legs_up(track, standing, resting, smooth_step(lowering / _CLIMBED_AT))
    _follow_shoulders(rig, track, standing, resting, smooth_step((time - 0.1) / 0.9), HANDS)
    for hand in HANDS:  # they make for where they will rest, rather than swing out ahead of a bowed trunk
        goal = track.goals.limbs[hand]
        riding = resting.goals.limbs[hand].position[0] + (track.goals.root.position - end) * _HANDS_RIDE_WITH_HIPS
        goal.position[:] += 0.75 * smooth_step(time / 0.55)[:, None] * (riding - goal.position)
        goal.position[:, 1] += _HANDS_OVER_RISING_THIGHS * size * depth_share * lift_of(time**1.7) ** 2
    return Curve(track, aloft, stays_down=not is_high)


def _swing_legs_up(track: Track, standing: Track, resting: Track, shares: Floats) -> Floats:
    """Both feet go with the hips, and are ahead of them before they go back. It returns how far each is aloft."""
    for foot in FEET:
        first, last = (one.goals.limbs[foot].position[0] - one.goals.root.position[0] for one in (standing, resting))
        track.goals.limbs[foot].position[:] = track.goals.root.position + first + shares[:, None] * (last - first)
        track.turn(foot)[:] = blended(standing.turn(foot), resting.turn(foot), shares)
    return np.repeat(np.minimum(_FEET_LEAVE * shares, 1.0)[:, None], len(FEET), axis=1)


def _captured_shares(lowering: Floats, borne_at: float) -> Floats:
    """Where in the captured sit each frame is. Its curves have the hips borne halfway through."""
    return np.interp(lowering, (0, 1, 1 / borne_at), (0, 0.5, 1))


def _bow_and_settle(rig: Rig, track: Track, bow: float, depth_share: float, shares: Floats) -> None:
    """In place. The sitter comes down with more weight on one side, sits up tall, and sinks into the pose.

    The captures' trunk swings back past its final lean. A backrest may be there, so ours only straightens by as much.
    """
    sit = fitted().sit
    within = smooth_step(shares / _SETS_IN) * smooth_step((1 - shares) / _SETS_IN)
    lean = bow * within * once(sit.bow, shares)
    forward = within * smoothed(np.maximum(lean, 0.0), _ROUNDS_THE_BOW * len(track))
    tall = np.maximum(-lean, 0.0)
    add_bow(track, forward)
    root = track.goals.root
    root.angles[:, 1] += tall
    root.spine[:, 0] -= _SPINE_UNDOES_THE_TILT * tall
    root.neck[:, 0] += (_SPINE_UNDOES_THE_TILT - 1) * tall

    extent = depth_share * within * np.interp(shares, (0.3, 0.6), (_ROLL_ON_THE_WAY_DOWN, 1.0))
    pelvis = extent * once(sit.pelvis_roll, shares)
    trunk = extent * once(sit.trunk_roll, shares)
    add_roll(track, pelvis, trunk)
    hip = rig.skeleton.neutral[rig.skeleton.limbs[FEET[0]].upper, 0]
    root.position[:, 1] += hip * pelvis  # one buttock lifts, and the other goes no deeper


def hips_shares(lowering: Floats, is_high: bool, borne_at: float = _BORNE_AT) -> Floats:
    """How far (T, 3) the hips have gone along each axis, at shares (T,) of the time until the furniture has them."""
    back = smooth_step((lowering - 0.15) / 0.85 if is_high else 1.2 * lowering)
    down = smooth_step(lowering / 1.08) if is_high else once(fitted().sit.down, _captured_shares(lowering, borne_at))
    return np.c_[back, down, back]


def reaching(rig: Rig, standing: Track, reached: Track, count: int, hands: tuple[str, ...]) -> Curve:
    """The feet take their stance first, and the hands close in from the side of their backs."""
    time = np.linspace(0, 1, count)
    body_shares = smooth_step((time - 0.15) / 0.85)
    track = standing.towards(reached, body_shares)
    aloft = _step(rig, track, standing, reached, _STEPS_BEFORE)
    _keep_over_feet(track, standing, reached, body_shares, feet_shares=smooth_step(time / 0.55))
    _follow_shoulders(rig, track, standing, reached, smooth_step((time - 0.05) / 0.95), HANDS)
    arc = _HAND_ARC * rig.skeleton.size * np.sin(np.pi * time**2.2) ** 2
    raised = [hand for hand in HANDS if reached.turn(hand)[0, 1, 2] > _FINGERS_UP_FROM]
    for hand in hands:
        if hand in raised:  # it meets an upright face, so there is no edge to clear
            first, last = (one.goals.limbs[hand].position for one in (standing, reached))
            track.goals.limbs[hand].position[:] = first + smooth_step((time - 0.05) / 0.95)[:, None] * (last - first)
        else:
            _rise_first(rig, track, standing, reached, hand)
        track.goals.limbs[hand].position[:] += arc[:, None] * reached.turn(hand)[0, :, 1]
        _keep_off_the_shoulder(rig, track, hand)
    for hand in raised:
        _turn_with_the_forearm(rig, track, standing, reached, hand, body_shares)
    return Curve(track, aloft)


def _turn_with_the_forearm(rig: Rig, track: Track, start: Track, end: Track, hand: str, shares: Floats) -> None:
    """From hanging to pointing up, a hand's own shortest turn would go where no wrist can."""
    forearms = Track.joined([start, end, track]).poses(rig).global_rotations[:, rig.skeleton.limbs[hand].lower]
    wrists = blended(forearms[0].T @ start.turn(hand), forearms[1].T @ end.turn(hand), shares)
    track.turn(hand)[:] = forearms[2:] @ wrists


def following(rig: Rig, start: Track, end: Track, hands: tuple[str, ...], load: Floats, steps_first: bool) -> Curve:
    """The hands stay on a load, which goes along rigid frames (T, 4, 4). The body follows it."""
    time = np.linspace(0, 1, len(load))
    grips = np.mean([_in_hand(start, end, hand, load)[0] for hand in hands], axis=0)
    travel = grips[-1] - grips[0]
    weighted = travel * _HIPS_FOLLOW_HANDS
    progress = smooth_step(time)
    if np.abs(weighted).max() > 0.05:
        progress = np.maximum.accumulate(np.clip((grips - grips[0]) @ weighted / (travel @ weighted), 0, 1))
    shares = 0.8 * progress + 0.2 * smooth_step(time)
    track = start.towards(end, shares)
    aloft = _step(rig, track, start, end, _STEPS_BEFORE if steps_first else _STEPS_AFTER_RISING)
    _keep_over_feet(track, start, end, shares, feet_shares=smooth_step((time - (0.0 if steps_first else 0.45)) / 0.55))
    _follow_shoulders(rig, track, start, end, shares, tuple(hand for hand in HANDS if hand not in hands))
    keep_hold(track, start, end, hands, load)
    return Curve(track, aloft)


def keep_hold(track: Track, start: Track, end: Track, hands: tuple[str, ...], load: Floats) -> None:
    for hand in hands:
        track.goals.limbs[hand].position[:], track.turn(hand)[:] = _in_hand(start, end, hand, load)


def add_bow(track: Track, bow: Floats) -> None:
    root = track.goals.root
    root.angles[:, 1] += _BOW_SHARES["pelvis"] * bow
    root.spine[:, 0] += _BOW_SHARES["spine"] * bow
    root.neck[:, 0] += _BOW_SHARES["neck"] * bow


def add_roll(track: Track, pelvis: Floats, trunk: Floats) -> None:
    """Both (T,) are from the vertical. The head stays level."""
    root = track.goals.root
    root.angles[:, 2] += pelvis
    root.spine[:, 2] += trunk - pelvis
    root.neck[:, 2] -= trunk


def _step(rig: Rig, track: Track, start: Track, end: Track, times: _StepTimes) -> Floats:
    """Each foot that has to move steps in its own share of the time. It returns how far each is aloft."""
    time = np.linspace(0, 1, len(track))
    aloft = np.zeros((len(track), len(FEET)))
    moves = {foot: end.goals.limbs[foot].position[0] - start.goals.limbs[foot].position[0] for foot in FEET}
    for foot, (lifts, lands) in zip(sorted(FEET, key=lambda foot: -np.linalg.norm(moves[foot])), times, strict=True):
        goal, first, last = (each.goals.limbs[foot] for each in (track, start, end))
        shares = (time - lifts) / (lands - lifts)
        travel = travel_of(shares)
        distance = step_length(start, end, foot)
        aloft[:, FEET.index(foot)] = lift_of(shares) * np.interp(distance, (_STILL, 0.01, 0.3), (0.0, 0.45, 0.9))
        goal.position[:] = first.position + travel[:, None] * moves[foot]
        if moves[foot][1] > _OFF_THE_FLOOR:  # it comes up before it goes back, and so lands on a footrest from above
            across = travel_of((shares - 0.35) / 0.65)
            goal.position[:] = first.position + np.c_[across, travel_of(shares / 0.7), across] * moves[foot]
        goal.position[:, 1] += LIFT * rig.skeleton.size * aloft[:, FEET.index(foot)]
        goal.toe[:] = first.toe + travel * (last.toe - first.toe)
        track.turn(foot)[:] = blended(start.turn(foot), end.turn(foot), travel)
    return aloft


def _rise_first(rig: Rig, track: Track, start: Track, end: Track, hand: str) -> None:
    """A hand that ends higher than it hangs comes up before it goes ahead, and so clears the edge of what is there.

    Its fingers swing forward as it turns. On the way to a high place, the wrist draws back by as much.
    """
    time = np.linspace(0, 1, len(track))
    first = start.goals.limbs[hand].position[0]
    last = end.goals.limbs[hand].position[0]
    rise = (last[1] - first[1]) / rig.skeleton.size
    weight = np.clip(rise / _FULL_RISE, 0.0, 1.0)
    highness = np.interp(rise, _HIGH_RISES, (0.0, 1.0))
    sets_out = np.interp(highness, (0.0, 1.0), _HAND_SETS_OUT_AT)
    rising = smooth_step((time - 0.05) / 0.6)
    advancing = smooth_step((time - sets_out) / (1 - sets_out))
    goal = track.goals.limbs[hand]
    goal.position[:] += weight * (first + np.c_[advancing, rising, advancing] * (last - first) - goal.position)
    turned_early = blended(start.turn(hand), end.turn(hand), rising)
    track.turn(hand)[:] = blended(track.turn(hand), turned_early, np.full(len(track), weight))
    fingers_ahead = rig.skeleton.hand_length * track.turn(hand)[:, 2, 2]
    goal.position[:, 2] -= highness * (fingers_ahead - np.interp(advancing, (0, 1), fingers_ahead[[0, -1]]))


def _keep_off_the_shoulder(rig: Rig, track: Track, hand: str) -> None:
    """A wrist that rose right past it would fold the arm shut, and the elbow would flip over."""
    goal = track.goals.limbs[hand]
    arms = goal.position - track.solved(rig).host_positions[:, rig.skeleton.limbs[hand].upper]
    spans = np.linalg.norm(arms, axis=1)
    least = min(_MOST_FOLDED * rig.skeleton.limb_length(hand), spans[0], spans[-1])
    # It goes out to the side, since a shelf or a door is ahead.
    aside = sign_of(hand) * np.sqrt(np.maximum(least**2 - (arms[:, 1:] ** 2).sum(axis=1), 0.0))
    goal.position[:, 0] += smoothed(np.where(spans < least, aside - arms[:, 0], 0.0), _SWERVES_OVER * len(track))


def _keep_over_feet(track: Track, start: Track, end: Track, body_shares: Floats, feet_shares: Floats) -> None:
    """The hips travel when the feet do."""
    travel = np.mean([end.goals.limbs[foot].position[0] - start.goals.limbs[foot].position[0] for foot in FEET], axis=0)
    track.goals.root.position[:] += (feet_shares - body_shares)[:, None] * travel * _LEVEL


def _follow_shoulders(rig: Rig, track: Track, start: Track, end: Track, shares: Floats, hands: tuple[str, ...]) -> None:
    """A free hand goes from one place to the other as seen from its shoulder, on an arc that keeps the arm long."""
    joints = solve(rig, Goals(np.concatenate([start.table(), end.table(), track.table()]))).host_positions
    for hand in hands:
        shoulders = joints[:, rig.skeleton.limbs[hand].upper]
        first = start.goals.limbs[hand].position[0] - shoulders[0]
        last = end.goals.limbs[hand].position[0] - shoulders[1]
        lines = first + shares[:, None] * (last - first)
        lengths = np.interp(shares, (0, 1), np.linalg.norm([first, last], axis=1))
        scales = (1 + lengths / np.maximum(np.linalg.norm(lines, axis=1), 1e-6)) / 2
        track.goals.limbs[hand].position[:] = shoulders[2:] + scales[:, None] * lines
        track.turn(hand)[:] = blended(start.turn(hand), end.turn(hand), shares)


def _in_hand(start: Track, end: Track, hand: str, load: Floats) -> tuple[Floats, Floats]:
    """A hand's positions and rotations, as its grip slides from the first to the last."""
    shares = smooth_step(np.linspace(0, 1, len(load)))
    stance_to_first = inverted(load[0])
    stance_to_last = inverted(load[-1])
    first = transform_points(stance_to_first, start.goals.limbs[hand].position[0])
    last = transform_points(stance_to_last, end.goals.limbs[hand].position[0])
    turns = blended(stance_to_first[:3, :3] @ start.turn(hand), stance_to_last[:3, :3] @ end.turn(hand), shares)
    positions = np.einsum("tab,tb->ta", load[:, :3, :3], first + shares[:, None] * (last - first)) + load[:, :3, 3]
    return positions, load[:, :3, :3] @ turns
