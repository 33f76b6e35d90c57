"""Where clicks put new sockets."""

from dataclasses import replace

import numpy as np
import pytest

from smart_sockets.addon.handles.picking import Ray, Surfaces, click_for
from smart_sockets.core.base.arrays import unit
from smart_sockets.core.interactions.catalogue import interaction_named
from smart_sockets.core.interactions.interaction import Follows
from smart_sockets.core.scene.surroundings import Surroundings
from support import bed, chair, scene_of, table

SIT = interaction_named("sit")
LEAN = replace(SIT, anchor=replace(SIT.anchor, follows=Follows.SIDE))
WALL = [((-3, 0.3, 0), (3, 0.45, 2.6))]
COUNTER = [((-1, -0.3, 0), (1, 0.3, 1.0))]
FLOOR = [((-4, -4, -0.1), (4, 4, 0))]


def ray_to(point, eye):
    return Ray(np.array(eye, float), unit(np.subtract(point, eye)))


def from_above(x, y):
    return ray_to((x, y, 0), (x, y, 900))


@pytest.mark.parametrize(
    ("action", "bounds", "spot", "front"),
    [
        ("sit", chair(), (0.15, 0.1), (0, -1, 0)),
        ("sit", table(), (0.55, 0.0), (1, 0, 0)),
        ("lie", bed(), (0.3, 0.2), (0, -1, 0)),
        ("place", table(), (0.55, 0.0), (-1, 0, 0)),
    ],
)
def test_a_click_faces_a_new_socket_the_natural_way(action, bounds, spot, front):
    click = click_for(interaction_named(action), scene_of(Thing=bounds), from_above(*spot))
    assert click.object_name == "Thing"
    np.testing.assert_allclose([*click.point_world[:2], *click.front_world], [*spot, *front], atol=0.05)


def test_a_click_beside_everything_adds_nothing():
    assert click_for(SIT, scene_of(Thing=chair()), from_above(3, 0)) is None


@pytest.mark.parametrize(
    ("aim", "name", "point", "front"),
    [
        ((2, 0.3, 1.4), "Wall", (2, 0.3, 1.4), (0, -1, 0)),
        ((0.4, -0.3, 0.7), "Counter", (0.4, -0.3, 0.7), (0, -1, 0)),
        ((1, 0.1, 0.7), "Counter", (1, 0.1, 0.7), (1, 0, 0)),
        ((0.2, -0.1, 1), "Counter", (0.2, -0.3, 1), (0, -1, 0)),
        ((0.9, -0.1, 1), "Counter", (1, -0.1, 1), (1, 0, 0)),
        ((0.1, 0.25, 1), "Counter", (0.1, -0.3, 1), (0, -1, 0)),  # the nearest edge is against the wall
    ],
)
def test_a_click_for_a_side_lands_on_an_upright_face_and_faces_out(aim, name, point, front):
    click = click_for(LEAN, scene_of(Wall=WALL, Counter=COUNTER, Floor=FLOOR), ray_to(aim, (4, -4, 3)))
    assert click.object_name == name
    np.testing.assert_allclose([click.point_world, click.front_world], [point, front], atol=0.005)


@pytest.mark.parametrize("aim", [(0, -2, 0), (3.8, -2, 0)])
def test_the_floor_has_no_side_to_click(aim):
    assert click_for(LEAN, scene_of(Counter=COUNTER, Floor=FLOOR), ray_to(aim, (4, -4, 3))) is None


@pytest.mark.parametrize("likely", [(0, 1, 0), (0, -1, 0), (1, 0, 0), (-1, 0, 0)])
def test_the_outside_of_a_face_is_told_without_a_ray(likely):
    counter = Surfaces(Surroundings(scene_of(Counter=COUNTER)), np.zeros(3))
    for point, outward in (((0.3, -0.3, 1), (0, -1, 0)), ((1, 0, 0.6), (1, 0, 0)), ((0.98, 0.3, 0.6), (0, 1, 0))):
        np.testing.assert_allclose(counter.outward_at(np.array(point), np.array(likely)), outward, atol=0.01)
    for off_the_faces in ((0, -0.5, 0.6), (0, 0, 1)):
        assert counter.outward_at(np.array(off_the_faces), np.array(likely)) is None
