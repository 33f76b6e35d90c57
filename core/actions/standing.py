"""Standing in front of a slot: the pose, and the spots that have room for it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from math import radians

import numpy as np

from ..base.arrays import Floats
from ..base.coordinates import inverted, stance_to_world, transform_points
from ..body.goals import RELAXED, Goals
from ..body.ik import solve
from ..body.pose import Pose
from ..body.rig import Rig
from ..body.skeleton import Skeleton
from ..interactions.contact import Contact, On
from ..plan.track import Track
from ..scene.obstacles import Obstacles
from ..solver.checks.footing import Footing
from ..solver.checks.placement import Balance
from ..solver.checks.surfaces import Penetration
from ..solver.judge import Judge
from ..solver.reasons import Reason
from .situation import Situation

ROOT_AHEAD_OF_ANKLES = 0.03
STANDING_CONTACTS = (
    Contact("left_foot", On.FLOOR, bears=0.005, start=0.0),
    Contact("right_foot", On.FLOOR, bears=0.005, start=0.0),
)
_KNEES_UNLOCKED = 0.008
_FEET_WIDER_THAN_HIPS = 1.15
_TOE_OUT = radians(7)
_SPOT_SPACING = 0.05
_MOST_SPOTS_EACH_WAY = 8
_MOST_SPOTS_TURNED_ON = 12
_HALFWAY_ROUND = (-np.pi / 2, np.pi / 2)
_SMALLEST_CIRCLE = 0.03


def contacts_on_rising(resting: Sequence[Contact]) -> tuple[Contact, ...]:
    """A foot that hung, or stood on a footrest, comes down only by the end."""
    down = {contact.part for contact in resting if contact.on is On.FLOOR}
    return tuple(contact if contact.part in down else replace(contact, start=1.0) for contact in STANDING_CONTACTS)


def standing_goals(skeleton: Skeleton, spots_stance: Floats) -> Goals:
    """At ease on spots (N, 3) of the floor, facing ahead."""
    goals = Goals.zeros(len(spots_stance))
    goals.root.position[:] = spots_stance + np.array([0.0, skeleton.standing_height - _KNEES_UNLOCKED, 0.0])
    for side, sign in (("left", 1), ("right", -1)):
        foot = goals.limbs[f"{side}_foot"]
        left = _FEET_WIDER_THAN_HIPS * skeleton.neutral[skeleton.limbs[f"{side}_foot"].end, 0]
        ankle = np.array([left, skeleton.ankle_height, -ROOT_AHEAD_OF_ANKLES * skeleton.size])
        foot.position[:] = spots_stance + ankle
        foot.angles[:, 0] = sign * _TOE_OUT
        foot.pole[:] = (sign * np.sin(_TOE_OUT), 0.3, 1.0)
        goals.limbs[f"{side}_hand"].anchor[:] = RELAXED
    return goals


def standing_pose(rig: Rig, spot_world: Floats, front_world: Floats) -> Pose:
    upright = solve(rig, standing_goals(rig.skeleton, np.zeros((1, 3)))).pose(0)
    return upright.transformed(stance_to_world(spot_world, front_world))


def spot_under(pose: Pose, frame_to_world: Floats) -> Floats:
    """Where a person stands, on a stance frame's floor and facing its front, to have their feet as a pose has them."""
    ankles = np.mean([pose.positions[pose.skeleton.limbs[foot].end] for foot in ("left_foot", "right_foot")], axis=0)
    return np.r_[ankles[:2], frame_to_world[2, 3]] + ROOT_AHEAD_OF_ANKLES * frame_to_world[:3, 2]


def core_parts(skeleton: Skeleton) -> list[str]:
    """All but the arms, which a moving person simply lifts out of the way."""
    return [part for part in skeleton.parts if not part.endswith(("arm", "hand"))]


def spots_within(centre_stance: Floats, radius: float) -> Floats:
    """Spots (N, 3) of a circle on the floor, nearest to its centre first. A step aside counts for more."""
    count = min(round(radius / _SPOT_SPACING), _MOST_SPOTS_EACH_WAY) if radius > _SMALLEST_CIRCLE else 0
    steps = np.linspace(-radius, radius, 2 * count + 1) if count else np.zeros(1)
    left, ahead = (grid.ravel() for grid in np.meshgrid(steps, steps))
    order = np.argsort(np.hypot(2 * left, ahead), kind="stable")
    inside = order[np.hypot(left, ahead)[order] <= radius + 1e-9]
    return centre_stance * (1, 0, 1) + np.c_[left, np.zeros_like(left), ahead][inside]


def spots_with_room(situation: Situation, obstacles: Obstacles, spots_stance: Floats) -> Floats | Reason:
    """Those of the spots where a person can stand, in the world, or what is in the way at the best of them."""
    rig = situation.rig
    room = Penetration(rig, obstacles, situation.limits, "standing_room", core_parts(rig.skeleton))
    footing = Footing(rig, situation.surroundings, obstacles, situation.limits, ("left_foot", "right_foot"))
    judge = Judge([room, footing, Balance(rig.skeleton, situation.limits)], obstacles, situation.own)
    readings = judge.measure(solve(rig, standing_goals(rig.skeleton, spots_stance)))
    misses = judge.excess(readings.values).sum(axis=1)
    if misses.min() > 0:
        return judge.reasons(readings, int(misses.argmin()))[0]
    return transform_points(obstacles.frame_to_world, spots_stance[misses == 0])


def turnable_first(situation: Situation, obstacles: Obstacles, spots_world: Floats) -> Floats:
    """Someone who is to sit turns round on their spot, and halfway their shoulders reach towards the seat."""
    rig = situation.rig
    firsts = transform_points(inverted(obstacles.frame_to_world), spots_world[:_MOST_SPOTS_TURNED_ON])
    yaws = np.repeat(_HALFWAY_ROUND, len(firsts))
    turned = _upright(rig).rows([0] * len(yaws)).placed(np.tile(firsts, (len(_HALFWAY_ROUND), 1)), yaws)
    shoulders = Penetration(
        rig, obstacles, situation.limits, "standing_room", ("torso", "head", "left_arm", "right_arm")
    )
    is_hit = shoulders.measure(turned.solved(rig)).values > [criterion.limit for criterion in shoulders.criteria]
    order = np.argsort(is_hit.reshape(len(_HALFWAY_ROUND), len(firsts), -1).any(axis=(0, 2)), kind="stable")
    return np.concatenate([spots_world[order], spots_world[len(order) :]])


@cache
def _upright(rig: Rig) -> Track:
    return Track.of(rig, solve(rig, standing_goals(rig.skeleton, np.zeros((1, 3)))).poses())
