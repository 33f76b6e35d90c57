"""A person's poses at 30 frames a second, and the objects that move along."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..base.arrays import Floats
from ..body.poses import Poses


@dataclass(frozen=True, eq=False)
class Motion:
    """In the world, unless a name says otherwise. `objects` has each one's matrix (T, 4, 4) on every frame."""

    poses: Poses
    objects: Mapping[str, Floats] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.poses)

    def transformed(self, a_to_b: Floats) -> "Motion":
        return Motion(self.poses.transformed(a_to_b), {name: a_to_b @ path for name, path in self.objects.items()})
