"""Routes: the floor that they keep to, where they start, and what is said when there is none."""

import numpy as np
import pytest

from smart_sockets import ObjectSocket, Overrides, Reason, Settings, Slot, plan_scene
from smart_sockets.core.actions.situation import Situation
from smart_sockets.core.actions.standing import spots_with_room
from smart_sockets.core.base.coordinates import stance_to_world, transform_points
from smart_sockets.core.scene.open_ground import is_open_ground
from smart_sockets.core.scene.routes import SHORTEST_ROUTE, Bulk, distances_along
from smart_sockets.core.scene.surroundings import Surroundings
from smart_sockets.core.solver.approach import Approach
from support import chair, placed, scene_of, slab, sofa, thing

GOAL = np.array([[0.0, -0.5, 0.0]])


def walk(scene, start=None, bulk=None):
    """To the spot in front of a seat at the origin."""
    approach = Approach(Surroundings(scene), stance_to_world((0, 0, 0), (0, -1, 0)), 1.8, bulk)
    return approach.walk(GOAL, start, SHORTEST_ROUTE)


def test_a_wide_walker_is_not_told_to_carry_less():
    reason = walk(two_halves(0.7, 0.1, placed()), (0, -3.7), Bulk(half_width=0.5, bottom=0.8, is_the_walker=True))
    assert (reason.code, reason.value) == ("narrow_gap", pytest.approx(0.7, abs=0.012))


def floor_around(x0, y0, x1, y1, half=5.0):
    rectangles = [(-half, -half, x0, half), (x1, -half, half, half), (x0, -half, x1, y0), (x0, y1, x1, half)]
    return [((a, b, -0.1), (c, d, 0)) for a, b, c, d in rectangles]


def walls(x0, y0, x1, y1, doorway=0.0, height=2.5):
    """Around a rectangle, with a doorway at x = 0 in its lowest side."""
    rectangles = [
        (x0 - 0.1, y0, x0, y1),
        (x1, y0, x1 + 0.1, y1),
        (x0 - 0.1, y1, x1 + 0.1, y1 + 0.1),
        (x0 - 0.1, y0 - 0.1, -doorway / 2, y0),
        (doorway / 2, y0 - 0.1, x1 + 0.1, y0),
    ]
    return [((a, b, 0), (c, d, height)) for a, b, c, d in rectangles]


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ({}, True),
        ({"Rug": [((-1.5, -1.5, -0.01), (1.5, 0.5, 0))]}, True),
        ({"Walls": walls(-3, -3, 3, 3)}, True),
        ({"Block": [((-2, 0.4, 0), (2, 4.4, 3))]}, True),
        ({"Floor": slab(5)}, False),
        ({"Room": slab(5) + walls(-2.4, -2.4, 2.4, 2.4)}, False),
        ({"Floor": slab(2.6), "Walls": walls(-1.2, -1.2, 1.2, 1.2, doorway=0.8)}, False),
        ({"Floor": floor_around(-0.4, -1.2, 0.4, -0.6, half=1.7)}, False),
        ({"Platform": slab(2), "Floor": slab(8, top=-0.1)}, False),
    ],
    ids=["nothing", "rug", "walls", "block", "slab", "one mesh", "small room", "hole", "platform"],
)
def test_open_ground_is_assumed_only_where_no_real_floor_is_modelled(others, expected):
    assert is_open_ground(scene_of(Sofa=sofa(), **others), 0.0) is expected


def test_a_route_goes_round_a_stairwell_and_never_over_a_trench():
    path = walk(scene_of(Floor=floor_around(-1, -3.2, 1, -1.6)), (0, -4.5))
    beside_the_hole = path[(path[:, 1] > -3.2) & (path[:, 1] < -1.6)]
    assert np.abs(beside_the_hole[:, 0]).min() > 1.15
    reason = walk(scene_of(Floor=[((-5, -1.6, -0.1), (5, 3, 0)), ((-5, -6, -0.1), (5, -3.2, 0))]), (0, -4.5))
    assert (reason.code, reason.obstacle) == ("no_route", None)
    assert "the floor's edge" in reason.sentence
    assert reason.point_world[1] == pytest.approx(-3.35, abs=0.1)


def test_a_start_beyond_a_real_floor_is_refused_but_not_beyond_a_rug():
    assert walk(scene_of(Floor=slab(5)), (0, -4)).code == "start_off_floor"
    assert not isinstance(walk(scene_of(Rug=[((-1, -1.5, -0.01), (1, 0.5, 0))]), (0, -4)), Reason)


