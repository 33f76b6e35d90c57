from itertools import combinations

import numpy as np
import pytest

from smart_sockets import Mesh, SceneObject, find_slots, read_scene
from support import SHARED, chair, legs, load, needs_shared, placed, scene_of, slab, sofa, table, thing


def seats_on(bounds, yaw=0.6, name="Object"):
    """Centres and fronts in the furniture's own axes, found with the turn baked in so that axes give nothing away."""
    turned = thing(name, bounds, placed(yaw=yaw))
    proposals = find_slots(scene_of(SceneObject(name, Mesh(turned.vertices_world(), turned.mesh.faces))))
    centres = [slot.sockets["seat_center"].to_world(placed(yaw=-yaw)) for slot in proposals.slots]
    return np.array([c.position for c in centres]), np.array([c.front for c in centres]), proposals


@pytest.mark.parametrize("yaw", np.random.default_rng(5).uniform(0, 7, 5))
def test_a_chair_is_used_from_its_front_only(yaw):
    centres, fronts, proposals = seats_on(chair(), yaw)
    np.testing.assert_allclose(centres, [(0, 0.04, 0.45)], atol=0.035)
    np.testing.assert_allclose(fronts, [(0, -1, 0)], atol=0.04)
    assert not proposals.slots[0].alternatives


@pytest.mark.parametrize(("inner", "count"), [(0.6, 1), (1.0, 1), (1.15, 2), (1.7, 3), (2.3, 4)])
def test_a_sofa_gets_a_slot_for_every_55_cm(inner, count):
    centres, fronts, _ = seats_on(sofa(inner))
    np.testing.assert_allclose(np.sort(centres[:, 0]), (np.arange(count) + 0.5) * inner / count - inner / 2, atol=0.04)
    np.testing.assert_allclose(fronts, [(0, -1, 0)] * count, atol=0.04)


@pytest.mark.parametrize("shape", [{"arm_height": 0.9, "back_height": 0.7}, {"arm_height": 0.56, "arm_width": 0.34}])
def test_arms_are_neither_backs_nor_seats(shape):
    centres, fronts, _ = seats_on(sofa(0.7, **shape))
    np.testing.assert_allclose(centres[:, ::2], [(0, 0.43)], atol=0.03)
    np.testing.assert_allclose(fronts, [(0, -1, 0)], atol=0.04)


def test_slots_keep_clear_of_a_pillow():
    centres, _, _ = seats_on([*sofa(1.7), ((0.45, -0.3, 0.43), (0.85, 0.17, 0.75))])
    assert len(centres) == 2
    assert centres[:, 0].max() < 0.45 - 0.17


def test_both_wings_of_an_l_are_used():
    corner = [((0, 0, 0), (2.2, 0.55, 0.42)), ((1.65, -1.4, 0), (2.2, 0, 0.42))]
    backs = [((0, 0.55, 0), (2.4, 0.75, 0.85)), ((2.2, -1.4, 0), (2.4, 0.55, 0.85))]
    centres, fronts, _ = seats_on(corner + backs)
    assert {tuple(front) for front in fronts.round().astype(int).tolist()} == {(0, -1, 0), (-1, 0, 0)}
    assert len(centres) >= 4
    assert min(np.linalg.norm(a - b) for a, b in combinations(centres, 2)) > 0.47


def test_a_slatted_bench_offers_its_far_side():
    slats = [((-0.6, y, 0.42), (0.6, y + 0.05, 0.45)) for y in np.arange(-0.2, 0.2, 0.085)]
    centres, fronts, proposals = seats_on(slats + legs(1.2, 0.4, 0.42))
    np.testing.assert_allclose(centres[:, 2], [0.45, 0.45], atol=0.005)
    np.testing.assert_allclose(np.abs(fronts[:, 1]), 1, atol=0.01)
    for slot in proposals.slots:
        (other,) = slot.alternatives
        assert np.dot(other["seat_center"].front, slot.sockets["seat_center"].front) < -0.99
        assert slot.confidence < 0.7


