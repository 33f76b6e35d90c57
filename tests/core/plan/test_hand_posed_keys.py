"""A key pose that was posed by hand has joints that no goal describes, and is still played exactly."""

from dataclasses import replace

import numpy as np
import pytest

from smart_sockets import Settings, plan_scene
from smart_sockets.core.base.rotations import angles_between, from_vectors
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.results import plan_of
from smart_sockets.core.settings import SKELETON_NAMES
from smart_sockets.core.sockets.editing import with_key_pose
from support import chair, scene_of


@pytest.mark.parametrize("name", SKELETON_NAMES)
def test_a_preview_eases_its_spine_into_a_pose_made_by_hand_and_meets_it(name):
    scene = scene_of(Chair=chair(height=0.42))
    settings = Settings(skeleton=name)
    (solved,) = plan_scene(scene, settings).accepted
    skeleton = solved.pose.skeleton
    turns = np.random.default_rng(0).uniform(-0.07, 0.07, (len(skeleton.joints), 3))
    turns[0] = 0.0
    pose = replace(solved.pose, local_rotations=solved.pose.local_rotations @ from_vectors(turns))
    scene = replace(scene, slots=(with_key_pose(solved.slot, scene, pose, accept_anyway=("*",)),))

    (result,) = plan_scene(scene, settings).accepted
    poses = finish(preview_stepwise(plan_of(scene, result, settings))).poses
    frame = next(key.frame for key in result.timeline.pose_keys if key.pose is result.pose)
    assert np.abs(pose.positions - solved.pose.positions).max() > 0.02
    assert poses.positions[frame] == pytest.approx(pose.positions, abs=1e-3)
    spine = list(skeleton.spine)
    assert angles_between(*poses.local_rotations[frame - 1 : frame + 1, spine]).max() < 0.01
