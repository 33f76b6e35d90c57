"""How far one clip has come, from what lies in its folder."""

import hashlib
import os
import zipfile
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from ...base.errors import writing_to
from ...base.ledger import Ledger
from ...base.records import all_hold
from ...base.set_aside import SetAside
from ...kimodo.generating import samples_in
from ...kimodo.generation import Generation, is_kimodos
from ...kimodo.names import CONSTRAINTS_FILE, MESH_LIST_FILE, META_FILE, MOTION_STEM, PRIMITIVE_FILE
from ...kimodo.stale import STALE_FILE
from .verdict import Verdict

KIMODO_INPUTS = (CONSTRAINTS_FILE, META_FILE)
_MOTION_SUFFIXES = (".npz", ".bvh", ".csv")


class ClipStatus(StrEnum):
    EXPORTED = "exported"
    STALE = "stale"
    GENERATION_FAILED = "generation_failed"
    GENERATED = "generated"
    PASSED = "passed"
    FAILED = "failed"
    UNREADABLE = "unreadable"


def meshes_digest(scene: Path) -> str:
    """Of an export's meshes and their places, as they were written. Empty for one of release 0.1.0."""
    ledger = Ledger.read(scene)
    files = ledger.files if ledger else {}
    digests = sorted(digest for name, digest in files.items() if name.endswith((".stl", f"/{MESH_LIST_FILE}")))
    return hashlib.sha256("".join(digests).encode()).hexdigest()[:16] if digests else ""


@dataclass(frozen=True, eq=False)
class ClipState:
    """Each part is read when it is first asked for. Motions are named by their paths from the clip's folder."""

    path: Path
    meshes: str

    @classmethod
    def of(cls, path: Path) -> "ClipState":
        return cls(path, meshes_digest(path.parent))

    @cached_property
    def motions(self) -> list[str]:
        """Kimodo writes one sample beside its constraints, and several in a folder there."""
        files = (file for pattern in ("[!.]*", "[!.]*/[!.]*") for file in self.path.glob(pattern))
        return sorted(
            file.relative_to(self.path).as_posix() for file in files if file.suffix.lower() in _MOTION_SUFFIXES
        )

    @cached_property
    def fresh_motions(self) -> list[str]:
        """Less those that were made for other constraints, and Kimodo's if its prompts or its seed have changed."""
        last = self._generation
        outdated = last.outdated_among(self.path, self.motions) if last else set()
        return [name for name in self.motions if name not in outdated and not self._is_marked(name)]

    @property
    def model(self) -> str | None:
        """None unless `generate` made a motion that is still there."""
        last = self._generation
        return last.model if last and any(stamp.holds_in(self.path) for stamp in last.outputs) else None

    @property
    def attempts(self) -> int:
        return self._generation.attempts if self._generation else 0

    def needs_generating(self, model: str | None) -> bool:
        """With the `model` that the user named, if any. A file that a run by hand left unfinished is no motion."""
        if model is not None and self.model not in (None, model):
            return True
        samples = (
            path for path in samples_in(self.path) if path.relative_to(self.path).as_posix() in self.fresh_motions
        )
        return not any(map(zipfile.is_zipfile, samples))

    @property
    def judged_files(self) -> tuple[str, ...]:
        """All in the clip's folder that a verdict depends on."""
        return (*KIMODO_INPUTS, PRIMITIVE_FILE, *self.fresh_motions)

    @cached_property
    def verdict(self) -> Verdict | None:
        """None unless it is of the clip and the motions as they are now."""
        verdict = Verdict.read(self.path) if self.fresh_motions else None
        if verdict is None or verdict.meshes != self.meshes:
            return None
        is_of_these = tuple(stamp.file for stamp in verdict.inputs) == self.judged_files
        return verdict if is_of_these and all_hold(verdict.inputs, self.path) else None

    @property
    def generation_error(self) -> str | None:
        last = self._generation
        return last.error if last and last.error and all_hold(last.inputs, self.path) else None

    @property
    def status(self) -> ClipStatus:
        if not self.fresh_motions:
            waiting = ClipStatus.STALE if self.motions else ClipStatus.EXPORTED
            return ClipStatus.GENERATION_FAILED if self.generation_error else waiting
        if self.verdict is None:
            return ClipStatus.GENERATED
        if not self.verdict.motions:
            return ClipStatus.UNREADABLE
        return ClipStatus.PASSED if self.verdict.motions[0].passed else ClipStatus.FAILED

    def set_kimodos_aside(self) -> None:
        """All that Kimodo wrote there, and what was repaired from it."""
        aside = SetAside(self.path)
        with writing_to(self.path):
            for name in dict.fromkeys(name.partition("/")[0] for name in self.motions if is_kimodos(name)):
                aside.take(name)
            if os.path.lexists(self.path / MOTION_STEM):
                aside.take(MOTION_STEM)

    @cached_property
    def _generation(self) -> Generation | None:
        return Generation.read(self.path)

    def _is_marked(self, motion: str) -> bool:
        if not os.path.lexists(self.path / STALE_FILE):
            return False
        from ...kimodo.folder import why_stale  # which loads NumPy

        return why_stale(self.path / motion, self.path) is not None
