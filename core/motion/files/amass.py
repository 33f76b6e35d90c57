"""The parameters of SMPL, SMPL-H or SMPL-X in an NPZ file, as AMASS, Kimodo and the `smplx` package name them.

All three models begin with the same 22 joints, and only those are read.
"""

from functools import partial

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import AMASS_TO_KIMODO
from ...base.errors import SmartSocketsError
from ...base.rotations import from_vectors
from ...body.catalogue import load_skeleton
from ...body.poses import Poses
from ...scene.readers.archives import Archive
from .conventions import UNITS, are_degrees, likelier_up_axis, unit_by_standing
from .options import MotionOptions
from .recording import StoredMotion, check_frames, check_numbers, checked_rotations, frame_rate_in

TRANSLATION_KEYS = ("trans", "transl", "translation", "root_trans", "smpl_trans")
_ROOT_KEYS = ("root_orient", "global_orient")
_BODY_KEYS = ("pose_body", "body_pose")
_WHOLE_KEYS = ("poses", "pose", "full_pose", "smpl_poses")
_SCALING_KEY = "smpl_scaling"  # AIST++ has its translations in units of this
_BODY_JOINT_COUNTS = (21, 23)
_WHOLE_JOINT_COUNTS = (22, 24, 52, 55)
_TO_KIMODO = {"z": AMASS_TO_KIMODO, "y": np.eye(4)}
# `trans` leaves out where the model's pelvis rests, which depends on its shape. This is a round figure for an adult.
_REST_PELVIS = (0.0, -0.35, 0.0)
_PELVIS_DOUBT = 0.1  # metres
_APPROXIMATE = "AMASS files do not say where the pelvis rests, so the whole motion may lie a few centimetres aside"


def read_amass(archive: Archive, options: MotionOptions) -> StoredMotion:
    shifts, samples = _translations(archive)
    local, warnings = _local_rotations(archive, len(shifts), samples)
    readings_in = partial(_readings, shifts, local)
    unit = unit_by_standing(lambda metres: readings_in(metres).values())
    readings = readings_in(UNITS[unit.name])
    up = likelier_up_axis(readings, options.up_axis)
    if samples is not None and samples > 1:
        warnings += (f"it holds {samples} samples, of which the first was read",)
    return StoredMotion(
        poses=readings[up.name],
        rate=frame_rate_in(archive, len(shifts)),
        warnings=(_APPROXIMATE, *warnings, *unit.warnings, *up.warnings),
        place_doubt=_PELVIS_DOUBT,
    )


def _readings(shifts: Floats, local: Floats, metres_per_unit: float) -> dict[str, Poses]:
    """In Kimodo's space, for each up axis."""
    roots = shifts * metres_per_unit + _REST_PELVIS
    poses_file = Poses(skeleton=load_skeleton("smplx"), root_positions=roots, local_rotations=local)
    return {axis: poses_file.transformed(matrix) for axis, matrix in _TO_KIMODO.items()}


def _translations(archive: Archive) -> tuple[Floats, int | None]:
    """(T, 3), and the number of samples if the arrays have an axis for them."""
    name = archive.first_of(TRANSLATION_KEYS) or TRANSLATION_KEYS[0]
    values = archive[name]
    if values.shape[-1:] != (3,) or values.ndim > 3:
        raise SmartSocketsError(f"{name} has the shape {values.shape}, not (frames, 3)")
    samples = len(values) if values.ndim == 3 and values.shape[1] > 1 else None
    shifts = (values[:1] if samples else values).reshape(-1, 3)
    check_frames(len(shifts))
    check_numbers(shifts, name)
    if samples and samples > len(shifts):
        raise SmartSocketsError(f"{name} has the shape {values.shape}, as of several people; save each in a file")
    return shifts / (archive.number(_SCALING_KEY) if _SCALING_KEY in archive else 1.0), samples


def _local_rotations(archive: Archive, frames: int, samples: int | None) -> tuple[Floats, tuple[str, ...]]:
    """(T, 22, 3, 3), and warnings."""
    root = archive.first_of(_ROOT_KEYS)
    body = archive.first_of(_BODY_KEYS)
    counts_by_name: dict[str, tuple[int, ...]]
    if root and body:
        counts_by_name = {root: (1,), body: _BODY_JOINT_COUNTS}
    elif (whole := archive.first_of(_WHOLE_KEYS)) and root:
        counts_by_name = {root: (1,), whole: (*_WHOLE_JOINT_COUNTS, *_BODY_JOINT_COUNTS)}
    elif "Rh" in archive:
        raise SmartSocketsError("it has EasyMocap's Rh, which turns about another point; convert it to SMPL's own")
    elif whole:
        counts_by_name = {whole: _WHOLE_JOINT_COUNTS}
    else:
        raise SmartSocketsError("it has neither poses, nor root_orient and pose_body, nor global_orient and body_pose")
    parts = [_by_joint(archive, name, frames, samples, counts) for name, counts in counts_by_name.items()]
    if len(parts) == 2 and parts[1].shape[1] in _WHOLE_JOINT_COUNTS:  # the root's own array wins
        parts[1] = parts[1][:, 1:]
    in_degrees = are_degrees(np.concatenate([[], *(part.ravel() for part in parts if part.ndim == 3)]))
    radians_per_unit = np.radians(1) if in_degrees else 1.0
    joints = len(load_skeleton("smplx").joints)
    matrices = [
        from_vectors(radians_per_unit * part[:, :joints]) if part.ndim == 3 else checked_rotations(part, name)
        for name, part in zip(counts_by_name, parts, strict=True)
    ]
    return np.concatenate(matrices, axis=1)[:, :joints], ("its angles are taken to be degrees",) * in_degrees


def _by_joint(archive: Archive, name: str, frames: int, samples: int | None, counts: tuple[int, ...]) -> Floats:
    """Rotation vectors (T, J, 3) or matrices (T, J, 3, 3), for one of the `counts` of joints."""
    stored = archive[name]
    values = stored[0] if samples and stored.ndim > 2 and len(stored) == samples else stored
    if frames == 1 and values.shape[:1] != (1,):
        values = values[None]
    if values.shape[:1] != (frames,):
        raise SmartSocketsError(f"{name} and the translation have different numbers of frames")
    for count in counts:
        as_vectors = values.shape[1:] in ((3 * count,), (count, 3), (1, 3 * count))
        as_matrices = values.shape[1:] in ((9 * count,), (count, 9), (count, 3, 3))
        if as_vectors or as_matrices or (count, *values.shape[1:]) == (1, 3, 3):
            check_numbers(values, name)
            return values.astype(float).reshape(frames, count, *((3,) if as_vectors else (3, 3)))
    wanted = " or ".join(map(str, counts))
    raise SmartSocketsError(f"{name} has the shape {stored.shape}, not {wanted} rotation vectors or matrices a frame")
