"""`convert OUT...`: all the clips that passed in one output or several, as one training folder."""

from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from ..base.errors import FileError, SmartSocketsError
from ..base.files import require_readable
from ..base.input_limits import MAX_JSON_BYTES
from ..base.set_aside import SetAside
from ..base.words import counted
from ..batch.clips.stages import output_at
from ..batch.clips.state import ClipStatus
from ..batch.clips.training_folder import Listed, TrainingFolder
from ..batch.output import Output
from ..batch.request import HandOffRequest
from ..kimodo.generation import is_kimodos
from ..reporting.names import TRAINING_FOLDER
from .batches import NO_CLIP, Terminal, runner_for
from .host import Host, Status

_UNFINISHED = {
    "for want of a fresh motion": (ClipStatus.EXPORTED, ClipStatus.STALE, ClipStatus.GENERATION_FAILED),
    "for want of a check": (ClipStatus.GENERATED,),
    "as unreadable": (ClipStatus.UNREADABLE,),
}


def run(options: Namespace, host: Host) -> Status:
    if options.humanoid is not None:
        require_readable(options.humanoid, MAX_JSON_BYTES)
    terminal = Terminal()
    outputs = [output_at(path) for path in {path.resolve(): path for path in options.folders}.values()]
    if outputs[1:] and options.out is None:
        raise SmartSocketsError("several outputs need --out, for the folder that they are to share")
    path: Path = options.out or outputs[0].path / TRAINING_FOLDER
    with terminal.looking():
        skeleton = _skeleton_of(outputs, options.skeleton, terminal)
    folder = TrainingFolder(path, outputs, skeleton, most_objects=options.objects, humanoid=options.humanoid)
    folder.claim()
    written = 0
    failed = 0
    for output in outputs:
        request = HandOffRequest(
            out=str(output.path),
            training_folder=str(path),
            most_objects=options.objects,
            humanoid=options.humanoid and str(options.humanoid),
        )
        runner = runner_for(request, options, host, options.jobs)
        outcomes = terminal.follow(None, folder.jobs(output), runner, starting="Starting", doing="Converting")
        with closing(outcomes):
            for outcome in outcomes:
                written += outcome.error is None
                failed += outcome.error is not None
    aside = SetAside(path)
    listed = folder.write_lists(aside)
    _warn_of(listed, aside, options.objects, terminal)
    total = listed.splits.total()
    splits = f"{listed.splits['train']:,} to train on and {listed.splits['test']:,} to test"
    others = {"unchanged": total - written, "failed": failed}
    parts = [f"{counted(total, 'clip')} in {path}: {splits}"]
    parts += [f"{count:,} {words}" for words, count in others.items() if count]
    terminal.out.print("; ".join(parts), style="bold", soft_wrap=True)
    return Status.BAD_INPUT if failed else Status.DONE


def _warn_of(listed: Listed, aside: SetAside, most_objects: int, terminal: Terminal) -> None:
    for note in aside.notes():
        terminal.warn(note)
    if listed.crowded:
        crowded = counted(listed.crowded, "clip")
        most = counted(most_objects, "object")
        terminal.warn(f"in {crowded} with over {most}, only the nearest are kept; see --objects")
    for side in ("train", "test") if listed.splits.total() else ():
        if not listed.splits[side]:
            cause = "scenes are split whole, by their names, and about one in ten is for testing"
            terminal.warn(f"there is no motions_{side}.yaml, since {cause}; motions.yaml has every clip")
    if listed.withdrawn:
        terminal.warn(f"moved to {aside.path}, as changed or no longer passing: {counted(listed.withdrawn, 'clip')}")


def _skeleton_of(outputs: Sequence[Output], asked: str | None, terminal: Terminal) -> str:
    """The one that is asked for, or else that of most clips that passed. It warns of what is left out."""
    passed = Counter[str]()
    statuses = Counter[str]()
    foreign = 0
    for row, state in (pair for output in outputs for pair in output.table.clips()):
        statuses[row.status] += 1
        if row.status == ClipStatus.PASSED:
            passed[row.skeleton] += 1
            foreign += not any(map(is_kimodos, state.fresh_motions))
    if not statuses:
        raise FileError(outputs[0].path, NO_CLIP)
    chosen = asked or max(passed, key=passed.__getitem__, default="")
    if not passed[chosen]:
        advice = "run check on it first" if statuses[ClipStatus.GENERATED] else "run generate and check on it first"
        raise FileError(outputs[0].path, f"has no {f'{asked} ' if asked else ''}clip that passed; {advice}")
    for cause, own in _UNFINISHED.items():
        if count := sum(statuses[status] for status in own):
            terminal.warn(f"left out {cause}: {counted(count, 'clip')}")
    if foreign:
        terminal.warn(f"taken with a motion that is not Kimodo's, such as a preview: {counted(foreign, 'clip')}")
    if not asked and (others := passed.total() - passed[chosen]):
        terminal.warn(f"left out, since they are not of {chosen}: {counted(others, 'clip')}; see --skeleton")
    return chosen
