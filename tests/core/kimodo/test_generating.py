"""Running a stand-in for `kimodo_gen`."""

import os
import sys

import pytest
from stand_in_kimodo import FAILS, HANGS, processes_left, wait_for, write_program

from smart_sockets.core.base.errors import SmartSocketsError
from smart_sockets.core.kimodo.generating import MODELS, KimodoProcess, next_take
from smart_sockets.core.kimodo.install import JOINTS_FILE, Install
from smart_sockets.core.settings import SKELETON_NAMES

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in is a script")


def installed(folder, body):
    return Install.find(str(write_program(folder, body)))


@pytest.fixture
def clip(tmp_path):
    (folder := tmp_path / "a clip; $(and) 'more'").mkdir()
    for name in ("meta.json", "constraints.json"):
        (folder / name).write_text("[1]")
    return folder


@pytest.mark.parametrize("name", ["motion.npz", "motion/motion_00.npz"])
def test_the_motion_of_one_sample_or_of_several_is_found(tmp_path, clip, name):
    body = f"Path(options.output).mkdir(); (clip / {name!r}).write_text(options.model)"
    generation = KimodoProcess(installed(tmp_path, body), "a model", clip)
    assert (wait_for(generation.motion), (clip / name).read_text()) == (clip / name, "a model")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (FAILS, "failed with status 1: RuntimeError: CUDA out of memory"),
        ("", "wrote no motion: Loaded model: m"),
        ("os.kill(os.getpid(), 9)", "stopped by signal 9"),
        ("(clip / 'motion.npz').touch(); print('x' * 10**6); sys.exit('late')", "status 1: late"),
    ],
)
def test_a_failure_gives_the_programs_last_words(tmp_path, clip, body, message):
    with pytest.raises(SmartSocketsError, match=message):
        wait_for(KimodoProcess(installed(tmp_path, body), "m", clip).motion)


def test_a_program_that_hangs_shows_its_bar_and_is_stopped_with_its_children(tmp_path, clip):
    generation = KimodoProcess(installed(tmp_path, HANGS), "m", clip)
    wait_for(lambda: generation.progress().share)
    assert (generation.progress(), generation.motion()) == (("Step 40 of 100", 0.4), None)
    assert len(processes_left(clip)) == 2
    generation.stop()
    wait_for(lambda: not processes_left(clip))


def test_only_a_program_is_run(tmp_path, clip, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    for chosen in ("", str(tmp_path), str(clip / "meta.json")):
        with pytest.raises(SmartSocketsError, match="Kimodo was not found"):
            Install.find(chosen)
    program = write_program(tmp_path, "")
    assert {Install.find(str(chosen)).program for chosen in ("", program, tmp_path)} == {program}
    program.write_bytes(b"\0")
    with pytest.raises(SmartSocketsError, match="could not be started"):
        KimodoProcess(Install.find(str(program)), "m", clip)
    with pytest.raises(SmartSocketsError, match="shell"):
        Install.find(str(program.rename(program.with_suffix(".bat"))))


def test_takes_are_new_folders_and_every_skeleton_has_a_model(tmp_path):
    next_take(tmp_path).mkdir()
    assert (next_take(tmp_path), set(MODELS)) == (tmp_path / "002", set(SKELETON_NAMES))


@pytest.mark.parametrize(
    ("head", "python"),
    [
        ("#!/opt/env/bin/python3.10", ("/opt/env/bin/python3.10",)),
        ("#!/usr/bin/env python3", ("/usr/bin/env", "python3")),
        ("#!/bin/sh\n'''exec' '/a long/path/python' \"$0\" \"$@\"", ("beside",)),
        ("#!/bin/sh\nexec docker run kimodo", ()),
    ],
)
def test_the_python_of_a_program_is_found_from_its_environments_folder(tmp_path, head, python):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "python").symlink_to(sys.executable)
    write_program(tmp_path / "bin", "").write_text(head + "\n")
    wanted = (str(tmp_path / "bin" / "python"),) if python == ("beside",) else python
    assert Install.find(str(tmp_path)).python == Install.find(str(tmp_path / "bin" / "python")).python == wanted


def test_smpl_joints_are_those_of_the_package_that_the_program_imports(tmp_path):
    with pytest.raises(SmartSocketsError, match=r"joints\.p, were not found"):
        installed(tmp_path, "").smpl_joints()
    joints = tmp_path / "sources" / "kimodo" / JOINTS_FILE
    script = tmp_path / "sources" / "kimodo" / "scripts" / "generate.py"
    for path in (joints, script, script.parents[1] / "__init__.py"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    checkout = Install.find(str(tmp_path / "sources"))
    assert (checkout.command, checkout.smpl_joints()) == ([sys.executable, str(script)], joints)
