"""One stage of an interaction: the pose that it ends in, what moves, and the way into it."""

from dataclasses import dataclass
from enum import StrEnum

from ..base.errors import FieldError
from .contact import Contact
from .reference import ReferencePose


class ObjectMotion(StrEnum):
    """What happens to the load during a phase."""

    NONE = "none"
    LIFTED = "lifted"  # from where it rests to where it is carried
    HELD = "held"
    SET_DOWN = "set_down"  # from where it is carried to a free spot by the socket


class Path(StrEnum):
    """How the body gets from one pose to the next."""

    SETTLE = "settle"  # the hips lead, and the furniture takes the weight
    REACH = "reach"  # the hands lead
    FOLLOW = "follow"  # the load leads


@dataclass(frozen=True)
class Way:
    path: Path = Path.REACH
    bows: tuple[float, ...] = (0.0,)
    """Degrees that the trunk bows on the way. Each is tried until one is clear."""
    steps_first: bool = True
    """Whether the feet take their stance before the body moves, or after."""
    is_reversed: bool = False
    """It leaves a pose, as the way into that pose would look if it were played backwards."""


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

    def __post_init__(self) -> None:
        if (self.way.path is Path.FOLLOW) != (self.object_motion is not ObjectMotion.NONE):
            raise FieldError("way.path", "must be follow if the load moves, and only then")
