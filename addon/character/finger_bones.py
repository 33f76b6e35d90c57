"""The mannequin's fingers. They rest relaxed, and a mannequin from before there were any has no such bones."""

from functools import cache
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...core.base.arrays import Floats
from ...core.base.coordinates import Y_UP_TO_Z_UP
from ...core.body.hands import BONES_A_FINGER, NO_PHALANX, phalanx, phalanx_moves
from ...core.body.skeleton import Skeleton


class FingerBone(NamedTuple):
    """Its ends (2, 3) are in the body's rest pose. `above` is its parent's `phalanx`."""

    parent: str
    wrist: int
    ends: Floats
    phalanx: int
    above: int


@cache
def finger_bones(skeleton: Skeleton) -> dict[str, FingerBone]:
    """By name, such as `LeftIndex1`, with parents first."""
    bones: dict[str, FingerBone] = {}
    for limb, hand in skeleton.hands.items():
        wrist = skeleton.limbs[limb].end
        for finger, points in zip(hand.fingers, hand.points + skeleton.rest[wrist], strict=True):
            parent = skeleton.names[wrist]
            for number in range(BONES_A_FINGER):
                name = f"{limb.partition('_')[0].title()}{finger.title()}{number + 1}"
                own = phalanx(limb, finger, number)
                bones[name] = FingerBone(
                    parent, wrist, points[number : number + 2], own, own - 1 if number else NO_PHALANX
                )
                parent = name
    return bones


def has_fingers(rig: Object, skeleton: Skeleton) -> bool:
    return all(name in rig.data.bones for name in finger_bones(skeleton))


def finger_turns(rig: Object, skeleton: Skeleton, bends: Floats) -> dict[str, Floats]:
    """Each bone's own rotation (T, 3, 3), for the bends (T, 2, 5, 4)."""
    bones = finger_bones(skeleton)
    if not bones or not has_fingers(rig, skeleton):
        return {}
    turns = phalanx_moves(skeleton.hands, bends)[..., :3, :3]
    local = (
        turns[:, [bone.above for bone in bones.values()]].swapaxes(2, 3)
        @ turns[:, [bone.phalanx for bone in bones.values()]]
    )
    rests = Y_UP_TO_Z_UP[:3, :3].T @ np.array([rig.data.bones[name].matrix_local for name in bones])[:, :3, :3]
    return dict(zip(bones, (rests.swapaxes(1, 2) @ local @ rests).swapaxes(0, 1), strict=True))
