"""Rest joints from a user's SMPL or SMPL-X model, or from their Kimodo install. Nothing is ever unpickled."""

import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..base.arrays import DAMAGED_ARRAY, Floats
from ..base.errors import FileError
from ..base.files import require_readable
from .smpl import KIMODO_JOINTS

_IN_KIMODO = "assets/skeletons/smplx22/joints.p"
_MOST_BYTES = 2**30
_SMPL_JOINTS = 24


def model_file(path: Path) -> Path:
    """A folder stands for the joints of the Kimodo install in it."""
    if path.is_dir():
        places = (path / _IN_KIMODO, path / "kimodo" / _IN_KIMODO, path / "joints.p")
        if (found := next((place for place in places if place.is_file()), None)) is None:
            raise FileError(path, f"this folder is no Kimodo install, since it lacks {_IN_KIMODO}")
        path = found
    require_readable(path, _MOST_BYTES)
    return path


def shape_count_of(path: Path) -> int:
    """How many betas a model file takes. Kimodo's joints take none. The file has been read without fault before."""
    with zipfile.ZipFile(path) as archive:
        if "shapedirs.npy" not in archive.namelist():
            return 0
        with archive.open("shapedirs.npy") as stream, suppress(*DAMAGED_ARRAY):
            np.lib.format.read_magic(stream)
            shape = np.lib.format.read_array_header_1_0(stream)[0]
            return int(shape[2]) if len(shape) == 3 else 0
    return 0


def read_rest_joints(path: Path, betas: tuple[float, ...]) -> Floats:
    """(24, 3) from an SMPL model, else (22, 3)."""
    if not zipfile.is_zipfile(path):
        raise FileError(path, "this is neither an .npz model nor Kimodo's joints.p (a .pkl model is never opened)")
    try:
        with zipfile.ZipFile(path) as archive:
            if any(entry.file_size > _MOST_BYTES for entry in archive.infolist()):
                raise FileError(path, "it unpacks to more than a body model could")
            stored = [name for name in archive.namelist() if name.endswith("/data/0")]
            if not stored:
                return _regressed(path, archive, betas)
            if any(betas):
                raise FileError(path, "Kimodo's joints have one shape; betas need an .npz model")
            if archive.getinfo(stored[0]).file_size != KIMODO_JOINTS * 3 * 4:
                raise FileError(path, f"it does not hold {KIMODO_JOINTS} joints in single precision")
            return np.frombuffer(archive.read(stored[0]), "<f4").reshape(-1, 3).astype(float)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise FileError(path, "the archive is damaged") from error


def _regressed(path: Path, archive: zipfile.ZipFile, betas: tuple[float, ...]) -> Floats:
    def array(name: str, dimensions: int) -> Floats:
        if f"{name}.npy" not in archive.namelist():
            raise FileError(path, f"it has no {name}, so it is no SMPL or SMPL-X model")
        try:
            with archive.open(f"{name}.npy") as stream:
                values = np.lib.format.read_array(stream, allow_pickle=False)
        except DAMAGED_ARRAY as error:
            raise FileError(path, f"{name} is pickled or damaged; save it as a plain, dense array") from error
        if values.ndim != dimensions or values.dtype.kind not in "fiu":
            raise FileError(path, f"{name} must be an array of numbers with {dimensions} dimensions")
        return values

    regressor = array("J_regressor", 2)
    vertices = array("v_template", 2).astype(float)
    if len(regressor) < KIMODO_JOINTS or vertices.shape != (regressor.shape[1], 3):
        raise FileError(path, f"J_regressor {regressor.shape} and v_template {vertices.shape} do not make a body")
    if any(betas):
        shapes = array("shapedirs", 3)
        if shapes.shape[:2] != vertices.shape or shapes.shape[2] < len(betas):
            raise FileError(path, f"shapedirs {shapes.shape} does not fit its vertices and {len(betas)} betas")
        vertices += shapes[..., : len(betas)] @ np.array(betas)
    # After the wrists, only SMPL has the palms: SMPL-H goes on with fingers, and SMPL-X with the jaw.
    return regressor[: _SMPL_JOINTS if len(regressor) == _SMPL_JOINTS else KIMODO_JOINTS] @ vertices
