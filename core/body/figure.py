"""A mannequin's surface: smooth, rigid segments wrapped around the collision spheres.

What is drawn is therefore what is checked, give or take the dips between spheres.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.spatial import ConvexHull

from ..base.arrays import Floats, Ints, unit
from .pose import Pose
from .skeleton import Limb, Skeleton

_SOFTNESS = 0.045  # of a segment's mean radius; rounds the flats that a plain hull would have


@dataclass(frozen=True, eq=False)
class Figure:
    """Vertices and normals (V, 3), each in the frame of the joint (V,) that carries it, and triangles (F, 3).

    `parts` (V,) are indices into the skeleton's.
    """

    vertices: Floats
    normals: Floats
    joints: Ints
    faces: Ints
    parts: Ints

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
    for _, _, centres, radii in segments:
        reach = directions @ centres.T + radii
        weights = np.exp((reach - reach.max(axis=1, keepdims=True)) / (_SOFTNESS * radii.mean()))
        weights /= weights.sum(axis=1, keepdims=True)
        vertices.append(weights @ centres + (weights @ radii)[:, None] * directions)
    return Figure(
        np.concatenate(vertices),
        np.tile(directions, (len(segments), 1)),
        np.repeat([joint for joint, *_ in segments], len(directions)),
        np.concatenate([faces + number * len(directions) for number in range(len(segments))]),
        np.repeat([skeleton.parts.index(part) for _, part, *_ in segments], len(directions)),
    )


def _segments(skeleton: Skeleton) -> Iterator[tuple[int, str, Floats, Floats]]:
    """Sets of spheres that are each about convex."""
    spheres = skeleton.spheres
    next_in_limb = {joint: child for limb in skeleton.limbs for joint, child in pairwise(skeleton.joints_of(limb))}
    for (joint, part), members in spheres.clusters().items():
        centres = spheres.centres[members]
        radii = spheres.radii[members]
        if joint in next_in_limb:  # a ball at the next joint closes the gap when that bends
            offset = skeleton.offsets[next_in_limb[joint]]
            ball = 0.88 * radii[np.linalg.norm(centres - offset, axis=1).argmin()]
            centres = np.r_[centres, [offset]]
            radii = np.r_[radii, ball]
        if part.endswith("hand"):
            pieces = _palm_fingers_thumb(centres, skeleton.limbs[part], 1 if part.startswith("left") else -1)
            yield from ((joint, part, centres[piece], 0.85 * radii[piece]) for piece in pieces)
        else:
            yield joint, part, centres, radii


def _palm_fingers_thumb(centres: Floats, arm: Limb, side: int) -> list[np.ndarray]:
    along, up, inward = (centres @ axis for axis in (arm.ahead, arm.up, side * np.cross(arm.ahead, arm.up)))
    length = along.max()
    thumb = (inward > 0.15 * length) & (up < -0.12 * length)
    spans = ((-1.0, 0.62), (0.45, 0.85), (0.72, 1.1))
    parts = [~thumb & (along > first * length) & (along < last * length) for first, last in spans]
    return [part for part in (*parts, thumb | ((along < 0.3 * length) & (inward > 0))) if part.any()]


def _globe(count: int) -> tuple[Floats, Ints]:
    """Evenly spread directions, and outward triangles between them."""
    steps = np.arange(count) + 0.5
    heights = 1 - 2 * steps / count
    turns = np.pi * (1 + 5**0.5) * steps
    directions = unit(np.c_[np.sqrt(1 - heights**2) * np.cos(turns), heights, np.sqrt(1 - heights**2) * np.sin(turns)])
    faces = ConvexHull(directions).simplices
    inward = np.linalg.det(directions[faces]) < 0
    return directions, np.where(inward[:, None], faces[:, ::-1], faces)
