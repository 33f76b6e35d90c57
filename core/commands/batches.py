"""What the commands on many scenes or clips share: their workers, their progress bar, and how they end."""

import signal
import threading
from argparse import Namespace
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from ..batch.clips.stages import outcomes_of
from ..batch.output import Output
from ..batch.processes import PYTHON_COMMAND, in_processes
from ..batch.request import ClipJob, ClipOutcome, Request
from ..batch.run import Runner
from ..batch.tasks import doer_for
from ..reporting.names import PAGE_FILE
from .host import Host, console, warn

NO_CLIP = f"holds no clip, since its export accepted nothing; its {PAGE_FILE} says why"
_MOST_WARNINGS = 20


class Terminal:
    """With `is_quiet`, nothing but errors and warnings is shown, as when the output is JSON."""

    def __init__(self, is_quiet: bool = False) -> None:
        self.out = console()
        self.is_quiet = is_quiet
        errors = console(stderr=True)
        # A progress bar stays under only what its own console prints.
        self._errors: Console = self.out if self.out.is_terminal and errors.is_terminal and not is_quiet else errors
        self._warned: set[str] = set()

    def error(self, text: str) -> None:
        self._errors.print(f"error: {text}", style="red", soft_wrap=True)

    def warn(self, text: str) -> None:
        self._errors.print(f"warning: {text}", style="yellow", soft_wrap=True)

    def warn_once(self, subject: str, text: str) -> None:
        """Thousands of clips may share a warning, or have one that differs by a figure."""
        if text not in self._warned and len(self._warned) < _MOST_WARNINGS:
            self._warned.add(text)
            self.warn(f"{subject}: {text}")

    @contextmanager
    def progress(self, total: int | None, starting: str) -> Iterator[Callable[[int, str], None]]:
        """It gives a function that takes how many more are done, and new words for the bar."""
        columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
        is_hidden = not self.out.is_terminal or self.is_quiet
        with (
            Progress(*columns, TimeRemainingColumn(), console=self.out, transient=True, disable=is_hidden) as bar,
            _interrupted_by_sigterm(),
        ):
            task = bar.add_task(starting, total=total)
            yield lambda count, words: bar.update(task, advance=count, description=words)

    def looking(self) -> AbstractContextManager[Any]:
        """Going through a quarter of a million clips takes minutes."""
        return self.progress(None, "Looking at every clip")

    def follow(
        self, output: Output | None, jobs: Sequence[ClipJob], runner: Runner, *, starting: str, doing: str
    ) -> Generator[ClipOutcome, None, None]:
        """Each outcome, once its errors and warnings are shown. The table of an `output` follows."""
        total = sum(len(job.clips) for job in jobs)
        with self.progress(total, starting) as advance, closing(outcomes_of(output, jobs, runner)) as outcomes:
            for outcome in outcomes:
                if outcome.error is not None:
                    self.error(f"{', '.join(outcome.clips)}: {outcome.error}")
                for warning in outcome.warnings:
                    self.warn_once(outcome.clips[0], warning)
                yield outcome
                advance(len(outcome.clips), doing)


def runner_for(
    request: Request, options: Namespace, host: Host, count: int, variables: Sequence[Mapping[str, str]] = ()
) -> Runner:
    """On the cluster that the options name, or else in `count` processes, or with none in this one."""
    if options.scheduler is not None:
        from ..batch.cluster import on_cluster

        return partial(on_cluster, request=request, address=options.scheduler, timeout=options.timeout)
    if count == 0:
        return partial(_in_this_process, request=request, host=host)
    command = host.command or PYTHON_COMMAND
    return partial(
        in_processes,
        request=request,
        command=command,
        count=count,
        timeout=options.timeout,
        variables=variables,
        warn=warn,
    )


def _in_this_process(jobs: Sequence[Any], request: Request, host: Host) -> Generator[Any, None, None]:
    yield from map(doer_for(request, host.readers, host.kernel_cache, host.studio).do, jobs)


@contextmanager
def _interrupted_by_sigterm() -> Iterator[None]:
    """A queueing system ends a job with it, and the report should still be written."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL if before is None else before)
