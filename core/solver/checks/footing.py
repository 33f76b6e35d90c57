"""Real floor under the feet. The other checks take the floor for an endless plane."""

from collections.abc import Sequence

import numpy as np

from ...body.ik import PoseBatch
from ...body.skeleton import Skeleton
from ...scene.obstacles import Obstacles
from ...scene.open_ground import STEP_OVER, is_open_ground
from ...scene.surroundings import Surroundings
from ..check import Criterion, Readings
from ..limits import Limits

_SEEN_UP_TO = 0.3
_REACH = 1.5
_SCALE = 0.02


class Footing:
    """How far each foot's ankle or the tips of its toes are from the modelled floor, seen from above.

    On open ground it reads zero.
    """

    def __init__(
        self, skeleton: Skeleton, surroundings: Surroundings, obstacles: Obstacles, limits: Limits, feet: Sequence[str]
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
        self._ankles = [skeleton.limbs[foot].end for foot in feet]
        soles = [skeleton.spheres_of(foot) for foot in feet]
        self._tips = [own[(skeleton.rest_centres[own, 2] + skeleton.spheres.radii[own]).argmax()] for own in soles]
        self._scene = surroundings.scene
        self._ground = obstacles
        if surroundings.left_out:  # what is ignored still bears
            everything = Surroundings(surroundings.scene, surroundings.device)
            self._ground = everything.around(obstacles.frame_to_world, _REACH)

    def measure(self, poses: PoseBatch) -> Readings:
        ends = np.stack([poses.host_positions[:, self._ankles], poses.host_centres[:, self._tips]], axis=2)
        soles = ends * (1.0, 0.0, 1.0)
        hits = self._ground.nearest(soles, _SEEN_UP_TO)
        offsets = np.abs(hits.points - soles)
        offsets[..., 1] = np.maximum(offsets[..., 1] - STEP_OVER, 0.0)
        gaps = np.where(hits.obstacles < 0, _SEEN_UP_TO, np.linalg.norm(offsets, axis=-1)).max(axis=-1)
        is_off = gaps.max() > min(criterion.limit for criterion in self.criteria)
        if is_off and is_open_ground(self._scene, self._ground.frame_to_world[2, 3]):
            gaps[:] = 0.0
        return Readings.on_body(gaps, soles.mean(axis=2))
