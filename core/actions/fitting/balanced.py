"""A body that only its feet bear, from upright to a deep squat. The feet are placed, and the hips stay over them."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import radians
from typing import NamedTuple

import numpy as np

from ...body.goals import Goals
from ...solver.space import Parameter
from .legs import Legs
from .play import Play
from .posture import Values
from .references import CURL_SHOWS_AS_LEAN, lean_of

_EASY_REACH = 0.42
_BOW_A_METRE_FURTHER = 1.6
_MOST_LIKED_BOW = radians(70)
_KNEES_UNLOCKED = 0.006
_LOWEST_HIPS = 0.33
_CROUCH_HIPS = (0.56, 0.97)  # an adult's, from a full crouch to none
_FULL_SQUAT_DEPTH = 0.4
NECK_UNDOES = 0.55
_USUAL_CURL = 0.5
_CURL_SHOWS_FROM = radians(5)  # of a bow
_MOST_TOE_OUT = radians(42)
_TWISTS = (radians(6), radians(14))  # towards a hand that works alone

# Each pair is for standing upright, and for a crouch.
_HIPS_UP = (Play(0, 0, spread=0.01, tolerance=0.03), Play(0, 0, spread=0.05, tolerance=0.1))
_BOW = (Play.degrees(low=-10, high=88, spread=3, tolerance=9), Play.degrees(low=-10, high=88, spread=7, tolerance=9))
_STANCE_WIDTH = (
    Play(low=0.18, high=0.7, spread=0.015, tolerance=0.04),
    Play(low=0.18, high=0.7, spread=0.055, tolerance=0.1),
)
_TOE_OUT = (Play.degrees(low=0, high=0, spread=2, tolerance=12), Play.degrees(low=0, high=0, spread=8, tolerance=12))
_KNEES_OUT = (
    Play(low=-0.35, high=0.45, spread=0.02, tolerance=0.2),
    Play(low=-0.35, high=0.45, spread=0.12, tolerance=0.2),
)
_FEET_AHEAD = Play(0, 0, spread=0.03, tolerance=0.08)
_FEET_LEFT = Play(0, 0, spread=0.02, tolerance=0.06)
_HIPS_AHEAD = Play(low=-0.15, high=0.15, spread=0.02, tolerance=0.06)
_CURL = Play(low=0.15, high=0.9, spread=0.08, tolerance=0.15)
_TWIST = Play(low=-0.6, high=0.6, spread=0.02, tolerance=0.06)
_ONE_HANDED_TWIST = Play(low=-0.6, high=0.6, spread=0.09, tolerance=0.21)


class FeetPlace(NamedTuple):
    """Where the middle of the ankles starts out, and how far it may go: forward, and any other way."""

    left: float
    ahead: float
    forward: float
    elsewhere: float


@dataclass(frozen=True, eq=False)
class BalancedBody:
    """The trunk and the legs, in a stance frame under what the hands reach for."""

    legs: Legs
    stance: FeetPlace
    working_side: float
    """1 if only the left hand works, -1 if only the right, and else 0."""

    def parameters(self) -> Iterator[Parameter]:
        skeleton = self.legs.skeleton
        reference = self.legs.reference
        size = skeleton.size
        stance = self.stance
        crouch = float(np.interp(reference.hips[1], _CROUCH_HIPS, (1.0, 0.0)))

        def crouched(plays: tuple[Play, Play]) -> Play:
            return plays[0].toward(plays[1], crouch)

        ahead = _FEET_AHEAD.bounded(-stance.elsewhere, stance.forward).around(stance.ahead)
        yield ahead.parameter("feet_ahead", stance.ahead)
        sideways = _FEET_LEFT.bounded(-stance.elsewhere, stance.elsewhere).around(stance.left)
        yield sideways.parameter("feet_left", stance.left)
        tallest = skeleton.standing_height - _KNEES_UNLOCKED
        up = crouched(_HIPS_UP).bounded(_LOWEST_HIPS * size, tallest)
        yield up.parameter("hips_up", min(size * reference.hips[1], tallest))
        yield _HIPS_AHEAD.parameter("hips_ahead", 0.0)
        made_bow = lean_of(reference)
        further = max(-stance.ahead / size - _EASY_REACH, 0.0)
        yield crouched(_BOW).parameter("bow", min(made_bow + _BOW_A_METRE_FURTHER * further, _MOST_LIKED_BOW))
        curl = radians(reference.spine[0]) / made_bow if made_bow > _CURL_SHOWS_FROM else _USUAL_CURL
        yield _CURL.parameter("curl", float(np.clip(curl, _CURL.low, _CURL.high)))
        twist = -self.working_side * float(np.interp(crouch, (0, 1), _TWISTS))
        yield (_ONE_HANDED_TWIST if self.working_side else _TWIST).parameter("twist", twist)
        yield crouched(_STANCE_WIDTH).scaled(size).parameter("stance_width", self.legs.width)
        made_toe_out = radians(reference.left_foot.angles[0])
        yield crouched(_TOE_OUT).bounded(-made_toe_out, _MOST_TOE_OUT - made_toe_out).parameter("toe_out", 0.0)
        yield crouched(_KNEES_OUT).parameter("knees_out", 0.0)

    def write(self, goals: Goals, values: Values) -> None:
        skeleton = self.legs.skeleton
        reference = self.legs.reference
        root = goals.root
        bow = values["bow"]
        spine = values["curl"] * bow
        squat = np.clip((skeleton.standing_height - values["hips_up"]) / (_FULL_SQUAT_DEPTH * skeleton.size), 0, 1)
        over_the_feet = skeleton.size * (0.07 - 0.24 * np.sin(bow) - 0.05 * squat)  # for the centre of mass
        root.position[:, 0] = values["feet_left"]
        root.position[:, 1] = values["hips_up"]
        root.position[:, 2] = values["feet_ahead"] + over_the_feet + values["hips_ahead"]
        root.angles[:, 1] = bow - CURL_SHOWS_AS_LEAN * spine
        root.spine[:, 0] = spine
        root.spine[:, 1] = values["twist"]
        root.neck[:, 0] = radians(reference.neck[0]) - NECK_UNDOES * (bow - lean_of(reference))
        self.legs.write(goals, values)
