"""Where Warp keeps its compiled kernels, also for a user whose home folder cannot be written."""

import getpass
import os
import tempfile
from pathlib import Path

import warp as wp

from .errors import SmartSocketsError

_OTHERS_MAY_WRITE = 0o022


def start_warp(wanted: Path | None = None) -> None:
    """With its cache in `wanted`, or else where Warp usually has it. If that is shut, a temporary folder serves."""
    if wanted is not None:
        wp.config.kernel_cache_dir = str(wanted)
    try:
        wp.init()
        tempfile.TemporaryFile(dir=wp.config.kernel_cache_dir).close()
    except OSError as error:
        shut = wp.config.kernel_cache_dir
        try:
            wp.config.kernel_cache_dir = str(_private_folder())
            wp.init()
        except OSError:
            raise SmartSocketsError(
                f"the kernels cannot be kept in {shut} ({error.strerror}), nor in a temporary folder; "
                "name a folder in the environment variable WARP_CACHE_PATH"
            ) from error


def _private_folder() -> Path:
    """Code is loaded from it, so it must be this user's alone. It has a fixed name, so that the next run finds it."""
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    folder = Path(tempfile.gettempdir(), f"smart-sockets-kernels-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if os.name == "posix" and (status.st_uid != user or status.st_mode & _OTHERS_MAY_WRITE):
        raise PermissionError(folder)
    return folder
