"""Where free hands go in a tight place: lifted clear of furniture, laid in the lap, or kept over a table."""

from functools import cache

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import UP_STANCE
from ...base.curves import blurred, running_max
from ...base.rotations import blended
from ...body.goals import IN_STANCE, Goals
from ...body.hands import HANDS
from ...body.ik import solve
from ...body.rig import Rig
from ...interactions.reference import LimbReference, ReferencePose
from ...interactions.sides import SIDES
from ...plan.track import Track
from ..fitting.arms import resting_arm
from ..standing import standing_goals
from .scenery import Scenery
from .stations import matrices_of

# A left hand, ever higher from hanging: by the hip, before the belly, and at the chest.
_CARRIAGES = (
    LimbReference(position=(0.22, 0.96, 0.12), angles=(-25.0, 50.0, -50.0), pole=(0.25, -0.1, -1.0)),
    LimbReference(position=(0.17, 1.06, 0.17), angles=(-50.0, 10.0, -40.0), pole=(0.35, -0.4, -0.8)),
    LimbReference(position=(0.14, 1.22, 0.2), angles=(-70.0, -30.0, -70.0), pole=(0.3, -1.0, -0.3)),
)
_SWINGS_CLEAR_BY = 0.035
_METRES_A_CARRIAGE = 0.004  # what a higher one must gain
_LOOKS_EVERY = 3  # frames
_LIFTS_AHEAD = 12  # frames
_LIFT_SMOOTHING = 5.0  # frames
_HAND_POINTS = np.array([(0.0, 0.0, 0.0), (0.05, 0.0, 0.1), (-0.05, 0.0, 0.1), (0.0, -0.02, 0.19)])
_LOOKS_AROUND = np.array([(0.0, 0.0, 0.0), (0.0, 0.0, 0.05), (0.04, 0.0, 0.0), (-0.04, 0.0, 0.0)])
_SEEN_OVER_A_TABLE = 0.2
_OVER_A_TABLE = 0.035
_UNDER_A_TABLE_FROM = 0.1
_RISES_AHEAD = 6  # frames
_RISE_SMOOTHING = 2.5  # frames


def at_ease(scenery: Scenery, stations: Floats, chair_stations: Floats) -> Track:
    """Someone upright at the origin, a frame for each station (T, 3), with each hand as low as there is room for."""
    carriages, centres = _carriages(scenery.rig)
    skeleton = scenery.rig.skeleton
    rows = np.unique([*range(0, len(stations), _LOOKS_EVERY), len(stations) - 1])
    places = matrices_of(stations[rows])
    track = carriages.rows([0] * len(stations))
    for hand in HANDS:
        spheres = skeleton.spheres_of(hand, hand.replace("hand", "forearm"))
        reaches = skeleton.spheres.radii[spheres] + _SWINGS_CLEAR_BY
        points = np.einsum("tab,csb->tcsa", places[:, :3, :3], centres[:, spheres]) + places[:, None, None, :3, 3]
        gaps = scenery.gaps(points.reshape(len(rows), -1, 3), chair_stations[rows], reaches.max(initial=0.01))
        crowding = np.maximum(reaches - gaps.reshape(points.shape[:3]), 0.0).max(axis=2, initial=0.0)
        lowest = (crowding + _METRES_A_CARRIAGE * np.arange(len(carriages))).argmin(axis=1)
        levels = _smoothly_over(np.interp(np.arange(len(stations)), rows, lowest), _LIFTS_AHEAD, _LIFT_SMOOTHING)
        levels = np.clip(levels, 0, len(carriages) - 1)
        lower = carriages.rows(np.floor(levels).astype(int))
        upper = carriages.rows(np.ceil(levels).astype(int))
        blend_hand(track, hand, lower, upper, levels % 1)
    return track


