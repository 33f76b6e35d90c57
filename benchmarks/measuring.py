"""A command's time, and the peak of the summed resident sizes of all its processes, sampled five times a second."""

import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

_SECONDS_BETWEEN_SAMPLES = 0.2


class Measured(NamedTuple):
    seconds: float
    megabytes: float


def compile_kernels() -> None:
    """So that no measured command pays for it."""
    subprocess.run([sys.executable, "-m", "smart_sockets", "doctor"], check=True, stdout=subprocess.DEVNULL)


def measured(command: list[str], kill_after: float = float("inf")) -> Measured:
    """After `kill_after` seconds, every one of its processes is killed, with no chance to tidy up."""
    started = time.perf_counter()
    peak = 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(one.memory_info().rss for one in family))
            for one in family if time.perf_counter() - started > kill_after else ():
                with suppress(psutil.Error):
                    one.kill()
        time.sleep(_SECONDS_BETWEEN_SAMPLES)
    return Measured(seconds=time.perf_counter() - started, megabytes=peak / 2**20)
