"""Every JSON input, as other tools save it, damaged, and past its limits."""

import contextlib
import json
import struct
import tracemalloc
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import CHAIR, SEAT, TASK, contents_of, facts_of, item, room, write_scene_folder, zipped

from smart_sockets import SmartSocketsError, find_slots, read_kimodo_folder, read_scene, read_slots
from smart_sockets.core.base import input_limits as limits
from support import chair, load, scene_of, thing

SLOT = {
    "object_id": CHAIR["id"],
    "object_sockets": {"seat_center": {"xyz": [0, 0, 0.45]}, "seat_front_axis": {"xy": [0, 1]}},
    "overrides": {"path": [[0, 2], [0, 0.5]], "limits": {"support": 0.1, "lean": 0.5}},
}
POSE = {"type": "fullbody", "frame_indices": [9], "local_joints_rot": [[[0, 0, 0]] * 22], "root_positions": [[0, 1, 0]]}
ROOM = room(objects=[CHAIR, item("ящик", "box", (1, 3), mass=2)])
DOCUMENTS = {
    "scene_context": {"objects": [SEAT, SEAT | {"object_id": "no mesh", list(SEAT)[1]: {"sit": [2, 2, 0.4]}}]},
    "task_validation": {"tasks": [TASK]},
    "sockets": {"format": 1, "slots": [SLOT]},
    "constraints": [{"type": "root2d", "frame_indices": [0], "smooth_root_2d": [[0, 0]]}, POSE],
    "meta": {"texts": ["Une personne s'assoit 坐下"], "durations": [2]},
    "primitive_constraints": {"kimodo_to_world": [[1, 0, 0, 2], [0, 0, -1, 3], [0, 1, 0, 0], [0, 0, 0, 1]]},
}
SCENE = scene_of(thing(CHAIR["id"], chair()))
STEMS = ["layout_1", *DOCUMENTS]


def read(folder, stem):
    """What the format of one file gives."""
    if stem in ("constraints", "meta", "primitive_constraints"):
        clip = read_kimodo_folder(folder)
        return [entry.document() for entry in clip.constraints], clip.meta, clip.warnings, str(clip.kimodo_to_world)
    return read_slots(folder / "sockets.json", SCENE) if stem == "sockets" else facts_of(read_scene(folder))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_scene_folder(tmp_path_factory.mktemp("场景"), ROOM, **DOCUMENTS)


@contextlib.contextmanager
def replaced(path, content):
    saved = path.read_bytes()
    path.write_bytes(content)
    try:
        yield
    finally:
        path.write_bytes(saved)


@pytest.mark.parametrize("stem", STEMS)
def test_encoding_line_ends_and_key_order_change_nothing(stem, folder):
    path, expected = folder / f"{stem}.json", read(folder, stem)
    backwards = json.loads(path.read_bytes(), object_pairs_hook=lambda pairs: dict(reversed(pairs)))
    text = json.dumps(backwards, ensure_ascii=False, indent="\t").replace("\n", "\r\n")
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32"):
        with replaced(path, text.encode(encoding)):
            assert read(folder, stem) == expected
    with replaced(path, '{"é": 1}'.encode("cp1252")), pytest.raises(SmartSocketsError, match=f"{stem}.*as UTF-8"):
        read(folder, stem)


@pytest.mark.parametrize("stem", ["scene_context", "sockets"])
def test_a_name_is_found_with_its_accent_decomposed(stem, folder):
    path, expected = folder / f"{stem}.json", read(folder, stem)
    text = path.read_text().replace(r"\u00e9", r"e\u0301")
    assert text != path.read_text()
    with replaced(path, text.encode()):
        assert read(folder, stem) == expected


VALUES = st.recursive(
    st.sampled_from([None, True, 0, -1, 0.5, 1e-300, 1e6, 1e30, 10**400, "", "\0", "\ud800", "a" * 300, "a0", "floor"])
    | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*"xyz", "min", "sit"]), inner),
    max_leaves=4,
)


