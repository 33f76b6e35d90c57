"""Down to the floor: into a crouch, or onto one knee and then the other. Times are shares of the way.

A foot is the print under its ball, and how far it has rolled over that, so one that is down cannot slide.
"""

from collections.abc import Collection
from dataclasses import dataclass
from math import radians
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, unit
from ...base.coordinates import LEFT_STANCE, UP_STANCE
from ...base.curves import smooth_step, smoothed
from ...base.rotations import blended, from_yaw_pitch_roll
from ...body.hands import HANDS
from ...body.pose import Pose
from ...body.rig import Rig
from ...body.skeleton import Skeleton
from ...interactions.sides import other_side, sign_of
from ...plan.feet import LIFT, keep_feet_in_reach, lift_of, travel_of
from ...plan.soles import ankle_heights, footprints, pitched, rolled_ankles, toe_bends
from ...plan.track import FEET, Track, about_up, shorter_way
from ..standing import standing_goals
from .shapes import Curve, add_bow, add_roll, reaching

# Lengths are an adult's metres.
_KNEELS_UP_TO = 0.3  # of a shin, for the knee's height
_STANDS_AHEAD_OF_THE_KNEES = (0.1, 0.27)
_STANDS_OFF_THE_SOCKET = 0.27
_HIPS_BEHIND_THE_FRONT_FOOT = 0.3
_HIPS_FROM_THE_KNEE = (-0.2, 0.1)
_LUNGE_DROP = 0.13
_LUNGE_SHARE = 0.62  # of the way back to the hips' place over the knee
_SWAY = 0.045
_HIKE = radians(7)
_BOW = radians(22)
_TOUCHES_DOWN_AT = radians(32)
_MOST_TUCKED = radians(88)
_ANKLE_BENDS = radians(30)
_PASSES = 3
_SWING_LIFT = 0.03
_FULL_STEP = 0.25
_STAYS_WITHIN = 0.003
_HAND_ALONG_THE_THIGH = 0.72
_HANDS_SHORT = 1.1  # hand lengths, until it is high enough
_ARRIVES_FROM = 0.45  # of the reach, as is the next
_CLEAR_AT = 0.7
_ELBOW_OUT = (0.6, 0.0, -0.8)
_ENDS_WITHIN = 8  # frames
_ROUNDS_THE_ROLL = 1.5  # frames

Span = tuple[float, float]


class _Times(NamedTuple):
    """The `front` foot bears the body while the `rear` one goes back. With two knees, it then follows."""

    front_step: Span
    rear_step: Span
    descent: Span
    reach_from: float
    swing: Span = (2.0, 3.0)


_CROUCH = _Times(front_step=(0.0, 0.2), rear_step=(0.2, 0.4), descent=(0.3, 0.9), reach_from=0.35)
_ONE_KNEE = _Times(front_step=(0.0, 0.14), rear_step=(0.14, 0.44), descent=(0.36, 0.74), reach_from=0.55)
_TWO_KNEES = _Times(
    front_step=(0.0, 0.05), rear_step=(0.05, 0.28), descent=(0.22, 0.52), reach_from=0.66, swing=(0.53, 0.77)
)
_UNTUCKING = (0.8, 1.0)


def spot_before(pose_stance: Pose, on_the_floor: Collection[str]) -> Floats:
    """Where a person stands to get into a pose: on the feet that stay planted or, with none, just before the knees."""
    skeleton = pose_stance.skeleton
    knees = [foot for foot in FEET if foot.replace("foot", "shin") in on_the_floor]
    planted = [foot for foot in FEET if foot in on_the_floor and foot not in knees]
    if planted:
        at_ease = standing_goals(skeleton, np.zeros((1, 3))).limbs
        spots = [pose_stance.positions[skeleton.limbs[foot].end] - at_ease[foot].position[0] for foot in planted]
        return np.asarray(np.mean(spots, axis=0) * (1, 0, 1))
    middle = pose_stance.positions[[skeleton.limbs[foot].lower for foot in FEET]].mean(axis=0)
    nearest, usual = middle[2] + skeleton.size * np.array(_STANDS_AHEAD_OF_THE_KNEES)
    return np.array([middle[0], 0.0, np.clip(-_STANDS_OFF_THE_SOCKET * skeleton.size, nearest, usual)])


