"""SOMA with all 77 joints. The body that we pose has 30 of them, and lacks the fingers."""

import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from ...base.arrays import Floats, Ints, vec3
from ...base.rotations import from_vectors
from ...body.catalogue import load_skeleton
from ...body.hands import BONES_A_FINGER, HANDS
from ...body.poses import Poses
from ...body.skeleton import Joint, Skeleton

_FINGER_NAMES = ("Thumb", "Index", "Middle", "Ring", "Pinky")
_RELAXED_WITHIN = 0.01


@dataclass(frozen=True, eq=False)
class FullSoma:
    skeleton: Skeleton
    """Good for forward kinematics only: its limbs and spheres still number the 30 joints."""
    posed: Ints
    """Where the 30 joints are among the 77."""
    relaxed: Floats
    """Local rotations (77, 3, 3) with relaxed hands."""
    bvh_frames: Floats
    """Each joint's frame (77, 3, 3) in the T-pose, as a BVH file with Kimodo's default rest pose has it."""

    def bent(self, bends: Floats) -> Floats:
        """Local rotations (T, 77, 3, 3) for the bends (T, 2, 5, 4) of both hands."""
        local = np.tile(self.relaxed, (len(bends), 1, 1, 1))
        relaxed = Poses(self.skeleton, np.zeros((1, 3)), self.relaxed[None]).global_rotations[0]
        for number, (limb, side) in enumerate(zip(HANDS, ("Left", "Right"), strict=True)):
            turns = self.skeleton.hands[limb].moves(bends[:, number])[..., :3, :3]
            ends = np.array([self.skeleton.index(f"{side}Hand{name}End") for name in _FINGER_NAMES])
            joints = ends[:, None] + np.arange(-BONES_A_FINGER, 0)
            own = turns @ relaxed[joints]
            above = np.broadcast_to(relaxed[self.skeleton.parents[joints[:, :1]]], own[:, :, :1].shape)
            local[:, joints] = np.concatenate([above, own[:, :, :-1]], axis=2).swapaxes(-1, -2) @ own
        return local

    def is_relaxed(self, local_rotations: Floats) -> bool:
        """Whether a motion (T, 77, 3, 3) has no fingers of its own."""
        return bool(np.abs(np.delete(local_rotations - self.relaxed, self.posed, axis=1)).max() < _RELAXED_WITHIN)

    def completed(self, poses: Poses, fingers: Floats | None) -> Poses:
        """`fingers` are local rotations (T, 77, 3, 3), whose last frame is held if they run out."""
        source = self.relaxed[None] if fingers is None else fingers
        local = source[np.minimum(np.arange(len(poses)), len(source) - 1)]
        local[:, self.posed] = poses.local_rotations
        bones = None
        if poses.skeleton is not load_skeleton("soma"):  # a body of other proportions keeps them
            bones = np.tile(self.skeleton.offsets, (len(poses), 1, 1))
            shared = self.skeleton.parents[self.posed] == self.posed[poses.skeleton.parents]
            bones[:, self.posed[shared]] = poses.skeleton.offsets[shared]
        return Poses(skeleton=self.skeleton, root_positions=poses.root_positions, local_rotations=local, bones=bones)


@cache
def full_soma() -> FullSoma:
    rows = json.loads(Path(__file__).with_name("soma77.json").read_bytes())["joints"]
    index = {row["name"]: number for number, row in enumerate(rows)}
    joints = tuple(
        Joint(name=row["name"], parent=index.get(row["parent"], -1), rest=vec3(row["rest"]), hinges=(), part=None)
        for row in rows
    )
    soma = load_skeleton("soma")
    return FullSoma(
        skeleton=replace(soma, joints=joints),
        posed=np.array([index[name] for name in soma.names]),
        relaxed=from_vectors([row["relaxed"] for row in rows]),
        bvh_frames=from_vectors([row["bvh"] for row in rows]),
    )


def posed_joints_of(poses: Poses) -> Poses:
    """SOMA's 77 joints as the 30 that we pose. Any other skeleton's stay as they are."""
    if poses.skeleton is not (full := full_soma()).skeleton:
        return poses
    local = poses.local_rotations[:, full.posed]
    return Poses(skeleton=load_skeleton("soma"), root_positions=poses.root_positions, local_rotations=local)
