"""The spheres of the body that make each kind of contact."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from ...base.arrays import Floats, Ints
from ...body.skeleton import Skeleton
from ...interactions.sides import SIDES

_OFF_THE_MIDDLE = 0.02  # an adult's metres
_BESIDE_THE_SPINE = 0.03
_AS_LOW = 0.02
_BUTTOCK_DEPTH = 0.049
_BUTTOCK_SHARE_OF_HIP_DROP = 0.6


@cache
def buttock(skeleton: Skeleton, side: str) -> Ints:
    """Those that bear one side of a sitter."""
    hip_height = skeleton.rest[skeleton.limbs[f"{side}_foot"].upper, 1]
    within = max(-_BUTTOCK_SHARE_OF_HIP_DROP * hip_height, _BUTTOCK_DEPTH * skeleton.size)
    spheres = skeleton.spheres_of("pelvis", f"{side}_thigh")
    left, up, _ = skeleton.rest_centres[spheres].T
    return spheres[(SIDES[side] * left > _OFF_THE_MIDDLE * skeleton.size) & (np.abs(up - hip_height) < within)]


@cache
def behind(skeleton: Skeleton, part: str) -> Ints:
    """The back for `torso`, and for `pelvis` all of the trunk that the edge of a counter may meet. Rearmost first."""
    spheres = skeleton.spheres_of("pelvis", "torso")
    left, up, ahead = skeleton.rest_centres[spheres].T
    order = np.argsort(ahead - skeleton.spheres.radii[spheres])
    is_back = (up > 0) & (np.abs(left) > _BESIDE_THE_SPINE * skeleton.size)
    return spheres[order[is_back[order]] if part == "torso" else order]


@cache
def under(skeleton: Skeleton, part: str) -> Ints:
    """All of a hand or a foot, and the half of a forearm that is nearer to the elbow."""
    spheres = skeleton.spheres_of(part)
    if not part.endswith("forearm"):
        return spheres
    elbow = skeleton.rest[skeleton.limbs[part.replace("forearm", "hand")].lower]
    distances = np.linalg.norm(skeleton.rest_centres[spheres] - elbow, axis=1)
    return spheres[distances <= np.median(distances)]


def lowest(skeleton: Skeleton, parts: Iterable[str], heights: Floats) -> Ints:
    """Those on which some parts stand, by the heights (S,) of all centres. A raised heel is not among them."""
    found = []
    for spheres in map(skeleton.spheres_of, parts):
        bottoms = heights[spheres] - skeleton.spheres.radii[spheres]
        found.append(spheres[bottoms < bottoms.min() + _AS_LOW * skeleton.size])
    return np.concatenate(found)
