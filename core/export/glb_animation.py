"""Adding one animation to a GLB that Blender wrote without any.

Blender's exporter takes about 9 s for 200 bones and 300 frames, since it handles each key in Python.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..base.arrays import TINY, Floats
from ..base.coordinates import Y_UP_TO_Z_UP
from ..base.frame_rate import FPS
from ..base.rotations import quaternions_of, unrolled
from ..scene.readers.gltf_file import GltfFile, joined_glb, split_glb
from ..scene.readers.gltf_nodes import NodeTree

_FLOAT = 5126
_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}
_STILL = 1e-5  # a channel that moves less gets only a first and a last key


def add_animation(path: Path, name: str, bones: Mapping[str, Floats], objects: Mapping[str, Floats]) -> None:
    """Each bone, and each object at the top, has its moves (T, 4, 4) in the world, from where the file has it."""
    tree = NodeTree(GltfFile(path).root)
    text, binary = split_glb(path.read_bytes())
    file = _File(json.loads(text), bytearray(binary or b""))
    to_world = {
        index: Y_UP_TO_Z_UP.T @ moves @ Y_UP_TO_Z_UP @ tree.to_world(index)
        for index, moves in _by_node(file.document, tree, bones, objects).items()
    }
    seconds = np.arange(len(next(iter(to_world.values()))))[:, None] / FPS
    ends = sorted({0, len(seconds) - 1})
    every_time = file.accessor(seconds)
    end_times = file.accessor(seconds[ends])
    samplers: list[dict[str, int]] = []
    channels = []
    for index, own in to_world.items():
        parent = tree.parents.get(index)
        parent_to_world = np.eye(4) if parent is None else to_world.get(parent, tree.to_world(parent))
        for kind, values in _parts_of(inverse_or_identity(parent_to_world) @ own).items():
            is_still = np.ptp(values, axis=0).max() < _STILL
            channels.append({"sampler": len(samplers), "target": {"node": index, "path": kind}})
            output = file.accessor(values[ends] if is_still else values)
            samplers.append({"input": end_times if is_still else every_time, "output": output})
    file.document["animations"] = [{"name": name, "samplers": samplers, "channels": channels}]
    path.write_bytes(file.content())


def inverse_or_identity(matrices: Floats) -> Floats:
    """A rig may hide a part by scaling its bone to nothing."""
    is_flat = np.abs(np.linalg.det(matrices)) < TINY**2
    return np.asarray(np.linalg.inv(np.where(is_flat[..., None, None], np.eye(4), matrices)))


def _by_node(
    document: dict[str, Any], tree: NodeTree, bones: Mapping[str, Floats], objects: Mapping[str, Floats]
) -> dict[int, Floats]:
    """A bone may have the name of an object."""
    joints = {joint for skin in document.get("skins", ()) for joint in skin["joints"]}
    moves = {}
    for index, node in enumerate(document["nodes"]):
        named = bones if index in joints else {} if index in tree.parents else objects
        if node.get("name") in named:
            moves[index] = named[node["name"]]
    return moves


def _parts_of(matrices: Floats) -> dict[str, Floats]:
    linear = matrices[:, :3, :3]
    scales = np.linalg.norm(linear, axis=1) * np.sign(np.linalg.det(linear))[:, None]
    turns = np.where(scales.all(axis=1)[:, None, None], linear / np.where(scales, scales, 1.0)[:, None], np.eye(3))
    xyzw = np.roll(unrolled(quaternions_of(turns)), -1, axis=1)
    return {"translation": matrices[:, :3, 3], "rotation": xyzw, "scale": scales}


class _File:
    def __init__(self, document: dict[str, Any], binary: bytearray) -> None:
        self.document = document
        self._binary = binary

    def accessor(self, rows: Floats) -> int:
        """The index of a new one."""
        values = rows.astype("<f4")
        views = self.document.setdefault("bufferViews", [])
        accessors = self.document.setdefault("accessors", [])
        layout = {"bufferView": len(views), "componentType": _FLOAT, "count": len(rows), "type": _TYPES[rows.shape[1]]}
        accessors.append(layout | {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()})
        views.append({"buffer": 0, "byteOffset": len(self._binary), "byteLength": values.nbytes})
        self._binary += values.tobytes()
        return len(accessors) - 1

    def content(self) -> bytes:
        self.document["buffers"] = [{"byteLength": len(self._binary)}]
        return joined_glb(json.dumps(self.document, separators=(",", ":")).encode(), bytes(self._binary))
