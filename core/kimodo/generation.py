"""`generation.json`: what `generate` made a clip's motions from, so that a new prompt or seed outdates them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..base.codec import Whole
from ..base.records import Stamps, all_hold, read_record, write_record
from .names import MOTION_STEM, REPAIRED

_FILE = "generation.json"
_KIMODO_STEMS = (MOTION_STEM, f"{MOTION_STEM}_amass", f"{MOTION_STEM}{REPAIRED}")


@dataclass(frozen=True)
class Generation:
    """The last run of Kimodo on a clip. It has `outputs` or an `error`."""

    inputs: Stamps
    model: str = ""
    outputs: Stamps = ()
    error: str | None = None
    attempts: Whole = 0
    """The runs that gave the clip a motion, so far."""

    @classmethod
    def read(cls, clip: Path) -> "Generation | None":
        return read_record(cls, clip / _FILE)

    def write(self, clip: Path) -> None:
        write_record(self, clip / _FILE)

    def outdated_among(self, clip: Path, motions: Iterable[str]) -> set[str]:
        """Once the inputs have changed: this run's samples, and repaired copies of those or of samples that are gone.

        Motions are named by their paths from the clip's folder.
        """
        if not self.outputs or all_hold(self.inputs, clip):
            return set()
        own = {stamp.file for stamp in self.outputs if stamp.holds_in(clip)}
        samples = {motion: motion.replace(REPAIRED, "") for motion in motions if is_kimodos(motion)}
        return {motion for motion, sample in samples.items() if sample in own or not os.path.lexists(clip / sample)}


def is_outdated(motion: Path, clip: Path | None) -> bool:
    """For the clip that it lies in, unless it is taken for another `clip`."""
    motion = motion.absolute()
    for folder in motion.parents[:2]:
        is_meant = clip is None or os.path.realpath(clip) == os.path.realpath(folder)
        if is_meant and (last := Generation.read(folder)) is not None:
            return bool(last.outdated_among(folder, [motion.relative_to(folder).as_posix()]))
    return False


def is_repaired(motion: str) -> bool:
    return Path(motion).stem.endswith(REPAIRED)


def is_kimodos(motion: str) -> bool:
    """By its name alone, so that a run by hand counts. So does a repaired copy."""
    folder, _, file = motion.rpartition("/")
    return folder == MOTION_STEM if folder else Path(file).stem in _KIMODO_STEMS
