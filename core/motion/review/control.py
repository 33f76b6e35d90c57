"""Does the motion go where its route and its keys say?"""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats
from ...body.pose import Pose
from ...plan.stage import PoseKey
from .comparison import Comparison
from .series import Measures, Series

MEASURES = Measures()


@MEASURES.add("root")
def root_path(comparison: Comparison) -> Iterator[Series]:
    route = comparison.actor.route
    values = comparison.blank()
    misses = comparison.poses_world.root_positions[route.frames] - route.positions
    values[route.frames] = np.linalg.norm(misses[:, :2], axis=1)
    yield Series("pelvis", values, comparison.limits("root"))


@MEASURES.add("key_pose")
def key_poses(comparison: Comparison) -> Iterator[Series]:
    values = comparison.blank()
    joints = comparison.no_names()
    for key in comparison.actor.keys:
        held = _held_joints(key)
        misses = _misses(comparison, key)[held]
        if held and not misses.max() <= values[key.frame]:
            values[key.frame] = misses.max()
            joints[key.frame] = comparison.skeleton.names[held[misses.argmax()]]
    yield Series("", values, comparison.limits("key_pose"), joints)


@MEASURES.add("hips")
def hips_at_limb_keys(comparison: Comparison) -> Iterator[Series]:
    values = comparison.blank()
    roots = comparison.poses_world.root_positions
    for key in comparison.actor.keys:
        if not key.is_whole:
            values[key.frame] = np.linalg.norm(roots[key.frame] - key.pose.root_position)
    yield Series("pelvis", values, comparison.limits("hips"))


@MEASURES.add("heading")
def heading(comparison: Comparison) -> Iterator[Series]:
    route = comparison.actor.route
    wanted = np.full((len(comparison), 3), np.nan)
    wanted[route.frames] = route.fronts
    for key in comparison.actor.keys:
        wanted[key.frame] = key.pose.front
    cosines = (comparison.poses_world.fronts * wanted).sum(axis=1)
    yield Series("pelvis", np.arccos(np.clip(cosines, -1, 1)), comparison.limits("heading", "pelvis"))


def _misses(comparison: Comparison, key: PoseKey) -> Floats:
    """How far each joint (J,) is from its key. A body with other bones cannot meet the key with every joint.

    Its hands and feet must still be where the scene needs them, so the rest may give way by as much as the bodies
    differ. A plain Kimodo folder holds only angles, which on a skeleton that we approximate fix no place.
    """
    positions = comparison.poses_world.positions[key.frame]
    misses = np.linalg.norm(positions - key.pose.positions, axis=1)
    if comparison.skeleton is key.pose.skeleton:
        return np.asarray(misses)
    by_angles = Pose(comparison.skeleton, key.pose.root_position, key.pose.local_rotations).positions
    if key.pose.skeleton.warnings and not comparison.actor.tasks:
        return np.asarray(np.linalg.norm(positions - by_angles, axis=1))
    slack = np.full(len(misses), np.linalg.norm(by_angles - key.pose.positions, axis=1).max())
    slack[[0, *(limb.end for limb in comparison.skeleton.limbs.values())]] = 0.0
    return np.asarray(np.maximum(misses - slack, 0.0))


def _held_joints(key: PoseKey) -> list[int]:
    """Those that a key fixes exactly. Kimodo lets the hips under a hand or foot key stray."""
    skeleton = key.pose.skeleton
    if key.is_whole:
        return list(range(skeleton.exported or len(skeleton.joints)))
    return [skeleton.limbs[part].end for part in key.parts if part in skeleton.limbs]
