"""Exporting again loses nothing that a user changed or added."""

import hashlib
import json
import os
import shutil
import threading
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from smart_sockets import check_motions, plan_scene, preview_clip, read_kimodo_folder, write_kimodo_folder, write_scene
from smart_sockets.core.commands.cli import main
from support import ROOT, chair, files_in, load, scene_of, summary_rows, write_glb

ROOM = Path("out/room")
CLIP = ROOM / "sit_Chair_slot0"


@pytest.fixture(autouse=True)
def exported(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a").mkdir()
    furnish("a/room.glb", 0.45)
    assert export() == 0
    capsys.readouterr()


def furnish(path, height):
    Path(path).parent.mkdir(exist_ok=True)
    write_glb(scene_of(Chair=chair(height=height)), Path(path))


def export(*arguments, scene="a/room.glb"):
    return main(["export", scene, "--out", "out", "--jobs", "0", *arguments])


def edit_prompt(clip=CLIP):
    meta = load(clip / "meta.json")
    meta["texts"][-1] = "A person flops down."
    (clip / "meta.json").write_text(json.dumps(meta))
    return (clip / "meta.json").read_bytes()


def test_the_checksums_are_those_of_the_files():
    recorded = load(ROOM / "checksums.json")["files"]
    assert recorded == {name: hashlib.sha256((ROOM / name).read_bytes()).hexdigest() for name in recorded}
    assert (
        {*recorded, "checksums.json"}
        == files_in(ROOM).keys()
        == {*load(ROOM / "report.json")["files"], "report.json", "checksums.json"}
    )


def test_an_untouched_export_is_replaced_with_nothing_set_aside(capsys):
    furnish("a/room.glb", 0.41)
    export("--seed", "3")
    main(["export", "a/room.glb", "--out", "clean", "--jobs", "0", "--seed", "3"])
    assert (files_in(ROOM), capsys.readouterr().err) == (files_in(Path("clean/room")), "")


@pytest.mark.parametrize("name", ["meta.json", "constraints.json", "scene.xml", "../report.json", "../overview.png"])
def test_an_edit_is_set_aside_and_named_when_its_file_changes(name, capsys):
    path = Path(os.path.normpath(CLIP / name))
    path.write_bytes(edited := path.read_bytes() + b" ")
    furnish("a/room.glb", 0.41)
    assert export("--seed", "1") == 0
    inner = path.relative_to(ROOM).as_posix()
    assert files_in(ROOM / "set_aside/001") == {inner: hashlib.sha256(edited).hexdigest()[:16]}
    assert path.read_bytes() != edited
    said = capsys.readouterr().err
    assert "set_aside/001" in said and inner in said


def test_what_was_set_aside_before_is_never_replaced():
    for seed in (1, 2):
        (CLIP / "meta.json").write_text(f'{{"mine": {seed}}}')
        export("--seed", str(seed))
    assert [load(path) for path in sorted(ROOM.glob("set_aside/*/*/meta.json"))] == [{"mine": 1}, {"mine": 2}]


def test_an_edit_stays_in_place_while_it_fits_even_with_force(capsys):
    edited = edit_prompt()
    export()
    assert "unchanged" in capsys.readouterr().out
    for _ in range(2):
        export("--force")
        assert (CLIP / "meta.json").read_bytes() == edited
        assert "Your edits were kept: 'sit_Chair_slot0/meta.json'" in capsys.readouterr().err
    export("--seed", "1")
    assert (ROOM / "set_aside/001" / CLIP.name / "meta.json").read_bytes() == edited


def test_edited_durations_do_not_stay_beside_new_constraints():
    edited = edit_prompt()
    furnish("a/room.glb", 0.41)
    export()
    assert (
        (ROOM / "set_aside/001" / CLIP.name / "meta.json").read_bytes() == edited != (CLIP / "meta.json").read_bytes()
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("constraints.json", b""),
        ("constraints.json", b"[]"),
        ("constraints.json", b'[{"type": "root2d", "frame_in'),
        ("meta.json", b"{}"),
        ("scene.xml", b"<mujoco><worldbo"),
        ("../candidates.npz", b"PK"),
        ("../report.json", b""),
        ("../checksums.json", b"{"),
    ],
)
def test_a_damaged_file_is_written_again(name, content):
    before = files_in(ROOM)
    (CLIP / name).write_bytes(content)
    assert export("--force") == 0 if "checksums" in name else export() == 0
    assert {name: digest for name, digest in files_in(ROOM).items() if "set_aside" not in name} == before
    assert [path.read_bytes() for path in ROOM.rglob(f"set_aside/**/{Path(name).name}")] == [content] * bool(content)


