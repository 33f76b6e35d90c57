"""Programs that take `kimodo_gen`'s arguments. None of them is Kimodo."""

import os
import sys
import time
from pathlib import Path

_HEAD = """
import argparse, json, os, shutil, subprocess, sys, time
from pathlib import Path
parser = argparse.ArgumentParser()
for name in ("input_folder", "model", "output"):
    parser.add_argument("--" + name, required=True)
options = parser.parse_args()
clip = Path(options.input_folder)
assert json.loads((clip / "meta.json").read_text()) and json.loads((clip / "constraints.json").read_text())
print("Loaded model:", options.model)
"""
FAILS = "raise RuntimeError('CUDA out of memory')"
HANGS = r"""
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
(clip / "pids").write_text(f"{os.getpid()} {child.pid}")
sys.stderr.write("\r  0%|    | 0/100 [00:00<?, ?it/s]\r\x1b[32m 40%|\u2588\u2588  | 40/100 [00:04<00:06, 9.9it/s]")
time.sleep(120)
"""


def returns(motion):
    return f"shutil.copyfile({str(motion)!r}, options.output + '.npz')"


def write_program(folder, body, python=sys.executable):
    path = Path(folder) / "kimodo_gen"
    path.write_text(f"#!{python}{_HEAD}{body}\n", encoding="utf-8")
    path.chmod(0o755)
    return path


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def processes_left(clip):
    """Of a program that hangs. One that is dead but not yet collected does not count."""
    left = []
    for pid in (clip / "pids").read_text().split():
        try:
            os.kill(int(pid), 0)
            stat = Path(f"/proc/{pid}/stat")
            left += [] if stat.exists() and ") Z " in stat.read_text() else [pid]
        except (ProcessLookupError, FileNotFoundError):
            pass
    return left
