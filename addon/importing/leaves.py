"""Makes objects of the leaves that were found in joined meshes. It runs only when the artist asks."""

from collections.abc import Collection

import bpy
import numpy as np
from bpy.types import Object
from scipy.spatial import KDTree

from ...core.base.arrays import Bools
from ...core.base.errors import SmartSocketsError
from ...core.scene.articulation import jointed, own_name
from ...core.scene.model import Mesh, Scene
from ..reading.scene_reader import Reading
from ..storage import stored_joints, stored_slots

_SAME_POINT = 1e-6  # of the mesh's size


def separate(reading: Reading, found: Scene, leaves: Collection[str]) -> list[Object]:
    """Each becomes a child of its host, with its materials, its UVs and its joint. The host keeps the other faces."""
    by_host: dict[str, dict[str, Bools]] = {}
    for leaf in leaves:
        host = own_name(found, leaf)
        mesh = found[leaf].mesh
        assert mesh is not None
        by_host.setdefault(host, {})[leaf] = _polygons_of(mesh, _editable_home(reading, host))
    made: dict[str, Object] = {}
    for host, own in by_host.items():
        home = reading.homes[host].find()
        slots = stored_slots.read_slots(home, home.name)
        made |= {leaf: _child_with(home, leaf, polygons) for leaf, polygons in own.items()}
        if home.data.users > 1:
            home.data = home.data.copy()
        _keep_only(home.data, ~np.any(list(own.values()), axis=0))
        if slots:
            stored_slots.write_slots(home, slots)
    for part in jointed(found):
        joint = found[part].joint
        if joint is not None and not made.keys().isdisjoint((part, *joint.riders)):
            home, *riders = (made.get(name) or reading.homes[name].find() for name in (part, *joint.riders))
            stored_joints.write_joint(home, joint, riders, reading.metres_per_unit)
    return list(made.values())


def _editable_home(reading: Reading, host: str) -> Object:
    home = reading.homes[host].find() if host in reading.homes else None
    is_own = home is not None and reading.names.get(reading.homes[host]) == host and home.type == "MESH"
    if home is None or not is_own or home.library or home.data.library or home.override_library:
        raise SmartSocketsError(f"{host} is linked, an instance or no mesh; make it a local mesh first")
    return home


def _polygons_of(leaf: Mesh, home: Object) -> Bools:
    """Faces of two shells may share their corners, but seldom their middles."""
    mesh = home.data
    mesh.calc_loop_triangles()
    points = np.empty(3 * len(mesh.vertices), np.float32)
    corners = np.empty(3 * len(mesh.loop_triangles), np.int32)
    owners = np.empty(len(mesh.loop_triangles), np.int32)
    mesh.vertices.foreach_get("co", points)
    mesh.loop_triangles.foreach_get("vertices", corners)
    mesh.loop_triangles.foreach_get("polygon_index", owners)
    middles = points.reshape(-1, 3).astype(float)[corners.reshape(-1, 3)].mean(axis=1)
    within = _SAME_POINT * np.ptp(points)
    distances, nearest = KDTree(middles).query(leaf.vertices[leaf.faces].mean(axis=1))
    if distances.max() > within:
        raise SmartSocketsError(f"the leaves of {home.name} come from its modifiers or shape keys; apply those first")
    return np.bincount(owners[nearest], minlength=len(mesh.polygons)) > 0


def _child_with(home: Object, name: str, polygons: Bools) -> Object:
    child = bpy.data.objects.new(name, home.data.copy())
    child.data.name = name
    child.parent = home
    for own, theirs in zip(child.material_slots, home.material_slots, strict=True):
        own.link = theirs.link
        own.material = theirs.material
    for collection in home.users_collection:
        collection.objects.link(child)
    _keep_only(child.data, polygons)
    return child


def _keep_only(mesh: bpy.types.Mesh, polygons: Bools) -> None:
    import bmesh  # which is there only once bpy is

    edited = bmesh.new()
    edited.from_mesh(mesh)
    others = [face for face, is_kept in zip(edited.faces, polygons, strict=True) if not is_kept]
    bmesh.ops.delete(edited, geom=others, context="FACES")
    edited.to_mesh(mesh)
    edited.free()
    mesh.update()
