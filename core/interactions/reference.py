"""A pose as it was made on some furniture, in a form that suits any body.

Lengths are an adult's metres and angles are degrees. The frame stands on the floor under the socket, with +X to the
person's left, +Y up and +Z along the socket's front.
"""

from dataclasses import dataclass, replace
from typing import TypeAlias

Triple: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True)
class LimbReference:
    """An ankle or a wrist. At zero `angles` (yaw, pitch, roll), toes or fingers point ahead and lie flat."""

    position: Triple = (0.0, 0.0, 0.0)
    angles: Triple = (0.0, 0.0, 0.0)
    pole: Triple = (0.0, 0.0, 1.0)
    """Where the knee or elbow points."""
    on_lap: bool = False
    """`position` and `angles` start at the hip joint instead, with +Z along the thigh and +Y out of its top."""

    @property
    def mirrored(self) -> "LimbReference":
        left, up, ahead = self.position
        yaw, pitch, roll = self.angles
        pole = (-self.pole[0], self.pole[1], self.pole[2])
        return replace(self, position=(-left, up, ahead), angles=(-yaw, pitch, -roll), pole=pole)


@dataclass(frozen=True)
class ReferencePose:
    """A right limb that is left out mirrors the left one. A hand with no reference hangs."""

    surface_height: float
    """Of the seat, the counter or the grasp that it was made on."""
    hips: Triple
    left_foot: LimbReference
    pitch: float = 0.0
    """Of the pelvis, forwards."""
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
