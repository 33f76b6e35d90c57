"""How a door or a drawer moves: about a hinge, or along a slide."""

from dataclasses import dataclass, replace
from enum import StrEnum
from math import tau

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Vec3, unit, vec3
from ..base.coordinates import transform_directions, transform_points
from ..base.rotations import from_vectors, vectors_of


class JointKind(StrEnum):
    HINGE = "hinge"
    SLIDE = "slide"


_PLAY = {JointKind.HINGE: np.radians(10), JointKind.SLIDE: 0.03}


@dataclass(frozen=True)
class Joint:
    """It belongs to the object that moves, and its pivot and axis are in that object's frame.

    A value is radians about the axis by the right-hand rule, or metres along it. Zero is shut, and more is more open.
    """

    kind: JointKind
    pivot: Vec3
    axis: Vec3
    range: tuple[float, float]
    """It begins below zero only for a part that opens either way."""
    value: float = 0.0
    """Where the scene has it, which is not zero for a door that is modelled ajar."""
    riders: tuple[str, ...] = ()
    """Objects that move with it without hanging from it, such as a drawer's box and handle."""
    source: str = "geometry"
    """`artist`, `file`, `origin`, `geometry`, or `guess` for a bare front with no sign of how it opens."""

    def pivot_world(self, object_to_world: Floats) -> Floats:
        return transform_points(object_to_world, self.pivot)

    def axis_world(self, object_to_world: Floats) -> Floats:
        """A mirrored door swings the other way round."""
        is_reversed = self.kind is JointKind.HINGE and np.linalg.det(object_to_world[:3, :3]) < 0
        return unit(transform_directions(object_to_world, self.axis)) * (-1 if is_reversed else 1)

    def transformed(self, a_to_b: Floats) -> "Joint":
        """The same joint, with its pivot and axis in another frame."""
        return replace(self, pivot=vec3(self.pivot_world(a_to_b)), axis=vec3(self.axis_world(a_to_b)))

    def moves_world(self, object_to_world: Floats, values: ArrayLike) -> Floats:
        """The rigid moves (..., 4, 4) of the world that take the part from where it is to some values (...)."""
        changes = np.asarray(values, float) - self.value
        along = changes[..., None] * self.axis_world(object_to_world)
        moves = np.tile(np.eye(4), (*changes.shape, 1, 1))
        if self.kind is JointKind.SLIDE:
            moves[..., :3, 3] = along
            return moves
        pivot = self.pivot_world(object_to_world)
        moves[..., :3, :3] = from_vectors(along)
        moves[..., :3, 3] = pivot - moves[..., :3, :3] @ pivot
        return moves

    def value_after(self, object_to_world: Floats, move_world: Floats) -> float:
        """The inverse of `moves_world`, with a turn counted as near to the middle of the range as it can be."""
        axis = self.axis_world(object_to_world)
        if self.kind is JointKind.SLIDE:
            return self.value + float(move_world[:3, 3] @ axis)
        value = self.value + float(vectors_of(move_world[:3, :3]) @ axis)
        return value + tau * round((sum(self.range) / 2 - value) / tau)


def joint_within(kind: JointKind, pivot: Vec3, axis: Vec3, limits: tuple[float, float], value: float) -> Joint | None:
    """From limits and a value as a file counts them. None if they leave it no room.

    It is shut at the file's zero, or at the limit nearest to that, and opens towards the further limit. A little room
    on the other side is only play.
    """
    low, high = map(float, limits)
    if not low < high:
        return None
    shut = min(max(0.0, low), high)
    sign = 1.0 if high - shut >= shut - low else -1.0
    least, most = sorted((sign * (low - shut), sign * (high - shut)))
    value = sign * (float(value) - shut) + 0.0
    if -least < min(_PLAY[kind], most / 2):
        least = max(least, min(value, 0.0))
    return Joint(
        kind=kind,
        pivot=pivot,
        axis=vec3(sign * np.array(axis) + 0.0),
        range=(least + 0.0, most),
        value=value,
        source="file",
    )
