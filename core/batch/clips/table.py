"""`clips.jsonl`: one row a clip. It is always replaced whole, so whenever a run ends, it has no torn or double row."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from ...base.sealed import write_sealed
from ...base.set_aside import SetAside
from ...reporting.names import TABLE_FILE
from ..discovery import exports_in
from .rows import ClipRow, clips_of_scene
from .state import ClipState

_QUICK_SECONDS = 0.05  # a table that takes no longer is never behind
_WAITS_FOR = 40  # times as long as it took to write, so that a large one costs little of a core


class ClipTable:
    def __init__(self, out: Path, locked: Callable[[], AbstractContextManager[None]], aside: SetAside) -> None:
        self._out = out
        self._locked = locked
        self._aside = aside
        self._due = 0.0

    def clips(self) -> Iterator[tuple[ClipRow, ClipState]]:
        """As the folders have them now, with one scene in memory at a time."""
        for scene in exports_in(self._out):
            yield from clips_of_scene(self._out, scene)

    def rows(self) -> Iterator[ClipRow]:
        return (row for row, _ in self.clips())

    def refresh(self) -> None:
        started = time.monotonic()
        with self._locked():
            lines = (json.dumps(vars(row)).encode() + b"\n" for row in self.rows())
            write_sealed(self._out, TABLE_FILE, lines, self._aside)
        seconds = time.monotonic() - started
        self._due = time.monotonic() + (_WAITS_FOR * seconds if seconds > _QUICK_SECONDS else 0.0)

    def refresh_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.refresh()
