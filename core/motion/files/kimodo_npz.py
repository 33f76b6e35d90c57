"""Kimodo's NPZ, as its command line and its viewer save it, now and in older versions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Bools, Floats
from ...base.errors import SmartSocketsError
from ...base.rotations import rotation_of
from ...body.poses import Poses
from .archives import Archive
from .recording import StoredMotion, check_frames, check_numbers, skeleton_with

# In the order that Kimodo's viewer tries them. It ignores the last pair.
_POSITIONS_AND_ROTATIONS = (
    ("joints_pos", "joints_rot"),
    ("posed_joints", "global_rot_mats"),
    ("root_positions", "local_rot_mats"),
)
_MOST_SKEW = 0.05


def read_kimodo_npz(archive: Archive) -> StoredMotion:
    keys = next((pair for pair in _POSITIONS_AND_ROTATIONS if all(key in archive for key in pair)), None)
    if keys is None:
        raise SmartSocketsError("it has neither Kimodo's posed_joints and global_rot_mats nor AMASS's trans")
    matrices = archive[keys[1]]
    positions = archive[keys[0]]
    is_local = keys[1] == "local_rot_mats"
    if matrices.ndim not in (4, 5) or matrices.shape[-2:] != (3, 3):
        raise SmartSocketsError(f"{keys[1]} has the shape {matrices.shape}, not (frames, joints, 3, 3)")
    batch = matrices.shape[:-4]
    frames, joints = matrices.shape[-4:-2]
    check_frames(frames if matrices.size else 0)
    skeleton = skeleton_with(joints)
    if positions.shape != (shape := (*batch, frames, 3) if is_local else (*batch, frames, joints, 3)):
        raise SmartSocketsError(f"{keys[0]} has the shape {positions.shape}, but {keys[1]} calls for {shape}")
    first = (0,) * len(batch)
    positions = positions[first].astype(float)
    rotations = _rotations(matrices[first], keys[1])
    check_numbers(positions, keys[0])
    contacts = _contacts(archive, batch, frames)
    warnings = [f"it holds {batch[0]} samples, of which the first was read"] if batch > (1,) else []
    if contacts is None and "foot_contacts" in archive:
        warnings.append("its foot_contacts do not fit the motion, and were left out")
    if is_local:
        return StoredMotion(
            poses=Poses(skeleton=skeleton, root_positions=positions, local_rotations=rotations),
            positions=None,
            contacts=contacts,
            warnings=tuple(warnings),
        )
    return StoredMotion(
        poses=Poses.from_global_rotations(skeleton, positions[:, 0], rotations),
        positions=positions,
        contacts=contacts,
        warnings=tuple(warnings),
    )


def _rotations(stored: NDArray[Any], name: str) -> Floats:
    matrices = stored.astype(float)
    check_numbers(matrices, name)
    skew = np.abs(matrices.swapaxes(-1, -2) @ matrices - np.eye(3)).max(axis=(-1, -2))
    volumes = (np.cross(matrices[..., 0], matrices[..., 1]) * matrices[..., 2]).sum(axis=-1)
    if len(wrong := np.argwhere((skew > _MOST_SKEW) | (volumes < 0))):
        raise SmartSocketsError(f"{name} is no rotation on frame {wrong[0, 0]}, joint {wrong[0, 1]}")
    return rotation_of(matrices).as_matrix().reshape(matrices.shape)


def _contacts(archive: Archive, batch: tuple[int, ...], frames: int) -> Bools | None:
    """The file has a column for each joint of the left foot, and then of the right."""
    if "foot_contacts" not in archive:
        return None
    joints = archive["foot_contacts"]
    if joints.shape[:-1] != (*batch, frames) or joints.shape[-1] not in (4, 6):
        return None
    return np.asarray((joints.reshape(-1, frames, 2, joints.shape[-1] // 2)[0] > 0.5).any(axis=2))
