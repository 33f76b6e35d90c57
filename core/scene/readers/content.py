"""The bytes of a scene file, and the check on the counts that they declare."""

from pathlib import Path

from ...base.errors import FileError, SmartSocketsError
from ...base.files import read_bytes
from ...base.input_limits import MAX_SCENE_FILE_BYTES


def read_content(path: Path) -> bytes:
    return not_a_pointer(read_bytes(path, MAX_SCENE_FILE_BYTES), path)


def not_a_pointer(content: bytes, path: Path) -> bytes:
    if content.startswith(b"version https://git-lfs"):
        raise FileError(path, "the file is only a Git LFS pointer; fetch its content with `git lfs pull`")
    return content


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise SmartSocketsError(f"{count:,} {things} are past the limit of {limit:,}")


def is_folder(path: Path) -> bool:
    """False, too, for a path that may not be looked at."""
    try:
        return path.is_dir()
    except OSError:
        return False
