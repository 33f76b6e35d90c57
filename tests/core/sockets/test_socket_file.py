import contextlib
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smart_sockets import SmartSocketsError, read_slots
from smart_sockets.core.sockets.socket_file import parse_slots, slots_document
from support import chair, placed, scene_of, thing

MATRIX = placed(2, 3, 1, yaw=np.pi / 2, scale=(2, 2, 2))
SCENE = scene_of(thing("椅子", chair(), MATRIX))
SLOT = {
    "object_id": "椅子",
    "object_sockets": {
        "seat_center": {"xyz": [0.0, 0.1, 0.2], "frame": "object"},
        "seat_front_axis": {"xy": [1, 0], "frame": "world"},
        "seat_surface": {"height": 1.45, "frame": "world"},
        "front_floor_region": {"center_xy": [0.0, -0.25], "radius": 0.3, "frame": "object"},
    },
    "overrides": {"pins": {"left_hand": [0, 0, 1]}, "limits": {"penetration:shin": 0.03}},
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("wrap", [lambda slot: slot, lambda slot: [slot], lambda slot: {"format": 1, "slots": [slot]}])
def test_each_form_and_encoding_gives_the_same_world_sockets(encoding, wrap, tmp_path):
    path = tmp_path / "sockets.json"
    path.write_bytes(json.dumps(wrap(SLOT), ensure_ascii=False, indent=1).replace("\n", "\r\n").encode(encoding))
    (slot,) = read_slots(path, SCENE)
    centre, region = (slot.sockets[name].to_world(MATRIX) for name in ("seat_center", "front_floor_region"))
    assert slot.id == "sit:椅子:slot0"
    np.testing.assert_allclose([centre.position, centre.front], [(1.8, 3, 1.45), (1, 0, 0)], atol=1e-9)
    np.testing.assert_allclose((*region.position, region.radius), (2.5, 3, 1, 0.3), atol=1e-9)


def test_a_right_axis_alone_gives_the_front():
    sockets = {"seat_center": {"xyz": [0, 0, 0]}, "seat_right_axis": {"xy": [0, -1], "frame": "world"}}
    (slot,) = parse_slots({"object_id": "椅子", "object_sockets": sockets}, SCENE)
    np.testing.assert_allclose(slot.sockets["seat_center"].to_world(MATRIX).front, (1, 0, 0), atol=1e-9)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("椅子", "Sofa", "no object is named 'Sofa'"),
        ("seat_center", "seat_centre", "choose from: seat_center"),
        ("0.1,", "NaN,", "seat_center.xyz is NaN"),
        ("[1, 0]", "[0, 0]", "must point sideways"),
        ("0.3,", "-1,", "radius must be above 0"),
        ('"world"', '"moon"', "no frame is named"),
        ('{"object_id"', '{"format": 2, "object_id"', "this release reads up to 1"),
        ("}}}", "}", "invalid JSON at line 1"),
    ],
)
def test_mistakes_are_named_with_the_file(old, new, message, tmp_path):
    path = tmp_path / "sockets.json"
    path.write_text(json.dumps(SLOT, ensure_ascii=False).replace(old, new), encoding="utf-8")
    with pytest.raises(SmartSocketsError, match=message) as raised:
        read_slots(path, SCENE)
    assert str(raised.value).startswith(str(path))


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["xyz", "xy", "frame", "a"]), inner),
    max_leaves=5,
)


@given(st.data())
def test_a_damaged_file_is_read_whole_or_refused_with_our_error(data):
    document = json.loads(json.dumps(slots_document(parse_slots(SLOT, SCENE))))
    holder, key = document, "slots"
    while isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 5)):
        holder = holder[key]
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = data.draw(JSON_VALUES)
    with contextlib.suppress(SmartSocketsError):
        assert json.dumps(slots_document(parse_slots(document, SCENE)), allow_nan=False)
