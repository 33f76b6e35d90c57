"""The checks that a seated pose must pass, and the preferences among those that do."""

from collections.abc import Iterator, Mapping
from math import radians

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import AHEAD_STANCE, UP_STANCE
from ...body.skeleton import Skeleton
from ...solver.check import Check, Criterion
from ...solver.checks.joint_limits import JointLimits
from ...solver.checks.placement import FeetInRegion, LooseArms, Pins, Posture
from ...solver.checks.self_collision import SelfCollision
from ...solver.checks.surfaces import Penetration, Touch, Touching
from ...solver.limits import Limits
from ...solver.problem import BODY
from ..protocol import Situation
from .softness import BEARING_PARTS, SoftPenetration, buttock
from .survey import SIDES, Feet, Seat

_GAP_SEEN_UP_TO = 0.07


def seated_checks(
    situation: Situation,
    seat: Seat,
    feet: Feet,
    pins: Mapping[str, Floats],
    floor_region: tuple[Floats, float],
    leans_on_backrest: bool,
) -> list[Check]:
    rig, limits, skeleton = situation.rig, situation.limits, situation.rig.skeleton
    free_feet = [foot for foot in ("left_foot", "right_foot") if foot not in pins]
    touches = list(_buttocks(skeleton, limits, situation.settings.sit.sink + seat.give))
    for foot in free_feet if feet is not Feet.HANGING else ():
        criterion = Criterion("foot_contact", foot, limits.of("foot_contact", foot), -0.002, 0.005)
        touches.append(Touch(criterion, skeleton.spheres_of(foot), -UP_STANCE, radians(50)))
    if leans_on_backrest:
        touches.append(_back(skeleton))
    return [
        *_penetrations(situation, seat),
        Touching(seat.obstacles, touches, _GAP_SEEN_UP_TO),
        SelfCollision(rig, limits),
        JointLimits(rig, limits),
        Posture(skeleton, limits),
        FeetInRegion(skeleton, free_feet if feet is Feet.FLOOR else [], *floor_region, limits),
        Pins(skeleton, pins, limits),
        LooseArms(skeleton),
    ]


def group_of(criterion: Criterion) -> str:
    side, _, part = criterion.part.partition("_")
    return f"{side}_arm" if part in ("arm", "forearm", "hand") and criterion.code != "pin" else BODY


def _penetrations(situation: Situation, seat: Seat) -> list[Check]:
    rig, limits = situation.rig, situation.limits
    if seat.cushion is None:
        return [Penetration(rig, seat.obstacles, limits)]
    others = [part for part in rig.skeleton.parts if part not in BEARING_PARTS]
    return [
        SoftPenetration(situation, seat.obstacles, seat.cushion),
        Penetration(rig, seat.obstacles, limits, parts=others),
    ]


def _buttocks(skeleton: Skeleton, limits: Limits, sink: float) -> Iterator[Touch]:
    for side in SIDES:
        part = f"{side}_buttock"
        criterion = Criterion("support", part, limits.of("support", part), -sink, 0.006)
        yield Touch(criterion, buttock(skeleton, side), -UP_STANCE, radians(48))


def _back(skeleton: Skeleton) -> Touch:
    rest = skeleton.rest_centres
    spheres = skeleton.spheres_of("pelvis", "torso")
    spheres = spheres[(rest[spheres, 1] > 0) & (np.abs(rest[spheres, 0]) > 0.03 * skeleton.size)]
    rearmost = spheres[np.argsort(rest[spheres, 2] - skeleton.spheres.radii[spheres])]
    return Touch(Criterion("backrest", "torso", np.inf, -0.004, 0.009), rearmost, -AHEAD_STANCE, radians(60))
