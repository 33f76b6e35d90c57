"""One pass over the dependency graph, which gives every visible object and instance a name and a parent."""

from typing import NamedTuple, TypeAlias

import numpy as np
from bpy.types import Context, DepsgraphObjectInstance, Object

from ...core.base.arrays import Floats
from ...core.base.errors import SmartSocketsError
from ...core.base.input_limits import MAX_NESTING, MAX_OBJECTS
from ...core.scene.model import Mesh
from ..storage.annotations import is_annotated
from ..storage.characters import home_of
from ..storage.object_key import Key
from ..storage.stored_joints import has_set_joint
from ..storage.stored_slots import has_sockets
from .constraints import limits_on
from .left_out import LeftOut, is_template
from .mesh_cache import MeshCache

_UNUSED_LEVEL = 2**31 - 1

_Path: TypeAlias = tuple[str | int, ...]
"""A real object's name, then an index for each level of instancing under it."""


class WalkedObject(NamedTuple):
    """`home` is the object that stores its sockets. Geometry that nodes make has none. `matrix` is in scene units.

    What a take moves `is_put_back` where it stood before, so that the room is the same on every frame.
    """

    name: str
    home: Key | None
    mesh: Mesh | None
    matrix: Floats
    parent: str | None
    is_put_back: bool = False


class SceneWalk:
    """An instance is named `Instancer/Object`, and hangs from its instancer."""

    def __init__(self, context: Context, meshes: MeshCache) -> None:
        self.found: dict[str, WalkedObject] = {}
        self.names: dict[Key, str] = {}
        self.socketed: list[str] = []
        self.annotated: dict[str, Object] = {}
        self.jointed: dict[str, Object] = {}
        self._depsgraph = context.evaluated_depsgraph_get()
        self._meshes = meshes
        self._left_out = LeftOut(context.scene)
        self._ways_home: dict[str, Floats] = {}
        self._real_names = set(context.scene.objects.keys())
        self._repeats: dict[str, int] = {}
        self._by_path: dict[_Path, str] = {}
        self._instances: dict[tuple[_Path, Key], str] = {}
        self._parents: dict[str, tuple[_Path, Key]] = {}
        self._run()
        self.warnings = tuple(self._left_out.warnings(context.scene, {key for _, key in self._instances}))

    def _run(self) -> None:
        for instance in self._depsgraph.object_instances:
            source = instance.object.original
            owner = instance.parent.original if instance.is_instance else source
            if owner.visible_get() and not (self._left_out.is_helper(source) or is_template(owner)):
                (self._add_instance if instance.is_instance else self._add_visible)(instance)
            if len(self.found) > MAX_OBJECTS:
                raise SmartSocketsError(f"the scene is past the limit of {MAX_OBJECTS:,} objects")
        for name, parent in self._parents.items():  # parenting inside an instanced collection
            if parent in self._instances:
                self.found[name] = self.found[name]._replace(parent=self._instances[parent])
        if self._ways_home:
            self.found = {name: self._put_back(entry) for name, entry in self.found.items()}

    def _put_back(self, entry: WalkedObject) -> WalkedObject:
        name: str | None = entry.name
        while name is not None and name not in self._ways_home:
            name = self.found[name].parent
        return entry if name is None else entry._replace(matrix=self._ways_home[name] @ entry.matrix, is_put_back=True)

    def _add_visible(self, instance: DepsgraphObjectInstance) -> None:
        name = self._real(instance.object.original)
        if instance.object.type == "MESH" and instance.show_self:
            self.found[name] = self.found[name]._replace(mesh=self._meshes.mesh_of(instance.object))

    def _real(self, source: Object, depth: int = 0) -> str:
        """Enter an object of the scene and its ancestors, so far without meshes."""
        key = Key.of(source)
        if key not in self.names:
            if depth > MAX_NESTING:
                raise SmartSocketsError(f"{source.name!r} has children past the limit of {MAX_NESTING} levels")
            parent = source.parent and self._real(source.parent, depth + 1)
            name = self.names[key] = self._unique(source.name_full) if source.library else source.name
            self._enter(
                WalkedObject(name, key, None, np.array(source.evaluated_get(self._depsgraph).matrix_world), parent)
            )
            self._note_stored(name, source)
            if (home := home_of(source)) is not None:
                self._ways_home[name] = np.reshape(home[:16], (4, 4)) @ np.linalg.pinv(self.found[name].matrix)
        return self.names[key]

    def _add_instance(self, instance: DepsgraphObjectInstance) -> None:
        source = instance.object.original
        matrix = np.array(instance.matrix_world)
        key = Key.of(source)
        top = self._real(instance.parent.original)
        mesh = self._meshes.mesh_of(instance.object) if instance.object.type == "MESH" else None
        path = (top, *(index for index in reversed(instance.persistent_id[:]) if index != _UNUSED_LEVEL))
        outer_paths = (path[:length] for length in range(len(path) - 1, 1, -1))
        holder = self.found[next((self._by_path[outer] for outer in outer_paths if outer in self._by_path), top)]
        if holder.home == key:
            self._add_own_geometry(holder, mesh, matrix)
            return
        name = self._by_path[path] = self._instances[path[:-1], key] = self._unique(f"{holder.name}/{source.name}")
        self._enter(WalkedObject(name, key, mesh, matrix, holder.name))
        self._note_stored(name, source)
        if source.parent is not None:
            self._parents[name] = path[:-1], Key.of(source.parent)

    def _add_own_geometry(self, holder: WalkedObject, mesh: Mesh | None, matrix: Floats) -> None:
        """Blender hands over a curve's surface, and what geometry nodes make, as instances of the object itself."""
        if holder.mesh is None and np.allclose(holder.matrix, matrix, rtol=1e-7, atol=1e-6):
            self._enter(holder._replace(mesh=mesh))
        elif mesh is not None:
            self._enter(WalkedObject(self._unique(f"{holder.name}/Instance"), None, mesh, matrix, holder.name))

    def _enter(self, entry: WalkedObject) -> None:
        self.found[entry.name] = entry

    def _note_stored(self, name: str, home: Object) -> None:
        if has_sockets(home):
            self.socketed.append(name)
        if is_annotated(home):
            self.annotated[name] = home
        if has_set_joint(home) or limits_on(home):
            self.jointed[name] = home

    def _unique(self, wanted: str) -> str:
        name = wanted
        while name in self.found or name in self._real_names:
            self._repeats[wanted] = self._repeats.get(wanted, 0) + 1
            name = f"{wanted}.{self._repeats[wanted]:03}"
        return name
