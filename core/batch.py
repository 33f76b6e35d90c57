"""Many scenes, one after another. A scene that fails costs only itself."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .errors import FileError, SmartSocketsError
from .export.folder import files_added_to, write_scene
from .files import FileNames
from .pipeline import plan_scene
from .scene.readers import READERS, Reader, ReadOptions, read_scene
from .sockets.socket_file import read_slots


@dataclass(frozen=True, eq=False)
class ExportRequest:
    """What to do with each scene of a batch."""

    out: Path
    changes: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `Settings` that win over a scene's own. Limits are added to the scene's."""
    read_options: ReadOptions = field(default_factory=ReadOptions)
    action: str | None = None
    object_name: str | None = None
    target: str | None = None
    sockets_file: Path | None = None
    readers: Mapping[str, Reader] = field(default_factory=lambda: READERS)


@dataclass(frozen=True, eq=False)
class Outcome:
    """A scene has a report if it was processed, and otherwise one line that says why not."""

    scene: Path
    folder: Path
    seconds: float
    report: Mapping[str, Any] | None = None
    error: str | None = None

    @property
    def accepted_count(self) -> int:
        return sum(entry["status"] == "accepted" for entry in self.report["primitives"]) if self.report else 0


def export_scenes(
    scenes: Sequence[Path], request: ExportRequest, on_start: Callable[[Path], object] = lambda scene: None
) -> Iterator[Outcome]:
    """Each scene goes to a folder named after its file. Names that would collide get a number."""
    folders = FileNames()
    for scene in scenes:
        on_start(scene)
        yield export_scene(scene, request.out / folders.distinct(scene.stem), request)


def export_scene(path: Path, folder: Path, request: ExportRequest) -> Outcome:
    started = time.perf_counter()
    try:
        files_added_to(folder)
        scene = read_scene(path, request.read_options, request.readers)
        slots = read_slots(request.sockets_file, scene) if request.sockets_file else ()
        limits = {**scene.settings.limits, **request.changes.get("limits", {})}
        settings = replace(scene.settings, **{**request.changes, "limits": limits})
        result = plan_scene(
            scene, settings, action=request.action, object_name=request.object_name, target=request.target, slots=slots
        )
        report = write_scene(result, folder)
    except FileError as error:
        cause = str(error) if Path(error.path) == path else f"{path}: {error}"
    except SmartSocketsError as error:
        cause = f"{path}: {error}"
    except Exception as error:  # one odd scene must not end a night's batch
        cause = f"{path}: unexpected {type(error).__name__}, which is a bug in Smart Sockets: {error}"
    else:
        return Outcome(path, folder, time.perf_counter() - started, report)
    return Outcome(path, folder, time.perf_counter() - started, error=" ".join(cause.splitlines()))