@pytest.mark.parametrize("kind", ["file", "folder", "link"])
def test_what_stands_where_a_new_file_goes_is_set_aside(kind):
    Path("elsewhere").mkdir()
    Path("elsewhere/meta.json").write_text("mine")
    place = ROOM / "sit_New_slot0"
    if kind == "link":
        place.symlink_to(Path("elsewhere").resolve())
    elif kind == "folder":
        shutil.copytree("elsewhere", place)
    else:
        place.write_text("mine")
    write_scene(plan_scene(scene_of(New=chair())), ROOM)
    kept = ROOM / "set_aside/001/sit_New_slot0"
    assert (kept if kind == "file" else kept / "meta.json").read_text() == "mine"
    assert "texts" in load(place / "meta.json") and files_in(Path("elsewhere")).keys() == {"meta.json"}


def test_a_name_in_the_checksums_cannot_lead_out_of_the_folder():
    Path("mine.txt").write_text("mine")
    ledger = load(ROOM / "checksums.json")
    ledger["files"]["../../mine.txt"] = hashlib.sha256(b"mine").hexdigest()
    (ROOM / "checksums.json").write_text(json.dumps(ledger))
    assert export("--force") == 0
    assert Path("mine.txt").read_text() == "mine"


def test_files_that_are_written_meanwhile_all_stay():
    """The writer holds the clip's folder open, as a program that was started in it does."""
    folder = os.open(CLIP, os.O_RDONLY)
    written = []
    done = threading.Event()

    def write():
        # It slows down, or on a busy machine each file would make the export longer, and so bring more files.
        while not done.wait(0.002 if len(written) < 2000 else 0.05):
            os.close(os.open(name := f"take{len(written)}.bvh", os.O_CREAT | os.O_WRONLY, dir_fd=folder))
            written.append(name)

    with (CLIP / "long.log").open("w") as log:
        (writer := threading.Thread(target=write)).start()
        try:
            assert [export("--force"), export("--force", "--seed", "2")] == [0, 0]
        finally:
            done.set()
            writer.join()
        log.write("the end")
    os.close(os.open("last.bvh", os.O_CREAT, dir_fd=folder))
    os.close(folder)
    assert len(written) > 10 and {*written, "last.bvh"} <= files_in(CLIP).keys()
    assert (CLIP / "long.log").read_text() == "the end"


@pytest.mark.parametrize("stop", [KeyboardInterrupt, SystemExit])
def test_an_update_that_is_stopped_halfway_is_finished_at_once_or_by_the_next_run(stop, monkeypatch):
    furnish("a/room.glb", 0.41)
    move = Path.replace
    stops = [stop]

    def stopping(self, target):
        if Path(target) == (CLIP / "meta.json").resolve() and stops:
            raise stops.pop()
        return move(self, target)

    monkeypatch.setattr(Path, "replace", stopping)
    if stop is SystemExit:
        with pytest.raises(SystemExit):
            export()
        furnish("a/room.glb", 0.45)  # which the report that is still there describes
        export()
    else:
        assert export() == 130
    main(["export", "a/room.glb", "--out", "clean", "--jobs", "0"])
    assert files_in(ROOM) == files_in(Path("clean/room"))


