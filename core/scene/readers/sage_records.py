"""The JSON of a SAGE layout. Lengths are metres and angles degrees."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.codec import Identifier, decode
from ...base.errors import FieldError, SmartSocketsError
from ...base.input_limits import MAX_DOORS, MAX_OBJECTS, MAX_ROOMS, MAX_WALLS, check_count
from ...base.json_points import FlatPoint, Point
from .content import MESH_FOLDERS

SMALLEST_SIZE = 0.001


@dataclass(frozen=True)
class Dimensions:
    width: float
    length: float
    height: float

    @property
    def xyz(self) -> Floats:
        return np.array([self.width, self.length, self.height])


@dataclass(frozen=True)
class LayoutObject:
    position: Point
    rotation: Point = (0.0, 0.0, 0.0)
    id: Identifier = ""
    type: str = ""
    source: Identifier = ""
    source_id: Identifier = ""
    place_id: Identifier = ""
    mass: float = 0.0
    dimensions: Any = None
    """They matter only where the mesh is missing, and are decoded then."""

    def __post_init__(self) -> None:
        if self.source_id == "":
            raise FieldError("source_id", "is missing")
        if str(self.source_id).startswith(("/", "\\")):
            raise FieldError("source_id", "leads out of the scene's folder, so it is not opened")

    @property
    def mesh_names(self) -> list[str]:
        """Where its mesh may be, the usual place first."""
        folders = dict.fromkeys((MESH_FOLDERS[0], str(self.source) or MESH_FOLDERS[0], *MESH_FOLDERS))
        return [f"{folder}/{self.source_id}.ply" for folder in folders]


@dataclass(frozen=True)
class LayoutWall:
    start_point: FlatPoint
    end_point: FlatPoint
    id: Identifier = ""
    height: float | None = None
    """Without it, the wall is as high as its room."""
    thickness: float = 0.1

    def __post_init__(self) -> None:
        if self.height is not None:
            _require_size(self.height, "height")


@dataclass(frozen=True)
class LayoutDoor:
    position_on_wall: float
    width: float
    height: float = 2.05
    id: Identifier = ""
    wall_id: Identifier = ""
    opening: bool = False
    """An opening has no leaf."""

    def __post_init__(self) -> None:
        if not 0 <= self.position_on_wall <= 1:
            raise FieldError("position_on_wall", "must be from 0 to 1")
        _require_size(self.width, "width")
        _require_size(self.height, "height")


@dataclass(frozen=True)
class LayoutRoom:
    position: FlatPoint
    dimensions: Dimensions
    id: Identifier = ""
    walls: tuple[LayoutWall, ...] = ()
    doors: tuple[LayoutDoor, ...] = ()
    objects: tuple[LayoutObject, ...] = ()

    def __post_init__(self) -> None:
        for key, size in vars(self.dimensions).items():
            _require_size(size, f"dimensions.{key}")


@dataclass(frozen=True)
class _RoomOutline:
    """Enough of a room to count its parts, before any work is spent on them."""

    walls: tuple[Any, ...] = ()
    doors: tuple[Any, ...] = ()
    objects: tuple[Any, ...] = ()


def decode_rooms(document: Any) -> list[LayoutRoom]:
    rooms = document.get("rooms") if isinstance(document, dict) else None
    if not rooms:
        raise SmartSocketsError("the file is JSON, but not a SAGE layout: it has no `rooms`")
    check_count(len(decode(list[Any], rooms, "rooms")), MAX_ROOMS, "rooms")
    outlines = decode(list[_RoomOutline], rooms, "rooms")
    check_count(sum(len(room.objects) for room in outlines), MAX_OBJECTS, "objects")
    check_count(sum(len(room.walls) for room in outlines), MAX_WALLS, "walls")
    check_count(sum(len(room.doors) for room in outlines), MAX_DOORS, "doors")
    return decode(list[LayoutRoom], rooms, "rooms")


def _require_size(size: float, key: str) -> None:
    if size < SMALLEST_SIZE:
        raise FieldError(key, "must be above zero")
