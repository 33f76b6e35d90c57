"""Warp devices, and the hand-over of arrays between NumPy and kernels."""

from pathlib import Path
from typing import Any

import numpy as np
import warp as wp
from numpy.typing import ArrayLike

from .errors import UnknownNameError
from .files import silenced

CPU = "cpu"
KERNEL_OPTIONS = {"enable_backward": False}


def start_quietly(cache_folder: Path | None = None) -> None:
    """For programs that own the process: start Warp without its banner and compile messages."""
    wp.config.log_level = wp.LOG_ERROR
    if cache_folder is not None:
        wp.config.kernel_cache_dir = str(cache_folder)
    # Warp's native library tells standard error that there is no GPU, which nobody needs to hear on every run.
    with silenced(2):
        wp.init()


def device_names() -> list[str]:
    return [CPU, *(["cuda", *map(str, wp.get_cuda_devices())] if wp.is_cuda_available() else [])]


def require_device(name: str) -> None:
    if name not in device_names():
        raise UnknownNameError("device on this machine", name, device_names())


def struct_rows(struct: Any, count: int) -> np.ndarray:
    """Zeroed rows with the memory layout of a Warp struct."""
    return np.zeros(count, struct.numpy_dtype())


def upload(values: ArrayLike, dtype: Any, device: str) -> wp.array:
    """An array that kernels can read. `dtype` is `int`, `float`, or a Warp vector or matrix of floats."""
    host = np.array(values, np.int32 if dtype is int else np.float32, order="C")
    return wp.array(host, dtype=dtype, device=device, copy=device != CPU)
