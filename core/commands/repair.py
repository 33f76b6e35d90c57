"""`repair`: mend a near miss, and report before and after."""

import json
from argparse import Namespace

from ..base.compute import start_quietly
from ..base.version import FORMAT
from ..clip_api import repair_motion
from .check_motions import show_measures, show_verdict
from .host import Host, Status, console, warn
from .options import reading_flags


def run(options: Namespace, host: Host) -> Status:
    start_quietly(host.kernel_cache)
    before, after = repair_motion(
        options.motion,
        options.clip,
        options.out,
        limits=dict(options.limit),
        force=options.force,
        warn=warn,
        **reading_flags(options),
    )
    if options.json:
        reviews = {"before": before.document(), "after": after.document()}
        print(json.dumps({"format": FORMAT, "passed": after.passed, "motion": str(options.out), **reviews}))
    else:
        show_measures({"Before": before, "After": after}, out := console())
        show_verdict(f"Wrote {options.out}, which", after, out)
    return Status.DONE if after.passed else Status.NOTHING_ACCEPTED
