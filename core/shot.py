"""A shot as its director writes it: who is in it, where they start, and what each of them does. Lengths are metres."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .base.codec import Coordinate, Whole
from .base.errors import SmartSocketsError, UnknownNameError, about
from .base.input_limits import MAX_ACTORS, MAX_FRAMES, check_count
from .interactions.catalogue import PAUSES, WAIT, WAIT_FOR, interactions, style_name, walking_interaction
from .schemas import Slot

MOST_STEPS = 24
"""Of one actor."""
LONGEST_STEP = 180.0  # seconds
SLOWEST_WALK = 0.2
FASTEST_WALK = 1.6
_LONGEST_NAME = 63


@dataclass(frozen=True)
class ShotStep:
    """An interaction, a walk to an object or a spot, or a pause. With no `object`, the nearest free one serves."""

    action: str
    object: str = ""
    slot: str = ""
    style: str = ""
    spot: tuple[Coordinate, ...] = ()
    """Where a walk ends, as the world's x and y, and z if the scene has several floors."""
    heading_degrees: float | None = None
    """The way to face there, from +X towards +Y."""
    actor: str = ""
    """Who is waited for."""
    step: Whole = 0
    """The step of theirs that must be over, counted from 1. Zero is their last."""
    seconds: float = 0.0
    """How long it takes. Zero is its natural time."""
    start_frame: Whole = 0
    """It begins no earlier than this frame of the shot."""

    def __str__(self) -> str:
        where = ",".join(f"{number:.2f}" for number in self.spot)
        about = {WAIT: f"{self.seconds:g}", WAIT_FOR: self.actor}.get(self.action, self.object or where)
        return ":".join(filter(None, (self.action, about, self.slot if self.object else "")))

    @property
    def is_a_pause(self) -> bool:
        return self.action in PAUSES

    @property
    def is_a_walk(self) -> bool:
        return self.action == walking_interaction().name

    @property
    def has_a_slot(self) -> bool:
        return self.action in interactions() and interactions()[self.action].anchor is not None

    def require_sound(self) -> None:
        """Raise for what is wrong with it in any scene."""
        if not (self.is_a_pause or self.action in interactions()):
            raise UnknownNameError("action", self.action, [*interactions(), *PAUSES])
        if not 0 <= self.seconds <= LONGEST_STEP or self.start_frame > MAX_FRAMES:
            raise SmartSocketsError(f"a step takes up to {LONGEST_STEP:g} s, and starts by frame {MAX_FRAMES:,}")
        _require_a_place(self.spot, "spot")
        if missing := self._missing:
            raise SmartSocketsError(f"{self.action} needs {missing}")
        given = (name for name in _PARTICULARS if getattr(self, name) != getattr(ShotStep, name))
        if stray := next((name for name in given if name not in self._particulars), None):
            raise SmartSocketsError(f"{self.action} takes no {stray}")
        if self.style:
            style_name(self.style, self.action)

    @property
    def _particulars(self) -> tuple[str, ...]:
        if self.is_a_walk:
            return "object" if self.object else "spot", "heading_degrees"
        if self.has_a_slot:
            return "object", "slot", "style"
        return ("actor", "step") if self.action == WAIT_FOR else ()

    @property
    def _missing(self) -> str | None:
        if self.is_a_walk:
            return None if self.object or self.spot else "an object or a spot"
        if self.has_a_slot:
            is_free_to_choose = not self.slot and interactions()[self.action].leaves.is_resting
            return None if self.object or is_free_to_choose else "an object"
        if self.action == WAIT_FOR:
            return None if self.actor else "an actor"
        return "its seconds" if self.action == WAIT and not self.seconds else None


_PARTICULARS = ("object", "slot", "style", "spot", "heading_degrees", "actor", "step")


@dataclass(frozen=True)
class ShotBody:
    """The settings of these names. One that is not empty replaces all that the scene's settings say of a body."""

    skeleton: str = ""
    humanoid: str | None = None
    body_model: str | None = None
    betas: tuple[Coordinate, ...] = ()
    character: str | None = None
    bones: Mapping[str, str] = field(default_factory=dict)
    rig: str = ""
    """The armature's name, in a file that has several."""
    character_body: str = field(default="", repr=False)

    @property
    def settings(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "rig" and (value or name != "skeleton")}
        return own | {"rest_joints": ()} if self != ShotBody() else {}


@dataclass(frozen=True)
class ShotActor:
    """With no `start`, they begin at a free spot near their first step."""

    name: str
    steps: tuple[ShotStep, ...] = ()
    start: tuple[Coordinate, ...] = ()
    heading_degrees: float | None = None
    """The way that they face at the start. Without it, towards their first step."""
    body: ShotBody = field(default_factory=ShotBody)
    walk_speed: float | None = None

    def require_sound(self) -> None:
        if not self.name.strip() or len(self.name) > _LONGEST_NAME or not self.name.isprintable():
            raise SmartSocketsError(f"an actor's name must be 1 to {_LONGEST_NAME} printable characters")
        if len(self.steps) > MOST_STEPS:
            raise SmartSocketsError(f"{len(self.steps)} steps are past the limit of {MOST_STEPS}")
        if self.walk_speed is not None and not SLOWEST_WALK <= round(self.walk_speed, 5) <= FASTEST_WALK:
            raise SmartSocketsError(f"walk_speed must be from {SLOWEST_WALK} to {FASTEST_WALK} m/s")
        _require_a_place(self.start, "start")


@dataclass(frozen=True)
class Shot:
    """`sockets` replace the scene's own on the same objects, for this shot alone."""

    actors: tuple[ShotActor, ...]
    sockets: tuple[Slot, ...] = ()

    def require_sound(self) -> None:
        """Of the actors. A bad step costs only that step."""
        check_count(len(self.actors), MAX_ACTORS, "actors")
        for actor in self.actors:
            with about(f"the actor {actor.name!r}"):
                actor.require_sound()
        if twice := [name for name, count in Counter(actor.name for actor in self.actors).items() if count > 1]:
            raise SmartSocketsError(f"two actors are named {twice[0]!r}")


def _require_a_place(numbers: tuple[float, ...], field_name: str) -> None:
    if len(numbers) not in (0, 2, 3):
        raise SmartSocketsError(f"the {field_name} must be [x, y] or [x, y, z]")