def test_a_motion_for_older_constraints_is_stale_until_it_or_they_are_replaced(capsys):
    preview_clip(CLIP, CLIP / "motion.npz")
    motion = (CLIP / "motion.npz").read_bytes()
    export("--force")
    assert main(["check", str(CLIP)]) == 0 and not (CLIP / "stale.json").exists()
    furnish("a/room.glb", 0.44)
    capsys.readouterr()
    export()
    assert "stale: 'sit_Chair_slot0/motion.npz'" in capsys.readouterr().err
    assert (CLIP / "motion.npz").read_bytes() == motion
    assert main(["check", str(CLIP), "--json"]) == 3
    out, err = capsys.readouterr()
    assert (json.loads(out)["stale"], json.loads(out)["passed"]) == (True, False)
    assert "stale" in err and "set_aside/001/sit_Chair_slot0" in err
    (old,) = check_motions(CLIP / "motion.npz", ROOM / "set_aside/001" / CLIP.name).motions
    assert old.passed and old.review.has_scene
    shutil.copy(CLIP / "motion.npz", CLIP / "copy.npz")
    preview_clip(CLIP, CLIP / "motion.npz", force=True)
    assert [(one.name, one.is_stale) for one in check_motions(CLIP).motions] == [
        ("motion.npz", False),
        ("copy.npz", True),
    ]
    furnish("a/room.glb", 0.45)
    export()
    assert [(one.name, one.is_stale) for one in check_motions(CLIP).motions] == [
        ("copy.npz", False),
        ("motion.npz", True),
    ]


def test_what_an_export_converted_itself_is_replaced_and_not_called_stale(capsys):
    export("--protomotions")
    furnish("a/room.glb", 0.41)
    assert export("--protomotions") == 0
    assert (CLIP / "protomotions/scenes/scene.pt").is_file() and "stale" not in capsys.readouterr().err
    assert not (CLIP / "stale.json").exists() and not (ROOM / "set_aside").exists()


def test_a_verdict_ends_when_something_moves_that_the_clip_does_not_list():
    def export_with_a_post_at(x):
        write_glb(scene_of(Chair=chair(), Post=[((x, 4, 0), (x + 0.125, 4.125, 2))]), Path("a/room.glb"))
        assert export("--start", "0,-2") == 0
        return (CLIP / "primitive_constraints.json").read_bytes()

    before = export_with_a_post_at(4)
    preview_clip(CLIP, CLIP / "motion.npz")
    main(["check", "out", "--jobs", "0"])
    assert load(Path("out/clips.jsonl"))["status"] == "passed"
    assert export_with_a_post_at(5) == before
    assert load(Path("out/clips.jsonl"))["status"] == "generated"


def test_a_stale_motion_that_cannot_be_judged_is_still_called_stale():
    preview_clip(CLIP, CLIP / "motion.npz")
    export("--start", "3,-4")
    (error,) = check_motions(CLIP).errors
    assert "frames" in error and "stale" in error


def test_overwriting_a_kimodo_folder_marks_its_motions():
    preview_clip(CLIP, CLIP / "motion.npz")
    main(["export", "a/room.glb", "--out", "other", "--jobs", "0", "--start", "3,-4"])
    assert write_kimodo_folder(read_kimodo_folder(CLIP), CLIP, overwrite=True) == ()
    (warning,) = write_kimodo_folder(read_kimodo_folder(Path("other/room", CLIP.name)), CLIP, overwrite=True)
    assert "stale: 'motion.npz'" in warning


def test_variants_keep_edits_and_mark_motions_too(capsys):
    arguments = ["variants", str(CLIP), "--scene", "a/room.glb", "--object", "Chair", "--out", "variants"]
    assert main(arguments) == 0
    edited = edit_prompt(clip := Path("variants/B_fullbody"))
    (clip / "motion.npz").write_text("mine")
    furnish("a/room.glb", 0.41)
    assert main(arguments) == 0
    assert Path("variants/set_aside/001/B_fullbody/meta.json").read_bytes() == edited
    assert load(clip / "stale.json")["files"][0]["file"] == "motion.npz"
    assert "set aside" in capsys.readouterr().err


def test_an_edit_to_an_export_of_the_first_release_is_set_aside():
    zipfile.ZipFile(ROOT / "tests/fixtures/format1/output.zip").extractall("old")
    (clip,) = (path.parent for path in Path("old").rglob("meta.json"))
    edited = edit_prompt(clip)
    report = write_scene(plan_scene(scene_of(Chair=chair())), clip.parent)
    assert (clip.parent / "set_aside/001" / clip.name / "meta.json").read_bytes() == edited
    assert "may have changed" in report["warnings"][-1]


