"""Reading users' files with clear errors, and writing ours atomically."""

import errno
import hashlib
import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .drafts import draft_beside
from .errors import FileError, SmartSocketsError, writing_to
from .input_limits import MAX_JSON_BYTES, MAX_JSON_VALUES, MAX_NESTING
from .json_text import json_text

_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)", re.IGNORECASE)
_MAX_NAME_BYTES = 120
# A few names are too little text to tell one code page from another, so the Western one is the only candidate.
_CODE_PAGE = "cp1252"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", _CODE_PAGE)


def require_readable(path: Path, max_bytes: int) -> None:
    """It must be a plain file, neither empty nor past the limit."""
    try:
        if not path.is_file():
            raise FileError(path, "is not a plain file" if path.exists() else "no such file")
        size = path.stat().st_size
    except OSError as error:
        raise FileError(path, f"cannot be read ({error.strerror})") from error
    if size == 0:
        raise FileError(path, "the file is empty")
    if size > max_bytes:
        raise FileError(path, f"the file has {size / 2**20:,.0f} MB, past the limit of {max_bytes // 2**20:,} MB")


def status_of(path: Path) -> tuple[int, ...]:
    """What changes when a file does, without reading it. Empty for one that is missing."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def digest_of_file(path: Path) -> str:
    """Its SHA-256. Empty for what is no plain file, or cannot be read."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return ""


def require_new(path: Path, force: bool) -> None:
    """For a file that a command will write. Ask again after long work, since another program may have been quicker."""
    if os.path.lexists(path) and not force:
        raise FileError(path, "already exists; name a new file, or add --force")


def read_bytes(path: Path, max_bytes: int) -> bytes:
    require_readable(path, max_bytes)
    try:
        return path.read_bytes()
    except OSError as error:
        raise FileError(path, f"cannot be read ({error.strerror})") from error


def to_text(content: bytes) -> str:
    """The text of a user's file, without its byte-order mark. Bytes that are not text keep their control characters."""
    import chardet  # which takes longer to load than a small scene takes to read

    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)
    return content.decode(found["encoding"] or _CODE_PAGE, errors="replace")


def path_from(folder: Path, path: Path) -> str:
    """Both are absolute. A path on another drive stays so."""
    return os.path.relpath(path, folder) if path.anchor == folder.anchor else str(path)


def inside(folder: Path, path: Path, named_in: Path) -> Path:
    """A path from a user's file, which may not lead out of a folder."""
    try:
        if (real := Path(os.path.realpath(path))).is_relative_to(os.path.realpath(folder)):
            return real
    except ValueError:
        pass
    raise FileError(named_in, f"names {path.name!r}, which lies outside {folder}")


@contextmanager
def blaming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Errors that name no file yet get this one."""
    try:
        yield
    except FileError:
        raise
    except SmartSocketsError as error:
        raise FileError(path, str(error)) from error


def read_json(path: Path) -> Any:
    """A JSON file in UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    return parse_json(read_bytes(path, MAX_JSON_BYTES), path)


def parse_json(content: bytes, path: Path) -> Any:
    """As `read_json`, for content that was already read from `path`."""
    if sum(map(content.count, b",[{")) > MAX_JSON_VALUES:
        raise FileError(path, f"the JSON is past the limit of {MAX_JSON_VALUES:,} values")
    too_deep = f"the JSON is nested past the limit of {MAX_NESTING} levels"
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        raise FileError(path, f"invalid JSON at line {error.lineno}, column {error.colno}: {error.msg}") from error
    except UnicodeDecodeError as error:
        raise FileError(path, f"byte {error.start} is not UTF-8 or UTF-16 text; save the file as UTF-8") from error
    except ValueError as error:
        raise FileError(path, "the JSON holds a number with thousands of digits") from error
    except RecursionError as error:
        raise FileError(path, too_deep) from error
    values = [document]
    for _ in range(MAX_NESTING + 1):
        groups = [
            value.values() if isinstance(value, dict) else value for value in values if type(value) in (dict, list)
        ]
        values = [value for group in groups for value in group]
    if values:
        raise FileError(path, too_deep)
    return document


def write_bytes(path: Path, content: bytes | bytearray) -> None:
    """Write a file whole or not at all."""
    draft = draft_beside(path)
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def is_for_want_of_room(error: FileError) -> bool:
    """Whether writing failed in a way that every other file would too."""
    refusal = error.__cause__
    return isinstance(refusal, OSError) and refusal.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


def write_json(path: Path, document: Any) -> None:
    write_bytes(path, json_text(document).encode() + b"\n")


@contextmanager
def silenced(descriptor: int) -> Iterator[None]:
    """Drop what is written to standard output (1) or error (2), even by native code."""
    with Path(os.devnull).open("w") as nowhere:
        sys.stdout.flush()
        saved = os.dup(descriptor)
        os.dup2(nowhere.fileno(), descriptor)
        try:
            yield
        finally:
            sys.stdout.flush()
            os.dup2(saved, descriptor)
            os.close(saved)


class FileNames:
    """Turns users' names into file names that every system accepts, and that differ even where case is ignored."""

    def __init__(self, *reserved: str) -> None:
        self._taken = {name.casefold() for name in reserved}

    def claim(self, wanted: str) -> str:
        """Letters, digits and `-` stay; the rest become `_`."""
        base = re.sub(r"[^\w-]", "_", unicodedata.normalize("NFC", wanted))
        base = base.encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
        if _RESERVED_ON_WINDOWS.fullmatch(base):
            base = f"_{base}"
        return self.distinct(base)

    def distinct(self, base: str) -> str:
        """A name that is already a file's, unchanged unless it is taken."""
        base = base if base.strip(".") else "_"
        name = base
        number = 1
        while name.casefold() in self._taken:
            number += 1
            name = f"{base}-{number}"
        self._taken.add(name.casefold())
        return name
