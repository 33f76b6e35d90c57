"""Any motion file, on one of our skeletons."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.errors import FileError, SmartSocketsError
from ...base.files import blaming
from ...body.catalogue import load_skeleton
from ...body.poses import Poses
from ...body.skeleton import Skeleton
from .amass import read_amass
from .archives import open_archive
from .bvh import read_bvh
from .full_soma import full_soma
from .g1_csv import read_g1_csv
from .kimodo_npz import read_kimodo_npz
from .recording import StoredMotion

_SAME_PROPORTIONS = 0.01


def _read_npz(path: Path) -> StoredMotion:
    with open_archive(path) as archive:
        return (read_amass if "trans" in archive else read_kimodo_npz)(archive)


READERS: Mapping[str, Callable[[Path], StoredMotion]] = MappingProxyType(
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
    """In Kimodo's space, at 30 frames a second."""
    contacts: Bools | None = None
    """Whether the file says that the left and the right foot (T, 2) are planted."""
    warnings: tuple[str, ...] = ()
    fingers: Floats | None = None
    """The local rotations (T, 77, 3, 3) of a SOMA file that has them all."""


def read_motion(path: str | os.PathLike[str], skeleton: Skeleton | None = None) -> MotionFile:
    """On `skeleton`, or else on ours for the file's joints. Whatever is wrong with the file raises `FileError`."""
    path = Path(path)
    if (reader := READERS.get(path.suffix.lower())) is None:
        cause = f"not a known kind of motion file (supported: {', '.join(SUFFIXES)})"
        raise FileError(path, cause if os.path.lexists(path) else "no such file")
    with blaming(path), np.errstate(all="ignore"):  # Damaged numbers overflow on their way to being refused.
        recording = reader(path)
        poses = recording.poses
        positions = recording.positions
        fingers = None
        if poses.skeleton is (full := full_soma()).skeleton:
            fingers = poses.local_rotations
            positions = None if positions is None else positions[:, full.posed]
            poses = Poses(
                skeleton=load_skeleton("soma"),
                root_positions=poses.root_positions,
                local_rotations=fingers[:, full.posed],
            )
        poses = _on(skeleton or poses.skeleton, poses)
    return MotionFile(
        poses=poses,
        contacts=recording.contacts,
        warnings=recording.warnings + _proportion_warnings(poses, positions),
        fingers=fingers,
    )


def _on(skeleton: Skeleton, poses: Poses) -> Poses:
    if skeleton.names[: skeleton.exported] != poses.skeleton.names:
        raise SmartSocketsError(f"it is a motion of the {poses.skeleton.name} skeleton, not of {skeleton.name}")
    local = np.tile(np.eye(3), (len(poses), len(skeleton.joints), 1, 1))
    local[:, : skeleton.exported] = poses.local_rotations
    return Poses(skeleton=skeleton, root_positions=poses.root_positions, local_rotations=local)


def _proportion_warnings(poses: Poses, positions: Floats | None) -> tuple[str, ...]:
    if positions is None:
        return ()
    ends = [limb.end for limb in poses.skeleton.limbs.values()]
    apart = np.linalg.norm(poses.positions[:, ends] - positions[:, ends], axis=-1).max()
    if apart <= _SAME_PROPORTIONS:
        return ()
    return (f"its body has other proportions, so hands and feet are up to {100 * apart:.0f} cm from where it has them",)
