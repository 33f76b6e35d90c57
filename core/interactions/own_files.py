"""A folder of the user's own interactions: reading it into the catalogue, and saving one there."""

import os
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize
from zlib import crc32

from ..base.codec import decode, require_format
from ..base.errors import FileError, SmartSocketsError
from ..base.files import blaming, write_json
from ..base.version import FORMAT
from .catalogue import Includes, set_own_interactions
from .interaction import Interaction
from .phase import plain_name
from .vetting import vet

_FIRST_OWN_NUMBER = 1000
_OWN_NUMBERS = 2**24 - _FIRST_OWN_NUMBER  # Blender's menus carry a number in single precision
_MOST_FILES = 500
_DECIMALS = 4


class OwnFolder(NamedTuple):
    """`files` are all that were read, with those that are included. A file with a fault gives no interaction."""

    by_file: dict[Path, Interaction]
    files: tuple[Path, ...]
    faults: tuple[FileError, ...]


def use_interactions(folder: str | os.PathLike[str] | None) -> tuple[str, ...]:
    """Make the interactions of a folder choices of `action`, in place of any earlier folder's, and name them.

    It holds for the whole process. None leaves only the shipped ones. A faulty file is an error, and changes nothing.
    """
    found = OwnFolder({}, (), ()) if folder is None else read_folder(Path(folder))
    if found.faults:
        raise found.faults[0]
    set_own_interactions(found.by_file.values())
    return tuple(one.name for one in found.by_file.values())


def read_folder(folder: Path) -> OwnFolder:
    """Its own JSON files are interactions. Subfolders are for what they include."""
    by_file: dict[Path, Interaction] = {}
    files: list[Path] = []
    faults = []
    try:
        paths = _files_in(Path(os.path.expanduser(folder)))  # noqa: PTH111 (it never raises)
    except FileError as error:
        return OwnFolder({}, (), (error,))
    for path in paths:
        includes = Includes(path)
        try:
            with blaming(path):
                new = own_interaction(includes.document())
            for other, one in by_file.items():
                if one.name == new.name:
                    raise FileError(path, f"has the name {new.name!r}, as {other.name} has; change one")
                if one.number == new.number:
                    raise FileError(path, f"has a name that Blender cannot tell from {one.name!r}; change one")
            by_file[path] = new
        except FileError as error:
            faults.append(error)
        files += includes.files
    return OwnFolder(by_file, tuple(dict.fromkeys(files)), tuple(faults))


def name_for(label: str) -> str:
    """What `--action` calls it: `wash_hands` for `Wash Hands`."""
    return plain_name(normalize("NFC", label))


def number_for(name: str) -> int:
    """A .blend stores it. It follows from the name, so that it is the same beside any other files."""
    return _FIRST_OWN_NUMBER + crc32(name.encode(errors="replace")) % _OWN_NUMBERS


def own_interaction(document: Any) -> Interaction:
    """From a user's JSON, whose own number is passed over."""
    require_format(document, FORMAT)
    numbered = {**document, "number": number_for(str(document.get("name")))}
    interaction = decode(Interaction, numbered, refuse_unknown=True)
    vet(interaction)
    return interaction


def interaction_document(interaction: Interaction) -> dict[str, Any]:
    """Without its number, and without whatever is at its default."""
    return {"format": FORMAT} | {key: value for key, value in _plain(interaction).items() if key != "number"}


def file_of(name: str, folder: Path) -> Path:
    """The file that has an interaction already, else the one that it would get."""
    known = read_folder(folder).by_file
    return next((path for path, one in known.items() if one.name == name), folder / f"{name}.json")


def save_interaction(interaction: Interaction, folder: Path, *, replace: bool = False) -> Path:
    document = interaction_document(interaction)
    try:
        own_interaction(document)
    except SmartSocketsError as error:
        raise SmartSocketsError(f"it cannot be saved: its {error}") from error
    path = file_of(interaction.name, folder)
    if os.path.lexists(path) and not replace:
        raise FileError(path, "already exists; choose another name, or ask to replace it")
    write_json(path, document)
    return path


def _files_in(folder: Path) -> list[Path]:
    try:
        paths = sorted(path for path in folder.iterdir() if path.suffix.lower() == ".json" and path.name[0] != ".")
    except FileNotFoundError as error:
        raise FileError(folder, "no such folder of interactions") from error
    except NotADirectoryError as error:
        raise FileError(folder, "is a file; name the folder that holds your interactions") from error
    except (OSError, ValueError) as error:
        raise FileError(folder, f"cannot be read ({getattr(error, 'strerror', error)})") from error
    if len(paths) > _MOST_FILES:
        raise FileError(folder, f"has {len(paths):,} JSON files, past the limit of {_MOST_FILES}")
    return paths


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        given = ((entry, _plain(getattr(value, entry.name))) for entry in fields(value))
        return {entry.name: own for entry, own in given if entry.default is MISSING or own != _plain(entry.default)}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return round(value, _DECIMALS) + 0.0 if isinstance(value, float) else value
