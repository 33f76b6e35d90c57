"""How fingers hold a thing, for the search that places a hand and for the motion that shows it."""

import numpy as np

from ..base.arrays import Floats, unit
from ..body.hands import FINGERS, Hand

GRIPPING = {
    1: np.radians([(84, -35, 5, 8), (4, 12, 22, 11), (1, 14, 26, 13), (-2, 18, 28, 14), (-5, 24, 38, 19)]),
    2: np.radians([(0, -8, 0, 0), (9, 0, 0, 0), (2, 0, 0, 0), (-5, 0, 0, 0), (-13, 0, 0, 0)]),
}
"""The bends that a finger keeps if it finds nothing to touch, by the number of hands that hold."""
OPEN = np.radians([(20, -25, -8, -12), (4, -12, -10, -10), (0, -12, -8, -10), (-3, -10, -14, -10), (-6, -10, -3, -8)])
"""A hand that is about to take something."""
STIFFNESS = 3.0


def presses_of(hand: Hand, across: Floats | None) -> Floats:
    """The ways (..., 5, 3) that the fingertips push, in the wrist's frame.

    One hand squeezes between its thumb and its fingers. Two push towards each other, which is `across` (..., 3).
    """
    is_thumb = np.array([[name == "thumb"] for name in FINGERS])
    if across is not None:
        return np.where(is_thumb, 0.0, unit(across)[..., None, :])
    squeeze = unit(hand.ahead - 0.15 * hand.thumbward)
    return np.where(is_thumb, squeeze, -squeeze)
