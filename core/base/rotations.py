"""SciPy's rotations, for stacks of any shape and for matrices that came through single precision."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from .arrays import Floats, unit


def rotation_of(matrices: ArrayLike) -> Rotation:
    """A flat stack. One Newton step squares the matrices up, which spares SciPy a slow SVD of each."""
    rough = np.asarray(matrices, float).reshape(-1, 3, 3)
    return Rotation.from_matrix(1.5 * rough - 0.5 * rough @ (rough.swapaxes(1, 2) @ rough))


def vectors_of(matrices: Floats) -> Floats:
    """Rotation vectors (..., 3)."""
    return rotation_of(matrices).as_rotvec().reshape(matrices.shape[:-1])


def quaternions_of(matrices: Floats) -> Floats:
    """(..., 4) as w, x, y, z, which is the order of MuJoCo and Blender."""
    return np.roll(rotation_of(matrices).as_quat(), 1, axis=1).reshape(*matrices.shape[:-2], 4)


def from_vectors(vectors: ArrayLike) -> Floats:
    """Matrices (..., 3, 3)."""
    return Rotation.from_rotvec(np.array(vectors, float).reshape(-1, 3)).as_matrix().reshape(*np.shape(vectors), 3)


def from_quaternions(wxyz: ArrayLike) -> Floats:
    """Matrices (..., 3, 3)."""
    xyzw = np.roll(np.asarray(wxyz, float).reshape(-1, 4), -1, axis=1)
    return Rotation.from_quat(xyzw).as_matrix().reshape(*np.shape(wxyz)[:-1], 3, 3)


def angles_between(first: Floats, second: Floats) -> Floats:
    """Radians (...) between matrices (..., 3, 3)."""
    return 2 * np.arcsin(np.minimum(np.linalg.norm(first - second, axis=(-2, -1)) / np.sqrt(8), 1.0))


def blended(first: Floats, second: Floats, shares: ArrayLike) -> Floats:
    """Matrices that are `shares` (...) of the shortest way from `first` to `second`."""
    return first @ from_vectors(vectors_of(first.swapaxes(-1, -2) @ second) * np.asarray(shares)[..., None])


def unrolled(quaternions: Floats) -> Floats:
    """(T, ..., 4), normalised, and each with the sign that is nearer to the one before, so that they can be blended."""
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(axis=-1, keepdims=True) < 0, -1.0, 1.0)
    return unit(np.concatenate([quaternions[:1], quaternions[1:] * np.cumprod(flips, axis=0)]))


def yaw_pitch_roll(matrices: Floats) -> Floats:
    """The solver's angles. `as_euler` would warn about fingers that point straight down."""
    yaw = np.arctan2(matrices[..., 0, 2], matrices[..., 2, 2])
    rest = from_vectors(np.multiply.outer(-yaw, (0.0, 1.0, 0.0))) @ matrices
    pitch = np.arctan2(-rest[..., 1, 2], rest[..., 2, 2])
    roll = np.arctan2(-rest[..., 0, 1], rest[..., 0, 0])
    return np.stack([yaw, pitch, roll], axis=-1)


def from_yaw_pitch_roll(angles: Floats) -> Floats:
    """Matrices (N, 3, 3) from the solver's angles (N, 3)."""
    return np.asarray(Rotation.from_euler("YXZ", angles).as_matrix())
