import os
import shutil
import subprocess
import sys
import venv

import numpy as np
import pytest

from smart_sockets.core.commands.cli import main
from support import ROOT, SAMPLE_ROOM, chair, load, placed, scene_of, table, thing, write_glb


@pytest.fixture
def chair_file(tmp_path):
    return write_glb(scene_of(Chair=chair()), tmp_path / "my chair.v2.glb")


def export(tmp_path, *arguments):
    return main(["export", *map(str, arguments), "--out", str(tmp_path / "out"), "--jobs", "0"])


def test_the_command_and_the_api_write_the_same_files(sample_export, tmp_path, capsys):
    assert export(tmp_path, SAMPLE_ROOM) == 0
    assert "inside Chest" in capsys.readouterr().out
    report = load(tmp_path / "out" / "living_room" / "report.json")
    assert report == load(sample_export / "report.json") | {"inputs": report["inputs"]}
    for name in report["files"]:
        assert (tmp_path / "out" / "living_room" / name).read_bytes() == (sample_export / name).read_bytes(), name


def test_each_bad_file_gets_one_line_and_the_others_finish(chair_file, tmp_path):
    bad = {
        "empty.obj": b"",
        "cut.glb": chair_file.read_bytes()[:-90],
        "nan.obj": b"v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
        "a.txt": b"x",
    }
    for name, content in bad.items():
        (tmp_path / name).write_bytes(content)
    names = ["missing.glb", *bad]
    command = [sys.executable, "-m", "smart_sockets", "export", *names, chair_file.name, "--out", "out"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 1
    assert [line.split(":")[:2] for line in run.stderr.splitlines()] == [["error", f" {name}"] for name in names]
    assert [path.name for path in (tmp_path / "out").iterdir() if path.is_dir()] == ["my chair.v2"]


def test_nothing_accepted_is_status_3_with_a_report(tmp_path, capsys):
    assert export(tmp_path, write_glb(scene_of(Thing=table()), tmp_path / "table.glb")) == 3
    assert "no socket" in capsys.readouterr().out
    assert load(tmp_path / "out" / "table" / "report.json")["primitives"] == []


def test_the_offered_scale_mends_a_giant_chair(tmp_path, capsys):
    giant = write_glb(scene_of(thing("Chair", chair(), placed(scale=(100,) * 3))), tmp_path / "giant.glb")
    assert export(tmp_path, giant) == 3
    assert "--scale 0.01" in capsys.readouterr().err
    assert export(tmp_path, giant, "--scale", "0.01") == 0


def test_a_start_may_be_negative_and_scenes_may_share_a_name(chair_file, tmp_path):
    (tmp_path / "more").mkdir()
    twin = shutil.copy(chair_file, tmp_path / "more")
    assert export(tmp_path, chair_file, twin, "--start", "-1.5,-2") == 0
    for folder in ("my chair.v2", "my chair.v2-2"):
        to_world = np.array(load(tmp_path / "out" / folder / "report.json")["primitives"][0]["kimodo_to_world"])
        np.testing.assert_allclose(to_world[:3, 3], (-1.5, -2, 0), atol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--start", "1"], 2, "two numbers"),
        (["--scale", "nan"], 2, "above zero"),
        (["--seed", "-1"], 2, "whole number"),
        (["--object", "Chiar"], 1, "choose from: Chair"),
        (["--device", "tpu"], 1, "choose from: cpu"),
        (["--limit", "penetraton=1"], 1, 'did you mean "penetration"'),
        (["--sockets", "missing.json"], 1, "missing.json: no such file"),
    ],
)
def test_wrong_options_are_explained(chair_file, tmp_path, capsys, arguments, status, message):
    assert export(tmp_path, chair_file, *arguments) == status
    assert message in capsys.readouterr().err


def test_an_output_folder_that_is_a_file_is_explained(chair_file, tmp_path, capsys):
    (tmp_path / "out").write_text("mine")
    assert export(tmp_path, chair_file) == 1
    assert "cannot be written" in capsys.readouterr().err


def test_doctor_seats_someone(capsys):
    assert main(["doctor"]) == 0
    assert "loaded the export" in capsys.readouterr().out


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_works_when_installed_outside_the_checkout(source, tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([scripts / "pip", "wheel", "-q", "--no-deps", package], cwd=tmp_path, check=True)
        (package,) = tmp_path.glob("*.whl")
    subprocess.run([scripts / "pip", "install", "-q", package], cwd=tmp_path, check=True)
    subprocess.run([scripts / "smart-sockets", "export", SAMPLE_ROOM, "--out", "out"], cwd=tmp_path, check=True)
    assert len(list((tmp_path / "out").glob("*/*/constraints.json"))) == 11
