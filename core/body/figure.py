"""A mannequin's surface: smooth, rigid segments wrapped around the collision spheres.

What is drawn is therefore what is checked, give or take the dips between spheres.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, unit
from .hands import BONES_A_FINGER, NO_PHALANX, Hand, phalanx, phalanx_moves
from .pose import Pose
from .skeleton import Limb, Skeleton

_SOFTNESS = 0.045  # of a segment's mean radius; rounds the flats that a plain hull would have
_WIDEST_STRIDE_SQUARED = 4  # for each vertex
_ROUNDING = 1e-9
_COARSER_FINGERS = 3
# In hand lengths: ahead, up and to the thumb's side.
_HEEL = np.array([(0.01, -0.01, 0.035), (0.01, -0.01, -0.01), (0.17, -0.04, -0.06), (0.25, -0.04, 0.07)])
_HEEL_RADIUS = 0.11


@dataclass(frozen=True, eq=False)
class Figure:
    """Vertices and normals (V, 3), each in the frame of the joint (V,) that carries it, and triangles (F, 3).

    `parts` (V,) are indices into the skeleton's, and `phalanges` (V,) say which bone of a finger moves a vertex.
    """

    vertices: Floats
    normals: Floats
    joints: Ints
    faces: Ints
    parts: Ints
    phalanges: Ints

    def posed(self, pose: Pose, bends: Floats | None = None) -> tuple[Floats, Floats]:
        """Vertices and normals in the pose's frame. Without `bends` (2, 5, 4), fingers are relaxed."""
        turns = pose.global_rotations[self.joints]
        origins = pose.positions[self.joints]
        if bends is not None:
            own = self.phalanges != NO_PHALANX
            moves = phalanx_moves(pose.skeleton.hands, bends[None])[0, self.phalanges[own]]
            origins[own] += np.einsum("vij,vj->vi", turns[own], moves[:, :3, 3])
            turns[own] = turns[own] @ moves[:, :3, :3]
        return origins + np.einsum("vij,vj->vi", turns, self.vertices), np.einsum("vij,vj->vi", turns, self.normals)


class _Segment(NamedTuple):
    """Spheres that are about convex."""

    joint: int
    part: str
    centres: Floats
    radii: Floats
    phalanx: int = NO_PHALANX


@cache
def figure_of(skeleton: Skeleton, vertices_a_segment: int = 420, has_fingers: bool = False) -> Figure:
    """Without fingers, which a small picture has no use for, every segment has just that many vertices."""
    segments = list(_segments(skeleton, has_fingers))
    globes = [
        _globe(vertices_a_segment if one.phalanx == NO_PHALANX else vertices_a_segment // _COARSER_FINGERS)
        for one in segments
    ]
    counts = [len(directions) for directions, _ in globes]
    vertices = []
    for segment, (directions, _) in zip(segments, globes, strict=True):
        reach = directions @ segment.centres.T + segment.radii
        weights = np.exp((reach - reach.max(axis=1, keepdims=True)) / (_SOFTNESS * segment.radii.mean()))
        weights /= weights.sum(axis=1, keepdims=True)
        vertices.append(weights @ segment.centres + (weights @ segment.radii)[:, None] * directions)
    firsts = np.cumsum([0, *counts[:-1]])
    return Figure(
        vertices=np.concatenate(vertices),
        normals=np.concatenate([directions for directions, _ in globes]),
        joints=np.repeat([segment.joint for segment in segments], counts),
        faces=np.concatenate([faces + first for (_, faces), first in zip(globes, firsts, strict=True)]),
        parts=np.repeat([skeleton.parts.index(segment.part) for segment in segments], counts),
        phalanges=np.repeat([segment.phalanx for segment in segments], counts),
    )


def _segments(skeleton: Skeleton, has_fingers: bool) -> Iterator[_Segment]:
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
        if has_fingers and part in skeleton.hands:
            yield from _fingered(joint, part, skeleton.hands[part]) if joint == skeleton.limbs[part].end else ()
        elif part.endswith("hand"):
            pieces = _palm_fingers_thumb(centres, skeleton.limbs[part], 1 if part.startswith("left") else -1)
            yield from (_Segment(joint, part, centres[piece], 0.85 * radii[piece]) for piece in pieces)
        else:
            yield _Segment(joint, part, centres, radii)


def _fingered(joint: int, limb: str, hand: Hand) -> Iterator[_Segment]:
    """A palm from the wrist to the knuckles, and the capsules that close on things."""
    heel = _HEEL * hand.length @ np.array([hand.ahead, hand.up, hand.thumbward])
    heel_radii = np.full(len(heel), _HEEL_RADIUS * hand.length)
    yield _Segment(
        joint, limb, np.r_[heel, hand.points[:, 0]], np.r_[heel_radii, hand.radii[:, 0].clip(max=heel_radii[0])]
    )
    for name, centres, radii in zip(hand.fingers, hand.centres, hand.radii, strict=True):
        for bone in range(BONES_A_FINGER):
            yield _Segment(joint, limb, centres[bone : bone + 2], radii[bone : bone + 2], phalanx(limb, name, bone))


def _palm_fingers_thumb(centres: Floats, arm: Limb, side: int) -> list[np.ndarray]:
    along, up, inward = (centres @ axis for axis in (arm.ahead, arm.up, side * np.cross(arm.ahead, arm.up)))
    length = along.max()
    thumb = (inward > 0.15 * length) & (up < -0.12 * length)
    spans = ((-1.0, 0.62), (0.45, 0.85), (0.72, 1.1))
    parts = [~thumb & (along > first * length) & (along < last * length) for first, last in spans]
    return [part for part in (*parts, thumb | ((along < 0.3 * length) & (inward > 0))) if part.any()]


@cache
def _globe(count: int) -> tuple[Floats, Ints]:
    """Evenly spread directions, and outward triangles between them."""
    steps = np.arange(count) + 0.5
    heights = 1 - 2 * steps / count
    turns = np.pi * (1 + 5**0.5) * steps
    directions = unit(np.c_[np.sqrt(1 - heights**2) * np.cos(turns), heights, np.sqrt(1 - heights**2) * np.sin(turns)])
    # On this spiral, neighbours lie a Fibonacci number of steps apart. Of their triangles, the hull has the empty ones.
    strides = [1, 1]
    while strides[-1] ** 2 < _WIDEST_STRIDE_SQUARED * count:
        strides.append(strides[-1] + strides[-2])
    shapes = np.unique([(0, one, short + long) for short, long in pairwise(strides) for one in (short, long)], axis=0)
    faces = (np.arange(count)[:, None, None] + shapes).reshape(-1, 3)
    faces = faces[faces[:, 2] < count]
    first, second, third = directions[faces].swapaxes(0, 1)
    normals = np.cross(second - first, third - first)
    depths = (normals * first).sum(axis=1, keepdims=True)
    faces = faces[((depths * normals) @ directions.T).max(axis=1) < (1 + _ROUNDING) * depths[:, 0] ** 2]
    inward = np.linalg.det(directions[faces]) < 0
    return directions, np.where(inward[:, None], faces[:, ::-1], faces)
