"""Kimodo's NPZ with every key. Its viewer takes only its model's own joint count, which for SOMA is 77."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.coordinates import UP_STANCE, kimodo_heading
from ...base.curves import smoothed
from ...base.errors import FileError
from ...base.files import write_bytes
from ...base.frame_rate import FPS
from ...body.poses import Poses
from ...plan.track import FEET
from .full_soma import full_soma
from .reading import MotionFile

# Kimodo's own rule for a contact, in metres a second and metres.
_PLANTED_SPEED = 0.15
_PLANTED_HEIGHT = 0.10
_SMOOTHING_FRAMES = 6


def write_motion(path: Path, poses_kimodo: Poses, like: MotionFile | None = None, bends: Floats | None = None) -> None:
    """SOMA's fingers are those of `like` if it moves them, else they take `bends`, and else they are relaxed."""
    if path.suffix.lower() != ".npz":
        raise FileError(path, "a motion is written as Kimodo's NPZ, so its name must end in .npz")
    skeleton = poses_kimodo.skeleton
    stored = poses_kimodo
    feet = [skeleton.limbs[limb] for limb in FEET]
    contacts = _planted(poses_kimodo.positions[:, [joint for foot in feet for joint in (foot.end, foot.toe)]])
    if skeleton.name == "soma":
        fingers = like.fingers if like else None
        if bends is not None and (fingers is None or full_soma().is_relaxed(fingers)):
            fingers = full_soma().bent(bends)
        stored = full_soma().completed(poses_kimodo, fingers)
        contacts = contacts[:, [0, 1, 1, 2, 3, 3]]  # a toe's tip goes with the toe
    leftwards = poses_kimodo.positions[:, feet[0].upper] - poses_kimodo.positions[:, feet[1].upper]
    numbers = {
        "posed_joints": stored.positions[:, : skeleton.exported],
        "global_rot_mats": stored.global_rotations[:, : skeleton.exported],
        "local_rot_mats": stored.local_rotations[:, : skeleton.exported],
        "root_positions": stored.root_positions,
        "smooth_root_pos": _root_path(stored.root_positions),
        "global_root_heading": kimodo_heading(np.cross(leftwards, UP_STANCE)),
    }
    arrays: dict[str, Any] = {name: values.astype(np.float32) for name, values in numbers.items()}
    content = io.BytesIO()
    np.savez(content, foot_contacts=contacts, **arrays)
    write_bytes(path, content.getvalue())


def _planted(positions: Floats) -> Bools:
    speeds = np.linalg.norm(np.diff(positions, axis=0), axis=-1) * FPS
    speeds = np.concatenate([speeds, speeds[-1:]]) if len(speeds) else np.zeros(positions.shape[:2])
    return np.asarray((speeds < _PLANTED_SPEED) & (positions[..., 1] < _PLANTED_HEIGHT))


def _root_path(roots: Floats) -> Floats:
    """The path over the ground without the sway of each step. The height and both ends stay."""
    smooth = smoothed(roots, _SMOOTHING_FRAMES)
    smooth[:, 1] = roots[:, 1]
    return smooth
