"""Telling a SAGE scene from other folders, zips and JSON, and finding its files."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any, TypeVar

from ...base.errors import SmartSocketsError
from ...base.files import parse_json, read_bytes
from ...base.input_limits import MAX_JSON_BYTES
from .bundles import Bundle, Folder, open_zip
from .content import is_folder, not_a_pointer
from .sage_records import decode_rooms
from .text import plain_text

LAYOUT_SUFFIXES = (".json", ".zip")
SCENE_CONTEXT = "scene_context.json"
TASK_VALIDATION = "task_validation.json"
_LAYOUT_NAME = re.compile(r"layout(_.*)?\.json", re.IGNORECASE | re.DOTALL)
_ROOMS_KEY = re.compile(rb'"rooms"\s*:\s*\[\s*\{')
_BYTES_GLANCED_AT = 64 * 1024

AnyPath = TypeVar("AnyPath", bound=PurePath)


def is_scene_folder(path: Path) -> bool:
    """Whether a folder holds exactly one layout."""
    return len(layouts_in(path)) == 1


def layouts_in(folder: Path) -> list[Path]:
    try:
        return _layouts_among(sorted(folder.iterdir()))
    except (OSError, ValueError):
        return []


def looks_like_layout(path: Path) -> bool:
    """By its name or its beginning. A damaged layout or zip counts, so that it is reported and not passed over."""
    if _LAYOUT_NAME.fullmatch(path.name):
        return True
    try:
        if path.name in (SCENE_CONTEXT, TASK_VALIDATION) or not path.is_file():
            return False
        if path.suffix.lower() == ".zip":
            with open_zip(path) as bundle:
                return bool(_layouts_among(bundle.names))
        with path.open("rb") as file:
            return bool(_ROOMS_KEY.search(plain_text(file.read(_BYTES_GLANCED_AT))))
    except (SmartSocketsError, OSError):
        return path.suffix.lower() == ".zip"


@contextmanager
def open_layout(path: Path) -> Iterator[tuple[Bundle, str, Any]]:
    """The files beside a layout, its own file's name and its JSON, from that file, its folder or its zip."""
    if is_folder(path):
        name = _only(layouts_in(path), "folder").name
        folder = Folder(path)
        yield folder, name, folder.read_json(name)
    elif path.suffix.lower() == ".zip":
        with open_zip(path) as archive:
            member = _only(_layouts_among(archive.names), "zip")
            archive.root = member.parent
            yield archive, member.name, archive.read_json(member.name)
    else:
        yield Folder(path.parent), path.name, parse_json(not_a_pointer(read_bytes(path, MAX_JSON_BYTES), path), path)


def layout_files(path: Path) -> list[Path]:
    """The layout, and every place where a mesh of it is looked for."""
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


def _layouts_among(paths: Iterable[AnyPath]) -> list[AnyPath]:
    return [path for path in paths if _LAYOUT_NAME.fullmatch(path.name)]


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
