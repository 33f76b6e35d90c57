"""The reaching pose as a few numbers, from upright to a deep squat, and the goals that they stand for."""

from collections.abc import Iterator, Mapping
from math import radians
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...body.goals import ON_LAP, Goals, LimbGoal
from ...body.skeleton import Skeleton
from ...solver.problem import Parameter

SIGNS = {"left_hand": 1.0, "right_hand": -1.0}
# By the height of the hands, for an adult: the height of the hips, and how far the trunk bows.
_HAND_HEIGHTS = (0.05, 0.3, 0.55, 0.8, 1.0, 1.25)
_HIP_HEIGHTS = (0.44, 0.56, 0.8, 0.97, 1.0, 1.0)
_BOWS = np.radians((62, 50, 42, 20, 4, -1))
_FINGERS_DOWN = np.radians((50, 50, 45, 30, 10, -15))
_EASY_REACH = 0.42


class Hold(NamedTuple):
    """Where a palm meets the object and which way the palm faces, in the stance frame."""

    point: Floats
    palm: Floats


class Footing(NamedTuple):
    """Where the middle of the ankles starts out (x, z), and how far it may go: forward, and any other way."""

    left: float
    ahead: float
    forward: float
    elsewhere: float


class ReachingPosture:
    """The stance frame is on the floor under the grasp. With `keeps_grip` the palms do not slide over the object."""

    def __init__(
        self,
        skeleton: Skeleton,
        holds: Mapping[str, Hold],
        footing: Footing,
        keeps_grip: bool,
        pins: Mapping[str, Floats],
    ) -> None:
        self._skeleton, self._holds, self._footing, self._keeps_grip, self._pins = (
            skeleton,
            holds,
            footing,
            keeps_grip,
            pins,
        )
        self._height = float(np.mean([hold.point[1] for hold in holds.values()])) / skeleton.size
        self._from_above = all(hold.palm[1] < -0.5 for hold in holds.values())
        self._crouch = float(np.interp(self._height, (0.3, 0.8), (1.0, 0.0)))
        limb, spheres = skeleton.limbs["left_hand"], skeleton.spheres_of("left_hand")
        centres, radii = skeleton.spheres.centres[spheres], skeleton.spheres.radii[spheres]
        self._palm_ahead = 0.58 * float((centres @ limb.ahead + radii).max())
        self._palm_depth = float((radii - centres @ limb.up).max())

    def parameters(self) -> list[Parameter]:
        return [*self._body(), *self._hands()]

    def palm_points(self, values: Mapping[str, Floats] | Mapping[str, float]) -> dict[str, Floats]:
        """Where the palms have slid to."""
        slide = np.stack([np.zeros_like(values["grip_up"]), values["grip_up"], values["grip_ahead"]], axis=-1)
        return {hand: hold.point + slide for hand, hold in self._holds.items()}

    def goals(self, values: Mapping[str, Floats]) -> Goals:
        skeleton, size = self._skeleton, self._skeleton.size
        goals = Goals.zeros(len(values["bow"]))
        root, bow = goals.root, values["bow"]
        crouch = np.clip((skeleton.standing_height - values["hips_up"]) / (0.4 * size), 0, 1)
        balanced = size * (0.07 - 0.24 * np.sin(bow) - 0.05 * crouch)  # keeps the centre of mass over the feet
        root.position[:] = np.c_[
            values["feet_left"], values["hips_up"], values["feet_ahead"] + balanced + values["hips_ahead"]
        ]
        spine = values["curl"] * bow
        root.angles[:, 1], root.spine[:, 0], root.spine[:, 1] = bow - 0.85 * spine, spine, values["twist"]
        root.neck[:, 0] = radians(14) - 0.55 * bow
        for hand, sign in SIGNS.items():
            self._place_foot(goals.limbs[hand.replace("hand", "foot")], sign, values)
            if hand not in self._holds:
                self._rest_hand(goals.limbs[hand], sign, values)
        for hand, point in self.palm_points(values).items():
            self._place_hand(goals.limbs[hand], hand, point, values)
        for part, pin in self._pins.items():
            goal = goals.root if part == "pelvis" else goals.limbs[part]
            goal.position[:] = pin
            if isinstance(goal, LimbGoal):
                goal.anchor[:] = 0
        return goals

    def _body(self) -> Iterator[Parameter]:
        size, footing, crouch = self._skeleton.size, self._footing, self._crouch
        height = self._height + 0.08 * self._from_above
        far = max(-footing.ahead / size - _EASY_REACH, 0.0)
        hips, bow = (
            size * np.interp(height, _HAND_HEIGHTS, _HIP_HEIGHTS),
            np.interp(height, _HAND_HEIGHTS, _BOWS) + 1.6 * far,
        )
        room, tallest = footing.elsewhere, self._skeleton.standing_height - 0.006
        yield Parameter("feet_ahead", footing.ahead, footing.ahead - room, footing.ahead + footing.forward, 0.03, 0.08)
        yield Parameter("feet_left", footing.left, footing.left - room, footing.left + room, 0.02, 0.06)
        yield Parameter(
            "hips_up", min(float(hips), tallest), 0.33 * size, tallest, 0.01 + 0.04 * crouch, 0.03 + 0.07 * crouch
        )
        yield Parameter("hips_ahead", 0.0, -0.15, 0.15, 0.02, 0.06)
        yield Parameter(
            "bow", min(float(bow), radians(70)), radians(-10), radians(88), radians(3 + 4 * crouch), radians(9)
        )
        yield Parameter("curl", 0.5, 0.15, 0.9, 0.08, 0.15)
        one_sided = -sum(SIGNS[hand] for hand in self._holds)
        yield Parameter(
            "twist",
            one_sided * radians(6 + 8 * crouch),
            -0.6,
            0.6,
            0.02 + 0.07 * abs(one_sided),
            0.06 + 0.15 * abs(one_sided),
        )
        yield Parameter(
            "stance_width",
            size * (0.25 + 0.14 * crouch),
            0.18 * size,
            0.7 * size,
            0.015 + 0.04 * crouch,
            0.04 + 0.06 * crouch,
        )
        yield Parameter("toe_out", radians(9 + 12 * crouch), 0.0, radians(42), radians(2 + 6 * crouch), radians(12))
        yield Parameter("knees_out", 0.0, -0.35, 0.45, 0.02 + 0.1 * crouch, 0.2)

    def _hands(self) -> Iterator[Parameter]:
        slide = 0.0 if self._keeps_grip else 0.05
        yield Parameter("grip_up", 0.0, -slide * (not self._from_above), slide * (not self._from_above), 0.012, 0.035)
        yield Parameter("grip_ahead", 0.0, -slide, slide / 2, 0.012, 0.03)
        pitch = float(np.interp(self._height, _HAND_HEIGHTS, _FINGERS_DOWN)) * (0.4 if self._from_above else 1.0)
        yield Parameter(
            "fingers_down", pitch, radians(-60), radians(45 if self._from_above else 88), radians(8), radians(22)
        )
        yield Parameter("fingers_in", radians(4), radians(-35), radians(40), radians(5), radians(14))
        yield Parameter("elbows_out", radians(35), radians(-10), radians(120), radians(14), radians(30))
        for hand in SIGNS:
            if hand in self._holds:
                yield Parameter(f"{hand}_gap", -0.012, -0.06, 0.07, 0.01, 0.03)
            else:  # on the knee in a squat, else beside the thigh
                thigh, crouch, group = (
                    self._skeleton.bone_length("left_foot", 0),
                    self._crouch,
                    hand.replace("hand", "arm"),
                )
                yield Parameter(
                    "free_along", thigh * (0.03 + 0.6 * crouch), -0.2 * thigh, 0.9 * thigh, 0.03, 0.08, group=group
                )
                yield Parameter(
                    "free_around", radians(80 - 60 * crouch), radians(-20), radians(100), 0.15, 0.4, group=group
                )
                yield Parameter("free_lift", 0.02 - 0.03 * crouch, -0.02, 0.1, 0.01, 0.025, group=group)
                yield Parameter("free_elbow_out", radians(20 + 45 * crouch), 0.0, radians(120), 0.25, 0.5, group=group)

    def _place_foot(self, foot: LimbGoal, sign: float, values: Mapping[str, Floats]) -> None:
        foot.position[:, 0] = values["feet_left"] + sign * values["stance_width"] / 2
        foot.position[:, 1], foot.position[:, 2] = self._skeleton.ankle_height, values["feet_ahead"]
        foot.angles[:, 0], knee = sign * values["toe_out"], values["toe_out"] + values["knees_out"]
        foot.pole[:] = np.c_[sign * np.sin(knee), np.full_like(knee, 0.3), np.cos(knee)]

    def _place_hand(self, goal: LimbGoal, hand: str, point: Floats, values: Mapping[str, Floats]) -> None:
        sign, pitch, elbow = SIGNS[hand], values["fingers_down"], values["elbows_out"]
        yaw = -sign * values["fingers_in"]
        fingers = np.c_[np.sin(yaw) * np.cos(pitch), -np.sin(pitch), np.cos(yaw) * np.cos(pitch)]
        # Tilting the hand towards the surface brings the fingertips, which are past the palm, down to it first.
        tilt = np.maximum(fingers @ self._holds[hand].palm, 0.0) * 0.6 * self._palm_ahead
        standoff = self._palm_depth + tilt + values[f"{hand}_gap"]
        goal.position[:] = point - self._palm_ahead * fingers - standoff[:, None] * self._holds[hand].palm
        goal.angles[:] = np.c_[yaw, pitch, np.full_like(yaw, 0.0 if self._from_above else -sign * np.pi / 2)]
        down = np.cos(values["bow"] + 0.3)
        goal.pole[:] = np.c_[sign * np.sin(elbow), -down * np.cos(elbow), -0.7 * np.cos(elbow)]

    def _rest_hand(self, goal: LimbGoal, sign: float, values: Mapping[str, Floats]) -> None:
        around, elbow = values["free_around"], values["free_elbow_out"]
        reach = 0.112 * self._skeleton.size + values["free_lift"]
        goal.anchor[:], goal.follow[:] = ON_LAP, 0.6 * self._crouch
        goal.position[:] = np.c_[sign * reach * np.sin(around), reach * np.cos(around), values["free_along"]]
        goal.angles[:, 2] = -sign * 0.9 * around
        goal.pole[:] = np.c_[sign * np.sin(elbow), np.zeros_like(elbow), -np.cos(elbow)]
