"""Takes a joined mesh apart again. A room that was exported as one object still has each chair as shells of its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base.stepwise import Stepwise
from .links import equal_rows, part_labels
from .model import Mesh, Role, Scene, SceneObject

_FEWEST_FACES = 60
_MOST_FACES = 2_000_000
_MOST_SHELLS = 5000
_WELDED_WITHIN = 1e-5
_SMALLEST_SHELL = 0.08
_NARROWEST_ROOM = 2.0
_MOST_OF_IT = 0.8  # of the faces: a scan is one shell with some specks


def taken_apart(scene: Scene, solids: Sequence[SceneObject]) -> Stepwise[Scene | None]:
    """The scene with the room-sized ones of some solids replaced by their shells. None if none comes apart."""
    shells = {}
    for item in solids:
        if parts := (yield from _shells_of(item)):
            shells[item] = parts
    if not shells:
        return None
    kept = (replace(item, mesh=None) if item in shells else item for item in scene.objects)
    return replace(scene, objects=(*kept, *(part for parts in shells.values() for part in parts)))


def _shells_of(item: SceneObject) -> Stepwise[list[SceneObject]]:
    """Each is a child of the object. Specks are left out."""
    assert item.mesh is not None
    faces = item.mesh.faces
    if not _FEWEST_FACES <= len(faces) <= _MOST_FACES or min(item.size_world[:2]) < _NARROWEST_ROOM:
        return []
    if np.bincount(part_labels(faces)).max() > _MOST_OF_IT * len(faces):
        return []
    words = f"Taking {item.name} apart"
    yield words
    vertices_world = item.vertices_world()
    welded = equal_rows(np.round(vertices_world / _WELDED_WITHIN).astype(np.int64))
    labels = part_labels(welded[faces])
    counts = np.bincount(labels)
    if counts.max() > _MOST_OF_IT * len(faces):
        return []
    yield words
    faces = faces[np.argsort(labels, kind="stable")]
    starts = np.cumsum(counts) - counts
    corners_world = vertices_world[faces.ravel()]
    sizes = np.maximum.reduceat(corners_world, 3 * starts) - np.minimum.reduceat(corners_world, 3 * starts)
    wanted = np.flatnonzero(sizes.max(axis=1) >= _SMALLEST_SHELL)
    if len(wanted) > _MOST_SHELLS:
        return []
    parts: list[SceneObject] = []
    for shell in wanted:
        yield words
        used, corners = np.unique(faces[starts[shell] : starts[shell] + counts[shell]], return_inverse=True)
        parts.append(
            replace(
                item,
                name=f"{item.name} (part {len(parts) + 1})",
                mesh=Mesh(item.mesh.vertices[used], corners),
                parent=item.name,
                role=Role.UNKNOWN,
                kind="part",  # the whole's name says nothing about it
            )
        )
    return parts
