"""One pose of a skeleton, and its forward kinematics in double precision."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats
from ..base.coordinates import front_from_hips, transform_points
from ..base.rotations import euler_angles, from_vectors, vectors_of
from .skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Pose:
    """The root's position (3,) and each joint's rotation (J, 3, 3) in its parent's frame.

    The root's rotation takes the body's axes to the frame that the pose is in: the world, unless a name says otherwise.
    """

    skeleton: Skeleton
    root_position: Floats
    local_rotations: Floats

    @classmethod
    def from_rotation_vectors(cls, skeleton: Skeleton, root_position: ArrayLike, vectors: ArrayLike) -> "Pose":
        return cls(
            skeleton, np.array(root_position, float), from_vectors(np.reshape(vectors, (len(skeleton.joints), 3)))
        )

    @classmethod
    def from_global_rotations(cls, skeleton: Skeleton, root_position: Floats, rotations: Floats) -> "Pose":
        local = rotations[skeleton.parents].transpose(0, 2, 1) @ rotations
        local[0] = rotations[0]
        return cls(skeleton, np.array(root_position, float), local)

    @cached_property
    def global_rotations(self) -> Floats:
        """(J, 3, 3)"""
        rotations = np.array(self.local_rotations, float)
        for joints, parents in self.skeleton.generations:
            rotations[joints] = rotations.take(parents, 0) @ rotations.take(joints, 0)
        return rotations

    @cached_property
    def positions(self) -> Floats:
        """(J, 3)"""
        skeleton = self.skeleton
        bones = (self.global_rotations.take(skeleton.parents, 0) @ skeleton.offsets[:, :, None])[:, :, 0]
        return self.root_position + skeleton.lineage @ bones

    @property
    def sphere_centres(self) -> Floats:
        """(S, 3)"""
        spheres = self.skeleton.spheres
        reach = np.einsum("sij,sj->si", self.global_rotations[spheres.joints], spheres.centres)
        return self.positions[spheres.joints] + reach

    @property
    def front(self) -> Floats:
        """The horizontal direction that a pose in the world faces."""
        left, right = (self.positions[self.skeleton.limbs[limb].upper] for limb in ("left_foot", "right_foot"))
        return front_from_hips(left, right, self.local_rotations[0, :, 1])

    def at(self, joint: str) -> Floats:
        return self.positions[self.skeleton.index(joint)]

    def rotation_vectors(self) -> Floats:
        """The local rotations (J, 3) as Kimodo stores them."""
        return vectors_of(self.local_rotations)

    def kimodo_rotation_vectors(self) -> Floats:
        """Those of the joints that Kimodo's model of this skeleton has."""
        return self.rotation_vectors()[: self.skeleton.exported]

    def hinge_angles(self, index: int) -> Floats:
        """Radians, one for each of a joint's hinges."""
        return self._hinge_angles[index]

    @cached_property
    def _hinge_angles(self) -> list[Floats]:
        rotations = self.skeleton.tilts.swapaxes(1, 2) @ self.local_rotations
        axes = [[hinge.axis for hinge in joint.hinges] for joint in self.skeleton.joints]
        of_balls = euler_angles(rotations, np.array([own if len(own) == 3 else [0, 1, 2] for own in axes]))
        rows = zip(axes, of_balls, vectors_of(rotations), strict=True)
        return [angles if len(own) == 3 else vector[own] for own, angles, vector in rows]

    def is_near(self, other: "Pose") -> bool:
        """Whether the two differ by no more than single precision and a millimetre or so."""
        moved = self.root_position - other.root_position
        turned = self.local_rotations - other.local_rotations
        return bool(max(np.abs(moved).max(), np.abs(turned).max()) < 2e-3)

    def transformed(self, a_to_b: Floats) -> "Pose":
        """The same pose in frame b. The matrix must be rigid."""
        local = np.array(self.local_rotations)
        local[0] = a_to_b[:3, :3] @ local[0]
        return Pose(self.skeleton, transform_points(a_to_b, self.root_position), local)
