"""`convert`: an exported clip as USD or for ProtoMotions, or all that passed in some outputs as a training folder."""

from argparse import Namespace

from ..base.errors import FileError
from ..batch.clips.stages import is_output
from ..batch.discovery import is_export
from ..reporting.names import TRAINING_FOLDER
from .host import Host, Status, console, warn


def run(options: Namespace, host: Host) -> Status:
    first, *others = options.folders
    if others or is_output(first) or (options.to == TRAINING_FOLDER and is_export(first)):
        if options.to != TRAINING_FOLDER:
            raise FileError(first, "USD is written for one clip at a time; name one of its clips, or export with --usd")
        from . import convert_outputs

        return convert_outputs.run(options, host)
    from ..base.compute import start_quietly
    from ..export.convert import convert_clip

    start_quietly(host.kernel_cache)
    written = convert_clip(first, options.to, options.out, humanoid=options.humanoid, warn=warn)
    console().print(f"Wrote {written}", soft_wrap=True)
    return Status.DONE
