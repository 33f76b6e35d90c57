"""A mannequin's surface: smooth, rigid segments wrapped around the collision spheres.

What is drawn is therefore what is checked, give or take the dips between spheres.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial import ConvexHull

from ..arrays import Floats, Ints, unit
from .pose import Pose
from .skeleton import Skeleton

_SOFTNESS = 0.045  # of a segment's mean radius; rounds the flats that a plain hull would have


@dataclass(frozen=True, eq=False)
class Figure:
    """Vertices and normals (V, 3), each in the frame of the joint (V,) that carries it, and triangles (F, 3)."""

    vertices: Floats
    normals: Floats
    joints: Ints
    faces: Ints

    def posed(self, pose: Pose) -> tuple[Floats, Floats]:
        """Vertices and normals in the pose's frame."""
        turns = pose.global_rotations[self.joints]
        vertices = pose.positions[self.joints] + np.einsum("vij,vj->vi", turns, self.vertices)
        return vertices, np.einsum("vij,vj->vi", turns, self.normals)


@cache
def figure_of(skeleton: Skeleton, vertices_a_segment: int = 420) -> Figure:
    directions, faces = _globe(vertices_a_segment)
    segments = list(_segments(skeleton))
    vertices = []
    for _, centres, radii in segments:
        reach = directions @ centres.T + radii
        weights = np.exp((reach - reach.max(axis=1, keepdims=True)) / (_SOFTNESS * radii.mean()))
        weights /= weights.sum(axis=1, keepdims=True)
        vertices.append(weights @ centres + (weights @ radii)[:, None] * directions)
    return Figure(
        np.concatenate(vertices),
        np.tile(directions, (len(segments), 1)),
        np.repeat([joint for joint, *_ in segments], len(directions)),
        np.concatenate([faces + number * len(directions) for number in range(len(segments))]),
    )


def _segments(skeleton: Skeleton) -> Iterator[tuple[int, Floats, Floats]]:
    """Sets of spheres that are each about convex."""
    spheres = skeleton.spheres
    limbs = {
        joint: (name, limb) for name, limb in skeleton.limbs.items() for joint in (limb.upper, limb.lower, limb.end)
    }
    for joint in np.unique(spheres.joints).tolist():
        centres, radii = spheres.centres[spheres.joints == joint], spheres.radii[spheres.joints == joint]
        name, limb = limbs.get(joint, ("", None))
        if limb is not None and joint != limb.end:  # a ball at the next joint closes the gap when that bends
            child = limb.lower if joint == limb.upper else limb.end
            ball = 0.88 * radii[np.linalg.norm(centres - skeleton.offsets[child], axis=1).argmin()]
            centres, radii = np.r_[centres, [skeleton.offsets[child]]], np.r_[radii, ball]
        if limb is not None and joint == limb.end and name.endswith("hand"):
            yield from ((joint, centres[part], 0.85 * radii[part]) for part in _palm_fingers_thumb(centres, limb.ahead))
        else:
            yield joint, centres, radii


def _palm_fingers_thumb(centres: Floats, ahead: tuple[float, float, float]) -> list[np.ndarray]:
    along, length = centres @ ahead, (centres @ ahead).max()
    thumb = (centres[:, 2] > 0.15 * length) & (centres[:, 1] < -0.12 * length)
    spans = ((-1.0, 0.62), (0.45, 0.85), (0.72, 1.1))
    parts = [~thumb & (along > first * length) & (along < last * length) for first, last in spans]
    return [part for part in (*parts, thumb | ((along < 0.3 * length) & (centres[:, 2] > 0))) if part.any()]


def _globe(count: int) -> tuple[Floats, Ints]:
    """Evenly spread directions, and outward triangles between them."""
    steps = np.arange(count) + 0.5
    heights, turns = 1 - 2 * steps / count, np.pi * (1 + 5**0.5) * steps
    directions = unit(np.c_[np.sqrt(1 - heights**2) * np.cos(turns), heights, np.sqrt(1 - heights**2) * np.sin(turns)])
    faces = ConvexHull(directions).simplices
    inward = np.linalg.det(directions[faces]) < 0
    return directions, np.where(inward[:, None], faces[:, ::-1], faces)
