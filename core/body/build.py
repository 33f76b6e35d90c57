"""How a character's build departs from that of the adult whom the rules are written for, scaled to the same legs."""

from functools import cache
from typing import NamedTuple

import numpy as np

from .skeleton import ABDUCTION_AXIS, Skeleton

_ADULT_STATURE = 1.77
_ADULT_HIP_JOINT = 0.1  # from the middle
_ADULT_CALF = 0.1  # behind the knee, and a little to spare, as are the three below
_ADULT_SITTING_HEIGHT = 0.21
_ADULT_BEHIND = 0.15
_ADULT_HALF_WIDTH = 0.24
_ADULT_HIPS = 0.41  # the widest that are no bigger than an adult's
_ADULT_ARM_DROP = np.radians(71)
_NO_LAP_FROM = np.radians(28)


class Build(NamedTuple):
    """Metres, but for `span`. A shipped skeleton departs in nothing, whatever its size."""

    span: float = 1.0
    """How many times an adult's room it needs, and never less than one."""
    wider_stance: float = 0.0
    """For each foot."""
    thicker_calves: float = 0.0
    thicker_buttocks: float = 0.0
    deeper_behind: float = 0.0
    """At the hips and below, which is what meets a seat that it stands in front of."""
    wider: float = 0.0
    """To either side, up to the top of the head and without the arms."""
    outsize_hips: float = 0.0
    """Their whole width if no adult's are as wide, and otherwise zero."""
    reaches_its_lap: bool = True


@cache
def build_of(skeleton: Skeleton) -> Build:
    if not skeleton.is_character:
        return Build()
    size = skeleton.size
    leg = skeleton.limbs["left_foot"]
    centres = skeleton.rest_centres
    radii = skeleton.spheres.radii

    def reach(axis: int, sign: int, *parts: str) -> float:
        own = skeleton.spheres_of(*parts)
        return float((sign * centres[own, axis] + radii[own]).max())

    shoulder = skeleton.joints[skeleton.limbs["left_hand"].upper]
    arm_drop = next(-hinge.relaxed for hinge in shoulder.hinges if hinge.axis == ABDUCTION_AXIS)
    hips = 2 * reach(0, 1, "pelvis")
    return Build(
        span=max(1.0, size, skeleton.stature / _ADULT_STATURE),
        wider_stance=max(float(skeleton.rest[leg.upper, 0]) - _ADULT_HIP_JOINT * size, 0.0),
        thicker_calves=max(reach(2, -1, "left_shin") + float(skeleton.rest[leg.lower, 2]) - _ADULT_CALF * size, 0.0),
        thicker_buttocks=max(skeleton.sitting_height - _ADULT_SITTING_HEIGHT * size, 0.0),
        deeper_behind=max(reach(2, -1, "pelvis", "left_thigh", "left_shin") - _ADULT_BEHIND, 0.0),
        wider=max(reach(0, 1, "pelvis", "torso", "head", "left_thigh") - _ADULT_HALF_WIDTH, 0.0),
        outsize_hips=hips if hips > _ADULT_HIPS and skeleton.stature > _ADULT_STATURE else 0.0,
        reaches_its_lap=_ADULT_ARM_DROP - arm_drop < _NO_LAP_FROM,
    )
