"""Spheres that move, as a person's or a thing's do, and how near two such sets come on any two of their frames."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import warp as wp

from ..base.arrays import Floats, Ints
from ..base.compute import CPU, KERNEL_OPTIONS, download, empty, upload
from ..base.stepwise import Stepwise, finish
from ..body.poses import Poses

wp.set_module_options(KERNEL_OPTIONS)

_CLUSTER = 8  # spheres that follow each other are near each other, so one sphere round them spares most tests
_PAIRS_A_STEP = 1000


@wp.func
def _gap(a: wp.vec4, b: wp.vec4) -> float:
    return wp.length(wp.vec3(a[0] - b[0], a[1] - b[1], a[2] - b[2])) - a[3] - b[3]


@wp.kernel
def _least_gaps(
    own: wp.array2d[wp.vec4],
    own_clusters: wp.array2d[wp.vec4],
    other: wp.array2d[wp.vec4],
    other_clusters: wp.array2d[wp.vec4],
    other_to_own: wp.vec4,
    rows: wp.array2d[int],
    cluster_size: int,
    reach: float,
    gaps: wp.array[float],
    spheres: wp.array[int],
) -> None:
    pair = wp.tid()
    i = rows[pair, 0]
    j = rows[pair, 1]
    least = float(reach)
    nearest = int(0)
    for first in range(own_clusters.shape[1]):
        for second in range(other_clusters.shape[1]):
            if _gap(own_clusters[i, first], other_clusters[j, second] + other_to_own) < least:
                for a in range(first * cluster_size, wp.min((first + 1) * cluster_size, own.shape[1])):
                    for b in range(second * cluster_size, wp.min((second + 1) * cluster_size, other.shape[1])):
                        gap = _gap(own[i, a], other[j, b] + other_to_own)
                        if gap < least:
                            least = gap
                            nearest = a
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
        arrays = [upload(array, wp.vec4, CPU) for one in (self, other) for array in (one.spheres, one._clusters)]
        shift = wp.vec4(*(other.origin_world - self.origin_world), 0.0)
        found = []
        for first in range(0, len(pairs), _PAIRS_A_STEP):
            some = pairs[first : first + _PAIRS_A_STEP]
            gaps = empty((len(some),), float, CPU)
            spheres = empty((len(some),), int, CPU)
            inputs = [*arrays, shift, upload(some, int, CPU), _CLUSTER, reach, gaps, spheres]
            wp.launch(_least_gaps, len(some), inputs, device=CPU)
            is_near = download(gaps) < np.float32(reach)
            found.append((*some[is_near].T, download(gaps)[is_near].astype(float), download(spheres)[is_near]))
            yield "Comparing two ways"
        return Gaps(*map(np.concatenate, zip(*found, strict=True)))

    @cached_property
    def _clusters(self) -> np.ndarray:
        count = self.spheres.shape[1]
        members = self.spheres[:, np.minimum(np.arange(count + -count % _CLUSTER), count - 1).reshape(-1, _CLUSTER)]
        middles = members[..., :3].mean(axis=2)
        radii = (np.linalg.norm(members[..., :3] - middles[:, :, None], axis=3) + members[..., 3]).max(axis=2)
        return np.concatenate([middles, radii[..., None]], axis=2)


def boxes_meet(first: Floats, second: Floats, within: float) -> np.ndarray:
    """Boxes (..., 2, 3), which broadcast."""
    is_past = (first[..., 0, :] > second[..., 1, :] + within) | (second[..., 0, :] > first[..., 1, :] + within)
    return np.asarray(~is_past.any(axis=-1))
