"""Which files of a folder are a library's clips, and which others those are read with."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...base.errors import SmartSocketsError
from ...scene.readers.gltf_file import buffer_files
from ..files import GLTF_SUFFIXES, SUFFIXES
from ..files.asf import skeleton_file_for


def clip_files(folder: Path) -> tuple[Path, ...]:
    """At any depth, in a fixed order. Hidden files and folders are left out."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return tuple(sorted(path for path in found if path.suffix.lower() in SUFFIXES))


def with_companions(files: Iterable[Path]) -> tuple[Path, ...]:
    """Each file, followed by an AMC's skeleton or a glTF's buffers if they are there."""
    found = []
    for path in files:
        found.append(path)
        if path.suffix.lower() in GLTF_SUFFIXES:
            found += filter(os.path.isfile, buffer_files(path))
        elif path.suffix.lower() == ".amc":
            with suppress(SmartSocketsError):
                found.append(skeleton_file_for(path))
    return tuple(dict.fromkeys(found))
