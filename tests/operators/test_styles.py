"""The gallery, Mirror, Shuffle and the scene's style, on real bpy."""

import json

import numpy as np
import pytest

import smart_sockets
from smart_sockets.addon.session import get_session
from support import blender_thing, chair, load

CHAIR = "sit:Chair:slot0"


@pytest.fixture
def room(blender):
    blender_thing(blender, "Chair", chair())
    blender_thing(blender, "Twin", chair(), location=(0, 5, 0))
    blender.ops.smart_sockets.find()
    get_session().live.activate(CHAIR)
    return blender


def settled(bpy):
    live = get_session().refreshed_live(bpy.context)
    live.show(bpy.context)
    while live.tick(bpy.context, user_is_busy=False):
        pass
    return live


def stored(bpy, name="Chair"):
    return json.loads(bpy.data.objects[name].smart_sockets.slots[0].overrides_json or "{}")


def higher_knee(pose):
    return "left" if pose.at("LeftShin")[2] > pose.at("RightShin")[2] else "right"


def test_the_gallery_pictures_what_suits_and_keeps_its_cards_until_the_seat_changes(room):
    assert not settled(room).gallery.cards, "a closed gallery does no work"
    room.context.window_manager.smart_sockets.shows_gallery = True
    cards = {card.style: card for card in settled(room).gallery.cards}
    assert "table" in cards["typing"].reason.sentence and cards["typing"].picture is None
    pictures = [card.picture.tobytes() for card in cards.values() if card.reason is None]
    assert len(set(pictures)) == len(pictures) >= 6
    room.ops.smart_sockets.set_style(style="legs_crossed")
    live = settled(room)
    assert live.shown.accepted and live.shown.style.startswith("legs_crossed")
    assert all(card is cards[card.style] for card in live.gallery.cards)
    room.ops.smart_sockets.drag(handle="gaze", location=(1, -1, 1))
    assert not live.gallery.cards


def test_mirror_swaps_the_legs_and_back(room):
    with pytest.raises(RuntimeError, match="same on both sides"):
        room.ops.smart_sockets.mirror_style()
    room.ops.smart_sockets.set_style(style="Legs Crossed")
    knees = [higher_knee(settled(room).shown.pose)]
    for style in ("legs_crossed:mirrored", "legs_crossed"):
        room.ops.smart_sockets.mirror_style()
        assert stored(room)["style"] == style
        knees.append(higher_knee(settled(room).shown.pose))
    assert knees[0] == knees[2] != knees[1]


def test_shuffle_gives_another_valid_pose_and_keeps_the_pins(room):
    pin = (0.35, -0.2, 0.85)
    room.ops.smart_sockets.drag(handle="left_hand", location=pin)
    last = settled(room).shown
    for _ in range(2):
        room.ops.smart_sockets.shuffle()
        result = settled(room).shown
        assert result.accepted and result.style != last.style
        assert np.linalg.norm(result.pose.positions - last.pose.positions, axis=1).max() > 0.1
        np.testing.assert_allclose(result.pose.at("LeftHand"), pin, atol=0.02)
        last = result
    assert not stored(room, "Twin")


def test_shuffling_everyone_leaves_a_pose_that_was_made_by_hand(room):
    settled(room)
    room.ops.smart_sockets.use_pose()
    posed = stored(room)
    room.ops.smart_sockets.shuffle(everyone=True)
    assert stored(room) == posed and stored(room, "Twin")["variation"]
    assert get_session().live.active_id == CHAIR


def test_an_unknown_style_rejects_only_its_own_socket_and_can_be_cleared(room):
    with pytest.raises(RuntimeError, match="legs_crossed"):
        room.ops.smart_sockets.set_style(style="lotus")
    room.data.objects["Chair"].smart_sockets.slots[0].overrides_json = '{"style": "lotus"}'
    live = settled(room)
    assert "unknown style 'lotus'" in live.shown.reasons[0].sentence
    assert live.results.latest["sit:Twin:slot0"].accepted
    room.ops.smart_sockets.clear_override(kind="style")
    assert settled(room).shown.accepted


def test_the_scenes_style_and_variations_are_exported(room, tmp_path):
    room.ops.smart_sockets.remove(slot_id="sit:Twin:slot0")
    settings = room.context.scene.smart_sockets
    settings.style = "ankles_crossed"
    shown = settled(room).shown
    settings.variations = 2
    assert settled(room).shown is shown and shown.style.startswith("ankles_crossed")
    assert smart_sockets.scene_from_blender().settings == smart_sockets.Settings(style="ankles_crossed", variations=2)
    room.ops.smart_sockets.export(directory=str(tmp_path))
    entries = load(tmp_path / "untitled" / "report.json")["primitives"]
    assert [(entry["id"], entry["status"]) for entry in entries] == [(CHAIR, "accepted"), (f"{CHAIR}_v2", "accepted")]
