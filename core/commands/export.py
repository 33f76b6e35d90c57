"""`export`: a progress bar while it works, and a summary that a person can read."""

import signal
import threading
from argparse import Namespace
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from ..base.errors import SmartSocketsError
from ..base.terminal import printable
from ..base.words import counted
from ..batch.processes import PYTHON_COMMAND, in_processes
from ..batch.request import ExportRequest, Job
from ..batch.run import Batch, Runner
from ..batch.summary import SceneOutcome
from ..reporting.names import PAGE_FILE, REPORT_FILE
from ..reporting.report_file import read_report_file
from ..settings import Settings
from ..settings_file import merged_changes, read_settings
from .host import Host, Status, console, warn

_SETTING_FLAGS = (
    "skeleton",
    "humanoid",
    "character",
    "body_model",
    "betas",
    "library",
    "steps",
    "style",
    "variations",
    "people",
    "keyframe",
    "chairs",
    "doors",
    "seed",
    "device",
    "start",
)
_PHYSICS_FLAGS = {"require": "simulate", "convex": "convex", "usd": "usd", "protomotions": "protomotions"}
_MOST_REFUSALS_SHOWN = 5
_MOST_SCENES_IN_DETAIL = 20


def run(options: Namespace, host: Host) -> Status:
    out = console()
    errors = console(stderr=True)
    errors = out if out.is_terminal and errors.is_terminal else errors
    request = _request(options, host)
    _warn_of_skipped_clips(request, host)
    runner = _runner(options, request, host)
    batch = Batch(map(str, options.scenes or [host.default_scene]), options.out, host.readers)
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    counts: Counter[str] = Counter()
    with (
        Progress(*columns, TimeRemainingColumn(), console=out, transient=True, disable=not out.is_terminal) as progress,
        _interrupted_by_sigterm(),
        closing(batch.run(runner)) as outcomes,
    ):
        task = progress.add_task("Starting (the first run ever also compiles kernels)", total=len(batch.jobs))
        for outcome in outcomes:
            row = outcome.row
            if row.error is not None:
                errors.print(f"error: {row.error}", style="red", soft_wrap=True)
            elif not options.quiet:
                _show(outcome, options.out / row.folder, out, len(batch.jobs) <= _MOST_SCENES_IN_DETAIL)
            for warning in row.warnings:
                errors.print(f"warning: {row.scene}: {warning}", style="yellow", soft_wrap=True)
            counts.update({"scenes": 1, "clips": row.accepted, row.status: 1, "unchanged": outcome.unchanged})
            counts["failed_steps"] += row.failed_steps
            progress.update(task, advance=1, description=f"{counted(counts['clips'], 'clip')}")
    for note in batch.notes:
        warn(note)
    return _conclude(counts, out, options.out)


def _changes(options: Namespace, host: Host) -> dict[str, Any]:
    """What the settings file says, and over it the flags."""
    flags = {name: getattr(options, name) for name in _SETTING_FLAGS if getattr(options, name) is not None}
    if physics := {name: True for name, flag in _PHYSICS_FLAGS.items() if getattr(options, flag)}:
        flags["physics"] = physics
    if host.interactions:
        flags["interactions"] = host.interactions
    if options.bone:
        flags["bones"] = dict(options.bone)
    if options.limit:
        flags["limits"] = dict(options.limit)
    return merged_changes({} if options.settings is None else read_settings(options.settings), flags)


def _request(options: Namespace, host: Host) -> ExportRequest:
    return ExportRequest(
        out=str(options.out),
        changes=_changes(options, host),
        up_axis=options.up,
        scale=options.scale,
        scene_context=options.scene_context,
        task_validation=options.task_validation,
        sockets_file=options.sockets,
        shot_file=options.shot,
        action=options.action,
        object_name=options.object,
        target=options.target,
        bake=options.bake,
        force=options.force or not options.scenes,  # a script may have changed the open file since it was saved
        cache=options.cache,
    )


def _warn_of_skipped_clips(request: ExportRequest, host: Host) -> None:
    """Once for the batch. A scene may have another skeleton, so a library with no clips is left for it to refuse."""
    if library := request.changes.get("library"):
        from ..base.compute import start_quietly
        from ..body.catalogue import load_skeleton
        from .libraries import library_with_warnings

        start_quietly(host.kernel_cache)
        with suppress(SmartSocketsError):
            skeleton = load_skeleton(request.changes.get("skeleton", Settings.skeleton))
            library_with_warnings(library, skeleton, request.cache)


def _runner(options: Namespace, request: ExportRequest, host: Host) -> Runner:
    if options.scheduler is not None:
        from ..batch.cluster import on_cluster

        return partial(on_cluster, request=request, address=options.scheduler, timeout=options.timeout)
    if options.jobs == 0 or not options.scenes:
        return partial(_in_this_process, request=request, host=host)
    command = host.command or PYTHON_COMMAND
    return partial(in_processes, request=request, command=command, count=options.jobs, timeout=options.timeout)


def _in_this_process(jobs: Sequence[Job], request: ExportRequest, host: Host) -> Generator[SceneOutcome, None, None]:
    from ..batch.exporter import Exporter

    yield from map(Exporter(request, host.readers, host.kernel_cache, host.studio).export, jobs)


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


def _show(outcome: SceneOutcome, folder: Path, out: Console, in_detail: bool) -> None:
    row = outcome.row
    note = "unchanged" if outcome.unchanged else f"{row.seconds:.1f} s"
    totals = "" if in_detail else f": {row.accepted} accepted, {row.rejected} rejected"
    out.print(Text.assemble((Path(row.scene).name, "bold"), f" -> {folder} ({note}){totals}"), soft_wrap=True)
    if not in_detail:
        return
    report = read_report_file(folder / REPORT_FILE)
    table = Table.grid("", "", "", padding=(0, 2), pad_edge=True)
    for slot in report.primitives:
        if slot.accepted:
            where = f"key pose at frame {slot.key_frame}" + (", accepted anyway" if slot.reasons else "")
            where = where if slot.start_frame is None else f"starts at frame {slot.start_frame} of the shot"
            table.add_row(Text("accepted", "green"), Text(printable(slot.id)), Text(where))
        else:
            why = Text.assemble(slot.first_reason.sentence, "\n", (slot.first_reason.suggestion, "dim"))
            table.add_row(Text("rejected", "yellow"), Text(printable(slot.id)), why)
    if not report.primitives:
        for name, refusal in list(report.objects_without_sockets.items())[:_MOST_REFUSALS_SHOWN]:
            table.add_row(Text("no socket", "yellow"), Text(printable(name)), Text(refusal))
    out.print(table)


def _conclude(counts: Counter[str], out: Console, folder: Path) -> Status:
    parts = [f"{counted(counts['clips'], 'clip')} from {counted(counts['scenes'], 'scene')} in {folder}"]
    kinds = {"unchanged": "unchanged", "nothing_accepted": "with nothing accepted", "failed": "failed"}
    parts += [f"{counts[kind]:,} {words}" for kind, words in kinds.items() if counts[kind]]
    parts += [f"{counted(counts['failed_steps'], 'step')} could not be done"] * bool(counts["failed_steps"])
    out.print("; ".join(parts), style="bold", soft_wrap=True)
    out.print(f"Report: {folder / PAGE_FILE}", soft_wrap=True)
    if counts["failed"]:
        return Status.BAD_INPUT
    return Status.NOTHING_ACCEPTED if counts["nothing_accepted"] or counts["failed_steps"] else Status.DONE
