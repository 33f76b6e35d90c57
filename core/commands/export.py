"""`export`: a progress bar while it works, and a summary that a person can read."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from ..batch import ExportRequest, Outcome, export_scenes
from ..chains import parse_steps
from ..compute import start_quietly
from ..pipeline import require_valid
from ..scene.readers import READERS, ReadOptions
from ..settings import Settings
from ..words import counted
from .host import Host, Status, console

_MOST_REFUSALS_SHOWN = 5


def run(options: Namespace, host: Host) -> Status:
    start_quietly(host.kernel_cache)
    given = {
        name: getattr(options, name)
        for name in ("skeleton", "body_model", "betas", "steps", "keyframe", "seed", "device", "start")
    }
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None} | {
        "limits": dict(options.limit)
    }
    require_valid(Settings(**changes))
    if options.steps:
        parse_steps(options.steps)
    read_options, readers = ReadOptions(options.up, options.scale), {**READERS, **host.readers}
    request = ExportRequest(
        options.out, changes, read_options, options.action, options.object, options.target, options.sockets, readers
    )

    out, errors = console(), console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    rows: list[tuple[bool, int]] = []
    with Progress(*columns, TimeElapsedColumn(), console=out, transient=True, disable=not out.is_terminal) as progress:
        task = progress.add_task("", total=len(options.scenes))

        def announce(scene: Path) -> None:
            first = " (the first run ever also compiles kernels)" if not rows else ""
            progress.update(task, description=scene.name + first)

        for outcome in export_scenes(options.scenes, request, announce):
            _show(outcome, out, out if out.is_terminal and errors.is_terminal else errors, options.quiet)
            rows.append((outcome.error is not None, outcome.accepted_count))
            progress.advance(task)
    return _conclude(rows, out, options.out)


def _show(outcome: Outcome, out: Console, errors: Console, quiet: bool) -> None:
    if outcome.report is None:
        errors.print(f"error: {outcome.error}", style="red", soft_wrap=True)
        return
    if not quiet:
        out.print(
            Text.assemble((outcome.scene.name, "bold"), f" -> {outcome.folder} ({outcome.seconds:.1f} s)"),
            soft_wrap=True,
        )
        table = Table.grid("", "", "", padding=(0, 2), pad_edge=True)
        for entry in outcome.report["primitives"]:
            if entry["status"] == "accepted":
                table.add_row(
                    Text("accepted", "green"),
                    Text(entry["id"]),
                    Text(
                        f"key pose at frame {entry['key_frame']}" + (", accepted anyway" if "reasons" in entry else "")
                    ),
                )
            else:
                why = Text.assemble(entry["reason"], "\n", (entry["reasons"][0]["suggestion"], "dim"))
                table.add_row(Text("rejected", "yellow"), Text(entry["id"]), why)
        if not outcome.report["primitives"]:
            for name, why in list(outcome.report["objects_without_sockets"].items())[:_MOST_REFUSALS_SHOWN]:
                table.add_row(Text("no socket", "yellow"), Text(name), Text(why))
        out.print(table)
    for warning in outcome.report["warnings"]:
        errors.print(f"warning: {outcome.scene}: {warning}", style="yellow", soft_wrap=True)


def _conclude(rows: Sequence[tuple[bool, int]], out: Console, folder: Path) -> Status:
    """Each row is whether a scene failed, and how many clips it gave."""
    failed, empty = sum(error for error, _ in rows), sum(not error and not clips for error, clips in rows)
    parts = [f"{counted(sum(clips for _, clips in rows), 'clip')} from {counted(len(rows), 'scene')} in {folder}"]
    parts += [f"{count} {what}" for count, what in ((empty, "with nothing accepted"), (failed, "failed")) if count]
    out.print("; ".join(parts), style="bold", soft_wrap=True)
    return Status.BAD_INPUT if failed else Status.NOTHING_ACCEPTED if empty else Status.DONE
