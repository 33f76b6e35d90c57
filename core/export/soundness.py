"""Whether a file that differs from what we wrote was edited, or is damaged."""

from pathlib import Path
from xml.etree import ElementTree

from ..base.errors import FileError
from ..base.files import read_bytes, read_json
from ..base.input_limits import MAX_JSON_BYTES
from ..base.ledger import UNKNOWN, Ledger
from ..kimodo.folder import read_kimodo_folder
from ..kimodo.names import CONSTRAINTS_FILE, META_FILE

_TEXT_SUFFIXES = (".json", ".xml")


def is_sound(path: Path) -> bool:
    """Whether it still reads as its kind. People edit only our text files, so no other counts as sound."""
    try:
        if path.name in (CONSTRAINTS_FILE, META_FILE):
            return path.is_file() and bool(read_kimodo_folder(path.parent).constraints)
        if path.suffix == ".json":
            return holds_json(path)
        return path.suffix == ".xml" and len(ElementTree.fromstring(read_bytes(path, MAX_JSON_BYTES))) > 0
    except (FileError, ElementTree.ParseError, LookupError, ValueError):  # the last two for XML's named encodings
        return False


def holds_json(path: Path) -> bool:
    """More than an empty list or object."""
    try:
        return bool(read_json(path))
    except FileError:
        return False


def is_whole(folder: Path, ledger: Ledger) -> bool:
    """Whether every file is there, either as it was written or soundly edited."""

    def is_usable(name: str, digest: str) -> bool:
        path = folder / name
        if digest == UNKNOWN and path.suffix not in _TEXT_SUFFIXES:
            return path.is_file() and path.stat().st_size > 0
        return ledger.is_untouched(folder, name) or is_sound(path)

    return not ledger.arriving and all(is_usable(name, digest) for name, digest in ledger.files.items())
