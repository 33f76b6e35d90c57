"""Hands on a load. A hand that has been fitted to it keeps that grip, and any other may slide over it a little."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import radians
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, unit, vec3
from ...base.coordinates import LEFT_STANCE, UP_STANCE, Frame, inverted, rigid_matrices, transform_points
from ...base.rotations import angles_between, from_yaw_pitch_roll, yaw_pitch_roll
from ...body.goals import Goals
from ...body.hands import HANDS
from ...body.ik import PoseBatch
from ...body.pose import Pose
from ...body.skeleton import Skeleton
from ...interactions.reference import LimbReference
from ...interactions.sides import SIDES, sign_of
from ...schemas import ObjectSocket, Sockets
from ...solver.check import Criterion, Readings
from ...solver.space import Parameter
from .arms import elbow_out_of
from .play import Play
from .posture import Values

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

# Around a fitted grip. Each pair is for fingers, and for two palms, which can turn on what they press between them.
_FITTED_SLIDE = Play(low=-0.03, high=0.03, spread=0.001, tolerance=0.003)
_FITTED_DOWN = (
    Play.degrees(low=-35, high=35, spread=1, tolerance=2.5),
    Play.degrees(low=-70, high=50, spread=3, tolerance=7),
)
_FITTED_IN = Play.degrees(low=-25, high=25, spread=0.7, tolerance=2)
_FITTED_GAP = Play(low=-0.02, high=0.04, spread=0.001, tolerance=0.0015)
_TURN_SCALES = (radians(3), radians(12))
_SLIP_SCALE = 0.004
_EASY_WRIST = radians(30)
_WRIST_SCALE = radians(13)
_OPPOSITE = -0.75


class PalmPlace(NamedTuple):
    """Where a palm meets the load and which way the palm faces, in the stance frame."""

    point: Floats
    palm: Floats
    fitted: Floats | None = None
    """The wrist's frame (4, 4), with the fingers along +Z and the back up, if the hand has been fitted to the load."""

    @property
    def is_from_above(self) -> bool:
        return bool(self.palm[1] < -0.5)


def hands_of(grasp: Sockets) -> tuple[str, ...]:
    """With no side socket, the right hand takes it from above."""
    fitted = tuple(hand for hand in HANDS if f"{hand}_wrist" in grasp)
    return tuple(f"{side}_hand" for side in SIDES if f"{side}_grasp_side" in grasp) or fitted or ("right_hand",)


def _are_opposite(grips: Mapping[str, PalmPlace]) -> bool:
    palms = [grip.palm for grip in grips.values()]
    return len(palms) == len(HANDS) and bool(palms[0] @ palms[1] < _OPPOSITE)


def sockets_of(hand: str, fitted_world: Floats, touch_world: Floats) -> Sockets:
    """A fitted hand as two sockets of a grasp, so that it goes wherever the load does."""
    _, back, fingers, wrist = fitted_world[:3].T
    return {
        f"{hand}_wrist": ObjectSocket(vec3(wrist), vec3(fingers), frame=Frame.WORLD),
        f"{hand}_palm": ObjectSocket(vec3(touch_world), vec3(-back), frame=Frame.WORLD),
    }


def as_posed(grasp_world: Sockets, pose: Pose) -> Sockets:
    """The grasp with its fitted hands just where a pose has them."""
    sockets = dict(grasp_world)
    for hand in (hand for hand in HANDS if f"{hand}_wrist" in grasp_world):
        limb = pose.skeleton.limbs[hand]
        fitted = rigid_matrices(pose.global_rotations[limb.end] @ limb.end_to_effector.T, pose.positions[limb.end])
        sockets |= sockets_of(hand, fitted, np.array(grasp_world[f"{hand}_palm"].position))
    return sockets


def palm_places(grasp_world: Sockets, stance_to_world: Floats) -> dict[str, PalmPlace]:
    """Each hand's place on a grasp, in a stance frame. `grip_search.gripped` gives a grasp its fitted hands."""
    places = _plain_places(grasp_world, inverted(stance_to_world))
    for hand in hands_of(grasp_world):
        if f"{hand}_wrist" in grasp_world:
            wrist, palm = (grasp_world[f"{hand}_{name}"].to_object(stance_to_world) for name in ("wrist", "palm"))
            facing = np.array(palm.front)
            fingers = np.array(wrist.front)
            fitted = rigid_matrices(np.c_[np.cross(fingers, facing), -facing, fingers], wrist.position)
            places[hand] = PalmPlace(np.array(palm.position), facing, fitted)
    return places


