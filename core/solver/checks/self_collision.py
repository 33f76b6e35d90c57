"""Limbs must not pass through the body or each other, and some must rest on it."""

from collections.abc import Sequence
from functools import cache
from typing import TypeAlias

import numpy as np
import warp as wp

from ...base.arrays import Floats, Ints
from ...base.compute import KERNEL_OPTIONS, struct_rows, upload
from ...body.angles import relaxed_pose
from ...body.ik import PoseBatch
from ...body.rig import Rig
from ...body.skeleton import Skeleton, Spheres
from ...scene.obstacles import NOTHING, Hit
from ..check import Criterion, Readings
from ..limits import Limits
from .hit_kernel import HitKernel
from .sphere_sets import pack

wp.set_module_options(KERNEL_OPTIONS)

_COMFORT = 0.004
_UPPER_ARM_COMFORT = 0.012  # an arm that hangs lies against the trunk
_SCALE = 0.005
_GIVE_OF_CROSSED_THIGHS = 0.018
_RESTS_AT = -0.003
_GAP_SEEN_UP_TO = 0.1
_TRUNK = ("pelvis", "torso", "head")
_LEGS = ("left_thigh", "right_thigh", "left_shin", "right_shin")
_FEET = ("left_foot", "right_foot")
# Each part, and what it must stay out of. A pair appears once.
_AGAINST = {
    "left_arm": _TRUNK,
    "right_arm": _TRUNK,
    "left_forearm": (*_TRUNK, *_LEGS, "right_forearm", "right_hand"),
    "right_forearm": (*_TRUNK, *_LEGS, "left_hand"),
    "left_hand": (*_TRUNK, *_LEGS, *_FEET, "right_hand"),
    "right_hand": (*_TRUNK, *_LEGS, *_FEET),
    "left_thigh": ("right_thigh", "right_shin", "right_foot"),
    "left_shin": ("right_thigh", "right_shin", "right_foot"),
    "left_foot": ("right_thigh", "right_shin", "right_foot"),
}
_Pairs: TypeAlias = tuple[tuple[str, tuple[str, ...]], ...]


@wp.struct
class _Cluster:
    """The spheres of one joint and part. They lie within `span` of the sphere `hub` and, in the joint's frame, within
    `rounding` of the box from `low` to `high`."""

    joint: int
    start: int
    stop: int
    hub: int
    span: float
    low: wp.vec3
    high: wp.vec3
    rounding: float


@wp.func
def _is_within(cluster: _Cluster, point_joint: wp.vec3, reach: float) -> bool:
    beyond = point_joint - wp.min(wp.max(point_joint, cluster.low), cluster.high)
    return wp.length_sq(beyond) < (reach + cluster.rounding) * (reach + cluster.rounding)


@wp.kernel
def _overlaps(
    centres: wp.array2d[wp.vec3],
    rotations: wp.array2d[wp.mat33],
    positions: wp.array2d[wp.vec3],
    clusters: wp.array[_Cluster],
    members: wp.array[int],
    spheres: wp.array[wp.vec4],
    pair_starts: wp.array[int],
    pairs: wp.array[int],
    margin: float,
    hits: wp.array2d[Hit],
) -> None:
    """`spheres` has the centre and radius of each of `members`, in its joint's frame. Depths are at least `-margin`."""
    n, k = wp.tid()
    best = Hit()
    best.distance = -margin
    if pair_starts[k] < pair_starts[k + 1]:
        best.point = centres[n, clusters[pairs[pair_starts[k]]].hub]
    best.obstacle = NOTHING
    for pair in range(pair_starts[k], pair_starts[k + 1], 2):
        first = clusters[pairs[pair]]
        second = clusters[pairs[pair + 1]]
        hub = centres[n, first.hub]
        apart = first.span + second.span + margin
        if wp.length_sq(hub - centres[n, second.hub]) < apart * apart:
            turn = rotations[n, second.joint]
            origin = positions[n, second.joint]
            if _is_within(second, (hub - origin) @ turn, first.span + margin):
                for i in range(first.start, first.stop):
                    centre = (centres[n, members[i]] - origin) @ turn
                    if _is_within(second, centre, spheres[i][3] - best.distance):
                        for j in range(second.start, second.stop):
                            other = spheres[j]
                            square = wp.length_sq(wp.vec3(other[0], other[1], other[2]) - centre)
                            reach = spheres[i][3] + other[3] - best.distance
                            if square < reach * wp.abs(reach):
                                best.distance += reach - wp.sqrt(square)
                                best.point = centres[n, members[i]]
    hits[n, k] = best


