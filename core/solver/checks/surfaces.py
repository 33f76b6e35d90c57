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
from ...scene.distance_field import ERROR, Field, empty_field, field_around_origin, nearest_in
from ...scene.obstacles import FLOOR, NOTHING, Hit, Obstacles, nearest_surface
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
_USUAL_ERROR = wp.constant(0.002)
_ANY_DIRECTION = (0.0, 0.0, 0.0, -1.0)


@wp.kernel
def _deepest(
    field: Field,
    centres: wp.array2d[wp.vec3],
    radii: wp.array[float],
    starts: wp.array[int],
    members: wp.array[int],
    cones: wp.array[wp.vec4],
    deciding: wp.array[float],
    margin: float,
    with_floor: bool,
    hits: wp.array2d[Hit],
) -> None:
    """The deepest that a surface reaches into a set of spheres from within a cone, and at least `-margin`.

    The field answers, and the trees do where a depth is close to the one that decides the verdict.
    """
    n, k = wp.tid()
    direction = wp.vec3(cones[k][0], cones[k][1], cones[k][2])
    least_cosine = cones[k][3]
    best = Hit()
    best.distance = -margin
    best.obstacle = NOTHING
    if starts[k] < starts[k + 1]:
        best.point = centres[n, members[starts[k]]]
    for member in range(starts[k], starts[k + 1]):
        centre = centres[n, members[member]]
        radius = radii[members[member]]
        if with_floor and radius - centre[1] > best.distance and -direction[1] >= least_cosine:
            best.distance = radius - centre[1]
            best.point = wp.vec3(centre[0], 0.0, centre[2])
            best.obstacle = FLOOR
        reach = radius - best.distance  # only a deeper contact matters
        if reach > 0.0:
            hit = nearest_in(field, centre, reach)
            is_deciding = wp.abs(radius - hit.distance - deciding[k]) < _USUAL_ERROR
            if is_deciding and best.distance < deciding[k] and hit.obstacle != NOTHING:
                hit = nearest_surface(field.instances, centre, wp.min(reach, hit.distance + ERROR))
            if hit.obstacle != NOTHING and wp.dot(hit.point - centre, direction) >= least_cosine * hit.distance:
                best = hit
                best.distance = radius - hit.distance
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
    ) -> None:
        self.obstacles = obstacles
        self._kernel = HitKernel(_deepest, len(sets))
        self._inputs = (
            *pack(sets, obstacles.device),
            upload(cones, wp.vec4, obstacles.device),
            upload(deciding, float, obstacles.device),
            margin,
            with_floor,
        )

    def depths(self, poses: PoseBatch) -> Readings:
        field = empty_field(self.obstacles) if poses.is_exact else field_around_origin(self.obstacles, len(poses))
        return self._kernel.run(poses, [field.field, poses.centres, poses.rig.sphere_radii, *self._inputs])


class Penetration:
    """How far the scene reaches into each body part. The floor is a plane at the stance frame's own height."""

    def __init__(
        self,
        rig: Rig,
        obstacles: Obstacles,
        limits: Limits,
        code: str = "penetration",
        parts: Sequence[str] = (),
        with_floor: bool = True,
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
            margin=0.0,
            with_floor=with_floor,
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
        )
        numbers = {item: number for number, item in enumerate((among or obstacles).objects)}
        self._numbers = np.array([*(numbers.get(item, NOTHING) for item in obstacles.objects), FLOOR, NOTHING])

    def measure(self, poses: PoseBatch) -> Readings:
        if self._among is not None and self._among.frame_to_world is not self._probe.obstacles.frame_to_world:
            self._probe.obstacles.move_to(self._among.frame_to_world)
        depths, points, obstacles = self._probe.depths(poses)
        return Readings(-depths, points, self._numbers[obstacles])