def places_in(holder):
    for key in list(holder) if isinstance(holder, dict) else range(min(len(holder), 3)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from places_in(holder[key])


@pytest.mark.parametrize("stem", STEMS)
@settings(max_examples=40)
@given(data=st.data())
def test_a_damaged_value_gives_only_our_errors(stem, folder, data):
    root = [load(path := folder / f"{stem}.json")]
    holder, key = data.draw(st.sampled_from(list(places_in(root))))
    holder[key] = data.draw(VALUES)
    with replaced(path, json.dumps(root[0]).encode()), contextlib.suppress(SmartSocketsError):
        read(folder, stem)
        if stem in ("scene_context", "task_validation"):
            json.dumps(
                [slot.sockets["seat_center"].front for slot in find_slots(read_scene(folder)).slots], allow_nan=False
            )


@pytest.mark.parametrize("packed", [False, True])
@given(data=st.data())
def test_damaged_bytes_give_only_our_errors(packed, folder, data):
    stem = data.draw(st.sampled_from(STEMS))
    path = zipped(folder, folder.with_suffix(".zip")) if packed else folder / f"{stem}.json"
    content = path.read_bytes()
    at, new = data.draw(st.integers(1, len(content))), data.draw(st.binary(max_size=4))
    damaged = content[:-at] + new + (content[len(content) - at + len(new) :] if new else b"")
    with replaced(path, damaged), contextlib.suppress(SmartSocketsError):
        read_scene(path) if packed else read(folder, stem)


def layout(**changes):
    return {"rooms": [ROOM | changes]}


@pytest.mark.parametrize(
    ("stem", "document", "message"),
    [
        ("layout_1", {"rooms": [{}] * (limits.MAX_ROOMS + 1)}, "rooms are past"),
        ("layout_1", layout(objects=[{}] * (limits.MAX_OBJECTS + 1)), "objects are past"),
        ("layout_1", layout(walls=[{}] * (limits.MAX_WALLS + 1)), "walls are past"),
        ("layout_1", layout(doors=[{}] * (limits.MAX_DOORS + 1)), "doors are past"),
        ("layout_1", layout(doors=ROOM["doors"] * (limits.MAX_DOORS_A_WALL + 1)), "doors in the wall 'a0' are past"),
        ("layout_1", layout(objects=[item("far", "box", (2e7, 0))]), "past the limit of 10,000,000 m"),
        ("scene_context", [{"bbox": 1}] * (limits.MAX_HINTS + 1), "objects and tasks are past"),
        ("task_validation", {"path_points": [[0, 0]] * (limits.MAX_PATH_POINTS + 1)}, "points in path_points are past"),
        ("task_validation", TASK | {"standing_xy": [2e7, 0]}, "past the limit of 10,000,000 m"),
        ("sockets", [{}] * (limits.MAX_SLOTS + 1), "more than the limit"),
        *((stem, json.loads("[" * 102 + "]" * 102), "nested past") for stem in STEMS),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_past_a_limit_is_refused(stem, document, message, folder):
    with (
        replaced(folder / f"{stem}.json", json.dumps(document).encode()),
        pytest.raises(SmartSocketsError, match=message),
    ):
        read(folder, stem)


def assert_refused_unread(reader, path, message):
    tracemalloc.start()
    try:
        with pytest.raises(SmartSocketsError, match=message):
            reader(path)
        assert tracemalloc.get_traced_memory()[1] < 4 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", [*(f"{stem}.json" for stem in STEMS), "objects/chair.ply"])
def test_a_file_past_its_size_is_not_read(name, folder):
    with replaced(folder / name, b""):
        with (folder / name).open("wb") as file:
            file.truncate((limits.MAX_JSON_BYTES if name.endswith("json") else limits.MAX_SCENE_FILE_BYTES) + 2**20)
        assert_refused_unread(partial(read, stem=name.removesuffix(".json")), folder, "past the limit")


@pytest.mark.parametrize("name", ["layout_1.json", "scene_context.json", "objects/chair.ply"])
def test_a_zip_bomb_is_not_unpacked_even_if_it_lies_about_its_size(name, folder, tmp_path):
    path = zipped({name: b""} | contents_of(folder) | {name: bytes(33 * 2**20)}, tmp_path / "bomb.zip")
    assert_refused_unread(read_scene, path, "past the limit of 100 times its size")
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", 33 * 2**20), struct.pack("<I", 1000)))
    assert_refused_unread(read_scene, path, "the zip is damaged")


def test_a_zip_with_too_many_files_is_refused(tmp_path):
    many = zipped(dict.fromkeys(map(str, range(limits.MAX_ZIP_MEMBERS + 1)), b""), tmp_path / "many.zip")
    with pytest.raises(SmartSocketsError, match="files in the zip are past"):
        read_scene(many)
    long = zipped({f"{number:060000}": b"" for number in range(150)}, tmp_path / "long.zip")
    assert_refused_unread(read_scene, long, "list of files is past")


def test_too_many_values_are_refused_before_they_are_parsed(folder):
    content = b"[" + b"0," * limits.MAX_JSON_VALUES  # cut short, so parsing it would give another message
    with replaced(folder / "task_validation.json", content), pytest.raises(SmartSocketsError, match="5,000,000 values"):
        read_scene(folder)
