"""Scene files, read by their suffix. A new format is one file here and one line in `READERS`.

A reader raises `SmartSocketsError` with the cause alone, and `read_scene` names the file.
"""

import os
from collections.abc import Callable, Mapping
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
from .model_xml import MODEL_SUFFIXES, looks_like_model, model_files
from .models import read_model
from .obj import read_obj
from .options import ReadOptions
from .ply import read_ply
from .sage import read_sage
from .stl import read_stl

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

READERS: Mapping[str, Reader] = MappingProxyType(
    {
        ".glb": read_gltf,
        ".gltf": read_gltf,
        ".json": read_sage,
        ".mjcf": read_model,
        ".obj": read_obj,
        ".ply": read_ply,
        ".stl": read_stl,
        ".urdf": read_model,
        ".xml": read_model,
        ".zip": read_sage,
    }
)

_AS_THE_FORMAT_SAYS = ReadOptions()


def read_scene(
    path: str | os.PathLike[str], options: ReadOptions = _AS_THE_FORMAT_SAYS, readers: Mapping[str, Reader] = READERS
) -> Scene:
    """The scene in a file or a SAGE folder, in metres with Z up. Whatever is wrong with the file raises `FileError`."""
    path = Path(path)
    reader = read_sage if is_folder(path) else readers.get(path.suffix.lower())
    if reader is None:
        cause = f"not a known kind of scene file (supported: {', '.join(sorted(readers))})"
        raise FileError(path, cause if os.path.lexists(path) else "no such file")
    with blaming(path), np.errstate(all="ignore"):  # Damaged numbers overflow on their way to being refused.
        scene = reader(path, options)
        if reader is not read_sage:  # which looks for them in its zip too
            scene = with_hints(scene, path, options)
    if not scene.solids:
        raise FileError(path, "the file holds no faces (points and lines are not read)")
    return scene


def is_scene_file(path: Path, readers: Mapping[str, Reader] = READERS) -> bool:
    """Whether a file that was met in a folder is meant as a scene. Most JSON, XML and zip files are not."""
    suffix = path.suffix.lower()
    if suffix == ".xml":
        return suffix in readers and looks_like_model(path)
    return suffix in readers and (suffix not in LAYOUT_SUFFIXES or looks_like_layout(path))


def scene_files(path: Path, options: ReadOptions = _AS_THE_FORMAT_SAYS) -> list[Path]:
    """Every file that reading a scene depends on, whether or not it exists. No mesh is read, and nothing is raised."""
    suffix = path.suffix.lower()
    if is_folder(path) or suffix in LAYOUT_SUFFIXES:
        files = layout_files(path)
    elif suffix in MODEL_SUFFIXES:
        files = [path, *model_files(path)]
    else:
        files = [path, *(buffer_files(path) if suffix in (".gltf", ".glb") else ())]
    return list(dict.fromkeys([*files, *hint_paths(path, options)]))
