"""A motion as goals for the IK, in a stance frame. Feet and hands can be pinned or moved there, and then solved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import TINY, Floats, Ints, unit
from ..base.curves import smooth_step
from ..base.rotations import about_axis, blended, from_vectors, from_yaw_pitch_roll, vectors_of, yaw_pitch_roll
from ..body.angles import angles_of, hinges_of
from ..body.goals import Goals
from ..body.ik import PoseBatch, solve
from ..body.poses import Poses
from ..body.rig import Rig
from ..body.skeleton import LIMBS, Skeleton

FEET = LIMBS[:2]
_LIES_FROM = 0.75  # the sine of the angle by which the pelvis faces up, or is rolled


@dataclass(frozen=True, eq=False)
class Track:
    """`turns` (T, 4, 3, 3) are the feet's and hands' rotations, which blend better than the goals' angles do.

    `reference` (T, J, 3) has the joint angles of the poses that the track was made from. The goals say where the limbs
    go and how far the trunk bends, and the reference says the rest: a shrug, or how the spine shares out its bend.
    """

    goals: Goals
    turns: Floats
    reference: Floats

    @classmethod
    def of(cls, rig: Rig, poses_stance: Poses) -> "Track":
        """The goals that give these poses back."""
        skeleton = rig.skeleton
        rotations = poses_stance.global_rotations
        positions = poses_stance.positions
        reference = angles_of(poses_stance)
        goals = Goals.zeros(len(poses_stance))
        goals.root.position[:] = positions[:, 0]
        goals.root.angles[:] = yaw_pitch_roll(rotations[:, 0])
        goals.root.angles[:, 0] = np.unwrap(goals.root.angles[:, 0])
        goals.root.spine[:] = _bend(skeleton, reference, skeleton.spine)
        goals.root.neck[:] = _bend(skeleton, reference, skeleton.neck)
        turns = np.zeros((len(poses_stance), len(LIMBS), 3, 3))
        for number, name in enumerate(LIMBS):
            limb = skeleton.limbs[name]
            goal = goals.limbs[name]
            lower = skeleton.joints[limb.lower]
            hinge = rotations[:, lower.parent] @ skeleton.tilts[limb.lower][:, lower.hinges[0].axis]
            line = positions[:, limb.end] - positions[:, limb.upper]
            goal.position[:] = positions[:, limb.end]
            goal.pole[:] = _bend_sign(skeleton, name) * unit(np.cross(line, hinge))
            turns[:, number] = rotations[:, limb.end] @ limb.end_to_effector.T
            if limb.toe is not None:
                goal.toe[:] = reference[:, limb.toe, 0]
        return cls(goals=goals, turns=turns, reference=reference)

    @classmethod
    def joined(cls, parts: Sequence["Track"]) -> "Track":
        return cls(
            goals=Goals(np.concatenate([part.goals.table for part in parts])),
            turns=np.concatenate([part.turns for part in parts]),
            reference=np.concatenate([part.reference for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.turns)

    @property
    def headings(self) -> Floats:
        """Yaws (T,). The root's own spin as someone lies back, so then the line of the hips gives them."""
        turns = from_yaw_pitch_roll(self.goals.root.angles)
        left, _, ahead = turns.transpose(2, 0, 1)
        if max(ahead[:, 1].max(initial=0.0), np.abs(left[:, 1]).max(initial=0.0)) < _LIES_FROM:
            return self.goals.root.angles[:, 0]
        return np.unwrap(np.arctan2(-left[:, 2], left[:, 0]))

    def rows(self, rows: Ints | Sequence[int]) -> "Track":
        """A copy."""
        return Track(goals=Goals(self.goals.table[rows]), turns=self.turns[rows], reference=self.reference[rows])

    def reversed(self) -> "Track":
        return self.rows(np.arange(len(self))[::-1])

    def turn(self, limb: str) -> Floats:
        """A view (T, 3, 3) to write into."""
        return self.turns[:, LIMBS.index(limb)]

    def table(self) -> Floats:
        """The goals' table, with its angles up to date. Solved by itself, it gives the poses with a relaxed trunk."""
        table = self.goals.table.copy()
        table[:, 1:, 1] = yaw_pitch_roll(self.turns)
        return table

    def solved(self, rig: Rig) -> PoseBatch:
        """The poses that are played, ready for checks."""
        skeleton = rig.skeleton
        goals = Goals(self.table(), self.reference)
        # The IK adds a bend to that of its reference.
        goals.root.spine[:] -= _bend(skeleton, self.reference, skeleton.spine)
        goals.root.neck[:] -= _bend(skeleton, self.reference, skeleton.neck)
        return solve(rig, goals)

    def poses(self, rig: Rig) -> Poses:
        return self.solved(rig).poses()

    def placed(self, positions: ArrayLike, yaws: Floats) -> "Track":
        """Each frame turned about the origin, and then moved."""
        table = self.goals.table.copy()
        turns = about_up(yaws)
        table[:, :, 0] = np.einsum("tab,tkb->tka", turns, table[:, :, 0]) + np.reshape(positions, (-1, 1, 3))
        table[:, 1:, 2] = np.einsum("tab,tkb->tka", turns, table[:, 1:, 2])
        table[:, 0, 1, 0] += yaws
        return Track(goals=Goals(table), turns=turns[:, None] @ self.turns, reference=self.reference.copy())

    def ease_from(self, start: "Track", frames: int) -> None:
        """In place: begin on another's one frame, and lose the difference over some frames."""
        count = min(frames, len(self))
        shares = 1 - smooth_step(np.arange(count) / frames)
        change = start.goals.table[0] - self.goals.table[0]
        change[0, 1, 0] = shorter_way(change[0, 1, 0])
        self.goals.table[:count] += shares[:, None, None, None] * change
        self.reference[:count] += shares[:, None, None] * (start.reference[0] - self.reference[0])
        turn = vectors_of(start.turns[0] @ self.turns[0].swapaxes(1, 2))
        self.turns[:count] = from_vectors(shares[:, None, None] * turn) @ self.turns[:count]

    def eased_into(self, end: "Track", frames: int) -> "Track":
        """A copy that ends on another's one frame, as `ease_from` begins on one."""
        backwards = self.reversed()
        backwards.ease_from(end, frames)
        return backwards.reversed()

    def towards(self, other: "Track", shares: Floats) -> "Track":
        """From this one frame, shares (T,) of the way to another's one frame."""
        change = other.goals.table - self.goals.table
        change[:, 0, 1, 0] = shorter_way(change[:, 0, 1, 0])
        return Track(
            goals=Goals(self.goals.table + shares[:, None, None, None] * change),
            turns=blended(self.turns, other.turns, shares[:, None]),
            reference=self.reference + shares[:, None, None] * (other.reference - self.reference),
        )


