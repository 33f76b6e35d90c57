"""`summary.jsonl`: one row a scene. Rows are appended as scenes finish, so a run that is killed keeps them."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..base.codec import PathText, Whole, decode, format_of
from ..base.errors import FileError, SmartSocketsError, writing_to
from ..base.files import write_bytes
from ..base.set_aside import SetAside
from ..base.version import FORMAT
from ..reporting.report_file import Report
from .request import Job

SUMMARY_FILE = "summary.jsonl"
_LOCK_FILE = ".summary.lock"
_SECONDS_DECIMALS = 3
_ROW_START = b'{"format": '


class Failure(StrEnum):
    BAD_INPUT = "bad_input"
    CRASH = "crash"
    TIMEOUT = "timeout"
    CANNOT_WRITE = "cannot_write"
    BUG = "bug"


@dataclass(frozen=True)
class SummaryRow:
    """`status` is `accepted`, `nothing_accepted` (the scene was read, and has no usable place) or `failed`."""

    scene: PathText
    folder: PathText
    status: str
    accepted: Whole = 0
    rejected: Whole = 0
    seconds: float = 0.0
    failure: str | None = None
    error: str | None = None
    reasons: dict[str, Whole] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    source: PathText = ""
    signature: str | None = None
    failed_steps: Whole = 0
    """Of a shot that someone wrote."""

    @classmethod
    def of_report(cls, job: Job, report: Report, seconds: float, signature: str) -> "SummaryRow":
        rejected = [slot for slot in report.primitives if not slot.accepted]
        accepted = len(report.primitives) - len(rejected)
        return cls(
            scene=job.scene,
            folder=job.folder,
            status="accepted" if accepted else "nothing_accepted",
            accepted=accepted,
            rejected=len(rejected),
            seconds=round(seconds, _SECONDS_DECIMALS),
            reasons=dict(Counter(slot.first_reason.code for slot in rejected)),
            warnings=list(report.warnings),
            source=job.source,
            signature=signature,
            failed_steps=sum(bool(slot.actor) for slot in rejected),
        )

    @classmethod
    def failed(cls, job: Job, failure: Failure, error: str, seconds: float = 0.0) -> "SummaryRow":
        return cls(
            scene=job.scene,
            folder=job.folder,
            status="failed",
            seconds=round(seconds, _SECONDS_DECIMALS),
            failure=failure,
            error=" ".join(error.splitlines()),
            source=job.source,
        )

    def document(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}


@dataclass(frozen=True)
class SceneOutcome:
    row: SummaryRow
    unchanged: bool = False
    """The scene's earlier export was kept."""
    disk_full: bool = False


class Summary:
    """Several runs may share an output folder, so every use of the file takes a lock."""

    def __init__(self, out: Path) -> None:
        self.path = out / SUMMARY_FILE
        self._lock = FileLock(out / _LOCK_FILE)

    @contextmanager
    def locked(self) -> Iterator[None]:
        with writing_to(self.path.parent):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._lock:
                yield

    def rows(self) -> dict[str, SummaryRow]:
        """The last row of each folder. A line that was cut short is passed over, and its scene is looked at again."""
        rows: dict[str, SummaryRow] = {}
        if not os.path.exists(self.path):  # noqa: PTH110 (it never raises)
            return rows
        with self.locked(), self.path.open("rb") as lines:
            if not _ROW_START.startswith(lines.read(len(_ROW_START))):
                raise FileError(self.path, "was not written by an export, and would be overwritten; move it")
            lines.seek(0)
            for line in lines:
                if (row := self._parse(line)) is not None:
                    rows[row.folder] = row
        return rows

    def append(self, row: SummaryRow) -> None:
        with self.locked(), self.path.open("a+b", buffering=0) as file:
            end = file.seek(0, os.SEEK_END)
            file.seek(max(end - 1, 0))
            rest = memoryview((b"" if file.read(1) in (b"", b"\n") else b"\n") + _line(row))
            try:
                while rest:
                    rest = rest[file.write(rest) :]
            except OSError:
                file.truncate(end)
                raise

    def tidy(self, aside: SetAside, forgotten: Mapping[str, SummaryRow]) -> list[SummaryRow]:
        """Leave one row a folder, in the order of their names, and none for a deleted export or a forgotten failure."""
        with self.locked():
            rows = [
                row
                for folder, row in sorted(self.rows().items())
                if (row.status == "failed" and row != forgotten.get(folder)) or (self.path.parent / folder).is_dir()
            ]
            if self.path.exists() and not _is_as_written(self.path):
                aside.take(SUMMARY_FILE)
            write_bytes(self.path, b"".join(map(_line, rows)))
        return rows

    def _parse(self, line: bytes) -> SummaryRow | None:
        try:
            document = json.loads(line)
            if format_of(document) > FORMAT:
                raise SmartSocketsError(f"{self.path}: its format is newer than this release reads, which is {FORMAT}")
            row = decode(SummaryRow, document)
        except (ValueError, RecursionError):  # a `FieldError` is a `ValueError`
            return None
        return row if Path(row.folder).name == row.folder and row.folder.strip(".") else None


def _is_as_written(path: Path) -> bool:
    """Whether rewriting it would drop no line and no key that someone added. A row that was cut short is ours."""
    own_keys = {"format", *(one.name for one in fields(SummaryRow))}

    def is_ours(line: bytes) -> bool:
        try:
            return bool(json.loads(line).keys() <= own_keys)
        except (ValueError, RecursionError, AttributeError):
            return _ROW_START.startswith(line.strip()[: len(_ROW_START)])

    with path.open("rb") as lines:
        return all(map(is_ours, lines))


def _line(row: SummaryRow) -> bytes:
    return json.dumps(row.document()).encode() + b"\n"
