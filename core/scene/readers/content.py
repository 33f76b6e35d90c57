"""The bytes of a scene file, and the check on the counts that they declare."""

from pathlib import Path

from ...errors import FileError, SmartSocketsError
from ...files import read_bytes
from ...input_limits import MAX_SCENE_FILE_BYTES


def read_content(path: Path) -> bytes:
    content = read_bytes(path, MAX_SCENE_FILE_BYTES)
    if content.startswith(b"version https://git-lfs"):
        raise FileError(path, "the file is only a Git LFS pointer; fetch its content with `git lfs pull`")
    return content


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise SmartSocketsError(f"{count:,} {things} are past the limit of {limit:,}")
