"""The reference's feet, moved as a pair and rolled over their balls."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Bools, Floats
from ...body.build import build_of
from ...body.goals import Goals
from ...body.skeleton import Skeleton
from ...interactions.reference import ReferencePose
from ...interactions.sides import SIDES
from .posture import Values
from .references import planted_foot

_SIGNS = np.array([[sign] for sign in SIDES.values()], float)


@dataclass(frozen=True, eq=False)
class Legs:
    """It reads `feet_left`, `feet_ahead` and `stance_width`, and any other number of the feet that a trunk offers."""

    skeleton: Skeleton
    reference: ReferencePose
    standing: tuple[str, ...] = tuple(SIDES)
    """The sides whose feet are at `feet_up`. Any other keeps the reference's distance under the hips."""
    follow_hips: bool = False
    bends_toes: bool = True

    @cached_property
    def width(self) -> float:
        left, right = (planted_foot(self.reference, side).position[0] for side in SIDES)
        return self.skeleton.size * (left - right)

    def write(self, goals: Goals, values: Values) -> None:
        """Both feet at once: each number here is (2, N), or broadcasts to that."""
        skeleton = self.skeleton
        made = self._made
        yaw = values.get("yaw", 0.0)
        turn = yaw + _SIGNS * values.get("toe_out", 0.0)
        pitch = made.pitch + values.get("heel_lift", 0.0)
        # The heel lifts about the ball of the foot, which stays where it was.
        lift = np.maximum(pitch, 0.0)
        rise, advance = _rolled(made.to_ball, lift)
        left = values["feet_left"] + made.left + _SIGNS / 2 * values["stance_width"]
        ahead = values["feet_ahead"] + made.ahead + _SIGNS * values.get("stagger", 0.0) + advance
        left, ahead = _turned(left, ahead, yaw)
        if self.follow_hips:
            left += values["hips_left"]
            ahead += values["hips_ahead"]
        up = np.where(
            made.stands, values.get("feet_up", 0.0) + skeleton.ankle_height + rise, values["hips_up"] + made.up
        )
        pole_left, pole_ahead = _turned(made.pole[0], made.pole[2], turn + _SIGNS * values.get("knees_out", 0.0))

        position, angles, pole, (_, _, toe) = goals.feet
        position[0] = left
        position[1] = up
        position[2] = ahead
        angles[0] = made.yaw + turn
        angles[1] = pitch
        angles[2] = made.roll
        pole[0] = pole_left
        pole[1] = made.pole[1]
        pole[2] = pole_ahead
        toe[:] = lift * (made.stands * -float(self.bends_toes))

    @cached_property
    def _made(self) -> "_MadeFeet":
        skeleton = self.skeleton
        feet = [planted_foot(self.reference, side) for side in SIDES]
        rows = np.array([(foot.position, foot.angles, foot.pole) for foot in feet])
        (_, up, ahead), degrees, pole = rows.transpose(1, 2, 0)[..., None]
        yaw, pitch, roll = np.radians(degrees)
        limbs = [skeleton.limbs[f"{side}_foot"] for side in SIDES]
        to_ball = skeleton.offsets[[limb.toe or limb.end for limb in limbs]].T[..., None]
        return _MadeFeet(
            left=_SIGNS * build_of(skeleton).wider_stance,
            up=skeleton.size * (up - self.reference.hips[1]),
            ahead=skeleton.size * (ahead - ahead[::-1]) / 2 - _rolled(to_ball, np.maximum(pitch, 0.0))[1],
            yaw=yaw,
            pitch=pitch,
            roll=roll,
            pole=pole,
            to_ball=to_ball,
            stands=np.array([[side in self.standing] for side in SIDES]),
        )


class _MadeFeet(NamedTuple):
    """A column (2, 1) for each number. `up` is from the hips, `ahead` from the middle, and `left` past the stance."""

    left: Floats
    up: Floats
    ahead: Floats
    yaw: Floats
    pitch: Floats
    roll: Floats
    pole: Floats
    to_ball: Floats
    stands: Bools


def _rolled(to_ball: Floats, lift: Floats) -> tuple[Floats, Floats]:
    """How far the ankle goes up and ahead."""
    _, drop, ball = to_ball
    sine = np.sin(lift)
    versine = 1 - np.cos(lift)
    return ball * sine + drop * versine, ball * versine - drop * sine


def _turned(left: Floats, ahead: Floats, yaw: Floats | float) -> tuple[Floats, Floats]:
    cosine = np.cos(yaw)
    sine = np.sin(yaw)
    return left * cosine + ahead * sine, ahead * cosine - left * sine
