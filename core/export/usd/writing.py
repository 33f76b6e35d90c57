"""A clip's MJCF as one USD file. The writing needs the `usd` extra, here or in the Python for extras."""

import tempfile
from pathlib import Path

import numpy as np

from ...base.arrays import Arrays
from ...base.errors import FileError
from ...base.extras import import_extra, where_installed
from ...base.files import blaming, write_bytes

_SUFFIXES = (".usd", ".usda", ".usdc")


def write_usd(mjcf: Path, path: Path) -> None:
    """`.usda` is text, and the others are binary."""
    if path.suffix not in _SUFFIXES:
        raise FileError(path, f"the name must end in {', '.join(_SUFFIXES[:-1])} or {_SUFFIXES[-1]}")
    write_bytes(path, where_installed("pxr", usd_content, mjcf=str(mjcf), suffix=path.suffix)["content"].tobytes())


def usd_content(mjcf: str, suffix: str) -> Arrays:
    import_extra("pxr.UsdPhysics", "usd", "Writing USD")
    from ..compiled import CompiledClip
    from .stage import stage_of

    with blaming(Path(mjcf)):
        stage = stage_of(CompiledClip(Path(mjcf)))
    with tempfile.TemporaryDirectory() as scratch:
        stage.GetRootLayer().Export(str(path := Path(scratch, f"scene{suffix}")))
        return {"content": np.frombuffer(path.read_bytes(), np.uint8)}
