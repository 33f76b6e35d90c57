"""A layout, a URDF or an MJCF scene as new Blender objects in a collection of their own."""

from collections.abc import Iterable
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Context, Object
from mathutils import Matrix, Vector

from ...core.base.arrays import Floats
from ...core.scene.annotations import Room
from ...core.scene.model import Mesh, Scene
from ...core.schemas import Slot
from ..storage import annotations, stored_joints, stored_slots
from ..storage.scene_settings import metres_per_unit

_MARKER_SIZE = 0.5


def add_layout(context: Context, scene: Scene, slots: Iterable[Slot]) -> tuple[Collection, dict[str, Object]]:
    """The objects come by their names in the layout, since Blender numbers a name that is already taken."""
    collection = bpy.data.collections.new(Path(scene.name).stem)
    metres_to_units = np.diag([*[1 / metres_per_unit(context.scene)] * 3, 1.0])
    meshes: dict[Mesh | None, bpy.types.Mesh | None] = {None: None}
    made: dict[str, Object] = {}
    for item in scene.objects:
        if item.mesh is not None and item.mesh not in meshes:
            meshes[item.mesh] = _new_mesh(item.label, item.mesh)
        made[item.name] = _new_object(collection, item.name, meshes[item.mesh], metres_to_units @ item.object_to_world)
    for item in scene.objects:
        annotations.write_annotations(made[item.name], item, made.get(item.rests_on or ""))
        if item.parent is not None:
            made[item.name].parent = made[item.parent]
            made[item.name].matrix_basis = Matrix(
                np.linalg.solve(scene[item.parent].object_to_world, item.object_to_world).tolist()
            )
        if item.joint is not None:
            riders = [made[name] for name in item.joint.riders]
            stored_joints.write_joint(made[item.name], item.joint, riders, metres_per_unit(context.scene))
    for rank, room in enumerate(scene.rooms):
        _add_room(collection, room, rank, metres_to_units)
    by_object: dict[str, list[Slot]] = {}
    for slot in slots:
        by_object.setdefault(slot.object, []).append(slot)
    for name, own in by_object.items():
        stored_slots.write_slots(made[name], own)
    context.scene.collection.children.link(collection)
    return collection, made


def _new_mesh(name: str, mesh: Mesh) -> bpy.types.Mesh:
    data = bpy.data.meshes.new(name)
    data.vertices.add(len(mesh.vertices))
    data.loops.add(mesh.faces.size)
    data.polygons.add(len(mesh.faces))
    data.vertices.foreach_set("co", mesh.vertices.astype(np.float32).ravel())
    data.loops.foreach_set("vertex_index", mesh.faces.flatten())
    data.polygons.foreach_set("loop_start", np.arange(0, mesh.faces.size, 3, dtype=np.int32))
    data.update(calc_edges=True)
    data.shade_flat()
    return data


def _new_object(collection: Collection, name: str, data: bpy.types.Mesh | None, to_world: Floats) -> Object:
    item = bpy.data.objects.new(name, data)
    item.matrix_basis = Matrix(to_world.tolist())
    collection.objects.link(item)
    return item


def _add_room(collection: Collection, room: Room, rank: int, metres_to_units: Floats) -> None:
    size = np.linalg.norm(room.box_to_world[:3, :3], axis=0)
    corner_to_world = room.box_to_world / np.r_[size, 1.0]
    corner = _new_object(collection, room.name, None, metres_to_units @ corner_to_world)
    corner.empty_display_size = _MARKER_SIZE
    corner.smart_sockets.role = annotations.ROOM
    corner.smart_sockets.rank = rank
    corner.smart_sockets.room_size = size
    for door_rank, doorway in enumerate(room.doorways):
        turn = Vector(doorway.inward_world).to_track_quat("Z", "Y")
        to_world = np.array(Matrix.LocRotScale(doorway.position_world, turn, None))
        arrow = _new_object(collection, f"{doorway.name} way in", None, np.linalg.solve(corner_to_world, to_world))
        arrow.parent = corner
        arrow.show_in_front = True
        arrow.empty_display_type = "SINGLE_ARROW"
        arrow.empty_display_size = _MARKER_SIZE
        arrow.smart_sockets.role = annotations.OUTER_DOORWAY if doorway.leads_outside else annotations.INNER_DOORWAY
        arrow.smart_sockets.rank = door_rank
