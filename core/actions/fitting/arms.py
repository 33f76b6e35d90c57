"""An arm that holds nothing: it hangs, keeps the reference's place, or lies on the lap or on a ledge."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import atan2, hypot, radians

import numpy as np

from ...base.arrays import TINY, Floats
from ...body.build import build_of
from ...body.goals import IN_STANCE, ON_LAP, RELAXED, Goals
from ...body.skeleton import Skeleton
from ...interactions.reference import LimbReference, ReferencePose
from ...interactions.sides import SIDES
from ...solver.space import BODY, Choice, Parameter
from .placements import Placement
from .play import Play
from .posture import AXES, PosturePart, Values, shifts_of
from .probes import Ledge

OWN_PLACE = 0
ON_LEDGE = 1
_ADULT_THIGH = 0.4323
_ADULT_OVER_LAP = 0.112  # from the thigh bone to a wrist whose palm just touches
_HANDS_BESIDE_THIGH = radians(80)
_MOST_FOLLOW = 0.85
_ROLL_ROUND_THE_THIGH = 0.6
_COST_OF_PASSING_A_LEDGE_BY = 3.0
_COST_OF_REACHING_ROUND = 10.0
_PRESSES_BY = 0.015
_HAND_ON_AN_ARMREST = LimbReference(angles=(0.0, 0.0, -6.0), pole=(0.42, -0.54, -0.73))
_HAND_ON_A_TABLE = LimbReference(position=(0.17, 0.0, 0.35), angles=(-14.0, 0.0, -8.0), pole=(0.45, -0.8, -0.4))
_WRIST_PAST_A_TABLES_EDGE = (-0.07, 0.04, 0.16)  # the least, the liked and the most
_WRIST_SHORT_OF_A_CUP = 0.21
_COST_OF_PASSING_A_TABLE_BY = 25.0
_WRIST_AHEAD_ON_AN_ARMREST = 0.23
_WRIST_BACK_A_RADIAN = 0.3
_WRIST_SHORT_OF_THE_END = 0.06
_HAND_SPAN = (0.02, 0.14)  # ahead of the wrist, where a ledge's slope is read
_STEEPEST_LEDGE = 0.4
_HANGING_ELBOW = (-0.95, -0.3)

_LAP_ALONG = Play(low=-0.2, high=0.85, spread=0.03, tolerance=0.06)  # bounds are shares of the thigh
_LAP_AROUND = Play.degrees(low=-55, high=50, spread=9, tolerance=20)
_LAP_LIFT = Play(low=-0.025, high=0.09, spread=0.008, tolerance=0.018)
_LAP_PITCH = Play.degrees(low=-33, high=27, spread=5, tolerance=14)
_ELBOW_OUT = Play.degrees(low=-15, high=110, spread=12, tolerance=25)
_LEDGE_AHEAD = Play(low=-0.08, high=0.08, spread=0.025, tolerance=0.06)
_LEDGE_OUT = Play(low=-0.025, high=0.025, spread=0.008, tolerance=0.015)
_COUNTER_OUT = Play(low=-0.08, high=0.08, spread=0.015, tolerance=0.04)
_LEDGE_LIFT = Play(low=-0.025, high=0.035, spread=0.008, tolerance=0.018)
_LEDGE_PITCH = Play.degrees(low=-30, high=35, spread=7, tolerance=16)
_LEDGE_ELBOW_OUT = Play.degrees(low=-10, high=100, spread=14, tolerance=35)
_FREE_SHIFT = Play(low=-0.15, high=0.15, spread=0.015, tolerance=0.04)


def elbow_out_of(made: LimbReference, sign: float) -> float:
    """Radians that a reference's elbow points away from the body."""
    return atan2(sign * made.pole[0], hypot(made.pole[1], made.pole[2]))


def elbow_poles(down_and_back: tuple[float, ...], sign: float, elbow_out: Floats) -> Floats:
    """(N, 3)"""
    down, back = down_and_back
    inward = np.cos(elbow_out) / max(hypot(down, back), TINY)
    return np.array([sign * np.sin(elbow_out), down * inward, back * inward]).T


def resting_arm(
    skeleton: Skeleton, reference: ReferencePose, side: str, is_pinned: bool, has_ledge: bool
) -> PosturePart:
    """The arm as the reference has it. With a ledge, that is only one of two choices.

    One that rests `on` something hangs until `BorneLimbs` writes it.
    """
    made = reference.hand(side)
    when = (f"{side}_arm_on", OWN_PLACE) if has_ledge else None
    if is_pinned:
        return _PinnedArm(side)
    if made is None or made.on is not None:
        return _HangingArm(side)
    arm: PosturePart = _FreeArm(side, made, skeleton.size * np.subtract(made.position, reference.hips), when)
    if made.on_lap:
        arm = _ArmOnLap(skeleton, side, made, when)
    return arm if build_of(skeleton).reaches_its_lap else _ArmThatRatherHangs(side, arm)


