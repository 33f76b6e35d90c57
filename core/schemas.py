"""Sockets, slots and targets, as plain immutable data.

Object sockets say where an object can be used. An interaction binds them to keyframe targets, which say where the body
goes. Lengths are metres.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .base.arrays import Floats, Vec3, unit, vec3
from .base.coordinates import Frame, transform_directions, transform_points
from .interactions.catalogue import interaction_named
from .interactions.contact import Contact
from .interactions.interaction import Interaction

START = "start_point"
CHEST = "chest"
GAZE = "gaze"
"""Its pin is the point that the person looks at."""
MIDDLE_JOINTS: Mapping[str, str] = {
    "left_knee": "left_foot",
    "right_knee": "right_foot",
    "left_elbow": "left_hand",
    "right_elbow": "right_hand",
}
"""Each knee and elbow, with its limb."""
PINNABLE = ("pelvis", "left_foot", "right_foot", "left_hand", "right_hand", *MIDDLE_JOINTS, CHEST, GAZE)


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

    def moved_by(self, move: Floats) -> "ObjectSocket":
        """Within its own frame."""
        return self._moved(move, self.frame)

    def _moved(self, matrix: Floats, frame: Frame) -> "ObjectSocket":
        front = None if self.front is None else vec3(unit(transform_directions(matrix, self.front)))
        return ObjectSocket(vec3(transform_points(matrix, self.position)), front, self.radius, frame)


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
    side: str = ""
    """The only side that a seat is entered from: `front`, or the sitter's `left` or `right`."""
    style: str = ""
    """One of the interaction's styles, as `legs_crossed` or `legs_crossed:mirrored`. It wins over the settings'."""
    variation: int = 0
    """Another number gives the same style with other small habits: where the head turns and the hands and feet lie."""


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
    def interaction(self) -> Interaction:
        return interaction_named(self.action)

    @property
    def anchor(self) -> str:
        """The socket that the others move with. A step that is done on the spot keeps the last slot's sockets."""
        anchor = self.interaction.anchor
        return next(iter(self.sockets), "") if anchor is None else anchor.name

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
    anchor_as_found: Vec3 | None = None
    """Where the scene has the main socket, if the person moves it along with a chair."""
