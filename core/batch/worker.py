"""A worker process. It reads one JSON message a line, and answers each with one."""

import _thread
import gc
import json
import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from ..base.child import ANSWER_MARK
from ..base.errors import SmartSocketsError
from .discovery import Readers
from .tasks import TASKS, doer_for

if TYPE_CHECKING:
    from ..planning.studio import Studio

_SECONDS_TO_TIDY_UP = 3.0


def serve(more_readers: Readers, kernel_cache: Path | None, studio: "Studio | None") -> None:
    """Never returns. The first message is the request, and each later one is a job."""
    sys.stdout.flush()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
    try:
        threading.Thread(target=_listen, args=(messages.put,), daemon=True).start()
        _work(messages.get, answers, more_readers, kernel_cache, studio)
    except (KeyboardInterrupt, BrokenPipeError):
        pass
    except BaseException as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # nothing is left to save, and bpy may hang in an ordinary exit


def _work(
    receive: Callable[[], Any],
    answers: BinaryIO,
    more_readers: Readers,
    kernel_cache: Path | None,
    studio: "Studio | None",
) -> None:
    def answer(message: dict[str, Any]) -> None:
        answers.write(b"\n" + ANSWER_MARK + json.dumps(message).encode() + b"\n")
        answers.flush()

    first = receive()
    task = TASKS[first["task"]]
    try:
        request = task.request(**first["request"])
        try:
            os.chdir(request.directory)
        except OSError as error:
            raise SmartSocketsError(f"a worker cannot enter {request.directory} ({error.strerror})") from error
        with _loading():
            doer = doer_for(request, more_readers, kernel_cache, studio)
            if first["compile"]:
                doer.compile_kernels()
    except SmartSocketsError as error:
        answer({"error": str(error)})
        return
    answer({})
    while True:
        job = task.job(**receive())
        gc.collect()  # what the last job left in cycles
        answer(asdict(doer.do(job)))


@contextmanager
def _loading() -> Iterator[None]:
    """Libraries make half a million objects and keep them all, so looking for cycles among them is wasted."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _listen(pass_on: Callable[[Any], None]) -> None:
    """The pipe closes when the run ends or is killed. The job in hand is then dropped, and its draft removed."""
    with os.fdopen(0, "rb", closefd=False) as lines:
        for line in lines:
            pass_on(json.loads(line))
    _thread.interrupt_main()
    pass_on(None)
    time.sleep(_SECONDS_TO_TIDY_UP)
    os._exit(0)
