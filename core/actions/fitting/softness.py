"""A soft seat: how far the sitter sinks into it, and the check that lets them."""

from typing import Any, NamedTuple

import numpy as np

from ...base.coordinates import UP_STANCE
from ...base.errors import SmartSocketsError
from ...body.ik import PoseBatch
from ...interactions.sides import SIDES
from ...physics.cushion import sinking
from ...physics.humanoid import MOST_PRESSED
from ...scene.obstacles import Obstacles
from ...settings import FIRMNESS_RANGE
from ...solver.check import Readings
from ...solver.checks.surfaces import Patch, Penetration, Touching
from ..situation import Situation
from .patches import buttock

BEARING_PARTS = ("pelvis", "left_thigh", "right_thigh")
SETTLES_BY = 0.004
_SHARE_OF_WEIGHT = 0.75  # the feet bear the rest
_PATCH = 0.36, 0.3  # an adult's width and length on the seat
_BENEATH = np.radians(50)


class Give(NamedTuple):
    """How far a sitter goes into some objects, beyond the usual."""

    depth: float
    objects: frozenset[str]


class Cushion(NamedTuple):
    """`depth` is what the pose aims for: `found_depth`, or as much of it as the body's spheres allow."""

    firmness: float
    load: float
    depth: float
    found_depth: float
    method: str
    why: str

    def document(self) -> dict[str, Any]:
        return {
            "firmness": self.firmness,
            "load": self.load,
            "sink_depth": self.depth,
            "uncapped_depth": self.found_depth,
            "method": self.method,
            **({"why_estimated": self.why} if self.why else {}),
        }


def cushion_of(situation: Situation, firmness: float) -> Cushion:
    low, high = FIRMNESS_RANGE
    if not low <= firmness <= high:
        raise SmartSocketsError(f"{situation.slot.id}: firmness must be from {low:,.0f} to {high:,.0f} pascals")
    skeleton = situation.skeleton
    rule = situation.settings.sit
    load = _SHARE_OF_WEIGHT * skeleton.mass
    width, length = (side * skeleton.size for side in _PATCH)
    depth, method, why = sinking(firmness, load, width, length, not rule.estimate_cushions)
    smallest = float(skeleton.spheres.radii[np.concatenate([buttock(skeleton, side) for side in SIDES])].min())
    deepest = max(MOST_PRESSED * smallest - rule.sink - SETTLES_BY, 0.0)
    return Cushion(firmness, load, round(min(depth, deepest), 4), round(depth, 4), method, why)


class SoftPenetration:
    """`Penetration` for the parts that bear, with what is beneath them in the seat counted from its sunken surface.

    So their limits are wider by the depth that it gives there, and as ever against armrests and other objects.
    """

    def __init__(self, situation: Situation, obstacles: Obstacles, give: Give) -> None:
        skeleton = situation.skeleton
        self._depth = give.depth
        self.criteria = Penetration(situation.rig, obstacles, situation.limits, parts=BEARING_PARTS).criteria
        touches = [
            Patch(criterion, np.array([sphere]), -UP_STANCE, np.pi)
            for criterion in self.criteria
            for sphere in skeleton.spheres_of(criterion.part)
        ]
        self._spheres = np.concatenate([touch.spheres for touch in touches])
        self._of_part = np.array([[touch.criterion is criterion for touch in touches] for criterion in self.criteria])
        self._limits = np.array([touch.criterion.limit for touch in touches])
        self._deepest = MOST_PRESSED * skeleton.spheres.radii[self._spheres]

        soft = [item for item in obstacles.objects if item.name in give.objects]
        firm = [item for item in obstacles.objects if item.name not in give.objects]
        self._seat, self._others = (
            Touching(
                situation.surroundings.only_parts(some).obstacles(obstacles.frame_to_world), touches, 0.0, obstacles
            )
            for some in (soft, firm)
        )

    def measure(self, poses: PoseBatch) -> Readings:
        seat = self._seat.measure(poses, is_exact=True)
        others = self._others.measure(poses, is_exact=True)
        depths = -seat.values
        toward = seat.points - poses.host_centres[:, self._spheres]
        is_beneath = -toward[..., 1] >= np.cos(_BENEATH) * np.linalg.norm(toward, axis=-1)
        sunken = np.maximum(depths - self._depth * is_beneath, 0.0)
        too_deep = np.minimum(depths, self._limits + depths - self._deepest)
        sunken = np.where(depths > self._deepest, np.maximum(sunken, too_deep), sunken)
        both = Readings.joined([seat._replace(values=sunken), others._replace(values=-others.values)], axis=1)
        deepest = np.where(np.tile(self._of_part, 2), both.values[:, None], -np.inf).argmax(axis=2)
        return Readings(*(array[np.arange(len(deepest))[:, None], deepest] for array in both))
