"""A sofa's slots are in the middle of its cushions."""

from itertools import pairwise

import numpy as np
import pytest
import trimesh

from smart_sockets import Mesh, SceneObject, find_slots, read_scene
from support import SHARED, needs_shared, placed, scene_of, sofa, thing

YAW = 0.6


def frame(inner):
    return [((-inner / 2, -0.35, 0.05), (inner / 2, 0.17, 0.3)), *sofa(inner)[1:]]


def cushions(edges, gap=0.01, bottom=0.3):
    return [((a + gap / 2, -0.35, bottom), (b - gap / 2, 0.17, 0.43)) for a, b in pairwise(edges)]


def across(*parts):
    """Where the slots are along the sofa, found with it turned."""
    things = [thing(f"Part{number}", bounds, placed(yaw=YAW)) for number, bounds in enumerate(parts)]
    baked = [SceneObject(item.name, Mesh(item.vertices_world(), item.mesh.faces)) for item in things]
    slots = find_slots(scene_of(*baked)).slots
    return sorted(slot.sockets["seat_center"].to_world(placed(yaw=-YAW)).position[0] for slot in slots)


@pytest.mark.parametrize("gap", [0.0, 0.002, 0.03])
def test_two_cushions_seat_two_where_one_would_seat_three(gap):
    np.testing.assert_allclose(across(frame(1.7) + cushions([-0.85, 0, 0.85], gap)), [-0.425, 0.425], atol=0.025)


def test_cushions_may_be_objects_of_their_own():
    left, right = cushions([-0.85, 0, 0.85], gap=0.0)
    np.testing.assert_allclose(across(frame(1.7), [left], [right]), [-0.425, 0.425], atol=0.025)


@pytest.mark.parametrize(
    ("edges", "middles"),
    [
        ([-0.75, -0.25, 0.25, 0.75], [-0.5, 0.0, 0.5]),
        ([-0.95, -0.25, 0.95], [-0.6, 0.05, 0.65]),  # the wide one seats two
        ([-0.63, -0.21, 0.21, 0.63], [-0.42, 0.42]),  # neighbours would be too close
    ],
)
def test_each_cushion_seats_as_many_as_fit(edges, middles):
    np.testing.assert_allclose(across(frame(2 * edges[-1]) + cushions(edges)), middles, atol=0.03)


def test_a_pillow_does_not_push_anyone_onto_a_crack():
    pillow = [((0.3, -0.3, 0.43), (0.7, 0.17, 0.75))]
    np.testing.assert_allclose(across(frame(1.4) + cushions([-0.7, 0, 0.7]) + pillow), [-0.35], atol=0.03)


def upholstered(dips):
    """One unbroken seat, 1.7 m wide, whose top sinks by `dips(x, y)`."""
    x, y = np.meshgrid(np.linspace(-0.85, 0.85, 171), np.linspace(-0.35, 0.17, 53))
    corner = np.arange(x.size).reshape(x.shape)[:-1, :-1].ravel()
    faces = np.r_[np.c_[corner, corner + 1, corner + 171], np.c_[corner + 1, corner + 172, corner + 171]]
    top = Mesh(np.dstack([x, y, 0.43 - dips(x, y)]), faces)
    base = thing("Base", frame(1.7)).mesh
    whole = trimesh.util.concatenate([trimesh.Trimesh(one.vertices, one.faces) for one in (top, base)])
    slots = find_slots(scene_of(SceneObject("Sofa", Mesh(whole.vertices, whole.faces)))).slots
    return sorted(slot.sockets["seat_center"].position[0] for slot in slots)


def line(x, at=0.0, every=10.0):
    return np.exp(-((((x - at + every / 2) % every - every / 2) / 0.015) ** 2))


@pytest.mark.parametrize(
    ("dips", "middles"),
    [
        (lambda x, y: 0.03 * line(x), [-0.425, 0.425]),
        (lambda x, y: 0.04 * line(x) + 0.015 * line(x, at=0.14, every=0.28), [-0.425, 0.425]),
        (lambda x, y: 0.03 * line(x, every=0.45) * line(y, every=0.2), [-0.567, 0, 0.567]),
        (lambda x, y: 0.02 * line(x, every=0.2), [-0.567, 0, 0.567]),
        (lambda x, y: 0.006 * line(x), [-0.567, 0, 0.567]),
    ],
    ids=["a groove", "quilted cushions", "buttons", "ribs", "a seam"],
)
def test_only_a_deep_line_from_front_to_back_is_a_crack(dips, middles):
    np.testing.assert_allclose(upholstered(dips), middles, atol=0.03)


@needs_shared
@pytest.mark.parametrize(("name", "count"), [("scopia_leather-sofa", 2), ("blendswap-cc-by_sofa2", 3)])
def test_real_cushions_have_their_slots_in_the_middle(name, count):
    """These models' cushions are shells of their own, which trimesh tells apart."""
    scene = read_scene(SHARED / "furniture" / f"sofa__{name}.glb")
    (item,) = scene.solids
    shells = trimesh.Trimesh(item.vertices_world(), item.mesh.faces).split(only_watertight=False)
    slots = find_slots(scene).slots
    assert len(slots) == count
    for slot in slots:
        seat = np.array(slot.sockets["seat_center"].to_world(item.object_to_world).position)
        under = min(shells, key=lambda shell: trimesh.proximity.closest_point_naive(shell, [seat])[1][0])
        assert under.extents[0] < 1.0
        assert abs(under.bounds[:, 0].mean() - seat[0]) < 0.15 * under.extents[0]
