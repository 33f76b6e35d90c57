"""A glTF file's accessors and primitives, as meshes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats, Ints
from ...base.coordinates import transform_points
from ...base.errors import SmartSocketsError
from ...base.input_limits import MAX_TRIANGLES, check_count
from ...base.json_entry import Entry
from ..model import Mesh
from .gltf_file import GltfFile

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3}


def count_triangles(root: Entry, mesh: Entry) -> int:
    """As the JSON declares them, before any buffer is read."""
    total = 0
    for primitive in _surfaces(mesh):
        corners = primitive.integer("indices", primitive.child("attributes").integer("POSITION"))
        count = root.item("accessors", corners).integer("count")
        total += count // 3 if primitive.integer("mode", _TRIANGLES) == _TRIANGLES else max(count - 2, 0)
    return total


def read_mesh(file: GltfFile, mesh: Entry, file_to_z_up: Floats) -> Mesh | None:
    """All of a mesh's primitives in one, or None where it has only lines and points."""
    all_vertices, all_faces, vertex_count = [], [], 0
    for primitive in _surfaces(mesh):
        vertices, faces = _read_primitive(file, primitive)
        all_vertices.append(vertices)
        all_faces.append(faces + vertex_count)
        vertex_count += len(vertices)
    if not all_faces:
        return None
    try:
        return Mesh(transform_points(file_to_z_up, np.concatenate(all_vertices)), np.concatenate(all_faces))
    except SmartSocketsError as error:
        raise SmartSocketsError(f"{mesh.place}: {error}") from error


def _surfaces(mesh: Entry) -> list[Entry]:
    surfaces = []
    for primitive in mesh.items("primitives"):
        mode = primitive.integer("mode", _TRIANGLES)
        if mode > _FAN:
            raise primitive.error("mode", "is not one of glTF's")
        if mode >= _TRIANGLES and "POSITION" in primitive.child("attributes"):
            surfaces.append(primitive)
    return surfaces


def _read_primitive(file: GltfFile, primitive: Entry) -> tuple[NDArray[Any], Ints]:
    accessor = file.root.item("accessors", primitive.child("attributes").integer("POSITION"))
    positions = _read_accessor(file, accessor, "VEC3")
    if "indices" in primitive:
        indices = _read_accessor(file, file.root.item("accessors", primitive.integer("indices")), "SCALAR")
        corners = _checked_indices(indices, len(positions), primitive)
    else:
        corners = np.arange(len(positions))
    if len(positions) > len(corners):  # Thousands of primitives may share one list of vertices.
        used, corners = np.unique(corners, return_inverse=True)
        positions = positions[used]
    if accessor.values.get("normalized") and positions.dtype.kind != "f":
        positions = np.maximum(positions / np.iinfo(positions.dtype).max, -1.0)
    return positions, _faces(corners, primitive)


def _faces(corners: Ints, primitive: Entry) -> Ints:
    mode = primitive.integer("mode", _TRIANGLES)
    if mode == _TRIANGLES:
        if len(corners) % 3:
            raise SmartSocketsError(f"{primitive.place} has {len(corners):,} corners, which is not three a triangle")
        return corners.reshape(-1, 3)
    if len(corners) < 3:
        return np.zeros((0, 3), np.int64)
    from trimesh.util import triangle_fans_to_faces, triangle_strips_to_faces

    return (triangle_strips_to_faces if mode == _STRIP else triangle_fans_to_faces)([corners])


def _read_accessor(file: GltfFile, accessor: Entry, kind: str) -> NDArray[Any]:
    """Rows (N, width) in their stored type."""
    if accessor.text("type") != kind:
        raise accessor.error("type", f"is not {kind}")
    if "bufferView" not in accessor:
        raise accessor.error("bufferView", "is missing (sparse accessors are read only on top of one)")
    count, dtype = accessor.integer("count"), _component_type(accessor)
    check_count(count, 3 * MAX_TRIANGLES, f"values in {accessor.place}")
    rows = _read_rows(file, accessor, count, _WIDTHS[kind], dtype)
    if "sparse" in accessor:
        sparse = accessor.child("sparse")
        changed, indices = sparse.integer("count"), sparse.child("indices")
        where = _checked_indices(_read_rows(file, indices, changed, 1, _component_type(indices)), count, sparse)
        rows = rows.copy()
        rows[where] = _read_rows(file, sparse.child("values"), changed, _WIDTHS[kind], dtype)
    return rows


def _read_rows(file: GltfFile, source: Entry, count: int, width: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    if count == 0:
        return np.zeros((0, width), dtype)
    view, offset, row_bytes = source.integer("bufferView"), source.integer("byteOffset", 0), width * dtype.itemsize
    content = file.view_bytes(view)
    stride = file.root.item("bufferViews", view).integer("byteStride", 0) or row_bytes
    if stride < row_bytes or offset + (count - 1) * stride + row_bytes > len(content):
        raise SmartSocketsError(f"{source.place} does not fit in bufferViews[{view}]")
    return np.ndarray((count, width), dtype, content, offset, (stride, dtype.itemsize))


def _component_type(source: Entry) -> np.dtype[Any]:
    if source.integer("componentType") not in _COMPONENT_TYPES:
        raise source.error("componentType", "is not one of glTF's")
    return np.dtype(_COMPONENT_TYPES[source.integer("componentType")])


def _checked_indices(rows: NDArray[Any], limit: int, owner: Entry) -> Ints:
    if rows.dtype.kind == "f" or (len(rows) and not 0 <= rows.min() <= rows.max() < limit):
        raise owner.error("indices", "refer to a vertex that does not exist")
    return rows.astype(np.int64).reshape(-1)
