"""What every reader returns: a motion in Kimodo's space, still with the file's own joints and frame rate."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.errors import SmartSocketsError
from ...base.input_limits import MAX_COORDINATE, MAX_FRAMES, check_count
from ...base.rotations import blended
from ...base.skeleton_list import name_by_joint_count
from ...body.catalogue import load_skeleton
from ...body.poses import Poses
from ...body.skeleton import Skeleton
from ...plan.stage import FPS
from .full_soma import full_soma

_SLOWEST_RATE = 1
_FASTEST_RATE = 1000
_SAME_RATE = 1e-3  # a BVH file's frame time is often rounded
_FRAME_SLACK = 1e-6


@dataclass(frozen=True, eq=False)
class StoredMotion:
    poses: Poses
    positions: Floats | None = None
    """Where the file itself puts the joints (T, J, 3), which tells whether it has our proportions."""
    contacts: Bools | None = None
    warnings: tuple[str, ...] = ()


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


class Resampling:
    """From a file's frame rate to ours."""

    def __init__(self, count: int, rate: float) -> None:
        check_frames(count)
        if not _SLOWEST_RATE <= rate <= _FASTEST_RATE:
            raise SmartSocketsError(f"its {rate:g} frames a second are not from {_SLOWEST_RATE} to {_FASTEST_RATE}")
        step = rate / FPS
        if abs(step - round(step)) < _SAME_RATE * step:
            step = round(step)
        check_frames(wanted := int((count - 1) / step + _FRAME_SLACK) + 1)
        moments = np.arange(wanted) * step
        self._before = moments.astype(int)
        self._after = np.minimum(self._before + 1, count - 1)
        self._shares = moments - self._before

    def points(self, points: Floats) -> Floats:
        shares = self._shares.reshape(-1, *[1] * (points.ndim - 1))
        return (1 - shares) * points[self._before] + shares * points[self._after]

    def poses(self, poses: Poses) -> Poses:
        local = poses.local_rotations[self._before]
        if self._shares.any():
            local = blended(local, poses.local_rotations[self._after], self._shares[:, None])
        return Poses(skeleton=poses.skeleton, root_positions=self.points(poses.root_positions), local_rotations=local)
