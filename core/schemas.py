"""The three layers between an object and Kimodo, as plain immutable data.

Object sockets say where an object can be used. A binding rule turns them into keyframe targets, which say where the
body goes. A constraint bundle ties those to frames. Lengths are metres.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .base.arrays import Floats, Vec3, unit, vec3
from .base.coordinates import Frame, transform_directions, transform_points

ANCHORS = {
    "sit": "seat_center",
    "stand": "seat_center",
    "pickup": "grasp_center",
    "place": "support_surface_center",
    "carry": "carry_destination",
}
"""For each action, the socket that a slot cannot do without, and that its regions move with."""
START = "start_point"
PINNABLE = ("pelvis", "left_foot", "right_foot", "left_hand", "right_hand")


class KimodoType(StrEnum):
    """Kimodo's native constraint types."""

    ROOT_2D = "root2d"
    FULL_BODY = "fullbody"
    END_EFFECTOR = "end-effector"
    LEFT_HAND = "left-hand"
    RIGHT_HAND = "right-hand"
    LEFT_FOOT = "left-foot"
    RIGHT_FOOT = "right-foot"


@dataclass(frozen=True)
class ObjectSocket:
    """A point on or near an object. `front` is the way that a user of it faces.

    `radius` makes it a region. It is in metres in every frame: scaling a chair does not scale the person.
    """

    position: Vec3
    front: Vec3 | None = None
    radius: float | None = None
    frame: Frame = Frame.OBJECT

    def to_world(self, object_to_world: Floats) -> "ObjectSocket":
        return self if self.frame is Frame.WORLD else self._moved(object_to_world, Frame.WORLD)

    def to_object(self, object_to_world: Floats) -> "ObjectSocket":
        return self if self.frame is Frame.OBJECT else self._moved(np.linalg.pinv(object_to_world), Frame.OBJECT)

    def _moved(self, matrix: Floats, frame: Frame) -> "ObjectSocket":
        front = None if self.front is None else vec3(unit(transform_directions(matrix, self.front)))
        return replace(self, position=vec3(transform_points(matrix, self.position)), front=front, frame=frame)


Sockets: TypeAlias = Mapping[str, ObjectSocket]


@dataclass(frozen=True)
class KeyPose:
    """A whole pose, relative to a slot's main socket: +X left, +Y up, +Z along its front."""

    skeleton: str
    root_position: Vec3
    rotation_vectors: tuple[Vec3, ...]


@dataclass(frozen=True)
class Overrides:
    """What a user has decided for one slot. The export records it."""

    pins: Mapping[str, Vec3] = field(default_factory=dict)
    """Object-local positions that any of `PINNABLE` must take."""
    ignored_obstacles: tuple[str, ...] = ()
    limits: Mapping[str, float] = field(default_factory=dict)
    """By a criterion's code, or by `code:part`. They win over the limits in the settings."""
    stage_frames: Mapping[str, int] = field(default_factory=dict)
    """How many frames a step takes, by its name."""
    key_pose: KeyPose | None = None
    """Checked and used as it is, in place of a search."""
    mass: float | None = None
    """Kilograms, for an object that is picked up. Without it the scene's serves, or a guess from the size."""
    carried: str | None = None
    """For a slot that needs something in the hands: the object to fetch first."""
    path: tuple[Vec3, ...] = ()
    """Object-local points of the walk, which is checked and not planned. A start point wins over it."""
    accept_anyway: tuple[str, ...] = ()
    """Failures that do not reject the slot, each as `code:obstacle` or `code:`. `*` stands for any."""
    firmness: float | None = None
    """A seat cushion's Young's modulus in pascals. Without it the seat is rigid."""


@dataclass(frozen=True)
class Slot:
    """One place where one person can perform an action on an object."""

    action: str
    object: str
    name: str
    sockets: Sockets
    alternatives: tuple[Sockets, ...] = ()
    """Other ways to use the same place, such as the far side of a bench, tried in order if `sockets` fails."""
    tags: tuple[str, ...] = ()
    enabled: bool = True
    confidence: float = 1.0
    source: str = "artist"
    """`artist`, `metadata` or `geometry`."""
    overrides: Overrides = Overrides()

    @property
    def anchor(self) -> str:
        return ANCHORS[self.action]

    @property
    def id(self) -> str:
        return f"{self.action}:{self.object}:{self.name}"


class Proposal(NamedTuple):
    """The slots found on a piece of furniture or, if there are none, why not."""

    slots: tuple[Slot, ...]
    refusal: str | None


@dataclass(frozen=True)
class KeyframeTarget:
    """Where one joint goes, and the Kimodo type that carries it."""

    joint: str
    position: Vec3
    kimodo_type: KimodoType
    heading: Vec3 | None = None
    frame: Frame = Frame.WORLD


@dataclass(frozen=True)
class Contact:
    """A body part touches an object, or the floor if `object` is None, from a share of the way through the action."""

    part: str
    object: str | None
    start: float = 1.0


@dataclass(frozen=True, eq=False)
class SmartObjectBinding:
    """A slot bound to a body: its sockets in the world, and the targets and contacts that follow from them."""

    slot: Slot
    sockets: Sockets
    targets: Mapping[str, KeyframeTarget]
    contacts: tuple[Contact, ...]
    moved: Mapping[str, Floats] = field(default_factory=dict)
    """Objects that are somewhere else by the key pose, with their matrices."""
    findings: Mapping[str, Any] = field(default_factory=dict)
    """What was worked out on the way, as entries for the export."""


@dataclass(frozen=True)
class Stage:
    """One prompt of a clip."""

    name: str
    prompt: str
    first_frame: int
    frame_count: int

    @property
    def last_frame(self) -> int:
        return self.first_frame + self.frame_count - 1


@dataclass(frozen=True, eq=False)
class PrimitiveConstraintBundle:
    """A binding tied to frames: the content of Kimodo's two input files, and the way back to the world."""

    binding: SmartObjectBinding
    stages: tuple[Stage, ...]
    key_frame: int
    constraints: tuple[Mapping[str, Any], ...]
    meta: Mapping[str, Any]
    kimodo_to_world: Floats
