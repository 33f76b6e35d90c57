"""The turn from one direction to another, against SciPy's."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from smart_sockets.core.base.rotations import shortest_turn


def test_it_is_the_turn_that_scipy_finds():
    starts, ends = np.random.default_rng(0).normal(size=(2, 20, 3))
    theirs = [Rotation.align_vectors(end, start)[0].as_matrix() for start, end in zip(starts, ends, strict=True)]
    assert shortest_turn(starts, ends) == pytest.approx(np.array(theirs))


def test_opposite_directions_take_half_a_turn_and_no_direction_takes_none():
    for start in np.array([(0.0, 0.0, 2.0), (1.0, -2.0, 3.0)]):
        assert shortest_turn(start, -3 * start) @ start == pytest.approx(-start)
        assert shortest_turn(start, start) == pytest.approx(np.eye(3))
        assert shortest_turn(np.zeros(3), start) == pytest.approx(np.eye(3))
