"""Unasked, only what a person could carry off is picked up."""

from dataclasses import replace

import pytest

from smart_sockets import Scene, find_slots, read_scene
from support import SHARED, legs, needs_shared, placed, scene_of, slab, table, thing

ROOM = {"Floor": slab(), "Wall": [((-4, 0.4, 0), (4, 0.5, 2.5))], "Ceiling": slab(top=2.6)}
SEAT = [((-0.22, -0.22, 0.42), (0.22, 0.22, 0.45))]
COUNTER_WITH_A_BASIN = [
    ((-1, -0.3, 0), (-0.25, 0.4, 0.9)),
    ((0.25, -0.3, 0), (1, 0.4, 0.9)),
    ((-0.25, -0.3, 0), (0.25, -0.2, 0.9)),
    ((-0.25, 0.2, 0), (0.25, 0.4, 0.9)),
    ((-0.25, -0.2, 0), (0.25, 0.2, 0.7)),
]
TAP = [((-0.02, 0.26, 0.9), (0.02, 0.3, 1.1)), ((-0.01, 0.1, 1.08), (0.01, 0.26, 1.1))]
RADIATOR = [((-0.2, 0.3, 0.12), (0.2, 0.4, 0.6))]


def found(yaw, **objects):
    scene = scene_of(*(thing(name, bounds, placed(1, 2, yaw=yaw)) for name, bounds in (ROOM | objects).items()))
    return scene, find_slots(scene, "pickup")


@pytest.mark.parametrize("yaw", [0.0, 0.3])
@pytest.mark.parametrize(
    ("bounds", "others", "words"),
    [
        (RADIATOR, {}, "nothing under it"),
        (RADIATOR, {"Skirting": [((-4, 0.38, 0), (4, 0.4, 0.12))]}, "fixed to Skirting"),
        ([((-0.1, -0.1, 2.2), (0.1, 0.1, 2.5))], {}, "nothing under it"),
        (SEAT, {"Legs": legs(0.44, 0.44, 0.42)}, "fixed to Legs"),
        (legs(0.44, 0.44, 0.42)[:1], {"Seat": SEAT}, "Seat rests on it"),
        ([((-0.22, 0.18, 0.45), (0.22, 0.22, 0.9))], {"Base": table(0.44, 0.44, 0.45)}, "fixed to Base"),
        ([((-0.18, -0.1, 0), (0.18, 0.4, 0.42))], {}, "flush against Wall"),
        ([((-0.28, -0.25, 0.75), (0.28, 0.25, 0.76))], {"Table": table()}, "flat panel"),
        ([((-0.2, -0.15, 0.6), (0.2, 0.15, 0.76))], {"Table": table()}, "nothing under it"),
        (TAP, {"Counter": COUNTER_WITH_A_BASIN}, "basin"),
    ],
    ids=["radiator", "on skirting", "pendant", "shell", "leg", "back", "toilet", "hob", "sink", "tap"],
)
def test_a_fixture_or_a_part_is_left_unless_it_is_named(bounds, others, words, yaw):
    scene, proposals = found(yaw, Thing=bounds, **others)
    assert words in proposals.refusals["Thing"]
    assert [slot.object for slot in find_slots(scene, "pickup", ["Thing"]).slots] == ["Thing"]


@pytest.mark.parametrize("yaw", [0.0, 0.3])
def test_loose_things_are_taken_beside_a_wall_or_each_other(yaw):
    loose = {
        "Box": [((2, 0.1, 0), (2.4, 0.4, 0.3))],
        "Book": [((0, 0.2, 1.2), (0.04, 0.4, 1.45))],
        "Next book": [((0.04, 0.2, 1.2), (0.08, 0.4, 1.42))],
        "Hovering mug": [((0, 0, 0.76), (0.08, 0.08, 0.86))],
        "Sunken plant": [((0.3, -0.2, 0.74), (0.5, 0, 1.45))],
    }
    _, proposals = found(yaw, Table=table(), Shelf=[((-0.5, 0.18, 1.18), (0.5, 0.4, 1.2))], **loose)
    assert {slot.object for slot in proposals.slots} == set(loose)


@needs_shared
def test_a_nameless_studio_offers_its_loose_things_and_no_fixture():
    named = read_scene(SHARED / "rooms" / "sh3d_studio.glb").objects
    scene = Scene("studio", tuple(replace(item, name=str(number)) for number, item in enumerate(named)))
    offered = {named[int(slot.object)].name for slot in find_slots(scene, "pickup").slots}
    assert offered == {"Plant", "Plant.001", "Plant.002", "Stool", "Work lamp", "Flat TV"}
