"""SAGE layouts (github.com/NVlabs/sage): rooms, and the objects in them, each with a PLY mesh."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base.codec import decode
from ...base.coordinates import SAGE_FRONT_OBJECT, sage_object_to_world
from ...base.errors import FileError, SmartSocketsError
from ...base.input_limits import MAX_SCENE_FILE_BYTES, MAX_TRIANGLES, check_count
from ...base.json_points import point_array
from ...base.words import listed
from ..boxes import standing_box
from ..model import Mesh, Role, Scene, SceneObject
from .bundles import Bundle
from .hint_files import with_hints
from .layout_files import SCENE_CONTEXT, open_layout
from .names import unique_names
from .options import ReadOptions
from .ply import parse_ply
from .sage_records import Dimensions, LayoutObject, LayoutRoom, decode_rooms
from .sage_rooms import read_rooms

_NOT_OBJECTS = ("floor", "wall")


def read_sage(path: Path, options: ReadOptions) -> Scene:
    """From a layout's JSON, its folder or its zip, with the user's hints. A scene context alone is a scene of boxes."""
    if path.name == SCENE_CONTEXT:
        return with_hints(Scene(path.name, ()), path, replace(options, scene_context=path))
    with open_layout(path) as (bundle, name, document):
        scene, missing = _read_layout(bundle, name, decode_rooms(document), options)
        scene = with_hints(scene, path, options, bundle)
    if missing and not scene.hints and all(item.role in (Role.STAND_IN, Role.STRUCTURE) for item in scene.objects):
        raise SmartSocketsError(f"every mesh is missing: {listed(missing)}")
    return scene


def _read_layout(
    bundle: Bundle, name: str, layout_rooms: Sequence[LayoutRoom], options: ReadOptions
) -> tuple[Scene, list[str]]:
    """The scene, and the meshes that it lacks."""
    structure, rooms = read_rooms(layout_rooms)
    items = {
        f"rooms[{room_index}].objects[{index}]": item
        for room_index, room in enumerate(layout_rooms)
        for index, item in enumerate(room.objects)
    }
    files = [next((name for name in item.mesh_names if bundle.size(name) is not None), None) for item in items.values()]
    missing = [item.mesh_names[0] for item, file in zip(items.values(), files, strict=True) if file is None]
    meshes, warnings = _read_meshes(bundle, Counter(filter(None, files)))
    if missing:
        warnings.append(f"Boxes stand in for missing meshes: {listed(missing)}")
    if options.up_axis not in (None, "z"):
        warnings.append("A SAGE layout has Z up, so the up axis that was given is ignored")
    wanted = [str(item.id) or item.type or "object" for item in items.values()]
    names = unique_names([*wanted, *(item.name for item in structure)])
    known = set(wanted).difference(_NOT_OBJECTS)
    objects = [
        _object(item, place, name, meshes[file] if file else None, known)
        for (place, item), name, file in zip(items.items(), names, files, strict=False)
    ]
    objects += (replace(item, name=name) for item, name in zip(structure, names[len(items) :], strict=True))
    scene = Scene(name, tuple(objects), warnings=tuple(warnings), rooms=rooms)
    return (scene if options.scale == 1 else scene.transformed(options.units_to_metres)), missing


def _read_meshes(bundle: Bundle, uses: Counter[str]) -> tuple[dict[str, Mesh], list[str]]:
    bundle.require_room_for(sum(bundle.size(name) or 0 for name in uses))
    meshes: dict[str, Mesh] = {}
    warnings: list[str] = []
    triangles = 0
    for name, count in uses.items():
        try:
            meshes[name], doubts = parse_ply(bundle.read(name, MAX_SCENE_FILE_BYTES), np.eye(4))
        except SmartSocketsError as error:
            cause = error.cause if isinstance(error, FileError) else error
            raise SmartSocketsError(f"the mesh {name!r}: {cause}") from error
        warnings += (f"The mesh {name!r}: {doubt}" for doubt in doubts)
        triangles += count * len(meshes[name].faces)
        check_count(triangles, MAX_TRIANGLES, "triangles")
    return meshes, warnings


def _object(item: LayoutObject, place: str, name: str, mesh: Mesh | None, known: set[str]) -> SceneObject:
    support = str(item.place_id)
    return SceneObject(
        name=name,
        mesh=mesh or standing_box(decode(Dimensions, item.dimensions or {}, f"{place}.dimensions").xyz),
        object_to_world=sage_object_to_world(point_array(item.position), point_array(item.rotation)),
        role=Role.STAND_IN if mesh is None else Role.MOUNTED if support == "wall" else Role.WHOLE,
        kind=item.type,
        mass=item.mass if item.mass > 0 else None,
        rests_on=support if support in known and support != name else None,
        front_object=SAGE_FRONT_OBJECT,
    )
