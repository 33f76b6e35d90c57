"""Kimodo's NPZ, as its command line and its viewer save it, now and in older versions."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.coordinates import transform_points
from ...base.errors import SmartSocketsError
from ...base.frame_rate import FPS
from ...body.poses import Poses
from ...body.skeleton import Skeleton
from ...scene.readers.archives import Archive
from .conventions import UNITS, UP_AXIS_TO_KIMODO, unit_by_bones, unit_by_standing
from .full_soma import posed_joints_of
from .options import MotionOptions
from .recording import StoredMotion, check_frames, check_numbers, checked_rotations, frame_rate_in, skeleton_with

# In the order that Kimodo's viewer tries them. It ignores the last pair.
_POSITIONS_AND_ROTATIONS = (
    ("joints_pos", "joints_rot"),
    ("posed_joints", "global_rot_mats"),
    ("root_positions", "local_rot_mats"),
)


def read_kimodo_npz(archive: Archive, options: MotionOptions) -> StoredMotion:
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
    rotations = checked_rotations(matrices[first], keys[1])
    check_numbers(positions, keys[0])
    contacts = _contacts(archive, batch, frames)
    warnings = [f"it holds {batch[0]} samples, of which the first was read"] if batch > (1,) else []
    if contacts is None and "foot_contacts" in archive:
        warnings.append("its foot_contacts do not fit the motion, and were left out")
    if is_local:
        poses = Poses(skeleton=skeleton, root_positions=positions, local_rotations=rotations)
    else:
        poses = Poses.from_global_rotations(skeleton, positions[:, 0], rotations)
    to_kimodo = UP_AXIS_TO_KIMODO[options.up_axis or "y"]

    def in_unit(metres: float) -> Poses:
        return replace(poses, root_positions=metres * poses.root_positions).transformed(to_kimodo)

    if is_local:
        unit = unit_by_standing(lambda metres: [posed_joints_of(in_unit(metres))]).name
    else:
        unit = unit_by_bones(_length_of_bones(skeleton, positions[0]), _length_of_bones(skeleton, skeleton.rest))
    if unit != "metres":
        warnings.append(f"its positions are taken to be {unit}")
    return StoredMotion(
        poses=in_unit(UNITS[unit]),
        rate=frame_rate_in(archive, frames) or FPS,
        positions=None if is_local else transform_points(to_kimodo, UNITS[unit] * positions),
        contacts=contacts,
        warnings=tuple(warnings),
        is_kimodos_npz=True,
    )


def _length_of_bones(skeleton: Skeleton, positions: Floats) -> float:
    return float(np.linalg.norm(positions[1:] - positions[skeleton.parents[1:]], axis=1).sum())


def _contacts(archive: Archive, batch: tuple[int, ...], frames: int) -> Bools | None:
    """The file has a column for each joint of the left foot, and then of the right."""
    if "foot_contacts" not in archive:
        return None
    joints = archive["foot_contacts"]
    if joints.shape[:-1] != (*batch, frames) or joints.shape[-1] not in (4, 6):
        return None
    return np.asarray((joints.reshape(-1, frames, 2, joints.shape[-1] // 2)[0] > 0.5).any(axis=2))
