"""Jobs on a dask.distributed cluster whose machines share the files and have this package installed.

Each Dask thread keeps a worker process of its own, so a crash or a time-out is handled just as on one machine.
"""

import logging
import threading
import time
import uuid
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from itertools import islice
from typing import Any

from ..base.errors import SmartSocketsError
from ..base.extras import import_extra
from ..base.version import VERSION
from .processes import PYTHON_COMMAND, Worker
from .request import Request
from .summary import Failure
from .tasks import task_of

_SECONDS_TO_CONNECT = 10
_JOBS_IN_FLIGHT = 2000
_SECONDS_BETWEEN_LOOKS = 0.25

_workers: dict[int, tuple[str, Worker]] = {}  # by Dask thread, each with the run that it serves


def on_cluster(jobs: Sequence[Any], request: Request, address: str, timeout: float) -> Generator[Any, None, None]:
    """In the order in which they finish. Nothing is started or listened on here."""
    if __name__.split(".")[0] != "smart_sockets":
        raise SmartSocketsError("--scheduler needs the pip command, `smart-sockets`; inside Blender, use --jobs")
    distributed = import_extra("distributed", "cluster", "--scheduler")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise SmartSocketsError(f"no Dask scheduler answers at {address} ({error})") from error
    run = uuid.uuid4().hex
    with client:
        try:
            _prepare_machines(distributed, client, run, request, timeout)
            yield from _outcomes(distributed, client, run, jobs, request, timeout)
        except (OSError, distributed.CancelledError, distributed.client.ClosedClientError) as error:
            raise SmartSocketsError(f"the Dask scheduler at {address} was lost; run again to resume") from error
        finally:
            with suppress(Exception):  # the cluster may be gone
                client.run(_dismiss, run, on_error="ignore")


def _prepare_machines(distributed: Any, client: Any, run: str, request: Request, timeout: float) -> None:
    _await_a_worker(client, timeout)
    # A function of the standard library, which a machine can run whether or not it has this package.
    found = client.run(version, "smart-sockets", on_error="return")
    for address, release in found.items():
        if release != VERSION:
            has = f"Smart Sockets {release}" if isinstance(release, str) else "no Smart Sockets"
            raise SmartSocketsError(f"the Dask worker at {address} has {has}; install {VERSION} there")
    if task_of(request).needs_a_gpu and (threads := max(client.nthreads().values(), default=1)) > 1:
        advice = "start one worker for each GPU, with --nthreads 1 and its own CUDA_VISIBLE_DEVICES"
        raise SmartSocketsError(f"a Dask worker has {threads} threads, and each would load the model; {advice}")
    one_a_machine = {address.rpartition(":")[0]: address for address in found}.values()
    # A task that is tied to one worker would wait for ever if that one died.
    submit = partial(client.submit, _compile, run, request, timeout, allow_other_workers=True)
    compiling = [submit(key=f"compile-{run}-{address}", workers=[address]) for address in one_a_machine]
    for future in _as_they_finish(client, distributed.as_completed(compiling, loop=client.loop), timeout):
        with suppress(distributed.KilledWorker):  # each worker then compiles for itself
            future.result()


def _await_a_worker(client: Any, timeout: float) -> None:
    try:
        client.wait_for_workers(1, timeout=timeout)
    except TimeoutError as error:
        raise SmartSocketsError(f"the Dask cluster has had no worker for {timeout:g} s") from error


def _as_they_finish(client: Any, finishing: Any, timeout: float) -> Iterator[Any]:
    """Dask itself would wait for ever once the last worker is gone."""
    while not finishing.is_empty():
        if finishing.has_ready():
            yield next(finishing)
        else:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            _await_a_worker(client, timeout)


def _outcomes(
    distributed: Any, client: Any, run: str, jobs: Sequence[Any], request: Request, timeout: float
) -> Generator[Any, None, None]:
    task = task_of(request)
    waiting = enumerate(jobs)
    finishing = distributed.as_completed(loop=client.loop)
    running: dict[Any, Any] = {}

    def submit(count: int) -> None:
        for number, job in islice(waiting, count):
            future = client.submit(_do, run, request, timeout, job, key=f"{task.name}-{run}-{number}")
            running[future] = job
            finishing.add(future)

    try:
        submit(_JOBS_IN_FLIGHT)
        for future in _as_they_finish(client, finishing, timeout):
            job = running.pop(future)
            try:
                yield future.result()
            except distributed.KilledWorker:
                yield task.lost(job, Failure.CRASH, "every Dask worker that took it died", 0.0)
            submit(1)
    finally:
        with suppress(Exception):
            client.cancel(list(running))


def _worker_for(run: str, request: Request, timeout: float) -> Worker:
    thread = threading.get_ident()
    if thread in _workers and _workers[thread][0] != run:
        _workers.pop(thread)[1].dismiss()
    return _workers.setdefault(thread, (run, Worker(PYTHON_COMMAND, request, timeout)))[1]


def _compile(run: str, request: Request, timeout: float) -> None:
    _worker_for(run, request, timeout).start(compile_kernels=True)


def _do(run: str, request: Request, timeout: float, job: Any) -> Any:
    return _worker_for(run, request, timeout).do(job)


def _dismiss(run: str) -> None:
    for served, worker in list(_workers.values()):
        if served == run:
            worker.dismiss()