@dataclass(frozen=True, eq=False)
class _HangingArm:
    side: str

    def parameters(self) -> list[Parameter]:
        return []

    def write(self, goals: Goals, values: Values) -> None:
        goals.limbs[f"{self.side}_hand"].anchor[:] = RELAXED


@dataclass(frozen=True, eq=False)
class _ArmThatRatherHangs:
    """Beside a wide trunk it hangs, unless the furniture is in its way."""

    side: str
    otherwise: PosturePart

    def parameters(self) -> Iterator[Parameter | Choice]:
        yield from self.otherwise.parameters()
        yield Choice(f"{self.side}_arm_hangs", (_COST_OF_REACHING_ROUND, 0.0), f"{self.side}_arm")

    def write(self, goals: Goals, values: Values) -> None:
        self.otherwise.write(goals, values)
        goals.limbs[f"{self.side}_hand"].anchor[values[f"{self.side}_arm_hangs"] == 1] = RELAXED


@dataclass(frozen=True, eq=False)
class _PinnedArm:
    """The pin says where the wrist goes. A raised hand lets its elbow hang."""

    side: str

    def parameters(self) -> Iterator[Parameter]:
        side = self.side
        yield _LAP_PITCH.parameter(f"{side}_pin_pitch", 0.0, group=f"{side}_arm")
        yield _ELBOW_OUT.parameter(f"{side}_pin_elbow_out", radians(28), group=f"{side}_arm")

    def write(self, goals: Goals, values: Values) -> None:
        sign = SIDES[self.side]
        hand = goals.limbs[f"{self.side}_hand"]
        hand.follow[:] = _MOST_FOLLOW
        hand.angles[:, 1] = values[f"{self.side}_pin_pitch"]
        hand.angles[:, 2] = -sign * radians(13)
        hand.pole[:] = elbow_poles(_HANGING_ELBOW, sign, values[f"{self.side}_pin_elbow_out"])


@dataclass(frozen=True, eq=False)
class _FreeArm:
    """It keeps its place beside the hips."""

    side: str
    made: LimbReference
    from_hips: Floats
    when: tuple[str, int] | None

    def parameters(self) -> Iterator[Parameter]:
        for axis in AXES:
            yield _FREE_SHIFT.parameter(f"{self.side}_hand_{axis}", 0.0, group=f"{self.side}_arm", when=self.when)

    def write(self, goals: Goals, values: Values) -> None:
        hand = goals.limbs[f"{self.side}_hand"]
        shifts = shifts_of(values, f"{self.side}_hand")
        hand.position[:] = goals.root.position + self.from_hips + shifts
        hand.angles[:] = np.radians(self.made.angles)
        hand.pole[:] = self.made.pole


@dataclass(frozen=True, eq=False)
class _ArmOnLap:
    """The wrist slides along the thigh and round it, whatever the thigh's slope."""

    skeleton: Skeleton
    side: str
    made: LimbReference
    when: tuple[str, int] | None

    @property
    def _made_around(self) -> float:
        return atan2(SIDES[self.side] * self.made.position[0], self.made.position[1])

    def parameters(self) -> Iterator[Parameter]:
        left, up, along = self.made.position
        thigh = self.skeleton.bone_length("left_foot", 0)
        around = self._made_around
        pitch = radians(self.made.angles[1])
        numbers = {
            "along": (_LAP_ALONG.scaled(thigh), thigh * along / _ADULT_THIGH),
            "around": (_LAP_AROUND.around(around), around),
            "lift": (_LAP_LIFT, float(np.hypot(left, up)) - _ADULT_OVER_LAP),
            "pitch": (_LAP_PITCH.around(pitch), pitch),
            "elbow_out": (_ELBOW_OUT, elbow_out_of(self.made, SIDES[self.side])),
        }
        for name, (play, preferred) in numbers.items():
            yield play.parameter(f"{self.side}_lap_{name}", preferred, group=f"{self.side}_arm", when=self.when)

    def write(self, goals: Goals, values: Values) -> None:
        side = self.side
        sign = SIDES[side]
        around = values[f"{side}_lap_around"]
        reach = self.skeleton.flesh.thigh + self.skeleton.flesh.palm + values[f"{side}_lap_lift"]
        hand = goals.limbs[f"{side}_hand"]
        hand.anchor[:] = ON_LAP
        hand.follow[:] = _MOST_FOLLOW * min(max(1 - self._made_around / _HANDS_BESIDE_THIGH, 0.0), 1.0)
        hand.position[:, 0] = sign * reach * np.sin(around)
        hand.position[:, 1] = reach * np.cos(around)
        hand.position[:, 2] = values[f"{side}_lap_along"]
        hand.angles[:, 0] = radians(self.made.angles[0])
        hand.angles[:, 1] = values[f"{side}_lap_pitch"]
        hand.angles[:, 2] = radians(self.made.angles[2]) - sign * _ROLL_ROUND_THE_THIGH * (around - self._made_around)
        hand.pole[:] = elbow_poles(self.made.pole[1:], sign, values[f"{side}_lap_elbow_out"])


