"""Remembered nearest points and the kernels' own trigonometry, against the exact trees and NumPy."""

import numpy as np
import pytest
import trimesh
import warp as wp
from scipy.spatial.transform import Rotation

from problems import SOMA
from smart_sockets import Mesh, SceneObject
from smart_sockets.core.base.compute import KERNEL_OPTIONS, download, empty, upload
from smart_sockets.core.body.angles import hinges_of, poses_at
from smart_sockets.core.body.ik import PoseBatch
from smart_sockets.core.body.rig import rig_of
from smart_sockets.core.body.trigonometry import arctan2, cos_sin
from smart_sockets.core.scene.near_points import Estimate, Sample, estimated_surface, samples_for
from smart_sockets.core.scene.obstacles import Instance, Obstacles
from smart_sockets.core.solver.checks.surfaces import Penetration
from smart_sockets.core.solver.limits import Limits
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


@wp.kernel
def _estimate(
    instances: wp.array[Instance],
    samples: wp.array[Sample],
    points: wp.array[wp.vec3],
    reach: float,
    estimates: wp.array[Estimate],
):
    i = wp.tid()
    estimates[i] = estimated_surface(instances, samples, points[i], reach)


def estimated(obstacles, points, reach):
    """The distances, and the least and the most that each can be."""
    found = empty((len(points),), Estimate, "cpu")
    inputs = [obstacles.instances, samples_for("cpu", is_exact=False), upload(points, wp.vec3, "cpu"), reach, found]
    wp.launch(_estimate, len(points), inputs, device="cpu")
    rows = download(found)
    return np.minimum([rows["hit"]["distance"], rows["least"], rows["most"]], reach)


@pytest.mark.parametrize("seed", range(3))
def test_an_estimate_is_close_and_its_bounds_hold_the_truth(seed):
    objects, random = clutter(seed), np.random.default_rng(seed)
    obstacles = Obstacles(objects, np.eye(4))
    points = random.uniform(-0.17, 0.17, (20_000, 3))
    distances, least, most = estimated(obstacles, points, 0.1)
    exact = obstacles.nearest(points, 0.1).distances
    assert exact[:200] == pytest.approx(np.minimum(brute_force_distances(objects, points[:200]), 0.1), abs=1e-6)
    assert (least - 1e-6 <= exact).all() and (exact <= most + 1e-6).all()
    errors = np.abs(distances - exact)
    assert errors.mean() < 0.0005 and 0 < np.percentile(errors, 99) < 0.005


def test_an_estimate_does_not_depend_on_what_was_asked_before():
    obstacles = Obstacles([thing("Chair", chair())], np.eye(4))
    random = np.random.default_rng(0)
    points = random.uniform((-0.3, -0.3, 0.3), (0.3, 0.3, 0.6), (3000, 3))
    first = estimated(obstacles, points, 0.1)
    estimated(Obstacles(clutter(0), np.eye(4)), points, 0.1)
    estimated(obstacles, random.uniform(-0.5, 1, (100_000, 3)), 0.03)  # more than the table holds
    estimated(obstacles, points, 0.02)
    np.testing.assert_allclose(estimated(obstacles, points[::-1], 0.1)[:, ::-1], first, atol=1e-6)


def test_points_beyond_the_cells_are_exact():
    obstacles = Obstacles([thing("Chair", chair(), placed(10.24))], np.eye(4))
    points = np.random.default_rng(0).uniform((9.9, -0.3, 0.3), (10.5, 0.3, 0.6), (300, 3))
    estimated(obstacles, points - (10.24, 0, 0), 0.1)
    assert estimated(obstacles, points, 0.1)[0] == pytest.approx(obstacles.nearest(points, 0.1).distances, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_a_verdict_on_a_depth_and_any_depth_past_the_limit_are_exact(seed):
    random = np.random.default_rng(seed)
    rig = rig_of(SOMA, "cpu")
    poses = poses_at(SOMA, hinges_of(SOMA).relaxed + random.normal(0, 0.3, (600, len(SOMA.joints), 3)))
    positions = poses.positions + random.uniform(-0.5, 0.5, (len(poses), 1, 3))
    check = Penetration(rig, Obstacles(clutter(seed), np.eye(4)), Limits(), with_floor=False)
    depths = []
    for is_exact in (False, True):
        batch = PoseBatch(rig, len(poses), is_exact)
        batch.load(poses.global_rotations, positions)
        depths.append(check.measure(batch).values)
    rough, exact = depths
    fails = exact > [criterion.limit for criterion in check.criteria]
    assert 100 < fails.sum() < (exact > 0).sum() - 50
    np.testing.assert_array_equal(rough > [criterion.limit for criterion in check.criteria], fails)
    assert rough[fails] == pytest.approx(exact[fails], abs=1e-5)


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
