"""`extra`: what another Python starts when it lacks an extra that this one has."""

import io
from argparse import Namespace
from importlib import import_module

import numpy as np

from ..base.errors import SmartSocketsError
from ..base.files import write_bytes
from ..base.version import VERSION
from .host import Host, Status


def run(options: Namespace, host: Host) -> Status:
    if options.release != VERSION:
        raise SmartSocketsError(f"it has Smart Sockets {VERSION}; install {options.release} there")
    module, _, function = options.function.partition(":")
    with np.load(options.asked) as stored:
        arguments = {name: array if array.ndim else array.item() for name, array in stored.items()}
    answer = io.BytesIO()
    np.savez(answer, **getattr(import_module(f"..{module}", __package__), function)(**arguments))
    write_bytes(options.answered, answer.getvalue())
    return Status.DONE
