"""A body that furniture helps to bear. The hips are placed on it, and the feet follow them.

Lengths are written for an adult, and shrink with `Skeleton.size`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import radians

import numpy as np

from ...base.arrays import Floats
from ...body.build import build_of
from ...body.goals import Goals
from ...body.skeleton import Skeleton
from ...interactions.reference import ReferencePose
from ...settings import SitRule
from ...solver.space import Choice, Parameter
from .legs import Legs
from .placements import Placement, hips_range
from .play import Play, fixed
from .posture import Values
from .references import CURL_SHOWS_AS_LEAN, ankles_middle
from .survey import Feet, Survey

_CLOSEST_HIPS = 0.46
_BOWED_FROM = radians(-6)
_LEAST_SIDE_PLAY = 0.008
_LEAST_THIGH_ON_SEAT = 0.14
_NECK_UNDOES = 0.85  # of the trunk's turn, which keeps the gaze about level
_KNEE_OVER_HIP_JOINT = 0.582  # the adult's knee, plus the drop from the root to the hip joint
_STRETCH_FOR_A_DROP = 0.9
_STRETCHES = (-0.04, 0.14)
_HEELS_LIFT_FROM = 0.07  # of the hip joint over the knee
_HEEL_LIFT_A_METRE = radians(350)
_MOST_FIRST_HEEL_LIFT = radians(25)
_HANGING_HEEL_LIFT = radians(14)
_FOOTREST_HEEL_LIFT = radians(6)
_WIDEST_RAISED_STANCE = 0.22
_ANKLE_BEHIND_A_FOOTREST = 0.08
_NEAREST_RAISED_FEET = (0.13, 0.2)
_COST_OF_PASSING_THE_FLOOR_BY = 30.0  # whoever can reach it lifts their heels rather than let their feet hang

_HIPS_LEFT = Play(low=-0.04, high=0.04, spread=0.005, tolerance=0.015)
_SEATED_HIPS_UP = Play(low=-0.07, high=0.07, spread=0.007, tolerance=0.1)
_STANDING_HIPS_UP = Play(low=-0.08, high=0.03, spread=0.005, tolerance=0.015)
_HIPS_AHEAD = Play(low=-0.15, high=0.15, spread=0.02, tolerance=0.03)
_HIPS_AHEAD_BY_A_BACKREST = _HIPS_AHEAD._replace(tolerance=0.05)
_YAW = Play.degrees(low=-15, high=15, spread=0.7, tolerance=2)
_SEATED_RECLINE = Play.degrees(low=-18, high=34, spread=3.5, tolerance=7)
_RECLINE_ON_ELBOWS = Play.degrees(low=-22, high=22, spread=2, tolerance=15)
_STANDING_RECLINE = Play.degrees(low=-20, high=15, spread=2, tolerance=4)
_SLUMP = Play.degrees(low=-17, high=19, spread=3, tolerance=6)
_SEATED_FEET_AHEAD = Play(low=0.15, high=0.8, spread=0.035, tolerance=0.06)
_STANDING_FEET_AHEAD = Play(low=-0.15, high=0.15, spread=0.012, tolerance=0.03)
_RAISED_FEET_AHEAD = Play(low=-0.1, high=0.1, spread=0.02, tolerance=0.05)
_FEET_LEFT = Play(low=-0.3, high=0.3, spread=0.006, tolerance=0.03)
_RAISED_FEET_UP = Play(low=-0.06, high=0.06, spread=0.01, tolerance=0.03)
_HEEL_LIFT = Play.degrees(low=0, high=38, spread=3, tolerance=9)
_RAISED_HEEL_LIFT = Play.degrees(low=0, high=30, spread=4, tolerance=10)
_STANCE_WIDTH = Play(low=0.15, high=0.5, spread=0.015, tolerance=0.035)
_STAGGER = Play(low=-0.15, high=0.15, spread=0.008, tolerance=0.03)


@dataclass(frozen=True, eq=False)
class ProppedBody:
    """The trunk and the legs, in the survey's stance frame."""

    legs: Legs
    found: Survey
    placement: Placement
    feet: Feet
    seat_rule: SitRule | None
    """None for someone who is not seated."""
    seat_radius: float | None
    feet_centre: Floats | None
    """Where an artist's floor region asks for the feet."""
    pelvis_pin: Floats | None
    from_edge: float | None = None
    is_on_its_elbows: bool = False
    """Then the trunk leans as far as it takes to put them down."""

    @property
    def _skeleton(self) -> Skeleton:
        return self.legs.skeleton

    @property
    def _reference(self) -> ReferencePose:
        return self.legs.reference

    def parameters(self) -> Iterator[Parameter | Choice]:
        hips = list(self._hips())
        if self.pelvis_pin is not None:
            hips = [fixed(free.name, value) for free, value in zip(hips, self.pelvis_pin, strict=True)]
        yield from hips
        yield from self._trunk()
        yield from self._feet_on_the_floor() if self.feet is Feet.FLOOR else self._raised_feet()
        width = self.legs.width * (self.seat_rule.stance_width / SitRule.stance_width if self.seat_rule else 1.0)
        width = width if self.feet is Feet.FLOOR else min(width, _WIDEST_RAISED_STANCE)
        yield _STANCE_WIDTH.scaled(self._skeleton.size).including(self.legs.width).parameter("stance_width", width)
        yield _STAGGER.parameter("stagger", 0.0)
        might_stand = self.feet is Feet.HANGING and Feet.FLOOR in self.found.feet
        yield Choice("trunk", (self.placement.handicap + _COST_OF_PASSING_THE_FLOOR_BY * might_stand,))

    def write(self, goals: Goals, values: Values) -> None:
        reference = self._reference
        root = goals.root
        slump = values["slump"]
        root.position[:, 0] = values["hips_left"]
        root.position[:, 1] = values["hips_up"]
        root.position[:, 2] = values["hips_ahead"]
        root.angles[:, 0] = values["yaw"]
        root.angles[:, 1] = -values["recline"] - CURL_SHOWS_AS_LEAN * slump
        root.angles[:, 2] = radians(reference.roll)
        root.spine[:] = np.radians(reference.spine)
        root.spine[:, 0] = slump
        root.neck[:] = np.radians(reference.neck)
        root.neck[:, 0] -= _NECK_UNDOES * (root.angles[:, 1] + slump - radians(reference.pitch + reference.spine[0]))
        self.legs.write(goals, values)

    def _hips(self) -> Iterator[Parameter]:
        placement = self.placement
        sideways = _HIPS_LEFT
        if self.seat_radius is not None:
            slack = float(np.clip(self.seat_radius - _CLOSEST_HIPS / 2, _LEAST_SIDE_PLAY, _HIPS_LEFT.high))
            sideways = sideways.bounded(-slack, slack)
        yield sideways.parameter("hips_left", 0.0)
        up = _SEATED_HIPS_UP if self.seat_rule else _STANDING_HIPS_UP
        yield up.around(placement.hips_up).parameter("hips_up", placement.hips_up)
        ahead = (_HIPS_AHEAD_BY_A_BACKREST if placement.touches_back else _HIPS_AHEAD).around(placement.hips_ahead)
        if self.seat_rule:
            hindmost, furthest = hips_range(self._skeleton, self.found, self.seat_rule, self.from_edge)
            foremost = self.found.edge - _LEAST_THIGH_ON_SEAT * self._skeleton.size
            foremost += build_of(self._skeleton).thicker_calves
            ahead = ahead.bounded(hindmost, float(np.clip(foremost, hindmost, furthest)))
        yield ahead.parameter("hips_ahead", placement.hips_ahead)

    def _trunk(self) -> Iterator[Parameter]:
        placement = self.placement
        recline = _SEATED_RECLINE if self.seat_rule else _STANDING_RECLINE.around(placement.recline)
        if self.is_on_its_elbows:
            recline = _RECLINE_ON_ELBOWS.around(placement.recline)
        elif self.seat_rule and placement.recline < _BOWED_FROM:
            recline = recline.bounded(placement.recline + recline.low, recline.high)
        slump = radians(self._reference.spine[0])
        yield _YAW.parameter("yaw", 0.0)
        yield recline.including(placement.recline).parameter(
            "recline", placement.liked_recline, start=placement.recline
        )
        yield _SLUMP.around(slump).parameter("slump", slump)

    @property
    def _knee_over_hip_joint(self) -> float:
        """With the shin upright and the sole on the floor."""
        skeleton = self._skeleton
        hip_joint = self.placement.hips_up + skeleton.rest[skeleton.limbs["left_foot"].upper, 1]
        return float(skeleton.ankle_height + skeleton.bone_length("left_foot", 1) - hip_joint)

    def _feet_on_the_floor(self) -> Iterator[Parameter]:
        size = self._skeleton.size
        left, _, ahead = size * (ankles_middle(self._reference) - self._reference.hips)
        play = _STANDING_FEET_AHEAD.around(ahead)
        heel_lift = fixed("heel_lift", 0.0)
        if self.seat_rule:
            # On a lower seat than the reference's the legs stretch out, and on a higher one the heels lift.
            drop = self._knee_over_hip_joint - size * (_KNEE_OVER_HIP_JOINT - self._reference.hips[1])
            ahead += float(np.clip(_STRETCH_FOR_A_DROP * drop, *(size * np.array(_STRETCHES))))
            play = _SEATED_FEET_AHEAD.scaled(size)
            too_high = -self._knee_over_hip_joint / size - _HEELS_LIFT_FROM
            lift = float(np.clip(too_high * _HEEL_LIFT_A_METRE, 0, _MOST_FIRST_HEEL_LIFT))
            heel_lift = _HEEL_LIFT._replace(spread=_HEEL_LIFT.spread + lift / 4).parameter("heel_lift", 0.0, start=lift)
        if self.feet_centre is not None:
            left = self.feet_centre[0]
            ahead = self.feet_centre[2] - self.placement.hips_ahead
        yield play.parameter("feet_ahead", ahead)
        yield _FEET_LEFT.parameter("feet_left", left)
        yield fixed("feet_up", 0.0)
        yield heel_lift

    def _raised_feet(self) -> Iterator[Parameter]:
        size = self._skeleton.size
        if self.feet is Feet.FOOTREST:
            assert self.found.footrest is not None
            _, up, bar_ahead = self.found.footrest
            ahead = bar_ahead - _ANKLE_BEHIND_A_FOOTREST * size - self.placement.hips_ahead
            heel_lift = _FOOTREST_HEEL_LIFT
        else:  # the thighs slope down a little
            up = -self._knee_over_hip_joint - 0.07 * size
            ahead = 0.95 * self._skeleton.bone_length("left_foot", 0)
            heel_lift = _HANGING_HEEL_LIFT
        play = _RAISED_FEET_AHEAD.around(ahead)
        yield play.bounded(*np.maximum((play.low, play.high), _NEAREST_RAISED_FEET)).parameter("feet_ahead", ahead)
        yield fixed("feet_left", 0.0)
        yield _RAISED_FEET_UP.around(up).parameter("feet_up", up)
        yield _RAISED_HEEL_LIFT.parameter("heel_lift", heel_lift)
