"""The settings file: what it may say, how it merges, and how its mistakes are named."""

import json
import random
from dataclasses import asdict, fields, is_dataclass, replace

import pytest

from smart_sockets.core.base.errors import FileError, SmartSocketsError
from smart_sockets.core.settings import Prompts, Settings, SitRule, Timing
from smart_sockets.core.settings_file import merged_changes, read_settings, with_changes, write_settings
from smart_sockets.core.solver.limits import Limits

SAID = {
    "seed": 7,
    "start": [1.5, -2],
    "sit": {"use_armrests": False, "sink": 0.01},
    "prompts": {"sit": "一个人坐在 {noun} 上, café 🪑"},
    "limits": {"penetration:left_shin": 0.03, "heading": 0.5},
}
MEANT = Settings(
    seed=7,
    start=(1.5, -2.0),
    sit=SitRule(use_armrests=False, sink=0.01),
    prompts=Prompts(sit=SAID["prompts"]["sit"]),
    limits=SAID["limits"],
)
PROBES = [(code, part) for code in ("penetration", "heading") for part in ("", "left_shin", "right_shin", "head")]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "réglages 设置.json"


def loaded(file, content):
    file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return with_changes(Settings(), read_settings(file))


def meaning(settings):
    return replace(settings, limits={}), [Limits(settings.limits).of(*probe) for probe in PROBES]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("sort_keys", [False, True])
def test_however_it_was_saved_it_means_the_same(file, encoding, line_end, sort_keys):
    text = json.dumps(SAID, indent=2, ensure_ascii=False, sort_keys=sort_keys).replace("\n", line_end)
    assert loaded(file, text.encode(encoding)) == MEANT


def test_only_what_the_file_says_is_changed(file):
    file.write_text('{"format": 1, "timing": {"sit_time": 3}, "seed": 4.0}')
    assert read_settings(file) == {"seed": 4, "timing": {"sit_time": 3.0}}
    own = replace(MEANT, timing=Timing(walk_speed=0.5))
    assert with_changes(own, read_settings(file)) == replace(own, seed=4, timing=Timing(walk_speed=0.5, sit_time=3))


def test_flags_and_whole_groups_are_changes_too():
    flags = {"skeleton": "smpl", "body_model": "a.npz", "betas": (1.0,), "start": (0.0, 1.0), "limits": {}}
    rigged = replace(MEANT, rest_joints=(("pelvis", (0.0, 1.0, 0.0)),))
    assert with_changes(rigged, flags) == replace(MEANT, **flags | {"limits": MEANT.limits})
    assert with_changes(MEANT, {"sit": SitRule()}).sit == SitRule()
    with pytest.raises(SmartSocketsError, match='did you mean "seed"'):
        with_changes(MEANT, {"sead": 1})


def test_merged_limits_mean_what_a_stack_of_tables_does():
    keys = ["penetration", "penetration:shin", "penetration:left_shin", "penetration:head", "heading"]
    chance = random.Random(0)
    for _ in range(200):
        tables = [{key: chance.random() for key in chance.sample(keys, chance.randint(0, 4))} for _ in range(2)]
        merged = with_changes(Settings(limits=tables[0]), {"limits": tables[1]})
        assert meaning(merged)[1] == [Limits(*tables).of(*probe) for probe in PROBES]


def test_changes_that_are_merged_first_give_what_they_give_one_after_another():
    keys = ["penetration", "penetration:shin", "penetration:left_shin", "heading"]
    others = [
        {"seed": 3},
        {"sit": {"sink": 0.005}},
        {"sit": {"mid_key": True}},
        {"body_model": "m.npz"},
        {"rest_joints": [["pelvis", [0, 1, 0]]]},
    ]
    chance = random.Random(0)
    for _ in range(200):
        from_file, flags = (
            chance.choice(others) | {"limits": {key: chance.random() for key in chance.sample(keys, 2)}}
            for _ in range(2)
        )
        merged = merged_changes(merged_changes({}, from_file), flags)
        assert with_changes(MEANT, merged) == with_changes(with_changes(MEANT, from_file), flags)


def test_a_written_file_holds_every_field_and_replaces_any_other_settings(file):
    def moved(group):
        changes = {}
        for entry in fields(group):
            if is_dataclass(value := getattr(group, entry.name)):
                changes[entry.name] = moved(value)
            elif entry.metadata.get("high"):
                changes[entry.name] = entry.metadata["high"]
        return replace(group, **changes)

    extreme = moved(Settings(skeleton="smpl", rest_joints=(("骨盆", (0.0, 1.0, 0.5)),), limits={"penetration": 0.05}))
    for settings, under in ((extreme, MEANT), (MEANT, extreme), (Settings(), extreme)):
        write_settings(file, settings)
        assert json.loads(file.read_bytes()).keys() == {"format", *asdict(settings)} - {"character_body"}
        assert meaning(with_changes(under, read_settings(file))) == meaning(settings)
    assert with_changes(Settings(), read_settings(file)) == Settings()


