"""Meshes made of boxes."""

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats
from .model import BOX_CORNERS, Mesh, Scene, SceneObject

_BOX_FACES = np.array([
    (0, 1, 3), (0, 3, 2), (4, 6, 7), (4, 7, 5), (0, 4, 5), (0, 5, 1),
    (2, 3, 7), (2, 7, 6), (0, 2, 6), (0, 6, 4), (1, 5, 7), (1, 7, 3),
])  # fmt: skip
_CHAIR_SEAT = ((-0.23, -0.23, 0.42), (0.23, 0.23, 0.45))
_CHAIR_BACK = ((-0.23, 0.19, 0.45), (0.23, 0.23, 0.9))
_CHAIR_LEG = 0.04
_LEGS_AT = (-0.23, 0.19)


def boxes(bounds: ArrayLike) -> Mesh:
    """One mesh from the lowest and highest corners (N, 2, 3) of boxes."""
    corners = np.asarray(bounds, float).reshape(-1, 2, 3)[:, BOX_CORNERS, (0, 1, 2)]
    return Mesh(corners, _BOX_FACES + 8 * np.arange(len(corners))[:, None, None])


def plain_chair_scene() -> Scene:
    """A seat, a back and four legs, facing -Y. Seating someone on it runs every kernel."""
    return Scene("chair", (SceneObject("Chair", boxes(_chair_parts())),))


def loose_chair_scene() -> Scene:
    """The same chair with each part an object. Putting it together runs the kernels that one mesh does not need."""
    return Scene("chair", tuple(SceneObject(f"Part{at}", boxes(part)) for at, part in enumerate(_chair_parts())))


def _chair_parts() -> Floats:
    legs = [((x, y, 0.0), (x + _CHAIR_LEG, y + _CHAIR_LEG, _CHAIR_SEAT[0][2])) for x in _LEGS_AT for y in _LEGS_AT]
    return np.array([_CHAIR_SEAT, _CHAIR_BACK, *legs])


def standing_box(size: Floats) -> Mesh:
    """A box with its origin in the middle of its base."""
    return boxes(size * [(-0.5, -0.5, 0.0), (0.5, 0.5, 1.0)])
