"""A batch's output folder as a whole: its summary, its table of clips, and the page to read in the morning."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..base.drafts import sweep_drafts
from ..base.errors import FileError
from ..base.set_aside import SetAside
from ..reporting.names import PAGE_FILE
from .clips.table import ClipTable
from .discovery import exports_in
from .freshness import report_in
from .request import Job
from .summary import Summary, SummaryRow

_PAGE_HEAD_BYTES = 2000


class Output:
    """Making one refuses, before any work, a folder that cannot be written, or whose files are someone else's."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.summary = Summary(path)
        self._aside = SetAside(path)
        self.table = ClipTable(path, self.summary.locked, self._aside)
        with self.summary.locked():
            self.earlier = self.summary.rows()
        _require_our_page(path / PAGE_FILE)
        self.has_news = False
        """A run that is cut short before it has any leaves the page as it is."""
        self._forgotten: dict[str, SummaryRow] = {}

    @property
    def notes(self) -> list[str]:
        """What became of the user's edits to the summary, the table and the page."""
        return self._aside.notes()

    def forget_missing_scenes(self, but: Iterable[Job]) -> None:
        """Else a mistyped name, or a bad file that was since removed, would stay a failure for ever."""
        named = {job.folder for job in but}
        self._forgotten = {
            folder: row
            for folder, row in self.earlier.items()
            if folder not in named and not os.path.lexists(self.path / row.source)
        }

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """However the block ends, the table and the page then show what was done."""
        sweep_drafts(self.path)
        try:
            yield
        except BaseException:
            # What ended the run is the error to show, and may well keep the page from being written too.
            with suppress(FileError):
                if self.has_news:
                    self._conclude()
                else:
                    sweep_drafts(self.path)
            raise
        self._conclude()

    def _conclude(self) -> None:
        from ..reporting.batch_page import is_page_as_written, write_batch_page

        sweep_drafts(self.path)
        with self.summary.locked():
            self.table.refresh()
            if (self.path / PAGE_FILE).exists() and not is_page_as_written(self.path / PAGE_FILE):
                self._aside.take(PAGE_FILE)
            rows = self.summary.tidy(self._aside, self._forgotten)
            rows += self._rows_without_a_batch({row.folder for row in rows})
            with self.table.written_by_scene() as clips_in:
                write_batch_page(self.path, (row.document() for row in rows), clips_in)

    def _rows_without_a_batch(self, listed: set[str]) -> list[SummaryRow]:
        """Blender's panel and Python's `write_scene` keep no summary."""
        reports = ((name, report_in(self.path / name)) for name in exports_in(self.path) if name not in listed)
        return [
            SummaryRow.of_report(Job(scene=report.scene, source="", folder=name), report, seconds=0.0, signature="")
            for name, report in reports
            if report is not None
        ]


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
