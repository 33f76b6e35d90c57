"""Libraries that only some features need. Blender cannot install them, so their work may go to another Python."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from .errors import SmartSocketsError
from .version import VERSION

if TYPE_CHECKING:
    from .arrays import Arrays

OUTSIDE_PYTHON = "SMART_SOCKETS_PYTHON"
"""The environment variable that names a Python with this package and its extras."""


def import_extra(module: str, extra: str, feature: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise SmartSocketsError(
            f'{feature} needs the "{extra}" extra: run pip install ".[{extra}]" in the Smart Sockets folder, or name a '
            f"Python that has it in Blender's preferences or in {OUTSIDE_PYTHON} ({error})"
        ) from error


def is_installed(module: str) -> bool:
    return find_spec(module) is not None


def where_installed(module: str, work: Callable[..., "Arrays"], **arguments: Any) -> "Arrays":
    """Call a top-level function of `core` here or, if only the outside Python may have `module`, there.

    Arguments and results are arrays, numbers or text. The function imports its extra itself.
    """
    if is_installed(module) or not (python := os.environ.get(OUTSIDE_PYTHON)):
        return work(**arguments)
    import numpy as np

    name = f"{work.__module__.rpartition('.core.')[2]}:{work.__name__}"
    with tempfile.TemporaryDirectory() as scratch:
        asked = Path(scratch, "asked.npz")
        answered = Path(scratch, "answered.npz")
        np.savez(asked, **arguments)
        command = [python, "-I", "-m", "smart_sockets", "extra", VERSION, name, str(asked), str(answered)]
        try:
            done = subprocess.run(
                command, capture_output=True, env=os.environ | {OUTSIDE_PYTHON: ""}, errors="replace", check=False
            )
        except OSError as error:
            raise SmartSocketsError(f"the Python for extras, {python}, cannot be run ({error.strerror})") from error
        if not answered.exists():
            last_words = (done.stderr.strip().splitlines() or [f"status {done.returncode}"])[-1]
            raise SmartSocketsError(f"in the Python for extras, {python}: {last_words.removeprefix('error: ')}")
        with np.load(answered) as arrays:
            return dict(arrays)
