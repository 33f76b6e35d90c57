"""What the solver is asked for: where the root, feet and hands of each pose in a batch should be."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from .skeleton import LIMBS

IN_STANCE = 0
ON_LAP = 1
RELAXED = 2
GOAL_SHAPE = (1 + len(LIMBS), 4, 3)


class RootGoal(NamedTuple):
    """Views (N, 3) to write into. `angles` are yaw to the left, pitch forward and roll to the right, in radians.

    `spine` and `neck` are bends about the body's x, y and z axes, added to the relaxed posture or the reference.
    """

    position: Floats
    angles: Floats
    spine: Floats
    neck: Floats


class LimbGoal(NamedTuple):
    """Views to write into. At zero `angles`, toes or fingers point ahead and the sole or palm faces down.

    `anchor` (N,) says what `position` and `angles` are relative to: the stance frame, or the lap on that side, whose
    origin is the hip joint and whose +Z runs along the thigh. A `RELAXED` limb hangs, or keeps its reference.
    `pole` is where the knee or elbow points, in the stance frame. `follow` (N,) adds that share of the lower bone's own
    yaw, which keeps a wrist straight. `toe` (N,) bends the toes.
    """

    position: Floats
    angles: Floats
    pole: Floats
    anchor: Floats
    follow: Floats
    toe: Floats


class Goals:
    """Goals for N poses, in one array (N, 5, 4, 3) that goes to the kernel whole and can be blended.

    `reference` has a pose's joint angles (J, 3), or those of one for each goal (N, J, 3), as `angles_of` gives them.
    It takes the place of the relaxed posture, so it supplies whatever goals do not describe, such as a shrug or an
    uneven spine. A joint that it has out of range may go that far.

    `pins_stance` has points for knees, elbows, the chest and the gaze, to which the other goals give way, but for the
    root's position and the ends of the limbs that are `held`.
    """

    def __init__(self, table: Floats, reference: Floats | None = None) -> None:
        self.table = table
        self.reference = reference
        self.pins_stance: Mapping[str, Floats] = {}
        self.held: Collection[str] = ()

    @cached_property
    def root(self) -> RootGoal:
        rows = self.table[:, 0]
        return RootGoal(position=rows[:, 0], angles=rows[:, 1], spine=rows[:, 2], neck=rows[:, 3])

    @cached_property
    def limbs(self) -> dict[str, LimbGoal]:
        limbs = {}
        for number, name in enumerate(LIMBS, 1):
            rows = self.table[:, number]
            limbs[name] = LimbGoal(rows[:, 0], rows[:, 1], rows[:, 2], rows[:, 3, 0], rows[:, 3, 1], rows[:, 3, 2])
        return limbs

    @property
    def feet(self) -> Floats:
        """A view (4, 3, 2, N) of both feet's rows: position, angles, pole, and the rest of a `LimbGoal`."""
        return self.table[:, 1:3].transpose(2, 3, 1, 0)

    @classmethod
    def zeros(cls, count: int) -> "Goals":
        """Each number's column is contiguous, since goals are written a column at a time."""
        return cls(np.zeros((*GOAL_SHAPE, count)).transpose(3, 0, 1, 2))
