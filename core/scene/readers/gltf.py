"""glTF and GLB. trimesh is not used: it renames and splits nodes, and ignores sparse and normalised accessors."""

from pathlib import Path

import numpy as np

from ...base.arrays import Floats
from ...base.codec import Whole, decode
from ...base.errors import FieldError, SmartSocketsError
from ...base.input_limits import MAX_NESTING, MAX_OBJECTS, MAX_TRIANGLES, check_count
from ..model import Scene, SceneObject
from .gltf_file import GltfFile
from .gltf_meshes import count_triangles, read_mesh
from .gltf_records import Node, NodeChildren, Root, SceneRoots, StoredMesh
from .names import unique_names
from .options import ReadOptions

_LAST_ROW = (0.0, 0.0, 0.0, 1.0)
_LAST_ROW_SLACK = 1e-3
_LEAST_TURN = 1e-12


def read_gltf(path: Path, options: ReadOptions) -> Scene:
    """One object for each node of the default scene."""
    file = GltfFile(path)
    root = file.root
    parents = _scene_tree(root)
    nodes = {index: root.item(Node, "nodes", index) for index in parents}
    mesh_of_node = {index: node.mesh for index, node in nodes.items() if node.mesh is not None}
    stored_meshes = {index: root.item(StoredMesh, "meshes", index) for index in dict.fromkeys(mesh_of_node.values())}
    triangle_counts = {index: count_triangles(root, mesh, index) for index, mesh in stored_meshes.items()}
    check_count(sum(triangle_counts[index] for index in mesh_of_node.values()), MAX_TRIANGLES, "triangles")

    file_to_z_up = options.file_to_z_up("y")
    meshes = {index: read_mesh(file, mesh, index, file_to_z_up) for index, mesh in stored_meshes.items()}
    names = _names(nodes, stored_meshes)
    objects: dict[int, SceneObject] = {}
    for index, parent in parents.items():
        parent_to_world = options.units_to_metres if parent is None else objects[parent].object_to_world
        objects[index] = SceneObject(
            name=names[index],
            mesh=meshes[mesh_of_node[index]] if index in mesh_of_node else None,
            object_to_world=parent_to_world @ file_to_z_up @ _node_to_parent(nodes[index], index) @ file_to_z_up.T,
            parent=None if parent is None else names[parent],
        )
    warnings = tuple(
        f"{names[index]!r} is read in its rest shape, without its skin or morph targets"
        for index, mesh in mesh_of_node.items()
        if _is_deformed(nodes[index], stored_meshes[mesh])
    )
    return Scene(path.name, tuple(objects[index] for index in sorted(objects)), warnings=warnings)


def _scene_tree(root: Root) -> dict[int, int | None]:
    """The parent of each node in the default scene, parents first. A file without scenes shows every node."""
    check_count(len(root.nodes), MAX_OBJECTS, "nodes")
    parents: dict[int, int] = {}
    for index, node in enumerate(decode(list[NodeChildren], root.nodes, "nodes")):
        for child in node.children:
            if parents.setdefault(child, index) != index:
                raise SmartSocketsError(f"nodes[{child}] has two parents, or is parented in a circle")
    if root.scenes:
        listed = root.item(SceneRoots, "scenes", decode(Whole | None, root.scene, "scene") or 0).nodes
    else:
        listed = tuple(range(len(root.nodes)))
    # Some exporters list children among a scene's roots.
    members = list(dict.fromkeys(_topmost(index, parents) for index in dict.fromkeys(listed)))
    for member in members:
        members.extend(dict.fromkeys(root.item(NodeChildren, "nodes", member).children))
    return {member: parents.get(member) for member in members}


def _topmost(node: int, parents: dict[int, int]) -> int:
    for _ in range(MAX_NESTING + 1):
        if node not in parents:
            return node
        node = parents[node]
    raise SmartSocketsError(f"nodes[{node}] is parented in a circle, or past the limit of {MAX_NESTING} levels")


def _names(nodes: dict[int, Node], meshes: dict[int, StoredMesh]) -> dict[int, str]:
    def wanted(index: int) -> str:
        node = nodes[index]
        mesh_name = "" if node.mesh is None else meshes[node.mesh].name
        return node.name or mesh_name or f"Node_{index}"

    named_first = sorted(nodes, key=lambda index: (not nodes[index].name, index))
    return dict(zip(named_first, unique_names([wanted(index) for index in named_first]), strict=True))


def _node_to_parent(node: Node, index: int) -> Floats:
    if node.matrix is not None:
        matrix = np.reshape(node.matrix, (4, 4)).T
        if np.abs(matrix[3] - _LAST_ROW).max() > _LAST_ROW_SLACK:
            fault = "does not end in the row 0, 0, 0, 1; glTF lists it column by column"
            raise FieldError(f"nodes[{index}].matrix", fault)
        matrix[3] = _LAST_ROW
        return matrix
    matrix = np.eye(4)
    matrix[:3, :3] = _rotation(node) * node.scale
    matrix[:3, 3] = node.translation
    return matrix


def _rotation(node: Node) -> Floats:
    if np.linalg.norm(node.rotation[:3]) < _LEAST_TURN:  # Also the all-zero quaternion that some exporters write.
        return np.eye(3)
    from scipy.spatial.transform import Rotation

    return Rotation.from_quat(node.rotation).as_matrix()


def _is_deformed(node: Node, mesh: StoredMesh) -> bool:
    return node.skin is not None or any(mesh.weights if node.weights is None else node.weights)
