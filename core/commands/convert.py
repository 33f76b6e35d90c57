"""`convert`: an exported clip as USD or for ProtoMotions, or all that passed in an output as a training folder."""

from argparse import Namespace
from collections import Counter
from contextlib import closing

from ..base.errors import FileError
from ..base.files import require_readable
from ..base.input_limits import MAX_JSON_BYTES
from ..base.set_aside import SetAside
from ..base.words import counted
from ..batch.clips.stages import is_output, output_at
from ..batch.clips.state import ClipStatus, is_kimodos
from ..batch.output import Output
from ..batch.request import HandOffRequest
from ..reporting.names import TRAINING_FOLDER
from .batches import Terminal, runner_for
from .host import Host, Status, console, warn


def run(options: Namespace, host: Host) -> Status:
    if is_output(options.clip):
        return _whole_output(options, host)
    from ..base.compute import start_quietly
    from ..export.convert import convert_clip

    start_quietly(host.kernel_cache)
    written = convert_clip(options.clip, options.to, options.out, humanoid=options.humanoid, warn=warn)
    console().print(f"Wrote {written}", soft_wrap=True)
    return Status.DONE


def _whole_output(options: Namespace, host: Host) -> Status:
    from ..batch.clips.training_folder import TrainingFolder

    if options.to != TRAINING_FOLDER:
        raise FileError(options.clip, "is a whole output; for USD, name one of its clips, or export with --usd")
    if options.humanoid is not None:
        require_readable(options.humanoid, MAX_JSON_BYTES)
    terminal = Terminal()
    output = output_at(options.clip)
    request = HandOffRequest(
        out=str(options.clip),
        training_folder=str(options.out or options.clip / TRAINING_FOLDER),
        most_objects=options.objects,
        humanoid=options.humanoid and str(options.humanoid),
    )
    with terminal.looking():
        folder = TrainingFolder(output.table, request, _skeleton_of(output, options.skeleton, terminal))
        folder.claim()
        jobs = folder.jobs()
    runner = runner_for(request, options, host, options.jobs)
    with closing(terminal.follow(None, jobs, runner, starting="Starting", doing="Converting")) as outcomes:
        failed = sum(outcome.error is not None for outcome in outcomes)
    aside = SetAside(folder.path)
    counts, withdrawn = folder.write_lists(aside)
    for note in aside.notes():
        terminal.warn(note)
    splits = f"{counts['train']:,} to train on and {counts['test']:,} to test"
    parts = [f"{counted(counts.total(), 'motion')} with their scenes in {folder.path}: {splits}"]
    others = {"were there already": counts.total() - len(jobs) + failed, "failed": failed}
    others |= {f"of before moved to {aside.path}": withdrawn} if withdrawn else {}
    parts += [f"{count:,} {words}" for words, count in others.items() if count]
    terminal.out.print("; ".join(parts), style="bold", soft_wrap=True)
    return Status.BAD_INPUT if failed else Status.DONE


def _skeleton_of(output: Output, asked: str | None, terminal: Terminal) -> str:
    """The one that is asked for, or else that of most clips that passed."""
    passed = Counter[str]()
    unchecked = 0
    foreign = 0
    for row, state in output.table.clips():
        if row.status == ClipStatus.PASSED:
            passed[row.skeleton] += 1
            foreign += not any(map(is_kimodos, state.fresh_motions))
        unchecked += row.status == ClipStatus.GENERATED
    chosen = asked or max(passed, key=passed.__getitem__, default="")
    if not passed[chosen]:
        advice = "run check on it first" if unchecked else "run generate and check on it first"
        raise FileError(output.path, f"has no {f'{asked} ' if asked else ''}clip that passed; {advice}")
    if unchecked:
        terminal.warn(f"left out for want of a check: {counted(unchecked, 'clip')}")
    if foreign:
        terminal.warn(f"taken with a motion that is not Kimodo's, such as a preview: {counted(foreign, 'clip')}")
    if not asked and (others := passed.total() - passed[chosen]):
        terminal.warn(f"left out, since they are not of {chosen}: {counted(others, 'clip')}; see --skeleton")
    return chosen
