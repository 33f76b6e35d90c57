"""Slots on the handles of doors and drawers."""

import numpy as np
import pytest

from smart_sockets.core.actions.finders.handles import FINDER
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.interactions.catalogue import interaction_named
from support import chair, placed, scene_of, slab, thing

CARCASS = [((-0.4, 0.02, 0.0), (0.4, 0.5, 0.9))]
FRONTS = [((-0.399, 0.0, z), (0.399, 0.02, z + 0.2)) for z in (0.485, 0.69)]
KNOBS = [((-0.015, -0.03, z), (0.015, 0.0, z + 0.03)) for z in (0.57, 0.775)]
WALL = [((-3, 0, 0), (0, 0.1, 2.5)), ((0.81, 0, 0), (3, 0.1, 2.5)), ((0, 0, 2.01), (0.81, 0.1, 2.5))]
DOOR = [((0.005, 0.0, 0.005), (0.805, 0.04, 2.005)), ((0.72, -0.06, 0.98), (0.76, 0.1, 1.02))]


def proposals(scene, names=None, propose=FINDER.propose):
    pieces = finish(FINDER.pieces(scene, names))
    return [finish(propose(scene, piece, None, interaction_named("lean"))) for piece in pieces]


def anchors(scene, slot):
    sockets = (next(iter(one.values())) for one in (slot.sockets, *slot.alternatives))
    return [socket.to_world(scene[slot.object].object_to_world) for socket in sockets]


def test_each_leaf_of_a_joined_mesh_is_a_slot_of_its_host():
    matrix = placed(1, 2, yaw=np.pi / 2, scale=(1.2, 1, 1))
    scene = scene_of(thing("Chest", CARCASS + FRONTS + KNOBS, matrix), Floor=slab())
    ((slots, refusal),) = proposals(scene)
    assert refusal is None
    assert [(slot.object, slot.name, slot.tags) for slot in slots] == [
        ("Chest", f"slot{n}", ("drawer",)) for n in (0, 1)
    ]
    for slot, height in zip(slots, (0.585, 0.79), strict=True):
        (socket,) = anchors(scene, slot)
        assert socket.position == pytest.approx((1.015, 2, height), abs=0.002)
        assert socket.front == pytest.approx((-1, 0, 0), abs=1e-6)


def test_a_room_door_has_its_other_face_as_an_alternative():
    scene = scene_of(Wall=WALL, Door=DOOR, Floor=slab())
    (((slot,), _),) = proposals(scene)
    assert np.array([socket.front for socket in anchors(scene, slot)]) == pytest.approx(
        np.array([(0, 1, 0), (0, -1, 0)])
    )


def test_a_named_carcass_gives_all_its_parts_and_a_named_knob_its_own():
    scene = scene_of(Carcass=CARCASS, Low=FRONTS[0], High=FRONTS[1], LowKnob=KNOBS[0], HighKnob=KNOBS[1], Floor=slab())
    for names, wanted in (
        (["Carcass"], ["Low", "High"]),
        (["HighKnob"], ["High"]),
        (["Low", "Carcass"], ["Low", "High"]),
    ):
        assert [slot.object for slots, _ in proposals(scene, names) for slot in slots] == wanted


def test_bare_fronts_are_offered_only_when_asked_for_and_a_chair_never():
    scene = scene_of(thing("Chair", chair(), placed(2)), Chest=CARCASS + FRONTS, Floor=slab())
    ((slots, refusal),) = proposals(scene)
    assert not slots
    assert "handle" in refusal
    (none, refusal), (slots, _) = proposals(scene, ["Chest", "Chair"], FINDER.propose_when_asked)
    assert not none
    assert "no door or drawer" in refusal
    assert [slot.confidence < 0.5 for slot in slots] == [True, True]
