"""The distance field and the kernels' own trigonometry, against the exact trees and NumPy."""

import numpy as np
import pytest
import trimesh
import warp as wp
from scipy.spatial.transform import Rotation

from smart_sockets import Mesh, SceneObject
from smart_sockets.core.base.compute import KERNEL_OPTIONS, download
from smart_sockets.core.body.trigonometry import arctan2, cos_sin
from smart_sockets.core.scene.distance_field import ERROR, DistanceField
from smart_sockets.core.scene.obstacles import Obstacles
from support import brute_force_distances, chair, placed, thing

wp.set_module_options(KERNEL_OPTIONS)


def clutter(seed):
    """Slats, a ball, and loose slivers, which put many cells between two surfaces."""
    random, ball = np.random.default_rng(seed), trimesh.creation.icosphere(2, 0.04)
    slats = [((x, -0.1, 0.0), (x + 0.013, 0.1, 0.004)) for x in np.arange(-0.1, 0.1, 0.031)]
    slivers = random.uniform(-0.1, 0.1, (12, 1, 3)) + random.normal(0, (0.03, 0.003, 0.01), (12, 3, 3))
    turned = np.eye(4)
    turned[:3, :3] = Rotation.random(random_state=random).as_matrix()
    return [
        thing("Slats", slats, turned),
        SceneObject("Ball", Mesh(ball.vertices, ball.faces), placed(0.03, 0.0, 0.06)),
        SceneObject("Slivers", Mesh(slivers, np.arange(36))),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_filled_field_is_within_its_error_of_brute_force(seed):
    objects, random = clutter(seed), np.random.default_rng(seed)
    obstacles = Obstacles(objects, np.eye(4))
    field = DistanceField(obstacles, [-0.15] * 3, [0.15] * 3, most_places=20_000)
    points = random.uniform(-0.17, 0.17, (20_000, 3))
    for _ in range(8):
        hits = field.nearest(points, 0.1)
    errors = np.abs(hits.distances - obstacles.nearest(points, 0.1).distances)
    assert 0 < errors.max() < ERROR and errors.mean() < 0.0005
    assert hits.distances[:200] == pytest.approx(
        np.minimum(brute_force_distances(objects, points[:200]), 0.1), abs=ERROR
    )


def test_a_field_with_no_room_left_asks_the_trees():
    obstacles = Obstacles([thing("Chair", chair())], np.eye(4))
    field = DistanceField(obstacles, (-0.4, -0.4, 0), (0.4, 0.4, 1), most_places=3)
    points = np.random.default_rng(0).uniform((-0.3, -0.3, 0.3), (0.3, 0.3, 0.6), (3000, 3))
    for _ in range(8):
        hits = field.nearest(points, 0.1)
    assert download(field.field.used)[0] == 3
    assert hits.distances == pytest.approx(obstacles.nearest(points, 0.1).distances, abs=ERROR)


@wp.kernel
def _trigonometry(angles: wp.array[float], radii: wp.array[float], out: wp.array[wp.vec3]):
    i = wp.tid()
    pair = cos_sin(angles[i])
    out[i] = wp.vec3(pair[0], pair[1], arctan2(radii[i] * wp.sin(angles[i]), radii[i] * wp.cos(angles[i])))


def test_the_polynomials_are_good_to_single_precision():
    angles = np.linspace(-9, 9, 20_001).astype(np.float32)
    radii, out = np.geomspace(1e-6, 1e3, len(angles)), wp.zeros(len(angles), dtype=wp.vec3, device="cpu")
    wp.launch(
        _trigonometry,
        len(angles),
        [*(wp.array(a, dtype=float, device="cpu") for a in (angles, radii)), out],
        device="cpu",
    )
    exact = np.c_[np.cos(angles), np.sin(angles), np.arctan2(np.sin(angles), np.cos(angles))]
    assert np.abs(out.numpy() - exact).max() < 2e-6
