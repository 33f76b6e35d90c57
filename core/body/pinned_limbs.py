"""Putting a knee or an elbow on its pin. The upper bone points at it, and the foot or the hand gives way."""

from math import radians, tan

import numpy as np

from ..base.arrays import Floats, unit
from ..base.coordinates import UP_STANCE
from ..base.rotations import shortest_turn, yaw_pitch_roll
from .goals import IN_STANCE, Goals
from .pinned_trunk import Posed
from .skeleton import Skeleton

_LEVEL = np.array([1.0, 0.0, 1.0])
_STEEPEST_FOREARM = 0.75  # as a sine; a hand leaves its height rather than hang steeper
_MOST_SHIN_SLANT = 0.3  # sideways, as a sine
_KNEECAP_COUNTS = 0.25  # beside the thigh's own direction, for the way that a leg faces
_LEAST_BEND = 0.06
_MOST_TWIST = {"foot": tan(radians(35)), "hand": tan(radians(60))}
_FOOT_FOLLOWS = 0.8  # of the knee's turn
_MOST_HEEL_LIFT = radians(35)


class LimbAimer:
    """It changes one limb of `goals`, whose poses are given as they were before. An end that `is_held` stays."""

    def __init__(self, skeleton: Skeleton, goals: Goals, name: str, pin: Floats, posed: Posed, is_held: bool) -> None:
        self._skeleton = skeleton
        self._limb = limb = skeleton.limbs[name]
        self._goal = goals.limbs[name]
        self._kind = name.partition("_")[2]
        self._pin = pin
        self._is_held = is_held
        upper, middle, end = self._joints(posed)
        self._upper_bone = unit(middle - upper)
        self._lower_bone = unit(end - middle)
        self._end = end
        self._end_rotation = posed.rotations[:, limb.end] @ limb.end_to_effector.T
        self._toe = self._goal.toe.copy()
        # The way that the kneecap or the elbow's tip points. Only the goal can tell it for a straight limb.
        self._outward = unit(_square_to(_LEAST_BEND * unit(self._goal.pole) - self._lower_bone, self._upper_bone))
        self._aim = np.tile(pin, (len(end), 1))
        self._has_aimed = False

    def aim(self, posed: Posed) -> None:
        """Called again, it allows for what the last poses missed by, as a robot's offset hinges make them."""
        upper, middle, end = self._joints(posed)
        upper_length = np.linalg.norm(middle - upper, axis=1, keepdims=True)
        if self._has_aimed and not self._is_held:
            self._aim += _square_to(self._pin - middle, unit(self._pin - upper))
        self._has_aimed = True
        bone = unit(self._aim - upper)
        if self._is_held:
            self._goal.pole[:] = bone
            return
        joint = upper + upper_length * bone
        length = np.linalg.norm(end - middle, axis=1, keepdims=True)
        outward = _turned(shortest_turn(self._upper_bone, bone), self._outward)
        if self._kind == "foot":
            facing = _facing(bone, outward)
            lower_bone = self._within_reason(self._shin(joint, bone, facing, length), bone, outward)
            self._turn_the_foot(facing, rise=(joint + length * lower_bone - self._end)[:, 1])
        else:
            lower_bone = self._within_reason(self._forearm(joint, length), bone, outward)
            self._goal.angles[:] = yaw_pitch_roll(shortest_turn(self._lower_bone, lower_bone) @ self._end_rotation)
        self._goal.position[:] = joint + length * lower_bone
        self._goal.pole[:] = bone - lower_bone
        self._goal.anchor[:] = IN_STANCE
        self._goal.follow[:] = 0.0

    def _joints(self, posed: Posed) -> Floats:
        limb = self._limb
        return np.array(posed.positions[:, [limb.upper, limb.lower, limb.end]].swapaxes(0, 1), float)

    def _forearm(self, elbow: Floats, length: Floats) -> Floats:
        """The hand slides along whatever it lies on."""
        towards = self._end - elbow
        steepest = np.maximum(np.abs(unit(towards)[:, 1:2]), _STEEPEST_FOREARM)
        up = np.clip(towards[:, 1:2] / length, -steepest, steepest)
        return up * UP_STANCE + np.sqrt(1 - up**2) * unit(towards * _LEVEL)

    def _shin(self, knee: Floats, thigh: Floats, facing: Floats, length: Floats) -> Floats:
        """The foot slides along the floor, more readily ahead and back than sideways. It hangs if it must."""
        towards = (self._end - knee) / length
        up = np.clip(towards[:, 1:2], -1.0, 1.0)
        room = np.sqrt(1 - up**2)
        side = np.cross(UP_STANCE, facing)
        most_sideways = np.maximum(_MOST_SHIN_SLANT * np.minimum(2 * room, 1.0), np.abs(_dot(self._lower_bone, side)))
        most_sideways = np.minimum(most_sideways, room)
        sideways = np.clip(_dot(towards, side), -most_sideways, most_sideways)
        ahead = np.sqrt(np.maximum(room**2 - sideways**2, 0.0))
        would_bend_backwards = ahead * -thigh[:, 1:2] > -up * _dot(thigh, facing)
        goes_ahead = (_dot(towards, facing) > 0) & ~would_bend_backwards
        return up * UP_STANCE + sideways * side + np.where(goes_ahead, ahead, -ahead) * facing

    def _within_reason(self, lower_bone: Floats, upper_bone: Floats, outward: Floats) -> Floats:
        """The joint bends the way that it can, and the upper bone is not wrung."""
        hinge = np.cross(upper_bone, outward)
        bend = np.maximum(-_dot(lower_bone, outward), _LEAST_BEND)
        twist = np.clip(_dot(lower_bone, hinge), -bend * _MOST_TWIST[self._kind], bend * _MOST_TWIST[self._kind])
        along = np.clip(_dot(lower_bone, upper_bone), -1.0, np.sqrt(1 - _LEAST_BEND**2))
        return along * upper_bone + np.sqrt(1 - along**2) * unit(twist * hinge - bend * outward)

    def _turn_the_foot(self, facing: Floats, rise: Floats) -> None:
        """It points where the knee does. An ankle that has to rise leaves the ball of the foot down while it can."""
        angles = yaw_pitch_roll(self._end_rotation)
        before = _facing(self._upper_bone, self._outward)
        turn = np.arctan2(np.cross(before, facing)[:, 1], _dot(before, facing)[:, 0])
        _, drop, ball = self._skeleton.offsets[self._limb.toe] if self._limb.toe else np.zeros(3)
        pitch = angles[:, 1]
        if ball > 0:
            reach = np.hypot(drop, ball)
            slope = np.arctan2(-drop, ball)
            raised = np.arcsin(np.clip(np.sin(pitch + slope) + np.maximum(rise, 0.0) / reach, -1.0, 1.0)) - slope
            pitch = np.clip(raised, pitch, np.maximum(pitch, _MOST_HEEL_LIFT))
            self._goal.toe[:] = self._toe - (pitch - angles[:, 1]) * np.clip(1 - (raised - pitch) / slope, 0.0, 1.0)
        self._goal.angles[:] = np.c_[angles[:, 0] + _FOOT_FOLLOWS * turn, pitch, angles[:, 2]]


def _facing(thigh: Floats, kneecap: Floats) -> Floats:
    return unit((thigh + _KNEECAP_COUNTS * kneecap) * _LEVEL)


def _dot(first: Floats, second: Floats) -> Floats:
    return (first * second).sum(axis=1, keepdims=True)


def _square_to(vectors: Floats, directions: Floats) -> Floats:
    return vectors - _dot(vectors, directions) * directions


def _turned(rotations: Floats, vectors: Floats) -> Floats:
    return (rotations @ vectors[..., None])[..., 0]
