"""Arrays that are written in place, and launches that are replayed."""

import numpy as np
import pytest
import warp as wp

from smart_sockets.core.base.compute import device_names, download, overwrite, struct_rows
from smart_sockets.core.scene.obstacles import Hit


@pytest.mark.parametrize("device", device_names()[:2])
def test_an_array_of_warps_own_is_overwritten_where_it_lies(device):
    """That is the kind of array that a GPU has."""
    vectors = wp.zeros((2, 4), dtype=wp.vec3, device=device)
    address = vectors.ptr
    values = np.arange(12.0).reshape(3, 4).T
    overwrite(vectors, values)
    assert vectors.ptr == address
    np.testing.assert_array_equal(download(vectors), [values, values])

    hits = wp.zeros(3, dtype=Hit, device=device)
    rows = struct_rows(Hit, 3)
    rows["obstacle"] = 4, 5, 6
    overwrite(hits, rows)
    assert download(hits)["obstacle"].tolist() == [4, 5, 6]
