"""A Blender armature and the meshes that it deforms, as a character. Its present pose and place do not count."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from bpy.types import Context, Object, PoseBone

from ...core.base.arrays import Floats
from ...core.base.coordinates import transform_points
from ...core.base.errors import SmartSocketsError, about
from ...core.base.slicing import Aside
from ...core.body.character.armature import BONES_A_VERTEX, Armature, Skin
from ...core.body.character.character import Character, character_of
from ...core.body.character.roles import NoHumanoidError
from ...core.body.skeleton import Skeleton
from ..storage.characters import is_part_of, store_bones, stored_bones
from ..storage.weights import memberships

_SCALE_DIGITS = 4
_NO_BONE = -1


@dataclass(frozen=True, eq=False)
class ReadRig:
    """`scale` (3,) takes the armature's own coordinates to the character's metres."""

    character: Character
    scale: Floats


class _Fitting(NamedTuple):
    shape: object
    bones: dict[str, str]
    scale: Floats
    character: Aside[Character]


class RigReader:
    """Keeps the last character until its bones, its size, its meshes or its map change."""

    def __init__(self) -> None:
        self._key: object = None
        self._read: ReadRig | None = None
        self._fitting: _Fitting | None = None

    def is_fitted(self, context: Context, rig: Object, template: Skeleton, metres_per_unit: float) -> bool:
        """Whether `read` would be quick. If not, the fitting has begun, and the window can ask again."""
        fitting = self._due(context, rig, template, metres_per_unit)
        return fitting is None or fitting.character.is_done()

    def read(self, context: Context, rig: Object, template: Skeleton, metres_per_unit: float) -> ReadRig:
        """It stores the bone map with the rig, as far as that was found."""
        if (fitting := self._due(context, rig, template, metres_per_unit)) is not None:
            try:
                character = fitting.character.answer()
            except SmartSocketsError as error:
                self._fitting = None  # the artist may mend what no digest shows, such as weights
                if isinstance(error, NoHumanoidError):
                    store_bones(rig, error.found, is_whole=False)
                raise SmartSocketsError(f"The character {rig.name!r}: {error}") from error
            store_bones(rig, character.bone_map, is_whole=True)
            self._read = ReadRig(character, fitting.scale)
            self._key = fitting.shape, stored_bones(rig)
            self._fitting = None
        assert self._read is not None
        return self._read

    def _due(self, context: Context, rig: Object, template: Skeleton, metres_per_unit: float) -> _Fitting | None:
        """None while the last character holds."""
        if rig.mode == "EDIT" and self._read is not None:  # its bones are not all there until the edit ends
            return None
        scale = scale_of(context, rig, metres_per_unit)
        shape = (rig.session_uid, template, tuple(scale), _digest_of(context, rig))
        bones = stored_bones(rig)
        if self._key == (shape, bones):
            return None
        if self._fitting is None or (self._fitting.shape, self._fitting.bones) != (shape, bones):
            with about(f"The character {rig.name!r}"):
                armature = armature_of(context, rig, scale)
            self._fitting = _Fitting(shape, bones, scale, Aside(partial(character_of, armature, template, bones)))
        return self._fitting


def scale_of(context: Context, rig: Object, metres_per_unit: float) -> Floats:
    """The object's own, and that of its pose: some files rest 100 times too large, and scale their hips to mend it."""
    evaluated = rig.evaluated_get(context.evaluated_depsgraph_get())
    sizes = [bone.matrix.median_scale for bone in evaluated.pose.bones if bone.bone.use_deform]
    scale = np.array(evaluated.matrix_world.to_scale()) * metres_per_unit * (np.median(sizes) if sizes else 1.0)
    return np.array([float(f"{factor:.{_SCALE_DIGITS}g}") for factor in scale])


def meshes_of(context: Context, rig: Object) -> list[Object]:
    """Those that are shown, or all if none is."""
    meshes = [item for item in context.scene.objects if item.type == "MESH" and is_part_of(item, rig)]
    return [item for item in meshes if item.visible_get() and not item.hide_render] or meshes


