"""Which objects are the same piece of furniture, so that one's sockets suit the others."""

import numpy as np

from ..arrays import Floats
from ..coordinates import transform_points
from .model import Scene


def similar_objects(scene: Scene, name: str) -> list[str]:
    """Those with as many faces and the same bounds in their own coordinates, counting what hangs from them."""
    faces, bounds = _signature(scene, name)
    related = {*scene.family(name), *scene.ancestors(name)}
    matches = []
    for item in scene.objects:
        if item.name not in related and (item.mesh is None) == (scene[name].mesh is None):
            other_faces, other_bounds = _signature(scene, item.name)
            if (
                faces
                and other_faces == faces
                and np.abs(other_bounds - bounds).max() <= 0.02 * np.ptp(bounds, axis=0).max()
            ):
                matches.append(item.name)
    return matches


def _signature(scene: Scene, name: str) -> tuple[int, Floats]:
    members = [scene[member] for member in scene.family(name)] if scene[name].mesh is None else [scene[name]]
    faces = sum(len(item.mesh.faces) for item in members if item.mesh is not None)
    if not faces:
        return 0, np.zeros((2, 3))
    corners = np.concatenate([item.corners_world for item in members if item.mesh is not None])
    local = transform_points(np.linalg.pinv(scene[name].object_to_world), corners)
    return faces, np.array([local.min(axis=0), local.max(axis=0)])
