"""Many poses of one skeleton in arrays: the frames of a motion, or a search's near misses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.coordinates import front_from_hips, transform_points
from ..base.rotations import blended
from .pose import Pose
from .skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Poses:
    """As `Pose`, with a first axis of N."""

    skeleton: Skeleton
    root_positions: Floats
    local_rotations: Floats
    bones: Floats | None = None
    """In place of the skeleton's offsets (N, J, 3), for a recording whose bones change from frame to frame."""

    @classmethod
    def of(cls, poses: Sequence[Pose]) -> "Poses":
        roots = [pose.root_position for pose in poses]
        rotations = [pose.local_rotations for pose in poses]
        return cls(poses[0].skeleton, np.array(roots), np.array(rotations))

    @classmethod
    def from_global_rotations(cls, skeleton: Skeleton, root_positions: Floats, rotations: Floats) -> "Poses":
        rotations = np.asarray(rotations, float)
        local = rotations[:, skeleton.parents].swapaxes(-1, -2) @ rotations
        local[:, 0] = rotations[:, 0]
        return cls(skeleton, np.array(root_positions, float), local)

    @classmethod
    def joined(cls, parts: Sequence["Poses"]) -> "Poses":
        roots = [part.root_positions for part in parts]
        rotations = [part.local_rotations for part in parts]
        return cls(parts[0].skeleton, np.concatenate(roots), np.concatenate(rotations))

    def __len__(self) -> int:
        return len(self.root_positions)

    def __getitem__(self, index: int) -> Pose:
        return Pose(self.skeleton, self.root_positions[index], self.local_rotations[index])

    def rows(self, rows: slice | Ints | Sequence[int]) -> "Poses":
        bones = None if self.bones is None else self.bones[rows]
        return Poses(self.skeleton, self.root_positions[rows], self.local_rotations[rows], bones)

    def between_rows(self, places: Floats) -> "Poses":
        """At rows (N,) that need not be whole."""
        before = self.rows(np.floor(places).astype(int))
        after = self.rows(np.ceil(places).astype(int))
        shares = (places % 1)[:, None]
        roots = before.root_positions + shares * (after.root_positions - before.root_positions)
        return Poses(self.skeleton, roots, blended(before.local_rotations, after.local_rotations, shares))

    @cached_property
    def global_rotations(self) -> Floats:
        """(N, J, 3, 3)"""
        rotations = np.array(self.local_rotations, float)
        for joints, parents in self.skeleton.generations:
            rotations[:, joints] = rotations.take(parents, 1) @ rotations.take(joints, 1)
        return rotations

    @cached_property
    def positions(self) -> Floats:
        """(N, J, 3)"""
        parents = self.skeleton.parents
        bones = self.skeleton.offsets[None] if self.bones is None else self.bones
        steps = np.einsum("njab,njb->nja", self.global_rotations[:, parents], bones)
        steps[:, 0] = self.root_positions
        return self.skeleton.lineage @ steps

    @cached_property
    def sphere_centres(self) -> Floats:
        """(N, S, 3)"""
        spheres = self.skeleton.spheres
        reach = np.einsum("nsab,sb->nsa", self.global_rotations[:, spheres.joints], spheres.centres)
        return self.positions[:, spheres.joints] + reach

    @property
    def sphere_bottoms(self) -> Floats:
        """The height (N, S) of each sphere's lowest point, in a frame whose Y is up."""
        return np.asarray(self.sphere_centres[..., 1] - self.skeleton.spheres.radii)

    def shed(self) -> None:
        """Forget what can be worked out again. It is three quarters of their memory."""
        for name in ("global_rotations", "positions", "sphere_centres"):
            vars(self).pop(name, None)

    @property
    def fronts(self) -> Floats:
        """The horizontal directions (N, 3) that poses in the world face."""
        left, right = (self.positions[:, self.skeleton.limbs[limb].upper] for limb in ("left_foot", "right_foot"))
        return front_from_hips(left, right, self.local_rotations[:, 0, :, 1])

    def transformed(self, a_to_b: Floats) -> "Poses":
        """By one rigid matrix, or by one (N, 4, 4) for each pose."""
        local = np.array(self.local_rotations)
        local[:, 0] = a_to_b[..., :3, :3] @ local[:, 0]
        if a_to_b.ndim == 2:
            return Poses(self.skeleton, transform_points(a_to_b, self.root_positions), local, self.bones)
        roots = np.einsum("nab,nb->na", a_to_b[:, :3, :3], self.root_positions) + a_to_b[:, :3, 3]
        return Poses(self.skeleton, roots, local, self.bones)
