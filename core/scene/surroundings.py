"""The one way to ask what is near a person. It knows ignored objects, moved objects and other people."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Bools, Floats
from ..base.compute import CPU
from .crowd import NOBODY, Crowd, Distance
from .height_map import Grid, cells_taken, height_map
from .model import Scene, SceneObject
from .obstacles import Obstacles

_BELOW_THE_FLOOR = 0.3
_OVER_THE_HEAD = 2.2


@dataclass(frozen=True, eq=False)
class Surroundings:
    """Each method that narrows or moves returns new surroundings. A name stands for an object's whole family."""

    scene: Scene
    device: str = CPU
    left_out: frozenset[str] = frozenset()
    kept: frozenset[str] | None = None
    """If given, nothing else counts."""
    likeliest: frozenset[str] = frozenset()
    """Queries ask these first, since each is bounded by the best hit before it."""
    crowd: Crowd = NOBODY

    def without(self, *names: str) -> "Surroundings":
        """A name that the scene lacks is passed over, since an override may outlive its object."""
        return replace(self, left_out=self.left_out | self.family(*names))

    def without_parts(self, parts: Iterable[SceneObject]) -> "Surroundings":
        """Just these objects go, and not what hangs from them."""
        return replace(self, left_out=self.left_out | {part.name for part in parts})

    def only(self, *names: str) -> "Surroundings":
        """These count even if they were ignored, as what a person holds or sits on does."""
        return replace(self, left_out=frozenset(), kept=self.family(*names))

    def only_parts(self, parts: Iterable[SceneObject]) -> "Surroundings":
        return replace(self, left_out=frozenset(), kept=frozenset(part.name for part in parts))

    def keeping(self, distance: Distance) -> "Surroundings":
        """From other people."""
        return replace(self, crowd=self.crowd.at(distance))

    def without_people(self) -> "Surroundings":
        """For feeling out furniture, since a neighbour's thigh is no armrest."""
        return replace(self, crowd=NOBODY)

    def with_neighbours(self, furniture: Obstacles, reach: float) -> Obstacles:
        """Obstacles from `without_people`, and after them the people whom a resting pose must keep clear of."""
        middle = furniture.frame_to_world[:3, 3]
        people = list(self.crowd.at(Distance.AT_REST).solids_within(middle - reach, middle + reach))
        return Obstacles([*furniture.objects, *people], furniture.frame_to_world, self.device) if people else furniture

    def expecting(self, name: str) -> "Surroundings":
        """For work on one object, which most queries will hit."""
        return replace(self, likeliest=self.family(name))

    def with_object_at(self, name: str, object_to_world: Floats) -> "Surroundings":
        return replace(self, scene=self.scene.with_object_at(name, object_to_world))

    def family(self, *names: str) -> frozenset[str]:
        """A door's has all that rides on it."""
        return frozenset(member for name in names if name in self.scene for member in self.scene.swept_with(name))

    def counts(self, item: SceneObject) -> bool:
        """Whether an object is among these surroundings, just as it is."""
        is_wanted = item.name not in self.left_out and (self.kept is None or item.name in self.kept)
        return is_wanted and item.name in self.scene and self.scene[item.name] is item

    def solids(self, low_world: ArrayLike = -np.inf, high_world: ArrayLike = np.inf) -> list[SceneObject]:
        """Those whose boxes meet a box."""
        near = filter(self.counts, self.scene.solids_within(low_world, high_world))
        is_crowded = self.crowd is not NOBODY and self.kept is None
        people = self.crowd.solids_within(low_world, high_world) if is_crowded else ()
        return [*sorted(near, key=lambda item: item.name not in self.likeliest), *people]

    def solids_around(self, spots_world: ArrayLike, reach: float) -> list[SceneObject]:
        """Those that a person could touch who is within reach of some spots (..., 3) of the floor."""
        spots = np.reshape(spots_world, (-1, 3))
        low = spots.min(axis=0) - np.array([reach, reach, _BELOW_THE_FLOOR])
        return self.solids(low, spots.max(axis=0) + np.array([reach, reach, _OVER_THE_HEAD]))

    def obstacles(
        self, frame_to_world: Floats, low_world: ArrayLike = -np.inf, high_world: ArrayLike = np.inf
    ) -> Obstacles:
        """What lies in a box, ready for queries in a frame near it."""
        return Obstacles(self.solids(low_world, high_world), frame_to_world, self.device)

    def near(self, frame_to_world: Floats, points_world: ArrayLike, reach: float) -> Obstacles:
        """What is within reach of any of some points (..., 3)."""
        points = np.reshape(points_world, (-1, 3))
        return self.obstacles(frame_to_world, points.min(axis=0) - reach, points.max(axis=0) + reach)

    def around(self, frame_to_world: Floats, reach: float, spots_world: ArrayLike | None = None) -> Obstacles:
        """`solids_around` some spots, or the frame's origin, ready for queries in that frame."""
        solids = self.solids_around(frame_to_world[:3, 3] if spots_world is None else spots_world, reach)
        return Obstacles(solids, frame_to_world, self.device)

    def heights(self, grid: Grid, bottom: float, top: float, exact_from: float = -np.inf) -> Floats:
        """The `height_map` between two heights of the grid's frame."""
        return height_map(self.solids(*grid.bounds_world(bottom, top)), grid, bottom, top, exact_from)

    def cells_taken(self, grid: Grid, bottom: float, top: float) -> Bools:
        return cells_taken(self.solids(*grid.bounds_world(bottom, top)), grid, bottom, top)


def obstacles_of_parts(parts: Iterable[SceneObject], frame_to_world: Floats, device: str = CPU) -> Obstacles:
    """Just these solids, apart from any scene: a piece that a finder studies, or a chair where it might be put."""
    return Obstacles(list(parts), frame_to_world, device)
