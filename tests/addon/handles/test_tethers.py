"""Where the mouse puts knees, elbows, the chest and the gaze."""

from functools import cache

import numpy as np
import pytest

from smart_sockets import Settings, find_slots
from smart_sockets.addon.handles.grip import Grip
from smart_sockets.addon.handles.kinds import Handle
from smart_sockets.addon.handles.picking import Ray
from smart_sockets.addon.handles.positions import handles_of
from smart_sockets.core.base.arrays import unit
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.planning.slot import solve_slot
from smart_sockets.core.sockets import editing
from support import chair, scene_of

EYE = np.array([2.0, -3.0, 2.0])
SCENE = scene_of(Chair=chair(), Screen=[((-3, 2, 0), (-1, 2.1, 2))])


@cache
def seated():
    return finish(solve_slot(SCENE, find_slots(SCENE, objects=["Chair"]).slots[0], Settings(), has_route=False))


def dragged(part, move, pinned=(), free=False, snap=False):
    """The spot, and how far that is from the mouse's ray."""
    slot = seated().slot
    handles = handles_of(slot, seated(), SCENE)
    for other in pinned:
        slot = editing.pinned(slot, SCENE, other, handles[Handle(other)])
    ray = Ray(EYE, unit(handles[Handle(part)] + move - EYE))
    point = Grip(slot, SCENE, Handle(part), lambda _: seated()).spot_under(ray, handles[Handle(part)], free, snap).point
    return point, np.linalg.norm(np.cross(point - EYE, ray.direction))


@pytest.mark.parametrize(
    ("part", "joint", "pinned", "held_by"),
    [
        ("left_knee", "LeftShin", (), ["LeftLeg"]),
        ("left_knee", "LeftShin", ("left_foot",), ["LeftLeg", "LeftFoot"]),
        ("left_elbow", "LeftForeArm", (), ["LeftArm"]),
        ("left_hand", "LeftHand", ("left_elbow",), ["LeftForeArm"]),
        ("left_foot", "LeftFoot", ("left_knee",), ["LeftShin"]),
    ],
)
def test_bones_keep_their_lengths_unless_the_joint_is_freed(part, joint, pinned, held_by):
    pose = seated().pose
    point, _ = dragged(part, (0.2, 0, 0), pinned)
    assert point[0] > pose.at(joint)[0] + 0.03
    for other in held_by:
        assert np.linalg.norm(point - pose.at(other)) == pytest.approx(np.linalg.norm(pose.at(joint) - pose.at(other)))
    assert dragged(part, (0.2, 0, 0), pinned, free=True)[1] < 1e-9


def test_the_gaze_snaps_to_an_upright_face():
    start = handles_of(seated().slot, seated(), SCENE)[Handle.GAZE]
    point, _ = dragged("gaze", np.array([-2, 2, 1.5]) - start, snap=True)
    np.testing.assert_allclose(point, (-2, 2, 1.5), atol=1e-3)
