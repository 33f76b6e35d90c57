"""AMASS's NPZ for SMPL-X, which Kimodo also writes for that skeleton."""

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import AMASS_TO_KIMODO
from ...base.errors import SmartSocketsError
from ...base.rotations import from_vectors
from ...body.catalogue import load_skeleton
from ...body.poses import Poses
from ...plan.stage import FPS
from .archives import Archive
from .recording import Resampling, StoredMotion, check_frames, check_numbers

# `trans` leaves out where the model's pelvis rests, which depends on its shape. This is a round figure for an adult.
_REST_PELVIS = (0.0, -0.35, 0.0)
_APPROXIMATE = "AMASS files do not say where the pelvis rests, so the whole motion may lie a few centimetres aside"


def read_amass(archive: Archive) -> StoredMotion:
    if "pose_body" not in archive:
        raise SmartSocketsError("it has no pose_body; of AMASS's downloads, only those for SMPL-X are read")
    skeleton = load_skeleton("smplx")
    widths = {"trans": 3, "root_orient": 3, "pose_body": 3 * (len(skeleton.joints) - 1)}
    shifts, turns, bends = tables = [_table(archive, name, width) for name, width in widths.items()]
    if len(set(map(len, tables))) > 1:
        raise SmartSocketsError("trans, root_orient and pose_body have different numbers of frames")
    warnings = [_APPROXIMATE]
    if "mocap_frame_rate" not in archive:
        rate = float(FPS)
        warnings.append(f"it has no mocap_frame_rate, so {FPS} frames a second are assumed")
    elif (stored := archive["mocap_frame_rate"]).size == 1:
        rate = float(stored.item())
    else:
        raise SmartSocketsError("mocap_frame_rate must be one number")
    resampling = Resampling(len(shifts), rate)
    local = from_vectors(np.hstack([turns, bends]).reshape(len(shifts), -1, 3))
    poses_amass = resampling.poses(
        Poses(skeleton=skeleton, root_positions=shifts + _REST_PELVIS, local_rotations=local)
    )
    return StoredMotion(poses_amass.transformed(AMASS_TO_KIMODO), warnings=tuple(warnings))


def _table(archive: Archive, name: str, width: int) -> Floats:
    values = archive[name]
    if values.shape[1:] != (width,):
        raise SmartSocketsError(f"{name} has the shape {values.shape}, not (frames, {width})")
    check_frames(len(values))
    check_numbers(values, name)
    return values.astype(float)
