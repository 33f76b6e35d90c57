"""`check OUT`: every motion of a whole output, with each clip named as `<scene>/<clip>`."""

import json
from argparse import Namespace
from collections import Counter
from contextlib import closing
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..base.errors import FileError
from ..base.terminal import printable
from ..base.version import FORMAT
from ..base.words import counted
from ..batch.clips.rows import ClipRow
from ..batch.clips.stages import deserves_another_seed, output_at, requeue, to_check
from ..batch.clips.state import ClipState, ClipStatus
from ..batch.output import Output
from ..batch.request import CheckRequest
from ..reporting.names import PAGE_FILE
from ..solver.definitions import MOTION_CHECKS
from .batches import NO_CLIP, Terminal, runner_for
from .host import Host, Status
from .options import reading_flags

_JUDGED = (ClipStatus.PASSED, ClipStatus.FAILED)
_WAITING = (ClipStatus.EXPORTED, ClipStatus.GENERATION_FAILED)
_MOST_CLIPS_IN_DETAIL = 50
_WORDS = {
    ClipStatus.FAILED: "failed",
    ClipStatus.STALE: "stale",
    ClipStatus.UNREADABLE: "unreadable",
    ClipStatus.GENERATED: "could not be checked",
    ClipStatus.GENERATION_FAILED: "could not be generated",
    ClipStatus.EXPORTED: "not yet generated",
}


class _Tally:
    def __init__(self) -> None:
        self.statuses = Counter[str]()
        self.judged_by_action = Counter[str]()
        self.passed_by_action = Counter[str]()
        self.failed_by_reason = Counter[str]()
        self.repaired = 0
        self.errors = 0

    def add(self, row: ClipRow) -> None:
        self.statuses[row.status] += 1
        self.errors += row.error is not None and row.status not in _WAITING
        if row.status in _JUDGED:
            self.judged_by_action[row.action] += 1
            self.passed_by_action[row.action] += row.status == ClipStatus.PASSED
            self.failed_by_reason.update(row.reasons)
            self.repaired += row.repaired

    @property
    def with_motions(self) -> int:
        return sum(count for status, count in self.statuses.items() if status not in _WAITING)

    @property
    def status(self) -> Status:
        if self.errors or self.statuses[ClipStatus.GENERATED] or not self.with_motions:
            return Status.BAD_INPUT
        return Status.DONE if self.statuses[ClipStatus.PASSED] == self.with_motions else Status.NOTHING_ACCEPTED


def run(out: Path, options: Namespace, host: Host) -> Status:
    terminal = Terminal(is_quiet=options.json)
    output = output_at(out)
    request = CheckRequest(
        out=str(out), limits=dict(options.limit), reading=reading_flags(options), repair=options.repair
    )
    with terminal.looking():
        jobs = to_check(output, request, options.force)
    runner = runner_for(request, options, host, options.jobs)
    outcomes = terminal.follow(output, jobs, runner, starting="Starting", doing="Checking")
    with output.at_work(), closing(outcomes):
        checked = sum(len(outcome.clips) for outcome in outcomes if outcome.error is None)
    tally = _Tally()
    for row in output.table.written_rows():
        tally.add(row)
        if row.error is not None and row.status not in _WAITING:
            terminal.error(f"{row.clip}: {row.error}")
    if options.json:
        _print_json(output, tally)
    else:
        _show(output, tally, checked, terminal.out, options.quiet)
    queued = _requeue(output) if options.requeue else 0
    for note in output.notes:
        terminal.warn(note)
    if not tally.with_motions:
        raise FileError(out, "holds no motion yet; run generate on it first" if tally.statuses else NO_CLIP)
    if not options.json:
        if queued:
            terminal.out.print(f"Queued {counted(queued, 'clip')} with new seeds; run generate and check again")
        terminal.out.print(f"Report: {out / PAGE_FILE}", soft_wrap=True)
    return tally.status


def _requeue(output: Output) -> int:
    clips = [row.clip for row in output.table.written_rows() if deserves_another_seed(row)]
    if clips:
        with output.at_work():
            for clip in clips:
                requeue(ClipState.of(output.path / clip))
    return len(clips)


def _print_json(output: Output, tally: _Tally) -> None:
    """One clip at a time, since there may be a great many."""
    by_action = {
        name: {"judged": count, "passed": tally.passed_by_action[name]}
        for name, count in tally.judged_by_action.items()
    }
    head = {
        "format": FORMAT,
        "passed": tally.status is Status.DONE,
        "statuses": tally.statuses,
        "by_action": by_action,
        "by_reason": dict(tally.failed_by_reason.most_common()),
    }
    print(json.dumps(head).removesuffix("}"), end=', "clips": [')
    for number, row in enumerate(output.table.written_rows()):
        clip = vars(row) | {"passed": row.status == ClipStatus.PASSED}
        print(", " * bool(number), json.dumps(clip), sep="", end="")
    print("]}")


def _show(output: Output, tally: _Tally, checked: int, out: Console, is_quiet: bool) -> None:
    if not tally.with_motions:
        return
    for row in () if is_quiet else output.table.written_rows():
        name = Text(printable(row.clip), "bold")
        if row.status == ClipStatus.FAILED:
            out.print(Text.assemble(name, (" fails", "red"), f": {row.reason}"), soft_wrap=True)
        elif row.status == ClipStatus.STALE:
            out.print(Text.assemble(name, (" is stale", "red"), ": generate it again"), soft_wrap=True)
        elif row.status == ClipStatus.PASSED and tally.with_motions <= _MOST_CLIPS_IN_DETAIL:
            motion = str(row.motion).removeprefix(f"{row.clip}/")
            out.print(Text.assemble(name, (" passes", "green"), f": {motion}"), soft_wrap=True)
    judged = tally.judged_by_action.total()
    actions = [(name, tally.passed_by_action[name], count) for name, count in sorted(tally.judged_by_action.items())]
    reasons = [(_label(code), judged - count, judged) for code, count in tally.failed_by_reason.most_common()]
    for title, rates in (("Action", actions), ("Check", reasons)):
        table = Table(title, Column("Pass", justify="right"), Column("Rate", justify="right"), box=None, pad_edge=False)
        for label, passed, count in rates:
            table.add_row(Text(printable(label)), f"{passed:,} of {count:,}", _rate(passed, count))
        if rates:
            out.print("", table)
    parts = [f"{tally.statuses[ClipStatus.PASSED]:,} of {counted(tally.statuses.total(), 'clip')} passed"]
    parts += [f"{tally.repaired:,} after repair"] * bool(tally.repaired)
    parts += [f"{tally.statuses[status]:,} {words}" for status, words in _WORDS.items() if tally.statuses[status]]
    parts += [f"{judged - checked:,} had been checked before"] * (judged > checked)
    out.print("\n" + "; ".join(parts), style="bold", soft_wrap=True)


def _label(code: str) -> str:
    return f"{MOTION_CHECKS[code].label} ({code})" if code in MOTION_CHECKS else code


def _rate(passed: int, count: int) -> str:
    """Rounded down, as on the page, so that 100% means all."""
    return f"{1000 * passed // count / 1000:.1%}"
