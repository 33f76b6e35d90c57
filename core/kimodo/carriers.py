"""Kimodo takes a hand or a foot only as part of a whole pose. This finds that carrier pose, in the world."""

from collections.abc import Iterator, Mapping
from math import radians
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ..actions.standing import standing_goals
from ..base.arrays import Floats
from ..base.coordinates import inverted, level, stance_to_world, yaw_of
from ..base.errors import SmartSocketsError
from ..body.goals import Goals
from ..body.ik import solve
from ..body.pose import Pose
from ..body.rig import rig_of
from ..body.skeleton import Skeleton

REACHED = 0.002
_UNMOVED = 1e-5
_SWIVELS = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_BOWS = np.radians([0, 20, 40, 60, 80, 100])
_SQUATS = np.array([0.0, 0.04, 0.12, 0.24, 0.36, 0.48])
_FEET_AHEAD = 0.45  # of the hips, as a share of how far those are lowered


class Aim(NamedTuple):
    """Where a joint goes, and the horizontal direction that the body, toes or fingers point in."""

    position: Floats
    front: Floats | None = None


class OutOfReachError(SmartSocketsError):
    def __init__(self, limb: str, miss: float, frame: int | None = None) -> None:
        super().__init__(limb, miss, frame)
        self.limb, self.miss, self.frame = limb, miss, frame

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
    return _with_limbs(moved, aims, pose.root_position[2] - moved.root_position[2], loose_hands=False)


def canonical_carrier(skeleton: Skeleton, ground: Aim, aims: Mapping[str, Aim]) -> Pose:
    """A person on a spot of the floor, who squats and bows no more than the aims need."""
    assert ground.front is not None
    pelvis, to_world = aims.get("pelvis"), stance_to_world(ground.position, ground.front)
    squats = _SQUATS * skeleton.size
    if pelvis is not None:
        squats = np.array([skeleton.standing_height - (pelvis.position[2] - ground.position[2])])
    errors = []
    for pose_stance in _postures(skeleton, squats):
        pose = pose_stance.transformed(to_world)
        try:
            return _with_limbs(pose if pelvis is None else _with_pelvis(pose, pelvis), aims, 0.0, loose_hands=True)
        except OutOfReachError as error:
            errors.append(error)
    raise min(errors, key=lambda error: error.miss)


def _postures(skeleton: Skeleton, depths: Floats) -> Iterator[Pose]:
    """With the hips above the origin, the least effort first."""
    squats, bows = (grid.ravel() for grid in np.meshgrid(depths, _BOWS))
    goals = standing_goals(skeleton, np.zeros((len(squats), 3)))
    goals.root.position[:, 1] = np.minimum(goals.root.position[:, 1], skeleton.standing_height - squats)
    goals.root.angles[:, 1], goals.root.spine[:, 0], goals.root.neck[:, 0] = 0.6 * bows, 0.4 * bows, -0.4 * bows
    for foot in ("left_foot", "right_foot"):
        goals.limbs[foot].position[:, 2] += _FEET_AHEAD * np.maximum(squats, 0)
    poses = solve(rig_of(skeleton, "cpu"), goals)
    efforts = (squats / (0.4 * skeleton.size)) ** 2 + (bows / radians(70)) ** 2
    return (poses.pose(index) for index in np.argsort(efforts, kind="stable").tolist())


def _with_pelvis(pose: Pose, aim: Aim) -> Pose:
    front = pose.front if aim.front is None else aim.front
    return pose.transformed(
        stance_to_world(aim.position, front) @ inverted(stance_to_world(pose.root_position, pose.front))
    )


def _with_limbs(pose: Pose, aims: Mapping[str, Aim], feet_rise: float, loose_hands: bool) -> Pose:
    for name, limb in pose.skeleton.limbs.items():
        is_foot, now = name.endswith("foot"), pose.positions[limb.end]
        aim = aims.get(name, Aim(now + np.array([0.0, 0.0, feet_rise * is_foot])))
        if aim.front is not None or np.abs(aim.position - now).max() > _UNMOVED:
            pose = _reach(pose, name, aim, loose_hands and not is_foot)
            if (miss := float(np.linalg.norm(pose.positions[limb.end] - aim.position))) > REACHED and name in aims:
                raise OutOfReachError(name, miss)
    return pose


def _reach(pose: Pose, name: str, aim: Aim, loose: bool) -> Pose:
    """Of the ways that a knee or elbow can point, the one that reaches with the least change.

    The solver cannot be given any trunk, so the aim is carried over to the limb of a body at rest.
    """
    skeleton, limb = pose.skeleton, pose.skeleton.limbs[name]
    rig, base = rig_of(skeleton, "cpu"), skeleton.joints[limb.upper].parent
    at_rest = solve(rig, Goals.zeros(1)).pose(0)
    turn = at_rest.global_rotations[base] @ pose.global_rotations[base].T
    target = at_rest.positions[base] + turn @ (aim.position - pose.positions[base])

    line = turn @ (aim.position - pose.positions[limb.upper])
    hinge = turn @ pose.global_rotations[limb.lower][:, skeleton.joints[limb.lower].hinges[0].axis]
    swivels = Rotation.from_rotvec(_SWIVELS[:, None] * line / max(float(np.linalg.norm(line)), 1e-9))
    goals = Goals.zeros(len(_SWIVELS))
    goal = goals.limbs[name]
    goal.position[:], goal.pole[:] = target, swivels.apply(np.cross(line, hinge))
    if loose and aim.front is None:
        goal.follow[:] = 1.0
    else:
        effector = turn @ _effector(pose, name, aim.front, loose)
        # The solver's yaw, pitch and roll. `as_euler` would warn about fingers that point straight down.
        goal.angles[:] = (
            np.arctan2(effector[0, 2], effector[2, 2]),
            -np.arcsin(np.clip(effector[1, 2], -1, 1)),
            np.arctan2(effector[1, 0], effector[1, 1]),
        )
    solved = solve(rig, goals)

    joints = [limb.end]
    while joints[0] != limb.upper:
        joints.insert(0, skeleton.joints[joints[0]].parent)
    rotations = np.asarray(solved.host_rotations, float)
    local = rotations[:, skeleton.parents[joints]].swapaxes(-1, -2) @ rotations[:, joints]
    misses = np.linalg.norm(solved.host_positions[:, limb.end] - target, axis=1)
    changes = ((local - pose.local_rotations[joints]) ** 2).sum(axis=(1, 2, 3))
    best = np.lexsort((changes, np.maximum(misses, REACHED / 4)))[0]
    merged = np.array(pose.local_rotations)
    merged[joints] = local[best]
    return Pose(skeleton, pose.root_position, merged)


def _effector(pose: Pose, name: str, front: Floats | None, flat: bool) -> Floats:
    """The axes that a hand or foot should have in the world, with its fingers or toes along the third."""
    if flat and front is not None:
        return stance_to_world(np.zeros(3), front)[:3, :3]
    limb = pose.skeleton.limbs[name]
    axes = pose.global_rotations[limb.end] @ np.array([np.cross(limb.up, limb.ahead), limb.up, limb.ahead]).T
    if front is None:
        return axes
    return Rotation.from_euler("z", float(yaw_of(front) - yaw_of(level(axes[:, 2])))).as_matrix() @ axes
