"""Kimodo's own SOMA skin, posed by one of our poses. It is the yardstick for the collision body."""

import json
from pathlib import Path

import numpy as np
import trimesh
import warp as wp
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from smart_sockets.core.base.arrays import Floats, Ints
from smart_sockets.core.body.pose import Pose

wp.set_module_options({"enable_backward": False})


@wp.kernel
def _depth_under(skin: wp.uint64, points: wp.array[wp.vec3], depths: wp.array[float]) -> None:
    i = wp.tid()
    hit = wp.mesh_query_point_sign_winding_number(skin, points[i], 10.0)
    depths[i] = -hit.sign * wp.length(points[i] - wp.mesh_eval_position(skin, hit.face, hit.u, hit.v))


class SomaSkin:
    """Reads `skin_standard.npz` and `skeletons.json` from a folder."""

    def __init__(self, folder: Path) -> None:
        self._skin = dict(np.load(folder / "skin_standard.npz"))
        self._table = json.loads((folder / "skeletons.json").read_bytes())["somaskel77"]
        self.names: list[str] = self._table["joint_names"]
        self.faces: Ints = self._skin["faces"]
        strongest = np.take_along_axis(self._skin["lbs_indices"], self._skin["lbs_weights"].argmax(1)[:, None], 1)
        self._strongest = strongest[:, 0]
        self.owners = np.array(self.names)[self._strongest]
        """The joint that moves each vertex most."""

    def face_joints(self, joints: list[str]) -> Ints:
        """For each face, the one of `joints` that moves it most, itself or through its children. -1 for none."""
        carrier: list[int] = []
        for name, parent in zip(self._table["joint_names"], self._table["parents"], strict=True):
            inherited = carrier[parent] if parent >= 0 and not name.startswith("Right") else -1
            carrier.append(joints.index(name) if name in joints else inherited)
        return np.array(carrier)[self._strongest[self.faces[:, 0]]]

    def fingertips(self, pose: Pose, hand: str) -> Floats:
        """The start and end (5, 2, 3) of each finger's last bone, in the frame of a hand such as `LeftHand`."""
        names = self._table["joint_names"]
        frames = self._frames(pose)
        in_hand = (np.linalg.inv(frames[names.index(hand)]) @ frames)[:, :3, 3]
        ends = [joint for joint, name in enumerate(names) if name.startswith(hand) and name.endswith("End")]
        return np.array([in_hand[[self._table["parents"][end], end]] for end in ends])

    def posed(self, pose: Pose) -> trimesh.Trimesh:
        return trimesh.Trimesh(self.vertices(self._frames(pose))[0], self.faces, process=False)

    def vertices(self, frames: Floats) -> tuple[Floats, Floats]:
        """For the frames (77, 4, 4) of all joints: the skin, and under each vertex the nearest point of its bone."""
        moves = (frames @ np.linalg.inv(self._skin["bind_rig_transform"]))[self._skin["lbs_indices"], :3]
        blended = (moves * self._skin["lbs_weights"][..., None, None]).sum(axis=1)
        vertices = np.einsum("vij,vj->vi", blended[..., :3], self._skin["bind_vertices"]) + blended[..., 3]
        parents = self._table["parents"]
        children = np.array([parents.index(joint) if joint in parents else joint for joint in range(len(parents))])
        starts = frames[self._strongest, :3, 3]
        bones = frames[children[self._strongest], :3, 3] - starts
        shares = ((vertices - starts) * bones).sum(axis=1) / np.maximum((bones**2).sum(axis=1), 1e-12)
        return vertices, starts + shares.clip(0, 0.7)[:, None] * bones  # a last bone ends on the skin

    def depth_in(self, frames: Floats, points: Floats, joint: str) -> float:
        """How far the deepest of some points is under the skin of the joints whose names begin so."""
        vertices = self.vertices(frames)[0]
        is_near = np.char.startswith(self.owners[KDTree(vertices).query(points)[1]], joint)
        skin = trimesh.Trimesh(vertices, self.faces, process=False)
        return float(depth_under(skin, points[is_near]).max(initial=0.0)) if is_near.any() else 0.0

    def _frames(self, pose: Pose) -> Floats:
        """Fingers take the relaxed curl that Kimodo gives every 30-joint pose."""
        local = Rotation.from_rotvec(self._table["relaxed_hands_local_axis_angle"]).as_matrix()
        local[[self._table["joint_names"].index(name) for name in pose.skeleton.names]] = pose.local_rotations
        rest = np.array(self._table["neutral_joints"])
        frames = np.tile(np.eye(4), (len(rest), 1, 1))
        frames[:, :3, :3] = local
        frames[0, :3, 3] = pose.root_position
        for joint, parent in enumerate(self._table["parents"]):
            if parent >= 0:
                frames[joint, :3, 3] = rest[joint] - rest[parent]
                frames[joint] = frames[parent] @ frames[joint]
        return frames


def depth_under(skin: trimesh.Trimesh, points: Floats) -> Floats:
    """How far each point (N, 3) is inside the skin. Outside is negative."""
    with wp.ScopedDevice("cpu"):
        corners = wp.array(skin.faces.ravel(), dtype=int)
        mesh = wp.Mesh(wp.array(skin.vertices, dtype=wp.vec3), corners, support_winding_number=True)
        depths = wp.zeros(len(points))
        wp.launch(_depth_under, len(points), [mesh.id, wp.array(points, dtype=wp.vec3), depths])
        return np.array(depths.numpy(), float)
