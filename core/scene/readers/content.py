"""The bytes of a scene file."""

from pathlib import Path

from ...base.errors import FileError
from ...base.files import read_bytes
from ...base.input_limits import MAX_SCENE_FILE_BYTES


def read_content(path: Path) -> bytes:
    return not_a_pointer(read_bytes(path, MAX_SCENE_FILE_BYTES), path)


def not_a_pointer(content: bytes, path: Path) -> bytes:
    if content.startswith(b"version https://git-lfs"):
        raise FileError(path, "the file is only a Git LFS pointer; fetch its content with `git lfs pull`")
    return content


def is_folder(path: Path) -> bool:
    """False, too, for a path that may not be looked at."""
    try:
        return path.is_dir()
    except OSError:
        return False
