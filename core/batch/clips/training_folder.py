"""All the clips that passed, as one folder of motions and one scene library for ProtoMotions.

A clip's files are named after all that they are made from. So a run that was killed goes on where it was, and no new
motion is ever paired with a file that ProtoMotions converted from an older one.
"""

import json
import os
import pickle
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

from ...base.codec import PathText, decode, require_format
from ...base.drafts import sweep_drafts
from ...base.errors import FileError
from ...base.files import blaming, digest_of_file, path_from, read_json, write_json
from ...base.sealed import write_sealed
from ...base.set_aside import SetAside
from ...base.version import FORMAT, VERSION
from ...export.protomotions.assets import BACKENDS, file_stem
from ...export.protomotions.library import SCENES_FOLDER, SceneObjects, library_file, library_head, scene_entry
from ...reporting.names import TABLE_FILE
from ..discovery import exports_in
from ..output import Output
from ..request import ClipJob
from .rows import SPLITS, ClipRow
from .state import ClipStatus

MOTIONS_FOLDER = "motions"
_TASKS_FOLDER = "tasks"
_MARK_FILE = "training_set.json"
_GENERATOR = "smart-sockets training set"
_MOTION_SUFFIXES = (".npz", ".csv", ".motion")


def task_file(folder: Path, name: str) -> Path:
    return folder / _TASKS_FOLDER / f"{name}.json"


class Listed(NamedTuple):
    """Numbers of clips."""

    splits: Counter[str]
    crowded: int
    """Their scenes lack some objects."""
    withdrawn: int


@dataclass(frozen=True)
class _Mark:
    skeleton: str
    outputs: tuple[PathText, ...]
    """The ways from the training folder to those that it was made from."""


class _Entry(NamedTuple):
    name: str
    split: str
    objects: SceneObjects


