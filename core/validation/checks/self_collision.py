"""Limbs must not pass through the body or each other."""

from functools import cache

import numpy as np
import warp as wp

from ...arrays import Ints
from ...body.ik import PoseBatch
from ...body.rig import Rig
from ...body.skeleton import Skeleton
from ...compute import KERNEL_OPTIONS, empty, upload
from ...scene.obstacles import NOTHING, Hit, Hits
from ..check import Criterion, Readings
from ..limits import Limits
from .sphere_sets import pack

wp.set_module_options(KERNEL_OPTIONS)

_TRUNK = ("pelvis", "torso", "head")
_LEGS = ("left_thigh", "right_thigh", "left_shin", "right_shin")
# Each part, and what it must stay out of. A pair appears once.
_AGAINST = {
    "left_arm": _TRUNK,
    "right_arm": _TRUNK,
    "left_forearm": (*_TRUNK, *_LEGS, "right_forearm", "right_hand"),
    "right_forearm": (*_TRUNK, *_LEGS, "left_hand"),
    "left_hand": (*_TRUNK, *_LEGS, "right_hand"),
    "right_hand": (*_TRUNK, *_LEGS),
    "left_thigh": ("right_thigh", "right_shin"),
    "left_shin": ("right_thigh", "right_shin", "right_foot"),
    "left_foot": ("right_shin", "right_foot"),
}


@wp.kernel
def _overlaps(
    centres: wp.array2d[wp.vec3],
    radii: wp.array[float],
    starts: wp.array[int],
    members: wp.array[int],
    hubs: wp.array[int],
    spans: wp.array[float],
    pair_starts: wp.array[int],
    pairs: wp.array[int],
    hits: wp.array2d[Hit],
) -> None:
    """A cluster is the spheres of one joint and part. They lie within its span of its hub, which is one of them."""
    n, k = wp.tid()
    best = Hit()
    best.obstacle = NOTHING
    for pair in range(pair_starts[k], pair_starts[k + 1], 2):
        first, second = pairs[pair], pairs[pair + 1]
        hub = centres[n, hubs[second]]
        if wp.length(centres[n, hubs[first]] - hub) < spans[first] + spans[second]:
            for i in range(starts[first], starts[first + 1]):
                centre, radius = centres[n, members[i]], radii[members[i]]
                if wp.length(centre - hub) < radius + spans[second]:
                    for j in range(starts[second], starts[second + 1]):
                        depth = radius + radii[members[j]] - wp.length(centres[n, members[j]] - centre)
                        if depth > best.distance:
                            best.distance = depth
                            best.point = centre
    hits[n, k] = best


class SelfCollision:
    def __init__(self, rig: Rig, limits: Limits) -> None:
        code = "self_collision"
        self.criteria = [
            Criterion(code, part, limits.of(code, part), 0.012 if part.endswith("_arm") else 0.004, 0.005)
            for part in _AGAINST
        ]

    def measure(self, poses: PoseBatch) -> Readings:
        rig = poses.rig
        hits = empty((len(poses), len(_AGAINST)), Hit, rig.device)
        wp.launch(_overlaps, hits.shape, [poses.centres, rig.sphere_radii, *_tables(rig), hits], device=rig.device)
        return Readings(*Hits.download(hits))


@cache
def _tables(rig: Rig) -> tuple[wp.array, ...]:
    skeleton, spheres = rig.skeleton, rig.skeleton.spheres
    whole = list(spheres.clusters().values())
    free = [kept for members in whole if len(kept := _free_spheres(skeleton, members))]
    clusters = [*whole, *free]
    whole_parts, free_parts = ([spheres.parts[members[0]] for members in group] for group in (whole, free))
    hubs, spans = [], []
    for members in clusters:
        centres = spheres.centres[members]
        reach = (np.linalg.norm(centres[:, None] - centres, axis=2) + spheres.radii[members]).max(axis=1)
        hubs.append(members[reach.argmin()])
        spans.append(reach.min())
    pairs = [
        np.add(np.argwhere(np.isin(free_parts, part)[:, None] & np.isin(whole_parts, others)), (len(whole), 0)).ravel()
        for part, others in _AGAINST.items()
    ]
    bounds = upload(hubs, int, rig.device), upload(spans, float, rig.device)
    return *pack(clusters, rig.device), *bounds, *pack(pairs, rig.device)


def _free_spheres(skeleton: Skeleton, members: Ints) -> Ints:
    """One joint's spheres, less those of an upper arm or thigh that merge with their neighbours in any pose."""
    for name, limb in skeleton.limbs.items():
        if skeleton.joints[limb.upper].part == skeleton.spheres.parts[members[0]]:
            along = np.linalg.norm(skeleton.rest_centres[members] - skeleton.rest[limb.upper], axis=1)
            return members[along > skeleton.bone_length(name, 0) / 2]
    return members
