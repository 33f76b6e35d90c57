"""Copies of objects as an engine is to get them: in metres, with modifiers applied, and with empties for sockets."""

from collections.abc import Sequence
from itertools import count

import bpy
import numpy as np
from bpy.types import Context, Mesh, Object
from mathutils import Matrix

from ...core.base.arrays import Floats
from ...core.scene.model import SceneObject
from ...core.schemas import Slot
from ...core.sockets.editing import transformed
from ...core.sockets.flat import PREFIX, SocketNode, nodes_of
from ..reading.scene_reader import Reading
from ..storage.properties import OUR_PROPERTIES
from .scratch import Scratch
from .targets import Engine

_GEOMETRY = ("MESH", "CURVE", "SURFACE", "FONT", "META")
_NAME_BYTES = 63  # Blender's limit
_ROUNDING = 1e-5


class Copier:
    """Fills one file's scratch collection."""

    def __init__(self, context: Context, reading: Reading, engine: Engine, scratch: Scratch) -> None:
        self._context = context
        self._reading = reading
        self._engine = engine
        self._scratch = scratch
        self._depsgraph = context.evaluated_depsgraph_get()
        self._shared: dict[tuple[object, ...], Mesh] = {}
        # Borrowing a name hides its owner from a search, so all are found first.
        self._homes = {name: key.find() for name, key in reading.homes.items()}
        self._slots: dict[str, list[Slot]] = {}
        for slot in reading.scene.slots:
            self._slots.setdefault(slot.object, []).append(slot)

    def add_in_place(self, names: Sequence[str]) -> None:
        """Each where it stands, and under its parent if that came before it."""
        copies: dict[str | None, tuple[Object, Floats]] = {}
        for item in map(self._reading.geometry.__getitem__, names):
            parent, parent_to_world = copies.get(item.parent, (None, np.eye(4)))
            copy_to_parent = _without_shear(np.linalg.pinv(parent_to_world) @ item.object_to_world)
            copy_to_world = parent_to_world @ copy_to_parent
            object_to_copy = np.linalg.pinv(copy_to_world) @ item.object_to_world
            copy = self._scratch.new_object(item.name, self._shared_mesh(item, object_to_copy), parent)
            copy.matrix_basis = Matrix(copy_to_parent.tolist())
            self._dress(copy, item.name, object_to_copy, copy_to_world)
            copies[item.name] = copy, copy_to_world

    def add_joined(self, names: Sequence[str], world_to_file: Floats) -> None:
        """As one mesh, which has the name, the frame and the sockets of the first."""
        items = [self._reading.geometry[name] for name in names]
        copy_to_file = _without_shear(world_to_file @ items[0].object_to_world)
        world_to_copy = np.linalg.pinv(copy_to_file) @ world_to_file
        name = _fitted(names[0], self._engine.socket_name.format(object="", number=999, label=""))
        solids = [item for item in items if item.mesh is not None]
        meshes = [self._mesh(item, world_to_copy @ item.object_to_world, name) for item in solids]
        parts = [self._scratch.new_object(name, mesh) for mesh in meshes] or [self._scratch.new_object(name)]
        if parts[1:]:
            self._context.view_layer.update()
            with self._context.temp_override(active_object=parts[0], selected_editable_objects=parts):
                bpy.ops.object.join()
        parts[0].matrix_basis = Matrix(copy_to_file.tolist())
        self._dress(parts[0], names[0], world_to_copy @ items[0].object_to_world, copy_to_file)

    def _dress(self, copy: Object, name: str, object_to_copy: Floats, copy_to_file: Floats) -> None:
        """Give it the artist's own flat properties, and its sockets."""
        for key, value in self._homes[name].items() if name in self._homes else ():
            if isinstance(value, str | int | float) and not key.startswith((OUR_PROPERTIES, PREFIX)):
                copy[key] = value
        numbers = count()
        for slot in self._slots.get(name, ()):
            for node in nodes_of(transformed(slot, object_to_copy), copy_to_file):
                number = next(numbers)
                empty = self._empty(node, self._engine.socket_name, copy.name, number, parent=copy)
                if node.front is not None:
                    self._empty(node.front, self._engine.front_name, copy.name, number, parent=empty)

    def _empty(self, node: SocketNode, template: str, owner: str, number: int, parent: Object) -> Object:
        owner = _fitted(owner, template.format(object="", number=number, label=node.label))
        empty = self._scratch.new_object(template.format(object=owner, number=number, label=node.label), parent=parent)
        empty.rotation_mode = "QUATERNION"
        empty.matrix_basis = Matrix(node.node_to_parent.tolist())
        for key, value in node.properties.items():
            empty[key] = value
        return empty

    def _shared_mesh(self, item: SceneObject, object_to_copy: Floats) -> Mesh | None:
        """Instances, and linked duplicates with no modifiers, stay one mesh in the file."""
        if item.mesh is None:
            return None
        if not _is_identity(object_to_copy):
            return self._mesh(item, object_to_copy, item.name)
        home = self._homes.get(item.name)
        source = home and (home if home.modifiers else home.data)
        key = (item.mesh, source, *(slot.material for slot in (home.material_slots if home else ())))
        if key not in self._shared:
            self._shared[key] = self._mesh(item, object_to_copy, item.name)
        return self._shared[key]

    def _mesh(self, item: SceneObject, object_to_copy: Floats, name: str) -> Mesh:
        mesh = self._evaluated_mesh(item)
        self._scratch.adopt(mesh, name)
        if not _is_identity(object_to_copy):
            mesh.transform(Matrix(object_to_copy.tolist()))
            if np.linalg.det(object_to_copy) < 0:
                mesh.flip_normals()
        return mesh

    def _evaluated_mesh(self, item: SceneObject) -> Mesh:
        """What geometry nodes instance has no object of its own, so it comes as bare triangles."""
        assert item.mesh is not None
        home = self._homes.get(item.name)
        if home is not None and home.type in _GEOMETRY:
            evaluated = home.evaluated_get(self._depsgraph)
            mesh = bpy.data.meshes.new_from_object(evaluated, preserve_all_data_layers=True, depsgraph=self._depsgraph)
            if mesh.polygons:
                for index, slot in enumerate(home.material_slots[: len(mesh.materials)]):
                    if slot.link == "OBJECT":
                        mesh.materials[index] = slot.material
                return mesh
            bpy.data.meshes.remove(mesh)
        mesh = bpy.data.meshes.new("Instance")
        mesh.from_pydata(item.mesh.vertices.tolist(), [], item.mesh.faces.tolist())
        return mesh


def _without_shear(matrix: Floats) -> Floats:
    """Neither format can hold shear, so it goes into the vertices."""
    location, rotation, scale = Matrix(matrix.tolist()).decompose()
    nearest = np.array(Matrix.LocRotScale(location, rotation.normalized(), scale))
    nearest[:3, 3] = matrix[:3, 3]
    return nearest


def _is_identity(matrix: Floats) -> bool:
    return bool(np.abs(matrix - np.eye(4)).max() < _ROUNDING)


def _fitted(name: str, beside: str) -> str:
    """As much of a name as leaves room for other text."""
    return name.encode()[: max(_NAME_BYTES - len(beside.encode()), 0)].decode(errors="ignore")
