"""Rotations, for stacks of any shape and for matrices that came through single precision.

The few conversions that every slot needs hundreds of times are written out. SciPy's cost more for each call than these
do in all, and loading them takes a fifth of a small export's time.
"""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .arrays import TINY, Floats, Ints, unit

_AXES_LINE_UP = 1e-9  # the cosine of the middle angle, below which the first one is arbitrary
_IN_LINE = 1e-8  # the sine of the angle between two directions
_CROSS_MATRICES = np.cross(np.eye(3)[:, None], np.eye(3)).swapaxes(1, 2)
"""Each takes a vector to the cross product of one axis with it."""


def _quaternion_forms() -> Floats:
    """(16, 9): a rotation's matrix is linear in the products of its quaternion's parts."""
    forms = np.zeros((4, 4, 3, 3))
    forms[0, 0] = np.eye(3)
    forms[0, 1:] = forms[1:, 0] = _CROSS_MATRICES
    outer = np.einsum("ia,jb->ijab", np.eye(3), np.eye(3))
    forms[1:, 1:] = outer + outer.swapaxes(0, 1) - np.multiply.outer(np.eye(3), np.eye(3))
    return forms.reshape(16, 9)


_FORMS = _quaternion_forms()


def rotation_of(matrices: ArrayLike) -> "scipy.spatial.transform.Rotation":
    """A flat stack. One Newton step squares the matrices up, which spares SciPy a slow SVD of each."""
    rough = np.asarray(matrices, float).reshape(-1, 3, 3)
    return scipy.spatial.transform.Rotation.from_matrix(1.5 * rough - 0.5 * rough @ (rough.swapaxes(1, 2) @ rough))


def vectors_of(matrices: Floats) -> Floats:
    """Rotation vectors (..., 3)."""
    wxyz = quaternions_of(matrices)
    half_cosines = wxyz[..., :1]
    along = wxyz[..., 1:]
    half_sines = np.sqrt((along * along).sum(axis=-1, keepdims=True)) + TINY
    return along * np.copysign(2 * np.arctan2(half_sines, np.abs(half_cosines)) / half_sines, half_cosines)


def quaternions_of(matrices: Floats) -> Floats:
    """(..., 4) as w, x, y, z, which is the order of MuJoCo and Blender. The largest of the four is positive."""
    products = (matrices.reshape(-1, 9) @ _FORMS.T + np.eye(4).ravel()).reshape(-1, 4, 4)
    # Each row is a multiple of the quaternion, and the largest is the most exact.
    rows = products[np.arange(len(products)), products.diagonal(0, 1, 2).argmax(axis=1)]
    return unit(rows).reshape(*matrices.shape[:-2], 4)


def from_vectors(vectors: ArrayLike) -> Floats:
    """Matrices (..., 3, 3)."""
    vectors = np.asarray(vectors, float)
    angles = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)) + TINY
    return _from_units(np.concatenate([np.cos(angles / 2), vectors * (np.sin(angles / 2) / angles)], axis=-1))


def from_quaternions(wxyz: ArrayLike) -> Floats:
    """Matrices (..., 3, 3)."""
    return _from_units(unit(wxyz))


def _from_units(wxyz: Floats) -> Floats:
    products = wxyz[..., None] * wxyz[..., None, :]
    return (products.reshape(-1, 16) @ _FORMS).reshape(*wxyz.shape[:-1], 3, 3)


def about_axis(axis: int, angles: ArrayLike) -> Floats:
    """Matrices (..., 3, 3) that turn about x, y or z."""
    after = (axis + 1) % 3
    before = (axis + 2) % 3
    sines = np.sin(angles)
    matrices = np.zeros((*sines.shape, 3, 3))
    matrices[..., axis, axis] = 1.0
    matrices[..., after, after] = matrices[..., before, before] = np.cos(angles)
    matrices[..., before, after] = sines
    matrices[..., after, before] = -sines
    return matrices


