"""The arrays of an NPZ file. Only plain numbers and text are read, so nothing is ever unpickled."""

import io
import math
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ...base.arrays import DAMAGED_ARRAY
from ...base.errors import SmartSocketsError
from ...base.input_limits import MAX_MOTION_BYTES
from .bundles import Zip, open_zip

_TINY = 1e-9


class Archive:
    def __init__(self, members: Zip) -> None:
        self._members = members

    def __contains__(self, name: str) -> bool:
        return self._members.size(f"{name}.npy") is not None

    def first_of(self, names: Iterable[str]) -> str | None:
        return next((name for name in names if name in self), None)

    def number(self, name: str) -> float:
        if len(values := np.unique(self[name])) != 1 or not _TINY < values[0] < math.inf:
            raise SmartSocketsError(f"{name} must be one number above zero")
        return float(values[0])

    def text(self, name: str) -> str:
        """NumPy itself would make text of damaged bytes without a check."""
        return self._array(name, "U", "text").tobytes().decode("utf-32-le", errors="replace")

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._array(name, "fiub", "numbers")

    def _array(self, name: str, kinds: str, content_words: str) -> NDArray[Any]:
        """A view of the bytes that are really there, whatever shape the header claims."""
        if name not in self:
            raise SmartSocketsError(f"it has no {name}")
        content = self._members.read(f"{name}.npy", MAX_MOTION_BYTES)
        stream = io.BytesIO(content)
        try:
            read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
            with warnings.catch_warnings(action="ignore"):  # of a header from Python 2, which is only slower to read
                shape, by_column, dtype = read_header(stream)
            if dtype.itemsize < 1:  # NumPy lets a huge size overflow
                raise ValueError(dtype.itemsize)
            if dtype.kind not in kinds:
                raise SmartSocketsError(
                    f"{name} is pickled or of another kind; save it as a plain array of {content_words}"
                )
            values = np.frombuffer(content, dtype, math.prod(shape), stream.tell())
            return values.reshape(shape, order="F" if by_column else "C")
        except DAMAGED_ARRAY as error:
            raise SmartSocketsError(f"{name} is damaged or cut short") from error


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    with open_zip(path) as members:
        yield Archive(members)
