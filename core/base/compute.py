"""Warp devices, the hand-over of arrays between NumPy and kernels, and launches that are recorded once."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import warp as wp
from numpy.typing import ArrayLike

from .errors import UnknownNameError
from .files import silenced
from .kernel_cache import start_warp

CPU = "cpu"
KERNEL_OPTIONS = {"enable_backward": False}


def start_quietly(cache_folder: Path | None = None) -> None:
    """For programs that own the process: start Warp without its banner and compile messages."""
    wp.config.log_level = wp.LOG_ERROR
    # Warp's native library tells standard error that there is no GPU, which nobody needs to hear on every run.
    with silenced(2):
        start_warp(cache_folder)


def load_kernels(device: str) -> None:
    """Compile those of every module that has been imported, or load them from the cache."""
    wp.load_module(__name__.removesuffix(".base.compute"), device, recursive=True)


def device_names() -> list[str]:
    return [CPU, *(["cuda", *map(str, wp.get_cuda_devices())] if wp.is_cuda_available() else [])]


def require_device(name: str) -> None:
    if name not in device_names():
        raise UnknownNameError("device on this machine", name, device_names())


@cache
def _layout(dtype: Any) -> tuple[np.dtype, tuple[int, ...]]:
    """NumPy's type for a Warp type, and the axes that one element takes."""
    if hasattr(dtype, "numpy_dtype"):
        return np.dtype(dtype.numpy_dtype()), ()
    axes = {wp.vec3: (3,), wp.vec4: (4,), wp.mat33: (3, 3)}.get(dtype, ())
    return np.dtype(np.int32 if dtype in (int, wp.int32) else np.float32), axes


def struct_rows(struct: Any, count: int) -> np.ndarray:
    """Zeroed rows with the memory layout of a Warp struct."""
    return np.zeros(count, _layout(struct)[0])


def upload(values: ArrayLike, dtype: Any, device: str) -> wp.array:
    """A copy that kernels can read. `dtype` is `int`, `float`, `vec3`, `vec4`, `mat33` or a struct."""
    host = np.array(values, _layout(dtype)[0], order="C")
    return _shared(host, dtype) if device == CPU else wp.array(host, dtype=dtype, device=device)


def empty(shape: tuple[int, ...], dtype: Any, device: str) -> wp.array:
    """An array for a kernel to fill."""
    if device != CPU:
        return wp.empty(shape, dtype=dtype, device=device)
    kind, axes = _layout(dtype)
    return _shared(np.empty((*shape, *axes), kind), dtype)


def overwrite(array: wp.array, values: ArrayLike) -> None:
    """Give an array new values where it lies, so that recorded launches see them. The values broadcast."""
    if (host := _host_of(array)) is not None:
        host[...] = values
        return
    kind, axes = _layout(array.dtype)
    host = np.empty((*array.shape, *axes), kind)
    host[...] = values
    # CUDA stages ordinary host memory before the call returns, and copies on the stream that launches use.
    wp.copy(array, _shared(host, array.dtype))


def download(array: wp.array) -> np.ndarray:
    """A view on the CPU, which the next launch changes, and a copy from a GPU, which it does not."""
    host = _host_of(array)
    return array.numpy() if host is None else host


class RecordedLaunch:
    """A launch whose arguments are packed once. It keeps them alive, and a replay reads what the arrays then hold."""

    def __init__(self, kernel: wp.Kernel, threads: tuple[int, ...], arguments: Sequence[Any], device: str) -> None:
        self.arguments = tuple(arguments)
        self._launch = wp.launch(kernel, threads, self.arguments, device=device, record_cmd=True)

    def replay(self) -> None:
        if self._launch is not None:  # Warp records nothing for no threads
            self._launch.launch()


def _shared(host: np.ndarray, dtype: Any) -> wp.array:
    """A CPU array over NumPy's memory, which it keeps alive.

    Warp's own conversions work out the layout anew on every call, which costs more than a small kernel does. It is no
    subclass, since Warp vets those at every launch.
    """
    shape = host.shape[: host.ndim - len(_layout(dtype)[1])]
    array = wp.array(ptr=host.ctypes.data, dtype=dtype, shape=shape, device=CPU)
    array.shared_host = host
    return array


def _host_of(array: wp.array) -> np.ndarray | None:
    return getattr(array, "shared_host", None)
