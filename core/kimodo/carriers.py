"""Kimodo takes a hand or a foot only as part of a whole pose. This finds that carrier pose, in the world."""

from collections.abc import Mapping
from math import radians
from typing import NamedTuple

import numpy as np

from ..actions.standing import standing_goals
from ..base.arrays import Floats, unit
from ..base.compute import CPU
from ..base.coordinates import UP_WORLD, inverted, level, stance_to_world, yaw_of
from ..base.errors import SmartSocketsError
from ..base.rotations import from_vectors
from ..body.hands import HANDS
from ..body.ik import solve
from ..body.pose import Pose
from ..body.poses import Poses
from ..body.rig import rig_of
from ..body.skeleton import Skeleton
from ..plan.track import FEET, Track
from ..solver.configuration import Freedom
from ..solver.refiner import refined
from ..solver.terms import JointPlace, JointRotation, Term

REACHED = 0.002
_UNMOVED = 1e-5
_PLACE_TOLERANCE = 0.001
_TURN_TOLERANCE = 0.1  # radians; an end's place comes before its rotation
_SWIVELS = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_BOWS = np.radians([0, 20, 40, 60, 80, 100])
_SQUATS = np.array([0.0, 0.04, 0.12, 0.24, 0.36, 0.48])
_HARD_BOW = radians(70)
_HARD_SQUAT = 0.4
_FEET_AHEAD = 0.45  # of the hips, as a share of how far those are lowered


class Aim(NamedTuple):
    """Where a joint goes, and the horizontal direction that the body, toes or fingers point in."""

    position: Floats
    front: Floats | None = None


class OutOfReachError(SmartSocketsError):
    def __init__(self, limb: str, miss: float, frame: int | None = None) -> None:
        super().__init__(limb, miss, frame)
        self.limb = limb
        self.miss = miss
        self.frame = frame

    def __str__(self) -> str:
        when = "" if self.frame is None else f" at frame {self.frame}"
        return (
            f"the {self.limb.replace('_', ' ')}{when} is {100 * self.miss:.1f} cm out of reach within the joints' "
            "limits; move it or the pelvis"
        )


def carrier_from(pose: Pose, aims: Mapping[str, Aim]) -> Pose:
    """A pose changed as little as it takes to meet aims for `pelvis` and any limbs. Its trunk keeps its bend.

    Limbs with no aim go along with the pelvis, except that feet keep their height as well as they can.
    """
    moved = _with_pelvis(pose, aims["pelvis"]) if "pelvis" in aims else pose
    feet_rise = pose.root_position[2] - moved.root_position[2]
    return _first_to_reach(Poses.of([moved]), aims, feet_rise, loose_hands=False)


def canonical_carrier(skeleton: Skeleton, ground: Aim, aims: Mapping[str, Aim]) -> Pose:
    """A person on a spot of the floor, who squats and bows no more than the aims need."""
    assert ground.front is not None
    pelvis = aims.get("pelvis")
    squats = _SQUATS * skeleton.size
    if pelvis is not None:
        squats = np.array([skeleton.standing_height - (pelvis.position[2] - ground.position[2])])
    postures = _postures(skeleton, squats).transformed(stance_to_world(ground.position, ground.front))
    if pelvis is not None:
        postures = Poses.of([_with_pelvis(postures[row], pelvis) for row in range(len(postures))])
    return _first_to_reach(postures, aims, feet_rise=0.0, loose_hands=True)


def _postures(skeleton: Skeleton, depths: Floats) -> Poses:
    """Poses with the hips above the origin, the least effort first."""
    squats, bows = (grid.ravel() for grid in np.meshgrid(depths, _BOWS))
    goals = standing_goals(skeleton, np.zeros((len(squats), 3)))
    goals.root.position[:, 1] = np.minimum(goals.root.position[:, 1], skeleton.standing_height - squats)
    goals.root.angles[:, 1] = 0.6 * bows
    goals.root.spine[:, 0] = 0.4 * bows
    goals.root.neck[:, 0] = -0.4 * bows
    for foot in FEET:
        goals.limbs[foot].position[:, 2] += _FEET_AHEAD * np.maximum(squats, 0)
    efforts = (squats / (_HARD_SQUAT * skeleton.size)) ** 2 + (bows / _HARD_BOW) ** 2
    return solve(rig_of(skeleton, CPU), goals).poses(np.argsort(efforts, kind="stable").tolist())


