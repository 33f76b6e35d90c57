"""Rotations and filters of frames, against SciPy's."""

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.transform import Rotation

from smart_sockets.core.base import curves, rotations

HALF_TURNS = Rotation.from_rotvec((np.pi - 1e-7) * np.array([(1, 0, 0), (0, 0.6, 0.8), (0, 0, -1)]))
TURNS = Rotation.concatenate(
    [Rotation.random(200, random_state=0), HALF_TURNS, Rotation.from_rotvec([(0, 0, 0), (1e-9, 0, 0)])]
)


def test_conversions_agree_with_scipys():
    matrices = TURNS.as_matrix()
    wxyz = np.roll(Rotation.from_matrix(matrices).as_quat(), 1, axis=1)
    assert rotations.quaternions_of(matrices) == pytest.approx(wxyz, abs=1e-12)
    assert rotations.vectors_of(matrices) == pytest.approx(TURNS.as_rotvec(), abs=1e-12)
    assert rotations.from_vectors(TURNS.as_rotvec()) == pytest.approx(matrices, abs=1e-12)
    assert rotations.from_quaternions(-3 * wxyz) == pytest.approx(matrices, abs=1e-12)
    angles = TURNS[:200].as_euler("YXZ")
    assert rotations.yaw_pitch_roll(matrices[:200]) == pytest.approx(angles, abs=1e-9)
    assert rotations.from_yaw_pitch_roll(angles) == pytest.approx(matrices[:200], abs=1e-12)


def test_stacks_of_any_shape_and_single_precision_are_converted():
    matrices = TURNS[:200].as_matrix().astype(np.float32).reshape(10, 20, 3, 3)
    assert rotations.from_vectors(rotations.vectors_of(matrices)) == pytest.approx(matrices, abs=1e-6)
    assert rotations.vectors_of(matrices[0, 0]).shape == (3,)
    assert rotations.vectors_of(matrices[:0]).shape == (0, 20, 3)


@pytest.mark.parametrize("count", [1, 2, 9, 60])
def test_filters_agree_with_scipys(count):
    values = np.random.default_rng(count).normal(size=(count, 2))
    for edge, mode in (("edge", "nearest"), ("symmetric", "reflect")):
        assert curves.blurred(values, 2.5, edge) == pytest.approx(ndimage.gaussian_filter1d(values, 2.5, 0, mode=mode))
    for width in (3, 6, 7):
        assert curves.running_max(values, width) == pytest.approx(ndimage.maximum_filter1d(values, width, 0))
        assert curves.running_min(values, width) == pytest.approx(ndimage.minimum_filter1d(values, width, 0))
        assert curves.running_mean(values, width) == pytest.approx(ndimage.uniform_filter1d(values, width, 0))


@pytest.mark.parametrize(("is_periodic", "mode"), [(False, "nearest"), (True, "grid-wrap")])
def test_a_spline_agrees_with_scipys(is_periodic, mode):
    samples = np.random.default_rng(0).normal(size=17)
    places = np.linspace(0, 16 + is_periodic, 100)
    expected = ndimage.map_coordinates(samples, [places], mode=mode)
    assert curves.spline_at(tuple(samples), places, is_periodic) == pytest.approx(expected, abs=1e-6)


def test_the_shortest_turn_is_the_one_that_scipy_finds():
    starts, ends = np.random.default_rng(0).normal(size=(2, 20, 3))
    theirs = [Rotation.align_vectors(end, start)[0].as_matrix() for start, end in zip(starts, ends, strict=True)]
    assert rotations.shortest_turn(starts, ends) == pytest.approx(np.array(theirs))


def test_opposite_directions_take_half_a_turn_and_no_direction_takes_none():
    for start in np.array([(0.0, 0.0, 2.0), (1.0, -2.0, 3.0)]):
        assert rotations.shortest_turn(start, -3 * start) @ start == pytest.approx(-start)
        assert rotations.shortest_turn(start, start) == pytest.approx(np.eye(3))
        assert rotations.shortest_turn(np.zeros(3), start) == pytest.approx(np.eye(3))
