"""Reading an exported clip back: all that `simulate`, `preview`, `check` and `repair` need."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..base.codec import decode, require_format
from ..base.errors import FileError
from ..base.files import blaming, read_json
from ..base.version import FORMAT
from ..body.catalogue import skeleton_of, stored_skeleton
from ..body.skeleton import Skeleton
from ..kimodo.folder import folder_named_by
from ..kimodo.names import PRIMITIVE_FILE
from ..settings import Settings
from ..settings_file import with_changes


@dataclass(frozen=True, eq=False)
class ClipFolder:
    """Each part is parsed when it is first asked for."""

    path: Path
    document: dict[str, Any]

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "ClipFolder":
        """From the clip's folder, or any file in it."""
        folder = folder_named_by(path)
        if not os.path.isfile(folder / PRIMITIVE_FILE):  # noqa: PTH113 (it never raises)
            raise FileError(path, _not_a_clip(folder))
        document = read_json(folder / PRIMITIVE_FILE)
        with blaming(folder / PRIMITIVE_FILE):
            require_format(document, FORMAT)
        return cls(folder, document)

    @cached_property
    def settings(self) -> Settings:
        with blaming(self.path / PRIMITIVE_FILE):
            stored = decode(dict[str, Any], self.document.get("settings") or {}, "settings")
            return with_changes(Settings(), stored | {"device": "cpu"})

    @cached_property
    def skeleton(self) -> Skeleton:
        with blaming(self.path / PRIMITIVE_FILE):
            if self.document.get("body") is not None:
                return stored_skeleton(self.document["body"])
            return skeleton_of(self.settings)


def _not_a_clip(folder: Path) -> str:
    if not os.path.isdir(folder):  # noqa: PTH112
        return "no such folder"
    inner = sorted(file.parent.name for file in folder.glob(f"*/{PRIMITIVE_FILE}"))
    advice = f"; name one of its clips, such as {inner[0]}" if inner else ""
    return f"is not an exported clip, since it has no {PRIMITIVE_FILE}{advice}"
