"""Bones against the scene. A sheet with no thickness can lie between two spheres and press into neither."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import warp as wp

from ...base.arrays import Floats
from ...base.compute import KERNEL_OPTIONS, upload
from ...body.ik import PoseBatch
from ...body.rig import Rig
from ...body.skeleton import Skeleton
from ...scene.obstacles import NOTHING, Hit, Instance, Obstacles, first_surface
from ..check import Criterion, Readings
from ..limits import Limits
from .hit_kernel import HitKernel

wp.set_module_options(KERNEL_OPTIONS)

ARM_PARTS = tuple(f"{side}_{part}" for side in ("left", "right") for part in ("arm", "forearm", "hand"))
THIN_PARTS = (*ARM_PARTS, "left_foot", "right_foot")
_SCALE = 0.1  # so wide that a plain collision is the first reason given
_FOOT_SCALE = 0.015  # a foot's depth stops growing once its toes are through, so only this steers a search out again


class _Bone(NamedTuple):
    """From one joint to a point in another's frame. `beyond` is the length of the rest of the limb."""

    part: str
    start: int
    end: int
    tip: Floats
    beyond: float


@wp.kernel
def _past_a_surface(
    instances: wp.array[Instance],
    positions: wp.array2d[wp.vec3],
    rotations: wp.array2d[wp.mat33],
    starts: wp.array[int],
    ends: wp.array[int],
    tips: wp.array[wp.vec3],
    beyond: wp.array[float],
    hits: wp.array2d[Hit],
) -> None:
    n, k = wp.tid()
    start = positions[n, starts[k]]
    along = positions[n, ends[k]] + rotations[n, ends[k]] @ tips[k] - start
    length = wp.length(along)
    hit = first_surface(instances, start, wp.normalize(along), length)
    hit.distance = wp.where(hit.obstacle == NOTHING, 0.0, length - hit.distance + beyond[k])
    hits[n, k] = hit


class Crossing:
    """For each bone of the arms and legs, how far its limb reaches past a surface that the bone goes through.

    With `parts`, such as `left_forearm`, only those bones are judged.
    """

    def __init__(self, rig: Rig, obstacles: Obstacles, limits: Limits, parts: Collection[str] = ()) -> None:
        bones, self._inputs = _tables(rig, tuple(parts))
        self.criteria = [
            Criterion(
                code="crossing",
                part=bone.part,
                limit=limits.of("crossing", bone.part),
                comfort=0,
                scale=_FOOT_SCALE if bone.part.endswith("foot") else _SCALE,
            )
            for bone in bones
        ]
        self._obstacles = obstacles
        self._kernel = HitKernel(_past_a_surface, len(bones))

    def measure(self, poses: PoseBatch) -> Readings:
        return self._kernel.run(poses, [self._obstacles.instances, poses.positions, poses.rotations, *self._inputs])


@cache
def _tables(rig: Rig, parts: tuple[str, ...]) -> tuple[list[_Bone], tuple[wp.array, ...]]:
    bones = [bone for bone in _bones_of(rig.skeleton) if not parts or bone.part in parts]
    return bones, (
        upload([bone.start for bone in bones], int, rig.device),
        upload([bone.end for bone in bones], int, rig.device),
        upload([bone.tip for bone in bones], wp.vec3, rig.device),
        upload([bone.beyond for bone in bones], float, rig.device),
    )


def _bones_of(skeleton: Skeleton) -> Iterator[_Bone]:
    at_the_joint = np.zeros(3)
    for name, limb in skeleton.limbs.items():
        side, _, end = name.partition("_")
        upper, lower = ("arm", "forearm") if end == "hand" else ("thigh", "shin")
        last_joint = limb.end if limb.toe is None else limb.toe
        tip = _tip(skeleton, name, last_joint)
        tip_length = float(np.linalg.norm(skeleton.rest[last_joint] + tip - skeleton.rest[limb.end]))
        below = skeleton.bone_length(name, 1) + tip_length
        # A robot's thigh is a crooked row of links, and a line from its hip would run outside them.
        last_link = int(skeleton.parents[limb.lower])
        yield _Bone(part=f"{side}_{upper}", start=last_link, end=limb.lower, tip=at_the_joint, beyond=below)
        yield _Bone(part=f"{side}_{lower}", start=limb.lower, end=limb.end, tip=at_the_joint, beyond=tip_length)
        if tip_length > 0:
            yield _Bone(part=name, start=limb.end, end=last_joint, tip=tip, beyond=0.0)


def _tip(skeleton: Skeleton, limb: str, joint: int) -> Floats:
    """Of the fingers or toes, in a joint's frame. A fingertip is inside the flesh, so a touch crosses nothing."""
    spheres = skeleton.spheres_of(limb)
    if not len(spheres):
        return np.zeros(3)
    ahead = skeleton.limbs[limb].ahead
    centres = skeleton.rest_centres[spheres] - skeleton.rest[joint]
    furthest = (centres @ ahead).argmax()
    # A foot's limit is made for its sole, and would let the toes sink into a plinth. So their tip is on the skin.
    past_the_centre = 0.0 if skeleton.limbs[limb].toe is None else skeleton.spheres.radii[spheres][furthest]
    return np.asarray(centres[furthest] + past_the_centre * np.asarray(ahead))
