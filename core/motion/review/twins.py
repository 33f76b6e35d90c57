"""Beside its NPZ, Kimodo writes the same motion as AMASS, CSV or BVH. Such a twin is no rival in a ranking."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ..files import MotionFile

_SAME_PATH = 0.005  # metres
_SAME_POSES = 0.03  # metres on average, since a CSV holds each of the G1's joints to its hinge
_EVERY = 5  # frames


class Trace(NamedTuple):
    """Enough of a motion to know it again. `joints` are measured from the root."""

    roots: Floats
    joints: Floats
    is_kimodos_npz: bool
    place_doubt: float

    @classmethod
    def of(cls, file: MotionFile) -> "Trace":
        poses = file.poses.rows(slice(None, None, _EVERY))
        return cls(
            roots=poses.root_positions,
            joints=poses.positions - poses.root_positions[:, None],
            is_kimodos_npz=file.is_kimodos_npz,
            place_doubt=file.place_doubt,
        )

    def is_twin_of(self, original: "Trace") -> bool:
        if self.is_kimodos_npz or self.joints.shape != original.joints.shape:
            return False
        shifts = self.roots - original.roots
        return bool(
            np.abs(shifts - shifts[0]).max() < _SAME_PATH
            and np.linalg.norm(shifts[0]) < _SAME_PATH + self.place_doubt
            and np.linalg.norm(self.joints - original.joints, axis=2).mean() < _SAME_POSES
        )


def twins_among(traces: Mapping[Path, Trace]) -> dict[Path, tuple[Path, ...]]:
    """For each of Kimodo's NPZ files, its twins in the same folder. They are told by content, whatever their names."""
    by_folder: dict[Path, list[Path]] = {}
    for path in traces:
        by_folder.setdefault(path.parent, []).append(path)
    return {
        path: tuple(other for other in by_folder[path.parent] if traces[other].is_twin_of(trace))
        for path, trace in traces.items()
        if trace.is_kimodos_npz
    }
