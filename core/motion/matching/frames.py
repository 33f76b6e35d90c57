"""Poses as seen from a root on the floor, which is how clips are stored, learned and played. Kimodo's axes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints, unit
from ...base.rotations import from_quaternions, quaternions_of, unrolled
from ...body.poses import Poses
from ...body.skeleton import Skeleton
from ...plan.ground import Ground
from ...plan.track import about_up


class Frames(NamedTuple):
    """`hips` (N, 3) and each joint's `quaternions` (N, J, 4) are in the root's frame, not in a parent's.

    `travel` (N, 3) is the root's own speed to the left, ahead and about the vertical, for each second.
    `contacts` (N, 2) are one for a planted foot, left first.
    """

    hips: Floats
    quaternions: Floats
    travel: Floats
    contacts: Floats

    @classmethod
    def still(cls, poses: Poses, root: Ground) -> "Frames":
        """With no travel, and both feet planted."""
        to_root = about_up(-root.yaws)
        count = len(poses)
        hips = np.einsum("nab,nb->na", to_root, poses.root_positions - root.positions)
        quaternions = unrolled(quaternions_of(to_root[:, None] @ poses.global_rotations))
        return cls(hips, quaternions, np.zeros((count, 3)), np.ones((count, 2)))

    @classmethod
    def joined(cls, parts: Sequence["Frames"]) -> "Frames":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def from_vectors(cls, vectors: Floats) -> "Frames":
        """From a network, whose columns are only roughly square to each other."""
        columns = vectors[:, 8:].reshape(len(vectors), -1, 2, 3)
        first = unit(columns[:, :, 0])
        third = unit(np.cross(first, columns[:, :, 1]))
        quaternions = quaternions_of(np.stack([first, np.cross(third, first), third], axis=-1))
        return cls(vectors[:, :3], quaternions, vectors[:, 3:6], vectors[:, 6:8])

    def vectors(self) -> Floats:
        """(N, 8 + 6 J) for a network: hips, travel, contacts, and two columns of each rotation's matrix."""
        columns = from_quaternions(self.quaternions).swapaxes(-1, -2)[:, :, :2]
        return np.c_[self.hips, self.travel, self.contacts, columns.reshape(len(columns), -1)]

    def rows(self, rows: Ints | Sequence[int]) -> "Frames":
        return Frames(*(array[rows] for array in self))

    def poses(self, skeleton: Skeleton, root: Ground | None = None) -> Poses:
        """Over a root, or else at the origin."""
        hips = self.hips
        rotations = from_quaternions(self.quaternions)
        if root is not None:
            turns = about_up(root.yaws)
            hips = root.positions + np.einsum("nab,nb->na", turns, hips)
            rotations = turns[:, None] @ rotations
        return Poses.from_global_rotations(skeleton, hips, rotations)
