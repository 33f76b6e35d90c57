"""Real floor under the feet. The other checks take the floor for an endless plane."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import warp as wp

from ...base.compute import KERNEL_OPTIONS, upload
from ...body.ik import PoseBatch
from ...body.rig import Rig
from ...scene.obstacles import NOTHING, Hit, Instance, Obstacles, nearest_surface
from ...scene.open_ground import STEP_OVER, is_open_ground
from ...scene.surroundings import Surroundings
from ..check import Criterion, Readings
from ..limits import Limits
from .hit_kernel import HitKernel

wp.set_module_options(KERNEL_OPTIONS)

_RIGHT_THERE = wp.constant(0.001)
_SEEN_UP_TO = wp.constant(0.3)
_REACH = 1.5
_SCALE = 0.02


@wp.func
def _gap_at(instances: wp.array[Instance], sole: wp.vec3) -> float:
    # Mostly the floor is right there, and a short reach spares looking at the furniture.
    hit = nearest_surface(instances, sole, _RIGHT_THERE)
    if hit.obstacle == NOTHING:
        hit = nearest_surface(instances, sole, _SEEN_UP_TO)
    offset = wp.abs(hit.point - sole)
    offset[1] = wp.max(offset[1] - STEP_OVER, 0.0)
    return wp.where(hit.obstacle == NOTHING, _SEEN_UP_TO, wp.length(offset))


@wp.kernel
def _off_the_floor(
    instances: wp.array[Instance],
    positions: wp.array2d[wp.vec3],
    centres: wp.array2d[wp.vec3],
    ankles: wp.array[int],
    tips: wp.array[int],
    hits: wp.array2d[Hit],
) -> None:
    n, k = wp.tid()
    heel = wp.cw_mul(positions[n, ankles[k]], wp.vec3(1.0, 0.0, 1.0))
    toes = wp.cw_mul(centres[n, tips[k]], wp.vec3(1.0, 0.0, 1.0))
    hit = Hit()
    hit.distance = wp.max(_gap_at(instances, heel), _gap_at(instances, toes))
    hit.point = 0.5 * (heel + toes)
    hit.obstacle = NOTHING
    hits[n, k] = hit


class Footing:
    """How far each foot's ankle or the tips of its toes are from the modelled floor, seen from above.

    On open ground it reads zero.
    """

    def __init__(
        self, rig: Rig, surroundings: Surroundings, obstacles: Obstacles, limits: Limits, feet: Sequence[str]
    ) -> None:
        self.criteria = [
            Criterion(
                code="no_floor",
                part=foot,
                limit=limits.of("no_floor", foot),
                comfort=limits.of("no_floor", foot),
                scale=_SCALE,
            )
            for foot in feet
        ]
        self._soles = _soles(rig, tuple(feet))
        self._kernel = HitKernel(_off_the_floor, len(feet))
        self._least_limit = min(criterion.limit for criterion in self.criteria)
        self._scene = surroundings.scene
        self._obstacles = obstacles
        self._ground = obstacles
        if surroundings.left_out:  # what is ignored still bears
            everything = Surroundings(surroundings.scene, surroundings.device)
            self._ground = everything.around(obstacles.frame_to_world, _REACH)

    def measure(self, poses: PoseBatch) -> Readings:
        self._ground.follow(self._obstacles)
        readings = self._kernel.run(poses, [self._ground.instances, poses.positions, poses.centres, *self._soles])
        is_off = readings.values.max() > self._least_limit
        if is_off and is_open_ground(self._scene, self._ground.frame_to_world[2, 3]):
            readings.values[:] = 0.0
        return readings


@cache
def _soles(rig: Rig, feet: tuple[str, ...]) -> tuple[wp.array, wp.array]:
    """Each foot's ankle, and its foremost sphere."""
    skeleton = rig.skeleton
    spheres = [skeleton.spheres_of(foot) for foot in feet]
    tips = [own[np.argmax(skeleton.rest_centres[own, 2] + skeleton.spheres.radii[own])] for own in spheres]
    return upload([skeleton.limbs[foot].end for foot in feet], int, rig.device), upload(tips, int, rig.device)
