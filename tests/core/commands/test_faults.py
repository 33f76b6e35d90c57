"""A run survives an unfriendly machine, and keeps users' text from acting on their terminal."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
import warp as wp
from hypothesis import given
from hypothesis import strategies as st

from smart_sockets.core.base import asset_cache
from smart_sockets.core.commands.cli import main
from support import blender_thing, chair, placed, scene_of, table, thing, write_glb

ESCAPES = "A\x1b[2J\x1b]0;title\x07\x9b31m\u202eB"


def is_plain(text):
    return not set(text) & set("\x1b\x07\x9b\u202e")


@pytest.mark.skipif(os.name != "posix", reason="it relies on POSIX's cache folder")
@pytest.mark.parametrize("is_temporary_folder_ours", [True, False])
def test_a_home_folder_that_cannot_be_written(tmp_path, is_temporary_folder_ours):
    (tmp_path / "home").write_text("a file, so that not even root can make a folder in it")
    kernels = tmp_path / f"smart-sockets-kernels-{os.getuid()}"
    kernels.mkdir(mode=0o700)
    (kernels / wp.config.version).symlink_to(wp.config.kernel_cache_dir)  # which spares the test a compile
    if not is_temporary_folder_ours:
        kernels.chmod(0o777)
    environment = {
        name: value for name, value in os.environ.items() if name not in ("WARP_CACHE_PATH", "XDG_CACHE_HOME")
    }
    environment |= {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path)}
    scene = write_glb(scene_of(Chair=chair()), tmp_path / "room.glb")
    command = [sys.executable, "-m", "smart_sockets", "export", scene, "--out", tmp_path / "out"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if is_temporary_folder_ours:
        assert (done.returncode, done.stderr) == (0, "")
    else:
        assert (done.returncode, len(done.stderr.splitlines()), "WARP_CACHE_PATH" in done.stderr) == (1, 1, True)


@given(at=st.floats(0, 1), noise=st.binary(max_size=8), cut=st.sampled_from([1, 8, 10**6]), is_swapped=st.booleans())
def test_a_damaged_cache_entry_is_worked_out_again(at, noise, cut, is_swapped):
    def fetch(number):
        return asset_cache.cached("test", [np.array([number])], lambda: {"a": np.arange(number), "b": np.eye(2)})

    with tempfile.TemporaryDirectory() as folder, asset_cache.kept_in(folder):
        fetch(3)
        (entry,) = Path(folder).glob("*/*")
        whole = entry.read_bytes()
        fetch(4)
        (other,) = set(Path(folder).glob("*/*")) - {entry}
        start = int(at * len(whole))
        entry.write_bytes(other.read_bytes() if is_swapped else whole[:start] + noise + whole[start + cut :])
        assert {name: array.tolist() for name, array in fetch(3).items()} == {"a": [0, 1, 2], "b": [[1, 0], [0, 1]]}
        assert entry.stat().st_size == len(whole)


def test_escape_codes_in_names_are_spelled_out(tmp_path, capsys):
    seats = (thing(f"{ESCAPES}{x}", chair(), placed(x)) for x in (0, 3))
    scene = write_glb(scene_of(*seats, thing(ESCAPES, table(1.4, 1.4, 0.6), placed(3, -0.9))), tmp_path / "room.glb")
    (tmp_path / f"{ESCAPES}.glb").write_text("damaged")
    export = ["export", "--out", str(tmp_path / "out"), "--jobs", "0"]
    for arguments in (
        [*export, str(tmp_path)],
        [*export, str(scene), "--object", "nothing"],
        ["preview", ESCAPES, "--out", "a.npz"],
        ["check", f"{ESCAPES}.npz"],
        ["doctor", ESCAPES],
    ):
        main(arguments)
        said = "".join(capsys.readouterr())
        assert is_plain(said) and r"A\x1b[2J" in said


def test_blenders_reports_spell_them_out_too(blender):
    blender_thing(blender, ESCAPES, chair())
    with pytest.raises(RuntimeError) as refusal:
        blender.ops.smart_sockets.add(object_name="nothing")
    assert is_plain(str(refusal.value)) and r"A\x1b[2J" in str(refusal.value)
