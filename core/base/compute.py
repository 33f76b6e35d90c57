"""Warp devices, and the hand-over of arrays between NumPy and kernels."""

from functools import cache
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


class _SharedArray(wp.array):
    """A CPU array over NumPy's memory, which it keeps alive.

    Warp's own conversions work out the layout anew on every call, which costs more than a small kernel does.
    """

    host: np.ndarray


@cache
def _layout(dtype: Any) -> tuple[np.dtype, tuple[int, ...]]:
    """NumPy's type for a Warp type, and the axes that one element takes."""
    if hasattr(dtype, "numpy_dtype"):
        return np.dtype(dtype.numpy_dtype()), ()
    return np.dtype(np.int32 if dtype is int else np.float32), {wp.vec3: (3,), wp.vec4: (4,), wp.mat33: (3, 3)}.get(
        dtype, ()
    )


def struct_rows(struct: Any, count: int) -> np.ndarray:
    """Zeroed rows with the memory layout of a Warp struct."""
    return np.zeros(count, _layout(struct)[0])


def upload(values: ArrayLike, dtype: Any, device: str) -> wp.array:
    """A copy that kernels can read. `dtype` is `int`, `float`, `vec3`, `vec4`, `mat33` or a struct."""
    host = np.array(values, _layout(dtype)[0], order="C")
    return _shared(host, dtype) if device == CPU else wp.array(host, dtype=dtype, device=device)


def empty(shape: tuple[int, ...], dtype: Any, device: str) -> wp.array:
    """An array for a kernel to fill."""
    kind, axes = _layout(dtype)
    return (
        _shared(np.empty((*shape, *axes), kind), dtype)
        if device == CPU
        else wp.empty(shape, dtype=dtype, device=device)
    )


def download(array: wp.array) -> np.ndarray:
    return array.host if isinstance(array, _SharedArray) else array.numpy()


def _shared(host: np.ndarray, dtype: Any) -> wp.array:
    shape = host.shape[: host.ndim - len(_layout(dtype)[1])]
    array = _SharedArray(ptr=host.ctypes.data, dtype=dtype, shape=shape, device=CPU)
    array.host = host
    return array
