"""Running the user's own `kimodo_gen` on a clip's folder. Nothing here waits for it."""

import os
import re
import signal
import subprocess
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ..base.errors import FileError, SmartSocketsError
from ..base.skeleton_list import listed_skeletons
from .install import Install
from .names import MOTION_STEM

LOG_FILE = "kimodo_gen.log"
MODELS = {name: listed.kimodo_model for name, listed in listed_skeletons().items()}

_LOG_TAIL_BYTES = 4000
_LONGEST_LINE = 300
_SECONDS_TO_DIE = 1.0
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_TQDM_BAR = re.compile(r"(?P<title>.*?):?\s*\d+%\|.*\|\s*(?P<done>\d{1,9})/(?P<total>[1-9]\d{0,8})\b")


class KimodoProgress(NamedTuple):
    """`share` is known only while the program draws a bar. It may draw several, one after another."""

    text: str
    share: float | None = None


def has_smpl_joints(skeleton: str) -> bool:
    """Kimodo's body for these is not ours, so a clip must be fitted to it."""
    return MODELS.get(skeleton) == MODELS["smplx"]


def arguments_for(input_folder: Path, model: str, output: Path) -> list[str]:
    return ["--input_folder", str(input_folder.absolute()), "--model", model, "--output", str(output.absolute())]


def samples_in(folder: Path) -> list[Path]:
    """Those that a run with the usual output's stem left there."""
    alone = folder / f"{MOTION_STEM}.npz"
    return [*([alone] if alone.is_file() else []), *sorted((folder / MOTION_STEM).glob(f"{MOTION_STEM}_*[0-9].npz"))]


def last_line_of(log: Path) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES, 0))
            tail = file.read(_LOG_TAIL_BYTES).decode(errors="replace")
    except OSError:
        return ""
    lines = _TERMINAL_CODES.sub("", tail).strip().splitlines() or [""]
    return "".join(filter(str.isprintable, lines[-1].strip()))[:_LONGEST_LINE]


def next_take(folder: Path) -> Path:
    """A numbered folder that is not there yet, so that no earlier motion loses its constraints."""
    return next(take for number in count(1) if not os.path.lexists(take := folder / f"{number:03d}"))


class KimodoProcess:
    """One run, from when it is made. All that it prints goes to `log`, since a pipe would have to be kept empty."""

    def __init__(self, install: Install, model: str, clip: Path, input_folder: Path | None = None) -> None:
        self.clip = clip.absolute()
        self._started = time.monotonic()
        self.log = self.clip / LOG_FILE
        try:
            with self.log.open("wb") as log:
                self._process = subprocess.Popen(
                    [*install.command, *arguments_for(input_folder or clip, model, clip / MOTION_STEM)],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=subprocess.STDOUT,
                    env=install.environment,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            raise FileError(
                error.filename or install.program, f"Kimodo could not be started ({error.strerror})"
            ) from error

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def progress(self) -> KimodoProgress:
        line = last_line_of(self.log)
        if (bar := _TQDM_BAR.match(line)) is None:
            return KimodoProgress(line or "Starting")
        done = int(bar["done"])
        total = int(bar["total"])
        return KimodoProgress(f"{bar['title'] or 'Step'} {done} of {total}", min(done / total, 1.0))

    def motion(self) -> Path | None:
        """None while it runs, and then the file of its first sample. It raises if the run failed."""
        if (status := self._process.poll()) is None:
            return None
        if status == 0 and (samples := samples_in(self.clip)):
            return samples[0]
        end = f"was stopped by signal {-status}" if status < 0 else f"failed with status {status}"
        raise SmartSocketsError(
            f"Kimodo {end if status else 'wrote no motion'}: {last_line_of(self.log) or 'no message'}"
        )

    def stop(self) -> None:
        """With whatever it started, since the program may be a script around the real one."""
        if self._process.poll() is None:
            with suppress(OSError, subprocess.TimeoutExpired):
                if hasattr(os, "killpg"):
                    os.killpg(self._process.pid, signal.SIGKILL)
                self._process.kill()
                self._process.wait(_SECONDS_TO_DIE)
