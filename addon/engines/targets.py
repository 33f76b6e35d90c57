"""The engines, and how each wants its files. Enabling the extension reads this, so it loads nothing heavy."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Collection

from ...core.base.errors import SmartSocketsError


@dataclass(frozen=True)
class Engine:
    """The names are templates, with the `object`, and the socket's `number` and `label`."""

    label: str
    description: str
    suffix: str
    write: Callable[[Collection, Path], None]
    socket_name: str = "{object}_{label}"
    front_name: str = "{object}_{label}"
    has_one_mesh_a_file: bool = False


def _write_fbx(collection: Collection, path: Path) -> None:
    if "fbx" not in dir(bpy.ops.export_scene):
        raise SmartSocketsError("Blender's FBX add-on is switched off")
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        collection=collection.name,
        use_custom_props=True,
        apply_unit_scale=False,  # the copies are in metres, whatever the scene's unit
        apply_scale_options="FBX_SCALE_ALL",  # or every root would be scaled by 100, and its sockets with it
        mesh_smooth_type="FACE",
        bake_anim=False,
        path_mode="COPY",
        embed_textures=True,
    )


def _write_glb(collection: Collection, path: Path) -> None:
    if "gltf" not in dir(bpy.ops.export_scene):
        raise SmartSocketsError("Blender's glTF add-on is switched off")
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLB",
        collection=collection.name,
        export_extras=True,
        export_animations=False,
        export_current_frame=True,  # or it would go to frame zero and back
    )


ENGINES = {
    "UNREAL": Engine(
        label="Unreal",
        description="An FBX file for each object, with one mesh at the origin and empties named SOCKET_",
        suffix=".fbx",
        write=_write_fbx,
        socket_name="SOCKET_{object}_{number:02}",
        front_name="FRONT_{object}_{number:02}",
        has_one_mesh_a_file=True,
    ),
    "UNITY": Engine(
        label="Unity",
        description="One FBX file, with empties that have custom properties",
        suffix=".fbx",
        write=_write_fbx,
    ),
    "GODOT": Engine(
        label="Godot",
        description="One GLB file, with nodes that have extras",
        suffix=".glb",
        write=_write_glb,
    ),
}
