"""What a body rests on and holds, frame by frame, as a plan's contacts say."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.curves import smooth_step
from ..body.hands import HANDS
from ..interactions.contact import On
from ..interactions.phase import ObjectMotion
from ..plan.plan import Actor

_REACHING_FRAMES = 18


class Holds(NamedTuple):
    """Each has a row a frame. Weights run from 0 to 1, and ease between the two."""

    ground: Floats
    """The floor's height in Kimodo's space."""
    seat: Floats
    """How much the hips are on a seat or a bed."""
    bed: Floats
    """How much the legs are up on it too."""
    hands: Floats
    """How much each hand (T, 2) is on furniture or on a load."""
    aloft: Floats
    """How far a load is from the places where it is taken up and put down, so that the carrier chooses its height."""

    @classmethod
    def none(cls, count: int) -> "Holds":
        return cls(
            ground=np.zeros(count),
            seat=np.zeros(count),
            bed=np.zeros(count),
            hands=np.zeros((count, 2)),
            aloft=np.zeros(count),
        )

    @classmethod
    def of(cls, actor: Actor, count: int) -> "Holds":
        frames = np.arange(count)
        holds = cls.none(count)
        if len(actor.route.frames):
            heights = actor.route.positions[:, 2] - actor.kimodo_to_world[2, 3]
            holds.ground[:] = np.interp(frames, actor.route.frames, heights)
        was_seated = was_in_bed = False
        for phase in actor.phases:
            arrived = smooth_step((frames - phase.first_frame) / max(phase.key_frame - phase.first_frame, 1))
            is_in_bed = any(contact.is_on_bedding for contact in phase.contacts)
            is_seated = phase.is_seated or is_in_bed
            holds.seat[:] += (is_seated - was_seated) * arrived
            holds.bed[:] += (is_in_bed - was_in_bed) * arrived
            was_seated = is_seated
            was_in_bed = is_in_bed
            last = count if phase is actor.phases[-1] else phase.last_frame
            for contact in phase.contacts:
                if contact.limb in HANDS and contact.on in (On.LOAD, On.OBJECT, On.PART) and not contact.is_on_bedding:
                    holds._hold(contact.limb, phase.first_frame_of(contact), last)
            if phase.object_motion is ObjectMotion.LIFTED:
                holds.aloft[:] += arrived
            elif phase.object_motion is ObjectMotion.SET_DOWN:
                holds.aloft[:] -= arrived
        for carry in actor.carries:
            for hand in carry.hands:
                holds._hold(hand, carry.first_frame, carry.last_frame)
        return holds._replace(aloft=holds.aloft.clip(0, 1))

    def rows(self, frames: Ints | Sequence[int]) -> "Holds":
        return Holds(*(array[frames] for array in self))

    def _hold(self, hand: str, first: int, last: int) -> None:
        frames = np.arange(len(self.seat))
        weights = smooth_step(1 + np.minimum(frames - first, last - frames) / _REACHING_FRAMES)
        own = self.hands[:, HANDS.index(hand)]
        own[:] = np.maximum(own, weights)
