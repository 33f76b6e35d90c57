"""Blender's evaluated meshes as triangles. Equal ones are one `Mesh`, so that its search tree is built once."""

import hashlib
from collections.abc import Collection

import numpy as np
from bpy.types import Object

from ...core.base.errors import SmartSocketsError
from ...core.base.input_limits import MAX_TRIANGLES
from ...core.scene.model import Mesh


class MeshCache:
    """Serves one reading, and takes from the one before what it can.

    `changed` has the `session_uid` of each object whose mesh may differ from then. None stands for all.
    """

    def __init__(self, earlier: "MeshCache | None" = None, changed: Collection[int] | None = None) -> None:
        self._earlier_contents: dict[bytes, Mesh] = earlier._by_content if earlier else {}
        self._unchanged: dict[tuple[int, int], bytes] = {}
        if earlier is not None and changed is not None:
            self._unchanged = {
                source: digest for source, digest in earlier._digests.items() if source[0] not in changed
            }
        self._by_content: dict[bytes, Mesh] = {}
        self._digests: dict[tuple[int, int], bytes] = {}
        self._by_pointer: dict[int, bytes] = {}

    def mesh_of(self, evaluated: Object) -> Mesh:
        pointer = evaluated.data.as_pointer()
        source = evaluated.original.session_uid, pointer
        digest = self._by_pointer.get(pointer) or self._unchanged.get(source) or self._read(evaluated)
        self._digests[source] = self._by_pointer[pointer] = digest
        if digest not in self._by_content:
            self._by_content[digest] = self._earlier_contents[digest]
        return self._by_content[digest]

    def _read(self, evaluated: Object) -> bytes:
        vertices, faces = _triangles(evaluated)
        digest = hashlib.sha256(vertices.data).digest() + hashlib.sha256(faces.data).digest()
        if digest not in self._by_content and digest not in self._earlier_contents:
            try:
                self._by_content[digest] = Mesh(vertices, faces)
            except SmartSocketsError as error:
                raise SmartSocketsError(f"{evaluated.name!r}: {error}") from error
        return digest


def _triangles(evaluated: Object) -> tuple[np.ndarray, np.ndarray]:
    is_edited = evaluated.data.is_editmode  # then its arrays are stale or empty, for every object that shares it
    data = evaluated.to_mesh() if is_edited else evaluated.data
    try:
        if len(data.loops) - 2 * len(data.polygons) > MAX_TRIANGLES:
            raise SmartSocketsError(f"{evaluated.name!r} is past the limit of {MAX_TRIANGLES:,} triangles")
        vertices = np.empty(3 * len(data.vertices), np.float32)
        faces = np.empty(3 * len(data.loop_triangles), np.int32)
        data.vertices.foreach_get("co", vertices)
        data.loop_triangles.foreach_get("vertices", faces)
        return vertices, faces
    finally:
        if is_edited:
            evaluated.to_mesh_clear()
