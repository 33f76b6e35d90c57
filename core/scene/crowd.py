"""Other people, as obstacles that keep still while someone's step is planned."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Ints
from .model import Mesh, Role, SceneObject

ROOM_TO_STAND = 0.62
"""An adult's metres between someone who waits and the hips of someone who passes."""


class Distance(Enum):
    """The metres that are added to a person's skin, on top of what a check allows."""

    AT_REST = 0.012
    IN_PASSING = 0.035
    ON_A_WALK = 0.11  # a route leaves room for the trunk, and this for the swing of an arm


@dataclass(frozen=True, eq=False)
class Bystander:
    """A skin in the world: points and normals (V, 3), and triangles."""

    name: str
    points: Floats
    normals: Floats
    faces: Ints
    _solids: dict[Distance, SceneObject] = field(default_factory=dict)

    @cached_property
    def bounds_world(self) -> Floats:
        most = Distance.ON_A_WALK.value
        return np.array([self.points.min(axis=0) - most, self.points.max(axis=0) + most])

    def solid(self, distance: Distance) -> SceneObject:
        if distance not in self._solids:
            mesh = Mesh(self.points + distance.value * self.normals, self.faces)
            self._solids[distance] = SceneObject(self.name, mesh, role=Role.STAND_IN)
        return self._solids[distance]


@dataclass(frozen=True, eq=False)
class Crowd:
    people: tuple[Bystander, ...] = ()
    expected: tuple[Bystander, ...] = ()
    """Neighbours who are still to come. Only a resting pose leaves room for them."""
    trodden: tuple[Floats, ...] = ()
    """The spots (N, 3) that others pass over, where nobody can stand from the shot's first frame."""
    start_heading: float | None = None
    """Radians from a slot's front: the side on which a free start is preferred."""
    distance: Distance = Distance.IN_PASSING

    def at(self, distance: Distance) -> "Crowd":
        return replace(self, distance=distance) if self.people or self.expected else self

    def leaves_free(self, spot_world: Floats) -> bool:
        """Whether someone could stand there, and be in nobody's way."""
        return all(np.linalg.norm(spots - spot_world, axis=1).min() > ROOM_TO_STAND for spots in self.trodden)

    def solids_within(self, low_world: ArrayLike, high_world: ArrayLike) -> Iterator[SceneObject]:
        people = (*self.people, *(self.expected if self.distance is Distance.AT_REST else ()))
        bounds = np.reshape([person.bounds_world for person in people], (-1, 2, 3))
        meets = ((bounds[:, 0] <= np.asarray(high_world)) & (bounds[:, 1] >= np.asarray(low_world))).all(axis=1)
        return (people[index].solid(self.distance) for index in np.flatnonzero(meets))


NOBODY = Crowd()
