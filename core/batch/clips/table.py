"""`clips.jsonl`: one row a clip. It is always replaced whole, so whenever a run ends, it has no torn or double row."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ...base.sealed import write_sealed
from ...base.set_aside import SetAside
from ...reporting.names import TABLE_FILE
from ..discovery import exports_in
from .rows import ClipRow, clips_of_scene
from .state import ClipState

_QUICK_SECONDS = 0.05  # a table that takes no longer is never behind
_WAITS_FOR = 40  # times as long as it took to go through the clips, so that a large table costs little of a core


class ClipTable:
    def __init__(self, out: Path, locked: Callable[[], AbstractContextManager[None]], aside: SetAside) -> None:
        self._out = out
        self._locked = locked
        self._aside = aside
        self._due = 0.0

    def clips(self) -> Iterator[tuple[ClipRow, ClipState]]:
        """As the folders have them now, with one scene in memory at a time. It takes about a millisecond a clip."""
        started = time.monotonic()
        for scene in exports_in(self._out):
            yield from clips_of_scene(self._out, scene)
        seconds = time.monotonic() - started
        self._due = time.monotonic() + (_WAITS_FOR * seconds if seconds > _QUICK_SECONDS else 0.0)

    def refresh(self) -> None:
        with self._locked():
            lines = (json.dumps(vars(row)).encode() + b"\n" for row, _ in self.clips())
            write_sealed(self._out, TABLE_FILE, lines, self._aside)

    def refresh_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.refresh()

    def written_rows(self) -> Iterator[ClipRow]:
        """Far quicker than `clips`, and the same just after a refresh."""
        with (self._out / TABLE_FILE).open("rb") as lines:
            yield from (ClipRow(**json.loads(line)) for line in lines)

    @contextmanager
    def written_by_scene(self) -> Iterator[Callable[[str], dict[str, dict[str, Any]]]]:
        """Likewise. It gives a function from a scene to its rows, by their folders' names."""
        with (self._out / TABLE_FILE).open("rb") as lines:
            places: dict[str, tuple[int, int]] = {}
            for line in iter(lines.readline, b""):
                scene = json.loads(line)["scene"]
                first_byte, count = places.get(scene, (lines.tell() - len(line), 0))
                places[scene] = first_byte, count + 1

            def rows_of(scene: str) -> dict[str, dict[str, Any]]:
                first_byte, count = places.get(scene, (0, 0))
                lines.seek(first_byte)
                return {row["folder"]: row for row in map(json.loads, islice(lines, count))}

            yield rows_of
