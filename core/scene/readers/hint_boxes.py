"""What stands in for an object that a hint file gives only as a box."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import (
    SAGE_FRONT_OBJECT,
    UP_WORLD,
    inverted,
    level,
    plan_to_world,
    right_of,
    sage_object_to_world,
    transform_points,
)
from ...base.json_entry import Entry
from ..boxes import boxes
from ..model import Mesh, Role, SceneObject
from .hint_records import Record, items_by_place, point_in
from .sage_rooms import dimensions_of

_BOUNDS_KEYS = ("bbox", "bounding_box", "aabb")
BOX_KEYS = (*_BOUNDS_KEYS, "bbox_min", "bbox_max", "dimensions", "position", "rotation")
_BACK_FROM = 0.12  # above the seat
_BACK_BEHIND_HIPS, _THINNEST_BACK = 0.2, 0.03
_EDGE_AHEAD_OF_HIPS = 0.3
_SMALLEST = 0.001


def box_object(record: Record, name: str, seat_world: Floats | None, front_world: Floats | None) -> SceneObject | None:
    """None if the record gives no size, or no place."""
    bounds, size, base = _bounds(record), _size(record), record.point("position", flat=True)
    if bounds is not None:
        base = np.r_[bounds[:, :2].mean(axis=0), bounds[0, 2]]
    elif base is None and seat_world is not None:
        base = seat_world * (1, 1, 0)
    if base is None:
        return None
    to_world = sage_object_to_world(base, _rotation(record))
    if "rotation" not in record and front_world is not None:
        to_world = plan_to_world(base, right_of(front_world))
    if size is None and bounds is not None:
        # The turned box that has these bounds. Near 45 degrees they cannot tell width from depth, so it is square.
        size = np.linalg.lstsq(np.abs(to_world[:3, :3]), np.ptp(bounds, axis=0), rcond=0.15)[0]
    if size is None:
        return None
    mesh = boxes(np.maximum(size, _SMALLEST) * [(-0.5, -0.5, 0.0), (0.5, 0.5, 1.0)])
    return SceneObject(name, mesh, to_world, role=Role.STAND_IN, front_object=SAGE_FRONT_OBJECT)


def seat_and_back(box: SceneObject, seat_world: Floats, front_world: Floats) -> SceneObject:
    """The box cut down to the seat's height, but for a back on the side that is furthest from the front."""
    sides = level(np.r_[box.linear.T[:2], -box.linear.T[:2]])
    to_world = plan_to_world(box.object_to_world[:3, 3], sides[(sides @ front_world).argmax()])
    corners, seat = (transform_points(inverted(to_world), points) for points in (box.corners_world, seat_world))
    low, high = corners.min(axis=0), corners.max(axis=0)
    if not ((low < seat) & (seat < high + _BACK_FROM * UP_WORLD)).all():
        return box
    parts = [(low, (min(high[0], seat[0] + _EDGE_AHEAD_OF_HIPS), high[1], seat[2]))]
    if high[2] > seat[2] + _BACK_FROM:
        parts.append(((*low[:2], seat[2]), (max(seat[0] - _BACK_BEHIND_HIPS, low[0] + _THINNEST_BACK), *high[1:])))
    mesh = boxes(np.array(parts))
    vertices = transform_points(np.linalg.pinv(box.object_to_world) @ to_world, mesh.vertices)
    return replace(box, mesh=Mesh(vertices, mesh.faces))


def _bounds(record: Record) -> Floats | None:
    if "bbox_min" in record and "bbox_max" in record:
        return np.sort([point_in(record.holders[key], key) for key in ("bbox_min", "bbox_max")], axis=0)
    key = next((key for key in _BOUNDS_KEYS if key in record), None)
    return None if key is None else np.sort(_corners(record.holders[key], key), axis=0)


def _corners(entry: Entry, key: str) -> Floats:
    if isinstance(entry.values[key], dict):
        return np.array([point_in(entry.child(key), corner) for corner in ("min", "max")])
    if entry.count(key) == 6:
        return entry.numbers(key, (0,) * 6).reshape(2, 3)
    if entry.count(key) != 2:
        raise entry.error(key, "is neither {min, max}, two corners nor six numbers")
    corners = items_by_place(entry, key)
    return np.array([point_in(corners, corner) for corner in corners.values])


def _size(record: Record) -> Floats | None:
    entry = record.holders.get("dimensions")
    if entry is not None and isinstance(entry.values["dimensions"], dict) and "width" in entry.child("dimensions"):
        return dimensions_of(entry)
    return record.point("dimensions")


def _rotation(record: Record) -> Floats:
    """In degrees, as SAGE's. One number turns about Z."""
    if "rotation" not in record:
        return np.zeros(3)
    entry = record.holders["rotation"]
    is_point = isinstance(entry.values["rotation"], dict | list)
    return entry.point("rotation") if is_point else np.array([0.0, 0.0, entry.number("rotation")])
