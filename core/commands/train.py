"""`train`: the networks of learned motion matching, from a folder of clips."""

from argparse import Namespace

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from ..base.compute import start_quietly
from ..base.extras import import_extra
from ..base.stepwise import Answer, Stepwise, finish
from ..base.words import counted
from ..body.catalogue import load_skeleton
from ..motion.matching.model_folder import require_room
from .host import Host, Status, console
from .libraries import library_with_warnings


def run(options: Namespace, host: Host) -> Status:
    require_room(options.out, options.force)
    for module in ("torch", "onnx"):
        import_extra(module, "train", "training")
    from ..motion.matching.training import steps_in, train

    start_quietly(host.kernel_cache)
    library = library_with_warnings(options.library, load_skeleton(options.skeleton))
    out = console()
    out.print(f"{counted(len(library.clips), 'clip')}: {len(library):,} frames with their mirror images")
    trained = finish(_with_progress(train(library, options.seed, options.batches), steps_in(options.batches)))
    error = trained.write(options.out, options.force)
    out.print(f"Wrote {options.out}: it rebuilds these poses within {100 * error:.1f} cm on average", soft_wrap=True)
    return Status.DONE


def _with_progress(work: Stepwise[Answer], steps: int) -> Stepwise[Answer]:
    """A log has no bar, so it gets a line for each stage."""
    out = console()
    before = ""
    share = TaskProgressColumn("{task.percentage:>3.0f}% done")
    columns = TextColumn("{task.description}"), BarColumn(), share, TimeRemainingColumn()
    with Progress(*columns, console=out, transient=True, disable=not out.is_terminal) as progress:
        task = progress.add_task("Starting", total=steps)
        while True:
            try:
                words = next(work)
            except StopIteration as end:
                return end.value
            if words != before and not out.is_terminal:
                out.print(words)
            progress.update(task, advance=1, description=(before := words))
            yield words
