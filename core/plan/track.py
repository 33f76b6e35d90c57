"""A motion as goals for the IK, in a stance frame. Feet and hands can be pinned or moved there, and then solved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Ints, unit
from ..base.rotations import blended, from_vectors, rotation_of, vectors_of
from ..body.goals import Goals
from ..body.ik import solve
from ..body.poses import Poses
from ..body.rig import Rig
from ..body.skeleton import LIMBS, Skeleton
from .timeline import smooth_step

FEET, HANDS = LIMBS[:2], LIMBS[2:]


@dataclass(frozen=True, eq=False)
class Track:
    """`turns` (T, 4, 3, 3) are the feet's and hands' rotations, which blend better than the goals' angles do.

    `residual` (T, J, 3) are rotation vectors for what the IK cannot express, such as a shrug posed by hand.
    """

    goals: Goals
    turns: Floats
    residual: Floats

    @classmethod
    def of(cls, rig: Rig, poses_stance: Poses) -> "Track":
        """The goals that give these poses back."""
        skeleton, rotations, positions = rig.skeleton, poses_stance.global_rotations, poses_stance.positions
        goals, turns = Goals.zeros(len(poses_stance)), np.zeros((len(poses_stance), len(LIMBS), 3, 3))
        goals.root.position[:], goals.root.angles[:] = positions[:, 0], _yaw_pitch_roll(rotations[:, 0])
        goals.root.angles[:, 0] = np.unwrap(goals.root.angles[:, 0])
        goals.root.spine[:], goals.root.neck[:] = (
            _bend(poses_stance, skeleton.spine),
            _bend(poses_stance, skeleton.neck),
        )
        for number, name in enumerate(LIMBS):
            limb, goal = skeleton.limbs[name], goals.limbs[name]
            hinge = rotations[:, limb.lower, :, skeleton.joints[limb.lower].hinges[0].axis]
            line = positions[:, limb.end] - positions[:, limb.upper]
            goal.position[:], goal.pole[:] = (
                positions[:, limb.end],
                _bend_sign(skeleton, name) * unit(np.cross(line, hinge)),
            )
            turns[:, number] = rotations[:, limb.end] @ np.array([np.cross(limb.up, limb.ahead), limb.up, limb.ahead]).T
            if limb.toe is not None:
                goal.toe[:] = vectors_of(poses_stance.local_rotations[:, limb.toe])[:, 0]
        plain = cls(goals, turns, np.zeros((*positions.shape[:2], 3)))
        return cls(
            goals, turns, vectors_of(plain.poses(rig).local_rotations.swapaxes(-1, -2) @ poses_stance.local_rotations)
        )

    @classmethod
    def joined(cls, parts: Sequence["Track"]) -> "Track":
        table, turns, residual = zip(*((part.goals.table, part.turns, part.residual) for part in parts), strict=True)
        return cls(Goals(np.concatenate(table)), np.concatenate(turns), np.concatenate(residual))

    def __len__(self) -> int:
        return len(self.turns)

    def rows(self, rows: Ints | Sequence[int]) -> "Track":
        """A copy."""
        return Track(Goals(self.goals.table[rows]), self.turns[rows], self.residual[rows])

    def turn(self, limb: str) -> Floats:
        """A view (T, 3, 3) to write into."""
        return self.turns[:, LIMBS.index(limb)]

    def table(self) -> Floats:
        """The goals' table, with its angles up to date."""
        table = self.goals.table.copy()
        table[:, 1:, 1] = _yaw_pitch_roll(self.turns)
        return table

    def poses(self, rig: Rig) -> Poses:
        solved = solve(rig, Goals(self.table())).poses()
        return Poses(rig.skeleton, solved.root_positions, solved.local_rotations @ from_vectors(self.residual))

    def placed(self, positions: ArrayLike, yaws: Floats) -> "Track":
        """Each frame turned about the origin, and then moved."""
        table, turns = self.goals.table.copy(), about_up(yaws)
        table[:, :, 0] = np.einsum("tab,tkb->tka", turns, table[:, :, 0]) + np.reshape(positions, (-1, 1, 3))
        table[:, 1:, 2] = np.einsum("tab,tkb->tka", turns, table[:, 1:, 2])
        table[:, 0, 1, 0] += yaws
        return Track(Goals(table), turns[:, None] @ self.turns, self.residual.copy())

    def ease_from(self, start: "Track", frames: int) -> None:
        """In place: begin on another's one frame, and lose the difference over some frames."""
        count = min(frames, len(self))
        shares, change = 1 - smooth_step(np.arange(count) / frames), start.goals.table[0] - self.goals.table[0]
        change[0, 1, 0] = shorter_way(change[0, 1, 0])
        self.goals.table[:count] += shares[:, None, None, None] * change
        self.residual[:count] += shares[:, None, None] * (start.residual[0] - self.residual[0])
        turn = vectors_of(start.turns[0] @ self.turns[0].swapaxes(1, 2))
        self.turns[:count] = from_vectors(shares[:, None, None] * turn) @ self.turns[:count]

    def towards(self, other: "Track", shares: Floats) -> "Track":
        """From this one frame, shares (T,) of the way to another's one frame."""
        change = other.goals.table - self.goals.table
        change[:, 0, 1, 0] = shorter_way(change[:, 0, 1, 0])
        table = self.goals.table + shares[:, None, None, None] * change
        residual = self.residual + shares[:, None, None] * (other.residual - self.residual)
        return Track(Goals(table), blended(self.turns, other.turns, shares[:, None]), residual)


