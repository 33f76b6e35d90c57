"""Refining a search's near miss into a pose that passes, if a few degrees in each joint will do it."""

from math import radians

import numpy as np

from ..body.ik import PoseBatch
from ..body.poses import Poses
from .candidates import Trial
from .configuration import Freedom
from .definitions import PIN_CODES
from .problem import Problem
from .refiner import refined
from .terms import JointPlace, JointRotation, JudgeReadings, Term

MOST_TURN = radians(4)
"""Of any hinge, and of the root about any axis."""
MOST_MOVE = 0.03
"""Of any joint, in an adult's metres."""
_NEAR_MISS = 3.0  # summed over the criteria, in their scales
_FREEDOM = Freedom(moves_root=True, turn=radians(2), shift=0.005, most_turn=MOST_TURN, most_shift=0.015)
_END_SHIFT = 0.004
_END_TURN = radians(2)
_HEAD_SHIFT = 0.006
_PIN_SLACK = 0.002  # a pin's limit is for a joint that cannot reach it, not room to move one that can
_MOST_STEPS = 12
_PRECISION = 5e-4


def rescued(problem: Problem, trial: Trial, row: int, pose_stance: Poses) -> Trial | None:
    """A trial of one pose that passes every check, made from a row of another, whose one pose is given.

    It keeps that row's values, and what they cost.
    """
    judge = problem.judge
    skeleton = problem.rig.skeleton
    before = trial.readings.values[row]
    if judge.excess(before).sum() > _NEAR_MISS:
        return None
    terms: list[Term] = [JudgeReadings(problem.rig, judge)]
    # Goals lay a hand on a lap or a sole flat with no check to say so, and the refiner must not undo that.
    for limb in skeleton.limbs.values():
        terms.append(JointPlace(limb.end, pose_stance.positions[:, limb.end], tolerance=_END_SHIFT))
        terms.append(JointRotation(limb.end, pose_stance.global_rotations[:, limb.end], tolerance=_END_TURN))
    # Small turns add up along the spine.
    head = max(skeleton.neck)
    terms.append(JointPlace(head, pose_stance.positions[:, head], tolerance=_HEAD_SHIFT))
    result = refined(pose_stance, terms, _FREEDOM, most_steps=_MOST_STEPS, precision=_PRECISION)
    if np.linalg.norm(result.positions - pose_stance.positions, axis=2).max() > MOST_MOVE * skeleton.size:
        return None
    batch = PoseBatch(problem.rig, 1, is_exact=True)
    batch.load(result.global_rotations, result.positions)
    readings = judge.measure(batch)
    is_pin = np.array([criterion.code in PIN_CODES for criterion in judge.criteria])
    if judge.excess(readings.values).any() or ((readings.values[0] - before)[is_pin] > _PIN_SLACK).any():
        return None
    return Trial(
        values=trial.values[[row]],
        readings=readings,
        costs=trial.costs[row] - judge.costs(before).sum() + judge.costs(readings.values).sum(axis=1),
        stance_to_world=trial.stance_to_world,
        poses_stance=result,
        is_refined=True,
    )