def blend_hand(track: Track, hand: str, first: Track, last: Track, shares: Floats) -> None:
    """In place: a hand goes shares (T,) of the way from where one track has it to where another does."""
    goal, before, after = (each.goals.limbs[hand] for each in (track, first, last))
    goal.position[:] = before.position + shares[:, None] * (after.position - before.position)
    goal.pole[:] = before.pole + shares[:, None] * (after.pole - before.pole)
    track.turn(hand)[:] = blended(first.turn(hand), last.turn(hand), shares)


def lay_in_the_lap(scenery: Scenery, track: Track, reference: ReferencePose) -> None:
    """In place, on one seated frame: the hands rest as the reference has them or, if a table is over that, on it."""
    rig = scenery.rig
    yaw = track.goals.root.angles[:, 0].copy()
    spot = track.goals.root.position * (1, 0, 1)
    goals = Goals(track.placed(-spot, np.zeros(1)).placed(np.zeros(3), -yaw).table())
    for side in SIDES:
        arm = resting_arm(rig.skeleton, reference, side, is_pinned=False, has_ledge=False)
        arm.write(goals, {one.name: np.array([one.preferred]) for one in arm.parameters()})
    rested = Track.of(rig, solve(rig, goals).poses()).placed(spot, yaw)
    for hand in HANDS:
        blend_hand(track, hand, rested, rested, np.zeros(1))
        track.goals.limbs[hand].position[:, 1] += _rise_over_the_table(scenery, track, hand)


def keep_over_the_table(scenery: Scenery, track: Track, freedom: Floats) -> None:
    """In place: a hand rises before it passes the edge. One that belongs under the table is left there."""
    for hand in HANDS:
        rises = _rise_over_the_table(scenery, track, hand)
        if rises[[0, -1]].max() < _UNDER_A_TABLE_FROM:
            track.goals.limbs[hand].position[:, 1] += freedom * _smoothly_over(rises, _RISES_AHEAD, _RISE_SMOOTHING)


def _rise_over_the_table(scenery: Scenery, track: Track, hand: str) -> Floats:
    if scenery.table is None:
        return np.zeros(len(track))
    wrists = track.goals.limbs[hand].position
    points = wrists[:, None] + np.einsum("tab,kb->tka", track.turn(hand), scenery.size * _HAND_POINTS)
    origins = points[:, :, None] + _LOOKS_AROUND
    origins[..., 1] = scenery.table.height + _SEEN_OVER_A_TABLE
    hits = scenery.fixed.cast(origins, -UP_STANCE, _SEEN_OVER_A_TABLE + _OVER_A_TABLE)
    rises = hits.points[..., 1] + scenery.size * _OVER_A_TABLE - points[:, :, None, 1]
    # Only the table and what is laid on it. The next chair's back may be as high, and a hand goes round that.
    origins[..., 1] = scenery.table.height + _OVER_A_TABLE
    is_over_it = scenery.fixed.cast(origins, -UP_STANCE, 2 * _OVER_A_TABLE).obstacles >= 0
    return np.asarray(np.where(is_over_it & (hits.obstacles >= 0), rises, 0.0).max(axis=(1, 2), initial=0.0))


def _smoothly_over(values: Floats, frames: int, smoothing: float) -> Floats:
    return blurred(running_max(values, 2 * frames + 1), smoothing, edge="symmetric")


@cache
def _carriages(rig: Rig) -> tuple[Track, Floats]:
    """Standing with both hands hanging and then in each carriage, and the sphere centres (C, S, 3) of those poses."""
    skeleton = rig.skeleton
    goals = standing_goals(skeleton, np.zeros((1 + len(_CARRIAGES), 3)))
    for row, left in enumerate(_CARRIAGES, 1):
        for hand, made in zip(HANDS, (left, left.mirrored), strict=True):
            goal = goals.limbs[hand]
            goal.anchor[row] = IN_STANCE
            goal.position[row] = skeleton.size * np.array(made.position)
            goal.angles[row] = np.radians(made.angles)
            goal.pole[row] = made.pole
    poses = solve(rig, goals).poses()
    return Track.of(rig, poses), poses.sphere_centres
