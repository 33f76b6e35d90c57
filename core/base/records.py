"""The small files in which we note what was done in a folder, and whether the files that they name have changed."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeAlias

from .codec import Kind, PathText, Whole, decode, format_of
from .errors import FieldError, FileError
from .files import digest_of_file, read_json, status_of, write_json
from .version import FORMAT


def read_record(kind: type[Kind], path: Path) -> Kind | None:
    """None if there is none that can be understood. One of a newer format is refused, lest it be overwritten."""
    try:
        document = read_json(path)
        if format_of(document) <= FORMAT:
            return decode(kind, document)
    except (FileError, FieldError):
        return None
    raise FileError(path, f"its format is newer than this release reads, which is {FORMAT}")


def write_record(record: Any, path: Path) -> None:
    write_json(path, {"format": FORMAT, **asdict(record)})


@dataclass(frozen=True)
class Stamp:
    """While its size and date stay, a file need not be read. A copy has another date, and is known by its digest."""

    file: PathText
    size: Whole
    modified: str
    """Nanoseconds, which are too many for a JSON number."""
    sha256: str

    @classmethod
    def of(cls, folder: Path, file: str) -> "Stamp":
        size, modified, _ = status_of(folder / file) or (0, 0, 0)
        return cls(file=file, size=size, modified=str(modified), sha256=digest_of_file(folder / file))

    def holds_in(self, folder: Path) -> bool:
        size, modified, _ = status_of(folder / self.file) or (0, 0, 0)
        return size == self.size and (
            str(modified) == self.modified or digest_of_file(folder / self.file) == self.sha256
        )


Stamps: TypeAlias = tuple[Stamp, ...]


def stamps_of(folder: Path, files: Iterable[str]) -> Stamps:
    return tuple(Stamp.of(folder, file) for file in files)


def all_hold(stamps: Stamps, folder: Path) -> bool:
    return all(stamp.holds_in(folder) for stamp in stamps)
