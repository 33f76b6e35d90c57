"""Binary STL files, which MuJoCo and other simulators read."""

from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..files import write_bytes

MAX_STL_FACES = 200_000  # MuJoCo refuses more in one file
_FACE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])


def write_stl(path: Path, triangles: Floats) -> None:
    """Write triangles (F, 3, 3). Normals are left zero, which tells readers to take them from the corners' order."""
    faces = np.zeros(len(triangles), _FACE)
    faces["corners"] = triangles
    write_bytes(path, bytes(80) + len(faces).to_bytes(4, "little") + faces.tobytes())
