"""`check`: motions that are named, or a whole output. The process that hands that out loads no heavy library."""

import os
from argparse import Namespace

from ..base.errors import FileError, SmartSocketsError
from ..batch.clips.stages import is_output
from ..batch.discovery import is_export
from .host import Host, Status, warn


def run(options: Namespace, host: Host) -> Status:
    outputs = [path for path in options.motions if options.clip is None and is_output(path)]
    if not outputs:
        if options.repair or options.requeue or options.scheduler:
            if not os.path.lexists(options.motions[0]):
                raise FileError(options.motions[0], "no such folder")
            raise SmartSocketsError("--repair, --requeue and --scheduler are for the whole --out of an export")
        from . import check_motions

        status = check_motions.run(options, host)
        if scene := next(filter(is_export, options.motions), None):
            warn(f"these verdicts are not kept; for the table, the report and convert, check {scene.resolve().parent}")
        return status
    if options.motions[1:] or options.plot:
        raise SmartSocketsError(f"{outputs[0]} is a whole output, which is checked alone, with no --plot")
    from . import check_output

    return check_output.run(outputs[0], options, host)
