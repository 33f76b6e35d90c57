"""A humanoid's collision geoms as the skeleton's spheres."""

import numpy as np

from ...base.arrays import Floats
from ..flesh import Sphere
from ..skeleton import Skeleton
from .geoms import Solids
from .rest_pose import RestPose

_FEET = ("left_foot", "right_foot")
_LARGEST_DOT = 0.0075


def flesh_of(stretched: Skeleton, rest: RestPose, solids: Solids, stripped: frozenset[int]) -> list[Sphere]:
    """A body that was `stripped` of a mesh also gets the spheres of `stretched`, lest a bolt stand for a whole limb."""
    found = [
        _carried(stretched, rest, rest.carriers[body], row[:3], float(row[3]))
        for body, row in zip(solids.bodies.tolist(), solids.in_world(rest.data), strict=True)
    ]
    usual = stretched.spheres
    lacking = [joint for body in stripped for joint in _fixed_to(stretched, rest, rest.carriers[body])]
    stands_in = np.isin(usual.joints, lacking)
    centres = np.array(usual.centres)
    for foot in _FEET:
        if own := [sphere for sphere in found if sphere.part == foot]:
            ours = stretched.spheres_of(foot)
            # A robot's foot may be only four dots, between which anything could pass.
            stands_in[ours] |= max(sphere.radius for sphere in own) < _LARGEST_DOT
            sole = min(stretched.rest[sphere.joint, 1] + sphere.centre[1] - sphere.radius for sphere in own)
            centres[ours, 1] += max(sole - (stretched.rest_centres[ours, 1] - usual.radii[ours]).min(), 0.0)
    return found + [
        Sphere(usual.joints[at], centres[at], usual.radii[at], usual.parts[at]) for at in np.flatnonzero(stands_in)
    ]


def _fixed_to(skeleton: Skeleton, rest: RestPose, joint: int) -> list[int]:
    """The joint, and those below it that the model lacks."""
    joints = [joint]
    for other in sorted(rest.absent):
        if skeleton.joints[other].parent in joints:
            joints.append(other)
    return joints


def _carried(skeleton: Skeleton, rest: RestPose, carrier: int, centre_world: Floats, radius: float) -> Sphere:
    """Where one body holds several parts, as a torso may its head, the skeleton's nearest sphere tells them apart."""
    usual = skeleton.spheres
    centres = {
        joint: rest.in_joint(joint, centre_world - rest.positions[joint])
        for joint in _fixed_to(skeleton, rest, carrier)
    }
    own = np.flatnonzero(np.isin(usual.joints, list(centres)))
    if not len(own):
        return Sphere(carrier, centres[carrier], radius, str(skeleton.joints[carrier].part))
    gaps = np.linalg.norm(usual.centres[own] - [centres[joint] for joint in usual.joints[own]], axis=1)
    nearest = own[gaps.argmin()]
    joint = int(usual.joints[nearest])
    return Sphere(joint, centres[joint], radius, usual.parts[nearest])
