"""`checksums.json`: what we wrote into a folder, so that a user's edits and additions can be told from it."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from .codec import PathText
from .errors import FileError
from .files import digest_of_file
from .records import read_record, write_record

LEDGER_FILE = "checksums.json"
UNKNOWN = "unknown"
"""In place of a digest, for a file of a release that recorded none."""


@dataclass(frozen=True)
class Origin:
    """Which scene a folder is of, where no batch's summary says so."""

    source: PathText
    identity: str = ""


@dataclass(frozen=True)
class Ledger:
    """Each file's SHA-256, by its path from the folder. The ledger does not list itself."""

    generator: str
    files: dict[str, str]
    arriving: dict[str, str] = field(default_factory=dict)
    """The files of an update that was begun. Until it ends, the folder may hold some of both."""
    origin: Origin | None = None
    amended: dict[str, str] = field(default_factory=dict)
    """The files that we have changed since, as for a new seed. An update keeps them as it keeps edits."""

    @classmethod
    def of_new(cls, folder: Path, generator: str, origin: Origin | None) -> "Ledger":
        files = {name: digest_of_file(folder / name) for name in files_in(folder)}
        return cls(generator=generator, files=files, origin=origin)

    @classmethod
    def read(cls, folder: Path) -> "Ledger | None":
        """None if the folder has none that can be understood."""
        return read_record(cls, folder / LEDGER_FILE)

    @property
    def names(self) -> set[str]:
        return {*self.files, *self.arriving}

    def is_untouched(self, folder: Path, name: str) -> bool:
        """Whether a file is still as we wrote it. We write no links."""
        path = folder / name
        ours = (self.files.get(name), self.arriving.get(name), self.amended.get(name))
        return not path.is_symlink() and digest_of_file(path) in ours

    def is_amended(self, folder: Path, name: str) -> bool:
        return name in self.amended and digest_of_file(folder / name) == self.amended[name]

    def write(self, folder: Path) -> None:
        write_record(self, folder / LEDGER_FILE)


@contextmanager
def amending(folder: Path, name: str) -> Iterator[None]:
    """The block changes one of our files. Unless the user had edited it before, it still counts as ours."""
    ledger = Ledger.read(folder)
    was_ours = ledger is not None and ledger.is_untouched(folder, name)
    yield
    if ledger is not None and was_ours:
        replace(ledger, amended=ledger.amended | {name: digest_of_file(folder / name)}).write(folder)


def ledger_for(folder: Path, generator: str, listed_in_report: Callable[[], Iterable[str] | None]) -> Ledger | None:
    """What a generator wrote into a folder, which is nothing if that is new or empty. None for any other folder.

    Without a ledger, `listed_in_report` gives the names of its files, if the folder is the generator's.
    """
    try:
        if not folder.exists() or not any(folder.iterdir()):
            return Ledger(generator=generator, files={})
    except OSError as error:
        raise FileError(folder, f"cannot be used as the output folder ({error.strerror})") from error
    if (ledger := Ledger.read(folder)) is not None:
        return ledger if ledger.generator == generator else None
    names = listed_in_report()
    return None if names is None else Ledger(generator=generator, files=dict.fromkeys(names, UNKNOWN))


def files_in(folder: Path) -> list[str]:
    """Paths from the folder, at any depth. A link counts as a file, and is not followed."""
    found = []
    for parent, folders, files in os.walk(folder):
        links = [name for name in folders if Path(parent, name).is_symlink()]
        within = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        found += [within + name for name in (*files, *links)]
    return sorted(found)
