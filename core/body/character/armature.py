"""An armature as plain data. Only the places of its joints count, so bone roll and tails make no difference."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import SmartSocketsError, UnknownNameError
from ...base.input_limits import MAX_BONES, MAX_COORDINATE, check_count

BONES_A_VERTEX = 4
NO_ARMATURE = "it has no armature; a character's file needs its skin and its bones"


@dataclass(frozen=True, eq=False)
class Skin:
    """Vertices (V, 3) at rest, triangles (F, 3), and the bones (V, 4) and weights (V, 4) that move each vertex."""

    points: Floats
    faces: Ints
    bones: Ints
    weights: Floats

    @classmethod
    def of(cls, points: Floats, faces: Ints, bones: Ints, weights: Floats) -> "Skin":
        """From any number of weights a vertex. The strongest come first, and a vertex with none is left out."""
        padding = ((0, 0), (0, BONES_A_VERTEX))
        order = np.argsort(-np.pad(weights, padding), axis=1, kind="stable")[:, :BONES_A_VERTEX]
        bones = np.take_along_axis(np.pad(bones, padding), order, axis=1)
        weights = np.take_along_axis(np.pad(weights, padding), order, axis=1)
        is_kept = weights[:, 0] > 0
        return cls(
            points=points[is_kept],
            faces=(np.cumsum(is_kept) - 1)[faces[is_kept[faces].all(axis=1)]],
            bones=bones[is_kept].astype(int),
            weights=weights[is_kept] / weights[is_kept].sum(axis=1, keepdims=True),
        )

    @classmethod
    def joined(cls, parts: list["Skin"]) -> "Skin | None":
        """None if there is no surface."""
        if not any(len(part.faces) for part in parts):
            return None
        firsts = np.cumsum([0, *(len(part.points) for part in parts)])
        return cls(
            points=np.concatenate([part.points for part in parts]),
            faces=np.concatenate([part.faces + first for part, first in zip(parts, firsts, strict=False)]),
            bones=np.concatenate([part.bones for part in parts]),
            weights=np.concatenate([part.weights for part in parts]),
        )

    @cached_property
    def face_areas(self) -> Floats:
        first, second, third = self.points[self.faces].swapaxes(0, 1)
        return np.asarray(np.linalg.norm(np.cross(second - first, third - first), axis=1) / 2)

    @cached_property
    def vertex_areas(self) -> Floats:
        """A finely modelled face must not outweigh a plain back."""
        return np.bincount(self.faces.ravel(), np.repeat(self.face_areas / 3, 3), len(self.points)).astype(float)


@dataclass(frozen=True, eq=False)
class Armature:
    """Parents come before their children, and a root's is -1. `heads` (B, 3) are the joints at rest, on any axes.

    A bone with no name only marks the end of its parent.
    """

    names: tuple[str, ...]
    parents: tuple[int, ...]
    heads: Floats
    skin: Skin | None = None
    declared: Mapping[str, str] = field(default_factory=dict)
    """The bone map that the file itself gives, as a VRM does."""

    def __post_init__(self) -> None:
        check_count(len(self.names), MAX_BONES, "bones")
        for points in (self.heads, self.heads if self.skin is None else self.skin.points):
            if not (np.abs(points) <= MAX_COORDINATE).all():
                raise SmartSocketsError("its bones or its mesh have positions that are huge or not finite")

    def index(self, name: str) -> int:
        if name not in self.names:
            raise UnknownNameError("bone", name, filter(None, self.names))
        return self.names.index(name)

    def lineage(self, bone: int) -> list[int]:
        """The bone, and then its ancestors."""
        bones = [bone]
        while self.parents[bones[-1]] >= 0:
            bones.append(self.parents[bones[-1]])
        return bones

    def family(self, bone: int) -> list[int]:
        """The bone, and all that hang from it."""
        members = {bone: None}
        for other in range(bone + 1, len(self.parents)):
            if self.parents[other] in members:
                members[other] = None
        return list(members)

    def between(self, first: int, last: int) -> list[int]:
        """The way from one bone to another through their hierarchy. Empty if they have no common ancestor."""
        up = self.lineage(first)
        down = self.lineage(last)
        if up[-1] != down[-1]:
            return []
        top = next(bone for bone in up if bone in down)
        return up[: up.index(top)] + down[down.index(top) :: -1]

    def scaled(self, factor: float) -> "Armature":
        skin = self.skin and replace(self.skin, points=factor * self.skin.points)
        return replace(self, heads=factor * self.heads, skin=skin)
