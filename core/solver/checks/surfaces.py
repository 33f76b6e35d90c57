"""The body against the scene: nothing may press in too far, and some parts must touch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import warp as wp
from numpy.typing import ArrayLike

from ...base.arrays import Ints
from ...base.compute import KERNEL_OPTIONS, upload
from ...body.ik import PoseBatch
from ...body.rig import Rig
from ...scene.near_points import CELL, Sample, estimated_surface, samples_for
from ...scene.obstacles import FLOOR, NOTHING, Hit, Instance, Obstacles, nearest_surface
from ..check import Criterion, Readings
from ..limits import Limits
from .hit_kernel import HitKernel
from .sphere_sets import pack

wp.set_module_options(KERNEL_OPTIONS)

# How far a surface may press in before it starts to cost. Soles are rounder as spheres than in the flesh.
_COMFORT = {"pelvis": 0.022, "thigh": 0.022, "torso": 0.008, "shin": 0.0, "foot": 0.012, "hand": 0.001}
_USUAL_COMFORT = 0.002
# A few millimetres show on a finger, and hang a calf on a chair's rung so that the foot bears nothing.
_DEPTH_SCALES = {"hand": 0.002, "shin": 0.002}
_USUAL_DEPTH_SCALE = 0.005
_FEWEST_ESTIMATED = 8  # poses; fewer would hardly ask about a cell twice
_FINGER_SIZED = wp.constant(2 * CELL)  # a cell is too coarse to tell how deep such a sphere is
_ROUNDING = wp.constant(1e-6)
_ANY_DIRECTION = (0.0, 0.0, 0.0, -1.0)


@wp.func
def _lies_in(cone: wp.vec4, centre: wp.vec3, hit: Hit) -> bool:
    """A cone is a direction, and the least cosine with it."""
    along = wp.dot(hit.point - centre, wp.vec3(cone[0], cone[1], cone[2]))
    return hit.obstacle != NOTHING and along >= cone[3] * hit.distance


@wp.kernel
def _deepest(
    instances: wp.array[Instance],
    samples: wp.array[Sample],
    centres: wp.array2d[wp.vec3],
    radii: wp.array[float],
    starts: wp.array[int],
    members: wp.array[int],
    cones: wp.array[wp.vec4],
    deciding: wp.array[float],
    margin: float,
    with_floor: bool,
    fails_when_deep: bool,
    hits: wp.array2d[Hit],
) -> None:
    """The deepest that a surface reaches into a set of spheres from within a cone, and at least `-margin`.

    It is estimated, unless it might be on either side of the depth that decides the verdict, or is too deep.
    """
    n, k = wp.tid()
    cone = cones[k]
    first = starts[k]
    stop = starts[k + 1]
    of_the_floor = Hit()
    of_the_floor.distance = -margin
    of_the_floor.obstacle = NOTHING
    if first < stop:
        of_the_floor.point = centres[n, members[first]]
    if with_floor and -cone[1] >= cone[3]:
        for member in range(first, stop):
            centre = centres[n, members[member]]
            if radii[members[member]] - centre[1] > of_the_floor.distance:
                of_the_floor.distance = radii[members[member]] - centre[1]
                of_the_floor.point = wp.vec3(centre[0], 0.0, centre[2])
                of_the_floor.obstacle = FLOOR

    best = of_the_floor
    at_least = float(of_the_floor.distance)
    at_most = float(of_the_floor.distance)
    exact_from = float(wp.inf)
    for _attempt in range(2):
        best = of_the_floor
        for member in range(first, stop):
            centre = centres[n, members[member]]
            radius = radii[members[member]]
            reach = radius - wp.min(best.distance, wp.max(at_least, deciding[k]))  # only a deeper contact matters
            if reach <= 0.0:
                continue
            estimate = estimated_surface(instances, samples, centre, reach)
            hit = estimate.hit
            if hit.obstacle == NOTHING:
                continue
            at_most = wp.max(at_most, radius - estimate.least)
            if radius - estimate.least >= wp.where(radius < _FINGER_SIZED, wp.min(exact_from, 0.0), exact_from):
                hit = nearest_surface(instances, centre, wp.min(reach, estimate.most + _ROUNDING))
            if _lies_in(cone, centre, hit):
                at_least = wp.max(at_least, radius - estimate.most)
                if radius - hit.distance > best.distance + _ROUNDING * float(best.obstacle == FLOOR):
                    best = hit
                    best.distance = radius - hit.distance
        if samples.shape[0] == 0 or at_most <= deciding[k] or (at_least > deciding[k] and not fails_when_deep):
            break
        exact_from = wp.max(at_least, deciding[k])
    hits[n, k] = best


class _Probe:
    def __init__(
        self,
        obstacles: Obstacles,
        sets: Sequence[Ints],
        cones: ArrayLike,
        deciding: Sequence[float],
        margin: float,
        with_floor: bool,
        fails_when_deep: bool,
    ) -> None:
        self.obstacles = obstacles
        self._kernel = HitKernel(_deepest, len(sets))
        self._inputs = (
            *pack(sets, obstacles.device),
            upload(cones, wp.vec4, obstacles.device),
            upload(deciding, float, obstacles.device),
            margin,
            with_floor,
            fails_when_deep,
        )

    def depths(self, poses: PoseBatch, is_exact: bool = False) -> Readings:
        samples = samples_for(self.obstacles.device, is_exact or poses.is_exact or len(poses) < _FEWEST_ESTIMATED)
        inputs = [self.obstacles.instances, samples, poses.centres, poses.rig.sphere_radii, *self._inputs]
        return self._kernel.run(poses, inputs)


class Penetration:
    """How far the scene reaches into each body part. The floor is a plane at the stance frame's own height.

    A gap of up to `margin` reads as a negative depth.
    """

    def __init__(
        self,
        rig: Rig,
        obstacles: Obstacles,
        limits: Limits,
        code: str = "penetration",
        parts: Sequence[str] = (),
        with_floor: bool = True,
        margin: float = 0.0,
    ) -> None:
        parts = parts or rig.skeleton.parts
        self.criteria = [
            Criterion(
                code=code,
                part=part,
                limit=limits.of(code, part),
                comfort=_COMFORT.get(part.rpartition("_")[2], _USUAL_COMFORT),
                scale=_DEPTH_SCALES.get(part.rpartition("_")[2], _USUAL_DEPTH_SCALE),
            )
            for part in parts
        ]
        self._probe = _Probe(
            obstacles,
            sets=[rig.skeleton.spheres_of(part) for part in parts],
            cones=[_ANY_DIRECTION] * len(parts),
            deciding=[criterion.limit for criterion in self.criteria],
            margin=margin,
            with_floor=with_floor,
            fails_when_deep=True,
        )

    def measure(self, poses: PoseBatch) -> Readings:
        return self._probe.depths(poses)


class Patch(NamedTuple):
    """Spheres that should meet a surface lying within `spread` radians of `direction`, in the stance frame."""

    criterion: Criterion
    spheres: Ints
    direction: ArrayLike
    spread: float


class Touching:
    """The gap between each set of spheres and the scene: negative when pressing, and at most `reach`.

    With `among`, only `obstacles` count and the floor does not, and they are reported by their numbers in `among`.
    They follow `among` when its frame moves.
    """

    def __init__(
        self, obstacles: Obstacles, touches: Sequence[Patch], reach: float, among: Obstacles | None = None
    ) -> None:
        self.criteria = [touch.criterion for touch in touches]
        self._among = among
        self._probe = _Probe(
            obstacles,
            sets=[touch.spheres for touch in touches],
            cones=[np.r_[touch.direction, np.cos(touch.spread)] for touch in touches],
            deciding=[-criterion.limit for criterion in self.criteria],
            margin=reach,
            with_floor=among is None,
            fails_when_deep=False,
        )
        numbers = {item: number for number, item in enumerate((among or obstacles).objects)}
        self._numbers = np.array([*(numbers.get(item, NOTHING) for item in obstacles.objects), FLOOR, NOTHING])

    def measure(self, poses: PoseBatch, is_exact: bool = False) -> Readings:
        """Only the verdicts of the patches' own criteria are exact, unless all is asked to be."""
        if self._among is not None:
            self._probe.obstacles.follow(self._among)
        depths, points, obstacles = self._probe.depths(poses, is_exact)
        return Readings(-depths, points, self._numbers[obstacles])
