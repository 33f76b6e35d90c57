"""glTF and GLB. trimesh is not used: it renames and splits nodes, and ignores sparse and normalised accessors."""

from pathlib import Path

import numpy as np

from ...base.arrays import Floats
from ...base.errors import SmartSocketsError
from ...base.input_limits import MAX_NESTING, MAX_OBJECTS, MAX_TRIANGLES, check_count
from ...base.json_entry import Entry
from ..model import Scene, SceneObject
from .gltf_file import GltfFile
from .gltf_meshes import count_triangles, read_mesh
from .names import unique_names
from .options import ReadOptions

_NO_TURN = (0.0, 0.0, 0.0, 1.0)


def read_gltf(path: Path, options: ReadOptions) -> Scene:
    """One object for each node of the default scene."""
    file = GltfFile(path)
    root = file.root
    parents = _scene_tree(root)
    nodes = {index: root.item("nodes", index) for index in parents}
    mesh_of_node = {index: node.integer("mesh") for index, node in nodes.items() if "mesh" in node}
    mesh_entries = {index: root.item("meshes", index) for index in mesh_of_node.values()}
    triangle_counts = {index: count_triangles(root, mesh) for index, mesh in mesh_entries.items()}
    check_count(sum(triangle_counts[index] for index in mesh_of_node.values()), MAX_TRIANGLES, "triangles")

    file_to_z_up = options.file_to_z_up("y")
    meshes = {index: read_mesh(file, mesh, file_to_z_up) for index, mesh in mesh_entries.items()}
    names = _names(root, nodes)
    objects: dict[int, SceneObject] = {}
    for index, parent in parents.items():
        parent_to_world = options.units_to_metres if parent is None else objects[parent].object_to_world
        objects[index] = SceneObject(
            names[index],
            meshes[mesh_of_node[index]] if index in mesh_of_node else None,
            parent_to_world @ file_to_z_up @ _node_to_parent(nodes[index]) @ file_to_z_up.T,
            None if parent is None else names[parent],
        )
    warnings = tuple(
        f"{names[index]!r} is read in its rest shape, without its skin or morph targets"
        for index, mesh in mesh_of_node.items()
        if _is_deformed(nodes[index], mesh_entries[mesh])
    )
    return Scene(path.name, tuple(objects[index] for index in sorted(objects)), warnings=warnings)


def _scene_tree(root: Entry) -> dict[int, int | None]:
    """The parent of each node in the default scene, parents first. A file without scenes shows every node."""
    check_count(root.count("nodes"), MAX_OBJECTS, "nodes")
    parents: dict[int, int] = {}
    for index, node in enumerate(root.items("nodes")):
        for child in node.integers("children"):
            if parents.setdefault(child, index) != index:
                raise SmartSocketsError(f"nodes[{child}] has two parents, or is parented in a circle")
    if root.count("scenes"):
        listed = root.item("scenes", root.integer("scene", 0)).integers("nodes")
    else:
        listed = list(range(root.count("nodes")))
    # Some exporters list children among a scene's roots.
    members = list(dict.fromkeys(_topmost(index, parents) for index in dict.fromkeys(listed)))
    for member in members:
        members.extend(dict.fromkeys(root.item("nodes", member).integers("children")))
    return {member: parents.get(member) for member in members}


def _topmost(node: int, parents: dict[int, int]) -> int:
    for _ in range(MAX_NESTING + 1):
        if node not in parents:
            return node
        node = parents[node]
    raise SmartSocketsError(f"nodes[{node}] is parented in a circle, or past the limit of {MAX_NESTING} levels")


def _names(root: Entry, nodes: dict[int, Entry]) -> dict[int, str]:
    def wanted(index: int) -> str:
        node = nodes[index]
        mesh_name = root.item("meshes", node.integer("mesh")).text("name") if "mesh" in node else ""
        return node.text("name") or mesh_name or f"Node_{index}"

    named_first = sorted(nodes, key=lambda index: (not nodes[index].text("name"), index))
    return dict(zip(named_first, unique_names([wanted(index) for index in named_first]), strict=True))


def _node_to_parent(node: Entry) -> Floats:
    if "matrix" in node:
        matrix = node.numbers("matrix", tuple(np.eye(4).ravel().tolist())).reshape(4, 4).T
        if np.abs(matrix[3] - (0, 0, 0, 1)).max() > 1e-3:
            raise node.error("matrix", "does not end in the row 0, 0, 0, 1; glTF lists it column by column")
        matrix[3] = 0, 0, 0, 1
        return matrix
    matrix = np.eye(4)
    matrix[:3, :3] = _rotation(node) * node.numbers("scale", (1.0, 1.0, 1.0))
    matrix[:3, 3] = node.numbers("translation", (0.0, 0.0, 0.0))
    return matrix


def _rotation(node: Entry) -> Floats:
    quaternion = node.numbers("rotation", _NO_TURN)
    if np.linalg.norm(quaternion[:3]) < 1e-12:  # Also the all-zero quaternion that some exporters write.
        return np.eye(3)
    from scipy.spatial.transform import Rotation

    return Rotation.from_quat(quaternion).as_matrix()


def _is_deformed(node: Entry, mesh: Entry) -> bool:
    owner = node if "weights" in node else mesh
    return "skin" in node or bool(owner.numbers("weights", (0.0,) * owner.count("weights")).any())
