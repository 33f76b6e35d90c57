"""What the refiner may change in some poses, and how their joints move when it does."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.rotations import from_vectors
from ..body.angles import angles_of, hinges_of, local_rotations_at
from ..body.poses import Poses

_ROOT_VARIABLES = 6


@dataclass(frozen=True)
class Freedom:
    """The `joints` whose hinges may turn (all of them by default), and whether the root may shift and turn.

    A hinge or the root that turns by `turn` radians, or a root that shifts by `shift` metres, costs as much as a term
    that is off by its tolerance. None goes further than `most_turn` or `most_shift`.
    """

    joints: Sequence[int] | None = None
    moves_root: bool = False
    turn: float = 1.0
    shift: float = 0.3
    most_turn: float = np.inf
    most_shift: float = np.inf


class Variables:
    """The V numbers by which each of N poses may change: its free hinges, then the root's turn, and then its shift.

    `scales` (V,) are the changes that cost 1. `low` and `high` (N, V) keep each hinge in its range or, if it began
    outside that, no further out.
    """

    def __init__(self, start: Poses, freedom: Freedom) -> None:
        self.start = start
        self.moves_root = freedom.moves_root
        self.angles = angles_of(start)
        table = hinges_of(start.skeleton)
        is_free = table.is_hinge.copy()
        if freedom.joints is not None:
            is_free[np.setdiff1d(np.arange(len(is_free)), freedom.joints)] = False
        self.joints, self.hinges = np.nonzero(is_free)

        count = len(self.joints) + _ROOT_VARIABLES * freedom.moves_root
        is_shift = np.arange(count) >= len(self.joints) + 3
        self.scales = np.where(is_shift, freedom.shift, freedom.turn)
        self.high = np.tile(np.where(is_shift, freedom.most_shift, freedom.most_turn), (len(start), 1))
        self.low = -self.high
        own = slice(len(self.joints))
        self.low[:, own] = np.clip((table.low - self.angles)[:, is_free], -freedom.most_turn, 0.0)
        self.high[:, own] = np.clip((table.high - self.angles)[:, is_free], 0.0, freedom.most_turn)


@dataclass(frozen=True, eq=False)
class Configuration:
    """Some `rows` (n,) of the starting poses, after `changes` (n, V)."""

    variables: Variables
    rows: Ints
    changes: Floats

    @cached_property
    def poses(self) -> Poses:
        start = self.variables.start
        turned = np.unique(self.variables.joints)
        roots = start.root_positions[self.rows]
        local = start.local_rotations[self.rows]
        local[:, turned] = local_rotations_at(start.skeleton, turned, self._angles[:, turned])
        if self.variables.moves_root:
            local[:, 0] = from_vectors(self.changes[:, -_ROOT_VARIABLES:-3]) @ local[:, 0]
            roots = roots + self.changes[:, -3:]
        return Poses(start.skeleton, roots, local)

    def turn_slopes(self, joint: int) -> Floats:
        """The rotation vector (n, V, 3) by which each variable turns a joint, in the poses' frame."""
        skeleton = self.poses.skeleton
        chain = [joint]
        while chain[-1]:
            chain.append(skeleton.joints[chain[-1]].parent)
        slopes = np.zeros((*self.changes.shape, 3))
        slopes[:, : len(self.variables.joints)] = self._pivots * np.isin(self.variables.joints, chain)[:, None]
        if self.variables.moves_root:
            slopes[:, -_ROOT_VARIABLES:-3] = np.eye(3)
        return slopes

    def place_slopes(self, joint: int) -> Floats:
        """How far (n, V, 3) each variable moves a joint."""
        owners = np.zeros(self.changes.shape[1], int)
        owners[: len(self.variables.joints)] = self.variables.joints
        positions = self.poses.positions
        slopes = np.cross(self.turn_slopes(joint), positions[:, [joint]] - positions[:, owners])
        if self.variables.moves_root:
            slopes[:, -3:] = np.eye(3)
        return slopes

    def nudged(self, size: float) -> "Configuration":
        """Each row as it is, and then V times more, with each variable in turn greater by `size`."""
        count = self.changes.shape[1]
        nudges = size * np.eye(count + 1, count, -1)
        changes = (self.changes[:, None] + nudges).reshape(-1, count)
        return Configuration(self.variables, np.repeat(self.rows, count + 1), changes)

    @cached_property
    def _angles(self) -> Floats:
        variables = self.variables
        angles = variables.angles[self.rows]
        angles[:, variables.joints, variables.hinges] += self.changes[:, : len(variables.joints)]
        return angles

    @cached_property
    def _pivots(self) -> Floats:
        """Each free hinge's axis (n, H, 3), which has been turned by the hinges before it in its joint."""
        skeleton = self.poses.skeleton
        joints = self.variables.joints
        hinges = self.variables.hinges
        earlier = self._angles[:, joints] * (np.arange(3) < hinges[:, None])
        parents = self.poses.global_rotations[:, skeleton.parents[joints]]
        frames = parents @ local_rotations_at(skeleton, joints, earlier)
        return frames.swapaxes(2, 3)[:, np.arange(len(joints)), hinges_of(skeleton).axes[joints, hinges]]
