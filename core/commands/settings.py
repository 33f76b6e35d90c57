"""`settings`: a file with every setting at its default, to start from."""

import os
from argparse import Namespace

from ..base.errors import FileError
from ..settings import Settings
from ..settings_file import write_settings
from .host import Host, Status, console


def run(options: Namespace, host: Host) -> Status:
    if os.path.lexists(options.file):
        raise FileError(options.file, "already exists; name a new file")
    write_settings(options.file, Settings())
    console().print(f"Wrote {options.file}. Use it with: export --settings", soft_wrap=True)
    return Status.DONE