def about_up(yaws: ArrayLike) -> Floats:
    """Matrices (..., 3, 3) that turn to the left."""
    return about_axis(1, yaws)


def shorter_way(angles: ArrayLike) -> Floats:
    return (np.asarray(angles) + np.pi) % (2 * np.pi) - np.pi


def _bend(skeleton: Skeleton, angles: Floats, shares: Mapping[int, float]) -> Floats:
    """The bend (T, 3) from the relaxed posture that some joints have between them, at angles (T, J, 3)."""
    weights = _bend_weights(skeleton, tuple(shares.items()))
    return (angles - hinges_of(skeleton).relaxed).reshape(len(angles), len(weights)) @ weights


@cache
def _bend_weights(skeleton: Skeleton, shares: tuple[tuple[int, float], ...]) -> Floats:
    """(J * 3, 3)"""
    hinges = hinges_of(skeleton)
    counted = np.zeros((len(skeleton.joints), 3, 3))
    totals = np.zeros(3)
    for index, share in shares:
        bends = hinges.is_hinge[index] & (share != 0)
        axes = hinges.axes[index, bends]
        counted[index, bends, axes] = 1.0
        totals[axes] += share
    return counted.reshape(-1, 3) / np.maximum(totals, TINY)


@cache
def _bend_sign(skeleton: Skeleton, name: str) -> float:
    """Whether a knee or elbow bends with its hinge's axis or against it."""
    limb = skeleton.limbs[name]
    hinge = skeleton.joints[limb.lower].hinges[0]
    first, second = np.diff(skeleton.neutral[[limb.upper, limb.lower, limb.end]], axis=0)
    axis = skeleton.neutral_rotations[limb.lower][:, hinge.axis]
    straight = np.arctan2(first @ np.cross(axis, second), first @ second - (first @ axis) * (second @ axis))
    return float(np.sign(hinge.low + hinge.high - 2 * straight))
