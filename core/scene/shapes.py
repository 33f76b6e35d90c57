"""Each mesh's arrays and search tree on a device, built once and shared by all its instances."""

import math
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import warp as wp

from ..base.arrays import Floats
from ..base.compute import upload
from ..base.coordinates import transform_points
from ..base.keeping import make_room
from .model import Mesh, SceneObject, bounds_of_points

_STRETCHES_KEPT_A_MESH = 64
_SIGNIFICANT_DIGITS = 5


class Shape:
    """A mesh in metres about its own centre, so that single precision serves however far away it stands."""

    def __init__(self, mesh: Mesh, stretch: Floats, device: str) -> None:
        vertices = (stretch.T @ (np.ascontiguousarray(mesh.vertices.T) - _centre(mesh)[:, None])).T
        self.bounds = bounds_of_points(vertices)
        self.vertices = upload(vertices, wp.vec3, device)
        self.corners = upload(mesh.faces.ravel(), int, device)

    @cached_property
    def tree(self) -> wp.Mesh:
        return wp.Mesh(self.vertices, self.corners)


_shapes: WeakKeyDictionary[Mesh, dict[tuple[bytes, str], Shape]] = WeakKeyDictionary()
_placed: WeakKeyDictionary[SceneObject, dict[str, tuple[Shape, Floats]]] = WeakKeyDictionary()


def placed_shape(item: SceneObject, device: str) -> tuple[Shape, Floats]:
    """An object's shape, and a `shape_to_world` that keeps distances, though it may mirror.

    Scale and shear change which point is nearest, so they are part of the shape. Only they cause a rebuild.
    """
    assert item.mesh is not None
    placed = _placed.setdefault(item, {})
    if device not in placed:
        left, scales, right = np.linalg.svd(item.linear)
        digits = _SIGNIFICANT_DIGITS - round(math.log10(scales[0]))
        stretch = ((right.T * scales) @ right).round(digits) + 0.0  # adding zero turns -0.0 into 0.0
        shapes = _shapes.setdefault(item.mesh, {})
        key = (stretch.tobytes(), device)
        if key not in shapes:
            make_room(shapes, _STRETCHES_KEPT_A_MESH)
            shapes[key] = Shape(item.mesh, stretch, device)
        shape_to_world = np.eye(4)
        shape_to_world[:3, :3] = left @ right
        shape_to_world[:3, 3] = transform_points(item.object_to_world, _centre(item.mesh))
        placed[device] = shapes[key], shape_to_world
    return placed[device]


def _centre(mesh: Mesh) -> Floats:
    return (mesh.bounds[0] + mesh.bounds[1]) / 2
