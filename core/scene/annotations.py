"""What a scene's files say besides its shapes: rooms with their doors, and the user's hints."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats, Vec3, vec3
from ..base.coordinates import level, transform_directions, transform_points

_SUNK_AT_MOST = 0.15
_INSIDE_THE_DOOR = (0.4, 0.22)  # the second is for a door with furniture close behind it
_MOST_DOORS_TRIED = 4


@dataclass(frozen=True)
class Doorway:
    """The middle of a door's threshold, on the wall's inner face, and the way into the room."""

    name: str
    position_world: Vec3
    inward_world: Vec3
    leads_outside: bool


@dataclass(frozen=True, eq=False)
class Room:
    """The unit cube of `box_to_world` is the room from floor to ceiling. Doors that lead outside come first."""

    name: str
    box_to_world: Floats
    doorways: tuple[Doorway, ...] = ()

    def holds(self, point_world: Floats) -> bool:
        """Whether someone who stands on a point is in this room, and not on the storey above."""
        x, y, z = np.linalg.solve(self.box_to_world, np.r_[point_world[:2], point_world[2] + _SUNK_AT_MOST, 1.0])[:3]
        return bool(0 <= x <= 1 and 0 <= y <= 1 and 0 <= z < 1)

    def starts_world(self) -> list[Floats]:
        """Where a walk may begin, just inside a door. The likeliest comes first."""
        return [
            np.add(door.position_world, np.multiply(depth, door.inward_world))
            for door in self.doorways[:_MOST_DOORS_TRIED]
            for depth in _INSIDE_THE_DOOR
        ]

    def transformed(self, world_to_world: Floats) -> "Room":
        doorways = tuple(
            replace(
                door,
                position_world=vec3(transform_points(world_to_world, door.position_world)),
                inward_world=vec3(level(transform_directions(world_to_world, door.inward_world))),
            )
            for door in self.doorways
        )
        return Room(name=self.name, box_to_world=world_to_world @ self.box_to_world, doorways=doorways)


@dataclass(frozen=True)
class Hint:
    """What the user's files say about sitting on an object, in the object's frame. The front's sign is unsettled."""

    object: str
    seat: Vec3
    front: Vec3 | None = None
    standing: Vec3 | None = None
    path: tuple[Vec3, ...] = ()
    is_seat: bool = True
    """False for a task's target, which only picks the nearest of the seats that are found."""
