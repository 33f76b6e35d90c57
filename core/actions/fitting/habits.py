"""The small habits that tell two people in one style apart. They follow from the seed, the slot and its variation."""

from dataclasses import replace
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ...base.arrays import Floats, vec3
from ...interactions.reference import LimbReference, ReferencePose
from ...interactions.sides import SIDES
from ...scene.model import Scene
from ...scene.pieces import bounds_of
from ...schemas import Slot
from ..situation import Situation

# The most that a slot's first variation has, in degrees and an adult's metres.
_NECK = (5.0, 16.0, 4.0)
_SPINE = (2.0, 4.0, 1.5)
_FOOT_AHEAD = 0.035
_FOOT_OUT = 0.015
_TOE_OUT = 6.0
_HAND_AHEAD = 0.035
_STRONGER_IN_VARIATIONS = 2.2
_HEIGHT_STEP = 0.0137  # metres; no round height lies on the edge of a step


def random_for(scene: Scene | None, slot: Slot, seed: int) -> np.random.Generator:
    """Many rooms have a `Chair`, so its height counts too. Moving it, turning it or dragging a socket does not."""
    family = [] if scene is None else map(scene.__getitem__, scene.family(slot.object))
    parts = [item for item in family if item.mesh is not None]
    height = round(float(np.ptp(bounds_of(parts)[:, 2])) / _HEIGHT_STEP) if parts else 0
    return np.random.default_rng([seed, slot.overrides.variation, crc32(slot.id.encode(errors="replace")), height])


class Habits(NamedTuple):
    """Shares of the most, for the bends (3,) and for each side (2,), the left first."""

    neck: Floats
    spine: Floats
    hands_ahead: Floats
    feet_ahead: Floats
    feet_out: Floats
    toes_out: Floats

    @classmethod
    def of(cls, situation: Situation, has_room: bool) -> "Habits":
        """Someone who stands, or has to get in under a table, has no room. Only a variation moves their body."""
        variation = situation.slot.overrides.variation
        random = random_for(situation.scene, situation.slot, situation.settings.seed)
        strength = situation.settings.sit.habits * (_STRONGER_IN_VARIATIONS if variation else 1.0)
        of_the_body = strength * (has_room or variation > 0)
        neck, spine = random.uniform(-1, 1, (2, 3))
        hands_ahead, *feet = random.uniform(-1, 1, (4, 2))
        return cls(strength * neck, of_the_body * spine, strength * hands_ahead, *(of_the_body * one for one in feet))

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
