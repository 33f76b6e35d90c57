"""Another process that reads one JSON message a line and answers each. It ends itself when its input closes."""

import json
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

ANSWER_MARK = b"smart-sockets answers "
"""It tells an answer from whatever else the process prints."""
_SECONDS_TO_END = 5.0
_LOG_TAIL_BYTES = 2000


class ChildLostError(Exception):
    """`cause` has no subject, as in "crashed: Aborted"."""

    def __init__(self, cause: str, is_late: bool = False) -> None:
        super().__init__(cause)
        self.cause = cause
        self.is_late = is_late


class Child:
    """It is started when it is made, which raises `OSError` if it cannot be."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env=environment,
                start_new_session=True,  # Ctrl+C is for the run, which then lets its children tidy up
            )
        except OSError:
            self._log.close()
            raise

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, message: Mapping[str, Any], timeout: float = threading.TIMEOUT_MAX) -> Any:
        """A child that gives no answer is ended."""
        process = self._process
        late = threading.Event()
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
        self.end()
        if late.is_set():
            raise ChildLostError(f"was stopped after {timeout:g} s, which is the --timeout", is_late=True)
        raise ChildLostError(_cause_of_death(process.wait()) + last_words)

    def end(self) -> None:
        """Any thread may call it, any number of times."""
        process = self._process
        assert process.stdin is not None and process.stdout is not None
        with suppress(OSError):
            process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_END)
        process.kill()
        process.wait()
        process.stdout.close()
        self._log.close()

    def _last_words(self) -> str:
        with suppress(OSError, ValueError):
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES, 0))
            if lines := self._log.read().decode(errors="replace").strip().splitlines():
                return f" ({lines[-1]})"
        return ""


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"ended with status {status}"
    if -status == getattr(signal, "SIGKILL", None):
        return "was killed, perhaps for want of memory"
    return f"crashed: {signal.strsignal(-status)}"
