"""Scene files, read by their suffix. A new format is one file here and one line in `READERS`.

A reader raises `SmartSocketsError` with the cause alone, and `read_scene` names the file.
"""

import os
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from types import MappingProxyType
from typing import TypeAlias

import numpy as np

from ...base.errors import FileError
from ...base.files import blaming
from ..model import Scene
from .content import is_folder
from .gltf import read_gltf
from .gltf_file import buffer_files
from .hint_files import hint_paths, with_hints
from .layout_files import LAYOUT_SUFFIXES, composed_layouts, is_scene_folder, layout_files, looks_like_layout
from .options import ReadOptions

__all__ = [
    "READERS",
    "ReadOptions",
    "Reader",
    "composed_layouts",
    "is_scene_file",
    "is_scene_folder",
    "read_scene",
    "scene_files",
]

Reader: TypeAlias = Callable[[Path, ReadOptions], Scene]


def _read_with(module: str, name: str, path: Path, options: ReadOptions) -> Scene:
    """A command reads one format or two, and does not wait for the import of the others."""
    scene: Scene = getattr(import_module(f".{module}", __name__), name)(path, options)
    return scene


_read_model = partial(_read_with, "models", "read_model")
_read_sage = partial(_read_with, "sage", "read_sage")

READERS: Mapping[str, Reader] = MappingProxyType(
    {
        ".glb": read_gltf,
        ".gltf": read_gltf,
        ".json": _read_sage,
        ".mjcf": _read_model,
        ".obj": partial(_read_with, "obj", "read_obj"),
        ".ply": partial(_read_with, "ply", "read_ply"),
        ".stl": partial(_read_with, "stl", "read_stl"),
        ".urdf": _read_model,
        ".xml": _read_model,
        ".zip": _read_sage,
    }
)

_AS_THE_FORMAT_SAYS = ReadOptions()


def read_scene(
    path: str | os.PathLike[str], options: ReadOptions = _AS_THE_FORMAT_SAYS, readers: Mapping[str, Reader] = READERS
) -> Scene:
    """The scene in a file or a SAGE folder, in metres with Z up. Whatever is wrong with the file raises `FileError`."""
    path = Path(path)
    reader = _read_sage if is_folder(path) else readers.get(path.suffix.lower())
    if reader is None:
        cause = f"not a known kind of scene file (supported: {', '.join(sorted(readers))})"
        raise FileError(path, cause if os.path.lexists(path) else "no such file")
    with blaming(path), np.errstate(all="ignore"):  # Damaged numbers overflow on their way to being refused.
        scene = reader(path, options)
        if reader is not _read_sage:  # which looks for them in its zip too
            scene = with_hints(scene, path, options)
    if not scene.solids:
        raise FileError(path, "the file holds no faces (points and lines are not read)")
    return scene


def is_scene_file(path: Path, readers: Mapping[str, Reader] = READERS) -> bool:
    """Whether a file that was met in a folder is meant as a scene. Most JSON, XML and zip files are not."""
    suffix = path.suffix.lower()
    if suffix == ".xml":
        from .model_xml import looks_like_model

        return suffix in readers and looks_like_model(path)
    return suffix in readers and (suffix not in LAYOUT_SUFFIXES or looks_like_layout(path))


def scene_files(path: Path, options: ReadOptions = _AS_THE_FORMAT_SAYS) -> list[Path]:
    """Every file that reading a scene depends on, whether or not it exists. No mesh is read, and nothing is raised."""
    suffix = path.suffix.lower()
    if is_folder(path) or suffix in LAYOUT_SUFFIXES:
        files = layout_files(path)
    elif READERS.get(suffix) is _read_model:
        from .model_xml import model_files

        files = [path, *model_files(path)]
    else:
        files = [path, *(buffer_files(path) if suffix in (".gltf", ".glb") else ())]
    return list(dict.fromkeys([*files, *hint_paths(path, options)]))
