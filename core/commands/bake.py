"""`bake`: one motion on a character, as a file for Blender or a game engine."""

from argparse import Namespace

from ..base.compute import start_quietly
from ..base.errors import SmartSocketsError
from ..motion.files import MotionOptions
from ..planning.baking import bake_file
from .host import Host, Status, console, warn
from .options import reading_flags


def run(options: Namespace, host: Host) -> Status:
    if host.studio is None:
        raise SmartSocketsError("baking needs Blender, which this program was started without")
    start_quietly(host.kernel_cache)
    seconds = bake_file(
        host.studio,
        options.motion,
        options.clip,
        options.out,
        character=options.character,
        bones=dict(options.bone),
        force=options.force,
        warn=warn,
        options=MotionOptions(**reading_flags(options)),
    )
    console().print(f"Wrote {options.out}: {seconds:.1f} s", soft_wrap=True)
    return Status.DONE
