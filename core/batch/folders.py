"""Which folder of the output a scene gets. It keeps its own when it is edited or moved, and never takes another's."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from ..base.errors import FileError
from ..base.files import FileNames, path_from
from ..base.ledger import Ledger, Origin
from ..base.set_aside import SET_ASIDE_FOLDER
from ..reporting.names import PAGE_FILE, TABLE_FILE, TRAINING_FOLDER
from .discovery import exports_in
from .freshness import identity_of, report_in
from .request import Job
from .summary import SUMMARY_FILE, SummaryRow


def assign_folders(scenes: Iterable[Path], out: Path, earlier: Mapping[str, SummaryRow]) -> list[Job]:
    folders = Folders(out, earlier)
    scenes = list(scenes)
    jobs = {}
    # One that is missing comes last, since it may be here under its new path too.
    for scene in sorted(scenes, key=lambda scene: not os.path.lexists(scene)):
        whole = _whole_path(scene)
        stem = whole.name if os.path.isdir(whole) else whole.stem  # noqa: PTH112
        source = folders.source_of(scene)
        jobs[scene] = folders.job_for(str(scene), source=source, stem=stem, identity=partial(identity_of, scene))
    return [jobs[scene] for scene in scenes]


class Folders:
    """`earlier` is the output's summary, which says where each scene was. Blender's panel notes that in the folder."""

    def __init__(self, out: Path, earlier: Mapping[str, SummaryRow]) -> None:
        self._out = Path(os.path.realpath(out))
        self._earlier = earlier
        exports = exports_in(self._out)
        exported_last = sorted(earlier.values(), key=lambda row: row.status != "failed")
        self._sources = {row.folder: row.source for row in exported_last}
        self._origins = {
            name: origin for name in exports if not self._is_owned(name) and (origin := self._origin(name))
        }
        self._sources |= {name: origin.source for name, origin in self._origins.items()}
        self._by_source = {source: name for name, source in self._sources.items()}
        self._left = [name for name in exports if not self._is_owned(name)]
        self._held = {*exports, *filter(self._is_owned, self._sources)}
        own_files = (SUMMARY_FILE, PAGE_FILE, TABLE_FILE, TRAINING_FOLDER, SET_ASIDE_FOLDER)
        self._names = FileNames(*own_files, *self._held)
        self._given: set[str] = set()

    def source_of(self, scene: Path) -> str:
        """The way from the output folder, which stays the same when both are moved together."""
        return Path(path_from(self._out, _whole_path(scene))).as_posix()

    def job_for(self, scene: str, *, source: str, stem: str, identity: Callable[[], str]) -> Job:
        """Its folder by its path, else by its content, else a new one. `identity` reads its files."""
        folder = self._by_source.get(source)
        if folder not in self._held or folder in self._given:
            folder = self._left_by(Path(scene).name, stem, identity) or self._names.distinct(stem)
        assert folder is not None
        self._given.add(folder)
        row = self._earlier.get(folder)
        return Job(scene=scene, source=source, folder=folder, signature=row.signature if row else None)

    def _is_owned(self, folder: str) -> bool:
        """Whether its scene is still where it was."""
        return folder in self._sources and os.path.lexists(self._out / self._sources[folder])

    def _origin(self, folder: str) -> Origin | None:
        with suppress(FileError):  # exporting to it says what is wrong
            return ledger.origin if (ledger := Ledger.read(self._out / folder)) else None
        return None

    def _left_by(self, file_name: str, stem: str, identity: Callable[[], str]) -> str | None:
        """The folder that this scene had before it moved."""
        if not self._left:
            return None
        own_name = re.compile(rf"{re.escape(stem)}(-\d+)?")
        known = self._left_by_identity
        candidates = (*known.get(identity(), ()), *known.get(_by_name_alone(file_name), ()))
        return next((name for name in candidates if name not in self._given and own_name.fullmatch(name)), None)

    @cached_property
    def _left_by_identity(self) -> dict[str, list[str]]:
        """The exports whose scenes are not where they were."""
        left = defaultdict(list)
        for name in self._left:
            if name in self._origins:
                identity = self._origins[name].identity
            elif (report := report_in(self._out / name)) is None:
                continue
            elif report.inputs:  # in release 0.1.0, `files` is the identity unless options named more files
                identity = str(report.inputs.get("scene", report.inputs.get("files", "")))
            else:
                identity = _by_name_alone(report.scene)
            if identity:
                left[identity].append(name)
        return left


def _by_name_alone(file_name: str) -> str:
    """For a folder of Python's `write_scene`, which records neither path nor content."""
    return f"named {file_name}"


def _whole_path(scene: Path) -> Path:
    """A link keeps its own name."""
    return Path(os.path.realpath(scene.parent)) / scene.name if scene.name.strip(".") else scene.resolve()
