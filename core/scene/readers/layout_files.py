"""Telling a SAGE scene from other folders, zips and JSON, and finding its files."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath, PurePosixPath
from typing import Any, TypeVar

from ...base.errors import SmartSocketsError
from ...base.files import parse_json, read_bytes
from ...base.input_limits import MAX_JSON_BYTES
from .bundles import Bundle, Folder, Zip, open_zip
from .content import MESH_FOLDERS, is_folder, not_a_pointer
from .text import plain_text

LAYOUT_SUFFIXES = (".json", ".zip")
SCENE_CONTEXT = "scene_context.json"
TASK_VALIDATION = "task_validation.json"
_LOG_ENDING = "_pack_log.json"
_COMPOSED = "*_composed*/layouts"
_LAYOUT_NAME = re.compile(rf"(?!.*{_LOG_ENDING})layout(_.*)?\.json", re.IGNORECASE | re.DOTALL)
_ROOMS_KEY = re.compile(rb'"rooms"\s*:\s*\[\s*\{')
_KEY_OF_A_ROOM = re.compile(rb'"(position|dimensions|walls|doors|objects)"\s*:')
_BYTES_GLANCED_AT = 64 * 1024

AnyPath = TypeVar("AnyPath", bound=PurePath)


def is_scene_folder(path: Path) -> bool:
    """Whether a folder holds exactly one layout."""
    return len(layouts_in(path)) == 1


def layouts_in(folder: Path) -> list[Path]:
    try:
        files = sorted(folder.iterdir())
    except (OSError, ValueError):
        return []
    has_meshes = any(file.name in MESH_FOLDERS for file in files)
    return _layouts_among(files, Path(os.path.realpath(folder)).name, _begins_like_a_layout, has_meshes)


def composed_layouts(folder: Path) -> list[Path]:
    """The augmented scenes in a scene's folder. They share its meshes."""
    return sorted(folder.glob(f"{_COMPOSED}/compose_*.json"))


def looks_like_layout(path: Path) -> bool:
    """By its name or its beginning. A damaged layout or zip counts, so that it is reported and not passed over."""
    if path.suffix.lower() != ".zip":
        return bool(_LAYOUT_NAME.fullmatch(path.name)) or _begins_like_a_layout(path)
    try:
        with open_zip(path) as archive:
            return bool(_layouts_in_zip(archive, path))
    except (SmartSocketsError, OSError):
        return os.path.isfile(path)  # noqa: PTH113 (it never raises)


@contextmanager
def open_layout(path: Path) -> Iterator[tuple[Bundle, str, Any]]:
    """The files that go with a layout, its own file's name and its JSON, from that file, its folder or its zip."""
    if is_folder(path):
        name = _only(layouts_in(path), "folder").name
        folder = Folder(path)
        yield folder, name, folder.read_json(name)
    elif path.suffix.lower() == ".zip":
        with open_zip(path) as archive:
            member = _only(_layouts_in_zip(archive, path), "zip")
            archive.root = member.parent
            yield archive, member.name, archive.read_json(member.name)
    else:
        document = parse_json(not_a_pointer(read_bytes(path, MAX_JSON_BYTES), path), path)
        holder = Path(os.path.realpath(path.parent))
        yield Folder(holder.parents[1] if holder.match(_COMPOSED) else path.parent), path.name, document


def layout_files(path: Path) -> list[Path]:
    """The layout, and every place where a mesh of it is looked for."""
    from .sage_records import decode_rooms

    if path.suffix.lower() == ".zip" and not is_folder(path):
        return [path]
    files = layouts_in(path) if is_folder(path) else [path]
    with suppress(SmartSocketsError), open_layout(path) as (bundle, _, document):
        for item in (item for room in decode_rooms(document) for item in room.objects):
            for name in item.mesh_names:
                files.append(bundle.path(name))
                if bundle.size(name) is not None:
                    break
    return files


def _layouts_in_zip(archive: Zip, path: Path) -> list[PurePosixPath]:
    def has_rooms(member: PurePosixPath) -> bool:
        try:
            return _has_rooms(archive.read(str(member), MAX_JSON_BYTES)[:_BYTES_GLANCED_AT])
        except SmartSocketsError:
            return False

    by_folder: dict[PurePosixPath, list[PurePosixPath]] = {}
    for member in archive.names:
        by_folder.setdefault(member.parent, []).append(member)
    return [
        layout
        for folder, members in by_folder.items()
        for layout in _layouts_among(members, folder.name or path.stem, has_rooms, has_meshes=False)
    ]


def _layouts_among(
    files: Sequence[AnyPath], folder_name: str, has_rooms: Callable[[AnyPath], bool], has_meshes: bool
) -> list[AnyPath]:
    """Of one folder. SAGE leaves logs and rooms beside a layout, so the one that is named after the folder wins."""
    documents = [file for file in files if file.suffix.lower() == ".json"]
    named = [file for file in documents if _LAYOUT_NAME.fullmatch(file.name)]
    for file in documents:
        if file.stem in (folder_name, f"layout_{folder_name}") and (file in named or has_rooms(file)):
            return [file]
    if len(named) == 1:
        return named
    return [file for file in named or (documents if has_meshes else ()) if has_rooms(file)] or named


def _begins_like_a_layout(path: Path) -> bool:
    try:
        if path.name in (SCENE_CONTEXT, TASK_VALIDATION) or path.name.endswith(_LOG_ENDING) or not path.is_file():
            return False
        with path.open("rb") as file:
            return _has_rooms(file.read(_BYTES_GLANCED_AT))
    except OSError:
        return False


def _has_rooms(beginning: bytes) -> bool:
    """A data set's index may list its `rooms` too, but does not lay them out."""
    text = plain_text(beginning)
    return bool(_ROOMS_KEY.search(text) and _KEY_OF_A_ROOM.search(text))


def _only(layouts: list[AnyPath], holder: str) -> AnyPath:
    if not layouts:
        raise SmartSocketsError(f"the {holder} holds no layout_<id>.json, so it is not a SAGE scene")
    if len(layouts) > 1:
        raise SmartSocketsError(
            f"the {holder} holds {len(layouts):,} layouts, such as {layouts[0].name!r} and {layouts[1].name!r}; "
            + ("unpack it, and " if holder == "zip" else "")
            + "name the one that you want"
        )
    return layouts[0]
