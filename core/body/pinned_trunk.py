"""Bending the trunk and the neck until the chest is at its pin, the eyes on theirs, and pinned elbows within reach.

Each step is damped least squares over the goals' own nine angles, which are few enough to solve for a whole batch.
The hips stay where the search has them, since that knows what bears them.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, unit
from ..schemas import CHEST, GAZE, MIDDLE_JOINTS
from .angles import hinges_of
from .goals import Goals
from .landmarks import landmarks_of
from .skeleton import Skeleton

_TRUNK_PINS = (CHEST, GAZE, "left_elbow", "right_elbow")
# Rows: the root's yaw, pitch and roll, and then the bends of the spine and of the neck about x, y and z.
_READINESS = np.array([(0.03, 0.5, 0.01), (1.0, 1.0, 1.0), (5.0, 2.6, 2.0)])
_FURTHEST = np.radians([(12, 50, 6), (60, 75, 45), (85, 85, 50)])
_LONGEST_STEP = 0.6  # radians
_DAMPING = 1e-4
_METRES_A_RADIAN = 0.3
_LEVEL_HEAD_WEIGHT = 0.3
_NEAREST_TARGET = 0.05
_FURTHEST_LOOK_ROUND = np.radians(120)
_NECK_UNDOES = 0.7  # of the trunk's turn, which keeps a free gaze about where it was
_AT_A_LIMIT = 1e-5
_SETTLED = 1e-3  # metres


class Posed(NamedTuple):
    """N poses: positions (N, J, 3), global rotations (N, J, 3, 3) and the joints' angles (N, J, 3)."""

    positions: Floats
    rotations: Floats
    angles: Floats


