"""Each operation on a grid gives what SciPy's does."""

import numpy as np
import pytest
import warp as wp
from scipy import ndimage

from smart_sockets.core.base.curves import runs
from smart_sockets.core.base.host_launch import launch_on_host
from smart_sockets.core.scene import rasters

SHAPES = [(1, 1), (1, 9), (7, 1), (2, 3), (23, 31), (64, 40)]


def masks(shapes=SHAPES):
    random = np.random.default_rng(0)
    for shape in shapes:
        for share in (0.0, 0.02, 0.4, 0.6, 0.97, 1.0):
            cells = random.random(shape) < share
            yield cells
            yield cells.T[::-1]


@pytest.mark.parametrize("window", [1, 2, 3, 6, 19, (1, 5), (4, 1)])
@pytest.mark.parametrize("outside", [None, 0.0, 1.0])
def test_box_filters(window, outside):
    edge = {} if outside is None else {"mode": "constant", "cval": outside}
    pairs = {
        rasters.highest: ndimage.maximum_filter,
        rasters.lowest: ndimage.minimum_filter,
        rasters.closed: ndimage.grey_closing,
        rasters.opened: ndimage.grey_opening,
    }
    heights = np.random.default_rng(0).normal(size=(23, 31))
    for values in (heights, heights[:12, ::2].T, heights > 1, heights > -1):
        for ours, theirs in pairs.items():
            found = ours(values, window, outside)
            assert found.dtype == values.dtype and not np.shares_memory(found, values)
            assert np.array_equal(found, theirs(values, size=window, **edge))


def test_box_filters_on_one_axis_and_on_three():
    block = np.random.default_rng(0).normal(size=(5, 6, 7))
    assert np.array_equal(rasters.highest(block, (1, 1, 3)), ndimage.maximum_filter1d(block, 3, axis=2))
    assert np.array_equal(
        rasters.lowest(block[0, 0], 17, 0.0), ndimage.minimum_filter(block[0, 0], 17, mode="constant")
    )


def test_patches_are_numbered_alike():
    for cells in masks([*SHAPES, (30,), (6, 7, 8)]):
        labels, count = rasters.labelled(cells)
        expected, expected_count = ndimage.label(cells)
        assert count == expected_count and np.array_equal(labels, expected)
    for cells in masks():
        assert np.array_equal(rasters.labelled(cells, by_corners=True)[0], ndimage.label(cells, np.ones((3, 3)))[0])
    with pytest.raises(ValueError, match="plane"):
        rasters.labelled(np.ones((2, 2, 2), bool), by_corners=True)


def test_the_runs_of_a_row():
    for cells in masks([(1,), (30,)]):
        parts = ndimage.find_objects(ndimage.label(cells)[0])
        assert runs(cells) == [(part.start, part.stop - 1) for (part,) in parts]


def test_growing_shrinking_and_filling():
    for cells in masks():
        seeds = cells & (np.random.default_rng(1).random(cells.shape) < 0.05)
        assert np.array_equal(rasters.grown(cells), ndimage.binary_dilation(cells))
        assert np.array_equal(rasters.shrunk(cells), ndimage.binary_erosion(cells))
        assert np.array_equal(rasters.filled(cells), ndimage.binary_fill_holes(cells))
        assert np.array_equal(rasters.reached(seeds, cells), ndimage.binary_propagation(seeds, mask=cells))


def test_distances_are_exact():
    for cells in masks():
        expected = ndimage.distance_transform_edt(~cells) if cells.any() else np.full(cells.shape, np.inf)
        assert np.array_equal(rasters.distances_to(cells), expected)


@pytest.mark.parametrize("shape", SHAPES)
def test_sampling(shape):
    random = np.random.default_rng(0)
    values = random.normal(size=shape)
    cells = random.uniform(-1.5, np.add(shape, 0.5), (4, 50, 2))
    cells[0] = cells[0].round()
    spots = np.moveaxis(cells, -1, 0)
    assert np.allclose(rasters.sampled(values, cells), ndimage.map_coordinates(values, spots, order=1, mode="nearest"))
    assert np.allclose(rasters.sampled(values, cells, 7.0), ndimage.map_coordinates(values, spots, order=1, cval=7.0))
    assert rasters.sampled(values, np.zeros((0, 2))).shape == (0,)


@wp.kernel
def _scale(vectors: wp.array[wp.vec3d], factor: wp.float64):
    vectors[wp.tid()] = vectors[wp.tid()] * factor


def test_a_launch_on_the_host_writes_in_place_and_refuses_other_layouts():
    vectors = np.ones((4, 3))
    launch_on_host(_scale, 2, vectors[::2], 3.0)
    assert vectors[:, 0].tolist() == [3, 1, 3, 1]
    for wrong in (np.ones((4, 3), np.float32), np.ones((4, 2)), np.ones(3), np.ones((3, 4)).T):
        with pytest.raises(TypeError):
            launch_on_host(_scale, 1, wrong, 3.0)
