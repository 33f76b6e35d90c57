"""Write placed models as binary glTF: a node for each thing, a primitive for each of its materials.

trimesh's exporter gives every material a node of its own, which would split a sofa into several things.
"""

import json
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from materials import Material, Part
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from shapes import Points, Solid, Vector, unit

CREASE_COSINE = math.cos(math.radians(42))
Z_UP_TO_Y_UP = np.array([[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]])
FLOAT = 5126
UNSIGNED_SHORT = 5123
VERTEX_BUFFER = 34962
INDEX_BUFFER = 34963


@dataclass(frozen=True)
class Thing:
    """A model whose bottom centre is at `position`. Things given the same list of parts share one mesh."""

    name: str
    parts: list[Part]
    position: Vector
    yaw_degrees: float = 0.0


def write_glb(things: Sequence[Thing], path: Path) -> None:
    document = _Document()
    for thing in things:
        document.add(thing)
    unfinished = path.with_name(f".{path.name}.partial")
    try:
        unfinished.write_bytes(document.to_bytes())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


class _Document:
    def __init__(self) -> None:
        self.nodes: list[dict[str, Any]] = []
        self.meshes: list[dict[str, Any]] = []
        self.accessors: list[dict[str, Any]] = []
        self.views: list[dict[str, Any]] = []
        self.material_numbers: dict[Material, int] = {}
        self.mesh_numbers: dict[int, int] = {}
        self.binary = bytearray()

    def add(self, thing: Thing) -> None:
        if id(thing.parts) not in self.mesh_numbers:
            self.mesh_numbers[id(thing.parts)] = len(self.meshes)
            self.meshes.append({"name": thing.name, "primitives": self._primitives(thing.parts)})
        half_yaw = math.radians(thing.yaw_degrees) / 2
        self.nodes.append(
            {
                "name": thing.name,
                "mesh": self.mesh_numbers[id(thing.parts)],
                "translation": _rounded(np.array(thing.position) @ Z_UP_TO_Y_UP).tolist(),
                "rotation": [0.0, round(math.sin(half_yaw), 8), 0.0, round(math.cos(half_yaw), 8)],
            }
        )

    def to_bytes(self) -> bytes:
        tree = {
            "asset": {"version": "2.0", "generator": "Smart Sockets sample scenes"},
            "scene": 0,
            "scenes": [{"nodes": list(range(len(self.nodes)))}],
            "nodes": self.nodes,
            "meshes": self.meshes,
            "materials": [_pbr_material(material) for material in self.material_numbers],
            "accessors": self.accessors,
            "bufferViews": self.views,
            "buffers": [{"byteLength": len(self.binary)}],
        }
        text = json.dumps(tree, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks

    def _primitives(self, parts: list[Part]) -> list[dict[str, Any]]:
        vertices = np.vstack([solid.vertices for _, solid in parts])
        low = vertices.min(axis=0)
        high = vertices.max(axis=0)
        origin = np.append((low[:2] + high[:2]) / 2, low[2])
        by_material: dict[Material, list[Solid]] = {}
        for material, solid in parts:
            by_material.setdefault(material, []).append(solid.moved(*-origin))
        return [self._primitive(material, solids) for material, solids in by_material.items()]

    def _primitive(self, material: Material, solids: list[Solid]) -> dict[str, Any]:
        positions = np.vstack([solid.vertices[solid.faces.ravel()] for solid in solids])
        normals = np.vstack([_corner_normals(solid) for solid in solids])
        corners = _rounded(np.hstack([positions @ Z_UP_TO_Y_UP, normals @ Z_UP_TO_Y_UP]))
        vertices, indices = np.unique(corners.astype("<f4"), axis=0, return_inverse=True)
        if len(vertices) >= 2**16:
            raise ValueError(f"{material.name} has {len(vertices)} vertices in one model: too many for 16-bit indices")
        return {
            "attributes": {"POSITION": self._accessor(vertices[:, :3]), "NORMAL": self._accessor(vertices[:, 3:])},
            "indices": self._accessor(indices.ravel().astype("<u2")),
            "material": self.material_numbers.setdefault(material, len(self.material_numbers)),
        }

    def _accessor(self, values: NDArray[Any]) -> int:
        accessor: dict[str, Any] = {"bufferView": len(self.views), "count": len(values)}
        if values.ndim == 2:
            target = VERTEX_BUFFER
            accessor.update(type="VEC3", componentType=FLOAT, min=values.min(0).tolist(), max=values.max(0).tolist())
        else:
            target = INDEX_BUFFER
            accessor.update(type="SCALAR", componentType=UNSIGNED_SHORT)
        self.views.append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": values.nbytes, "target": target})
        self.binary += values.tobytes() + bytes(-values.nbytes % 4)
        self.accessors.append(accessor)
        return len(self.accessors) - 1


def _corner_normals(solid: Solid) -> Points:
    """Area-weighted normals for each triangle corner, smooth across gentle bends and split at creases."""
    first, second, third = solid.vertices[solid.faces].transpose(1, 0, 2)
    weighted = np.cross(second - first, third - first)
    flat = unit(weighted)
    vertex_of_corner = solid.faces.ravel()
    face_of_corner = np.arange(len(vertex_of_corner)) // 3
    faces_at_vertex = csr_matrix((np.ones(len(face_of_corner)), (vertex_of_corner, face_of_corner)))
    corner, neighbour = faces_at_vertex[vertex_of_corner].nonzero()
    smooth = (flat[face_of_corner[corner]] * flat[neighbour]).sum(axis=1) > CREASE_COSINE
    normals = np.zeros((len(vertex_of_corner), 3))
    np.add.at(normals, corner[smooth], weighted[neighbour[smooth]])
    return unit(normals)


def _pbr_material(material: Material) -> dict[str, Any]:
    srgb = np.array(list(bytes.fromhex(material.srgb))) / 255
    linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    return {
        "name": material.name,
        "pbrMetallicRoughness": {
            "baseColorFactor": [*_rounded(linear).tolist(), 1.0],
            "roughnessFactor": material.roughness,
            "metallicFactor": material.metallic,
        },
        "emissiveFactor": _rounded(linear * material.glow).tolist(),
    }


def _rounded(values: Points) -> Points:
    """Drop floating-point noise and negative zeros, so that equal corners merge."""
    return np.round(values, 5) + 0.0
