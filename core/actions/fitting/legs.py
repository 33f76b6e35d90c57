"""The reference's feet, moved as a pair and rolled over their balls."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats
from ...body.build import build_of
from ...body.goals import Goals
from ...body.skeleton import Skeleton
from ...interactions.reference import ReferencePose
from ...interactions.sides import SIDES
from .posture import Values
from .references import ankles_middle, planted_foot


@dataclass(frozen=True, eq=False)
class Legs:
    """It reads `feet_left`, `feet_ahead` and `stance_width`, and any other number of the feet that a trunk offers."""

    skeleton: Skeleton
    reference: ReferencePose
    standing: tuple[str, ...] = tuple(SIDES)
    """The sides whose feet are at `feet_up`. Any other keeps the reference's distance under the hips."""
    follow_hips: bool = False
    bends_toes: bool = True

    @property
    def width(self) -> float:
        left, right = (planted_foot(self.reference, side).position[0] for side in SIDES)
        return self.skeleton.size * (left - right)

    def write(self, goals: Goals, values: Values) -> None:
        for side in SIDES:
            self._write_foot(goals, side, values)

    def _write_foot(self, goals: Goals, side: str, values: Values) -> None:
        skeleton = self.skeleton
        sign = SIDES[side]
        made = planted_foot(self.reference, side)
        made_yaw, made_pitch, made_roll = np.radians(made.angles)
        made_left, _, made_ahead = skeleton.size * (made.position - ankles_middle(self.reference))
        zero = np.zeros_like(values["feet_ahead"])
        yaw = values.get("yaw", zero)
        toe_out = sign * values.get("toe_out", zero)
        pitch = made_pitch + values.get("heel_lift", zero)
        # The heel lifts about the ball of the foot, which stays where it was.
        rise, advance = self._rolled(side, pitch)
        left = values["feet_left"] + made_left + sign * (values["stance_width"] - self.width) / 2
        left = left + sign * build_of(skeleton).wider_stance
        ahead = values["feet_ahead"] + made_ahead + sign * values.get("stagger", zero)
        ahead = ahead + advance - self._rolled(side, made_pitch)[1]

        foot = goals.limbs[f"{side}_foot"]
        foot.position[:, 0], foot.position[:, 2] = _turned(left, ahead, yaw)
        if self.follow_hips:
            foot.position[:, 0] += values["hips_left"]
            foot.position[:, 2] += values["hips_ahead"]
        if side in self.standing:
            foot.position[:, 1] = values.get("feet_up", zero) + skeleton.ankle_height + rise
            foot.toe[:] = -np.maximum(pitch, 0.0) * self.bends_toes
        else:
            foot.position[:, 1] = values["hips_up"] + skeleton.size * (made.position[1] - self.reference.hips[1])
        foot.angles[:, 0] = yaw + made_yaw + toe_out
        foot.angles[:, 1] = pitch
        foot.angles[:, 2] = made_roll
        knee_yaw = yaw + toe_out + sign * values.get("knees_out", zero)
        foot.pole[:, 0], foot.pole[:, 2] = _turned(made.pole[0], made.pole[2], knee_yaw)
        foot.pole[:, 1] = made.pole[1]

    def _rolled(self, side: str, pitch: Floats) -> tuple[Floats, Floats]:
        """How far the ankle goes up and ahead."""
        limb = self.skeleton.limbs[f"{side}_foot"]
        _, drop, ball = self.skeleton.offsets[limb.toe or limb.end]
        sine = np.sin(np.maximum(pitch, 0.0))
        versine = 1 - np.cos(np.maximum(pitch, 0.0))
        return ball * sine + drop * versine, ball * versine - drop * sine


def _turned(left: Floats | float, ahead: Floats | float, yaw: Floats) -> tuple[Floats, Floats]:
    cosine = np.cos(yaw)
    sine = np.sin(yaw)
    return left * cosine + ahead * sine, ahead * cosine - left * sine
