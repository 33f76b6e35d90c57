"""The open Blender scene as plain data: evaluated meshes in metres, with the sockets and settings that it stores."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Context, DepsgraphObjectInstance, Object

from ..core.arrays import Floats
from ..core.errors import SmartSocketsError
from ..core.input_limits import MAX_OBJECTS, MAX_TRIANGLES
from ..core.scene.model import Mesh, Scene, SceneObject
from .properties import MANNEQUIN_MARK
from .scene_settings import metres_per_unit, read_settings
from .storage import read_slots

_GEOMETRY = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
_MOST_NAMED = 5


class Key(NamedTuple):
    """Finds an object again after an undo, which no Python reference survives."""

    name: str
    library: str | None

    @classmethod
    def of(cls, item: Object) -> "Key":
        return cls(item.name, item.library and item.library.filepath)

    def find(self) -> Object:
        return bpy.data.objects[self.name, self.library]

    def find_if_there(self) -> Object | None:
        return bpy.data.objects.get((self.name, self.library))


@dataclass(frozen=True, eq=False)
class Reading:
    """`geometry` is `scene` without slots or settings, and stays the same object for as long as nothing moves.

    `homes` has the Blender object that stores each scene object's sockets, and `names` the way back for real objects.
    """

    scene: Scene
    geometry: Scene
    homes: dict[str, Key]
    names: dict[Key, str]
    metres_per_unit: float


class _Found(NamedTuple):
    name: str
    home: Key | None
    mesh: Mesh | None
    matrix: Floats
    parent: str | None


def scene_from_blender(context: Context | None = None) -> Scene:
    """The open scene, ready for `plan_scene`. The extension must be enabled, or `register()` called."""
    return SceneReader().read(context or bpy.context).scene


class SceneReader:
    """Keeps meshes between readings, so that their search trees are built once."""

    def __init__(self) -> None:
        self._by_source: dict[tuple[int, int], Mesh] = {}
        self._by_content: dict[bytes, Mesh] = {}
        self._geometry = Scene("", ())

    def read(self, context: Context, changed: Collection[int] | None = None) -> Reading:
        """`changed` has the `session_uid` of each object whose mesh may differ from last time. None stands for all."""
        scale, walk = metres_per_unit(context.scene), _Walk(context, self._by_source, self._by_content, changed)
        found = walk.run()
        self._by_source, self._by_content = walk.by_source, walk.by_content
        objects = tuple(self._object(entry, scale) for entry in found)
        if objects != self._geometry.objects:
            self._geometry = Scene("", objects)
        homes = {entry.name: entry.home for entry in found if entry.home is not None}
        slots = tuple(slot for name in walk.socketed for slot in read_slots(homes[name].find(), name))
        name = Path(bpy.data.filepath).name or "untitled.blend"
        warnings, settings = tuple(_warnings(context)), read_settings(context.scene)
        scene = replace(self._geometry, name=name, slots=slots, warnings=warnings, settings=settings)
        return Reading(scene, self._geometry, homes, walk.names, scale)

    def _object(self, entry: _Found, scale: float) -> SceneObject:
        matrix = entry.matrix * np.array([[scale], [scale], [scale], [1.0]])
        if entry.name in self._geometry:
            old = self._geometry[entry.name]
            if old.mesh is entry.mesh and old.parent == entry.parent and (old.object_to_world == matrix).all():
                return old
        return SceneObject(entry.name, entry.mesh, matrix, entry.parent)


class _Walk:
    """One pass over the dependency graph. An instance is named `Instancer/Object`, and hangs from its instancer."""

    def __init__(
        self,
        context: Context,
        by_source: dict[tuple[int, int], Mesh],
        by_content: dict[bytes, Mesh],
        changed: Collection[int] | None,
    ) -> None:
        self._context, self._known_sources, self._known_contents, self._changed = (
            context,
            by_source,
            by_content,
            changed,
        )
        self.by_source: dict[tuple[int, int], Mesh] = {}
        self.by_content: dict[bytes, Mesh] = {}
        self.names: dict[Key, str] = {}
        self.socketed: list[str] = []
        self._found: dict[str, _Found] = {}
        self._repeats: dict[str, int] = {}
        self._shared: dict[int, Mesh] = {}
        self._instances: dict[tuple[str, Key, tuple[int, ...]], str] = {}
        self._parents: dict[str, tuple[str, Key, tuple[int, ...]]] = {}

    def run(self) -> list[_Found]:
        depsgraph = self._context.evaluated_depsgraph_get()
        for instance in depsgraph.object_instances:
            source = instance.object.original
            owner = instance.parent.original if instance.is_instance else source
            if not _is_left_out(source) and owner.visible_get():
                (self._add_instance if instance.is_instance else self._add_visible)(instance)
            if len(self._found) > MAX_OBJECTS:
                raise SmartSocketsError(f"the scene is past the limit of {MAX_OBJECTS:,} objects")
        for name, parent in self._parents.items():  # parenting inside an instanced collection
            self._found[name] = self._found[name]._replace(parent=self._instances.get(parent, parent[0]))
        kept = {id(mesh) for mesh in self.by_source.values()}
        self.by_content |= {digest: mesh for digest, mesh in self._known_contents.items() if id(mesh) in kept}
        self.socketed.sort()
        return sorted(self._found.values(), key=lambda entry: entry.name)

    def _add_visible(self, instance: DepsgraphObjectInstance) -> None:
        source = instance.object.original
        name = self._real(source)
        if instance.object.type == "MESH" and instance.show_self:
            self._found[name] = self._found[name]._replace(mesh=self._mesh(instance))

    def _real(self, source: Object) -> str:
        """Enter an object of the scene and its ancestors, so far without meshes."""
        key = Key.of(source)
        if key not in self.names:
            parent = source.parent and self._real(source.parent)
            name = self.names[key] = self._unique(source.name_full if source.library else source.name)
            matrix = np.array(source.evaluated_get(self._context.evaluated_depsgraph_get()).matrix_world)
            self._enter(_Found(name, key, None, matrix, parent), source)
        return self.names[key]

    def _add_instance(self, instance: DepsgraphObjectInstance) -> None:
        source, kind, matrix = instance.object.original, instance.object.type, np.array(instance.matrix_world)
        instancer = self._real(instance.parent.original)
        mesh = self._mesh(instance) if kind == "MESH" else None
        if source == instance.parent.original:  # a curve's or a node tree's own geometry
            own = self._found[instancer]
            if own.mesh is None and np.allclose(own.matrix, matrix):
                self._found[instancer] = own._replace(mesh=mesh)
            elif mesh is not None:
                self._enter(_Found(self._unique(f"{instancer}/Instance"), None, mesh, matrix, instancer), None)
            return
        path = tuple(instance.persistent_id[1:])
        if kind != source.type:  # the geometry of an instanced curve, which was entered just before
            self._enter(_Found(self._unique(f"{instancer}/{source.name}"), None, mesh, matrix, instancer), None)
            return
        name = self._instances[instancer, Key.of(source), path] = self._unique(f"{instancer}/{source.name}")
        self._enter(_Found(name, Key.of(source), mesh, matrix, instancer), source)
        if source.parent is not None:
            self._parents[name] = instancer, Key.of(source.parent), path

    def _enter(self, entry: _Found, home: Object | None) -> None:
        self._found[entry.name] = entry
        if home is not None and home.smart_sockets.slots:
            self.socketed.append(entry.name)

    def _unique(self, wanted: str) -> str:
        name = wanted
        while name in self._found:
            self._repeats[wanted] = self._repeats.get(wanted, 0) + 1
            name = f"{wanted}.{self._repeats[wanted]:03}"
        return name

    def _mesh(self, instance: DepsgraphObjectInstance) -> Mesh:
        evaluated = instance.object
        pointer, uid = evaluated.data.as_pointer(), evaluated.original.session_uid
        if pointer not in self._shared:
            unchanged = self._changed is not None and uid not in self._changed
            known = self._known_sources.get((uid, pointer)) if unchanged else None
            self._shared[pointer] = known or self._read_mesh(evaluated)
        return self.by_source.setdefault((uid, pointer), self._shared[pointer])

    def _read_mesh(self, evaluated: Object) -> Mesh:
        data = evaluated.to_mesh() if evaluated.mode == "EDIT" else evaluated.data
        if len(data.loops) - 2 * len(data.polygons) > MAX_TRIANGLES:
            raise SmartSocketsError(f"{evaluated.name!r} is past the limit of {MAX_TRIANGLES:,} triangles")
        vertices, faces = np.empty(3 * len(data.vertices), np.float32), np.empty(3 * len(data.loop_triangles), np.int32)
        data.vertices.foreach_get("co", vertices)
        data.loop_triangles.foreach_get("vertices", faces)
        if evaluated.mode == "EDIT":
            evaluated.to_mesh_clear()
        digest = hashlib.sha256(vertices.data).digest() + hashlib.sha256(faces.data).digest()
        try:
            mesh = self.by_content.get(digest) or self._known_contents.get(digest) or Mesh(vertices, faces)
        except SmartSocketsError as error:
            raise SmartSocketsError(f"{evaluated.name!r}: {error}") from error
        return self.by_content.setdefault(digest, mesh)


def _is_left_out(source: Object) -> bool:
    """Mannequins, and helpers such as a boolean's cutter, which are neither drawn solid nor rendered."""
    return MANNEQUIN_MARK in source or (source.hide_render and source.display_type in ("WIRE", "BOUNDS"))


def _warnings(context: Context) -> Iterator[str]:
    hidden = [
        item.name
        for item in context.scene.objects
        if not item.visible_get() and (item.type in _GEOMETRY or item.instance_collection) and not _is_left_out(item)
    ]
    if hidden:
        more = f" and {len(hidden) - _MOST_NAMED} more" if len(hidden) > _MOST_NAMED else ""
        yield f"Hidden objects are left out: {', '.join(sorted(hidden)[:_MOST_NAMED])}{more}."
    for library in bpy.data.libraries:
        if library.is_missing:
            yield f"The linked library {library.filepath} is missing, and its objects with it."
