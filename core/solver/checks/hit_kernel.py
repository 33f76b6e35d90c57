"""How a check that is a kernel runs: its output is allocated, and its launch recorded, once for each batch."""

from collections.abc import Sequence
from operator import is_
from typing import Any
from weakref import WeakKeyDictionary

import warp as wp

from ...base.compute import RecordedLaunch, empty
from ...body.ik import PoseBatch
from ...scene.obstacles import Hit, Hits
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
        # The caller gets copies, since the next replay writes over the hits.
        distances, points, obstacles = Hits.download(recording.arguments[-1])
        return Readings(values=distances.copy(), points=points.copy(), obstacles=obstacles.copy())
