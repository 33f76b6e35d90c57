"""How fingers hold a thing, for the search that places a hand and for the motion that shows it."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, unit
from ..body.hands import Hand

_OPEN = np.radians([(4, -12, -10, -10), (0, -12, -8, -10), (-3, -10, -14, -10), (-6, -10, -3, -8)])
_THUMB_OPENS_BY = np.radians([0, -14, -8, -10])
_SQUEEZING = np.radians([(84, -35, 5, 8), (4, 12, 22, 11), (1, 14, 26, 13), (-2, 18, 28, 14), (-5, 24, 38, 19)])
_HOOKED = np.radians([(15, -20, 5, 10), (3, 15, 50, 25), (1, 18, 52, 26), (-2, 22, 50, 25), (-5, 30, 55, 27)])
_SPREAD = np.radians([(16, -30, 0, 0), (9, 0, 0, 0), (2, 0, 0, 0), (-5, 0, 0, 0), (-13, 0, 0, 0)])
_IS_THUMB = np.array([[True], [False], [False], [False], [False]])
_THUMB_PUSHES_ACROSS = 0.15


class FingerHold(NamedTuple):
    """The bends (5, 4) that fingers keep if they find nothing, and the ways (..., 5, 3) that their tips push.

    Leaving those bends by a radian costs `stiffness`.
    """

    wishes: Floats
    presses: Floats
    stiffness: float


def hold_of(hand: Hand, across: Floats | None, is_on_a_handle: bool) -> FingerHold:
    """In the wrist's frame. Of two hands, each pushes towards the other, which is `across` (..., 3).

    One hand hooks its fingers through a handle, with the thumb on top, or else squeezes between thumb and fingers.
    """
    if across is not None:
        return FingerHold(_SPREAD, np.where(_IS_THUMB, 0.0, unit(across)[..., None, :]), stiffness=12.0)
    if is_on_a_handle:
        return FingerHold(_HOOKED, np.where(_IS_THUMB, -hand.thumbward, -hand.ahead), stiffness=14.0)
    squeeze = unit(hand.ahead - _THUMB_PUSHES_ACROSS * hand.thumbward)
    return FingerHold(_SQUEEZING, np.where(_IS_THUMB, squeeze, -squeeze), stiffness=3.0)


def opened(grips: Floats) -> Floats:
    """The hands (N, 5, 4) that are about to take some grips. The thumb is on its side of the thing already."""
    bends = np.array(grips)
    bends[:, 0] += _THUMB_OPENS_BY
    bends[:, 1:] = _OPEN
    return bends
