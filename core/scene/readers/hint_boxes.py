"""What stands in for an object that a hint file gives only as a box."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.codec import decode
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
from ...base.errors import FieldError
from ...base.json_points import Point, decode_point, point_array
from ..boxes import boxes, standing_box
from ..model import Mesh, Role, SceneObject
from .hint_records import RawValue, Record
from .sage_records import SMALLEST_SIZE, Dimensions

_BOUNDS_KEYS = ("bbox", "bounding_box", "aabb")
BOX_KEYS = (*_BOUNDS_KEYS, "bbox_min", "bbox_max", "dimensions", "position", "rotation")
_BACK_FROM = 0.12  # above the seat
_BACK_BEHIND_HIPS = 0.2
_THINNEST_BACK = 0.03
_EDGE_AHEAD_OF_HIPS = 0.3
_LEAST_TELLING_TURN = 0.15  # as a share of the largest singular value
_SIX_NUMBERS = tuple[float, float, float, float, float, float]


@dataclass(frozen=True)
class _Corners:
    min: Any
    max: Any


def box_object(record: Record, name: str, seat_world: Floats | None, front_world: Floats | None) -> SceneObject | None:
    """None if the record gives no size, or no place."""
    bounds = _bounds(record)
    size = _size(record)
    base = record.point("position", flat=True)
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
        size = np.linalg.lstsq(np.abs(to_world[:3, :3]), np.ptp(bounds, axis=0), rcond=_LEAST_TELLING_TURN)[0]
    if size is None:
        return None
    mesh = standing_box(np.maximum(size, SMALLEST_SIZE))
    return SceneObject(
        name=name, mesh=mesh, object_to_world=to_world, role=Role.STAND_IN, front_object=SAGE_FRONT_OBJECT
    )


def seat_and_back(box: SceneObject, seat_world: Floats, front_world: Floats) -> SceneObject:
    """The box cut down to the seat's height, but for a back on the side that is furthest from the front."""
    sides = level(np.r_[box.linear.T[:2], -box.linear.T[:2]])
    to_world = plan_to_world(box.object_to_world[:3, 3], sides[(sides @ front_world).argmax()])
    corners, seat = (transform_points(inverted(to_world), points) for points in (box.corners_world, seat_world))
    low = corners.min(axis=0)
    high = corners.max(axis=0)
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
        return np.sort(np.array([record.point("bbox_min"), record.point("bbox_max")]), axis=0)
    key = next((key for key in _BOUNDS_KEYS if key in record), None)
    return None if key is None else np.sort(_corners(record.found[key]), axis=0)


def _corners(box: RawValue) -> Floats:
    if isinstance(box.value, dict):
        named = decode(_Corners, box.value, box.place)
        corners = {f"{box.place}.min": named.min, f"{box.place}.max": named.max}
    elif len(decode(list[Any], box.value, box.place)) == 2:
        corners = {f"{box.place}[{index}]": corner for index, corner in enumerate(box.value)}
    elif len(box.value) == 6:
        return np.reshape(decode(_SIX_NUMBERS, box.value, box.place), (2, 3))
    else:
        raise FieldError(box.place, "is neither {min, max}, two corners nor six numbers")
    return np.array([decode_point(Point, corner, place) for place, corner in corners.items()])


def _size(record: Record) -> Floats | None:
    size = record.found.get("dimensions")
    if size is not None and isinstance(size.value, dict) and size.value.get("width") is not None:
        return decode(Dimensions, size.value, size.place).xyz
    return record.point("dimensions")


def _rotation(record: Record) -> Floats:
    """In degrees, as SAGE's. One number turns about Z."""
    if "rotation" not in record:
        return np.zeros(3)
    found = record.found["rotation"]
    rotation = decode(float | Point, found.value, found.place)
    return point_array((0.0, 0.0, rotation) if isinstance(rotation, float) else rotation)
