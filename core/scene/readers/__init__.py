"""Scene files, read by their suffix. A new format is one file here and one line in `READERS`.

A reader raises `SmartSocketsError` with the cause alone, and `read_scene` names the file.
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TypeAlias

import numpy as np

from ...errors import FileError, SmartSocketsError
from ..model import Scene
from .gltf import read_gltf
from .obj import read_obj
from .options import ReadOptions
from .ply import read_ply
from .stl import read_stl

__all__ = ["READERS", "ReadOptions", "Reader", "read_scene"]

Reader: TypeAlias = Callable[[Path, ReadOptions], Scene]

READERS: Mapping[str, Reader] = MappingProxyType(
    {
        ".glb": read_gltf,
        ".gltf": read_gltf,
        ".obj": read_obj,
        ".ply": read_ply,
        ".stl": read_stl,
    }
)

_AS_THE_FORMAT_SAYS = ReadOptions()


def read_scene(
    path: str | os.PathLike[str], options: ReadOptions = _AS_THE_FORMAT_SAYS, readers: Mapping[str, Reader] = READERS
) -> Scene:
    """The scene in a file, in metres with Z up. Whatever is wrong with the file raises `FileError`."""
    path = Path(path)
    reader = readers.get(path.suffix.lower())
    if reader is None:
        cause = f"not a known kind of scene file (supported: {', '.join(sorted(readers))})"
        raise FileError(path, cause if os.path.lexists(path) else "no such file")
    try:
        with np.errstate(all="ignore"):  # Damaged numbers overflow on their way to being refused.
            scene = reader(path, options)
    except FileError:
        raise
    except SmartSocketsError as error:
        raise FileError(path, str(error)) from error
    if not scene.solids:
        raise FileError(path, "the file holds no faces (points and lines are not read)")
    return scene