def test_an_exports_settings_can_be_read(file):
    assert loaded(file, asdict(MEANT)) == MEANT
    assert loaded(file, {"format": 1, "primitive_id": "Chair.sit.0", "fps": 30, "settings": asdict(MEANT)}) == MEANT


def test_a_body_model_moves_with_the_file(tmp_path):
    write_settings(tmp_path / "a" / "s.json", Settings(body_model=str(tmp_path / "a" / "models" / "m.npz")))
    moved = (tmp_path / "a").rename(tmp_path / "b")
    assert read_settings(moved / "s.json")["body_model"] == str(moved / "models" / "m.npz")
    assert loaded(moved / "t.json", {"body_model": "../m.npz"}).body_model == str(tmp_path / "m.npz")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"skelton": "g1"}, '"skelton"; did you mean "skeleton"?'),
        ({"sit": {"Recline": 0.1}}, '"sit.Recline"; did you mean "recline"?'),
        ({"walk_speed": 1}, 'did you mean "walk_speed" inside "timing"?'),
        ({"timing.walk_speed": 1}, 'did you mean "walk_speed" inside "timing"?'),
        ({"sit": {"sit_tme": 1}}, 'did you mean "sit_time" inside "timing"?'),
        ({"search": {"seed": 1}}, 'did you mean "seed" at the top level?'),
        ({"search": {"xyzzy": 1}}, "choose from: population, iterations, rounds, least_gain"),
        ({"prompts": {"remarks": ""}}, "choose from: walk, turn, sit"),
        ({"limits": {"penetraton:shin": 1}}, 'did you mean "penetration:shin"?'),
        ({"limits": {"heading": -1}}, "'heading' must be zero or more"),
        ({"limits": {"heading": "20"}}, 'limits.heading must be a number, not "20"'),
        ({"limits": []}, "limits must be an object"),
        ({"sit": {"recline": 9}}, "sit.recline must be from 0 to 0.523599 rad (30°), not 9"),
        ({"sit": {"mid_key": 1}}, "sit.mid_key must be true or false, not 1"),
        ({"sit": None}, "sit must be an object, not null"),
        ({"seed": True}, "seed must be a whole number, not true"),
        ({"seed": 1.5}, "seed must be a whole number"),
        ({"seed": -1}, "seed must be from 0 to 2147483647"),
        ({"start": [1]}, "start must be a list of 2 values"),
        ({"start": [1, float("nan")]}, "start[1] must be a number within"),
        ({"skeleton": "smlp"}, "no skeleton is named 'smlp' (choose from: smpl"),
        ({"format": 99, "later": 1}, "format is 99, but this release reads up to"),
        ([1], "settings are a JSON object"),
        (b'{"sit": {"sink": 0, "sink": 0.01}}', '"sink" is given 2 times'),
        (b'{"seed": 1,\n}', "invalid JSON at line 2"),
        (b"", "the file is empty"),
    ],
)
def test_mistakes_are_named(file, content, words):
    with pytest.raises(FileError) as caught:
        loaded(file, content)
    assert str(caught.value).startswith(str(file)) and words in str(caught.value)


def test_damage_gives_only_our_errors(file):
    junk = [None, True, -1, 0.1, 10**400, float("inf"), float("nan"), "", "\ud800", "~\0", "x" * 9999, [], [[]], {}]
    junk += [[1, 2], {"\ud800": 1}, [["a", [1, 2]]]]
    write_settings(file, replace(MEANT, betas=(1.0,), rest_joints=(("pelvis", (0.0, 1.0, 0.0)),), bones={"head": "B"}))
    whole, chance, refused = file.read_bytes(), random.Random(0), 0
    for trial in range(800):
        if trial % 2:
            at = chance.randrange(len(whole))
            content = whole[:at] + chance.randbytes(chance.randint(0, 2)) + whole[at + chance.randint(0, 9) :]
        else:
            content = inner = json.loads(whole)
            while True:
                key = chance.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
                if not isinstance(inner[key], dict | list) or chance.random() < 0.3:
                    break
                inner = inner[key]
            inner[key] = chance.choice(junk)
        try:
            write_settings(file, loaded(file, content))
        except FileError as error:
            refused += 1
            assert len(str(error).encode()) < 1000 and "\n" not in str(error)
    assert 400 < refused < 800
