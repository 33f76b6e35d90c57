"""`generate`: the user's Kimodo over every clip of an output that lacks a fresh motion."""

import os
import subprocess
from argparse import Namespace
from contextlib import closing, suppress

from ..base.words import counted
from ..batch.clips.stages import note_failed_generation, output_at, to_generate
from ..batch.clips.state import ClipStatus
from ..batch.request import GenerateRequest
from ..kimodo.install import Install
from ..reporting.names import TABLE_FILE
from .batches import Terminal, runner_for
from .host import Host, Status

_VISIBLE_GPUS = "CUDA_VISIBLE_DEVICES"
_SECONDS_TO_LIST_GPUS = 30.0


def run(options: Namespace, host: Host) -> Status:
    terminal = Terminal()
    output = output_at(options.out)
    jobs = to_generate(output)
    if jobs and options.scheduler is None and not (install := Install.find(options.kimodo)).python:
        terminal.warn(f"{install.program} is no Python script, so it loads the model again for each clip")
    request = GenerateRequest(
        out=str(options.out), kimodo=options.kimodo, model=options.model, body_model=options.body_model
    )
    gpus = options.gpus or _gpus_here()
    runner = runner_for(request, options, host, options.jobs or len(gpus) or 1, [{_VISIBLE_GPUS: gpu} for gpu in gpus])
    made = 0
    failed = 0
    outcomes = terminal.follow(output, jobs, runner, starting="Loading Kimodo", doing="Generating")
    with output.at_work(), closing(outcomes):
        for outcome in outcomes:
            (clip,) = outcome.clips
            if outcome.error is not None:
                failed += 1
                note_failed_generation(options.out / clip, outcome.error)
                continue
            made += 1
            if not options.quiet:
                terminal.out.print(f"{clip} ({made + failed:,} of {len(jobs):,})", soft_wrap=True)
    total = 0
    for row in output.table.rows():
        total += 1
        if row.status == ClipStatus.UNREADABLE and not row.skeleton:
            failed += 1
            terminal.error(f"{row.clip}: {row.error}")
    for note in output.notes:
        terminal.warn(note)
    others = {"already had a motion": total - made - failed, "failed": failed}
    parts = [f"Generated {counted(made, 'clip')}", *(f"{count:,} {words}" for words, count in others.items() if count)]
    terminal.out.print("; ".join(parts), style="bold", soft_wrap=True)
    terminal.out.print(f"Table: {options.out / TABLE_FILE}", soft_wrap=True)
    return Status.BAD_INPUT if failed else Status.DONE if total else Status.NOTHING_ACCEPTED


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
