"""`export`: a progress bar while it works, and a summary that a person can read."""

from argparse import Namespace
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..base.errors import SmartSocketsError
from ..base.terminal import printable
from ..base.words import counted
from ..batch.request import ExportRequest
from ..batch.run import Batch
from ..batch.summary import SceneOutcome
from ..reporting.names import PAGE_FILE, REPORT_FILE
from ..reporting.report_file import read_report_file
from ..settings import Settings
from ..settings_file import merged_changes, read_settings
from .batches import Terminal, runner_for
from .host import Host, Status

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
    terminal = Terminal()
    request = _request(options, host)
    _warn_of_skipped_clips(request, host)
    runner = runner_for(request, options, host, options.jobs if options.scenes else 0)
    batch = Batch(map(str, options.scenes or [host.default_scene]), request, host.readers)
    counts: Counter[str] = Counter()
    with (
        terminal.progress(len(batch.jobs), "Starting (the first run ever also compiles kernels)") as advance,
        closing(batch.run(runner)) as outcomes,
    ):
        for outcome in outcomes:
            row = outcome.row
            if row.error is not None:
                terminal.error(row.error)
            elif not options.quiet:
                _show(outcome, options.out / row.folder, terminal.out, len(batch.jobs) <= _MOST_SCENES_IN_DETAIL)
            for warning in row.warnings:
                terminal.warn(f"{row.scene}: {warning}")
            counts.update({"scenes": 1, "clips": row.accepted, row.status: 1, "unchanged": outcome.unchanged})
            counts["failed_steps"] += row.failed_steps
            advance(1, counted(counts["clips"], "clip"))
    for note in batch.output.notes:
        terminal.warn(note)
    return _conclude(counts, terminal.out, options.out)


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
