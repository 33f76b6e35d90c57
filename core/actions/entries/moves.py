"""A way in is a few moves, each a curve that begins on the last one's final frame."""

from enum import Enum
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...plan.track import Track
from ..ways.shapes import Curve


class Wording(NamedTuple):
    """A stage's name, and the setting that has its prompt."""

    stage: str
    prompt: str


class Kind(Enum):
    """What a move is called on the way in, and when it is played backwards on the way out."""

    STEP = Wording("step in", "prompts.step_in"), Wording("step out", "prompts.step_out")
    SIDESTEP = Wording("sidestep", "prompts.sidestep"), Wording("sidestep out", "prompts.sidestep_out")
    PULL = Wording("pull", "prompts.pull"), Wording("push in", "prompts.push_in")
    LOWER = Wording("", ""), Wording("", "")  # the interactions' own phases
    SLIDE = Wording("slide in", "prompts.slide_in"), Wording("slide out", "prompts.slide_out")
    SCOOT = Wording("scoot", "prompts.scoot"), Wording("scoot back", "prompts.scoot_back")
    EASE = Wording("settle", ""), Wording("sit up", "prompts.sit_up")  # the style has the prompt for the way in

    @property
    def is_upright(self) -> bool:
        return self in (Kind.STEP, Kind.SIDESTEP, Kind.PULL)


class Move(NamedTuple):
    """`chair` (T, 3) is the chair's station on each frame."""

    kind: Kind
    curve: Curve
    chair: Floats
    hand: str | None = None
    """The one that has the chair, from the frame `grips_at` to the end."""
    grips_at: int = 0

    @classmethod
    def beside_chair(cls, kind: Kind, curve: Curve, chair_station: Floats) -> "Move":
        """One during which the chair stands still."""
        return cls(kind, curve, np.tile(chair_station, (len(curve.track), 1)))

    @property
    def end(self) -> Track:
        return self.curve.track.rows([-1])

    @property
    def moves_the_chair(self) -> bool:
        return bool(np.ptp(self.chair, axis=0).any())


def joined(curves: list[Curve]) -> Curve:
    """Each begins on the last one's final frame, which is kept once."""
    tracks = [curves[0].track, *(curve.track.rows(np.arange(1, len(curve.track))) for curve in curves[1:])]
    track = Track.joined(tracks)
    track.goals.root.angles[:, 0] = np.unwrap(track.goals.root.angles[:, 0])
    return Curve(track, np.concatenate([curves[0].aloft, *(curve.aloft[1:] for curve in curves[1:])]))
