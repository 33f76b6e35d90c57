"""How an armature's bones follow a skeleton's joints. Each bone is fixed to one joint, so both have the same places."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.coordinates import rigid_matrices
from ...base.rotations import from_vectors, quaternions_of
from ..hands import Hand, phalanx_moves
from ..poses import Poses

UNBOUND = -1


@dataclass(frozen=True, eq=False)
class Binding:
    """A bone's *move* is the rigid matrix that takes it from the armature's rest pose to where it is posed."""

    rest: Floats
    """The joints (J, 3) in a T-pose, on a body's axes and with the root at the origin."""
    rest_to_joint: Floats
    """From the armature at rest to each joint's frame (J, 4, 4)."""
    carriers: Ints
    """The joint (B,) that each bone follows. A root on the floor, or an IK target, is `UNBOUND`."""
    leaders: Ints
    """The bone (J,) that tells how each joint turns."""
    twists: Floats
    """The share (B,) of a wrist's twist that each bone of a forearm takes, which spares the skin at the wrist."""
    relaxing: Floats
    """The move (B, 4, 4) that each bone makes before its joint's, by which fingers relax."""
    phalanges: Ints
    """Which bone of a finger (B,) each is, or hangs from."""
    hands: Mapping[str, Hand]

    def moves_in_hand(self, bones: Ints, bends: Floats | None) -> Floats:
        """The moves (T, N, 4, 4) that some bones make before their joints', for the fingers' bends (T, 2, 5, 4)."""
        if bends is None:
            return self.relaxing[None, bones]
        rest_to_joint = self.rest_to_joint[self.carriers[bones]]
        bending = phalanx_moves(self.hands, bends)[:, self.phalanges[bones]]
        return np.asarray(np.linalg.inv(rest_to_joint) @ bending @ (rest_to_joint @ self.relaxing[bones]))

    def joint_moves(self, poses: Poses) -> Floats:
        """(T, J, 4, 4)"""
        return rigid_matrices(poses.global_rotations, poses.positions) @ self.rest_to_joint

    def bone_moves(self, poses: Poses, bones: Ints, bends: Floats | None = None) -> Floats:
        """Of some bound bones (T, N, 4, 4)."""
        carriers = self.carriers[bones]
        joint_to_world = rigid_matrices(poses.global_rotations[:, carriers], poses.positions[:, carriers])
        for arm in (poses.skeleton.limbs[hand] for hand in ("left_hand", "right_hand")):
            own = np.flatnonzero((carriers == arm.lower) & (self.twists[bones] != 0))
            along = self.rest[arm.end] - self.rest[arm.lower]
            along /= np.linalg.norm(along)
            at_rest = self.rest_to_joint[arm.end, :3, :3] @ self.rest_to_joint[arm.lower, :3, :3].T
            quaternions = quaternions_of(poses.local_rotations[:, arm.end] @ at_rest)
            quaternions *= np.where(quaternions[:, :1] < 0, -1, 1)
            twists = 2 * np.arctan2(quaternions[:, 1:] @ along, quaternions[:, 0])
            turns = from_vectors(np.outer(twists, self.twists[bones][own])[..., None] * along)
            joint_to_world[:, own, :3, :3] = joint_to_world[:, own, :3, :3] @ turns
        return joint_to_world @ (self.rest_to_joint[carriers] @ self.moves_in_hand(bones, bends))

    def joints_under(self, bone_moves: Floats) -> tuple[Floats, Floats]:
        """The root's positions (T, 3) and the joints' global rotations (T, J, 3, 3), from all bones' moves."""
        joint_to_world = bone_moves[:, self.leaders] @ np.linalg.inv(self.rest_to_joint)
        return joint_to_world[:, 0, :3, 3], joint_to_world[..., :3, :3]
