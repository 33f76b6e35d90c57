"""A skeleton with other rest joints, and its flesh stretched to fit them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Vec3, unit, vec3
from ..base.errors import SmartSocketsError
from .skeleton import Flesh, Skeleton, Spheres

_SCALES = (0.4, 1.5)
_MOST_ASKEW = np.radians(30)  # any further, and a limb's hinges and ranges would no longer be its own
_SOLE_UNDER_TOE = 0.01


def with_rest_joints(template: Skeleton, rest: Mapping[str, ArrayLike]) -> Skeleton:
    """`rest` has a T-pose by joint name, in metres, with +X to the left, +Y up and +Z ahead, and its root anywhere.

    A joint that only marks a point may be left out. Equal positions give the very same skeleton.
    """
    if missing := [joint.name for joint in template.joints if joint.part and joint.name not in rest]:
        raise SmartSocketsError(f"the rest pose lacks {len(missing)} of {template.name}'s joints, such as {missing[0]}")
    positions = np.array([rest.get(name, (0.0, 0.0, 0.0)) for name in template.names], float)
    if not np.isfinite(positions).all():
        raise SmartSocketsError("the rest pose has positions that are not finite")
    positions -= positions[0].copy()
    _require_like(template, positions)
    for index, joint in enumerate(template.joints):
        if joint.name not in rest:
            positions[index] = positions[joint.parent] + _scale(template, positions) * template.offsets[index]
    return stretched_to(template, tuple(map(vec3, positions)))


def _scale(template: Skeleton, rest: Floats) -> float:
    """By the distance from the ankles to the head."""
    ankles = _pair(template, "foot", "end")
    head = max(template.neck)
    new, old = (np.linalg.norm(joints[head] - joints[ankles].mean(axis=0)) for joints in (rest, template.rest))
    return float(new / old)


def _pair(skeleton: Skeleton, limb: str, joint: str) -> list[int]:
    return [getattr(skeleton.limbs[f"{side}_{limb}"], joint) for side in ("left", "right")]


def _require_like(template: Skeleton, rest: Floats) -> None:
    if not _SCALES[0] <= (scale := _scale(template, rest)) <= _SCALES[1]:
        raise SmartSocketsError(f"the rest pose is {scale * template.stature:.3g} m tall; it must be in metres")
    bones = [joint for limb in template.limbs.values() for joint in (limb.lower, limb.end)]
    for joint in bones:
        if unit(rest[joint] - rest[template.parents[joint]]) @ unit(template.offsets[joint]) < np.cos(_MOST_ASKEW):
            raise SmartSocketsError(f"the rest pose is no T-pose with +Y up and +Z ahead: see {template.names[joint]}")


@cache
def stretched_to(template: Skeleton, positions: tuple[Vec3, ...]) -> Skeleton:
    """Every joint's place in a T-pose, with the root at the origin. Nothing is checked."""
    rest = np.array(positions)
    spheres = template.spheres
    scale = _scale(template, rest)
    centres = scale * template.rest_centres + _shifts(template, rest - scale * template.rest)
    leg = template.limbs["left_foot"]
    ankle_height = max(scale * template.ankle_height, rest[leg.end, 1] - rest[leg.toe or leg.end, 1] + _SOLE_UNDER_TOE)
    centres[template.spheres_of("left_foot", "right_foot"), 1] -= ankle_height - scale * template.ankle_height
    return replace(
        template,
        joints=tuple(replace(joint, rest=at) for joint, at in zip(template.joints, positions, strict=True)),
        spheres=Spheres.of(spheres.joints, centres - rest[spheres.joints], scale * spheres.radii, spheres.parts),
        flesh=Flesh(*(scale * depth for depth in template.flesh)),
        mass=template.mass * scale**3,
        standing_height=float(ankle_height - rest[leg.end, 1]),
        warnings=(),
        hands={limb: hand.scaled(scale) for limb, hand in template.hands.items()},
    )


def _shifts(template: Skeleton, moved: Floats) -> Floats:
    """How far each sphere (S, 3) goes when the joints have `moved` (J, 3).

    The trunk follows the middle of the hips, the middle of the shoulders and the head. Rigs disagree on where the spine
    lies in the flesh, and a hip line that is off square does not mean that the pelvis is.
    """
    spheres = template.spheres
    marks = [_pair(template, "foot", "upper"), _pair(template, "hand", "upper"), [max(template.neck)]]
    heights = [template.rest[mark, 1].mean() for mark in marks]
    by_axis = np.array([moved[mark].mean(axis=0) for mark in marks]).T
    shifts = np.stack([np.interp(template.rest_centres[:, 1], heights, axis) for axis in by_axis], axis=1)
    for name, limb in template.limbs.items():
        for joint, child in pairwise(template.joints_of(name)):
            own = spheres.joints == joint
            bone = template.offsets[child]
            along = (spheres.centres[own] @ bone / (bone @ bone))[:, None]
            shifts[own] = (1 - along) * moved[joint] + along * moved[child]
        shifts[np.isin(spheres.joints, (limb.end, limb.toe or limb.end))] = moved[limb.end]
    return shifts
