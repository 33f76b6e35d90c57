"""The kinds of work that a batch hands out. Workers, Dask and the commands know them only through this table."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from .discovery import Readers
from .request import CheckRequest, ClipJob, ClipOutcome, ExportRequest, GenerateRequest, HandOffRequest, Job, Request
from .summary import Failure, SceneOutcome, SummaryRow

if TYPE_CHECKING:
    from ..planning.studio import Studio


class Doer(Protocol):
    """Making one raises for a mistake that every job would share."""

    def compile_kernels(self) -> None: ...

    def do(self, job: Any) -> Any:
        """Never raises: whatever goes wrong costs this job alone."""


class Task(NamedTuple):
    name: str
    request: type[Request]
    job: type[Any]
    outcome: type[Any]
    lost: Callable[[Any, Failure, str, float], Any]
    """The outcome of a job whose worker was lost, from the cause and the seconds that it took."""
    needs_a_gpu: bool = False
    """Each worker then has its own, and one that fails for good leaves its jobs to the others."""


def _lost_scene(job: Job, failure: Failure, cause: str, seconds: float) -> SceneOutcome:
    return SceneOutcome(SummaryRow.failed(job, failure, f"{job.scene}: {cause}", seconds))


def _lost_clips(job: ClipJob, failure: Failure, cause: str, seconds: float) -> ClipOutcome:
    return ClipOutcome(job.clips, error=cause)


TASKS = {
    task.name: task
    for task in (
        Task("export", ExportRequest, Job, SceneOutcome, _lost_scene),
        Task("generate", GenerateRequest, ClipJob, ClipOutcome, _lost_clips, needs_a_gpu=True),
        Task("check", CheckRequest, ClipJob, ClipOutcome, _lost_clips),
        Task("convert", HandOffRequest, ClipJob, ClipOutcome, _lost_clips),
    )
}


def task_of(request: Request) -> Task:
    return next(task for task in TASKS.values() if isinstance(request, task.request))


def doer_for(request: Request, more_readers: Readers, kernel_cache: Path | None, studio: "Studio | None") -> Doer:
    """Only here are the heavy libraries loaded."""
    if isinstance(request, ExportRequest):
        from .exporter import Exporter

        return Exporter(request, more_readers, kernel_cache, studio)
    if isinstance(request, GenerateRequest):
        from .clips.generator import Generator

        return Generator(request, kernel_cache)
    if isinstance(request, CheckRequest):
        from .clips.checker import Checker

        return Checker(request, kernel_cache)
    from .clips.converter import Converter

    return Converter(request, kernel_cache)
