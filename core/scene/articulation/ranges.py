"""How far a part can really move, among what stands around it."""

from typing import NamedTuple

import numpy as np

from ...base.coordinates import inverted
from ..joints import JointKind
from ..model import BOX_CORNERS
from ..surroundings import Surroundings
from .anatomy import Anatomy
from .sweeps import clear_of_the_hinge, first_stop

_TURN_STEP = np.radians(4)
_SLIDE_STEP = 0.04
_LONGEST_SWEEP = 100  # steps


class FreeRange(NamedTuple):
    """Values of the joint. A blocker is None where only the joint's own range ends the way."""

    low: float
    high: float
    blocker_low: str | None
    blocker_high: str | None


def free_range(surroundings: Surroundings, part: str) -> FreeRange:
    """From where the part is now, each way until it would go through something."""
    anatomy = Anatomy(surroundings.scene, part)
    joint = anatomy.joint
    others = surroundings.without_parts(anatomy.solids)
    step = _TURN_STEP if joint.kind is JointKind.HINGE else _SLIDE_STEP
    inner = 0.0 if anatomy.is_sliding or anatomy.is_room_door else anatomy.inner_depth
    points = anatomy.points
    if joint.kind is JointKind.HINGE:
        points = clear_of_the_hinge(anatomy.shut, points, *anatomy.axis_in(anatomy.shut))
    corners = np.array([points.min(axis=0), points.max(axis=0)])[BOX_CORNERS, (0, 1, 2)]
    ends: list[tuple[float, str | None]] = []
    for end in joint.range:
        values = np.linspace(joint.value, end, min(int(np.ceil(abs(end - joint.value) / step)), _LONGEST_SWEEP) + 1)
        if len(values) == 1:
            ends.append((joint.value, None))
            continue
        moves = joint.moves_world(anatomy.item.object_to_world, values) @ inverted(anatomy.shutting_world)
        poses = moves @ anatomy.shut.to_world
        swept = corners @ poses[:, :3, :3].swapaxes(1, 2) + poses[:, None, :3, 3]
        obstacles = others.near(anatomy.shut.to_world, swept, _SLIDE_STEP)
        stop = first_stop(obstacles, anatomy.shut, points, moves, inner)
        ends.append((float(np.interp(stop.steps, np.arange(len(values)), values)), stop.blocker))
    (low, blocker_low), (high, blocker_high) = ends
    return FreeRange(low=low, high=high, blocker_low=blocker_low, blocker_high=blocker_high)
