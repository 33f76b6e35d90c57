"""Fingers on the mannequin and on characters, as Blender evaluates them."""

import numpy as np
import pytest
from people import heads_of, skin_of

from smart_sockets.addon.character import channels, mannequin
from smart_sockets.addon.character.files import open_character
from smart_sockets.addon.character.finger_bones import finger_bones
from smart_sockets.core.actions.standing import standing_pose
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.figure import figure_of
from smart_sockets.core.body.hands import BENDS_SHAPE, HANDS, phalanx
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.body.rig import rig_of
from support import SHARED, needs_shared

BENDS = np.random.default_rng(0).uniform(0.1, 0.7, BENDS_SHAPE)


def standing(skeleton):
    return standing_pose(rig_of(skeleton, "cpu"), np.array([1.0, 2.0, 0.0]), np.array([0.6, 0.8, 0.0]))


def joints_of(pose):
    """(2, F, 3, 3)"""
    wrists = [pose.skeleton.limbs[hand].end for hand in HANDS]
    points = [pose.skeleton.hands[hand].bent(bends)[:, :3] for hand, bends in zip(HANDS, BENDS, strict=True)]
    return np.array(
        [pose.positions[j] + own @ pose.global_rotations[j].T for j, own in zip(wrists, points, strict=True)]
    )


def test_the_mannequin_has_the_fingers_that_the_overlay_draws(blender):
    pose = standing(load_skeleton())
    rig = mannequin.ensure(blender.context)
    mannequin.set_pose(rig, pose, 1.0, BENDS)
    heads = heads_of(blender, rig, finger_bones(pose.skeleton))
    np.testing.assert_allclose(heads, joints_of(pose).reshape(-1, 3), atol=1e-4)
    drawn = figure_of(pose.skeleton, mannequin.VIEWPORT_DETAIL, has_fingers=True).posed(pose, BENDS)[0]
    np.testing.assert_allclose(skin_of(blender, rig), drawn, atol=1e-4)
    assert mannequin.read_pose(blender.context, 1.0).is_near(pose)


@needs_shared
@pytest.mark.parametrize("file", ["gdquest_mannequiny.glb", "mpfb_rigify_control.blend"])
def test_a_characters_own_finger_bones_take_the_bends(blender, file):
    character = open_character(SHARED / "characters" / file, load_skeleton(), {})
    pose = standing(character.skeleton)
    channels.set_first_frame(character.rig, character.puppet.channels(Poses.of([pose]), 1.0, BENDS[None]))
    fitted = character.fitted.character
    phalanges = fitted.binding.phalanges.tolist()
    names = [
        fitted.armature.names[phalanges.index(phalanx(hand, finger, bone))]
        for hand in HANDS
        for finger in pose.skeleton.hands[hand].fingers
        for bone in range(3)
    ]
    assert len(names) >= 24
    np.testing.assert_allclose(heads_of(blender, character.rig, names), joints_of(pose).reshape(-1, 3), atol=0.002)
