"""From the files, folders and patterns that a user names to scenes."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..base.ledger import LEDGER_FILE

Readers = Mapping[str, Callable[..., Any]]
_DEEPEST_MESH = 4  # in an export, as in set_aside/001/meshes/Sofa.stl


def find_scenes(named: Iterable[str], more_readers: Readers) -> list[Path]:
    """Each scene once, in the order given. What holds or matches no scene stays in, to be reported with the rest."""
    found: dict[str, Path] = {}
    for name in named:
        path = Path(name)
        if os.path.isdir(path):  # noqa: PTH112, which unlike Path's never raises
            scenes = _whole_scenes(_scenes_among([path], more_readers))
        elif is_pattern(name):
            matches = sorted(glob.glob(name, recursive=True))  # noqa: PTH207, which takes absolute patterns
            scenes = _whole_scenes(_scenes_among(map(Path, matches), more_readers))
        else:
            scenes = []
        for scene in scenes or [path]:
            found.setdefault(os.path.abspath(scene), scene)  # noqa: PTH100, since links keep their own names
    return list(found.values())


def is_pattern(name: str) -> bool:
    return glob.escape(name) != name and not os.path.lexists(name)


def _whole_scenes(found: Iterable[Path]) -> list[Path]:
    """Less the meshes and the included files of the URDF and MJCF files among them."""
    from ..scene.readers.model_xml import MODEL_SUFFIXES, model_files

    paths = list(found)
    models = (path for path in paths if path.suffix.lower() in MODEL_SUFFIXES)
    parts = {os.path.realpath(file) for model in models for file in model_files(model) if file != model.resolve()}
    return [path for path in paths if not parts or os.path.realpath(path) not in parts]


def _scenes_among(paths: Iterable[Path], more_readers: Readers) -> Iterator[Path]:
    from ..scene.readers import READERS, composed_layouts, is_scene_file, is_scene_folder

    readers = {**READERS, **more_readers}
    visited = set()
    scene_folders: set[Path] = set()

    def visit(path: Path) -> Iterator[Path]:
        if not os.path.isdir(path):  # noqa: PTH112
            if is_scene_file(path, readers):
                yield path
        elif is_scene_folder(path):
            scene_folders.add(path)
            yield path
            yield from composed_layouts(path)
        elif (real := os.path.realpath(path)) not in visited and not is_export(path):
            visited.add(real)
            try:
                inside = sorted(child for child in path.iterdir() if not child.name.startswith("."))
            except OSError:
                yield path
                return
            for child in inside:
                yield from visit(child)

    for path in paths:
        # A pattern such as `**` also matches the meshes of a scene, and those of an earlier export.
        if scene_folders.isdisjoint(path.parents) and not any(map(is_export, path.parents[:_DEEPEST_MESH])):
            yield from visit(path)


def is_export(folder: Path) -> bool:
    """It may have lost a file."""
    return sum(os.path.lexists(folder / name) for name in ("report.json", "candidates.npz", LEDGER_FILE)) >= 2


def exports_in(out: Path) -> list[str]:
    """The names of the scenes' folders in an output."""
    return sorted(path.name for path in out.glob("*/") if is_export(path))
