"""From where some bones should be in their armature to their own local matrices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Bone, PoseBone
from mathutils import Matrix

from ...core.base.arrays import Floats


class KeyedBone(NamedTuple):
    """Blender ignores the location of one that is connected to its parent."""

    name: str
    rotation_mode: str
    is_connected: bool


class PlacedBones:
    def __init__(self, bones: Sequence[PoseBone]) -> None:
        self.keyed = [KeyedBone(bone.name, bone.rotation_mode, bone.bone.use_connect) for bone in bones]
        rests = np.array([bone.bone.matrix_local for bone in bones])
        parent_rests = np.array([bone.parent.bone.matrix_local if bone.parent else np.eye(4) for bone in bones])
        self._parent_to_rest = np.linalg.inv(rests) @ parent_rests
        self._unusual = {place: bone.bone for place, bone in enumerate(bones) if not _inherits_all(bone.bone)}

    def bases(self, posed: Floats, parents_posed: Floats) -> Floats:
        """All are (T, N, 4, 4). The parent of a bone that has none is the identity."""
        bases = self._parent_to_rest @ np.linalg.inv(parents_posed) @ posed
        for place, bone in self._unusual.items():
            bases[:, place] = _by_blender(bone, posed[:, place], parents_posed[:, place])
        return np.asarray(bases)


def _inherits_all(bone: Bone) -> bool:
    return bool(bone.use_inherit_rotation and bone.use_local_location and bone.inherit_scale == "FULL")


def _by_blender(bone: Bone, posed: Floats, parents_posed: Floats) -> list[Matrix]:
    """It knows every way of inheriting less than all of a parent's pose, but takes a call a frame."""
    rest = bone.matrix_local
    convert = bone.convert_local_to_pose
    if bone.parent is None:
        return [convert(Matrix(own), rest, invert=True) for own in posed.tolist()]
    parent_rest = bone.parent.matrix_local
    return [
        convert(Matrix(own), rest, parent_matrix=Matrix(parent), parent_matrix_local=parent_rest, invert=True)
        for own, parent in zip(posed.tolist(), parents_posed.tolist(), strict=True)
    ]
