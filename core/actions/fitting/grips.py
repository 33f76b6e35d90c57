"""Hands on a load. The palms may slide over it a little, until it has been lifted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import radians
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import LEFT_STANCE, UP_STANCE, inverted, transform_points
from ...body.goals import Goals
from ...body.skeleton import Skeleton
from ...interactions.reference import LimbReference
from ...schemas import Sockets
from ...solver.problem import Parameter
from .arms import elbow_out_of
from .play import Play
from .posture import Values
from .references import SIDES

GRASP = "grasp_center"
"""The socket between the hands. Beside it, `left_grasp_side` and `right_grasp_side` are each for one hand."""
_PALM_SHARE_OF_HAND = 0.58
_FINGERTIPS_PAST_THE_PALM = 0.6
_PITCH_SHARE_FROM_ABOVE = 0.4
_PRESSES_BY = 0.012

_GRIP_UP = Play(low=-0.05, high=0.05, spread=0.012, tolerance=0.035)
_GRIP_AHEAD = Play(low=-0.05, high=0.025, spread=0.012, tolerance=0.03)
_FINGERS_DOWN = Play.degrees(low=-60, high=88, spread=8, tolerance=22)
_FINGERS_DOWN_FROM_ABOVE = Play.degrees(low=-60, high=45, spread=8, tolerance=22)
_FINGERS_IN = Play.degrees(low=-35, high=40, spread=5, tolerance=14)
_ELBOWS_OUT = Play.degrees(low=-10, high=120, spread=14, tolerance=30)
_GAP = Play(low=-0.06, high=0.07, spread=0.01, tolerance=0.03)


class PalmPlace(NamedTuple):
    """Where a palm meets the load and which way the palm faces, in the stance frame."""

    point: Floats
    palm: Floats

    @property
    def is_from_above(self) -> bool:
        return bool(self.palm[1] < -0.5)


def hands_of(grasp: Sockets) -> tuple[str, ...]:
    """With no side socket, the right hand takes it from above."""
    return tuple(f"{side}_hand" for side in SIDES if f"{side}_grasp_side" in grasp) or ("right_hand",)


def palm_places(grasp_world: Sockets, stance_to_world: Floats) -> dict[str, PalmPlace]:
    """Each hand's place on a grasp, in a stance frame."""
    world_to_stance = inverted(stance_to_world)
    sides = [side for side in SIDES if f"{side}_grasp_side" in grasp_world]
    if not sides:
        return {"right_hand": PalmPlace(transform_points(world_to_stance, grasp_world[GRASP].position), -UP_STANCE)}
    points = [transform_points(world_to_stance, grasp_world[f"{side}_grasp_side"].position) for side in sides]
    points.sort(key=lambda point: -point[0])  # a mirrored object has its sides swapped
    return {
        f"{side}_hand": PalmPlace(point, palm=-SIDES[side] * LEFT_STANCE)
        for side, point in zip(sides, points, strict=True)
    }


@dataclass(frozen=True, eq=False)
class GrippingArms:
    """Two hands share their numbers, so that they stay opposite each other. `made` is the reference's left hand."""

    skeleton: Skeleton
    made: LimbReference
    grips: Mapping[str, PalmPlace]
    may_slide: bool

    def parameters(self) -> Iterator[Parameter]:
        from_above = all(grip.is_from_above for grip in self.grips.values())
        made_yaw, made_pitch, _ = np.radians(self.made.angles)
        yield _GRIP_UP.scaled(self.may_slide and not from_above).parameter("grip_up", 0.0)
        yield _GRIP_AHEAD.scaled(self.may_slide).parameter("grip_ahead", 0.0)
        if from_above:
            yield _FINGERS_DOWN_FROM_ABOVE.parameter("fingers_down", _PITCH_SHARE_FROM_ABOVE * made_pitch)
        else:
            yield _FINGERS_DOWN.parameter("fingers_down", made_pitch)
        yield _FINGERS_IN.parameter("fingers_in", -made_yaw)
        yield _ELBOWS_OUT.parameter("elbows_out", elbow_out_of(self.made, SIDES["left"]))
        for hand in self.grips:
            yield _GAP.parameter(f"{hand}_gap", -_PRESSES_BY)

    def write(self, goals: Goals, values: Values) -> None:
        pitch = values["fingers_down"]
        elbow_out = values["elbows_out"]
        slide = np.c_[np.zeros_like(pitch), values["grip_up"], values["grip_ahead"]]
        palm_ahead, palm_depth = self._palm
        for hand, grip in self.grips.items():
            sign = SIDES[hand.partition("_")[0]]
            yaw = -sign * values["fingers_in"]
            fingers = np.c_[np.sin(yaw) * np.cos(pitch), -np.sin(pitch), np.cos(yaw) * np.cos(pitch)]
            # Tilting the hand towards the surface brings the fingertips, which are past the palm, down to it first.
            tilt = np.maximum(fingers @ grip.palm, 0.0) * _FINGERTIPS_PAST_THE_PALM * palm_ahead
            standoff = palm_depth + tilt + values[f"{hand}_gap"]
            goal = goals.limbs[hand]
            goal.position[:] = grip.point + slide - palm_ahead * fingers - standoff[:, None] * grip.palm
            goal.angles[:, 0] = yaw
            goal.angles[:, 1] = pitch
            goal.angles[:, 2] = 0.0 if grip.is_from_above else sign * radians(self.made.angles[2])
            # The further the trunk bows, the less an elbow can point down.
            down = np.cos(values["bow"] + 0.3)
            goal.pole[:] = np.c_[sign * np.sin(elbow_out), -down * np.cos(elbow_out), -0.7 * np.cos(elbow_out)]

    @cached_property
    def _palm(self) -> tuple[float, float]:
        """How far the middle of the palm is ahead of the wrist, and under it."""
        limb = self.skeleton.limbs["left_hand"]
        spheres = self.skeleton.spheres_of("left_hand")
        centres = self.skeleton.spheres.centres[spheres]
        radii = self.skeleton.spheres.radii[spheres]
        length = float((centres @ limb.ahead + radii).max())
        return _PALM_SHARE_OF_HAND * length, float((radii - centres @ limb.up).max())