def _with_pelvis(pose: Pose, aim: Aim) -> Pose:
    front = pose.front if aim.front is None else aim.front
    return pose.transformed(
        stance_to_world(aim.position, front) @ inverted(stance_to_world(pose.root_position, pose.front))
    )


def _first_to_reach(poses: Poses, aims: Mapping[str, Aim], feet_rise: float, loose_hands: bool) -> Pose:
    """The first of some poses whose limbs can be brought to their aims, with them there.

    A loose hand lies flat if its aim has a front, and otherwise keeps its wrist as it is.
    """
    misses = {}
    for name, limb in poses.skeleton.limbs.items():
        present = poses.positions[:, limb.end]
        aim = aims.get(name, Aim(present + feet_rise * (name in FEET) * UP_WORLD))
        if aim.front is not None or np.abs(aim.position - present).max() > _UNMOVED:
            rotations = _end_rotations(poses, name, aim.front, loose_hands and name in HANDS)
            poses = _with_limb_at(poses, name, np.broadcast_to(aim.position, present.shape), rotations)
        if name in aims:
            misses[name] = np.linalg.norm(poses.positions[:, limb.end] - aim.position, axis=1)
    worst = np.max([np.full(len(poses), REACHED), *misses.values()], axis=0)
    row = int(worst.argmin())
    if worst[row] > REACHED:
        raise OutOfReachError(max(misses, key=lambda name: misses[name][row]), float(worst[row]))
    return poses[row]


def _end_rotations(poses: Poses, name: str, front: Floats | None, is_loose: bool) -> Floats | None:
    """The global rotations (N, 3, 3) that a hand or foot should have, if any."""
    limb = poses.skeleton.limbs[name]
    present = poses.global_rotations[:, limb.end]
    if front is None:
        return None if is_loose else present
    if is_loose:
        flat = stance_to_world(np.zeros(3), front)[:3, :3] @ limb.end_to_effector
        return np.broadcast_to(flat, present.shape)
    yaws = yaw_of(front) - yaw_of(level(present @ limb.ahead))
    return from_vectors(yaws[:, None] * UP_WORLD) @ present


def _with_limb_at(poses: Poses, name: str, places: Floats, rotations: Floats | None) -> Poses:
    end = poses.skeleton.limbs[name].end
    terms: list[Term] = [JointPlace(end, places, _PLACE_TOLERANCE)]
    if rotations is not None:
        terms.append(JointRotation(end, rotations, _TURN_TOLERANCE))
    return refined(_seeds(poses, name, places, rotations), terms, Freedom(joints=poses.skeleton.joints_of(name)))


def _seeds(poses: Poses, name: str, places: Floats, rotations: Floats | None) -> Poses:
    """Of the ways that a knee or elbow can point, the one in which the IK comes nearest with the least change."""
    skeleton = poses.skeleton
    limb = skeleton.limbs[name]
    rig = rig_of(skeleton, CPU)
    rows = np.repeat(np.arange(len(poses)), len(_SWIVELS))
    track = Track.of(rig, poses).rows(rows)
    goal = track.goals.limbs[name]
    lines = unit(places - poses.positions[:, limb.upper])[rows]
    swivels = from_vectors(np.tile(_SWIVELS, len(poses))[:, None] * lines)
    goal.position[:] = places[rows]
    goal.pole[:] = np.einsum("nab,nb->na", swivels, goal.pole)
    if rotations is not None:
        track.turn(name)[:] = rotations[rows] @ limb.end_to_effector.T
    solved = track.solved(rig)

    joints = [joint for joint in skeleton.joints_of(name) if rotations is not None or joint <= limb.lower]
    tried = solved.poses().local_rotations[:, joints]
    misses = np.maximum(np.linalg.norm(solved.host_positions[:, limb.end] - goal.position, axis=1), REACHED / 4)
    changes = ((tried - poses.local_rotations[:, joints][rows]) ** 2).sum(axis=(1, 2, 3))
    best = np.lexsort((changes, misses, rows))[:: len(_SWIVELS)]
    local = np.array(poses.local_rotations)
    local[:, joints] = tried[best]
    return Poses(skeleton, poses.root_positions, local)
