"""A user's interaction is bad input until it has been read, and then goes wherever a shipped one does."""

import json
import shutil

import pytest
from taught_poses import POSES, block

from smart_sockets import ObjectSocket, Slot, SmartSocketsError, use_interactions
from smart_sockets.core.actions.teaching.making import taught
from smart_sockets.core.actions.teaching.sensing import sensed
from smart_sockets.core.commands.cli import main
from smart_sockets.core.interactions.catalogue import DATA, interactions
from smart_sockets.core.interactions.own_files import save_interaction
from smart_sockets.core.sockets.socket_file import parse_slots, slots_document
from support import load, placed, scene_of, slab, thing, write_glb

STYLE = ("phases", 0, "styles", 0)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine").mkdir()
    yield tmp_path / "mine"
    use_interactions(None)


def write(folder, place=(), value=None, file="poke.json"):
    document = load(DATA / "press_switch.json") | {"name": "poke"}
    inner = document
    for key in place[:-1]:
        inner = inner[key]
    if place:
        inner[place[-1]] = value
    (folder / file).write_text(json.dumps(document))
    return folder / file


def interaction_from(name, label):
    posed, bounds, _ = POSES[name]
    return taught(sensed(scene_of(Thing=bounds, Floor=slab()), posed.pose()), label, "A person poses.").interaction


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (("name",), "sit", "as a shipped interaction is called"),
        (("name",), "../up", "name is '../up', but must be a letter"),
        (("name",), "a:b", "but must be a letter"),
        (("name",), "con", "but must be a letter"),
        (("anchor", "name"), "<site/>", "anchor.name is '<site/>'"),
        (("targets",), {"a b": "root"}, "targets[0] is 'a b'"),
        (("format",), 2, "this release reads up to 1"),
        (("finder",), "os", "finder is 'os' (choose from:"),
        (("finder",), "..teaching.making", "(choose from:"),
        (("finder",), "seating", "anchor.name must be 'seat_center'"),
        (("example",), None, "example is missing"),
        (("example", "front"), [[0]], "example.front must have 6 rows"),
        (("phases",), [], "phases must have from 1 to 4"),
        (("phases", 0, "prompt"), "prompts.__class__.__init__", "which is no setting for it"),
        (("phases", 0, "prompt"), "timing.sit_time", "which is no setting for it"),
        (("phases", 0, "prompt"), "a\x1b[2J", "must be one line"),
        (("phases", 0, "seconds"), "prompts.sit", "which is no setting for it"),
        (("phases", 0, "seconds"), 1e9, "seconds must be from 0.5 to 9"),
        ((*STYLE, "references"), [], "references must have a pose"),
        ((*STYLE, "references", 0, "hips"), [0, 100, 0], "hips[1] must be from -5 to 5"),
        ((*STYLE, "contacts", 2, "on"), "load", "contacts[2] must be on one of"),
        (STYLE, {"include": "../outside.json"}, "lies outside"),
        (STYLE, {"include": "poke.json"}, "go round in a circle"),
        (STYLE, {"include": "shared/gone.json"}, "gone.json: no such file"),
    ],
)
def test_a_fault_is_named_with_its_file_and_changes_nothing(folder, place, value, message):
    (folder.parent / "outside.json").write_text("{}")
    path = write(folder, place, value)
    with pytest.raises(SmartSocketsError) as caught:
        use_interactions(folder)
    assert str(caught.value).startswith(str(path)) and message in str(caught.value)
    assert "poke" not in interactions()


def test_numbers_cannot_clash_but_names_can(folder):
    write(folder, ("number",), 0)
    write(folder, ("name",), "prod", "b.json")
    assert use_interactions(folder) == ("prod", "poke")
    assert len({one.number for one in interactions().values()}) == len(interactions())
    write(folder, file="z.json")
    with pytest.raises(SmartSocketsError, match=r"z\.json: has the name 'poke', as poke\.json has"):
        use_interactions(folder)


def test_sockets_read_back_whatever_their_front_is_called(folder):
    write(folder, ("anchor", "axis"), "my_own_axis")
    use_interactions(folder)
    anchor = interactions()["poke"].anchor.name
    slot = Slot("poke", "Box", "slot0", {anchor: ObjectSocket((0.0, 0.0, 1.0), (0.0, 1.0, 0.0))})
    (read,) = parse_slots(json.loads(json.dumps(slots_document([slot]))), scene_of(Box=block(1, 1, 1)))
    assert read.sockets == slot.sockets


def test_a_copy_of_a_shipped_file_is_a_good_start(folder):
    shutil.copytree(DATA / "styles", folder / "styles")
    for name in ("sit", "lean"):
        (folder / f"{name}.json").write_text(json.dumps(load(DATA / f"{name}.json") | {"name": f"my_{name}"}))
    assert use_interactions(folder) == ("my_lean", "my_sit")


def test_saving_replaces_nothing_unasked(folder):
    theirs = write(folder, file="Renamed.json")
    before = theirs.read_bytes()
    interaction = interaction_from("sideways", "Poke")
    with pytest.raises(SmartSocketsError, match="already exists"):
        save_interaction(interaction, folder)
    assert theirs.read_bytes() == before
    assert save_interaction(interaction, folder, replace=True) == theirs
    assert load(theirs)["format"] == 1 and load(theirs)["phases"][0]["prompt"] == "A person poses."
    for label in ("Sit", "../Poke", ""):
        with pytest.raises(SmartSocketsError, match="cannot be saved: its name"):
            save_interaction(interaction_from("sideways", label), folder, replace=True)
    assert [path.name for path in folder.parent.rglob("*.json")] == ["Renamed.json"]


def test_a_batch_uses_the_folder_and_its_clips_do_without_it(folder, tmp_path, capsys):
    path = save_interaction(interaction_from("one_knee", "Tie Lace"), folder)
    scene = scene_of(thing("X", block(1.1, 0.72, 0.55), placed(yaw=1.0)), Floor=slab())
    export = ["export", str(write_glb(scene, tmp_path / "room.glb")), "--out", str(tmp_path / "out"), "--action"]
    assert main([*export, "tie_lace"]) == 2
    (tmp_path / "settings.json").write_text('{"interactions": "mine"}')
    assert main([*export, "tie_lace", "--settings", str(tmp_path / "settings.json"), "--jobs", "1"]) == 0
    export += ["tie_lace", "--interactions", str(folder), "--jobs", "0"]
    clip = tmp_path / "out" / "room" / "tie_lace_X_slot0"
    capsys.readouterr()
    assert main(export) == 0 and "1 unchanged" in capsys.readouterr().out
    path.write_text(path.read_text().replace("A person poses.", "A person ties a lace."))
    assert main(export) == 0 and "ties a lace" in (clip / "meta.json").read_text()

    shutil.rmtree(folder)
    use_interactions(None)
    motion = str(clip / "motion.npz")
    assert (
        main(["preview", str(clip), "--out", motion]) == main(["check", motion]) == main(["simulate", str(clip)]) == 0
    )
    assert main(export) == 1 and "no such folder of interactions" in capsys.readouterr().err
