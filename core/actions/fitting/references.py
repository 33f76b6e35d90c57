"""Reference poses: choosing one for a surface's height, and making one from any pose."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.compute import download
from ...body.pose import Pose
from ...body.poses import Poses
from ...body.rig import Rig
from ...body.skeleton import LIMBS, Skeleton
from ...interactions.reference import LimbReference, ReferencePose
from ...interactions.sides import SIDES, other_side
from ...plan.track import FEET, Track

CURL_SHOWS_AS_LEAN = 0.85  # the spine bends above the hips, so the trunk leans by less than the bend
_LAP_WITHIN = 0.19  # an adult's metres from the thigh bone to a wrist that lies on it
_ROLL_WITH_THE_THIGH = 0.8
_BESIDE_THE_OTHER = 0.29
ADULT_ARM = 0.558
_ADULT_HAND = 0.1723


def reference_for(references: Sequence[ReferencePose], surface_height: float) -> ReferencePose:
    """A blend of the two that were made nearest to an adult's height, or the nearest one outside them."""
    ordered = sorted(references, key=lambda reference: reference.surface_height)
    place = float(np.interp(surface_height, [one.surface_height for one in ordered], np.arange(len(ordered))))
    below = int(place)
    if place == below:
        return ordered[below]
    blend: ReferencePose = _between(ordered[below], ordered[below + 1], place - below)
    return blend


def lean_of(reference: ReferencePose) -> float:
    """Radians that the trunk leans forwards."""
    return float(np.radians(reference.pitch + CURL_SHOWS_AS_LEAN * reference.spine[0]))


def arm_size(skeleton: Skeleton) -> float:
    """Relative to an adult's, as `Skeleton.size` is for the legs."""
    return skeleton.limb_length("left_hand") / ADULT_ARM


def hand_size(skeleton: Skeleton) -> float:
    return skeleton.hand_length / _ADULT_HAND


def borne_limbs(reference: ReferencePose) -> dict[str, LimbReference]:
    """Those that rest `on` something, by the names of their ends."""
    feet = {f"{side}_foot": reference.foot(side) for side in SIDES}
    hands = {f"{side}_hand": reference.hand(side) for side in SIDES}
    return {limb: made for limb, made in (feet | hands).items() if made is not None and made.on is not None}


def planted_foot(reference: ReferencePose, side: str) -> LimbReference:
    """One that rests on the other leg stands beside it until that leg has been fitted."""
    if reference.foot(side).on is None:
        return reference.foot(side)
    other = reference.foot(other_side(side))
    return replace(other.mirrored, position=vec3(np.add(other.position, (SIDES[side] * _BESIDE_THE_OTHER, 0, 0))))


def ankles_middle(reference: ReferencePose) -> Floats:
    return np.add(planted_foot(reference, "left").position, planted_foot(reference, "right").position) / 2


def reference_from(rig: Rig, pose_stance: Pose, surface_height: float) -> ReferencePose:
    """Any pose, such as an artist's or a captured frame, in the stance frame under the socket that it was made on."""
    size = rig.skeleton.size
    root_position, root_angles, spine, neck = Track.of(rig, Poses.of([pose_stance])).table()[0, 0]
    limbs = {
        name: limb if name in FEET else _on_lap_if_near(rig, pose_stance, name, limb)
        for name, limb in free_limbs(rig, pose_stance).items()
    }
    return ReferencePose(
        surface_height=surface_height / size,
        hips=vec3(root_position / size),
        pitch=float(np.degrees(root_angles[1])),
        spine=vec3(np.degrees(spine)),
        neck=vec3(np.degrees(neck)),
        left_foot=limbs["left_foot"],
        right_foot=limbs["right_foot"],
        left_hand=limbs["left_hand"],
        right_hand=limbs["right_hand"],
    )


def free_limbs(rig: Rig, pose_stance: Pose) -> dict[str, LimbReference]:
    """Each of a pose's limbs where it is, with no regard to what it rests on."""
    goals = Track.of(rig, Poses.of([pose_stance])).table()[0]
    size = rig.skeleton.size
    return {
        name: LimbReference(position=vec3(position / size), angles=vec3(np.degrees(angles)), pole=vec3(pole))
        for name, (position, angles, pole, _) in zip(LIMBS, goals[1:], strict=True)
    }


def _on_lap_if_near(rig: Rig, pose_stance: Pose, hand: str, free: LimbReference) -> LimbReference:
    """A hand that lies on a thigh should stay on it, however the thigh is fitted."""
    skeleton = rig.skeleton
    lap = download(rig.limbs)[LIMBS.index(hand)]
    thigh_to_stance = pose_stance.global_rotations[lap["lap"]]
    origin = pose_stance.positions[lap["lap"]] + thigh_to_stance @ lap["lap_origin"]
    wrist_lap = (pose_stance.positions[skeleton.limbs[hand].end] - origin) @ thigh_to_stance @ lap["lap_axes"]
    left, up, along = wrist_lap
    is_near = np.hypot(left, up) < _LAP_WITHIN * skeleton.size and 0 < along < skeleton.bone_length("left_foot", 0)
    if not (is_near and up > 0):
        return free
    roll = -_ROLL_WITH_THE_THIGH * float(np.degrees(np.arctan2(left, up)))
    return replace(free, position=vec3(wrist_lap / skeleton.size), angles=(0.0, 0.0, roll), on_lap=True)


def _between(first: Any, second: Any, share: float) -> Any:
    """Numbers are blended, in records and tuples too. Anything else comes from the nearer one."""
    if is_dataclass(first) and type(first) is type(second):
        names = (field.name for field in fields(first))
        return type(first)(**{name: _between(getattr(first, name), getattr(second, name), share) for name in names})  # type: ignore[misc]
    if isinstance(first, tuple) and isinstance(second, tuple):
        return tuple(_between(own, other, share) for own, other in zip(first, second, strict=True))
    if isinstance(first, float):
        return first + share * (second - first)
    return first if share < 0.5 else second
