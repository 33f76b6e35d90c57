"""Which folder of the output a scene gets. It keeps its own when it is edited or moved, and never takes another's."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path

from ..base.files import FileNames
from ..base.set_aside import SET_ASIDE_FOLDER
from ..reporting.names import PAGE_FILE
from .discovery import is_export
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
    """`earlier` is the output's summary, which says where each folder's scene was."""

    def __init__(self, out: Path, earlier: Mapping[str, SummaryRow]) -> None:
        self._out = Path(os.path.realpath(out))
        self._earlier = earlier
        self._exports = sorted(path.name for path in self._out.glob("*/") if is_export(path))
        exported_last = sorted(earlier.values(), key=lambda row: row.status != "failed")
        self._by_source = {row.source: row for row in exported_last}
        self._owned = {row.folder for row in earlier.values() if os.path.lexists(self._out / row.source)}
        self._names = FileNames(SUMMARY_FILE, PAGE_FILE, SET_ASIDE_FOLDER, *self._owned, *self._exports)
        self._given: set[str] = set()

    def source_of(self, scene: Path) -> str:
        """The way from the output folder, which stays the same when both are moved together."""
        whole = _whole_path(scene)
        try:
            return Path(os.path.relpath(whole, self._out)).as_posix()
        except ValueError:  # another drive
            return whole.as_posix()

    def job_for(self, scene: str, *, source: str, stem: str, identity: Callable[[], str]) -> Job:
        """Its folder by its path, else by its content, else a new one. `identity` reads its files."""
        row = self._by_source.get(source)
        if row is not None and row.folder not in self._given and self._is_still_free_for(row):
            job = Job(scene=scene, source=source, folder=row.folder, signature=row.signature)
        else:
            job = Job(scene=scene, source=source, folder=self._left_by(stem, identity) or self._names.distinct(stem))
        self._given.add(job.folder)
        return job

    def _is_still_free_for(self, row: SummaryRow) -> bool:
        """A name that only a failed scene had is not held for it."""
        return row.folder in self._owned or os.path.lexists(self._out / row.folder)

    def _left_by(self, stem: str, identity: Callable[[], str]) -> str | None:
        """The folder that this scene had before it moved."""
        if not self._orphans:
            return None
        own_name = re.compile(rf"{re.escape(stem)}(-\d+)?")
        # Python's `write_scene` records neither path nor content, so its folder goes by its name alone.
        unsigned = [stem] if stem in self._orphans.get("", ()) and stem not in self._earlier else []
        candidates = (*self._orphans.get(identity() or "none", ()), *unsigned)
        return next((name for name in candidates if name not in self._given and own_name.fullmatch(name)), None)

    @cached_property
    def _orphans(self) -> dict[str, list[str]]:
        """The exports whose scenes are not where they were, by the identity of those scenes."""
        orphans = defaultdict(list)
        for name in self._exports:
            if name not in self._owned:
                report = report_in(self._out / name)
                inputs = (report.inputs if report else None) or {}
                # In release 0.1.0, `files` is the identity unless options named more files.
                orphans[str(inputs.get("scene", inputs.get("files", "")))].append(name)
        return orphans


def _whole_path(scene: Path) -> Path:
    """A link keeps its own name."""
    return Path(os.path.realpath(scene.parent)) / scene.name if scene.name.strip(".") else scene.resolve()
