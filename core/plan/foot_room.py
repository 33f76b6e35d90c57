"""Nudging a footprint, or a swinging foot, round what is in its way. Lengths are an adult's."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
import warp as wp

from ..base.arrays import Floats
from ..base.compute import KERNEL_OPTIONS, download, empty, upload
from ..body.skeleton import Skeleton
from ..scene.obstacles import Instance, Obstacles, nearest_surface
from .ground import Ground

wp.set_module_options(KERNEL_OPTIONS)

_CLEARANCE = 0.012
_SHIN_COUNTS_UP_TO = 0.3
_OFF_THE_FLOOR = 0.003
_COST_OF_DEPTH = wp.constant(25.0)
_COST_OF_NUDGES = (1.3, 1.0, 0.15)  # aside, ahead and turned


class _Nudging(NamedTuple):
    """Every combination is tried, unless the prints as they are have no depth of `left_alone_under` or more."""

    aside: tuple[float, ...]
    ahead: tuple[float, ...]
    turned: tuple[float, ...]
    left_alone_under: float
    weight_of_the_mean: float


_OF_A_PRINT = _Nudging(
    aside=tuple(np.linspace(-0.12, 0.12, 7)),
    ahead=tuple(np.linspace(-0.15, 0.15, 11)),
    turned=(-0.4, 0.0, 0.4),
    left_alone_under=0.0,
    weight_of_the_mean=0.0,
)
_OF_A_SWING = _Nudging(
    aside=(-0.08, 0.0, 0.08),
    ahead=tuple(np.linspace(-0.08, 0.08, 5)),
    turned=(-0.7, -0.35, 0.0, 0.35, 0.7),
    left_alone_under=_CLEARANCE,
    weight_of_the_mean=1.0,
)


def clear_print(skeleton: Skeleton, foot: str, wanted: Floats, obstacles: Obstacles) -> Floats:
    """The nearest footprint with room for the foot and the lower shin."""
    return np.asarray(_nudged(skeleton, foot, wanted[None], np.ones(1), obstacles, _OF_A_PRINT)[0])


def clear_swing(skeleton: Skeleton, foot: str, prints: Floats, weights: Floats, obstacles: Obstacles) -> Floats:
    """A swinging foot's prints (T, 4), moved and turned round what is in their way, by weights (T,) of one nudge."""
    return _nudged(skeleton, foot, prints, weights, obstacles, _OF_A_SWING)


def _nudged(
    skeleton: Skeleton, foot: str, prints: Floats, weights: Floats, obstacles: Obstacles, nudging: _Nudging
) -> Floats:
    device = obstacles.device
    nudges, tables = _tables(skeleton, foot, nudging, device)
    chosen = empty((1,), int, device)
    path = [upload(prints, wp.vec4, device), upload(weights, float, device)]
    figures = [nudging.left_alone_under, nudging.weight_of_the_mean]
    wp.launch(_choose_nudge, 1, [obstacles.instances, *tables, *path, *figures, chosen], device=device)
    return Ground(prints[:, :3], prints[:, 3]).outward(nudges[download(chosen)[0]] * weights[:, None])


@lru_cache(maxsize=64)
def _tables(skeleton: Skeleton, foot: str, nudging: _Nudging, device: str) -> tuple[Floats, list[wp.array]]:
    """The nudges (K, 4) from the cheapest up, and the kernel's spheres, nudges and costs."""
    nudges = np.array(list(product(nudging.aside, nudging.ahead, nudging.turned))) * (skeleton.size, skeleton.size, 1.0)
    costs = np.linalg.norm(nudges * _COST_OF_NUDGES, axis=1).astype(np.float32)
    order = np.argsort(costs, kind="stable")
    nudges = np.insert(nudges[order], 1, 0.0, axis=1)
    spheres = upload(_room_needed(skeleton, foot), wp.vec4, device)
    return nudges, [spheres, upload(nudges, wp.vec4, device), upload(costs[order], float, device)]


def _room_needed(skeleton: Skeleton, foot: str) -> Floats:
    """Spheres (S, 4) around the foot and the lower shin: centres from the ankle, and radii."""
    spheres = skeleton.spheres_of(foot, foot.replace("foot", "shin"))
    centres = skeleton.rest_centres[spheres] - skeleton.rest[skeleton.limbs[foot].end]
    is_low = centres[:, 1] < _SHIN_COUNTS_UP_TO * skeleton.size
    centres = centres[is_low]
    radii = skeleton.spheres.radii[spheres][is_low] + _CLEARANCE
    # The floor is no obstacle.
    centres[:, 1] = np.maximum(centres[:, 1], radii + _OFF_THE_FLOOR - skeleton.ankle_height)
    return np.column_stack([centres, radii])


@wp.func
def _turned(offset: wp.vec4, cosine: float, sine: float) -> wp.vec3:
    return wp.vec3(cosine * offset[0] + sine * offset[2], offset[1], cosine * offset[2] - sine * offset[0])


@wp.func
def _crowding(instances: wp.array[Instance], spheres: wp.array[wp.vec4], footprint: wp.vec4, nudge: wp.vec4) -> float:
    """How far things reach into the spheres, on a nudged print."""
    ankle = wp.vec3(footprint[0], footprint[1], footprint[2])
    ankle += _turned(nudge, wp.cos(footprint[3]), wp.sin(footprint[3]))
    cosine = wp.cos(footprint[3] + nudge[3])
    sine = wp.sin(footprint[3] + nudge[3])
    depth = float(0.0)
    for number in range(spheres.shape[0]):
        reach = spheres[number][3] - depth  # only a deeper contact matters
        if reach > 0.0:
            depth += reach - nearest_surface(instances, ankle + _turned(spheres[number], cosine, sine), reach).distance
    return depth


@wp.kernel
def _choose_nudge(
    instances: wp.array[Instance],
    spheres: wp.array[wp.vec4],
    nudges: wp.array[wp.vec4],
    costs: wp.array[float],
    prints: wp.array[wp.vec4],
    weights: wp.array[float],
    left_alone_under: float,
    weight_of_the_mean: float,
    chosen: wp.array[int],
) -> None:
    """The nudge that costs least with its depths. Each is dropped as soon as it costs more than the best so far."""
    count = prints.shape[0]
    least = float(wp.inf)
    first = int(0)  # the print that was deepest the last time, which is likely to be so again
    chosen[0] = 0
    for number in range(nudges.shape[0]):
        cost = costs[number]
        deepest = float(0.0)
        total = float(0.0)
        start = first
        step = int(0)
        while step < count and cost < least:
            row = (start + step) % count
            depth = _crowding(instances, spheres, prints[row], weights[row] * nudges[number])
            if depth > deepest:
                deepest = depth
                first = row
            total += depth
            cost = costs[number] + _COST_OF_DEPTH * (deepest + weight_of_the_mean * total / float(count))
            step += 1
        if number == 0 and deepest < left_alone_under:
            return
        if cost < least:
            least = cost
            chosen[0] = number
