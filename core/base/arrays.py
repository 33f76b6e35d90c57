"""Array type names, and the small vector helpers that NumPy lacks."""

from collections.abc import Mapping
from tokenize import TokenError
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Arrays: TypeAlias = Mapping[str, NDArray[Any]]
Vec3: TypeAlias = tuple[float, float, float]

DAMAGED_ARRAY = (ValueError, TypeError, SyntaxError, ArithmeticError, TokenError, MemoryError)
"""What NumPy raises for a stored array whose header is damaged."""
TINY = 1e-30
"""Stands in for zero in a divisor."""


def vec3(values: ArrayLike) -> Vec3:
    """Three plain floats, which can be compared, hashed and written as JSON."""
    x, y, z = np.asarray(values, float).tolist()
    return x, y, z


def unit(vectors: ArrayLike) -> Floats:
    """Vectors (..., N) scaled to length one. Zero stays zero."""
    array = np.asarray(vectors, float)
    return array / np.maximum(np.sqrt((array * array).sum(axis=-1, keepdims=True)), TINY)


def read_only(values: ArrayLike, dtype: type) -> NDArray[Any]:
    """A contiguous copy that cannot be changed, so that whatever is cached from it stays true."""
    array: NDArray[Any] = np.array(values, dtype=dtype, order="C")
    array.flags.writeable = False
    return array


def area_vectors(triangles: Floats) -> Floats:
    """Normals (N, 3) that are as long as their triangles are large."""
    first, second, third = np.ascontiguousarray(triangles.transpose(1, 2, 0))
    ax, ay, az = second - first
    bx, by, bz = (third - first) / 2
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]).T
