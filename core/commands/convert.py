"""`convert`: an exported clip as USD, or as a folder for ProtoMotions."""

from argparse import Namespace

from ..export.convert import convert_clip
from .host import Host, Status, console


def run(options: Namespace, host: Host) -> Status:
    console().print(f"Wrote {convert_clip(options.clip, options.to, options.out)}", soft_wrap=True)
    return Status.DONE