def kneeling(rig: Rig, standing: Track, low: Track, count: int, hands: tuple[str, ...], splay_degrees: float) -> Curve:
    """`hands` reach for their places once the body is down. Where there is little room, the front knee splays out."""
    return _Kneeling(rig, standing, low, np.linspace(0, 1, count), hands).curve(radians(splay_degrees))


@dataclass(eq=False)
class _Foot:
    """Prints (T, 4) are those of the foot laid flat."""

    prints: Floats
    pitch: Floats
    aloft: Floats


class _Kneeling:
    def __init__(self, rig: Rig, standing: Track, low: Track, time: Floats, hands: tuple[str, ...]) -> None:
        self._rig = rig
        self._skeleton = skeleton = rig.skeleton
        self._standing = standing
        self._low = low
        self._time = time
        self._hands = hands
        self._joints = low.poses(rig).positions[0]
        heights = {foot: self._joints[skeleton.limbs[foot].lower, 1] for foot in FEET}
        self._knees = [foot for foot in FEET if heights[foot] < _KNEELS_UP_TO * skeleton.bone_length(foot, 1)]
        self._rear = self._knees[-1] if self._knees else FEET[1]
        self._front = other_side(self._rear)
        self._times = (_CROUCH, _ONE_KNEE, _TWO_KNEES)[len(self._knees)]

    def curve(self, splay: float) -> Curve:
        time = self._time
        times = self._times
        upper = self._upper_body()
        track = upper.rows(np.arange(len(time)))
        stoop = np.sin(np.pi * smooth_step(time / max(times.descent[1] + 0.2, min(times.swing[1] + 0.1, 1.0)))) ** 2
        add_bow(track, _BOW * stoop * bool(self._knees))
        hike = sign_of(self._front) * _HIKE * np.sin(np.pi * self._eased(times.swing)) ** 2
        add_roll(track, hike, hike / 2)
        self._place_hips(track)
        feet = {foot: self._foot(foot) for foot in FEET}
        for name in FEET:
            shares = self._eased(times.swing if name == self._front and name in self._knees else times.descent)
            first, last = (one.goals.limbs[name].pole for one in (self._standing, self._low))
            track.goals.limbs[name].pole[:] = first + shares[:, None] * (last - first)
        splays = sign_of(self._front) * splay * self._eased((0.0, times.descent[0]))
        splays *= 1 - self._eased((min(sum(times.swing) / 2, times.descent[1] + 0.15), min(times.swing[1], 1.0)))
        pole = track.goals.limbs[self._front].pole
        pole[:] = np.einsum("tab,tb->ta", about_up(splays), pole)
        heights = track.goals.root.position[:, 1].copy()
        inside = smooth_step(np.minimum(time, 1 - time) * len(time) / _ENDS_WITHIN)
        for number in range(_PASSES + 1):
            for name, foot in feet.items():
                self._write_foot(track, name, foot)
            track.goals.root.position[:, 1] = heights
            keep_feet_in_reach(track, self._skeleton, inside, carried=())
            if number < _PASSES:
                self._lift_the_heels(track, feet, inside)
        self._keep_the_knee(track)
        self._carry_the_hands(track, upper)
        aloft = np.stack([np.minimum(feet[foot].aloft, 1.0) for foot in FEET], axis=1)
        return Curve(track.eased_into(self._low, _ENDS_WITHIN), aloft, stays_down=False)

    def _within(self, span: Span) -> Floats:
        return np.clip((self._time - span[0]) / (span[1] - span[0]), 0.0, 1.0)

    def _eased(self, span: Span) -> Floats:
        return smooth_step(self._within(span))

    def _upper_body(self) -> Track:
        """The trunk and the arms as they would move if the hips were in their last place all along."""
        upright = self._standing.placed(self._low.goals.root.position - self._standing.goals.root.position, np.zeros(1))
        for foot in FEET:
            upright.goals.limbs[foot].position[:] = self._low.goals.limbs[foot].position
        count = int((self._time >= self._times.reach_from).sum())
        reach = reaching(self._rig, upright, self._low, count, self._hands).track
        time = np.linspace(0, 1, count)
        for hand in self._hands:  # with room before the body, a hand goes ahead as it rises, and the elbow stays down
            aheads = reach.goals.limbs[hand].position[:, 2]
            free = max(aheads[-1] - aheads[0] - _HANDS_SHORT * self._skeleton.hand_length, 0.0)
            late = smooth_step((time - _ARRIVES_FROM) / (1 - _ARRIVES_FROM))
            aheads[:] = aheads[0] + free * smooth_step(time / _CLEAR_AT) + late * (aheads[-1] - aheads[0] - free)
        return reach.rows(np.maximum(np.arange(len(self._time)) - (len(self._time) - count), 0))

    def _place_hips(self, track: Track) -> None:
        """By the joint of the rear leg, which stays a thigh's length from its knee once that is down."""
        skeleton = self._skeleton
        times = self._times
        leg = skeleton.limbs[self._rear]
        from_root = from_yaw_pitch_roll(track.goals.root.angles) @ skeleton.neutral[leg.upper]
        first = self._standing.goals.root.position[0] + from_root[0]
        last = self._joints[leg.upper]
        if not self._knees:
            moves = [self._low.goals.limbs[foot].position - self._standing.goals.limbs[foot].position for foot in FEET]
            over_the_feet = first + np.mean(moves, axis=(0, 1)) * (1, 0, 1)
            hips = first + np.outer(self._eased((0.0, times.rear_step[1])), over_the_feet - first)
            track.goals.root.position[:] = hips + np.outer(self._eased(times.descent), last - over_the_feet) - from_root
            return
        knee = self._joints[leg.lower]
        thigh = np.linalg.norm(last - knee)
        sway = _SWAY * skeleton.size * sign_of(self._front) * LEFT_STANCE
        keys = {0.0: first, times.rear_step[0] + 0.05: first + sway}
        half_kneeling = last
        if self._front in self._knees:
            behind = (
                self._standing.goals.limbs[self._front].position[0, 2] - _HIPS_BEHIND_THE_FRONT_FOOT * skeleton.size
            )
            ahead = np.clip(behind - knee[2], *(skeleton.size * np.array(_HIPS_FROM_THE_KNEE)))
            half_kneeling = knee + np.array([0.0, np.sqrt(thigh**2 - ahead**2), ahead])
            keys[sum(times.swing) / 2] = knee + thigh * UP_STANCE - sway
            keys[times.swing[1]] = (knee + thigh * UP_STANCE + last) / 2
        lunge = first + _LUNGE_SHARE * (half_kneeling - first) + sway / 2
        lunge[1] = first[1] - _LUNGE_DROP * skeleton.size
        keys |= {times.rear_step[1]: lunge, times.descent[1]: half_kneeling, 1.0: last}
        # Keys beyond the ends make the curve leave and arrive at rest.
        keys |= {-1.0: first, 2.0: last}
        from scipy.interpolate import PchipInterpolator  # slow to load, and few ways kneel

        hips = PchipInterpolator(sorted(keys), [keys[key] for key in sorted(keys)])(self._time)
        out = np.linalg.norm((hips - knee)[:, ::2], axis=1)
        on_the_knee = knee[1] + np.sqrt(np.maximum(thigh**2 - out**2, 0.0))
        hips[:, 1] += self._eased((times.descent[1] - 0.08, times.descent[1])) * (on_the_knee - hips[:, 1])
        track.goals.root.position[:] = hips - from_root

    def _foot(self, name: str) -> _Foot:
        skeleton = self._skeleton
        times = self._times
        first = footprints(self._standing.goals.limbs[name].position, self._standing.turn(name))[0]
        last = footprints(self._low.goals.limbs[name].position, self._low.turn(name))[0]
        toes = self._low.turn(name)[0, :, 2] @ about_up(last[3])
        pitch = np.clip(np.arctan2(-toes[1], toes[2]) % (2 * np.pi) * (toes[1] < 0 or toes[2] < 0), 0.0, _MOST_TUCKED)
        last[:3] -= about_up(last[3]) @ _rolled(skeleton, name, np.array([pitch]))[0]
        last[3] = first[3] + shorter_way(last[3] - first[3])
        swings = name == self._front and name in self._knees
        step = self._within(times.rear_step if name == self._rear else times.swing if swings else times.front_step)
        distance = np.linalg.norm((last - first)[[0, 2]]) + skeleton.ankle_height * abs(last[3] - first[3])
        height = float(np.interp(distance, (_STAYS_WITHIN, 2 * _STAYS_WITHIN, _FULL_STEP), (0.0, 0.4, 1.0)))
        if swings:
            rolled = pitch * smooth_step(step / 0.6)
            height = _SWING_LIFT / LIFT
        else:
            landing = min(_TOUCHES_DOWN_AT, pitch) * (name in self._knees)
            rolled = landing * smooth_step(step) + (pitch - landing) * self._eased(times.descent)
        return _Foot(first + np.outer(travel_of(step), last - first), rolled, height * lift_of(step))

    def _write_foot(self, track: Track, name: str, foot: _Foot) -> None:
        """Toes are tucked under on the way down. If the pose has the instep on the floor, they let go afterwards."""
        skeleton = self._skeleton
        goal = track.goals.limbs[name]
        yaws = about_up(foot.prints[:, 3])
        turns = yaws @ pitched(foot.pitch)
        ankles = foot.prints[:, :3] + np.einsum("tab,tb->ta", yaws, _rolled(skeleton, name, foot.pitch))
        untucked = self._eased(_UNTUCKING)
        is_on_its_instep = self._low.turn(name)[0, 1, 1] < np.cos(_MOST_TUCKED)
        track.turn(name)[:] = blended(turns, self._low.turn(name), untucked)
        goal.toe[:] = toe_bends(skeleton, name, track.turn(name))
        goal.position[:] = ankles + np.outer(untucked, self._low.goals.limbs[name].position[0] - ankles[-1])
        lifts = LIFT * foot.aloft + _SWING_LIFT * is_on_its_instep * lift_of(self._within(_UNTUCKING))
        goal.position[:, 1] = ankle_heights(skeleton, name, track.turn(name), goal.toe) + skeleton.size * lifts

    def _lift_the_heels(self, track: Track, feet: dict[str, _Foot], inside: Floats) -> None:
        """As far as each shin leans past what an ankle can bend."""
        joints = track.solved(self._rig).host_positions
        for name, foot in feet.items():
            leg = self._skeleton.limbs[name]
            shins = np.einsum("ta,tab->tb", joints[:, leg.lower] - joints[:, leg.end], about_up(foot.prints[:, 3]))
            short = np.maximum(np.arctan2(shins[:, 2], shins[:, 1]) - _ANKLE_BENDS - foot.pitch, 0.0)
            foot.pitch = foot.pitch + inside * smoothed(short, _ROUNDS_THE_ROLL)

    def _keep_the_knee(self, track: Track) -> None:
        """The first that is down points at its place, however the hips sway."""
        if self._knees:
            leg = self._skeleton.limbs[self._rear]
            joints = track.solved(self._rig).host_positions
            wanted = unit(self._joints[leg.lower] - (joints[:, leg.upper] + joints[:, leg.end]) / 2)
            pole = track.goals.limbs[self._rear].pole
            pole += self._eased(self._times.descent)[:, None] ** 2 * (wanted - pole)

    def _carry_the_hands(self, track: Track, upper: Track) -> None:
        """They go with the shoulders. On the way to a knee, one props the body on the front thigh."""
        skeleton = self._skeleton
        times = self._times
        joints = track.poses(self._rig).positions
        moves = joints - upper.poses(self._rig).positions
        arrived = smooth_step((self._time - times.reach_from) / (1 - times.reach_from))
        for hand in HANDS:
            weights = 1 - arrived * (hand in self._hands)
            track.goals.limbs[hand].position[:] += weights[:, None] * moves[:, skeleton.limbs[hand].upper]
        if not self._knees:
            return
        hand = self._front.replace("foot", "hand")
        leg = skeleton.limbs[self._front]
        lets_go = min(times.swing[0], times.descent[1]) - 0.03
        weights = self._eased((times.rear_step[0], sum(times.descent) / 2)) * (
            1 - self._eased((lets_go, lets_go + 0.2))
        )
        thighs = joints[:, leg.lower] - joints[:, leg.upper]
        turns = pitched(np.arctan2(-thighs[:, 1], thighs[:, 2]))
        along = _HAND_ALONG_THE_THIGH - skeleton.hand_length / skeleton.bone_length(self._front, 0) / 3
        wrists = joints[:, leg.upper] + along * thighs + (skeleton.flesh.thigh + skeleton.flesh.palm) * turns[:, :, 1]
        goal = track.goals.limbs[hand]
        goal.position[:] += weights[:, None] * (wrists - goal.position)
        goal.pole[:] += weights[:, None] * (np.multiply(_ELBOW_OUT, (sign_of(hand), 1, 1)) - goal.pole)
        track.turn(hand)[:] = blended(track.turn(hand), turns, weights)


def _rolled(skeleton: Skeleton, foot: str, pitch: Floats) -> Floats:
    return rolled_ankles(skeleton, foot, pitch, on_the_ball=np.ones(len(pitch)))
