"""Worker processes on this machine. One that crashes or takes too long is replaced, and costs only its job."""

import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import asdict
from itertools import cycle, islice
from typing import Any, NamedTuple

from ..base.child import Child, ChildLostError
from ..base.codec import decode
from ..base.errors import SmartSocketsError
from .request import Request
from .summary import Failure
from .tasks import task_of

PYTHON_COMMAND = (sys.executable, "-P", "-m", "smart_sockets")
_SECONDS_TO_START = 900.0  # the first compile may be slow
# A worker is meant to fill one core, and idle thread pools that spin would take the others'.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Worker:
    """A process that is started when it is first needed, and again after it was lost."""

    def __init__(
        self, command: Sequence[str], request: Request, timeout: float, variables: Mapping[str, str] | None = None
    ) -> None:
        self._command = [*command, "worker"]
        self._request = request
        self._task = task_of(request)
        self._timeout = timeout
        self._environment = {**({} if self._task.needs_a_gpu else _ONE_THREAD), **os.environ, **(variables or {})}
        self._child: Child | None = None
        self._dismissed = False

    def start(self, compile_kernels: bool = False) -> None:
        if self._dismissed:
            raise SmartSocketsError("the run has ended")
        first = {"task": self._task.name, "request": asdict(self._request), "compile": compile_kernels}
        try:
            self._child = Child(self._command, self._environment)
            answer = self._ask(first, _SECONDS_TO_START)
        except OSError as error:
            raise SmartSocketsError(f"a worker could not be started ({error})") from error
        except ChildLostError as lost:
            raise SmartSocketsError(f"a worker could not be started: it {lost.cause}") from None
        if "error" in answer:
            self._end()
            raise SmartSocketsError(answer["error"])

    def do(self, job: Any) -> Any:
        """The outcome of one of its task's jobs."""
        if self._child is None or not self._child.is_alive:
            self._end()
            self.start()
        started = time.perf_counter()
        try:
            return decode(self._task.outcome, self._ask(asdict(job), self._timeout))
        except ChildLostError as lost:
            failure = Failure.TIMEOUT if lost.is_late else Failure.CRASH
            return self._task.lost(job, failure, f"its worker {lost.cause}", time.perf_counter() - started)

    def dismiss(self) -> None:
        """For good. Any thread may call it."""
        self._dismissed = True
        self._end()

    def _ask(self, message: dict[str, Any], timeout: float) -> Any:
        child = self._child
        if child is None or self._dismissed:
            self._end()
            raise ChildLostError("was dismissed")
        return child.ask(message, timeout)

    def _end(self) -> None:
        child = self._child
        self._child = None
        if child is not None:
            child.end()


def in_processes(
    jobs: Sequence[Any],
    request: Request,
    command: Sequence[str],
    count: int,
    timeout: float,
    variables: Sequence[Mapping[str, str]] = (),
    warn: Callable[[str], None] = print,
) -> Generator[Any, None, None]:
    """The outcomes in the order in which they finish. Closing it ends the workers, which take `variables` in turn."""
    workers = {
        Worker(command, request, timeout, own): own for own in islice(cycle(variables or [{}]), min(count, len(jobs)))
    }
    needs_a_gpu = task_of(request).needs_a_gpu
    waiting: queue.SimpleQueue[Any] = queue.SimpleQueue()
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    for job in jobs:
        waiting.put(job)

    def work(worker: Worker) -> None:
        try:
            for job in iter(waiting.get, None):
                outcome = worker.do(job)
                if needs_a_gpu and outcome.ends_the_run:
                    finished.put(_Unfit(worker, job, outcome))
                    return
                finished.put(outcome)
        except Exception as error:
            finished.put(error)

    def next_outcome() -> Any:
        while isinstance(found := finished.get(), _Unfit) and len(workers) > 1:
            own = "".join(f" with {name}={value}" for name, value in workers.pop(found.worker).items())
            warn(f"a worker{own} has left the run to the others: {found.outcome.error}")
            found.worker.dismiss()
            waiting.put(found.job)
        if isinstance(found, Exception):
            raise found
        return found.outcome if isinstance(found, _Unfit) else found

    try:
        next(iter(workers)).start(compile_kernels=True)
        for worker in workers:
            threading.Thread(target=work, args=(worker,), daemon=True).start()
        for _ in jobs:
            yield next_outcome()
    finally:
        for worker in workers:
            waiting.put(None)
            worker.dismiss()


class _Unfit(NamedTuple):
    """A worker that would fail every job, with the one that showed it."""

    worker: Worker
    job: Any
    outcome: Any
