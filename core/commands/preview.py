"""`preview`: a stand-in motion for a clip, in Kimodo's own layout."""

from argparse import Namespace

from ..compute import start_quietly
from ..coordinates import inverted
from ..export.briefs import read_brief
from ..files import require_new
from ..matching.walkers import library_walker, model_walker
from ..motion.brief import Brief
from ..motion.timeline import FPS
from ..motion_files import write_motion
from ..preview.compose import Walker, preview_stepwise
from ..stepwise import finish
from .host import Host, Status, console
from .libraries import library_with_warnings


def run(options: Namespace, host: Host) -> Status:
    require_new(options.out, options.force)
    start_quietly(host.kernel_cache)
    brief = read_brief(options.clip)
    motion = finish(preview_stepwise(brief, _walker(options, brief)))
    write_motion(options.out, motion.poses.transformed(inverted(brief.kimodo_to_world)))
    console().print(f"Wrote {options.out}: a preview of {len(motion) / FPS:.1f} s, not Kimodo's motion", soft_wrap=True)
    return Status.DONE


def _walker(options: Namespace, brief: Brief) -> Walker | None:
    if brief.skeleton is None or not (options.model or options.library):
        return None
    if options.model:
        return model_walker(options.model, brief.skeleton, brief.settings.device)
    return library_walker(library_with_warnings(options.library, brief.skeleton), brief.settings.device)