@pytest.mark.parametrize("has_summary", [True, False])
def test_another_scene_of_the_same_name_gets_its_own_folder(has_summary):
    before = files_in(ROOM)
    Path("a").rename("away")
    furnish("b/room.glb", 0.41)
    if not has_summary:
        Path("out/summary.jsonl").unlink()
    assert export(scene="b/room.glb") == 0
    assert files_in(ROOM) == before != files_in(Path("out/room-2")) != {}
    export(scene="away/room.glb")
    assert {name: row["scene"] for name, row in summary_rows("out").items()} == {
        "room": "away/room.glb",
        "room-2": "b/room.glb",
    }


def test_moved_scenes_find_their_own_folders_in_any_order_and_can_then_be_edited(capsys):
    furnish("b/room.glb", 0.41)
    export(scene="b/room.glb")
    Path("a").rename("z")
    Path("b").rename("y")
    capsys.readouterr()
    assert main(["export", "a/room.glb", "y/room.glb", "z/room.glb", "--out", "out", "--jobs", "0"]) == 1
    assert "2 unchanged" in capsys.readouterr().out
    furnish("z/room.glb", 0.47)
    export(scene="z/room.glb")
    rows = summary_rows("out")
    assert (rows["room"]["scene"], rows["room-2"]["scene"]) == ("z/room.glb", "y/room.glb")
    assert sorted(path.name for path in Path("out").glob("*/")) == ["room", "room-2"]


@pytest.mark.parametrize(("name", "folders"), [("room.glb", ["room"]), ("another.glb", ["room", "room-2"])])
def test_a_folder_from_python_goes_by_its_scenes_name(name, folders):
    shutil.rmtree("out")
    write_scene(plan_scene(replace(scene_of(Sofa=chair()), name=name)), ROOM)
    export()
    assert sorted(path.name for path in Path("out").glob("*/")) == folders


def test_a_motion_for_edited_constraints_is_stale_once_damage_has_them_replaced():
    constraints = load(CLIP / "constraints.json")
    constraints[0]["smooth_root_2d"][1][0] += 0.1
    (CLIP / "constraints.json").write_text(json.dumps(constraints))
    preview_clip(CLIP, CLIP / "motion.npz")
    (CLIP / "meta.json").write_text("{,}")
    export()
    assert check_motions(CLIP).motions[0].is_stale


def test_a_moved_output_still_knows_its_scenes(capsys):
    Path("deep").mkdir()
    Path("out").rename("deep/out")
    main(["export", "a/room.glb", "--out", "deep/out", "--jobs", "0"])
    assert "deep/out/room (unchanged)" in capsys.readouterr().out


def test_edits_to_the_summary_and_the_page_are_set_aside(capsys):
    export()
    assert not Path("out/set_aside").exists()
    summary = Path("out/summary.jsonl")
    summary.write_text(row := summary.read_text().replace("}\n", ', "reviewed": true}\n'))
    page = Path("out/report.html")
    page.write_bytes(text := page.read_bytes().replace(b"</body>", b"Looks good</body>"))
    export()
    assert Path("out/set_aside/001/summary.jsonl").read_text() == row
    assert Path("out/set_aside/001/report.html").read_bytes() == text
    assert (
        list(summary_rows("out")) == ["room"] and capsys.readouterr().err.count("'report.html', 'summary.jsonl'") == 1
    )


def test_a_file_that_appears_during_a_preview_is_not_overwritten(monkeypatch):
    from smart_sockets.core import clip_api

    read_plan = clip_api.read_plan
    monkeypatch.setattr(clip_api, "read_plan", lambda clip: (CLIP / "m.npz").write_text("Kimodo's") and read_plan(clip))
    assert main(["preview", str(CLIP), "--out", str(CLIP / "m.npz")]) == 1
    assert (CLIP / "m.npz").read_text() == "Kimodo's"
