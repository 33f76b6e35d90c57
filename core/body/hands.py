"""A hand's fingers. The solver's skeleton has none: it poses a relaxed hand, as Kimodo does.

*Bends* (..., 5, 4) are radians from that relaxed hand, for each of `FINGERS`. The first turns a finger towards the
thumb, or the thumb under the palm, and the other three curl its joints. They mean the same on either side.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, unit
from ..base.coordinates import rigid_matrices
from ..base.rotations import from_vectors

HANDS = ("left_hand", "right_hand")
FINGERS = ("thumb", "index", "middle", "ring", "little")
BONES_A_FINGER = 3
BENDS_A_FINGER = 4
BENDS_SHAPE = (len(HANDS), len(FINGERS), BENDS_A_FINGER)
PHALANGES = len(HANDS) * len(FINGERS) * BONES_A_FINGER
NO_PHALANX = -1

_MOST_OF_A_BONE = 0.9
_THUMB_RANGES = np.radians([(-40, 100), (-76, 25), (-20, 45), (-25, 55)])
_CURL_RANGES = [(-30, 68), (-16, 80), (-24, 48)]
# Relaxed fingers lie side by side, so each may only fan out from the middle.
_SPREADS = {"index": (0, 14), "middle": (-1, 4), "ring": (-9, 0), "little": (-18, 0)}


class Finger(NamedTuple):
    """Its three joints and the end of its skin (4, 3) in the wrist's frame, and its radius (4,) at each.

    A finger of two bones has `hinges` of 2, and its last joint only marks the middle of the second.
    """

    points: Floats
    radii: Floats
    hinges: int = BONES_A_FINGER


@dataclass(frozen=True, eq=False)
class Hand:
    """`fingers` are by the names of `FINGERS`, of which a cartoon lacks some. Axes are in the wrist's frame."""

    fingers: dict[str, Finger]
    ahead: Floats
    up: Floats
    thumbward: Floats

    @cached_property
    def numbers(self) -> list[int]:
        """Of its fingers, among `FINGERS`. Arrays with an axis F have these alone."""
        return [FINGERS.index(name) for name in self.fingers]

    @cached_property
    def points(self) -> Floats:
        """(F, 4, 3)"""
        return np.array([finger.points for finger in self.fingers.values()])

    @cached_property
    def radii(self) -> Floats:
        """(F, 4)"""
        return np.array([finger.radii for finger in self.fingers.values()])

    @cached_property
    def centres(self) -> Floats:
        """As `points`, but each finger ends at the centre of its tip's sphere."""
        last_bones = self.points[:, 3] - self.points[:, 2]
        shares = np.minimum(self.radii[:, 3] / np.linalg.norm(last_bones, axis=1), _MOST_OF_A_BONE)
        centres = np.array(self.points)
        centres[:, 3] -= shares[:, None] * last_bones
        return centres

    @cached_property
    def length(self) -> float:
        """From the wrist along the longest finger."""
        bones = np.linalg.norm(np.diff(self.points, axis=1), axis=2).sum(axis=1)
        return float((np.linalg.norm(self.points[:, 0], axis=1) + bones).max())

    @cached_property
    def axes(self) -> Floats:
        """Of each bend (F, 4, 3), in the relaxed hand."""
        axes = []
        for name, finger in self.fingers.items():
            if name == "thumb":
                first = np.cross(self.up, self.thumbward)
                curl = unit(np.cross(self.thumbward, finger.points[-1] - finger.points[0]))
            else:
                first = np.cross(self.ahead, self.thumbward)
                curl = unit(np.cross(self.up, finger.points[2] - finger.points[0]))
            axes.append([first, curl, curl, curl])
        return np.array(axes)

    @cached_property
    def ranges(self) -> Floats:
        """The least and the most of each bend (F, 4, 2)."""
        ranges = np.array(
            [_THUMB_RANGES if name == "thumb" else np.radians([_SPREADS[name], *_CURL_RANGES]) for name in self.fingers]
        )
        for own, finger in zip(ranges, self.fingers.values(), strict=True):
            own[1 + finger.hinges :] = 0.0
        return ranges

    def moves(self, bends: Floats) -> Floats:
        """How each bone (..., F, 3, 4, 4) moves from the relaxed hand, in the wrist's frame."""
        own = np.clip(bends[..., self.numbers, :], self.ranges[..., 0], self.ranges[..., 1])
        turns = from_vectors(own[..., None] * self.axes)
        pivots = self.points[:, [0, 0, 1, 2]]
        moves = rigid_matrices(turns, pivots - np.einsum("...ab,...b->...a", turns, pivots))
        for bend in range(1, BENDS_A_FINGER):
            moves[..., bend, :, :] = moves[..., bend - 1, :, :] @ moves[..., bend, :, :]
        return moves[..., 1:, :, :]

    def bent(self, bends: Floats) -> Floats:
        """`points` (..., F, 4, 3) after some bends."""
        moves = self.moves(bends)[..., [0, 0, 1, 2], :, :]
        return np.asarray(np.einsum("...ab,...b->...a", moves[..., :3, :3], self.points) + moves[..., :3, 3])

    def scaled(self, factor: float) -> "Hand":
        fingers = {
            name: Finger(factor * finger.points, factor * finger.radii, finger.hinges)
            for name, finger in self.fingers.items()
        }
        return replace(self, fingers=fingers)


def hand_of(limb: str, ahead: Floats, up: Floats, fingers: dict[str, Finger]) -> Hand:
    """The thumb's side follows from which hand it is."""
    thumbward = np.cross(ahead, up) * (1 if limb == HANDS[0] else -1)
    return Hand({name: fingers[name] for name in FINGERS if name in fingers}, ahead, up, thumbward)


def phalanx(limb: str, finger: str, bone: int) -> int:
    """The number of a finger's bone, among those of both hands."""
    return (HANDS.index(limb) * len(FINGERS) + FINGERS.index(finger)) * BONES_A_FINGER + bone


def phalanx_moves(hands: Mapping[str, Hand], bends: Floats) -> Floats:
    """From the bends (T, 2, 5, 4), the move (T, 31, 4, 4) of each `phalanx` in its wrist's frame, and last none."""
    moves = np.tile(np.eye(4), (len(bends), PHALANGES + 1, 1, 1))
    for limb, hand in hands.items():
        own = [phalanx(limb, finger, bone) for finger in hand.fingers for bone in range(BONES_A_FINGER)]
        moves[:, own] = hand.moves(bends[:, HANDS.index(limb)]).reshape(len(bends), -1, 4, 4)
    return moves
