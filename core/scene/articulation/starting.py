"""A plain joint for an artist to start from, on an object in which none was found."""

import numpy as np

from ...base.arrays import area_vectors, vec3
from ...base.coordinates import UP_WORLD, front_at, right_of
from ..joints import Joint, JointKind
from ..model import Scene
from .anatomy import moving_solids
from .shells import squared_angle

_THICKEST_BOARD = 0.15
_DRAWN_OUT = 0.75  # of its depth
_LEAST_TRAVEL = 0.3


def starting_joint(scene: Scene, name: str, kind: JointKind) -> Joint:
    """It swings a quarter turn out about its left edge, or draws out. A board's front is one of its faces."""
    item = scene[name]
    solids = moving_solids(scene, name)
    triangles = np.concatenate([one.vertices_world()[one.mesh.faces] for one in solids if one.mesh])
    points = triangles.reshape(-1, 3)
    normals = area_vectors(triangles)
    yaw = squared_angle(normals[:, 0], normals[:, 1], np.zeros(len(normals), int))[0]
    ways = front_at(yaw + np.pi / 2 * np.arange(4))
    depths = np.ptp(points @ ways.T, axis=0)
    ways = ways[depths < _THICKEST_BOARD] if depths.min() < _THICKEST_BOARD else ways
    out = ways[(ways @ item.front_world).argmax()]
    left = right_of(out)  # as someone who faces it has it
    pivot = (points @ out).max() * out + (points @ left).max() * left + points[:, 2].mean() * UP_WORLD
    travel = max(_DRAWN_OUT * float(np.ptp(points @ out)), _LEAST_TRAVEL)
    joint = Joint(
        kind=kind,
        pivot=vec3(pivot),
        axis=vec3(-UP_WORLD if kind is JointKind.HINGE else out),
        range=(0.0, np.pi / 2 if kind is JointKind.HINGE else travel),
        riders=item.joint.riders if item.joint else (),
        source="artist",
    )
    return joint.transformed(np.linalg.pinv(item.object_to_world))
