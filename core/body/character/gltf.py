"""The armature of a glTF or VRM file, in the pose that its skin was bound in."""

from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.codec import decode
from ...base.coordinates import Y_UP_TO_Z_UP, transform_points
from ...base.errors import FieldError, SmartSocketsError
from ...base.input_limits import MAX_BONES, MAX_TRIANGLES, check_count
from ...scene.readers.gltf_file import GltfFile
from ...scene.readers.gltf_meshes import count_triangles, read_surfaces
from ...scene.readers.gltf_nodes import NodeTree
from ...scene.readers.gltf_records import Node, StoredMesh
from ...scene.readers.gltf_records import Skin as StoredSkin
from ...scene.readers.gltf_skins import has_weights, influences_of, joint_moves_of, skinned
from ...scene.readers.names import unique_names
from .armature import NO_ARMATURE, Armature, Skin
from .roles import SIDES

SUFFIXES = (".glb", ".gltf", ".vrm")
_VRM_LIMBS = {
    "Shoulder": "shoulder", "UpperArm": "upper_arm", "LowerArm": "forearm", "Hand": "hand",
    "UpperLeg": "thigh", "LowerLeg": "shin", "Foot": "foot", "Toes": "toe",
}  # fmt: skip
_VRM_ROLES = {"hips": "hips", "chest": "chest", "neck": "neck", "head": "head"} | {
    side + theirs: f"{side}_{ours}" for side in SIDES for theirs, ours in _VRM_LIMBS.items()
}
_LEAST_VOLUME = 1e-24


