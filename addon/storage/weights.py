"""Reading a mesh's vertex groups, for which Blender has no array."""

import bmesh
from bpy.types import Mesh


def memberships(mesh: Mesh) -> list[list[tuple[int, float]]]:
    """Each vertex's groups, by number, with its weights in them. BMesh hands them over several times as fast."""
    copy = bmesh.new()
    try:
        copy.from_mesh(mesh, face_normals=False, vertex_normals=False)
        layer = copy.verts.layers.deform.verify()
        return [vertex[layer].items() for vertex in copy.verts]
    finally:
        copy.free()
