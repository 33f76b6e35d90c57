"""`generate`: the user's Kimodo over every clip of an output that lacks a fresh motion."""

import os
import subprocess
from argparse import Namespace
from contextlib import closing, suppress
from pathlib import Path

from ..base.errors import SmartSocketsError
from ..base.words import counted
from ..batch.clips.replanning import approximate_scenes, replannings
from ..batch.clips.stages import note_failed_generation, output_at, to_generate
from ..batch.clips.state import ClipStatus
from ..batch.output import Output
from ..batch.request import ClipJob, GenerateRequest
from ..batch.run import Batch
from ..kimodo.generating import MODELS
from ..kimodo.install import Install
from ..reporting.names import TABLE_FILE
from .batches import Terminal, runner_for
from .host import Host, Status

_VISIBLE_GPUS = "CUDA_VISIBLE_DEVICES"
_SECONDS_TO_LIST_GPUS = 30.0
_MOST_PLANNERS = 8  # each may need a gigabyte


def run(options: Namespace, host: Host) -> Status:
    terminal = Terminal()
    if options.gpus and options.scheduler is not None:
        raise SmartSocketsError(f"--gpus is for this machine; on a cluster, give each Dask worker its {_VISIBLE_GPUS}")
    output = output_at(options.out)
    with terminal.looking():
        jobs = to_generate(output, options.model)
    _require_a_model_that_suits(jobs, options.model)
    if jobs and options.scheduler is None and not (install := Install.find(options.kimodo)).python:
        terminal.warn(f"{install.program} is no Python script, so it loads the model again for each clip")
    if _plan_for_kimodos_joints(output, jobs, options, host, terminal):
        output = output_at(options.out)
        jobs = to_generate(output, options.model)
    request = GenerateRequest(
        out=str(options.out), kimodo=options.kimodo, model=options.model, body_model=options.body_model
    )
    gpus = options.gpus or _gpus_here()
    runner = runner_for(request, options, host, options.jobs or len(gpus) or 1, [{_VISIBLE_GPUS: gpu} for gpu in gpus])
    made = 0
    failed = 0
    taken = 0
    outcomes = terminal.follow(output, jobs, runner, starting="Loading Kimodo", doing="Generating")
    with output.at_work(), closing(outcomes):
        for outcome in outcomes:
            (clip,) = outcome.clips
            if outcome.error is not None:
                failed += 1
                note_failed_generation(options.out / clip, outcome.error)
            elif outcome.is_taken:
                taken += 1
            else:
                made += 1
                if not options.quiet:
                    terminal.out.print(f"{clip} ({made + failed + taken:,} of {len(jobs):,})", soft_wrap=True)
    total = 0
    for row in output.table.written_rows():
        total += 1
        if row.status == ClipStatus.UNREADABLE:
            failed += 1
            terminal.error(f"{row.clip}: {row.error}")
    for note in output.notes:
        terminal.warn(note)
    others = {"already had a motion": total - made - failed - taken, "left to another run": taken, "failed": failed}
    parts = [f"Generated {counted(made, 'clip')}", *(f"{count:,} {words}" for words, count in others.items() if count)]
    terminal.out.print("; ".join(parts), style="bold", soft_wrap=True)
    terminal.out.print(f"Table: {options.out / TABLE_FILE}", soft_wrap=True)
    return Status.BAD_INPUT if failed else Status.DONE if total else Status.NOTHING_ACCEPTED


def _require_a_model_that_suits(jobs: list[ClipJob], model: str | None) -> None:
    """Only the usual names are known."""
    for job in jobs if model in MODELS.values() else ():
        if (own := MODELS.get(job.skeleton, model)) != model:
            raise SmartSocketsError(f"{job.clips[0]} is for {job.skeleton}, which needs {own} and not {model}")


def _plan_for_kimodos_joints(
    output: Output, jobs: list[ClipJob], options: Namespace, host: Host, terminal: Terminal
) -> bool:
    """Whether any scene was. The clips of one that cannot be are only fitted to those joints, as they are generated."""
    if not (folders := approximate_scenes(output.path, jobs)):
        return False
    try:
        joints = (
            Path(options.body_model).expanduser() if options.body_model else Install.find(options.kimodo).smpl_joints()
        )
    except SmartSocketsError as error:
        raise SmartSocketsError(f"SMPL-X needs Kimodo's joints, which --body-model can name: {error}") from error
    done = 0
    gained = 0
    for request, scenes in replannings(output, folders, joints):
        batch = Batch(scenes, request, host.readers)
        runner = runner_for(request, options, host, min(os.cpu_count() or 1, _MOST_PLANNERS))
        words = "Planning for Kimodo's SMPL-X joints"
        with terminal.progress(len(scenes), words) as advance, closing(batch.run(runner)) as outcomes:
            for row in (outcome.row for outcome in outcomes):
                advance(1, words)
                if row.error is not None:
                    terminal.warn(row.error)
                    continue
                before = output.earlier.get(row.folder, row)
                done += 1
                gained += row.accepted - before.accepted
                for warning in (one for one in row.warnings if one not in before.warnings):
                    terminal.warn_once(row.folder, warning)
        for note in batch.output.notes:
            terminal.warn(note)
    if done:
        change = f"; that gives {counted(abs(gained), 'clip')} {'more' if gained > 0 else 'fewer'}" if gained else ""
        planned = f"Planned {counted(done, 'scene')} again, for the SMPL-X joints in {joints}"
        terminal.out.print(planned + change, soft_wrap=True)
    if left := len(folders) - done:
        advice = f"export with --body-model {joints} for poses that are checked on that body"
        cause = "as one with edits, motions or changed files is not planned again"
        terminal.warn(f"in {counted(left, 'scene')} the keys are only fitted to Kimodo's joints, {cause}; {advice}")
    return bool(done)


def _gpus_here() -> list[str]:
    """Those that a queueing system has left visible, or else all."""
    if _VISIBLE_GPUS in os.environ:
        return [gpu.strip() for gpu in os.environ[_VISIBLE_GPUS].split(",") if gpu.strip()]
    with suppress(OSError, subprocess.SubprocessError):
        command = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
        return subprocess.run(
            command, capture_output=True, text=True, timeout=_SECONDS_TO_LIST_GPUS, check=True
        ).stdout.split()
    return []
