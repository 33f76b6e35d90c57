"""A wall with a door, and a chest with a drawer and a flap, each modelled ajar. They face -Y."""

import numpy as np

from smart_sockets.core.scene.joints import Joint, JointKind
from smart_sockets.core.scene.model import Scene, SceneObject
from support import placed, slab, thing

WALL = [((-2, -0.05, 0), (0, 0.05, 2.4)), ((0.8, -0.05, 0), (2, 0.05, 2.4)), ((0, -0.05, 2), (0.8, 0.05, 2.4))]
LEAF = [((0, -0.05, 0), (0.8, -0.01, 2))]
HANDLE = [((0.6, -0.11, 0.99), (0.74, -0.09, 1.01)), ((0.72, -0.09, 0.99), (0.74, -0.05, 1.01))]
CHEST = [
    ((-0.32, -0.25, 0), (-0.3, 0.25, 0.9)),
    ((0.3, -0.25, 0), (0.32, 0.25, 0.9)),
    ((-0.3, -0.25, 0.88), (0.3, 0.25, 0.9)),
    ((-0.3, -0.25, 0.66), (0.3, 0.25, 0.68)),
]
DRAWER = [
    ((-0.3, -0.27, 0.68), (0.3, -0.25, 0.88)),
    ((-0.3, -0.25, 0.68), (0.3, 0.2, 0.7)),
    ((-0.3, 0.2, 0.68), (0.3, 0.22, 0.86)),
]
FLAP = [((-0.3, -0.27, 0.2), (0.3, -0.25, 0.68))]
AJAR = {"Door": 0.4, "Drawer": 0.15, "Flap": 0.7}


def shut_room(door_to_world=None, chest_to_world=None):
    """The handle rides on the door, and the drawer hangs from an empty that has the joint."""
    door = np.eye(4) if door_to_world is None else door_to_world
    chest = placed(x=-1.2, y=-0.31) if chest_to_world is None else chest_to_world
    objects = (
        thing("Floor", slab(12)),
        thing("Wall", WALL, door),
        thing("Door", LEAF, door),
        thing("Handle", HANDLE, door),
        thing("Chest", CHEST, chest),
        SceneObject("Drawer", None, chest, parent="Chest"),
        thing("Drawer box", DRAWER, chest, parent="Drawer"),
        thing("Flap", FLAP, chest, parent="Chest"),
    )
    joints = {
        "Door": Joint(JointKind.HINGE, (0, -0.05, 0), (0, 0, -1), (0, 1.9), riders=("Handle",), source="file"),
        "Drawer": Joint(JointKind.SLIDE, (0, 0, 0), (0, -1, 0), (0, 0.35), source="file"),
        "Flap": Joint(JointKind.HINGE, (0, -0.27, 0.2), (1, 0, 0), (0, 1.5), source="file"),
    }
    return Scene("doors", objects).with_joints(joints)


def ajar_room(**places):
    scene = shut_room(**places)
    for name, value in AJAR.items():
        scene = scene.with_joint_at(name, value)
    return scene


CUPBOARD = [
    ((-0.3, -0.25, 0), (-0.28, 0.25, 1.2)),
    ((0.28, -0.25, 0), (0.3, 0.25, 1.2)),
    ((-0.28, -0.25, 1.18), (0.28, 0.25, 1.2)),
    ((-0.28, -0.25, 0), (0.28, 0.25, 0.1)),
    ((-0.28, 0.23, 0.1), (0.28, 0.25, 1.18)),
]
CUPBOARD_DOOR = [((-0.298, -0.272, 0.1), (0.298, -0.252, 1.198))]
CUPBOARD_HANDLE = [
    ((0.22, -0.31, 0.85), (0.235, -0.295, 1.0)),
    ((0.222, -0.296, 0.86), (0.233, -0.271, 0.875)),
    ((0.222, -0.296, 0.975), (0.233, -0.271, 0.99)),
]
