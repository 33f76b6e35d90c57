"""An export from start to end: what there is to do, and the summary as it grows."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.errors import SmartSocketsError
from .discovery import Readers, find_scenes
from .folders import assign_folders
from .output import Output
from .request import ExportRequest
from .summary import SceneOutcome

Runner = Callable[[Sequence[Any]], Generator[Any, None, None]]
"""It does a task's jobs, and gives their outcomes as they finish."""


class Batch:
    def __init__(self, named: Iterable[str], request: ExportRequest, more_readers: Readers) -> None:
        out = Path(request.out)
        self._request = request
        self.output = Output(out)
        self.jobs = assign_folders(find_scenes(named, more_readers), out, self.output.earlier)
        if request.kimodo_joints is None:  # `generate` plans again, and is no new export
            self.output.forget_missing_scenes(but=self.jobs)

    def run(self, runner: Runner) -> Generator[SceneOutcome, None, None]:
        """Each outcome is in the summary before it is given."""
        with self.output.at_work(), closing(runner(self.jobs)) as outcomes:
            for done, outcome in enumerate(outcomes):
                if outcome.disk_full:
                    left = f"{len(self.jobs) - done:,} of {len(self.jobs):,} scenes are left"
                    raise SmartSocketsError(f"{outcome.row.error}. {left}; make room, and run again to resume")
                self._record(outcome)
                yield outcome

    def _record(self, outcome: SceneOutcome) -> None:
        row = outcome.row
        earlier = self.output.earlier.get(row.folder)
        if outcome.unchanged and earlier is not None and earlier.status == row.status:
            row = replace(row, seconds=earlier.seconds)
        if row.error is not None and self._request.kimodo_joints is not None:
            return  # the export that was asked for still stands
        if row != earlier:
            self.output.table.refresh_if_due()
            self.output.summary.append(row)
        self.output.has_news = True
