"""Which objects go into which of an engine's files, and writing those whole or not at all."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Context

from ...core.base.arrays import Floats
from ...core.base.coordinates import inverted, level, plan_to_world
from ...core.base.drafts import draft_folder
from ...core.base.errors import FileError, SmartSocketsError
from ...core.base.files import FileNames
from ...core.base.stepwise import Stepwise
from ...core.scene.model import Scene, SceneObject
from ..reading.scene_reader import Reading, SceneReader
from ..storage.object_key import Key
from .copies import Copier
from .scratch import scratch_in
from .targets import Engine


class Written(NamedTuple):
    paths: tuple[Path, ...]
    slot_count: int
    warnings: tuple[str, ...]


def write_for_engine(
    context: Context, engine: Engine, folder: Path, *, selected_only: bool, overwrite: bool
) -> Stepwise[Written]:
    """The objects that have sockets, each with what hangs from it. No file appears until all are written."""
    reading = SceneReader().read(context)
    scene = reading.scene
    owners = {slot.object for slot in scene.slots}
    chosen = _selected_among(owners, context, reading) if selected_only else owners
    if not chosen:
        none = "no selected object has sockets" if selected_only else "no object has sockets"
        raise SmartSocketsError(" ".join((f"{none}.", *scene.warnings)))
    file_names = FileNames()
    if engine.has_one_mesh_a_file:
        contents = {file_names.claim(name): _parts_of(name, scene, owners) for name in sorted(chosen)}
    else:
        contents = {file_names.claim(Path(bpy.data.filepath).stem or "untitled"): _families_of(chosen, scene)}
    files = {folder / f"{stem}{engine.suffix}": names for stem, names in contents.items()}
    _require_free(files, overwrite)
    with draft_folder(next(iter(files))) as draft:
        for path, names in files.items():
            yield f"Writing {path.name}"
            try:
                _write(context, reading, engine, names, draft / path.name)
            except RuntimeError as error:
                lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")]
                raise FileError(path, f"Blender cannot write it: {''.join(lines[-1:])}") from error
        _require_free(files, overwrite)  # another program may have been quicker
        for path in files:
            (draft / path.name).replace(path)
    written = {name for names in files.values() for name in names}
    slot_count = sum(slot.object in written for slot in scene.slots)
    return Written(paths=tuple(files), slot_count=slot_count, warnings=scene.warnings)


def _selected_among(owners: Collection[str], context: Context, reading: Reading) -> set[str]:
    """Selecting a leg chooses its chair, and selecting a group chooses the chairs in it."""
    scene = reading.scene
    chosen: set[str] = set()
    for name in filter(None, (reading.names.get(Key.of(item)) for item in context.selected_objects)):
        chosen.update(member for member in scene.family(name) if member in owners)
        if (owner := _owner_of(name, scene, owners)) is not None:
            chosen.add(owner)
    return chosen


def _owner_of(name: str, scene: Scene, owners: Collection[str]) -> str | None:
    return next((above for above in (name, *scene.ancestors(name)) if above in owners), None)


def _parts_of(owner: str, scene: Scene, owners: Collection[str]) -> list[str]:
    """A child with sockets of its own is no part."""
    return [name for name in scene.family(owner) if _owner_of(name, scene, owners) == owner]


def _families_of(chosen: Collection[str], scene: Scene) -> list[str]:
    """Parents come first. Lights, cameras and empties that hold nothing are left out."""
    tops = [name for name in sorted(chosen) if not any(above in chosen for above in scene.ancestors(name))]
    members = [member for top in tops for member in scene.family(top)]
    wanted = {name for name in members if name in chosen or scene[name].mesh is not None}
    wanted |= {above for name in wanted for above in scene.ancestors(name)}
    return [name for name in members if name in wanted]


def _require_free(paths: Iterable[Path], overwrite: bool) -> None:
    for path in filter(os.path.lexists, paths):
        if os.path.isdir(path):  # noqa: PTH112
            raise FileError(path, "is a folder")
        if not overwrite:
            raise FileError(path, "already exists; choose another folder, or turn on Overwrite")


def _write(context: Context, reading: Reading, engine: Engine, names: list[str], path: Path) -> None:
    with scratch_in(context, path.stem) as scratch:
        copier = Copier(context, reading, engine, scratch)
        if engine.has_one_mesh_a_file:
            copier.add_joined(names, inverted(_asset_to_world(reading.geometry[names[0]])))
        else:
            copier.add_in_place(names)
        context.view_layer.update()
        engine.write(scratch.collection, path)


def _asset_to_world(item: SceneObject) -> Floats:
    """Where it stands and which way it is turned. Its scale and tilt are part of its shape."""
    sideways = level(item.linear[:, 0] * np.sign(np.linalg.det(item.linear)))
    return plan_to_world(item.object_to_world[:3, 3], sideways if sideways.any() else (1.0, 0.0, 0.0))
