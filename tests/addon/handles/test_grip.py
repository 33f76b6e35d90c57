"""Dragging an anchor that keeps to upright faces."""

import numpy as np
import pytest

from smart_sockets.addon.handles.grip import Grip
from smart_sockets.addon.handles.kinds import Handle
from smart_sockets.addon.handles.picking import Ray
from smart_sockets.core.base.arrays import unit
from smart_sockets.core.base.errors import SmartSocketsError
from smart_sockets.core.sockets import editing
from support import scene_of

EYE = np.array([4.0, -4.0, 3.0])
START = np.array([0.0, -0.3, 1.0])


@pytest.fixture
def scene():
    return scene_of(Counter=[((-1, -0.3, 0), (1, 0.3, 1))], Other=[((2, -1, 0), (2.5, -0.5, 1))])


def grip_on(scene, front, handle=Handle.ANCHOR):
    slot = editing.new_slot(scene, "Counter", "slot0", START, front, "lean")
    return Grip(slot, scene, handle, solved=lambda slot: pytest.fail("the anchor needs no pose"))


def spot_at(grip, aim, free=False):
    return grip.spot_under(Ray(EYE, unit(aim - EYE)), START, free=free, snap=False)


@pytest.mark.parametrize("sign", [1, -1], ids=["facing out", "flipped"])
@pytest.mark.parametrize(
    ("aim", "point", "outward"),
    [
        ((0.5, -0.3, 0.8), (0.5, -0.3, 0.8), (0, -1, 0)),
        ((1, 0.1, 0.8), (1, 0.1, 0.8), (1, 0, 0)),
        ((0.9, 0, 1), (1, 0, 1), (1, 0, 0)),
    ],
    ids=["along", "round the corner", "over the top"],
)
def test_it_turns_with_the_face_that_it_is_on(scene, sign, aim, point, outward):
    grip = grip_on(scene, (0, -sign, 0))
    front, position = editing.anchor_to_world(grip.moved_to(spot_at(grip, aim)), scene)[:3, 2:].T
    np.testing.assert_allclose([position, front], [point, np.multiply(sign, outward)], atol=0.005)


def test_it_leaves_its_furniture_only_when_it_is_freed(scene):
    grip = grip_on(scene, (0, -1, 0))
    assert spot_at(grip, (2.4, -1, 0.3)) is None
    front, position = editing.anchor_to_world(grip.moved_to(spot_at(grip, (2.4, -1, 0.3), free=True)), scene)[:3, 2:].T
    assert np.linalg.norm(position - START) > 1
    np.testing.assert_allclose(front, (0, -1, 0), atol=1e-6)


def test_a_region_that_the_interaction_lacks_has_no_handle(scene):
    with pytest.raises(SmartSocketsError, match="A lean socket has no such region"):
        grip_on(scene, (0, -1, 0), Handle.FLOOR_RADIUS)
