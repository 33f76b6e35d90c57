"""The furniture and props in the form that ProtoMotions' `SceneLib` stores."""

import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from ...base.arrays import Arrays, Floats
from ...base.coordinates import transform_points
from ...base.extras import import_extra
from ...base.files import FileNames
from ...base.rotations import rotation_of, unrolled
from ...base.version import FORMAT
from ...physics.stl import write_stl
from ..compiled import CompiledClip

_MESHES = "meshes"
_FLUSH = 0.001  # an object that rises less above the ground is the floor, which ProtoMotions brings itself


@dataclass(frozen=True, eq=False)
class Thing:
    """A body's true triangles (F, 3, 3), and its matrix (T, 4, 4) in ProtoMotions' world. Only a prop has a mass."""

    name: str
    body: str
    triangles: Floats
    path: Floats
    mass: float | None


def things_of(source: CompiledClip, moves: dict[str, Floats], world_to_protomotions: Floats) -> list[Thing]:
    """`moves` (T, 4, 4), by body, take a prop from where the file has it to where it is on each frame."""
    model = source.model
    things = []
    for body in range(model.nbody):
        geoms = [geom for geom in source.geoms_of(body) if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_MESH]
        drawn = [source.mesh_in_body(geom) for geom in geoms if not source.collides(geom)]
        if (name := source.object_name(body)) is None or not drawn:
            continue
        label = model.body(body).name
        triangles = np.concatenate([vertices[faces] for vertices, faces in drawn])
        path = world_to_protomotions @ moves.get(label, np.eye(4)[None]) @ source.body_to_world(body)
        if label in moves or transform_points(path[0], triangles)[..., 2].max() > _FLUSH:
            things.append(
                Thing(
                    name=name,
                    body=label,
                    triangles=triangles,
                    path=path,
                    mass=float(model.body_mass[body]) if label in moves else None,
                )
            )
    return things


def moves_from(object_to_world: Floats, frame: int) -> Floats:
    """The rigid moves (T, 4, 4) from one frame to each. The matrices may be scaled, mirrored or flat."""
    left, _, right = np.linalg.svd(object_to_world[:, :3, :3] @ object_to_world[frame, :3, :3].T)
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]
    moves = np.tile(np.eye(4), (len(object_to_world), 1, 1))
    moves[:, :3, :3] = left @ right
    moves[:, :3, 3] = object_to_world[:, :3, 3] - moves[:, :3, :3] @ object_to_world[frame, :3, 3]
    return moves


def write_library(things: list[Thing], fps: float, asset_root: Path) -> dict[str, Any]:
    """Write each distinct mesh, and return the library of one scene, which is paired with motion 0."""
    names = FileNames()
    objects = []
    files: dict[bytes, str] = {}
    for thing in things:
        if (shape := thing.triangles.tobytes()) not in files:
            files[shape] = f"{_MESHES}/{names.claim(thing.name)}.stl"
            write_stl(asset_root / files[shape], thing.triangles)
        corners = thing.triangles.reshape(-1, 3)
        is_fixed = thing.mass is None
        options = {"fix_base_link": is_fixed, "vhacd_enabled": True} | ({} if is_fixed else {"mass": thing.mass})
        objects.append(
            {
                "type": "MeshSceneObject",
                "object_path": files[shape],
                "scale": [1.0, 1.0, 1.0],
                "translation": rounded(thing.path[:, :3, 3]),
                "rotation": rounded(xyzw_along(thing.path)),
                "fps": 1.0 if is_fixed else fps,
                "object_dims": rounded(np.c_[corners.min(axis=0), corners.max(axis=0)].ravel()),
                "options": options,
            }
        )
    return {
        "format": FORMAT,
        "original_scenes": [{"offset": [0.0, 0.0], "humanoid_motion_id": 0, "objects": objects}],
        "num_original_scenes": 1,
        "num_objects_per_scene": len(objects),
    }


def xyzw_along(path: Floats) -> Floats:
    """Quaternions (T, 4) that never change sign between frames, which would show as a spin."""
    return unrolled(rotation_of(path[:, :3, :3]).as_quat())


def rounded(values: Floats) -> list[Any]:
    return (np.round(values, 6) + 0.0).tolist()


def saved_by_torch(text: str) -> Arrays:
    """JSON's values as a `.pt` file."""
    content = io.BytesIO()
    import_extra("torch", "torch", "Writing a scene for ProtoMotions").save(json.loads(text), content)
    return {"content": np.frombuffer(content.getvalue(), np.uint8)}
