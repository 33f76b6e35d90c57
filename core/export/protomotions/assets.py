"""A mesh in ProtoMotions' three files: OBJ for its point clouds, URDF for Isaac Gym, USD for Isaac Lab."""

import hashlib
import re
from pathlib import Path

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.files import write_bytes

MESHES_FOLDER = "meshes"
BACKENDS = {"isaaclab": ".usda", "isaacgym": ".urdf"}
"""The file that each spawns an object from. ProtoMotions' other backends take no scene."""
_LONGEST_SLUG = 80
_DIGEST_LETTERS = 10

_URDF = """<?xml version="1.0"?>
<robot name="object">
  <link name="object">
    <visual><geometry><mesh filename="{name}.obj"/></geometry></visual>
    <collision><geometry><mesh filename="{name}.obj"/></geometry></collision>
  </link>
</robot>
"""
_USDA = """#usda 1.0
(
    defaultPrim = "Object"
    metersPerUnit = 1
    upAxis = "Z"
)

def Xform "Object" (
    prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]
)
{{
    def Mesh "Mesh" (
        prepend apiSchemas = ["PhysicsCollisionAPI", "PhysicsMeshCollisionAPI"]
    )
    {{
        uniform token physics:approximation = "{approximation}"
        uniform token subdivisionScheme = "none"
        float3[] extent = [{extent}]
        int[] faceVertexCounts = [{counts}]
        int[] faceVertexIndices = [{indices}]
        point3f[] points = [{points}]
    }}
}}
"""


def file_stem(words: str, *content: bytes) -> str:
    """ProtoMotions rewrites dots, dashes and spaces in names. Other content gets another name, and replaces nothing."""
    digest = hashlib.sha256()
    for part in content:
        digest.update(part)
    slug = re.sub(r"[^A-Za-z0-9]+", "_", words).strip("_")[-_LONGEST_SLUG:] or "object"
    return f"{slug}_{digest.hexdigest()[:_DIGEST_LETTERS]}"


def write_asset(asset_root: Path, triangles: Floats, is_free: bool) -> str:
    """Unless it is there already, as it is for the same chair in another room. It returns the path less its suffix."""
    corners = triangles.astype(np.float32).reshape(-1, 3) + np.float32(0.0)
    name = file_stem("prop" if is_free else "fixed", corners.tobytes())
    folder = asset_root / MESHES_FOLDER
    if not all((folder / f"{name}{suffix}").exists() for suffix in (".obj", *BACKENDS.values())):
        vertices, faces = np.unique(corners, axis=0, return_inverse=True)
        faces = faces.reshape(-1, 3)
        write_bytes(
            folder / f"{name}.obj", (_rows("v %.6f %.6f %.6f\n", vertices) + _rows("f %d %d %d\n", faces + 1)).encode()
        )
        write_bytes(folder / f"{name}.urdf", _URDF.format(name=name).encode())
        write_bytes(folder / f"{name}.usda", _usda(vertices, faces, is_free).encode())
    return f"{MESHES_FOLDER}/{name}"


def _usda(vertices: Floats, faces: Ints, is_free: bool) -> str:
    """PhysX takes a mesh as it is only for a body that does not move freely."""
    point = "(%.6f, %.6f, %.6f), "
    return _USDA.format(
        approximation="convexDecomposition" if is_free else "none",
        extent=_rows(point, np.array([vertices.min(axis=0), vertices.max(axis=0)])).removesuffix(", "),
        counts=", ".join("3" * len(faces)),
        indices=_rows("%d, %d, %d, ", faces).removesuffix(", "),
        points=_rows(point, vertices).removesuffix(", "),
    )


def _rows(template: str, table: Floats | Ints) -> str:
    return (template * len(table)) % tuple(table.ravel().tolist())
