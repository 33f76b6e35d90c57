"""A glTF file's accessors and primitives, as meshes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats, Ints
from ...base.coordinates import transform_points
from ...base.errors import FieldError, SmartSocketsError
from ...base.input_limits import MAX_TRIANGLES, check_count
from ..model import Mesh
from .gltf_file import GltfFile
from .gltf_records import COMPONENT_TYPES, STRIP, TRIANGLES, Accessor, Root, RowSource, StoredMesh

_WIDTHS = {"SCALAR": 1, "VEC3": 3}


class _Surface(NamedTuple):
    """A primitive that is made of triangles. `positions` and `indices` number its accessors."""

    place: str
    mode: int
    positions: int
    indices: int | None


def count_triangles(root: Root, mesh: StoredMesh, mesh_index: int) -> int:
    """As the JSON declares them, before any buffer is read."""
    total = 0
    for surface in _surfaces(mesh, mesh_index):
        corners = surface.positions if surface.indices is None else surface.indices
        count = root.item(Accessor, "accessors", corners).count
        total += count // 3 if surface.mode == TRIANGLES else max(count - 2, 0)
    return total


def read_mesh(file: GltfFile, mesh: StoredMesh, mesh_index: int, file_to_z_up: Floats) -> Mesh | None:
    """All of a mesh's primitives in one, or None where it has only lines and points."""
    all_vertices = []
    all_faces = []
    vertex_count = 0
    for surface in _surfaces(mesh, mesh_index):
        vertices, faces = _read_surface(file, surface)
        all_vertices.append(vertices)
        all_faces.append(faces + vertex_count)
        vertex_count += len(vertices)
    if not all_faces:
        return None
    try:
        return Mesh(transform_points(file_to_z_up, np.concatenate(all_vertices)), np.concatenate(all_faces))
    except SmartSocketsError as error:
        raise SmartSocketsError(f"meshes[{mesh_index}]: {error}") from error


def _surfaces(mesh: StoredMesh, mesh_index: int) -> list[_Surface]:
    return [
        _Surface(
            place=f"meshes[{mesh_index}].primitives[{index}]",
            mode=primitive.mode,
            positions=primitive.attributes.position,
            indices=primitive.indices,
        )
        for index, primitive in enumerate(mesh.primitives)
        if primitive.mode >= TRIANGLES and primitive.attributes.position is not None
    ]


def _read_surface(file: GltfFile, surface: _Surface) -> tuple[NDArray[Any], Ints]:
    positions, is_normalized = _read_accessor(file, surface.positions, "VEC3")
    if surface.indices is None:
        corners: Ints = np.arange(len(positions))
    else:
        indices, _ = _read_accessor(file, surface.indices, "SCALAR")
        corners = _checked_indices(indices, len(positions), surface.place)
    if len(positions) > len(corners):  # Thousands of primitives may share one list of vertices.
        used, corners = np.unique(corners, return_inverse=True)
        positions = positions[used]
    if is_normalized and positions.dtype.kind != "f":
        positions = np.maximum(positions / np.iinfo(positions.dtype).max, -1.0)
    return positions, _faces(corners, surface)


def _faces(corners: Ints, surface: _Surface) -> Ints:
    if surface.mode == TRIANGLES:
        if len(corners) % 3:
            raise FieldError(surface.place, f"has {len(corners):,} corners, which is not three a triangle")
        return corners.reshape(-1, 3)
    if len(corners) < 3:
        return np.zeros((0, 3), np.int64)
    from trimesh.util import triangle_fans_to_faces, triangle_strips_to_faces

    return (triangle_strips_to_faces if surface.mode == STRIP else triangle_fans_to_faces)([corners])


def _read_accessor(file: GltfFile, index: int, kind: str) -> tuple[NDArray[Any], bool]:
    """Rows (N, width) in their stored type, and whether whole numbers stand for shares of their range."""
    accessor = file.root.item(Accessor, "accessors", index)
    place = f"accessors[{index}]"
    if accessor.type != kind:
        raise FieldError(f"{place}.type", f"is not {kind}")
    if accessor.buffer_view is None:
        raise FieldError(f"{place}.bufferView", "is missing (sparse accessors are read only on top of one)")
    check_count(accessor.count, 3 * MAX_TRIANGLES, f"values in {place}")
    width = _WIDTHS[kind]
    rows = _read_rows(file, accessor, place, (accessor.count, width), accessor.component_type)
    if (sparse := accessor.sparse) is not None:
        place += ".sparse"
        indices = _read_rows(file, sparse.indices, f"{place}.indices", (sparse.count, 1), sparse.indices.component_type)
        changed = _checked_indices(indices, accessor.count, place)
        rows = rows.copy()
        rows[changed] = _read_rows(
            file, sparse.values, f"{place}.values", (sparse.count, width), accessor.component_type
        )
    return rows, bool(accessor.normalized)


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


def _checked_indices(rows: NDArray[Any], limit: int, owner_place: str) -> Ints:
    if rows.dtype.kind == "f" or (len(rows) and not 0 <= rows.min() <= rows.max() < limit):
        raise FieldError(f"{owner_place}.indices", "refer to a vertex that does not exist")
    return rows.astype(np.int64).reshape(-1)
