"""The way down from standing to seated."""

from math import radians

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import inverted
from ...body.goals import ON_LAP, Goals
from ...body.ik import solve
from ...body.pose import Pose
from ...plan.timeline import smooth_step
from ...solver.checks.self_collision import SelfCollision
from ...solver.checks.surfaces import Penetration
from ...solver.judge import Judge
from ...solver.reasons import Reason
from ..protocol import Situation
from ..standing import core_parts, standing_goals
from .survey import Seat

# Recorded sitters bow by 37 to 71 degrees on the way. With a table in front, they manage on less.
_BOWS = radians(45), radians(22)
_SHARES = np.linspace(0.15, 0.85, 6)


def lowering_goals(seated_stance: Pose, spot_stance: Floats, shares: Floats, bow: float) -> Goals:
    """Poses at shares (N,) of the way. The hips go back before they go down, and the feet shift last."""
    skeleton = seated_stance.skeleton
    goals = standing_goals(skeleton, np.tile(spot_stance, (len(shares), 1)))
    progress = np.c_[smooth_step(1.15 * shares), smooth_step(shares), smooth_step(1.15 * shares)]
    goals.root.position[:] += progress * (seated_stance.root_position - goals.root.position)
    bowing = bow * np.sin(np.pi * shares)
    goals.root.angles[:, 1], goals.root.spine[:, 0], goals.root.neck[:, 0] = 0.65 * bowing, 0.4 * bowing, -0.5 * bowing
    for name in ("left_foot", "right_foot"):
        foot, ankle = goals.limbs[name], seated_stance.positions[skeleton.limbs[name].end]
        foot.position[:] += smooth_step(3 * shares - 2)[:, None] * (ankle - foot.position)
    return goals


def blocked_way_down(situation: Situation, stance_to_world: Floats, seated: Pose, spot_stance: Floats) -> Reason | None:
    """The seat itself is left out, since sitting down is a slide onto it."""
    rig = situation.rig
    seat = frozenset(item.name for item in situation.piece.members)
    obstacles = situation.obstacles(stance_to_world, 1.5, seat)
    judge = Judge(
        [Penetration(rig, obstacles, situation.limits, "way_down", core_parts(rig.skeleton))], obstacles, seat
    )
    seated_stance = seated.transformed(inverted(stance_to_world))
    for bow in _BOWS:
        readings = judge.measure(solve(rig, lowering_goals(seated_stance, spot_stance, _SHARES, bow)))
        misses = judge.excess(readings.values).max(axis=1)
        if not misses.any():
            return None
    return judge.reasons(readings, int(misses.argmax()))[0]


def halfway_pose(situation: Situation, seat: Seat, seated: Pose, spot_stance: Floats) -> Pose | None:
    """A pose to export, so all of it must be clear of the seat too. The hands go to the thighs, as sitters' do."""
    rig, limits, count = situation.rig, situation.limits, 27
    seated_stance = seated.transformed(inverted(seat.stance_to_world))
    bows, alongs, lifts = (
        grid.ravel() for grid in np.meshgrid((0.8, 0.65, 0.45), (0.55, 0.4, 0.7), (0.013, 0.028, 0.048))
    )
    goals = Goals(
        np.concatenate([lowering_goals(seated_stance, spot_stance, np.array([0.5]), bow).table for bow in bows])
    )
    over_lap = rig.skeleton.flesh.thigh + rig.skeleton.flesh.palm
    for sign, hand in zip((1, -1), (goals.limbs["left_hand"], goals.limbs["right_hand"]), strict=True):
        hand.anchor[:], hand.follow[:], hand.pole[:] = ON_LAP, 0.75, (0.7 * sign, 0.0, -0.7)
        hand.position[:] = np.c_[np.zeros(count), over_lap + lifts, alongs * rig.skeleton.bone_length("left_foot", 0)]
    judge = Judge([Penetration(rig, seat.obstacles, limits), SelfCollision(rig, limits)], seat.obstacles, situation.own)
    poses = solve(rig, goals)
    values = judge.measure(poses).values
    best = int(judge.costs(values).sum(axis=1).argmin())
    return None if judge.excess(values[best]).any() else poses.pose(best).transformed(seat.stance_to_world)
