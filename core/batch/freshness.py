"""Whether a scene's earlier export is still what its input and settings would give."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ..base.errors import FileError
from ..base.files import digest_of_file, status_of
from ..base.input_limits import MAX_SCENE_FILE_BYTES
from ..base.version import VERSION
from ..interactions.own_files import read_folder
from ..reporting.names import REPORT_FILE
from ..reporting.report_file import Report, read_report_file
from .request import ExportRequest

# These either change no output, or name a file whose content is digested instead.
_NO_SETTINGS = ("out", "force", "cache", "directory", "scene_context", "task_validation", "sockets_file", "shot_file")


@dataclass(frozen=True)
class Inputs:
    """The files that an export reads, and a digest of all else that decides it."""

    scene: Path
    files: tuple[Path, ...]
    settings: str

    @classmethod
    def of(cls, scene_files: Iterable[Path], request: ExportRequest, scene: Path) -> "Inputs":
        sockets = [Path(request.sockets_file).expanduser()] if request.sockets_file else []
        files = (*scene_files, *sockets, *files_named_in(request.changes), *_files_of_the_shot(request.shot_file))
        return cls(scene=scene, files=files, settings=settings_digest(request))

    def signature(self, linked: Iterable[Path] = ()) -> str:
        """From sizes and dates alone, which spares reading every mesh of every finished scene."""
        return _digest([self.settings, *map(_status, (*self.files, *linked))])

    def stamp(self) -> dict[str, Any]:
        """From the content, so that a copy or a checkout of the same files is not exported again."""
        digest_of = cache(content_digest)
        files = _digest(sorted(map(digest_of, self.files)))
        return {"settings": self.settings, "files": files, "scene": identity_of(self.scene, digest_of)}


def settings_digest(request: ExportRequest) -> str:
    decisive = {key: value for key, value in asdict(request).items() if key not in (*_NO_SETTINGS, "kimodo_joints")}
    return _digest([VERSION, decisive])


def files_named_in(settings: Mapping[str, Any]) -> list[Path]:
    """A library is given as its folder, so that a clip that is added to it counts."""
    files: list[Path] = []
    if name := settings.get("body_model"):
        from ..body.model_files import model_file  # which loads NumPy

        with suppress(FileError):  # solving says what is wrong with it
            files.append(model_file(Path(name).expanduser()))
    if name := settings.get("humanoid"):
        from ..body.humanoid.model import files_of  # which loads MuJoCo

        files += files_of(Path(name).expanduser())
    if name := settings.get("character"):
        from ..scene.readers.gltf_file import buffer_files  # which loads NumPy

        character = Path(name).expanduser()
        files += [character, *(buffer_files(character) if character.suffix.lower() == ".gltf" else ())]
    if name := settings.get("library"):
        files.append(Path(name).expanduser())
    if name := settings.get("interactions"):
        files += read_folder(Path(name)).files
    return files


def _files_of_the_shot(name: str | None) -> list[Path]:
    if name is None:
        return []
    from ..sockets.shot_file import read_shot  # which loads NumPy

    bodies = (actor.body.settings for actor in read_shot(name).actors)
    return [Path(name), *dict.fromkeys(file for body in bodies for file in files_named_in(body))]


def report_in(folder: Path) -> Report | None:
    try:
        return read_report_file(folder / REPORT_FILE)
    except FileError:
        return None


def is_complete(folder: Path) -> bool:
    """Whether no file of an export is missing or damaged. It reads them all."""
    from ..export.folder import earlier_export  # which loads Warp
    from ..export.soundness import is_whole

    try:
        ledger = earlier_export(folder)
        return bool(ledger.files) and is_whole(folder, ledger)
    except (FileError, OSError):
        return False


def with_outputs(signature: str, folder: Path, report: Report) -> str:
    """The inputs' signature with the sizes and dates of what was written. While it stays, no file need be read."""
    return _digest([signature, *(status_of(folder / name) for name in report.files or ())])


def identity_of(scene: Path, digest_of: Callable[[Path], str] | None = None) -> str:
    """By this a scene is known again after it has moved. No option changes it."""
    from ..scene.readers import scene_files  # which loads NumPy

    return _digest(sorted(map(digest_of or content_digest, scene_files(scene))))


def content_digest(path: Path) -> str:
    """Empty for a file that is missing, or that no reader would take."""
    try:
        if path.is_dir():
            return _digest(sorted(map(content_digest, _clips_in(path))))
        digest = "" if path.stat().st_size > MAX_SCENE_FILE_BYTES else digest_of_file(path)
        return digest and f"{path.name} {digest}"
    except (OSError, ValueError):
        return ""


def _status(path: Path) -> Any:
    return list(map(status_of, _clips_in(path))) if os.path.isdir(path) else status_of(path)  # noqa: PTH112


def _clips_in(library: Path) -> tuple[Path, ...]:
    from ..motion.matching.clip_files import clip_files, with_companions  # which loads NumPy

    return with_companions(clip_files(library))


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]
