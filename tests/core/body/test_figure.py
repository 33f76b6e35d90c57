"""The mannequin's surface."""

import pytest
from scipy.spatial import ConvexHull

from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.figure import figure_of


@pytest.mark.parametrize("count", [12, 35, 140, 420])
def test_a_segments_faces_are_the_hull_of_its_normals(count):
    figure = figure_of(load_skeleton(), count)
    own = figure.faces[figure.faces.max(axis=1) < count]
    assert sorted(map(sorted, own.tolist())) == sorted(
        map(sorted, ConvexHull(figure.normals[:count]).simplices.tolist())
    )
