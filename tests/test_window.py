"""The built zip, installed in a real Blender: `$BLENDER`, else `blender` on the path."""

import os
import shutil
import signal
import subprocess
import sys
import zipfile

import DracoPy
import numpy as np
import pytest
from gltfs import Gltf
from small_layout import write_layout
from taught_poses import block

from smart_sockets.core.base.version import VERSION
from smart_sockets.core.scene.boxes import boxes
from support import (
    ROOT,
    SAMPLE_ROOM,
    SHARED,
    chair,
    files_in,
    load,
    needs_shared,
    placed,
    scene_of,
    slab,
    summary_rows,
    thing,
    write_glb,
)

pytestmark = pytest.mark.window
BLENDER = os.environ.get("BLENDER") or shutil.which("blender")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("blender")


@pytest.fixture(scope="module")
def run_blender(home):
    if not BLENDER:
        pytest.fail("set BLENDER to a Blender 4.2 or later, or put `blender` on the path")

    def run(*arguments, window=False):
        screen = ["xvfb-run", "-a", "-s", "-screen 0 1100x760x24"] if window and shutil.which("xvfb-run") else []
        environment = os.environ | {"BLENDER_USER_RESOURCES": str(home / "user")}
        command = [*screen, BLENDER, *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900, check=False)

    return run


@pytest.fixture(scope="module")
def installed(run_blender, home):
    asked = run_blender("-b", "--python-expr", "import sys; print('PYTHON %d.%d' % sys.version_info[:2])")
    python = asked.stdout.split("PYTHON ")[1].split()[0]
    platform = {"linux": "linux-x64", "win32": "windows-x64", "darwin": "macos-arm64"}[sys.platform]
    build = [sys.executable, ROOT / ".ci" / "build_extension.py", "--platforms", platform, "--pythons", python]
    subprocess.run([*build, "--out", home], check=True, capture_output=True)
    archive = home / f"smart_sockets-{VERSION}-{platform}-cp{python.replace('.', '')}.zip"
    done = run_blender("--offline-mode", "--command", "extension", "install-file", "-r", "user_default", "-e", archive)
    assert done.returncode == 0, done.stdout + done.stderr
    return archive


def test_blender_finds_the_zip_valid_and_it_brings_no_numpy(installed, run_blender):
    assert run_blender("--command", "extension", "validate", installed).returncode == 0
    wheels = {
        name.split("/")[1].split("-")[0] for name in zipfile.ZipFile(installed).namelist() if name.endswith(".whl")
    }
    assert {"warp_lang", "scipy", "mujoco_core"} <= wheels
    assert "numpy" not in wheels


def test_the_zip_holds_the_reports_page(installed):
    wanted = {path.relative_to(ROOT).as_posix() for path in (ROOT / "core" / "reporting").glob("page.*")}
    assert wanted and wanted <= set(zipfile.ZipFile(installed).namelist())


def test_every_gizmo_drags_and_undoes_in_a_real_window(installed, run_blender, home):
    script = ROOT / "tests" / "window_script.py"
    layout = write_layout(home / "flat")
    done = run_blender("--enable-event-simulate", "--python", script, "--", layout, home / "exports", window=True)
    print(done.stdout)
    assert "every window check passed" in done.stdout, done.stderr
    assert "Traceback" not in done.stdout + done.stderr


def test_a_joint_is_set_by_its_gizmos_in_a_real_window(installed, run_blender):
    done = run_blender("--enable-event-simulate", "--python", ROOT / "tests" / "window_joints.py", window=True)
    assert "every joint check passed" in done.stdout, done.stderr
    assert "Traceback" not in done.stdout + done.stderr


@needs_shared
def test_a_rigify_character_is_seated_baked_and_rendered_in_six_clicks(installed, run_blender, home):
    # A copy, since a sandboxed Blender may not see the shared data.
    character = shutil.copy(SHARED / "characters" / "mpfb_rigify_control.blend", home)
    script = ["--python", ROOT / "tests" / "window_character.py", "--", SAMPLE_ROOM, home]
    done = run_blender("--enable-event-simulate", character, *script, window=True)
    print(done.stdout)
    assert "rendered after 6 clicks" in done.stdout, done.stderr
    assert "Traceback" not in done.stdout + done.stderr


