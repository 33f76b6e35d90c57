"""The small habits that tell two people in one style apart. They follow from the seed, the slot and its variation."""

from dataclasses import replace
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ...base.arrays import Floats, vec3
from ...interactions.reference import LimbReference, ReferencePose
from ...schemas import Slot
from .references import SIDES

# The most that a slot's first variation has, in degrees and an adult's metres.
_NECK = (5.0, 16.0, 4.0)
_SPINE = (2.0, 4.0, 1.5)
_FOOT_AHEAD = 0.035
_FOOT_OUT = 0.015
_TOE_OUT = 6.0
_HAND_AHEAD = 0.035
_STRONGER_IN_VARIATIONS = 2.2


class Habits(NamedTuple):
    """Shares of the most, for the bends (3,) and for each side (2,), the left first."""

    neck: Floats
    spine: Floats
    feet_ahead: Floats
    feet_out: Floats
    toes_out: Floats
    hands_ahead: Floats

    @classmethod
    def of(cls, slot: Slot, seed: int, is_seated: bool) -> "Habits":
        """Someone who stands needs their feet where they are, so those move only for a variation."""
        variation = slot.overrides.variation
        random = np.random.default_rng([seed, variation, crc32(slot.id.encode(errors="replace"))])
        strength = _STRONGER_IN_VARIATIONS if variation else 1.0
        neck, spine = strength * random.uniform(-1, 1, (2, 3))
        limbs = strength * random.uniform(-1, 1, (4, 2)) * (is_seated or variation > 0)
        return cls(neck, spine, *limbs)

    def hand_ahead(self, side: str) -> float:
        return _HAND_AHEAD * float(self.hands_ahead[list(SIDES).index(side)])

    def shown_in(self, reference: ReferencePose) -> ReferencePose:
        return replace(
            reference,
            neck=vec3(reference.neck + self.neck * _NECK),
            spine=vec3(reference.spine + self.spine * _SPINE),
            left_foot=self._foot(reference.foot("left"), "left"),
            right_foot=self._foot(reference.foot("right"), "right"),
            left_hand=self._hand(reference.hand("left"), "left"),
            right_hand=self._hand(reference.hand("right"), "right"),
        )

    def _foot(self, made: LimbReference, side: str) -> LimbReference:
        if made.on is not None:
            return made
        own = list(SIDES).index(side)
        shift = (SIDES[side] * _FOOT_OUT * self.feet_out[own], 0.0, _FOOT_AHEAD * self.feet_ahead[own])
        turn = (SIDES[side] * _TOE_OUT * self.toes_out[own], 0.0, 0.0)
        return replace(made, position=vec3(np.add(made.position, shift)), angles=vec3(np.add(made.angles, turn)))

    def _hand(self, made: LimbReference | None, side: str) -> LimbReference | None:
        if made is None or not made.on_lap:
            return made
        return replace(made, position=vec3(np.add(made.position, (0.0, 0.0, self.hand_ahead(side)))))