def _plain_places(grasp_world: Sockets, world_to_stance: Floats) -> dict[str, PalmPlace]:
    sides = [side for side in SIDES if f"{side}_grasp_side" in grasp_world]
    if not sides:
        return {
            hands_of(grasp_world)[0]: PalmPlace(
                transform_points(world_to_stance, grasp_world[GRASP].position), -UP_STANCE
            )
        }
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
        yield from self._around_the_fit() if self._is_fitted else self._anywhere_near()
        yield _ELBOWS_OUT.parameter("elbows_out", elbow_out_of(self.made, SIDES["left"]))

    def write(self, goals: Goals, values: Values) -> None:
        elbow_out = values["elbows_out"]
        slide = np.c_[np.zeros_like(elbow_out), values["grip_up"], values["grip_ahead"]]
        for hand in self.grips:
            sign = sign_of(hand)
            goal = goals.limbs[hand]
            position, goal.angles[:] = (self._as_fitted if self._is_fitted else self._as_flat)(hand, sign, values)
            goal.position[:] = position + slide
            # The further the trunk bows, the less an elbow can point down.
            down = np.cos(values["bow"] + 0.3)
            goal.pole[:] = np.c_[sign * np.sin(elbow_out), -down * np.cos(elbow_out), -0.7 * np.cos(elbow_out)]

    @property
    def _is_fitted(self) -> bool:
        return all(grip.fitted is not None for grip in self.grips.values())

    def _around_the_fit(self) -> Iterator[Parameter]:
        for name in ("grip_up", "grip_ahead"):
            yield _FITTED_SLIDE.scaled(self.may_slide).parameter(name, 0.0)
        yield _FITTED_DOWN[_are_opposite(self.grips)].parameter("fingers_down", 0.0)
        yield _FITTED_IN.parameter("fingers_in", 0.0)
        for hand in self.grips:
            yield _FITTED_GAP.parameter(f"{hand}_gap", 0.0)

    def _as_fitted(self, hand: str, sign: float, values: Values) -> tuple[Floats, Floats]:
        """The wrist's positions and angles (N, 3). It turns about the point that it holds."""
        point, palm, fitted = self.grips[hand]
        assert fitted is not None
        pitch = values["fingers_down"]
        turns = from_yaw_pitch_roll(np.c_[-sign * values["fingers_in"], pitch, np.zeros_like(pitch)])
        positions = point + turns @ (fitted[:3, 3] - point) - np.outer(values[f"{hand}_gap"], palm)
        return positions, yaw_pitch_roll(turns @ fitted[:3, :3])

    def _anywhere_near(self) -> Iterator[Parameter]:
        from_above = all(grip.is_from_above for grip in self.grips.values())
        made_yaw, made_pitch, _ = np.radians(self.made.angles)
        yield _GRIP_UP.scaled(self.may_slide and not from_above).parameter("grip_up", 0.0)
        yield _GRIP_AHEAD.scaled(self.may_slide).parameter("grip_ahead", 0.0)
        if from_above:
            yield _FINGERS_DOWN_FROM_ABOVE.parameter("fingers_down", _PITCH_SHARE_FROM_ABOVE * made_pitch)
        else:
            yield _FINGERS_DOWN.parameter("fingers_down", made_pitch)
        yield _FINGERS_IN.parameter("fingers_in", -made_yaw)
        for hand in self.grips:
            yield _GAP.parameter(f"{hand}_gap", -_PRESSES_BY)

    def _as_flat(self, hand: str, sign: float, values: Values) -> tuple[Floats, Floats]:
        """Likewise, for a hand that only lays its palm on the load."""
        grip = self.grips[hand]
        palm_ahead, palm_depth = self._palm
        pitch = values["fingers_down"]
        yaw = -sign * values["fingers_in"]
        fingers = np.c_[np.sin(yaw) * np.cos(pitch), -np.sin(pitch), np.cos(yaw) * np.cos(pitch)]
        # Tilting the hand towards the surface brings the fingertips, which are past the palm, down to it first.
        tilt = np.maximum(fingers @ grip.palm, 0.0) * _FINGERTIPS_PAST_THE_PALM * palm_ahead
        standoff = palm_depth + tilt + values[f"{hand}_gap"]
        roll = np.full_like(yaw, 0.0 if grip.is_from_above else sign * radians(self.made.angles[2]))
        return grip.point - palm_ahead * fingers - standoff[:, None] * grip.palm, np.c_[yaw, pitch, roll]

    @cached_property
    def _palm(self) -> tuple[float, float]:
        """How far the middle of the palm is ahead of the wrist, and under it."""
        limb = self.skeleton.limbs["left_hand"]
        spheres = self.skeleton.spheres_of("left_hand")
        centres = self.skeleton.spheres.centres[spheres]
        radii = self.skeleton.spheres.radii[spheres]
        return _PALM_SHARE_OF_HAND * self.skeleton.hand_length, float((radii - centres @ limb.up).max())


class KeptGrips:
    """Preferences: a fitted hand is where it was fitted and turned so, and the body spares its wrist a sharp bend."""

    def __init__(self, skeleton: Skeleton, grips: Mapping[str, PalmPlace]) -> None:
        fitted = {hand: grip for hand, grip in grips.items() if grip.fitted is not None}
        limbs = [skeleton.limbs[hand] for hand in fitted]
        frames = np.reshape([grip.fitted for grip in fitted.values()], (-1, 4, 4))
        self._wrists = [limb.end for limb in limbs]
        self._elbows = [limb.lower for limb in limbs]
        self._fingers = np.reshape([limb.ahead for limb in limbs], (-1, 3))
        self._turns = frames[:, :3, :3] @ np.reshape([limb.end_to_effector for limb in limbs], (-1, 3, 3))
        self._points = np.reshape([grip.point for grip in fitted.values()], (-1, 3))
        self._points_wrist = np.einsum("kba,kb->ka", self._turns, self._points - frames[:, :3, 3])
        self.criteria = [
            Criterion(code, hand, limit=np.inf, comfort=0.0, scale=scale)
            for code, scale in (("palm", _TURN_SCALES[_are_opposite(fitted)]), ("grasp", _SLIP_SCALE))
            for hand in fitted
        ]
        self.criteria += [Criterion("joint_limit", hand, np.inf, _EASY_WRIST, _WRIST_SCALE) for hand in fitted]

    def measure(self, poses: PoseBatch) -> Readings:
        turns = poses.host_rotations[:, self._wrists]
        points = poses.host_positions[:, self._wrists] + np.einsum("nkab,kb->nka", turns, self._points_wrist)
        forearms = unit(poses.host_positions[:, self._wrists] - poses.host_positions[:, self._elbows])
        bends = np.arccos(np.einsum("nka,nkab,kb->nk", forearms, turns, self._fingers).clip(-1, 1))
        values = np.c_[angles_between(turns, self._turns), np.linalg.norm(points - self._points, axis=2), bends]
        return Readings.on_body(values, np.tile(points, (1, 3, 1)))
