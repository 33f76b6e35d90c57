"""Worker processes on this machine. One that crashes or takes too long is replaced, and costs only its scene."""

import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import IO, Any

from ..base.codec import decode
from ..base.errors import SmartSocketsError
from .request import ExportRequest, Job
from .summary import Failure, SceneOutcome, SummaryRow
from .worker import ANSWER_MARK

PYTHON_COMMAND = (sys.executable, "-P", "-m", "smart_sockets")
_SECONDS_TO_START = 900.0  # the first compile may be slow
_SECONDS_TO_END = 5.0
_LOG_TAIL_BYTES = 2000
# A worker is meant to fill one core, and idle thread pools that spin would take the others'.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class _LostError(Exception):
    def __init__(self, failure: Failure, cause: str) -> None:
        self.failure = failure
        self.cause = cause


class Worker:
    """A process that is started when it is first needed, and again after it was lost."""

    def __init__(self, command: Sequence[str], request: ExportRequest, timeout: float) -> None:
        self._command = [*command, "worker"]
        self._request = request
        self._timeout = timeout
        self._process: subprocess.Popen[bytes] | None = None
        self._log: IO[bytes] | None = None
        self._dismissed = False

    def start(self, compile_kernels: bool = False) -> None:
        if self._dismissed:
            raise SmartSocketsError("the run has ended")
        try:
            self._log = tempfile.TemporaryFile()  # noqa: SIM115
            self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env=_ONE_THREAD | os.environ,
                start_new_session=True,  # Ctrl+C is for the run, which then lets its workers tidy up
            )
            answer = self._ask({"request": asdict(self._request), "compile": compile_kernels}, _SECONDS_TO_START)
        except OSError as error:
            raise SmartSocketsError(f"a worker could not be started ({error})") from error
        except _LostError as lost:
            raise SmartSocketsError(f"a worker could not be started: it {lost.cause}") from None
        if "error" in answer:
            self._end()
            raise SmartSocketsError(answer["error"])

    def export(self, job: Job) -> SceneOutcome:
        if self._process is None or self._process.poll() is not None:
            self._end()
            self.start()
        started = time.perf_counter()
        try:
            return decode(SceneOutcome, self._ask(asdict(job), self._timeout))
        except _LostError as lost:
            cause = f"{job.scene}: its worker {lost.cause}"
            return SceneOutcome(SummaryRow.failed(job, lost.failure, cause, time.perf_counter() - started))

    def dismiss(self) -> None:
        """For good. Any thread may call it."""
        self._dismissed = True
        self._end()

    def _ask(self, message: dict[str, Any], timeout: float) -> Any:
        process = self._process
        late = threading.Event()
        if process is None or self._dismissed:
            self._end()
            raise _LostError(Failure.CRASH, "was dismissed")
        assert process.stdin is not None and process.stdout is not None

        def give_up() -> None:
            late.set()
            process.kill()

        alarm = threading.Timer(min(timeout, threading.TIMEOUT_MAX), give_up)
        alarm.daemon = True
        alarm.start()
        try:
            with suppress(OSError, ValueError):  # a pipe that broke, or was closed
                process.stdin.write(json.dumps(message).encode() + b"\n")
                process.stdin.flush()
                for line in process.stdout:
                    if line.startswith(ANSWER_MARK):
                        return json.loads(line.removeprefix(ANSWER_MARK))
        finally:
            alarm.cancel()
        last_words = self._last_words()
        self._end()
        if late.is_set():
            raise _LostError(Failure.TIMEOUT, f"was stopped after {timeout:g} s, which is the --timeout")
        raise _LostError(Failure.CRASH, _cause_of_death(process.wait()) + last_words)

    def _last_words(self) -> str:
        with suppress(OSError, ValueError):
            if (log := self._log) is not None:
                log.seek(max(log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES, 0))
                if lines := log.read().decode(errors="replace").strip().splitlines():
                    return f" ({lines[-1]})"
        return ""

    def _end(self) -> None:
        process = self._process
        log = self._log
        self._process = None
        self._log = None
        if process is not None:
            assert process.stdin is not None and process.stdout is not None
            with suppress(OSError):
                process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_END)
            process.kill()
            process.wait()
            process.stdout.close()
        if log is not None:
            log.close()


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"ended with status {status}"
    if -status == getattr(signal, "SIGKILL", None):
        return "was killed, perhaps for want of memory"
    return f"crashed: {signal.strsignal(-status)}"


def in_processes(
    jobs: Sequence[Job], request: ExportRequest, command: Sequence[str], count: int, timeout: float
) -> Generator[SceneOutcome, None, None]:
    """In the order in which they finish. Closing it ends the workers."""
    workers = [Worker(command, request, timeout) for _ in range(min(count, len(jobs)))]
    waiting: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
    finished: queue.SimpleQueue[SceneOutcome | Exception] = queue.SimpleQueue()
    for job in (*jobs, *[None] * len(workers)):
        waiting.put(job)

    def work(worker: Worker) -> None:
        try:
            for job in iter(waiting.get, None):
                finished.put(worker.export(job))
        except Exception as error:
            finished.put(error)

    try:
        workers[0].start(compile_kernels=True)
        for worker in workers:
            threading.Thread(target=work, args=(worker,), daemon=True).start()
        for _ in jobs:
            if isinstance(outcome := finished.get(), Exception):
                raise outcome
            yield outcome
    finally:
        for worker in workers:
            worker.dismiss()