class GltfRig:
    """The joints of the largest skin, and of all skins that share a root with it."""

    def __init__(self, file: GltfFile) -> None:
        self.file = file
        self.tree = NodeTree(file.root)
        shown = self.tree.in_default_scene()
        self._meshes = {
            index: (node, stored)
            for index, node in shown.items()
            if node.mesh is not None and (stored := file.root.item(StoredMesh, "meshes", node.mesh))
        }
        triangles = {index: count_triangles(file.root, mesh, index) for index, (_, mesh) in self._meshes.items()}
        check_count(sum(triangles.values()), MAX_TRIANGLES, "triangles")
        self._skins = [file.root.item(StoredSkin, "skins", index) for index in range(len(file.root.skins))]
        sizes = [
            sum(triangles[index] for index, (node, _) in self._meshes.items() if node.skin == number)
            for number in range(len(self._skins))
        ]
        if not any(skin.joints for skin in self._skins):
            raise SmartSocketsError(NO_ARMATURE)
        self._main = max(range(len(sizes)), key=lambda number: (bool(self._skins[number].joints), sizes[number]))
        self.nodes = self._joints()
        """The node of each bone."""

    @cached_property
    def armature(self) -> Armature:
        bone_of = {node: bone for bone, node in enumerate(self.nodes)}
        own_names = [self.file.root.item(Node, "nodes", node).name or f"Node_{node}" for node in self.nodes]
        names = tuple(unique_names(own_names))
        above = ([bone_of[one] for one in self.tree.lineage(node)[1:] if one in bone_of] for node in self.nodes)
        return Armature(
            names=names,
            parents=tuple(ancestors[0] if ancestors else -1 for ancestors in above),
            heads=self.rest_to_world[:, :3, 3],
            skin=self._skin(bone_of),
            declared={role: names[bone_of[node]] for role, node in self._vrm_nodes().items() if node in bone_of},
        )

    @cached_property
    def rest_to_world(self) -> Floats:
        """Each bone's matrix (B, 4, 4), in metres with Z up."""
        return np.array([Y_UP_TO_Z_UP @ self._bound(node) for node in self.nodes])

    def _joints(self) -> list[int]:
        """Parents first."""
        main = self._skins[self._main].joints
        check_count(sum(len(skin.joints) for skin in self._skins), MAX_BONES * len(self._skins), "bones")
        roots = {self.tree.lineage(node)[-1] for node in main}
        above_main = {one for node in main for one in self.tree.lineage(node)[1:]} - roots
        related = (skin.joints for skin in self._skins if not {*main, *above_main}.isdisjoint(skin.joints))
        nodes = {node for joints in related for node in joints}
        check_count(len(nodes), MAX_BONES, "bones")
        for node in list(nodes):  # a node between two joints is a bone too, though it has no weights
            lineage = self.tree.lineage(node)
            nodes.update(lineage[: max(place for place, one in enumerate(lineage) if one in nodes)])
        return sorted(nodes, key=lambda node: (len(self.tree.lineage(node)), node))

    @cached_property
    def _binds(self) -> dict[int, Floats]:
        """Where the main skin's joints were bound, with the size and the axes that the scene gives the skin."""
        joints = self._skins[self._main].joints
        moves = joint_moves_of(self.file, self._main, self.tree.to_world)
        volumes = np.linalg.det(moves)
        if not (np.abs(volumes) > _LEAST_VOLUME).all():
            raise FieldError(f"skins[{self._main}]", "has a joint with no size, or with numbers that are not finite")
        is_usual = np.isclose(volumes, np.sort(volumes)[len(volumes) // 2], rtol=1e-2, atol=0)
        topmost = min(np.flatnonzero(is_usual), key=lambda place: len(self.tree.lineage(joints[place])))
        return {
            node: moves[topmost] @ np.linalg.solve(move, self.tree.to_world(node))
            for node, move in zip(joints, moves, strict=True)
        }

    def _bound(self, node: int) -> Floats:
        """Any other node keeps its place by the nearest of those above it."""
        holder = next((one for one in self.tree.lineage(node) if one in self._binds), None)
        if holder is None:
            return self.tree.to_world(node)
        return np.asarray(self._binds[holder] @ np.linalg.pinv(self.tree.to_world(holder)) @ self.tree.to_world(node))

    def _skin(self, bone_of: dict[int, int]) -> Skin | None:
        """Weapons and hats that merely hang from a bone are no part of the body, unless it is all made so."""
        weighted = []
        rigid = []
        for index, (node, mesh) in self._meshes.items():
            assert node.mesh is not None
            if node.skin is not None and has_weights(mesh):
                moves = joint_moves_of(self.file, node.skin, self._bound)
                if all(joint in bone_of for joint in self._skins[node.skin].joints):
                    bones = np.array([bone_of[joint] for joint in self._skins[node.skin].joints])
                    for place, arrays, faces in read_surfaces(self.file, mesh, node.mesh, with_weights=True):
                        points = transform_points(Y_UP_TO_Z_UP, skinned(arrays["POSITION"], arrays, moves, place))
                        joints, weights = influences_of(arrays, len(bones), place)
                        weighted.append(Skin.of(points, faces, bones[joints], weights))
            elif holders := [bone_of[one] for one in self.tree.lineage(index) if one in bone_of]:
                for _, arrays, faces in read_surfaces(self.file, mesh, node.mesh, with_weights=False):
                    points = transform_points(Y_UP_TO_Z_UP @ self._bound(index), arrays["POSITION"])
                    rigid.append(
                        Skin.of(points, faces, np.full((len(points), 1), holders[0]), np.ones((len(points), 1)))
                    )
        return Skin.joined(weighted or rigid)

    def _vrm_nodes(self) -> dict[str, Any]:
        """Version 0 lists its bones, and version 1 has them by name. A damaged map is only a lost hint."""
        try:
            extensions = decode(dict[str, Any], self.file.root.extensions or {})
            vrm = decode(dict[str, Any], extensions.get("VRMC_vrm") or extensions.get("VRM") or {})
            bones = vrm.get("humanoid", {}).get("humanBones", {})
            named = bones if isinstance(bones, dict) else {entry["bone"]: entry for entry in bones}
            return {_VRM_ROLES[name]: int(entry["node"]) for name, entry in named.items() if name in _VRM_ROLES}
        except (FieldError, AttributeError, KeyError, TypeError, ValueError, OverflowError):
            return {}
