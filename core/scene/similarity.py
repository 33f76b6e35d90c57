"""Which objects are the same piece of furniture, so that one's sockets suit the others."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.coordinates import transform_points
from .model import Scene, SceneObject

_SAME_SHAPE = 0.02  # as a share of the longest side
_SAME_SIZE = 1.25


class _Shape(NamedTuple):
    """`landmarks` (3, 3) are the bounds and the mean vertex, which tells a chair from one modelled facing away."""

    landmarks: Floats
    scale: Floats


def similar_objects(scene: Scene, name: str) -> list[str]:
    """Those with as many faces and the same shape in their own coordinates, at much the same size in the world.

    An empty has the shape of what hangs from it.
    """
    model = scene[name]
    related = {*scene.family(name), *scene.ancestors(name)}
    if not (faces := _face_count(scene, model)):
        return []
    shape = _shape(scene, model)
    return [
        item.name
        for item in scene.objects
        if item.name not in related and (item.mesh is None) == (model.mesh is None)
        if _face_count(scene, item) == faces and _alike(shape, _shape(scene, item))
    ]


def _alike(a: _Shape, b: _Shape) -> bool:
    same_shape = np.abs(a.landmarks - b.landmarks).max() <= _SAME_SHAPE * np.ptp(a.landmarks, axis=0).max()
    return bool(same_shape and (np.maximum(a.scale, b.scale) <= _SAME_SIZE * np.minimum(a.scale, b.scale)).all())


def _members(scene: Scene, item: SceneObject) -> list[SceneObject]:
    return [scene[member] for member in scene.family(item.name)] if item.mesh is None else [item]


def _face_count(scene: Scene, item: SceneObject) -> int:
    return sum(len(member.mesh.faces) for member in _members(scene, item) if member.mesh is not None)


def _shape(scene: Scene, item: SceneObject) -> _Shape:
    vertices_world = np.concatenate([member.vertices_world() for member in _members(scene, item)])
    local = transform_points(np.linalg.pinv(item.object_to_world), vertices_world)
    return _Shape(
        np.array([local.min(axis=0), local.max(axis=0), local.mean(axis=0)]), np.linalg.norm(item.linear, axis=0)
    )
