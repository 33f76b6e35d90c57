"""A motion on an armature of its own, as a file from outside Kimodo holds it. All has the file's axes and unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import rigid_matrices
from ...base.input_limits import check_count
from ...body.character.armature import Armature
from .recording import check_frames

_MOST_BONE_FRAMES = 14_000_000  # each takes a matrix


@dataclass(frozen=True, eq=False)
class Capture:
    armature: Armature
    moves: Floats
    """The rigid matrices (T, B, 4, 4) that take each bone from the armature's rest pose to where it is posed."""
    rate: float | None
    """Frames a second. None if the file does not say."""
    usual_rate: float = 30.0
    metres_per_unit: float | None = None
    up_axis: str | None = None
    """If the format prescribes one."""
    warnings: tuple[str, ...] = ()

    @cached_property
    def positions(self) -> Floats:
        """Of the joints (T, B, 3)."""
        return moved(self.moves, self.armature.heads)


def check_size(frames: int, bones: int) -> None:
    check_frames(frames)
    check_count(frames * bones, _MOST_BONE_FRAMES, "frames times bones")


def moved(moves: Floats, heads: Floats) -> Floats:
    """Joints (B, 3) after their bones' moves (..., B, 4, 4)."""
    return np.asarray(np.einsum("...bij,bj->...bi", moves[..., :3, :3], heads) + moves[..., :3, 3])


def moves_to(rotations: Floats, positions: Floats, heads: Floats) -> Floats:
    """The moves (..., B, 4, 4) that turn bones by some rotations, and bring their joints (B, 3) to some positions."""
    return rigid_matrices(rotations, positions - np.einsum("...bij,bj->...bi", rotations, heads))


def chained(parents: Sequence[int], bone_to_parent: Floats) -> Floats:
    """Each bone's matrix (..., B, 4, 4) in the file's frame. Parents come first, and a root's is -1."""
    bone_to_file = bone_to_parent.copy()
    for bone, parent in enumerate(parents):
        if parent >= 0:
            bone_to_file[..., bone, :, :] = bone_to_file[..., parent, :, :] @ bone_to_parent[..., bone, :, :]
    return bone_to_file


def capture_of(
    names: Sequence[str], parents: Sequence[int], offsets: Floats, rotations: Floats, rate: float | None
) -> Capture:
    """From each joint's offsets (T, B, 3) and rotations (T, B, 3, 3) in its parent's frame, which has the file's axes
    at rest."""
    at_rest = rigid_matrices(np.eye(3), np.median(offsets, axis=0))
    heads = chained(parents, at_rest)[:, :3, 3]
    posed = chained(parents, rigid_matrices(rotations, offsets))
    return Capture(
        armature=Armature(names=tuple(names), parents=tuple(parents), heads=heads),
        moves=moves_to(posed[..., :3, :3], posed[..., :3, 3], heads),
        rate=rate,
    )
