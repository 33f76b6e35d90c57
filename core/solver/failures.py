"""The reasons of many poses as arrays, since a slot has thousands and few are ever read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..base.arrays import Floats, Ints
from .reasons import Reason


@dataclass(frozen=True, eq=False)
class Failures:
    """Each of R failed checks has a pose, one of the `kinds`, a point (R, 3) and a value. A pose's worst is first.

    A kind is a reason that lacks only its point and its value.
    """

    kinds: Sequence[Reason]
    pose_numbers: Ints
    kind_numbers: Ints
    points_world: Floats
    values: Floats

    @classmethod
    def joined(cls, parts: Sequence["Failures"], places: Sequence[Ints]) -> "Failures":
        """`places` gives the new number of each part's poses."""
        firsts = np.cumsum([0, *(len(part.kinds) for part in parts[:-1])])
        poses = np.concatenate([own[part.pose_numbers] for part, own in zip(parts, places, strict=True)])
        kinds = np.concatenate([first + part.kind_numbers for part, first in zip(parts, firsts, strict=True)])
        order = np.argsort(poses, kind="stable")
        return cls(
            kinds=[kind for part in parts for kind in part.kinds],
            pose_numbers=poses[order],
            kind_numbers=kinds[order],
            points_world=np.concatenate([part.points_world for part in parts])[order],
            values=np.concatenate([part.values for part in parts])[order],
        )

    def spans(self, count: int) -> list[slice]:
        """The rows of each of the first `count` poses."""
        return [slice(*ends) for ends in pairwise(np.searchsorted(self.pose_numbers, np.arange(count + 1)).tolist())]

    def reasons(self, rows: slice = slice(None)) -> tuple[Reason, ...]:
        columns = (column[rows].tolist() for column in (self.kind_numbers, self.points_world, self.values))
        return tuple(
            replace(self.kinds[kind], point_world=tuple(point), value=value)
            for kind, point, value in zip(*columns, strict=True)
        )
