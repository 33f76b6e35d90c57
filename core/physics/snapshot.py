"""One moment of a clip, with all that a physics engine needs to know about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..base.arrays import Vec3
from ..body.pose import Pose
from ..interactions.contact import Contact
from ..scene.model import Scene

GRAVITY = 9.81


@dataclass(frozen=True)
class Prop:
    """An object that is free to move, with all that hangs from it. `hands` hold it just now."""

    name: str
    mass: float | None
    """A clip of format 1 has it only in its MJCF files."""
    hands: tuple[str, ...] = ()
    is_let_go: bool = False
    """It must stay where it is without the hands."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`scene` has each object where it is at that moment, and `floor` is the height that the person stands at."""

    name: str
    pose: Pose
    scene: Scene
    floor: float = 0.0
    contacts: tuple[Contact, ...] = ()
    props: tuple[Prop, ...] = ()
    sites: Mapping[str, Vec3] = field(default_factory=dict)

    @property
    def is_standing(self) -> bool:
        return bool(self.contacts) and not self.is_lying and all(not contact.is_seat for contact in self.contacts)

    @property
    def is_lying(self) -> bool:
        return any(contact.is_on_bedding for contact in self.contacts)
