"""SAGE layouts (github.com/NVlabs/sage): rooms, and the objects in them, each with a PLY mesh."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...coordinates import SAGE_FRONT_OBJECT, sage_object_to_world
from ...errors import FileError, SmartSocketsError
from ...input_limits import MAX_SCENE_FILE_BYTES, MAX_TRIANGLES
from ...json_entry import Entry
from ..boxes import boxes
from ..model import Mesh, Role, Scene, SceneObject
from .bundles import Bundle
from .content import check_count
from .layout_files import mesh_names, open_layout, rooms_of
from .names import unique_names
from .options import ReadOptions
from .ply import parse_ply
from .sage_rooms import dimensions_of, read_rooms

_MOST_NAMED = 20
_NOT_OBJECTS = ("floor", "wall")


def read_sage(path: Path, options: ReadOptions) -> Scene:
    """From a layout's JSON, its folder or its zip."""
    with open_layout(path) as (bundle, name, document):
        return _read_layout(bundle, name, rooms_of(document), options)


def _read_layout(bundle: Bundle, name: str, room_entries: Sequence[Entry], options: ReadOptions) -> Scene:
    structure, rooms = read_rooms(room_entries)
    entries = [item for room in room_entries for item in room.items("objects")]
    files = [next((name for name in mesh_names(item) if bundle.size(name) is not None), None) for item in entries]
    missing = [mesh_names(item)[0] for item, file in zip(entries, files, strict=True) if file is None]
    if missing and not any(files):
        raise SmartSocketsError(f"every mesh is missing: {_listed(missing)}")
    meshes, warnings = _read_meshes(bundle, Counter(filter(None, files)))
    if missing:
        warnings.append(f"Boxes stand in for missing meshes: {_listed(missing)}")
    if options.up_axis not in (None, "z"):
        warnings.append("A SAGE layout has Z up, so the up axis that was given is ignored")
    wanted = [item.identifier("id") or item.text("type") or "object" for item in entries]
    names = unique_names([*wanted, *(item.name for item in structure)])
    known = set(wanted).difference(_NOT_OBJECTS)
    objects = [
        _object(item, name, meshes[file] if file else None, known)
        for item, name, file in zip(entries, names, files, strict=False)
    ]
    objects += (replace(item, name=name) for item, name in zip(structure, names[len(entries) :], strict=True))
    scene = Scene(name, tuple(objects), warnings=tuple(warnings), rooms=rooms)
    return scene if options.scale == 1 else scene.transformed(options.units_to_metres)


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


def _object(item: Entry, name: str, mesh: Mesh | None, known: set[str]) -> SceneObject:
    rotation = item.point("rotation") if "rotation" in item else np.zeros(3)
    mass, place = item.values.get("mass"), item.identifier("place_id")
    return SceneObject(
        name,
        mesh or boxes(dimensions_of(item) * [(-0.5, -0.5, 0.0), (0.5, 0.5, 1.0)]),
        sage_object_to_world(item.point("position"), rotation),
        role=Role.WHOLE if mesh else Role.STAND_IN,
        kind=item.text("type"),
        mass=item.number("mass") if mass is not None and item.number("mass") > 0 else None,
        rests_on=place if place in known and place != name else None,
        front_object=SAGE_FRONT_OBJECT,
    )


def _listed(names: Iterable[str]) -> str:
    distinct = [repr(name) for name in dict.fromkeys(names)]
    more = f" and {len(distinct) - _MOST_NAMED:,} more" if len(distinct) > _MOST_NAMED else ""
    return ", ".join(distinct[:_MOST_NAMED]) + more
