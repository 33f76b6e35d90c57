"""Batches: finding scenes, resuming, the summary and the cache, with real worker processes where they matter."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smart_sockets import find_slots
from smart_sockets.core.base import asset_cache
from smart_sockets.core.base.errors import SmartSocketsError
from smart_sockets.core.batch.discovery import find_scenes
from smart_sockets.core.batch.summary import Summary, SummaryRow
from smart_sockets.core.commands.cli import main
from support import chair, files_in, load, placed, scene_of, sofa, summary_rows, table, thing, write_glb


@pytest.fixture
def rooms(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rooms/upstairs").mkdir(parents=True)
    write_glb(scene_of(Chair=chair()), Path("rooms/a.glb"))
    write_glb(scene_of(Chair=chair(height=0.43)), Path("rooms/upstairs/b.glb"))
    write_glb(scene_of(Thing=table()), Path("rooms/table.glb"))
    Path("rooms/notes.txt").write_text("not a scene")


def export(*arguments, out="out"):
    return main(["export", "--out", out, "--jobs", "0", *arguments])


def exported_by(*arguments):
    """The folders that a run wrote anew."""

    def written():
        return {path.parent.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in Path().glob("out/*/rep*")}

    before = written()
    export(*arguments)
    return {name for name, stamp in written().items() if before.get(name) != stamp}


def test_a_row_tells_no_usable_seat_from_failed(rooms):
    Path("rooms/cut.glb").write_bytes(Path("rooms/a.glb").read_bytes()[:-50])
    assert export("rooms") == 1
    rows = summary_rows("out")
    statuses = {"a": "accepted", "b": "accepted", "cut": "failed", "table": "nothing_accepted"}
    assert {name: row["status"] for name, row in rows.items()} == statuses
    assert (rows["cut"]["failure"], rows["table"]["failure"], rows["a"]["accepted"]) == ("bad_input", None, 1)
    assert rows["cut"]["error"].startswith("rooms/cut.glb: ")
    assert "rooms/cut.glb" in Path("out/report.html").read_text()


def test_a_later_export_forgets_the_failure_of_a_scene_that_is_not_there(rooms):
    Path("rooms/bad.glb").write_text("not a scene")
    for _ in range(2):
        assert export("typo.glb", "rooms/bad.glb") == 1
        assert list(summary_rows("out")) == ["bad", "typo"]
    assert export("rooms/a.glb") == 0
    assert list(summary_rows("out")) == ["a", "bad"]
    assert "typo.glb" not in Path("out/report.html").read_text()


def test_an_index_of_rooms_is_no_scene(rooms):
    Path("rooms/upstairs/index.json").write_text('{"rooms": [{"file": "b.glb", "licence": "CC0"}]}')
    assert find_scenes(["rooms/upstairs"], {}) == [Path("rooms/upstairs/b.glb")]


def test_folders_and_patterns_give_each_scene_once_and_never_an_export(rooms):
    export("rooms/a.glb", out="rooms/out")
    Path("rooms/loop").symlink_to(Path("rooms").resolve())
    everything = {"rooms/a.glb", "rooms/table.glb", "rooms/upstairs/b.glb"}
    assert sorted(map(str, find_scenes(["rooms", "rooms/*.glb"], {}))) == sorted(everything)
    Path("rooms/loop").unlink()
    assert set(map(str, find_scenes(["rooms/**"], {}))) == everything
    shutil.copy("rooms/a.glb", "rooms/[1].glb")
    assert find_scenes(["rooms/[1].glb"], {}) == [Path("rooms/[1].glb")]


def test_what_names_no_scene_is_reported(rooms, capsys):
    Path("empty").mkdir()
    assert export("empty", "rooms/*.obj") == 1
    assert capsys.readouterr().err.splitlines() == [
        "error: empty: the folder holds no scene",
        "error: rooms/*.obj: no scene matches this name",
    ]


def test_a_second_run_redoes_only_what_changed(rooms):
    assert exported_by("rooms") == {"a", "b", "table"}
    first = summary_rows("out")
    assert exported_by("rooms") == set()
    assert summary_rows("out") == first
    os.utime("rooms/a.glb", (0, 0))
    assert exported_by("rooms") == set()
    write_glb(scene_of(Chair=chair(height=0.47)), Path("rooms/a.glb"))
    assert exported_by("rooms") == {"a"}
    next(Path("out/b").glob("*/constraints.json")).unlink()
    assert exported_by("rooms") == {"b"}
    Path("out/summary.jsonl").unlink()
    assert exported_by("rooms") == set()
    assert summary_rows("out").keys() == first.keys()
    assert exported_by("rooms/a.glb", "--force") == {"a"}


def test_changed_settings_and_sockets_count_as_changes(rooms):
    assert main(["settings", "mine.json"]) == 0
    assert main(["settings", "mine.json"]) == 1
    export("rooms/a.glb")
    shutil.copy("out/a/sockets.json", "sockets.json")
    arguments = "rooms/a.glb", "--settings", "mine.json", "--sockets", "sockets.json"
    assert [exported_by(*arguments), exported_by(*arguments)] == [{"a"}, set()]
    Path("mine.json").write_text('{"seed": 5, "generation": {"samples": 3}}')
    assert exported_by(*arguments) == {"a"}
    Path("sockets.json").write_text(Path("sockets.json").read_text().replace("slot0", "mine"))
    assert exported_by(*arguments) == {"a"}
    assert exported_by(*arguments, "--seed", "6") == {"a"}
    meta = load(next(Path("out/a").glob("*/meta.json")))
    assert (meta["seed"], meta["num_samples"]) == (6, 3)


def test_a_scene_keeps_its_folder_when_another_of_its_name_comes(rooms):
    export("rooms/upstairs/b.glb")
    shutil.copy("rooms/a.glb", "rooms/b.glb")
    assert exported_by("rooms/b.glb", "rooms/upstairs/b.glb") == {"b-2"}
    assert summary_rows("out")["b"]["scene"] == "rooms/upstairs/b.glb"


@pytest.mark.parametrize("name", ["summary.jsonl", "report.html"])
def test_a_users_file_in_the_way_is_kept(rooms, capsys, name):
    Path("out").mkdir()
    Path("out", name).write_text("mine")
    assert export("rooms/a.glb") == 1
    assert "would be overwritten" in capsys.readouterr().err
    assert Path("out", name).read_text() == "mine"


@given(cut=st.integers(0, 400), noise=st.binary(max_size=20))
def test_a_damaged_summary_keeps_its_whole_rows(tmp_path_factory, cut, noise):
    summary = Summary(tmp_path_factory.mktemp("summary"))
    first, second, third = (SummaryRow(f"{name}.glb", name, "failed") for name in ("a", "ü", "c"))
    summary.append(first)
    summary.path.write_bytes(summary.path.read_bytes() + json.dumps(second.document()).encode()[:cut] + noise)
    summary.append(third)
    assert {"a": first, "c": third}.items() <= summary.rows().items()


def test_a_row_keeps_a_file_name_that_is_not_utf_8(tmp_path):
    name = b"canap\xe9".decode(errors="surrogateescape")
    row = SummaryRow(scene=f"{name}.glb", folder=name, status="failed", source=f"../{name}.glb")
    Summary(tmp_path).append(row)
    assert Summary(tmp_path).rows() == {name: row}


def test_a_newer_summary_is_refused(tmp_path):
    (tmp_path / "summary.jsonl").write_text('{"format": 2}\n')
    with pytest.raises(SmartSocketsError, match="newer"):
        Summary(tmp_path).rows()


def test_the_cache_changes_no_file_even_when_damaged(rooms):
    write_glb(scene_of(thing("Sofa", sofa(), placed(3, 1, 0, 0.7))), Path("sofa.glb"))
    export("sofa.glb", "--no-cache", out="none")
    export("sofa.glb", "--cache", "cache", out="cold")
    entries = sorted(Path("cache").glob("*/*.npz"))
    assert {path.name.split("-")[0] for path in entries} == {"seats", "shapes"}
    export("sofa.glb", "--cache", "cache", out="warm")
    for path in entries:
        path.write_bytes(path.read_bytes()[:-40])
    export("sofa.glb", "--cache", "cache", out="damaged")
    for name in ("cold", "warm", "damaged"):
        assert files_in(Path(name, "sofa")) == files_in(Path("none/sofa"))


def test_a_turned_and_renamed_copy_in_another_room_adds_nothing_to_the_cache(tmp_path):
    found = []
    with asset_cache.kept_in(tmp_path):
        for name, matrix in (("Sofa", placed(3, 1, 0, 0.7)), ("Sofa.001", placed(-40, 7, 0, 2.9))):
            found.append(find_slots(scene_of(thing(name, sofa(), matrix.astype(np.float32)))).slots)
    assert len(list(tmp_path.glob("*/seats-*"))) == 1
    assert found[1] == tuple(replace(slot, object="Sofa.001") for slot in found[0]) != ()


def test_the_cache_goes_by_content_and_stays_within_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr(asset_cache, "MOST_BYTES", 64 * 100_000)
    calls = []

    def fetch(number):
        def work():
            calls.append(number)
            return {"numbers": np.full(4000, number)}

        return asset_cache.cached("test", [np.array([number]), "text"], work)["numbers"][0]

    with asset_cache.kept_in(tmp_path):
        assert [fetch(1), fetch(2), fetch(1)] == [1, 2, 1]
        assert calls == [1, 2]
        for number in range(600):
            fetch(number)
    assert 0 < sum(path.stat().st_size for path in tmp_path.glob("*/*")) <= asset_cache.MOST_BYTES