LEAVES = [
    (p, p + np.array([0.05, 0.05, 0.002]))
    for p in np.random.default_rng(6).uniform((-0.2, -0.2, 0.45), (0.2, 0.2, 0.5), (150, 3))
]
BIN = [((x, -0.2, 0), (x + 0.01, 0.2, 0.45)) for x in (-0.2, 0.19)] + [
    ((-0.2, y, 0), (0.2, y + 0.01, 0.45)) for y in (-0.2, 0.19)
]


@pytest.mark.parametrize(
    "bounds",
    [
        table(),
        table(0.7, 0.7, 0.64),
        [((-0.2, -0.2, 0), (0.2, 0.2, 0.8))],
        [((-0.5, -0.3, 0), (0.5, 0.3, 2.0))],
        [*table(), ((0.7, -0.3, 0), (1.2, 0.3, 0.5))],
        [*LEAVES, ((-0.02, -0.02, 0), (0.02, 0.02, 0.45))],
        BIN,
    ],
    ids=["table", "side table", "cabinet", "wardrobe", "desk with drawers", "bush", "bin"],
)
def test_things_that_nobody_sits_on_are_refused_with_a_reason(bounds):
    proposals = seats_on(bounds)[2]
    assert not proposals.slots
    assert proposals.refusals["Object"]
    assert not proposals.warnings


def test_a_name_only_tips_a_doubtful_case():
    assert seats_on(table(1.2, 0.5, 0.44), name="Object")[2].slots
    assert not seats_on(table(1.2, 0.5, 0.44), name="CoffeeTable.001")[2].slots
    assert seats_on(chair(), name="Table")[2].slots


def test_seats_are_found_in_a_room_that_is_one_closed_mesh():
    shell = [((-3, -3, 0), (3, 3, 2.6))]
    centres, fronts, _ = seats_on(shell + [(np.add(low, (1, 1, 0)), np.add(high, (1, 1, 0))) for low, high in chair()])
    np.testing.assert_allclose(centres, [(1, 1.04, 0.45)], atol=0.04)
    np.testing.assert_allclose(fronts, [(0, -1, 0)], atol=0.06)


def test_a_chair_of_many_objects_gets_its_socket_on_their_parent():
    parts = [thing(f"Part{i}", [box], parent="Seating") for i, box in enumerate(chair())]
    (slot,) = find_slots(scene_of(SceneObject("Seating"), *parts, Floor=slab())).slots
    assert slot.id == "sit:Seating:slot0"
    np.testing.assert_allclose(slot.sockets["seat_center"].front, (0, -1, 0), atol=0.04)


@pytest.mark.parametrize(("size", "factor"), [(100, "0.01"), (50, "0.02"), (0.22, "4.55"), (0.01, "100")])
def test_a_chair_of_the_wrong_size_gets_a_warning_with_the_factor(size, factor):
    proposals = find_slots(scene_of(thing("Object", chair(), placed(scale=(size,) * 3))))
    assert not proposals.slots
    assert f"--scale {factor})" in proposals.warnings[0]


@needs_shared
def test_real_furniture_against_its_labels():
    for model in load(SHARED / "furniture" / "index.json")["models"]:
        if model.get("ordinary_sit") or model["kind"] == "non_seat":
            (item,) = read_scene(SHARED / "furniture" / model["file"]).solids
            slots = find_slots(scene_of(SceneObject("Object", item.mesh, item.object_to_world))).slots
            assert len(slots) >= (model["min_slots"] or 1) if model.get("ordinary_sit") else not slots, model["file"]
            for centre in (slot.sockets["seat_center"].to_world(item.object_to_world) for slot in slots):
                assert centre.position[2] == pytest.approx(model["seat_height"], abs=0.04), model["file"]
                if model["front"] and "L-shaped" not in model.get("note", ""):
                    assert centre.front[1] < -0.99, model["file"]
