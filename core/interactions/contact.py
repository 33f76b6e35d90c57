"""A part of the body on something. Checks, schedules, simulations, measures and handles all follow from these."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, TypeAlias

from ..base.errors import FieldError
from .sides import other_side

Part: TypeAlias = Literal[
    "pelvis",
    "torso",
    "head",
    "left_foot",
    "right_foot",
    "left_shin",
    "right_shin",
    "left_thigh",
    "right_thigh",
    "left_hand",
    "right_hand",
    "left_forearm",
    "right_forearm",
    "left_arm",
    "right_arm",
]
_LIMB_ENDS = {"thigh": "foot", "shin": "foot", "foot": "foot", "arm": "hand", "forearm": "hand", "hand": "hand"}


class On(StrEnum):
    """What a part touches."""

    FLOOR = "floor"
    OBJECT = "object"  # furniture, which stays where it is
    LOAD = "load"  # the thing that the hands take, hold or put down
    PART = "part"  # a door or a drawer, which moves on its joint
    BODY = "body"  # another part of the same person


class Toward(StrEnum):
    """Where the surface lies, as the person has it. A hand on a load goes by the grasp's sockets instead."""

    DOWN = "down"
    BACK = "back"
    AHEAD = "ahead"
    LEFT = "left"
    RIGHT = "right"
    UP = "up"
    UNDER = "under"  # bedding, whichever way the person is turned on it


_THIGHS = ("left_thigh", "right_thigh")
_NEIGHBOURS_THAT_COUNT = {
    ("pelvis", Toward.DOWN): _THIGHS,
    ("pelvis", Toward.BACK): ("torso", *_THIGHS),  # the edge of a high counter meets the lower back
    ("torso", Toward.BACK): ("pelvis",),
    ("left_shin", Toward.DOWN): ("left_thigh",),  # both make the knee
    ("right_shin", Toward.DOWN): ("right_thigh",),
    ("pelvis", Toward.UNDER): _THIGHS,
    ("left_shin", Toward.UNDER): ("left_foot",),
    ("right_shin", Toward.UNDER): ("right_foot",),
}


@dataclass(frozen=True)
class Contact:
    """An interaction asks for a contact. A solved phase has those that were made, each with its `object`."""

    part: Part
    on: On = On.OBJECT
    toward: Toward = Toward.DOWN
    bears: float = 0.0
    """The least share of the body's weight that it carries. On a load, it is a share of the load's weight."""
    start: float = 1.0
    """It begins this share of the way from a phase's first frame to its pose, and lasts to the phase's end."""
    region: str | None = None
    """The socket whose circle the part stays over."""
    is_optional: bool = False
    """It is made where the furniture offers it, as a backrest or an armrest may."""
    object: str | None = None
    against: Part | None = None
    """The other part, for a contact on the body."""

    def __post_init__(self) -> None:
        if (self.on is On.BODY) != (self.against is not None):
            raise FieldError("against", "must name a part if the contact is on the body, and only then")

    @property
    def mirrored(self) -> "Contact":
        return replace(self, part=other_side(self.part), against=self.against and other_side(self.against))

    @property
    def is_seat(self) -> bool:
        return self.part == "pelvis" and self.toward is Toward.DOWN

    @property
    def is_on_bedding(self) -> bool:
        return self.toward is Toward.UNDER

    @property
    def is_foot(self) -> bool:
        return self.part.endswith("foot")

    @property
    def props_up(self) -> bool:
        """Whether furniture takes weight here, so that the feet need not balance the body alone."""
        return self.on is On.OBJECT and self.bears > 0 and not self.is_foot

    @property
    def limb(self) -> str | None:
        """The limb that has to reach it, by the name of its end."""
        side, _, part = self.part.partition("_")
        return f"{side}_{_LIMB_ENDS[part]}" if part else None

    def body_parts(self, among: Iterable["Contact"]) -> tuple[str, ...]:
        """The parts whose touch counts as this contact. One that has its own contact counts only for that."""
        taken = {other.part for other in among if other.on is not On.BODY}
        neighbours = _NEIGHBOURS_THAT_COUNT.get((self.part, self.toward), ())
        return (self.part, *(part for part in neighbours if part not in taken))