@dataclass(frozen=True, eq=False)
class TrainingFolder:
    path: Path
    outputs: Sequence[Output]
    skeleton: str
    """A training run has one robot."""
    most_objects: int
    humanoid: Path | None

    def claim(self) -> None:
        """It refuses a folder that holds anything but an earlier training set of these outputs and this skeleton."""
        mark = self.path / _MARK_FILE
        if os.path.lexists(mark):
            self._require_the_same_set(mark)
            sweep_drafts(self.path)
            sweep_drafts(self.path / SCENES_FOLDER)
        elif os.path.lexists(self.path) and (not self.path.is_dir() or any(self.path.glob("[!.]*"))):
            raise FileError(self.path, "holds files that are not a training set; name another place with --out")
        own = _Mark(skeleton=self.skeleton, outputs=tuple(map(self._way_to, self.outputs)))
        write_json(mark, {"format": FORMAT, "generator": _GENERATOR, **asdict(own)})

    def jobs(self, output: Output) -> list[ClipJob]:
        undone = ((row, name) for row, name in self._passed(output) if not self._is_done(name))
        return [ClipJob((row.clip,), motion=str(row.motion), name=name) for row, name in undone]

    def write_lists(self, aside: SetAside) -> Listed:
        """Those of the whole set and of each split, in which a motion is at its scene's id."""
        counts = Counter[str]()
        crowded = 0
        names: set[str] = set()
        clips = ((output, *pair) for output in self.outputs for pair in self._passed(output))
        with tempfile.TemporaryFile(dir=self.path) as entries, tempfile.TemporaryFile(dir=self.path) as rows:
            object_count = 1
            for output, row, name in clips:
                if name in names or not self._is_done(name):  # two outputs may hold the very same clip
                    continue
                task = self._task(name)
                object_count = max(object_count, len(task["scene"]))
                crowded += bool(task.get("objects_left_out"))
                pickle.dump(_Entry(name, row.split, task["scene"]), entries)
                ids = {"output": self._way_to(output), "motion_id": len(names), "motion_id_in_split": counts[row.split]}
                files = {"motion": task["motion"], "task": f"{_TASKS_FOLDER}/{name}.json"}
                rows.write(json.dumps(vars(row) | ids | files).encode() + b"\n")
                counts[row.split] += 1
                names.add(name)
            for split in (None, *SPLITS):
                self._write_subset(entries, split, counts[split] if split else len(names), object_count, aside)
            rows.seek(0)
            write_sealed(self.path, TABLE_FILE, rows, aside)
        return Listed(splits=counts, crowded=crowded, withdrawn=self._set_aside_all_but(names, aside))

    def _require_the_same_set(self, mark: Path) -> None:
        """An output that is no longer where it was may have been moved, and be among these."""
        document = read_json(mark)
        with blaming(mark):
            require_format(document, FORMAT)
            earlier = decode(_Mark, document)
        if earlier.skeleton != self.skeleton:
            raise FileError(self.path, f"is a training set for {earlier.skeleton}; name another place with --out")
        named = {output.path.resolve() for output in self.outputs}
        for out in ((self.path / way).resolve() for way in earlier.outputs):
            if out not in named and exports_in(out):
                advice = "name that too, or another place with --out"
                raise FileError(self.path, f"has the clips of {out}, which would be dropped; {advice}")

    def _way_to(self, output: Output) -> str:
        return path_from(self.path.resolve(), output.path.resolve())

    def _passed(self, output: Output) -> Iterator[tuple[ClipRow, str]]:
        """Each with the stem of its files."""
        options = [VERSION, self.most_objects, self.humanoid and digest_of_file(self.humanoid)]
        for row, state in output.table.clips():
            if row.status == ClipStatus.PASSED and row.skeleton == self.skeleton and state.verdict is not None:
                digests = [stamp.sha256 for stamp in state.verdict.inputs]
                yield row, file_stem(row.clip, json.dumps([row.motion, digests, state.meshes, options]).encode())

    def _is_done(self, name: str) -> bool:
        motions = (self.path / MOTIONS_FOLDER / f"{name}{suffix}" for suffix in _MOTION_SUFFIXES)
        return task_file(self.path, name).exists() and any(path.exists() for path in motions)

    def _task(self, name: str) -> dict[str, Any]:
        task = read_json(path := task_file(self.path, name))
        if not isinstance(task, dict) or not isinstance(task.get("scene"), list) or "motion" not in task:
            raise FileError(path, "has no scene or no motion; delete it, and it is written again")
        return task

    def _write_subset(
        self, entries: IO[bytes], split: str | None, count: int, object_count: int, aside: SetAside
    ) -> None:
        def own() -> Iterator[_Entry]:
            entries.seek(0)
            with suppress(EOFError):
                while entry := pickle.load(entries):
                    if split in (None, entry.split):
                        yield entry

        ending = f"_{split}" if split else ""
        motions = f"{MOTIONS_FOLDER}{ending}.yaml"
        libraries = {f"{SCENES_FOLDER}/{backend}{ending}.pt": suffix for backend, suffix in BACKENDS.items()}
        if not count:  # ProtoMotions cannot load an empty list
            for name in (name for name in (motions, *libraries) if (self.path / name).exists()):
                aside.take(name, is_news=False)
            return
        lines = (f"- {{file: {MOTIONS_FOLDER}/{entry.name}.motion, weight: 1.0}}\n".encode() for entry in own())
        write_sealed(self.path, motions, (line for part in ([b"motions:\n"], lines) for line in part), aside)
        for name, suffix in libraries.items():
            scenes = (scene_entry(entry.objects, number, suffix, object_count) for number, entry in enumerate(own()))
            write_sealed(self.path, name, library_file(library_head(count, object_count), scenes), aside)

    def _set_aside_all_but(self, names: set[str], aside: SetAside) -> int:
        """The clips that no longer pass, or have another motion now. A converter would take their files too."""
        tasks = [path for path in (self.path / _TASKS_FOLDER).glob("*.json") if path.stem not in names]
        for task in tasks:
            files = [f"{MOTIONS_FOLDER}/{task.stem}{suffix}" for suffix in _MOTION_SUFFIXES]
            for name in (*files, f"{_TASKS_FOLDER}/{task.name}"):
                if (self.path / name).exists():
                    aside.take(name, is_news=False)
        return len(tasks)
