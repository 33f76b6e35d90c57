"""Reading an export's candidates back."""

import io
import shutil
import zipfile

import numpy as np
import pytest

from smart_sockets.core.base.errors import FileError
from smart_sockets.core.export.inspection import read_report


def as_npy(array):
    np.save(out := io.BytesIO(), array)
    return out.getvalue()


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("skeleton.npy", lambda content: content[:-16] + b" " * 16),
        ("skeleton.npy", lambda content: content[1:]),
        ("skeleton.npy", lambda content: content.replace(b"<U4", b"<U" + b"9" * 30).replace(b" " * 29, b"", 1)),
        ("miss.npy", lambda content: content.replace(b"'shape': (", b"'shape': [[(")),
        ("local_joints_rot.npy", lambda content: as_npy(np.load(io.BytesIO(content)) + np.inf)),
    ],
)
def test_damaged_candidates_are_named(sample_export, tmp_path, name, spoil):
    shutil.copy(sample_export / "report.json", tmp_path)
    with (
        zipfile.ZipFile(sample_export / "candidates.npz") as whole,
        zipfile.ZipFile(tmp_path / "candidates.npz", "w") as out,
    ):
        for member in whole.namelist():
            out.writestr(member, spoil(whole.read(member)) if member == name else whole.read(member))
    with pytest.raises(FileError, match=r"candidates\.npz: is damaged"):
        read_report(tmp_path / "report.json")
