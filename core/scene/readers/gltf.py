"""glTF and GLB. trimesh is not used: it renames and splits nodes, and ignores sparse and normalised accessors."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.input_limits import MAX_OBJECTS, MAX_TRIANGLES, check_count
from ...base.version import SOCKET_STAMP
from ...base.words import listed
from ...sockets.flat import with_node_slots
from ..model import Mesh, Scene, SceneObject
from .gltf_file import GltfFile
from .gltf_meshes import count_triangles, read_mesh
from .gltf_nodes import NodeTree, instance_count, instances_to_node
from .gltf_records import StoredMesh
from .gltf_skins import has_weights, joint_moves_of
from .names import unique_names
from .options import ReadOptions


def read_gltf(path: Path, options: ReadOptions) -> Scene:
    """One object for each visible node of the default scene, and for each GPU instance under its node."""
    reading = _Reading(GltfFile(path), options)
    scene = Scene(path.name, tuple(reading.objects()), warnings=tuple(reading.warnings()))
    return with_node_slots(scene, reading.socket_properties())


class _Reading:
    """Making one counts all that the file declares, before any buffer is read."""

    def __init__(self, file: GltfFile, options: ReadOptions) -> None:
        root = file.root
        self._file = file
        self._file_to_z_up = options.file_to_z_up("y")
        self._units_to_metres = options.units_to_metres
        self._tree = NodeTree(root)
        self._joint_moves = cache(partial(joint_moves_of, file, node_to_world=self._tree.to_world))
        self._nodes = self._tree.in_default_scene()
        self._hidden: set[int] = set()
        for index, node in self._nodes.items():
            if not node.extensions.visibility.visible or self._tree.parents.get(index) in self._hidden:
                self._hidden.add(index)
        self._mesh_of_node = {index: node.mesh for index, node in self._nodes.items() if node.mesh is not None}
        self._stored = {index: root.item(StoredMesh, "meshes", index) for index in set(self._mesh_of_node.values())}
        self._meshes: dict[tuple[int, int | None], Mesh | None] = {}
        self._shown = [index for index in self._mesh_of_node if index not in self._hidden]
        counts = {index: instance_count(root, self._nodes[index]) for index in self._shown}
        self._instances = {index: count for index, count in counts.items() if count is not None}
        check_count(len(self._nodes) + sum(self._instances.values()), MAX_OBJECTS, "nodes and instances")
        triangles = {index: count_triangles(root, mesh, index) for index, mesh in self._stored.items()}
        total = sum(triangles[self._mesh_of_node[index]] * self._instances.get(index, 1) for index in self._shown)
        check_count(total, MAX_TRIANGLES, "triangles")
        self._names = self._unique_names()

    def objects(self) -> Iterator[SceneObject]:
        for index in sorted(self._nodes.keys() - self._hidden):
            parent = self._tree.parents.get(index)
            skin = self._skin_of(index)
            to_world = self._tree.to_world(index) if skin is None else np.eye(4)
            is_instanced = index in self._instances
            mesh = self._mesh(index, skin) if self._instances.get(index) != 0 else None
            yield SceneObject(
                name=self._names[index, None],
                mesh=None if is_instanced else mesh,
                object_to_world=self._in_our_world(to_world),
                parent=None if parent is None else self._names[parent, None],
            )
            if is_instanced:
                matrices = instances_to_node(self._file, self._nodes[index], index, self._instances[index])
                for number, matrix in enumerate(matrices):
                    yield SceneObject(
                        name=self._names[index, number],
                        mesh=mesh,
                        object_to_world=self._in_our_world(to_world @ matrix),
                        parent=self._names[index, None],
                    )

    def socket_properties(self) -> dict[str, dict[str, Any]]:
        """The extras of the nodes that stand for sockets, by their names."""
        return {
            self._names[index, None]: node.extras
            for index, node in self._nodes.items()
            if isinstance(node.extras, dict) and SOCKET_STAMP in node.extras
            if node.mesh is None and index not in self._hidden
        }

    def warnings(self) -> Iterator[str]:
        if hidden := [self._names[index, None] for index in self._mesh_of_node if index in self._hidden]:
            yield f"Hidden objects are left out: {listed(hidden)}."
        for index in self._shown:
            node = self._nodes[index]
            weights = self._stored[self._mesh_of_node[index]].weights if node.weights is None else node.weights
            if any(weights):
                yield f"{self._names[index, None]!r} is read in its rest shape, without its morph targets"
            if node.skin is not None and self._skin_of(index) is None:
                yield f"{self._names[index, None]!r} is read in its rest shape, since its skin has no weights"

    def _skin_of(self, index: int) -> int | None:
        node = self._nodes[index]
        return node.skin if node.mesh is not None and has_weights(self._stored[node.mesh]) else None

    def _mesh(self, index: int, skin: int | None) -> Mesh | None:
        if (number := self._mesh_of_node.get(index)) is None:
            return None
        if (number, skin) not in self._meshes:
            moves = None if skin is None else self._joint_moves(skin)
            self._meshes[number, skin] = read_mesh(self._file, self._stored[number], number, self._file_to_z_up, moves)
        return self._meshes[number, skin]

    def _in_our_world(self, node_to_world_file: Floats) -> Floats:
        return self._units_to_metres @ self._file_to_z_up @ node_to_world_file @ self._file_to_z_up.T

    def _unique_names(self) -> dict[tuple[int, int | None], str]:
        """By node, and by instance of a node. A node with a name of its own has the first claim to it."""
        wanted: dict[tuple[int, int | None], str] = {}
        for index in sorted(self._nodes, key=lambda index: (not self._nodes[index].name, index)):
            node = self._nodes[index]
            wanted[index, None] = (
                node.name or ("" if node.mesh is None else self._stored[node.mesh].name) or f"Node_{index}"
            )
        for index, count in self._instances.items():
            wanted |= {(index, number): f"{wanted[index, None]}.{number}" for number in range(count)}
        return dict(zip(wanted, unique_names(list(wanted.values())), strict=True))