def armature_of(context: Context, rig: Object, scale: Floats) -> Armature:
    """Of a rig whose constraints drive its skin, only the deforming bones count."""
    bones = sorted(rig.pose.bones, key=lambda bone: len(bone.parent_recursive))
    if any(bone.constraints for bone in bones if bone.bone.use_deform):
        bones = [bone for bone in bones if bone.bone.use_deform]
    numbers = {bone.name: number for number, bone in enumerate(bones)}

    def parent_of(bone: PoseBone) -> int:
        return next((numbers[above.name] for above in bone.parent_recursive if above.name in numbers), -1)

    deforming = {bone.name: numbers[bone.name] for bone in bones if bone.bone.use_deform}
    with _at_rest(rig):
        skin = _skin_of(context, rig, deforming, numbers, scale)
    return Armature(
        names=tuple(numbers),
        parents=tuple(map(parent_of, bones)),
        heads=np.reshape([bone.bone.head_local for bone in bones], (-1, 3)) * scale,
        skin=skin,
    )


@contextmanager
def _at_rest(rig: Object) -> Iterator[None]:
    before = rig.data.pose_position
    rig.data.pose_position = "REST"
    try:
        yield
    finally:
        rig.data.pose_position = before


def _skin_of(
    context: Context, rig: Object, deforming: dict[str, int], numbers: dict[str, int], scale: Floats
) -> Skin | None:
    """Weapons and hats that merely hang from a bone are no part of the body, unless it is all made so."""
    meshes = meshes_of(context, rig)
    weighted = [item for item in meshes if item.find_armature() == rig and deforming.keys() & item.vertex_groups.keys()]
    rigid = [item for item in meshes if item.parent == rig and item.parent_bone in numbers]
    depsgraph = context.evaluated_depsgraph_get()
    world_to_character = np.diag([*scale, 1.0]) @ np.array(rig.evaluated_get(depsgraph).matrix_world.inverted_safe())
    parts = []
    for item in weighted or rigid:
        evaluated = item.evaluated_get(depsgraph)
        mesh = evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=depsgraph)
        points = np.empty((len(mesh.vertices), 3), "f")
        faces = np.empty((len(mesh.loop_triangles), 3), "i")
        mesh.vertices.foreach_get("co", points.ravel())
        mesh.loop_triangles.foreach_get("vertices", faces.ravel())
        if weighted:
            bones, weights = _influences(mesh, [deforming.get(group.name) for group in item.vertex_groups])
        else:
            bones = np.full((len(points), 1), numbers[item.parent_bone])
            weights = np.ones((len(points), 1))
        evaluated.to_mesh_clear()
        to_character = world_to_character @ np.array(evaluated.matrix_world)
        parts.append(Skin.of(transform_points(to_character, points), faces, bones, weights))
    return Skin.joined(parts)


def _influences(mesh: Object, bone_of_group: list[int | None]) -> tuple[np.ndarray, np.ndarray]:
    """The heaviest few bones (V, B) of each vertex, and their weights."""
    members = memberships(mesh)
    vertices = np.repeat(np.arange(len(members)), list(map(len, members)))
    groups, weights = np.fromiter(chain.from_iterable(chain.from_iterable(members)), float).reshape(-1, 2).T
    numbers = np.array([*(_NO_BONE if bone is None else bone for bone in bone_of_group), _NO_BONE])
    bones = numbers.take(groups.astype(int), mode="clip")
    order = np.lexsort((-bones, -weights, vertices))
    order = order[bones[order] != _NO_BONE]
    vertices = vertices[order]
    ranks = np.arange(len(order)) - np.searchsorted(vertices, vertices)
    is_kept = ranks < BONES_A_VERTEX
    table = np.zeros((len(members), BONES_A_VERTEX, 2))
    table[vertices[is_kept], ranks[is_kept]] = np.c_[bones, weights][order[is_kept]]
    return table[..., 0].astype(int), table[..., 1]


def _digest_of(context: Context, rig: Object) -> bytes:
    """Of the bones and the meshes at rest."""
    digest = hashlib.sha256(repr(rig.data.bones.keys()).encode())
    for items, name in [
        (rig.data.bones, "head_local"),
        *((one.data.vertices, "co") for one in meshes_of(context, rig)),
    ]:
        points = np.empty(3 * len(items), "f")
        items.foreach_get(name, points)
        digest.update(points.tobytes())
    return digest.digest()
