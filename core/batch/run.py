"""A batch from start to end: what there is to do, the summary as it grows, and the page to read in the morning."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ..base.drafts import sweep_drafts
from ..base.errors import FileError, SmartSocketsError
from ..base.set_aside import SetAside
from ..reporting.names import PAGE_FILE
from .discovery import Readers, find_scenes
from .folders import assign_folders
from .request import Job
from .summary import SceneOutcome, Summary

_PAGE_HEAD_BYTES = 2000

Runner = Callable[[Sequence[Job]], Generator[SceneOutcome, None, None]]


class Batch:
    def __init__(self, named: Iterable[str], out: Path, more_readers: Readers) -> None:
        self.out = out
        self._summary = Summary(out)
        with self._summary.locked():  # which also refuses, before any work, a folder that cannot be written
            self._earlier = self._summary.rows()
        _require_our_page(out / PAGE_FILE)
        self.jobs = assign_folders(find_scenes(named, more_readers), out, self._earlier)
        self.notes: list[str] = []
        """What became of the user's edits to the summary and the page, once the run has ended."""

    def run(self, runner: Runner) -> Generator[SceneOutcome, None, None]:
        """Each outcome is in the summary before it is given. However this ends, the page shows what was done."""
        sweep_drafts(self.out)
        done = 0
        try:
            with closing(runner(self.jobs)) as outcomes:
                for outcome in outcomes:
                    if outcome.disk_full:
                        left = f"{len(self.jobs) - done:,} of {len(self.jobs):,} scenes are left"
                        raise SmartSocketsError(f"{outcome.row.error}. {left}; make room, and run again to resume")
                    self._record(outcome)
                    done += 1
                    yield outcome
        except BaseException:
            self._conclude_if_possible(done)
            raise
        self._conclude()

    def _record(self, outcome: SceneOutcome) -> None:
        row = outcome.row
        earlier = self._earlier.get(outcome.row.folder)
        if outcome.unchanged and earlier is not None and earlier.status == row.status:
            row = replace(row, seconds=earlier.seconds)
        if row != earlier:
            self._summary.append(row)

    def _conclude(self) -> None:
        from ..reporting.batch_page import is_page_as_written, write_batch_page

        sweep_drafts(self.out)
        with self._summary.locked():
            aside = SetAside(self.out)
            if (self.out / PAGE_FILE).exists() and not is_page_as_written(self.out / PAGE_FILE):
                aside.take(PAGE_FILE)
            write_batch_page(self.out, (row.document() for row in self._summary.tidy(aside)))
            self.notes = aside.notes()

    def _conclude_if_possible(self, done: int) -> None:
        """What ended the run is the error to show, and may well keep the page from being written too."""
        try:
            self._conclude() if done else sweep_drafts(self.out)
        except FileError:
            return


def _require_our_page(path: Path) -> None:
    try:
        with path.open("rb") as page:
            ours = b"smart sockets" in page.read(_PAGE_HEAD_BYTES).lower().replace(b"-", b" ")
    except FileNotFoundError:
        return
    except OSError:
        ours = False
    if not ours:
        raise FileError(path, "was not written by an export, and would be overwritten; move it")
