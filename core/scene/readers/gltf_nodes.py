"""A glTF file's nodes: which are in its scene, and where they and their instances are. Matrices have its axes."""

import numpy as np

from ...base.arrays import Floats
from ...base.codec import Whole, decode
from ...base.errors import FieldError, SmartSocketsError
from ...base.input_limits import MAX_NESTING, MAX_OBJECTS, check_count
from ...base.rotations import from_quaternions
from .gltf_accessors import read_accessor
from .gltf_file import GltfFile
from .gltf_records import Accessor, Node, NodeChildren, Root, SceneRoots

_LAST_ROW = (0.0, 0.0, 0.0, 1.0)
_LAST_ROW_SLACK = 1e-3
_LEAST_TURN = 1e-12
_INSTANCE_DEFAULTS = {"TRANSLATION": (0.0, 0.0, 0.0), "ROTATION": (0.0, 0.0, 0.0, 1.0), "SCALE": (1.0, 1.0, 1.0)}


class NodeTree:
    def __init__(self, root: Root) -> None:
        check_count(len(root.nodes), MAX_OBJECTS, "nodes")
        self._root = root
        self._to_world: dict[int, Floats] = {}
        self.parents: dict[int, int] = {}
        for index, node in enumerate(decode(list[NodeChildren], root.nodes, "nodes")):
            for child in node.children:
                if self.parents.setdefault(child, index) != index:
                    raise SmartSocketsError(f"nodes[{child}] has two parents, or is parented in a circle")

    def in_default_scene(self) -> dict[int, Node]:
        """Parents come first. A file without scenes shows every node."""
        root = self._root
        if root.scenes:
            listed = root.item(SceneRoots, "scenes", decode(Whole | None, root.scene, "scene") or 0).nodes
        else:
            listed = tuple(range(len(root.nodes)))
        # Some exporters list children among a scene's roots.
        members = list(dict.fromkeys(self.lineage(index)[-1] for index in dict.fromkeys(listed)))
        for member in members:
            members.extend(dict.fromkeys(root.item(NodeChildren, "nodes", member).children))
        return {member: root.item(Node, "nodes", member) for member in members}

    def to_world(self, index: int) -> Floats:
        """Of any node, since a skin's joints need not be in the scene."""
        if index not in self._to_world:
            lineage = self.lineage(index)
            parent_to_world = self.to_world(lineage[1]) if lineage[1:] else np.eye(4)
            self._to_world[index] = parent_to_world @ node_to_parent(self._root.item(Node, "nodes", index), index)
        return self._to_world[index]

    def lineage(self, index: int) -> list[int]:
        """The node, and then its ancestors."""
        lineage = [index]
        while lineage[-1] in self.parents:
            if len(lineage) > MAX_NESTING:
                fault = f"is parented in a circle, or past the limit of {MAX_NESTING} levels"
                raise SmartSocketsError(f"nodes[{index}] {fault}")
            lineage.append(self.parents[lineage[-1]])
        return lineage


def instance_count(root: Root, node: Node) -> int | None:
    """As the JSON declares it. None for a node without GPU instances."""
    if node.extensions.instancing is None or not node.extensions.instancing.attributes:
        return None
    return root.item(Accessor, "accessors", next(iter(node.extensions.instancing.attributes.values()))).count


def instances_to_node(file: GltfFile, node: Node, index: int, count: int) -> Floats:
    """(N, 4, 4)"""
    assert node.extensions.instancing is not None
    given = node.extensions.instancing.attributes
    columns = []
    for name, default in _INSTANCE_DEFAULTS.items():
        rows = read_accessor(file, given[name], f"VEC{len(default)}") if name in given else np.tile(default, (count, 1))
        if len(rows) != count or not np.isfinite(rows).all():
            raise FieldError(f"nodes[{index}]", f"does not have a finite {name} for each of its {count:,} instances")
        columns.append(rows.astype(float))
    return composed(*columns)


def node_to_parent(node: Node, index: int) -> Floats:
    if node.matrix is None:
        return np.asarray(composed(np.array([node.translation]), np.array([node.rotation]), np.array([node.scale]))[0])
    matrix = np.reshape(node.matrix, (4, 4)).T
    if np.abs(matrix[3] - _LAST_ROW).max() > _LAST_ROW_SLACK:
        fault = "does not end in the row 0, 0, 0, 1; glTF lists it column by column"
        raise FieldError(f"nodes[{index}].matrix", fault)
    matrix[3] = _LAST_ROW
    return matrix


def composed(translations: Floats, quaternions: Floats, scales: Floats) -> Floats:
    matrices = np.tile(np.eye(4), (len(translations), 1, 1))
    is_turned = np.linalg.norm(quaternions[:, :3], axis=1) >= _LEAST_TURN  # some exporters write four zeros for none
    if is_turned.any():
        matrices[is_turned, :3, :3] = from_quaternions(quaternions[is_turned][:, (3, 0, 1, 2)])
    matrices[:, :3, :3] *= scales[:, None]
    matrices[:, :3, 3] = translations
    return matrices
