"""`preview`: a stand-in motion for a clip, in Kimodo's own layout."""

from argparse import Namespace

from ..base.compute import start_quietly
from ..clip_api import preview_clip
from .host import Host, Status, console, warn


def run(options: Namespace, host: Host) -> Status:
    start_quietly(host.kernel_cache)
    seconds = preview_clip(
        options.clip, options.out, library=options.library, model=options.model, force=options.force, warn=warn
    )
    console().print(f"Wrote {options.out}: a preview of {seconds:.1f} s, not Kimodo's motion", soft_wrap=True)
    return Status.DONE