def test_nobody_sits_or_stands_with_their_feet_over_a_hole():
    scene = scene_of(Chair=chair(), Floor=floor_around(-1.2, -2, 1.2, -0.22))
    (result,) = plan_scene(scene, object_name="Chair").slots
    assert not result.accepted
    assert "no floor under the" in result.reasons[0].sentence
    situation = Situation(scene, result.slot, Settings())
    obstacles = situation.surroundings.around(stance_to_world((0, 0, 0), (0, -1, 0)), 3.0)
    spots_stance = np.array([(0, 0, 0.6), (0, 0, 2.3)])
    np.testing.assert_allclose(spots_with_room(situation, obstacles, spots_stance), [(0, -2.3, 0)], atol=1e-9)
    assert spots_with_room(situation, obstacles, spots_stance[:1]).code == "no_floor"


def test_an_ignored_floor_still_bears():
    sockets = {"seat_center": ObjectSocket((0, 0.03, 0.45), (0, -1, 0))}
    slot = Slot("sit", "Chair", "slot0", sockets, overrides=Overrides(ignored_obstacles=("Floor",)))
    assert plan_scene(scene_of(Chair=chair(), Floor=slab()), Settings(), slots=[slot]).accepted


def test_a_walk_starts_nearer_in_a_small_room_but_not_in_a_pocket():
    path = walk(scene_of(Chair=chair(), Floor=slab(), Walls=walls(-0.8, -1.3, 0.8, 0.3)))
    assert distances_along(path)[-1] >= SHORTEST_ROUTE
    assert (np.abs(path[:, 0]) < 0.62).all() and (path[:, 1] > -1.12).all()
    reason = walk(scene_of(Chair=chair(), Floor=slab(), Boxes=walls(-0.3, -1.5, 0.3, 0.3, height=0.6)))
    assert (reason.code, reason.obstacle) == ("no_route", "Boxes")


@pytest.mark.parametrize(
    ("name", "stop", "others"),
    [
        ("Door", -2.2, {"Door": [((-0.45, -2.07, 0), (0.45, -2.03, 2))]}),
        ("Chest", -2.85, {"Chest": [((-0.6, -2.7, 0), (0.6, -2.1, 0.8))]}),
        (
            "Door",
            -2.2,
            {"Door": [((-0.45, -2.07, 0), (0.45, -2.03, 2))], "Handle": [((-0.4, -2.1, 1), (0.4, -2.07, 1.03))]},
        ),
    ],
)
def test_what_closes_the_way_is_named_with_where_the_walk_stops(name, stop, others):
    vase = [((1, -1, 0), (1.2, -0.8, 0.5))]
    scene = scene_of(Floor=slab(10), Walls=walls(-2, -2, 2, 2, doorway=0.9), Vase=vase, **others)
    reason = walk(scene, (3, -4))
    assert (reason.code, reason.obstacle, reason.key) == ("no_route", name, "no_route:")
    assert reason.sentence == f"No way leads in from the start point: it is closed off by {name}"
    assert reason.point_world[1] == pytest.approx(stop, abs=0.1)
    assert abs(reason.point_world[0]) < 0.8


def two_halves(gap, thickness, matrix):
    """A room that a partition divides, 2 m from the origin."""
    partition = [((-3, -2 - thickness, 0), (0, -2, 2)), ((gap, -2 - thickness, 0), (3, -2, 2))]
    return scene_of(thing("Partition", partition, matrix), thing("Walls", walls(-3, -4.5, 3, 2), matrix))


@pytest.mark.parametrize("seed", range(24))
def test_a_suggested_gap_once_made_is_enough(seed):
    random = np.random.default_rng(seed)
    bulk = Bulk(half_width=random.uniform(0.25, 0.45), bottom=0.8) if seed % 2 else None
    gap = random.uniform(0.52, 2 * bulk.half_width + 0.04) if bulk else random.uniform(0.24, 0.39)
    thickness = random.choice([0.02, 0.1, 0.7])
    matrix = placed(*random.uniform(-0.3, 0.3, 2), yaw=random.uniform(0, 2 * np.pi) if seed % 3 else 0.0)
    start = tuple(transform_points(matrix, (random.uniform(-2, 2), -3.7, 0))[:2])
    reason = walk(two_halves(gap, thickness, matrix), start, bulk)
    assert (reason.code, reason.obstacle) == ("carry_gap" if bulk else "narrow_gap", "Partition")
    assert reason.value == pytest.approx(gap, abs=0.012)
    assert not isinstance(walk(two_halves(gap + reason.limit - reason.value, thickness, matrix), start, bulk), Reason)
