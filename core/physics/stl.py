"""Binary STL files, which MuJoCo and other simulators read."""

from pathlib import Path

import numpy as np

from ..base.arrays import Floats
from ..base.errors import FileError
from ..base.files import read_bytes, write_bytes

MAX_STL_FACES = 200_000  # MuJoCo refuses more in one file
_FACE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])


def write_stl(path: Path, triangles: Floats) -> None:
    """Write triangles (F, 3, 3). Normals are left zero, which tells readers to take them from the corners' order."""
    faces = np.zeros(len(triangles), _FACE)
    faces["corners"] = triangles
    write_bytes(path, bytes(80) + len(faces).to_bytes(4, "little") + faces.tobytes())


def read_stl(path: Path) -> Floats:
    """The triangles (F, 3, 3) of a file that `write_stl` wrote."""
    content = read_bytes(path, 84 + MAX_STL_FACES * _FACE.itemsize)
    if len(content) != 84 + int.from_bytes(content[80:84], "little") * _FACE.itemsize:
        raise FileError(path, "the file is cut short, or is not binary STL")
    return np.frombuffer(content, _FACE, offset=84)["corners"].astype(float)
