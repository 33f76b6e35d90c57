"""Where a carried object goes, as rigid frames (T, 4, 4) in Kimodo's space."""

import numpy as np
from scipy import ndimage

from ...base.arrays import Floats
from ...base.coordinates import inverted
from ...base.curves import smoothed
from ...body.poses import Poses
from ...plan.timeline import smooth_step
from ...scene.obstacles import Obstacles

_SHIFTS = np.linspace(0.0, 0.3, 13)
_BODY = ("pelvis", "torso", "head", "left_thigh", "right_thigh", "left_shin", "right_shin", "left_foot", "right_foot")
_MAY_PRESS, _FADE = 0.004, 6


def frames_of(path_world: Floats, kimodo_to_world: Floats) -> Floats:
    """At the object's origin, and on the world's axes as it starts, so that its scale plays no part."""
    left, _, right = np.linalg.svd(path_world[:, :3, :3] @ np.linalg.pinv(path_world[0, :3, :3]))
    frames = np.tile(np.eye(4), (len(path_world), 1, 1))
    frames[:, :3, :3], frames[:, :3, 3] = left @ right, path_world[:, :3, 3]
    return inverted(kimodo_to_world) @ frames


def path_of(frames: Floats, first_world: Floats, kimodo_to_world: Floats) -> Floats:
    """The inverse of `frames_of`."""
    shape = np.eye(4)
    shape[:3, :3] = first_world[:3, :3]
    return kimodo_to_world @ frames @ shape


def ease(frames: Floats) -> None:
    """In place: the plan's straight pieces become one curve that starts and ends at rest."""
    rows = np.arange(len(frames))
    times = (0.35 * rows / rows[-1] + 0.65 * smooth_step(rows / rows[-1])) * rows[-1]
    frames[:, :3, 3] = smoothed(np.stack([np.interp(times, rows, axis) for axis in frames[:, :3, 3].T], axis=1), 2.5)


def swing_out(frames: Floats, thing: Obstacles, poses: Poses) -> bool:
    """In place: move it ahead, round the knees. `thing` is in its own frame. False if it was clear already."""
    skeleton, ahead = poses.skeleton, poses.global_rotations[[0, -1], 0, :, 2].sum(axis=0) * (1, 0, 1)
    ahead, spheres = ahead / np.linalg.norm(ahead), skeleton.spheres_of(*_BODY)
    radii, shifts = skeleton.spheres.radii[spheres], skeleton.size * _SHIFTS
    offsets = poses.sphere_centres[:, None, spheres] - frames[:, None, None, :3, 3] - shifts[:, None, None] * ahead
    depths = (
        radii - thing.nearest(np.einsum("tksa,tab->tksb", offsets, frames[:, :3, :3]), radii.max()).distances
    ).max(2)
    clear = depths <= max(_MAY_PRESS, depths[0, 0], depths[-1, 0]) + 1e-4
    needed = shifts[np.where(clear.any(axis=1), clear.argmax(axis=1), depths.argmin(axis=1))]
    rows = np.arange(len(frames))
    fade = smooth_step(rows / _FADE) * smooth_step(rows[::-1] / _FADE)
    frames[:, :3, 3] += np.outer(fade * smoothed(ndimage.maximum_filter1d(needed, 11), 3.0), ahead)
    return bool(needed.any())
