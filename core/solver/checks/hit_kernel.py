"""How a check that is a kernel runs: its output is allocated, and its launch recorded, once for each batch."""

from collections.abc import Sequence
from operator import is_
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import warp as wp

from ...base.compute import RecordedLaunch, download, empty
from ...body.ik import PoseBatch
from ...scene.obstacles import Hit
from ..check import Readings


class HitKernel:
    """A kernel with a thread for each pose and criterion, whose last argument is the `Hit` (N, K) that each writes."""

    def __init__(self, kernel: wp.Kernel, criterion_count: int) -> None:
        self._kernel = kernel
        self._criterion_count = criterion_count
        self._recordings: WeakKeyDictionary[PoseBatch, RecordedLaunch] = WeakKeyDictionary()

    def run(self, poses: PoseBatch, inputs: Sequence[Any]) -> Readings:
        """The launch is recorded again only if an input is not the very object that it was the last time."""
        recording = self._recordings.get(poses)
        if recording is None or not all(map(is_, inputs, recording.arguments)):
            device = poses.rig.device
            hits = empty((len(poses), self._criterion_count), Hit, device)
            recording = RecordedLaunch(self._kernel, hits.shape, [*inputs, hits], device)
            self._recordings[poses] = recording
        recording.replay()
        hits = download(recording.arguments[-1])
        # The caller gets a copy, since the next replay writes over the hits. NumPy copies bytes faster than fields.
        hits = hits.view(np.uint8).copy().view(hits.dtype)
        return Readings(values=hits["distance"], points=hits["point"], obstacles=hits["obstacle"])