class SelfCollision:
    """How far each limb is inside the body or another limb."""

    def __init__(self, rig: Rig, limits: Limits, crosses_thighs: bool = False) -> None:
        """A thigh that lies on the other gives way as it does on a seat."""
        gives = {"left_thigh": _GIVE_OF_CROSSED_THIGHS} if crosses_thighs else {}
        self._tables = _tables(rig, tuple(_AGAINST.items()))
        self.criteria = [
            Criterion(
                code="self_collision",
                part=part,
                limit=limits.of("self_collision", part) + gives.get(part, 0.0),
                comfort=(_UPPER_ARM_COMFORT if part.endswith("_arm") else _COMFORT) + gives.get(part, 0.0),
                scale=_SCALE,
            )
            for part in _AGAINST
        ]

    def measure(self, poses: PoseBatch) -> Readings:
        return _KERNEL.run(poses, [poses.centres, poses.rotations, poses.positions, *self._tables, 0.0])


class RestingOnBody:
    """The gap between each of some parts and the part that it should rest on: negative when pressing."""

    def __init__(self, rig: Rig, limits: Limits, pairs: Sequence[tuple[str, str]]) -> None:
        self._tables = _tables(rig, tuple((part, (bearer,)) for part, bearer in pairs))
        self._kernel = HitKernel(_overlaps, len(pairs))
        self.criteria = [
            Criterion(code="touch", part=part, limit=limits.of("touch", part), comfort=_RESTS_AT, scale=_SCALE)
            for part, _ in pairs
        ]

    def measure(self, poses: PoseBatch) -> Readings:
        inputs = [poses.centres, poses.rotations, poses.positions, *self._tables, _GAP_SEEN_UP_TO]
        depths = self._kernel.run(poses, inputs)
        return depths._replace(values=-depths.values)


_KERNEL = HitKernel(_overlaps, len(_AGAINST))


@cache
def _tables(rig: Rig, against: _Pairs) -> tuple[wp.array, ...]:
    """The kernel's arguments from `clusters` to `pairs`."""
    spheres = rig.skeleton.spheres
    whole = list(spheres.clusters().values())
    free = [kept for members in whole if len(kept := _free_spheres(rig.skeleton, members))]
    whole_parts = [spheres.parts[members[0]] for members in whole]
    free_parts = [spheres.parts[members[0]] for members in free]
    pairs = []
    for part, others in against:
        meets = np.isin(free_parts, part)[:, None] & np.isin(whole_parts, others)
        pairs.append(np.add(np.argwhere(meets), (len(whole), 0)).ravel())
    clusters = [*whole, *free]
    everyone = np.concatenate(clusters)
    radii = np.r_[spheres.radii[np.concatenate(whole)], _radii_at_ease(rig.skeleton)[np.concatenate(free)]]
    return (
        upload(_cluster_rows(spheres, clusters), _Cluster, rig.device),
        upload(everyone, int, rig.device),
        upload(np.c_[spheres.centres[everyone], radii], wp.vec4, rig.device),
        *pack(pairs, rig.device),
    )


def _radii_at_ease(skeleton: Skeleton) -> Floats:
    """A character's limbs may lie as deep in its body as they do when it stands at ease, since it was drawn so."""
    radii = np.array(skeleton.spheres.radii)
    if skeleton.is_character:
        centres = relaxed_pose(skeleton).sphere_centres
        overlaps = radii[:, None] + radii - np.linalg.norm(centres[:, None] - centres, axis=2)
        for part, others in _AGAINST.items():
            own = skeleton.spheres_of(part)
            radii[own] -= overlaps[own][:, skeleton.spheres_of(*others)].max(axis=1, initial=0.0)
    return radii


def _cluster_rows(spheres: Spheres, clusters: list[Ints]) -> np.ndarray:
    rows = struct_rows(_Cluster, len(clusters))
    rows["stop"] = np.cumsum([len(members) for members in clusters])
    for row, members in zip(rows, clusters, strict=True):
        centres = spheres.centres[members]
        radii = spheres.radii[members]
        spans = (np.linalg.norm(centres[:, None] - centres, axis=2) + radii).max(axis=1)
        slack = (radii - radii.min())[:, None]
        row["joint"] = spheres.joints[members[0]]
        row["start"] = row["stop"] - len(members)
        row["hub"] = members[spans.argmin()]
        row["span"] = spans.min()
        row["low"] = (centres - slack).min(axis=0)
        row["high"] = (centres + slack).max(axis=0)
        row["rounding"] = radii.min()
    return rows


def _free_spheres(skeleton: Skeleton, members: Ints) -> Ints:
    """One joint's spheres, less those of an upper arm or thigh that merge with their neighbours in any pose."""
    for name, limb in skeleton.limbs.items():
        if skeleton.joints[limb.upper].part == skeleton.spheres.parts[members[0]]:
            along = np.linalg.norm(skeleton.rest_centres[members] - skeleton.rest[limb.upper], axis=1)
            return members[along > skeleton.bone_length(name, 0) / 2]
    return members
