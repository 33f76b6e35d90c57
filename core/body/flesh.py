"""A body's own spheres on a skeleton, and the depths of flesh that follow from them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.errors import SmartSocketsError
from .skeleton import Flesh, Skeleton, Spheres

_NEAR_THE_HIP = 0.03  # for an adult
_BESIDE_THE_SPINE = 0.035  # for an adult


class Sphere(NamedTuple):
    """Its centre is in its joint's frame."""

    joint: int
    centre: Floats
    radius: float
    part: str


def with_spheres(stretched: Skeleton, found: list[Sphere]) -> Skeleton:
    """The parts that have none keep the spheres and the fingers of `stretched`."""
    bare = [part for part in stretched.parts if all(sphere.part != part for sphere in found)]
    usual = stretched.spheres
    found = found + [
        Sphere(usual.joints[at], usual.centres[at], usual.radii[at], usual.parts[at])
        for at in stretched.spheres_of(*bare)
    ]
    found += [*_at_the_hips(stretched, found), *_beside_the_spine(stretched, found)]
    hands = {limb: hand for limb, hand in stretched.hands.items() if limb in bare}
    fleshed = replace(stretched, spheres=Spheres.of(*zip(*found, strict=True)), hands=hands)
    soles = (fleshed.spheres.radii - _neutral_centres(fleshed)[:, 1])[fleshed.spheres_of("left_foot", "right_foot")]
    if soles.max() <= 0:
        raise SmartSocketsError("its feet are not below its pelvis")
    depths = np.array(stretched.flesh) + _depths(fleshed) - _depths(stretched)
    return replace(fleshed, standing_height=float(soles.max()), flesh=Flesh(*depths.tolist()))


def _at_the_hips(skeleton: Skeleton, spheres: list[Sphere]) -> list[Sphere]:
    """A sitter's weight is looked for under the hips, which a thigh's capsule often stops short of."""
    added = []
    for side in ("left", "right"):
        hip = skeleton.limbs[f"{side}_foot"].upper
        thigh = [sphere for sphere in spheres if sphere.part == f"{side}_thigh"]
        drops = [abs(skeleton.rest[s.joint, 1] + s.centre[1] - skeleton.rest[hip, 1]) for s in thigh]
        if min(drops) > _NEAR_THE_HIP * skeleton.size:
            added.append(thigh[int(np.argmin(drops))]._replace(joint=hip, centre=np.zeros(3)))
    return added


def _beside_the_spine(skeleton: Skeleton, spheres: list[Sphere]) -> list[Sphere]:
    """A backrest is felt for on both sides of the spine. For a trunk of single balls, these lie within the largest."""
    aside = _BESIDE_THE_SPINE * skeleton.size
    torso = [(sphere, skeleton.rest[sphere.joint] + sphere.centre) for sphere in spheres if sphere.part == "torso"]
    if any(abs(left) >= aside and up > 0 for _, (left, up, _) in torso):
        return []
    ball = max((sphere for sphere, _ in torso), key=lambda sphere: sphere.radius)
    radius = max(ball.radius - np.hypot(aside, aside), ball.radius / 4)
    return [ball._replace(centre=ball.centre + aside * np.array([side, 0, -1]), radius=radius) for side in (1, -1)]


def _neutral_centres(skeleton: Skeleton) -> Floats:
    joints = skeleton.spheres.joints
    return skeleton.neutral[joints] + np.einsum(
        "sab,sb->sa", skeleton.neutral_rotations[joints], skeleton.spheres.centres
    )


def _depths(skeleton: Skeleton) -> Floats:
    """As `Flesh`, but of the spheres."""
    centres = _neutral_centres(skeleton)
    radii = skeleton.spheres.radii
    hand = skeleton.limbs["left_hand"]
    thigh, palm, torso = (skeleton.spheres_of(part) for part in ("left_thigh", "left_hand", "torso"))
    lap = centres[thigh, 2] + radii[thigh] - skeleton.neutral[skeleton.limbs["left_foot"].upper, 2]
    under_hand = radii[palm] - skeleton.spheres.centres[palm] @ hand.up
    return np.array([np.percentile(lap, 75), under_hand.max(), (radii[torso] - centres[torso, 2]).max()])