def about_up(yaws: ArrayLike) -> Floats:
    """Matrices (..., 3, 3) that turn to the left."""
    return from_vectors(np.multiply.outer(yaws, (0.0, 1.0, 0.0)))


def shorter_way(angles: ArrayLike) -> Floats:
    return (np.asarray(angles) + np.pi) % (2 * np.pi) - np.pi


def _yaw_pitch_roll(matrices: Floats) -> Floats:
    """The solver's angles. `as_euler` would warn about fingers that point straight down."""
    yaw = np.arctan2(matrices[..., 0, 2], matrices[..., 2, 2])
    rest = about_up(-yaw) @ matrices
    return np.stack(
        [yaw, np.arctan2(-rest[..., 1, 2], rest[..., 2, 2]), np.arctan2(-rest[..., 0, 1], rest[..., 0, 0])], -1
    )


def _bend(poses: Poses, shares: Mapping[int, float]) -> Floats:
    """The bend (T, 3) of which each joint has taken its share."""
    total, weights = np.zeros((len(poses), 3)), np.zeros(3)
    for index, share in shares.items():
        hinges = poses.skeleton.joints[index].hinges if share else ()
        turns, axes = (
            rotation_of(poses.skeleton.tilts[index].T @ poses.local_rotations[:, index]),
            [h.axis for h in hinges],
        )
        angles = turns.as_euler("".join("XYZ"[axis] for axis in axes)) if len(axes) == 3 else turns.as_rotvec()[:, axes]
        total[:, axes] += angles - [hinge.relaxed for hinge in hinges]
        weights[axes] += share
    return total / np.maximum(weights, 1e-9)


@cache
def _bend_sign(skeleton: Skeleton, name: str) -> float:
    """Whether a knee or elbow bends with its hinge's axis or against it."""
    limb = skeleton.limbs[name]
    hinge, joints = skeleton.joints[limb.lower].hinges[0], skeleton.neutral[[limb.upper, limb.lower, limb.end]]
    (first, second), axis = np.diff(joints, axis=0), skeleton.neutral_rotations[limb.lower][:, hinge.axis]
    straight = np.arctan2(first @ np.cross(axis, second), first @ second - (first @ axis) * (second @ axis))
    return float(np.sign(hinge.low + hinge.high - 2 * straight))
