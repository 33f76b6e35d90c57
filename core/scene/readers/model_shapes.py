"""The triangles of a URDF's or an MJCF file's geoms."""

import os
from functools import cache
from typing import Any

import numpy as np

from ...base.arrays import Floats, unit
from ...base.coordinates import transform_points
from ...base.errors import SmartSocketsError
from ...base.files import blaming
from ...base.input_limits import MAX_TRIANGLES, check_count
from ...base.rotations import from_quaternions
from ..boxes import boxes
from ..model import Mesh
from .gltf import read_gltf
from .model_xml import MeshSource
from .obj import read_obj
from .options import ReadOptions
from .ply import read_ply
from .stl import read_stl

_MESH_READERS = {".glb": read_gltf, ".gltf": read_gltf, ".obj": read_obj, ".ply": read_ply, ".stl": read_stl}
_AS_WRITTEN = ReadOptions(up_axis="z")
_SIDES = 24
_RINGS = 12


def primitive(kind: str, size: Floats) -> Mesh:
    """`size` is MuJoCo's, with half of each length."""
    if kind == "box":
        return boxes([-size, size])
    if kind == "plane":
        return Mesh(np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * size, [(0, 1, 2), (0, 2, 3)])
    solid = _unit_round(kind if kind in ("cylinder", "capsule") else "sphere")
    vertices = solid.vertices * {"ellipsoid": size, "cylinder": size[[0, 0, 1]]}.get(kind, size[0])
    if kind == "capsule":
        vertices[:, 2] += np.sign(vertices[:, 2]) * (size[1] - size[0])
    return Mesh(vertices, solid.faces)


@cache
def _unit_round(kind: str) -> Mesh:
    from trimesh.creation import revolve

    angles = np.linspace(0, np.pi / 2, _RINGS // 2 + 1)
    top = np.c_[np.cos(angles), np.sin(angles)].round(12)
    top = {"sphere": top, "capsule": top + np.array([0, 1]), "cylinder": np.array([(1.0, 1.0), (0.0, 1.0)])}[kind]
    solid = revolve(np.r_[top[::-1] * (1, -1), top[kind == "sphere" :]], sections=_SIDES)
    return Mesh(solid.vertices, solid.faces)


def joined(placed: list[tuple[Mesh, Floats]]) -> Mesh:
    """One mesh of several, each with its matrix."""
    check_count(sum(len(mesh.faces) for mesh, _ in placed), MAX_TRIANGLES, "triangles")
    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh, _ in placed)])
    vertices = [transform_points(matrix, mesh.vertices) for mesh, matrix in placed]
    faces = [mesh.faces + first for (mesh, _), first in zip(placed, firsts, strict=False)]
    return Mesh(np.concatenate([np.zeros((0, 3)), *vertices]), np.concatenate([np.zeros((0, 3), int), *faces]))


def fault_of(source: MeshSource) -> str | None:
    """Why a mesh file cannot be had, in words that follow its name."""
    if source.path is None:
        return "lies outside the file's folder"
    if not os.path.lexists(source.path):
        is_packaged = source.written.startswith("package://")
        return "is missing (the URDF must lie in its package's top folder)" if is_packaged else "is missing"
    return None if source.path.suffix.lower() in _MESH_READERS else "is not OBJ, STL, PLY or glTF"


def mesh_in_file(source: MeshSource) -> Mesh:
    """With the axes that the file has, as simulators read it."""
    assert source.path is not None
    with blaming(source.path):
        scene = _MESH_READERS[source.path.suffix.lower()](source.path, _AS_WRITTEN)
        if not scene.solids:
            raise SmartSocketsError("the file holds no faces")
        return joined([(item.mesh, item.object_to_world) for item in scene.solids if item.mesh is not None])


def mesh_in_text(asset: Any) -> Mesh:
    """Of an `MjsMesh` that has its vertices in the XML. With no faces, it is their hull."""
    vertices = np.array(asset.uservert, float).reshape(-1, 3)
    if len(asset.userface):
        return Mesh(vertices, np.array(asset.userface))
    from scipy.spatial import ConvexHull, QhullError

    try:
        return Mesh(vertices, ConvexHull(vertices).simplices)
    except (QhullError, ValueError) as error:
        raise SmartSocketsError(f"the mesh {asset.name!r} has no file, and its vertices make no solid") from error


def asset_to_geom(asset: Any) -> Floats:
    """MuJoCo undoes an `MjsMesh`'s reference pose, and then scales it."""
    turn = unit(np.array(asset.refquat))
    if not (np.isfinite(turn).all() and turn.any()):
        raise SmartSocketsError(f"the refquat of the mesh {asset.name!r} is no rotation")
    matrix = np.eye(4)
    matrix[:3, :3] = np.diag(asset.scale) @ from_quaternions(turn).T
    matrix[:3, 3] = -matrix[:3, :3] @ asset.refpos
    return matrix