class TrunkBender:
    """It changes `goals`, whose poses are given as they were before any step."""

    def __init__(self, skeleton: Skeleton, goals: Goals, pins_stance: Mapping[str, Floats], posed: Posed) -> None:
        self._skeleton = skeleton
        self._goals = goals
        self._pins = {name: pin for name, pin in pins_stance.items() if name in _TRUNK_PINS}
        self._first = goals.table[:, 0, 1:].copy()
        self._head_roll = posed.rotations[:, landmarks_of(skeleton)[GAZE].joint, 1, 0].copy()

    def step(self, posed: Posed) -> bool:
        """False if the poses need none."""
        if not self._pins:
            return False
        turns = self._turns(posed)
        misses, slopes = (np.concatenate(parts, axis=1) for parts in zip(*self._misses(posed, *turns), strict=True))
        is_settled = np.abs(misses).max(axis=1) < _SETTLED
        if is_settled.all():
            return False
        angles = self._goals.table[:, 0, 1:]
        has_room = np.abs(angles - self._first) < _FURTHEST - _AT_A_LIMIT
        shared = slopes * (_READINESS * has_room).reshape(-1, 1, 9)
        stiffness = shared @ slopes.swapaxes(1, 2) + _DAMPING * np.eye(misses.shape[1])
        change = (shared * np.linalg.solve(stiffness, misses[..., None])).sum(axis=1)
        change *= _LONGEST_STEP / np.maximum(np.abs(change).max(axis=1, keepdims=True), _LONGEST_STEP)
        change[is_settled] = 0.0  # a pose must not depend on the rest of its batch
        bent = np.clip(angles + change.reshape(-1, 3, 3) - self._first, -_FURTHEST, _FURTHEST)
        if GAZE not in self._pins:
            bent[:, 2] = -_NECK_UNDOES * (bent[:, 0, [1, 0, 2]] + bent[:, 1])
        angles[:] = self._first + bent
        return True

    def _turns(self, posed: Posed) -> tuple[Floats, Floats]:
        """What a radian of each angle does (N, 9, 3): the turn, and how far that moves a point at the origin."""
        count = len(posed.positions)
        spins, shifts = np.zeros((2, count, 3, 3, 3))
        yaw = self._goals.root.angles[:, 0]
        spins[:, 0, 0, 1] = 1.0
        spins[:, 0, 1] = np.c_[np.cos(yaw), np.zeros(count), -np.sin(yaw)]
        spins[:, 0, 2] = posed.rotations[:, 0, :, 2]
        shifts[:, 0] = np.cross(posed.positions[:, :1], spins[:, 0])
        hinges = hinges_of(self._skeleton)
        for row, shares in enumerate((self._skeleton.spine, self._skeleton.neck), 1):
            joints = list(shares)
            angles = posed.angles[:, joints]
            is_free = (angles > hinges.low[joints] + _AT_A_LIMIT) & (angles < hinges.high[joints] - _AT_A_LIMIT)
            by_axis = np.take_along_axis(is_free, np.argsort(hinges.axes[joints])[None], axis=2)
            gains = by_axis * np.array(list(shares.values()))[:, None]
            axes = posed.rotations[:, joints].swapaxes(2, 3).copy()
            # A joint's first hinge is fixed to its parent.
            first = hinges.axes[joints, 0]
            mounts = posed.rotations[:, self._skeleton.parents[joints]].swapaxes(2, 3)
            axes[:, range(len(joints)), first] = mounts[:, range(len(joints)), first]
            spins[:, row] = (gains[..., None] * axes).sum(axis=1)
            shifts[:, row] = (gains[..., None] * np.cross(posed.positions[:, joints, None], axes)).sum(axis=1)
        return spins.reshape(count, 9, 3), shifts.reshape(count, 9, 3)

    def _misses(self, posed: Posed, spins: Floats, shifts: Floats) -> Iterator[tuple[Floats, Floats]]:
        """For each pin, what is left to do (N, K) and how much of it a radian of each angle does (N, K, 9)."""
        landmarks = landmarks_of(self._skeleton)
        is_of_the_trunk = np.repeat([1.0, 1.0, 0.0], 3)

        def moves(point: Floats) -> Floats:
            return (np.cross(spins, point[:, None]) + shifts).swapaxes(1, 2)

        for name, pin in self._pins.items():
            point = landmarks[name].place(posed.positions, posed.rotations)
            if name == CHEST:
                yield pin - point, moves(point) * is_of_the_trunk
            elif name == GAZE:
                yield self._look(posed, pin - point, spins, moves(point))
            else:
                shoulder = posed.positions[:, self._skeleton.limbs[MIDDLE_JOINTS[name]].upper]
                gap = np.linalg.norm(pin - shoulder, axis=1) - np.linalg.norm(point - shoulder, axis=1)
                yield gap[:, None], unit(pin - shoulder)[:, None] @ moves(shoulder) * is_of_the_trunk

    def _look(self, posed: Posed, to_target: Floats, spins: Floats, eye_moves: Floats) -> tuple[Floats, Floats]:
        """The turn that puts the target straight ahead, and leaves the head as level as it was."""
        head = posed.rotations[:, landmarks_of(self._skeleton)[GAZE].joint]
        ahead = head[:, :, 2]
        towards = _no_further_round(unit(to_target), self._first[:, 0, 0])
        distance = np.maximum(np.linalg.norm(to_target, axis=1), _NEAREST_TARGET)
        angle = np.arccos(np.clip((ahead * towards).sum(axis=1), -1.0, 1.0))
        turn = unit(np.cross(ahead, towards)) * angle[:, None]
        # Moving the eyes turns the line to the target the other way.
        gains = spins + np.cross(towards[:, None], eye_moves.swapaxes(1, 2)) / distance[:, None, None]
        across = head[:, :, :2].swapaxes(1, 2)
        roll = _LEVEL_HEAD_WEIGHT * (self._head_roll - head[:, 1, 0])
        roll_gains = _LEVEL_HEAD_WEIGHT * np.cross(spins, head[:, None, :, 0])[..., 1]
        misses = np.c_[(across @ turn[..., None])[..., 0], roll]
        slopes = np.concatenate([across @ gains.swapaxes(1, 2), roll_gains[:, None]], axis=1)
        return _METRES_A_RADIAN * misses, _METRES_A_RADIAN * slopes


def _no_further_round(directions: Floats, hips_yaw: Floats) -> Floats:
    """Someone who cannot see a target looks over a shoulder, and does not wring their body to come nearer."""
    left, up, ahead = directions.T
    round_by = (np.arctan2(left, ahead) - hips_yaw + np.pi) % (2 * np.pi) - np.pi
    yaw = hips_yaw + np.clip(round_by, -_FURTHEST_LOOK_ROUND, _FURTHEST_LOOK_ROUND)
    level = np.hypot(left, ahead)
    return np.c_[level * np.sin(yaw), up, level * np.cos(yaw)]
