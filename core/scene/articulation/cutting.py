"""Makes objects of parts. Where a part is only some shells of an object, they are cut out of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...base.arrays import Floats, Ints, read_only, unit, vec3
from ...base.coordinates import transform_directions, transform_points
from ...base.keeping import make_room
from ..joints import Joint, JointKind
from ..model import Mesh, Role, Scene, SceneObject
from .parts import Part

_CUTS_KEPT_A_MESH = 512


class CutMesh(Mesh):
    """Some faces of a mesh that a scene came with."""

    faces_of_whole: Ints
    is_remainder: bool

    def __init__(self, mesh: Mesh, faces: Ints, is_remainder: bool) -> None:
        super().__init__(mesh.vertices, mesh.faces[faces])
        self.faces_of_whole = read_only(mesh.faces_of_whole[faces] if isinstance(mesh, CutMesh) else faces, np.int64)
        self.is_remainder = is_remainder


class Cut(NamedTuple):
    """`faces` are rows of the faces that the host's mesh had before anything was cut from it."""

    host: str
    faces: Ints


def cut_of(item: SceneObject) -> Cut | None:
    """Where an object was cut from. It is None for the scene's own objects, and so for a host."""
    if isinstance(item.mesh, CutMesh) and not item.mesh.is_remainder and item.parent is not None:
        return Cut(item.parent, item.mesh.faces_of_whole)
    return None


def own_name(scene: Scene, name: str) -> str:
    """The name that the scene's file has for an object: the host's, for what was cut from one."""
    cut = cut_of(scene[name])
    return name if cut is None else cut.host


_cuts: WeakKeyDictionary[Mesh, dict[bytes, CutMesh]] = WeakKeyDictionary()


def _cut(mesh: Mesh, faces: Ints, *, is_remainder: bool = False) -> CutMesh:
    """The same faces give the same mesh, which keeps its search tree from one scene to the next."""
    known = _cuts.setdefault(mesh, {})
    key = bytes([is_remainder]) + np.packbits(np.bincount(faces, minlength=len(mesh.faces)) > 0).tobytes()
    if key not in known:
        make_room(known, _CUTS_KEPT_A_MESH)
        known[key] = CutMesh(mesh, np.sort(faces), is_remainder)
    return known[key]


def with_parts(scene: Scene, parts: Sequence[Part]) -> tuple[Scene, dict[str, Part]]:
    """Also gives the parts by the names of their jointed objects. Leaves are numbered in the order of their faces."""
    changed: dict[str, SceneObject] = {}
    gone: dict[str, list[Ints]] = {}
    named: dict[str, Part] = {}
    leaves: Counter[str] = Counter()

    def unused(name: str) -> str:
        while name in scene or name in changed:
            name += "'"
        return name

    for part in sorted(parts, key=lambda part: part.shells[0].key):
        members: list[SceneObject] = []
        for name in dict.fromkeys(shell.object for shell in part.shells):
            item = scene[name]
            assert item.mesh is not None
            faces = np.concatenate([shell.faces for shell in part.shells if shell.object == name])
            if len(faces) < len(item.mesh.faces) or isinstance(item.mesh, CutMesh):
                leaves[name] += not members
                label = f"{name} (on {members[0].name})" if members else f"{name} (leaf {leaves[name]})"
                item = replace(item, name=unused(label), mesh=_cut(item.mesh, faces), parent=name, role=Role.UNKNOWN)
                item = changed[item.name] = replace(item, mass=None, rests_on=None)
                gone.setdefault(name, []).append(faces)
            members.append(item)
        main, *riders = members
        joint = replace(_in_object(part.joint, main.object_to_world), riders=tuple(one.name for one in riders))
        changed[main.name] = replace(main, joint=joint)
        named[main.name] = part
    for name, pieces in gone.items():
        mesh = scene[name].mesh
        assert mesh is not None
        rest = np.setdiff1d(np.arange(len(mesh.faces)), np.concatenate(pieces))
        changed[name] = replace(scene[name], mesh=_cut(mesh, rest, is_remainder=True) if len(rest) else None)
    kept = [changed.get(item.name, item) for item in scene.objects]
    return replace(scene, objects=(*kept, *(item for name, item in changed.items() if name not in scene))), named


def _in_object(joint_world: Joint, object_to_world: Floats) -> Joint:
    world_to_object = np.linalg.pinv(object_to_world)
    is_reversed = joint_world.kind is JointKind.HINGE and np.linalg.det(object_to_world[:3, :3]) < 0
    axis = unit(transform_directions(world_to_object, joint_world.axis)) * (-1 if is_reversed else 1)
    return replace(joint_world, pivot=vec3(transform_points(world_to_object, joint_world.pivot)), axis=vec3(axis))
