import numpy as np
import pytest

from smart_sockets.core.scene.boxes import boxes
from smart_sockets.core.scene.joints import Joint, JointKind
from smart_sockets.core.scene.model import Scene, SceneObject

LEAF = boxes(np.array([[(0, -0.02, 0), (0.8, 0.02, 2)]]))
KNOB = boxes(np.array([[(0.68, -0.08, 0.98), (0.72, -0.04, 1.02)]]))


def door(kind, axis, to_world, value=0.0):
    joint = Joint(kind=kind, pivot=(0, 0, 0), axis=axis, range=(0, 2), value=value, riders=("Knob",))
    return Scene("door", (SceneObject("Leaf", LEAF, to_world, joint=joint), SceneObject("Knob", KNOB, to_world)))


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_door_and_its_mirror_image_swing_to_the_same_side_of_their_wall(mirror):
    to_world = np.diag([2.0 * mirror, 1, 1, 1])
    to_world[:3, 3] = 5, 7, 0
    opened = door(JointKind.HINGE, (0, 0, 1), to_world).with_joint_at("Leaf", np.pi / 2)
    assert opened["Knob"].bounds_world.mean(axis=0) == pytest.approx((5 + 0.06 * mirror, 8.4, 1))
    assert opened["Leaf"].joint.value == np.pi / 2


def test_a_drawer_that_is_modelled_ajar_shuts_by_that_much():
    shut = door(JointKind.SLIDE, (0, -1, 0), np.diag([3.0, 3, 3, 1]), value=0.1).with_joint_at("Leaf", 0.0)
    assert shut["Leaf"].object_to_world[:3, 3] == pytest.approx((0, 0.1, 0))


@pytest.mark.parametrize("kind", JointKind)
def test_a_move_gives_its_value_back(kind):
    item = door(kind, (0.6, 0, 0.8), np.diag([-1.0, 1, 1, 1]), value=0.3)["Leaf"]
    moves = item.joint.moves_world(item.object_to_world, [0.0, 1.4])
    assert [item.joint.value_after(item.object_to_world, move) for move in moves] == pytest.approx([0.0, 1.4])
