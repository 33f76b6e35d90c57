"""Which files of a folder are a library's clips."""

import os
from pathlib import Path

from ..files import SUFFIXES


def clip_files(folder: Path) -> tuple[Path, ...]:
    """At any depth, in a fixed order. Hidden files and folders are left out."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return tuple(sorted(path for path in found if path.suffix.lower() in SUFFIXES))
