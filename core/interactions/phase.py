"""One stage of an interaction: the pose that it ends in, what moves, and the way into it."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal

from ..base.errors import FieldError
from .contact import Contact
from .reference import ReferencePose
from .sides import SIDES


class ObjectMotion(StrEnum):
    """What happens to the load, or to a door or a drawer, during a phase."""

    NONE = "none"
    LIFTED = "lifted"  # from where it rests to where it is carried
    HELD = "held"
    SET_DOWN = "set_down"  # from where it is carried to a free spot by the socket
    OPENED = "opened"  # along its joint
    SHUT = "shut"

    @property
    def is_on_a_joint(self) -> bool:
        return self in (ObjectMotion.OPENED, ObjectMotion.SHUT)


class Path(StrEnum):
    """How the body gets from one pose to the next."""

    SETTLE = "settle"  # the hips lead, and the furniture takes the weight
    REACH = "reach"  # the hands lead
    FOLLOW = "follow"  # the load leads
    KNEEL = "kneel"  # the legs lead, down onto one knee after the other, or into a crouch on the toes
    EASE = "ease"  # someone who is seated already moves their limbs, each over whatever is in its way
    SWING = "swing"  # a sitter lifts the legs onto a bed, and turns along it
    RECLINE = "recline"  # and lies back from there

    @property
    def is_on_bedding(self) -> bool:
        return self in (Path.SWING, Path.RECLINE)


@dataclass(frozen=True)
class Way:
    path: Path = Path.REACH
    bows: tuple[float, ...] = (0.0,)
    """Degrees that the trunk bows on the way, or a kneeler's front knee splays. Each is tried until one is clear."""
    steps_first: bool = True
    """Whether the feet take their stance before the body moves, or after."""
    is_reversed: bool = False
    """It leaves a pose, as the way into that pose would look if it were played backwards."""
    hands: tuple[Literal["left_hand", "right_hand"], ...] = ()
    """Those that reach for a place without touching anything there."""


class Need(StrEnum):
    """What a style asks of a seat, besides its contacts."""

    TABLE = "table"
    NO_TABLE = "no_table"
    FLOOR = "floor"  # within reach of the feet


_LEGS = ("thigh", "shin")
MIRRORED = ":mirrored"
"""Ends the name of a style that has its sides swapped."""


def plain_name(text: str) -> str:
    """`legs_crossed` for `Legs Crossed` or `legs-crossed`."""
    return re.sub(r"[\s-]+", "_", text.strip().lower())


@dataclass(frozen=True)
class Style:
    """One pose that a phase may end in. Several references are blended by the height of the surface."""

    name: str
    references: tuple[ReferencePose, ...]
    contacts: tuple[Contact, ...]
    heights: tuple[float, float] = (0.0, 3.0)
    """The surfaces that it suits, for an adult."""
    noun: str = ""
    """In place of the interaction's plain noun."""
    prompt: str = ""
    """In place of the phase's."""
    way: Way | None = None
    """In place of the phase's."""
    is_usual: bool = True
    """Whether it is tried when no style is asked for."""
    needs: tuple[Need, ...] = ()
    after: str = ""
    """The style that the person sits down in first. A phase of its own then leads from there to this one."""
    from_edge: float | None = None
    """The hips come this near to a seat's front edge or, with the back on a backrest, no nearer."""
    sinks: float = 0.0
    """How much deeper the hips go. A raised thigh takes its buttock along, which the pelvis's rigid spheres do not."""

    @property
    def is_seated(self) -> bool:
        return any(contact.is_seat for contact in self.contacts)

    @property
    def is_on_bedding(self) -> bool:
        return any(contact.is_on_bedding for contact in self.contacts)

    @property
    def is_symmetric(self) -> bool:
        return all(one.right_foot is None and one.right_hand is None for one in self.references)

    @property
    def working_limbs(self) -> set[str]:
        """Those that the style is about, which therefore cannot hold a load. A hand on a leg is not."""
        needed = (one for one in self.contacts if not one.is_optional and one.limb is not None)
        limbs = {
            str(one.limb) for one in needed if not (one.part.endswith("hand") and str(one.against).endswith(_LEGS))
        }
        hands = ((side, reference.hand(side)) for side in SIDES for reference in self.references)
        return limbs | {f"{side}_hand" for side, hand in hands if hand is not None and hand.on == "head"}

    @property
    def has_a_leg_on_the_lap(self) -> bool:
        return any(one.part.endswith(_LEGS) and str(one.against).endswith("thigh") for one in self.contacts)

    @property
    def title(self) -> str:
        return self.name.removesuffix(MIRRORED).replace("_", " ").title()

    @property
    def mirrored(self) -> "Style":
        return replace(
            self,
            name=self.name.removesuffix(MIRRORED) if self.name.endswith(MIRRORED) else self.name + MIRRORED,
            references=tuple(reference.mirrored for reference in self.references),
            contacts=tuple(contact.mirrored for contact in self.contacts),
        )


@dataclass(frozen=True)
class Leaving:
    """A phase's stage when it is played backwards."""

    name: str
    prompt: str


@dataclass(frozen=True)
class Phase:
    """With no styles, it ends standing at ease.

    `prompt` may use `{noun}` and `{held}`. It and `seconds` may also name a setting, as `prompts.walk` does.
    """

    name: str
    prompt: str
    seconds: float | str
    styles: tuple[Style, ...] = ()
    way: Way = Way()
    object_motion: ObjectMotion = ObjectMotion.NONE
    low_prompt: str = ""
    """In place of `prompt`, for a grasp near the floor."""
    seated_prompt: str = ""
    """In place of `prompt`, for someone who stays seated. A first phase with none cannot be done from a seat."""
    leaving: Leaving | None = None

    def __post_init__(self) -> None:
        if (self.way.path is Path.FOLLOW) != (self.object_motion is not ObjectMotion.NONE):
            raise FieldError("way.path", "must be follow if the load moves, and only then")
        first_styles = [style.name for style in self.styles if style.is_seated and not style.after]
        for number, style in enumerate(self.styles):
            if style.after and style.after not in first_styles:
                raise FieldError(f"styles[{number}].after", "must name a seated style that comes after none")

    def style_named(self, name: str) -> Style | None:
        """As users write it. It may end in `:mirrored`."""
        name = plain_name(name)
        style = next((style for style in self.styles if style.name == name.removesuffix(MIRRORED)), None)
        return style.mirrored if style and name.endswith(MIRRORED) else style
