"""The least gap of a set of spheres, against the gaps of all of them."""

import numpy as np
import pytest

from smart_sockets.core.scene.obstacles import NOTHING, Obstacles
from support import chair, placed, table, thing


@pytest.mark.parametrize("reach", [0.0, 0.05])
def test_it_is_the_least_of_each_spheres_own(reach):
    random = np.random.default_rng(3)
    obstacles = Obstacles(
        [thing("Chair", chair(), placed(yaw=0.4)), thing("Table", table(), placed(y=-0.6))], np.eye(4)
    )
    centres = random.uniform((-1, -1.5, 0), (1, 0.5, 1.2), (5, 40, 1, 3)) + random.normal(0, 0.08, (5, 40, 9, 3))
    radii = random.uniform(0.01, 0.08, 9)
    each = obstacles.nearest(centres, 5.0)
    gaps = each.distances - radii
    nearest = np.take_along_axis(each.obstacles, gaps.argmin(axis=2)[..., None], axis=2)[..., 0]
    found = obstacles.least_gaps(centres, radii, reach)
    np.testing.assert_allclose(found.distances, np.minimum(gaps.min(axis=2), reach), atol=1e-6)
    np.testing.assert_array_equal(found.obstacles, np.where(gaps.min(axis=2) < reach, nearest, NOTHING))
    assert set(found.obstacles.ravel()) == {NOTHING, 0, 1}
    assert obstacles.least_gaps(centres[:, :, :0], radii[:0], reach).distances == pytest.approx(reach)
