"""Points as users' files write them: as a list of numbers, or as {x, y, z}."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

import numpy as np
from msgspec import Meta

from .arrays import Floats, Vec3
from .codec import decode
from .errors import FieldError
from .input_limits import MAX_COORDINATE, MAX_PATH_POINTS, check_count

_SHORTEST_LEVELLED = 0.5


@dataclass(frozen=True)
class _Axes:
    x: float
    y: float
    z: float


@dataclass(frozen=True)
class _FlatAxes:
    x: float
    y: float
    z: float = 0.0


Point: TypeAlias = Vec3 | Annotated[_Axes, Meta(title="{x, y, z}")]
FlatPoint: TypeAlias = (
    Annotated[list[float], Meta(min_length=2, max_length=3, description="a list of 2 or 3 numbers")]
    | Annotated[_FlatAxes, Meta(title="{x, y, z}")]
)
"""A point that may lack z, which is then zero."""


def point_array(point: Point | FlatPoint) -> Floats:
    """The point as an array (3,)."""
    if isinstance(point, _Axes | _FlatAxes):
        return np.array([point.x, point.y, point.z])
    return np.array([*point, 0.0][:3])


def require_near_origin(point: Floats, place: str) -> None:
    if np.abs(point).max() > MAX_COORDINATE:
        raise FieldError(place, f"is past the limit of {MAX_COORDINATE:,.0f} m from the origin")


def require_sideways(levelled: Floats, place: str) -> None:
    """A direction that has been levelled has length one, unless it had no sideways part."""
    if not np.linalg.norm(levelled) > _SHORTEST_LEVELLED:
        raise FieldError(place, "must point sideways, not up, down or nowhere")


def decode_point(kind: Any, document: Any, place: str) -> Floats:
    """A `Point` or a `FlatPoint` that could lie in a scene, as an array (3,)."""
    point = point_array(decode(kind, document, place))
    require_near_origin(point, place)
    return point


def decode_path(document: Any, place: str) -> Floats:
    """A list of flat points, as an array (N, 3)."""
    rows = decode(list[Any], document, place)
    check_count(len(rows), MAX_PATH_POINTS, f"points in {place.rpartition('.')[2]}")
    return np.array([decode_point(FlatPoint, row, f"{place}[{at}]") for at, row in enumerate(rows)]).reshape(-1, 3)
