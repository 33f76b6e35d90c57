"""Outlines, links and the index of boxes, each against SciPy or brute force."""

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull

from smart_sockets.core.base.errors import SmartSocketsError
from smart_sockets.core.base.input_limits import MAX_OBJECTS
from smart_sockets.core.base.ranks import median, percentile, percentile_of_rows
from smart_sockets.core.scene.box_index import BoxIndex
from smart_sockets.core.scene.footprints import Footprint
from smart_sockets.core.scene.links import equal_rows, linked_groups, touched_boxes, touching_boxes


def clouds():
    random = np.random.default_rng(0)
    angles = np.linspace(0, 2 * np.pi, 500)
    cells = 0.02 * np.argwhere(np.ones((9, 23)))
    for points in (
        random.normal(size=(3, 2)),
        random.normal(size=(2000, 2)),
        np.c_[np.cos(angles), np.sin(angles)],
        cells,
        cells[cells.sum(axis=1) < 0.45],
        cells * (1, 0.002),
    ):
        for angle, shift in ((0.0, 0.0), (np.pi / 2, 3.0), (0.4, -2.0), (2.0, 1e5)):
            turned = points @ np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))]) + shift
            yield random.permutation(np.r_[turned, turned])
            yield random.permutation(turned - shift).astype(np.float32).astype(float)


def test_an_outline_is_the_convex_hull_with_its_smallest_rectangle():
    for points in clouds():
        footprint = Footprint(points)
        centred = points - points[0]
        hull = ConvexHull(centred)
        across = np.ptp(centred @ hull.equations[:, :2].T, axis=0)
        along = np.ptp(centred @ (hull.equations[:, 1::-1] * (1, -1)).T, axis=0)
        yaw, size = footprint.rectangle
        axes = np.array([(np.cos(yaw), np.sin(yaw)), (-np.sin(yaw), np.cos(yaw))])
        assert footprint.area == pytest.approx(hull.volume, abs=1e-7)
        assert footprint.width == pytest.approx(across.min(), abs=1e-6)
        assert size.prod() == pytest.approx((across * along).min(), abs=1e-6)
        assert np.ptp(centred @ axes.T, axis=0) == pytest.approx(size, abs=1e-6)
        assert footprint.outside(points).max() < 1e-6 and footprint.outside(footprint.centre) < 0


@pytest.mark.parametrize("points", [[(1, 2)], [(1, 2)] * 3, [(0, 0), (0, 3)], [(0, 0), (1, 1), (3, 3), (2, 2)]])
def test_a_point_or_a_line_has_a_sliver_of_an_outline(points):
    points = np.array(points, float)
    footprint = Footprint(points)
    assert 0 < footprint.width < 1e-3 and footprint.area > 0
    assert footprint.length == pytest.approx(np.linalg.norm(np.ptp(points, axis=0)), abs=1e-3)
    assert footprint.centre == pytest.approx(points.mean(axis=0), abs=0.3)


def boxes_at_random(count):
    random = np.random.default_rng(count)
    lows = random.uniform(0, (20, 10, 2), (count, 3))
    return np.stack([lows, lows + random.exponential(0.6, (count, 3))], axis=1)


def test_a_heap_of_boxes_is_taken_up_to_the_limit_and_refused_past_it():
    heap = np.tile([[0.0, 0, 0], [1, 1, 1]], (MAX_OBJECTS, 1, 1))  # with more pairs than 32 bits count
    assert len(touching_boxes(heap[:2000], 0.02)) == 1_999_000
    for count in (2001, MAX_OBJECTS):
        with pytest.raises(SmartSocketsError, match="past the limit of 2,000,000 pairs"):
            touching_boxes(heap[:count], 0.02)


@pytest.mark.parametrize("count", [0, 1, 40, 1500])
def test_boxes_that_touch_and_their_groups(count):
    bounds = boxes_at_random(count)
    gaps = np.maximum(bounds[:, None, 0] - bounds[:, 1], bounds[:, 0] - bounds[:, None, 1]).max(axis=2)
    for within in (0.02, 1.0):
        pairs = touching_boxes(bounds, within)
        assert np.array_equal(pairs, np.argwhere(np.triu(gaps < within, 1)))
        _, groups = connected_components(coo_array((np.ones(len(pairs)), pairs.T), (count, count)))
        assert np.array_equal(linked_groups(count, pairs), groups)
        is_source = np.arange(count) % 50 == 0
        anything = np.ones(count, bool)
        spread = touched_boxes(bounds, is_source, anything, within, is_passed_on=True)
        assert np.array_equal(spread, np.isin(groups, groups[is_source]))
        is_odd = np.arange(count) % 2 == 1
        touched = touched_boxes(bounds, is_source, is_odd, within, is_passed_on=False)
        assert np.array_equal(touched, is_source | (is_odd & (gaps[is_source] <= within).any(axis=0)))


@pytest.mark.parametrize("count", [0, 40, 3001])
def test_the_index_finds_every_box_that_meets_one(count):
    bounds = boxes_at_random(count)
    index = BoxIndex(bounds)
    for low, high in [*boxes_at_random(50), (-np.inf, np.inf), (np.inf, np.inf)]:
        meets = ((bounds[:, 0] <= high) & (bounds[:, 1] >= low)).all(axis=1)
        assert np.array_equal(index.meeting(low, high), np.flatnonzero(meets))


@pytest.mark.parametrize("count", [1, 2, 9, 20])
def test_ranks_are_numpys(count):
    values = np.random.default_rng(0).normal(size=(3, count))
    assert median(values) == np.median(values)
    for percent in (0, 30, 75, 100):
        assert percentile(values, percent) == pytest.approx(np.percentile(values, percent))
        assert percentile_of_rows(values, percent) == pytest.approx(np.percentile(values, percent, axis=1))


@pytest.mark.parametrize("count", [0, 1, 5000])
def test_equal_rows_share_a_number(count):
    rows = np.random.default_rng(0).integers(-6, 6, (count, 3)) << 40
    firsts = {}
    assert equal_rows(rows).tolist() == [firsts.setdefault(tuple(row), len(firsts)) for row in rows]
