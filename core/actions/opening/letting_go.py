"""The hand's way onto a handle and off it again, which must not lead through the part."""

from dataclasses import replace
from itertools import product

import numpy as np

from ...base.arrays import unit
from ...base.coordinates import UP_STANCE, inverted
from ...base.curves import smooth_step
from ...base.rotations import blended
from ...body.ik import PoseBatch
from ...plan.phase import SolvedPhase
from ...plan.track import Track
from ...solver.reasons import Reason
from ..ways.passing import Passing
from .leaf import Leaf

_RETREATS = (0.1, 0.2)  # an adult's metres
# Shares of the way from the handle.
_DRAWN_BACK_AT = 0.28
_REJOINS = (0.2, 0.6)


def clear_of_the_part(
    phase: SolvedPhase, leaf: Leaf, passing: Passing, value: float
) -> tuple[SolvedPhase, Reason | None]:
    """A reach or its reverse, with the part at a value. A hand that would cut through first draws straight back."""
    assert phase.track is not None and passing.hooked is not None
    hand = passing.hooked
    poses = phase.track.transformed(inverted(leaf.stance_to_world))
    moves = leaf.moves(np.full(len(poses), value))
    best = passing.finding(PoseBatch.of(passing.rig, poses), moves)
    if best.reason is None or not str(best.reason.part).endswith((hand, hand.replace("hand", "forearm"))):
        return phase, best.reason
    planned = Track.of(passing.rig, poses)
    rows = np.arange(len(poses))
    at_the_handle = 0 if phase.way.is_reversed else rows[-1]
    shares = np.abs(rows - at_the_handle) / rows[-1]
    holding = 1 - smooth_step((shares - _REJOINS[0]) / np.ptp(_REJOINS))
    wrist = planned.goals.limbs[hand].position[at_the_handle]
    turn = planned.turn(hand)[at_the_handle]
    back = unit((planned.goals.root.position[at_the_handle] - wrist) * (1, 0, 1))
    aside = np.cross(UP_STANCE, back)
    for metres, direction in product(_RETREATS, (back, -turn[:, 2], unit(back + aside), unit(back - aside))):
        track = planned.rows(rows)
        drawn = wrist + np.outer(metres * passing.rig.skeleton.size * smooth_step(shares / _DRAWN_BACK_AT), direction)
        goal = track.goals.limbs[hand]
        goal.position[:] += holding[:, None] * (drawn - goal.position)
        track.turn(hand)[:] = blended(track.turn(hand), turn[None], holding)
        tried = track.poses(passing.rig)
        if (finding := passing.finding(PoseBatch.of(passing.rig, tried), moves)).miss < best.miss:
            best = finding
            poses = tried
        if best.reason is None:
            break
    return replace(phase, track=poses.transformed(leaf.stance_to_world)), best.reason
