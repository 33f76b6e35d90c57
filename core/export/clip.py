"""Reading an exported clip back: all that `simulate`, `preview`, `check` and `repair` need."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..base.errors import FileError, SmartSocketsError
from ..base.files import blaming, read_json
from ..base.json_entry import Entry
from ..base.version import FORMAT
from ..body.catalogue import skeleton_of, stored_skeleton
from ..body.skeleton import Skeleton
from ..kimodo.folder import PRIMITIVE_FILE
from ..settings import Settings
from ..settings_file import with_changes
from ..simulation.expectation import Expectation


@dataclass(frozen=True, eq=False)
class ClipFolder:
    """Each part is parsed when it is first asked for."""

    path: Path
    document: Entry

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "ClipFolder":
        """From the clip's folder, or any file in it."""
        folder = Path(path).parent if os.path.isfile(path) else Path(path)  # noqa: PTH113 (it never raises)
        if not os.path.isfile(folder / PRIMITIVE_FILE):  # noqa: PTH113
            raise FileError(path, _not_a_clip(folder))
        document = read_json(folder / PRIMITIVE_FILE)
        with blaming(folder / PRIMITIVE_FILE):
            if not isinstance(document, dict):
                raise SmartSocketsError("is not a JSON object")
            Entry(document).require_format(FORMAT)
        return cls(folder, Entry(document))

    @cached_property
    def settings(self) -> Settings:
        with blaming(self.path / PRIMITIVE_FILE):
            return with_changes(Settings(), self.document.child("settings").values | {"device": "cpu"})

    @cached_property
    def skeleton(self) -> Skeleton:
        with blaming(self.path / PRIMITIVE_FILE):
            if "body" in self.document:
                return stored_skeleton(self.document.child("body"))
            return skeleton_of(self.settings)

    @cached_property
    def expectations(self) -> tuple[Expectation, ...]:
        with blaming(self.path / PRIMITIVE_FILE):
            if not self.document.count("simulations"):
                raise self.document.error("simulations", "is missing")
            return tuple(map(Expectation.parse, self.document.items("simulations")))


def _not_a_clip(folder: Path) -> str:
    if not os.path.isdir(folder):  # noqa: PTH112
        return "no such folder"
    inner = sorted(file.parent.name for file in folder.glob(f"*/{PRIMITIVE_FILE}"))
    advice = f"; name one of its clips, such as {inner[0]}" if inner else ""
    return f"is not an exported clip, since it has no {PRIMITIVE_FILE}{advice}"
