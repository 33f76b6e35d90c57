"""A glTF file's primitives, as meshes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats, Ints
from ...base.coordinates import transform_points
from ...base.errors import FieldError, SmartSocketsError
from ..model import Mesh
from .gltf_accessors import as_declared, checked_indices, read_accessor
from .gltf_compression import unpack_draco
from .gltf_file import GltfFile
from .gltf_records import STRIP, TRIANGLES, Accessor, Draco, Root, StoredMesh
from .gltf_skins import SKIN_ATTRIBUTES, skinned

_POSITION = "POSITION"


class _Surface(NamedTuple):
    """A primitive that is made of triangles. `attributes` and `indices` number its accessors."""

    place: str
    mode: int
    attributes: dict[str, int]
    indices: int | None
    draco: Draco | None


def count_triangles(root: Root, mesh: StoredMesh, mesh_index: int) -> int:
    """As the JSON declares them, before any buffer is read."""
    total = 0
    for surface in _surfaces(mesh, mesh_index):
        corners = surface.attributes[_POSITION] if surface.indices is None else surface.indices
        count = root.item(Accessor, "accessors", corners).count
        total += count // 3 if surface.mode == TRIANGLES else max(count - 2, 0)
    return total


def read_mesh(
    file: GltfFile, mesh: StoredMesh, mesh_index: int, file_to_z_up: Floats, joint_moves: Floats | None = None
) -> Mesh | None:
    """All of a mesh's primitives in one, or None where it has only lines and points.

    With a skin's `joint_moves` it is posed, and lies in the world.
    """
    all_vertices = []
    all_faces = []
    vertex_count = 0
    for place, arrays, faces in read_surfaces(file, mesh, mesh_index, with_weights=joint_moves is not None):
        vertices = arrays[_POSITION] if joint_moves is None else skinned(arrays[_POSITION], arrays, joint_moves, place)
        all_vertices.append(vertices)
        all_faces.append(faces + vertex_count)
        vertex_count += len(vertices)
    if not all_faces:
        return None
    try:
        return Mesh(transform_points(file_to_z_up, np.concatenate(all_vertices)), np.concatenate(all_faces))
    except SmartSocketsError as error:
        raise SmartSocketsError(f"meshes[{mesh_index}]: {error}") from error


def read_surfaces(
    file: GltfFile, mesh: StoredMesh, mesh_index: int, with_weights: bool
) -> Iterator[tuple[str, dict[str, NDArray[Any]], Ints]]:
    """Each primitive's place in the file, its attributes by name, and its triangles."""
    for surface in _surfaces(mesh, mesh_index):
        yield surface.place, *_read_surface(file, surface, with_weights)


def _surfaces(mesh: StoredMesh, mesh_index: int) -> list[_Surface]:
    return [
        _Surface(
            place=f"meshes[{mesh_index}].primitives[{index}]",
            mode=primitive.mode,
            attributes={name: number for name, number in primitive.attributes.items() if number is not None},
            indices=primitive.indices,
            draco=primitive.extensions.draco,
        )
        for index, primitive in enumerate(mesh.primitives)
        if primitive.mode >= TRIANGLES and primitive.attributes.get(_POSITION) is not None
    ]


def _read_surface(file: GltfFile, surface: _Surface, with_weights: bool) -> tuple[dict[str, NDArray[Any]], Ints]:
    wanted = {_POSITION: "VEC3"}
    if with_weights:
        wanted |= {name: "VEC4" for name in surface.attributes if name.startswith(SKIN_ATTRIBUTES)}
    arrays, indices = _stored_arrays(file, surface, wanted)
    count = len(arrays[_POSITION])
    if any(len(rows) != count for rows in arrays.values()):
        raise FieldError(f"{surface.place}.attributes", "have different numbers of vertices")
    corners: Ints = np.arange(count) if indices is None else checked_indices(indices, count, surface.place)
    if count > len(corners):  # Thousands of primitives may share one list of vertices.
        used, corners = np.unique(corners, return_inverse=True)
        arrays = {name: rows[used] for name, rows in arrays.items()}
    return arrays, _faces(corners, surface)


def _stored_arrays(
    file: GltfFile, surface: _Surface, kinds: dict[str, str]
) -> tuple[dict[str, NDArray[Any]], NDArray[Any] | None]:
    """Some attributes by name, and the indices. A primitive with Draco may have its plain data too."""
    accessors = {name: file.root.item(Accessor, "accessors", surface.attributes[name]) for name in kinds}
    if surface.draco is None or accessors[_POSITION].buffer_view is not None:
        arrays = {name: read_accessor(file, surface.attributes[name], kind) for name, kind in kinds.items()}
        return arrays, None if surface.indices is None else read_accessor(file, surface.indices, "SCALAR")
    unpacked, faces = unpack_draco(file.view(surface.draco.buffer_view)[0], surface.draco, surface.place)
    file.count_unpacked(sum(rows.nbytes for rows in (faces, *unpacked.values())))
    for name, kind in kinds.items():
        if name not in unpacked or unpacked[name].shape[1:] != (int(kind[-1]),):
            raise FieldError(surface.place, f"has Draco data without {name}")
    if surface.mode != TRIANGLES:
        raise FieldError(f"{surface.place}.mode", "is not triangles, as Draco's data is")
    return {name: as_declared(unpacked[name], accessor) for name, accessor in accessors.items()}, faces


def _faces(corners: Ints, surface: _Surface) -> Ints:
    if surface.mode == TRIANGLES:
        if len(corners) % 3:
            raise FieldError(surface.place, f"has {len(corners):,} corners, which is not three a triangle")
        return corners.reshape(-1, 3)
    if len(corners) < 3:
        return np.zeros((0, 3), np.int64)
    from trimesh.util import triangle_fans_to_faces, triangle_strips_to_faces

    return (triangle_strips_to_faces if surface.mode == STRIP else triangle_fans_to_faces)([corners])
