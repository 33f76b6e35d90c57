"""A few vertices of a mesh, noted with its sockets, which let them follow Apply Transform and Set Origin.

Both change every local coordinate without moving anything, and they may happen in a Blender without the extension.
"""

import json
from itertools import product

import numpy as np
from bpy.types import Object, PropertyGroup

from ...core.base.arrays import Floats

_DIRECTIONS = np.array([*product((-1.0, 0.9), (-0.8, 1.0), (-1.1, 0.7)), *np.eye(3), *-np.eye(3)])
_DAMAGE = (ValueError, TypeError, LookupError, OverflowError, RecursionError)
_FLAT = 1e-5  # landmarks in a plane cannot tell a matrix
_TOLERANCE = 1e-4  # of the mesh's size


def note(home: Object, holder: PropertyGroup | None = None) -> None:
    """Call it whenever coordinates are stored. The `holder` has them, if that is not the object's sockets."""
    record = ""
    if home.type == "MESH" and len(vertices := home.data.vertices):
        points = np.empty(3 * len(vertices), np.float32)
        vertices.foreach_get("co", points)
        indices = np.unique((points.reshape(-1, 3) @ _DIRECTIONS.T).argmax(axis=0))
        record = json.dumps([len(vertices), indices.tolist(), points.reshape(-1, 3)[indices].tolist()])
    (holder or home.smart_sockets).landmarks_json = record


def stored_to_current(home: Object, holder: PropertyGroup | None = None) -> Floats | None:
    """The matrix that the whole mesh has gone through since. None if it is as it was, or was reshaped."""
    try:
        count, indices, stored = json.loads((holder or home.smart_sockets).landmarks_json)
        if home.type != "MESH" or len(home.data.vertices) != count:
            return None
        before = np.array(stored, float)
        now = np.array([home.data.vertices[index].co for index in indices])
        if np.array_equal(before, now):
            return None
        homogeneous = np.c_[before, np.ones(len(before))]
        fit, _, rank, _ = np.linalg.lstsq(homogeneous, now, rcond=_FLAT)
    except _DAMAGE:  # or none were noted: the sockets stand as they are
        return None
    is_exact = (
        rank == 4 < len(before) and np.abs(homogeneous @ fit - now).max() <= _TOLERANCE * np.ptp(now, axis=0).max()
    )
    return np.r_[fit.T, [(0.0, 0.0, 0.0, 1.0)]] if is_exact else None