def test_an_interaction_is_saved_in_the_window_and_used_on_two_other_sizes(installed, run_blender, home):
    folder = home / "interactions"
    folder.mkdir()
    script = ["--python", ROOT / "tests" / "window_teaching.py", "--", ROOT / "sample_scenes" / "utility_room.glb"]
    done = run_blender("--enable-event-simulate", *script, folder, window=True)
    assert "the interaction was saved" in done.stdout, done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr
    small = thing("Small", block(0.6, 0.58, 0.36), placed(-1.2, yaw=0.6))
    large = thing("Large", block(1.4, 0.88, 0.55), placed(1.4, yaw=2.0))
    scene = write_glb(scene_of(small, large, Floor=slab()), home / "chests.glb")
    flags = ["--out", home / "taught", "--interactions", folder, "--action", "rest_on_knee", "--simulate"]
    done = run_blender("-b", "--command", "smart_sockets", "export", scene, *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    entries = load(home / "taught" / "chests" / "report.json")["primitives"]
    assert {entry["object"] for entry in entries if entry["status"] == "accepted"} == {"Small", "Large"}


def test_doors_are_found_dragged_and_played_in_a_real_window(installed, run_blender):
    script = ["--python", ROOT / "tests" / "window_doors.py", "--", ROOT / "sample_scenes" / "kitchen.glb"]
    done = run_blender("--enable-event-simulate", *script, window=True)
    assert "the doors were opened" in done.stdout, done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr


@needs_shared
def test_the_dinner_is_made_played_and_baked_on_four_characters(installed, run_blender, home):
    characters = shutil.copytree(SHARED / "characters", home / "characters")
    script = ["--python", ROOT / "tests" / "window_shot.py", "--", ROOT / "sample_scenes" / "dinner.glb", characters]
    done = run_blender("--enable-event-simulate", *script, window=True)
    assert "the dinner was baked" in done.stdout, done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr


def test_the_command_inside_blender_gives_real_exit_statuses(installed, run_blender, home):
    def export(*arguments):
        room = ROOT / "sample_scenes" / "living_room.blend"
        return run_blender("-b", room, "--command", "smart_sockets", "export", *arguments).returncode

    assert export("--out", home / "out") == 0
    statuses = [entry["status"] for entry in load(home / "out" / "living_room" / "report.json")["primitives"]]
    assert sorted(statuses) == ["accepted"] * 11 + ["rejected"]
    assert export("--out", home / "out", ROOT / "sample_scenes" / "waiting_room.blend", home / "missing.glb") == 1
    assert len(load(home / "out" / "waiting_room" / "report.json")["primitives"]) == 6
    assert export() == 2
    assert export("--out", home / "out", "--object", "BlockedChair") == 3


def test_blenders_command_reads_draco_with_the_bundled_library(installed, run_blender, home):
    mesh = boxes(chair())
    file = Gltf()
    packed = DracoPy.encode(mesh.vertices, mesh.faces)
    draco = {"bufferView": file.view(np.frombuffer(packed, "u1")), "attributes": {"POSITION": 0}}
    file.json["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": draco}
    del file.json["accessors"][0]["bufferView"]
    done = run_blender(
        "-b", "--command", "smart_sockets", "export", file.glb(home), "--up", "z", "--out", home / "draco"
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_two_blender_workers_give_what_the_command_alone_does(installed, run_blender, home):
    scenes = ROOT / "sample_scenes" / "waiting_room.blend", SAMPLE_ROOM
    constraints = []
    for jobs in (2, 0):
        out = home / f"jobs{jobs}"
        done = run_blender("-b", "--command", "smart_sockets", "export", *scenes, "--out", out, "--jobs", jobs)
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
        assert [row["status"] for row in summary_rows(out).values()] == ["accepted"] * 2
        assert (out / "report.html").is_file()
        constraints.append({name: file for name, file in files_in(out).items() if name.endswith("/constraints.json")})
    assert len(constraints[0]) > 8 and constraints[0] == constraints[1]


@pytest.mark.skipif(os.name != "posix", reason="it sends a POSIX signal")
def test_ctrl_c_ends_a_batch_under_blender(installed, home):
    rooms = home / "many rooms"
    rooms.mkdir()
    for number in range(8):
        shutil.copyfile(SAMPLE_ROOM, rooms / f"room{number}.glb")
    out = home / "interrupted"
    command = [BLENDER, "-b", "--command", "smart_sockets", "export", rooms, "--out", out]
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(home / "user")}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as run:
        next(line for line in run.stdout if "room0.glb ->" in line)
        run.send_signal(signal.SIGINT)
        run.communicate(timeout=300)
    assert run.returncode == 130
    assert 0 < len(summary_rows(out)) < 8 and (out / "report.html").is_file()
