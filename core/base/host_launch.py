"""Kernels that run on the CPU straight over NumPy's arrays, for work that is too small to pay for `wp.launch`."""

import threading
from functools import cache
from typing import Any

import numpy as np
import warp as wp

from .compute import CPU

_lock = threading.Lock()


def launch_on_host(kernel: wp.Kernel, threads: int | tuple[int, ...], *arguments: Any) -> None:
    """Arguments are plain numbers, and NumPy arrays of exactly the kernel's types, which it reads and writes in place.

    An array of vectors or matrices has their axes last, and those must be contiguous.
    """
    with _lock:
        _launcher(kernel).run(threads, arguments)


class _Launcher:
    """One packed launch whose arguments are overwritten, which takes a quarter of the time of packing a new one."""

    def __init__(self, kernel: wp.Kernel) -> None:
        wp.init()
        self._launch = wp.Launch(kernel, wp.get_device(CPU))
        self._layouts = [_layout(argument.type) for argument in kernel.adj.args]
        self._threads: int | tuple[int, ...] = 0

    def run(self, threads: int | tuple[int, ...], arguments: tuple[Any, ...]) -> None:
        launch = self._launch
        for packed, layout, value in zip(launch.params[1:], self._layouts, arguments, strict=True):
            if layout is None:
                packed.value = value
                continue
            dtype, axes, element_shape, element_strides = layout
            if value.dtype != dtype or value.ndim != axes + len(element_shape) or value.shape[axes:] != element_shape:
                raise TypeError(f"{launch.kernel.key} was given an array of {value.dtype} with the shape {value.shape}")
            if value.strides[axes:] != element_strides and value.size:
                raise TypeError(f"{launch.kernel.key} was given vectors that are not contiguous")
            packed.data = value.ctypes.data
            packed.ndim = axes
            packed.shape[:axes] = value.shape[:axes]
            packed.strides[:axes] = value.strides[:axes]
        if threads != self._threads:
            launch.set_dim(threads)
            self._threads = threads
        if launch.bounds.size:
            launch.launch()


@cache
def _launcher(kernel: wp.Kernel) -> _Launcher:
    return _Launcher(kernel)


def _layout(kind: Any) -> tuple[np.dtype, int, tuple[int, ...], tuple[int, ...]] | None:
    """NumPy's type for an array, its number of axes, and the shape and strides of one element. None for a number."""
    if not hasattr(kind, "ndim"):
        return None
    if hasattr(kind.dtype, "numpy_dtype"):
        return np.dtype(kind.dtype.numpy_dtype()), kind.ndim, (), ()
    scalar = getattr(kind.dtype, "_wp_scalar_type_", kind.dtype)
    element = np.empty(getattr(kind.dtype, "_shape_", ()), wp.dtype_to_numpy(scalar))
    return element.dtype, kind.ndim, element.shape, element.strides
