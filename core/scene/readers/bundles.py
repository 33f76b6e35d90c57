"""The files of one scene, in a folder or a zip. No name leads out of either, and a zip is never unpacked to disk."""

import io
import os
import re
import unicodedata
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from ...base.errors import FileError, SmartSocketsError
from ...base.files import parse_json, read_bytes, require_readable
from ...base.input_limits import (
    MAX_JSON_BYTES,
    MAX_SCENE_FILE_BYTES,
    MAX_ZIP_INDEX_BYTES,
    MAX_ZIP_MEMBERS,
    MAX_ZIP_RATIO,
    check_count,
)
from .content import not_a_pointer

_LEADS_OUT = re.compile(r"^/|:|(^|/)\.\.(/|$)")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError, NotImplementedError)
_ENCRYPTED = 0x1
_UTF_8_NAME = 0x800
_UNPACKED_AT_ANY_RATIO = 32 * 1024**2


class Bundle(ABC):
    """Names have `/` between folders, and are relative to the layout's own folder."""

    @abstractmethod
    def size(self, name: str) -> int | None:
        """None if there is no such file."""

    @abstractmethod
    def path(self, name: str) -> Path:
        """How a message names the file."""

    @abstractmethod
    def read(self, name: str, max_bytes: int) -> bytes: ...

    def require_room_for(self, byte_count: int) -> None:
        check_count(byte_count // 2**20, MAX_SCENE_FILE_BYTES // 2**20, "MB of meshes")

    def read_json(self, name: str) -> Any:
        return parse_json(self.read(name, MAX_JSON_BYTES), self.path(name))


class Folder(Bundle):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._real = Path(os.path.realpath(folder))

    def size(self, name: str) -> int | None:
        try:
            return self._inside(name).stat().st_size
        except (OSError, ValueError):
            return None

    def path(self, name: str) -> Path:
        return self._folder / _relative(name)

    def read(self, name: str, max_bytes: int) -> bytes:
        return not_a_pointer(read_bytes(self._inside(name), max_bytes), self.path(name))

    def _inside(self, name: str) -> Path:
        if not Path(os.path.realpath(self.path(name))).is_relative_to(self._real):
            raise SmartSocketsError(f"{name!r} is a link out of the scene's folder, so it is not opened; copy it in")
        return self.path(name)


class Zip(Bundle):
    """`root` is the folder within the zip that names are relative to."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        check_count(len(archive.infolist()), MAX_ZIP_MEMBERS, "files in the zip")
        self._path = path
        self._archive = archive
        self.root = PurePosixPath()
        self._members = {_name_of(member): member for member in archive.infolist() if not member.is_dir()}

    @property
    def names(self) -> list[PurePosixPath]:
        """Every member, from the top of the zip."""
        return sorted(self._members)

    def size(self, name: str) -> int | None:
        member = self._members.get(self._key(name))
        return None if member is None else member.file_size

    def path(self, name: str) -> Path:
        return Path(f"{self._path}/{self._key(name)}")

    def require_room_for(self, byte_count: int) -> None:
        super().require_room_for(byte_count)
        if byte_count > max(_UNPACKED_AT_ANY_RATIO, MAX_ZIP_RATIO * self._path.stat().st_size):
            raise SmartSocketsError(
                f"the zip unpacks to {byte_count / 2**20:,.0f} MB, past the limit of {MAX_ZIP_RATIO} times its size"
            )

    def read(self, name: str, max_bytes: int) -> bytes:
        member = self._members[self._key(name)]
        path = self.path(name)
        if member.file_size > max_bytes:
            raise FileError(
                path, f"it unpacks to {member.file_size / 2**20:,.0f} MB, past the limit of {max_bytes // 2**20:,} MB"
            )
        self.require_room_for(member.file_size)
        if member.flag_bits & _ENCRYPTED:
            raise FileError(path, "it needs a password; unpack the zip first")
        # Only deflate can be told when to stop, so only with it does a false size cost no memory.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise FileError(path, "it is packed by a method other than deflate; unpack the zip first")
        try:
            with self._archive.open(member) as file:
                return not_a_pointer(file.read(member.file_size + 1), path)
        except _ZIP_FAULTS as error:
            raise FileError(path, f"the zip is damaged ({str(error) or 'it ends early'})") from error

    def _key(self, name: str) -> PurePosixPath:
        return self.root / unicodedata.normalize("NFC", _relative(name))


class _ZipBytes(io.BufferedReader):
    """`zipfile` takes in a zip's whole index with one read, before the members can be counted."""

    reading_index = True

    def read(self, size: int | None = -1, /) -> bytes:
        if self.reading_index and size is not None and size > MAX_ZIP_INDEX_BYTES:
            raise SmartSocketsError(f"the zip's list of files is past the limit of {MAX_ZIP_INDEX_BYTES // 2**20} MB")
        return super().read(size)


@contextmanager
def open_zip(path: Path) -> Iterator[Zip]:
    require_readable(path, MAX_SCENE_FILE_BYTES)
    try:
        file = _ZipBytes(io.FileIO(path))
    except OSError as error:
        raise FileError(path, f"cannot be read ({error.strerror})") from error
    with file:
        not_a_pointer(file.peek(), path)
        try:
            archive = zipfile.ZipFile(file)
        except _ZIP_FAULTS as error:
            raise SmartSocketsError(f"the zip is cut short, damaged or of another kind ({error})") from error
        file.reading_index = False
        with archive:
            yield Zip(path, archive)


def _relative(name: str) -> str:
    name = name.replace("\\", "/")
    if _LEADS_OUT.search(name):
        raise SmartSocketsError(f"{name!r} leads out of the scene's folder, so it is not opened")
    return name


def _name_of(member: zipfile.ZipInfo) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & _UTF_8_NAME:  # many tools write UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return PurePosixPath(unicodedata.normalize("NFC", name.replace("\\", "/")))
