"""What a reader returns for one of Kimodo's skeletons: a motion in its space, with the file's own joints and rate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Bools, Floats
from ...base.errors import SmartSocketsError
from ...base.frame_rate import FPS
from ...base.input_limits import MAX_COORDINATE, MAX_FRAMES, check_count
from ...base.skeleton_list import name_by_joint_count
from ...body.catalogue import load_skeleton
from ...body.poses import Poses
from ...body.skeleton import Skeleton
from ...scene.readers.archives import Archive
from .full_soma import full_soma

_SLOWEST_RATE = 1
_FASTEST_RATE = 1000
_SAME_RATE = 1e-3  # a BVH file's frame time is often rounded
_FRAME_SLACK = 1e-6
_COMMON_RATES = (30.0, 60.0, 120.0, 100.0, 50.0, 25.0, 24.0, 20.0, 240.0)
_RATE_KEYS = ("mocap_frame_rate", "mocap_framerate", "frame_rate", "framerate", "fps")
_LENGTH_KEY = "mocap_time_length"
_SQUARING_STEPS = 4  # each squares the error
_MOST_SKEW = 0.05


@dataclass(frozen=True, eq=False)
class StoredMotion:
    poses: Poses
    rate: float | None = FPS
    """Frames a second. None if neither the file nor its format says."""
    usual_rate: float = FPS
    positions: Floats | None = None
    """Where the file itself puts the joints (T, J, 3)."""
    contacts: Bools | None = None
    warnings: tuple[str, ...] = ()
    is_kimodos_npz: bool = False
    place_doubt: float = 0.0
    """How far the whole motion may lie from where it was made."""


def skeleton_with(joint_count: int) -> Skeleton:
    full = full_soma().skeleton
    if joint_count == len(full.joints):
        return full
    if (name := name_by_joint_count(joint_count)) is None:
        raise SmartSocketsError(f"it has {joint_count} joints, but SMPL-X has 22, SOMA 30 or 77, and the G1 34")
    return load_skeleton(name)


def check_frames(count: int) -> None:
    if count < 1:
        raise SmartSocketsError("it has no frames")
    check_count(count, MAX_FRAMES, "frames")


def check_numbers(values: Floats, name: str) -> None:
    """The first axis counts frames."""
    sound = (np.abs(values) <= MAX_COORDINATE).reshape(len(values), -1).all(axis=1)
    if not sound.all():
        raise SmartSocketsError(f"{name} has a number that is missing, infinite or huge on frame {sound.argmin()}")


def checked_rotations(stored: NDArray[Any], name: str) -> Floats:
    """Matrices (T, J, 3, 3), squared up."""
    matrices = stored.astype(float)
    check_numbers(matrices, name)
    skew = np.abs(matrices.swapaxes(-1, -2) @ matrices - np.eye(3)).max(axis=(-1, -2))
    volumes = (np.cross(matrices[..., 0], matrices[..., 1]) * matrices[..., 2]).sum(axis=-1)
    if len(wrong := np.argwhere((skew > _MOST_SKEW) | (volumes < 0))):
        raise SmartSocketsError(f"{name} is no rotation on frame {wrong[0, 0]}, joint {wrong[0, 1]}")
    for _ in range(_SQUARING_STEPS):  # Newton's method for the nearest rotation, at a tenth of the cost of an SVD
        matrices = matrices @ (3 * np.eye(3) - matrices.swapaxes(-1, -2) @ matrices) / 2
    return matrices


def frame_rate_in(archive: Archive, frames: int) -> float | None:
    """Under any of its usual names, or from the motion's length."""
    if (name := archive.first_of((*_RATE_KEYS, _LENGTH_KEY))) is None:
        return None
    return frames / archive.number(name) if name == _LENGTH_KEY else archive.number(name)


def assumed_rate(count: int, usual: float, clip_frames: int | None) -> tuple[float, str]:
    """For a file that gives none: a common rate at which it lasts as long as its clip, or else the usual one."""
    advice = "; if that is wrong, add --fps"
    for rate in (usual, *_COMMON_RATES):
        if clip_frames == _frames_at_ours(count, rate / FPS):
            return rate, f"it gives no frame rate, so {rate:g} a second are assumed, which fits its clip{advice}"
    return usual, f"it gives no frame rate, so {usual:g} a second are assumed{advice}"


def _frames_at_ours(count: int, step: float) -> int:
    return int((count - 1) / step + _FRAME_SLACK) + 1


class Resampling:
    """From a file's frame rate to ours."""

    def __init__(self, count: int, rate: float) -> None:
        check_frames(count)
        if not _SLOWEST_RATE <= rate <= _FASTEST_RATE:
            raise SmartSocketsError(f"its {rate:g} frames a second are not from {_SLOWEST_RATE} to {_FASTEST_RATE}")
        step = rate / FPS
        if abs(step - round(step)) < _SAME_RATE * step:
            step = round(step)
        check_frames(wanted := _frames_at_ours(count, step))
        self._moments = np.minimum(np.arange(wanted) * step, count - 1)
        self._before = self._moments.astype(int)
        self._after = np.minimum(self._before + 1, count - 1)
        self._shares = self._moments - self._before

    def flags(self, flags: Bools) -> Bools:
        return flags[self._before]

    def points(self, points: Floats) -> Floats:
        shares = self._shares.reshape(-1, *[1] * (points.ndim - 1))
        return (1 - shares) * points[self._before] + shares * points[self._after]

    def poses(self, poses: Poses) -> Poses:
        return poses.between_rows(self._moments) if self._shares.any() else poses.rows(self._before)
