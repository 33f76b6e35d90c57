"""A skeleton is its two data files. These tests add one to a copy of the package."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from smart_sockets.core.base.skeleton_list import name_by_joint_count
from support import ROOT, chair, scene_of, slab, write_glb


def package_with(folder, file_name="twin", **fields):
    """A copy that has SOMA's files again under another name. It gives a function that runs the copy's command."""
    package = folder / "smart_sockets"
    shutil.copytree(ROOT / "core", package / "core", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("__init__.py", "__main__.py"):
        shutil.copy(ROOT / name, package)
    data = package / "core" / "body" / "data"
    shutil.copy(data / "soma_spheres.json", data / f"{file_name}_spheres.json")
    (data / f"{file_name}.json").write_text(json.dumps(json.loads((data / "soma.json").read_bytes()) | fields))

    def run(*arguments):
        command = [sys.executable, "-m", "smart_sockets", *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": str(folder)}
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)

    return run


def test_a_copied_skeleton_is_exported_previewed_and_checked(tmp_path):
    run = package_with(tmp_path, name="twin", number=9)
    write_glb(scene_of(Floor=slab(), Chair=chair()), tmp_path / "room.glb")
    clip = tmp_path / "out" / "room" / "sit_Chair_slot0"
    for arguments in (
        ("export", "room.glb", "--out", "out", "--skeleton", "twin", "--jobs", "0", "--no-cache"),
        ("preview", clip, "--out", clip / "motion.npz"),
        ("check", clip / "motion.npz"),
    ):
        done = run(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads((clip / "primitive_constraints.json").read_bytes())["skeleton"] == "twin"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": "twin"}, "twin.json: number is 0, and so is that of soma"),
        ({"number": 9}, "twin.json: name must be 'twin'"),
    ],
)
def test_a_copy_needs_a_name_and_a_number_of_its_own(tmp_path, fields, message):
    assert message in package_with(tmp_path, **fields)("--help").stderr


def test_a_joint_count_names_only_a_skeleton_that_is_exported_whole():
    assert [name_by_joint_count(count) for count in (22, 24, 30, 34)] == ["smplx", None, "soma", "g1"]


def test_blender_keeps_the_numbers_that_saved_files_hold(blender):
    items = blender.context.scene.smart_sockets.bl_rna.properties["skeleton"].enum_items
    assert [(item.identifier, item.value) for item in items][:4] == [("soma", 0), ("smpl", 1), ("smplx", 2), ("g1", 3)]
