"""Skinned meshes, in the pose that the file's nodes have. glTF says to ignore such a mesh's own transform."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats, Ints
from ...base.errors import FieldError
from .gltf_accessors import read_accessor
from .gltf_file import GltfFile
from .gltf_records import Skin, StoredMesh

SKIN_ATTRIBUTES = ("JOINTS_", "WEIGHTS_")


def has_weights(mesh: StoredMesh) -> bool:
    return any(primitive.attributes.get("JOINTS_0") is not None for primitive in mesh.primitives)


def joint_moves_of(file: GltfFile, index: int, node_to_world: Callable[[int], Floats]) -> Floats:
    """Where each joint of a skin takes the vertices that follow it (J, 4, 4), in the file's axes."""
    skin = file.root.item(Skin, "skins", index)
    if not skin.joints:
        raise FieldError(f"skins[{index}].joints", "is empty")
    moves = np.array([node_to_world(joint) for joint in skin.joints])
    if skin.inverse_bind_matrices is None:
        return moves
    binds = read_accessor(file, skin.inverse_bind_matrices, "MAT4")
    if len(binds) < len(moves):
        raise FieldError(f"skins[{index}].inverseBindMatrices", "are fewer than its joints")
    return np.asarray(moves @ binds[: len(moves)].reshape(-1, 4, 4).swapaxes(1, 2))


def influences_of(attributes: dict[str, NDArray[Any]], joint_count: int, place: str) -> tuple[Ints, Floats]:
    """Each vertex's joints (V, K) in its skin, and their weights (V, K)."""
    count = len(attributes["POSITION"])
    all_joints = [np.zeros((count, 0), int)]
    all_weights = [np.zeros((count, 0))]
    for name, joints in attributes.items():
        weights = attributes.get(name.replace(*SKIN_ATTRIBUTES))
        if not name.startswith(SKIN_ATTRIBUTES[0]) or weights is None:
            continue
        joints = np.where(weights != 0, joints, 0)
        if joints.dtype.kind == "f" or not 0 <= joints.min(initial=0) <= joints.max(initial=0) < joint_count:
            raise FieldError(f"{place}.attributes.{name}", "refers to a joint that its skin lacks")
        all_joints.append(joints)
        all_weights.append(weights)
    return np.hstack(all_joints), np.hstack(all_weights)


def skinned(positions: NDArray[Any], attributes: dict[str, NDArray[Any]], joint_moves: Floats, place: str) -> Floats:
    """Weights are made to add up to one. A vertex that has none follows the first joint."""
    joints, weights = influences_of(attributes, len(joint_moves), place)
    moved = np.zeros((len(positions), 3))
    for own_joints, own_weights in zip(joints.T, weights.T[..., None], strict=True):
        moved += own_weights * _moved(positions, joint_moves[own_joints])
    totals = weights.sum(axis=1, keepdims=True)
    return np.asarray(np.where(totals > 0, moved / totals, _moved(positions, joint_moves[:1])))


def _moved(positions: NDArray[Any], moves: Floats) -> Floats:
    return np.asarray((moves[:, :3, :3] @ positions[..., None])[..., 0] + moves[:, :3, 3])
