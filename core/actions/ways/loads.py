"""Where a carried object goes, as rigid frames (T, 4, 4) in a stance frame."""

import numpy as np

from ...base.arrays import Floats, unit
from ...base.coordinates import inverted
from ...base.curves import faded, running_max, smooth_step, smoothed
from ...body.poses import Poses
from ...scene.obstacles import Obstacles

_SHIFTS = np.linspace(0.0, 0.3, 13)
_BODY = ("pelvis", "torso", "head", "left_thigh", "right_thigh", "left_shin", "right_shin", "left_foot", "right_foot")
_MAY_PRESS = 0.004
_FADE = 6  # frames


def frames_of(path_world: Floats, stance_to_world: Floats) -> Floats:
    """At the object's origin, and on the world's axes as it starts, so that its scale plays no part."""
    left, _, right = np.linalg.svd(path_world[:, :3, :3] @ np.linalg.pinv(path_world[0, :3, :3]))
    frames = np.tile(np.eye(4), (len(path_world), 1, 1))
    frames[:, :3, :3] = left @ right
    frames[:, :3, 3] = path_world[:, :3, 3]
    return inverted(stance_to_world) @ frames


def path_of(frames: Floats, first_world: Floats, stance_to_world: Floats) -> Floats:
    """The inverse of `frames_of`."""
    shape = np.eye(4)
    shape[:3, :3] = first_world[:3, :3]
    return stance_to_world @ frames @ shape


def ease(frames: Floats, rounding: float) -> None:
    """In place: straight pieces become one curve from rest to rest, with its corners rounded over some frames."""
    rows = np.arange(len(frames))
    times = (0.35 * rows / rows[-1] + 0.65 * smooth_step(rows / rows[-1])) * rows[-1]
    origins = np.stack([np.interp(times, rows, axis) for axis in frames[:, :3, 3].T], axis=1)
    frames[:, :3, 3] = smoothed(origins, rounding)


def swing_out(frames: Floats, thing: Obstacles, poses: Poses) -> bool:
    """In place: move it ahead, round the knees. `thing` is in its own frame. False if it was clear already."""
    skeleton = poses.skeleton
    ahead = unit(poses.global_rotations[[0, -1], 0, :, 2].sum(axis=0) * (1, 0, 1))
    spheres = skeleton.spheres_of(*_BODY)
    radii = skeleton.spheres.radii[spheres]
    shifts = skeleton.size * _SHIFTS
    offsets = poses.sphere_centres[:, None, spheres] - frames[:, None, None, :3, 3] - shifts[:, None, None] * ahead
    centres_load = np.einsum("tksa,tab->tksb", offsets, frames[:, :3, :3])
    depths = (radii - thing.nearest(centres_load, radii.max()).distances).max(axis=2)
    clear = depths <= max(_MAY_PRESS, depths[0, 0], depths[-1, 0]) + 1e-4
    needed = shifts[np.where(clear.any(axis=1), clear.argmax(axis=1), depths.argmin(axis=1))]
    rows = np.arange(len(frames))
    fade = faded(rows, _FADE)
    frames[:, :3, 3] += np.outer(fade * smoothed(running_max(needed, 11), 3.0), ahead)
    return bool(needed.any())
