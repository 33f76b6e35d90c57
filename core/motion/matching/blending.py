"""Inertialisation: a jump lands at once, and the difference from the old motion dies away as a damped spring."""

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.frame_rate import FPS
from ...base.rotations import unrolled
from .frames import Frames

_HALF_LIFE = 0.1  # seconds
_DAMPING = 2 * np.log(2) / (_HALF_LIFE * FPS)


def blended(first: Frames, played: Frames, jumps: Bools, last: Frames, settled: Floats) -> Frames:
    """Begins in the one frame `first`, at rest, and is shares `settled` (T,) of the way to the one frame `last`."""
    quaternions = unrolled(np.concatenate([first.quaternions, played.quaternions]))
    hips = inertialised(first.hips[0], played.hips, jumps)
    turns = unrolled(inertialised(quaternions[0], quaternions[1:], jumps))
    ends = last.quaternions * np.where((turns * last.quaternions).sum(axis=-1, keepdims=True) < 0, -1.0, 1.0)
    return played._replace(
        hips=hips + settled[:, None] * (last.hips - hips),
        quaternions=unrolled(turns + settled[:, None, None] * (ends - turns)),
    )


def inertialised(first: Floats, values: Floats, jumps: Bools) -> Floats:
    """Values (T, ...) that begin at `first`, and keep their position and speed through each jump."""
    smooth = np.array(values, float)
    for jump in np.flatnonzero(jumps):
        speed = smooth[jump - 1] - smooth[jump - 2] if jump > 1 else np.zeros_like(first)
        plays_on = jump + 1 < len(values) and not jumps[jump + 1]
        offset = (smooth[jump - 1] + speed if jump else first) - values[jump]
        drift = speed - (values[jump + 1] - values[jump] if plays_on else speed)
        frames = np.arange(len(values) - jump).reshape(-1, *[1] * first.ndim)
        smooth[jump:] = values[jump:] + (offset + (drift + _DAMPING * offset) * frames) * np.exp(-_DAMPING * frames)
    return smooth
