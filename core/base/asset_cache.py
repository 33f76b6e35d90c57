"""Work on one piece of furniture, kept on disk under a digest of what went into it.

Results are the same with the cache and without, and a cache that is damaged or cannot be written is only slower.
"""

import hashlib
import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import numpy as np
import warp as wp

from .arrays import Arrays
from .errors import FileError
from .files import read_bytes, write_bytes

MOST_BYTES = 2 * 1024**3
_SHELVES = 64  # each holds its share of the bytes, so that pruning lists one small folder
_LEAST_BYTES_COUNTED = 32 * 1024
_SEAL_BYTES = hashlib.sha256().digest_size
_ENTRIES = f"*-{'[0-9a-f]' * 38}.npz"

_folder: ContextVar[Path | None] = ContextVar("asset cache", default=None)


@contextmanager
def kept_in(folder: str | Path | None) -> Iterator[None]:
    """Use a cache meanwhile. None is the usual folder, beside Warp's kernels, and an empty text is no cache."""
    if folder is None:
        wp.init()
        folder = Path(wp.config.kernel_cache_dir) / "smart_sockets_assets"
    token = _folder.set(Path(folder) if folder else None)
    try:
        yield
    finally:
        _folder.reset(token)


def cached(kind: str, ingredients: Iterable[np.ndarray | str], work: Callable[[], Arrays]) -> Arrays:
    """What `work` gives, which must follow from the ingredients and this package's code alone."""
    folder = _folder.get()
    if folder is None:
        return work()
    digest = hashlib.sha256(_code_digest())
    for ingredient in ingredients:
        array = np.ascontiguousarray(ingredient)
        digest.update(f"{array.dtype}{array.shape}".encode() + array.tobytes())
    name = digest.hexdigest()
    path = folder / f"{int(name[:2], 16) % _SHELVES:02}" / f"{kind}-{name[2:40]}.npz"
    if (arrays := _read(path)) is not None:
        return arrays
    fresh = work()
    content = io.BytesIO()
    np.savez(content, **fresh)
    with suppress(FileError, OSError):
        write_bytes(path, content.getvalue() + _seal(path, content.getvalue()))
        _prune(path.parent)
    return fresh


def _read(path: Path) -> Arrays | None:
    """None unless the entry is, to the byte, what was written under its name."""
    try:
        stored = read_bytes(path, MOST_BYTES)
    except FileError:
        return None
    content = stored[:-_SEAL_BYTES]
    if stored[-_SEAL_BYTES:] != _seal(path, content):
        return None
    with suppress(OSError):
        os.utime(path)
    with np.load(io.BytesIO(content)) as arrays:
        return dict(arrays)


def _seal(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()


def _prune(shelf: Path) -> None:
    """The entries that were used longest ago go first. The newest always stays."""
    entries = sorted(((path.stat(), path) for path in shelf.glob(_ENTRIES)), key=lambda entry: -entry[0].st_mtime_ns)
    total = 0
    for status, path in entries:
        if total and total + status.st_size > MOST_BYTES / _SHELVES:
            path.unlink(missing_ok=True)
        total += max(status.st_size, _LEAST_BYTES_COUNTED)


@cache
def _code_digest() -> bytes:
    digest = hashlib.sha256(np.__version__.encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.digest()
