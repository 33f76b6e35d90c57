"""Mending the size of furniture that was modelled in the wrong units."""

from collections.abc import Collection

from bpy.types import Object
from mathutils import Matrix, Vector

from ...core.base.errors import SmartSocketsError
from ...core.scene.pieces import bounds_of
from ..reading.scene_reader import Reading
from ..storage.object_key import Key


def resize(reading: Reading, objects: Collection[Object], factor: float) -> None:
    """All together, about the middle of their base, so that they keep standing where they do."""
    geometry = reading.geometry
    chosen = {reading.names[key]: item for item in objects if (key := Key.of(item)) in reading.names}
    roots = {name: item for name, item in chosen.items() if chosen.keys().isdisjoint(geometry.ancestors(name))}
    solids = [geometry[part] for name in roots for part in geometry.family(name) if geometry[part].mesh is not None]
    if not solids:
        raise SmartSocketsError("Nothing that is selected has faces")
    if linked := [name for name, item in roots.items() if item.library]:
        raise SmartSocketsError(f"{linked[0]!r} is linked from a library; scale it there, or make it local")
    bounds = bounds_of(solids) / reading.metres_per_unit
    base = Vector((*bounds.mean(axis=0)[:2], bounds[0, 2]))
    change = Matrix.Translation(base) @ Matrix.Scale(factor, 4) @ Matrix.Translation(-base)
    for item in roots.values():
        item.matrix_world = change @ item.matrix_world