def euler_angles(matrices: Floats, axes: Ints) -> Floats:
    """Radians (..., 3) about three different axes (..., 3), of which the first is the outermost."""
    # With its axes renamed, each turns about x, y and z in that order.
    renaming = np.eye(3)[axes]
    turns = renaming @ matrices @ renaming.swapaxes(-1, -2)
    is_arbitrary = np.hypot(turns[..., 1, 2], turns[..., 2, 2]) < _AXES_LINE_UP
    first = np.where(is_arbitrary, 0.0, np.arctan2(-turns[..., 1, 2], turns[..., 2, 2]))
    rest = about_axis(0, -first) @ turns
    second = np.arctan2(rest[..., 0, 2], rest[..., 2, 2])
    third = np.arctan2(rest[..., 1, 0], rest[..., 1, 1])
    return handedness_of(axes) * np.stack([first, second, third], axis=-1)


def handedness_of(axes: Ints) -> Floats:
    """(..., 1): one where axes (..., 3) are in the order of x, y and z or a rotation of it, and minus one elsewhere."""
    return np.where((axes[..., 1:2] - axes[..., :1]) % 3 == 1, 1.0, -1.0)


def angles_between(first: Floats, second: Floats) -> Floats:
    """Radians (...) between matrices (..., 3, 3)."""
    return 2 * np.arcsin(np.minimum(np.linalg.norm(first - second, axis=(-2, -1)) / np.sqrt(8), 1.0))


def shortest_turn(start: ArrayLike, end: ArrayLike) -> Floats:
    """Matrices (..., 3, 3) that take one direction (..., 3) to another. Where either is zero, there is no turn."""
    start, end = np.broadcast_arrays(unit(start), unit(end))
    axes = np.cross(start, end)
    cosines = (start * end).sum(axis=-1, keepdims=True)
    sines = np.linalg.norm(axes, axis=-1, keepdims=True)
    if (are_opposite := (sines < _IN_LINE) & (cosines < 0)).any():  # any axis that is square to them will do
        axes = np.where(are_opposite, np.cross(start, np.eye(3)[np.abs(start).argmin(axis=-1)]), axes)
    return from_vectors(unit(axes) * np.arctan2(sines, cosines))


def blended(first: Floats, second: Floats, shares: ArrayLike) -> Floats:
    """Matrices that are `shares` (...) of the shortest way from `first` to `second`."""
    return first @ from_vectors(vectors_of(first.swapaxes(-1, -2) @ second) * np.asarray(shares)[..., None])


def unrolled(quaternions: Floats) -> Floats:
    """(T, ..., 4), normalised, and each with the sign that is nearer to the one before, so that they can be blended."""
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(axis=-1, keepdims=True) < 0, -1.0, 1.0)
    return unit(np.concatenate([quaternions[:1], quaternions[1:] * np.cumprod(flips, axis=0)]))


def yaw_pitch_roll(matrices: Floats) -> Floats:
    """The solver's angles. Fingers that point straight down have any yaw, and the roll makes up for it."""
    angles = np.empty(matrices.shape[:-1])
    angles[..., 0] = yaw = np.arctan2(matrices[..., 0, 2], matrices[..., 2, 2])
    cosine = np.cos(yaw)
    sine = np.sin(yaw)
    left, up, ahead = (matrices[..., row, :] for row in range(3))
    angles[..., 1] = np.arctan2(-up[..., 2], sine * left[..., 2] + cosine * ahead[..., 2])
    angles[..., 2] = np.arctan2(
        sine * ahead[..., 1] - cosine * left[..., 1], cosine * left[..., 0] - sine * ahead[..., 0]
    )
    return angles


def from_yaw_pitch_roll(angles: Floats) -> Floats:
    """Matrices (..., 3, 3) from the solver's angles (..., 3)."""
    angles = np.asarray(angles, float)
    return about_axis(1, angles[..., 0]) @ about_axis(0, angles[..., 1]) @ about_axis(2, angles[..., 2])