@dataclass(frozen=True, eq=False)
class ArmOnLedge:
    """The palm lies on an armrest, a table or a counter. An optional one may overrule the resting arm."""

    skeleton: Skeleton
    reference: ReferencePose
    side: str
    ledge: Ledge
    placement: Placement
    is_optional: bool
    habit_ahead: float = 0.0

    @property
    def _made(self) -> LimbReference:
        """A reference that was made without an armrest does not say how a hand lies on one."""
        if self.ledge.is_table:
            return _HAND_ON_A_TABLE if self.side == "left" else _HAND_ON_A_TABLE.mirrored
        made = self.reference.hand(self.side)
        if made is not None and self.ledge.sideways is None:
            return made
        return _HAND_ON_AN_ARMREST if self.side == "left" else _HAND_ON_AN_ARMREST.mirrored

    def parameters(self) -> Iterator[Parameter | Choice]:
        side = self.side
        group = f"{side}_arm" if self.is_optional else BODY
        when = (f"{side}_arm_on", ON_LEDGE) if self.is_optional else None
        numbers = {
            "ahead": self._ahead(),
            "out": (_COUNTER_OUT if self.ledge.sideways is None else _LEDGE_OUT, 0.0),
            "lift": (_LEDGE_LIFT, -_PRESSES_BY),
            "pitch": (_LEDGE_PITCH, radians(self._made.angles[1])),
            "elbow_out": (_LEDGE_ELBOW_OUT, elbow_out_of(self._made, SIDES[side])),
        }
        for name, (play, preferred) in numbers.items():
            yield play.parameter(f"{side}_rest_{name}", preferred, group=group, when=when)
        if self.is_optional:
            passing_by = _COST_OF_PASSING_A_TABLE_BY if self.ledge.is_table else _COST_OF_PASSING_A_LEDGE_BY
            yield Choice(f"{side}_arm_on", (passing_by, 0.0), group)

    def write(self, goals: Goals, values: Values) -> None:
        side = self.side
        sign = SIDES[side]
        size = self.skeleton.size
        made = self._made
        rows = values[f"{side}_arm_on"] == ON_LEDGE if self.is_optional else slice(None)
        ahead, out, lift, pitch, elbow_out = (
            values[f"{side}_rest_{name}"][rows] for name in ("ahead", "out", "lift", "pitch", "elbow_out")
        )
        top, further = (np.interp(ahead + step * size, self.ledge.ahead, self.ledge.heights) for step in _HAND_SPAN)
        slope = np.clip(
            np.arctan2(top - further, (_HAND_SPAN[1] - _HAND_SPAN[0]) * size), -_STEEPEST_LEDGE, _STEEPEST_LEDGE
        )
        is_armrest = self.ledge.sideways is not None
        left = sign * self.ledge.sideways if self.ledge.sideways is not None else size * made.position[0]
        hand = goals.limbs[f"{side}_hand"]
        hand.anchor[rows] = IN_STANCE
        hand.follow[rows] = 0.3 * is_armrest
        hand.position[rows] = np.array([left + sign * out, top + self.skeleton.flesh.palm + lift, ahead]).T
        hand.angles[rows] = np.radians(made.angles)
        hand.angles[rows, 1] = pitch + slope
        hand.pole[rows] = elbow_poles(made.pole[1:], sign, elbow_out)

    def _ahead(self) -> tuple[Play, float]:
        size = self.skeleton.size
        hips_ahead = self.placement.hips_ahead
        if self.ledge.is_table:
            least, usual, most = self.ledge.ahead[0] + size * np.array(_WRIST_PAST_A_TABLES_EDGE)
            easy = hips_ahead + size * (self._made.position[2] + self.habit_ahead)
            furthest = float(self.ledge.ahead[1]) - size * _WRIST_SHORT_OF_A_CUP
            liked = min(max(easy, (least + usual) / 2), furthest)
            return _LEDGE_AHEAD.bounded(least, min(max(most, liked + _LEDGE_AHEAD.high), furthest)), liked
        if self.ledge.sideways is None:
            liked = hips_ahead + size * (self._made.position[2] - self.reference.hips[2])
            return _LEDGE_AHEAD.around(liked), liked
        furthest = float(self.ledge.ahead.max()) - _WRIST_SHORT_OF_THE_END * size
        easy = hips_ahead + size * (_WRIST_AHEAD_ON_AN_ARMREST - _WRIST_BACK_A_RADIAN * self.placement.recline)
        liked = min(easy + size * self.habit_ahead, furthest)
        return _LEDGE_AHEAD.bounded(min(liked, _WRIST_SHORT_OF_THE_END), max(furthest, liked + 0.01)), liked
