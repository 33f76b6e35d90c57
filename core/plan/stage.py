"""The pieces of a timeline: stretches of frames, and keys on frames. All are in the world."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..body.pose import Pose
from ..body.skeleton import LIMBS

ARRIVES_AT = 0.88
"""A person comes to rest this far through a stage, so that the next stage starts from stillness."""
EVERY_PART = ("pelvis", *LIMBS)
HIPS_AND_FEET = EVERY_PART[:3]
ROOT_KEY_EVERY = 3  # frames
SHORTEST_MOVE = 10
LONGEST_MOVE = 295


@dataclass(frozen=True)
class Stage:
    """A stretch of a clip that one prompt describes."""

    name: str
    prompt: str
    first_frame: int
    frame_count: int

    @property
    def last_frame(self) -> int:
        return self.first_frame + self.frame_count - 1


class RootKey(NamedTuple):
    frame: int
    position: Floats
    front: Floats


class PoseKey(NamedTuple):
    """A pose on a frame. Unless it `is_whole`, a motion has to match only its `parts`."""

    frame: int
    pose: Pose
    parts: tuple[str, ...] = EVERY_PART
    is_whole: bool = True


class ObjectKey(NamedTuple):
    """`frame` may lie between two frames."""

    frame: float
    object: str
    object_to_world: Floats


def frames_for_a_move(frames: float) -> int:
    """A turn or a phase takes a third of a second at least, and under ten seconds."""
    return int(np.clip(round(frames), SHORTEST_MOVE, LONGEST_MOVE))
