"""Running the user's own `kimodo_gen` on a clip's folder. Nothing here waits for it."""

import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ..base.errors import FileError, SmartSocketsError
from ..base.skeleton_list import listed_skeletons

PROGRAM = "kimodo_gen"
LOG_FILE = "kimodo_gen.log"
MODELS = {name: listed.kimodo_model for name, listed in listed_skeletons().items()}

_STEM = "motion"
_LOG_TAIL_BYTES = 4000
_LONGEST_LINE = 300
_SECONDS_TO_DIE = 1.0
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_TQDM_BAR = re.compile(r"(?P<title>.*?):?\s*\d+%\|.*\|\s*(?P<done>\d{1,9})/(?P<total>[1-9]\d{0,8})\b")


class KimodoProgress(NamedTuple):
    """`share` is known only while the program draws a bar. It may draw several, one after another."""

    text: str
    share: float | None = None


def find_program(chosen: str) -> Path:
    """With nothing chosen, it is looked for on the PATH."""
    found = shutil.which(os.path.expanduser(chosen or PROGRAM))  # noqa: PTH111 (it never raises)
    if found is None:
        cause = f"{chosen} is not a program that can be run" if chosen else f"{PROGRAM} is not on the PATH"
        raise SmartSocketsError(f"Kimodo was not found: {cause}. Choose your {PROGRAM} in the extension's preferences")
    if Path(found).suffix.lower() in (".bat", ".cmd"):
        raise FileError(found, f"would need a shell, which takes folder names for commands; choose {PROGRAM}.exe")
    return Path(found).absolute()


def next_take(folder: Path) -> Path:
    """A numbered folder that is not there yet, so that no earlier motion loses its constraints."""
    return next(take for number in count(1) if not os.path.lexists(take := folder / f"{number:03d}"))


class KimodoProcess:
    """One run, from when it is made. All that it prints goes to `log`, since a pipe would have to be kept empty."""

    def __init__(self, program: Path, model: str, clip: Path) -> None:
        self.clip = clip.absolute()
        self._started = time.monotonic()
        self.log = self.clip / LOG_FILE
        arguments = ["--input_folder", self.clip, "--model", model, "--output", self.clip / _STEM]
        # Kimodo has a Python of its own, which ours must not lead astray.
        environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "PYTHONPATH")}
        try:
            with self.log.open("wb") as log:
                self._process = subprocess.Popen(
                    [program, *map(str, arguments)],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=subprocess.STDOUT,
                    env=environment | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"},
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            raise FileError(error.filename or program, f"Kimodo could not be started ({error.strerror})") from error

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def progress(self) -> KimodoProgress:
        line = self._last_line()
        if (bar := _TQDM_BAR.match(line)) is None:
            return KimodoProgress(line or "Starting")
        done = int(bar["done"])
        total = int(bar["total"])
        return KimodoProgress(f"{bar['title'] or 'Step'} {done} of {total}", min(done / total, 1.0))

    def motion(self) -> Path | None:
        """None while it runs, and then the file of its first sample. It raises if the run failed."""
        if (status := self._process.poll()) is None:
            return None
        files = (self.clip / f"{_STEM}.npz", self.clip / _STEM / f"{_STEM}_00.npz")
        if status == 0 and (found := next(filter(os.path.isfile, files), None)):
            return found
        end = f"was stopped by signal {-status}" if status < 0 else f"failed with status {status}"
        raise SmartSocketsError(f"Kimodo {end if status else 'wrote no motion'}: {self._last_line() or 'no message'}")

    def stop(self) -> None:
        """With whatever it started, since the program may be a script around the real one."""
        if self._process.poll() is None:
            with suppress(OSError, subprocess.TimeoutExpired):
                if hasattr(os, "killpg"):
                    os.killpg(self._process.pid, signal.SIGKILL)
                self._process.kill()
                self._process.wait(_SECONDS_TO_DIE)

    def _last_line(self) -> str:
        try:
            with self.log.open("rb") as log:
                log.seek(max(log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES, 0))
                tail = log.read(_LOG_TAIL_BYTES).decode(errors="replace")
        except OSError:
            return ""
        lines = _TERMINAL_CODES.sub("", tail).strip().splitlines() or [""]
        return "".join(filter(str.isprintable, lines[-1].strip()))[:_LONGEST_LINE]
