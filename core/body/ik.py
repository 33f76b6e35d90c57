"""Closed-form inverse kinematics for a batch of poses. No joint leaves its range: a goal out of reach is missed."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import warp as wp
from numpy.typing import ArrayLike

from ..base.arrays import Floats
from ..base.compute import RecordedLaunch, download, empty, overwrite
from .goals import GOAL_SHAPE, Goals
from .ik_kernels import carry_spheres, find_angles, meet_goals
from .pinned_trunk import Posed
from .pins import meet_pins
from .pose import Pose
from .poses import Poses
from .rig import Rig


class PoseBatch:
    """Room on a device for N poses in a stance frame, which `solve` and `load` fill again and again.

    It holds global rotations (N, J), positions (N, J), sphere centres (N, S), and `angles` (N, J) about each joint's
    three axes. For a single hinge, the last two angles are what it should not have.
    With `is_exact`, checks take no short cuts in measuring it, so that the readings of near poses can be subtracted.
    """

    def __init__(self, rig: Rig, count: int, is_exact: bool = False) -> None:
        self.rig = rig
        self.is_exact = is_exact
        shape = (count, len(rig.skeleton.joints))
        self.rotations = empty(shape, wp.mat33, rig.device)
        self.positions = empty(shape, wp.vec3, rig.device)
        self.angles = empty(shape, wp.vec3, rig.device)
        self.centres = empty((count, len(rig.sphere_radii)), wp.vec3, rig.device)
        arguments = [rig.sphere_joints, rig.sphere_centres, self.rotations, self.positions, self.centres]
        self._carrying = RecordedLaunch(carry_spheres, (count,), arguments, rig.device)
        self._downloads: dict[str, Floats] = {}

    @classmethod
    def of(cls, rig: Rig, poses_stance: Sequence[Pose] | Poses) -> "PoseBatch":
        batch = cls(rig, len(poses_stance))
        if isinstance(poses_stance, Poses):
            batch.load(poses_stance.global_rotations, poses_stance.positions)
        else:
            batch.load([pose.global_rotations for pose in poses_stance], [pose.positions for pose in poses_stance])
        return batch

    def __len__(self) -> int:
        return int(self.positions.shape[0])

    def solve(self, goals: Goals) -> None:
        """Replace the poses with those that meet N goals."""
        if len(goals.table) != len(self):
            raise ValueError(f"a batch of {len(self)} poses cannot take {len(goals.table)} goals")
        if goals.pins_stance:
            meet_pins(self.rig.skeleton, goals, self._posed)
        else:
            self._place_joints(goals)
        self._follow_joints()

    def _posed(self, goals: Goals) -> Posed:
        self._place_joints(goals)
        return Posed(download(self.positions), download(self.rotations), download(self.angles))

    def _place_joints(self, goals: Goals) -> None:
        overwrite(self._goals, goals.table)
        if goals.reference is None:
            self._solving.replay()
        else:
            overwrite(self._reference, goals.reference)
            self._solving_with_reference.replay()

    def load(self, global_rotations: ArrayLike, positions: ArrayLike) -> None:
        """Replace the poses with some from elsewhere, given by rotations (N, J, 3, 3) and positions (N, J, 3)."""
        overwrite(self.rotations, global_rotations)
        overwrite(self.positions, positions)
        self._finding_angles.replay()
        self._follow_joints()

    def transformed(self, a_to_b: Floats) -> "PoseBatch":
        """A new batch, with each pose moved by its own rigid matrix (N, 4, 4)."""
        turns = a_to_b[:, :3, :3].astype(np.float32)
        moved = PoseBatch(self.rig, len(self), self.is_exact)
        moved.load(
            turns[:, None] @ self.host_rotations, self.host_positions @ turns.swapaxes(1, 2) + a_to_b[:, None, :3, 3]
        )
        return moved

    @property
    def host_positions(self) -> Floats:
        """As with the other host arrays, these hold only until the batch is filled again."""
        return self._on_host("positions")

    @property
    def host_rotations(self) -> Floats:
        return self._on_host("rotations")

    @property
    def host_centres(self) -> Floats:
        return self._on_host("centres")

    def pose(self, index: int) -> Pose:
        """A copy."""
        rotations = np.asarray(self.host_rotations[index], float)
        return Pose.from_global_rotations(self.rig.skeleton, self.host_positions[index, 0], rotations)

    def poses(self, rows: Sequence[int] | slice = slice(None)) -> Poses:
        """A copy."""
        return Poses.from_global_rotations(self.rig.skeleton, self.host_positions[rows, 0], self.host_rotations[rows])

    def _on_host(self, name: str) -> Floats:
        if name not in self._downloads:
            self._downloads[name] = download(getattr(self, name))
        return self._downloads[name]

    def _follow_joints(self) -> None:
        self._carrying.replay()
        self._downloads.clear()

    @cached_property
    def _goals(self) -> wp.array:
        return empty((len(self), *GOAL_SHAPE[:-1]), wp.vec3, self.rig.device)

    @cached_property
    def _reference(self) -> wp.array:
        return empty(self.positions.shape, wp.vec3, self.rig.device)

    @cached_property
    def _solving(self) -> RecordedLaunch:
        # The kernel reads no reference here, so any array of the right shape stands in for one.
        return self._record_solving(self.angles, has_reference=False)

    @cached_property
    def _solving_with_reference(self) -> RecordedLaunch:
        return self._record_solving(self._reference, has_reference=True)

    def _record_solving(self, reference: wp.array, has_reference: bool) -> RecordedLaunch:
        rig = self.rig
        inputs = [rig.joints, rig.limbs, rig.order, self._goals, reference, has_reference]
        return RecordedLaunch(
            meet_goals, (len(self),), [*inputs, self.rotations, self.positions, self.angles], rig.device
        )

    @cached_property
    def _finding_angles(self) -> RecordedLaunch:
        arguments = [self.rig.joints, self.rotations, self.angles]
        return RecordedLaunch(find_angles, self.positions.shape, arguments, self.rig.device)


def solve(rig: Rig, goals: Goals) -> PoseBatch:
    """Solve into a new batch. Whoever solves many times should keep one, and call its `solve`."""
    poses = PoseBatch(rig, len(goals.table))
    poses.solve(goals)
    return poses
