"""`generation.json` and `verdict.json` in a clip's folder, and whether the files that they name have changed."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TypeAlias, TypeVar

from ...base.codec import PathText, Whole, decode, format_of
from ...base.errors import FieldError, FileError
from ...base.files import digest_of_file, read_json, status_of, write_json
from ...base.version import FORMAT


@dataclass(frozen=True)
class Stamp:
    """While its size and date stay, a file need not be read. A copy has another date, and is known by its digest."""

    file: PathText
    size: Whole
    modified: str
    """Nanoseconds, which are too many for a JSON number."""
    sha256: str

    @classmethod
    def of(cls, clip: Path, file: str) -> "Stamp":
        size, modified, _ = status_of(clip / file) or (0, 0, 0)
        return cls(file=file, size=size, modified=str(modified), sha256=digest_of_file(clip / file))

    def holds_in(self, clip: Path) -> bool:
        size, modified, _ = status_of(clip / self.file) or (0, 0, 0)
        return size == self.size and (str(modified) == self.modified or digest_of_file(clip / self.file) == self.sha256)


Stamps: TypeAlias = tuple[Stamp, ...]


def stamps_of(clip: Path, files: Iterable[str]) -> Stamps:
    return tuple(Stamp.of(clip, file) for file in files)


def all_hold(stamps: Stamps, clip: Path) -> bool:
    return all(stamp.holds_in(clip) for stamp in stamps)


@dataclass(frozen=True)
class Generation:
    """The last run of Kimodo on a clip. It has `outputs` or an `error`."""

    inputs: Stamps
    model: str = ""
    outputs: Stamps = ()
    error: str | None = None
    attempts: Whole = 0
    """The runs that gave the clip a motion, so far."""


@dataclass(frozen=True)
class Flaw:
    code: str
    sentence: str
    suggestion: str


@dataclass(frozen=True)
class Judged:
    """`flaws` has the worst fault of each check that failed, the worst first."""

    file: PathText
    passed: bool
    score: float
    flaws: tuple[Flaw, ...] = ()
    margins: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Verdict:
    """`motions` has the best first. `errors` are of the files that could not be judged."""

    inputs: Stamps
    meshes: str
    """A digest of the scene's."""
    motions: tuple[Judged, ...]
    errors: tuple[str, ...] = ()
    judged_with: str = ""
    """The release, the limits and the options."""
    has_tried_repair: bool = False


Record = TypeVar("Record", Generation, Verdict)
FILES: Mapping[type, str] = {Generation: "generation.json", Verdict: "verdict.json"}


def read_record(kind: type[Record], clip: Path) -> Record | None:
    """None if there is none that can be understood, so that its stage is done again."""
    path = clip / FILES[kind]
    try:
        document = read_json(path)
        if format_of(document) <= FORMAT:
            return decode(kind, document)
    except (FileError, FieldError):
        return None
    raise FileError(path, f"its format is newer than this release reads, which is {FORMAT}")


def write_record(record: Generation | Verdict, clip: Path) -> None:
    write_json(clip / FILES[type(record)], {"format": FORMAT, **asdict(record)})
