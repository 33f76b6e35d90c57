"""`preview`: a stand-in motion for a clip, in Kimodo's own layout."""

from argparse import Namespace

from ..compute import start_quietly
from ..coordinates import inverted
from ..export.briefs import read_brief
from ..files import require_new
from ..motion.timeline import FPS
from ..motion_files import write_motion
from ..preview.compose import preview_stepwise
from ..stepwise import finish
from .host import Host, Status, console


def run(options: Namespace, host: Host) -> Status:
    require_new(options.out, options.force)
    start_quietly(host.kernel_cache)
    brief = read_brief(options.clip)
    motion = finish(preview_stepwise(brief))
    write_motion(options.out, motion.poses.transformed(inverted(brief.kimodo_to_world)))
    console().print(f"Wrote {options.out}: a preview of {len(motion) / FPS:.1f} s, not Kimodo's motion", soft_wrap=True)
    return Status.DONE
