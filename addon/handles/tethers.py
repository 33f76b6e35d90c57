"""A mouse gives no depth, so a dragged joint keeps its bone's length from whatever holds it."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...core.base.arrays import Floats, unit
from ...core.body.landmarks import places_on
from ...core.body.pose import Pose
from ...core.schemas import CHEST, MIDDLE_JOINTS


class Tether(NamedTuple):
    """A sphere in the world or, with an `axis`, a circle round that."""

    centre: Floats
    radius: float
    axis: Floats | None = None

    @classmethod
    def through(cls, point: Floats, centre: Floats, axis: Floats | None = None) -> "Tether":
        return cls(centre, float(np.linalg.norm(point - centre)), axis)

    def nearest(self, point: Floats) -> Floats:
        outward = point - self.centre
        if self.axis is not None:
            outward = outward - (outward @ self.axis) * self.axis
        return self.centre + self.radius * unit(outward)

    def nearest_at_its_height(self, point: Floats) -> Floats:
        rise = point[2] - self.centre[2]
        across = np.sqrt(max(self.radius**2 - rise**2, 0.0))
        return np.r_[self.centre[:2] + across * unit((point - self.centre)[:2]), point[2]]


def tether_of(part: str, pose: Pose, held: Collection[str]) -> Tether | None:
    """`held` has the parts that are pinned, and the hands that hold or bear something."""
    places = places_on(pose)
    if part == CHEST:
        return Tether.through(places[CHEST], pose.root_position)
    for middle, limb in MIDDLE_JOINTS.items():
        if part == limb and middle in held:
            return Tether.through(places[limb], places[middle])
        if part == middle:
            upper = pose.positions[pose.skeleton.limbs[limb].upper]
            if limb not in held:
                return Tether.through(places[middle], upper)
            axis = unit(places[limb] - upper)
            return Tether.through(places[middle], upper + ((places[middle] - upper) @ axis) * axis, axis)
    return None
