"""The pruned search for a nudge, against trying every one on every print."""

import numpy as np
import pytest

from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.plan import foot_room
from smart_sockets.core.plan.ground import Ground
from smart_sockets.core.plan.track import about_up
from smart_sockets.core.scene.boxes import boxes
from smart_sockets.core.scene.model import SceneObject
from smart_sockets.core.scene.obstacles import Obstacles

SOMA = load_skeleton("soma")


def posts(random):
    corners = random.uniform(-0.25, 0.25, (4, 3)) * (0.4, 0, 1)
    return Obstacles(
        [SceneObject("Posts", boxes(np.stack([corners, np.add(corners, (0.04, 0.5, 0.04))], 1)))], np.eye(4)
    )


def depths_on(prints, obstacles):
    spheres = foot_room._room_needed(SOMA, "left_foot")
    points = prints[:, None, :3] + np.einsum("nab,sb->nsa", about_up(prints[:, 3]), spheres[:, :3])
    return np.maximum(spheres[:, 3] - obstacles.nearest(points, 1.0).distances, 0.0).max(axis=1)


@pytest.mark.parametrize("seed", range(8))
def test_a_swing_takes_the_cheapest_of_all_nudges(seed):
    random = np.random.default_rng(seed)
    obstacles = posts(random)
    ahead = np.linspace(-0.3, 0.2, 9)
    prints = np.c_[0 * ahead, 0 * ahead + SOMA.ankle_height, ahead, random.uniform(-1, 1) + ahead]
    weights = np.sin(np.linspace(0.2, 2.9, 9))
    assert depths_on(prints, obstacles).max() > 0.012

    nudges, _ = foot_room._tables(SOMA, "left_foot", foot_room._OF_A_SWING, "cpu")
    swings = [Ground(prints[:, :3], prints[:, 3]).outward(nudge * weights[:, None]) for nudge in nudges]
    depths = np.array([depths_on(swing, obstacles) for swing in swings])
    costs = 25 * (depths.max(axis=1) + depths.mean(axis=1)) + np.linalg.norm(nudges * (1.3, 0, 1, 0.15), axis=1)
    found = foot_room.clear_swing(SOMA, "left_foot", prints, weights, obstacles)
    np.testing.assert_allclose(found, swings[costs.argmin()])


def test_a_print_leaves_a_post_and_stays_where_it_has_room():
    post = Obstacles([SceneObject("Post", boxes([(0.02, 0, 0.05), (0.06, 0.5, 0.09)]))], np.eye(4))
    wanted = np.array([0.0, SOMA.ankle_height, 0.0, 0.0])
    assert depths_on(wanted[None], post)[0] > 0.01
    found = foot_room.clear_print(SOMA, "left_foot", wanted, post)
    assert depths_on(found[None], post)[0] < 0.002 and np.linalg.norm(found[:3] - wanted[:3]) < 0.13
    away = np.add(wanted, (1, 0, 0, 0))
    np.testing.assert_array_equal(foot_room.clear_print(SOMA, "left_foot", away, post), away)
