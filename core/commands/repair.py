"""`repair`: mend a near miss, and report before and after."""

import json
from argparse import Namespace

from ..compute import start_quietly
from ..coordinates import inverted
from ..export.briefs import read_brief
from ..files import blaming, require_new
from ..motion_files import write_motion
from ..review.measures import require_motion_limits
from ..review.ranking import read_for
from ..review.repair import repair_motion
from ..version import FORMAT
from .check import show_measures, show_verdict
from .host import Host, Status, console


def run(options: Namespace, host: Host) -> Status:
    require_new(options.out, options.force)
    require_motion_limits(limits := dict(options.limit))
    start_quietly(host.kernel_cache)
    brief = read_brief(options.clip)
    file, motion = read_for(brief, options.motion)
    for warning in file.warnings:
        console(stderr=True).print(f"warning: {options.motion}: {warning}", soft_wrap=True)
    with blaming(options.motion):
        mended, before, after = repair_motion(brief, motion, limits)
    write_motion(options.out, mended.poses.transformed(inverted(brief.kimodo_to_world)), file)
    if options.json:
        reviews = {"before": before.document(), "after": after.document()}
        print(json.dumps({"format": FORMAT, "passed": after.passed, "motion": str(options.out), **reviews}))
    else:
        show_measures({"Before": before, "After": after}, out := console())
        show_verdict(f"Wrote {options.out}, which", after, out)
    return Status.DONE if after.passed else Status.NOTHING_ACCEPTED
