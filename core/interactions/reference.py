"""A pose as it was made on some furniture, in a form that suits any body.

Lengths are an adult's metres and angles are degrees. The frame stands on the floor under the socket, with +X to the
person's left, +Y up and +Z along the socket's front.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

from ..base.errors import FieldError
from .sides import other_side

Triple: TypeAlias = tuple[float, float, float]
Bearer: TypeAlias = Literal[
    "left_thigh", "right_thigh", "left_shin", "right_shin", "head", "backrest", "table", "bedding"
]


@dataclass(frozen=True)
class Spot:
    """The point of an object that a hand or a foot touched, in real metres from the socket."""

    point: Triple
    relief: tuple[float, float, float, float, float, float, float, float, float] = (0.0,) * 9
    """How much further off the surface lay, in a square around it. By this a knob or an edge is found again."""


@dataclass(frozen=True)
class LimbReference:
    """An ankle or a wrist. At zero `angles` (yaw, pitch, roll), toes or fingers point ahead and lie flat."""

    position: Triple = (0.0, 0.0, 0.0)
    angles: Triple = (0.0, 0.0, 0.0)
    pole: Triple = (0.0, 0.0, 1.0)
    """Where the knee or elbow points."""
    on_lap: bool = False
    """`position` and `angles` start at the hip joint instead, with +Z along the thigh and +Y out of its top."""

    on: Bearer | None = None
    """All is in the frame of what the limb rests on, and goes wherever that is fitted."""
    middle: Triple | None = None
    """With `on`: the knee or elbow, if that is what rests. `position` then only says which way the limb goes on."""
    is_limp: bool = False
    """With `on`: `angles` count from a straight wrist or a square ankle."""

    origin: Literal["floor", "socket", "shoulder"] = "floor"
    """What `position` counts from. From the socket it is in real metres, and from the shoulder it goes by the arm."""
    spot: Spot | None = None

    def __post_init__(self) -> None:
        if self.on is None and (self.middle is not None or self.is_limp):
            raise FieldError("on", "must say what the limb rests on, for `middle` or `is_limp`")
        if self.on is not None and self.on_lap:
            raise FieldError("on_lap", "cannot go with `on`")
        if self.origin != "floor" and (self.on is not None or self.on_lap):
            raise FieldError("origin", "cannot go with `on` or `on_lap`")
        if self.spot is not None and self.origin != "socket":
            raise FieldError("origin", "must be socket, for a `spot`")

    @cached_property
    def mirrored(self) -> "LimbReference":
        yaw, pitch, roll = self.angles
        return replace(
            self,
            position=_across(self.position),
            angles=(-yaw, pitch, -roll),
            pole=_across(self.pole),
            on=self.on and other_side(self.on),
            middle=self.middle and _across(self.middle),
            spot=self.spot and Spot(_across(self.spot.point)),
        )


@dataclass(frozen=True)
class ReferencePose:
    """A right limb that is left out mirrors the left one. A hand with no reference hangs."""

    surface_height: float
    """Of the seat, the counter or the grasp that it was made on."""
    hips: Triple
    left_foot: LimbReference
    pitch: float = 0.0
    """Of the pelvis, forwards."""
    roll: float = 0.0
    """Of a seated pelvis, to the right. One that lies rolls about its spine, onto its right side."""
    spine: Triple = (0.0, 0.0, 0.0)
    """The bend forwards, the twist to the left and the bend to the right, from the relaxed posture."""
    neck: Triple = (0.0, 0.0, 0.0)
    right_foot: LimbReference | None = None
    left_hand: LimbReference | None = None
    right_hand: LimbReference | None = None
    grip: LimbReference | None = None
    """For a left hand on a load: its angles and pole. The grasp's socket says where it goes."""

    def foot(self, side: str) -> LimbReference:
        return self.left_foot if side == "left" else self.right_foot or self.left_foot.mirrored

    def hand(self, side: str) -> LimbReference | None:
        if side == "left":
            return self.left_hand
        return self.right_hand or (self.left_hand.mirrored if self.left_hand else None)

    @property
    def mirrored(self) -> "ReferencePose":
        left_hand = self.hand("left")
        right_hand = self.hand("right")
        return replace(
            self,
            hips=_across(self.hips),
            roll=-self.roll,
            spine=_bent_across(self.spine),
            neck=_bent_across(self.neck),
            left_foot=self.foot("right").mirrored,
            right_foot=self.left_foot.mirrored,
            left_hand=right_hand and right_hand.mirrored,
            right_hand=left_hand and left_hand.mirrored,
        )


def _across(point: Triple) -> Triple:
    left, up, ahead = point
    return -left, up, ahead


def _bent_across(bend: Triple) -> Triple:
    forwards, twist, sideways = bend
    return forwards, -twist, -sideways
