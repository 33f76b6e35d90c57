"""Which of a model's hinges bends a knee or an elbow, and which way."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Floats, unit
from .hinges import range_of
from .model import HINGE

_ACROSS_FROM = np.radians(60)  # between a hinge and the bone that it bends
_CLEARLY_ONE_WAY = np.radians(10)  # from straight to the middle of the range


class Bend(NamedTuple):
    """The limb is straight with its hinge at the angle `straight`, and bends towards `sign`."""

    hinge: int
    straight: float
    sign: float


def bend_of(model: Any, data: Any, turning: Sequence[int], joints_world: Floats) -> Bend | None:
    """From a limb's three joints (3, 3). None if its widest hinge bends either way alike."""
    first, second = unit(np.diff(joints_world, axis=0))
    across = [
        own for own in turning if model.jnt_type[own] == HINGE and abs(data.xaxis[own] @ second) < np.cos(_ACROSS_FROM)
    ]
    if not across:
        return None
    ranges = np.array([range_of(model, own) for own in across])
    widest = int(np.diff(ranges).argmax())
    if not np.isfinite(ranges[widest]).all():
        return None
    hinge = across[widest]
    axis = data.xaxis[hinge]
    bent_by = np.arctan2(np.cross(first, second) @ axis, first @ second - (first @ axis) * (second @ axis))
    straight = float(data.qpos[model.jnt_qposadr[hinge]] - bent_by)
    to_the_middle = ranges[widest].mean() - straight
    return Bend(hinge, straight, float(np.sign(to_the_middle))) if abs(to_the_middle) > _CLEARLY_ONE_WAY else None
