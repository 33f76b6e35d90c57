"""Folders that appear whole or not at all, and clearing up after a process that was killed while writing one."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import writing_to

_PREFIX = ".draft-"
_LOCK = "lock"
_DESTINATION = "destination"
_WORK = "work"
SET_ASIDE = "old"
"""In a draft: the earlier folder, for the moment between moving it away and moving the new one in."""


def draft_beside(path: Path) -> Path:
    return path.with_name(f"{_PREFIX}{uuid.uuid4().hex[:12]}")


@contextmanager
def draft_folder(destination: Path) -> Iterator[Path]:
    """A new hidden folder beside `destination`. It is removed at the end unless it was renamed."""
    from filelock import FileLock

    draft = draft_beside(destination)
    try:
        with writing_to(destination):
            draft.mkdir(parents=True)
            with FileLock(draft / _LOCK, thread_local=False):
                (draft / _DESTINATION).write_bytes(os.fsencode(destination.name))
                (draft / _WORK).mkdir()
                yield draft / _WORK
    finally:
        _remove(draft)


def sweep_drafts(folder: Path) -> None:
    """Remove the draft folders that no living process holds."""
    from filelock import FileLock, Timeout

    for draft in folder.glob(f"{_PREFIX}{'[0-9a-f]' * 12}"):
        with suppress(OSError, Timeout):
            if (draft / _DESTINATION).exists():
                with FileLock(draft / _LOCK, timeout=0):
                    pass
                _remove(draft)


def _remove(draft: Path) -> None:
    set_aside = draft / _WORK / SET_ASIDE
    try:
        if set_aside.exists():
            destination = draft.with_name(os.fsdecode((draft / _DESTINATION).read_bytes()))
            if not destination.exists():
                set_aside.rename(destination)
    except (OSError, ValueError):
        return  # it may hold the only copy
    shutil.rmtree(draft / _WORK, ignore_errors=True)  # first, so that a draft that is half removed is still known
    shutil.rmtree(draft, ignore_errors=True)
