"""Whether a scene's earlier export is still what its input and settings would give."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..errors import FileError
from ..export.folder import REPORT_FILE
from ..files import read_json
from ..input_limits import MAX_SCENE_FILE_BYTES
from ..version import VERSION
from .request import ExportRequest

# These either change no output, or name a file whose content is digested instead.
_NO_SETTINGS = ("out", "force", "cache", "directory", "scene_context", "task_validation", "sockets_file")


@dataclass(frozen=True)
class Inputs:
    """The files that an export reads, and a digest of all else that decides it."""

    files: tuple[Path, ...]
    settings: str

    @classmethod
    def of(cls, scene_files: Iterable[Path], request: ExportRequest) -> "Inputs":
        named = [request.sockets_file, *(changes.get("body_model") for changes in request.changes)]
        decisive = {key: value for key, value in asdict(request).items() if key not in _NO_SETTINGS}
        decisive["changes"] = [changes for changes in request.changes if changes]
        files = (*scene_files, *(Path(name).expanduser() for name in named if name))
        for name in filter(None, (changes.get("humanoid") for changes in request.changes)):
            from ..body.humanoid.model import files_of  # which loads MuJoCo

            files += files_of(Path(name).expanduser())
        for name in filter(None, (changes.get("library") for changes in request.changes)):
            from ..matching.clip_files import clip_files  # which loads NumPy

            files += clip_files(Path(name).expanduser())
        return cls(files, _digest([VERSION, decisive]))

    def signature(self, linked: Iterable[Path] = ()) -> str:
        """From sizes and dates alone, which spares reading every mesh of every finished scene."""
        return _digest([self.settings, *map(_status, (*self.files, *linked))])

    def stamp(self) -> dict[str, Any]:
        """From the content, so that a copy or a checkout of the same files is not exported again."""
        return {"settings": self.settings, "files": _digest(sorted(map(content_digest, self.files)))}


def complete_report(folder: Path) -> Mapping[str, Any] | None:
    """The report of an export from which no file is missing."""
    try:
        report = read_json(folder / REPORT_FILE)
        is_whole = isinstance(report["inputs"], dict) and all((folder / name).is_file() for name in report["files"])
    except (FileError, OSError, KeyError, TypeError):
        return None
    return report if is_whole else None


def content_digest(path: Path) -> str:
    """Empty for a file that is missing, or that no reader would take."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_SCENE_FILE_BYTES:
            return ""
        with path.open("rb") as file:
            return f"{path.name} {hashlib.file_digest(file, 'sha256').hexdigest()}"
    except (OSError, ValueError):
        return ""


def _status(path: Path) -> tuple[int, ...]:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]
