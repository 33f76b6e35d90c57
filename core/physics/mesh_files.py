"""Binary STL, which every tool reads, and MuJoCo's MSH, which shares vertices and so takes a third of the room."""

from pathlib import Path

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.errors import FileError
from ..base.files import read_bytes, write_bytes
from ..base.input_limits import MAX_SCENE_FILE_BYTES

MAX_STL_FACES = 200_000  # MuJoCo refuses more in one file
_FACE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])


def write_stl(path: Path, vertices: Floats, faces: Ints) -> None:
    """Normals are left zero, which tells readers to take them from the corners' order."""
    content = bytearray(84 + len(faces) * _FACE.itemsize)
    content[80:84] = len(faces).to_bytes(4, "little")
    corners = np.asarray(vertices, "<f4").take(faces, axis=0)
    rows = np.frombuffer(content, np.uint8, offset=84).reshape(len(faces), -1)
    rows[:, 12:48] = corners.reshape(-1, 9).view(np.uint8)  # as bytes, since the floats are not aligned
    write_bytes(path, content)


def read_stl(path: Path) -> Floats:
    """The triangles (F, 3, 3) of a file that `write_stl` wrote."""
    content = read_bytes(path, 84 + MAX_STL_FACES * _FACE.itemsize)
    if len(content) != 84 + int.from_bytes(content[80:84], "little") * _FACE.itemsize:
        raise FileError(path, "the file is cut short, or is not binary STL")
    return np.frombuffer(content, _FACE, offset=84)["corners"].astype(float)


def write_msh(path: Path, vertices: Floats, faces: Ints) -> None:
    counts = np.array([len(vertices), 0, 0, len(faces)], "<i4")  # no normals and no texture coordinates
    write_bytes(path, counts.tobytes() + np.asarray(vertices, "<f4").tobytes() + np.asarray(faces, "<i4").tobytes())


def read_mesh(path: Path) -> tuple[Floats, Ints]:
    """The vertices and faces of a file that we wrote. Skins were STL in release 0.1.0."""
    if path.suffix != ".msh":
        corners = read_stl(path).reshape(-1, 3)
        return corners, np.arange(len(corners)).reshape(-1, 3)
    content = read_bytes(path, MAX_SCENE_FILE_BYTES)
    words = np.frombuffer(content, "<i4", len(content) // 4)
    vertex_count, *others, face_count = words[:4].tolist() if len(words) >= 4 else (0, 0)
    if min(vertex_count, face_count) < 1 or any(others) or len(content) != 16 + 12 * (vertex_count + face_count):
        raise FileError(path, "the file is cut short, or is not MuJoCo's MSH")
    vertices = words[4 : 4 + 3 * vertex_count].view("<f4").reshape(-1, 3).astype(float)
    faces = words[4 + 3 * vertex_count :].reshape(-1, 3)
    if not np.isfinite(vertices).all() or not 0 <= faces.min() <= faces.max() < vertex_count:
        raise FileError(path, "a vertex is missing or infinite")
    return vertices, faces
