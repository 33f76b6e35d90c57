"""Spheres that move, as a person's or a thing's do, and how near two such sets come on any two of their frames."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import warp as wp

from ..base.arrays import Floats, Ints
from ..base.compute import KERNEL_OPTIONS
from ..base.host_launch import launch_on_host
from ..base.stepwise import Stepwise, finish
from ..body.poses import Poses

wp.set_module_options(KERNEL_OPTIONS)

_CLUSTER = 8  # spheres that follow each other are near each other, so one sphere round them spares most tests
_PAIRS_A_STEP = 1000


@wp.func
def _gap(a: wp.vec4, b: wp.vec4) -> float:
    return wp.length(wp.vec3(a[0] - b[0], a[1] - b[1], a[2] - b[2])) - a[3] - b[3]


@wp.func
def _is_nearer(a: wp.vec4, b: wp.vec4, gap: float) -> bool:
    apart = gap + a[3] + b[3]
    return wp.length_sq(wp.vec3(a[0] - b[0], a[1] - b[1], a[2] - b[2])) < apart * wp.abs(apart)


@wp.kernel
def _least_gaps(
    own: wp.array2d[wp.vec4],
    own_clusters: wp.array2d[wp.vec4],
    other: wp.array2d[wp.vec4],
    other_clusters: wp.array2d[wp.vec4],
    own_to_other: wp.array[wp.vec4],
    rows: wp.array2d[int],
    reach: float,
    gaps: wp.array[float],
    spheres: wp.array[int],
) -> None:
    """Pairs of rows that follow each other are much alike, so each begins with the last one's nearest spheres."""
    shift = own_to_other[0]
    nearest = int(0)
    partner = int(0)
    for pair in range(rows.shape[0]):
        i = rows[pair, 0]
        j = rows[pair, 1]
        least = wp.min(_gap(own[i, nearest] + shift, other[j, partner]), reach)
        for first in range(own_clusters.shape[1]):
            around_own = own_clusters[i, first] + shift
            for second in range(other_clusters.shape[1]):
                around_other = other_clusters[j, second]
                if not _is_nearer(around_own, around_other, least):
                    continue
                for a in range(first * _CLUSTER, wp.min((first + 1) * _CLUSTER, own.shape[1])):
                    sphere = own[i, a] + shift
                    if not _is_nearer(sphere, around_other, least):
                        continue
                    for b in range(second * _CLUSTER, wp.min((second + 1) * _CLUSTER, other.shape[1])):
                        if _is_nearer(sphere, other[j, b], least):
                            least = _gap(sphere, other[j, b])
                            nearest = a
                            partner = b
        gaps[pair] = least
        spheres[pair] = nearest


class Gaps(NamedTuple):
    """For each pair (N,) of rows that are near: the least gap, which is negative for a depth, and the own sphere."""

    own_rows: Ints
    other_rows: Ints
    gaps: Floats
    spheres: Ints


@dataclass(frozen=True, eq=False)
class Sweep:
    """`spheres` (R, S, 4) are centres and radii in single precision, so they are measured from `origin_world`."""

    spheres: np.ndarray
    origin_world: Floats

    @classmethod
    def of(cls, centres_world: Floats, radii: Floats | float) -> "Sweep":
        origin = np.array(centres_world[0, 0])
        spheres = np.empty((*centres_world.shape[:2], 4), np.float32)
        spheres[..., :3] = centres_world - origin
        spheres[..., 3] = radii
        return cls(spheres, origin)

    @classmethod
    def of_poses(cls, poses_world: Poses) -> "Sweep":
        return cls.of(poses_world.sphere_centres, poses_world.skeleton.spheres.radii)

    def __len__(self) -> int:
        return len(self.spheres)

    def centres_world(self, rows: Ints | slice | int = slice(None)) -> Floats:
        return self.spheres[rows, :, :3] + self.origin_world

    @cached_property
    def boxes_world(self) -> Floats:
        """(R, 2, 3)"""
        centres = self.spheres[..., :3]
        radii = self.spheres[..., 3:]
        return np.stack([(centres - radii).min(axis=1), (centres + radii).max(axis=1)], axis=1) + self.origin_world

    @cached_property
    def bounds_world(self) -> Floats:
        return np.array([self.boxes_world[:, 0].min(axis=0), self.boxes_world[:, 1].max(axis=0)])

    def gaps_to(self, other: "Sweep", reach: float, rows: tuple[Ints, Ints] | None = None) -> Gaps:
        """Those under `reach`, between some pairs of rows or between every row and every other."""
        return finish(self.gaps_stepwise(other, reach, rows))

    def gaps_stepwise(self, other: "Sweep", reach: float, rows: tuple[Ints, Ints] | None = None) -> Stepwise[Gaps]:
        if not boxes_meet(self.bounds_world, other.bounds_world, reach):
            pairs = np.zeros((0, 2), int)
        elif rows is None:
            pairs = np.argwhere(boxes_meet(self.boxes_world[:, None], other.boxes_world, reach))
        else:
            pairs = np.stack(rows, axis=1)[boxes_meet(self.boxes_world[rows[0]], other.boxes_world[rows[1]], reach)]
        if not len(pairs):
            return Gaps(pairs[:, 0], pairs[:, 1], np.zeros(0), pairs[:, 0])
        arrays = [array for one in (self, other) for array in (one.spheres, one._clusters)]
        shift = np.array([(*(self.origin_world - other.origin_world), 0.0)], np.float32)
        gaps = np.empty(len(pairs), np.float32)
        spheres = np.empty(len(pairs), np.int32)
        for first in range(0, len(pairs), _PAIRS_A_STEP):
            some = slice(first, first + _PAIRS_A_STEP)
            launch_on_host(
                _least_gaps, 1, *arrays, shift, pairs[some].astype(np.int32), reach, gaps[some], spheres[some]
            )
            yield "Comparing two ways"
        is_near = gaps < np.float32(reach)
        return Gaps(pairs[is_near, 0], pairs[is_near, 1], gaps[is_near].astype(float), spheres[is_near])

    @cached_property
    def _clusters(self) -> np.ndarray:
        count = self.spheres.shape[1]
        members = self.spheres[:, np.minimum(np.arange(count + -count % _CLUSTER), count - 1).reshape(-1, _CLUSTER)]
        middles = members[..., :3].mean(axis=2)
        radii = (np.linalg.norm(members[..., :3] - middles[:, :, None], axis=3) + members[..., 3]).max(axis=2)
        return np.ascontiguousarray(np.concatenate([middles, radii[..., None]], axis=2))


def boxes_meet(first: Floats, second: Floats, within: float) -> np.ndarray:
    """Boxes (..., 2, 3), which broadcast."""
    is_past = (first[..., 0, :] > second[..., 1, :] + within) | (second[..., 0, :] > first[..., 1, :] + within)
    return np.asarray(~is_past.any(axis=-1))
