"""The bytes of a scene file."""

from pathlib import Path

from ...base.errors import FileError
from ...base.files import read_bytes
from ...base.input_limits import MAX_SCENE_FILE_BYTES

_BYTES_GLANCED_AT = 4096
MESH_FOLDERS = ("objects", "generation")
"""Where a SAGE layout keeps its meshes."""


def read_content(path: Path) -> bytes:
    return not_a_pointer(read_bytes(path, MAX_SCENE_FILE_BYTES), path)


def not_a_pointer(content: bytes, path: Path) -> bytes:
    if content.startswith(b"version https://git-lfs"):
        raise FileError(path, "the file is only a Git LFS pointer; fetch its content with `git lfs pull`")
    return content


def may_be_rows(excess: bytes, row_bytes: int) -> bool:
    """Whether what follows a binary file's last row may be more rows, which a wrong count in its header leaves out."""
    return len(excess) % row_bytes == 0 and len(set(excess[:_BYTES_GLANCED_AT])) > 1


def excess_warnings(excess: bytes, row: str) -> tuple[str, ...]:
    return (f"{len(excess):,} bytes after the file's last {row} are ignored",) if excess else ()


def is_folder(path: Path) -> bool:
    """False, too, for a path that may not be looked at."""
    try:
        return path.is_dir()
    except OSError:
        return False
