"""A glTF file's accessors, as arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Ints
from ...base.errors import FieldError
from ...base.input_limits import MAX_TRIANGLES, check_count
from .gltf_file import GltfFile
from .gltf_records import COMPONENT_TYPES, Accessor, RowSource

_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MOST_ZERO_ROWS = 1_000_000  # which take no room in the file


def read_accessor(file: GltfFile, index: int, kind: str) -> NDArray[Any]:
    """Rows (N, width) in their stored type, or as floats where whole numbers stand for shares of their range."""
    accessor = file.root.item(Accessor, "accessors", index)
    place = f"accessors[{index}]"
    if accessor.type != kind:
        raise FieldError(f"{place}.type", f"is not {kind}")
    check_count(accessor.count, 3 * MAX_TRIANGLES, f"values in {place}")
    width = _WIDTHS[kind]
    sparse = accessor.sparse
    if sparse is not None and accessor.buffer_view is None:
        check_count(accessor.count - sparse.count, _MOST_ZERO_ROWS, f"rows of zeros in {place}")
        rows = np.broadcast_to(np.zeros(width, COMPONENT_TYPES[accessor.component_type]), (accessor.count, width))
    else:
        rows = _read_rows(file, accessor, place, (accessor.count, width), accessor.component_type)
    if sparse is not None:
        place += ".sparse"
        indices = _read_rows(file, sparse.indices, f"{place}.indices", (sparse.count, 1), sparse.indices.component_type)
        changed = checked_indices(indices, accessor.count, place)
        file.count_unpacked(rows.nbytes)
        rows = rows.copy()
        rows[changed] = _read_rows(
            file, sparse.values, f"{place}.values", (sparse.count, width), accessor.component_type
        )
    return as_declared(rows, accessor)


def as_declared(rows: NDArray[Any], accessor: Accessor) -> NDArray[Any]:
    if accessor.normalized and rows.dtype.kind != "f" and accessor.type != "SCALAR":
        return np.asarray(np.maximum(rows / np.iinfo(rows.dtype).max, -1.0))
    return rows


def _read_rows(
    file: GltfFile, source: RowSource, place: str, shape: tuple[int, int], component_type: int
) -> NDArray[Any]:
    count, width = shape
    dtype = np.dtype(COMPONENT_TYPES[component_type])
    if count == 0:
        return np.zeros(shape, dtype)
    if source.buffer_view is None:
        raise FieldError(f"{place}.bufferView", "is missing")
    content, given_stride = file.view(source.buffer_view)
    row_bytes = width * dtype.itemsize
    stride = given_stride or row_bytes
    if stride < row_bytes or source.byte_offset + (count - 1) * stride + row_bytes > len(content):
        raise FieldError(place, f"does not fit in bufferViews[{source.buffer_view}]")
    return np.ndarray(shape, dtype, content, source.byte_offset, (stride, dtype.itemsize))


def checked_indices(rows: NDArray[Any], limit: int, owner_place: str) -> Ints:
    if rows.dtype.kind == "f" or (len(rows) and not 0 <= rows.min() <= rows.max() < limit):
        raise FieldError(f"{owner_place}.indices", "refer to a vertex that does not exist")
    return rows.astype(np.int64).reshape(-1)
