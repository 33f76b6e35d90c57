"""Any motion file, on one of our skeletons."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.errors import FileError, SmartSocketsError
from ...base.files import blaming
from ...body.poses import Poses
from ...body.skeleton import Skeleton
from ...plan.stage import FPS
from ...scene.readers.archives import open_archive
from .amass import TRANSLATION_KEYS, read_amass
from .bvh import read_bvh
from .full_soma import full_soma, posed_joints_of
from .g1_csv import read_g1_csv
from .kimodo_npz import read_kimodo_npz
from .options import AS_THE_FILE_SAYS, MotionOptions
from .own_joints import with_own_joints
from .recording import Resampling, StoredMotion, assumed_rate


def _read_npz(path: Path, options: MotionOptions) -> StoredMotion:
    with open_archive(path) as archive:
        return (read_amass if archive.first_of(TRANSLATION_KEYS) else read_kimodo_npz)(archive, options)


READERS: Mapping[str, Callable[[Path, MotionOptions], StoredMotion]] = MappingProxyType(
    {
        ".bvh": read_bvh,
        ".csv": read_g1_csv,
        ".npz": _read_npz,
    }
)
SUFFIXES = tuple(READERS)


@dataclass(frozen=True, eq=False)
class MotionFile:
    poses: Poses
    """In Kimodo's space, at 30 frames a second, with the skeleton's bones."""
    as_held: Poses
    """The same with the file's own joints, if it has other ones. This is what is judged and shown."""
    contacts: Bools | None = None
    """Whether the file says that the left and the right foot (T, 2) are planted."""
    warnings: tuple[str, ...] = ()
    fingers: Floats | None = None
    """The local rotations (T, 77, 3, 3) of a SOMA file that has them all."""
    is_kimodos_npz: bool = False
    place_doubt: float = 0.0
    """How far the whole motion may lie from where it was made."""


def read_motion(
    path: str | os.PathLike[str],
    skeleton: Skeleton | None = None,
    options: MotionOptions = AS_THE_FILE_SAYS,
    clip_frames: int | None = None,
) -> MotionFile:
    """On `skeleton`, or else on ours for the file's joints. Whatever is wrong with the file raises `FileError`.

    `clip_frames` is the length of the motion's clip, which tells the rate of a file that gives none.
    """
    path = Path(path)
    if (reader := READERS.get(path.suffix.lower())) is None:
        cause = f"not a known kind of motion file (supported: {', '.join(SUFFIXES)})"
        raise FileError(path, cause if os.path.lexists(path) else "no such file")
    with blaming(path), np.errstate(all="ignore"):  # Damaged numbers overflow on their way to being refused.
        stored = _at_our_rate(reader(path, options), options.fps, clip_frames)
        positions = stored.positions
        has_fingers = stored.poses.skeleton is full_soma().skeleton
        if has_fingers and positions is not None:
            positions = positions[:, full_soma().posed]
        poses = posed_joints_of(stored.poses)
        poses = _on(skeleton or poses.skeleton, poses)
        as_held, warnings = with_own_joints(poses, positions)
    return MotionFile(
        poses=poses,
        as_held=as_held,
        contacts=stored.contacts,
        warnings=stored.warnings + warnings,
        fingers=stored.poses.local_rotations if has_fingers else None,
        is_kimodos_npz=stored.is_kimodos_npz,
        place_doubt=stored.place_doubt,
    )


def _at_our_rate(stored: StoredMotion, given_rate: float | None, clip_frames: int | None) -> StoredMotion:
    rate = given_rate or stored.rate
    warnings = stored.warnings
    if rate is None:
        rate, warning = assumed_rate(len(stored.poses), stored.usual_rate, clip_frames)
        warnings += (warning,)
    resampling = Resampling(len(stored.poses), rate)
    return replace(
        stored,
        poses=resampling.poses(stored.poses),
        rate=FPS,
        positions=None if stored.positions is None else resampling.points(stored.positions),
        contacts=None if stored.contacts is None else resampling.flags(stored.contacts),
        warnings=warnings,
    )


def _on(skeleton: Skeleton, poses: Poses) -> Poses:
    if skeleton.names[: skeleton.exported] != poses.skeleton.names:
        raise SmartSocketsError(f"it is a motion of the {poses.skeleton.name} skeleton, not of {skeleton.name}")
    local = np.tile(np.eye(3), (len(poses), len(skeleton.joints), 1, 1))
    local[:, : skeleton.exported] = poses.local_rotations
    return Poses(skeleton=skeleton, root_positions=poses.root_positions, local_rotations=local)
