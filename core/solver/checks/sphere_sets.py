"""Lists of a body's spheres, packed for kernels."""

from collections.abc import Sequence

import numpy as np
import warp as wp

from ...base.arrays import Ints
from ...base.compute import upload


def pack(sets: Sequence[Ints], device: str) -> tuple[wp.array, wp.array]:
    """`starts` and `members`: set k is `members[starts[k] : starts[k + 1]]`."""
    starts = np.cumsum([0, *map(len, sets)])
    return upload(starts, int, device), upload(np.concatenate(sets), int, device)
